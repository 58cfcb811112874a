//! Colours the languages that have no analyser, through syntect.

use std::sync::LazyLock;
use std::time::Instant;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack};

use crate::language::SYNTAXES;
use crate::{Class, Language, Mark};

/// Longer lines stay plain: a grammar's regexes can take quadratic time in one.
const LONGEST_LINE_BYTES: usize = 2000;

static CLASSES: LazyLock<Vec<(Scope, Class)>> = LazyLock::new(|| {
    let rows = [
        ("comment", Class::Comment),
        ("string", Class::String),
        ("markup.raw", Class::String),
        ("constant.numeric", Class::Number),
        ("constant.language", Class::Keyword),
        ("keyword", Class::Keyword),
        ("storage", Class::Keyword),
        ("entity.name.tag", Class::Keyword),
        ("markup.heading", Class::Keyword),
        ("entity.other.attribute-name", Class::Directive),
        ("markup.underline.link", Class::Directive),
        ("markup.inserted", Class::String),
        ("markup.deleted", Class::Number),
    ];
    rows.into_iter().filter_map(|(name, class)| Some((Scope::new(name).ok()?, class))).collect()
});

/// Colours for a text, or for as much of it as there was time for.
#[derive(Debug, Default)]
pub struct Highlighted {
    /// In order, with offsets into the whole text.
    pub marks: Vec<Mark>,
    /// The first line that was not reached, if any.
    pub stopped_at_line: Option<u32>,
}

/// Highlights `text` until `deadline`.
pub fn highlight(language: Language, text: &str, deadline: Instant) -> Highlighted {
    let mut result = Highlighted::default();
    let syntax = SYNTAXES.find_syntax_by_name(language.name());
    let Some(syntax) = syntax.filter(|_| language != Language::TEXT) else { return result };
    let (mut state, mut stack) = (ParseState::new(syntax), ScopeStack::new());
    let mut next_offset = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let offset = next_offset;
        next_offset += line.len();
        if line.len() > LONGEST_LINE_BYTES {
            continue;
        }
        let in_time = Instant::now() < deadline;
        let Some(Ok(changes)) = in_time.then(|| state.parse_line(line, &SYNTAXES)) else {
            result.stopped_at_line = Some(number);
            break;
        };
        for (range, change) in ScopeRangeIterator::new(&changes, line) {
            if stack.apply(change).is_err() || range.is_empty() {
                continue;
            }
            let Some(class) = class_of(&stack, &line[range.clone()]) else { continue };
            let (start, end) = ((offset + range.start) as u32, (offset + range.end) as u32);
            match result.marks.last_mut() {
                Some(last) if last.end == start && last.class == class => last.end = end,
                _ => result.marks.push(Mark { start, end, class }),
            }
        }
    }
    result
}

fn class_of(stack: &ScopeStack, text: &str) -> Option<Class> {
    let class = stack
        .as_slice()
        .iter()
        .find_map(|&scope| CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(scope)).map(|row| row.1))?;
    // Grammars call operators keywords; C++ pages leave them plain, so these do too.
    (class != Class::Keyword || text.contains(char::is_alphabetic)).then_some(class)
}
