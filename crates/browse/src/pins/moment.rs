//! Says which moment of the code an answer shows.

use refscope_store::Snapshot;

use crate::{Question, Visit, format, paths};

const SHORT_COMMIT: usize = 10;

impl Visit {
    /// When what a question is about was published, in Unix seconds; 0 if this state lacks it.
    pub fn published(&self, question: &Question) -> i64 {
        self.subjects(question).iter().map(|snapshot| snapshot.published).max().unwrap_or_default()
    }

    /// Such as `llvm as indexed on 05-Mar-2026, at commit 0123456789`.
    pub fn describe_moment(&self, question: &Question, published: i64) -> String {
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
        let commit =
            only.commit.as_ref().map(|commit| format!(", at commit {commit:.SHORT_COMMIT$}")).unwrap_or_default();
        format!("{}{revision} as indexed on {date}{commit}", only.project)
    }

    /// The snapshots that a question is about: those that it names, or else all.
    fn subjects(&self, question: &Question) -> Vec<&Snapshot> {
        let named: Vec<&str> = question.projects().collect();
        self.projects().filter(|snapshot| named.is_empty() || named.contains(&snapshot.project.as_str())).collect()
    }
}
