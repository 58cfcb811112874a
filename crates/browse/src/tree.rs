//! Files and directories. Files are numbered in path order, so a directory is a range of them.

use std::ops::{Deref, Range};

use refscope_store::{Content, File, Slot, Snapshot, Totals, View};
use refscope_syntax::{Decoding, Language, LfsPointer, Text, WhyBinary, words};

use crate::paths::{self, normal, project};
use crate::{Error, Result, Topic, Visit};

const MOST_NAMESAKES: usize = 20;

/// A file that the visitor may see.
#[derive(Clone, Copy)]
pub struct IndexedFile<'v> {
    pub(crate) view: &'v View,
    pub(crate) slot: Slot,
}

/// A directory that the visitor may see.
pub struct Directory<'v> {
    view: &'v View,
    /// Starts and ends with a slash.
    pub path: String,
    /// The files at any depth below it. Empty for the root, whose projects are not all for everyone.
    pub(crate) slots: Range<Slot>,
}

/// What stands at a path.
pub enum Node<'v> {
    /// A file or a symbolic link.
    File(IndexedFile<'v>),
    /// A directory.
    Directory(Directory<'v>),
}

impl Deref for IndexedFile<'_> {
    type Target = File;

    fn deref(&self) -> &File {
        self.view.file(self.slot)
    }
}

impl IndexedFile<'_> {
    /// Its exact bytes; none for a link or a skipped file.
    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.view.bytes(self.slot)?)
    }

    /// Those bytes, a part at a time.
    pub fn parts(self) -> Result<refscope_store::FileParts> {
        Ok(self.view.parts(self.slot)?)
    }

    /// Its whole text.
    pub fn text(self) -> Result<Text> {
        Ok(Text::decode_as(&self.bytes()?, self.decoding))
    }

    /// Why it is taken for binary, if it is.
    pub fn why_binary(self) -> Result<Option<WhyBinary>> {
        let first =
            (self.language == Language::BINARY).then(|| self.parts()).transpose()?.and_then(|mut parts| parts.next());
        Ok(first.transpose()?.and_then(|bytes| WhyBinary::of(&bytes)))
    }

    /// What it stands for, if it is a pointer of Git LFS.
    pub fn lfs_pointer(self) -> Result<Option<LfsPointer>> {
        let may_be_one = self.size <= LfsPointer::LARGEST_BYTES && self.lines >= 3;
        Ok(if may_be_one { LfsPointer::parse(&self.bytes()?) } else { None })
    }
}

impl<'v> Directory<'v> {
    /// The files at any depth below it, in path order.
    pub fn files(&self) -> &'v [File] {
        self.view.files_in(self.slots.clone())
    }

    /// Sums over those files.
    pub fn totals(&self) -> Totals {
        self.view.totals(self.slots.clone())
    }

    /// The deepest directory that holds all of those files.
    pub fn innermost(&self) -> &str {
        let (Some(first), Some(last)) = (self.files().first(), self.files().last()) else { return &self.path };
        let shared = first.path.bytes().zip(last.path.bytes()).take_while(|(a, b)| a == b).count();
        paths::parent(&first.path[..first.path.floor_char_boundary(shared)])
    }
}

impl Node<'_> {
    /// A directory's ends in a slash.
    pub fn path(&self) -> &str {
        match self {
            Self::File(file) => &file.path,
            Self::Directory(directory) => &directory.path,
        }
    }

    /// `directory`, `file` or `link`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Directory(_) => "directory",
            Self::File(file) if matches!(file.content, Content::Link(_)) => "link",
            Self::File(_) => "file",
        }
    }

    /// Sums over the file, or over all the files below the directory.
    pub fn totals(&self) -> Totals {
        match self {
            Self::File(file) => Totals::of(std::slice::from_ref(file)),
            Self::Directory(directory) => directory.totals(),
        }
    }

    /// Whether it is a directory.
    pub fn is_directory(&self) -> bool {
        matches!(self, Self::Directory(_))
    }
}

