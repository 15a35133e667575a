//! The prelude before the user's text, and the entry after it.

use std::collections::{BTreeSet, HashSet};

use screentone_glsl::Entry;
use screentone_glsl::lexer::{Kind, pieces};
use screentone_glsl::names::classify;
use screentone_ir::Code;
use screentone_load::hosts;

use super::declarations::Becomes;
use super::listing::Listing;
use super::renames::Renames;
use super::supply::{self, Plan};
use super::{ExportError, Source, isf, listed, three};
use crate::text::comments;
use crate::{Engine, Written};

struct Wrapper<'a> {
    source: &'a Source<'a>,
    engine: Engine,
    listing: Listing<'a>,
    /// Every word that the listing has.
    words: HashSet<&'a str>,
    renames: Renames<'a>,
    plan: Plan<'a>,
    /// The variable that takes the colour.
    colour: String,
    /// The variable that has the pixel's place.
    pixel: String,
}

pub fn write(source: &Source, engine: Engine) -> Result<Written, ExportError> {
    let anatomy = source.anatomy;
    let defines = defines(source, engine);
    let listing = Listing::new(source, &defines, anatomy.late_globals.iter().chain(&anatomy.built_in_calls))?;
    let mut renames = Renames::new(source, &listing, engine);
    let plan = supply::plan(source, engine, &mut renames)?;
    let colour = renames.names.fresh("outColor");
    let pixel = renames.names.fresh("pixelPosition");
    let words = listing.words().map(|word| word.original).collect();
    let mut wrapper = Wrapper { source, engine, listing, words, renames, plan, colour, pixel };

    let mesh = if engine == Engine::Three { Some(wrapper.follow_mesh()) } else { None };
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
    let is_of_a_host = |name: &str| {
        let hosts = hosts::COMMON.iter().chain(hosts::RECOGNISED);
        name != "HW_PERFORMANCE" && hosts.flat_map(|host| host.defines).any(|(known, _)| *known == name)
    };
    let define = |(name, value): &(String, String)| match (name.as_str(), value.as_str()) {
        ("HW_PERFORMANCE", "1") if engine == Engine::Shadertoy || !is_named(name) => String::new(),
        _ if is_of_a_host(name) && !is_named(name) => String::new(),
        ("HW_PERFORMANCE", _) => format!("#undef {name}\n#define {name} {value}\n"),
        _ => format!("#define {name} {value}\n"),
    };
    source.anatomy.defines.iter().map(define).collect()
}

