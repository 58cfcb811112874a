//! The crate's public API. Each method runs one query against one snapshot.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use refscope_store::{Cache, Condition, Declared, Field, Result, Slot, SnapshotKey, View};
use refscope_syntax::{Include, Position};
use roaring::RoaringBitmap;

use crate::BlindSpot;
use crate::engine::{Context, Meaning, SharedCaches, SnapshotCache, SnapshotFacts, last_name, signature};
use crate::neighbours::{self, Neighbourhood};
use crate::questions::{FileUses, unmarked_keys};
use crate::{
    Answer, Base, Calls, Certainty, ClassMembers, Deadline, Description, Entity, Error, MacroExpansion, Place,
    References,
};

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

fn reach_key(view: &View, reach: &[Slot]) -> ReachKey {
    reach.iter().map(|&first| view.snapshot_key(first)).collect()
}

/// A snapshot, and then those of the projects that it uses.
type ReachKey = Vec<SnapshotKey>;

struct Caches {
    shared: SharedCaches,
    snapshots: Cache<ReachKey, Arc<SnapshotCache>>,
    /// The complete list of the references to some entities in one project.
    references: Cache<(ReachKey, Vec<Entity>), Arc<References>>,
    /// The projects that a snapshot uses directly, for the readers of one neighbourhood.
    providers: Cache<(u64, SnapshotKey), Arc<[Slot]>>,
}

/// Resolves names, and owns the caches that queries share. One resolver serves every view of a data directory.
pub struct Resolver {
    caches: Arc<Caches>,
    /// With its fingerprint. Without one, each project stands alone.
    neighbourhood: Option<(Neighbourhood, OnceLock<u64>)>,
}

impl Default for Resolver {
    fn default() -> Self {
        let caches = Caches {
            shared: SharedCaches::default(),
            snapshots: Cache::new(96, |snapshot| snapshot.weight()),
            references: Cache::new(4, |references| size_of_val(&references.rows[..])),
            providers: Cache::new(4, |providers| size_of_val(&providers[..])),
        };
        Self { caches: Arc::new(caches), neighbourhood: None }
    }
}

/// What a file meets if it may declare a name, in any scope, whether or not one word of its text spells it.
pub fn condition_for_declaring(name: &str) -> Condition {
    let own = last_name(name);
    let spelt = [Declared::Anywhere(own), Declared::ForwardAnywhere(own), Declared::Macro(own), Declared::PastedRecord];
    Condition::Any([unmarked_keys(name, Condition::declaring), spelt.map(Condition::declaring).into()].concat())
}

impl Resolver {
    /// A resolver with the same caches that follows imports from one project into another. It is for one view.
    pub fn among(&self, neighbourhood: Neighbourhood) -> Self {
        Self { caches: self.caches.clone(), neighbourhood: Some((neighbourhood, OnceLock::new())) }
    }

    /// The snapshot that holds `slot`, and then the projects that names in it are looked up in, each by its first slot.
    pub fn reach(&self, view: &View, slot: Slot) -> Result<Vec<Slot>> {
        let home = view.snapshot_of(slot).slots.start;
        let Some((neighbourhood, fingerprint)) = &self.neighbourhood else { return Ok(vec![home]) };
        if neighbourhood.projects(view).all(|other| other.project == view.snapshot_of(slot).project) {
            return Ok(vec![home]);
        }
        let fingerprint = *fingerprint.get_or_init(|| neighbourhood.fingerprint(view));
        let mut reach = neighbours::reach(home, |project| {
            let find =
                || self.within_reach(view, &[project], |own| neighbourhood.providers(view, own).into_iter().collect());
            self.caches.providers.try_get_with(&(fingerprint, view.snapshot_key(project)), find)
        })?;
        // A branch that is used by what it uses would meet its project's default revision.
        reach.retain(|&other| other == home || view.snapshot_of(other).project != view.snapshot_of(home).project);
        Ok(reach)
    }

    /// Runs `work` on the snapshot that holds `slot`.
    pub(crate) fn within<T>(&self, view: &Arc<View>, slot: Slot, work: impl FnOnce(&SnapshotFacts) -> T) -> Result<T> {
        self.within_reach(view, &self.reach(view, slot)?, work)
    }

    fn within_reach<T>(&self, view: &View, reach: &[Slot], work: impl FnOnce(&SnapshotFacts) -> T) -> Result<T> {
        let view = &view.focused_on(&reach.iter().collect());
        let make = || {
            let mut files = RoaringBitmap::new();
            reach.iter().for_each(|&first| _ = files.insert_range(view.snapshot_of(first).slots.clone()));
            Arc::new(SnapshotCache::new(view, view.snapshot_of(reach[0]).slots.clone(), files))
        };
        let cache = self.caches.snapshots.get_with(&reach_key(view, reach), make);
        let facts = SnapshotFacts::new(view, cache, &self.caches.shared, crate::rules::of);
        let value = work(&facts);
        facts.finish(value)
    }

    /// The reach of each project that can refer to `entities`: first their own, and then of those that use it and have
    /// one of their names.
    fn users(&self, view: &Arc<View>, entities: &[Entity]) -> Result<Vec<Vec<Slot>>> {
        let own = self.reach(view, entities[0].place().slot)?;
        let is_shared = !entities[0].kind.is_local() && view.snapshot_of(own[0]).revision.is_empty();
        let (home, mut users) = (own[0], vec![own]);
        let Some((neighbourhood, _)) = self.neighbourhood.as_ref().filter(|_| is_shared) else { return Ok(users) };
        if neighbourhood.projects(view).nth(1).is_none() {
            return Ok(users);
        }
        let names = self.within_reach(view, &users[0], |facts| facts.names_in_other_projects(entities))?;
        let mut naming = neighbourhood.possible_users(view);
        if let Some(names) = &names {
            let (users, mut frames) = (view.focused_on(&naming), RoaringBitmap::new());
            for name in names {
                frames |= users.frames_with(Field::Refs, name)?;
            }
            naming &= users.slots_of(&frames);
        }
        let others = neighbourhood
            .projects(view)
            .filter(|own| own.slots.start != home && naming.range(own.slots.clone()).next().is_some());
        for other in others {
            users.extend(Some(self.reach(view, other.slots.start)?).filter(|reach| reach.contains(&home)));
        }
        Ok(users)
    }

