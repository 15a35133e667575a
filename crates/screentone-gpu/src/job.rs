//! Drawing rows of a pass, a tile to a submission. One tile is read back while the next is drawn.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use screentone_emit::wgsl::kernel::{Host, Report};
use wgpu::BufferUsages;

use crate::images::Images;
use crate::pace::Pace;
use crate::stage::Stage;
use crate::tiles::{Tile, Tiles};
use crate::{Device, Error};

const IN_FLIGHT: usize = 2;

/// How a caller follows a drawing, and stops it.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// It is asked at least every 10 ms. The tiles in flight are left to finish by themselves.
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// Counts the rows' worth of pixels that are finished.
    pub rows_drawn: Option<&'a AtomicU64>,
}

impl Default for Watch<'_> {
    fn default() -> Self {
        Self { is_cancelled: &|| false, rows_drawn: None }
    }
}

/// Some pixels that are NaN in a watched channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nans {
    /// How many there are.
    pub count: u64,
    /// The row from the top, then the column, of the first in reading order.
    pub first: (u32, u32),
}

/// The buffers that tiles pass through, which are kept from job to job.
#[derive(Default)]
pub struct Scratch {
    host: Option<wgpu::Buffer>,
    out: Option<wgpu::Buffer>,
    /// The buffers for reading back that no tile in flight is using.
    idle: Vec<wgpu::Buffer>,
}

/// Returns `kept` if it is large enough, and otherwise a new buffer.
fn at_least(device: &Device, kept: Option<wgpu::Buffer>, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    kept.filter(|buffer| buffer.size() >= bytes as u64).unwrap_or_else(|| device.buffer(bytes, usage))
}

/// Where a job's pixels go.
pub enum Sink<'a> {
    /// The bytes of its rows.
    Picture(&'a mut [u8]),
    /// A whole buffer.
    Buffer(&'a wgpu::TextureView),
}

pub struct Job<'a> {
    pub device: &'a Device,
    pub stage: &'a mut Stage,
    pub pace: &'a mut Pace,
    pub scratch: &'a mut Scratch,
    /// The inputs that all its tiles share. Each tile puts in its own place, and its share of the budget.
    pub host: Host<'a>,
    /// The rows to draw, counted from the top.
    pub rows: Range<u32>,
    pub sink: Sink<'a>,
    pub watch: Watch<'a>,
}

/// What each of a job's submissions uses. The queue orders them, so they can share it.
struct Bound {
    host: wgpu::Buffer,
    out: wgpu::Buffer,
    groups: [wgpu::BindGroup; 2],
}

/// A tile that has been submitted.
struct Flight {
    tile: Tile,
    /// The loop iterations that each pixel was given.
    share: u32,
    submitted: Instant,
    readback: wgpu::Buffer,
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Job<'_> {
    /// Draws every tile, and returns the pixels that were NaN.
    pub fn run(mut self, images: &Images) -> Result<Option<Nans>, Error> {
        let width = u64::from(self.host.size[0]);
        let bound = self.bind(images);
        let mut tiles = Tiles::new(self.host.size[0], self.rows.clone());
        let mut flights = VecDeque::new();
        let mut last_landing = Instant::now();
        let mut pixels_drawn = 0;
        let mut nans = None::<Nans>;
        loop {
            while flights.len() < IN_FLIGHT
                && let Some(tile) = tiles.next(self.pace.pixels())
            {
                flights.push_back(self.submit(&bound, tile)?);
            }
            let Some(Flight { tile, share, submitted, readback, mapped }) = flights.pop_front() else {
                break;
            };
            self.device.wait(&mapped, self.watch.is_cancelled)?;
            // A tile cannot start until the one before it has finished.
            let time = submitted.max(last_landing).elapsed();
            last_landing = Instant::now();
            let report = self.read(tile, readback)?;
            self.pace.record(tile.pixels(), report.steps, time, report.exhausted.map(|_| share));

            if let Some(pixel) = report.exhausted {
                if share == self.host.budget {
                    let [x, y] = tile.place(pixel);
                    return Err(Error::Steps { x, y, limit: share });
                }
                // The pixel had only a share of its budget. The pace now gives smaller tiles, with larger shares.
                tiles.put_back(tile);
                continue;
            }
            if let Some(pixel) = report.cut_short {
                let [x, y] = tile.place(pixel);
                return Err(Error::CutShort { x, y });
            }
            if let Some((first, count)) = report.nans {
                let [x, y] = tile.place(first);
                let total = nans.get_or_insert(Nans { count: 0, first: (y, x) });
                total.count += u64::from(count);
                total.first = total.first.min((y, x));
            }
            let rows_before = pixels_drawn / width;
            pixels_drawn += u64::from(tile.pixels());
            if let Some(rows_drawn) = self.watch.rows_drawn {
                rows_drawn.fetch_add(pixels_drawn / width - rows_before, Ordering::Relaxed);
            }
        }
        self.scratch.host = Some(bound.host);
        self.scratch.out = Some(bound.out);
        Ok(nans)
    }