impl Wrapper<'_> {
    /// Declares what ties the picture to a mesh. In three.js a pixel's place comes from there, and not from the screen.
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

    /// Supplies the shader's inputs that hold the place in the picture, or says that the user must.
    fn give_coordinates(&mut self, mesh: Option<&three::Mesh>) {
        for name in self.source.anatomy.coordinates.iter().filter(|name| !name.starts_with("gl_")) {
            let name = self.renames.renamed(name);
            match (mesh, self.engine) {
                (Some(mesh), _) => self.plan.steps.push(format!("{name} = {};", mesh.uv)),
                (_, Engine::Isf) => self.plan.steps.push(format!("{name} = isf_FragNormCoord;")),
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
            let storage = if is_shadertoy || self.engine == Engine::Isf { "" } else { "out " };
            self.plan.prelude.push(format!("{storage}vec4 {};", self.colour));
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
        let mut data = None;
        if self.words.contains("gl_FragData") {
            self.renames.displace("gl_FragData", "fragData");
            let array = self.renames.renamed("gl_FragData");
            self.plan.prelude.push(format!("vec4 {array}[4];"));
            data = Some(format!("{array}[0]"));
        }
        let Some((name, ty)) = &anatomy.output else {
            let may_use_data = anatomy.entry == Entry::Main && !self.words.contains("gl_FragColor");
            return if may_use_data { data } else { None };
        };
        let first = format!("{}{}", self.renames.renamed(name), if ty.contains('[') { "[0]" } else { "" });
        Some(match super::root(ty) {
            "float" => format!("vec4({first}, 0.0, 0.0, 1.0)"),
            "vec2" => format!("vec4({first}, 0.0, 1.0)"),
            "vec3" => format!("vec4({first}, 1.0)"),
            _ => first,
        })
    }

    /// Applies the renames and the plan to the user's text.
    fn rewrite(&mut self, has_entry: bool) -> Result<(), ExportError> {
        let anatomy = self.source.anatomy;
        let engine = self.engine;
        let late = self.source.anatomy.late_globals.len();
        let refuse = |what: String| (Code::Input, format!("for {}, {what}", engine.title()));
        let code: Vec<&str> =
            self.listing.code().into_iter().map(|at| self.listing.items[at].original).collect();
        let block = code
            .array_windows()
            .find(|&&[storage, name, open]| [storage, open] == ["uniform", "{"] && name != "struct");
        if let Some([_, name, _]) = block
            && engine != Engine::Glsl
        {
            return Err(refuse(format!("the members of the block `{name}` must be uniforms of their own")));
        }

        self.renames.apply(&mut self.listing, |mention| mention >= late);
        if engine == Engine::Isf {
            isf::rewrite_lookups(self.source, &mut self.listing, &mut self.renames, &mut self.plan);
        }
        self.listing.update_directives(self.source, &self.renames, engine);
        let changed = self.listing.redeclare(|storage, name| match storage {
            "uniform" => self.plan.changes.get(name).cloned(),
            "out" if has_entry => Some(Becomes::Variable),
            _ if engine == Engine::Glsl => None,
            _ => Some(Becomes::Variable),
        });
        let missed: BTreeSet<&str> = self
            .plan
            .changes
            .keys()
            .copied()
            .filter(|name| !self.source.is_given(name) && !changed.contains(name))
            .collect();
        if !missed.is_empty() {
            return Err(refuse(format!(
                "{} must be declared as `uniform TYPE NAME;`, with no macro",
                listed(missed)
            )));
        }

        let (mut starts, deferred) = self.listing.defer_initialisers(late, &mut self.renames);
        for mention in 0..late {
            if let Some(function) = starts.remove(&mention) {
                self.plan.steps.push(format!("{function}();"));
            }
        }
        let found: HashSet<usize> = self.listing.items.iter().filter_map(|item| item.mention).collect();
        let mentions = anatomy.late_globals.iter().chain(&anatomy.built_in_calls).enumerate();
        let is_handled =
            |index: usize| if index < late { deferred.contains(&index) } else { found.contains(&index) };
        let hidden = mentions.filter(|&(index, _)| !is_handled(index));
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
        if self.engine == Engine::Isf {
            return format!("{}\n{remarks}{declarations}\n", self.plan.header);
        }
        let samplers =
            self.words.iter().copied().filter(|word| word.contains("sampler") && classify(word).is_some());
        let samplers: BTreeSet<&str> =
            samplers.chain(self.source.images.iter().map(|image| image.sampler.type_name)).collect();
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

    /// Writes the function that the host calls, which runs the plan's steps and then the shader's own entry.
    fn entry(&mut self, result: Option<String>, mesh: Option<&three::Mesh>) -> String {
        let colour = &self.colour;
        let pixel = &self.pixel;
        let kind = self.source.anatomy.entry;
        let mut own = self.renames.renamed(if kind == Entry::Main { "main" } else { "mainImage" });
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
            if self.engine != Engine::Shadertoy {
                lines.push(format!("vec2 {pixel} = {place};"));
            }
            lines.push(format!("{own}({colour}, {pixel});"));
        }
        if let Some(result) = result {
            lines.push(format!("{colour} = {result};"));
        }
        let signature = if self.engine == Engine::Shadertoy {
            let shown = self.renames.names.fresh("shownColor");
            lines.push(format!("{shown} = {colour};"));
            format!("void mainImage(out vec4 {shown}, in vec2 {pixel})")
        } else {
            if self.engine != Engine::Isf || !isf::is_transition(self.source) {
                lines.push(format!("{colour}.a = 1.0; // Leave this out to keep the shader's alpha."));
            }
            if let Some(mesh) = mesh {
                lines.push(three::decode(mesh, colour));
            }
            if self.engine == Engine::Isf {
                lines.push(format!("gl_FragColor = {colour};"));
            }
            "void main()".into()
        };
        let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        let entry = format!("{signature} {{\n{body}}}\n");

        // The shader's macros must not reach into the entry.
        let macros: HashSet<String> =
            self.listing.macros.iter().map(|name| self.renames.renamed(name)).collect();
        let words = pieces(&entry).filter(|piece| piece.kind == Kind::Word).map(|piece| piece.text);
        let caught: BTreeSet<&str> = words.filter(|&word| macros.contains(word)).collect();
        let undefs: String = caught.iter().map(|word| format!("#undef {word}\n")).collect();
        format!("\n{expansion}{undefs}{entry}")
    }
}
