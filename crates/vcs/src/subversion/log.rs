//! Subversion's commits. Its log names locations, so the directory and the file are traced back through each copy.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::time::Instant;

use roxmltree::Node;

use super::Subversion;
use super::files::content;
use super::server::{child, revision_of, text_of};
use crate::{Change, ChangeKind, Commit, Commits, Error, LogOf, LogQuery, ObjectId, Person, Result, System};

/// A log is asked for in parts, each four times as long as the last.
const FIRST_PART: usize = 32;
const LONGEST_PART: usize = 2048;

/// One revision as the server tells it.
struct Logged {
    revision: u64,
    author: Person,
    message: String,
    /// By location.
    paths: BTreeMap<String, Touched>,
}

struct Touched {
    /// `A`, `D`, `M`, or `R` for replaced.
    action: char,
    is_directory: bool,
    /// The location and the revision that it was copied from.
    source: Option<(String, u64)>,
}

/// The author and the date inside a `logentry` or a `commit`.
pub(super) fn person(node: Node) -> Person {
    let numbers = text_of(node, "date").split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse::<i64>().ok());
    let time = match Vec::from_iter(numbers)[..] {
        [year, month, day, hour, minute, second, ..] if year < 10_000 && month <= 12 => {
            // In years that start in March, a leap day comes last.
            let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
            let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
            ((days * 24 + hour) * 60 + minute) * 60 + second
        }
        _ => 0,
    };
    Person { name: text_of(node, "author").to_owned(), email: String::new(), time }
}

/// The rest of `location` below `top`, starting with a slash. It is empty for `top` itself.
fn below<'a>(top: &str, location: &'a str) -> Option<&'a str> {
    location.strip_prefix(top).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Logged {
    fn read(entry: Node) -> Option<Self> {
        let touched = |path: Node| {
            let source = path.attribute("copyfrom-path").zip(path.attribute("copyfrom-rev"));
            let touched = Touched {
                action: path.attribute("action")?.chars().next()?,
                is_directory: path.attribute("kind") == Some("dir"),
                source: source
                    .and_then(|(from, revision)| Some((from.trim_end_matches('/').to_owned(), revision.parse().ok()?))),
            };
            Some((path.text()?.trim_end_matches('/').to_owned(), touched))
        };
        Some(Self {
            revision: revision_of(entry)?,
            author: person(entry),
            message: text_of(entry, "msg").trim_end().to_owned(),
            paths: child(entry, "paths").iter().flat_map(Node::children).filter_map(touched).collect(),
        })
    }

    /// Where and when the forerunner of what this revision left at `location` was. `None` if it is new.
    fn before(&self, location: &str) -> Option<(String, u64)> {
        let tops = std::iter::successors(Some(location), |location| Some(location.rsplit_once('/')?.0));
        let mut made =
            tops.filter_map(|top| Some((top, self.paths.get(top).filter(|own| matches!(own.action, 'A' | 'R'))?)));
        match made.next() {
            Some((top, own)) => {
                own.source.as_ref().map(|(from, revision)| (format!("{from}{}", &location[top.len()..]), *revision))
            }
            None => Some((location.to_owned(), self.revision.checked_sub(1)?)),
        }
    }

    fn removes(&self, location: &str) -> bool {
        let mut tops = std::iter::successors(Some(location), |location| Some(location.rsplit_once('/')?.0));
        tops.any(|top| self.paths.get(top).is_some_and(|own| own.action == 'D'))
    }

    /// What became of the file at `location`, as seen from the directory at `top`.
    fn change(&self, top: &str, location: &str, is_deletion: bool) -> Option<Change> {
        let path = below(top, location)?.strip_prefix('/')?.to_owned();
        let own = self.paths.get(location);
        let before = match own {
            // What was in its place, rather than what it was made from.
            _ if is_deletion || own.is_some_and(|own| own.action == 'R') => {
                let (parent, name) = location.rsplit_once('/')?;
                self.before(parent).map(|(parent, revision)| (format!("{parent}/{name}"), revision))
            }
            _ => self.before(location),
        };
        let old = before.zip(self.before(top)).and_then(|((from, revision), (old_top, _))| {
            Some((below(&old_top, &from)?.strip_prefix('/')?.to_owned(), content(revision, &from)))
        });
        let is_copy = !is_deletion && old.as_ref().is_some_and(|(from, _)| !self.removes(&format!("{top}/{from}")));
        Change::between(old, (!is_deletion).then(|| (path, content(self.revision, location))), is_copy)
    }

    fn commit(&self, top: &str, changes: Vec<Change>) -> Commit {
        let parent = self.before(top).map(|(_, revision)| revision).filter(|&revision| revision > 0);
        Commit {
            id: ObjectId::of_number(self.revision),
            parents: Vec::from_iter(parent.map(ObjectId::of_number)),
            author: self.author.clone(),
            committer: self.author.clone(),
            tags: Vec::new(),
            message: self.message.clone(),
            changes,
        }
    }
}

