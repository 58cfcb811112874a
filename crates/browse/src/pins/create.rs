//! Makes a pin.

use std::ops::RangeInclusive;

use refscope_store::{NewPin, PinnedList};

use super::kept::MOST_KEPT_BYTES;
use crate::{Error, Node, Question, Result, Topic, Visit, format};

const LONGEST_ADDRESS_BYTES: usize = 16 << 10;
const LONGEST_TITLE: usize = 200;

impl Visit {
    /// Pins the answer to a question in this state, and gives the pin's id. The same answer always gets the same id.
    pub fn create_pin(&self, mut question: Question, print: fn(&Question) -> String) -> Result<String> {
        // A paste has a limit of its own.
        if print(&question).len() > LONGEST_ADDRESS_BYTES && !matches!(question.topic, Topic::Paste(_)) {
            return Err(Error::invalid(format!("A pinned address has at most {LONGEST_ADDRESS_BYTES} bytes.")));
        } else if self.snapshots().next().is_none() {
            return Err(Error::not_found("Nothing is indexed, so there is nothing to pin."));
        }
        let visit = self.in_revision(&question.revision);
        let (text, parts) = (visit.normalise(&mut question)?, visit.parts_to_keep(&mut question.topic)?);
        let (list, lookup) = visit.whole_list(&question.topic, None)?.unzip();
        let lookup = lookup.flatten().map(|topic| print(&Question::new(topic, ""))).unwrap_or_default();
        let list = list.map(|list| PinnedList { lookup, ..list });
        let pin = NewPin {
            address: &print(&question),
            published: visit.published(&question),
            creator: self.visitor.name(),
            list: list.as_ref(),
            text: text.as_deref().map(|text| (question.subject(), text)),
        };
        let parts = Vec::from_iter(parts.into_iter().chain(self.projects_used_part(&question.topic, pin.list)?));
        Ok(self.site.store.add_pin_with(&self.view, pin, &parts)?)
    }

    /// Makes another link to a pin, which shows it under `title`, and gives its id. An empty title makes none.
    pub fn title_pin(&self, id: &str, title: &str, parse: fn(&str) -> Result<Question>) -> Result<String> {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if title.chars().count() > LONGEST_TITLE {
            return Err(Error::invalid(format!("A title has at most {LONGEST_TITLE} characters.")));
        } else if title.is_empty() {
            return Ok(id.to_owned());
        }
        Ok(self.site.store.title_pin(&self.open_pin(id, parse)?.pin.id, &title, self.visitor.name())?)
    }

    /// Checks that the question has an answer, and rewrites whatever in it could later mean something else. For a file
    /// of an old commit it gives the text, since no snapshot has that.
    fn normalise(&self, question: &mut Question) -> Result<Option<Vec<u8>>> {
        match &mut question.topic {
            Topic::Path { path, commit: Some(commit), lines } => {
                let history = self.history(path)?;
                let (id, entry) = history.in_revision(commit)?;
                let bytes = history.bytes(&entry)?;
                let text = self.committed_text(path, &bytes);
                if bytes.len() > MOST_KEPT_BYTES {
                    let most = format::size(MOST_KEPT_BYTES as u64);
                    return Err(Error::invalid(format!("A pin keeps at most {most} of an old revision.")));
                } else if text.is_binary() {
                    return Err(Error::invalid("An old revision can be pinned only if it is text."));
                }
                *commit = id.to_string();
                fit_lines(lines, path, text.line_count())?;
                return Ok(Some(bytes));
            }
            Topic::Path { path, lines, .. } => {
                let node = self.locate(path)?;
                *path = node.path().to_owned();
                match node {
                    Node::File(file) => fit_lines(lines, path, file.lines)?,
                    Node::Directory(_) => (*lines, question.presentation.anchor) = (None, String::new()),
                }
            }
            // A group can change or go, so the pin names its projects.
            Topic::Search(search) => *search = self.expand_groups(search.clone())?,
            Topic::Relatives(..) | Topic::Includers(_) => drop(self.locate(question.subject())?),
            _ => {}
        }
        Ok(None)
    }
}

/// Cuts a selection down to a file of `count` lines.
fn fit_lines(lines: &mut Option<RangeInclusive<u32>>, path: &str, count: u32) -> Result<()> {
    let Some((from, to)) = lines.take().map(RangeInclusive::into_inner) else { return Ok(()) };
    if !(1..=count).contains(&from) {
        return Err(Error::invalid(format!(
            "There is no line {from} in {path}, which has {}.",
            format::count(count, "line")
        )));
    }
    *lines = Some(from..=to.min(count));
    Ok(())
}
