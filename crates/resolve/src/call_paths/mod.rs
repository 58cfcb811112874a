//! The shortest chains of calls between two functions, through every project that the resolver may follow.

mod shortest;

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use refscope_store::{Result, View};
use rustc_hash::FxHashMap;
use shortest::{End, Graph};

use crate::{Call, Deadline, Entity, Place, Resolver};

const MOST_CHAINS: usize = 20;
/// Bounds the memory of a search that has no deadline.
const MOST_FUNCTIONS: usize = 200_000;
/// Reading a function's calls costs about as much as looking for a name in this many frames.
const FRAMES_PER_BODY: u64 = 3;
/// What a list of references costs before it reads a frame.
const FRAMES_PER_LIST: u64 = 6;

/// The shortest chains of calls from one function to another.
#[derive(Debug)]
#[non_exhaustive]
pub struct CallPaths {
    /// All of one length. Of several calls between the same two functions, a chain has one.
    pub chains: Vec<Vec<Call>>,
    /// Whether there are more of that length.
    pub has_more: bool,
    /// If time or room ran out, the number of calls up to which every chain has been looked for.
    pub stopped_after: Option<usize>,
}

struct CallGraph<'a> {
    resolver: &'a Resolver,
    view: &'a Arc<View>,
    deadline: &'a dyn Deadline,
    /// A node is the place of a function.
    functions: Mutex<FxHashMap<Place, Entity>>,
    overrides: Mutex<FxHashMap<Place, Arc<[Entity]>>>,
}

impl Resolver {
    /// The shortest chains of sure calls from any of `starts` to any of `goals`, which must be different functions. A
    /// call of a virtual method leads to each of its overrides.
    pub fn call_paths(
        &self,
        view: &Arc<View>,
        starts: &[Entity],
        goals: &[Entity],
        deadline: &dyn Deadline,
    ) -> Result<CallPaths> {
        let graph =
            CallGraph { resolver: self, view, deadline, functions: Mutex::default(), overrides: Mutex::default() };
        let (mut starts, goals) = (graph.remember(&graph.canonical(starts)?), graph.remember(&graph.canonical(goals)?));
        starts.retain(|start| !goals.contains(start));
        let found = shortest::find(&graph, &starts, &goals, MOST_CHAINS)?;
        Ok(CallPaths { chains: found.paths, has_more: found.has_more, stopped_after: found.stopped_after })
    }
}

impl CallGraph<'_> {
    fn remember<'e>(&self, functions: impl IntoIterator<Item = &'e Entity>) -> Vec<Place> {
        let mut known = self.functions.lock();
        functions.into_iter().map(|own| known.entry(own.place()).or_insert_with(|| own.clone()).place()).collect()
    }

    fn functions_at(&self, nodes: &[Place]) -> Vec<Entity> {
        let known = self.functions.lock();
        nodes.iter().map(|node| known[node].clone()).collect()
    }

    fn canonical(&self, functions: &[Entity]) -> Result<Vec<Entity>> {
        let node = |own: &Entity| self.resolver.within(self.view, own.place().slot, |facts| facts.call_graph_node(own));
        functions.iter().filter_map(|own| node(own).transpose()).collect()
    }

    fn calls_from(&self, functions: &[Entity]) -> Result<Vec<Call>> {
        let mut named = Vec::new();
        for snapshot in self.view.snapshots_holding(&functions.iter().map(|own| own.place().slot).collect()) {
            let own =
                Vec::from_iter(functions.iter().filter(|own| snapshot.slots.contains(&own.place().slot)).cloned());
            named.extend(
                self.resolver.within(self.view, snapshot.slots.start, |facts| facts.calls_from(&own, self.deadline))?,
            );
        }
        let dispatched = named.par_iter().filter(|(_, may_dispatch)| *may_dispatch).map(|(call, _)| {
            let to_override = |callee: &Entity| Call { callee: callee.clone(), is_virtual: true, ..call.clone() };
            Ok(self.overrides_of(&call.callee)?.iter().map(to_override).collect())
        });
        let dispatched: Vec<Vec<Call>> = dispatched.collect::<Result<_>>()?;
        Ok(named.into_iter().map(|(call, _)| call).chain(dispatched.into_iter().flatten()).collect())
    }

    fn overrides_of(&self, method: &Entity) -> Result<Arc<[Entity]>> {
        if let Some(known) = self.overrides.lock().get(&method.place()) {
            return Ok(known.clone());
        }
        let is_wanted = self.deadline.check().is_ok() && self.resolver.can_be_overridden(self.view, method)?;
        let found = if is_wanted { self.canonical(&self.resolver.overrides(self.view, method)?)? } else { Vec::new() };
        Ok(self.overrides.lock().entry(method.place()).or_insert(found.into()).clone())
    }

    fn calls_to(&self, callee: &Entity) -> Result<Vec<Call>> {
        let (resolver, view, mut calls) = (self.resolver, self.view, Vec::new());
        let mut overridden = resolver.overridden(view, callee)?;
        if !overridden.is_empty() && !resolver.can_be_overridden(view, callee)? {
            overridden.clear();
        }
        for (named, is_virtual) in [(vec![callee.clone()], false), (overridden, true)] {
            let references = resolver.references(view, &named, self.deadline)?;
            calls.extend(
                resolver.by_project(view, &references, |facts, own| facts.calls_among(own, callee, is_virtual))?,
            );
        }
        Ok(calls)
    }
}

impl Graph for CallGraph<'_> {
    type Node = Place;
    type Edge = Call;
    type Error = refscope_store::Error;

    fn ends(call: &Call) -> [Place; 2] {
        [call.caller.place(), call.callee.place()]
    }

    fn edges(&self, nodes: &[Place], side: End) -> Result<Vec<Call>> {
        let functions = self.functions_at(nodes);
        let calls = if side == End::Start {
            self.calls_from(&functions)?
        } else {
            let in_time = functions.par_iter().filter(|_| self.deadline.check().is_ok());
            in_time.map(|callee| self.calls_to(callee)).collect::<Result<Vec<_>>>()?.concat()
        };
        self.remember(calls.iter().flat_map(|call| [&call.caller, &call.callee]));
        Ok(calls)
    }

    fn cost(&self, nodes: &[Place], side: End) -> Result<u64> {
        let of_callers = |own: &Entity| {
            self.resolver
                .within(self.view, own.place().slot, |facts| FRAMES_PER_LIST + facts.frames_to_find_callers(own))
        };
        if side == End::Start {
            Ok(FRAMES_PER_BODY * nodes.len() as u64)
        } else {
            self.functions_at(nodes).iter().map(of_callers).sum()
        }
    }

    fn must_stop(&self, functions_seen: usize) -> bool {
        functions_seen > MOST_FUNCTIONS || self.deadline.check().is_err()
    }
}
