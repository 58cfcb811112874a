//! "The same place today": turns a question about an old state into the same question about the live one.

use std::ops::{Range, RangeInclusive};

use refscope_syntax::Text;

use super::OpenPin;
use super::follow::Follower;
use crate::line_map::{LineMap, trimmed};
use crate::{Error, IndexedFile, Node, Question, Result, Suggestion, SymbolAt, Topic, Visit, paths};

/// A directory that is gone is followed by way of this many of its files.
const FILES_FOLLOWED: usize = 5;

/// An old question, as it is asked of the live state.
#[non_exhaustive]
pub struct Today {
    /// The question.
    pub question: Question,
    /// Whether the lines that it selects have been changed or removed.
    pub has_changed: bool,
}

impl Visit {
    /// What a question about this state has become.
    pub fn today(&self, question: &Question) -> Result<Today> {
        Follower::new(&self.in_revision(&question.revision), None)?.follow(question)
    }
}

impl OpenPin {
    /// What the pinned question has become.
    pub fn today(&self) -> Result<Today> {
        let follower = Follower::new(&self.visit, None)?;
        match &self.text {
            Some(text) => follower.follow_text(&self.question, text),
            None => follower.follow(&self.lasting_question()),
        }
    }
}

impl Follower<'_> {
    pub(super) fn follow(&self, old: &Question) -> Result<Today> {
        let (mut new, path) = (Question { revision: self.now.revision.clone(), ..old.clone() }, old.subject());
        if let Topic::Search(search) | Topic::MatchingLines(_, search) = &mut new.topic {
            search.request.rev.clone_from(&new.revision);
            for name in search.request.projects.iter_mut().chain([&mut search.request.dir]) {
                *name = self.path(name)?;
            }
        }
        let unchanged = |question| Ok(Today { question, has_changed: false });
        if path.is_empty() || old.commit().is_some() {
            return unchanged(new);
        }
        let is_by_name =
            matches!(old.topic, Topic::References(SymbolAt::Name { .. }, _) | Topic::Relatives(SymbolAt::Name { .. }));
        let file = match self.then.find(path) {
            Some(Node::File(file)) => file,
            _ if is_by_name => return unchanged(new.about(&self.path(path)?)),
            _ => return unchanged(new.about(&self.directory(old)?)),
        };
        let follow_lines = |lines| self.lines(file, from_zero(&lines))?.ok_or_else(|| self.gone(old));
        let (file_today, has_changed) = match &mut new.topic {
            Topic::Path { lines: Some(lines), .. } => {
                let (file_today, followed) = follow_lines(lines.clone())?;
                *lines = followed.numbers();
                (file_today, !followed.is_same)
            }
            Topic::References(SymbolAt::Position { line, column, .. }, _)
            | Topic::Relatives(SymbolAt::Position { line, column, .. }) => {
                let ((file_today, followed), before) = (follow_lines(*line..=*line)?, file.line(*line)?);
                *line = *followed.numbers().start();
                let gone = || Error::not_found(format!("That name has gone from its place in {path}."));
                *column = same_word(&before, *column, &file_today.line(*line)?).ok_or_else(gone)?;
                (file_today, false)
            }
            _ => match self.file(file)? {
                Some(file_today) => (file_today, false),
                None if is_by_name => return unchanged(new.about(&self.path(path)?)),
                None => return Err(self.gone(old)),
            },
        };
        Ok(Today { question: new.about(&file_today.path), has_changed })
    }

    /// As [`Self::follow`], for a file of an old commit whose `text` a pin has kept.
    fn follow_text(&self, old: &Question, text: &[u8]) -> Result<Today> {
        let file: Option<IndexedFile> = match (self.now.find(&self.path(old.subject())?), self.then.find(old.subject()))
        {
            (Some(Node::File(file)), _) => Some(file),
            (_, Some(Node::File(file))) => self.file(file)?,
            _ => None,
        };
        let (file, mut followed) = (file.ok_or_else(|| self.gone(old))?, None);
        if let Topic::Path { lines: Some(lines), .. } = &old.topic {
            let texts = [Text::decode(text), file.text()?];
            let [before, after] = texts.each_ref().map(|text| trimmed(text.as_str()));
            followed = Some(LineMap::new(&before, &after).locate(from_zero(lines)).unwrap_or_else(|nearest| nearest));
        }
        let topic = Topic::Path {
            path: file.path.to_string(),
            commit: None,
            lines: followed.as_ref().map(|place| place.numbers()),
        };
        let question = Question { topic, revision: self.now.revision.clone(), ..old.clone() };
        Ok(Today { question, has_changed: followed.is_some_and(|place| !place.is_same) })
    }

    fn directory(&self, old: &Question) -> Result<String> {
        let (directory, same) = (self.then.directory(old.subject())?, self.path(old.subject())?);
        if self.now.find(&same).is_some() {
            return Ok(same);
        }
        for file in directory.slots.clone().take(FILES_FOLLOWED).map(|slot| self.then.file_at(slot)) {
            let below = &file.path[directory.path.len() - 1..];
            if let Some(moved) = self.file(file)?.as_ref().and_then(|new| new.path.strip_suffix(below)) {
                return Ok(format!("{moved}/"));
            }
        }
        Err(self.gone(old))
    }

    fn gone(&self, old: &Question) -> Error {
        let path = old.subject();
        let nearest = self.now.nearest_directory(paths::parent(self.path(path).as_deref().unwrap_or(path)));
        let at = Some(self.then.state_id().to_owned());
        Error::not_found(format!("{path} is gone, and nothing in its project today resembles it.")).suggesting([
            self.now.suggestion(format!("Browse {nearest} as it is today"), Topic::path(&nearest)),
            Suggestion { label: "Go back to the snapshot".to_owned(), question: old.clone(), at },
        ])
    }
}

fn from_zero(lines: &RangeInclusive<u32>) -> Range<usize> {
    (*lines.start() as usize).saturating_sub(1)..*lines.end() as usize
}

/// The column in `after` of the word that stands at `column` in `before`. Columns count characters from 1.
fn same_word(before: &str, column: u32, after: &str) -> Option<u32> {
    let words = |line: &str| -> Vec<(u32, String)> {
        let (characters, mut end) = (Vec::from_iter(line.chars()), 1);
        let is_in_name = |character: &char| character.is_alphanumeric() || *character == '_';
        let word = |run: &[char]| {
            end += run.len() as u32;
            (end - run.len() as u32, String::from_iter(run))
        };
        characters.chunk_by(|left, right| is_in_name(left) && is_in_name(right)).map(word).collect()
    };
    let mut before = words(before);
    before.retain(|word| word.0 <= column);
    let (_, name) = before.pop()?;
    let earlier = before.iter().filter(|word| word.1 == name).count();
    words(after).into_iter().filter(|word| word.1 == name).take(earlier + 1).last().map(|word| word.0)
}
