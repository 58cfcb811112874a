//! Tells Objective-C's methods apart by their selectors, such as `moveTo:` and `moveTo:speed:`.

use refscope_syntax::Kind;
use refscope_syntax::words::is_word_character;

use crate::engine::{Meaning, SnapshotFacts, Target};
use crate::{Certainty, Place};

const LONGEST_MESSAGE_LINES: u32 = 12;

impl SnapshotFacts<'_> {
    /// The selector of the message or the method whose first keyword is at `place`.
    fn selector_at(&self, Place { slot, position }: Place) -> String {
        let text = self.lines(slot, position.line..=position.line + LONGEST_MESSAGE_LINES).join("\n");
        let text = text.get(position.column as usize..).unwrap_or_default();
        let (mut selector, mut depth, mut is_quoted) = (String::new(), 0, false);
        for (offset, character) in text.char_indices() {
            match character {
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                ']' | ')' | '{' | ';' if depth == 0 => break,
                '[' | '(' | '{' => depth += 1,
                ']' | ')' | '}' => depth -= 1,
                ':' if depth == 0 => {
                    let keyword = &text[text[..offset].trim_end_matches(is_word_character).len()..=offset];
                    selector.push_str(if keyword.len() > 1 { keyword } else { "" });
                }
                _ => {}
            }
        }
        selector
    }

    /// Keeps the namesakes that have the selector of the message at `place`, if any has.
    pub(super) fn with_selector_at(&self, place: Place, mut namesakes: Meaning) -> Meaning {
        let selector = self.selector_at(place);
        let fits = |own: &Target| own.kind() == Kind::Function && self.selector_at(own.place()) == selector;
        if !selector.is_empty() && namesakes.targets.iter().any(fits) {
            namesakes.targets.retain(fits);
            namesakes.certainty = if namesakes.targets.len() == 1 { Certainty::Likely } else { Certainty::Name };
        }
        namesakes
    }
}
