//! Finds the file that an include means, without the compiler's search path.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use refscope_store::{Cache, Declared, Slot, View};
use refscope_syntax::{Include, Language, Linkage, ModuleFile};

use super::project::Project;

/// Of files that fit an include equally well, as each architecture's `asm/io.h` does, this many count as included.
const MOST_EQUAL_FITS: usize = 4;

pub(super) struct IncludeGraph {
    /// The snapshot's files, sorted by their last name.
    by_name: Vec<Slot>,
    first_slot: Slot,
    direct: Vec<OnceLock<Box<[Slot]>>>,
    closures: Cache<Slot, Arc<RoaringBitmap>>,
    /// For a language of packages, the files that any of its files can see.
    packages: Cache<Language, Arc<RoaringBitmap>>,
}

impl IncludeGraph {
    pub(super) fn new(view: &View, slots: Range<Slot>) -> Self {
        let mut by_name: Vec<Slot> = slots.clone().collect();
        by_name.sort_by_cached_key(|&slot| view.file(slot).name());
        Self {
            by_name,
            first_slot: slots.start,
            direct: slots.map(|_| OnceLock::new()).collect(),
            closures: Cache::new(4, |files| files.serialized_size()),
            packages: Cache::new(1, |files| files.serialized_size()),
        }
    }

    fn direct(&self, slot: Slot) -> &OnceLock<Box<[Slot]>> {
        &self.direct[(slot - self.first_slot) as usize]
    }
}

fn directory(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The parts of `written` after `start`, with `.` and `..` taken out.
fn normalise(start: &str, written: &str) -> String {
    let mut parts = Vec::new();
    for part in start.split('/').chain(written.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.extend([part]),
        }
    }
    parts.iter().flat_map(|part| ["/", part]).collect()
}

