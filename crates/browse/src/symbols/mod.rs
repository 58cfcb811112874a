//! What a name means, who refers to it, and how it relates to others.

mod call_paths;
mod click;
mod lookup;
mod members;
mod narrowing;
mod references;
mod relatives;
pub mod reports;
mod spot;
mod tables;
mod views;

pub use call_paths::{CallPaths, CallStep};
pub use click::Click;
pub use lookup::Symbol;
pub use members::{Member, MemberGroup, Members};
pub use narrowing::{Narrowing, PlaceCounts};
pub(crate) use references::by_file;
pub use references::{ReferenceList, ReferenceRow};
pub use relatives::{CallList, Hierarchy, Relative};
pub use spot::{Spot, SymbolName};
pub use tables::TableRow;
pub use views::SymbolView;