    /// The bytes that are read back for a tile of this many pixels.
    fn bytes(&self, pixels: u32) -> usize {
        let pixel_bytes = if let Sink::Picture(_) = self.sink { self.host.format.bytes() } else { 0 };
        Report::BYTES + pixels as usize * pixel_bytes
    }

    fn bind(&mut self, images: &Images) -> Bound {
        let device = self.device;
        let pixels = self.host.size[0].saturating_mul(self.rows.len() as u32);
        // The binding must have room for a pixel even if none is stored, and is rounded up to its alignment.
        let out_bytes = self.bytes(pixels.min(Tile::MAX_PIXELS)) + Report::BYTES;
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let uniform = BufferUsages::UNIFORM;
        let out = at_least(device, self.scratch.out.take(), out_bytes, storage | BufferUsages::COPY_DST);
        let host_bytes = size_of_val(&self.host.words()[..]);
        let host = at_least(device, self.scratch.host.take(), host_bytes, uniform | BufferUsages::COPY_DST);
        let image = if let Sink::Buffer(view) = self.sink { Some(view) } else { None };
        Bound { groups: self.stage.bind(device, images, [&host, &out], image), host, out }
    }

    fn submit(&mut self, bound: &Bound, tile: Tile) -> Result<Flight, Error> {
        let device = self.device;
        let share = self.pace.share(tile.pixels(), self.host.budget);
        let host = Host { corner: tile.corner, extent: tile.extent, budget: share, ..self.host };
        device.queue.write_buffer(&bound.host, 0, bytemuck::cast_slice(&host.words()));

        let mut encoder = device.encoder();
        let bytes = self.bytes(tile.pixels());
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let readback = at_least(device, self.scratch.idle.pop(), bytes.next_power_of_two(), usage);
        encoder.clear_buffer(&bound.out, 0, Some(Report::BYTES as u64));
        self.stage.encode(device, &mut encoder, &bound.groups, host.cells())?;
        encoder.copy_buffer_to_buffer(&bound.out, 0, &readback, 0, bytes as u64);
        let submitted = Instant::now();
        device.submit(Some(encoder))?;

        let (announce, mapped) = channel();
        // Nobody listens once the job has failed.
        readback.map_async(wgpu::MapMode::Read, ..bytes as u64, move |result| _ = announce.send(result));
        Ok(Flight { tile, share, submitted, readback, mapped })
    }

    /// Copies a tile's pixels to the picture, and frees its buffer for another.
    fn read(&mut self, tile: Tile, readback: wgpu::Buffer) -> Result<Report, Error> {
        let mapped = readback.get_mapped_range(..self.bytes(tile.pixels()) as u64);
        let bytes = mapped.map_err(|error| Error::Refused(error.to_string()))?;
        let (report, pixels) = bytes.split_first_chunk().expect("the range starts with a report");
        if let Sink::Picture(out) = &mut self.sink {
            let pixel_bytes = self.host.format.bytes();
            let [left, top] = tile.corner;
            let lines = out.chunks_exact_mut(self.host.size[0] as usize * pixel_bytes);
            let rows = pixels.chunks_exact(tile.extent[0] as usize * pixel_bytes);
            for (line, row) in lines.skip((top - self.rows.start) as usize).zip(rows) {
                line[left as usize * pixel_bytes..][..row.len()].copy_from_slice(row);
            }
        }
        let report = Report::read(report);
        drop(bytes);
        readback.unmap();
        self.scratch.idle.push(readback);
        Ok(report)
    }
}
