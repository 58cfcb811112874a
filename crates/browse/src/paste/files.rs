//! Finds the indexed file that a path from another checkout stands for.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use refscope_search::is_test;
use refscope_syntax::clip;

use super::printed_place::PrintedPlace;
use super::{Destination, Located, PasteKind};
use crate::{IndexedFile, Result, Visit, format};

const LONGEST_LABEL_BYTES: usize = 200;

/// How much of a printed path a file's path shares, from the end. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    names: usize,
    /// Whether the printed path ends in all of the file's path within its project.
    has_whole_file: bool,
    has_whole_printed: bool,
    is_same_case: bool,
}

impl Fit {
    fn new(printed: &str, file: &str) -> Self {
        let names = |path| str::rsplit(path, '/').filter(|name| !name.is_empty());
        let shared =
            names(printed).zip(names(file)).take_while(|(left, right)| left.eq_ignore_ascii_case(right)).count();
        Self {
            names: shared,
            has_whole_file: shared + 1 >= names(file).count(),
            has_whole_printed: shared == names(printed).count(),
            is_same_case: names(printed).take(shared).eq(names(file).take(shared)),
        }
    }

    /// Whether even a file of the system is this one, because the library's own source is indexed.
    pub(super) fn is_beyond_doubt(self) -> bool {
        self.has_whole_file && self.names > 1
    }

    /// Otherwise only the last name is the same, as it is for any two `util.h`.
    pub(super) fn is_convincing(self) -> bool {
        self.has_whole_file || self.has_whole_printed || self.names > 1
    }
}

/// The visible files that have any of some names, found in one pass.
pub(super) struct Namesakes<'v>(HashMap<String, Vec<IndexedFile<'v>>>);

impl<'v> Namesakes<'v> {
    pub(super) fn new<'p>(visit: &'v Visit, places: impl IntoIterator<Item = &'p PrintedPlace>) -> Self {
        let mut by_name: HashMap<_, _> =
            places.into_iter().map(|place| (place.name().to_ascii_lowercase(), Vec::new())).collect();
        let (mut folded, is_wanted) = (String::new(), !by_name.is_empty());
        for slot in visit.projects().filter(|_| is_wanted).flat_map(|snapshot| snapshot.slots.clone()) {
            let file = visit.file_at(slot);
            file.name().clone_into(&mut folded);
            folded.make_ascii_lowercase();
            if let Some(files) = by_name.get_mut(&folded).filter(|_| !file.is_purged()) {
                files.push(file);
            }
        }
        Self(by_name)
    }

    /// The files that fit a place best, with tests last, and how well they do.
    pub(super) fn best(&self, place: &PrintedPlace) -> Option<(Vec<IndexedFile<'v>>, Fit)> {
        let (files, fit) =
            (self.0.get(&place.name().to_ascii_lowercase())?, |file: &IndexedFile| Fit::new(&place.path, &file.path));
        let best = files.iter().map(fit).max()?;
        // A bare name says nothing of how deep its file lies.
        let ties = |file: &IndexedFile| {
            fit(file) == best || (!place.path.contains('/') && fit(file).is_same_case == best.is_same_case)
        };
        let mut files: Vec<_> = files.iter().copied().filter(ties).collect();
        files.sort_by_key(|file| is_test(&file.path));
        Some((files, best))
    }
}

impl IndexedFile<'_> {
    /// These lines, or the last one if the file is shorter.
    pub(super) fn destination(self, lines: Option<RangeInclusive<u32>>) -> Result<Destination> {
        let mut place = Destination { path: self.path.to_string(), ..Destination::default() };
        if let Some((first, last)) = lines.filter(|_| self.lines > 0).map(RangeInclusive::into_inner) {
            let is_past = first > self.lines;
            place.remark = is_past
                .then(|| format!("There is no line {first} here: the file has {}.", format::count(self.lines, "line")));
            place.lines = Some(first.min(self.lines)..=last.min(self.lines));
            place.label = clip(self.line(first.min(self.lines))?.trim(), 0..0, LONGEST_LABEL_BYTES).to_string();
        }
        Ok(place)
    }
}

impl Visit {
    pub(super) fn at_printed_path(&self, place: &PrintedPlace) -> Result<Located> {
        let may_be_file = place.lines.is_some() || (place.path.contains(['.', '/']) && !place.path.contains('\n'));
        let Some((files, fit)) = may_be_file.then(|| Namesakes::new(self, [place]).best(place)).flatten() else {
            return Ok(Located::default());
        };
        let destination = |file: &IndexedFile| {
            let indexed = file.destination(place.lines.clone())?;
            let Some(hash) = place.commit.as_deref().filter(|_| files.len() == 1) else { return Ok(indexed) };
            Ok(match self.history(&file.path).and_then(|history| Ok((history.in_revision(hash)?.0, history.tip))) {
                Ok((commit, tip)) if commit == tip => indexed,
                Ok((commit, _)) => Destination {
                    path: indexed.path,
                    lines: place.lines.clone(),
                    commit: Some(commit.to_string()),
                    ..Destination::default()
                },
                Err(error) if error.kind == crate::ErrorKind::Unavailable => return Err(error),
                Err(_) => {
                    let remark = format!(
                        "The link is to commit {hash:.12}, which is not known here, so its lines may have moved."
                    );
                    Destination { remark: Some(remark), ..indexed }
                }
            })
        };
        Located::new(PasteKind::Place, files.iter().map(destination), files.len() == 1 && fit.is_convincing())
    }
}
