//! The keys that a render is told to press.

use std::ops::Range;

use screentone_cpu::Keys;

use crate::{Error, ErrorKind, Inputs};

/// The keyboard, for GLSL.
impl Inputs {
    /// Holds a key down for these seconds, and for at least one frame. Its code is JavaScript's `keyCode`, such
    /// as 32 for the space bar. A key may be pressed many times.
    pub fn press_key(&mut self, code: u8, seconds: Range<f64>) -> Result<&mut Self, Error> {
        if !(0.0 <= seconds.start && seconds.start < seconds.end) {
            let message =
                format!("a key must go down at 0 s or later and come up after that, not at {seconds:?}");
            return Err(Error::new(ErrorKind::Input, message));
        }
        self.choices.presses.push((code, seconds));
        Ok(self)
    }

    pub(crate) fn keys(&self) -> Keys {
        let mut keys = [[false; _]; _];
        let frame = self.frame_number();
        for (code, seconds) in &self.choices.presses {
            let [down, up] = [seconds.start, seconds.end].map(|time| self.frame_at(time));
            let code = usize::from(*code);
            keys[0][code] |= (down..up.max(down + 1.0)).contains(&frame);
            keys[1][code] |= frame == down;
            keys[2][code] ^= frame >= down;
        }
        keys
    }
}
