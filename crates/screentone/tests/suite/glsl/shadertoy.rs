//! Shadertoy's exports.

use screentone::{Error, Image, Import, Loader, Shader};
use serde_json::{Value, json};

use super::{agreed, folder, warnings, with_body};
use crate::support::sized;

const IDS: [&str; 4] = ["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"];

fn input(channel: u8, kind: &str, id: &str, path: &str) -> Value {
    let sampler = json!({"filter": "nearest", "wrap": "clamp", "vflip": "true", "srgb": "false"});
    json!({"channel": channel, "type": kind, "id": id, "filepath": path, "sampler": sampler})
}

fn tab(kind: &str, output: &str, inputs: &[Value], code: &str) -> Value {
    json!({"type": kind, "name": "", "inputs": inputs, "outputs": [{"id": output, "channel": 0}], "code": code})
}

fn export(title: &str, tabs: &[Value]) -> Value {
    json!({"ver": "0.1", "info": {"id": "abc123", "name": title, "username": "tester"}, "renderpass": tabs})
}

fn single(title: &str, inputs: &[Value], body: &str) -> Value {
    export(title, &[tab("image", "4dfGRr", inputs, &with_body("", body))])
}

/// In frame 5 it is (40, 50, 60): what A sees of C, what C sees of A, and the frames that C has counted.
/// Image and Common are stored out of order, as the site's often are.
fn counters() -> Value {
    let inputs = [input(0, "buffer", IDS[0], ""), input(1, "buffer", IDS[2], "")];
    let tab = |kind, output, body| tab(kind, output, &inputs, &with_body("", body));
    export(
        "Counters",
        &[
            tab("image", "4dfGRr", "o = vec4(A.y, C.yz, 0) * 10. / 255.;"),
            tab("buffer", IDS[0], "o = vec4(iFrame, C.x, 0, 0);"),
            json!({"type": "common", "code": "#define A texture(iChannel0, p)\n#define C texture(iChannel1, p)"}),
            tab("buffer", IDS[2], "o = vec4(iFrame, A.x, C.z + 1., 0);"),
        ],
    )
}

fn in_api_shape(export: &Value) -> Value {
    let mut text = export.to_string().replace("\"filepath\"", "\"src\"");
    text = text.replace("\"type\":\"buffer\",\"id\"", "\"ctype\":\"buffer\",\"id\"");
    for (id, number) in IDS.iter().zip(257..) {
        text = text.replace(&format!("\"{id}\""), &format!("{number}"));
    }
    assert!(text.contains("ctype") && text.contains("259"));
    json!({"Shader": serde_json::from_str::<Value>(&text).unwrap()})
}

fn try_load(loader: Loader, json: &Value) -> Result<Shader, Error> {
    loader.trust_glsl().compile("toy.json", &json.to_string())
}

#[track_caller]
fn load(json: &Value) -> Shader {
    try_load(Loader::new(), json).unwrap_or_else(|error| panic!("{error}"))
}

fn frame_5(shader: &Shader) -> Image {
    agreed(shader, sized(shader, 16, 9).set_time(5.0 / 60.0).unwrap())
}

fn imported(json: &Value) -> (Import, Shader) {
    let import = Import::read("toy.json", json.to_string().as_bytes(), None).unwrap().remove(0);
    let files: Vec<_> = import.files().collect();
    let folder = folder(&files.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>());
    let shader = Loader::new().trust_glsl().open(folder.path().join("image.glsl")).unwrap();
    (import.clone(), shader)
}

#[test]
fn both_shapes_alone_or_in_a_list_run_in_the_order_of_the_site() {
    let site = counters();
    let api = in_api_shape(&counters());
    for json in [json!([site]), json!([api]), json!({"shaders": [site]}), site, api] {
        let shader = load(&json);
        assert_eq!(frame_5(&shader).rgba()[..3], [40, 50, 60], "{json}");
        assert_eq!(warnings(&shader), [""; 0]);
        assert!(shader.passes().eq(["toy.json#Buffer A", "toy.json#Buffer C", "toy.json#Image"]));
    }
}

#[test]
fn buffers_run_in_the_order_of_the_export_whatever_their_letters() {
    let mut json = counters();
    json["renderpass"].as_array_mut().unwrap().swap(1, 3);
    for shader in [load(&json), imported(&json).1] {
        assert_eq!(frame_5(&shader).rgba()[..3], [50, 40, 60]);
    }
}

