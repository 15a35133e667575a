//! Exports a GLSL source as WGSL. The code is generated from its program, under a comment that says what to bind.

use screentone_emit::wgsl;
use screentone_ir::Type;

use super::{Source, sampling};
use crate::Written;
use crate::text::{comment, number};

/// The budget of loop iterations for a pixel, which is as many as `render` allows.
const BUDGET: f64 = 1e6;

pub fn write(source: &Source) -> Written {
    let module = wgsl::write(source.pass);
    let program = &source.pass.program;
    let size = source.size.map(f64::from);
    let budget = [BUDGET];
    let host = [
        (0, "size of the picture in pixels", Type::F32, &size[..]),
        (8, "corner of the target within it, from the top left", Type::F32, &[0.0, 0.0]),
        (16, "budget of loop iterations a pixel", Type::I32, &budget),
    ];
    let uniforms = wgsl::offsets(program).zip(&source.uniforms);
    let uniforms =
        uniforms.map(|(byte, own)| (byte, own.control.name.as_str(), own.control.scalar, &own.numbers[..]));

    let mut lines = vec![
        "Exported by Screentone. Draw three vertices, with no vertex buffer, into a target that is not sRGB."
            .to_owned(),
        String::new(),
        format!("Binding 0 of group 0 is a uniform buffer of {} bytes:", wgsl::buffer_bytes(program)),
    ];
    let mut words = vec![0; wgsl::buffer_bytes(program) as usize / 4];
    for (index, (byte, name, ty, numbers)) in host.into_iter().chain(uniforms).enumerate() {
        let bits =
            |&value: &f64| if ty == Type::F32 { (value as f32).to_bits() } else { value as i64 as u32 };
        for (word, value) in words.iter_mut().skip(byte as usize / 4).zip(numbers) {
            *word = bits(value);
        }
        let held_as = wgsl::type_name(if ty == Type::Bool { Type::U32 } else { ty });
        let shown = numbers.iter().copied().map(number).collect::<Vec<_>>().join(", ");
        let limits = if index < host.len() { String::new() } else { limits(source, index - host.len()) };
        lines.push(format!("  byte {byte:>3}, {} {held_as}: {name} = {shown}{limits}", numbers.len()));
    }
    let words: Vec<_> =
        words.iter().map(|&word| if word == 0 { "0".into() } else { format!("{word:#x}") }).collect();
    lines.push(format!("To start with: new Uint32Array([{}])", words.join(", ")));
    for &id in &module.samplers {
        let image = &source.images[id.index()];
        let [texture, sampler] = wgsl::bindings(id);
        if let Some((file, channel)) = &image.bound {
            lines.push(format!(
                "Binding {texture} is {file}, bottom row first, and {sampler} its sampler: {}.",
                sampling(channel)
            ));
        }
    }

    let mut notes = Vec::new();
    if module.nesting > wgsl::MAX_NESTING {
        notes.push(format!(
            "its branches and loops nest {} deep, and a WGSL compiler may refuse more than {}",
            module.nesting,
            wgsl::MAX_NESTING
        ));
    }
    let header: String = lines.iter().map(|line| comment(&format!(" {line}")) + "\n").collect();
    Written { text: format!("{header}\n{}", module.text), notes }
}

/// Describes the range that the host must keep a uniform within, if it has one.
fn limits(source: &Source, index: usize) -> String {
    let uniform = &source.uniforms[index];
    match (uniform.control.slider, source.period) {
        (Some(slider), _) => format!(" ({} to {})", number(slider.min), number(slider.max)),
        (_, Some(period)) if uniform.is_time() => {
            format!(" (wrap it at {})", number(period))
        }
        _ => String::new(),
    }
}
