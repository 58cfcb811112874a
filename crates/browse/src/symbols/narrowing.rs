//! Keeps a list of references or callers to some of its files, and counts where its rows lie.

use indexmap::IndexMap;
use refscope_resolve::Group;
use refscope_search::{Facet, PathFilter, is_test};

use crate::{Error, Result, Visit, paths};

/// Which rows of a list are wanted. The default is all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Narrowing {
    /// One group of references.
    pub group: Option<Group>,
    /// A project or a directory, such as `/llvm/lib/`.
    pub directory: String,
    /// Terms that the path must fit, each read as `path:` reads one. A `-` excludes.
    pub filter: String,
    /// Whether tests are left out.
    pub hides_tests: bool,
}

/// How many rows lie where, largest first. Each count is in [`Facet::files`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PlaceCounts {
    /// By project.
    pub projects: Vec<Facet>,
    /// By the first directories in which the rows differ.
    pub directories: Vec<Facet>,
}

impl Narrowing {
    /// The same files, and only the group of references that has this name, if one is given.
    pub fn in_group(self, name: Option<&str>) -> Result<Self> {
        let named = |name| {
            let known = Group::ALL.map(Group::name).join(", ");
            let group = Group::ALL.into_iter().find(|group| group.name() == name);
            group.ok_or_else(|| Error::invalid(format!("There is no group `{name}`; try one of {known}.")))
        };
        Ok(Self { group: name.map(named).transpose()?, ..self })
    }

    /// Whether it leaves out any file.
    pub fn limits_files(&self) -> bool {
        !self.directory.is_empty() || !self.filter.trim().is_empty() || self.hides_tests
    }

    /// Such as ` in /llvm/lib/, without tests`; empty if it leaves out no file.
    pub fn describe(&self) -> String {
        let parts = [
            (!self.directory.is_empty()).then(|| format!(" in {}", self.directory)),
            (!self.filter.trim().is_empty()).then(|| format!(" in paths that fit {}", self.filter.trim())),
            self.hides_tests.then(|| " without tests".to_owned()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(",")
    }
}

impl Visit {
    /// The test of a path. A directory that does not exist is refused, so that a slip never passes for an empty list.
    pub(super) fn path_test(&self, narrowing: &Narrowing) -> Result<impl Fn(&str) -> bool + use<>> {
        let directory = self.directory(&narrowing.directory)?.path;
        let (filter, hides_tests) = (PathFilter::parse(&narrowing.filter)?, narrowing.hides_tests);
        Ok(move |path: &str| path.starts_with(&directory) && filter.matches(path) && !(hides_tests && is_test(path)))
    }
}

impl PlaceCounts {
    /// Takes each row's path.
    pub(super) fn of<'p>(rows: impl Iterator<Item = &'p str> + Clone) -> Self {
        let Some((first, last)) = rows.clone().min().zip(rows.clone().max()) else { return Self::default() };
        let shared = first.bytes().zip(last.bytes()).take_while(|(left, right)| left == right).count();
        let shared = paths::parent(&first[..first.floor_char_boundary(shared)]).len();
        let tally = |place_of: &dyn Fn(&'p str) -> Option<(&'p str, &'p str)>| {
            let mut counts = IndexMap::<_, u64>::new();
            rows.clone().filter_map(place_of).for_each(|place| *counts.entry(place).or_default() += 1);
            counts.sort_by(|left, left_count, right, right_count| (right_count, left).cmp(&(left_count, right)));
            counts
                .into_iter()
                .map(|((value, label), files)| Facet { value: value.into(), label: label.into(), files })
                .collect()
        };
        let top = |path: &str| paths::project(path).len() + 2;
        let directory = |path: &'p str| {
            let start = shared.max(top(path));
            let directory = &path[..=start + path[start..].find('/')?];
            Some((directory, &directory[if shared > 1 { top(path) } else { 1 }..]))
        };
        Self {
            projects: tally(&|path| Some((&path[..top(path)], paths::project(path)))),
            directories: tally(&directory),
        }
    }
}