/// A log on its way back through the revisions.
struct Walk<'s> {
    subversion: &'s Subversion,
    query: LogQuery,
    began: Instant,
    /// The locations of the directory and of the query's path, in the revision that comes next.
    top: String,
    location: String,
    /// `None` once the server has no more.
    next_revision: Option<u64>,
    oldest: u64,
    part: usize,
    unread: VecDeque<Logged>,
}

impl Walk<'_> {
    fn next_commit(&mut self) -> Result<Option<Commit>> {
        loop {
            if self.unread.is_empty()
                && let Some(newest) = self.next_revision.filter(|&newest| newest >= self.oldest)
            {
                self.subversion.check_time(self.began)?;
                let url = self.subversion.url(&self.location, newest)?;
                self.unread = self.subversion.logged(&url, [newest, self.oldest], self.part)?.into();
                self.next_revision.take_if(|_| self.unread.len() < self.part);
                self.part = LONGEST_PART.min(4 * self.part);
            }
            let Some(logged) = self.unread.pop_front() else { return Ok(None) };
            if self.query.filter.since.is_some_and(|since| logged.author.time < since) {
                return Ok(None);
            }
            let changes = match self.query.of {
                LogOf::File => Vec::from_iter(logged.change(&self.top, &self.location, false)),
                LogOf::Directory => Vec::new(),
                _ => self.subversion.changes_in(&logged, &self.top, &self.location)?,
            };
            let commit = logged.commit(&self.top, changes);
            // The log ends where the path came into the directory.
            let before = logged.before(&self.location).zip(logged.before(&self.top));
            match before.filter(|((location, _), (top, _))| below(top, location).is_some()) {
                Some(((location, revision), (top, _))) => {
                    (self.location, self.top) = (location, top);
                    self.next_revision = self.next_revision.and(Some(revision));
                }
                None => (self.next_revision, self.unread) = (None, VecDeque::new()),
            }
            if self.query.filter.admits(&commit) {
                return Ok(Some(commit));
            }
        }
    }
}

