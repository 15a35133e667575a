//! The `notices` command.

use crate::output;
use crate::report::Error;

pub fn run() -> Result<(), Error> {
    output::print(&[screentone::FONT_NOTICE, screentone::JPEG_NOTICE, screentone_studio::NOTICES].join("\n"))
}
