use super::{feedback, shader};
use crate::support::{FADE, Folder, decode_png};

const NOISE: &str = "float wave(float x) { return sin(x * 7.); }";
const BODY: &str = "float sum = p.x + p.y;
    float same = 0.; for (int i = 0; i < 99; i++) same += cos(iTime + float(i));
    for (int i = 0; i < int(p.x); i++)
        sum += wave(sum);
    o = vec4(sum * same);";

#[test]
fn shares_sum_to_one_and_repeat_on_any_number_of_threads() {
    let folder = shader(NOISE, BODY);
    let run = folder.run("profile a.glsl --size 64x16 --json").ok();
    let mut alone = folder.command("profile a.glsl --size 64x16 --json");
    assert_eq!(run.stdout, alone.env("RAYON_NUM_THREADS", "1").output().unwrap().stdout);

    let profile = run.json();
    let lines = profile["lines"].as_array().unwrap();
    let shares: Vec<f64> = lines.iter().map(|line| line["share"].as_f64().unwrap()).collect();
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9 && shares.is_sorted_by(|a, b| a >= b));
    let of = |number: u32, key: &str| {
        lines.iter().find(|line| line["line"] == number).unwrap()[key].as_f64().unwrap()
    };
    assert_eq!(lines[0]["line"], 1);
    assert!((of(5, "total") - of(5, "share") - of(1, "share")).abs() < 1e-3);
    // A render works this loop out once a frame.
    assert!(of(3, "share") < 0.001);
    let wave =
        profile["functions"].as_array().unwrap().iter().find(|function| function["name"] == "wave").unwrap();
    assert_eq!(wave["calls"], 31.5);
}

#[test]
fn the_heat_map_is_lighter_where_pixels_do_more() {
    let folder = shader(NOISE, &BODY.replace("int(p.x)", "int(p.x + p.y)"));
    folder.run("profile a.glsl --size 20x10 -o heat.png").ok();
    let (size, rgba) = decode_png(&folder.read("heat.png"));
    let light =
        |x: usize, y: usize| rgba[4 * (20 * y + x)..][..3].iter().map(|&byte| u32::from(byte)).sum::<u32>();
    assert_eq!(size, (20, 10));
    assert!([light(0, 9), light(0, 0), light(19, 9), light(19, 0)].is_sorted_by(|a, b| a < b));
    folder.run("profile a.glsl -o a.glsl").exits(2);
}

#[test]
fn every_pass_counts_and_an_endless_loop_is_blamed() {
    let profile = feedback(" for (int i = 0; i < 20; i++) o = sin(o + p.x * p.y);")
        .run("profile a.glsl --size 8x8 --json")
        .ok()
        .json();
    let files: Vec<_> = profile["lines"].as_array().unwrap().iter().map(|line| &line["file"]).collect();
    assert!(files[0] == "sum.glsl" && files.iter().any(|&file| file == "a.glsl"), "{profile}");

    let endless = shader("", "float x = p.x;\nwhile (x > 0.) x += 1.;\no = vec4(x);");
    endless.run("profile a.glsl --size 8x8 --max-steps 500").exits(1).says("a.glsl:3");
}

#[test]
fn a_materials_work_is_on_the_lines_of_its_expressions() {
    let source = FADE.replace("fract(uv_u) * gain", "gain *\n fract(\n sin(fract(uv_u) * fract(uv_v))\n)");
    let profile = Folder::new().with("a.tone", source).run("profile a.tone --size 8x8 --json").ok().json();
    assert_eq!(profile["lines"][0]["line"], 6, "{profile}");
}
