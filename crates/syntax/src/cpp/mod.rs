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
mod operators;
pub mod preprocess;
mod reader;
mod shaders;
mod shapes;
mod skeleton;
mod specifiers;
mod statements;
mod token;

use crate::facts::{FactsBuilder, Kind, Shortfall, SymbolId};
pub(crate) use lexer::mark_fragment;
use reader::{CppReader, File};
use token::{Tok, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    C,
    Cpp,
    /// GLSL, HLSL or Metal.
    Shader,
}

pub(crate) fn read(facts: &mut FactsBuilder, dialect: Dialect) {
    let lexed = lexer::lex(facts, dialect);
    let mut file = File::new(lexed.name_count, dialect);
    add_assembler_macros(facts, &mut file, &lexed.code);
    let is_whole = conditionals::read_in_passes(&lexed, |tokens| {
        let tokens = if dialect == Dialect::Shader { shaders::as_cpp(tokens) } else { tokens };
        let tokens = brackets::pair(tokens, facts.text);
        CppReader::new(facts, &mut file, &tokens).declarations();
        file.is_first_pass = false;
    });
    if !is_whole {
        facts.fall_short(Shortfall::TooManyArms);
    }
    directives::read(facts, &mut file, lexed.directives);
}

/// A header that assembly includes may hold `.macro NAME`, which is not C.
fn add_assembler_macros(facts: &mut FactsBuilder, file: &mut File, code: &[Token]) {
    for [dot, word, name] in code.windows(3).filter_map(|three| <&[Token; 3]>::try_from(three).ok()) {
        let is_directive = dot.kind == Tok::Dot && dot.starts_line && word.kind == Tok::Name;
        if is_directive && name.kind == Tok::Name && facts.name_text(word.link) == "macro" {
            facts.add_outlined(facts.named(name.link, Kind::Macro, None));
            file.is_read[name.link as usize] = true;
        }
    }
}

/// Reads code with no directives. Each of `scopes` has the offset at which a part ends, and what that is a member of.
fn read_in_scopes(facts: &mut FactsBuilder, scopes: &[(u32, Option<SymbolId>)]) {
    let lexed = lexer::lex(facts, Dialect::Cpp);
    let (mut file, mut rest) = (File::new(lexed.name_count, Dialect::Cpp), &lexed.code[..]);
    for &(end, parent) in scopes {
        let part;
        (part, rest) = rest.split_at(rest.partition_point(|token| token.start < end));
        let tokens = brackets::pair(part.to_vec(), facts.text);
        let is_enum = parent.is_some_and(|parent| facts.outline().symbol(parent).kind == Kind::Enum);
        let mut reader = CppReader::new(facts, &mut file, &tokens);
        reader.parent = parent;
        if is_enum { reader.enumerators() } else { reader.declarations() }
    }
}
