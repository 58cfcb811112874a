//! What a name means, who refers to it, and how it relates to others.

mod click;
mod lookup;
mod narrowing;
mod references;
mod relatives;
mod spot;
mod tables;

pub use click::Click;
pub use lookup::Symbol;
pub use narrowing::{Narrowing, PlaceCounts};
pub(crate) use references::by_file;
pub use references::{ReferenceList, ReferenceRow};
pub use relatives::{CallList, Hierarchy, Relative};
pub use spot::{Spot, SymbolName};
pub use tables::TableRow;
