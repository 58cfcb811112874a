//! Every question that a reader can ask of an index, as a typed call on a [`Visit`].
//!
//! A [`Site`] holds what all readers share. It gives out visits, each of which reads one state of the index and holds
//! only the projects that its [`Visitor`] may see. Pages, the APIs, MCP and the terminal show these answers, and have no
//! other way to the index. Nothing here knows HTTP or HTML.
//!
//! ```no_run
//! # use refscope_browse::{Site, State, Store, SymbolAt, Visitor};
//! let site = Site::new(Store::open("refscope-data")?.into(), Default::default());
//! let visit = site.visit(&Visitor::default(), State::Live, "")?;
//! let symbol = visit.symbol(&SymbolAt::position("/llvm/lib/IR/Value.cpp", 315, 18))?;
//! println!("{} references", visit.references(&symbol, &Default::default())?.rows().len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod error;
pub mod format;
mod groups;
mod history;
mod line_map;
mod links;
mod memory;
mod paste;
pub mod paths;
mod pins;
mod question;
mod revisions;
mod search;
mod site;
mod source;
mod source_root;
mod status;
mod symbols;
mod tokens;
mod tree;
mod visit;
mod visitor;

pub use error::{Error, ErrorKind, InvalidSetting, Result, Suggestion};
pub use groups::ProjectGroup;
pub use history::{
    Annotation, ChangeSource, ChangedFunction, Changeset, CommitLog, Comparison, Diff, DiffRun, DiffSide, FileChange,
    History, LastCommit, LastCommits, LineDiff, LogNarrowing, MatchingCommit, NameBasis, NameInDiff, OldDefinition,
    OldDefinitions, Owners,
};
pub use links::{ProjectLinks, find_web_address};
pub use paste::{Destination, Located, PasteKind, Pasted, StackFrame, without_line};
pub use pins::{
    ChangedRows, Changes, DirectoryProgress, Drift, Kept, ListedLine, OpenPin, OwnPin, Pairing, Today, Trend,
    TrendPoint, rows,
};
pub use question::{Presentation, Question, SearchFor, SymbolAt, Topic};
// The plain data of the layers below, so that an adapter need not depend on them.
pub use memory::{DEFAULT_REQUEST_MEMORY, Reservation};
pub use refscope_resolve::{Answer, Calls, Certainty, Entity, Group, Location, Place, Reference};
pub use refscope_store::{Cache, Content, File, PinnedFile, PinnedList, Snapshot, Store, Totals, View, catching};
pub use refscope_vcs::{
    Change, ChangeKind, Commit, Entry as GitEntry, EntryKind as GitEntryKind, Hunk, ObjectId, Person, System,
};
pub use site::{Settings, Site};
pub use source::{ArchiveMembers, ColouredLine, Definition, Document, OutlineItem, Piece};
pub use status::{ProjectHealth, UpdateFailure};
pub use symbols::{
    CallList, CallPaths, CallStep, Click, Hierarchy, Member, MemberGroup, Members, Narrowing, PlaceCounts,
    ReferenceList, ReferenceRow, Relative, Spot, Symbol, SymbolName, SymbolView, TableRow, reports,
};
pub use tokens::{DEFAULT_TOKEN_RECHECK, OwnToken};
pub use tree::{Directory, IndexedFile, Node};
pub use visit::{State, Visit};
pub use visitor::{Admission, Identity, Rule, Visitor};
