//! Random materials that compile. They are valid by construction, without asking the compiler.

use fastrand::Rng;

/// Values are scaled down to this, so that `f32` keeps a few digits after the point.
const LARGEST: f64 = 40.0;

/// A source that may use every construct of the language.
pub fn random_material(rng: &mut Rng) -> String {
    loop {
        let mut writer = Writer { rng, names: Vec::new(), functions: Vec::new(), charge: 0, fits: true };
        let source = writer.program();
        if writer.fits && writer.charge <= 256 {
            return source;
        }
    }
}

/// An expression, with upper bounds on what the compiler will find.
#[derive(Clone, Default)]
struct Expr {
    text: String,
    is_color: bool,
    magnitude: f64,
    /// Its interval is within [0, 1].
    is_ratio: bool,
    size: u32,
    depth: u32,
    nesting: u32,
}

impl Expr {
    fn leaf(text: String, magnitude: f64) -> Self {
        Self { text, magnitude, size: 1, depth: 1, ..Self::default() }
    }

    /// `parts` lists an operand once for each copy of it in the tree.
    fn of(text: String, magnitude: f64, parts: &[&Self], more_nodes: u32, more_depth: u32) -> Self {
        let most = |measure: fn(&Self) -> u32| parts.iter().map(|part| measure(part)).max().unwrap_or(0);
        Self {
            text,
            magnitude,
            size: parts.iter().map(|part| part.size).sum::<u32>() + more_nodes,
            depth: most(|part| part.depth) + more_depth,
            nesting: most(|part| part.nesting) + 2,
            ..Self::default()
        }
    }

    fn ratio(self) -> Self {
        Self { is_ratio: true, magnitude: 1.0, ..self }
    }

    fn color(self) -> Self {
        Self { is_color: true, ..self }
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    /// The leaves in scope.
    names: Vec<Expr>,
    /// Each function's body; its parameter is a ratio.
    functions: Vec<Expr>,
    charge: u32,
    fits: bool,
}

impl Writer<'_> {
    fn program(&mut self) -> String {
        let mut lines = vec!["@shader #random {".to_owned()];
        let mut outer = vec![];
        for index in 0..self.rng.u32(0..5) {
            let (min, max) =
                [(0.0, 1.0), (-1.0, 1.0), (2.0, 12.0), (-7.5, -0.25), (0.3, 0.3)][self.rng.usize(0..5)];
            let default = f64::min(min + (max - min) * f64::from(self.rng.u8(0..=8)) / 8.0, max);
            lines.push(format!("  @uniform k{index}: float({min}, {max}, {default});"));
            let uniform = Expr::leaf(format!("k{index}"), f64::max(-min, max));
            outer.push(if min >= 0.0 && max <= 1.0 { uniform.ratio() } else { uniform });
        }

        self.names = vec![Expr::leaf("T".to_owned(), 1.0).ratio()];
        let bodies: Vec<Expr> = (0..self.rng.u32(0..3)).map(|_| self.any(2)).collect();
        for (index, body) in bodies.iter().enumerate() {
            lines.push(format!("  @fn f{index}(T: float(0, 1)): {};", self.declare(body)));
        }
        self.functions = bodies;

        for input in ["uv_u", "uv_v"].repeat(2) {
            outer.push(Expr {
                size: 2,
                depth: 2,
                nesting: 1,
                ..Expr::leaf(format!("fract({input})"), 1.0).ratio()
            });
        }
        outer.push(Expr::leaf(["uv_u", "uv_v"][self.rng.usize(0..2)].to_owned(), 1000.0));
        self.names = outer;
        for index in 0..self.rng.u32(0..4) {
            let value = self.any(2);
            lines.push(format!("  @let v{index}: {};", self.declare(&value)));
            self.names.push(Expr { text: format!("v{index}"), nesting: 0, ..value });
        }
        let color = self.blend(4);
        self.declare(&color);
        lines.push(format!("  @fragment {{ color: {}; }}\n}}\n", color.text));
        lines.join("\n")
    }

    fn declare(&mut self, value: &Expr) -> String {
        self.charge += value.size;
        self.check(value);
        format!("{}({})", if value.is_color { "color" } else { "float" }, value.text)
    }

    fn check(&mut self, value: &Expr) {
        self.fits &= value.depth <= 16 && value.nesting <= 16;
    }

    fn any(&mut self, levels: u32) -> Expr {
        if self.rng.u8(0..4) == 0 { self.blend(levels) } else { self.float(levels) }
    }

    fn name(&mut self, is_color: bool) -> Option<Expr> {
        let names: Vec<&Expr> = self.names.iter().filter(|name| name.is_color == is_color).collect();
        self.rng.choice(names).cloned()
    }

    fn call(&mut self, is_color: bool, levels: u32) -> Option<Expr> {
        let indices: Vec<usize> =
            (0..self.functions.len()).filter(|&index| self.functions[index].is_color == is_color).collect();
        let index = self.rng.choice(indices)?;
        let body = self.functions[index].clone();
        let argument = self.ratio(levels);
        self.charge += argument.size;
        // The body may not use the argument, which is checked all the same.
        self.check(&argument);
        Some(Expr {
            text: format!("f{index}({})", argument.text),
            // At worst every node of the body is the parameter.
            size: body.size * argument.size,
            depth: body.depth + argument.depth - 1,
            nesting: body.nesting.max(argument.nesting) + 1,
            ..body
        })
    }

