//! The fallback when name lookup fails: ranks the namesakes, which are all the declarations with the same spelling.

use std::cmp::Reverse;

use refscope_store::{Declared, Field, Slot};
use refscope_syntax::{Flags, Kind, words};
use roaring::RoaringBitmap;

use super::context::{Candidate, Context, memo};
use super::meaning::Meaning;
use super::outline::SymbolRef;
use super::overloads::{Call, accepts_arity};
use super::rules::Semantics;
use super::types::Ty;
use crate::Certainty;

/// The nearest this many files are read.
const FILES_CONSIDERED: usize = 48;

impl Context<'_> {
    /// This file and those that it sees, and then the rest of `files`, each the nearest to `origin` first.
    pub(super) fn seen_first(&self, files: &RoaringBitmap, origin: Slot) -> impl Iterator<Item = Slot> {
        let (mut seen, own) = (files & &*self.file.visible, self.file.source.slot);
        seen.extend(files.contains(own).then_some(own));
        let unseen = files - &seen;
        self.facts.nearest_first(seen, origin).chain(self.facts.nearest_first(unseen, origin))
    }

    /// The declarations of `name`: this file's first, then those that it includes or imports, then the nearest by path.
    pub(crate) fn namesakes(&self, name: &str, suits: impl Fn(&SymbolRef) -> bool) -> Meaning {
        let (facts, own) = (self.facts, self.file.source.slot);
        let mut files =
            &*facts.shared_declaring(Declared::Anywhere(name)) | &*facts.shared_declaring(Declared::Macro(name));
        let (semantics, is_analysed) = (self.rules.semantics(), facts.view().file(own).language.is_analysed());
        let ignores_case = |slot: Slot| facts.view().file(slot).language.ignores_case();
        if ignores_case(own) {
            files.extend(facts.in_files(facts.read(facts.view().frames_with(Field::Defs, name))).map(|(slot, _)| slot));
        }
        if is_analysed && semantics.has_file_local_names && files.contains(own) {
            files = [own].into();
        }
        let rank = |slot: Slot| Reverse((slot == own, self.file.visible.contains(slot), facts.nearness(own, slot)));
        let mut related = self.seen_first(&files, own).filter(|&slot| facts.are_related(own, slot));
        let slots: Vec<Slot> = related.by_ref().take(FILES_CONSIDERED).collect();
        let unread = related.next().map(|_| &files - RoaringBitmap::from_iter(&slots)).unwrap_or_default();
        let can_be_meant = |symbol: &SymbolRef| {
            let slot = symbol.source.slot;
            let is_hidden = (symbol.is_internal() || symbol.kind == Kind::Macro) && facts.is_translation_unit(slot);
            let is_declared_elsewhere = semantics.has_headers && symbol.qualifier.is_some();
            let is_incidental = symbol.kind.is_local() || symbol.kind.is_import() || symbol.has(Flags::CONSTRUCTOR);
            let is_incidental = is_incidental || (symbol.kind == Kind::NamespaceAlias && symbol.qualifier.is_some());
            !is_incidental && !is_declared_elsewhere && (slot == own || !is_hidden || !is_analysed)
        };
        let sources = facts.sources(&slots);
        let (in_any_case, mut symbols) = (words::fold(name), Vec::<SymbolRef>::new());
        for source in &sources {
            if ignores_case(own) && ignores_case(source.slot) {
                symbols.extend(source.symbols().filter(|symbol| words::fold(symbol.name()) == in_any_case));
            } else {
                symbols.extend(source.named(name));
            }
        }
        symbols.retain(can_be_meant);
        symbols.retain(suits);
        let is_alone = symbols.len() == 1 && is_analysed;
        let is_nearest = semantics.prefers_nearest_namesake
            && matches!(&symbols[..], [first, second, ..] if rank(first.source.slot) < rank(second.source.slot));
        symbols.truncate(if is_nearest { 1 } else { usize::MAX });
        let meaning =
            Meaning::of_symbols(if is_alone || is_nearest { Certainty::Likely } else { Certainty::Name }, symbols);
        if is_nearest { meaning } else { Meaning { unread, ..meaning } }
    }

    /// For a receiver of unknown type: the members of this name in every visible class, the likeliest class first.
    pub(crate) fn member_namesakes(&self, name: &str, call: &Call) -> Meaning {
        let Semantics { has_headers, has_overloads, .. } = self.rules.semantics();
        let suits = |symbol: &SymbolRef| {
            let is_member = !has_headers || (symbol.namespace().is_none() && symbol.qualifier.is_none());
            let is_value = !has_headers || matches!(symbol.kind, Kind::Member | Kind::Function);
            let is_incidental = symbol.kind.is_local() || symbol.kind.is_import() || symbol.has(Flags::CONSTRUCTOR);
            is_member && is_value && !is_incidental && (!has_overloads || accepts_arity(&symbol.clone().into(), call))
        };
        let sources: Vec<_> = self.visible_sources(Declared::Anywhere(name)).collect();
        let mut visible: Vec<SymbolRef> = sources.iter().flat_map(|source| source.named(name)).filter(suits).collect();
        let is_used_so = |symbol: &SymbolRef| (symbol.kind == Kind::Function) == call.arguments.is_some();
        if visible.iter().any(is_used_so) {
            visible.retain(is_used_so);
        }
        if visible.is_empty() {
            return self.namesakes(name, suits);
        }
        let mut classes: Vec<Option<SymbolRef>> = Vec::new();
        for class in visible.iter().map(SymbolRef::container) {
            classes.extend((!classes.contains(&class)).then_some(class));
        }
        let hints = self.classes_within(&call.object);
        classes.sort_by_cached_key(|class| {
            Reverse(class.as_ref().map(|class| (hints.contains(class), self.familiarity(class))))
        });
        let is_open = call.object.is_guess || call.object.class().is_none_or(|class| self.has_unseen_members(class));
        let certainty = if classes.len() == 1 && is_open { Certainty::Likely } else { Certainty::Name };
        let of_class = |class: &Option<SymbolRef>| {
            let owner = class.as_ref().map(|class| self.plain_instance(class));
            let members = visible.iter().filter(|member| member.container() == *class);
            let members: Vec<_> =
                members.map(|member| Candidate { symbol: member.clone(), owner: owner.clone() }).collect();
            self.resolve_overloads(&members, call).0
        };
        Meaning::of_symbols(certainty, classes.iter().flat_map(of_class))
    }

    /// The classes in a type and its template arguments, with their bases. They hint at the receiver, since an iterator
    /// whose element type could not be inferred probably yields one of them.
    fn classes_within(&self, ty: &Ty) -> Vec<SymbolRef> {
        let self_and_bases = ty.class().into_iter().flat_map(|class| self.self_and_bases(class));
        let mut classes: Vec<SymbolRef> =
            self_and_bases.filter_map(|(base, _)| Some(base.class()?.symbol.clone())).collect();
        classes.extend(ty.parts().iter().flat_map(|part| self.within_budget(|| self.classes_within(part))));
        classes
    }

    /// A sort key for guessing a receiver's class: whether this file declares it, then how many frames name it in this
    /// file and in the snapshot.
    fn familiarity(&self, class: &SymbolRef) -> (bool, u64, u64) {
        memo(&self.cache.familiarity, class.clone(), || {
            let view = self.facts.view();
            let mentions = self.facts.read(view.frames_with(Field::Refs, class.name()));
            let own = mentions.range_cardinality(view.frames_of(self.file.source.slot));
            (class.source.slot == self.file.source.slot, own, mentions.intersection_len(&self.facts.cache.frames))
        })
    }
}
