//! Times the whole bake of a 50-character tileset, and prints the least milliseconds as JSON.
//!
//! `cargo bench -p screentone-atlas --bench tileset -- --mask FILE.pgm` also writes the glyphs as a mask.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::Instant;

use screentone_atlas::{Kind, NoFonts, Request, bake};
use screentone_ir::{Texels, Texture};

const CHARACTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!,@#$%^&*()-+=";
const RUNS: usize = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let request = Request::new(Kind::Tileset, CHARACTERS);
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        black_box(bake(black_box(&request), &mut NoFonts)?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    if let Some(path) = std::env::args_os().skip_while(|argument| argument != "--mask").nth(1) {
        std::fs::write(path, mask_as_pgm(&bake(&request, &mut NoFonts)?.texture))?;
    }
    // A render pays for the first bake, with its cold caches and fresh pages.
    let first = times[0];
    let least = times.iter().copied().fold(f64::INFINITY, f64::min);
    writeln!(io::stdout(), r#"{{"min_ms": {least:.3}, "first_ms": {first:.3}}}"#)?;
    Ok(())
}

fn mask_as_pgm(texture: &Texture) -> Vec<u8> {
    let Texels::Alpha8(alpha) = texture.texels() else { unreachable!("an atlas has only alpha") };
    let mut file = format!("P5\n{} {}\n255\n", texture.width(), texture.height()).into_bytes();
    let top_down = alpha.chunks_exact(texture.width() as usize).rev().flatten();
    file.extend(top_down.map(|&alpha| if alpha >= 128 { 255 } else { 0 }));
    file
}
