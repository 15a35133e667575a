//! Running ffmpeg and ffprobe on a file of the user's.

mod log;
mod probe;
mod process;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::MediaFile;
pub use probe::{Packet, Probe, Stream, fraction};
pub use process::Decoder;

/// The only demuxers that may read a file. Each holds its own data, so none opens another file or an address, as
/// those of playlists do.
const DEMUXERS: &str = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,dv,ivf,yuv4mpegpipe,apng,h264,hevc,\
    mpegvideo,m4v,obu,mp3,aac,flac,wav,w64,aiff,caf,au,ac3,eac3,dts,amr,ape,wv,tta";

/// Where ffmpeg is. Its ffprobe lies beside it, or else in `PATH`.
#[derive(Clone, Debug)]
pub struct Ffmpeg(PathBuf);

impl Ffmpeg {
    /// Takes a path, or a name to look for in `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self(program.into())
    }

    /// The path or the name that it was given.
    pub fn program(&self) -> &Path {
        &self.0
    }

    fn ffprobe(&self) -> PathBuf {
        let beside = self.0.with_file_name(format!("ffprobe{}", std::env::consts::EXE_SUFFIX));
        if self.0.components().count() > 1 && beside.is_file() { beside } else { "ffprobe".into() }
    }
}

impl MediaFile {
    /// The arguments by which ffmpeg takes it as an input. Whatever its name, that is only ever read as a file's.
    pub fn input_arguments(&self) -> Vec<OsString> {
        let mut address = OsString::from("file:");
        address.push(self.path());
        let limits = ["-protocol_whitelist", "file", "-format_whitelist", DEMUXERS, "-i"];
        limits.into_iter().map(OsString::from).chain([address]).collect()
    }
}
