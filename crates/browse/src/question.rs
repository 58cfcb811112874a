//! A question as a value, so that it can be pinned, suggested, or asked again of a later state.

use std::ops::RangeInclusive;

use refscope_search::{Request, Sort};

use crate::{LogNarrowing, Narrowing, paths};

/// What a page shows, apart from the state of the index that it reads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Question {
    /// What is asked.
    pub topic: Topic,
    /// The indexed branch or tag; empty for the default revision.
    pub revision: String,
    /// How the answer is shown.
    pub presentation: Presentation,
}

/// What a question asks for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Topic {
    /// The projects.
    #[default]
    Home,
    /// How current each project is.
    Status,
    /// A file or a directory.
    Path {
        /// Its path.
        path: String,
        /// The commit to read it from, instead of the index.
        commit: Option<String>,
        /// The selected lines, counted from 1.
        lines: Option<RangeInclusive<u32>>,
    },
    /// The files and lines that match a search.
    Search(SearchFor),
    /// The lines of one file that match a search.
    MatchingLines(String, SearchFor),
    /// The references to a symbol.
    References(SymbolAt, Narrowing),
    /// A symbol's callers, callees, paths, members or hierarchy.
    Relatives(SymbolAt, Narrowing),
    /// The files that include a file.
    Includers(String),
    /// One page of the commits of a file or a directory.
    Log {
        /// Its path.
        path: String,
        /// The commit to go back from, instead of the indexed one.
        commit: Option<String>,
        /// Which commits to keep.
        narrowing: LogNarrowing,
        /// How many newer commits come before the page.
        skip: usize,
        /// The most commits on it.
        count: usize,
    },
    /// What one commit changed.
    Commit {
        /// Any path in its repository.
        path: String,
        /// The commit, instead of the indexed one.
        commit: Option<String>,
    },
    /// A file in two versions, each given as `PATH@REVISION` or as a revision alone.
    Diff(String, [String; 2]),
    /// What some pasted text stands for.
    Paste(String),
}

/// Choices that do not change an answer's rows. Only an adapter reads them; a pin keeps them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Presentation {
    /// Which page shows the topic, if several can.
    pub page: Option<&'static str>,
    /// Such as the lines of context.
    pub options: Vec<(&'static str, String)>,
    /// A name to scroll to.
    pub anchor: String,
}

/// A search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchFor {
    /// What to find, and where.
    pub request: Request,
    /// Groups whose projects are searched, beside those that `request` names.
    pub groups: Vec<String>,
    /// The order of the files.
    pub sort: Sort,
    /// The reading of the box to keep to, counted from the loosest, instead of the first that finds anything.
    pub(crate) reading: Option<usize>,
}

/// The ways to say which symbol is meant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SymbolAt {
    /// What the name at a place means.
    Position {
        /// The file.
        path: String,
        /// Counted from 1.
        line: u32,
        /// Counted from 1, in characters.
        column: u32,
        /// Whether the other overloads of a function are meant too.
        with_overloads: bool,
    },
    /// What a name means where it first stands on a line, for a caller that cannot count columns.
    OnLine {
        /// The file.
        path: String,
        /// Counted from 1.
        line: u32,
        /// A qualifier is ignored.
        name: String,
    },
    /// Every overload that has a name.
    Name {
        /// Keeps to this path's project, and prefers what its file declares. Empty for every project.
        path: String,
        /// Qualified or bare.
        name: String,
        /// Keeps only the overload that has this signature, if one does.
        signature: Option<String>,
    },
}

impl SymbolAt {
    /// The one overload that the name at a place means.
    pub fn position(path: &str, line: u32, column: u32) -> Self {
        Self::Position { path: path.to_owned(), line, column, with_overloads: false }
    }

    /// The path that it is asked in.
    pub fn path(&self) -> &str {
        let (Self::Position { path, .. } | Self::OnLine { path, .. } | Self::Name { path, .. }) = self;
        path
    }
}

impl From<Request> for SearchFor {
    fn from(request: Request) -> Self {
        Self { request, ..Self::default() }
    }
}

impl Topic {
    /// A whole file or directory of the index.
    pub fn path(path: &str) -> Self {
        Self::Path { path: path.to_owned(), commit: None, lines: None }
    }
}

impl Question {
    /// `topic` in `revision`, shown in the usual way.
    pub fn new(topic: Topic, revision: &str) -> Self {
        Self { topic, revision: revision.to_owned(), presentation: Presentation::default() }
    }

    /// The file or directory that it is about, or an empty path.
    pub fn subject(&self) -> &str {
        match &self.topic {
            Topic::Path { path, .. }
            | Topic::Log { path, .. }
            | Topic::Commit { path, .. }
            | Topic::Diff(path, _)
            | Topic::MatchingLines(path, _)
            | Topic::Includers(path) => path,
            Topic::References(symbol, _) | Topic::Relatives(symbol, _) => symbol.path(),
            Topic::Home | Topic::Status | Topic::Search(_) | Topic::Paste(_) => "",
        }
    }

    /// The same question about another file or directory.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        match &mut self.topic {
            Topic::Path { path, .. }
            | Topic::Log { path, .. }
            | Topic::Commit { path, .. }
            | Topic::Diff(path, _)
            | Topic::MatchingLines(path, _)
            | Topic::Includers(path) => *path = subject.into(),
            Topic::References(symbol, _) | Topic::Relatives(symbol, _) => {
                let (SymbolAt::Position { path, .. } | SymbolAt::OnLine { path, .. } | SymbolAt::Name { path, .. }) =
                    symbol;
                *path = subject.into();
            }
            Topic::Home | Topic::Status | Topic::Search(_) | Topic::Paste(_) => {}
        }
        self
    }

    /// Its search, if it has one.
    pub fn search(&self) -> Option<&SearchFor> {
        if let Topic::Search(search) | Topic::MatchingLines(_, search) = &self.topic { Some(search) } else { None }
    }

    /// The commit that it reads, if it does not read the index.
    pub fn commit(&self) -> Option<&str> {
        match &self.topic {
            Topic::Path { commit, .. } | Topic::Log { commit, .. } | Topic::Commit { commit, .. } => commit.as_deref(),
            _ => None,
        }
    }

    /// The projects that it names.
    pub(crate) fn projects(&self) -> impl Iterator<Item = &str> {
        let searched =
            self.search().into_iter().flat_map(|search| search.request.projects.iter().chain([&search.request.dir]));
        let narrowed = match &self.topic {
            Topic::References(_, narrowing) | Topic::Relatives(_, narrowing) => &narrowing.directory,
            _ => "",
        };
        searched
            .map(String::as_str)
            .chain([self.subject(), narrowed])
            .map(paths::project)
            .filter(|name| !name.is_empty())
    }
}
