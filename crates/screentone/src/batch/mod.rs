//! Many pictures from one shader, with the values of each in a row of a file.

mod columns;
mod outputs;
mod records;
mod template;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Inputs, Media, Setting, Texture, read};
use columns::{Columns, Decimals, Target};
use outputs::Outputs;
use records::{Record, Records};
use template::Template;

/// The rows of a CSV or JSON Lines file, each with the inputs and the path of one picture.
///
/// A column that names a uniform, a text or a sampler sets it, and `{column}` in the output's name stands for the row's
/// cell. A bad row is an error that gives its line, and the rows after it still come. No row's path leaves the folder
/// that the name starts with, is another row's, or is that of a file which the batch reads. Memory holds only the paths.
///
/// ```
/// use screentone::{Batch, Renderer, Shader};
///
/// # let folder = tempfile::tempdir()?;
/// # let cards = folder.path().join("{id}.png");
/// let rows = "id,title\nfirst,\"Hello, world\"\n../second,Goodbye\n";
/// let shader = Shader::preset("card")?;
/// let mut renderer = Renderer::new(&shader)?;
/// for row in Batch::read("posts.csv", rows.as_bytes(), &shader.inputs(), cards)? {
///     match row {
///         Ok(row) => renderer.save(&row.inputs()?, row.path())?,
///         Err(error) => assert!(error.to_string().starts_with("`posts.csv`, line 3: ")),
///     }
/// }
/// assert!(folder.path().join("first.png").is_file());
/// # Ok::<(), screentone::Error>(())
/// ```
pub struct Batch {
    name: String,
    inputs: Inputs,
    records: Records,
    columns: Columns,
    decimals: Decimals,
    template: Template,
    outputs: Outputs,
    notices: Vec<String>,
    count: usize,
    /// How many rows have been given.
    given: usize,
}

/// One row of a [`Batch`].
#[derive(Clone, Debug)]
pub struct Row {
    /// Its file and its line, in words.
    place: String,
    path: PathBuf,
    inputs: Inputs,
    settings: Vec<(String, Setting)>,
    /// Each is a sampler, and the file of its picture.
    pictures: Vec<(String, PathBuf)>,
}

impl Batch {
    /// Reads a file of rows. Each starts from `inputs`, and goes to the file that `output` names for it.
    pub fn open(rows: impl AsRef<Path>, inputs: &Inputs, output: impl AsRef<Path>) -> Result<Self, Error> {
        let rows = rows.as_ref();
        Self::read(&rows.to_string_lossy(), read::open(rows)?, inputs, output)
    }

    /// As [`Self::open`], from a reader. Errors call it `name`, and the pictures that it names are looked for beside that.
    pub fn read(
        name: &str,
        rows: impl Read,
        inputs: &Inputs,
        output: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        let template = Template::parse(output.as_ref())?;
        let columns = Columns::of(inputs.shader());
        let is_used = |column: &str| columns.target(column).is_some() || template.uses(column);
        let records = Records::read(name, rows, &is_used)?;
        let shader = inputs.shader();
        let mut outputs = Outputs::new(template.folder())?;
        for file in shader.files().chain([Path::new(shader.name()), Path::new(name)]) {
            outputs.protect(file);
        }
        let mut batch = Self {
            name: name.to_owned(),
            inputs: inputs.clone(),
            decimals: Decimals::in_file(records.delimiter()),
            records,
            columns,
            template,
            outputs,
            notices: Vec::new(),
            count: 0,
            given: 0,
        };
        batch.survey()?;
        Ok(batch)
    }

