//! From what the user typed to the name of a file that the gallery will list.

use screentone::Language;

use crate::document::ending_of;
use crate::error::{Error, Result};
use crate::folder::{self, Folder, MAX_DEPTH};

/// The name for a shader. The language's ending is added to one that has none.
pub fn of_shader(folder: &Folder, typed: &str, language: Language) -> Result<String> {
    let typed = typed.trim().replace('\\', "/");
    if matches!(typed.rsplit('/').next(), Some("" | "." | "..")) {
        return Err(Error::new("The file needs a name."));
    }
    let ending = ending_of(language);
    match Language::of_file(&typed) {
        None => listed(folder, &format!("{typed}.{ending}")),
        Some(named) if named == language => listed(folder, &typed),
        Some(_) => {
            let kind = if language == Language::Material { "a material" } else { "GLSL" };
            Err(Error::new(format!("The text is {kind}, so its name should end in `.{ending}`.")))
        }
    }
}

/// The name for `file` inside the folder that the user has typed.
pub fn of_file_in(folder: &Folder, typed: &str, file: &str) -> Result<String> {
    let typed = typed.trim().replace('\\', "/");
    if typed.is_empty() {
        return Err(Error::new("The folder needs a name; `.` is the opened folder itself."));
    }
    listed(folder, &format!("{typed}/{file}"))
}

/// The name that the gallery has for this one, once links are followed.
fn listed(folder: &Folder, name: &str) -> Result<String> {
    let real = folder.name_of(&folder.shader_path(name)?);
    let real = real.ok_or_else(|| Error::new(format!("`{name}` leads to a name that is not UTF-8.")))?;
    let parts: Vec<&str> = real.split('/').collect();
    if let Some(part) = parts.iter().find(|part| folder::is_passed_over(part.trim_start())) {
        return Err(Error::new(format!("The gallery leaves out `{part}`, so choose another name.")));
    }
    if parts.iter().any(|part| part.trim().is_empty()) {
        return Err(Error::new("A folder's name cannot be spaces alone."));
    }
    if parts.len() > MAX_DEPTH {
        return Err(Error::new(format!(
            "The gallery lists only {MAX_DEPTH} levels, and `{real}` is deeper."
        )));
    }
    Ok(real)
}
