//! Sums the lines of code of a file or a directory.

use std::ops::Range;

use refscope_store::{Slot, Snapshot};

use crate::{Node, Result, Visit};

/// For each file of a snapshot, the lines of code of those before it, and last of all.
struct RunningTotals(Vec<u64>);

impl Visit {
    /// For each of `nodes`, the lines in it or below it that are neither blank nor only comments. They are not counted
    /// if that would take reading more projects than one request may.
    pub fn code_lines(&self, nodes: &[Node]) -> Result<Vec<Option<u64>>> {
        let slots = |node: &Node| match node {
            Node::File(file) => file.slot..file.slot + 1,
            Node::Directory(directory) => directory.slots.clone(),
        };
        let projects = nodes.iter().map(slots).filter(|slots| !slots.is_empty()).map(|slots| slots.start).collect();
        if self.view.is_too_wide(&projects) {
            return Ok(vec![None; nodes.len()]);
        }
        nodes.iter().map(|node| self.code_lines_in(slots(node)).map(Some)).collect()
    }

    fn code_lines_in(&self, slots: Range<Slot>) -> Result<u64> {
        if slots.is_empty() {
            return Ok(0);
        }
        let snapshot = self.view.snapshot_of(slots.start);
        let totals = self.view.try_snapshot_memo(slots.start, || self.running_totals(snapshot))?;
        let before = |slot: Slot| totals.0[(slot - snapshot.slots.start) as usize];
        Ok(before(slots.end) - before(slots.start))
    }

    fn running_totals(&self, snapshot: &Snapshot) -> refscope_store::Result<RunningTotals> {
        let mut totals = vec![0];
        for count in self.view.code_lines(snapshot)? {
            totals.push(totals[totals.len() - 1] + u64::from(count));
        }
        Ok(RunningTotals(totals))
    }
}
