//! Substrings and regular expressions that are matched line by line.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use refscope_syntax::words;
use regex::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition,
};

use crate::{QueryError, limits};

/// A pattern that cannot match a line break, so that it may run over many lines at once.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    written: String,
    is_regex: bool,
    pub(crate) match_case: bool,
    pub(crate) hir: Arc<Hir>,
    /// Compiling takes as long as reading dozens of frames, and a substring seldom needs it.
    regex: Arc<OnceLock<Regex>>,
}

impl Pattern {
    pub(crate) fn new(written: &str, is_regex: bool, match_case: bool) -> Result<Self, QueryError> {
        let mut spellings = vec![written.to_owned()];
        if !is_regex && !written.is_ascii() {
            let others = [words::composed(written).into_owned(), words::decomposed(written)];
            spellings.extend(others.into_iter().filter(|other| other != written));
            spellings.dedup();
        }
        let escaped = || Vec::from_iter(spellings.iter().map(|text| regex::escape(text))).join("|");
        let source = if is_regex { written.to_owned() } else { escaped() };
        let hir = within_a_line(parse_regex(&source, !match_case)?).ok_or_else(|| {
            let error = QueryError::new(
                "text is matched line by line, so a line break never matches",
                "Search for one of the lines, or put the words in quotes in the full field.",
            );
            QueryError { position: written.chars().position(|character| character == '\n'), ..error }
        })?;
        let regex = if is_regex { compile(&hir.to_string())?.into() } else { OnceLock::new() };
        Ok(Self { written: written.to_owned(), is_regex, match_case, hir: Arc::new(hir), regex: Arc::new(regex) })
    }

    /// The text, if this is not a regular expression.
    pub(crate) fn literal(&self) -> Option<&str> {
        (!self.is_regex).then_some(&self.written)
    }

    pub(crate) fn is_in(&self, lines: &str) -> bool {
        self.with_matches(lines, |matches| matches.next().is_some())
    }

    /// The matches on the first `enough` lines that have any.
    pub(crate) fn find(&self, lines: &str, enough: usize) -> Vec<Range<usize>> {
        let (mut kept, mut next_line, mut lines_seen, mut on_line) = (Vec::new(), 0, 0, 0);
        self.with_matches(lines, |matches| {
            for found in matches {
                if found.start >= next_line {
                    next_line = lines[found.end..].find('\n').map_or(usize::MAX, |distance| found.end + distance + 1);
                    (lines_seen, on_line) = (lines_seen + 1, 0);
                }
                if lines_seen > enough {
                    break;
                }
                on_line += 1;
                kept.extend((on_line <= limits::MATCHES_PER_LINE).then_some(found));
            }
        });
        kept
    }

    fn with_matches<T>(&self, lines: &str, read: impl FnOnce(&mut dyn Iterator<Item = Range<usize>>) -> T) -> T {
        // No line starts after the last line break.
        let text = lines.strip_suffix('\n').unwrap_or(lines);
        let (text, wanted): (Cow<str>, Cow<str>) = match self.literal().filter(|wanted| !wanted.is_empty()) {
            Some(wanted) if self.match_case && matches!(self.hir.kind(), HirKind::Literal(_)) => {
                (text.into(), wanted.into())
            }
            Some(wanted) if wanted.is_ascii() && text.is_ascii() => {
                (text.to_ascii_lowercase().into(), wanted.to_ascii_lowercase().into())
            }
            _ => {
                let compile = || compile(&self.hir.to_string()).expect("the longest query is a small expression");
                return read(&mut self.regex.get_or_init(compile).find_iter(text).map(|found| found.range()));
            }
        };
        let mut matches =
            memmem::find_iter(text.as_bytes(), wanted.as_bytes()).map(|start| start..start + wanted.len());
        read(&mut matches)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quote = if self.is_regex { '/' } else { '"' };
        write!(formatter, "{quote}{}{quote}", self.written)
    }
}

pub(crate) fn parse_regex(source: &str, ignore_case: bool) -> Result<Hir, QueryError> {
    let mut parser = ParserBuilder::new().case_insensitive(ignore_case).nest_limit(2 * limits::NESTING as u32).build();
    parser.parse(source).map_err(|error| {
        let (reason, offset) = match &error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span().start.offset),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span().start.offset),
            _ => (error.to_string(), 0),
        };
        let hint = r"Put a backslash before each of \ . + * ? ( ) | [ ] { } ^ $ that stands for itself.";
        QueryError::new(format!("the regular expression is not valid ({reason})"), hint)
            .at(source[..offset].chars().count())
    })
}

/// Compiles an expression that has been parsed already, so only its size can be at fault.
pub(crate) fn compile(source: &str) -> Result<Regex, QueryError> {
    RegexBuilder::new(source).size_limit(limits::REGEX_BYTES).build().map_err(|_| {
        let message = format!("the regular expression needs more than {} MiB", limits::REGEX_BYTES >> 20);
        QueryError::new(message, r"Use smaller counts, or [a-z0-9_] in place of \w.")
    })
}

/// Takes the line break out of every class, and anchors at lines. Fails on a literal line break.
pub(super) fn within_a_line(hir: Hir) -> Option<Hir> {
    let each = |parts: Vec<Hir>| parts.into_iter().map(within_a_line).collect::<Option<Vec<_>>>();
    Some(match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if literal.0.contains(&b'\n') => return None,
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => {
            // Without a group, `(a+)?` would print as the lazy `a+?`.
            let sub = match within_a_line(*repetition.sub)? {
                sub if matches!(sub.kind(), HirKind::Repetition(_)) => {
                    Hir::capture(regex_syntax::hir::Capture { index: 1, name: None, sub: Box::new(sub) })
                }
                sub => sub,
            };
            Hir::repetition(Repetition { sub: Box::new(sub), ..repetition })
        }
        HirKind::Capture(capture) => within_a_line(*capture.sub)?,
        HirKind::Concat(parts) => Hir::concat(each(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)?),
    })
}
