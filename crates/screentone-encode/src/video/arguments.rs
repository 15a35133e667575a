//! What ffmpeg is told.

use std::ffi::OsString;

use super::feed::TICKS_PER_SECOND;
use super::{Container, Ffmpeg, SoundFile};
use crate::{Canvas, Effort, Timing};

/// Left alone, ffmpeg converts with the BT.601 matrix, rounds down, and tags nothing; players then guess BT.709
/// and shift every colour.
const TO_YUV: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd";

/// Every argument but the path of the file to write.
pub fn all(ffmpeg: &Ffmpeg, canvas: &Canvas, timing: &Timing, sound: Option<&SoundFile>) -> Vec<OsString> {
    let mut arguments = Vec::new();
    let words = |text: String| Vec::from_iter(text.split_whitespace().map(OsString::from));
    arguments.extend(words(format!(
        "-hide_banner -loglevel error -xerror {}",
        input(ffmpeg.container, canvas, timing)
    )));
    if let Some(sound) = sound {
        arguments.extend(words(format!("-copyts -itsoffset {:.6}", -sound.start)));
        arguments.extend(sound.input.iter().cloned());
        arguments.extend(words(tracks(ffmpeg.container, sound)));
    }
    if timing.starts.is_some() {
        arguments.extend(words(format!("-fps_mode passthrough -enc_time_base:v 1:{TICKS_PER_SECOND}")));
    }
    arguments.extend(words(picture(ffmpeg, canvas)));
    arguments
}

fn input(container: Container, canvas: &Canvas, timing: &Timing) -> String {
    if timing.starts.is_some() {
        return "-f ivf -c:v rawvideo -i pipe:0".to_owned();
    }
    let [width, height] = container.stored_size([canvas.width, canvas.height]);
    let (frames, seconds) = timing.rate;
    let pixels = if container == Container::Mov { "yuva444p10le" } else { "rgba" };
    format!(
        "-f rawvideo -pixel_format {pixels} -video_size {width}x{height} -framerate {frames}/{seconds} -i pipe:0"
    )
}

fn picture(ffmpeg: &Ffmpeg, canvas: &Canvas) -> String {
    let (preset, speed) = match canvas.effort {
        Effort::None => ("ultrafast", 5),
        Effort::Fast => ("veryfast", 4),
        Effort::Balanced => ("medium", 2),
        Effort::Best => ("slower", 1),
    };
    // Quality runs from the codec's worst rate factor down to 11, where neither codec shows any loss.
    let factor = |worst: u32| worst - (worst - 11) * u32::from(ffmpeg.quality) / 100;
    let codec = match (ffmpeg.container, canvas.alpha) {
        (Container::Mp4, _) => {
            format!(
                "libx264 -pix_fmt yuv420p -preset {preset} -crf {} -movflags +faststart -f mp4",
                factor(51)
            )
        }
        (Container::Webm, alpha) => {
            let pixels = if alpha { "yuva420p" } else { "yuv420p" };
            format!(
                "libvpx-vp9 -pix_fmt {pixels} -cpu-used {speed} -row-mt 1 -crf {} -b:v 0 -f webm",
                factor(63)
            )
        }
        (Container::Mov, true) => {
            "prores_ks -pix_fmt yuva444p10le -profile:v 4444 -vendor apl0 -f mov".to_owned()
        }
        (Container::Mov, false) => {
            "prores_ks -pix_fmt yuv422p10le -profile:v hq -vendor apl0 -f mov".to_owned()
        }
    };
    // The transfer is tagged as sRGB, which is how a browser shows a PNG. ProRes has no number for that.
    let (conversion, transfer) = match ffmpeg.container {
        Container::Mov => ("scale=in_range=tv:out_range=tv:flags=bicubic+accurate_rnd", "bt709"),
        Container::Mp4 | Container::Webm => (TO_YUV, "iec61966-2-1"),
    };
    format!(
        "-vf {conversion},setparams=colorspace=bt709:color_primaries=bt709:color_trc={transfer}:range=tv \
         -colorspace bt709 -color_primaries bt709 -color_trc {transfer} -color_range tv -fflags +bitexact -c:v {codec}"
    )
}

/// Takes each track of the second input, and nothing else of it: its metadata may say where it was recorded.
fn tracks(container: Container, sound: &SoundFile) -> String {
    let (copied, encoder): (&[&str], _) = match container {
        Container::Mp4 => (&["aac", "mp3", "ac3", "eac3", "alac"], "aac"),
        Container::Webm => (&["opus", "vorbis"], "libopus"),
        Container::Mov => {
            (&["aac", "mp3", "ac3", "alac", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be"], "pcm_s24le")
        }
    };
    let mut arguments = "-map 0:v -map_metadata:g -1 -map_chapters -1".to_owned();
    for (index, (stream, codec)) in sound.tracks.iter().enumerate() {
        arguments += &format!(" -map 1:{stream} -c:a:{index} ");
        if copied.contains(&codec.as_str()) && !sound.skips {
            arguments += "copy";
            continue;
        }
        // A late start and any gap are filled with silence. Opus and AAC know only some layouts.
        let filters =
            "atrim=start=0,aresample=async=1:first_pts=0,aformat=channel_layouts=mono|stereo|quad|5.1|7.1";
        arguments += &format!("{encoder} -filter:a:{index} {filters}");
    }
    if let Some(seconds) = sound.cut {
        arguments += &format!(" -t {seconds:.6}");
    }
    arguments
}
