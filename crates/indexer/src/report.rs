//! What a run did, and what it left out.

use std::fmt;
use std::time::Duration;

use bytesize::ByteSize;

use crate::SourceError;

/// The outcome of a run. It prints as a summary of the projects that were published.
#[derive(Debug, Default)]
pub struct Report {
    /// The projects that are up to date.
    pub projects: Vec<ProjectReport>,
    /// The projects that keep the index that they had.
    pub failures: Vec<Failure>,
    /// The directories of a root that were left out for holding no files.
    pub empty: Vec<String>,
    /// How many documents were derived again from the stored text.
    pub rebuilt: usize,
    /// How long the run took.
    pub elapsed: Duration,
}

/// What a run did for one project.
#[derive(Debug, Default)]
pub struct ProjectReport {
    /// The project's name.
    pub name: String,
    /// A branch or tag, or empty for the default revision, which comes first.
    pub revision: String,
    /// How many files it has.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// How many of them are new or changed.
    pub changed: usize,
    /// How many files have gone.
    pub removed: usize,
    /// What was skipped, or indexed only in part.
    pub notices: Vec<Notice>,
}

/// A file or directory that was skipped, or indexed only in part.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Notice {
    /// Its path in the project.
    pub path: String,
    /// What happened, and why.
    pub reason: String,
}

/// A project that was not published.
#[derive(Debug)]
pub struct Failure {
    /// The project's name.
    pub project: String,
    /// Why.
    pub cause: SourceError,
    /// Whether an earlier index of it stays in service.
    pub has_index: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.rebuilt > 0 {
            writeln!(formatter, "Rebuilt the index of {} from the stored text.", count(self.rebuilt, "file"))?;
        }
        for ProjectReport { name, revision, files, bytes, changed, removed, notices } in &self.projects {
            let name = if revision.is_empty() { name.clone() } else { format!("{name}@{revision}") };
            let (files, bytes) = (count(*files, "file"), ByteSize(*bytes));
            match (changed, removed) {
                (0, 0) => writeln!(formatter, "{name}: {files}, {bytes}; no change")?,
                _ => writeln!(formatter, "{name}: {files}, {bytes}; {changed} new or changed, {removed} removed")?,
            }
            for Notice { path, reason } in notices {
                // A file's name must not drive the terminal.
                writeln!(formatter, "  {name}/{}: {reason}", path.replace(char::is_control, "?"))?;
            }
        }
        for name in &self.empty {
            writeln!(formatter, "{name}: left out: it holds no files to index")?;
        }
        if !self.projects.is_empty() {
            let projects = count(self.projects.iter().filter(|report| report.revision.is_empty()).count(), "project");
            writeln!(formatter, "Indexed {projects} in {:.1} s.", self.elapsed.as_secs_f64())?;
        }
        Ok(())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let outcome = if self.has_index { "keeps its last good index" } else { "was not indexed" };
        write!(formatter, "project `{}` {outcome}: {}", self.project, self.cause)
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
