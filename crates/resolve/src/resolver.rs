//! The crate's public API. Each method runs one query against one snapshot.

use std::collections::BTreeSet;
use std::sync::Arc;

use refscope_store::{Cache, Result, Slot, SnapshotKey, View};
use refscope_syntax::{Include, Position};
use roaring::RoaringBitmap;

use crate::engine::{Context, Meaning, SharedCaches, SnapshotCache, SnapshotFacts, signature};
use crate::questions::unmarked_keys;
use crate::{Answer, Base, Calls, Certainty, Deadline, Description, Entity, Error, MacroExpansion, Place, References};

const MOST_CANDIDATES: usize = 20;

/// The entities to show for a meaning, and whether there are more.
fn entities(context: &Context, meaning: &Meaning) -> (Vec<Entity>, bool) {
    let shown = if meaning.certainty == Certainty::Exact { 1 } else { MOST_CANDIDATES };
    let mut entities: Vec<Entity> = Vec::new();
    for target in &meaning.targets {
        let is_it = |known: &Entity| {
            known.name == target.name() && known.locations.iter().any(|own| own.place == target.place())
        };
        match entities.iter().any(is_it) {
            true => {}
            false if entities.len() == shown => return (entities, shown > 1),
            false => entities.push(context.entity(target)),
        }
    }
    (entities, shown > 1 && !meaning.unread.is_empty())
}

/// Resolves names, and owns the caches that queries share. One resolver serves every view of a data directory.
pub struct Resolver {
    shared: SharedCaches,
    snapshots: Cache<SnapshotKey, Arc<SnapshotCache>>,
    /// Complete reference lists, keyed by the snapshot and the entities searched for.
    references: Cache<(SnapshotKey, Vec<Entity>), Arc<References>>,
}

impl Default for Resolver {
    fn default() -> Self {
        Self {
            shared: SharedCaches::default(),
            snapshots: Cache::new(96, |snapshot| snapshot.weight()),
            references: Cache::new(4, |references| size_of_val(&references.rows[..])),
        }
    }
}

impl Resolver {
    /// Runs `work` on the snapshot that holds `slot`.
    fn within<T>(&self, view: &Arc<View>, slot: Slot, work: impl FnOnce(&SnapshotFacts) -> T) -> Result<T> {
        let slots = view.snapshot_of(slot).slots.clone();
        let view = &view.focused_on(&RoaringBitmap::from([slot]));
        let cache = self.snapshots.get_with(&view.snapshot_key(slot), || Arc::new(SnapshotCache::new(view, slots)));
        let facts = SnapshotFacts::new(view, cache, &self.shared, crate::rules::of);
        let value = work(&facts);
        facts.finish(value)
    }

    /// Resolves the name that covers `position`; `None` if there is no name there.
    pub fn answer(&self, view: &Arc<View>, slot: Slot, position: Position) -> Result<Option<Answer>> {
        self.within(view, slot, |facts| {
            let context = Context::new(facts, slot);
            let (name, place, meaning, constructor) = match context.file.names.at(position) {
                Some(name) => {
                    (name.text.to_owned(), name.place, context.meaning_of(name).0, context.constructor_at(name))
                }
                None => {
                    let (name, position, meaning) = context.unspelt_meaning_at(position)?;
                    (name, Place { slot, position }, meaning, None)
                }
            };
            let (candidates, has_more) = entities(&context, &meaning);
            let constructors = constructor.map(|constructor| entities(&context, &constructor).0).unwrap_or_default();
            Some(Answer { name, place, certainty: meaning.certainty, candidates, has_more, constructors })
        })
    }

    /// What the macro that is called at `place` turns into; `None` if no macro is called there.
    pub fn expansion(&self, view: &Arc<View>, place: Place) -> Result<Option<MacroExpansion>> {
        self.within(view, place.slot, |facts| facts.macro_expansion(place))
    }

    /// An entity's signature and doc comment.
    pub fn describe(&self, view: &Arc<View>, entity: &Entity) -> Result<Description> {
        self.within(view, entity.place().slot, |facts| facts.describe(entity))
    }

    /// Every overload of a function, including itself.
    pub fn overloads(&self, view: &Arc<View>, function: &Entity) -> Result<Vec<Entity>> {
        self.within(view, function.place().slot, |facts| {
            let symbol = facts.symbol_at(function.place()).filter(|own| own.kind == refscope_syntax::Kind::Function);
            let overloads = symbol.map(|symbol| Context::new(facts, symbol.source.slot).overloads(&symbol));
            overloads.filter(|overloads| !overloads.is_empty()).unwrap_or_else(|| vec![function.clone()])
        })
    }

    /// The entities whose qualified names equal or end in `name`, in the snapshot that holds `slot`.
    pub fn entities_named(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        deadline: &dyn Deadline,
    ) -> Result<Vec<Entity>, Error> {
        self.within(view, slot, |facts| facts.entities_named(name, deadline))?
    }

    /// As [`Self::entities_named`], with the members that a class inherits and the names that a build generates.
    pub fn entities_reached_by(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        deadline: &dyn Deadline,
    ) -> Result<Vec<Entity>, Error> {
        self.within(view, slot, |facts| facts.entities_reached_by(slot, name, deadline))?
    }

