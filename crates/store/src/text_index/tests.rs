//! Holds the segments that are written here to what plain counting gives, also after tantivy has merged them.

use std::collections::BTreeMap;

use proptest::prelude::*;
use tantivy::directory::RamDirectory;
use tantivy::postings::Postings as _;
use tantivy::{DocSet, TERMINATED};

use super::*;
use crate::codec::row_id;

/// For each term, the rows that hold it and how often.
type Postings = BTreeMap<Vec<u8>, BTreeMap<u64, u32>>;

fn read(index: &Index, field: schema::Field) -> Postings {
    let mut all = Postings::new();
    for segment in index.reader().unwrap().searcher().segment_readers() {
        let (inverted, rows) = (segment.inverted_index(field).unwrap(), segment.fast_fields().u64("frame").unwrap());
        let mut terms = inverted.terms().stream().unwrap();
        while let Some((term, place)) = terms.next() {
            let mut postings = inverted.read_postings_from_terminfo(place, IndexRecordOption::WithFreqs).unwrap();
            while postings.doc() != TERMINATED {
                if !segment.is_deleted(postings.doc()) {
                    let row = rows.first(postings.doc()).unwrap();
                    assert_eq!(all.entry(term.to_vec()).or_default().insert(row, postings.term_freq()), None);
                }
                postings.advance();
            }
        }
    }
    all
}

/// Each frame's words are what lies between its spaces.
fn entries_of(frames: &[String]) -> Entries {
    let mut entries = Entries { count: frames.len() as u32, ..Entries::default() };
    for frame in frames {
        frame.split(' ').for_each(|word| entries.words.add(word));
        entries.words.end_entry();
        entries.trigrams.add_entry([frame.as_str()]);
    }
    entries
}

fn counted<'a>(documents: impl Iterator<Item = (u32, &'a Vec<String>)>) -> [Postings; 2] {
    let [mut words, mut trigrams] = [Postings::new(), Postings::new()];
    for (document, frames) in documents {
        for (frame, number) in frames.iter().zip(0..) {
            let row = row_id(document, number) as u64;
            frame.split(' ').for_each(|word| *words.entry(word.into()).or_default().entry(row).or_default() += 1);
            for line in frame.split('\n') {
                let padded = Vec::from_iter(line.bytes().map(trigram_byte).chain(*b"\n\n"));
                padded.windows(3).for_each(|trigram| _ = trigrams.entry(trigram.into()).or_default().insert(row, 1));
            }
        }
    }
    [words, trigrams]
}

fn frame() -> impl Strategy<Value = String> {
    let short = || "(a|B|\u{e9}|\0| | |\n|common_start){0,12}";
    prop_oneof![30 => short(), 1 => (short(), short()).prop_map(|(head, body)| head + &format!("{body} ").repeat(300))]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(24), ..Default::default() })]

    #[test]
    fn postings_are_those_of_plain_counting(
        documents in prop::collection::vec(prop::collection::vec(frame(), 1..50), 1..12),
        commit_every in 1..12u32,
    ) {
        let files = RamDirectory::create();
        let mut writer = Writer::in_memory(&files).unwrap();
        // Documents do not come in the order of their ids.
        let numbered = || (1..=documents.len() as u32).rev().zip(&documents);
        for (document, frames) in numbered() {
            writer.add(DocumentId(document), &entries_of(frames)).unwrap();
            if document % commit_every == 0 {
                writer.commit().unwrap();
            }
        }
        writer.delete(&[2].into()).unwrap();
        let index = Index::open(files).unwrap();
        let written = || [Field::Words.in_schema(), TRIGRAMS].map(|field| read(&index, field));
        let expected = counted(numbered().filter(|own| own.0 != 2));
        prop_assert_eq!(&written(), &expected);
        writer::locked(&index).unwrap().merge(&index.searchable_segment_ids().unwrap()).wait().unwrap();
        prop_assert_eq!(written(), expected);
    }
}
