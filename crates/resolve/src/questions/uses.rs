//! Resolves every name in some files at once, for an export.

use std::rc::Rc;

use rayon::prelude::*;
use refscope_store::Slot;
use refscope_syntax::{Callee, Class, Kind};
use rustc_hash::FxHashMap;

use super::Group;
use super::references::FILES_PER_BATCH;
use crate::engine::{Context, Meaning, SnapshotFacts, SymbolRef, Target};
use crate::{Certainty, Entity, Place};

/// One occurrence of a name, an operator or a construction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Use {
    /// Where it starts.
    pub place: Place,
    /// What it means, as an index into [`FileUses::entities`]. For [`Group::Undecided`] only the name counts.
    pub entity: usize,
    /// What it does.
    pub group: Group,
    /// How sure it is.
    pub certainty: Certainty,
    /// The qualified name of the function that it lies in.
    pub function: Option<String>,
}

/// The uses in a few files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FileUses {
    /// What they mean. One entity has the same first location in every batch.
    pub entities: Vec<Entity>,
    /// In order of file.
    pub uses: Vec<Use>,
    /// Each method that is declared in them, with one that it overrides.
    pub overrides: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Gathering {
    found: FileUses,
    by_place: FxHashMap<Place, usize>,
}

impl Gathering {
    fn entity(&mut self, context: &Context, target: &Target) -> usize {
        *self.by_place.entry(target.place()).or_insert_with(|| {
            self.found.entities.push(match target {
                // Its own file sees the same declarations whoever asks.
                Target::Symbol(found) => {
                    let symbol = context.definition_if_tag(&found.symbol);
                    context.facts.canonical_entity(&symbol)
                }
                Target::Synthesised(entity) => entity.clone(),
            });
            self.found.entities.len() - 1
        })
    }

    fn add(
        &mut self,
        context: &Context,
        (place, name): (Place, &str),
        meaning: &Meaning,
        group: Group,
        within: Option<SymbolRef>,
    ) {
        let function = within.filter(|own| own.kind == Kind::Function).map(|own| own.written_name());
        let is_sure = meaning.certainty > Certainty::Name && !meaning.is_arbitrary;
        if !is_sure && !meaning.is_external && (!meaning.targets.is_empty() || meaning.depends_on.is_some()) {
            self.found.entities.push(Entity::defined_at(name, name.to_owned(), Kind::Variable, place));
            let (entity, certainty) = (self.found.entities.len() - 1, Certainty::Name);
            return self.found.uses.push(Use { place, entity, group: Group::Undecided, certainty, function });
        }
        for target in meaning.targets.iter().take(meaning.meant).filter(|own| is_sure && !own.kind().is_local()) {
            let entity = self.entity(context, target);
            self.found.uses.push(Use {
                place,
                entity,
                group,
                certainty: meaning.certainty,
                function: function.clone(),
            });
        }
    }

    fn add_file(&mut self, context: &Context) {
        let (facts, source) = (context.facts, &context.file.source);
        for name in facts.view().frames_of(source.slot).flat_map(|frame| context.file.names.in_frame(frame)) {
            if matches!(name.class, Class::Defines(kind) if kind.is_local()) && context.field_at(name).is_none() {
                continue;
            }
            let (meaning, usage) = context.meaning_of(name);
            let group = match name.class {
                Class::Defines(_) => Group::Definitions,
                Class::Declares(_) => Group::Declarations,
                _ if usage.is_called => Group::Calls,
                _ if usage.is_written => Group::Writes,
                _ => Group::Other,
            };
            let at = (name.place, name.text);
            self.add(context, at, &meaning, group, usage.within.clone());
            if let Some(field) = context
                .field_at(name)
                .filter(|own| own.targets[0].place() != meaning.targets.first().map_or(name.place, Target::place))
            {
                self.add(context, at, &field, Group::Other, usage.within.clone());
            }
            let is_type =
                meaning.targets.first().is_some_and(|own| own.kind().is_class() || own.kind() == Kind::Typedef);
            if let Some(constructor) = (is_type && usage.is_called).then(|| context.constructor_at(name)).flatten() {
                self.add(context, at, &constructor, Group::Calls, usage.within);
            }
        }
        for (unit, call) in context.file.names.implicit_calls(|_| true) {
            let (meaning, place) =
                (context.meaning_of_call(&unit, &call), Place { slot: source.slot, position: call.position });
            let name = meaning.targets.first().map_or("", Target::name);
            let within = unit.scope.map(|scope| source.symbol(scope));
            if matches!(call.callee, Callee::Operator(_) | Callee::Constructor(_)) && !name.is_empty() {
                self.add(context, (place, name), &meaning, Group::Calls, within);
            }
        }
        for function in source.symbols().filter(|own| own.kind == Kind::Function) {
            let own = Target::Symbol(function.clone().into());
            if crate::engine::is_unspelt(function.name()) {
                let group = if function.is_definition() { Group::Definitions } else { Group::Declarations };
                self.add(
                    context,
                    (function.place(), function.name()),
                    &Meaning::new(Certainty::Exact, [own.clone()]),
                    group,
                    None,
                );
            }
            let may_override =
                function.container().is_some_and(|class| class.kind.is_class() && !class.operands.is_empty());
            for base in if may_override { context.overridden(&function) } else { Vec::new() } {
                let pair = (self.entity(context, &own), self.entity(context, &Target::Symbol(base.into())));
                self.found.overrides.push(pair);
            }
        }
    }
}

impl Context<'_> {
    fn definition_if_tag(&self, symbol: &SymbolRef) -> SymbolRef {
        if symbol.is_tag() { self.definition(symbol) } else { symbol.clone() }
    }
}

impl SnapshotFacts<'_> {
    /// The same entity, with its locations in the same order, whichever file asks.
    pub(super) fn canonical_entity(&self, symbol: &SymbolRef) -> Entity {
        let find = || {
            let mut entity = Context::new(self, symbol.source.slot).entity(&Target::Symbol(symbol.clone().into()));
            entity.locations.sort_by_key(|own| (own.role, own.place));
            entity
        };
        self.cached(&self.shared.entities, (self.cache.id, symbol.place()), find)
    }

    pub(crate) fn uses_in(&self, files: &[Slot]) -> Vec<FileUses> {
        let in_files = |files: &[Slot]| {
            let (mut gathering, mut headers) = (Gathering::default(), Rc::default());
            for &slot in files {
                let context = Context::with_headers(headers, self, slot);
                gathering.add_file(&context);
                headers = context.headers.clone();
            }
            gathering.found
        };
        files.par_chunks(*FILES_PER_BATCH.start() * 2).map(in_files).collect()
    }
}