impl Subversion {
    pub(super) fn search_log(&self, query: LogQuery) -> Result<Commits<'_>> {
        if query.filter.changed.is_some() {
            return Err(Error::Unsupported(System::Subversion, "search the changes in its log"));
        }
        let mut newest = query.from.number()?;
        let mut deletion = None;
        if query.of == LogOf::File && self.find(newest, &query.path)?.is_none() {
            let Some(commit) = self.deletion(&query)? else { return Ok(Box::new(std::iter::empty())) };
            newest = commit.parents.first().map_or(Ok(0), ObjectId::number)?;
            deletion = Some(commit).filter(|commit| query.filter.admits(commit)).map(Ok);
        }
        let mut walk = Walk {
            subversion: self,
            began: Instant::now(),
            top: self.locate(newest, "")?,
            location: self.locate(newest, &query.path)?,
            next_revision: Some(newest),
            oldest: query.without.as_ref().map_or(Ok(0), ObjectId::number)? + 1,
            part: FIRST_PART,
            unread: VecDeque::new(),
            query,
        };
        Ok(Box::new(deletion.into_iter().chain(std::iter::from_fn(move || walk.next_commit().transpose()).fuse())))
    }

    /// The commit that took a file away. The server has no log for what is gone, so its nearest directory's is searched.
    fn deletion(&self, query: &LogQuery) -> Result<Option<Commit>> {
        let mut directory = query.path.as_str();
        while !directory.is_empty() {
            directory = directory.rsplit_once('/').unwrap_or_default().0;
            if self.find(query.from.number()?, directory)?.is_some() {
                break;
            }
        }
        for commit in self.search_log(LogQuery::new(&query.from, directory, LogOf::DirectoryWithChanges))? {
            let commit = commit?;
            if let Some(old) =
                commit.changes.iter().find(|own| own.old_path() == query.path).and_then(|own| own.old.clone())
            {
                let changes = Vec::from_iter(Change::between(Some((query.path.clone(), old)), None, false));
                return Ok(Some(Commit { changes, ..commit }));
            }
        }
        Ok(None)
    }

    pub(super) fn with_changes(&self, ids: &[&ObjectId]) -> Result<Vec<Commit>> {
        let wanted = ids.iter().map(|id| id.number()).collect::<Result<Vec<_>>>()?;
        let Some((&oldest, &newest)) = wanted.iter().min().zip(wanted.iter().max()) else { return Ok(Vec::new()) };
        let (mut top, mut commits) = (self.locate(newest, "")?, HashMap::new());
        for logged in self.logged(&self.url(&top, newest)?, [newest, oldest], i32::MAX as usize)? {
            if wanted.contains(&logged.revision) {
                commits.insert(logged.revision, logged.commit(&top, self.changes_in(&logged, &top, &top)?));
            }
            top = logged.before(&top).map_or(top, |(location, _)| location);
        }
        let found =
            |revision: &u64| commits.get(revision).cloned().ok_or_else(|| Error::UnknownRevision(revision.to_string()));
        wanted.iter().map(found).collect()
    }

    fn logged(&self, url: &str, [newest, oldest]: [u64; 2], limit: usize) -> Result<Vec<Logged>> {
        let arguments = ["log", "--verbose", &format!("-r{newest}:{oldest}"), &format!("--limit={limit}"), url];
        self.elements(&arguments, "logentry", Logged::read)
    }

    /// The files that a revision changed below `within`. It names only the top of a directory that it copied or deleted.
    fn changes_in(&self, logged: &Logged, top: &str, within: &str) -> Result<Vec<Change>> {
        // For each location, whether the file is gone.
        let mut files = BTreeMap::new();
        for (location, touched) in logged.paths.iter().filter(|(location, _)| below(within, location).is_some()) {
            if !touched.is_directory {
                files.insert(location.clone(), touched.action == 'D');
                continue;
            }
            // A new branch changes none of its files.
            if location == top && touched.source.is_some() {
                continue;
            }
            if matches!(touched.action, 'D' | 'R')
                && let Some((parent, name)) = location.rsplit_once('/')
                && let Some((parent, revision)) = logged.before(parent)
            {
                let old = format!("{parent}/{name}");
                let gone = self.files_below(revision, &old)?.into_iter();
                files.extend(gone.map(|file| (format!("{location}{}", &file[old.len()..]), true)));
            }
            if touched.source.is_some() {
                files.extend(self.files_below(logged.revision, location)?.into_iter().map(|file| (file, false)));
            }
        }
        let mut changes =
            Vec::from_iter(files.iter().filter_map(|(location, &is_gone)| logged.change(top, location, is_gone)));
        let moved = changes.iter().filter(|change| matches!(change.kind, ChangeKind::Renamed(_)));
        let moved: HashSet<String> = moved.map(|change| change.old_path().to_owned()).collect();
        changes.retain(|change| change.new.is_some() || !moved.contains(&change.path));
        Ok(changes)
    }
}
