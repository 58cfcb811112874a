//! Macro replacement as C defines it: argument substitution, `#`, `##` and rescanning, within a budget.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use logos::Logos;
use rustc_hash::FxHashMap;

use super::{FileId, Macro, MacroSources, MacroTable, ScannedText};
use crate::cpp::token::Tok;

/// The budgets count the tokens that are copied or made. A long token counts as several.
const BUDGET_PER_CALL: usize = 100_000;
const BUDGET_PER_FILE: usize = 3_000_000;
const BYTES_PER_TOKEN: usize = 8;
const DEEPEST_EXPANSION: usize = 200;

/// Where a token is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Location {
    pub(super) file: FileId,
    pub(super) offset: u32,
}

#[derive(Clone, Copy)]
pub(super) struct MacroToken {
    pub(super) kind: Tok,
    pub(super) has_space_before: bool,
    pub(super) starts_line: bool,
    /// It named a macro during that macro's own expansion, and so is never expanded.
    is_painted: bool,
    /// The start of its text in [`Expander::made`], if `#` or `##` made it.
    made_at: Option<u32>,
    length: u32,
    pub(super) spelling: Location,
    /// What a reader would call its place: its spelling if it is written outside any macro, or else the outermost call.
    pub(super) site: Location,
}

impl MacroToken {
    pub(super) fn is_at(&self, file: FileId, offset: u32) -> bool {
        self.spelling == Location { file, offset }
    }

    /// The brace that closes this opening one.
    pub(super) fn closer(self) -> Self {
        Self { kind: Tok::CloseBrace, made_at: Some(0), ..self }
    }

    fn is_outside_macros(&self) -> bool {
        self.site == self.spelling
    }
}

fn cost(tokens: &[MacroToken]) -> usize {
    tokens.iter().map(|token| 1 + token.length as usize / BYTES_PER_TOKEN).sum()
}

struct Definition {
    source: Macro,
    /// `None` for an object-like macro.
    parameter_count: Option<usize>,
    is_variadic: bool,
    /// Each token, with the parameter that it names.
    body: Vec<(MacroToken, Option<usize>)>,
}

/// The input that is still to be scanned, last first. `None` ends the innermost active macro.
type Pending = Vec<Option<MacroToken>>;

pub(super) struct Expander<'s> {
    pub(super) sources: &'s dyn MacroSources,
    pub(super) is_cut: bool,
    pub(super) lists_entered: u32,
    texts: FxHashMap<FileId, Arc<ScannedText>>,
    /// The text of pasted and quoted tokens, after the one of [`MacroToken::closer`].
    made: String,
    /// What the directives so far say of each name; `None` after `#undef`.
    own_macros: FxHashMap<Box<str>, Option<Macro>>,
    /// How many lists had been entered when each macro was defined.
    lists_before: FxHashMap<Macro, u32>,
    header_macros: FxHashMap<Box<str>, Option<Macro>>,
    definitions: FxHashMap<Macro, Rc<Definition>>,
    active: Vec<Macro>,
    file_budget: usize,
    call_budget: usize,
}

impl<'s> Expander<'s> {
    pub(super) fn new(sources: &'s dyn MacroSources) -> Self {
        Self {
            sources,
            is_cut: false,
            lists_entered: 0,
            texts: FxHashMap::default(),
            made: "}".to_owned(),
            own_macros: FxHashMap::default(),
            lists_before: FxHashMap::default(),
            header_macros: FxHashMap::default(),
            definitions: FxHashMap::default(),
            active: Vec::new(),
            file_budget: BUDGET_PER_FILE,
            call_budget: 0,
        }
    }

    pub(super) fn load(&mut self, file: FileId) -> Arc<ScannedText> {
        self.texts.entry(file).or_insert_with(|| self.sources.text(file)).clone()
    }

    /// A second definition in the same file is another arm of an `#if`, and the first stands, unless a list has used it.
    pub(super) fn define(&mut self, name: &str, new: Macro) {
        let known = self.own_macros.entry(name.into()).or_default();
        let is_unused = |known: &Macro| self.lists_before.get(known) == Some(&self.lists_entered);
        *known = known.filter(|known| known.file == new.file && is_unused(known)).or(Some(new));
        self.lists_before.insert(new, self.lists_entered);
    }