impl Project<'_> {
    pub(super) fn files_named(&self, name: &str) -> &[Slot] {
        let (view, by_name) = (self.view(), &self.library.includes.by_name);
        let rest = &by_name[by_name.partition_point(|&slot| view.file(slot).name() < name)..];
        &rest[..rest.partition_point(|&slot| view.file(slot).name() == name)]
    }

    /// The files that fit an include best. None fits a system or generated header.
    pub(super) fn included(&self, from: Slot, include: &Include) -> Vec<Slot> {
        let language = self.view().file(from).language;
        if language.linkage() == Linkage::Includes {
            return self.header(from, include);
        }
        let files = language.module_files(&include.path).into_iter().map(|file| self.module(from, &file));
        files.into_iter().find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The file of a module, or all the files of one that is a directory.
    fn module(&self, from: Slot, file: &ModuleFile) -> Vec<Slot> {
        let (start, written) = match file {
            ModuleFile::Beside(written) => (directory(self.path(from)), written),
            ModuleFile::Anywhere(written) => ("", written),
        };
        let path = normalise(start, written);
        let nearest = |slots: &mut dyn Iterator<Item = Slot>| slots.max_by_key(|&slot| self.nearness(slot, from));
        if !written.ends_with('/') {
            let namesakes = self.files_named(path.rsplit('/').next().unwrap_or_default()).iter().copied();
            let is_rooted = |slot| !start.is_empty() || !path.ends_with(".py") || self.is_import_root(slot, &path);
            let fits = |&slot: &Slot| slot != from && self.path(slot).ends_with(&path) && is_rooted(slot);
            return Vec::from_iter(nearest(&mut namesakes.filter(fits)));
        }
        let is_inside = |&slot: &Slot| {
            directory(self.path(slot)).trim_end_matches('/').ends_with(&path) && self.are_related(from, slot)
        };
        nearest(&mut self.library.slots.clone().filter(is_inside)).map(|slot| self.siblings(slot)).unwrap_or_default()
    }

    /// The files of one language in a file's directory.
    pub(super) fn siblings(&self, slot: Slot) -> Vec<Slot> {
        let (view, own) = (self.view(), directory(self.path(slot)));
        let under = view.slots_under(view.snapshot_of(slot), own);
        under.filter(|&other| directory(self.path(other)) == own && self.are_related(slot, other)).collect()
    }

    pub(super) fn is_in_directory_module(&self, slot: Slot) -> bool {
        self.view().file(slot).language.name() == "Go"
    }

    /// Whether an absolute import can start where `path` does in `file`. Python's never starts inside a package.
    fn is_import_root(&self, file: Slot, path: &str) -> bool {
        let root = self.path(file).strip_suffix(path).unwrap_or_default();
        self.view().find(self.view().snapshot_of(file), &format!("{root}/__init__.py")).is_none()
    }

    /// The files whose names a file can use.
    pub(super) fn visible_from(&self, slot: Slot) -> Arc<RoaringBitmap> {
        let language = self.view().file(slot).language;
        let imported = || {
            let summary = self.read(self.view().summary(slot));
            let imports = summary.includes.iter().flat_map(|include| self.included(slot, include));
            imports.chain([slot]).collect::<RoaringBitmap>()
        };
        match language.linkage() {
            Linkage::Includes => self.include_closure(slot),
            Linkage::Packages => self.library.includes.packages.get_with(&language, || {
                Arc::new(self.library.slots.clone().filter(|&other| self.are_related(slot, other)).collect())
            }),
            // Where a module is a directory, its files see each other.
            Linkage::Modules if self.is_in_directory_module(slot) => {
                Arc::new(imported().into_iter().chain(self.siblings(slot)).collect())
            }
            Linkage::Modules | Linkage::Files => Arc::new(imported()),
        }
    }

    fn header(&self, from: Slot, include: &Include) -> Vec<Slot> {
        let (includer, suffix) = (self.path(from), normalise("", &include.path));
        let namesakes = self.files_named(suffix.rsplit('/').next().unwrap_or_default());
        if !include.is_system && !namesakes.is_empty() {
            let beside = normalise(directory(includer), &include.path);
            if let Some(&slot) = namesakes.iter().find(|&&slot| self.path(slot) == beside) {
                return vec![slot];
            }
        }
        let has_directory = suffix.rfind('/') > Some(0);
        let fit = |&slot: &Slot| {
            let root = self.path(slot).strip_suffix(&suffix).filter(|_| slot != from)?;
            // Search paths are mostly a directory above the includer, or the `include` in one.
            let home = root.strip_suffix("/include").unwrap_or(root);
            let is_home = includer.strip_prefix(home).is_some_and(|rest| rest.starts_with('/'));
            // A tree may hold a standard library that the rest of it is not built against.
            let is_plausible = is_home || !include.is_system || (has_directory && self.shares_top(slot, from));
            is_plausible.then(|| ((is_home, self.nearness(slot, from), root.ends_with("/include")), slot))
        };
        let fits: Vec<_> = namesakes.iter().filter_map(fit).collect();
        let best = fits.iter().map(|fit| fit.0).max();
        fits.into_iter().filter(|fit| Some(fit.0) == best).map(|fit| fit.1).take(MOST_EQUAL_FITS).collect()
    }

    /// Whether a header is not one of the operating system's, which a C library in the tree would also have.
    fn shares_top(&self, header: Slot, from: Slot) -> bool {
        let is_system = ["/sys/", "/bits/", "/arpa/", "/netinet/"].iter().any(|part| self.path(header).contains(part));
        !is_system || self.nearness(header, from) > 2
    }

    /// A file with all that it includes, however indirectly.
    pub(super) fn include_closure(&self, slot: Slot) -> Arc<RoaringBitmap> {
        let graph = &self.library.includes;
        if let Some(known) = graph.closures.get(&slot) {
            return known;
        }
        let mut seen = FxHashSet::from_iter([slot]);
        let mut level = vec![slot];
        while !level.is_empty() {
            let unread: Vec<Slot> = level.iter().copied().filter(|&slot| graph.direct(slot).get().is_none()).collect();
            for (&slot, summary) in unread.iter().zip(self.read(self.view().summaries(&unread))) {
                let included = summary.includes.iter().flat_map(|include| self.included(slot, include));
                graph.direct(slot).get_or_init(|| included.collect());
            }
            let next = level.iter().filter_map(|&slot| graph.direct(slot).get()).flatten().copied();
            level = next.filter(|&slot| seen.insert(slot)).collect();
        }
        let mut files = Vec::from_iter(seen);
        files.sort_unstable();
        let closure = Arc::new(RoaringBitmap::from_iter(files));
        if !self.has_failed() {
            graph.closures.insert(slot, closure.clone());
        }
        closure
    }

    /// Each file that includes `slot`, with the line.
    pub(super) fn includers(&self, slot: Slot) -> Vec<(Slot, u32)> {
        let name = self.view().file(slot).name();
        let is_by_name = self.view().file(slot).language.linkage() == Linkage::Includes;
        // A module is written in many ways, so each file of its language is asked.
        let candidates = match is_by_name {
            true => self.declaring(Declared::IncludeOf(name)),
            false => self
                .library
                .slots
                .clone()
                .filter(|&other| self.view().file(other).language.is_analysed() && self.are_related(other, slot))
                .collect(),
        };
        let mut includers = Vec::new();
        for (&from, summary) in candidates.iter().zip(self.read(self.view().summaries(&candidates))) {
            let means_it = |include: &&Include| {
                (!is_by_name || include.path.ends_with(name)) && self.included(from, include).contains(&slot)
            };
            includers.extend(summary.includes.iter().filter(means_it).map(|include| (from, include.line)));
        }
        includers
    }

    /// The source file of a header, or the header of a source file.
    pub(super) fn counterpart(&self, slot: Slot) -> Option<Slot> {
        let stem = self.view().file(slot).name().rsplit_once('.')?.0;
        let is_source = self.is_translation_unit(slot);
        let extensions = if is_source { "h hpp hh hxx h++ cuh" } else { "cpp cc c cxx c++ cu mm m" };
        let namesakes = extensions.split(' ').flat_map(|extension| self.files_named(&format!("{stem}.{extension}")));
        namesakes.copied().max_by_key(|&other| {
            let (source, header) = if is_source { (slot, other) } else { (other, slot) };
            let summary = self.read(self.view().summary(source));
            let includes = summary.includes.iter().any(|include| self.included(source, include).contains(&header));
            (includes, self.nearness(slot, other), std::cmp::Reverse(other))
        })
    }
}
