//! The pins that a visitor has asked for.

use refscope_store::Pin;

use crate::{Error, ErrorKind, Question, Result, Visit};

/// A pin, as its holder's list shows it.
#[non_exhaustive]
pub struct OwnPin {
    /// With the title that they gave it, and the time when they asked.
    pub pin: Pin,
    /// What was pinned.
    pub question: Question,
}

impl Visit {
    /// `count` of the visitor's pins after the newest `skip`, and whether older ones follow. On a site with no sign-in,
    /// all visitors are one.
    pub fn own_pins(&self, skip: u32, count: u32, parse: fn(&str) -> Result<Question>) -> Result<(Vec<OwnPin>, bool)> {
        if self.visitor.name().is_none() && self.site.settings.read().admission.is_some() {
            return Err(Error::new(ErrorKind::Unidentified, "Sign in to see your permalinks."));
        }
        let pins = self.site.store.pins_of(self.visitor.name(), skip, count.saturating_add(1))?;
        let has_older = pins.len() > count as usize;
        let own = pins.into_iter().take(count as usize).map(|pin| Ok(OwnPin { question: parse(&pin.address)?, pin }));
        let mut own: Vec<_> = own.collect::<Result<_>>()?;
        own.retain(|own| own.question.projects().all(|project| self.may_see(project)));
        Ok((own, has_older))
    }
}