    pub(super) fn undefine(&mut self, name: &str) {
        self.own_macros.insert(name.into(), None);
    }

    pub(super) fn is_defined_here(&self, name: &str) -> Option<bool> {
        self.own_macros.get(name).map(Option::is_some)
    }

    pub(super) fn into_table(self) -> MacroTable {
        self.own_macros.into_iter().filter_map(|(name, known)| Some((name, known?))).collect()
    }

    pub(super) fn tokens(&mut self, file: FileId, range: Range<usize>) -> Vec<MacroToken> {
        let text = self.load(file);
        let token = |index: usize| {
            let token = text.tokens[index];
            let spelling = Location { file, offset: token.start };
            MacroToken {
                kind: token.kind,
                has_space_before: text.has_space_before(index),
                starts_line: token.starts_line,
                is_painted: false,
                made_at: None,
                length: token.end - token.start,
                spelling,
                site: spelling,
            }
        };
        range.map(token).collect()
    }

    pub(super) fn text(&self, token: &MacroToken) -> &str {
        let (text, start) = match token.made_at {
            Some(start) => (&self.made, start),
            None => (&self.texts[&token.spelling.file].text, token.spelling.offset),
        };
        &text[start as usize..(start + token.length) as usize]
    }

    /// The tokens as one line of text.
    pub(super) fn spell(&self, tokens: &[MacroToken]) -> String {
        let mut line = String::new();
        for token in tokens {
            self.append(&mut line, token);
        }
        line
    }

    /// Adds a token, with a space where it had one or where it would run into the one before.
    pub(super) fn append(&self, line: &mut String, token: &MacroToken) {
        let (text, is_word) = (self.text(token), crate::words::is_word_character);
        let starts_comment = line.ends_with('/') && text.starts_with(['/', '*']);
        let would_merge = starts_comment || (line.ends_with(is_word) && text.starts_with(is_word));
        if would_merge || (token.has_space_before && !line.is_empty()) {
            line.push(' ');
        }
        line.push_str(text);
    }

    fn definition(&mut self, name: &MacroToken) -> Option<Rc<Definition>> {
        let name = self.text(name);
        let source = match self.own_macros.get(name).or_else(|| self.header_macros.get(name)) {
            Some(&known) => known,
            None => {
                let (name, found) = (name.into(), self.sources.header_macro(name));
                *self.header_macros.entry(name).or_insert(found)
            }
        }?;
        if !self.definitions.contains_key(&source) {
            let definition = self.read_definition(source);
            self.definitions.insert(source, Rc::new(definition));
        }
        self.definitions.get(&source).cloned()
    }

    fn read_definition(&mut self, source: Macro) -> Definition {
        let (text, name) = (self.load(source.file), source.name as usize);
        let directive = text.directives.get(text.directives.partition_point(|directive| directive.end <= name));
        let end = directive.map_or(name + 1, |directive| directive.end);
        let is_function_like =
            name + 1 < end && text.kind(name + 1) == Tok::OpenParen && !text.has_space_before(name + 1);
        let body = if is_function_like { text.call_end(name, end) } else { name + 1 };
        let (mut parameters, mut count, mut is_variadic) = (FxHashMap::default(), 0, false);
        for token in name + 1..body {
            let is_ellipsis = text.kind(token) == Tok::Ellipsis;
            is_variadic |= is_ellipsis;
            if text.kind(token) == Tok::Name || (is_ellipsis && text.kind(token - 1) != Tok::Name) {
                parameters.insert(if is_ellipsis { "__VA_ARGS__" } else { text.word(token) }, count);
                count += 1;
            }
        }
        let named = |(token, index)| (token, parameters.get(text.word(index)).copied());
        let body = self.tokens(source.file, body..end).into_iter().zip(body..).map(named).collect();
        Definition { source, parameter_count: is_function_like.then_some(count), is_variadic, body }
    }

