//! Caches the types and lookups computed in headers, for reuse by the next file that includes them.
//!
//! A name in a header's declaration is looked up in the files that the header includes, so its type is the same for
//! every includer. If that finds nothing, lookup falls back on the files that the includer sees, and records whether
//! each was visible. A later file that differs on any of those starts with an empty cache.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Language, TermId};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::context::{Context, LookupStart, Memo, TermSite, memo};
use super::lookup::Nominated;
use super::outline::{SourceFile, SymbolRef};
use super::types::{Instance, Ty};

/// The cache key for a term in a symbol's declaration. The address identifies the template instance.
type OutlineTerm = (SymbolRef, TermId, LookupStart, Option<*const Instance>);

/// A namespace, and its members of one name.
type Members = (Box<str>, Rc<[SymbolRef]>);

/// Results that can be reused from one file to the next, for as long as [`HeaderCache::for_file`] finds them valid.
#[derive(Default)]
pub(crate) struct HeaderCache {
    language: Option<Language>,
    /// For each file that a header needed but did not include, whether the includers so far could see it.
    assumed: Memo<Slot, bool>,
    /// Set when a name exhausted its step budget. The cache may then hold partial results, so it is not reused.
    pub(crate) is_incomplete: Cell<bool>,
    pub(crate) sources: Memo<Slot, SourceFile>,
    expanded_sources: Memo<Slot, SourceFile>,
    viewpoints: Memo<Slot, Rc<Viewpoint>>,
    pub(crate) definitions: Memo<SymbolRef, SymbolRef>,
    /// The interned instances, so that an address identifies one.
    instances: RefCell<FxHashSet<Rc<Instance>>>,
    pub(crate) bases: Memo<*const Instance, Rc<[Ty]>>,
    pub(crate) specializations: Memo<*const Instance, Rc<[SymbolRef]>>,
    pub(crate) declared_types: Memo<OutlineTerm, Ty>,
}

impl HeaderCache {
    /// This cache if it is valid for a file of `language` that sees `visible`, or else an empty one.
    pub(crate) fn for_file(self: Rc<Self>, language: Language, visible: &RoaringBitmap) -> Rc<Self> {
        let agrees = self.assumed.borrow().iter().all(|(&slot, &was_seen)| visible.contains(slot) == was_seen);
        let holds = self.language == Some(language) && !self.is_incomplete.get();
        if holds && agrees { self } else { Rc::new(Self { language: Some(language), ..Self::default() }) }
    }
}

/// The file whose includes decide what a lookup can see, with the lookups cached for it.
#[derive(Default)]
pub(crate) struct Viewpoint {
    /// `None` for the file that is being resolved.
    header: Option<Slot>,
    included: OnceCell<Arc<RoaringBitmap>>,
    /// Namespace members, keyed by the member's name.
    pub(crate) members: Memo<Box<str>, Vec<Members>>,
    /// The declarations that macros make, by name.
    pub(crate) made: Memo<Box<str>, Rc<[SymbolRef]>>,
    /// For each namespace, the namespaces that its using-directives nominate.
    pub(crate) nominated: Memo<Arc<str>, Rc<[Nominated]>>,
}

impl<'p> Context<'p> {
    /// The viewpoint for lookups at `site`: the header's own for a declaration in a header, or else this file's.
    pub(crate) fn viewpoint(&self, site: &TermSite) -> Rc<Viewpoint> {
        let slot = site.source.slot;
        let is_private = site.unit.is_some() || (slot == self.file.source.slot && self.file.is_translation_unit);
        if is_private || !self.rules.semantics().has_headers {
            return self.cache.viewpoint.clone();
        }
        memo(&self.headers.viewpoints, slot, || Rc::new(Viewpoint { header: Some(slot), ..Viewpoint::default() }))
    }

    pub(crate) fn included_by<'a>(&'a self, from: &'a Viewpoint) -> &'a RoaringBitmap {
        from.header.map_or(&self.file.visible, |slot| from.included.get_or_init(|| self.facts.include_closure(slot)))
    }

    /// The files visible from `from` that the index lists under `declared`, its own file first. They are loaded lazily.
    pub(crate) fn sources_seen(
        &self,
        from: &Viewpoint,
        declared: Declared,
    ) -> impl Iterator<Item = SourceFile> + use<'_, 'p> {
        let mut slots = Vec::from_iter(&*self.facts.shared_declaring(declared) & self.included_by(from));
        slots.sort_by_key(|&slot| slot != from.header.unwrap_or(self.file.source.slot));
        slots.into_iter().map(|slot| self.source_at(slot))
    }

    /// The files listed under `declared` that the header `from` does not include, but the file being resolved does.
    pub(crate) fn sources_from_includer(&self, from: &Viewpoint, declared: Declared) -> Vec<SourceFile> {
        if from.header.is_none() {
            return Vec::new();
        }
        let others = &*self.facts.shared_declaring(declared) - self.included_by(from);
        others.iter().filter(|&slot| self.includer_sees(slot)).map(|slot| self.source_at(slot)).collect()
    }

    /// Whether this file sees `slot`. The answer is recorded as a condition for reusing the header cache.
    pub(crate) fn includer_sees(&self, slot: Slot) -> bool {
        memo(&self.headers.assumed, slot, || self.file.visible.contains(slot))
    }

    pub(crate) fn source_at(&self, slot: Slot) -> SourceFile {
        memo(&self.headers.sources, slot, || self.facts.source(slot))
    }

    /// A class's file, with its macros expanded if any of them stands in the class.
    pub(crate) fn source_of_members(&self, class: &SymbolRef) -> SourceFile {
        let source = &class.source;
        if source.is_expanded() || !source.has_macro_calls_in(class.id) {
            return source.clone();
        }
        memo(&self.headers.expanded_sources, source.slot, || self.facts.with_macros_expanded(source))
    }

    /// Interns an instance.
    pub(crate) fn instance(&self, symbol: &SymbolRef, arguments: Vec<Ty>, outer: Option<Rc<Instance>>) -> Rc<Instance> {
        let instance = Instance { symbol: symbol.clone(), arguments, outer };
        let mut known = self.headers.instances.borrow_mut();
        known.get(&instance).cloned().unwrap_or_else(|| {
            let instance = Rc::new(instance);
            known.insert(instance.clone());
            instance
        })
    }
}
