//! The edges of the call graph, from either end. Only sure calls are edges, so that a chain of them is no guess.

use std::rc::Rc;

use rayon::prelude::*;
use refscope_store::Field;
use refscope_syntax::Kind;

use super::calls::CallInBody;
use super::references::FILES_PER_BATCH;
use super::{Group, References};
use crate::engine::{Context, Meaning, SnapshotFacts, SymbolRef, Target, is_unspelt};
use crate::{Certainty, Deadline, Entity, Place};

/// One call of one function by another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The function or macro that holds it.
    pub caller: Entity,
    /// The one that it reaches.
    pub callee: Entity,
    /// Where it stands.
    pub site: Place,
    /// Whether it names a virtual method, and reaches the callee only for an object that has this override.
    pub is_virtual: bool,
}

fn can_call(symbol: &SymbolRef) -> bool {
    matches!(symbol.kind, Kind::Function | Kind::Macro)
}

impl SnapshotFacts<'_> {
    /// A function as the graph knows it, where each has one first location.
    pub(crate) fn call_graph_node(&self, function: &Entity) -> Option<Entity> {
        self.symbol_at(function.place()).filter(can_call).map(|symbol| self.canonical_entity(&symbol))
    }

    /// The calls that some functions make, each with whether it may reach an override of its callee.
    pub(crate) fn calls_from(&self, functions: &[Entity], deadline: &dyn Deadline) -> Vec<(Call, bool)> {
        let mut bodies = Vec::from_iter(functions.iter().flat_map(|own| self.bodies(own).map(move |body| (own, body))));
        bodies.sort_by_key(|(_, body)| body.place());
        let files = Vec::from_iter(bodies.chunk_by(|left, right| left.1.source.slot == right.1.source.slot));
        let in_files = |files: &[&[(&Entity, SymbolRef)]]| {
            let (mut calls, mut headers) = (Vec::new(), Rc::default());
            for bodies in files.iter().take_while(|_| deadline.check().is_ok()) {
                let context = Context::with_headers(headers, self, bodies[0].1.source.slot);
                for (caller, body) in *bodies {
                    calls.extend(context.sure_calls_in(body).into_iter().map(|(callee, call)| {
                        (
                            Call { caller: (*caller).clone(), callee, site: call.site, is_virtual: false },
                            !call.is_qualified,
                        )
                    }));
                }
                headers = context.headers.clone();
            }
            calls
        };
        files.par_chunks(*FILES_PER_BATCH.start()).flat_map_iter(in_files).collect()
    }

    /// The sure calls among `references`, as calls of `callee`. With `is_virtual` they are of a method that it overrides.
    pub(crate) fn calls_among(&self, references: &References, callee: &Entity, is_virtual: bool) -> Vec<Call> {
        let rows =
            references.rows.par_iter().filter(|row| row.group == Group::Calls && !(is_virtual && row.is_qualified));
        let call = |row: &super::Reference| {
            let body = self.symbol_at(row.within?).filter(can_call)?;
            let is_sure =
                || Context::new(self, body.source.slot).sure_calls_in(&body).iter().any(|own| own.1.site == row.place);
            let call =
                || Call { caller: self.canonical_entity(&body), callee: callee.clone(), site: row.place, is_virtual };
            (body.kind != Kind::Macro || is_sure()).then(call)
        };
        rows.filter_map(call).collect()
    }

    /// About how many frames must be read to find a function's callers.
    pub(crate) fn frames_to_find_callers(&self, function: &Entity) -> u64 {
        if is_unspelt(&function.name) {
            return self.cache.frames.len();
        }
        self.read(self.view().frames_with(Field::Refs, &function.name)).intersection_len(&self.cache.frames)
    }
}

impl Context<'_> {
    /// A name in a macro that means one thing here and another there is left out, since a chain comes from one place.
    fn sure_calls_in(&self, body: &SymbolRef) -> Vec<(Entity, CallInBody)> {
        let with_callee = |call: CallInBody| {
            let Meaning { certainty, is_arbitrary, meant, targets, .. } = &call.meaning;
            let callee = match targets
                .first()
                .filter(|_| *certainty > Certainty::Name && !is_arbitrary && *meant == 1)?
            {
                Target::Symbol(found) => can_call(&found.symbol).then(|| self.facts.canonical_entity(&found.symbol)),
                Target::Synthesised(entity) => self.facts.call_graph_node(entity),
            };
            Some((callee?, call))
        };
        self.calls_in(body).into_iter().filter_map(with_callee).collect()
    }
}