    /// What tells a function from its other overloads, in any state of the source: its parameters' types, without
    /// their names. It is only for comparing.
    pub fn overload_key(&self, view: &Arc<View>, entity: &Entity) -> Result<String> {
        self.within(view, entity.place().slot, |facts| {
            let function = facts.symbol_at(entity.place()).filter(|own| own.kind == refscope_syntax::Kind::Function);
            function.map(|function| format!("{:?}", signature(&function))).unwrap_or_default()
        })
    }

    /// As [`Self::entities_named`], but a bare name is looked for in every scope. `None` if it is too common for that.
    pub fn namesakes(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        deadline: &dyn Deadline,
    ) -> Result<Option<Vec<Entity>>, Error> {
        self.within(view, slot, |facts| facts.entities_in_any_scope(name, deadline))?
    }

    /// The definitions in `files` that the text index has no word for: those of an operator or a destructor, and those
    /// that macros make. `name` may be qualified.
    pub fn unmarked_definitions(&self, view: &Arc<View>, files: &RoaringBitmap, name: &str) -> Result<Vec<Entity>> {
        let focused = view.focused_on(files);
        let holding =
            unmarked_keys(name, |key| focused.files_declaring(key)).into_iter().collect::<Result<Vec<_>>>()?;
        let snapshots = holding.into_iter().flatten().filter(|&slot| files.contains(slot));
        let snapshots: BTreeSet<Slot> = snapshots.map(|slot| view.snapshot_of(slot).slots.start).collect();
        let mut found = Vec::new();
        for slot in snapshots {
            found.extend(self.within(view, slot, |facts| facts.unmarked_definitions(name))?);
        }
        found.retain(|entity| files.contains(entity.place().slot));
        Ok(found)
    }

    /// The references to any of `entities`, which must share a snapshot. The list is partial if `deadline` expires.
    pub fn references(
        &self,
        view: &Arc<View>,
        entities: &[Entity],
        deadline: &dyn Deadline,
    ) -> Result<Arc<References>> {
        let Some(first) = entities.first() else { return Ok(Arc::default()) };
        let key = (view.snapshot_key(first.place().slot), entities.to_vec());
        if let Some(known) = self.references.get(&key) {
            return Ok(known);
        }
        let references = Arc::new(self.within(view, first.place().slot, |facts| facts.references(entities, deadline))?);
        if references.unread_files == 0 {
            self.references.insert(key, references.clone());
        }
        Ok(references)
    }

    /// As [`Self::references`], with the calls that may reach a method through the virtual methods that it overrides.
    pub fn call_sites(&self, view: &Arc<View>, functions: &[Entity], deadline: &dyn Deadline) -> Result<References> {
        let overridden = functions.iter().map(|own| self.overridden(view, own)).collect::<Result<Vec<_>>>()?.concat();
        let (own, inherited) =
            (self.references(view, functions, deadline)?, self.references(view, &overridden, deadline)?);
        Ok(SnapshotFacts::with_virtual_calls(&own, &inherited))
    }

    /// The functions that contain `references`.
    pub fn callers(&self, view: &Arc<View>, references: &References) -> Result<Vec<Calls>> {
        let Some(row) = references.rows.first() else { return Ok(Vec::new()) };
        self.within(view, row.place.slot, |facts| facts.callers(references))
    }

    /// The functions that a function's body calls.
    pub fn callees(&self, view: &Arc<View>, function: &Entity) -> Result<Vec<Calls>> {
        self.within(view, function.place().slot, |facts| facts.callees(function))
    }

    /// The direct bases of a class.
    pub fn bases(&self, view: &Arc<View>, class: &Entity) -> Result<Vec<Base>> {
        self.within(view, class.place().slot, |facts| facts.bases(class))
    }

    /// The classes that derive directly from a class.
    pub fn derived(&self, view: &Arc<View>, class: &Entity) -> Result<Vec<Entity>> {
        self.within(view, class.place().slot, |facts| facts.derived(class))
    }

    /// Whether a function is a member of a class.
    pub fn is_method(&self, view: &Arc<View>, function: &Entity) -> Result<bool> {
        self.within(view, function.place().slot, |facts| facts.in_class(function).is_some())
    }

    /// The virtual methods that a method overrides, nearest first.
    pub fn overridden(&self, view: &Arc<View>, method: &Entity) -> Result<Vec<Entity>> {
        self.within(view, method.place().slot, |facts| facts.overridden(method))
    }

    /// Every method that overrides a virtual one.
    pub fn overrides(&self, view: &Arc<View>, method: &Entity) -> Result<Vec<Entity>> {
        self.within(view, method.place().slot, |facts| facts.overrides(method))
    }

    /// The files that fit one of a file's includes or imports best.
    pub fn included(&self, view: &Arc<View>, slot: Slot, include: &Include) -> Result<Vec<Slot>> {
        self.within(view, slot, |facts| facts.included(slot, include))
    }

    /// Each file that includes this one, with the line.
    pub fn includers(&self, view: &Arc<View>, slot: Slot) -> Result<Vec<(Slot, u32)>> {
        self.within(view, slot, |facts| facts.includers(slot))
    }

    /// The source file of a header, or the header of a source file.
    pub fn counterpart(&self, view: &Arc<View>, slot: Slot) -> Result<Option<Slot>> {
        self.within(view, slot, |facts| facts.rules(slot).counterpart(facts, slot))
    }
}
