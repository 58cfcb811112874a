//! One file as it is being resolved, and the small types that every step passes around.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{SymbolId, TermId};
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::expansion::ExpandedCode;
use super::headers::{HeaderCache, Viewpoint};
use super::occurrences::{FileNames, OpenUnit};
use super::outline::{SourceFile, SymbolRef};
use super::rules::Rules;
use super::snapshot::SnapshotFacts;
use super::types::{Instance, Ty};

const DEEPEST_EVALUATION: u32 = 80;
/// The budget for resolving one name. Names in real code take a few hundred steps.
const STEPS_PER_NAME: u32 = 50_000;

pub(crate) type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// Returns the cached value, or computes and caches it. `compute` may use the same memo.
pub(crate) fn memo<K: std::hash::Hash + Eq, V: Clone>(memo: &Memo<K, V>, key: K, compute: impl FnOnce() -> V) -> V {
    if let Some(value) = memo.borrow().get(&key) {
        return value.clone();
    }
    let value = compute();
    memo.borrow_mut().insert(key, value.clone());
    value
}

/// The state for resolving names in one file: what the file can see, and the results cached so far.
pub(crate) struct Context<'p> {
    pub(crate) facts: &'p SnapshotFacts<'p>,
    /// The rules of the file's language.
    pub(crate) rules: &'static dyn Rules,
    pub(crate) file: OpenFile<'p>,
    pub(crate) cache: FileCache,
    pub(crate) headers: Rc<HeaderCache>,
    pub(crate) budget: StepBudget,
    /// The line of the name that is being resolved.
    pub(crate) line: Cell<u32>,
}

/// What is stored about the file.
pub(crate) struct OpenFile<'p> {
    pub(crate) source: SourceFile,
    pub(crate) names: FileNames<'p>,
    pub(crate) is_translation_unit: bool,
    /// The file and all that it includes or imports.
    pub(crate) visible: Arc<RoaringBitmap>,
}

/// Cached results that are valid for this file only, unlike those in [`HeaderCache`].
#[derive(Default)]
pub(crate) struct FileCache {
    pub(crate) viewpoint: Rc<Viewpoint>,
    pub(super) familiarity: Memo<SymbolRef, (bool, u64, u64)>,
    /// The types of terms, by unit and term.
    pub(super) values: Memo<(usize, TermId), Ty>,
    of_rules: OnceCell<Box<dyn Any>>,
}

impl FileCache {
    /// The private cache of the file's [`Rules`]. A family must always ask for the same `T`, or this panics.
    pub(crate) fn of_rules<T: Any + Default>(&self) -> &T {
        self.of_rules.get_or_init(|| Box::new(T::default())).downcast_ref().expect("a family has one type of cache")
    }
}

/// Limits the recursion depth and the steps spent on one name, since declarations can be cyclic and templates can
/// instantiate without end.
#[derive(Default)]
pub(crate) struct StepBudget {
    depth: Cell<u32>,
    steps: Cell<u32>,
}

impl StepBudget {
    /// Refills the budget for the next name.
    pub(crate) fn reset(&self) {
        self.steps.set(0);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.depth.get() >= DEEPEST_EVALUATION || self.steps.get() >= STEPS_PER_NAME
    }
}

/// The part of a declaration that a name is in, which decides the scope where its lookup starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LookupStart {
    /// The symbol's whole scope is searched.
    Inside,
    /// The name is in the base list or the template arguments, so the symbol's members are not searched.
    Bases,
    /// The name is the qualifier, as `A` in `void A::f()`, so neither the members nor the scope `A` is searched.
    Qualifier,
}

/// The environment in which a term (a stored type or expression) is evaluated.
#[derive(Clone)]
pub(crate) struct TermSite<'a> {
    pub(crate) source: &'a SourceFile,
    /// The unit that holds the term; `None` if the file's outline holds it.
    pub(crate) unit: Option<&'a OpenUnit>,
    pub(crate) scope: Option<SymbolId>,
    pub(crate) start: LookupStart,
    /// Binds the template parameters in scope to their arguments.
    pub(crate) instance: Option<Rc<Instance>>,
}

impl<'a> TermSite<'a> {
    pub(crate) fn of(symbol: &'a SymbolRef, instance: Option<Rc<Instance>>) -> Self {
        Self { source: &symbol.source, unit: None, scope: Some(symbol.id), start: LookupStart::Inside, instance }
    }
}

/// A symbol, with the instance of the class that it was found in.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) symbol: SymbolRef,
    pub(crate) owner: Option<Rc<Instance>>,
}

impl From<SymbolRef> for Candidate {
    fn from(symbol: SymbolRef) -> Self {
        Self { symbol, owner: None }
    }
}

impl<'p> Context<'p> {
    pub(crate) fn new(facts: &'p SnapshotFacts, slot: Slot) -> Self {
        Self::with_headers(Rc::default(), facts, slot)
    }

    /// As [`Context::new`], but reuses another file's header cache if it is valid for this file.
    pub(crate) fn with_headers(headers: Rc<HeaderCache>, facts: &'p SnapshotFacts, slot: Slot) -> Self {
        let (rules, language) = (facts.rules(slot), facts.view().file(slot).language);
        let file = OpenFile {
            visible: rules.visible_files(facts, slot),
            source: facts.source(slot),
            names: FileNames::new(facts, slot),
            is_translation_unit: facts.is_translation_unit(slot),
        };
        let headers =
            if rules.semantics().has_headers { headers.for_file(language, &file.visible) } else { Rc::default() };
        let (cache, budget) = Default::default();
        Self { facts, rules, file, cache, headers, budget, line: Cell::new(u32::MAX) }
    }

    /// The context of one declaration of a file, with its macros expanded.
    pub(crate) fn expanded(facts: &'p SnapshotFacts, code: &Rc<ExpandedCode>) -> Self {
        let mut context = Self::new(facts, code.source.slot);
        context.file.source = code.source.clone();
        context.file.names.replace_with(code.clone());
        context
    }

    /// The context of a file that is compiled as a part of `includer`, and so sees all that that sees.
    pub(crate) fn included_in(facts: &'p SnapshotFacts, slot: Slot, includer: Slot) -> Self {
        let mut context = Self::new(facts, slot);
        context.file.visible = facts.include_closure(includer);
        context
    }

    /// The environment of the terms in one of this file's units.
    pub(crate) fn site_in<'a>(&'a self, unit: &'a OpenUnit) -> TermSite<'a> {
        let source = &self.file.source;
        let scope = unit.scope.or_else(|| source.namespace_opened_at(self.line.get()));
        TermSite { source, unit: Some(unit), scope, start: LookupStart::Inside, instance: None }
    }

    /// Runs one recursive step and charges it to the budget, or returns `T::default()` if the budget is spent. Any
    /// recursion that has no other bound must go through here.
    pub(crate) fn within_budget<T: Default>(&self, step: impl FnOnce() -> T) -> T {
        let StepBudget { depth, steps } = &self.budget;
        if self.budget.is_spent() {
            self.headers.is_incomplete.update(|already| already || steps.get() >= STEPS_PER_NAME);
            return T::default();
        }
        steps.update(|steps| steps + 1);
        depth.update(|depth| depth + 1);
        let value = step();
        depth.update(|depth| depth - 1);
        value
    }

    /// The files visible from this one that the index lists under `declared`.
    pub(crate) fn visible_sources(&self, declared: Declared) -> impl Iterator<Item = SourceFile> + use<'_, 'p> {
        self.sources_seen(&self.cache.viewpoint, declared)
    }
}
