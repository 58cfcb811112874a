//! Says which declaration a name means, from the stored facts of one snapshot and with no build.
//!
//! Nothing is parsed again and nothing is resolved ahead: an answer reads the outlines that it needs. It never
//! leaves the snapshot of the file that was asked about, so it shows nothing of another project.

mod answer;
mod calls;
mod context;
mod declarations;
mod describe;
mod generated;
mod hierarchy;
mod includes;
mod occurrences;
mod project;
mod qualified;
mod references;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use roaring::RoaringBitmap;

use refscope_store::{Cache, DocumentId, Result, Slot, View};
use refscope_syntax::{Include, Position};

pub use answer::{Answer, Certainty, Entity, Location, Place};
pub use calls::Calls;
pub use describe::Description;
pub use hierarchy::Base;
pub use references::{Group, Reference, References};

use crate::{Budget, Occurrence, Occurrences, SearchError};
use context::Context;
use declarations::Declarations;
use project::{Library, Project};

const MOST_CANDIDATES: usize = 20;

/// A view by its address, which the cached value keeps in use, and a snapshot by its first slot.
type SnapshotKey = (usize, Slot);

/// Resolves names, and keeps what answers have in common. One serves every view of a data directory.
pub struct Resolver {
    declarations: Cache<Option<DocumentId>, Arc<Declarations>>,
    libraries: Cache<SnapshotKey, Arc<Library>>,
    /// By the id of the view.
    references: Cache<(String, Vec<Entity>), Arc<References>>,
}

impl Default for Resolver {
    fn default() -> Self {
        Self {
            declarations: Cache::new(20, |declarations| declarations.weight()),
            libraries: Cache::new(96, |library| library.weight()),
            references: Cache::new(4, |references| size_of_val(&references.rows[..])),
        }
    }
}

impl Resolver {
    /// Runs `work` on the snapshot that holds `slot`.
    fn within<T>(&self, view: &Arc<View>, slot: Slot, work: impl FnOnce(&Project) -> T) -> Result<T> {
        let slots = view.snapshot_of(slot).slots.clone();
        let key = (Arc::as_ptr(view) as usize, slots.start);
        let project = Project::new(self, view, self.libraries.get_with(&key, || Arc::new(Library::new(view, slots))));
        let value = work(&project);
        project.finish(value)
    }

    /// What the name that covers `position` means; `None` if no name stands there.
    pub fn answer(&self, view: &Arc<View>, slot: Slot, position: Position) -> Result<Option<Answer>> {
        self.within(view, slot, |project| {
            let context = Context::new(project, slot);
            let occurrence = context.occurrences.at(position)?;
            let meaning = context.meaning_of(occurrence).0;
            let shown = if meaning.certainty == Certainty::Exact { 1 } else { MOST_CANDIDATES };
            let mut targets = meaning.targets.iter();
            let mut candidates: Vec<Entity> = Vec::new();
            while let Some(target) = targets.next().filter(|_| candidates.len() < shown) {
                let is_listed = |known: &Entity| known.locations.iter().any(|own| own.place == target.place());
                if !candidates.iter().any(is_listed) {
                    candidates.push(context.entity(target));
                }
            }
            let is_cut = candidates.len() == shown && meaning.targets.len() > shown;
            let has_more = shown > 1 && (is_cut || !meaning.unread.is_empty());
            let (name, place) = (occurrence.text.to_owned(), occurrence.place);
            Some(Answer { name, place, certainty: meaning.certainty, candidates, has_more })
        })
    }

    /// An entity's signature and doc comment.
    pub fn describe(&self, view: &Arc<View>, entity: &Entity) -> Result<Description> {
        self.within(view, entity.place().slot, |project| project.describe(entity))
    }

    /// Every overload of a function, itself among them.
    pub fn overloads(&self, view: &Arc<View>, function: &Entity) -> Result<Vec<Entity>> {
        self.within(view, function.place().slot, |project| {
            let symbol = project.symbol_at(function.place()).filter(|own| own.kind == refscope_syntax::Kind::Function);
            let overloads = symbol.map(|symbol| Context::new(project, symbol.source.slot).overloads(&symbol));
            overloads.filter(|overloads| !overloads.is_empty()).unwrap_or_else(|| vec![function.clone()])
        })
    }

    /// The entities of the snapshot around `slot` whose qualified names are, or end in, `name`.
    pub fn entities_named(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        budget: &Budget,
    ) -> Result<Vec<Entity>, SearchError> {
        self.within(view, slot, |project| project.entities_named(name, budget))?
    }

