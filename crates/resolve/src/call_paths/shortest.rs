//! Finds the shortest paths of a graph that is costly to read, by searching from both ends.

use std::hash::Hash;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Start,
    Goal,
}

pub(super) trait Graph {
    type Node: Copy + Eq + Hash;
    type Edge: Clone;
    type Error;

    /// Where an edge comes from, and where it leads.
    fn ends(edge: &Self::Edge) -> [Self::Node; 2];

    /// The edges out of `nodes`, or for the goal's side into them. Of two with the same ends, the first is kept.
    fn edges(&self, nodes: &[Self::Node], side: End) -> Result<Vec<Self::Edge>, Self::Error>;

    /// A guess at what [`Self::edges`] would cost.
    fn cost(&self, nodes: &[Self::Node], side: End) -> Result<u64, Self::Error>;

    /// Whether the search must stop. The last edges may then have been only some.
    fn must_stop(&self, nodes_seen: usize) -> bool;
}

pub(super) struct Paths<E> {
    pub(super) paths: Vec<Vec<E>>,
    /// Whether there are further paths of the same length.
    pub(super) has_more: bool,
    /// If the search had to stop, the length up to which it has seen every path.
    pub(super) stopped_after: Option<usize>,
}

/// What has been reached from one end.
struct Side<G: Graph> {
    /// For each node, the edges by which it is nearest to that end. The end's own nodes have none.
    reached: FxHashMap<G::Node, Vec<G::Edge>>,
    frontier: Vec<G::Node>,
    end: End,
}

impl<G: Graph> Side<G> {
    fn new(nodes: &[G::Node], end: End) -> Self {
        Self { reached: nodes.iter().map(|&node| (node, Vec::new())).collect(), frontier: nodes.to_vec(), end }
    }

    fn near_and_far(&self, edge: &G::Edge) -> [G::Node; 2] {
        let [from, to] = G::ends(edge);
        if self.end == End::Start { [from, to] } else { [to, from] }
    }

    fn advance(&mut self, edges: Vec<G::Edge>) {
        let mut layer: FxHashMap<G::Node, Vec<G::Edge>> = FxHashMap::default();
        self.frontier.clear();
        for edge in &edges {
            let far = self.near_and_far(edge)[1];
            if !self.reached.contains_key(&far) {
                let known = layer.entry(far).or_default();
                self.frontier.extend(known.is_empty().then_some(far));
                known.extend(known.iter().all(|other| G::ends(other) != G::ends(edge)).then(|| edge.clone()));
            }
        }
        self.reached.extend(layer);
    }

    /// Up to `most` ways between this side's end and `node`, each listed from that end.
    fn ways(&self, node: G::Node, most: usize) -> Vec<Vec<G::Edge>> {
        let edges = &self.reached[&node];
        let mut ways = if edges.is_empty() { vec![Vec::new()] } else { Vec::new() };
        for edge in edges {
            if ways.len() < most {
                let nearer = self.ways(self.near_and_far(edge)[0], most - ways.len());
                ways.extend(nearer.into_iter().map(|way| [way, vec![edge.clone()]].concat()));
            }
        }
        ways
    }
}

