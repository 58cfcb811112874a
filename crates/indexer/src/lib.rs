//! Brings a data directory up to date with source trees.
//!
//! A run costs what changed, holds a bounded amount of text at a time, and publishes whole or not at all.

mod archives;
mod changes;
mod ctags;
mod directory;
mod error;
mod exclusions;
mod git_rules;
mod history;
mod languages;
mod lex;
mod objective_c;
mod pipeline;
mod plan;
mod progress;
mod report;
mod revisions;
mod run;
mod source;
mod stamps;
mod turns;
mod updates;
mod vcs_metadata;
mod walk;

pub use archives::{MEMBERS as ARCHIVE_MEMBERS, UNREAD_MEMBERS};
pub use error::{Error, SourceError};
pub use exclusions::Exclusions;
pub use languages::{EncodingRule, LanguageRule};
pub use progress::{Phase, Progress, Status};
pub use refscope_forge::{Address as ForgeAddress, Kind as ForgeKind};
pub use report::{Failure, Notice, ProjectReport, Report};
pub use run::index;
pub use source::{Options, Source, Updates};
pub use updates::{
    Assignment, Event, Forge, ForgeStatus, Job, NamePattern, ProjectStatus, Remote, Stage, Standing, Surroundings,
    Updater, Worker, WorkerEvent, discover, fetch_and_index, plan_jobs,
};
