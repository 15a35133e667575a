//! The presets for print, measured as a printer would: their ink, their ruling and angle, and their moiré.

use std::f64::consts::TAU;
use std::io::Cursor;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex;
use screentone::{Format, Inputs, Loader, Output, Renderer, Shader, Size, Texture};

use crate::support::sized;

const SHAPES: [&str; 5] = ["round", "elliptical", "square", "line", "stochastic"];
const ANGLES: [f64; 4] = [0.0, 15.0, 45.0, 75.0];
/// Resolutions and rulings. The cells of some are whole pixels, and those of others are just off that.
const SCREENS: [(f64, f64); 7] = [
    (300.0, 60.0),
    (300.0, 65.0),
    (300.0, 85.0),
    (600.0, 60.0),
    (600.0, 85.0),
    (1200.0, 133.0),
    (1200.0, 150.0),
];
const SIDE: usize = 256;

/// A shader, and the square of it that is measured.
struct Press {
    renderer: Renderer,
    inputs: Inputs,
}

impl Press {
    fn new(shader: &Shader) -> Self {
        Self { renderer: Renderer::new(shader).unwrap(), inputs: sized(shader, SIDE as u32, SIDE as u32) }
    }

    fn preset(name: &str) -> Self {
        Self::new(&Shader::preset(name).unwrap())
    }

    fn set_screen(&mut self, (dpi, lpi): (f64, f64), angle: f64) -> &mut Inputs {
        self.inputs.set_dpi(dpi).unwrap().set("lpi", lpi).unwrap().set("angle", angle).unwrap()
    }

    fn print(&mut self) -> Plate {
        let image = self.renderer.render(&self.inputs).unwrap();
        let is_inked = |pixel: &[u8; 4]| match pixel {
            [0, 0, 0, 255] => true,
            [255, 255, 255, 255] => false,
            other => panic!("{other:?} is neither ink nor paper"),
        };
        Plate(image.rgba().as_chunks().0.iter().map(is_inked).collect())
    }
}

/// Which pixels have ink, from the top row down.
#[derive(PartialEq)]
struct Plate(Vec<bool>);

/// One wave of a plate. Its frequency is in cycles a pixel, across and up, and its amplitude is a share of solid ink.
struct Wave {
    frequency: [f64; 2],
    amplitude: f64,
}

impl Wave {
    fn cycles(&self) -> f64 {
        self.frequency[0].hypot(self.frequency[1])
    }
}

/// Hann's window, whose mean is 1. With it, the cells that the edges cut do not count.
fn window() -> Vec<f64> {
    let along: Vec<f64> = (0..SIDE).map(|at| 1.0 - (TAU * at as f64 / SIDE as f64).cos()).collect();
    along.iter().flat_map(|row| along.iter().map(move |column| row * column)).collect()
}

impl Plate {
    fn ink(&self) -> f64 {
        let inked = self.0.iter().zip(window()).filter(|(is_inked, _)| **is_inked);
        inked.map(|(_, weight)| weight).sum::<f64>() / self.0.len() as f64
    }

    fn spectrum(&self) -> Vec<Wave> {
        let ink = self.ink();
        let weighted =
            self.0.iter().zip(window()).map(|(&is_inked, weight)| (f64::from(is_inked) - ink) * weight);
        let mut rows: Vec<Complex<f64>> = weighted.map(Complex::from).collect();
        let fft = FftPlanner::new().plan_fft_forward(SIDE);
        fft.process(&mut rows);
        let mut columns: Vec<_> = (0..SIDE * SIDE).map(|at| rows[at % SIDE * SIDE + at / SIDE]).collect();
        fft.process(&mut columns);
        let signed = |bin: usize| (bin as f64 / SIDE as f64 + 0.5).fract() - 0.5;
        let wave = |(at, value): (usize, &Complex<f64>)| Wave {
            frequency: [signed(at / SIDE), -signed(at % SIDE)],
            amplitude: 2.0 * value.norm() / (SIDE * SIDE) as f64,
        };
        columns.iter().enumerate().map(wave).collect()
    }

