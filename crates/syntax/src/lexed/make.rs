//! Reads makefiles: their targets and variables.

use std::ops::Range;

use super::recorder::Recorder;
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};

/// What the plain words of a stretch are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Words {
    /// Text for the shell, or a value.
    Text,
    Uses,
    Written,
    Defined(Kind),
    Paths,
}

pub(crate) fn read(facts: &mut FactsBuilder) {
    let text = facts.text;
    let is_continued = |end: &usize| text[..*end].ends_with('\\');
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|end| !is_continued(end)).chain([text.len()]);
    Recorder::run(facts, |recorder| {
        let (mut start, mut rule_end, mut is_in_define) = (0, 0, false);
        for end in ends {
            let line = &text[start..end];
            let is_recipe = line.starts_with('\t') && (rule_end > 0 || line.starts_with("\t@"));
            is_in_define &= !line.trim_start().starts_with("endef");
            let code_end = start + comment_start(line, is_recipe || is_in_define);
            if is_recipe || is_in_define {
                words(recorder, start..code_end, Words::Text);
                rule_end = if is_recipe { end } else { rule_end };
            } else if !text[start..code_end].trim().is_empty() {
                let (keyword, rest) = keyword(recorder, start..code_end);
                is_in_define = keyword == "define";
                if !matches!(keyword, "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif") {
                    recorder.close(std::mem::take(&mut rule_end));
                }
                if statement(recorder, keyword, rest) {
                    rule_end = end;
                }
            }
            (code_end < end).then(|| recorder.mark(code_end..end, Class::Comment));
            start = (end + 1).min(text.len());
        }
        recorder.close(rule_end);
    });
}

fn comment_start(line: &str, is_for_shell: bool) -> usize {
    let is_comment = |before: &str| match is_for_shell {
        true => before.trim_start_matches([' ', '\t', '@']).is_empty(),
        false => !before.ends_with('\\'),
    };
    line.match_indices('#').map(|(at, _)| at).find(|&at| is_comment(&line[..at])).unwrap_or(line.len())
}

/// Marks the keywords that start a line, and gives the last with the rest of the line.
fn keyword<'a>(recorder: &mut Recorder<'_, 'a>, mut line: Range<usize>) -> (&'a str, Range<usize>) {
    const KEYWORDS: &[&str] = &[
        "define", "endef", "undefine", "ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", "include", "-include",
        "sinclude", "export", "unexport", "override", "private", "vpath",
    ];
    let (text, mut last) = (recorder.facts.text, "");
    loop {
        let rest = text[line.clone()].trim_start();
        let word = rest.split([' ', '\t', '(']).next().unwrap_or(rest);
        if !KEYWORDS.contains(&word) || rest[word.len()..].trim_start().starts_with([':', '=']) {
            return (last, line);
        }
        let start = line.end - rest.len();
        recorder.mark(start..start + word.len(), Class::Directive);
        (last, line.start) = (word, start + word.len());
    }
}

/// Reads a line that is no recipe, and says whether it is a rule.
fn statement(recorder: &mut Recorder, keyword: &str, line: Range<usize>) -> bool {
    let text = recorder.facts.text;
    let mut depth = 0;
    let operator = text[line.clone()].bytes().position(|byte| {
        depth += i32::from(matches!(byte, b'(' | b'{')) - i32::from(matches!(byte, b')' | b'}'));
        depth == 0 && matches!(byte, b':' | b'=')
    });
    let middle = operator.map_or(line.end, |operator| line.start + operator);
    let (left, right) = (&text[line.start..middle], &text[middle..line.end]);
    let is_assignment = right.trim_start_matches(':').starts_with('=');
    let (before, after) = match keyword {
        "define" => (Words::Defined(Kind::Macro), Words::Text),
        "include" | "-include" | "sinclude" => (Words::Paths, Words::Paths),
        "ifeq" | "ifneq" | "vpath" => (Words::Text, Words::Text),
        _ if is_assignment && left.ends_with('+') => (Words::Written, Words::Text),
        _ if is_assignment => (Words::Defined(Kind::Variable), Words::Text),
        _ if operator.is_some() => (Words::Defined(Kind::Target), Words::Uses),
        _ => (Words::Uses, Words::Uses),
    };
    let is_appended = is_assignment && left.ends_with(['+', '?', '!']);
    words(recorder, line.start..middle - usize::from(is_appended), before);
    words(recorder, middle..line.end, after);
    before == Words::Defined(Kind::Target)
}

fn words(recorder: &mut Recorder, stretch: Range<usize>, meaning: Words) {
    let text = &recorder.facts.text[..stretch.end];
    let is_part = |character: char| crate::words::is_word_character(character) || "-./+%".contains(character);
    let (mut at, mut depth) = (stretch.start, 0u32);
    // Whether the last word was `call`, whose first argument names a variable.
    let mut is_called = false;
    while let Some(first) = text[at..].chars().next() {
        let length = text[at..].find(|character| !is_part(character)).unwrap_or(text.len() - at);
        let (span, before, after) = (at..at + length, &text[..at], &text[at + length..]);
        at += length.max(first.len_utf8());
        let is_expanded =
            (before.ends_with("$(") || before.ends_with("${")) && !before[..span.start - 2].ends_with('$');
        let is_whole = !before.ends_with([')', '}', '$']) && !after.starts_with('$');
        if length == 0 {
            depth = (depth + u32::from(matches!(first, '(' | '{'))).saturating_sub(matches!(first, ')' | '}').into());
        } else if is_expanded && after.starts_with([' ', '\t']) {
            is_called = &text[span.clone()] == "call";
            recorder.mark(span, Class::Keyword);
        } else if first.is_ascii_digit() || text[span.clone()].contains('%') || !is_whole {
            is_called = false;
        } else if is_expanded || std::mem::take(&mut is_called) {
            recorder.refer(span, Lookup::Plain);
        } else if depth == 0 {
            word(recorder, span, meaning);
        }
    }
}

fn word(recorder: &mut Recorder, span: Range<usize>, meaning: Words) {
    let word = &recorder.facts.text[span.clone()];
    let is_special = word.starts_with('.') && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    match meaning {
        Words::Text => {}
        Words::Paths => {
            recorder.mark(span.clone(), Class::Include);
            recorder.facts.add_include(span, false, None);
        }
        _ if is_special => recorder.mark(span, Class::Directive),
        _ if !word.contains(char::is_alphanumeric) => {}
        Words::Uses => recorder.refer(span, Lookup::Plain),
        Words::Written => recorder.write(span),
        Words::Defined(kind) => {
            let defined = recorder.define(span, kind, Role::Definition);
            (kind == Kind::Target && !recorder.is_in_function()).then(|| recorder.open(defined));
        }
    }
}
