//! Where a commit that is not indexed defines a name. The files that hold its spelling are read when it is asked for.

use indexmap::IndexSet;
use refscope_syntax::{Language, Role, Text};
use refscope_vcs::{EntryKind, Error as VcsError, ObjectId};

use super::{History, LARGEST_AMONG_MANY_BYTES};
use crate::{Click, Error, IndexedFile, Result, SymbolAt, paths};

const MOST_FILES_READ: usize = 200;
/// Without a search each file costs a call of its own.
const MOST_FILES_GUESSED: usize = 10;
const LONGEST_NAME_BYTES: usize = 1000;

/// What a commit has under one spelling.
#[non_exhaustive]
pub struct OldDefinitions {
    /// The definitions, or the declarations if there are none. The asking file's come first.
    pub places: Vec<OldDefinition>,
    /// False if some files that may have more were not read.
    pub is_complete: bool,
}

/// One definition, or one file that fits an include.
#[non_exhaustive]
pub struct OldDefinition {
    /// Below the mount.
    pub path: String,
    /// Counted from 1; `None` for a whole file.
    pub line: Option<u32>,
    /// Such as `function`.
    pub kind: &'static str,
    /// The text of the line.
    pub text: String,
}

impl History<'_> {
    /// For a name in this file.
    pub fn definitions_in(&self, commit: &ObjectId, name: &str) -> Result<OldDefinitions> {
        if name.len() > LONGEST_NAME_BYTES || name.contains(char::is_control) {
            return Err(Error::invalid(format!("A name is one line of at most {LONGEST_NAME_BYTES} bytes.")));
        }
        let at = SymbolAt::Name { path: self.own_path(false), name: name.to_owned(), signature: None };
        let (today, _) = self.visit.candidates(&at).unwrap_or_default();
        let homes = today.iter().flat_map(|entity| &entity.locations).map(|own| self.visit.file_of(own.place));
        let homes = homes.filter_map(|file| Some(file.path.strip_prefix(&self.mount)?.to_owned()));
        let mut paths: IndexSet<String> = [self.path.clone()].into_iter().chain(homes).collect();
        let (most, mut is_complete) = match self.repository.files_holding(commit, name) {
            Ok(holding) => {
                paths.retain(|path| holding.contains(path));
                paths.extend(holding);
                (MOST_FILES_READ, true)
            }
            Err(VcsError::Unsupported(..) | VcsError::PartialClone) => (MOST_FILES_GUESSED, false),
            Err(error) => return Err(error.into()),
        };
        paths.retain(|path| !path.is_empty() && !self.hides(path, false));
        is_complete &= paths.len() <= most;
        let mut files =
            self.repository.files_among(commit, &Vec::from_iter(paths.iter().take(most).map(String::as_str)))?;
        files.retain(|file| file.kind == EntryKind::File && paths.contains(&file.path));
        files.sort_by_key(|file| paths.get_index_of(&file.path));
        let blobs = self
            .repository
            .small_blobs(&Vec::from_iter(files.iter().map(|file| &file.id)), LARGEST_AMONG_MANY_BYTES)?;
        let [mut definitions, mut declarations] = [Vec::new(), Vec::new()];
        for file in &files {
            let Some(bytes) = blobs.get(&file.id).filter(|_| self.visit.budget.check().is_ok()) else {
                is_complete = false;
                continue;
            };
            let text = Text::decode(bytes);
            let outline = refscope_syntax::analyse(Language::detect(&file.path, &text), &text).outline;
            let named = outline.symbols.iter().filter(|symbol| outline.name(symbol.name) == name);
            for symbol in named.filter(|symbol| !symbol.kind.is_local() && !symbol.kind.is_import()) {
                let line = symbol.position.line;
                let text = text.as_str().lines().nth(line as usize - 1).unwrap_or_default().trim();
                let text = refscope_syntax::clip(text, 0..0, 200).to_string();
                let list = if symbol.role == Role::Definition { &mut definitions } else { &mut declarations };
                list.push(OldDefinition { path: file.path.clone(), line: Some(line), kind: symbol.kind.name(), text });
            }
        }
        Ok(OldDefinitions { places: if definitions.is_empty() { declarations } else { definitions }, is_complete })
    }

    /// The files of `commit` that fit an include in this file: the one beside it, or else those that fit today.
    pub fn included_in(&self, commit: &ObjectId, written: &str) -> Result<OldDefinitions> {
        let (beside, tail) = (format!("{}{written}", paths::parent(&self.path)), format!("/{written}"));
        let files = self.visit.directory(&self.mount)?.files().iter().filter(|file| file.path.ends_with(&tail));
        let others = files.map(|file| &file.path[self.mount.len()..]).take(MOST_FILES_GUESSED);
        let mut places = Vec::new();
        for path in IndexSet::<&str>::from_iter([&*beside].into_iter().chain(others)) {
            let entry = self.entry(commit, path)?.filter(|entry| entry.kind != EntryKind::Directory);
            places.extend(entry.map(|entry| OldDefinition {
                path: entry.path,
                line: None,
                kind: "file",
                text: String::new(),
            }));
            if path == beside && !places.is_empty() {
                break;
            }
        }
        Ok(OldDefinitions { places, is_complete: true })
    }

    /// Follows a click in an indexed file that reads the same in `commit`, and gives the name too. The index's answer
    /// holds there if the file that it leads to also reads the same.
    pub fn click_in(
        &self,
        commit: &ObjectId,
        file: IndexedFile,
        line: u32,
        column: u32,
    ) -> Result<(String, OldDefinitions)> {
        let click = self.visit.click(file, line, column)?;
        if let Click::Include(include, _) = click {
            let files = self.included_in(commit, include.path.trim_start_matches(['.', '/']))?;
            return Ok((include.path, files));
        }
        let name = self.visit.meaning_at(&file.path, line, column)?.name;
        if let Click::Declaration(place) = click
            && let target = self.visit.file_of(place)
            && let Some(path) = target.path.strip_prefix(&self.mount)
            && let Some(entry) = self.entry(commit, path)?.filter(|entry| entry.kind == EntryKind::File)
            && self.bytes(&entry)? == target.bytes()?
        {
            let place =
                OldDefinition { path: entry.path, line: Some(place.position.line), kind: "", text: String::new() };
            return Ok((name, OldDefinitions { places: vec![place], is_complete: true }));
        }
        let definitions = self.definitions_in(commit, &name)?;
        Ok((name, definitions))
    }
}
