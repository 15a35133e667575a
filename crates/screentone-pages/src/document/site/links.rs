//! Rewrites each local address so that it leads to a page of the site, or to the copy of a file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::lessons::{Plan, is_document};
use super::{INDEX, Page, markup};
use crate::document::Report;
use crate::html::{url_between, url_of};

pub struct Linker<'a> {
    plan: &'a Plan,
    /// The page of each lesson, followed by any generated page.
    pages: &'a [Page],
    /// For each page, the ids in it.
    ids: Vec<HashSet<String>>,
    /// The index of each page, under both the absolute path of its lesson and the path that it would have beside it.
    by_place: HashMap<PathBuf, usize>,
    /// The index of the page that has each of Org's `id:` addresses.
    by_org_id: HashMap<&'a str, usize>,
    /// The files to copy, by their paths in the site.
    pub files: BTreeMap<PathBuf, PathBuf>,
}

/// The outcome of resolving an address.
#[derive(Default)]
struct Resolved {
    /// The new address, or `None` if it stays as it is.
    url: Option<String>,
    /// Why the link is dead, if it is.
    error: Option<String>,
}

impl Resolved {
    fn to(url: String) -> Self {
        Self { url: Some(url), error: None }
    }

    fn dead(error: impl Into<String>) -> Self {
        Self { url: None, error: Some(error.into()) }
    }
}

/// A URL that has no scheme and no host.
struct Address<'u> {
    path: &'u str,
    /// The query with its `?`, or an empty string.
    query: &'u str,
    fragment: Option<&'u str>,
}

impl<'u> Address<'u> {
    fn new(url: &'u str) -> Option<Self> {
        let (rest, fragment) = match url.split_once('#') {
            Some((rest, fragment)) => (rest, Some(fragment)),
            None => (url, None),
        };
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let is_scheme = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let is_remote =
            path.starts_with("//") || path.split_once(':').is_some_and(|(word, _)| is_scheme(word));
        if is_remote { None } else { Some(Self { path, query, fragment }) }
    }
}

impl<'a> Linker<'a> {
    pub fn new(plan: &'a Plan, pages: &'a [Page]) -> Self {
        let mut by_place = HashMap::new();
        let mut by_org_id = HashMap::new();
        for (index, page) in pages.iter().enumerate() {
            by_place.insert(plan.top.join(&page.path), index);
            let org_ids = page.places.keys().filter(|words| words.starts_with("id:"));
            by_org_id.extend(org_ids.map(|id| (id.as_str(), index)));
        }
        by_place.extend(plan.lessons.iter().enumerate().map(|(index, lesson)| (lesson.place.clone(), index)));
        let ids = pages.iter().map(|page| markup::ids(&page.html)).collect();
        Self { plan, pages, ids, by_place, by_org_id, files: BTreeMap::new() }
    }

    /// Returns the HTML of a lesson, with addresses that work in the site. Each dead link is reported once.
    pub fn link(&mut self, lesson: usize, report: &mut Report) -> String {
        let mut known: HashMap<String, String> = HashMap::new();
        markup::with_addresses(&self.pages[lesson].html, |url| {
            let resolve = || {
                let resolved = self.resolve(lesson, url.trim());
                if let Some(error) = resolved.error {
                    let name = self.plan.lessons[lesson].path.display();
                    report.notices.push(format!("{name}: dead link: `{url}` {error}"));
                }
                resolved.url.unwrap_or_else(|| url.to_owned())
            };
            known.entry(url.to_owned()).or_insert_with(resolve).clone()
        })
    }

    fn resolve(&mut self, from: usize, url: &str) -> Resolved {
        let home =
            if self.pages[from].places.contains_key(url) { Some(&from) } else { self.by_org_id.get(url) };
        if let Some(&home) = home {
            return self.to_page(from, home, &Address { path: "", query: "", fragment: Some(&url_of(url)) });
        }
        let Some(address) = Address::new(url) else {
            return match url.split_once(':') {
                Some(("file", _)) => {
                    Resolved::dead("names a file on this computer alone; write its path from the lesson")
                }
                Some(("id", _)) => Resolved::dead("is the id of nothing in the site"),
                _ => Resolved::default(),
            };
        };
        if address.path.is_empty() {
            return self.to_page(from, from, &address);
        }
        let place = self.place_of(from, address.path);
        if let Some(page) = self.page_at(&place) {
            return self.to_page(from, page, &address);
        }
        match self.copy(place) {
            Ok(copy) => {
                let fragment = address.fragment.map(|fragment| format!("#{fragment}")).unwrap_or_default();
                Resolved::to(url_between(&self.pages[from].path, &copy) + address.query + &fragment)
            }
            Err(error) => Resolved::dead(error),
        }
    }

    /// Returns the absolute path that a URL's path stands for. As in a browser, `..` ignores symbolic links.
    fn place_of(&self, from: usize, url_path: &str) -> PathBuf {
        let decoded = percent_decode_str(url_path).decode_utf8_lossy().replace('\\', "/");
        let mut place = self.plan.lessons[from].place.clone();
        place.pop();
        for component in Path::new(&decoded).components() {
            match component {
                Component::RootDir | Component::Prefix(_) => place.clone_from(&self.plan.files_top),
                Component::ParentDir => {
                    place.pop();
                }
                Component::Normal(name) => place.push(name),
                Component::CurDir => {}
            }
        }
        place
    }

    /// A link may name a lesson, its page, its page with no ending, or the folder that it is the index of.
    fn page_at(&self, place: &Path) -> Option<usize> {
        let mut candidates = vec![place.to_owned(), place.join(INDEX)];
        if !place.is_file() {
            candidates.push(place.with_added_extension("html"));
        }
        candidates.iter().find_map(|candidate| self.by_place.get(candidate).copied())
    }

    fn to_page(&self, from: usize, to: usize, address: &Address) -> Resolved {
        let mut url = String::new();
        if to != from || address.fragment.is_none() && !address.path.is_empty() {
            url = url_between(&self.pages[from].path, &self.pages[to].path);
        }
        url += address.query;
        let Some(fragment) = address.fragment else { return Resolved::to(url) };
        let words = percent_decode_str(fragment).decode_utf8_lossy();
        // A browser knows these without an id.
        let is_built_in = words.is_empty() || words == "top" || words.starts_with(":~:");
        let as_written = Resolved::to(format!("{url}#{fragment}"));
        if self.ids[to].contains(&*words) {
            as_written
        } else if let Some(id) = self.pages[to].places.get(&*words) {
            Resolved::to(format!("{url}#{}", url_of(id)))
        } else if is_built_in {
            as_written
        } else {
            Resolved {
                error: Some("names no heading, shader or other place on that page".to_owned()),
                ..as_written
            }
        }
    }

    /// Adds a file to those that are copied, and gives its path in the site.
    fn copy(&mut self, place: PathBuf) -> Result<PathBuf, String> {
        let scope = &self.plan.scope;
        scope
            .validate_name(&place)
            .and_then(|()| scope.validate(&place))
            .map_err(|error| error.to_string())?;
        // Its source may have comments and drafts that its page would leave out.
        if is_document(&place) {
            return Err("is not a lesson of this site; name it too, or its folder".to_owned());
        }
        let path = place.strip_prefix(&self.plan.files_top).unwrap_or(&place).to_owned();
        if self.by_place.contains_key(&self.plan.top.join(&path)) {
            return Err("would take the place of a page; rename it".to_owned());
        }
        self.files.insert(path.clone(), place);
        Ok(path)
    }
}
