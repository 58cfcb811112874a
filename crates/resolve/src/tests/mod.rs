//! Small marked sources, one rule each.
//!
//! `//- path` starts a file. `$a` stands before a name that `@a` is the answer for.

mod generated;
mod inference;
mod languages;
mod lookup;
mod macros;
mod receivers;
mod relations;
mod sharing;
mod unspelt;

use std::collections::BTreeMap;
use std::sync::Arc;

use refscope_store::{Content, NewFile, NewSnapshot, Slot, Store, View};
use refscope_syntax::{Language, Position};
use tempfile::TempDir;

use crate::*;

struct Unlimited;

impl Deadline for Unlimited {
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// Indexed projects. The first is called `p`.
struct Corpus {
    view: Arc<View>,
    _directory: TempDir,
}

impl Corpus {
    fn new(files: &[(String, String)]) -> Self {
        let directory = TempDir::new().unwrap();
        let store = Store::open(&directory).unwrap();
        let mut writer = store.writer().unwrap();
        let mut projects: BTreeMap<&str, Vec<NewFile>> = BTreeMap::new();
        for (path, text) in files {
            let prepared = writer.preparer().prepare(text.as_bytes(), |text| Language::detect(path, text)).unwrap();
            let (content, size) = (Content::Document(writer.add(prepared).unwrap()), text.len() as u64);
            let (project, path) = path.split_once('/').unwrap();
            projects.entry(project).or_default().push(NewFile { path: path.into(), size, modified: 1, content });
        }
        let snapshot = |(name, files): (&str, _)| NewSnapshot { project: name.into(), files, ..Default::default() };
        writer.publish(projects.into_iter().map(snapshot).collect(), &[]).unwrap();
        writer.finish().unwrap();
        Self { view: store.live().unwrap(), _directory: directory }
    }

    fn slot(&self, path: &str) -> Slot {
        self.view.find(&self.view.snapshots()[0], path).unwrap()
    }
}

struct Marked {
    corpus: Corpus,
    resolver: Resolver,
    uses: Vec<(char, Place)>,
    answers: BTreeMap<char, Place>,
}

impl Marked {
    fn new(fixture: &str) -> Self {
        let (mut files, mut marks) = (vec![("p/main.cpp".to_owned(), String::new())], Vec::new());
        for line in fixture.lines() {
            if let Some(path) = line.trim().strip_prefix("//- ") {
                files.retain(|file| !file.1.trim().is_empty());
                files.push((format!("p/{path}"), String::new()));
                continue;
            }
            let (path, text) = files.last_mut().unwrap();
            let (number, start) = (text.lines().count() as u32 + 1, text.len());
            let mut characters = line.chars();
            while let Some(character) = characters.next() {
                if matches!(character, '$' | '@') {
                    let position = Position { line: number, column: (text.len() - start) as u32 };
                    marks.push((character, characters.next().unwrap(), format!("/{path}"), position));
                } else {
                    text.push(character);
                }
            }
            text.push('\n');
        }
        let corpus = Corpus::new(&files);
        let marked = |wanted: char| {
            let own = marks.iter().filter(|mark| mark.0 == wanted);
            own.map(|(_, label, path, position)| (*label, Place { slot: corpus.slot(path), position: *position }))
                .collect::<Vec<_>>()
        };
        Self { uses: marked('$'), answers: marked('@').into_iter().collect(), corpus, resolver: Resolver::default() }
    }

    fn answer(&self, place: Place) -> Answer {
        self.resolver.answer(&self.corpus.view, place.slot, place.position).unwrap().expect("a name")
    }

    fn entity(&self, label: char) -> Entity {
        self.answer(self.answers[&label]).candidates.remove(0)
    }

    fn list(&self, label: char) -> Arc<References> {
        self.resolver.references(&self.corpus.view, &[self.entity(label)], &Unlimited).unwrap()
    }

    /// Each reference as `group line`.
    fn references(&self, label: char) -> Vec<String> {
        self.list(label).rows.iter().map(|row| format!("{} {}", row.group.name(), row.place.position.line)).collect()
    }
}

/// A use whose label has no `@` must not be sure of any answer.
#[track_caller]
fn check_with(certainty: Certainty, fixture: &str) {
    let marked = Marked::new(fixture);
    assert!(!marked.uses.is_empty());
    for &(label, place) in &marked.uses {
        let answer = marked.answer(place);
        let first = answer.candidates.first().map(|entity| entity.place());
        match marked.answers.get(&label) {
            Some(&wanted) => assert_eq!((first, answer.certainty), (Some(wanted), certainty), "${label} at {place:?}"),
            None => assert_eq!(answer.certainty, Certainty::Name, "${label} at {place:?} gave {first:?}"),
        }
    }
}

#[track_caller]
fn check(fixture: &str) {
    check_with(Certainty::Exact, fixture);
}
