//! What each column sets, and how its cells are read.

use screentone_ir::{Control, Type, nearest_name};
use screentone_load::text::parse_json;

use super::records::Cell;
use super::{bad_row, is_same_name};
use crate::{Error, Setting, Shader};

/// What a column can set.
pub enum Target {
    Text(String),
    Uniform(Control),
    Sampler(String),
}

impl Target {
    fn name(&self) -> &str {
        match self {
            Self::Text(name) | Self::Sampler(name) => name,
            Self::Uniform(control) => &control.name,
        }
    }
}

/// All that a shader lets columns set. A text comes before its own sampler.
pub struct Columns(Vec<Target>);

impl Columns {
    pub fn of(shader: &Shader) -> Self {
        let project = shader.project();
        let texts = shader.texts().map(|(name, _)| Target::Text(name.to_owned()));
        let uniforms =
            project.controls.iter().chain(project.settable.iter().map(|uniform| &uniform.declared));
        let samplers = shader.samplers().map(|name| Target::Sampler(name.to_owned()));
        Self(texts.chain(uniforms.cloned().map(Target::Uniform)).chain(samplers).collect())
    }

    /// People give their columns capitals, so a name in another case serves if none matches exactly.
    pub fn target(&self, column: &str) -> Option<&Target> {
        let exact = self.0.iter().find(|target| target.name() == column);
        exact.or_else(|| self.0.iter().find(|target| target.name().eq_ignore_ascii_case(column)))
    }

    /// Warns of each column that is of no use and is spelt nearly as one that would be, and of rows that set nothing.
    pub fn notices(&self, columns: &[String], is_in_output: impl Fn(&str) -> bool) -> Vec<String> {
        let is_unset = |name: &&str| !columns.iter().any(|column| is_same_name(column, name));
        let unset = || self.0.iter().map(Target::name).filter(is_unset);
        let mut notices = Vec::new();
        for column in columns.iter().filter(|column| self.target(column).is_none() && !is_in_output(column)) {
            if let Some(meant) = nearest_name(column, unset()) {
                notices.push(format!("the column `{column}` sets nothing; did you mean `{meant}`?"));
            }
        }
        if notices.is_empty() && columns.iter().all(|column| self.target(column).is_none()) {
            notices.push(
                "no column names a uniform, a text or a sampler, so every picture is the same".to_owned(),
            );
        }
        notices
    }
}

/// What is known of the mark that a file writes its fractions with.
pub struct Decimals {
    /// Spreadsheets put semicolons between cells where the comma is taken by numbers.
    has_semicolons: bool,
    /// Whether some cell has a comma that can only be a decimal one.
    has_commas: bool,
}

impl Decimals {
    pub fn in_file(delimiter: Option<u8>) -> Self {
        Self { has_semicolons: delimiter == Some(b';'), has_commas: false }
    }

    /// Learns from a cell, before any is read.
    pub fn notice(&mut self, control: &Control, cell: &Cell) {
        if let (Cell::Typed(_), Ok(Some(text))) = (cell, cell.text()) {
            let text = text.trim();
            self.has_commas |= has_one_comma(control, text) && !could_be_grouped(text, ',');
        }
    }

    /// What a cell gives a uniform. An empty one gives nothing.
    pub fn setting(&self, control: &Control, cell: &Cell) -> Result<Option<Setting>, Error> {
        let name = &control.name;
        let text = match cell {
            Cell::Json(json) if json.get() == "null" => return Ok(None),
            Cell::Json(json) => {
                let setting = crate::values::setting(name, &parse_json(name, json.get())?);
                return setting.map(Some).map_err(|reason| Error::uniform(format!("`{name}` {reason}")));
            }
            Cell::Typed(_) => cell.text().map_err(|error| error.in_file(name))?.unwrap_or_default(),
        };
        let text = text.trim();
        if text.is_empty() {
            return Ok(None);
        }
        if control.options.iter().any(|option| option == text) {
            return Ok(Some(text.into()));
        }
        let is_in_doubt = if self.has_commas {
            could_be_grouped(text, '.')
        } else {
            could_be_grouped(text, ',') && !self.has_semicolons
        };
        if is_in_doubt && control.default.len() == 1 {
            let whole = text.replace(['.', ','], "");
            let fraction = text.replace(',', ".");
            return Err(bad_row(format!(
                "`{name}` is `{text}`, which may be {whole} or {fraction}; write {whole} or {text}0"
            )));
        }
        Ok(Some(match control.scalar {
            // Spreadsheets write TRUE and FALSE.
            Type::Bool => text.to_lowercase().into(),
            _ if has_one_comma(control, text) => text.replace(',', ".").into(),
            _ => text.into(),
        }))
    }
}

/// Whether a uniform of one number is given a number with a comma in it.
fn has_one_comma(control: &Control, text: &str) -> bool {
    control.default.len() == 1 && text.contains(',') && text.replacen(',', ".", 1).parse::<f64>().is_ok()
}

/// Whether `mark` might set off thousands, as in 1,234.
fn could_be_grouped(number: &str, mark: char) -> bool {
    let Some((before, after)) = number.trim_start_matches(['-', '+']).split_once(mark) else { return false };
    let are_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    are_digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
}
