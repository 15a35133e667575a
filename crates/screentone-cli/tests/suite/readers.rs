//! Other people's programs, which read what the command wrote.

use std::process::Command;

use screentone_testkit::needs::has_program;
use serde_json::Value;

use crate::support::{Folder, Run};

/// Whether ffmpeg and ffprobe are there, to write video and to read any file.
#[track_caller]
pub fn has_ffmpeg() -> bool {
    has_program("ffmpeg") && has_program("ffprobe")
}

impl Folder {
    /// Runs a program on `PATH`. Unless POSIX promises it, ask [`has_program`] first.
    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &[&str]) -> Run {
        let output = Command::new(program).args(arguments).current_dir(self.path("")).output();
        Run::ended(program, output.unwrap_or_else(|error| panic!("this test needs {program}: {error}")))
    }

    /// What ffprobe says of a file's `streams`, `packets` and `format`.
    #[track_caller]
    pub fn probe(&self, name: &str) -> Value {
        let line = "-v error -of json -min_delay 0 -show_streams -show_packets -show_format -i";
        let words =
            line.split(' ').filter(|word| name.ends_with(".gif") || !["-min_delay", "0"].contains(word));
        self.tool("ffprobe", &words.chain([name]).collect::<Vec<_>>()).ok().json()
    }

    /// Every frame, as ffmpeg decodes it. It converts video by the file's own tags.
    #[track_caller]
    pub fn decoded(&self, input: &str, pixels: &str) -> Vec<u8> {
        let line = format!(
            "-v error -xerror -err_detect crccheck+explode {input} -fps_mode passthrough \
             -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt {pixels} -"
        );
        self.tool("ffmpeg", &line.split_whitespace().collect::<Vec<_>>()).ok().stdout
    }

    #[track_caller]
    pub fn rgba_of(&self, name: &str) -> Vec<u8> {
        self.decoded(&format!("-i {name}"), "rgba")
    }

    /// The most memory that a command takes, in MiB. It needs GNU `time`.
    #[track_caller]
    pub fn peak_memory(&self, line: &str) -> u32 {
        let words = ["-f", "%M", env!("CARGO_BIN_EXE_screentone")].into_iter().chain(line.split_whitespace());
        self.tool("time", &words.collect::<Vec<_>>()).exits(0).stderr.trim().parse::<u32>().unwrap() / 1024
    }
}

/// The mean and the greatest difference between bytes.
#[track_caller]
pub fn gaps(a: &[u8], b: &[u8]) -> (f64, u8) {
    assert_eq!(a.len(), b.len());
    let gaps = a.iter().zip(b).map(|(a, b)| a.abs_diff(*b));
    (gaps.clone().map(f64::from).sum::<f64>() / a.len() as f64, gaps.max().unwrap())
}

pub fn glsl(body: &str) -> String {
    format!("void mainImage(out vec4 o, vec2 p) {{ vec2 uv = p / iResolution.xy; {body} }}\n")
}