/// Up to `most` of the shortest paths. The cheaper side advances by a whole layer, so every shortest path has a node
/// in the first layer that meets the other side. No node may be both a start and a goal.
pub(super) fn find<G: Graph>(
    graph: &G,
    starts: &[G::Node],
    goals: &[G::Node],
    most: usize,
) -> Result<Paths<G::Edge>, G::Error> {
    let (mut start, mut goal) = (Side::<G>::new(starts, End::Start), Side::<G>::new(goals, End::Goal));
    let mut length = 0;
    while !start.frontier.is_empty() && !goal.frontier.is_empty() {
        let is_forward = graph.cost(&start.frontier, End::Start)? <= graph.cost(&goal.frontier, End::Goal)?;
        let side = if is_forward { &mut start } else { &mut goal };
        side.advance(graph.edges(&side.frontier, side.end)?);
        let (side, other) = if is_forward { (&start, &goal) } else { (&goal, &start) };
        let mut paths = Vec::new();
        for &node in side.frontier.iter().filter(|node| other.reached.contains_key(node)).take(most + 1) {
            let tails = goal.ways(node, most + 1);
            for head in start.ways(node, most + 1) {
                paths.extend(tails.iter().map(|tail| Vec::from_iter(head.iter().chain(tail.iter().rev()).cloned())));
            }
        }
        let stopped_after = graph.must_stop(start.reached.len() + goal.reached.len()).then_some(length);
        if !paths.is_empty() || stopped_after.is_some() {
            let has_more = paths.len() > most;
            paths.truncate(most);
            return Ok(Paths { paths, has_more, stopped_after });
        }
        length += 1;
    }
    Ok(Paths { paths: Vec::new(), has_more: false, stopped_after: None })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    struct Listed {
        edges: Vec<[u8; 2]>,
        /// Decides which side advances.
        weights: Vec<u64>,
        most_nodes: usize,
    }

    impl Graph for Listed {
        type Node = u8;
        type Edge = [u8; 2];
        type Error = ();

        fn ends(edge: &[u8; 2]) -> [u8; 2] {
            *edge
        }

        fn edges(&self, nodes: &[u8], side: End) -> Result<Vec<[u8; 2]>, ()> {
            Ok(self
                .edges
                .iter()
                .copied()
                .filter(|edge| nodes.contains(&edge[usize::from(side == End::Goal)]))
                .collect())
        }

        fn cost(&self, nodes: &[u8], _: End) -> Result<u64, ()> {
            Ok(nodes.iter().map(|&node| self.weights[usize::from(node)]).sum())
        }

        fn must_stop(&self, nodes_seen: usize) -> bool {
            nodes_seen > self.most_nodes
        }
    }

    fn by_trying_every_walk(edges: &[[u8; 2]]) -> Vec<Vec<[u8; 2]>> {
        let end = |walk: &[[u8; 2]]| walk.last().map_or(0, |edge| edge[1]);
        let mut walks = vec![Vec::new()];
        while !walks.is_empty() && walks.iter().all(|walk| end(walk) != 1) {
            let longer = |walk: &Vec<[u8; 2]>| {
                let is_next = |edge: &&[u8; 2]| edge[0] == end(walk) && walk.iter().all(|taken| taken[0] != edge[0]);
                Vec::from_iter(edges.iter().filter(is_next).map(|&edge| [&walk[..], &[edge]].concat()))
            };
            walks = walks.iter().flat_map(longer).collect();
        }
        walks.retain(|walk| end(walk) == 1);
        walks.sort();
        walks.dedup();
        walks
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn both_ends_find_what_one_would(
            edges in prop::collection::vec([0..10u8, 0..10u8], 0..24),
            weights in prop::collection::vec(0..5u64, 10),
        ) {
            let expected = by_trying_every_walk(&edges);
            let graph = Listed { edges, weights, most_nodes: usize::MAX };
            let mut all = find(&graph, &[0], &[1], 1000).unwrap().paths;
            all.sort();
            prop_assert_eq!(&all, &expected);
            let first = find(&graph, &[0], &[1], 1).unwrap();
            prop_assert_eq!((first.paths.len(), first.has_more), (expected.len().min(1), expected.len() > 1));
        }
    }

    #[test]
    fn a_search_that_stops_says_how_far_it_came() {
        let graph = Listed { edges: vec![[0, 2], [2, 3], [3, 4], [4, 1]], weights: vec![1; 5], most_nodes: 3 };
        let found = find(&graph, &[0], &[1], 10).unwrap();
        assert_eq!((found.paths.len(), found.stopped_after), (0, Some(1)));
    }
}
