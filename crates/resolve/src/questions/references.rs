//! Finds the references to an entity, by resolving every occurrence of its name.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rayon::prelude::*;
use refscope_store::{Field, FrameId, Slot};
use refscope_syntax::{Class, Kind, Operator, Position, words};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::BlindSpot;
use crate::engine::{Context, FileNames, Meaning, NameInFile, SnapshotFacts, Spelling, Target};
use crate::{Certainty, Deadline, Entity, Place};

/// The files of a batch share a header cache, so a larger batch saves work but holds more memory. The size does not
/// depend on the number of cores, so that the results do not either.
pub(super) const FILES_PER_BATCH: RangeInclusive<usize> = 8..=64;
const LEAST_BATCHES: usize = 8;
/// The first rows of a list are looked for in two batches of this many files at a time, in at most a quarter of its files.
const FILES_PER_FIRST_BATCH: usize = 6;
/// If these do not have enough rows, they are read again with the rest.
const MOST_FIRST_FILES: usize = 120;

/// What an occurrence does with the entity. Lists show the groups in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Group {
    /// It defines it.
    Definitions,
    /// It only declares it.
    Declarations,
    /// It declares or defines a method that overrides it.
    Overrides,
    /// It calls it.
    Calls,
    /// It assigns to it.
    Writes,
    /// It uses it in some other way.
    Other,
    /// It may mean this entity or a namesake.
    Undecided,
}

impl Group {
    /// Every group, in order.
    pub const ALL: [Self; 7] = [
        Self::Definitions,
        Self::Declarations,
        Self::Overrides,
        Self::Calls,
        Self::Writes,
        Self::Other,
        Self::Undecided,
    ];

    /// The word that URLs and the API use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Definitions => "definitions",
            Self::Declarations => "declarations",
            Self::Overrides => "overrides",
            Self::Calls => "calls",
            Self::Writes => "writes",
            Self::Other => "other",
            Self::Undecided => "undecided",
        }
    }
}

/// One occurrence of an entity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reference {
    /// What it does.
    pub group: Group,
    /// Where it starts.
    pub place: Place,
    /// Its length in bytes.
    pub length: u32,
    /// The place of the enclosing declaration's name.
    pub(crate) within: Option<Place>,
    /// Whether it is a call such as `Base::f()`, which reaches no override.
    pub(crate) is_qualified: bool,
}

/// The occurrences of an entity in its own snapshot.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct References {
    /// By group, then path, then position.
    pub rows: Vec<Reference>,
    /// How many files that contain the name were skipped because the deadline expired.
    pub unread_files: usize,
    /// The kinds of use that the rows leave out.
    pub blind_spots: Vec<BlindSpot>,
}

impl References {
    /// The lists of several projects as one. Each has the entity's own declarations.
    pub(crate) fn joined(lists: &[std::sync::Arc<Self>]) -> Self {
        Self {
            rows: lists.iter().flat_map(|list| list.rows.iter().cloned()).collect(),
            unread_files: lists.iter().map(|list| list.unread_files).sum(),
            blind_spots: lists.iter().flat_map(|list| list.blind_spots.iter().copied()).collect(),
        }
        .in_order()
    }

    /// Text under `#if` may be read twice, and a place may be found both by its name and as a construction.
    fn in_order(mut self) -> Self {
        self.rows.sort_unstable_by_key(|row| (row.place, row.group));
        self.rows.dedup_by_key(|row| row.place);
        self.rows.sort_unstable();
        self.blind_spots.sort_unstable();
        self.blind_spots.dedup();
        self
    }

    /// The same list, with only the rows of the files that `is_wanted` takes.
    pub fn in_files(&self, is_wanted: impl Fn(refscope_store::Slot) -> bool) -> Self {
        let files = self.rows.chunk_by(|left, right| left.place.slot == right.place.slot);
        let rows = files.filter(|rows| is_wanted(rows[0].place.slot)).flatten().cloned().collect();
        Self { rows, unread_files: self.unread_files, blind_spots: self.blind_spots.clone() }
    }
}

/// What is being looked for.
pub(super) struct Wanted<'a> {
    spellings: Vec<String>,
    /// The names of the types and members at whose uses a wanted constructor may be called.
    constructing: Vec<String>,
    /// The files that declare the entities.
    pub(super) homes: RoaringBitmap,
    /// The template parameters that a wanted member's class passes itself for, as in `class A : Visitor<A>`.
    curious_parameters: Vec<Place>,
    entities: &'a [Entity],
    places: FxHashSet<Place>,
    overrides: FxHashSet<Place>,
}

