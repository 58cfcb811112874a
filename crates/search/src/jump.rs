//! OpenGrok's rules for going straight to the only hit.

use refscope_store::Slot;

use crate::query::{Field, Node, TokenPattern};
use crate::{LineOptions, Search, SearchError};

/// The place to go instead of a result page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jump {
    /// The file.
    pub slot: Slot,
    /// The line, unless the file was found by its path.
    pub line: Option<u32>,
    /// The name that is defined there, if a definition was asked for.
    pub name: Option<String>,
}

impl Search {
    /// Where to go, if there is just one hit. `is_short_route` is for `/s`, which symbol links use.
    /// The search box and `code` never jump: their page says how the text was read.
    pub fn single_hit(&mut self, is_short_route: bool) -> Result<Option<Jump>, SearchError> {
        let Some(query) = self.asked.as_ref().map(|asked| asked.query.clone()) else { return Ok(None) };
        let is_given = |names: &[&str]| query.request.texts().any(|(name, ..)| names.contains(&name));
        if is_given(&["query", "code", "hist"]) || self.has_files(2)? || !self.total().is_exact {
            return Ok(None);
        }
        let Some(slot) = self.matching.min() else { return Ok(None) };
        if !is_given(&["full", "defs", "refs"]) {
            return Ok(is_given(&["path"]).then_some(Jump { slot, line: None, name: None }));
        }
        let hit = self.file(slot, &LineOptions { limit: Some(2), ..LineOptions::default() })?;
        let [line] = &hit.lines[..] else { return Ok(None) };
        let name = match &query.interpretations[0].root {
            Node::Token(Field::Defs, TokenPattern::Exact(name)) if is_short_route => Some(name.clone()),
            _ if line.matches.len() == 1 => None,
            _ => return Ok(None),
        };
        Ok(Some(Jump { slot, line: Some(line.number), name }))
    }
}
