//! Joins a file's units (the stored expressions of each declaration) to its frames (chunks of its text). A unit refers
//! to an occurrence of a name by number, and the frame has its spelling and position.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use refscope_store::{Frame, FrameId, Slot, Summary};
use refscope_syntax::{
    Callee, Class, FrameFacts, ImplicitCall, Language, Lookup, NameId, NameUse, PackedUnit, Position, SymbolId, Term,
    TermId, Unit, words,
};
use rustc_hash::FxHashMap;

use super::expansion::ExpandedCode;
use super::snapshot::SnapshotFacts;
use crate::Place;

/// One occurrence of a name.
#[derive(Clone, Copy)]
pub(crate) struct NameInFile<'a> {
    pub(crate) id: NameId,
    /// Composed, as outlines and the index have it.
    pub(crate) text: &'a str,
    /// Its bytes as it is written.
    pub(crate) length: u32,
    pub(crate) place: Place,
    pub(crate) class: Class,
}

/// The names in one frame, each with its byte range, position and token class.
struct FrameNames {
    frame: Arc<Frame>,
    names: Vec<(Range<u32>, Position, Class)>,
    /// The names that are not written as they are composed, by their places in `names`.
    composed: FxHashMap<usize, String>,
}

impl FrameNames {
    /// In a language with no lexer, a frame has no token marks, so every word counts as a name.
    fn new(frame: Arc<Frame>, facts: &FrameFacts, language: Language) -> Self {
        let (mut line, mut line_start) = (frame.first_line, 0);
        let mut breaks = memchr::memchr_iter(b'\n', frame.text.as_bytes()).peekable();
        let mut name = |range: Range<usize>, class| {
            while let Some(line_break) = breaks.next_if(|&line_break| line_break < range.start) {
                (line, line_start) = (line + 1, line_break + 1);
            }
            (range.start as u32..range.end as u32, Position { line, column: (range.start - line_start) as u32 }, class)
        };
        let names: Vec<_> = if language.is_analysed() {
            facts.marks.iter().filter(|mark| mark.class.is_name()).map(|mark| name(mark.range(), mark.class)).collect()
        } else {
            language.names_in(&frame.text).map(|word| name(word, Class::Name)).collect()
        };
        let mut composed = FxHashMap::default();
        for (index, (range, ..)) in names.iter().enumerate().take(if frame.text.is_ascii() { 0 } else { usize::MAX }) {
            if let Cow::Owned(name) = words::composed(&frame.text[range.start as usize..range.end as usize]) {
                composed.insert(index, name);
            }
        }
        Self { frame, names, composed }
    }
}

/// A decoded unit: the terms and locals of one declaration.
pub(crate) struct OpenUnit {
    pub(crate) index: usize,
    pub(crate) scope: Option<SymbolId>,
    pub(crate) unit: Unit,
    /// For each term, whether `::` follows it.
    pub(crate) is_qualifier: Vec<bool>,
    /// The term of each occurrence that has one, in order of occurrence.
    pub(crate) uses: Vec<(NameId, TermId)>,
    /// Its operators and constructions, in order of their first operands.
    pub(crate) calls: Vec<ImplicitCall>,
}

impl OpenUnit {
    /// The term, if it is a name.
    pub(crate) fn name(&self, term: TermId) -> Option<&NameUse> {
        match self.unit.terms.get(term as usize)? {
            Term::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The terms of an occurrence. A shorthand, such as the `x` of `{ x }`, has two.
    pub(crate) fn terms_of(&self, id: NameId) -> impl Iterator<Item = TermId> {
        let rest = &self.uses[self.uses.partition_point(|entry| entry.0 < id)..];
        rest.iter().take_while(move |entry| entry.0 == id).map(|entry| entry.1)
    }

    /// The operators and constructions whose first operand is `term`.
    pub(crate) fn calls_on(&self, term: TermId) -> impl Iterator<Item = &ImplicitCall> {
        let rest = &self.calls[self.calls.partition_point(|call| call.operands.first() < Some(&term))..];
        rest.iter().take_while(move |call| call.operands.first() == Some(&term))
    }

    pub(crate) fn constructions_of(&self, term: TermId) -> impl Iterator<Item = &ImplicitCall> {
        self.calls_on(term).filter(|call| matches!(call.callee, Callee::Constructor(_)))
    }

    /// The occurrences that are called, in order.
    pub(crate) fn called(&self) -> impl Iterator<Item = NameId> {
        let is_called =
            |term: TermId| matches!(&self.unit.terms[term as usize], Term::Name(name) if name.arguments.is_some());
        self.uses.iter().filter(move |entry| is_called(entry.1)).map(|entry| entry.0)
    }
}

/// The names of one file, read as they are needed.
pub(crate) struct FileNames<'p> {
    facts: &'p SnapshotFacts<'p>,
    slot: Slot,
    summary: Arc<Summary>,
    frames: Vec<OnceCell<FrameNames>>,
    packed_units: OnceCell<Vec<PackedUnit>>,
    open_units: RefCell<FxHashMap<usize, Rc<OpenUnit>>>,
    /// If present, its names and units stand in for the stored ones.
    expanded: Option<Rc<ExpandedCode>>,
}

impl<'p> FileNames<'p> {
    pub(crate) fn new(facts: &'p SnapshotFacts, slot: Slot) -> Self {
        Self {
            facts,
            slot,
            summary: facts.read(facts.view().summary(slot)),
            frames: facts.view().frames_of(slot).map(|_| OnceCell::new()).collect(),
            packed_units: OnceCell::new(),
            open_units: RefCell::default(),
            expanded: None,
        }
    }