    /// The cycles a pixel and the angle in degrees of the strongest wave, from the centre of its peak.
    fn ruling(&self) -> (f64, f64) {
        let waves = self.spectrum();
        let peak = waves.iter().max_by(|a, b| a.amplitude.total_cmp(&b.amplitude)).unwrap().frequency;
        let is_near = |wave: &&Wave| {
            (wave.frequency[0] - peak[0]).hypot(wave.frequency[1] - peak[1]) < 3.0 / SIDE as f64
        };
        let [across, up] = [0, 1].map(|axis| {
            let near = waves.iter().filter(is_near);
            near.clone().map(|wave| wave.frequency[axis] * wave.amplitude.powi(2)).sum::<f64>()
                / near.map(|wave| wave.amplitude.powi(2)).sum::<f64>()
        });
        (across.hypot(up), up.atan2(across).to_degrees())
    }

    /// The amplitude of the strongest wave that is longer than four cells, and the deviation of the ink after a
    /// Gaussian blur of two cells. The first finds bands, and the second finds seams and mottle too.
    fn moire(&self, period: f64) -> (f64, f64) {
        let waves = self.spectrum();
        let long = waves.iter().filter(|wave| wave.cycles() * period < 0.25);
        let blurred = |wave: &Wave| wave.amplitude * (-2.0 * (TAU * wave.cycles() * period).powi(2)).exp();
        // Each wave is there twice, and the window's mean square is 9/4.
        let variance = waves.iter().map(|wave| blurred(wave).powi(2)).sum::<f64>() / 9.0;
        (long.map(|wave| wave.amplitude).fold(0.0, f64::max), variance.sqrt())
    }
}

#[track_caller]
fn assert_ruled(plate: &Plate, (dpi, lpi): (f64, f64), angle: f64, symmetry: f64) {
    let (cycles, found) = plate.ruling();
    let turn = (found - angle + symmetry / 2.0).rem_euclid(symmetry) - symmetry / 2.0;
    let ruling = cycles * dpi;
    assert!((ruling / lpi - 1.0).abs() < 0.002, "{ruling} lpi for {lpi} at {dpi} dpi and {angle}");
    assert!(turn.abs() < 0.1, "{found} degrees for {angle} at {lpi} lpi and {dpi} dpi");
}

#[test]
fn every_shape_lays_the_ink_that_is_asked_for() {
    let mut press = Press::preset("tone_sheet");
    let mut random = fastrand::Rng::with_seed(1);
    // The last two have the smallest cell that holds a dot, and one that is too small.
    for screen in SCREENS.into_iter().chain([(1200.0, 60.0), (300.0, 150.0), (72.0, 60.0)]) {
        for shape in SHAPES {
            for angle in [0.0, 45.0, random.f64() * 360.0 - 180.0] {
                for tone in [0.5, random.f64()] {
                    press.set_screen(screen, angle).set("shape", shape).unwrap().set("tone", tone).unwrap();
                    let ink = press.print().ink();
                    assert!((ink - tone).abs() < 0.005, "{ink} for {tone}: {shape} {screen:?} at {angle}");
                }
            }
            for tone in [0.0, 1.0] {
                press.inputs.set("tone", tone).unwrap();
                assert!(
                    press.print().0.iter().all(|&is_inked| f64::from(is_inked) == tone),
                    "{shape} {screen:?}"
                );
            }
        }
    }
}

#[test]
fn the_ruling_and_the_angle_are_true() {
    let mut press = Press::preset("tone_sheet");
    for (index, screen) in SCREENS.into_iter().enumerate() {
        for (shape, angle) in SHAPES[..4].iter().cycle().skip(index).zip(ANGLES) {
            press.set_screen(screen, angle).set("shape", *shape).unwrap();
            // The wave of a line screen runs across its lines.
            let (angle, symmetry) = if *shape == "line" { (angle + 90.0, 180.0) } else { (angle, 90.0) };
            assert_ruled(&press.print(), screen, angle, symmetry);
        }
    }
}

#[test]
fn a_scale_keeps_the_ruling_on_paper() {
    let mut press = Press::preset("tone_sheet");
    press.set_screen((600.0, 85.0), 15.0);
    let plain = press.print();
    press.inputs.set_size(SIDE as u32 / 4, SIDE as u32 / 4).unwrap().set_scale(4.0).unwrap();
    assert!(press.print() == plain);
}

const MAX_BANDS: f64 = 0.008;
const MAX_MOTTLE: f64 = 0.004;

#[test]
fn a_flat_tone_has_no_moire() {
    let mut press = Press::preset("tone_sheet");
    let mut others = SHAPES[1..].iter().cycle();
    for screen @ (dpi, lpi) in SCREENS {
        others.next();
        for angle in ANGLES {
            for (shape, tone) in [("round", 0.5), ("round", 0.1), (others.next().unwrap(), 0.7)] {
                press.set_screen(screen, angle).set("shape", shape).unwrap().set("tone", tone).unwrap();
                let (bands, mottle) = press.print().moire(dpi / lpi);
                let case = format!("{shape} {screen:?} at {angle} and {tone}");
                assert!(bands < MAX_BANDS && mottle < MAX_MOTTLE, "{bands} and {mottle}: {case}");
            }
        }
    }
}

