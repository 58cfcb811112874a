//! Finds files and directories in a reader's view. A directory is the run of sorted paths that start with its own.

use std::ops::Range;

use refscope_store::{Content, Slot};

use crate::pages::Link;
use crate::{Error, Reader, Result};

const MOST_NAMESAKES: usize = 20;

pub(crate) enum Entry {
    File(Slot),
    Directory(Directory),
}

pub(crate) struct Directory {
    /// Starts and ends with a slash.
    pub(crate) path: String,
    /// The files at any depth below it. Empty for the root, whose projects are not all for everyone.
    pub(crate) slots: Range<Slot>,
}

/// A name in a directory.
pub(crate) struct Child {
    /// Without a slash.
    pub(crate) name: String,
    pub(crate) entry: Entry,
}

/// The first name in a path.
pub(crate) fn project(path: &str) -> &str {
    path.trim_start_matches('/').split('/').next().unwrap_or_default()
}

/// The directory that holds a file, with its closing slash. A directory is its own.
pub(crate) fn parent(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// With one slash before each name and none at the end.
pub(crate) fn normal(path: &str) -> String {
    path.split('/').filter(|name| !name.is_empty()).flat_map(|name| ["/", name]).collect()
}

impl Reader {
    /// What stands at `path`, whose outer slashes are optional. What may not be seen does not exist.
    pub(crate) fn locate(&self, path: &str) -> Result<Entry> {
        match self.find(path).ok_or_else(|| self.missing(path))? {
            Entry::File(slot) if self.view.file(slot).is_purged() => Err(Error::purged(&self.view.file(slot).path)),
            entry => Ok(entry),
        }
    }

    /// As [`Reader::locate`], where only a file will do.
    pub(crate) fn file(&self, path: &str) -> Result<Slot> {
        match self.locate(path)? {
            Entry::File(slot) => Ok(slot),
            Entry::Directory(directory) => {
                Err(Error::not_found(format!("{} is a directory, not a file.", directory.path)))
            }
        }
    }

    pub(crate) fn find(&self, path: &str) -> Option<Entry> {
        let path = normal(path);
        if path.is_empty() {
            return Some(Entry::Directory(Directory { path: "/".to_owned(), slots: 0..0 }));
        }
        let snapshot = self.project_of(&path)?;
        if let Some(slot) = self.view.find(snapshot, &path) {
            return Some(Entry::File(slot));
        }
        let (is_project, path) = (path[1..] == snapshot.project, path + "/");
        let slots = self.view.slots_under(snapshot, &path);
        (is_project || !slots.is_empty()).then_some(Entry::Directory(Directory { path, slots }))
    }

    /// The names in a directory: directories first, each kind in alphabetical order.
    pub(crate) fn children(&self, directory: &Directory) -> Vec<Child> {
        let subdirectory = |name: &str, slots| Child {
            name: name.to_owned(),
            entry: Entry::Directory(Directory { path: format!("{}{name}/", directory.path), slots }),
        };
        let mut children = Vec::new();
        if directory.path == "/" {
            children.extend(self.projects().map(|snapshot| subdirectory(&snapshot.project, snapshot.slots.clone())));
        }
        let mut slot = directory.slots.start;
        while slot < directory.slots.end {
            let name = &self.view.file(slot).path[directory.path.len()..];
            if let Some((name, _)) = name.split_once('/') {
                let slots = self.view.slots_under(self.view.snapshot_of(slot), &format!("{}{name}/", directory.path));
                slot = slots.end;
                children.push(subdirectory(name, slots));
            } else {
                children.push(Child { name: name.to_owned(), entry: Entry::File(slot) });
                slot += 1;
            }
        }
        children.sort_by_cached_key(|child| (matches!(child.entry, Entry::File(_)), child.name.to_lowercase()));
        children
    }

    /// `directory`, `file` or `link`.
    pub(crate) fn kind_of(&self, entry: &Entry) -> &'static str {
        match entry {
            Entry::Directory(_) => "directory",
            Entry::File(slot) if matches!(self.view.file(*slot).content, Content::Link(_)) => "link",
            Entry::File(_) => "file",
        }
    }

    /// A 404 that offers the files of the same name, and the nearest directory that exists.
    fn missing(&self, path: &str) -> Error {
        let wanted = project(path);
        if self.is_live
            && self.view.snapshot(wanted, "").is_none()
            && self.app.updater.has_project(wanted)
            && self.may_see(wanted)
        {
            let message = format!("{wanted} has no files in the index. They appear here after its next update.");
            let choices = vec![Link::new("See its status", self.urls.route("/status"))];
            return Error { heading: Some("An empty project"), choices, ..Error::not_found(message) };
        }
        let names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = names.last().copied().unwrap_or_default();
        let files = self.projects().flat_map(|snapshot| snapshot.slots.clone()).map(|slot| self.view.file(slot));
        let mut namesakes: Vec<&str> =
            files.filter(|file| file.name().eq_ignore_ascii_case(name)).map(|file| &*file.path).collect();
        let shared_tail = |other: &str| other.rsplit('/').zip(names.iter().rev()).take_while(|(a, b)| a == *b).count();
        namesakes.sort_by_cached_key(|other| std::cmp::Reverse((shared_tail(other), project(other) == project(path))));
        let mut choices: Vec<Link> =
            namesakes.iter().take(MOST_NAMESAKES).map(|path| Link::new(*path, self.urls.xref(path))).collect();
        let hint = match namesakes.len() {
            0 => String::new(),
            1..=MOST_NAMESAKES => " That name is found elsewhere.".to_owned(),
            count => format!(" {count} other files have that name; the likeliest are listed."),
        };
        let mut nearest = "/".to_owned();
        for name in &names {
            let Some(Entry::Directory(deeper)) = self.find(&format!("{nearest}{name}")) else { break };
            nearest = deeper.path;
        }
        choices.push(Link::new(format!("Browse {nearest}"), self.urls.xref(&nearest)));
        let revision = if self.revision().is_empty() { String::new() } else { format!(" in {}", self.revision()) };
        Error { choices, ..Error::not_found(format!("There is no /{}{revision}.{hint}", names.join("/"))) }
    }
}