#[test]
fn imported_files_credit_the_author_and_draw_the_same_picture() {
    let (import, shader) = imported(&counters());
    let names: Vec<&str> = import.files().map(|(name, _)| name).collect();
    assert_eq!(names, ["common.glsl", "buffer-a.glsl", "buffer-c.glsl", "image.glsl"]);
    assert!(import.files().all(|(_, text)| text.starts_with("// Title: Counters\n// Author: tester\n")));
    assert_eq!(frame_5(&shader).rgba()[..3], [40, 50, 60]);

    let mut pictures = Vec::new();
    for (key, value) in [
        ("wrap", "clamp"),
        ("wrap", "repeat"),
        ("filter", "linear"),
        ("filter", "mipmap"),
        ("vflip", "false"),
    ] {
        let mut photo = input(2, "texture", "aB3xYz", "/media/a/photo.jpg");
        photo["sampler"][key] = value.into();
        let json = single("Photo", &[photo], "o = texture(iChannel2, p / 11.);");
        let picture = frame_5(&load(&json));
        assert!(picture == frame_5(&imported(&json).1) && !pictures.contains(&picture), "{key} {value}");
        pictures.push(picture);
    }
}

#[test]
fn a_list_is_picked_from_by_id_position_or_title() {
    let mut list = json!([single("Red", &[], "o.r = 1.;"), single("Green", &[], "o.g = 1.;")]);
    list[1]["info"]["id"] = "xyz789".into();
    for pick in ["xyz789", "2", "Green"] {
        assert_eq!(frame_5(&try_load(Loader::new().pick(pick), &list).unwrap()).rgba()[..3], [0, 255, 0]);
    }
    let first = load(&list);
    assert_eq!(frame_5(&first).rgba()[..3], [255, 0, 0]);
    assert!(warnings(&first)[0].ends_with("1 is abc123 \"Red\", 2 is xyz789 \"Green\""));
    assert!(try_load(Loader::new().pick("3"), &list).unwrap_err().to_string().contains("has no shader `3`"));
}

#[test]
fn what_cannot_be_had_is_named_and_the_rest_is_drawn() {
    let inputs = [
        input(0, "music", "4sXGzn", "/media/a/song.mp3"),
        input(1, "video", "Xdf3Rn", "/media/a/film.webm"),
        input(2, "webcam", "4sf3zn", "/presets/webcam.png"),
        input(3, "cubemap", "4dX3Rr", "/media/previz/cubemap00.png"),
    ];
    let body = "o = texture(iChannel0, p) + texture(iChannel1, p) + texture(iChannel2, p) + texture(iChannel3, p.xyy);
                o.b = .2;";
    let tabs = [
        tab("image", "4dfGRr", &inputs, &with_body("", body)),
        tab("sound", "XsfGRr", &[], "vec2 mainSound(int at, float time) { return vec2(0); }"),
        tab("cubemap", "4dX3Rr", &[], "void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 to) {}"),
    ];
    let shader = load(&export("Noisy", &tabs));
    let said = warnings(&shader).join("\n");
    for words in ["a stand-in for music", "cannot find `media/a/film.webm`", "no webcam"] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert!(shader.has_sound_pass());
    assert_eq!(frame_5(&shader).rgba()[2], 51);
}

#[test]
fn a_fault_names_its_tab_and_the_line_there() {
    for (index, name) in [(0, "Image"), (3, "Buffer C"), (2, "Common")] {
        let mut json = counters();
        let code = &mut json["renderpass"][index]["code"];
        *code = format!("// one\r\nfloat two = three;\r\n{}", code.as_str().unwrap()).into();
        let error = try_load(Loader::new(), &json).unwrap_err();
        let fault = &error.diagnostics()[0];
        assert_eq!(
            (fault.file(), fault.line(), fault.column()),
            (format!("toy.json#{name}").as_str(), 2, 13)
        );
    }
}