    /// As [`Self::entities_named`], but a bare name is looked for in every scope. `None` if it is too common for that.
    pub fn namesakes(
        &self,
        view: &Arc<View>,
        slot: Slot,
        name: &str,
        budget: &Budget,
    ) -> Result<Option<Vec<Entity>>, SearchError> {
        self.within(view, slot, |project| project.entities_in_any_scope(name, budget))?
    }

    /// The occurrences of any of `entities`, which are of one snapshot, as far as `budget` reaches.
    pub fn references(&self, view: &Arc<View>, entities: &[Entity], budget: &Budget) -> Result<Arc<References>> {
        let Some(first) = entities.first() else { return Ok(Arc::default()) };
        let key = (view.id().to_owned(), entities.to_vec());
        if let Some(known) = self.references.get(&key) {
            return Ok(known);
        }
        let references =
            Arc::new(self.within(view, first.place().slot, |project| project.references(entities, budget))?);
        if references.unread_files == 0 {
            self.references.insert(key, references.clone());
        }
        Ok(references)
    }

    /// What a search for a qualified name finds: see [`Sources::qualified`](crate::Sources::qualified).
    pub fn qualified(
        &self,
        view: &Arc<View>,
        within: &RoaringBitmap,
        name: &str,
        definitions_only: bool,
        budget: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        let mut found: Option<Occurrences> = None;
        for snapshot in view.snapshots().iter().filter(|own| within.range_cardinality(own.slots.clone()) > 0) {
            let entities = self.entities_named(view, snapshot.slots.start, name, budget)?;
            let Some(length) = entities.first().map(|entity| entity.name.len() as u32) else { continue };
            let places: Vec<Place> = if definitions_only {
                let locations = entities.iter().flat_map(|entity| &entity.locations);
                let is_defined = locations.clone().any(|own| own.role == refscope_syntax::Role::Definition);
                locations
                    .filter(|own| !is_defined || own.role == refscope_syntax::Role::Definition)
                    .map(|own| own.place)
                    .collect()
            } else {
                let references = self.references(view, &entities, budget)?;
                if references.unread_files > 0 {
                    budget.check()?;
                }
                references.rows.iter().map(|row| row.place).collect()
            };
            let found = found.get_or_insert_default();
            for Place { slot, position } in places.into_iter().filter(|place| within.contains(place.slot)) {
                let columns = position.column..position.column + length;
                found.entry(slot).or_default().push(Occurrence { line: position.line, columns });
            }
            found.values_mut().for_each(|list| list.sort_by_key(|own| (own.line, own.columns.start)));
        }
        Ok(found)
    }

    /// The functions in which `references` stand.
    pub fn callers(&self, view: &Arc<View>, references: &References) -> Result<Vec<Calls>> {
        let Some(row) = references.rows.first() else { return Ok(Vec::new()) };
        self.within(view, row.place.slot, |project| project.callers(references))
    }

    /// The functions that a function's body calls.
    pub fn callees(&self, view: &Arc<View>, function: &Entity) -> Result<Vec<Calls>> {
        self.within(view, function.place().slot, |project| project.callees(function))
    }

    /// The direct bases of a class.
    pub fn bases(&self, view: &Arc<View>, class: &Entity) -> Result<Vec<Base>> {
        self.within(view, class.place().slot, |project| project.bases(class))
    }

    /// The classes that derive directly from a class.
    pub fn derived(&self, view: &Arc<View>, class: &Entity) -> Result<Vec<Entity>> {
        self.within(view, class.place().slot, |project| project.derived(class))
    }

    /// Whether a function is a member of a class.
    pub fn is_method(&self, view: &Arc<View>, function: &Entity) -> Result<bool> {
        self.within(view, function.place().slot, |project| project.in_class(function).is_some())
    }

    /// The virtual methods that a method overrides, nearest first.
    pub fn overridden(&self, view: &Arc<View>, method: &Entity) -> Result<Vec<Entity>> {
        self.within(view, method.place().slot, |project| project.overridden(method))
    }

    /// Every method that overrides a virtual one.
    pub fn overrides(&self, view: &Arc<View>, method: &Entity) -> Result<Vec<Entity>> {
        self.within(view, method.place().slot, |project| project.overrides(method))
    }

    /// The files that fit one of a file's includes or imports best.
    pub fn included(&self, view: &Arc<View>, slot: Slot, include: &Include) -> Result<Vec<Slot>> {
        self.within(view, slot, |project| project.included(slot, include))
    }

    /// Each file that includes this one, with the line.
    pub fn includers(&self, view: &Arc<View>, slot: Slot) -> Result<Vec<(Slot, u32)>> {
        self.within(view, slot, |project| project.includers(slot))
    }

    /// The source file of a header, or the header of a source file.
    pub fn counterpart(&self, view: &Arc<View>, slot: Slot) -> Result<Option<Slot>> {
        self.within(view, slot, |project| project.counterpart(slot))
    }
}