    /// Charges the budgets, and says whether they cover `cost`.
    fn spend(&mut self, cost: usize) -> bool {
        let is_covered = cost <= self.call_budget.min(self.file_budget);
        self.file_budget = self.file_budget.saturating_sub(cost.min(self.call_budget));
        self.call_budget = self.call_budget.saturating_sub(cost);
        self.is_cut |= !is_covered;
        is_covered
    }

    /// Charges the file's budget for entering a list, and says whether that is covered.
    pub(super) fn spend_on_list(&mut self, list: &ScannedText) -> bool {
        let left = self.file_budget.checked_sub(list.tokens.len().max(list.text.len() / BYTES_PER_TOKEN) + 1);
        self.file_budget = left.unwrap_or_default();
        self.is_cut |= left.is_none();
        left.is_some()
    }

    /// Expands every macro in `input`. Once a budget is spent, the replacement in hand ends early and the macros
    /// that are left stay as they are.
    pub(super) fn expand(&mut self, input: Vec<MacroToken>) -> Vec<MacroToken> {
        self.rescan(input, 0)
    }

    fn rescan(&mut self, input: Vec<MacroToken>, depth: usize) -> Vec<MacroToken> {
        let mut output = Vec::with_capacity(input.len());
        let mut pending: Pending = input.into_iter().rev().map(Some).collect();
        while let Some(next) = pending.pop() {
            let Some(mut token) = next else {
                self.active.pop();
                continue;
            };
            if depth == 0 && self.active.is_empty() {
                self.call_budget = BUDGET_PER_CALL;
            }
            let is_candidate = token.kind == Tok::Name && !token.is_painted;
            let definition = is_candidate.then(|| self.definition(&token)).flatten();
            token.is_painted |= definition.as_ref().is_some_and(|own| self.active.contains(&own.source));
            let is_called = || pending.iter().rev().flatten().next().is_some_and(|next| next.kind == Tok::OpenParen);
            let definition =
                definition.filter(|own| !token.is_painted && (own.parameter_count.is_none() || is_called()));
            let is_too_deep = definition.is_some() && depth + self.active.len() >= DEEPEST_EXPANSION;
            self.is_cut |= is_too_deep;
            let Some(definition) = definition.filter(|own| !is_too_deep && self.spend(own.body.len() + 1)) else {
                output.push(token);
                continue;
            };
            let arguments = self.take_arguments(&definition, &mut pending);
            let replacement = self.substitute(&definition, &token, arguments, depth);
            self.active.push(definition.source);
            pending.push(None);
            pending.extend(replacement.into_iter().rev().map(Some));
        }
        output
    }

    fn take_arguments(&mut self, definition: &Definition, pending: &mut Pending) -> Vec<Vec<MacroToken>> {
        let Some(count) = definition.parameter_count else { return Vec::new() };
        let (mut arguments, mut depth) = (Vec::<Vec<MacroToken>>::new(), 0);
        while let Some(next) = pending.pop() {
            let Some(token) = next else {
                self.active.pop();
                continue;
            };
            depth += i32::from(token.kind == Tok::OpenParen) - i32::from(token.kind == Tok::CloseParen);
            let parts = token.kind == Tok::Comma && depth == 1 && !(definition.is_variadic && arguments.len() >= count);
            match arguments.last_mut() {
                _ if depth == 0 => break,
                Some(argument) if !parts => argument.push(token),
                _ => arguments.push(Vec::new()),
            }
        }
        self.spend(arguments.iter().map(Vec::len).sum());
        arguments.resize(count, Vec::new());
        arguments
    }

