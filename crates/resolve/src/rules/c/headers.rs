//! Finds the header that an `#include` means, without the compiler's search path.

use refscope_store::Slot;
use refscope_syntax::Include;

use crate::engine::{SnapshotFacts, directory, normalise};

/// The most files that count as included when several match equally well, as each architecture's `asm/io.h` does.
const MOST_EQUAL_FITS: usize = 4;

pub(in crate::rules) fn is_translation_unit(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |parts| parts.1);
    ["c", "cc", "cpp", "cxx", "c++", "cp", "cu", "m", "mm"].iter().any(|own| own.eq_ignore_ascii_case(extension))
}

impl SnapshotFacts<'_> {
    /// The files that fit an include best. Empty for a system or generated header.
    pub(in crate::rules) fn header(&self, from: Slot, include: &Include) -> Vec<Slot> {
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
            // An include path is usually an ancestor of the includer's directory, or an `include` directory in one.
            let home = root.strip_suffix("/include").unwrap_or(root);
            let is_home = includer.strip_prefix(home).is_some_and(|rest| rest.starts_with('/'));
            // Be stricter with `<…>`: a tree may hold a standard library that the rest of it is not built against.
            let is_plausible = is_home || !include.is_system || (has_directory && self.shares_top(slot, from));
            is_plausible.then(|| ((is_home, self.nearness(slot, from), root.ends_with("/include")), slot))
        };
        let fits: Vec<_> = namesakes.iter().filter_map(fit).collect();
        let best = fits.iter().map(|fit| fit.0).max();
        fits.into_iter().filter(|fit| Some(fit.0) == best).map(|fit| fit.1).take(MOST_EQUAL_FITS).collect()
    }

    /// Whether `from` may include a header. One that looks like the operating system's must share its top-level
    /// directory with `from`, since a C library elsewhere in the tree would have it too.
    fn shares_top(&self, header: Slot, from: Slot) -> bool {
        let is_system = ["/sys/", "/bits/", "/arpa/", "/netinet/"].iter().any(|part| self.path(header).contains(part));
        !is_system || self.nearness(header, from) > 2
    }

    /// The source file of a header, or the header of a source file.
    pub(in crate::rules) fn header_or_source(&self, slot: Slot) -> Option<Slot> {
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
