//! Finds the trigrams of each frame, and gathers where they occur. They are most of all postings, and have few terms.

use std::cell::RefCell;
use std::io;

use rustc_hash::FxHashMap;
use tantivy::postings::FieldSerializer;

use super::term_postings::span;

/// Three bytes of seven bits, so that the order of the numbers is that of the text.
type Trigram = u32;

/// Every byte of a line starts a trigram, padded with line feeds, so a shorter pattern is a prefix of one.
const PADDING: Trigram = (b'\n' as Trigram) << 14 | (b'\n' as Trigram) << 7;
const PART_BYTES: usize = 4096;

thread_local! {
    /// One bit for each trigram.
    static SEEN: RefCell<Vec<u8>> = RefCell::new(vec![0; 1 << 18]);
}

/// Folds ASCII case, and other bytes into the capitals that this frees, so that a trigram is valid text.
pub(crate) const fn trigram_byte(byte: u8) -> u8 {
    if byte.is_ascii() { byte.to_ascii_lowercase() } else { b'A' + byte % 26 }
}

const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = trigram_byte(byte as u8);
        byte += 1;
    }
    table
};

fn bytes_of(trigram: Trigram) -> [u8; 3] {
    [14, 7, 0].map(|shift| (trigram >> shift) as u8 & 0x7f)
}

/// The distinct trigrams of each of a document's entries.
#[derive(Default)]
pub(crate) struct Trigrams {
    found: Vec<Trigram>,
    entry_ends: Vec<usize>,
}

impl Trigrams {
    pub(super) fn add_entry<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) {
        let start = self.found.len();
        SEEN.with_borrow_mut(|seen| {
            // What a line feed starts is no trigram.
            let place = |trigram: Trigram| (trigram as usize / 8, 1 << (trigram % 8));
            seen[place(PADDING).0] |= place(PADDING).1;
            for text in texts {
                let (mut trigram, mut new) = (PADDING, [0; PART_BYTES]);
                for part in text.as_bytes().rchunks(PART_BYTES) {
                    // No branch asks whether a trigram is new, since none could be predicted.
                    let mut count = 0;
                    for &byte in part.iter().rev() {
                        let started = Trigram::from(FOLDED[usize::from(byte)]) << 14 | trigram >> 7;
                        trigram = std::hint::select_unpredictable(byte == b'\n', PADDING, started);
                        let (at, bit) = place(trigram);
                        new[count] = trigram;
                        count += usize::from(seen[at] & bit == 0);
                        seen[at] |= bit;
                    }
                    self.found.extend(&new[..count]);
                }
            }
            self.found[start..].iter().for_each(|&trigram| seen[place(trigram).0] = 0);
        });
        self.entry_ends.push(self.found.len());
    }

    /// One may come again for each entry.
    #[cfg(feature = "cluster")]
    pub(crate) fn all(&self) -> impl Iterator<Item = [u8; 3]> {
        self.found.iter().copied().map(bytes_of)
    }
}

/// An entry, and a bit for it and for each of the 31 after it.
#[derive(Clone, Copy, Default)]
struct Window {
    first: u32,
    held: u32,
}

/// The last window lies in the table itself, where most postings then go.
#[derive(Default)]
struct Windows {
    earlier: Vec<Window>,
    last: Window,
}

#[derive(Default)]
pub(super) struct TrigramPostings {
    windows: FxHashMap<Trigram, Windows>,
    earlier_windows: usize,
    entries: u32,
}

impl TrigramPostings {
    pub(super) fn append(&mut self, later: &Trigrams) {
        for (number, entry) in (0..later.entry_ends.len()).zip(self.entries..) {
            for &trigram in &later.found[span(&later.entry_ends, number)] {
                let new = || Windows { earlier: Vec::new(), last: Window { first: entry, held: 0 } };
                let Windows { earlier, last } = self.windows.entry(trigram).or_insert_with(new);
                if entry - last.first >= u32::BITS {
                    earlier.push(std::mem::replace(last, Window { first: entry, held: 0 }));
                    self.earlier_windows += 1;
                }
                last.held |= 1 << (entry - last.first);
            }
        }
        self.entries += later.entry_ends.len() as u32;
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.windows.capacity() * size_of::<(Trigram, Windows)>() + self.earlier_windows * size_of::<Window>()
    }

    pub(super) fn write(self, field: &mut FieldSerializer) -> io::Result<()> {
        let mut all = Vec::from_iter(self.windows);
        all.sort_unstable_by_key(|own| own.0);
        for (trigram, Windows { earlier, last }) in all {
            field.new_term_without_freq(&bytes_of(trigram))?;
            for Window { first, mut held } in earlier.into_iter().chain([last]) {
                while held != 0 {
                    field.write_doc(first + held.trailing_zeros(), 1, &[]);
                    held &= held - 1;
                }
            }
            field.close_term()?;
        }
        Ok(())
    }
}
