//! Who calls a function, and whom it calls.

use std::collections::BTreeMap;

use refscope_syntax::{Kind, Role};

use super::{Group, References};
use crate::engine::{Context, Meaning, SnapshotFacts, SymbolRef};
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
    /// The call sites that might be.
    pub undecided_sites: Vec<Place>,
}

impl SnapshotFacts<'_> {
    /// Taking a function's address counts, as that is how a callback comes to be called.
    pub(crate) fn callers(&self, references: &References) -> Vec<Calls> {
        let mut by_caller: BTreeMap<Place, (Vec<Place>, Vec<Place>)> = BTreeMap::new();
        for row in references.rows.iter().filter(|row| row.group >= Group::Calls) {
            let Some(caller) = row.within else { continue };
            let (sites, undecided) = by_caller.entry(caller).or_default();
            sites.push(row.place);
            undecided.extend((row.group == Group::Undecided).then_some(row.place));
        }
        let calls = |(caller, (mut sites, undecided_sites)): (Place, (Vec<Place>, Vec<Place>))| {
            let caller = self.symbol_at(caller).filter(|caller| !caller.kind.is_import())?;
            sites.sort_unstable();
            let function = Entity::defined_at(caller.name(), caller.written_name(), caller.kind, caller.place());
            Some(Calls { function, is_undecided: undecided_sites.len() == sites.len(), sites, undecided_sites })
        };
        let mut callers: Vec<Calls> = by_caller.into_iter().filter_map(calls).collect();
        callers.sort_by_key(|calls| calls.is_undecided);
        callers
    }

    /// The references to some functions, and the calls that may reach them through the virtual methods they override.
    pub(crate) fn with_virtual_calls(own: &References, inherited: &References) -> References {
        let dispatched = inherited.rows.iter().filter(|row| !row.is_qualified);
        let mut rows: Vec<_> = own.rows.iter().chain(dispatched).cloned().collect();
        rows.sort_unstable_by_key(|row| (row.place, row.group));
        rows.dedup_by_key(|row| row.place);
        rows.sort_unstable();
        References {
            rows,
            unread_files: own.unread_files.max(inherited.unread_files),
            blind_spots: own.blind_spots.clone(),
        }
    }

    /// The functions that a function calls, in the order of their first calls.
    pub(crate) fn callees(&self, function: &Entity) -> Vec<Calls> {
        let Some(body) = self.bodies(function).next() else { return Vec::new() };
        let context = Context::new(self, body.source.slot);
        let mut callees: Vec<(Place, Calls)> = Vec::new();
        for CallInBody { site, meaning, .. } in context.calls_in(&body) {
            let Some(target) = meaning.targets.first().filter(|_| !meaning.is_external) else { continue };
            let is_undecided = meaning.certainty == Certainty::Name;
            let undecided_sites = Vec::from_iter(is_undecided.then_some(site));
            if let Some((_, known)) = callees.iter_mut().find(|known| known.0 == target.place()) {
                known.sites.push(site);
                known.undecided_sites.extend(undecided_sites);
                known.is_undecided &= is_undecided;
            } else if target.kind() == Kind::Function {
                let function = context.entity(target);
                callees.push((target.place(), Calls { function, sites: vec![site], is_undecided, undecided_sites }));
            }
        }
        callees.into_iter().map(|callee| callee.1).collect()
    }

    /// A function has several definitions if they stand in the arms of an `#if`.
    pub(super) fn bodies(&self, function: &Entity) -> impl Iterator<Item = SymbolRef> {
        let definitions = function.locations.iter().filter(|location| location.role == Role::Definition);
        definitions.filter_map(|location| self.symbol_at(location.place))
    }
}

pub(super) struct CallInBody {
    pub(super) site: Place,
    pub(super) meaning: Meaning,
    /// Whether it is a call such as `Base::f()`, which reaches no override.
    pub(super) is_qualified: bool,
}

impl Context<'_> {
    /// The calls in a function of this file, in order.
    pub(super) fn calls_in(&self, body: &SymbolRef) -> Vec<CallInBody> {
        let mut calls = Vec::new();
        for unit in self.file.names.units_of(body.id) {
            for name in unit.called().filter_map(|id| self.file.names.get(id)) {
                let (meaning, is_qualified) = match self.constructor_at(name).filter(|own| !own.targets.is_empty()) {
                    Some(constructor) => (constructor, true),
                    None => {
                        let (meaning, usage) = self.meaning_of(name);
                        (meaning, usage.is_qualified)
                    }
                };
                calls.push(CallInBody { site: name.place, meaning, is_qualified });
            }
            calls.extend(unit.calls.iter().map(|call| CallInBody {
                site: Place { slot: body.source.slot, position: call.position },
                meaning: self.meaning_of_call(&unit, call),
                is_qualified: false,
            }));
        }
        calls.sort_by_key(|call| call.site);
        calls
    }
}
