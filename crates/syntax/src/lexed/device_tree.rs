//! Reads device trees: their labels, the references to those, and the C preprocessor's includes and macros.

use logos::Logos;

use super::recorder::{Recorder, line_length};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n]+")]
enum Tok {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// The name of a node or a property, which no label or macro could have.
    #[regex(r"#?[A-Za-z_][A-Za-z0-9_]*([-,.@][A-Za-z0-9_]+)+")]
    Property,
    #[regex(r"[0-9][A-Za-z0-9]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#)]
    String,
    #[token("#include")]
    #[token("/include/")]
    Include,
    #[regex(r"#(define|undef|if|ifdef|ifndef|elif|else|endif)")]
    #[regex(r"/[a-z][a-z0-9-]*/")]
    Directive,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    Other,
}

pub(crate) fn read(facts: &mut FactsBuilder) {
    let mut lexer = Tok::lexer(facts.text);
    Recorder::run(facts, |recorder| {
        let mut previous = "";
        while let Some(kind) = lexer.next() {
            let (span, word, rest) = (lexer.span(), lexer.slice(), lexer.remainder());
            match kind.unwrap_or(Tok::Other) {
                Tok::Word if previous == "#define" => _ = recorder.define(span, Kind::Macro, Role::Definition),
                Tok::Word if rest.starts_with(':') => _ = recorder.define(span, Kind::Variable, Role::Definition),
                Tok::Word if previous == "&" || word.contains(char::is_uppercase) => {
                    recorder.refer(span, Lookup::Plain)
                }
                Tok::Word | Tok::Property => recorder.mark(span, Class::Keyword),
                Tok::Number => recorder.mark(span, Class::Number),
                Tok::String => recorder.mark(span, Class::String),
                Tok::Directive => recorder.mark(span, Class::Directive),
                Tok::Include => {
                    recorder.mark(span.clone(), Class::Directive);
                    let path = rest.trim_start_matches([' ', '\t']);
                    let start = span.end + rest.len() - path.len() + 1;
                    let length =
                        path.strip_prefix(['<', '"']).and_then(|path| path[..line_length(path)].find(['>', '"']));
                    if let Some(length) = length.filter(|&length| length > 0) {
                        recorder.facts.mark_include(start..start + length);
                        recorder.facts.add_include(start..start + length, path.starts_with('<'), None);
                        lexer.bump(start + length + 1 - span.end);
                    }
                }
                comment @ (Tok::LineComment | Tok::BlockComment) => {
                    let block_length = || rest.find("*/").map_or(rest.len(), |end| end + 2);
                    lexer.bump(if comment == Tok::LineComment { line_length(rest) } else { block_length() });
                    recorder.mark(lexer.span(), Class::Comment);
                }
                Tok::Other => {}
            }
            previous = word;
        }
    });
}
