//! The studio's routes, called in process with no port and no browser. The web crate's tests cover the page.

mod access;
mod client;
mod compiling;
mod exporting;
mod footage;
mod hosts;
mod inspecting;
mod saving;
mod stored;
