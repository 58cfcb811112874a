//! Finds the references to an entity, by resolving every occurrence of its name.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rayon::prelude::*;
use refscope_store::{Field, FrameId, Slot};
use refscope_syntax::{Class, Kind};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use crate::engine::{Context, FileNames, NameInFile, SnapshotFacts, Target};
use crate::{Certainty, Deadline, Entity, Place};

/// The files of a batch share a header cache, so a larger batch saves work but holds more memory. The size does not
/// depend on the number of cores, so that the results do not either.
const FILES_PER_BATCH: RangeInclusive<usize> = 8..=64;
const LEAST_BATCHES: usize = 8;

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
}

/// The occurrences of an entity in its own snapshot.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct References {
    /// By group, then path, then position.
    pub rows: Vec<Reference>,
    /// How many files that contain the name were skipped because the deadline expired.
    pub unread_files: usize,
}

/// What is being looked for.
struct Wanted<'a> {
    spellings: Vec<String>,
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

    fn classify(&self, context: &Context, occurrence: NameInFile) -> Option<Reference> {
        let reference = |group, within| {
            Some(Reference { group, place: occurrence.place, length: occurrence.text.len() as u32, within })
        };
        if self.overrides.contains(&occurrence.place) {
            return reference(Group::Overrides, None);
        }
        let (meaning, usage) = context.meaning_of(occurrence);
        let rank = meaning.targets.iter().position(|target| self.is_meant_by(context, target));
        let group = match (rank, meaning.certainty) {
            _ if meaning.is_external && rank.is_none() => return None,
            (Some(0), Certainty::Exact | Certainty::Likely) => match occurrence.class {
                Class::Defines(_) => Group::Definitions,
                Class::Declares(_) => Group::Declarations,
                _ if usage.is_called => Group::Calls,
                _ if usage.is_written => Group::Writes,
                _ => Group::Other,
            },
            (Some(_), Certainty::Likely | Certainty::Name) => Group::Undecided,
            (None, Certainty::Name) if meaning.targets.is_empty() => Group::Undecided,
            (None, _) if self.places.iter().any(|place| meaning.unread.contains(&place.slot)) => Group::Undecided,
            _ => return None,
        };
        reference(group, usage.within.map(|within| within.place()))
    }
}

impl SnapshotFacts<'_> {
    pub(crate) fn references(&self, entities: &[Entity], deadline: &dyn Deadline) -> References {
        let locations = entities.iter().flat_map(|entity| &entity.locations);
        let overriding: Vec<Entity> = entities.iter().flat_map(|entity| self.overrides(entity)).collect();
        let mut wanted = Wanted {
            spellings: entities
                .iter()
                .flat_map(|entity| self.rules(entity.place().slot).spellings(self, entity))
                .collect(),
            entities,
            places: locations.clone().map(|location| location.place).collect(),
            overrides: overriding.iter().flat_map(|entity| &entity.locations).map(|location| location.place).collect(),
        };
        wanted.spellings.sort_unstable();
        wanted.spellings.dedup();
        let in_files = |files: &[(Slot, Vec<FrameId>)]| {
            let mut headers = Rc::default();
            let in_file = |(slot, frames): &(Slot, Vec<FrameId>)| {
                deadline.check().ok()?;
                let context = Context::with_headers(Rc::clone(&headers), self, *slot);
                headers = context.headers.clone();
                let names = frames.iter().flat_map(|&frame| context.file.names.in_frame(frame));
                let spelt =
                    names.filter(|name| wanted.spellings.binary_search_by(|own| own.as_str().cmp(name.text)).is_ok());
                Some(spelt.filter_map(|name| wanted.classify(&context, name)).collect::<Vec<_>>())
            };
            files.iter().map(in_file).collect::<Vec<_>>()
        };
        let files = Vec::from_iter(self.frames_to_read(&wanted));
        let batch = files.len().div_ceil(LEAST_BATCHES).clamp(*FILES_PER_BATCH.start(), *FILES_PER_BATCH.end());
        let read: Vec<Option<Vec<Reference>>> = files.par_chunks(batch).flat_map_iter(in_files).collect();
        let unread_files = read.iter().filter(|rows| rows.is_none()).count();
        let mut rows: Vec<Reference> = read.into_iter().flatten().flatten().collect();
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
            let length = names.at(location.place.position).map_or(0, |name| name.text.len() as u32);
            rows.retain(|row| row.place != location.place);
            rows.push(Reference { group, place: location.place, length, within: None });
        }
        rows.sort_unstable();
        References { rows, unread_files }
    }

    /// The frames that contain one of the spellings, in the files that can refer to the entity.
    fn frames_to_read(&self, wanted: &Wanted) -> BTreeMap<Slot, Vec<FrameId>> {
        let view = self.view();
        let mut frames = RoaringBitmap::new();
        wanted.spellings.iter().for_each(|spelling| frames |= self.read(view.frames_with(Field::Refs, spelling)));
        let can_mean = |slot: Slot, entity: &Entity| {
            let (home, language) = (entity.place().slot, view.file(slot).language);
            let is_exported = self.rules(home).is_exported_to(entity, language);
            let is_code = language.is_analysed() || language == view.file(home).language;
            slot == home || (!entity.kind.is_local() && is_code && (is_exported || self.are_related(slot, home)))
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