    /// What `find` gives in each of those projects, without repeats.
    fn in_users(
        &self,
        view: &Arc<View>,
        entity: &Entity,
        find: impl Fn(&SnapshotFacts) -> Vec<Entity>,
    ) -> Result<Vec<Entity>> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for reach in self.users(view, std::slice::from_ref(entity))? {
            found.extend(self.within_reach(view, &reach, &find)?.into_iter().filter(|own| seen.insert(own.place())));
        }
        Ok(found)
    }

    /// What each name in these files of one snapshot means, other than the locals.
    pub fn uses_in(&self, view: &Arc<View>, files: &[Slot]) -> Result<Vec<FileUses>> {
        files.first().map_or(Ok(Vec::new()), |&first| self.within(view, first, |facts| facts.uses_in(files)))
    }

    /// Resolves the name that covers `position`; `None` if there is no name there.
    pub fn answer(&self, view: &Arc<View>, slot: Slot, position: Position) -> Result<Option<Answer>> {
        self.within(view, slot, |facts| {
            let context = Context::new(facts, slot);
            let (name, place, meaning, constructor) = match context.file.names.at(position) {
                Some(name) => {
                    let (meaning, constructor) = (context.meaning_of(name).0, context.constructor_at(name));
                    match constructor.filter(|own| !own.targets.is_empty()) {
                        // `new Box(1)` is a call. In C++ the same words may declare a variable too.
                        Some(called) if !context.rules.semantics().has_headers => {
                            (name.text.to_owned(), name.place, called, None)
                        }
                        constructor => (name.text.to_owned(), name.place, meaning, constructor),
                    }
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
        self.within_reach(view, &[view.snapshot_of(slot).slots.start], |facts| facts.entities_named(name, deadline))?
    }

    /// As [`Self::entities_named`], with the members that a class inherits and the names that a build generates.
    pub fn entities_reached_by(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        deadline: &dyn Deadline,
    ) -> Result<Vec<Entity>, Error> {
        self.within_reach(view, &[view.snapshot_of(slot).slots.start], |facts| {
            facts.entities_reached_by(slot, name, deadline)
        })?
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
        self.within_reach(view, &[view.snapshot_of(slot).slots.start], |facts| {
            facts.entities_in_any_scope(name, deadline)
        })?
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
        let mut lists = Vec::new();
        for reach in if entities.is_empty() { Vec::new() } else { self.users(view, entities)? } {
            let key = (reach_key(view, &reach), entities.to_vec());
            let find = || self.within_reach(view, &reach, |facts| Arc::new(facts.references(entities, deadline)));
            let list = self.caches.references.get(&key).map_or_else(find, Ok)?;
            if list.unread_files == 0 {
                self.caches.references.insert(key, list.clone());
            }
            lists.push(list);
        }
        let is_too_wide = self.neighbourhood.as_ref().is_some_and(|(own, _)| own.is_too_wide(view));
        if is_too_wide && entities.iter().any(|entity| !entity.kind.is_local()) {
            lists.push(Arc::new(References { blind_spots: vec![BlindSpot::UnnamedProjects], ..References::default() }));
        }
        Ok(if lists.len() == 1 { lists.remove(0) } else { Arc::new(References::joined(&lists)) })
    }

    /// At least `rows` of those references, from the files that come first in their own project. `None` if the whole list
    /// is at hand, or would not take much longer.
    pub fn first_references(
        &self,
        view: &Arc<View>,
        entities: &[Entity],
        rows: usize,
        deadline: &dyn Deadline,
    ) -> Result<Option<References>> {
        let Some(first) = entities.first() else { return Ok(None) };
        let reach = self.reach(view, first.place().slot)?;
        if self.caches.references.get(&(reach_key(view, &reach), entities.to_vec())).is_some() {
            return Ok(None);
        }
        self.within_reach(view, &reach, |facts| facts.first_references(entities, rows, deadline))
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
        let mut callers = self.by_project(view, references, |facts, own| facts.callers(own))?;
        callers.sort_by_key(|calls| calls.is_undecided);
        Ok(callers)
    }

    /// What `find` makes of each project's part of a list.
    pub(crate) fn by_project<T>(
        &self,
        view: &Arc<View>,
        references: &References,
        find: impl Fn(&SnapshotFacts, &References) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for snapshot in view.snapshots_holding(&references.rows.iter().map(|row| row.place.slot).collect()) {
            let own = references.in_files(|slot| snapshot.slots.contains(&slot));
            found.extend(self.within(view, snapshot.slots.start, |facts| find(facts, &own))?);
        }
        Ok(found)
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
        self.in_users(view, class, |facts| facts.derived(class))
    }

    /// The members of a class and then those of each base, nearest first.
    pub fn members(&self, view: &Arc<View>, class: &Entity) -> Result<Vec<ClassMembers>> {
        self.within(view, class.place().slot, |facts| facts.members(class))
    }

    /// Whether a function is a method that a derived class can override.
    pub fn can_be_overridden(&self, view: &Arc<View>, function: &Entity) -> Result<bool> {
        self.within(view, function.place().slot, |facts| facts.can_be_overridden(function))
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
        self.in_users(view, method, |facts| facts.overrides(method))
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