    pub(super) fn replace_with(&mut self, code: Rc<ExpandedCode>) {
        self.expanded = Some(code);
    }

    /// The line of the expanded declaration, if the names are those of one.
    pub(crate) fn expanded_at(&self) -> Option<u32> {
        self.expanded.as_ref().map(|code| code.line)
    }

    /// All the names of the expanded declaration.
    pub(crate) fn expanded(&self) -> impl Iterator<Item = NameInFile<'_>> {
        (0..self.expanded.as_ref().map_or(0, |code| code.names.len() as NameId)).filter_map(|id| self.get(id))
    }

    fn frame(&self, index: usize) -> Option<&FrameNames> {
        let (cell, view) = (self.frames.get(index)?, self.facts.view());
        if cell.get().is_none() {
            let id = view.frames_of(self.slot).start + index as FrameId;
            let frame = self.facts.read(view.frame(id).map(Some))?;
            let facts = self.facts.read(view.frame_facts(id));
            cell.get_or_init(|| FrameNames::new(frame, &facts, view.file(self.slot).language));
        }
        cell.get()
    }

    fn nth(&self, frame: usize, index: usize) -> Option<NameInFile<'_>> {
        let names = self.frame(frame)?;
        let (range, position, class) = names.names.get(index)?;
        Some(NameInFile {
            id: self.summary.names_before.get(frame)? + index as NameId,
            text: names
                .composed
                .get(&index)
                .map_or(&names.frame.text[range.start as usize..range.end as usize], String::as_str),
            length: range.end - range.start,
            place: Place { slot: self.slot, position: *position },
            class: *class,
        })
    }

    pub(crate) fn get(&self, id: NameId) -> Option<NameInFile<'_>> {
        if let Some(code) = &self.expanded {
            let name = code.names.get(id as usize)?;
            let place = Place { slot: name.file, position: name.position };
            return Some(NameInFile { id, text: &name.text, length: name.text.len() as u32, place, class: name.class });
        }
        let frame = self.summary.names_before.partition_point(|&before| before <= id).checked_sub(1)?;
        self.nth(frame, (id - self.summary.names_before[frame]) as usize)
    }

    /// The name that covers `position`.
    pub(crate) fn at(&self, position: Position) -> Option<NameInFile<'_>> {
        let frame = self.summary.first_lines.partition_point(|&first| first <= position.line).checked_sub(1)?;
        let index = self.frame(frame)?.names.partition_point(|name| name.1 <= position).checked_sub(1)?;
        self.nth(frame, index).filter(|name| {
            let start = name.place.position;
            start.line == position.line && position.column < start.column + name.length
        })
    }

    /// The names in one of the file's frames.
    pub(crate) fn in_frame(&self, frame: FrameId) -> impl Iterator<Item = NameInFile<'_>> {
        let frame = (frame - self.facts.view().frames_of(self.slot).start) as usize;
        (0..).map_while(move |index| self.nth(frame, index))
    }

    fn packed_units(&self) -> &[PackedUnit] {
        match &self.expanded {
            Some(code) => &code.units,
            None => self.packed_units.get_or_init(|| self.facts.read(self.facts.view().units(self.slot))),
        }
    }

    fn open(&self, index: usize) -> Rc<OpenUnit> {
        let open = || {
            let packed = &self.packed_units()[index];
            let unit = packed.unpack().unwrap_or_default();
            let (mut is_qualifier, mut uses) = (vec![false; unit.terms.len()], Vec::new());
            for (term, id) in unit.terms.iter().zip(0..) {
                let Term::Name(name) = term else { continue };
                uses.push((name.name, id));
                if let Lookup::Scope(qualifier) = name.lookup {
                    is_qualifier[qualifier as usize] = true;
                }
            }
            uses.sort_unstable();
            let mut calls = packed.implicit_calls();
            calls.sort_by_key(|call| call.operands.first().copied());
            Rc::new(OpenUnit { index, scope: packed.scope, unit, is_qualifier, uses, calls })
        };
        self.open_units.borrow_mut().entry(index).or_insert_with(open).clone()
    }

    /// The units that span an occurrence, innermost first.
    pub(crate) fn units_around(&self, id: NameId) -> impl Iterator<Item = Rc<OpenUnit>> {
        let units = self.packed_units();
        let started = 0..units.partition_point(|unit| *unit.names().start() <= id);
        started.rev().filter(move |&index| units[index].names().contains(&id)).map(|index| self.open(index))
    }

    /// The unit and the term that say how an occurrence is used.
    pub(crate) fn use_of(&self, id: NameId) -> Option<(Rc<OpenUnit>, TermId)> {
        self.units_around(id).find_map(|unit| {
            let term = unit.terms_of(id).next()?;
            Some((unit, term))
        })
    }

    /// The file's operators and constructions that are wanted, each with its unit.
    pub(crate) fn implicit_calls(
        &self,
        is_wanted: impl Fn(&ImplicitCall) -> bool,
    ) -> impl Iterator<Item = (Rc<OpenUnit>, ImplicitCall)> {
        let of_unit =
            |(index, unit): (usize, &PackedUnit)| unit.implicit_calls().into_iter().map(move |call| (index, call));
        let calls = self.packed_units().iter().enumerate().flat_map(of_unit);
        calls.filter(move |(_, call)| is_wanted(call)).map(|(index, call)| (self.open(index), call))
    }

    /// The units whose names are looked up from `scope`.
    pub(crate) fn units_of(&self, scope: SymbolId) -> impl Iterator<Item = Rc<OpenUnit>> {
        let own = self.packed_units().iter().enumerate().filter(move |(_, unit)| unit.scope == Some(scope));
        own.map(|(index, _)| self.open(index))
    }
}