    /// A sentence on each column that seems meant to set something, and does not.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Goes through the rows once before any is drawn, since an early row could otherwise replace a later one's picture.
    fn survey(&mut self) -> Result<(), Error> {
        /// The keys of JSON Lines may differ in every row, so no more than this many are remembered.
        const MAX_NAMES: usize = 1024;

        let mut names: Vec<String> = self.records.header().to_vec();
        while let Some(Record { cells, .. }) = self.records.next()? {
            self.count += 1;
            for (column, cell) in cells.unwrap_or_default() {
                match self.columns.target(&column) {
                    Some(Target::Sampler(_)) => {
                        if let Ok(Some(file)) = cell.text() {
                            self.outputs.protect(&self.picture_file(&file));
                        }
                    }
                    Some(Target::Uniform(control)) => self.decimals.notice(control, &cell),
                    Some(Target::Text(_)) | None => {}
                }
                if self.records.header().is_empty() && names.len() < MAX_NAMES && !names.contains(&column) {
                    names.push(column);
                }
            }
        }
        let refuse = |reason: String| Error::new(ErrorKind::Input, format!("`{}` {reason}", self.name));
        if self.count == 0 {
            return Err(refuse("has no rows".to_owned()));
        }
        // With no name at all, every row is damaged, and each has more to say about that.
        if !names.is_empty() {
            self.template.validate_columns(&names).map_err(refuse)?;
            self.notices = self.columns.notices(&names, |column| self.template.uses(column));
        }
        self.records.rewind()
    }

    /// A picture is beside the rows, as a shader's is beside the shader, or else in the working folder.
    fn picture_file(&self, written: &str) -> PathBuf {
        // Rows that were written on Windows work everywhere.
        let written = PathBuf::from(written.trim().replace('\\', "/"));
        let beside = Path::new(&self.name).parent().unwrap_or(Path::new("")).join(&written);
        if !beside.exists() && written.exists() { written } else { beside }
    }

    fn row(&mut self, record: Record, place: &str) -> Result<Row, Error> {
        let cells = record.cells?;
        let path = self.template.path(&cells, self.given)?;
        let mut settings = Vec::new();
        let mut pictures = Vec::new();
        for (column, cell) in &cells {
            match self.columns.target(column) {
                Some(Target::Text(name)) => {
                    let text = cell.text().map_err(|error| error.in_file(column))?;
                    settings.extend(text.map(|text| (name.clone(), text.into())));
                }
                Some(Target::Uniform(control)) => {
                    let setting = self.decimals.setting(control, cell)?;
                    settings.extend(setting.map(|setting| (control.name.clone(), setting)));
                }
                Some(Target::Sampler(name)) => {
                    let file = cell.text().map_err(|error| error.in_file(column))?;
                    let file = file.filter(|file| !file.trim().is_empty());
                    pictures.extend(file.map(|file| (name.clone(), self.picture_file(&file))));
                }
                None => {}
            }
        }
        self.outputs.claim(&path, record.line)?;
        Ok(Row { place: place.to_owned(), path, inputs: self.inputs.clone(), settings, pictures })
    }
}

impl Iterator for Batch {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.given == self.count {
            return None;
        }
        self.given += 1;
        Some(self.records.next().transpose()?.and_then(|record| {
            let place = format!("`{}`, line {}", self.name, record.line);
            self.row(record, &place).map_err(|error| in_row(&place, &error))
        }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.count - self.given, Some(self.count - self.given))
    }
}

impl ExactSizeIterator for Batch {}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("name", &self.name).field("count", &self.count).finish_non_exhaustive()
    }
}

impl Row {
    /// Its file and its line, such as `` `posts.csv`, line 7 ``, with which each of its errors starts.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The file that its picture goes to.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files of the pictures that it names.
    pub fn picture_files(&self) -> impl Iterator<Item = &Path> {
        self.pictures.iter().map(|(_, file)| file.as_path())
    }

    /// The batch's inputs with this row's values. This is what bakes its texts and reads its pictures.
    pub fn inputs(&self) -> Result<Inputs, Error> {
        self.inputs_with(|_, picture| picture)
    }

    /// As [`Self::inputs`]. `sampled` is given each sampler's name and picture, and may choose a filter or a wrap.
    pub fn inputs_with(&self, sampled: impl Fn(&str, Media) -> Media) -> Result<Inputs, Error> {
        let apply = || {
            let mut inputs = self.inputs.clone();
            for (sampler, file) in &self.pictures {
                let picture = sampled(sampler, Texture::open(file)?.into());
                inputs.shader = inputs.shader.with_media(sampler, &picture)?;
            }
            for (name, setting) in &self.settings {
                inputs.set(name, setting.clone())?;
            }
            Ok(inputs)
        };
        apply().map_err(|error| in_row(&self.place, &error))
    }
}

fn in_row(place: &str, error: &Error) -> Error {
    Error::new(error.kind(), format!("{place}: {error}"))
}

fn bad_row(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Input, message)
}

/// Whether two names of a column are the same but for their case.
fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}
