//! Writes source text as HTML. These are the inner loops of the site, so they append to strings and use no templates.

mod hits;
mod listing;
mod markdown;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use hits::{matching_lines, result_table};
pub(crate) use listing::{Gutter, Links, Listing, defers_chunks, definition_class, find_address};
pub(crate) use markdown::markdown;
pub(crate) use text::{code, coloured, escape, may_outgrow_naming};
