//! What must hold for every host's description. A new uniform or host is checked here with no new test.

use std::collections::HashSet;

use screentone_load::{Options, Timeline, hosts};

use crate::{load, shader, try_load_with};

#[test]
fn no_two_hosts_provide_one_name() {
    let mut names = HashSet::new();
    for name in hosts::uniforms().map(|uniform| uniform.name).chain(hosts::samplers().map(str::to_owned)) {
        assert!(names.insert(name.clone()), "{name}");
    }
}

#[test]
fn each_provided_uniform_compiles_and_has_a_formula_for_each_component() {
    for host in hosts::COMMON.iter().chain(hosts::RECOGNISED) {
        for provided in (host.uniforms)() {
            let name = &provided.name;
            let declaration = if host.declares_uniforms {
                String::new()
            } else {
                format!("uniform {} {name};", provided.type_name)
            };
            let source = format!("{declaration}\nvoid main() {{ gl_FragColor = vec4({name} == {name}); }}");
            // A transition's `main` is its host's.
            let source = if host.name == "transition" {
                "vec4 transition(vec2 uv) { return vec4(ratio); }"
            } else {
                &source
            };
            let options = Options {
                host: Some(host.name.to_owned()).filter(|name| !name.is_empty()),
                ..Options::default()
            };
            let project = try_load_with(&[("a.glsl", source)], &options).unwrap();
            assert!(project.controls.iter().all(|control| control.name != *name), "{name} became a control");

            let uniform =
                project.passes[0].uniforms.iter().find(|uniform| uniform.declared.name == *name).unwrap();
            assert_eq!(uniform.declared.type_name, provided.type_name);
            let components = uniform.declared.default.len();
            // One that the shader declares may have spare components, for those who declare it with a wider type.
            assert!(
                provided.value.len() == components
                    || (provided.value.len() > components && !host.declares_uniforms)
            );
            let numbers = Timeline::new(&project).at(&project, 1.0).numbers(0, uniform);
            assert!(numbers.iter().all(|number| number.is_finite()), "{name} is {numbers:?}");
        }
    }
}

#[test]
fn an_atlas_has_its_facts_even_if_no_sampler_reads_it() {
    let facts = |sampler: &str| {
        let lines = format!("// @tileset t \"abc\"\n{sampler} uniform float tAspect, tCount;");
        let project = load(&[("a.glsl", &shader(&lines, "tAspect + tCount"))]);
        let words = Timeline::new(&project).at(&project, 0.0).words(0);
        let [width, height, _] = project.passes[0].atlases[0].texture.size();
        assert_eq!(words, [width as f32 / height as f32, 3.0].map(f32::to_bits));
    };
    facts("uniform sampler2D t;");
    facts("");
}
