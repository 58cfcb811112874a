//! Reads C and C++ without a preprocessor or a build.
//!
//! The lexer marks references. Declarations are then read from the tokens by their shape, which
//! survives macros that no grammar knows. tree-sitter parses the statements of each function by
//! itself, so an error costs at most that function.

mod blocks;
mod brackets;
mod classes;
mod conditionals;
mod declarations;
mod declarators;
mod directives;
mod expressions;
mod functions;
mod lexer;
mod reader;
mod shapes;
mod skeleton;
mod specifiers;
mod statements;
mod token;

use crate::facts::{FactsBuilder, Shortfall};
pub(crate) use lexer::mark_fragment;
use reader::{CppReader, File};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    C,
    Cpp,
}

pub(crate) fn read(facts: &mut FactsBuilder, dialect: Dialect) {
    let lexed = lexer::lex(facts, dialect);
    let mut file = File::new(lexed.name_count);
    let is_whole = conditionals::read_in_passes(&lexed, |tokens| {
        let tokens = brackets::pair(tokens, facts.text);
        CppReader::new(facts, &mut file, &tokens).declarations();
        file.is_first_pass = false;
    });
    if !is_whole {
        facts.fall_short(Shortfall::TooManyArms);
    }
    directives::read(facts, &mut file, lexed.directives);
}