#[test]
fn a_plain_threshold_would_have_moire() {
    let source = "uniform float lpi, angle;
        void mainImage(out vec4 o, vec2 p) {
          vec2 turns = 6.283185 * lpi / iDpi * p * mat2(1, 1, -1, 1) * sin(radians(angle));
          o = vec4(step(cos(turns.x) + cos(turns.y), 1.));
        }";
    let mut press = Press::new(&Shader::compile("plain.glsl", source).unwrap());
    press.set_screen((300.0, 60.0), 45.0);
    let (bands, mottle) = press.print().moire(5.0);
    assert!(bands > MAX_BANDS && mottle > MAX_MOTTLE, "{bands} and {mottle}");
}

fn flat(rgba: [u8; 4]) -> Texture {
    Texture::from_rgba(1, 1, &rgba).unwrap()
}

#[test]
fn a_photos_grey_asks_for_its_share_of_ink() {
    let mut press = Press::preset("photo_screen");
    for level in [0, 1, 26, 127, 128, 200, 254, 255] {
        press.inputs.set_texture("iChannel0", &flat([level, level, level, 255])).unwrap();
        let plate = press.print();
        let asked = 1.0 - f64::from(level) / 255.0;
        assert!((plate.ink() - asked).abs() < 0.002, "{} for {level}", plate.ink());
        assert_eq!(plate.0.contains(&true), level < 255);
        assert_eq!(plate.0.contains(&false), level > 0);
    }
    press.inputs.set_texture("iChannel0", &flat([0; 4])).unwrap();
    assert!(!press.print().0.contains(&true), "what is transparent is paper");
}

#[test]
fn a_photo_keeps_its_shape_on_any_page() {
    // It is twice as wide as high, with a black square in the middle.
    let level =
        |at: u32| if (112..144).contains(&(at % 256)) && (48..80).contains(&(at / 256)) { 0 } else { 255 };
    let rgba: Vec<u8> = (0..256 * 128).flat_map(|at| [level(at), level(at), level(at), 255]).collect();
    let mut press = Press::preset("photo_screen");
    press.inputs.set_texture("iChannel0", &Texture::from_rgba(256, 128, &rgba).unwrap()).unwrap();
    for (fit, side) in [("cover", 64), ("contain", 32)] {
        press.inputs.set("fit", fit).unwrap();
        let Plate(pixels) = press.print();
        let across = pixels[SIDE * SIDE / 2..][..SIDE].iter().filter(|&&is_inked| is_inked).count();
        let down = pixels[SIDE / 2..].iter().step_by(SIDE).filter(|&&is_inked| is_inked).count();
        assert!(across.abs_diff(side) <= 2 && down.abs_diff(side) <= 2, "{fit}: {across} by {down}");
    }
}

/// The four plates of the CMYK TIFF that a renderer writes by default.
fn plates(press: &mut Press) -> [Plate; 4] {
    let mut file = Vec::new();
    press.renderer.write(&press.inputs, Format::Tiff, &mut file).unwrap();
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(file)).unwrap();
    assert_eq!(decoder.colortype().unwrap(), tiff::ColorType::CMYK(8));
    let tiff::decoder::DecodingResult::U8(inks) = decoder.read_image().unwrap() else {
        panic!("it has bytes")
    };
    [0, 1, 2, 3].map(|ink| Plate(inks[ink..].iter().step_by(4).map(|&amount| amount == 255).collect()))
}

#[test]
fn each_plate_has_its_angle_and_is_what_map_draws() {
    let photo = flat([110, 120, 130, 255]);
    let mut press = Press::preset("cmyk_screen");
    press.set_screen((600.0, 85.0), 45.0).set_texture("iChannel0", &photo).unwrap();
    let usual = [("cyan", 15.0), ("magenta", 75.0), ("yellow", 0.0), ("black", 45.0)];
    for (plate, (name, angle)) in plates(&mut press).into_iter().zip(usual) {
        assert_ruled(&plate, (600.0, 85.0), angle, 90.0);
        let mut alone = Press::new(&Loader::new().map(name).preset("cmyk_screen").unwrap());
        alone.set_screen((600.0, 85.0), 45.0).set_texture("iChannel0", &photo).unwrap();
        assert!(alone.print() == plate, "{name}");
    }
}

