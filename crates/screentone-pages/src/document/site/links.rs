//! Leading each local address to a page of the site, or to the copy of a file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::lessons::{Plan, is_document};
use super::{INDEX, Page, markup};
use crate::document::Report;
use crate::html::{url_between, url_of};

pub struct Linker<'a> {
    plan: &'a Plan,
    /// One for each lesson, and then any that we made.
    pages: &'a [Page],
    /// For each page, the ids in it.
    ids: Vec<HashSet<String>>,
    /// The index of a page, by the absolute path of its lesson, and by that which it would have beside that.
    by_place: HashMap<PathBuf, usize>,
    /// The index of the page that has each of Org's `id:` addresses.
    by_org_id: HashMap<&'a str, usize>,
    /// The files to copy, by their paths in the site.
    pub files: BTreeMap<PathBuf, PathBuf>,
}

/// A URL that has no scheme and no host.
struct Address<'u> {
    path: &'u str,
    /// With its `?`.
    query: &'u str,
    fragment: Option<&'u str>,
}

impl<'u> Address<'u> {
    fn new(url: &'u str) -> Option<Self> {
        let (rest, fragment) =
            url.split_once('#').map_or((url, None), |(rest, fragment)| (rest, Some(fragment)));
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let is_scheme = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let is_remote =
            path.starts_with("//") || path.split_once(':').is_some_and(|(word, _)| is_scheme(word));
        (!is_remote).then_some(Self { path, query, fragment })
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

    /// The HTML of a lesson, with addresses that work in the site. Each that cannot is reported once.
    pub fn link(&mut self, lesson: usize, report: &mut Report) -> String {
        let mut known: HashMap<String, String> = HashMap::new();
        markup::with_addresses(&self.pages[lesson].html, |url| {
            let resolve = || {
                let (resolved, problem) = self.resolve(lesson, url.trim());
                if let Some(problem) = problem {
                    let name = self.plan.lessons[lesson].path.display();
                    report.notices.push(format!("{name}: dead link: `{url}` {problem}"));
                }
                resolved.unwrap_or_else(|| url.to_owned())
            };
            known.entry(url.to_owned()).or_insert_with(resolve).clone()
        })
    }

    /// The new address, unless it stays as it is, and what is wrong with it.
    fn resolve(&mut self, from: usize, url: &str) -> (Option<String>, Option<String>) {
        let home =
            if self.pages[from].places.contains_key(url) { Some(&from) } else { self.by_org_id.get(url) };
        if let Some(&home) = home {
            return self.to_page(from, home, &Address { path: "", query: "", fragment: Some(&url_of(url)) });
        }
        let Some(address) = Address::new(url) else {
            let problem = match url.split_once(':') {
                Some(("file", _)) => {
                    Some("names a file on this computer alone; write its path from the lesson")
                }
                Some(("id", _)) => Some("is the id of nothing in the site"),
                _ => None,
            };
            return (None, problem.map(str::to_owned));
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
                (Some(url_between(&self.pages[from].path, &copy) + address.query + &fragment), None)
            }
            Err(problem) => (None, Some(problem)),
        }
    }

    /// The absolute path that a URL's path stands for. As in a browser, `..` takes no notice of symbolic links.
    fn place_of(&self, from: usize, url_path: &str) -> PathBuf {
        let decoded = percent_decode_str(url_path).decode_utf8_lossy().replace('\\', "/");
        let mut place = self.plan.lessons[from].place.clone();
        place.pop();
        for component in Path::new(&decoded).components() {
            match component {
                Component::RootDir | Component::Prefix(_) => place.clone_from(&self.plan.files_top),
                Component::ParentDir => drop(place.pop()),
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

    fn to_page(&self, from: usize, to: usize, address: &Address) -> (Option<String>, Option<String>) {
        let mut url = String::new();
        if to != from || address.fragment.is_none() && !address.path.is_empty() {
            url = url_between(&self.pages[from].path, &self.pages[to].path);
        }
        url += address.query;
        let Some(fragment) = address.fragment else { return (Some(url), None) };
        let words = percent_decode_str(fragment).decode_utf8_lossy();
        // A browser knows these without an id.
        let is_built_in = words.is_empty() || words == "top" || words.starts_with(":~:");
        match self.pages[to].places.get(&*words) {
            _ if self.ids[to].contains(&*words) => (Some(format!("{url}#{fragment}")), None),
            Some(id) => (Some(format!("{url}#{}", url_of(id))), None),
            None => {
                let problem =
                    (!is_built_in).then(|| "names no heading, shader or other place on that page".to_owned());
                (Some(format!("{url}#{fragment}")), problem)
            }
        }
    }

    /// Adds a file to those that are copied, and gives its path in the site.
    fn copy(&mut self, place: PathBuf) -> Result<PathBuf, String> {
        let scope = &self.plan.scope;
        scope.admit_name(&place).and_then(|()| scope.admit(&place)).map_err(|denial| denial.to_string())?;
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
