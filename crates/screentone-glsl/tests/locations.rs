//! The places and the names that a compiled program keeps.

use screentone_glsl::{Diagnostic, File, Interface, Options, Shader, Worker, compile};
use screentone_ir::{Block, Code, Location, Stmt};

struct Compiled {
    shader: Shader,
    files: Vec<File>,
}

impl Compiled {
    /// Whatever `source` includes has the text `included`.
    fn new(source: &str, included: &str) -> Self {
        let mut files = vec![File { name: "main".into(), text: source.into() }];
        let include = &mut |path: &str, _: &str| Ok(File { name: path.into(), text: included.into() });
        let options = Options {
            defines: &[],
            interface: Interface::default(),
            conventions: Default::default(),
            worker: &Worker::None,
            include,
        };
        let shader = compile(&mut files, options).unwrap();
        Self { shader, files }
    }

    /// A location's file, line and column, and the text there.
    fn describe(&self, location: Location) -> String {
        let place = self.shader.places[location.index()].clone();
        let (file, diagnostic) = Diagnostic::error(Code::Input, place, "").locate(&self.files);
        let bytes = diagnostic.span.bytes(&file.text);
        let (line, start) = file.text[..bytes.start].split('\n').enumerate().last().unwrap();
        format!("{}:{}:{} {}", file.name, line + 1, start.len() + 1, &file.text[bytes])
    }

    /// Where each loop is, outer ones first.
    fn loops(&self) -> Vec<String> {
        let mut found = Vec::new();
        self.shader.program.functions.iter().for_each(|function| self.find_loops(&function.body, &mut found));
        found
    }

    fn find_loops(&self, block: &Block, found: &mut Vec<String>) {
        for (stmt, location) in block.located() {
            if matches!(stmt, Stmt::Loop(_)) {
                found.push(self.describe(location.expect("each loop has a location")));
            }
            stmt.blocks().for_each(|inner| self.find_loops(inner, found));
        }
    }
}

#[test]
fn snapshots_of_a_program_with_its_names_and_places() {
    let source = "\
struct Ray { vec2 origin; float reach; };
uniform float iTime; float weights[3];

float march(Ray ray) {
    float total = 0.;
    for (int i = 0; i < 3; i++) {
        float d = sqrt(ray.origin.x - total);
        if (d > ray.reach) break;
        total += d * weights[i];
    }
    return total;
}

void main() {
    weights[1] = iTime;
    float shade = march(Ray(gl_FragCoord.xy, 9.));
    gl_FragColor = vec4(shade);
}
";
    let compiled = Compiled::new(source, "");
    let text = compiled.shader.program.display_with(&|location| compiled.describe(location)).to_string();
    insta::assert_snapshot!("march", text);
}

#[test]
fn a_loop_is_at_its_keyword_through_includes_and_macros() {
    let source = "\
#include \"library\"
#define SPIN for (;;) o++
void nothing() {}
void mainImage(out vec4 o, vec2 p) {
    for (;;) { for (;;) if (p.x > o.x++) break; break; }
    do { nothing(); o -= settle(p.y); }
    while (o.y > 0.);
    if (p.y < 0.) SPIN;
}
";
    let library = "float settle(float x) {\n  while (x > 1.) x *= .5;\n  return x;\n}\n";
    let expected = [
        "library:2:3 while",
        "main:5:5 for",
        "main:5:16 for",
        "main:7:5 while",
        // A token that a macro made stands for the line that uses the macro.
        "main:8:5 if (p.y < 0.) SPIN;",
    ];
    // The source is compiled as GLSL 1.30 where it can be, and this line takes 3.30, which counts lines differently.
    for ending in ["", "uint bits(float x) { return floatBitsToUint(x); }"] {
        assert_eq!(Compiled::new(&format!("{source}{ending}"), library).loops(), expected, "{ending}");
    }
}

#[test]
fn names_that_multiply_are_capped() {
    // The variable has 2^14 scalars, and the name of each is 14,000 bytes long.
    let [a, b] = ["a", "b"].map(|letter| letter.repeat(1000));
    let mut source = format!("struct S0 {{ float {a}, {b}; }};\n");
    for level in 1..14 {
        source += &format!("struct S{level} {{ S{} {a}, {b}; }};\n", level - 1);
    }
    let leaf = format!("tree{}", format!(".{a}").repeat(14));
    source += &format!(
        "uniform float iTime;\nS13 tree;\nvoid main() {{ {leaf} = iTime; gl_FragColor = vec4({leaf}); }}"
    );
    let program = Compiled::new(&source, "").shader.program;
    assert_eq!(program.variables[0].name, leaf);
    assert!(program.variables.iter().map(|variable| variable.name.len()).sum::<usize>() <= 16 << 20);
}
