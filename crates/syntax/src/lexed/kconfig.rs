//! Reads Kconfig, the language of the options that a build turns into `CONFIG_` macros.

use super::recorder::{Recorder, line_length};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};
use crate::words::word_length;

pub(crate) fn read(facts: &mut FactsBuilder) {
    let text = facts.text;
    Recorder::run(facts, |recorder| {
        // Help text lasts for as long as it is indented at least as far as its first line.
        let (mut start, mut follows_help, mut help_indent) = (0, false, None);
        for line in text.split_inclusive('\n') {
            let (code, end) = (line.trim_ascii_start(), start + line_length(line));
            let indent = line[..line.len() - code.len()].bytes().fold(0, |width, byte| match byte {
                b'\t' => width / 8 * 8 + 8,
                _ => width + 1,
            });
            if !code.is_empty() {
                let first_of_help = std::mem::take(&mut follows_help).then_some(indent.max(1));
                help_indent = first_of_help.or(help_indent).filter(|&least| indent >= least);
                let first = start + line.len() - code.len();
                match code.trim_ascii_end() {
                    _ if help_indent.is_some() => recorder.mark(first..end, Class::Comment),
                    keyword @ ("help" | "---help---") => {
                        recorder.mark(first..first + keyword.len(), Class::Keyword);
                        follows_help = true;
                    }
                    _ => statement(recorder, first, end),
                }
            }
            start += line.len();
        }
    });
}

fn statement(recorder: &mut Recorder, mut at: usize, end: usize) {
    let (text, mut previous) = (recorder.facts.text, "");
    while let Some(first) = text[at..end].chars().next() {
        let rest = &text[at..end];
        let length = match first {
            '#' => rest.len(),
            '"' | '\'' => rest[1..].find(first).map_or(rest.len(), |close| close + 2),
            _ => word_length(rest).max(first.len_utf8()),
        };
        let (token, span) = (&rest[..length], at..at + length);
        match first {
            '#' => recorder.mark(span, Class::Comment),
            '"' if previous.ends_with("source") && length > 2 && token.ends_with('"') => {
                recorder.facts.mark_include(at + 1..span.end - 1);
                recorder.facts.add_include(at + 1..span.end - 1, false, None);
            }
            '"' | '\'' => recorder.mark(span, Class::String),
            _ if word_length(rest) == 0 => {}
            _ if matches!(previous, "config" | "menuconfig") => {
                _ = recorder.define(span, Kind::Variable, Role::Definition)
            }
            _ if token.starts_with("0x") || token.bytes().all(|byte| byte.is_ascii_digit()) => {
                recorder.mark(span, Class::Number)
            }
            _ if token.contains(char::is_uppercase) => recorder.refer(span, Lookup::Plain),
            _ => recorder.mark(span, Class::Keyword),
        }
        previous = if first.is_whitespace() { previous } else { token };
        at += length;
    }
}
