//! Shaders that are written for other hosts.

use serde_json::{Value, json};

use crate::client::{FADE, GLSL, Studio};

const TRANSITION: &str =
    "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }";
const ISF: &str = r#"/*{ "INPUTS": [] }*/ varying float lift; void main() { gl_FragColor = vec4(lift); }"#;
const VERTEX: &str = "varying float lift; void main() { isf_vertShaderInit(); lift = 0.5; }";
/// One red pixel.
const TGA: [u8; 21] = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 0, 0, 255];

fn run(studio: &Studio, id: &str, source: &str) -> Value {
    studio.send("POST", "run", json!({"id": id, "source": source, "values": [], "time": 0})).json()
}

fn save_as(studio: &Studio, name: &str, others: Value, new_name: &str) -> Value {
    let id = format!("file:{name}");
    let request =
        json!({"id": id, "source": studio.read(name), "others": others, "name": new_name, "agreed": []});
    studio.send("POST", "save-as", request).json()
}

#[test]
fn a_run_names_the_host_and_its_inputs() {
    let studio = Studio::new(&[]);
    let clamped = json!({"filter": "linear", "wrap": "clamp"});
    let transition = run(&studio, "file:a.glsl", TRANSITION);
    assert_eq!(transition["host"], "gl-transitions");
    let intake = json!({
        "inputs": [["from", clamped], ["to", clamped]], "usual": clamped,
        "joins": ["from", "to"], "length": null, "cards": false,
    });
    assert_eq!(transition["playable"]["intake"], intake);

    let usual = &run(&studio, "file:a.glsl", GLSL)["playable"]["intake"]["usual"];
    assert_eq!(*usual, json!({"filter": "mipmap", "wrap": "repeat"}));
    assert_eq!(run(&studio, "file:a.tone", FADE)["host"], Value::Null);
}

#[test]
fn a_text_with_no_main_can_be_pasted_over_a_material() {
    let studio = Studio::new(&[]);
    for (source, host) in [(TRANSITION, "gl-transitions"), ("o.rg = FC.xy / r;", "twigl")] {
        assert_eq!(studio.check("preset:halftone_dots", source).json()["host"], host);
    }
}

#[test]
fn a_vertex_shader_has_a_tab_and_no_card() {
    let studio = Studio::new(&[("a.fs", ISF), ("a.vs", VERTEX)]);
    let report = run(&studio, "file:a.fs", ISF);
    assert_eq!([&report["tabs"], &report["includes"]], [&json!(["file:a.vs"]); 2]);
    assert_eq!(report["playable"]["sources"], json!([{"id": "file:a.vs", "source": VERTEX}]));
    assert_eq!(studio.open("file:a.vs").json()["saved"]["source"], VERTEX);
    assert_eq!(studio.get("library").json()["files"].as_array().unwrap().len(), 1);

    let others = json!([{"id": "file:a.vs", "source": VERTEX.replace("0.5", "unknown")}]);
    let refused =
        studio.send("POST", "check", json!({"id": "file:a.fs", "source": ISF, "others": others})).json();
    assert_eq!(refused["diagnostics"][0]["tab"], "file:a.vs");
}

#[test]
fn save_as_renames_the_vertex_shader_of_isf_alone() {
    let studio = Studio::new(&[("a.fs", ISF), ("a.vs", VERTEX), ("c.frag", GLSL), ("c.vert", VERTEX)]);
    let edited = VERTEX.replace("0.5", "0.25");
    let saved = save_as(&studio, "a.fs", json!([{"id": "file:a.vs", "source": edited}]), "b.fs");
    assert!(saved["saved"]["moved"].as_array().unwrap().contains(&json!("file:a.vs")));
    assert_eq!([studio.read("a.vs"), studio.read("b.vs")], [VERTEX, &edited]);

    save_as(&studio, "c.frag", json!([]), "d.frag");
    assert!(studio.path("d.frag").exists() && !studio.path("d.vs").exists());
}

#[test]
fn save_as_takes_along_the_images_that_a_header_or_a_comment_names() {
    let isf = r#"/*{ "IMPORTED": {"near": {"PATH": "near.tga"}, "far": {"PATH": "../far.tga"}} }*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(near) * IMG_THIS_PIXEL(far); }"#;
    let canvas = "uniform sampler2D u_photo; // near.tga\nuniform vec2 u_resolution;
        void main() { gl_FragColor = texture2D(u_photo, 1.0 / u_resolution); }";
    let studio = Studio::new(&[("old/a.fs", isf), ("old/b.frag", canvas)]);
    studio.write("old/near.tga", TGA);
    studio.write("far.tga", TGA);

    save_as(&studio, "old/a.fs", json!([]), "new/deep/a.fs");
    let copy = studio.read("new/deep/a.fs");
    assert_eq!(copy, isf.replace("../far", "../../far"));
    assert_eq!(studio.check("file:new/deep/a.fs", &copy).json()["diagnostics"], json!([]));

    save_as(&studio, "old/b.frag", json!([]), "other/b.frag");
    assert_eq!(std::fs::read(studio.path("other/near.tga")).unwrap(), TGA);
}

#[test]
fn the_server_decodes_what_a_browser_cannot() {
    let studio = Studio::new(&[]);
    let decode = |name: &str, file: &[u8]| {
        studio.request("POST", &format!("api/decode?name={name}"), &[], file.to_vec())
    };
    assert!(decode("a.tga", &TGA).json()["file"].as_str().unwrap().starts_with("iVBOR"));
    // Its one pixel is (4, 2, 1), which as halves with an alpha of 1 is 0x4400, 0x4000, 0x3c00 and 0x3c00.
    let hdr = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x83";
    assert_eq!(decode("a.hdr", hdr).json(), json!({"size": [1, 1], "halves": "AEQAQAA8ADw=", "layers": 1}));
    decode("a.txt", b"words").says(422, "`a.txt` is not a PNG");
}

#[test]
fn a_command_can_read_the_kept_copy_of_a_tga() {
    let studio = Studio::new(&[]);
    let route = "api/kept/image?id=file:a.glsl&channel=from&name=A.TGA&filter=linear&wrap=clamp";
    let key = studio.request("PUT", route, &[], TGA.to_vec()).json();
    let path = studio.get(&format!("kept/image-path?key={}", key.as_str().unwrap())).json();
    assert_eq!(screentone::Texture::open(path.as_str().unwrap()).unwrap().size(), (1, 1));
}

#[test]
fn the_card_of_a_transition_has_sample_pictures() {
    let black = "vec4 transition(vec2 uv) { return vec4(0, 0, 0, 1); }";
    let studio = Studio::new(&[("a.glsl", TRANSITION), ("black.glsl", black)]);
    let card = |name: &str| studio.get(&format!("thumbnail?id=file:{name}")).bytes();
    assert_ne!(card("a.glsl"), card("black.glsl"));
}
