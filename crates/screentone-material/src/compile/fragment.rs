//! Parses `@fragment`, which gives the colour and, in the extended profile, the other fields.

use screentone_ir::{Code, nearest_name};

use super::{Kind, Operand, Parser, Result, Token};
use crate::Field;
use crate::explain::{mistakes, quoted_list, range};
use crate::interval::Interval;
use crate::maps::Outputs;
use crate::syntax::Declared;
use crate::tree::{NodeId, Op, Type};

const FORM: &str = "a material ends with one `@fragment { color: …; }` and its own `}`";
const RELIEFS: Interval = Interval::new(0.0, 10.0);

impl<'s> Parser<'s> {
    pub(super) fn fragment(&mut self) -> Result<Outputs> {
        self.cursor.form = FORM;
        if !self.cursor.take_declaration("fragment") {
            let after_at = self.cursor.take_if("@").is_some();
            return Err(mistakes::not_a_declaration(self.cursor.peek(), after_at).into());
        }
        self.cursor.expect(&["{"])?;
        self.builder.account = None;
        let mut outputs = Outputs::default();
        let mut written = Vec::new();
        let mut relief = None;
        while outputs.0.is_empty() || (self.is_extended() && self.cursor.peek().kind == Kind::Word) {
            let key = self.cursor.peek();
            let field = self.field_name(&outputs)?;
            let value = self.expression(0)?;
            let node = if field.ty() == Type::Color {
                self.color_field(key, value)?
            } else {
                self.float_field(key, field, value)?
            };
            self.cursor.expect(&[";"])?;
            outputs.0.push((field, node));
            written.push((field, self.last_written()));
            relief = relief.or((field == Field::Relief).then_some(key));
        }
        if outputs.get(Field::Color).is_none() {
            return Err(self
                .cursor
                .peek()
                .error(Code::Syntax, "the fragment has no `color`")
                .hint(FORM)
                .into());
        }
        if let Some(relief) = relief.filter(|_| outputs.get(Field::Height).is_none()) {
            return Err(relief
                .error(Code::Type, "`relief` scales the `height`, and the fragment has none")
                .into());
        }
        self.record_declaration(Declared::Fragment(written));
        self.cursor.expect(&["}"])?;
        Ok(outputs)
    }

    /// Takes a field's name and its colon.
    fn field_name(&mut self, earlier: &Outputs) -> Result<Field> {
        let key = self.cursor.peek();
        if !self.is_extended() || key.kind != Kind::Word {
            self.cursor.expect(&["color", ":"])?;
            return Ok(Field::Color);
        }
        let Some(field) = Field::ALL.into_iter().find(|field| key.is(field.name())) else {
            let names = Field::ALL.map(Field::name);
            let hint = match (key.text, nearest_name(key.text, names)) {
                ("normal", _) => "give a `height`, and the normal map is made from it".to_owned(),
                ("albedo" | "diffuse", _) => "it is called `color`".to_owned(),
                ("ao", _) => "it is called `occlusion`".to_owned(),
                ("metalness" | "metal", _) => "it is called `metallic`".to_owned(),
                ("emissive", _) => "it is called `emission`".to_owned(),
                (_, Some(nearest)) => format!("did you mean `{nearest}`?"),
                _ => format!("a fragment has {}", quoted_list(names)),
            };
            return Err(key.error(Code::Syntax, format!("a fragment has no {key}")).hint(hint).into());
        };
        if earlier.get(field).is_some() {
            return Err(key.error(Code::Syntax, format!("the fragment already has its {key}")).into());
        }
        self.cursor.expect(&[key.text, ":"])?;
        Ok(field)
    }

    fn color_field(&mut self, key: Token<'s>, value: Operand) -> Result<NodeId> {
        let ty = self.builder.ty(value.node);
        if ty != Type::Color {
            let subject = if key.is("color") { "the fragment".to_owned() } else { key.to_string() };
            let error = self
                .cursor
                .peek()
                .error(Code::Type, format!("{subject} must be a color, but this is a {ty}"));
            let hint = match ty {
                Type::Vec3 => "make one with `rgb(255 * …)`, or from linear light with `#fff * …`",
                _ => "for shades of grey, blend two colors by it: `mix(#000, #fff, …)`",
            };
            return Err(error.label(value.span, format!("a {ty}")).hint(hint).into());
        }
        if !self.is_extended() {
            return Ok(value.node);
        }
        let channels = self.builder.components(key, value.node)?;
        self.builder.gather(key, Type::Color, &channels)
    }

    fn float_field(&mut self, key: Token<'s>, field: Field, value: Operand) -> Result<NodeId> {
        self.expect_type(key, value, Type::Float)?;
        let allowed = if field == Field::Relief { RELIEFS } else { Interval::UNIT };
        range::require_roughly(&self.builder, key, "value", value, allowed)?;
        let varies = |op| matches!(op, Op::Input(0 | 1) | Op::Sample { .. });
        if field == Field::Relief
            && self.builder.tree.pruned(value.node).nodes.iter().any(|node| varies(node.op))
        {
            let error = key.error(Code::Type, "`relief` must be the same all over the picture");
            return Err(error
                .label(value.span, "this varies")
                .hint("put what varies in the `height`")
                .into());
        }
        self.builder.clamp_within(key, value.node, allowed)
    }
}
