//! The rules of C and C++, applied to what one file can see. Other languages use the part that they share.
//!
//! The rules follow the compiler where the stored facts allow, and mark each step that is a guess. Facts may be
//! cyclic or endless, so every recursion goes through [`Context::deeper`].

mod entities;
mod evaluate;
mod lookup;
mod macros;
mod members;
mod modules;
mod names;
mod namesakes;
mod occurrence;
mod overloads;
mod records;
mod shared;
mod standard;
mod templates;
mod types;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Expansion, Kind, Language, Linkage, SymbolId, TermId};

use super::declarations::{Source, Sym};
use super::occurrences::{Occurrences, OpenUnit};
use super::project::Project;
use super::{Certainty, Entity, Place};
use shared::{Shared, Viewpoint};
use types::{Instance, Ty};

const DEEPEST_EVALUATION: u32 = 80;
/// Real names take a few hundred.
const STEPS_PER_NAME: u32 = 50_000;

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// Computes a value once. `compute` may use the same memo.
fn memo<K: std::hash::Hash + Eq, V: Clone>(memo: &Memo<K, V>, key: K, compute: impl FnOnce() -> V) -> V {
    if let Some(value) = memo.borrow().get(&key) {
        return value.clone();
    }
    let value = compute();
    memo.borrow_mut().insert(key, value.clone());
    value
}

/// One file as a compiler would see it, with what has been worked out about it so far.
pub(super) struct Context<'p> {
    pub(super) project: &'p Project<'p>,
    pub(super) source: Source,
    pub(super) occurrences: Occurrences<'p>,
    language: Language,
    is_translation_unit: bool,
    /// The file and all that it includes or imports.
    visible: Arc<RoaringBitmap>,
    /// The line of the name that is being resolved.
    line: Cell<u32>,
    depth: Cell<u32>,
    steps_left: Cell<u32>,
    pub(super) shared: Rc<Shared>,
    own_viewpoint: Rc<Viewpoint>,
    macro_calls: Memo<String, Rc<[(Source, Expansion)]>>,
    familiarity: Memo<Sym, (bool, u64, u64)>,
    /// By the importing file and the module as it is written.
    modules: Memo<(Slot, String), Rc<[Slot]>>,
    opened_modules: Memo<Slot, Rc<[Rc<[Slot]>]>>,
    records: Memo<String, Option<Sym>>,
    /// By unit and term.
    values: Memo<(usize, TermId), Ty>,
}

/// How much of a symbol is in scope for a name in its declaration.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    /// All of it.
    Inside,
    /// Not its members: the name is among its bases.
    Bases,
    /// Nor the scope that it is qualified by: the name is that qualifier.
    Qualifier,
}

/// Where a term stands.
#[derive(Clone)]
struct Site<'a> {
    source: &'a Source,
    /// Without a unit, the term is the outline's.
    unit: Option<&'a OpenUnit>,
    scope: Option<SymbolId>,
    start: Start,
    /// What the template parameters in scope stand for.
    instance: Option<Rc<Instance>>,
}

impl<'a> Site<'a> {
    fn of(symbol: &'a Sym, instance: Option<Rc<Instance>>) -> Self {
        Self { source: &symbol.source, unit: None, scope: Some(symbol.id), start: Start::Inside, instance }
    }
}

/// A symbol, with the instance of the class that it was found in.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) symbol: Sym,
    owner: Option<Rc<Instance>>,
}

impl From<Sym> for Found {
    fn from(symbol: Sym) -> Self {
        Self { symbol, owner: None }
    }
}

/// Something that a name may mean.
#[derive(Clone)]
pub(super) enum Target {
    Symbol(Found),
    /// What no outline lists: a local, or the product of a macro or a generator.
    Made(Entity),
}

impl Target {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Symbol(found) => found.symbol.kind,
            Self::Made(entity) => entity.kind,
        }
    }

    pub(super) fn place(&self) -> Place {
        match self {
            Self::Symbol(found) => found.symbol.place(),
            Self::Made(entity) => entity.place(),
        }
    }
}

