//! What resolving a name gives.

use refscope_store::Slot;
use refscope_syntax::{Kind, Position, Role};

/// How sure an answer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The candidates match by spelling only.
    Name,
    /// The first candidate fits best, but some step on the way was a guess.
    Likely,
    /// The language's rules lead to the first candidate.
    Exact,
}

impl Certainty {
    /// The word that the API uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Likely => "likely",
            Self::Exact => "exact",
        }
    }
}

/// The file and position of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file.
    pub slot: Slot,
    /// The start of the name.
    pub position: Position,
}

impl Place {
    /// The name that starts at `position` in a file.
    pub fn new(slot: Slot, position: Position) -> Self {
        Self { slot, position }
    }
}

/// A place that defines or declares something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// Whether it is a definition or a declaration.
    pub role: Role,
    /// Where.
    pub place: Place,
}

/// One thing that a name can mean: a class, a variable, one overload of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Entity {
    /// Its own name.
    pub name: String,
    /// With the scopes around it, as in `llvm::Value::getName`.
    pub qualified_name: String,
    /// What it is.
    pub kind: Kind,
    /// Its definitions and declarations, the best to show first. Never empty.
    pub locations: Vec<Location>,
}

impl Entity {
    pub(crate) fn defined_at(name: &str, qualified_name: String, kind: Kind, place: Place) -> Self {
        Self {
            name: name.to_owned(),
            qualified_name,
            kind,
            locations: vec![Location { role: Role::Definition, place }],
        }
    }

    /// The place that "go to definition" opens.
    pub fn place(&self) -> Place {
        self.locations[0].place
    }
}

/// The result of resolving one occurrence of a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The name.
    pub name: String,
    /// Where it starts.
    pub place: Place,
    /// How sure the first candidate is.
    pub certainty: Certainty,
    /// Best first. A name from outside the indexed source has none.
    pub candidates: Vec<Entity>,
    /// Whether the list was cut short.
    pub has_more: bool,
    /// The constructor that is called at this name, followed by its rivals if the choice is not certain.
    pub constructors: Vec<Entity>,
}
