//! Collects what an analyser finds, and shares it out among the text's frames.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    Class, Expansion, Facts, Flags, FrameFacts, Include, Kind, Local, Lookup, MacroTemplate, Mark, NameId, NameUse,
    Outline, PackedUnit, Position, Role, Scope, Shortfall, SplitString, Symbol, SymbolId, Term, TermId, UnitBuilder,
};
use crate::FrameSpan;
use crate::words::composed;

/// A type nested deeper than this is stored as unknown.
const DEEPEST_TYPE: u32 = 32;
/// Scopes can nest without brackets, as in `namespace a::b::c`, and each costs all those around it.
const DEEPEST_SYMBOL: usize = 256;
/// Parameters and bases that are added one by one stop here, since each one copies the others.
const MOST_ADDED_OPERANDS: usize = 256;

/// A symbol whose terms still belong to the unit that is being read.
pub(crate) struct NewSymbol<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) flags: Flags,
    pub(crate) offset: u32,
    /// The occurrence to mark as declaring it, if it is named by one.
    pub(crate) occurrence: Option<NameId>,
    pub(crate) parent: Option<SymbolId>,
    pub(crate) qualifier: Option<TermId>,
    pub(crate) ty: Option<TermId>,
    pub(crate) operands: &'a [TermId],
    pub(crate) optional_parameters: u8,
}

impl<'a> NewSymbol<'a> {
    pub(crate) fn new(name: &'a str, kind: Kind, offset: u32, parent: Option<SymbolId>) -> Self {
        Self {
            name,
            kind,
            role: Role::Definition,
            flags: Flags::default(),
            offset,
            occurrence: None,
            parent,
            qualifier: None,
            ty: None,
            operands: &[],
            optional_parameters: 0,
        }
    }
}

pub(crate) struct FactsBuilder<'a> {
    pub(crate) text: &'a str,
    line_starts: Vec<u32>,
    marks: Vec<Mark>,
    /// For each occurrence of a name, its mark.
    name_marks: Vec<u32>,
    /// For each composed name, the first of its spellings. `None` if the whole text is composed.
    spellings: Option<FxHashMap<String, &'a str>>,
    scopes: Vec<Scope>,
    classes: Vec<(u32, String)>,
    split_strings: Vec<SplitString>,
    name_ids: FxHashMap<Box<str>, NameId>,
    term_ids: FxHashMap<Term, TermId>,
    /// Text under `#if` can be read more than once, and must not declare a symbol twice.
    symbol_ids: FxHashMap<(u32, Kind), SymbolId>,
    facts: Facts,
}

