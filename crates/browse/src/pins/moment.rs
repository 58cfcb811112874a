//! Says which moment of the code an answer shows.

use refscope_store::Snapshot;
use refscope_vcs::Repository;

use super::OpenPin;
use crate::{ErrorKind, Question, Topic, Visit, format, paths};

const SHORT_COMMIT: usize = 10;

impl Visit {
    /// When what a question is about was published, in Unix seconds; 0 if this state lacks it.
    pub fn published(&self, question: &Question) -> i64 {
        self.subjects(question).iter().map(|snapshot| snapshot.published).max().unwrap_or_default()
    }

    /// Such as `llvm (v2) as indexed on 05-Mar-2026, at commit 0123456789`.
    pub fn describe_moment(&self, question: &Question, published: i64) -> String {
        self.moment(question, published, None)
    }

    /// `is_committed` says whether the file in question is as the commit has it, if that is known.
    fn moment(&self, question: &Question, published: i64, is_committed: Option<bool>) -> String {
        if let Some(commit) = question.commit() {
            return format!("{} at commit {commit:.SHORT_COMMIT$}", paths::project(question.subject()));
        }
        let snapshots = &self.subjects(question)[..];
        let date = format::date(published);
        let [only] = snapshots else {
            return match snapshots.len() {
                0 => "an earlier state of the index".to_owned(),
                count => format!("{count} projects as indexed on {date}"),
            };
        };
        let revision = if only.revision.is_empty() { String::new() } else { format!(" ({})", only.revision) };
        let is_bare = || match self.site.store.local_source(only) {
            Some(source) => Repository::at(source).is_some_and(|own| own.is_bare()),
            None => self.site.store.keeps_history_of(only),
        };
        let relation = match is_committed {
            Some(false) => "with uncommitted changes to",
            None if only.revision.is_empty() && !is_bare() => "from a working tree based on",
            _ => "at",
        };
        let commit = only
            .commit
            .as_ref()
            .map(|commit| format!(", {relation} commit {commit:.SHORT_COMMIT$}"))
            .unwrap_or_default();
        format!("{}{revision} as indexed on {date}{commit}", only.project)
    }

    /// The snapshots that a question is about: those that it names, or else all.
    fn subjects(&self, question: &Question) -> Vec<&Snapshot> {
        let named: Vec<&str> = question.projects().collect();
        self.projects().filter(|snapshot| named.is_empty() || named.contains(&snapshot.project.as_str())).collect()
    }
}

impl OpenPin {
    /// As [`Visit::describe_moment`]. For a file it asks git whether that had been committed.
    pub fn describe_moment(&self) -> String {
        self.visit.moment(&self.question, self.pin.published, self.is_committed())
    }

    fn is_committed(&self) -> Option<bool> {
        let Topic::Path { path, commit: None, .. } = &self.question.topic else { return None };
        let file =
            self.visit.file(path).ok().filter(|file| file.document().is_some() && self.visit.revision().is_empty())?;
        // A mirror has nothing uncommitted, and a source page must not wait for its download.
        self.visit.site.store.local_source(self.visit.project_of(path)?)?;
        let history =
            self.visit.history(path).ok().filter(|history| history.mount.len() == paths::project(path).len() + 2)?;
        history.time_of(&history.tip).ok()?;
        match history.in_revision(history.tip.as_str()) {
            Ok((_, entry)) => {
                let shown = self.visit.shown_text(path, &file.bytes().ok()?);
                Some(self.visit.committed_text(path, &history.bytes(&entry).ok()?).as_str() == shown.as_str())
            }
            Err(error) => (error.kind == ErrorKind::NotFound).then_some(false),
        }
    }
}