#[test]
fn a_broken_export_is_refused_with_its_cause() {
    let odd_input = input(0, "hologram", "", "");
    let cases = [
        (json!([]), "is an empty list"),
        (json!({"renderpass": 3}), "`renderpass` is not a list"),
        (export("", &[]), "no Image pass"),
        (export("", &[json!({"type": "image"})]), "missing field `code`"),
        (export("", &[tab("buffer", "none", &[], "")]), "none of A to D"),
        (single("", &[odd_input], ""), "the unknown type \"hologram\""),
    ];
    for (json, words) in cases {
        let error = try_load(Loader::new(), &json).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_title_stays_a_comment_and_a_path_stays_below_its_folder() {
    let photo = input(0, "texture", "", "/../../media/a/\"\n#error b.png");
    let (import, shader) = imported(&single("One\n#error two\r\u{2028}three \\", &[photo], "o.r = 1.;"));
    assert_eq!(import.title(), "One #error two  three");
    assert_eq!(import.media(), ["media/a/___error b.png"]);
    assert_eq!(frame_5(&shader).rgba()[0], 255);
}

/// A shader that reads the site's image of this id, which is nowhere to be found.
fn reading_stock(id: &str, body: &str) -> Shader {
    let mut image = input(0, "texture", id, "/media/a/absent.png");
    image["sampler"]["srgb"] = "true".into();
    load(&single("Stock", &[image], body))
}

#[test]
fn a_stand_in_has_the_size_and_the_channels_of_the_sites_image() {
    for (id, side, has_one_channel) in [
        ("Xdf3zn", 8, true),
        ("4sf3Rn", 64, true),
        ("4dXGzn", 256, true),
        ("4sf3Rr", 512, true),
        ("XdXGzn", 64, false),
        ("4dXGzr", 1024, false),
        ("4dfGRn", 512, false),
    ] {
        let body = "vec4 texel = textureLod(iChannel0, p / 8., 0.);
                    o = vec4(log2(iChannelResolution[0].xy) / 255., texel.gba != vec3(0, 0, 1), texel.r);";
        let shader = reading_stock(id, body);
        let image = frame_5(&shader);
        let pixels = || image.rgba().chunks(4);
        assert_eq!(image.rgba()[..2], [u32::ilog2(side) as u8; 2], "{id}");
        assert_eq!(pixels().all(|pixel| pixel[2] == 0), has_one_channel, "{id}");
        assert!(
            matches!(warnings(&shader)[..], [only] if only.contains("a stand-in for Shadertoy's")),
            "{id}"
        );
    }
}

#[test]
fn the_font_sheet_has_each_glyph_in_the_cell_of_its_code() {
    let cell = |character: char| {
        let code = u32::from(character);
        let body =
            format!("o = texture(iChannel0, (p / 64. + vec2({}, {})) / 16.);", code % 16, 15 - code / 16);
        let shader = reading_stock("4dXGzr", &body);
        agreed(&shader, &sized(&shader, 64, 64))
    };
    let ink = |image: &Image, rows: std::ops::Range<usize>| {
        image.rgba()[rows.start * 256..rows.end * 256].iter().step_by(4).filter(|&&red| red > 127).count()
    };
    assert_eq!(ink(&cell(' '), 0..64), 0);
    let [t, l] = ['T', 'L'].map(cell);
    assert!(ink(&t, 0..32) > ink(&t, 32..64) && ink(&l, 0..32) < ink(&l, 32..64));
    // Alpha is the distance, which is below a half inside.
    assert!(t.rgba().chunks(4).all(|texel| texel[0] < 250 || texel[3] < 128));
    assert!(t.rgba()[3] > 160);
}

#[test]
fn cube_a_draws_each_direction_and_reads_its_frame_before() {
    let mut cube = input(0, "cubemap", "4dX3Rr", "/media/previz/cubemap00.png");
    cube["sampler"]["filter"] = "linear".into();
    let faces = "void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 to) {
        o = vec4(to, texture(iChannel0, to).a + iResolution.x / 1024.);
    }";
    let body = "vec3 to = normalize(vec3(cos(p.x), sin(p.y), sin(p.x)));
                vec4 seen = texture(iChannel0, 3. * to);
                o = vec4(distance(seen.xyz, to) < .003, seen.a / 255., iChannelResolution[0].x == 1024., 1);";
    let json = export(
        "Cube",
        &[
            tab("image", "4dfGRr", &[cube.clone()], &with_body("", body)),
            tab("cubemap", "4dX3Rr", &[cube], faces),
        ],
    );
    for shader in [load(&json), imported(&json).1] {
        assert_eq!(warnings(&shader), [""; 0]);
        let image = crate::support::draw(&shader, sized(&shader, 16, 16).set_time(1.0 / 60.0).unwrap());
        assert!(image.rgba().chunks(4).all(|pixel| pixel == [255, 2, 255, 255]), "{:?}", image.rgba());
    }
}
