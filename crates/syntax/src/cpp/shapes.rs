//! Looks ahead and tells what tokens look like. Nothing here moves the reader or records a fact.

use std::ops::Range;

use super::reader::CppReader;
use super::token::Tok;

/// A template argument list is given up after this many tokens, which keeps `a<b<c<…` linear.
const LONGEST_TEMPLATE_ARGUMENTS: usize = 1000;

/// Whether `<` may also be less-than.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Type,
    Expression,
}

impl CppReader<'_, '_> {
    /// Whether the token is a name in capitals, as macros are.
    pub(super) fn is_macro_shaped(&self, index: usize) -> bool {
        let word = self.text_at(index);
        self.kind_at(index) == Tok::Name && word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase())
    }

    /// Whether it is likelier to be an annotation than a type or a variable, which `EVT` and `DAG` are not.
    pub(super) fn is_attribute_shaped(&self, index: usize) -> bool {
        let word = self.text_at(index);
        let is_reserved = word.starts_with("__") || (word.starts_with('_') && word.ends_with('_'));
        (self.kind_at(index) == Tok::Name && is_reserved)
            || (self.is_macro_shaped(index) && (word.len() > 5 || word.contains('_')))
    }

    /// The index after the attribute at `index`, if one is there.
    pub(super) fn attribute_end(&self, index: usize) -> Option<usize> {
        match (self.kind_at(index), self.kind_at(index + 1)) {
            (Tok::Attribute, Tok::OpenParen) => Some(self.after(index + 1)),
            (Tok::Attribute, _) => Some(index + 1),
            (Tok::OpenBracket, Tok::OpenBracket) => Some(self.after(index)),
            _ => None,
        }
    }

    /// The index after a name and the arguments that it may have.
    pub(super) fn macro_call_end(&self, index: usize) -> usize {
        if self.kind_at(index + 1) == Tok::OpenParen { self.after(index + 1) } else { index + 1 }
    }

    /// The index after the `>` that closes the `<` at `open`, if it opens template arguments.
    pub(super) fn template_end(&self, open: usize, context: Context) -> Option<usize> {
        let may_compare = context == Context::Expression;
        if self.kind_at(open) != Tok::Less || (may_compare && !self.is_attached(open) && !self.is_attached(open + 1)) {
            return None;
        }
        let mut depth = 0;
        for index in self.top_level(open..self.end).take(LONGEST_TEMPLATE_ARGUMENTS) {
            match self.kind_at(index) {
                Tok::Less if index == open || self.opens_angle(index) => depth += 1,
                Tok::Greater if depth == 1 => return Some(index + 1),
                Tok::Greater => depth -= 1,
                Tok::Semicolon | Tok::Assign => return None,
                Tok::OpenBrace if may_compare || !self.is_attached(index) => return None,
                Tok::Comparison | Tok::Question | Tok::Equals | Tok::Arrow | Tok::Colon if may_compare => return None,
                Tok::AmpAmp if may_compare && !matches!(self.kind_at(index + 1), Tok::Greater | Tok::Comma) => {
                    return None;
                }
                kind if kind.closes() || kind.starts_statement() => return None,
                _ => {}
            }
        }
        None
    }

    fn opens_angle(&self, less: usize) -> bool {
        match self.kind_before(less) {
            Tok::Template | Tok::Cast => true,
            Tok::Name => self.is_attached(less) || self.is_attached(less + 1),
            _ => false,
        }
    }

    /// The index after a name such as `a::b<c>::d`.
    pub(super) fn name_end(&self, start: usize, context: Context) -> usize {
        let mut index = start + usize::from(self.kind_at(start) == Tok::Scope);
        while self.kind_at(index) == Tok::Name {
            index = self.template_end(index + 1, context).unwrap_or(index + 1);
            match self.next_part(index) {
                Some(next) => index = next,
                None => break,
            }
        }
        index
    }

    /// The name that follows the `::` or `::template` at `index`.
    pub(super) fn next_part(&self, index: usize) -> Option<usize> {
        let name = index + 1 + usize::from(self.kind_at(index + 1) == Tok::Template);
        (self.kind_at(index) == Tok::Scope && self.kind_at(name) == Tok::Name).then_some(name)
    }

    /// The first token from `start` that is one of `stops` and lies in no brackets, round or angled.
    pub(super) fn find(&self, start: usize, stops: &[Tok], context: Context) -> usize {
        self.find_in(start..self.end, stops, context)
    }

    /// As [`Self::find`], giving the end of `range` if it holds none.
    pub(super) fn find_in(&self, range: Range<usize>, stops: &[Tok], context: Context) -> usize {
        let (mut index, end) = (range.start, range.end.min(self.end));
        while index < end && !stops.contains(&self.kind_at(index)) && !self.kind_at(index).closes() {
            let may_open = self.kind_at(index) == Tok::Less && self.opens_angle(index);
            index = may_open.then(|| self.template_end(index, context)).flatten().unwrap_or_else(|| self.after(index));
        }
        index.min(end)
    }

    /// The comma-separated parts of a range.
    pub(super) fn pieces(&self, range: Range<usize>, context: Context) -> Vec<Range<usize>> {
        let mut pieces = Vec::new();
        let mut start = range.start;
        while start < range.end.min(self.end) {
            let end = self.find_in(start..range.end, &[Tok::Comma], context);
            pieces.push(start..end);
            start = end + 1;
        }
        pieces
    }

    pub(super) fn is_lone_name(&self, piece: &Range<usize>) -> bool {
        piece.len() == 1 && self.kind_at(piece.start) == Tok::Name
    }

    /// Whether the group is the `(*name)` of a pointer to a function or an array.
    pub(super) fn is_pointer_group(&self, open: usize) -> bool {
        if self.kind_at(open) != Tok::OpenParen
            || !matches!(self.kind_at(self.after(open)), Tok::OpenParen | Tok::OpenBracket)
        {
            return false;
        }
        let first = if self.is_attribute_shaped(open + 1) { open + 2 } else { open + 1 };
        let end = self.name_end(first, Context::Type);
        self.kind_at(first).is_pointer()
            || self.text_at(first) == "^"
            || (self.kind_at(end) == Tok::Scope && self.kind_at(end + 1) == Tok::Star)
    }

    /// Whether the group is the `(name)` that some functions are declared with.
    pub(super) fn is_bracketed_name(&self, open: usize) -> bool {
        self.kind_at(open) == Tok::OpenParen
            && self.is_lone_name(&self.inside(open))
            && self.kind_at(self.after(open)) == Tok::OpenParen
    }

    /// Whether a macro wraps a prototype's parameters, as in `name OF((int a))`.
    pub(super) fn wraps_parameters(&self, index: usize) -> bool {
        let is_doubled = (self.kind_at(index + 1), self.kind_at(index + 2)) == (Tok::OpenParen, Tok::OpenParen);
        is_doubled && self.is_macro_shaped(index) && self.after(index + 2) + 1 == self.after(index + 1)
    }

    /// Whether the group could not be the parameters of a function.
    pub(super) fn holds_values(&self, open: usize) -> bool {
        self.pieces(self.inside(open), Context::Type).into_iter().any(|piece| {
            let first = self.kind_at(piece.start);
            if !matches!(first, Tok::Name | Tok::Scope) {
                return !(first.starts_type() || first == Tok::Ellipsis || self.attribute_end(piece.start).is_some());
            }
            let end = self.name_end(piece.start, Context::Type);
            match self.kind_at(end) {
                Tok::OpenParen => !self.is_pointer_group(end) && self.after(end) >= piece.end,
                Tok::Dot | Tok::Arrow | Tok::OpenBrace | Tok::Sign | Tok::Arithmetic | Tok::Comparison => true,
                Tok::Star => self.kind_at(end + 1).is_literal(),
                _ => false,
            }
        })
    }

    /// Whether the group is `(void)` or starts with a type and a name, as a function's can and an annotation's cannot.
    pub(super) fn names_a_parameter(&self, open: usize) -> bool {
        if self.kind_at(open) != Tok::OpenParen {
            return false;
        }
        let inside = self.inside(open);
        let last = self.find_in(inside.clone(), &[Tok::Comma], Context::Type).saturating_sub(1);
        let follows_type =
            || matches!(self.kind_before(last), Tok::Name | Tok::Builtin) || self.kind_before(last).is_pointer();
        let is_named = last > inside.start + usize::from(self.kind_at(inside.start).is_pointer())
            && self.kind_at(last) == Tok::Name
            && follows_type();
        (is_named && !self.holds_values(open)) || (inside.len() == 1 && self.text_at(inside.start) == "void")
    }

    /// Whether a range holds statements, as the argument of a macro may.
    pub(super) fn holds_statements(&self, range: Range<usize>) -> bool {
        self.kind_at(range.start).starts_statement()
            || self.top_level(range).any(|index| self.kind_at(index) == Tok::Semicolon)
    }

    /// Whether the group is the `(Type)` of a cast.
    pub(super) fn is_cast(&self, open: usize) -> bool {
        let close = self.inside(open).end;
        let next = self.kind_at(close + 1);
        if self.kind_at(open + 1).starts_type() {
            return !self.kind_before(close).closes()
                || self.is_pointer_group(self.find(open + 1, &[Tok::OpenParen], Context::Type));
        }
        let end = self.name_end(open + 1, Context::Expression);
        let is_suffix = |index| self.kind_at(index).is_pointer() || self.kind_at(index) == Tok::Const;
        let starts_operand = next.is_literal()
            || matches!(
                next,
                Tok::Name | Tok::This | Tok::Sizeof | Tok::Tilde | Tok::Not | Tok::OpenBrace | Tok::OpenParen
            );
        end > open + 1 && (end..close).all(is_suffix) && (end < close || starts_operand)
    }

    /// The brace of the body, if a lambda starts at `open`.
    pub(super) fn lambda_body(&self, open: usize) -> Option<usize> {
        const LONGEST_HEAD: usize = 64;
        let start = self.template_end(self.after(open), Context::Type).unwrap_or(self.after(open));
        let stops = [Tok::OpenBrace, Tok::Semicolon, Tok::Comma, Tok::Equals, Tok::OpenBracket];
        let is_head =
            |index| matches!(self.kind_at(index), Tok::OpenParen | Tok::OpenBrace | Tok::Arrow | Tok::Specifier);
        let body = is_head(start).then(|| self.find(start, &stops, Context::Type))?;
        (self.kind_at(body) == Tok::OpenBrace && self.top_level(start..body).count() < LONGEST_HEAD).then_some(body)
    }
}
