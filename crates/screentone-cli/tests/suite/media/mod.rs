//! Clips, sounds and values over time. ffmpeg makes each test's media, and reads what the command wrote.

mod clips;
mod colours;
mod faults;
mod hearing;
mod joins;
#[cfg(unix)]
mod manual;
mod moving;
mod sound;

use std::f64::consts::TAU;

use crate::readers::glsl;
use crate::support::Folder;

const RATE: f64 = 44_100.0;

/// A folder with `pass.glsl`, which draws its input as it is, and `fade.glsl`, the plainest transition.
fn folder() -> Folder {
    Folder::new().with("pass.glsl", glsl("o = texture(iChannel0, uv);")).with(
        "fade.glsl",
        "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }",
    )
}

/// The arguments for a clip of 16x16 whose frame N is the grey of level 4 N.
fn counting(frames: u32, rate: &str) -> String {
    format!("-f lavfi -i nullsrc=s=16x16:r={rate},format=gbrp,geq=r=4*N:g=4*N:b=4*N,trim=end_frame={frames}")
}

fn tone(hertz: u32, seconds: f64) -> String {
    format!("-f lavfi -i aevalsrc=0.5*sin({hertz}*2*PI*t):d={seconds}")
}

impl Folder {
    #[track_caller]
    fn ffmpeg(&self, line: &str) -> Vec<u8> {
        let words = "-v error -y".split(' ').chain(line.split_whitespace());
        self.tool("ffmpeg", &words.collect::<Vec<_>>()).ok().stdout
    }

    /// The top left pixel of each frame that `render` draws at 2x2.
    #[track_caller]
    fn corners(&self, arguments: &str) -> Vec<[u8; 4]> {
        self.pixels(&format!("{arguments} --size 2x2")).as_chunks().0.iter().step_by(4).copied().collect()
    }

    #[track_caller]
    fn reds(&self, arguments: &str) -> Vec<u8> {
        self.corners(arguments).iter().map(|pixel| pixel[0]).collect()
    }

    /// Which frame of a [`counting`] clip each frame shows.
    #[track_caller]
    fn numbers(&self, arguments: &str) -> Vec<u32> {
        self.reds(arguments).into_iter().map(|red| (u32::from(red) + 2) / 4).collect()
    }

    /// The left channel of a file's first track at 44,100 Hz, from the file's time 0 on.
    #[track_caller]
    fn heard(&self, name: &str) -> Vec<f64> {
        let filters = "aresample=44100:async=1:first_pts=0,pan=mono|c0=c0";
        let bytes = self.ffmpeg(&format!("-copyts -i {name} -map 0:a:0 -af {filters} -f f32le -"));
        bytes.as_chunks().0.iter().map(|&level| f32::from_le_bytes(level).into()).collect()
    }

    /// Something that ffprobe says of each stream.
    #[track_caller]
    fn facts(&self, name: &str, key: &str) -> Vec<String> {
        let streams = self.probe(name)["streams"].as_array().unwrap().clone();
        streams.iter().map(|stream| stream[key].to_string().replace('"', "")).collect()
    }

    /// The time of each frame of a file's picture, in milliseconds.
    #[track_caller]
    fn times(&self, name: &str) -> Vec<i64> {
        let packets = self.probe(name)["packets"].as_array().unwrap().clone();
        let frames = packets.iter().filter(|packet| packet["codec_type"] == "video");
        let seconds = frames.map(|packet| packet["pts_time"].as_str().unwrap().parse::<f64>().unwrap());
        let mut times: Vec<i64> = seconds.map(|seconds| (seconds * 1000.0).round() as i64).collect();
        times.sort_unstable();
        times
    }
}

/// The amplitude of a tone in the tenth of a second around a time.
fn amplitude(samples: &[f64], hertz: u32, seconds: f64) -> f64 {
    let window = &samples[((seconds - 0.05) * RATE) as usize..][..4410];
    let phases = (0..).map(|at| TAU * f64::from(hertz) * f64::from(at) / RATE);
    let sum = |wave: fn(f64) -> f64| {
        window.iter().zip(phases.clone()).map(|(level, phase)| level * wave(phase)).sum::<f64>()
    };
    2.0 * sum(f64::sin).hypot(sum(f64::cos)) / 4410.0
}

fn up_to(end: u32) -> Vec<u32> {
    (0..end).collect()
}
