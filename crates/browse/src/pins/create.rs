//! Makes a pin.

use std::ops::RangeInclusive;

use refscope_store::{NewPin, PinnedList};
use refscope_syntax::Text;

use crate::{Error, Node, Question, Result, Topic, Visit, format};

const LONGEST_ADDRESS_BYTES: usize = 16 << 10;
const LARGEST_KEPT_TEXT_BYTES: usize = 16 << 20;

impl Visit {
    /// Pins the answer to a question in this state, and gives the pin's id. The same answer always gets the same id.
    pub fn create_pin(&self, mut question: Question, print: fn(&Question) -> String) -> Result<String> {
        if print(&question).len() > LONGEST_ADDRESS_BYTES {
            return Err(Error::invalid(format!("A pinned address has at most {LONGEST_ADDRESS_BYTES} bytes.")));
        } else if self.snapshots().next().is_none() {
            return Err(Error::not_found("Nothing is indexed, so there is nothing to pin."));
        }
        let visit = self.in_revision(&question.revision);
        let text = visit.normalise(&mut question)?;
        let (list, lookup) = visit.whole_list(&question.topic)?.unzip();
        let lookup = lookup.flatten().map(|topic| print(&Question::new(topic, ""))).unwrap_or_default();
        let list = list.map(|list| PinnedList { lookup, ..list });
        let pin = NewPin {
            address: &print(&question),
            published: visit.published(&question),
            creator: self.visitor.name(),
            list: list.as_ref(),
            text: text.as_deref().map(|text| (question.subject(), text)),
        };
        Ok(self.site.store.add_pin(&self.view, pin)?)
    }

    /// Checks that the question has an answer, and rewrites whatever in it could later mean something else. For a file
    /// of an old commit it gives the text, since no snapshot has that.
    fn normalise(&self, question: &mut Question) -> Result<Option<Vec<u8>>> {
        match &mut question.topic {
            Topic::Path { path, commit: Some(commit), lines } => {
                let history = self.history(path)?;
                let (id, entry) = history.in_revision(commit)?;
                let bytes = history.bytes(&entry)?;
                let text = Text::decode(&bytes);
                if bytes.len() > LARGEST_KEPT_TEXT_BYTES {
                    let most = format::size(LARGEST_KEPT_TEXT_BYTES as u64);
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
            Topic::Relatives(_) | Topic::Includers(_) => drop(self.locate(question.subject())?),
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
