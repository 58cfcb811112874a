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

use super::lookup::Nominated;
use super::types::{Instance, Ty};
use super::{Context, Memo, Site, Start, memo};
use crate::resolve::declarations::{Source, Sym};

/// A term of a symbol, in the instance at this address.
type OutlineTerm = (Sym, TermId, Start, Option<*const Instance>);

/// A namespace, and what it has of one name.
type Members = (Box<str>, Rc<[Sym]>);

#[derive(Default)]
pub(in crate::resolve) struct Shared {
    language: Option<Language>,
    /// Whether the includers so far could see each file that a header needed and did not include.
    assumed: Memo<Slot, bool>,
    /// Set when a name ran out of steps, and so may have left half an answer.
    pub(super) is_spoilt: Cell<bool>,
    pub(super) sources: Memo<Slot, Source>,
    viewpoints: Memo<Slot, Rc<Viewpoint>>,
    pub(super) definitions: Memo<Sym, Sym>,
    /// Each once, so that its address can stand for it.
    instances: RefCell<FxHashSet<Rc<Instance>>>,
    pub(super) bases: Memo<*const Instance, Rc<[Ty]>>,
    pub(super) specializations: Memo<*const Instance, Rc<[Sym]>>,
    pub(super) declared_types: Memo<OutlineTerm, Ty>,
}

impl Shared {
    /// Itself if it holds for a file of `language` that sees `visible`, or else an empty one.
    pub(super) fn for_file(self: Rc<Self>, language: Language, visible: &RoaringBitmap) -> Rc<Self> {
        let agrees = self.assumed.borrow().iter().all(|(&slot, &was_seen)| visible.contains(slot) == was_seen);
        let holds = self.language == Some(language) && Context::is_c_language(language) && !self.is_spoilt.get();
        if holds && agrees { self } else { Rc::new(Self { language: Some(language), ..Self::default() }) }
    }
}

/// The file from which names are looked up.
#[derive(Default)]
pub(super) struct Viewpoint {
    /// `None` for the file that is being resolved.
    header: Option<Slot>,
    included: OnceCell<Arc<RoaringBitmap>>,
    /// By name.
    pub(super) members: Memo<Box<str>, Vec<Members>>,
    pub(super) nominated: Memo<Arc<str>, Rc<[Nominated]>>,
}

impl<'p> Context<'p> {
    pub(super) fn viewpoint(&self, site: &Site) -> Rc<Viewpoint> {
        let slot = site.source.slot;
        let is_private = site.unit.is_some() || (slot == self.source.slot && self.is_translation_unit);
        if is_private || !self.is_c_family() {
            return self.own_viewpoint.clone();
        }
        memo(&self.shared.viewpoints, slot, || Rc::new(Viewpoint { header: Some(slot), ..Viewpoint::default() }))
    }

    fn included_by<'a>(&'a self, from: &'a Viewpoint) -> &'a RoaringBitmap {
        from.header.map_or(&self.visible, |slot| from.included.get_or_init(|| self.project.include_closure(slot)))
    }

    /// The files that may make a declaration and that `from` includes: its own first, and each read only when reached.
    pub(super) fn sources_seen(
        &self,
        from: &Viewpoint,
        declared: Declared,
    ) -> impl Iterator<Item = Source> + use<'_, 'p> {
        let mut slots = Vec::from_iter(&*self.project.shared_declaring(declared) & self.included_by(from));
        slots.sort_by_key(|&slot| slot != from.header.unwrap_or(self.source.slot));
        slots.into_iter().map(|slot| self.source_at(slot))
    }

    /// The files that may make a declaration and that a header sees only by grace of its includer.
    pub(super) fn sources_lent(&self, from: &Viewpoint, declared: Declared) -> Vec<Source> {
        if from.header.is_none() {
            return Vec::new();
        }
        let others = &*self.project.shared_declaring(declared) - self.included_by(from);
        others.iter().filter(|&slot| self.includer_sees(slot)).map(|slot| self.source_at(slot)).collect()
    }

    /// Whether this file sees another, for an answer that later files may be given.
    pub(super) fn includer_sees(&self, slot: Slot) -> bool {
        memo(&self.shared.assumed, slot, || self.visible.contains(slot))
    }

    pub(super) fn source_at(&self, slot: Slot) -> Source {
        memo(&self.shared.sources, slot, || self.project.source(slot))
    }

    pub(super) fn instance(&self, symbol: &Sym, arguments: Vec<Ty>, outer: Option<Rc<Instance>>) -> Rc<Instance> {
        let instance = Instance { symbol: symbol.clone(), arguments, outer };
        let mut known = self.shared.instances.borrow_mut();
        known.get(&instance).cloned().unwrap_or_else(|| {
            let instance = Rc::new(instance);
            known.insert(instance.clone());
            instance
        })
    }
}
