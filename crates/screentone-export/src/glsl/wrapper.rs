//! The prelude before the user's text, and the entry after it.

use std::collections::{BTreeSet, HashSet};

use screentone_glsl::Entry;
use screentone_glsl::lexer::{Kind, pieces};
use screentone_glsl::names::classify;
use screentone_ir::Code;

use super::declarations::Becomes;
use super::listing::Listing;
use super::renames::Renames;
use super::supply::{self, Plan, is_given};
use super::{Refusal, Source, listed, three};
use crate::text::comments;
use crate::{Engine, Written};

struct Wrapper<'a> {
    source: &'a Source<'a>,
    engine: Engine,
    listing: Listing<'a>,
    /// Those of the listing.
    words: HashSet<&'a str>,
    renames: Renames<'a>,
    plan: Plan<'a>,
    /// The variable that takes the colour.
    colour: String,
    /// The variable that has the pixel's place.
    pixel: String,
}

pub fn write(source: &Source, engine: Engine) -> Result<Written, Refusal> {
    let anatomy = source.anatomy;
    let defines = defines(source, engine);
    let listing = Listing::new(source, &defines, anatomy.late_globals.iter().chain(&anatomy.built_in_calls))?;
    let mut renames = Renames::new(source, &listing, engine);
    let plan = supply::plan(source, engine, &mut renames)?;
    let [colour, pixel] = ["outColor", "pixelPosition"].map(|name| renames.names.fresh(name));
    let words = listing.words().map(|word| word.original).collect();
    let mut wrapper = Wrapper { source, engine, listing, words, renames, plan, colour, pixel };

    let mesh = (engine == Engine::Three).then(|| wrapper.follow_mesh());
    wrapper.give_coordinates(mesh.as_ref());
    let has_entry = wrapper.needs_entry();
    let result = wrapper.stand_in(has_entry);
    wrapper.rewrite(has_entry)?;
    let entry = if has_entry { wrapper.entry(result, mesh.as_ref()) } else { String::new() };
    let Wrapper { listing, renames, plan: Plan { notes, .. }, .. } = &wrapper;
    let text = format!("{}{}{entry}", wrapper.prelude(), listing.text());
    let text = match &mesh {
        Some(mesh) => three::module(source, renames, mesh, &text),
        None => text,
    };
    Ok(Written { text, notes: notes.clone() })
}

/// The macros that the source is given, where the host lacks them.
fn defines(source: &Source, engine: Engine) -> String {
    let is_named = |name: &str| source.files.iter().any(|file| file.text.contains(name));
    let define = |(name, value): &(String, String)| match (name.as_str(), value.as_str()) {
        ("HW_PERFORMANCE", "1") if engine == Engine::Shadertoy || !is_named(name) => String::new(),
        ("HW_PERFORMANCE", _) => format!("#undef {name}\n#define {name} {value}\n"),
        _ => format!("#define {name} {value}\n"),
    };
    source.anatomy.defines.iter().map(define).collect()
}

