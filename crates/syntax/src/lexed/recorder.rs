//! Records facts in the order in which a lexer meets them, one function at a time.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::facts::{Class, FactsBuilder, Kind, Local, Lookup, NameId, NewSymbol, Role, SymbolId, Term, UnitBuilder};

pub(super) struct Recorder<'r, 'a> {
    pub(super) facts: &'r mut FactsBuilder<'a>,
    unit: UnitBuilder,
    function: Option<(SymbolId, NameId)>,
    locals: FxHashSet<&'a str>,
}

impl<'r, 'a> Recorder<'r, 'a> {
    /// Runs `read`, and closes whatever it leaves open.
    pub(super) fn run(facts: &'r mut FactsBuilder<'a>, read: impl FnOnce(&mut Self)) {
        let mut recorder = Self { facts, unit: UnitBuilder::default(), function: None, locals: FxHashSet::default() };
        read(&mut recorder);
        recorder.close(recorder.facts.text.len().saturating_sub(1));
    }

    pub(super) fn mark(&mut self, range: Range<usize>, class: Class) {
        self.facts.mark(range, class);
    }

    pub(super) fn refer(&mut self, range: Range<usize>, lookup: Lookup) {
        let name = self.facts.mark_name(range);
        self.unit.push_name(name, lookup);
    }

    /// Records a plain use, and gives its occurrence.
    pub(super) fn mark_use(&mut self, range: Range<usize>) -> NameId {
        let name = self.facts.mark_name(range);
        self.unit.push_name(name, Lookup::Plain);
        name
    }

    pub(super) fn call(&mut self, range: Range<usize>) {
        let callee = self.unit.push_name(self.facts.mark_name(range), Lookup::Global);
        self.unit.name_mut(callee).into_iter().for_each(|callee| callee.arguments = Some(Box::default()));
    }

    pub(super) fn write(&mut self, range: Range<usize>) {
        let target = self.unit.push_name(self.facts.mark_name(range), Lookup::Plain);
        self.unit.name_mut(target).into_iter().for_each(|target| target.is_written = true);
    }

    pub(super) fn define(&mut self, range: Range<usize>, kind: Kind, role: Role) -> (SymbolId, NameId) {
        let name = self.facts.mark_name(range);
        (self.define_marked(name, kind, role), name)
    }

    pub(super) fn define_marked(&mut self, name: NameId, kind: Kind, role: Role) -> SymbolId {
        self.facts.add_symbol(NewSymbol { role, ..self.facts.named(name, kind, None) }, &self.unit)
    }

    /// Declares a local. Labels are not among the definitions that a search finds.
    pub(super) fn local(&mut self, range: Range<usize>, kind: Kind, visible: Range<usize>) {
        let role = if kind == Kind::Label { Role::Declaration } else { Role::Definition };
        self.local_as(role, range, kind, visible);
    }

    pub(super) fn local_as(&mut self, role: Role, range: Range<usize>, kind: Kind, visible: Range<usize>) {
        let local = Local { name: self.facts.mark_name(range), kind, ty: self.unit.push(Term::Unknown) };
        let end = u32::try_from(visible.end).unwrap_or(u32::MAX);
        self.facts.add_local(&mut self.unit, local, role, visible.start as u32..end);
    }

    /// Whether this is the first time that the open function asks about the name.
    pub(super) fn is_new(&mut self, range: Range<usize>) -> bool {
        self.locals.insert(&self.facts.text[range])
    }

    pub(super) fn is_in_function(&self) -> bool {
        self.function.is_some()
    }

    /// Makes `function` the owner of all since the last [`Self::close`].
    pub(super) fn open(&mut self, function: (SymbolId, NameId)) {
        self.function = Some(function);
    }

    /// Ends the open function, or the stretch between two, on the line of the offset `last`.
    pub(super) fn close(&mut self, last: usize) {
        let function = self.function.take();
        if let Some((_, name)) = function {
            let start = self.facts.name_offset(name);
            self.facts.add_scope(self.facts.name_text(name), start, start.max(last as u32));
        }
        self.locals.clear();
        self.facts.add_unit(std::mem::take(&mut self.unit), function.map(|function| function.0));
    }
}

/// All of a unit, as the visibility of a local.
pub(super) const EVERYWHERE: Range<usize> = 0..usize::MAX;

/// The first byte of `rest` that is not a space or a tab.
pub(super) fn next_byte(rest: &str) -> Option<u8> {
    rest.bytes().find(|byte| !matches!(byte, b' ' | b'\t'))
}

/// The length of the first line of `text`, without its break.
pub(super) fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())
}
