//! Chooses the classes of a hierarchy that its picture shows, and folds the rest.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use refscope_browse::{Hierarchy, Relative, Spot, SymbolName, format};

use super::header::{page_about, source_at};
use super::picture::{Edge, Flow, Node, Picture, beside};
use crate::http::HttpRequest;

/// On each side of the class, not counting the folds.
const MOST_BOXES: usize = 24;
/// Of one class, unless the whole side fits.
const MOST_CHILDREN: usize = 7;
/// Of a class that is itself a relative.
const MOST_GRANDCHILDREN: usize = 3;

struct Drawing<'a> {
    request: &'a HttpRequest,
    subject: &'a SymbolName,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// A class with several bases is listed under each, and drawn once.
    drawn: HashMap<&'a Spot, usize>,
}

pub(super) fn draw(request: &HttpRequest, subject: &SymbolName, hierarchy: &Hierarchy) -> Picture {
    let mut drawing = Drawing { request, subject, nodes: Vec::new(), edges: Vec::new(), drawn: HashMap::new() };
    drawing.add_class(&subject.display_name, Some(&subject.spot), "subject");
    drawing.add_side(&hierarchy.above, true);
    drawing.add_side(&hierarchy.below, false);
    let caption = "Each arrow points to a base. A box opens its class, and a dashed one shows what is folded.";
    Picture::new(caption, Flow::Right, drawing.nodes, &drawing.edges)
}

/// Splits rows that are listed depth first into each top row and the rows below it.
fn branches(rows: &[Relative]) -> Vec<&[Relative]> {
    let (mut rest, mut branches) = (rows, Vec::new());
    while let [top, below @ ..] = rest {
        let branch;
        (branch, rest) = rest.split_at(1 + below.iter().take_while(|row| row.depth > top.depth).count());
        branches.push(branch);
    }
    branches
}

impl<'a> Drawing<'a> {
    fn add_class(&mut self, name: &str, spot: Option<&'a Spot>, class: &'static str) -> usize {
        let next = self.nodes.len();
        let index = spot.map_or(next, |spot| *self.drawn.entry(spot).or_insert(next));
        if index == next {
            self.nodes.push(Node {
                label: beside(name, &self.subject.display_name).to_owned(),
                title: if spot.is_some() { name.to_owned() } else { format!("{name} is not in the indexed source") },
                url: spot.map(|spot| source_at(self.request, spot).to_string()),
                class,
            });
        }
        index
    }

    /// Nearer classes come first, and of those the ones that have the most relatives beyond them.
    fn add_side(&mut self, rows: &'a [Relative], is_above: bool) {
        let (mut pending, mut room) = (VecDeque::from([(0, &self.subject.spot, rows)]), MOST_BOXES);
        while let Some((parent, spot, below)) = pending.pop_front() {
            let most = match parent {
                _ if rows.len() <= MOST_BOXES => room,
                0 => MOST_CHILDREN,
                _ => room.min(MOST_GRANDCHILDREN),
            };
            let mut shown = branches(below);
            shown.sort_by_key(|branch| Reverse(branch.len()));
            // A fold of one class would take as much room as that class.
            let kept = if shown.len() == most + 1 && shown[most].len() == 1 { most + 1 } else { most.min(shown.len()) };
            let folded: usize = shown.split_off(kept).iter().map(|branch| branch.len()).sum();
            room = room.saturating_sub(kept);
            let mut children = Vec::new();
            for (top, beyond) in shown.iter().filter_map(|branch| branch.split_first()) {
                let child = self.add_class(&top.display_name, top.spot.as_ref(), "");
                pending.extend(top.spot.as_ref().map(|spot| (child, spot, beyond)));
                children.push(child);
            }
            if folded > 0 {
                let url = page_about(self.request, "/hierarchy", spot).fragment(if parent == 0 { "below" } else { "" });
                let title = format!("The rest of the hierarchy of {}", self.nodes[parent].title);
                children.push(self.nodes.len());
                let label = format!("{} more", format::number(folded));
                self.nodes.push(Node { label, title, url: Some(url.to_string()), class: "fold" });
            }
            let ends = children.into_iter().map(|child| if is_above { [child, parent] } else { [parent, child] });
            self.edges
                .extend(ends.filter(|[base, derived]| base != derived).map(|ends| Edge { ends, class: "derives" }));
        }
    }
}
