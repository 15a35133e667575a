//! Flattens a glyph's curves into polygons, with y running up.

use harfrust::font::glyph::outline::PathSink;
use zeno::{Point, Vector};

/// The most that a chord strays from its curve, in texels. The rasteriser's own flattening allows 1/16,
/// and a field is often magnified more than 16 times.
const TOLERANCE: f32 = 1.0 / 64.0;
const MAX_CHORDS: f32 = 256.0;

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Point::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    /// Scales the rectangle about the origin, and then moves it by `offset`.
    pub fn placed(self, scale: f32, offset: Vector) -> Self {
        Self { min: self.min * scale + offset, max: self.max * scale + offset }
    }

    pub fn size(self) -> Vector {
        self.max - self.min
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) * 0.5
    }
}

/// Closed polygons in ems, filled by the non-zero rule.
pub struct Outline {
    pub contours: Vec<Vec<Point>>,
    /// The bounding box of the contours, or `None` for a blank glyph.
    pub ink: Option<Rect>,
}

/// Turns a font's curves into an [`Outline`].
pub struct Flattener {
    contours: Vec<Vec<Point>>,
    pen: Point,
    units_per_em: f32,
    /// The most that a chord may stray from its curve, in font units.
    tolerance: f32,
}

impl Flattener {
    pub fn new(units_per_em: f32, em: f32) -> Self {
        Self {
            contours: Vec::new(),
            pen: Point::ZERO,
            units_per_em,
            tolerance: TOLERANCE * units_per_em / em,
        }
    }

    pub fn finish(mut self) -> Outline {
        // Fonts keep lone points as anchors, often far from the ink.
        self.contours.retain(|contour| contour.iter().any(|p| p.x != contour[0].x && p.y != contour[0].y));
        let ink = self.contours.iter().flatten().map(|&p| Rect { min: p, max: p }).reduce(Rect::union);
        Outline { contours: self.contours, ink }
    }

    fn push(&mut self, point: Point) {
        self.pen = point;
        if let Some(contour) = self.contours.last_mut() {
            contour.push(point / self.units_per_em);
        }
    }

    /// Adds a curve as even chords. `bend` bounds its second derivative, so n chords stray by at most bend / 8n².
    fn push_curve(&mut self, bend: f32, at: impl Fn(f32, f32) -> Point) {
        let chords = (bend / (8.0 * self.tolerance)).sqrt().ceil().clamp(1.0, MAX_CHORDS);
        for step in 1..=chords as u32 {
            let t = step as f32 / chords;
            self.push(at(1.0 - t, t));
        }
    }
}

fn second_difference(a: Point, b: Point, c: Point) -> f32 {
    let difference = a - b * 2.0 + c;
    difference.dot(difference).sqrt()
}

impl PathSink for Flattener {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.push(Vec::new());
        self.push(Point::new(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.push(Point::new(x, y));
    }

    fn quad_to(&mut self, bx: f32, by: f32, x: f32, y: f32) {
        let a = self.pen;
        let b = Point::new(bx, by);
        let c = Point::new(x, y);
        self.push_curve(2.0 * second_difference(a, b, c), |s, t| {
            a * (s * s) + b * (2.0 * s * t) + c * (t * t)
        });
    }

    fn curve_to(&mut self, bx: f32, by: f32, cx: f32, cy: f32, x: f32, y: f32) {
        let a = self.pen;
        let b = Point::new(bx, by);
        let c = Point::new(cx, cy);
        let d = Point::new(x, y);
        self.push_curve(6.0 * second_difference(a, b, c).max(second_difference(b, c, d)), |s, t| {
            a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
        });
    }

    fn close(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cubics_keep_to_the_tolerance_and_give_tight_ink() {
        // The parabola y = x (1000 - x) / 1000, whose control points stand above its top.
        let mut flattener = Flattener::new(1000.0, 1000.0);
        let third = 1000.0 / 3.0;
        flattener.move_to(0.0, 0.0);
        flattener.curve_to(third, third, 2.0 * third, third, 1000.0, 0.0);
        flattener.move_to(5000.0, 5000.0);
        let outline = flattener.finish();
        for chord in outline.contours[0].windows(2) {
            let middle = (chord[0] + chord[1]) * 0.5;
            assert!((middle.x * (1.0 - middle.x) - middle.y).abs() * 1000.0 < TOLERANCE * 1.02);
        }
        assert!((outline.ink.unwrap().max.y - 0.25).abs() < 1e-4);
    }
}
