//! One call's drawing: its deadline, and its bands, which are drawn ahead of whatever encodes them.

use std::io;
use std::ops::Range;
use std::sync::mpsc::channel;
use std::sync::{Mutex, MutexGuard, PoisonError};

use screentone_cpu as cpu;
use screentone_encode::{Bands, Canvas};
use screentone_load::Moment;

use super::history::History;
use super::{NanPixels, Renderer, RendererBuilder, State, cpu_error};
use crate::{Error, ErrorKind, Inputs};

/// One is drawn, one waits and one is encoded.
const BANDS_IN_FLIGHT: usize = 3;

pub struct Job<'a> {
    pub renderer: &'a Renderer,
    /// The inputs of the first frame.
    pub inputs: &'a Inputs,
    pub resolve: Option<cpu::Resolve>,
    /// With none, the work is done on the present rayon pool.
    pub pool: Option<&'a rayon::ThreadPool>,
    /// This is thrown by the user's switch, or at the deadline.
    pub stop: &'a cpu::Cancel,
}

impl Job<'_> {
    /// Fails once the job is cancelled or out of time.
    pub fn check(&self) -> Result<(), Error> {
        if self.stop.is_cancelled() { Err(self.explain(cpu_error(&cpu::Error::Cancelled))) } else { Ok(()) }
    }

    /// Draws some rows of a picture. `number` is the frame that they are shown in, or `None` if they are only surveyed.
    pub fn draw(
        &self,
        number: Option<u32>,
        inputs: &Inputs,
        rows: Range<u32>,
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        let nans = Mutex::default();
        let settings = &self.renderer.settings;
        let (width, height) = inputs.pixel_size();
        #[cfg(feature = "glsl")]
        let resting = inputs.resting()?;
        #[cfg(not(feature = "glsl"))]
        let resting: Option<Inputs> = None;
        let draw = || {
            let State { history, resting: resting_history, player } = &mut *self.state();
            let (inputs, history) = match (&resting, resting_history) {
                (None, _) => (inputs, history),
                (Some(inputs), Some(history)) => (inputs, history),
                (Some(inputs), none) => {
                    let (engine, _) =
                        RendererBuilder { shader: inputs.shader.clone(), ..settings.clone() }.engine()?;
                    (inputs, none.insert(History::new(engine)))
                }
            };
            let mut moment = inputs.moment();
            let play = &mut |moment: &mut Moment| player.play(inputs, moment, &|| self.stop.is_cancelled());
            history.reach(&mut moment, play, settings.progress.rows_drawn(), self.stop)?;
            let pass = moment.pipeline.buffers.len();
            let uniforms = &match &inputs.shader.0.scene {
                Some(scene) => scene.words(moment.seconds()),
                None => moment.words(pass),
            };
            let frame = cpu::Frame {
                apparent: inputs.size().into(),
                resolve: self.resolve,
                rows_drawn: Some(settings.progress.rows_drawn()),
                nans: Some(&nans),
                ..cpu::Frame::new(width, height, uniforms)
            };
            let drawn = history.engine.draw(frame, rows, bytes, self.stop);
            drawn.map_err(|error| moment.project.place_error(pass, error))
        };
        let drawn = crate::process::on_pool(self.pool, draw);
        if let Some(number) = number {
            let mut total = self.renderer.nans.lock().unwrap_or_else(PoisonError::into_inner);
            NanPixels::add(&mut total, number, nans.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
        drawn.map_err(|error| self.explain(error))
    }

    /// How many rows of buffers are drawn for this many pictures, in order, from `first` to `last`.
    pub fn buffer_rows(&self, first: &Inputs, last: &Inputs, pictures: u64, may_resume: bool) -> u64 {
        self.state().history.rows(&first.moment(), &last.moment(), pictures, may_resume)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.renderer.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells a timeout from the user's own cancelling, which look alike to an engine.
    pub fn explain(&self, error: Error) -> Error {
        let settings = &self.renderer.settings;
        match settings.timeout {
            Some(limit) if error.kind() == ErrorKind::Cancelled && !settings.cancel.is_cancelled() => {
                Error::new(
                    ErrorKind::Timeout,
                    format!("the render passed its timeout of {} s", limit.as_secs_f64()),
                )
            }
            _ => error,
        }
    }

    /// Gives `encode` the bands of each of `frames`, which are their numbers and inputs.
    pub fn stream<T>(
        &self,
        canvas: &Canvas,
        frames: impl ExactSizeIterator<Item = (u32, Inputs)> + Send,
        encode: impl FnOnce(&mut dyn Bands) -> T,
    ) -> T {
        let height = canvas.height;
        let band_rows = canvas.band_rows();
        let has_one_band = frames.len() == 1 && height <= band_rows;
        let mut bands = frames.flat_map(|(number, inputs)| {
            let tops = (0..height).step_by(band_rows as usize);
            tops.map(move |top| (number, inputs.clone(), top..height.min(top + band_rows)))
        });
        let job = Job { stop: &self.stop.follower(), ..*self };
        let mut draw_next = |mut band: Vec<u8>| {
            let (number, inputs, rows) = bands.next()?;
            band.resize(rows.len() * canvas.row_bytes(), 0);
            Some(job.draw(Some(number), &inputs, rows, &mut band).map(|()| band))
        };
        // Another thread would leave the caller's pool, and could wait for ever on a pool full of callers.
        if has_one_band || rayon::current_thread_index().is_some() {
            return encode(&mut Exchange { band: Vec::new(), trade: draw_next });
        }
        std::thread::scope(|scope| {
            let (spend, spent) = channel();
            let (give, drawn) = channel();
            let fresh = std::iter::repeat_n(Vec::new(), BANDS_IN_FLIGHT - 1);
            scope.spawn(move || {
                for band in fresh.chain(spent).map_while(&mut draw_next) {
                    if give.send(band).is_err() {
                        break;
                    }
                }
            });
            let trade = move |band| {
                // The drawing thread ends with its last band.
                let _ = spend.send(band);
                drawn.recv().ok()
            };
            let encoded = encode(&mut Exchange { band: Vec::new(), trade });
            job.stop.cancel();
            encoded
        })
    }
}

/// Trades the band that has been used for the next.
struct Exchange<F> {
    band: Vec<u8>,
    trade: F,
}

impl<F: FnMut(Vec<u8>) -> Option<Result<Vec<u8>, Error>>> Bands for Exchange<F> {
    fn next(&mut self) -> io::Result<&[u8]> {
        let next = (self.trade)(std::mem::take(&mut self.band)).ok_or(io::ErrorKind::UnexpectedEof)?;
        self.band = next.map_err(io::Error::other)?;
        Ok(&self.band)
    }
}
