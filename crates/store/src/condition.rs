//! What a file must hold to be worth a look, as a tree that a search engine can answer.

use crate::declared::without_scope;
use crate::{Declared, Field};

/// Every file that matches meets it. One that meets it need not match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// Any file meets it.
    #[default]
    Anything,
    /// It has this term.
    Term(Field, String),
    /// It has a term that starts so.
    Prefix(Field, String),
    /// It has this text in any ASCII case, within a line or a string that is split over several.
    Text(Vec<u8>),
    /// It may make a declaration. See [`Condition::declaring`].
    #[non_exhaustive]
    Declares(String),
    /// It meets all of these.
    All(Vec<Self>),
    /// It meets one of these.
    Any(Vec<Self>),
}

impl Condition {
    /// The file may make this declaration, in any scope.
    pub fn declaring(declared: Declared) -> Self {
        Self::Declares(without_scope(&declared.term()).to_owned())
    }
}