impl Wanted<'_> {
    fn is_meant_by(&self, context: &Context, target: &Target) -> bool {
        match target {
            // A record that a multiclass makes is identified by its `defm` and its `def` together, since each alone is
            // shared with other records.
            Target::Synthesised(made) if made.kind == Kind::Records => {
                self.entities.iter().any(|own| match &own.locations[..] {
                    [only] => made.locations.contains(only),
                    both => made.locations == both,
                })
            }
            Target::Symbol(found) if found.symbol.is_tag() => {
                self.places.contains(&context.definition(&found.symbol).place())
            }
            Target::Synthesised(made) => made.locations.iter().any(|location| self.places.contains(&location.place)),
            Target::Symbol(_) => self.places.contains(&target.place()),
        }
    }

    /// The group of an operator or a construction, if it may call a wanted function.
    pub(super) fn group_of_call(&self, context: &Context, meaning: &Meaning) -> Option<Group> {
        let rank = meaning.targets.iter().position(|target| self.is_meant_by(context, target))?;
        Some(if rank == 0 && meaning.certainty > Certainty::Name { Group::Calls } else { Group::Undecided })
    }

    fn constructions(&self, context: &Context, name: NameInFile) -> Vec<Reference> {
        let Some((unit, term)) = context.file.names.use_of(name.id) else { return Vec::new() };
        let within = unit.scope.map(|scope| context.file.source.symbol(scope).place());
        let row = |(position, meaning): (Position, Meaning)| {
            let (group, at) = (self.group_of_call(context, &meaning)?, context.file.names.at(position)?);
            Some(Reference { group, place: at.place, length: at.length, within, is_qualified: false })
        };
        context.constructions(&unit, term, name).into_iter().filter_map(row).collect()
    }

    fn classify(&self, context: &Context, occurrence: NameInFile) -> Option<Reference> {
        let (place, length) = (occurrence.place, occurrence.length);
        if self.overrides.contains(&occurrence.place) {
            return Some(Reference { group: Group::Overrides, place, length, within: None, is_qualified: false });
        }
        let (mut meaning, usage) = context.meaning_of(occurrence);
        let rank_in = |meaning: &Meaning| meaning.targets.iter().position(|target| self.is_meant_by(context, target));
        let (mut rank, mut class) = (rank_in(&meaning), occurrence.class);
        if rank.is_none()
            && let Some(field) = context.field_at(occurrence).filter(|own| rank_in(own).is_some())
        {
            (rank, meaning, class) = (rank_in(&field), field, Class::Name);
        }
        let sure = match class {
            Class::Defines(_) => Group::Definitions,
            Class::Declares(_) => Group::Declarations,
            _ if usage.is_called || (usage.is_constructed && self.entities[0].kind.is_class()) => Group::Calls,
            _ if usage.is_written => Group::Writes,
            _ => Group::Other,
        };
        let is_member = || self.entities.iter().any(|own| own.qualified_name != own.name && !own.kind.is_local());
        let group = match (rank, meaning.certainty) {
            _ if meaning.is_external && rank.is_none() => return None,
            _ if meaning.depends_on.as_ref().is_some_and(|own| self.curious_parameters.contains(&own.place())) => sure,
            (Some(rank), Certainty::Exact | Certainty::Likely) if rank < meaning.meant && !meaning.is_arbitrary => sure,
            // A template may be instantiated with any class, even one that its file does not see.
            (None, _) if meaning.depends_on.is_some() && is_member() => Group::Undecided,
            (Some(_), Certainty::Likely | Certainty::Name) => Group::Undecided,
            (None, Certainty::Name) if meaning.targets.is_empty() => Group::Undecided,
            (None, _) if !meaning.unread.is_disjoint(&self.homes) => Group::Undecided,
            _ => return None,
        };
        let within = usage.within.map(|within| within.place());
        Some(Reference { group, place, length, within, is_qualified: usage.is_qualified })
    }
}

