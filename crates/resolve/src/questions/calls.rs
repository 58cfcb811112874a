//! Who calls a function, and whom it calls.

use std::collections::BTreeMap;

use refscope_syntax::{Kind, Role};

use super::{Group, References};
use crate::engine::{Context, SnapshotFacts};
use crate::{Certainty, Entity, Place};

/// The calls between one function and another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calls {
    /// The caller or the callee.
    pub function: Entity,
    /// The call sites.
    pub sites: Vec<Place>,
    /// Whether every one of the calls might be to another function of the same name.
    pub is_undecided: bool,
}

impl SnapshotFacts<'_> {
    /// Taking a function's address counts, as that is how a callback comes to be called.
    pub(crate) fn callers(&self, references: &References) -> Vec<Calls> {
        let mut by_caller: BTreeMap<Place, (Vec<Place>, bool)> = BTreeMap::new();
        for row in references.rows.iter().filter(|row| row.group >= Group::Calls) {
            let Some(caller) = row.within else { continue };
            let (sites, is_decided) = by_caller.entry(caller).or_default();
            sites.push(row.place);
            *is_decided |= row.group != Group::Undecided;
        }
        let calls = |(caller, (mut sites, is_decided)): (Place, (Vec<Place>, bool))| {
            let caller = self.symbol_at(caller).filter(|caller| !caller.kind.is_import())?;
            sites.sort_unstable();
            let function = Entity::defined_at(caller.name(), caller.written_name(), caller.kind, caller.place());
            Some(Calls { function, sites, is_undecided: !is_decided })
        };
        let mut callers: Vec<Calls> = by_caller.into_iter().filter_map(calls).collect();
        callers.sort_by_key(|calls| calls.is_undecided);
        callers
    }

    /// The functions that a function calls, in the order of their first calls.
    pub(crate) fn callees(&self, function: &Entity) -> Vec<Calls> {
        let definition = function.locations.iter().find(|location| location.role == Role::Definition);
        let Some(body) = definition.and_then(|location| self.symbol_at(location.place)) else { return Vec::new() };
        let context = Context::new(self, body.source.slot);
        let mut callees: Vec<(Place, Calls)> = Vec::new();
        for unit in context.file.names.units_of(body.id) {
            for name in unit.called().filter_map(|id| context.file.names.get(id)) {
                let meaning = context.meaning_of(name).0;
                let Some(target) = meaning.targets.first().filter(|_| !meaning.is_external) else { continue };
                let is_undecided = meaning.certainty == Certainty::Name;
                if let Some((_, known)) = callees.iter_mut().find(|known| known.0 == target.place()) {
                    known.sites.push(name.place);
                    known.is_undecided &= is_undecided;
                } else if target.kind() == Kind::Function {
                    callees.push((
                        target.place(),
                        Calls { function: context.entity(target), sites: vec![name.place], is_undecided },
                    ));
                }
            }
        }
        callees.into_iter().map(|callee| callee.1).collect()
    }
}
