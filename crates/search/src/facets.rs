//! Counts of matching files by project, directory and language.

use refscope_store::View;
use refscope_syntax::Language;
use roaring::RoaringBitmap;

use crate::Search;

/// The groups that the matching files fall into, largest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facets {
    /// Values for [`Request::projects`](crate::Request::projects).
    pub projects: Vec<Facet>,
    /// Values for [`Request::dir`](crate::Request::dir): the first directories in which the files differ.
    pub directories: Vec<Facet>,
    /// Values for [`Request::lang`](crate::Request::lang).
    pub languages: Vec<Facet>,
    /// If not, files that have not been read are counted too, and the counts are upper bounds.
    pub is_exact: bool,
}

/// One group of files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facet {
    /// What narrows a search to it.
    pub value: String,
    /// What to call it.
    pub label: String,
    /// How many files it has.
    pub files: u64,
}

impl Search {
    /// Counts the files by project, directory and language.
    pub fn facets(&self) -> Facets {
        let (view, files) = (&*self.view, &self.matching | &self.unread);
        let named = |(name, files): (&str, u64)| Facet { value: name.to_owned(), label: name.to_owned(), files };
        let projects = view
            .snapshots_holding(&files)
            .map(|snapshot| (&*snapshot.project, files.range_cardinality(snapshot.slots.clone())));
        let mut languages: Vec<(Language, u64)> = Vec::new();
        for language in files.iter().map(|slot| view.file(slot).language) {
            // From the back, because neighbouring files mostly share a language.
            match languages.iter().rposition(|counted| counted.0 == language) {
                Some(index) => {
                    let last = languages.len() - 1;
                    languages[index].1 += 1;
                    languages.swap(index, last);
                }
                None => languages.push((language, 1)),
            }
        }
        Facets {
            projects: largest_first(projects.map(named).collect()),
            directories: largest_first(directories(view, &files)),
            languages: largest_first(
                languages.into_iter().map(|(language, files)| named((language.name(), files))).collect(),
            ),
            is_exact: self.total().is_exact,
        }
    }
}

fn largest_first(mut facets: Vec<Facet>) -> Vec<Facet> {
    facets.sort_unstable_by(|left, right| (right.files, &left.value).cmp(&(left.files, &right.value)));
    facets
}

fn directories(view: &View, files: &RoaringBitmap) -> Vec<Facet> {
    let Some((first, last)) = files.min().zip(files.max()) else { return Vec::new() };
    let (first, last) = (&view.file(first).path, &view.file(last).path);
    let shared = first.bytes().zip(last.bytes()).take_while(|(left, right)| left == right).count();
    let shared = memchr::memrchr(b'/', &first.as_bytes()[..shared]).map_or(1, |slash| slash + 1);
    let (mut facets, mut next) = (Vec::new(), 0);
    while let Some(slot) = files.range(next..).next() {
        let (path, snapshot) = (&view.file(slot).path, view.snapshot_of(slot));
        let below_project = snapshot.project.len() + 2;
        let start = shared.max(below_project);
        next = slot + 1;
        if let Some(length) = path[start..].find('/') {
            let directory = &path[..=start + length];
            let slots = view.slots_under(snapshot, directory);
            next = slots.end;
            let label = directory[if shared > 1 { below_project } else { 1 }..].to_owned();
            facets.push(Facet { value: directory.to_owned(), label, files: files.range_cardinality(slots) });
        }
    }
    facets
}