    fn color(&mut self, levels: u32) -> Expr {
        let [r, g, b] = [(); 3].map(|()| self.rng.u8(..));
        let literal = |text| Expr::leaf(text, 1.0).color();
        match self.rng.u8(0..6) {
            0 if levels > 0 => Some(self.blend(levels - 1)),
            1 if levels > 0 => self.call(true, levels - 1),
            2 => self.name(true),
            3 => Some(literal(format!("rgb({r}, {g}, {b})"))),
            4 => Some(literal(format!("#{:x}{:x}{:x}", r / 16, g / 16, b / 16))),
            _ => None,
        }
        .unwrap_or_else(|| literal(format!("#{r:02X}{g:02X}{b:02X}")))
    }

    fn blend(&mut self, levels: u32) -> Expr {
        let a = self.color(levels / 2);
        let b = self.color(levels / 2);
        let t = self.ratio(levels);
        Expr::of(format!("mix({}, {}, {})", a.text, b.text, t.text), 1.0, &[&a, &b, &t], 1, 1).color()
    }

    fn ratio(&mut self, levels: u32) -> Expr {
        let x = self.float(levels);
        let text = &x.text;
        match self.rng.u8(0..4) {
            _ if x.is_ratio => return x,
            0 => Expr::of(format!("fract({text})"), 1.0, &[&x], 1, 1),
            1 => Expr::of(format!("clamp({text}, 0, 1)"), 1.0, &[&x], 3, 1),
            2 => Expr::of(format!("(sin({text}) * .5 + .5)"), 1.0, &[&x], 5, 3),
            _ => {
                let low = self.rng.i32(-8..8);
                let gap = self.rng.i32(1..16);
                let [low, high] = [low, low + gap].map(|edge| f64::from(edge) / 8.0);
                self.charge += 2;
                let smooth =
                    Expr::of(format!("smoothstep({low}, {high}, {text})"), 1.0, &[&x, &x, &x], 33, 7);
                Expr { depth: smooth.depth.max(9), ..smooth }
            }
        }
        .ratio()
    }

    fn float(&mut self, levels: u32) -> Expr {
        let mut x = if levels == 0 { self.atom() } else { self.operation(levels - 1) };
        while x.magnitude > LARGEST {
            x = Expr::of(format!("({} / 32)", x.text), x.magnitude / 32.0, &[&x], 2, 1);
        }
        x
    }

    fn atom(&mut self) -> Expr {
        let value = f64::from(self.rng.u16(0..700)) / 100.0;
        let name = if self.rng.u8(0..4) > 0 { self.name(false) } else { None };
        name.unwrap_or_else(|| Expr::leaf(value.to_string(), value))
    }

    fn operation(&mut self, levels: u32) -> Expr {
        match self.rng.u8(0..12) {
            0 => self.atom(),
            1 => self.ratio(levels),
            2 => self.call(false, levels).unwrap_or_else(|| self.atom()),
            3..7 => self.unary(levels),
            _ => self.binary(levels),
        }
    }

    fn unary(&mut self, levels: u32) -> Expr {
        let x = self.float(levels);
        let text = &x.text;
        let magnitude = x.magnitude;
        match self.rng.u8(0..9) {
            0 => Expr::of(format!("-{text}"), magnitude, &[&x], 1, 1),
            1 => Expr::of(format!("+{text}"), magnitude, &[&x], 1, 1),
            2 => Expr::of(format!("cos({text})"), 1.0, &[&x], 1, 1),
            3 => Expr::of(format!("abs({text})"), magnitude, &[&x, &x], 8, 3),
            4 => Expr::of(format!("radians({text})"), magnitude, &[&x], 2, 1),
            5 => Expr::of(format!("({text} / -3)"), magnitude, &[&x], 2, 1),
            6 => Expr::of(format!("clamp({text}, -.5, 2)"), 2.0, &[&x], 4, 2),
            7 if magnitude <= 3.0 => {
                let power = self.rng.u32(2..=5);
                self.charge += 1;
                let copies = vec![&x; power as usize];
                Expr::of(
                    format!("pow({text}, {power})"),
                    magnitude.powi(power as i32),
                    &copies,
                    power - 1,
                    power - 1,
                )
            }
            _ => Expr::of(format!("sin({text})"), 1.0, &[&x], 1, 1),
        }
    }

    fn binary(&mut self, levels: u32) -> Expr {
        let a = self.float(levels);
        let b = self.float(levels);
        let sum = a.magnitude + b.magnitude;
        let larger = a.magnitude.max(b.magnitude);
        let infix = |operator, magnitude| {
            Expr::of(format!("({} {operator} {})", a.text, b.text), magnitude, &[&a, &b], 1, 1)
        };
        match self.rng.u8(0..8) {
            0 | 1 => infix('+', sum),
            2 => infix('-', sum),
            3 | 4 => infix('*', a.magnitude * b.magnitude),
            5 => Expr::of(format!("min({}, {})", a.text, b.text), larger, &[&a, &b], 3, 2),
            6 => Expr::of(format!("max({}, {})", a.text, b.text), larger, &[&a, &b], 2, 1),
            _ => {
                let t = self.ratio(0);
                let text = format!("mix({}, {}, {})", a.text, b.text, t.text);
                Expr::of(text, a.magnitude + sum, &[&a, &a, &b, &t], 3, 3)
            }
        }
    }
}
