//! What ffmpeg's log says of a file and its frames.
//!
//! ffmpeg writes some lines in pieces, and another thread's message can land between two of them, with no prefix of its
//! own. So the messages that matter are known by their words, wherever in a line those stand.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::Sender;

/// How many of its errors and warnings are kept. The first names the cause.
const MAX_LINES: usize = 64;
/// This line follows the file's name and tags, which may hold any words, and comes before any frame is decoded.
const START_OF_DECODING: &str = "[info] Stream mapping:";

/// One line that ffmpeg logged.
pub struct Line {
    /// The name of the demuxer, the decoder or the filter that it came from, or nothing.
    pub source: String,
    pub is_error: bool,
    pub text: String,
}

impl Line {
    /// Reads a line such as `[h264 @ 0x55d0] [error] text`, unless its level is below a warning's.
    fn parse(line: &str) -> Option<Self> {
        let levels = ["[warning] ", "[error] ", "[fatal] "];
        let (level, (prefix, text)) =
            levels.into_iter().find_map(|level| Some((level, line.split_once(level)?)))?;
        let last_context = prefix.rsplit('[').next().unwrap_or_default();
        let source = last_context.split(" @ ").next().unwrap_or_default().to_owned();
        (!prefix.contains("[info]")).then(|| Self {
            source,
            is_error: level != levels[0],
            text: text.trim().into(),
        })
    }
}

/// What the log says of the frames, in order.
#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// A frame with this timestamp has passed a `showinfo` filter, and is about to be sent.
    Frame(Option<i64>),
    /// A decoder has made up part of a frame. With several threads, ffmpeg 5 only sometimes counts that as a failure.
    Concealed,
}

impl Event {
    fn parse(line: &str) -> Option<Self> {
        if line.contains("concealing ") && line.contains(" MV errors in ") {
            return Some(Self::Concealed);
        }
        let (before, _) = line.split_once(" pts_time:")?;
        let (_, stamp) = before.rsplit_once(" pts:")?;
        Some(Self::Frame(stamp.trim().parse().ok()))
    }
}

/// Reads all of a log, since the process would block on a full pipe.
pub fn read(log: impl Read, events: &Sender<Event>) -> Vec<Line> {
    let mut kept = Vec::new();
    let mut is_decoding = false;
    for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        is_decoding |= line.trim_end() == START_OF_DECODING;
        if let Some(event) = Event::parse(&line).filter(|_| is_decoding) {
            // Nobody listens once the decoder is dropped.
            let _ = events.send(event);
        } else if kept.len() < MAX_LINES {
            kept.extend(Line::parse(&line));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHOWINFO: &str = "[Parsed_showinfo_2 @ 0x55b4] [info] ";
    const FRAME: &str = "n:  17 pts:   8704 pts_time:0.68    fmt:yuv420p ";
    const CONCEALING: &str = "concealing 30 DC, 30 AC, 30 MV errors in P frame";

    fn events(log: &str) -> Vec<Event> {
        let (sender, receiver) = std::sync::mpsc::channel();
        read(log.as_bytes(), &sender);
        receiver.try_iter().collect()
    }

    #[test]
    fn a_message_is_found_in_the_middle_of_another_threads_line() {
        for (line, event) in [
            (format!("[h264 @ 0x55d0] [info] {CONCEALING}"), Event::Concealed),
            (format!("{SHOWINFO}color_range:unknown color_space:unknown{CONCEALING}"), Event::Concealed),
            (format!("{SHOWINFO}{FRAME}{CONCEALING}"), Event::Concealed),
            (format!("{SHOWINFO}{FRAME}"), Event::Frame(Some(8704))),
            (format!("[info]   Stream #0:0{FRAME}"), Event::Frame(Some(8704))),
            (format!("{SHOWINFO}n:   0 pts:  NOPTS pts_time:NOPTS"), Event::Frame(None)),
        ] {
            assert_eq!(events(&format!("{START_OF_DECODING}\r\n{line}\r\n")), [event], "{line}");
        }
    }

    #[test]
    fn a_tag_is_never_taken_for_a_message() {
        let tags =
            [START_OF_DECODING, CONCEALING, FRAME].map(|words| format!("[info]     title : {words}\n"));
        assert_eq!(events(&format!("{}{START_OF_DECODING}\n", tags.concat())), []);
    }
}
