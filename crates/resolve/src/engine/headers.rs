//! What one file has worked out about headers, kept for the next file that includes them.
//!
//! A name in a header's declaration is looked up among what that header includes, so its type is the same for every
//! includer. Only if that finds nothing does the includer have a say, and then its answer is noted: a file that would
//! answer otherwise starts afresh.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Language, TermId};

use super::context::{Context, Memo, Start, TermSite, memo};
use super::lookup::Nominated;
use super::outline::{SourceFile, SymbolRef};
use super::types::{Instance, Ty};

/// A term of a symbol, in the instance at this address.
type OutlineTerm = (SymbolRef, TermId, Start, Option<*const Instance>);

/// A namespace, and what it has of one name.
type Members = (Box<str>, Rc<[SymbolRef]>);

#[derive(Default)]
pub(crate) struct HeaderCache {
    language: Option<Language>,
    /// Whether the includers so far could see each file that a header needed and did not include.
    assumed: Memo<Slot, bool>,
    /// Set when a name ran out of steps, and so may have left half an answer.
    pub(crate) is_incomplete: Cell<bool>,
    pub(crate) sources: Memo<Slot, SourceFile>,
    viewpoints: Memo<Slot, Rc<Viewpoint>>,
    pub(crate) definitions: Memo<SymbolRef, SymbolRef>,
    /// Each once, so that its address can stand for it.
    instances: RefCell<FxHashSet<Rc<Instance>>>,
    pub(crate) bases: Memo<*const Instance, Rc<[Ty]>>,
    pub(crate) specializations: Memo<*const Instance, Rc<[SymbolRef]>>,
    pub(crate) declared_types: Memo<OutlineTerm, Ty>,
}

impl HeaderCache {
    /// Itself if it holds for a file of `language` that sees `visible`, or else an empty one.
    pub(crate) fn for_file(self: Rc<Self>, language: Language, visible: &RoaringBitmap) -> Rc<Self> {
        let agrees = self.assumed.borrow().iter().all(|(&slot, &was_seen)| visible.contains(slot) == was_seen);
        let holds = self.language == Some(language) && !self.is_incomplete.get();
        if holds && agrees { self } else { Rc::new(Self { language: Some(language), ..Self::default() }) }
    }
}

/// The file from which names are looked up.
#[derive(Default)]
pub(crate) struct Viewpoint {
    /// `None` for the file that is being resolved.
    header: Option<Slot>,
    included: OnceCell<Arc<RoaringBitmap>>,
    /// By name.
    pub(crate) members: Memo<Box<str>, Vec<Members>>,
    pub(crate) nominated: Memo<Arc<str>, Rc<[Nominated]>>,
}

impl<'p> Context<'p> {
    pub(crate) fn viewpoint(&self, site: &TermSite) -> Rc<Viewpoint> {
        let slot = site.source.slot;
        let is_private = site.unit.is_some() || (slot == self.file.source.slot && self.file.is_translation_unit);
        if is_private || !self.rules.semantics().has_headers {
            return self.cache.viewpoint.clone();
        }
        memo(&self.headers.viewpoints, slot, || Rc::new(Viewpoint { header: Some(slot), ..Viewpoint::default() }))
    }

    fn included_by<'a>(&'a self, from: &'a Viewpoint) -> &'a RoaringBitmap {
        from.header.map_or(&self.file.visible, |slot| from.included.get_or_init(|| self.facts.include_closure(slot)))
    }

    /// The files that may make a declaration and that `from` includes: its own first, and each read only when reached.
    pub(crate) fn sources_seen(
        &self,
        from: &Viewpoint,
        declared: Declared,
    ) -> impl Iterator<Item = SourceFile> + use<'_, 'p> {
        let mut slots = Vec::from_iter(&*self.facts.shared_declaring(declared) & self.included_by(from));
        slots.sort_by_key(|&slot| slot != from.header.unwrap_or(self.file.source.slot));
        slots.into_iter().map(|slot| self.source_at(slot))
    }

    /// The files that may make a declaration and that a header sees only by grace of its includer.
    pub(crate) fn sources_from_includer(&self, from: &Viewpoint, declared: Declared) -> Vec<SourceFile> {
        if from.header.is_none() {
            return Vec::new();
        }
        let others = &*self.facts.shared_declaring(declared) - self.included_by(from);
        others.iter().filter(|&slot| self.includer_sees(slot)).map(|slot| self.source_at(slot)).collect()
    }

    /// Whether this file sees another, for an answer that later files may be given.
    pub(crate) fn includer_sees(&self, slot: Slot) -> bool {
        memo(&self.headers.assumed, slot, || self.file.visible.contains(slot))
    }

    pub(crate) fn source_at(&self, slot: Slot) -> SourceFile {
        memo(&self.headers.sources, slot, || self.facts.source(slot))
    }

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
