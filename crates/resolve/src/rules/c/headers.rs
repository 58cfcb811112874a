//! Finds the header that an `#include` means, without the compiler's search path.

use refscope_store::{Declared, Slot};
use refscope_syntax::Include;

use crate::engine::{SnapshotFacts, directory, normalise};

/// The most files that count as included when several match equally well, as each architecture's `asm/io.h` does.
const MOST_EQUAL_FITS: usize = 4;

pub(in crate::rules) fn is_translation_unit(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |parts| parts.1);
    ["c", "cc", "cpp", "cxx", "c++", "cp", "cu", "m", "mm"].iter().any(|own| own.eq_ignore_ascii_case(extension))
}

/// The headers of C and POSIX that other C libraries and portability layers have too.
const STANDARD_HEADERS: &str = "assert complex ctype dirent dlfcn endian errno fcntl fenv float getopt glob grp iconv \
    inttypes iso646 langinfo libgen limits locale malloc math memory netdb poll pthread pwd regex sched semaphore setjmp \
    signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings syslog termios \
    tgmath threads time uchar unistd utime wchar wctype windows";

/// Whether a path, which starts with a slash, is that of a header of the language or the operating system.
pub(crate) fn is_standard_header(path: &str) -> bool {
    let is_listed = |stem: &str| STANDARD_HEADERS.split_whitespace().any(|listed| listed == stem);
    ["/sys/", "/bits/", "/arpa/", "/netinet/"].iter().any(|directory| path.starts_with(directory))
        || (path.rfind('/') == Some(0) && (!path.contains('.') || path[1..].strip_suffix(".h").is_some_and(is_listed)))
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
            let is_plausible = is_home
                || !include.is_system
                || !is_standard_header(&suffix)
                || (has_directory && self.shares_top(slot, from));
            is_plausible.then(|| ((is_home, self.nearness(slot, from), root.ends_with("/include")), slot))
        };
        let fits: Vec<_> = namesakes.iter().filter_map(fit).collect();
        let best = fits.iter().map(|fit| fit.0).max();
        fits.into_iter().filter(|fit| Some(fit.0) == best).map(|fit| fit.1).take(MOST_EQUAL_FITS).collect()
    }

    /// Whether two files lie in the same top-level directory of their project.
    pub(super) fn shares_top(&self, left: Slot, right: Slot) -> bool {
        self.nearness(left, right) > 2
    }

    /// Whether a file, or one of the first few that it includes, has an include that the source does not satisfy.
    pub(super) fn includes_a_library(&self, slot: Slot) -> bool {
        const FILES_CONSIDERED: usize = 16;
        [slot].into_iter().chain(self.include_closure(slot).iter().take(FILES_CONSIDERED)).any(|file| {
            let summary = self.read(self.view().summary(file));
            summary.includes.iter().any(|include| include.is_system && self.header(file, include).is_empty())
        })
    }

    /// Whether nothing that `from` could use declares a type or macro of this name, or passes it to a macro.
    pub(super) fn is_undeclared(&self, from: Slot, name: &str) -> bool {
        let keys = [Declared::Anywhere(name), Declared::Macro(name), Declared::MacroArgument(name)];
        let is_generated = self.naming_rules().base_of(name).is_some();
        !is_generated
            && keys.iter().all(|&key| !self.shared_declaring(key).iter().any(|slot| self.are_related(from, slot)))
    }

    /// A few files that include this one: those that are compiled by themselves first, and then the nearest.
    pub(super) fn nearest_includers(&self, slot: Slot) -> Vec<Slot> {
        const FILES_CONSIDERED: usize = 8;
        let mut includers = self.declaring(Declared::IncludeOf(self.view().file(slot).name()));
        includers
            .sort_by_cached_key(|&own| std::cmp::Reverse((self.is_translation_unit(own), self.nearness(own, slot))));
        includers.truncate(FILES_CONSIDERED);
        includers.retain(|&own| own != slot && self.include_closure(own).contains(slot));
        includers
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
