//! Where a name is declared, or which file a path leads to.

use gen_lsp_types::Location;

use crate::cursor::Cursor;
use crate::unit::Origin;
use crate::workspace::Workspace;

const MAX_PLACES: usize = 64;

pub fn definition(workspace: &Workspace, cursor: &Cursor) -> Vec<Location> {
    let own = cursor.unit.own();
    let link = own
        .outline
        .links
        .iter()
        .find(|link| (link.place.start - 1..=link.place.end).contains(&cursor.offset));
    if let Some(link) = link {
        if !link.is_source() || !matches!(own.origin, Origin::File) {
            return Vec::new();
        }
        let found = workspace.with_files(&own.file, |files, _| files.open(&link.path, &own.file.name));
        return found.iter().map(|file| workspace.locate(&file.name, &file.text, 0..0)).collect();
    }
    let declarations = cursor.declarations().into_iter().take(MAX_PLACES);
    declarations.filter_map(|(source, symbol)| source.locate(workspace, symbol.place.clone())).collect()
}
