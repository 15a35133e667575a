//! Finds fonts among those installed on this machine.

use std::collections::HashMap;
use std::fmt;

use fontique::{
    Collection, CollectionOptions, FallbackKey, FamilyId, FontStyle, FontWeight, FontWidth, GenericFamily,
    Script, SourceCache,
};

use crate::face::Face;
use crate::fonts::{FontData, Fonts};

/// The fonts installed on this machine. Nothing is read until a font is first asked for. A Linux system without
/// fontconfig has none.
#[derive(Default)]
pub struct SystemFonts {
    installed: Option<Installed>,
}

impl SystemFonts {
    /// Makes the font source, without yet looking at the system.
    pub fn new() -> Self {
        Self::default()
    }

    fn installed(&mut self) -> &mut Installed {
        self.installed.get_or_insert_with(Installed::list)
    }
}

impl Fonts for SystemFonts {
    fn family(&mut self, name: &str) -> Option<FontData> {
        let installed = self.installed();
        let family = installed.collection.family_id(name).or_else(|| {
            installed.collection.generic_families(GenericFamily::parse(&name.to_ascii_lowercase())?).next()
        })?;
        installed.load(family, FontWeight::NORMAL)
    }

    fn fallback(&mut self, character: char) -> Option<FontData> {
        let installed = self.installed();
        let script = Script::from_bytes(harfrust::unicode::script(character.into()).tag().to_be_bytes());
        let preferred: Vec<_> =
            installed.collection.fallback_families(FallbackKey::new(script, None)).collect();
        // The system suggests fonts by script, which says nothing of symbols, so all are tried after those.
        let families = [preferred, installed.by_name.clone()].concat();
        // A family's bold often has fewer characters than its regular.
        for family in families {
            for bold in [true, false] {
                if let Some(face) = installed.face(family, bold)
                    && face.has(character)
                {
                    return Some(face.data().clone());
                }
            }
        }
        None
    }
}

impl fmt::Debug for SystemFonts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SystemFonts").field("listed", &self.installed.is_some()).finish()
    }
}

struct Installed {
    collection: Collection,
    files: SourceCache,
    /// Every family, sorted by name because the collection's own order changes from run to run.
    by_name: Vec<FamilyId>,
    /// The faces that have been loaded, by family and by whether they are bold.
    faces: HashMap<(FamilyId, bool), Option<Face>>,
}

impl Installed {
    fn list() -> Self {
        let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: true });
        let mut names: Vec<String> = collection.family_names().map(str::to_owned).collect();
        // Apple's LastResort has a placeholder for every character, which would hide the real glyphs.
        names.retain(|name| !name.contains("LastResort"));
        names.sort_unstable();
        let by_name = names.iter().filter_map(|name| collection.family_id(name)).collect();
        Self { collection, files: SourceCache::default(), by_name, faces: HashMap::new() }
    }

    fn load(&mut self, family: FamilyId, weight: FontWeight) -> Option<FontData> {
        let family = self.collection.family(family)?;
        let font = family.match_font(FontWidth::NORMAL, FontStyle::Normal, weight, false)?;
        let data = FontData::new(font.load(Some(&mut self.files))?, font.index());
        Some(FontData { weight: font.has_weight_axis().then_some(weight.value()), ..data })
    }

    fn face(&mut self, family: FamilyId, bold: bool) -> Option<&Face> {
        if !self.faces.contains_key(&(family, bold)) {
            let data = self.load(family, if bold { FontWeight::BOLD } else { FontWeight::NORMAL });
            self.faces.insert((family, bold), data.and_then(|data| Face::new(data).ok()));
        }
        self.faces[&(family, bold)].as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, Request, bake};

    #[test]
    fn ordinary_text_leaves_the_system_alone() {
        let mut fonts = SystemFonts::new();
        bake(&Request::new(Kind::Glyph, "Zoë\t→ Ωж e\u{301}\u{200d}♥\u{fe0f}"), &mut fonts).unwrap();
        assert!(fonts.installed.is_none());
        assert_eq!(fonts.family("No Such Family"), None);
        assert!(fonts.installed.is_some());
    }
}
