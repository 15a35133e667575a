//! The `notices` command.

use crate::output;
use crate::report::Failure;

pub fn run() -> Result<(), Failure> {
    output::print(&[screentone::FONT_NOTICE, screentone::JPEG_NOTICE, screentone_studio::NOTICES].join("\n"))
}
