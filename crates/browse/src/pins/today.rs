//! "The same place today": turns a question about an old state into the same question about the live one.

use std::ops::{Range, RangeInclusive};

use refscope_syntax::Text;

use super::OpenPin;
use super::follow::Follower;
use super::follow_symbol::Heir;
use crate::line_map::{LineMap, trimmed};
use crate::{Error, ErrorKind, IndexedFile, Narrowing, Node, Question, Result, Suggestion, Topic, Visit, paths};

/// An old question, as it is asked of the live state.
#[non_exhaustive]
pub struct Today {
    /// The question.
    pub question: Question,
    /// How what it is about has changed, if the reader should be told.
    pub drift: Option<Drift>,
    pub(super) heir: Option<Heir>,
}

/// A change that makes what was found less surely the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Drift {
    /// The selected lines were changed or removed.
    Lines,
    /// The function has other parameters.
    Signature,
    /// The symbol has another name.
    Name,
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

    /// As [`Self::today`] for a list, whose search keeps the reading that it had.
    pub(super) fn follow_with(&self, follower: &Follower) -> Result<Today> {
        let mut question = self.lasting_question();
        if let (Topic::Search(search) | Topic::MatchingLines(_, search), Some(list)) = (&mut question.topic, &self.list)
        {
            search.reading = follower.then.pinned_reading(search, list)?;
        }
        follower.follow(&question)
    }
}

impl Follower<'_> {
    fn follow(&self, old: &Question) -> Result<Today> {
        let (mut new, path) = (Question { revision: self.now.revision.clone(), ..old.clone() }, old.subject());
        let mut drift = None;
        match &mut new.topic {
            Topic::Search(search) | Topic::MatchingLines(_, search) => self.search(search)?,
            Topic::References(at, narrowing) | Topic::Relatives(at, narrowing) => {
                let heir = self.symbol(at).map_err(|error| self.with_way_back(error, old))?;
                (*at, *narrowing) = (heir.at.clone(), self.narrowing(narrowing)?);
                return Ok(Today { question: new, drift: heir.drift, heir: Some(heir) });
            }
            Topic::Log { commit, skip, narrowing, .. } => {
                if let Some(lines) = &mut narrowing.lines {
                    let history = self.then.history(path)?;
                    let text = history.bytes(&history.in_revision(history.commit(commit.as_deref())?.as_str())?.1)?;
                    let selected =
                        Topic::Path { path: path.to_owned(), commit: commit.clone(), lines: Some(lines.clone()) };
                    let today = self.follow_text(&Question::new(selected, &old.revision), &text)?;
                    if let Topic::Path { lines: Some(followed), .. } = today.question.topic {
                        (*lines, drift) = (followed, today.drift);
                    }
                }
                (*commit, *skip) = (None, 0);
            }
            _ => {}
        }
        let is_of_history = matches!(new.topic, Topic::Log { .. } | Topic::Commit { .. } | Topic::Diff(..));
        let path_today = match (self.then.find(path), &mut new.topic) {
            (_, Topic::Diff(..) | Topic::Path { commit: Some(_), .. }) => path.to_owned(),
            (Some(Node::File(file)), Topic::Path { lines: Some(lines), .. }) => {
                let (file_today, followed) = self.lines(file, from_zero(lines))?.ok_or_else(|| self.gone(old))?;
                (*lines, drift) = (followed.numbers(), (!followed.is_same).then_some(Drift::Lines));
                file_today.path.to_string()
            }
            (Some(Node::File(file)), _) if let Some(file_today) = self.file(file)? => file_today.path.to_string(),
            // A repository remembers what the index has lost.
            _ if is_of_history || path.is_empty() => self.path(path)?,
            (Some(Node::File(_)), _) => return Err(self.gone(old)),
            _ => self.directory(path)?.ok_or_else(|| self.gone(old))?,
        };
        Ok(Today { question: new.about(&path_today), drift, heir: None })
    }

    fn narrowing(&self, old: &Narrowing) -> Result<Narrowing> {
        let mut new = old.clone();
        if !old.directory.is_empty() {
            let gone = || Error::not_found(format!("{} is gone.", old.directory));
            new.directory = self.directory(&old.directory)?.ok_or_else(gone)?;
        }
        for term in old.filter.split_whitespace().map(|term| term.trim_start_matches('-')) {
            new.filter =
                self.renamed_part(term)?.map(|renamed| new.filter.replacen(term, &renamed, 1)).unwrap_or(new.filter);
        }
        Ok(new)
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
            let texts = [Text::decode_as(text, file.decoding.in_repository()), file.text()?];
            let [before, after] = texts.each_ref().map(|text| trimmed(text.as_str()));
            followed = Some(LineMap::new(&before, &after).locate(from_zero(lines)).unwrap_or_else(|nearest| nearest));
        }
        let topic = Topic::Path {
            path: file.path.to_string(),
            commit: None,
            lines: followed.as_ref().map(|place| place.numbers()),
        };
        let question = Question { topic, revision: self.now.revision.clone(), ..old.clone() };
        Ok(Today { question, drift: followed.filter(|place| !place.is_same).map(|_| Drift::Lines), heir: None })
    }

    fn directory(&self, path: &str) -> Result<Option<String>> {
        let (old, same) = (self.then.directory(path)?.path, self.path(path)?);
        if self.now.find(&same).is_some() { Ok(Some(same)) } else { self.renamed_part(&old) }
    }

    fn gone(&self, old: &Question) -> Error {
        let message = format!("{} is gone, and nothing in its project today resembles it.", old.subject());
        self.with_way_back(Error::not_found(message), old)
    }

    fn with_way_back(&self, error: Error, old: &Question) -> Error {
        if error.kind != ErrorKind::NotFound {
            return error;
        }
        let (path, at) = (old.subject(), Some(self.then.state_id().to_owned()));
        let nearest = self.now.nearest_directory(paths::parent(self.path(path).as_deref().unwrap_or(path)));
        error.suggesting([
            self.now.suggestion(format!("Browse {nearest} as it is today"), Topic::path(&nearest)),
            Suggestion { label: "Go back to the snapshot".to_owned(), question: old.clone(), at },
        ])
    }
}

fn from_zero(lines: &RangeInclusive<u32>) -> Range<usize> {
    (*lines.start() as usize).saturating_sub(1)..*lines.end() as usize
}
