//! Reads the languages that have a tree-sitter grammar. What is particular to one is in its query file.
//!
//! The query says what nodes are. One walk then marks the tokens and builds terms and scopes, and
//! last the declarations become symbols and locals. `CONTRIBUTING.md` lists the captures.

mod bindings;
mod captures;
pub(crate) mod components;
mod declare;
mod folding;
mod marker;
pub(crate) mod repairs;
pub(crate) mod rewrites;
mod walk;

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::facts::{FactsBuilder, Shortfall};
use captures::Rules;

/// A syntax tree takes some fifty times the memory of its text.
const LARGEST_TEXT_BYTES: usize = 8 << 20;
const MOST_REWRITINGS: usize = 3;
const PARSING_TIME: Duration = Duration::from_secs(20);

pub(crate) type Extract = fn(&str) -> components::Extracted;
pub(crate) type FindRewrites = fn(&Tree, &[u8]) -> Vec<rewrites::Rewrite>;

/// A grammar, and the query that says what its nodes mean.
pub(crate) struct Grammar {
    language: fn() -> tree_sitter::Language,
    /// Query files, which are read as one.
    queries: &'static [&'static str],
    /// How to find the code in a text that is mostly something else.
    pub(crate) extract: Option<Extract>,
    /// What to do to a text that does not parse, before it is tried again.
    pub(crate) repair: Option<fn(&mut [u8])>,
    pub(crate) rewrite: Option<FindRewrites>,
    /// Whether functions are told apart by their parameters, and local classes see their own fields, as in Java.
    pub(crate) has_overloads: bool,
    rules: OnceLock<Rules>,
}

impl Grammar {
    pub(crate) const fn new(language: fn() -> tree_sitter::Language, queries: &'static [&'static str]) -> Self {
        Self {
            language,
            queries,
            extract: None,
            repair: None,
            rewrite: None,
            has_overloads: false,
            rules: OnceLock::new(),
        }
    }
}

pub(crate) fn read(facts: &mut FactsBuilder, grammar: &Grammar) -> Result<(), Shortfall> {
    if facts.text.len() > LARGEST_TEXT_BYTES {
        return Err(Shortfall::TooLarge);
    }
    let extracted = grammar.extract.map(|extract| extract(facts.text));
    let text = extracted.as_ref().map_or(facts.text.as_bytes(), |extracted| &extracted.code);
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
    let rewrites = grammar.rewrite.map(|find| find(&tree, text)).unwrap_or_default();
    let tree = parse_rewritten(&mut parser, text, rewrites, deadline)?.unwrap_or(tree);
    let captured = rules.run(&tree, facts.text, deadline).ok_or(Shortfall::Stalled)?;
    let walked = walk::walk(facts, &tree, &captured);
    declare::declare(facts, &captured, walked, grammar.has_overloads);
    extracted.into_iter().for_each(|extracted| facts.mark_gaps(extracted.marks));
    Ok(())
}

/// The tree of `text` with those of the rewrites that bring no error, if there are any.
fn parse_rewritten(
    parser: &mut Parser,
    text: &[u8],
    mut rewrites: Vec<rewrites::Rewrite>,
    deadline: Instant,
) -> Result<Option<Tree>, Shortfall> {
    for _ in 0..MOST_REWRITINGS {
        if rewrites.is_empty() {
            break;
        }
        let mut rewritten = text.to_vec();
        rewrites.iter().flat_map(|own| &own.edits).for_each(|&(offset, byte)| rewritten[offset] = byte);
        let (tree, mut errors) = (parse(parser, &rewritten, deadline)?, Vec::new());
        rewrites::visit(&tree, |node| {
            errors.extend((node.is_error() || node.is_missing()).then(|| node.byte_range()));
            node.has_error() && !node.is_error()
        });
        let count = rewrites.len();
        rewrites.retain(|own| {
            let next = errors.get(errors.partition_point(|error| error.end < own.extent.start));
            next.is_none_or(|error| error.start > own.extent.end)
        });
        if rewrites.len() == count {
            return Ok(Some(tree));
        }
    }
    Ok(None)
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
