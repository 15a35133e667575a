//! A provided uniform's formula as code, for a host that has no such uniform.

use screentone_load::{Formula, Operator};

/// How one language spells the parts of a formula.
pub struct Spelling<'a> {
    /// What comes before the name of a function such as `floor`.
    pub library: &'a str,
    /// Writes a constant.
    pub number: fn(f64) -> String,
    /// Writes a term that the host has a name for. It is asked about every term, outermost first.
    pub term: &'a dyn Fn(&Formula) -> Option<String>,
}

impl Spelling<'_> {
    /// Returns `None` if the formula reads something that the host lacks.
    pub fn write(&self, formula: &Formula) -> Option<String> {
        if let Some(named) = (self.term)(formula) {
            return Some(named);
        }
        let (operator, operands) = match formula {
            Formula::Number(number) => return Some((self.number)(*number)),
            Formula::Read { .. } | Formula::Image { .. } | Formula::Control(_) => return None,
            Formula::Apply { operator, operands } => (operator, operands),
        };
        let sign = match operator {
            Operator::Add => '+',
            Operator::Subtract => '-',
            Operator::Multiply => '*',
            Operator::Divide => '/',
            function => {
                let arguments: Vec<String> =
                    operands.iter().map(|operand| self.write(operand)).collect::<Option<_>>()?;
                return Some(format!(
                    "{}{}({})",
                    self.library,
                    format!("{function:?}").to_lowercase(),
                    arguments.join(", ")
                ));
            }
        };
        Some(format!("{} {sign} {}", self.operand(&operands[0])?, self.operand(&operands[1])?))
    }

    fn operand(&self, formula: &Formula) -> Option<String> {
        let text = self.write(formula)?;
        Some(if text.contains(' ') { format!("({text})") } else { text })
    }
}
