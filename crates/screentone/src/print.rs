//! The size and the resolution of a picture on paper.

use std::borrow::Cow;

use screentone_encode::Paper;
use screentone_load::Signal;

use crate::{Error, ErrorKind, Inputs, Output, Size};

/// JPEG can record no more.
const MAX_DPI: f64 = 65_535.0;

/// Print.
impl Inputs {
    /// The resolution that holds until another is set.
    pub const DEFAULT_DPI: f64 = screentone_load::DEFAULT_DPI;

    /// How many of the pixels that are drawn make an inch. With none set, a [scale](Self::set_scale) multiplies the
    /// default, and so draws the same page more finely.
    pub fn dpi(&self) -> f64 {
        self.timeline.drawn_dpi()
    }

    /// Sets how many of the pixels that are drawn make an inch, from 1 to 65,535. Files record it, and a shader reads it
    /// as `iDpi`, divided by the scale. A [size on paper](Self::resize) stays, and gets another number of pixels.
    pub fn set_dpi(&mut self, dpi: f64) -> Result<&mut Self, Error> {
        if !(1.0..=MAX_DPI).contains(&dpi) {
            return Err(Error::new(
                ErrorKind::Input,
                format!("the dpi must be from 1 to {MAX_DPI}, not {dpi}"),
            ));
        }
        if let Some(inches) = self.inches {
            self.lay_on_paper(inches, dpi)?;
        }
        self.timeline.dpi = Some(dpi);
        Ok(self)
    }

    /// Sets the size, in pixels or on paper. A size on paper is rounded to whole pixels at the
    /// [resolution](Self::set_dpi), which becomes [`Self::DEFAULT_DPI`] if none is set.
    pub fn resize(&mut self, size: Size) -> Result<&mut Self, Error> {
        match size {
            Size::Pixels(width, height) => self.set_size(width, height),
            Size::Inches(width, height) => {
                self.lay_on_paper([width, height], self.timeline.dpi.unwrap_or(Self::DEFAULT_DPI))?;
                Ok(self)
            }
        }
    }

    fn lay_on_paper(&mut self, inches: [f64; 2], dpi: f64) -> Result<(), Error> {
        let [width, height] = inches.map(|side| (side * dpi).round() as u32);
        self.set_size(width, height).map_err(|error| {
            Error::new(error.kind(), format!("{error}, and at {dpi} dpi this size is {width}x{height}"))
        })?;
        self.inches = Some(inches);
        self.timeline.dpi = Some(dpi);
        Ok(())
    }

    /// The same inputs at the resolution and the depth that a file is to have, so that the shader and the file agree.
    pub(crate) fn for_output(&self, output: &Output) -> Result<Cow<'_, Self>, Error> {
        let mut inputs = Cow::Borrowed(self);
        if let Some(dpi) = output.dpi {
            inputs.to_mut().set_dpi(dpi)?;
        }
        if output.bits() != inputs.timeline.depth {
            inputs.to_mut().timeline.depth = output.bits();
        }
        Ok(inputs)
    }

    /// Whether the resolution has a say in the picture's pixels.
    pub(crate) fn depend_on_dpi(&self) -> bool {
        let uniforms = self.shader.project().passes.iter().flat_map(|pass| &pass.uniforms);
        let mut formulas =
            uniforms.filter_map(|uniform| uniform.provided()).flat_map(|provided| &provided.value);
        self.inches.is_some() || formulas.any(|formula| formula.reads(Signal::Dpi))
    }

    /// The resolution for a file to record. A picture that has nothing to do with paper has none.
    pub(crate) fn recorded_dpi(&self, output: &Output) -> Option<f64> {
        let is_printed = self.timeline.dpi.is_some() || self.depend_on_dpi() || output.format.is_for_print();
        is_printed.then(|| self.dpi())
    }

    /// The page that the picture fills.
    pub(crate) fn paper(&self) -> Paper {
        let dpi = self.dpi();
        let inches = match self.inches {
            Some(inches) => inches.map(|side| side * self.timeline.scale),
            None => self.timeline.pixel_size().map(|side| f64::from(side) / dpi),
        };
        Paper { inches, dpi }
    }
}
