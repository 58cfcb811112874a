//! Opens a pin, cut down to what one visitor may see of it.

use refscope_store::{Pin, PinnedList};

use super::Kept;
use crate::{Error, ErrorKind, Question, Result, State, Topic, Visit, paths};

/// A pin, as one visitor may see it.
pub struct OpenPin {
    /// What the record says of it.
    pub pin: Pin,
    /// What was pinned.
    pub question: Question,
    /// The rows that were kept, if the answer is a list.
    pub list: Option<PinnedList>,
    /// The file, if it was pinned as an old commit had it.
    pub text: Option<Vec<u8>>,
    /// The answer, if it is one that no snapshot can give again.
    pub kept: Option<Kept>,
    /// Reads the pinned state.
    pub visit: Visit,
    /// Names the list's symbol in a way that survives edits, if the question does not.
    lookup: Option<Topic>,
}

impl Visit {
    /// Opens the pin that has this id. One that shows the visitor nothing does not exist for them.
    pub fn open_pin(&self, id: &str, parse: fn(&str) -> Result<Question>) -> Result<OpenPin> {
        // A link at the end of a sentence takes the punctuation with it.
        let id = id.trim_end_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        let (store, unknown) = (&self.site.store, || Error::not_found("There is no such permalink on this server."));
        let pin = store.pin(&id)?.ok_or_else(unknown)?;
        let gone = || Error::new(ErrorKind::Gone, "An administrator has removed what this permalink showed.");
        let state = State::At(pin.at.as_deref().ok_or_else(gone)?);
        let (question, mut list) = (parse(&pin.address)?, store.pinned_list(&id)?);
        // A search can name its revision inside the query, and then only its rows tell which that was.
        let revision =
            list.iter().flat_map(|list| &list.files).next().map_or(&question.revision, |file| &file.revision);
        let visit = self.moved_to(state, revision)?;
        let mut is_hidden = question.projects().any(|project| !visit.may_see(project));
        if let Some(list) = list.as_mut().filter(|list| !list.files.is_empty()) {
            let used = super::reach::projects_used(store, &id)?;
            let may_see_used =
                |project: &str| used.get(project).into_iter().flatten().all(|other| visit.may_see(other));
            list.files.retain(|file| visit.may_see(file.project()) && may_see_used(file.project()));
            is_hidden |= list.files.is_empty();
        }
        let kept = Kept::load(store, &id, &question.topic)?;
        // A trace names the functions of every project that it runs through.
        if let Some(Kept::Paste(located)) = &kept {
            is_hidden |= located.places.iter().any(|place| !visit.may_see(paths::project(&place.path)));
        }
        if is_hidden {
            return Err(unknown());
        }
        let text = if question.commit().is_some() && kept.is_none() { store.pinned_text(&id)? } else { None };
        let lookup =
            list.as_ref().filter(|list| !list.lookup.is_empty()).map(|list| parse(&list.lookup)).transpose()?;
        Ok(OpenPin { pin, question, list, text, kept, visit, lookup: lookup.map(|lookup| lookup.topic) })
    }
}

impl OpenPin {
    /// The question that finds the same thing in another state.
    pub(super) fn lasting_question(&self) -> Question {
        Question { topic: self.lookup.as_ref().unwrap_or(&self.question.topic).clone(), ..self.question.clone() }
    }
}
