//! Finds in the index the name that stands at a place in some commit, so that a diff can say what it means.

use super::revisions::followed;
use crate::{ErrorKind, Node, Result, Spot, SymbolAt, Visit, paths};

/// How many lines from a changed one the same spelling is still taken for the same thing.
const NEARBY_LINES: u32 = 10;

/// How far a place in the index stands for the name that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameBasis {
    /// That commit is indexed, and this is the name itself.
    Indexed,
    /// It is the same name on the same line of the default revision.
    SameLine,
    /// It is what the default revision declares under that spelling.
    Spelling,
}

/// What the index has for a name in a diff.
#[non_exhaustive]
pub struct NameInDiff {
    /// How far `places` can be trusted.
    pub basis: NameBasis,
    /// The indexed revision that they are in.
    pub revision: String,
    /// The name itself, or for [`NameBasis::Spelling`] each declaration, of which there may be none.
    pub places: Vec<Spot>,
}

impl Visit {
    /// Lines and columns count from 1. A pin can outlive its commit, and then only `name` is left to go by.
    pub fn name_in_diff(&self, path: &str, commit: &str, [line, column]: [u32; 2], name: &str) -> Result<NameInDiff> {
        self.locate(paths::project(path))?;
        let (default, mut nearby) = (self.in_revision(""), Vec::new());
        let at = |basis, revision: &str, path: &str, line, column| {
            let places = vec![Spot { path: path.to_owned(), line, column }];
            Ok(NameInDiff { basis, revision: revision.to_owned(), places })
        };
        let read = default.history(path).and_then(|history| {
            let (commit, entry) = history.in_revision(commit)?;
            Ok((default.committed_text(path, &history.bytes(&entry)?), commit, history))
        });
        if let Some((old, commit, history)) = unless_absent(read)? {
            if let Some(revision) =
                self.indexed_revision(&history.mount, &commit).or((commit == history.tip).then_some(""))
                && let Some(Node::File(file)) = self.in_revision(revision).find(path)
                && file.text()?.as_str() == old.as_str()
            {
                return at(NameBasis::Indexed, revision, path, line, column);
            }
            let today =
                if default.find(path).is_some() { Some(path.to_owned()) } else { history.renamed_since(&commit)? };
            if let Some(Node::File(file)) = today.and_then(|path| default.find(&path)) {
                let new = file.text()?;
                let (place, new_lines) = (followed(&old, line, &new), Vec::from_iter(new.as_str().lines()));
                let text_at = |line: u32| new_lines.get((line as usize).wrapping_sub(1)).copied().unwrap_or_default();
                let was = old.as_str().lines().nth((line as usize).wrapping_sub(1)).unwrap_or_default();
                if was.trim() == text_at(place).trim() {
                    let indent = |text: &str| text.chars().take_while(|c| c.is_whitespace()).count() as u32;
                    let column = column.saturating_add(indent(text_at(place))).saturating_sub(indent(was));
                    return at(NameBasis::SameLine, "", &file.path, place, column);
                }
                let mut lines = Vec::from_iter(place.saturating_sub(NEARBY_LINES)..=place + NEARBY_LINES);
                lines.retain(|&line| text_at(line).contains(name));
                lines.sort_by_key(|line| line.abs_diff(place));
                let on_line = |line| SymbolAt::OnLine { path: file.path.to_string(), line, name: name.to_owned() };
                nearby.extend(lines.into_iter().map(on_line));
            }
        }
        let anywhere = SymbolAt::Name { path: path.to_owned(), name: name.to_owned(), signature: None };
        let mut meanings = nearby.iter().chain([&anywhere]).map(|at| unless_absent(default.candidates(at)));
        let (entities, _) = meanings.find_map(Result::transpose).transpose()?.unwrap_or_default();
        let places = entities.iter().map(|entity| default.spot(entity.place())).collect::<Result<_>>()?;
        Ok(NameInDiff { basis: NameBasis::Spelling, revision: String::new(), places })
    }
}

fn unless_absent<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        answer => answer.map(Some),
    }
}