impl SnapshotFacts<'_> {
    /// The words of which a project that uses these entities has at least one. `None` for a default export, which an
    /// import may call anything.
    pub(crate) fn names_in_other_projects(&self, entities: &[Entity]) -> Option<std::collections::BTreeSet<String>> {
        let is_default = |own: &Entity| {
            let has_headers = self.rules(own.place().slot).semantics().has_headers;
            !has_headers
                && self.symbol_at(own.place()).is_some_and(|symbol| symbol.has(refscope_syntax::Flags::DEFAULT))
        };
        // An operator has no word of its own, so that of its class stands in.
        let spelt = entities.iter().flat_map(|entity| self.rules(entity.place().slot).spellings(self, entity));
        let classes = entities
            .iter()
            .filter(|own| crate::engine::is_unspelt(&own.name))
            .filter_map(|own| own.qualified_name.rsplit("::").nth(1));
        (!entities.iter().any(is_default)).then(|| spelt.chain(classes.map(str::to_owned)).collect())
    }

    /// What to look for, and the frames of each file to look in.
    fn plan<'e>(&self, entities: &'e [Entity]) -> (Wanted<'e>, Vec<(Slot, Vec<FrameId>)>) {
        let locations = entities.iter().flat_map(|entity| &entity.locations);
        let overriding: Vec<Entity> = entities.iter().flat_map(|entity| self.overrides(entity)).collect();
        let constructor = entities.iter().find(|entity| self.is_constructor(entity));
        let constructing = constructor.map(|own| self.rules(own.place().slot).names_that_construct(self, &own.name));
        let constructing = constructing.unwrap_or_default();
        let mut wanted = Wanted {
            spellings: entities
                .iter()
                .flat_map(|entity| self.rules(entity.place().slot).spellings(self, entity))
                .collect(),
            constructing: constructing.iter().map(|own| own.text.clone()).collect(),
            homes: locations.clone().map(|location| location.place.slot).collect(),
            curious_parameters: entities.iter().flat_map(|entity| self.curious_parameters(entity)).collect(),
            entities,
            places: locations.map(|location| location.place).collect(),
            overrides: overriding.iter().flat_map(|entity| &entity.locations).map(|location| location.place).collect(),
        };
        for names in [&mut wanted.spellings, &mut wanted.constructing] {
            names.sort_unstable();
            names.dedup();
        }
        let files = Vec::from_iter(self.frames_to_read(&wanted, constructing));
        (wanted, files)
    }

    /// The rows of each file of a batch, or `None` for one that there was no time for.
    fn read_batch(
        &self,
        wanted: &Wanted,
        files: &[(Slot, Vec<FrameId>)],
        deadline: &dyn Deadline,
    ) -> Vec<Option<Vec<Reference>>> {
        let mut headers = Rc::default();
        let in_file = |(slot, frames): &(Slot, Vec<FrameId>)| {
            deadline.check().ok()?;
            let context = Context::with_headers(Rc::clone(&headers), self, *slot);
            headers = context.headers.clone();
            let names = frames.iter().flat_map(|&frame| context.file.names.in_frame(frame));
            let mut rows = Vec::new();
            let ignores_case = self.view().file(*slot).language.ignores_case();
            for name in names {
                let is_in = |names: &[String]| match ignores_case {
                    true => names.iter().any(|own| words::fold(own) == words::fold(name.text)),
                    false => names.binary_search_by(|own| own.as_str().cmp(name.text)).is_ok(),
                };
                rows.extend(is_in(&wanted.spellings).then(|| wanted.classify(&context, name)).flatten());
                if is_in(&wanted.constructing) {
                    rows.extend(wanted.constructions(&context, name));
                }
            }
            Some(rows)
        };
        files.iter().map(in_file).collect()
    }

    pub(crate) fn first_references(
        &self,
        entities: &[Entity],
        enough: usize,
        deadline: &dyn Deadline,
    ) -> Option<References> {
        let (wanted, mut files) = self.plan(entities);
        let declaring = RoaringBitmap::from_iter(wanted.overrides.iter().map(|place| place.slot)) | &wanted.homes;
        files.sort_by_key(|(slot, _)| !declaring.contains(*slot));
        let (mut rows, mut unread_files) = (Vec::new(), files.len());
        for round in files[..MOST_FIRST_FILES.min(files.len() / 4)].chunks_exact(2 * FILES_PER_FIRST_BATCH) {
            let read = round
                .par_chunks(FILES_PER_FIRST_BATCH)
                .flat_map_iter(|batch| self.read_batch(&wanted, batch, deadline));
            rows.extend(read.collect::<Option<Vec<_>>>()?.into_iter().flatten());
            unread_files -= round.len();
            if rows.len() >= enough {
                return Some(self.finish_list(entities, References { rows, unread_files, blind_spots: Vec::new() }));
            }
        }
        None
    }

    pub(crate) fn references(&self, entities: &[Entity], deadline: &dyn Deadline) -> References {
        let (wanted, files) = self.plan(entities);
        let in_files = |files| self.read_batch(&wanted, files, deadline);
        let batch = files.len().div_ceil(LEAST_BATCHES).clamp(*FILES_PER_BATCH.start(), *FILES_PER_BATCH.end());
        let read: Vec<Option<Vec<Reference>>> = files.par_chunks(batch).flat_map_iter(in_files).collect();
        let mut unread_files = read.iter().filter(|rows| rows.is_none()).count();
        let mut rows: Vec<Reference> = read.into_iter().flatten().flatten().collect();
        let mut blind_spots = Vec::new();
        if let Some(operator) = entities.iter().find_map(|entity| Operator::of_function(&entity.name)) {
            let uses = self.operator_uses(operator, &wanted, deadline);
            rows.extend(uses.rows);
            unread_files += uses.unread_files;
            blind_spots.extend((uses.untyped > 0).then_some(BlindSpot::UntypedOperands(uses.untyped)));
        }
        let pasted = entities.first().map_or(Some(Vec::new()), |entity| self.pasted_uses(entity, deadline));
        unread_files = unread_files.max(pasted.is_none().into());
        rows.extend(pasted.unwrap_or_default());
        self.finish_list(entities, References { rows, unread_files, blind_spots })
    }

    fn finish_list(
        &self,
        entities: &[Entity],
        References { mut rows, unread_files, mut blind_spots }: References,
    ) -> References {
        blind_spots.extend(entities.iter().flat_map(|own| self.blind_spots(own)));
        let locations = entities.iter().flat_map(|entity| &entity.locations);
        // Add the entity's own locations that the search missed. A macro argument or a TableGen record can define a
        // name without being marked as its definition.
        let listed: FxHashSet<Place> =
            rows.iter().filter(|row| row.group <= Group::Declarations).map(|row| row.place).collect();
        for location in locations.filter(|location| !listed.contains(&location.place)) {
            let group = if location.role == refscope_syntax::Role::Definition {
                Group::Definitions
            } else {
                Group::Declarations
            };
            let names = FileNames::new(self, location.place.slot);
            let length = names.at(location.place.position).map_or(entities[0].name.len(), |name| name.length as usize);

            rows.push(Reference {
                group,
                place: location.place,
                length: length as u32,
                within: None,
                is_qualified: false,
            });
        }
        References { rows, unread_files, blind_spots }.in_order()
    }

    /// The frames that contain one of the spellings, in the files that can refer to the entity.
    fn frames_to_read(&self, wanted: &Wanted, more: Vec<Spelling>) -> BTreeMap<Slot, Vec<FrameId>> {
        let view = self.view();
        let mut frames = RoaringBitmap::new();
        for Spelling { text, files } in wanted.spellings.iter().cloned().map(Spelling::anywhere).chain(more) {
            let holding = self.read(view.frames_with(Field::Refs, &text));
            let within =
                files.map(|files| RoaringBitmap::from_iter(files.into_iter().flat_map(|slot| view.frames_of(slot))));
            frames |= within.map_or(holding.clone(), |within| within & holding);
        }
        let can_mean = |slot: Slot, entity: &Entity| {
            let (home, language) = (entity.place().slot, view.file(slot).language);
            let is_exported = self.rules(home).is_exported_to(entity, language);
            let is_code = language.is_analysed() || language.family() == view.file(home).language.family();
            slot == home || (!entity.kind.is_local() && (is_exported || (is_code && self.are_related(slot, home))))
        };
        let mut by_file: BTreeMap<Slot, Vec<FrameId>> = BTreeMap::new();
        for frame in frames {
            let slots = view.slots_of_frame(frame).iter().filter(|slot| self.cache.slots.contains(slot));
            for &slot in slots.filter(|&&slot| wanted.entities.iter().any(|entity| can_mean(slot, entity))) {
                by_file.entry(slot).or_default().push(frame);
            }
        }
        by_file
    }
}