impl Visit {
    /// What stands at `path`, whose outer slashes are optional. The refusal suggests what may have been meant.
    pub fn locate(&self, path: &str) -> Result<Node<'_>> {
        match self.find(path).ok_or_else(|| self.missing(path))? {
            Node::File(file) if file.is_purged() => Err(Error::purged(&file.path)),
            node => Ok(node),
        }
    }

    /// As [`Visit::locate`], where only a file will do.
    pub fn file(&self, path: &str) -> Result<IndexedFile<'_>> {
        match self.locate(path)? {
            Node::File(file) => Ok(file),
            directory => Err(Error::not_found(format!("{} is a directory, not a file.", directory.path()))),
        }
    }

    /// As [`Visit::locate`], where only a directory will do.
    pub fn directory(&self, path: &str) -> Result<Directory<'_>> {
        match self.locate(path)? {
            Node::Directory(directory) => Ok(directory),
            Node::File(_) => Err(Error::invalid(format!("{path} is a file, not a directory."))),
        }
    }

    /// What stands at `path`, if anything does.
    pub fn find(&self, path: &str) -> Option<Node<'_>> {
        let (view, path) = (&*self.view, normal(path));
        if path.is_empty() {
            return Some(Node::Directory(Directory { view, path: "/".to_owned(), slots: 0..0 }));
        }
        let snapshot = self.project_of(&path)?;
        if let Some(slot) = view.find(snapshot, &path) {
            return Some(Node::File(self.file_at(slot)));
        }
        let (is_project, path) = (path[1..] == snapshot.project, path + "/");
        let slots = view.slots_under(snapshot, &path);
        (is_project || !slots.is_empty()).then_some(Node::Directory(Directory { view, path, slots }))
    }

    /// The text of a version of `path` that comes from its repository, in the encoding that the indexed one declares.
    pub fn committed_text(&self, path: &str, bytes: &[u8]) -> Text {
        Text::decode_as(bytes, self.committed_decoding(path))
    }

    pub(crate) fn committed_decoding(&self, path: &str) -> Decoding {
        if let Some(Node::File(file)) = self.find(path) { file.decoding.in_repository() } else { Decoding::default() }
    }

    /// As [`Self::committed_text`], for bytes that may be the checkout's own. A notebook stays JSON.
    pub fn shown_text(&self, path: &str, bytes: &[u8]) -> Text {
        let is_converted = |file: &IndexedFile| {
            file.decoding.declared_encoding().is_some() && file.bytes().is_ok_and(|own| own == bytes)
        };
        let indexed = self
            .find(path)
            .and_then(|node| if let Node::File(file) = node { Some(file) } else { None })
            .filter(is_converted);
        indexed.map_or_else(|| self.committed_text(path, bytes), |file| Text::decode_as(bytes, file.decoding))
    }

    pub(crate) fn file_at(&self, slot: Slot) -> IndexedFile<'_> {
        IndexedFile { view: &self.view, slot }
    }

    /// The top directory of one of this visit's snapshots.
    pub fn top_of(&self, snapshot: &Snapshot) -> Directory<'_> {
        Directory { view: &self.view, path: format!("/{}/", snapshot.project), slots: snapshot.slots.clone() }
    }

    /// What a directory holds: directories first, each kind in alphabetical order.
    pub fn children(&self, directory: &Directory) -> Vec<Node<'_>> {
        let (view, mut children) = (&*self.view, Vec::new());
        if directory.path == "/" {
            children.extend(self.projects().map(|snapshot| Node::Directory(self.top_of(snapshot))));
        }
        let mut slot = directory.slots.start;
        while slot < directory.slots.end {
            if let Some((name, _)) = view.file(slot).path[directory.path.len()..].split_once('/') {
                let path = format!("{}{name}/", directory.path);
                let slots = view.slots_under(view.snapshot_of(slot), &path);
                slot = slots.end;
                children.push(Node::Directory(Directory { view, path, slots }));
            } else {
                children.push(Node::File(self.file_at(slot)));
                slot += 1;
            }
        }
        children.sort_by_cached_key(|child| (!child.is_directory(), paths::name(child.path()).to_lowercase()));
        children
    }

    /// What a symbolic link leads to, if that is in its own project.
    pub fn link_target(&self, link: &str, target: &str) -> Option<Node<'_>> {
        let mut names: Vec<&str> = paths::parent(link).split('/').filter(|name| !name.is_empty()).collect();
        for name in Some(target).filter(|target| !target.starts_with('/'))?.split('/') {
            match name {
                "" | "." => {}
                ".." if names.len() == 1 => return None,
                ".." => drop(names.pop()),
                name => names.push(name),
            }
        }
        self.find(&names.join("/"))
    }

    /// The deepest directory on the way to `path` that exists.
    pub(crate) fn nearest_directory(&self, path: &str) -> String {
        let deeper = |nearest: &mut String, name| {
            *nearest = self.find(&format!("{nearest}{name}")).filter(Node::is_directory)?.path().to_owned();
            Some(nearest.clone())
        };
        path.split('/').scan("/".to_owned(), deeper).last().unwrap_or_else(|| "/".to_owned())
    }

    /// A refusal that offers the files of the same name, and the nearest directory that exists.
    fn missing(&self, path: &str) -> Error {
        let wanted = project(path);
        let is_waiting =
            self.is_live() && self.view.snapshot(wanted, "").is_none() && self.site.updater.has_project(wanted);
        if is_waiting && self.may_see(wanted) {
            return self.not_yet_indexed(wanted);
        }
        if !self.revision.is_empty()
            && self.project_of(path).is_none()
            && self.in_revision("").project_of(path).is_some()
        {
            return Error::not_found(format!("The branch or tag `{}` of {wanted} is not indexed.", self.revision));
        }
        let names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = names.last().copied().unwrap_or_default();
        let files = self.near(wanted).all_files().unwrap_or_default().into_iter().map(|slot| self.view.file(slot));
        let folded = words::fold(name);
        let is_namesake =
            |other: &str| other.eq_ignore_ascii_case(name) || (!other.is_ascii() && words::fold(other) == folded);
        let mut namesakes: Vec<&str> = files.filter(|file| is_namesake(file.name())).map(|file| &*file.path).collect();
        let shared_tail = |other: &str| other.rsplit('/').zip(names.iter().rev()).take_while(|(a, b)| a == *b).count();
        namesakes.sort_by_cached_key(|other| std::cmp::Reverse((shared_tail(other), project(other) == project(path))));
        let hint = match namesakes.len() {
            0 => String::new(),
            1..=MOST_NAMESAKES => " That name is found elsewhere.".to_owned(),
            count => format!(" {count} other files have that name; the likeliest are listed."),
        };
        let mut suggestions: Vec<_> =
            namesakes.iter().take(MOST_NAMESAKES).map(|path| self.suggestion(*path, Topic::path(path))).collect();
        let nearest = self.nearest_directory(path);
        suggestions.push(self.suggestion(format!("Browse {nearest}"), Topic::path(&nearest)));
        let revision = if self.revision.is_empty() { String::new() } else { format!(" in {}", self.revision) };
        Error::not_found(format!("There is no /{}{revision}.{hint}", names.join("/"))).suggesting(suggestions)
    }
}
