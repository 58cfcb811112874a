//! The state that reading shares, and its movement through balanced tokens.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Dialect;
use super::token::{Tok, Token};
use crate::facts::{Builtin, FactsBuilder, Lookup, NameId, Shortfall, SymbolId, Term, TermId, UnitBuilder};

/// Brackets nested deeper than this are not read into. Compilers stop at 256.
const DEEPEST_NESTING: u32 = 256;
/// How long tree-sitter may work on one file. The largest files of LLVM need a tenth of a second.
const PARSING_TIME: Duration = Duration::from_secs(20);

/// What lasts from one pass over a file to the next.
pub(super) struct File {
    /// For each occurrence of a name, whether it has been given a meaning.
    pub(super) is_read: Vec<bool>,
    /// The bodies of namespaces, classes and enums, by offset.
    pub(super) containers: Vec<(Range<u32>, SymbolId)>,
    pub(super) is_first_pass: bool,
    pub(super) deadline: Instant,
    pub(super) dialect: Dialect,
}

impl File {
    pub(super) fn new(name_count: usize, dialect: Dialect) -> Self {
        let deadline = Instant::now() + PARSING_TIME;
        Self { is_read: vec![false; name_count], containers: Vec::new(), is_first_pass: true, deadline, dialect }
    }
}

/// The declaration that is being read.
#[derive(Default)]
pub(super) struct Current {
    pub(super) unit: UnitBuilder,
    /// The symbol from which its names are looked up, once that is known.
    pub(super) scope: Option<SymbolId>,
    /// The `<` of each `template` head that waits for its symbol.
    pub(super) template_heads: Vec<usize>,
    /// The first value that the innermost lambda returns.
    pub(super) returned: Option<TermId>,
    pub(super) labels: Vec<(NameId, u32)>,
    pub(super) jumps: Vec<(NameId, TermId)>,
}

pub(super) struct CppReader<'r, 'a> {
    pub(super) facts: &'r mut FactsBuilder<'a>,
    pub(super) file: &'r mut File,
    pub(super) tokens: &'r [Token],
    pub(super) at: usize,
    /// Tokens from here on read as [`Tok::End`].
    pub(super) end: usize,
    /// What new symbols are written in.
    pub(super) parent: Option<SymbolId>,
    pub(super) current: Current,
    depth: u32,
}

impl<'r, 'a> CppReader<'r, 'a> {
    pub(super) fn new(facts: &'r mut FactsBuilder<'a>, file: &'r mut File, tokens: &'r [Token]) -> Self {
        Self { facts, file, tokens, at: 0, end: tokens.len(), parent: None, current: Current::default(), depth: 0 }
    }

    pub(super) fn kind_at(&self, index: usize) -> Tok {
        if index < self.end { self.tokens[index].kind } else { Tok::End }
    }

    pub(super) fn kind(&self) -> Tok {
        self.kind_at(self.at)
    }

    pub(super) fn kind_before(&self, index: usize) -> Tok {
        self.kind_at(index.wrapping_sub(1))
    }

    pub(super) fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.facts.text[token.start as usize..token.end as usize])
    }

    /// The offset of a token, or of the end of the text.
    pub(super) fn offset(&self, index: usize) -> u32 {
        self.tokens.get(index).map_or(self.facts.text.len() as u32, |token| token.start)
    }

    pub(super) fn starts_line(&self, index: usize) -> bool {
        index >= self.end || self.tokens[index].starts_line
    }

    /// Whether no space parts a token from the one before it.
    pub(super) fn is_attached(&self, index: usize) -> bool {
        index > 0 && self.tokens[index - 1].end == self.offset(index)
    }

    pub(super) fn eat(&mut self, kind: Tok) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    /// The index after a token, or after the whole group that it opens.
    pub(super) fn after(&self, index: usize) -> usize {
        if self.kind_at(index).opens() { self.tokens[index].link as usize + 1 } else { index + 1 }
    }

    pub(super) fn skip(&mut self) {
        self.at = self.after(self.at);
    }

    /// The tokens between a bracket and its partner.
    pub(super) fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.tokens[open].link as usize
    }

    /// The indexes in `range` that are in no group of their own.
    pub(super) fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.after(index))).take_while(move |&i| i < range.end)
    }

    /// Runs `read` on a range alone and comes back. This is the one way to recurse, so it bounds the depth.
    pub(super) fn within<T>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= DEEPEST_NESTING {
            self.facts.fall_short(Shortfall::TooDeep);
            return None;
        }
        let outer = (self.at, self.end);
        (self.at, self.end) = (range.start, range.end.min(self.end));
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        (self.at, self.end) = outer;
        Some(result)
    }

    /// Runs `read` inside the group that opens here, and moves past it.
    pub(super) fn in_group<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let inside = self.inside(self.at);
        self.skip();
        self.within(inside, read)
    }

    /// Runs `read` as a unit of its own, and gives every name that it passed over a plain meaning.
    pub(super) fn in_unit(&mut self, read: impl FnOnce(&mut Self)) {
        let (start, outer) = (self.at, std::mem::take(&mut self.current));
        read(self);
        self.read_leftovers(start..self.at.min(self.end));
        let finished = std::mem::replace(&mut self.current, outer);
        self.facts.add_unit(finished.unit, finished.scope.or(self.parent));
    }

    pub(super) fn is_unread_name(&self, index: usize) -> bool {
        self.tokens[index].kind == Tok::Name && !self.file.is_read[self.tokens[index].link as usize]
    }

    pub(super) fn read_leftovers(&mut self, range: Range<usize>) {
        for index in range.clone() {
            if self.is_unread_name(index) {
                self.within(index..range.end, Self::stray_operand);
            }
        }
    }

    /// The occurrence of the name at `index`, which now counts as read.
    pub(super) fn take_name(&mut self, index: usize) -> NameId {
        let name = self.tokens[index].link;
        self.file.is_read[name as usize] = true;
        name
    }

    pub(super) fn use_name(&mut self, index: usize, lookup: Lookup) -> TermId {
        let name = self.take_name(index);
        self.current.unit.push_name(name, lookup)
    }

    pub(super) fn push(&mut self, term: Term) -> TermId {
        self.current.unit.push(term)
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> TermId {
        self.push(Term::Builtin(builtin))
    }

    pub(super) fn or_unknown(&mut self, term: Option<TermId>) -> TermId {
        term.unwrap_or_else(|| self.push(Term::Unknown))
    }
}