#[test]
fn black_takes_the_place_of_grey_and_the_ink_keeps_to_its_limit() {
    let mut press = Press::preset("cmyk_screen");
    for (rgb, generation, limit, asked) in [
        ([255, 255, 255], 0.8, 300.0, [0.0, 0.0, 0.0, 0.0]),
        ([255, 0, 0], 0.8, 300.0, [0.0, 1.0, 1.0, 0.0]),
        ([0, 0, 0], 0.8, 300.0, [0.2, 0.2, 0.2, 1.0]),
        ([102, 102, 102], 1.0, 300.0, [0.0, 0.0, 0.0, 0.6]),
        ([102, 102, 102], 0.0, 300.0, [0.6, 0.6, 0.6, 0.0]),
        ([0, 0, 0], 0.0, 240.0, [0.8, 0.8, 0.8, 0.0]),
        ([0, 0, 102], 1.0, 200.0, [0.7, 0.7, 0.0, 0.6]),
    ] {
        press.inputs.set_texture("iChannel0", &flat([rgb[0], rgb[1], rgb[2], 255])).unwrap();
        press.inputs.set("black_generation", generation).unwrap().set("ink_limit", limit).unwrap();
        let inks = plates(&mut press).map(|plate| plate.ink());
        assert!(
            inks.iter().zip(asked).all(|(ink, asked)| (ink - asked).abs() < 0.003),
            "{inks:?} for {rgb:?}"
        );
    }
}

#[test]
fn sizes_are_read_as_people_write_them() {
    let mut inputs = Shader::preset("woven").unwrap().inputs();
    for (text, pixels) in [
        ("640X360", (640, 360)),
        ("2inx3in", (600, 900)),
        (" 2 IN × 3.5 in ", (600, 1050)),
        ("210x297mm", (2480, 3508)),
        ("2.54cmx72pt", (300, 300)),
        ("a4", (2480, 3508)),
        ("A4 landscape", (3508, 2480)),
        ("jis-b5", (2150, 3035)),
        ("Letter-portrait", (2550, 3300)),
    ] {
        assert_eq!(inputs.resize(text.parse().unwrap()).unwrap().size(), pixels, "{text}");
    }
    for text in
        ["", "A44", "2inx3", "2.5x3", "0inx1in", "-1inx1in", "infinx1in", "nanx1mm", "2,5inx3in", "2ftx3ft"]
    {
        assert!(text.parse::<Size>().unwrap_err().to_string().contains("A4-landscape"), "{text}");
    }
    // A size on paper follows the resolution, and a refusal changes neither.
    assert_eq!(inputs.set_dpi(100.0).unwrap().size(), (850, 1100));
    assert!(inputs.set_dpi(9000.0).unwrap_err().to_string().contains("76500x99000"));
    assert_eq!((inputs.size(), inputs.dpi()), ((850, 1100), 100.0));
    assert_eq!(inputs.set_size(8, 8).unwrap().set_dpi(600.0).unwrap().size(), (8, 8));
}

#[test]
fn a_shader_sees_the_resolution_that_its_file_records() {
    let source = "void mainImage(out vec4 o, vec2 p) { o = vec4(iDpi / 10., iPixelScale, 0) / 255.; }";
    let shader = Shader::compile("dpi.glsl", source).unwrap();
    let mut renderer = Renderer::new(&shader).unwrap();
    for (dpi, scale, seen, recorded) in
        [(None, 1, 30, 300), (None, 2, 30, 600), (Some(1200.0), 1, 120, 1200), (Some(1200.0), 4, 30, 1200)]
    {
        let output = dpi.into_iter().fold(Output::from(Format::Png), Output::dpi);
        let mut file = Vec::new();
        renderer.write(sized(&shader, 1, 1).set_scale(scale.into()).unwrap(), output, &mut file).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        assert_eq!((f64::from(reader.info().pixel_dims.unwrap().xppu) * 0.0254).round(), f64::from(recorded));
        assert_eq!(reader.next_row().unwrap().unwrap().data()[..3], [seen, scale, scale]);
    }
    // The player knows of no resolution, so a bundle has it as a number.
    let bundle = shader.inputs().set_dpi(144.0).unwrap().export(screentone::Target::Bundle, "").unwrap();
    assert!(bundle.text().contains(r#""formulas":[144"#), "{}", bundle.text());
}
