//! Finds where a command-line flag is declared.

use std::sync::LazyLock;

use refscope_store::View;
use refscope_syntax::Language;
use regex::Regex;
use roaring::RoaringBitmap;

use super::{FoundLiteral, Literal, best_places, found};
use crate::{Budget, SearchError};

/// Code that declares a flag, in the common libraries for it.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"cl::(opt|list|alias|bits)\b|clEnumVal|(Flag|Joined|Separate|Arg|Option|Group|Eq)\w*<|(?i)\b(add_?)?(argument|option|flag)s?\b[.(]")
        .expect("it is fixed")
});
/// What an option table puts before a record's name, as `BoolFOption<"rtti">` makes `-frtti` and `-fno-rtti`.
const TABLE_PREFIXES: [&str; 9] = ["fno-", "mno-", "gno-", "Wno-", "no-", "f", "m", "g", "W"];

const MENTIONS: usize = 1;
const DECLARES: usize = 4;

/// The literals that name a flag such as `--jobs=4`, with its declaration first.
pub fn find_flag(
    view: &View,
    within: &RoaringBitmap,
    flag: &str,
    budget: &Budget,
) -> Result<Vec<FoundLiteral>, SearchError> {
    let name = flag.trim_start_matches('-').split('=').next().unwrap_or_default();
    let stems: Vec<&str> = TABLE_PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix)).collect();
    let is_table = |slot| view.file(slot).language == Language::TABLEGEN;
    let mut votes = Vec::new();
    for spelling in [name].iter().chain(&stems).filter(|spelling| spelling.len() > 1) {
        let mut frames = view.frames_containing(format!("\"{spelling}").as_bytes())?;
        if *spelling == name {
            frames |= view.frames_containing(format!("-{name}").as_bytes())?;
        }
        for frame in frames {
            let in_table = view.slots_of_frame(frame).iter().copied().any(is_table);
            votes.extend((in_table || *spelling == name).then_some((frame, if in_table { 1.5 } else { 1.0 })));
        }
    }
    let score_lines = |slot, literals: &[Literal]| {
        let score = |literal: &Literal| {
            let (text, declares) = (literal.text.trim_start_matches('-'), || DECLARATION.is_match(literal.lead));
            let score = if text.trim_end_matches('=') == name {
                let has_same_form = text.ends_with('=') == flag.contains('=');
                if declares() { DECLARES + 1 + usize::from(has_same_form) } else { MENTIONS }
            } else {
                (is_table(slot) && stems.contains(&text) && declares()).then_some(DECLARES)?
            };
            Some((literal.line, score))
        };
        literals.iter().filter_map(score).collect()
    };
    Ok(found(&best_places((view, within, budget), votes, score_lines)?, DECLARES))
}
