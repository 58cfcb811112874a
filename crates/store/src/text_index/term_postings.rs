//! Gathers where the terms of one field occur, for a document or for a whole segment.

use std::hash::BuildHasher;
use std::io;
use std::ops::Range;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use tantivy::postings::FieldSerializer;

/// A prefix of a longer term still serves any query short enough to be accepted.
const LONGEST_TERM_BYTES: usize = 32 * 1024;

type TermId = u32;

/// Distinct terms, end to end, numbered in the order in which they came.
#[derive(Default)]
struct Terms {
    text: String,
    ends: Vec<usize>,
}

impl Terms {
    fn get(&self, term: TermId) -> &str {
        &self.text[span(&self.ends, term as usize)]
    }

    fn in_order(&self) -> impl Iterator<Item = TermId> {
        // Most comparisons end at the prefix, and so do not read the text.
        let prefix = |term: &str| u64::from_be_bytes(std::array::from_fn(|at| *term.as_bytes().get(at).unwrap_or(&0)));
        let mut keys = Vec::from_iter((0..self.ends.len() as TermId).map(|term| (prefix(self.get(term)), term)));
        keys.sort_unstable_by(|left, right| left.0.cmp(&right.0).then_with(|| self.get(left.1).cmp(self.get(right.1))));
        keys.into_iter().map(|key| key.1)
    }
}

/// Where one of several parts that lie end to end is.
pub(super) fn span(ends: &[usize], part: usize) -> Range<usize> {
    part.checked_sub(1).map_or(0, |before| ends[before])..ends[part]
}

/// Postings are only appended, entry by entry, and are grouped by term when they are written. A list for each term would
/// cost a wait for memory at every posting.
#[derive(Default)]
pub(crate) struct TermPostings {
    terms: Terms,
    hasher: DefaultHashBuilder,
    /// Each with half of its hash, so that the table grows without reading the terms.
    ids: HashTable<(u32, TermId)>,
    /// Each a term and its count.
    postings: Vec<(TermId, u32)>,
    entry_ends: Vec<usize>,
    /// For each term that was given to `add`, its last posting.
    latest: Vec<usize>,
}

impl TermPostings {
    pub(super) fn for_text_of(bytes: usize) -> Self {
        const BYTES_PER_TERM: usize = 40;
        Self { ids: HashTable::with_capacity(bytes.min(1 << 16) / BYTES_PER_TERM), ..Self::default() }
    }

    /// Counts an occurrence in the entry that is not yet ended.
    pub(super) fn add(&mut self, term: &str) {
        let term = self.id_of(&term[..term.floor_char_boundary(LONGEST_TERM_BYTES)]);
        match self.latest.get_mut(term as usize) {
            Some(&mut latest) if latest >= self.entry_ends.last().copied().unwrap_or(0) => {
                return self.postings[latest].1 += 1;
            }
            Some(latest) => *latest = self.postings.len(),
            None => self.latest.push(self.postings.len()),
        }
        self.postings.push((term, 1));
    }

    pub(super) fn end_entry(&mut self) {
        self.entry_ends.push(self.postings.len());
    }

    /// Adds the entries of `later`. No occurrence may be added afterwards.
    pub(super) fn append(&mut self, later: &Self) {
        let ids = Vec::from_iter(later.terms().map(|term| self.id_of(term)));
        self.entry_ends.extend(later.entry_ends.iter().map(|end| self.postings.len() + end));
        self.postings.extend(later.postings.iter().map(|&(term, count)| (ids[term as usize], count)));
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        (0..self.terms.ends.len() as TermId).map(|term| self.terms.get(term))
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.terms.text.len()
            + size_of_val(&self.terms.ends[..])
            + self.ids.allocation_size()
            + size_of_val(&self.postings[..])
    }

    pub(super) fn write(self, field: &mut FieldSerializer) -> io::Result<()> {
        let Self { terms, postings, entry_ends, .. } = self;
        let order = Vec::from_iter(terms.in_order());
        // First how many postings each term has, then where its next one goes, and so at last where they end.
        let mut places = vec![0; order.len()];
        postings.iter().for_each(|&(term, _)| places[term as usize] += 1u32);
        order.iter().fold(0, |start, &term| start + std::mem::replace(&mut places[term as usize], start));
        let mut grouped = vec![(0, 0); postings.len()];
        for entry in 0..entry_ends.len() {
            for &(term, count) in &postings[span(&entry_ends, entry)] {
                grouped[places[term as usize] as usize] = (entry as u32, count);
                places[term as usize] += 1;
            }
        }
        let mut start = 0;
        for term in order {
            let end = places[term as usize];
            field.new_term(terms.get(term).as_bytes(), end - start, true)?;
            grouped[start as usize..end as usize].iter().for_each(|&(entry, count)| field.write_doc(entry, count, &[]));
            field.close_term()?;
            start = end;
        }
        Ok(())
    }

    fn id_of(&mut self, term: &str) -> TermId {
        let (hash, terms) = (self.hasher.hash_one(term) as u32, &mut self.terms);
        let whole = |half: u32| u64::from(half) << 32 | u64::from(half);
        match self.ids.entry(whole(hash), |own| own.0 == hash && terms.get(own.1) == term, |own| whole(own.0)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(new) => {
                terms.text.push_str(term);
                terms.ends.push(terms.text.len());
                new.insert((hash, terms.ends.len() as TermId - 1)).get().1
            }
        }
    }
}