/// What a name means, before its targets are completed to entities.
#[derive(Clone)]
pub(super) struct Meaning {
    pub(super) certainty: Certainty,
    /// Best first.
    pub(super) targets: Vec<Target>,
    /// Whether it is known to be declared outside the indexed source.
    pub(super) is_outside: bool,
    /// The files that declare the name too, and were too many to read.
    pub(super) unread: Vec<Slot>,
}

impl Meaning {
    pub(super) fn new(certainty: Certainty, targets: impl IntoIterator<Item = Target>) -> Self {
        let targets: Vec<Target> = targets.into_iter().collect();
        let certainty = if targets.is_empty() { Certainty::Name } else { certainty };
        Self { certainty, targets, is_outside: false, unread: Vec::new() }
    }

    pub(super) fn of_symbols(certainty: Certainty, symbols: impl IntoIterator<Item = impl Into<Found>>) -> Self {
        Self::new(certainty, symbols.into_iter().map(|symbol| Target::Symbol(symbol.into())))
    }

    pub(super) fn unknown() -> Self {
        Self::new(Certainty::Name, [])
    }

    pub(super) fn at_most(self, certainty: Certainty) -> Self {
        Self { certainty: self.certainty.min(certainty), ..self }
    }

    pub(super) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.targets.is_empty() && !self.is_outside { other() } else { self }
    }
}

impl<'p> Context<'p> {
    pub(super) fn new(project: &'p Project, slot: Slot) -> Self {
        Self::following(Rc::default(), project, slot)
    }

    /// As [`Context::new`], with what the context of another file has worked out.
    pub(super) fn following(shared: Rc<Shared>, project: &'p Project, slot: Slot) -> Self {
        let (language, visible) = (project.view().file(slot).language, project.visible_from(slot));
        Self {
            project,
            source: project.source(slot),
            occurrences: Occurrences::new(project, slot),
            shared: shared.for_file(language, &visible),
            own_viewpoint: Rc::default(),
            visible,
            language,
            is_translation_unit: project.is_translation_unit(slot),
            line: Cell::new(u32::MAX),
            depth: Cell::new(0),
            steps_left: Cell::new(STEPS_PER_NAME),
            macro_calls: Memo::default(),
            familiarity: Memo::default(),
            modules: Memo::default(),
            opened_modules: Memo::default(),
            records: Memo::default(),
            values: Memo::default(),
        }
    }

    pub(super) fn is_c_language(language: Language) -> bool {
        language == Language::C || language == Language::CPP
    }

    fn is_c_family(&self) -> bool {
        Self::is_c_language(self.language)
    }

    /// Such languages also let a method name its class's members without `this`.
    fn has_overloads(&self) -> bool {
        matches!(self.language.linkage(), Linkage::Includes | Linkage::Packages)
    }

    fn is_exhausted(&self) -> bool {
        self.depth.get() >= DEEPEST_EVALUATION || self.steps_left.get() == 0
    }

    /// Takes one step of a recursion, or gives up with the empty value.
    fn deeper<T: Default>(&self, step: impl FnOnce() -> T) -> T {
        if self.is_exhausted() {
            self.shared.is_spoilt.update(|is_spoilt| is_spoilt || self.steps_left.get() == 0);
            return T::default();
        }
        self.steps_left.update(|left| left - 1);
        self.depth.update(|depth| depth + 1);
        let value = step();
        self.depth.update(|depth| depth - 1);
        value
    }

    /// Starts on another name.
    fn refuel(&self) {
        self.steps_left.set(STEPS_PER_NAME);
    }

    /// The files that may make a declaration and that this one sees.
    fn visible_sources(&self, declared: Declared) -> impl Iterator<Item = Source> + use<'_, 'p> {
        self.sources_seen(&self.own_viewpoint, declared)
    }
}
