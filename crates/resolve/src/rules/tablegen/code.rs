//! The C++ in a `[{ … }]` block. Nothing says which function it is pasted into, so no receiver has a type.

use std::cmp::Reverse;

use refscope_store::Declared;
use refscope_syntax::words::is_word_character;
use refscope_syntax::{Flags, Kind, Language};

use crate::Certainty;
use crate::engine::{Meaning, NameInFile, SnapshotFacts, SymbolRef, directory};

/// The nearest files that are read for one name.
const MOST_FILES: usize = 32;

impl SnapshotFacts<'_> {
    /// The C++ declarations that a name in a code block may mean, going by what stands on each side of it.
    pub(super) fn meaning_in_code_block(&self, NameInFile { text: name, place, .. }: NameInFile) -> Meaning {
        let line = self.lines(place.slot, place.position.line..=place.position.line).concat();
        let (before, rest) = line.split_at_checked(place.position.column as usize).unwrap_or_default();
        let scope = before.strip_suffix("::").and_then(|path| path.rsplit(|own| !is_word_character(own)).next());
        let has_receiver = before.trim_end().ends_with('.') || before.trim_end().ends_with("->");
        let is_called = rest.get(name.len()..).is_some_and(|after| after.starts_with(['(', '<']));

        let mut slots = self.declaring(scope.map_or(Declared::Anywhere(name), |scope| Declared::Member(name, scope)));
        slots.retain(|&slot| self.view().file(slot).language.family() == Language::CPP.family());
        slots.sort_by_cached_key(|&slot| Reverse(self.nearness(place.slot, slot)));
        let unread = roaring::RoaringBitmap::from_iter(slots.split_off(slots.len().min(MOST_FILES)));
        let suits = |own: &SymbolRef| {
            // The generated file is included by the sources beside the table.
            let is_private = self.is_translation_unit(own.source.slot)
                && directory(self.path(own.source.slot)) != directory(self.path(place.slot));
            let is_incidental = own.kind.is_local() || own.kind.is_import() || own.has(Flags::CONSTRUCTOR);
            let is_member = own.namespace().is_none() && matches!(own.kind, Kind::Function | Kind::Member);
            let is_reachable = match scope {
                Some(scope) => own.written_scopes().contains(&scope),
                None if has_receiver => is_member,
                // Any other bare name is most likely a local.
                None => own.kind.is_class() || own.kind == Kind::Enum || (is_called && own.kind == Kind::Function),
            };
            is_reachable && !is_private && !is_incidental && own.qualifier.is_none()
        };
        let symbols = Vec::from_iter(self.sources(&slots).iter().flat_map(|source| source.named(name)).filter(suits));
        let is_one = unread.is_empty() && symbols.iter().all(|own| own.kind == Kind::Namespace || *own == symbols[0]);
        let certainty = if is_one && !has_receiver { Certainty::Likely } else { Certainty::Name };
        let meaning = Meaning::of_symbols(certainty, symbols);
        match scope {
            Some(_) => meaning.or_else(|| self.generated(place.slot, scope, name)),
            None if has_receiver || is_called => Meaning { unread, ..meaning },
            None => Meaning { is_external: meaning.targets.is_empty(), ..meaning },
        }
    }
}
