//! A picture's compressed rows, kept in a temporary file for the formats whose header must say how long they are.

use std::io::{self, Read, Seek, Write};

use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};

use crate::layout::Layout;
use crate::spool::Spool;
use crate::{Bands, Canvas, Channels, Effort, deflate, png};

/// What a zlib stream has besides its pieces: the header, an empty last block and the checksum.
const WRAPPER_BYTES: u64 = 8;

/// How a format's rows differ from those of a [`Layout`].
#[derive(Clone, Copy, Default)]
pub struct Conventions {
    /// Whether a set bit of a bilevel grey picture is black.
    pub is_white_zero: bool,
    /// Whether numbers of 16 bits have the low byte first.
    pub is_little_endian: bool,
}

/// One strip in the temporary file.
struct Piece {
    stored_bytes: usize,
    plain_bytes: usize,
    checksum: u32,
}

/// A whole picture, as strips that can each be a zlib stream or join into one.
pub struct Strips<'a> {
    canvas: &'a Canvas<'a>,
    conventions: Conventions,
    pub layout: Layout,
    spool: Spool,
    pieces: Vec<Piece>,
}

impl<'a> Strips<'a> {
    /// Takes in every band of one frame.
    pub fn gather(
        canvas: &'a Canvas<'a>,
        conventions: Conventions,
        bands: &mut dyn Bands,
    ) -> io::Result<Self> {
        let mut strips = Self::new(canvas, conventions, Layout::of(canvas))?;
        canvas.each_band(bands, |top, band| {
            let is_undecided = canvas.channels == Channels::GreyIfNeutral && strips.layout.colours == 1;
            if is_undecided && !strips.layout.is_neutral(band) {
                strips = strips.in_colour()?;
            }
            strips.add(top, band)
        })?;
        strips.spool.rewind()?;
        Ok(strips)
    }

    fn new(canvas: &'a Canvas<'a>, conventions: Conventions, layout: Layout) -> io::Result<Self> {
        Ok(Self { canvas, conventions, layout, spool: Spool::new()?, pieces: Vec::new() })
    }

    /// The rows in each strip but the last.
    pub fn rows(&self) -> usize {
        png::strip_rows(self.canvas)
    }

    pub fn is_deflated(&self) -> bool {
        self.canvas.effort != Effort::None
    }

    /// Whether each byte is stored as its difference from that of the pixel to its left. TIFF and PDF both call this
    /// predictor 2. It suits gradients, and would only hurt the screened pictures that grey and CMYK mostly hold.
    pub fn is_differenced(&self) -> bool {
        self.is_deflated() && self.layout.colours == 3 && self.layout.bits == 8
    }

    /// The length of each strip as [`Self::write_apart`] writes it.
    pub fn lengths(&self) -> impl Iterator<Item = u64> {
        self.pieces.iter().map(|piece| piece.stored_bytes as u64 + self.wrapper_bytes())
    }

    /// The length of what [`Self::write_joined`] writes.
    pub fn joined_length(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.stored_bytes as u64).sum::<u64>() + self.wrapper_bytes()
    }

    /// Writes each strip as a stream of its own.
    pub fn write_apart(mut self, out: &mut impl Write) -> io::Result<()> {
        for piece in std::mem::take(&mut self.pieces) {
            out.write_all(&self.read(&piece)?)?;
        }
        Ok(())
    }

    /// Writes all the strips as one stream.
    pub fn write_joined(self, out: &mut impl Write) -> io::Result<()> {
        if !self.is_deflated() {
            return self.spool.copy_to(out);
        }
        let add = |sum, piece: &Piece| adler32_combine(sum, piece.checksum, piece.plain_bytes as u64);
        let mut ending = Vec::new();
        deflate::finish(self.pieces.iter().fold(1, add), &mut ending);
        out.write_all(&deflate::HEADER)?;
        self.spool.copy_to(out)?;
        out.write_all(&ending)
    }

    fn wrapper_bytes(&self) -> u64 {
        if self.is_deflated() { WRAPPER_BYTES } else { 0 }
    }

    /// Reads the next strip, as a whole stream.
    fn read(&mut self, piece: &Piece) -> io::Result<Vec<u8>> {
        let mut stream = if self.is_deflated() { deflate::HEADER.to_vec() } else { Vec::new() };
        let start = stream.len();
        stream.resize(start + piece.stored_bytes, 0);
        self.spool.read_exact(&mut stream[start..])?;
        if self.is_deflated() {
            deflate::finish(piece.checksum, &mut stream);
        }
        Ok(stream)
    }

    /// Stores the grey strips so far again, with red, green and blue.
    fn in_colour(&mut self) -> io::Result<Self> {
        let mut coloured = Self::new(self.canvas, self.conventions, self.layout.in_colour())?;
        self.spool.rewind()?;
        for (index, piece) in std::mem::take(&mut self.pieces).iter().enumerate() {
            let mut rows = self.read(piece)?;
            if self.is_deflated() {
                rows = deflate::inflate(&rows, piece.plain_bytes)?;
            }
            self.reorder_bytes(&mut rows);
            coloured.add(index * self.rows(), &self.layout.unpack_grey(&rows))?;
        }
        Ok(coloured)
    }

    fn add(&mut self, top: usize, band: &[u8]) -> io::Result<()> {
        let strips = band.par_chunks(self.canvas.row_bytes() * self.rows()).enumerate();
        let compress = |(index, rows)| self.compress(top + index * self.rows(), rows);
        let compressed: io::Result<Vec<_>> = self.canvas.on_pool(|| strips.map(compress).collect());
        for (piece, bytes) in compressed? {
            self.spool.write_all(&bytes)?;
            self.pieces.push(piece);
        }
        Ok(())
    }

    fn compress(&self, top: usize, rows: &[u8]) -> io::Result<(Piece, Vec<u8>)> {
        let plain = self.pack(top, rows);
        let plain_bytes = plain.len();
        let checksum = adler32(1, &plain);
        let mut stored = plain;
        if self.is_deflated() {
            let mut deflated = Vec::new();
            deflate::compress(&stored, self.canvas.effort.into(), &mut deflated)?;
            stored = deflated;
        }
        Ok((Piece { stored_bytes: stored.len(), plain_bytes, checksum }, stored))
    }

    fn pack(&self, top: usize, rows: &[u8]) -> Vec<u8> {
        let layout = self.layout;
        let mut line = vec![0; self.canvas.row_bytes()];
        let mut plain = Vec::with_capacity(layout.row_bytes() * self.rows());
        for (y, row) in (top..).zip(rows.chunks_exact(self.canvas.row_bytes())) {
            layout.pack(row, y, &mut line);
            let line = &line[..layout.row_bytes()];
            if self.is_differenced() {
                let (first, rest) = line.split_at(layout.pixel_bytes());
                plain.extend_from_slice(first);
                plain.extend(rest.iter().zip(line).map(|(byte, left)| byte.wrapping_sub(*left)));
            } else {
                plain.extend_from_slice(line);
            }
        }
        if self.conventions.is_white_zero && layout.bits == 1 && layout.colours == 1 {
            plain.iter_mut().for_each(|byte| *byte = !*byte);
        }
        self.reorder_bytes(&mut plain);
        plain
    }

    /// Changes between a layout's order of bytes and the format's, in either direction.
    fn reorder_bytes(&self, rows: &mut [u8]) {
        if self.conventions.is_little_endian && self.layout.bits == 16 {
            rows.as_chunks_mut::<2>().0.iter_mut().for_each(|number| number.reverse());
        }
    }
}
