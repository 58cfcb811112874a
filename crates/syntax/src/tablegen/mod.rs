//! Reads LLVM's TableGen.
//!
//! A record whose name is pasted together is named by a pattern: `{NAME}` for `NAME`, `*` for
//! anything else that varies, and literal pieces as they are. So `def V#NAME#size` is `V{NAME}*`.

mod lexer;
mod reader;
mod statements;
mod values;

use crate::facts::FactsBuilder;

pub(crate) fn read(facts: &mut FactsBuilder) {
    let tokens = lexer::lex(facts);
    reader::TableGenReader::new(facts, &tokens).file();
}
