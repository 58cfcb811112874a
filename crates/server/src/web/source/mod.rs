//! The page of one file.

pub(crate) mod excerpt;
mod page;

pub(super) use page::{FileSource, Notice, SourceView};
