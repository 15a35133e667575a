//! The `notices` command.

use crate::output;
use crate::report::Error;

/// `scripts/notices.py` writes this, and CI fails if it is out of date.
const LIBRARIES: &str = include_str!("../../NOTICES.txt");

pub fn run() -> Result<(), Error> {
    let notices = [screentone::FONT_NOTICE, screentone::JPEG_NOTICE, screentone_studio::NOTICES, LIBRARIES];
    output::print(&notices.join("\n"))
}
