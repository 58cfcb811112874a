//! Reads LLVM's machine IR: YAML documents, of which the first may be a module and the rest are functions.

use std::ops::Range;

use super::ir_token::{Tok, Tokens};
use super::recorder::{EVERYWHERE, Recorder, next_byte};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};

pub(crate) fn read(facts: &mut FactsBuilder) {
    let text = facts.text;
    let ends = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|end| end + 1).chain([text.len()]);
    Recorder::run(facts, |recorder| {
        let mut start = 0;
        for end in ends {
            let document = &text[start..end];
            let mut rest = start;
            if document.strip_prefix("---").and_then(next_byte) == Some(b'|') {
                rest += ["\n...", "\n#"].iter().filter_map(|ending| document.find(ending)).min().unwrap_or(end - start);
                super::llvm::module(recorder, start..rest);
                recorder.close(rest.saturating_sub(1));
            }
            function(recorder, rest..end);
            recorder.close(end.saturating_sub(1));
            start = end;
        }
    });
}

fn function(recorder: &mut Recorder, part: Range<usize>) {
    let text = recorder.facts.text;
    let mut tokens = Tokens::new(text, part, &[";", "#"]);
    // The top-level key whose value is being read.
    let mut key = "";
    while let Some(kind) = tokens.next(recorder) {
        let (span, word) = (tokens.span(), tokens.text());
        match kind {
            Tok::Word if span.start == 0 || text.as_bytes()[span.start - 1] == b'\n' => {
                key = word;
                recorder.mark(span, Class::Keyword);
            }
            Tok::Word if key == "name" && !recorder.is_in_function() => {
                let function = recorder.define(span, Kind::Function, Role::Definition);
                recorder.open(function);
            }
            // Opcodes have capitals, and are the names of TableGen records.
            Tok::Word if key == "body" && word.bytes().any(|b| b.is_ascii_uppercase()) && !word.contains('.') => {
                recorder.refer(span, Lookup::Global);
            }
            Tok::Word => recorder.mark(span, Class::Keyword),
            Tok::Name => match tokens.sigil() {
                // Blocks, stack slots and constants go by number, as in `%bb.3`.
                b'%' if word.contains('.') => recorder.mark(span, Class::Number),
                b'%' if recorder.is_new(tokens.name()) => recorder.local(tokens.name(), Kind::Local, EVERYWHERE),
                b'%' => recorder.refer(tokens.name(), Lookup::Plain),
                b'@' | b'$' => recorder.refer(tokens.name(), Lookup::Global),
                _ => recorder.mark(span, Class::Directive),
            },
            _ => {}
        }
    }
}