impl Wrapper<'_> {
    /// In three.js a pixel's place comes from the mesh, and not from the screen.
    fn follow_mesh(&mut self) -> three::Mesh {
        let [uv, size, is_linear, place] = ["meshUv", "pictureSize", "writesLinear", "pixelCoord"]
            .map(|name| self.renames.names.fresh(name));
        self.plan.prelude.extend([
            format!("in vec2 {uv};"),
            format!("uniform vec2 {size};"),
            format!("uniform bool {is_linear};"),
        ]);
        if self.words.contains("gl_FragCoord") {
            self.renames.replace("gl_FragCoord", &place);
            self.plan.prelude.push(format!("vec4 {place};"));
            self.plan.steps.push(format!("{place} = vec4({uv} * {size}, 0.5, 1.0);"));
        }
        three::Mesh { uv, size, is_linear }
    }

    fn give_coordinates(&mut self, mesh: Option<&three::Mesh>) {
        for name in self.source.anatomy.coordinates.iter().filter(|name| !name.starts_with("gl_")) {
            let name = self.renames.of(name);
            match (mesh, self.engine) {
                (Some(mesh), _) => self.plan.steps.push(format!("{name} = {};", mesh.uv)),
                (_, Engine::Shadertoy) => {
                    self.plan.steps.push(format!("{name} = {} / iResolution.xy;", self.pixel))
                }
                _ => self
                    .plan
                    .remarks
                    .push(format!("Your vertex shader must supply {name}, from (0, 0) at the bottom left.")),
            }
        }
    }

    /// Whether the shader's own entry cannot serve the host as it is.
    fn needs_entry(&self) -> bool {
        let anatomy = self.source.anatomy;
        let suits = match self.engine {
            Engine::Glsl => anatomy.entry == Entry::Main,
            Engine::Shadertoy => {
                anatomy.entry == Entry::Function { is_plain: true }
                    && !self.listing.macros.contains("mainImage")
                    && !self.words.contains("gl_FragColor")
            }
            _ => false,
        };
        !suits
            || !self.plan.steps.is_empty()
            || !anatomy.late_globals.is_empty()
            || self.words.contains("gl_FragData")
    }

    /// Declares what the text takes for granted. Returns the colour's expression, unless it is in `self.colour`.
    fn stand_in(&mut self, has_entry: bool) -> Option<String> {
        let anatomy = self.source.anatomy;
        let is_shadertoy = self.engine == Engine::Shadertoy;
        if has_entry || (anatomy.output.is_none() && !is_shadertoy) {
            self.plan.prelude.push(format!(
                "{}vec4 {};",
                if is_shadertoy { "" } else { "out " },
                self.colour
            ));
        }
        self.renames.replace("gl_FragColor", &self.colour);
        if has_entry && anatomy.entry == Entry::Main {
            self.renames.displace("main", "shade");
        }
        if has_entry && is_shadertoy {
            self.renames.displace("mainImage", "shadeImage");
        }
        let is_own =
            |name| self.listing.macros.contains(name) || anatomy.functions.iter().any(|own| own == name);
        if self.words.contains("st_assert") && !is_shadertoy && !is_own("st_assert") {
            self.plan
                .prelude
                .push("void st_assert(bool holds) {}\nvoid st_assert(bool holds, int which) {}".into());
            self.plan.notes.push(format!("`st_assert` does nothing in {}", self.engine.title()));
        }
        let data = self.words.contains("gl_FragData").then(|| {
            self.renames.displace("gl_FragData", "fragData");
            self.plan.prelude.push(format!("vec4 {}[4];", self.renames.of("gl_FragData")));
            format!("{}[0]", self.renames.of("gl_FragData"))
        });
        let Some((name, ty)) = &anatomy.output else {
            return data.filter(|_| anatomy.entry == Entry::Main && !self.words.contains("gl_FragColor"));
        };
        let first = format!("{}{}", self.renames.of(name), if ty.contains('[') { "[0]" } else { "" });
        Some(match super::root(ty) {
            "float" => format!("vec4({first}, 0.0, 0.0, 1.0)"),
            "vec2" => format!("vec4({first}, 0.0, 1.0)"),
            "vec3" => format!("vec4({first}, 1.0)"),
            _ => first,
        })
    }

    fn rewrite(&mut self, has_entry: bool) -> Result<(), Refusal> {
        let anatomy = self.source.anatomy;
        let engine = self.engine;
        let late = self.source.anatomy.late_globals.len();
        let refuse = |what: String| (Code::Input, format!("for {}, {what}", engine.title()));
        let code: Vec<&str> =
            self.listing.code().into_iter().map(|at| self.listing.items[at].original).collect();
        let block = code
            .array_windows()
            .find(|&&[storage, name, open]| [storage, open] == ["uniform", "{"] && name != "struct");
        if let Some([_, name, _]) = block.filter(|_| engine != Engine::Glsl) {
            return Err(refuse(format!("the members of the block `{name}` must be uniforms of their own")));
        }

        self.renames.apply(&mut self.listing, |mention| mention >= late);
        self.listing.update_directives(self.source, &self.renames, engine);
        let changed = self.listing.redeclare(|storage, name| match storage {
            "uniform" => self.plan.changes.get(name).cloned(),
            "out" => (has_entry || engine != Engine::Glsl).then_some(Becomes::Variable),
            _ => (engine != Engine::Glsl).then_some(Becomes::Variable),
        });
        let missed: BTreeSet<&str> = self
            .plan
            .changes
            .keys()
            .copied()
            .filter(|name| !is_given(name) && !changed.contains(name))
            .collect();
        if !missed.is_empty() {
            return Err(refuse(format!(
                "{} must be declared as `uniform TYPE NAME;`, with no macro",
                listed(missed)
            )));
        }

        let (mut starts, deferred) = self.listing.defer_initialisers(late, &mut self.renames);
        self.plan.steps.extend((0..late).filter_map(|mention| Some(starts.remove(&mention)? + "();")));
        let found: HashSet<usize> = self.listing.items.iter().filter_map(|item| item.mention).collect();
        let mentions = anatomy.late_globals.iter().chain(&anatomy.built_in_calls).enumerate();
        let hidden =
            mentions.filter(|(index, _)| !if *index < late { &deferred } else { &found }.contains(index));
        let hidden: BTreeSet<&str> = hidden.map(|(_, mention)| mention.word.as_str()).collect();
        if !hidden.is_empty() {
            self.plan.notes.push(format!(
                "a macro hides {}, which WebGL may refuse as a global that is not set to a constant, or as an \
                 overloaded built-in function",
                listed(hidden)
            ));
        }
        Ok(())
    }

    fn prelude(&self) -> String {
        let remarks = comments(
            &self.plan.remarks.iter().map(|remark| remark.replace('\n', " ") + "\n").collect::<String>(),
        );
        let declarations: String = self.plan.prelude.iter().map(|line| format!("{line}\n")).collect();
        if self.engine == Engine::Shadertoy {
            return format!(
                "// Exported by Screentone, for Shadertoy's Image tab.\n{remarks}{declarations}\n"
            );
        }
        let samplers =
            self.words.iter().copied().filter(|word| word.contains("sampler") && classify(word).is_some());
        let samplers: BTreeSet<&str> =
            samplers.chain(self.source.images.iter().map(|image| image.sampler.kind)).collect();
        let precisions: String = ["float", "int"]
            .into_iter()
            .chain(samplers)
            .map(|ty| format!("precision highp {ty};\n"))
            .collect();
        let opening = match self.engine {
            Engine::Glsl => {
                "#version 300 es\n// Exported by Screentone. Your program must set each uniform; a @slider or a @select gives its default.\n"
            }
            _ => "",
        };
        format!("{opening}{remarks}\n{precisions}{declarations}\n")
    }

    fn entry(&mut self, result: Option<String>, mesh: Option<&three::Mesh>) -> String {
        let colour = &self.colour;
        let pixel = &self.pixel;
        let kind = self.source.anatomy.entry;
        let mut own = self.renames.of(if kind == Entry::Main { "main" } else { "mainImage" });
        // A macro is expanded while the macros that it uses are still defined.
        let mut expansion = String::new();
        if kind == Entry::Macro {
            let function = self.renames.names.fresh("shade");
            expansion = format!(
                "void {function}(inout vec4 {colour}, vec2 {pixel}) {{\n  {own}({colour}, {pixel});\n}}\n\n"
            );
            own = function;
        }
        let mut lines = self.plan.steps.clone();
        lines.push(format!("{colour} = vec4(0.0);"));
        if kind == Entry::Main {
            lines.push(format!("{own}();"));
        } else {
            let place = mesh.map_or("gl_FragCoord.xy".into(), |mesh| format!("{} * {}", mesh.uv, mesh.size));
            lines.extend((self.engine != Engine::Shadertoy).then(|| format!("vec2 {pixel} = {place};")));
            lines.push(format!("{own}({colour}, {pixel});"));
        }
        lines.extend(result.map(|result| format!("{colour} = {result};")));
        let signature = if self.engine == Engine::Shadertoy {
            let shown = self.renames.names.fresh("shownColor");
            lines.push(format!("{shown} = {colour};"));
            format!("void mainImage(out vec4 {shown}, in vec2 {pixel})")
        } else {
            lines.push(format!("{colour}.a = 1.0; // Leave this out to keep the shader's alpha."));
            lines.extend(mesh.map(|mesh| three::decode(mesh, colour)));
            "void main()".into()
        };
        let entry = format!(
            "{signature} {{\n{}}}\n",
            lines.iter().map(|line| format!("  {line}\n")).collect::<String>()
        );

        // The shader's macros must not reach into the entry.
        let macros: HashSet<String> = self.listing.macros.iter().map(|name| self.renames.of(name)).collect();
        let words = pieces(&entry).filter(|piece| piece.kind == Kind::Word).map(|piece| piece.text);
        let caught: BTreeSet<&str> = words.filter(|&word| macros.contains(word)).collect();
        format!(
            "\n{expansion}{}{entry}",
            caught.iter().map(|word| format!("#undef {word}\n")).collect::<String>()
        )
    }
}