    fn substitute(
        &mut self,
        definition: &Definition,
        callee: &MacroToken,
        mut arguments: Vec<Vec<MacroToken>>,
        depth: usize,
    ) -> Vec<MacroToken> {
        // In `SUITS(ITEM)` the caller names the macro and the list has its arguments, so the list is their place.
        if callee.is_outside_macros() {
            arguments.iter_mut().flatten().for_each(|token| token.site = token.spelling);
        }
        let has_rest = arguments.last().is_some_and(|rest| !rest.is_empty());
        let body = self.without_optional_parts(&definition.body, has_rest);
        let mut expanded: Vec<Option<Vec<MacroToken>>> = vec![None; arguments.len()];
        let (mut output, mut is_left_empty) = (Vec::<MacroToken>::new(), true);
        let kind = |index: usize| body.get(index).map_or(Tok::End, |own| own.0.kind);
        for (index, &(token, parameter)) in body.iter().enumerate() {
            let before = kind(index.wrapping_sub(1));
            let mut piece = match parameter {
                None if matches!(token.kind, Tok::Paste | Tok::Hash) => continue,
                _ if self.call_budget.min(self.file_budget) == 0 => {
                    self.is_cut = true;
                    break;
                }
                None => vec![MacroToken { site: callee.site, ..token }],
                Some(argument) if before == Tok::Hash => {
                    let quoted = format!("{:?}", self.spell(&arguments[argument]));
                    Vec::from_iter(self.make(&quoted, MacroToken { site: callee.site, ..token }))
                }
                Some(argument) if before == Tok::Paste || kind(index + 1) == Tok::Paste => arguments[argument].clone(),
                Some(argument) => expanded[argument]
                    .get_or_insert_with(|| self.rescan(arguments[argument].clone(), depth + 1))
                    .clone(),
            };
            if !self.spend(cost(&piece)) {
                break;
            }
            piece.iter_mut().for_each(|token| token.starts_line = false);
            piece.iter_mut().take(1).for_each(|first| first.has_space_before = token.has_space_before);
            let was_empty = std::mem::replace(&mut is_left_empty, piece.is_empty());
            if before == Tok::Paste && !was_empty {
                is_left_empty = false;
                self.paste(&mut output, &mut piece);
            }
            output.extend(piece);
        }
        for first in output.iter_mut().take(1) {
            (first.has_space_before, first.starts_line) = (callee.has_space_before, callee.starts_line);
        }
        output
    }

    /// Replaces each `__VA_OPT__(…)` by its contents, or by nothing if no variable arguments are given.
    fn without_optional_parts(
        &self,
        body: &[(MacroToken, Option<usize>)],
        has_rest: bool,
    ) -> Vec<(MacroToken, Option<usize>)> {
        let mut depth = None;
        let is_kept = |(token, _): &&(MacroToken, Option<usize>)| match &mut depth {
            None if token.length == 10 && self.text(token) == "__VA_OPT__" => depth.replace(0).is_some(),
            None => true,
            Some(open) => {
                let is_inside = *open > 0;
                *open += i32::from(token.kind == Tok::OpenParen) - i32::from(token.kind == Tok::CloseParen);
                depth.take_if(|open| *open <= 0).is_none() && is_inside && has_rest
            }
        };
        body.iter().filter(is_kept).copied().collect()
    }

    /// Joins the last token of `left` with the first of `right`.
    fn paste(&mut self, left: &mut Vec<MacroToken>, right: &mut Vec<MacroToken>) {
        match (left.last().copied(), right.first().copied()) {
            // GNU's `, ## __VA_ARGS__` only drops the comma when there are no arguments.
            (Some(MacroToken { kind: Tok::Comma, .. }), first) => {
                left.truncate(left.len() - usize::from(first.is_none()))
            }
            (Some(last), Some(first)) => {
                let written = if first.is_outside_macros() && !last.is_outside_macros() { first } else { last };
                let text = [self.text(&last), self.text(&first)].concat();
                left.pop();
                right.remove(0);
                left.extend(self.make(&text, MacroToken { has_space_before: last.has_space_before, ..written }));
            }
            _ => {}
        }
    }

    fn make(&mut self, text: &str, like: MacroToken) -> Option<MacroToken> {
        let made_at = self.spend(text.len() / BYTES_PER_TOKEN).then_some(self.made.len() as u32)?;
        self.made.push_str(text);
        let kind = Tok::lexer(text).next().and_then(Result::ok).unwrap_or(Tok::Other);
        Some(MacroToken { kind, is_painted: false, made_at: Some(made_at), length: text.len() as u32, ..like })
    }
}
