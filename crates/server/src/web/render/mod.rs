//! Draws source text: the listing of a file, matching lines, and Markdown.

mod hits;
mod listing;
mod markdown;
#[cfg(test)]
mod tests;
mod text;

pub(super) use hits::{Shortcuts, lines_of_file, results, table};
pub(super) use listing::{Gutter, Links, Listing, defers_chunks, definition_class};
pub(super) use markdown::markdown;
pub(super) use text::{Painter, may_outgrow_naming};
