//! Comparing a shader with its stored picture, and recording that.

use std::path::{Path, PathBuf};

use screentone::{Comparison, Error, Image, Inputs, Inspector, Loader, Renderer, Setting, Shader, Snapshot};

use super::results::{Entry, Kind, Status};
use super::{Test, refusal};
use crate::commands::{diff, render};
use crate::{interrupt, report};

/// A side of a new picture is one part in this many of what `render` draws, since it is to be committed.
const REDUCTION: u32 = 4;
/// What a failure writes, in this order.
const EVIDENCE: [&str; 3] = ["expected", "actual", "difference"];

pub fn test(args: &Test, loader: &Loader, shader: &Path) -> Entry {
    let mut entry = Entry::new(Kind::Picture, shader);
    entry.facts.insert("snapshot".into(), Snapshot::path_for(shader).to_string_lossy().into());
    remove_evidence(shader);
    match compare(args, loader, shader, &mut entry) {
        Ok(()) => entry,
        Err(error) => entry.failed(error),
    }
}

fn compare(args: &Test, loader: &Loader, shader: &Path, entry: &mut Entry) -> Result<(), Error> {
    let path = Snapshot::path_for(shader);
    let stored = match path.exists().then(|| Snapshot::open(&path)).transpose() {
        // One of ours that was damaged can be recorded again.
        Err(_) if args.update && Snapshot::is_saved_at(&path) => None,
        stored => stored?,
    };
    let drawn = draw(args, &loader.open(shader)?.with_test_cards(), shader, stored.as_ref(), entry)?;
    let comparison =
        stored.as_ref().map(|stored| Comparison::new(stored.image(), drawn.image(), args.tolerance));
    if let Some(comparison) = &comparison {
        entry.facts.insert("comparison".into(), diff::json::comparison(comparison));
    }
    let is_same = comparison.as_ref().is_some_and(Comparison::is_same);
    if args.update {
        let is_drawn_alike =
            |stored: &Snapshot| stored.time() == drawn.time() && stored.has_alpha() == drawn.has_alpha();
        if !is_same || !stored.as_ref().is_some_and(is_drawn_alike) {
            if report::denies_warnings() && !(entry.warnings.is_empty() && entry.notices.is_empty()) {
                return Err(refusal(format!("--deny-warnings refuses to record `{}`", path.display())));
            }
            drawn.save(&path)?;
            entry.status = Status::Recorded;
        }
        return Ok(());
    }
    if is_same {
        return Ok(());
    }
    let Some(comparison) = comparison else {
        write_evidence(shader, [None, Some(drawn.image()), None], entry);
        return Err(refusal(format!("there is no stored picture `{}`; --update records it", path.display())));
    };
    entry.notes.extend(comparison.to_string().lines().map(str::to_owned));
    let [expected, actual] = comparison.pictures();
    write_evidence(shader, [expected, actual, &comparison.difference()].map(Some), entry);
    let advice = "if that is meant, --update records it";
    Err(refusal(format!("`{}` no longer draws `{}`; {advice}", shader.display(), path.display())))
}

/// Draws as the stored picture was drawn, except where an option says otherwise.
fn draw(
    args: &Test,
    shader: &Shader,
    path: &Path,
    stored: Option<&Snapshot>,
    entry: &mut Entry,
) -> Result<Snapshot, Error> {
    let mut inputs = shader.inputs();
    let (width, height) = inputs.size();
    inputs.set_size(width.div_ceil(REDUCTION), height.div_ceil(REDUCTION))?;
    if let Some(stored) = stored {
        stored.apply_to(&mut inputs)?;
    }
    if let Some(size) = args.size {
        inputs.resize(size)?;
    }
    if let Some(seconds) = args.time {
        inputs.set_time(seconds)?;
    }
    set_values(&mut inputs, path)?;
    entry.warnings = inputs.warnings();

    let has_alpha = args.alpha || stored.is_some_and(Snapshot::has_alpha);
    let mut builder = Renderer::builder(shader).timeout(args.timeout).cancel(interrupt::switch());
    if let Some(steps) = args.max_steps {
        builder = builder.max_steps(steps);
    }
    let mut renderer = builder.alpha(has_alpha).count_nans(true).build()?;
    let image = renderer.render(&inputs)?;
    if let Some(nans) = renderer.nan_pixels() {
        let inspector = Inspector::new().alpha(has_alpha).timeout(args.timeout).cancel(interrupt::switch());
        let inspector = args.max_steps.into_iter().fold(inspector, Inspector::max_steps);
        entry.notices.push(format!(
            "in `{}`, {}",
            path.display(),
            render::nan_warning(nans, &inspector, &inputs, None)
        ));
    }
    Ok(Snapshot::new(image, inputs.time(), has_alpha))
}

/// Sets the values of `sun.glsl.values.json`, or else of `sun.values.json`, which is the name that the studio gives.
fn set_values(inputs: &mut Inputs, shader: &Path) -> Result<(), Error> {
    let own = shader.with_added_extension("values.json");
    let by_stem = shader.with_extension("values.json");
    let Some(file) = [&own, &by_stem].into_iter().find(|file| file.is_file()) else { return Ok(()) };
    for (name, setting) in Setting::from_json_file(file)? {
        inputs.set(&name, setting).map_err(|error| error.in_file(&file.to_string_lossy()))?;
    }
    Ok(())
}

fn evidence_path(shader: &Path, part: &str) -> PathBuf {
    let name = shader.file_name().unwrap_or_default();
    let path = shader.with_file_name(Snapshot::FOLDER).join("failures").join(name);
    path.with_added_extension(part).with_added_extension("png")
}

/// Each is written as a snapshot is, so that it replaces only our own file, and can be removed once the test passes.
fn write_evidence(shader: &Path, pictures: [Option<&Image>; 3], entry: &mut Entry) {
    for (part, picture) in EVIDENCE.into_iter().zip(pictures) {
        let Some(picture) = picture else { continue };
        let path = evidence_path(shader, part);
        match Snapshot::new(picture.clone(), 0.0, true).save(&path) {
            Ok(()) => {
                entry.notes.push(format!("{part}: {}", path.display()));
                entry.facts.insert(part.into(), path.to_string_lossy().into());
            }
            Err(error) => entry.notices.push(error.to_string()),
        }
    }
}

/// Removes what an earlier failure wrote. That is only tidying, so a file or a folder that will not go may stay.
fn remove_evidence(shader: &Path) {
    let paths = EVIDENCE.map(|part| evidence_path(shader, part));
    for path in paths.iter().filter(|path| Snapshot::is_saved_at(path)) {
        let _ = std::fs::remove_file(path);
        let _ = path.parent().map(std::fs::remove_dir);
    }
}

/// Warns of the picture of a shader that is gone, or with `--update` removes it.
pub fn stale(args: &Test, shader: &Path) -> Entry {
    let path = Snapshot::path_for(shader);
    let mut entry = Entry::new(Kind::Picture, shader);
    entry.facts.insert("snapshot".into(), path.to_string_lossy().into());
    if !args.update {
        entry
            .notices
            .push(format!("the shader of `{}` is gone; --update removes the picture", path.display()));
        return Entry { status: Status::Stale, ..entry };
    }
    remove_evidence(shader);
    match std::fs::remove_file(&path) {
        Ok(()) => Entry { status: Status::Removed, ..entry },
        Err(error) => entry.failed(refusal(format!("cannot remove `{}`: {error}", path.display()))),
    }
}