impl<'a> FactsBuilder<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        Self {
            text,
            line_starts: std::iter::once(0).chain(breaks).collect(),
            marks: Vec::new(),
            name_marks: Vec::new(),
            spellings: matches!(composed(text), Cow::Owned(_)).then(FxHashMap::default),
            scopes: Vec::new(),
            classes: Vec::new(),
            split_strings: Vec::new(),
            name_ids: FxHashMap::default(),
            term_ids: FxHashMap::default(),
            symbol_ids: FxHashMap::default(),
            facts: Facts::default(),
        }
    }

    /// A builder for code whose declarations join those of another text.
    pub(crate) fn extending(text: &'a str, outline: Outline) -> Self {
        Self { facts: Facts { outline, ..Facts::default() }, ..Self::new(text) }
    }

    /// The outline, the units and the marks of the names.
    pub(crate) fn finish_extension(mut self) -> (Outline, Vec<PackedUnit>, Vec<Mark>) {
        self.facts.units.sort_by_key(|unit| *unit.names().start());
        let names = self.name_marks.iter().map(|&mark| self.marks[mark as usize]).collect();
        (self.facts.outline, self.facts.units, names)
    }

    /// Classifies the next stretch of text.
    pub(crate) fn mark(&mut self, range: Range<usize>, class: Class) {
        self.marks.push(Mark { start: range.start as u32, end: range.end as u32, class });
    }

    /// Marks the next occurrence of a name.
    pub(crate) fn mark_name(&mut self, range: Range<usize>) -> NameId {
        if let Some(spellings) = &mut self.spellings {
            let name = &self.text[range.clone()];
            spellings.entry(composed(name).into_owned()).or_insert(name);
        }
        self.name_marks.push(self.marks.len() as u32);
        self.mark(range, Class::Name);
        self.name_marks.len() as NameId - 1
    }

    /// Marks the path of an include, and the quote on each side of it.
    pub(crate) fn mark_include(&mut self, path: Range<usize>) {
        self.mark(path.start - 1..path.start, Class::String);
        self.mark(path.clone(), Class::Include);
        self.mark(path.end..path.end + 1, Class::String);
    }

    /// Adds those of `marks`, none of which is a name, that overlap nothing that is marked.
    pub(crate) fn mark_gaps(&mut self, mut marks: Vec<Mark>) {
        marks.retain(|new| {
            let next = self.marks.get(self.marks.partition_point(|mark| mark.end <= new.start));
            next.is_none_or(|next| next.start >= new.end)
        });
        self.marks.extend(marks);
        self.marks.sort_by_key(|mark| mark.start);
        self.name_marks = (0..).zip(&self.marks).filter(|(_, mark)| mark.class.is_name()).map(|own| own.0).collect();
    }

    /// Takes every word that an analyser did not reach for a reference.
    pub(crate) fn mark_remaining_words(&mut self) {
        let start = self.marks.last().map_or(0, |mark| mark.end as usize);
        for word in crate::words::identifiers(&self.text[start..]) {
            self.mark_name(start + word.start..start + word.end);
        }
    }

    fn name_mark(&self, name: NameId) -> &Mark {
        &self.marks[self.name_marks[name as usize] as usize]
    }

    pub(crate) fn name_offset(&self, name: NameId) -> u32 {
        self.name_mark(name).start
    }

    /// It is the same for all the occurrences of a name, however their accents are written.
    pub(crate) fn name_text(&self, name: NameId) -> &'a str {
        let written = &self.text[self.name_mark(name).range()];
        self.spellings.as_ref().map_or(written, |spellings| spellings[&*composed(written)])
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: offset - self.line_starts[line - 1] }
    }

    /// The bytes of a line, with its break.
    pub(crate) fn line(&self, number: u32) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)? as usize)? as usize;
        Some(start..self.line_starts.get(number as usize).map_or(self.text.len(), |&end| end as usize))
    }

    pub(crate) fn outline(&self) -> &Outline {
        &self.facts.outline
    }

    pub(crate) fn fall_short(&mut self, shortfall: Shortfall) {
        self.facts.shortfall.get_or_insert(shortfall);
    }

    pub(crate) fn classify(&mut self, name: NameId, kind: Kind, role: Role) {
        self.marks[self.name_marks[name as usize] as usize].class = Class::introducing(kind, role);
    }

    /// Declares a local in `unit` and marks its name.
    pub(crate) fn add_local(&mut self, unit: &mut UnitBuilder, local: Local, role: Role, visible: Range<u32>) -> u32 {
        self.classify(local.name, local.kind, role);
        unit.declare(local, visible)
    }

    /// A symbol that is simply the occurrence `name`.
    pub(crate) fn named(&self, name: NameId, kind: Kind, parent: Option<SymbolId>) -> NewSymbol<'a> {
        let symbol = NewSymbol::new(self.name_text(name), kind, self.name_offset(name), parent);
        NewSymbol { occurrence: Some(name), ..symbol }
    }

    pub(crate) fn add_symbol(&mut self, new: NewSymbol, unit: &UnitBuilder) -> SymbolId {
        let qualifier = new.qualifier.map(|term| self.outline_term(term, unit));
        let ty = new.ty.map(|term| self.outline_term(term, unit));
        let operands: Vec<TermId> = new.operands.iter().map(|&term| self.outline_term(term, unit)).collect();
        self.add_outlined(NewSymbol { qualifier, ty, operands: &operands, ..new })
    }

    /// Adds a symbol whose terms are already the outline's.
    pub(crate) fn add_outlined(&mut self, new: NewSymbol) -> SymbolId {
        let next = self.facts.outline.symbols.len() as SymbolId;
        let id = *self.symbol_ids.entry((new.offset, new.kind)).or_insert(next);
        if id != next {
            return id;
        }
        let symbols = &self.facts.outline.symbols;
        let mut parent = new.parent;
        if std::iter::successors(parent, |&outer| symbols[outer as usize].parent).nth(DEEPEST_SYMBOL).is_some() {
            parent = parent.and_then(|outer| symbols[outer as usize].parent);
            self.fall_short(Shortfall::TooDeep);
        }
        let symbol = Symbol {
            name: self.intern(new.name),
            kind: new.kind,
            role: new.role,
            flags: new.flags,
            position: self.position(new.offset),
            parent,
            qualifier: new.qualifier,
            ty: new.ty,
            operands: new.operands.into(),
            optional_parameters: new.optional_parameters,
        };
        if let Some(occurrence) = new.occurrence {
            // OpenGrok's users do not expect template parameters among definitions.
            let role = if new.kind == Kind::TemplateParameter { Role::Declaration } else { new.role };
            self.classify(occurrence, new.kind, role);
            if let Some(class) = self.class_of(&symbol).filter(|_| role == Role::Definition) {
                self.classes.push((self.name_offset(occurrence), class.to_owned()));
            }
        }
        self.facts.outline.symbols.push(symbol);
        id
    }

    pub(crate) fn add_operands(&mut self, symbol: SymbolId, more: &[TermId]) {
        let operands = &mut self.facts.outline.symbols[symbol as usize].operands;
        if operands.len() < MOST_ADDED_OPERANDS {
            *operands = [&operands[..], more].concat().into();
        }
    }

    pub(crate) fn add_parameter(&mut self, function: SymbolId, ty: TermId, is_optional: bool, is_variadic: bool) {
        self.add_operands(function, &[ty]);
        let function = &mut self.facts.outline.symbols[function as usize];
        function.optional_parameters = function.optional_parameters.saturating_add((is_optional || is_variadic).into());
        function.flags.set(Flags::VARIADIC, is_variadic || function.flags.has(Flags::VARIADIC));
    }

    fn class_of(&self, symbol: &Symbol) -> Option<&str> {
        let outline = self.outline();
        if let Some(qualifier) = symbol.qualifier {
            return outline.last_name(qualifier);
        }
        let parent = outline.symbol(symbol.parent.filter(|_| symbol.kind != Kind::Macro)?);
        Some(outline.name(parent.name)).filter(|name| parent.kind == Kind::Class && !name.is_empty())
    }

    fn intern(&mut self, name: &str) -> NameId {
        let name = &*if self.spellings.is_some() { composed(name) } else { name.into() };
        if let Some(&id) = self.name_ids.get(name) {
            return id;
        }
        let id = self.facts.outline.names.len() as NameId;
        self.facts.outline.names.push(name.into());
        self.name_ids.insert(name.into(), id);
        id
    }

    /// Copies a term of a unit into the outline.
    pub(crate) fn outline_term(&mut self, term: TermId, unit: &UnitBuilder) -> TermId {
        self.copy_term(term, unit, 0)
    }

    /// A term of the outline that names any stretch of text.
    pub(crate) fn outline_name(&mut self, spelling: Range<usize>) -> TermId {
        let name = self.intern(&self.text[spelling]);
        self.intern_term(Term::Name(NameUse::new(name, Lookup::Plain)))
    }

    /// As [`Self::outline_term`], with each local replaced by its type.
    pub(crate) fn outline_term_without_locals(&mut self, term: TermId, unit: &UnitBuilder) -> TermId {
        // Locals can refer to each other many times over.
        let mut terms_left = 160;
        self.copy_without_locals(term, unit, &mut terms_left)
    }

    fn copy_without_locals(&mut self, term: TermId, unit: &UnitBuilder, terms_left: &mut u32) -> TermId {
        let is_cut = *terms_left == 0 || unit.term(term).form() == Some(super::Form::Parameters);
        *terms_left = terms_left.saturating_sub(1);
        let mut copy = match unit.term(term) {
            _ if is_cut => Term::Unknown,
            Term::Name(NameUse { lookup: Lookup::Local(local), arguments, .. }) => match unit.local(*local).ty {
                ty if arguments.is_some() => Term::Call(ty),
                ty => return self.copy_without_locals(ty, unit, terms_left),
            },
            other => other.clone(),
        };
        copy.for_each_operand(|operand| *operand = self.copy_without_locals(*operand, unit, terms_left));
        if let Term::Name(name) = &mut copy {
            name.name = self.intern(self.name_text(name.name));
        }
        self.intern_term(copy)
    }

    pub(crate) fn symbol_mut(&mut self, symbol: SymbolId) -> &mut Symbol {
        &mut self.facts.outline.symbols[symbol as usize]
    }

    fn copy_term(&mut self, term: TermId, unit: &UnitBuilder, depth: u32) -> TermId {
        let is_local = matches!(unit.term(term), Term::Name(NameUse { lookup: Lookup::Local(_), .. }));
        let mut copy = if depth < DEEPEST_TYPE && !is_local { unit.term(term).clone() } else { Term::Unknown };
        copy.for_each_operand(|operand| *operand = self.copy_term(*operand, unit, depth + 1));
        if let Term::Name(name) = &mut copy {
            name.name = self.intern(self.name_text(name.name));
        }
        self.intern_term(copy)
    }

    fn intern_term(&mut self, term: Term) -> TermId {
        let terms = &mut self.facts.outline.terms;
        *self.term_ids.entry(term).or_insert_with_key(|term| {
            terms.push(term.clone());
            terms.len() as TermId - 1
        })
    }

    pub(crate) fn add_unit(&mut self, unit: UnitBuilder, scope: Option<SymbolId>) {
        let packed = unit.finish(scope, self);
        self.facts.units.extend(packed);
    }

    pub(crate) fn add_scope(&mut self, name: &str, start: u32, end: u32) {
        let (first_line, last_line) = (self.position(start).line, self.position(end).line);
        self.scopes.push(Scope { name: name.to_owned(), first_line, last_line });
    }

    pub(crate) fn add_include(&mut self, path: Range<usize>, is_system: bool, parent: Option<SymbolId>) {
        let line = self.position(path.start as u32).line;
        self.facts.includes.push(Include { path: self.text[path].to_owned(), is_system, line, parent });
    }

    /// Records that an include may add members to `parent`, as a macro call may.
    pub(crate) fn add_list_include(&mut self, path: Range<usize>, parent: SymbolId) {
        let (position, name) = (self.position(path.start as u32 - 1), self.intern(&self.text[path]));
        let call = Expansion { callee: name, argument: Expansion::CALL, name, position, parent: Some(parent) };
        self.facts.outline.expansions.push(call);
    }

    pub(crate) fn add_macro_template(&mut self, template: MacroTemplate) {
        self.facts.outline.macro_templates.push(template);
    }

    pub(crate) fn add_expansion(
        &mut self,
        callee: NameId,
        argument: u32,
        word: Range<usize>,
        parent: Option<SymbolId>,
    ) {
        let expansion = Expansion {
            callee: self.intern(self.name_text(callee)),
            argument,
            position: self.position(word.start as u32),
            name: self.intern(&self.text[word]),
            parent,
        };
        self.facts.outline.expansions.push(expansion);
    }

    /// Records adjacent literals, given the range of each one's contents.
    pub(crate) fn add_split_string(&mut self, contents: impl Iterator<Item = Range<usize>>) {
        let mut joined = SplitString { text: String::new(), pieces: Vec::new() };
        for range in contents {
            joined.pieces.push((joined.text.len() as u32, self.position(range.start as u32)));
            joined.text.push_str(&self.text[range]);
        }
        self.split_strings.push(joined);
    }

    pub(crate) fn finish(mut self, frames: &[FrameSpan]) -> Facts {
        self.flatten_scopes();
        self.classes.sort_unstable();
        self.facts.outline.expansions.sort_by_key(|own| own.argument >= Expansion::LONE);
        self.split_strings.sort_by_key(|joined| joined.pieces[0].1);
        self.facts.units.sort_by_key(|unit| *unit.names().start());
        self.facts.frames = frames.iter().map(|frame| self.frame_facts(frame)).collect();
        self.facts
    }

    /// Keeps the outermost of nested scopes, and gives a shared line to the earlier function.
    fn flatten_scopes(&mut self) {
        self.scopes.sort_by_key(|scope| (scope.first_line, std::cmp::Reverse(scope.last_line)));
        let mut covered = 0;
        self.scopes.retain(|scope| {
            let reaches_further = scope.last_line > covered;
            covered = covered.max(scope.last_line);
            reaches_further
        });
    }

    fn frame_facts(&self, frame: &FrameSpan) -> FrameFacts {
        let (start, end) = (frame.text.start as u32, frame.text.end as u32);
        let first_mark = self.marks.partition_point(|mark| mark.end <= start);
        let marks = self.marks[first_mark..].iter().take_while(|mark| mark.start < end);
        let scopes = between(&self.scopes, |s| s.last_line < frame.lines.start, |s| s.first_line < frame.lines.end);
        let classes = between(&self.classes, |class| class.0 < start, |class| class.0 < end);
        let line = |joined: &SplitString| joined.pieces[0].1.line;
        let strings = between(&self.split_strings, |s| line(s) < frame.lines.start, |s| line(s) < frame.lines.end);
        FrameFacts {
            marks: marks
                .map(|mark| Mark { start: mark.start.max(start) - start, end: mark.end.min(end) - start, ..*mark })
                .collect(),
            names_before: self.name_marks.partition_point(|&mark| (mark as usize) < first_mark) as u32,
            scopes: scopes.to_vec(),
            classes: classes.iter().map(|(offset, class)| (offset - start, class.clone())).collect(),
            split_strings: strings.to_vec(),
        }
    }
}

/// The part of a sorted slice after the items that are `before`, while they are `within`.
fn between<T>(items: &[T], before: impl FnMut(&T) -> bool, within: impl FnMut(&T) -> bool) -> &[T] {
    let rest = &items[items.partition_point(before)..];
    &rest[..rest.partition_point(within)]
}
