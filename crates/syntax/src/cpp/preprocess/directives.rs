//! Walks a file from the top: applies its directives, enters the lists that it includes, and reports the code between.

use std::ops::Range;
use std::sync::Arc;

use super::expander::Expander;
use super::{FileId, Macro, ScannedText};

const DEEPEST_INCLUDE: u32 = 4;
/// The most lists that one walk enters, since lists that include each other multiply.
const MOST_LISTS: u32 = 400;

/// The code between two directives.
pub(super) struct Run {
    pub(super) file: FileId,
    pub(super) text: Arc<ScannedText>,
    pub(super) tokens: Range<usize>,
    /// For code in a list, the `#` of the include that leads to it, in the file where the walk began.
    pub(super) list_at: Option<usize>,
}

type Visitor<'v, 's> = dyn FnMut(&mut Expander<'s>, Run) + 'v;

/// An open `#if`.
struct Conditional {
    is_skipped: bool,
    /// Whether an earlier arm is certainly taken.
    is_settled: bool,
}

impl<'s> Expander<'s> {
    pub(super) fn walk(&mut self, file: FileId, visit: &mut Visitor<'_, 's>) {
        self.walk_file(file, None, 0, visit);
    }

    fn walk_file(&mut self, file: FileId, list_at: Option<usize>, depth: u32, visit: &mut Visitor<'_, 's>) {
        let text = self.load(file);
        let (mut open, mut skipping, mut start) = (Vec::<Conditional>::new(), 0, 0);
        let end = text.tokens.len()..text.tokens.len();
        for directive in text.directives.iter().chain([&end]) {
            // The file that is asked about is shown whole, so its code is reported even where a compiler would skip it.
            if start < directive.start && (skipping == 0 || list_at.is_none()) {
                visit(self, Run { file, text: text.clone(), tokens: start..directive.start, list_at });
            }
            start = directive.end;
            let (word, name) =
                (if directive.len() > 1 { text.word(directive.start + 1) } else { "" }, directive.start + 2);
            if matches!(word, "else" | "elif" | "endif" | "if" | "ifdef" | "ifndef") {
                let earlier = if word.starts_with("if") { None } else { open.pop() };
                skipping -= usize::from(earlier.as_ref().is_some_and(|arm| arm.is_skipped));
                if word != "endif" {
                    let was_settled = earlier.is_some_and(|arm| arm.is_settled);
                    let holds = self.condition(&text, word, name..directive.end, list_at.is_some());
                    let is_skipped = was_settled || holds == Some(false);
                    open.push(Conditional { is_skipped, is_settled: was_settled || holds == Some(true) });
                    skipping += usize::from(is_skipped);
                }
                continue;
            }
            match word {
                _ if skipping > 0 || name >= directive.end => {}
                "define" => self.define(text.word(name), Macro { file, name: name as u32 }),
                "undef" => self.undefine(text.word(name)),
                "include" => {
                    let line = text.position(text.offset(directive.start)).line;
                    let Some(list) = self.sources.list_included(file, line) else { continue };
                    self.lists_entered += 1;
                    let text = self.load(list);
                    if depth < DEEPEST_INCLUDE && self.lists_entered <= MOST_LISTS && self.spend_on_list(&text) {
                        self.walk_file(list, list_at.or(Some(directive.start)), depth + 1, visit);
                    } else {
                        self.is_cut = true;
                    }
                }
                _ => {}
            }
        }
    }

    /// The value of a condition, if the source settles it. A list's macros come from its includer, so there an unknown
    /// macro is undefined; elsewhere the build may define it.
    fn condition(&self, text: &ScannedText, word: &str, tokens: Range<usize>, is_in_list: bool) -> Option<bool> {
        const LONGEST_SIMPLE_CONDITION: usize = 7;
        if word != "else" && tokens.len() > LONGEST_SIMPLE_CONDITION {
            return None;
        }
        let words = tokens.map(|token| text.word(token));
        let words: Vec<&str> = words.filter(|word| !matches!(*word, "(" | ")")).collect();
        let is_defined = |name: &str| self.is_defined_here(name).or(is_in_list.then_some(false));
        match (word, &words[..]) {
            ("else", _) => Some(true),
            (_, ["0"]) => Some(false),
            ("ifdef", [name]) | (_, ["defined", name]) => is_defined(name),
            ("ifndef", [name]) | (_, ["!", "defined", name]) => is_defined(name).map(|is_defined| !is_defined),
            _ => None,
        }
    }
}
