//! Reads the languages that have a tree-sitter grammar. What is particular to one is in its query file.
//!
//! The query says what nodes are. One walk then marks the tokens and builds terms and scopes, and
//! last the declarations become symbols and locals. `docs/adding-a-language.md` lists the captures.

mod bindings;
mod captures;
mod declare;
mod marker;
pub(crate) mod repairs;
mod walk;

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::facts::{FactsBuilder, Shortfall};
use captures::Rules;

/// A syntax tree takes some fifty times the memory of its text.
const LARGEST_TEXT_BYTES: usize = 8 << 20;
const PARSING_TIME: Duration = Duration::from_secs(20);

/// A grammar, and the query that says what its nodes mean.
pub(crate) struct Grammar {
    language: fn() -> tree_sitter::Language,
    /// Query files, which are read as one.
    queries: &'static [&'static str],
    /// What to do to a text that does not parse, before it is tried again.
    pub(crate) repair: Option<fn(&mut [u8])>,
    /// Whether functions are told apart by their parameters, and local classes see their own fields, as in Java.
    pub(crate) has_overloads: bool,
    rules: OnceLock<Rules>,
}

impl Grammar {
    pub(crate) const fn new(language: fn() -> tree_sitter::Language, queries: &'static [&'static str]) -> Self {
        Self { language, queries, repair: None, has_overloads: false, rules: OnceLock::new() }
    }
}

pub(crate) fn read(facts: &mut FactsBuilder, grammar: &Grammar) -> Result<(), Shortfall> {
    let text = facts.text.as_bytes();
    if text.len() > LARGEST_TEXT_BYTES {
        return Err(Shortfall::TooLarge);
    }
    let language = (grammar.language)();
    let rules = grammar.rules.get_or_init(|| Rules::new(&language, &grammar.queries.concat()));
    let deadline = Instant::now() + PARSING_TIME;
    let mut parser = Parser::new();
    parser.set_language(&language).expect("the grammar is built for this runtime");
    let mut tree = parse(&mut parser, text, deadline)?;
    if let Some(repair) = grammar.repair.filter(|_| tree.root_node().has_error()) {
        let mut repaired = text.to_vec();
        repair(&mut repaired);
        if repaired != text {
            tree = parse(&mut parser, &repaired, deadline)?;
        }
    }
    let captured = rules.run(&tree, facts.text, deadline).ok_or(Shortfall::Stalled)?;
    let walked = walk::walk(facts, &tree, &captured);
    declare::declare(facts, &captured, walked, grammar.has_overloads);
    Ok(())
}

fn parse(parser: &mut Parser, text: &[u8], deadline: Instant) -> Result<Tree, Shortfall> {
    let mut progress = |_: &ParseState| until(deadline);
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut |offset, _| text.get(offset..).unwrap_or_default(), None, Some(options));
    tree.ok_or(Shortfall::Stalled)
}

fn until(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
