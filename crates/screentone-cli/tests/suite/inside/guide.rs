//! The Guide's walk through a ray marcher, run as it is printed.

use crate::support::Folder;

#[test]
fn the_guides_commands_print_what_it_says() {
    let folder = Folder::new();
    let mut commands = 0;
    for fence in include_str!("../../../../../docs/debugging.md").split("```").skip(1).step_by(2) {
        let (language, text) = fence.split_once('\n').unwrap();
        match language {
            "glsl" => folder.write("march.glsl", text),
            "diff" => {
                let side = |sign| text.lines().find_map(|line| line.strip_prefix(sign)).unwrap();
                let source = String::from_utf8(folder.read("march.glsl")).unwrap();
                assert_eq!(source.matches(side('-')).count(), 1, "{text}");
                folder.write("march.glsl", source.replace(side('-'), side('+')));
            }
            _ => {
                for session in text.split("$ screentone ").skip(1) {
                    let (line, printed) = session.split_once('\n').unwrap();
                    let run = folder.run(line).exits(0);
                    let said = format!("{}{}", run.text(), run.stderr);
                    for expected in printed.lines().map(str::trim).filter(|line| !["", "…"].contains(line))
                    {
                        assert!(said.lines().any(|line| line.trim() == expected), "{expected}\n{said}");
                    }
                    commands += 1;
                }
            }
        }
    }
    assert!(commands >= 7, "{commands}");
    folder.run("check march.glsl --deny-warnings").ok();
}
