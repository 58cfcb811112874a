//! The bounds on one search. `docs/limits.md` lists them for users.

use std::time::Duration;

/// Characters in one field.
pub(crate) const QUERY_LENGTH: usize = 4096;
/// Brackets inside one another.
pub(crate) const NESTING: usize = 32;
/// Bytes of one compiled regular expression.
pub(crate) const REGEX_BYTES: usize = 4 << 20;
/// Wildcards, regular expressions, fuzzy terms and ranges in one field.
pub(crate) const PATTERNS: usize = 64;
/// Distinct words that one wildcard, token regex, fuzzy term or range may stand for.
pub(crate) const EXPANSION: usize = 100_000;
/// Characters in a word whose near spellings are looked for.
pub(crate) const FUZZY_LENGTH: usize = 128;
/// The `N` of `"a b"~N`.
pub(crate) const SLOP: u32 = 10_000;
/// Matches of one term that are marked on one line, which may be megabytes long.
pub(crate) const MATCHES_PER_LINE: usize = 10_000;
/// Lines shown on each side of a match.
pub(crate) const CONTEXT_LINES: u32 = 100;
/// Text without a space that the split strings of more files may hold is a common word, not a message.
pub(crate) const SPLIT_WORD_FILES: u64 = 50;
/// The running time of a search whose caller sets no other.
pub(crate) const TIME: Duration = Duration::from_secs(10);
/// A suggestion that comes later than this is of no use to someone typing.
pub(crate) const SUGGESTING_TIME: Duration = Duration::from_millis(500);
