//! Walks a syntax tree once, without recursion: marks its tokens, and builds its terms and scopes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::bindings::{ScopeId, ScopeKind, Scopes};
use super::captures::{Captured, Define, NameRole, NodeId, Notes, Token, Trait, unquoted};
use super::folding::Frame;
use super::marker::{Marker, builtin, placeholders};
use crate::facts::{Builtin, Class, FactsBuilder, Form, Kind, Lookup, NameId, Shortfall, Term, TermId, UnitBuilder};

/// One occurrence of a name.
pub(super) struct Occurrence {
    pub(super) scope: ScopeId,
    pub(super) may_be_local: bool,
}

/// A name that a declaration introduces, or a definition that has none.
pub(super) struct Introduced {
    pub(super) declaration: usize,
    /// The occurrence and its term.
    pub(super) name: Option<(NameId, TermId)>,
    pub(super) unit: usize,
    /// The scope that the declaration stands in.
    pub(super) scope: ScopeId,
    /// What the query says about the node captured as `@name`.
    pub(super) notes: Notes,
    /// The type that its place in a pattern or a closure gives it.
    pub(super) expected: Option<TermId>,
    /// Where the branch ends that a test of it decides.
    pub(super) branch_end: usize,
}

pub(super) struct Walked<'a> {
    pub(super) scopes: Scopes<'a>,
    /// Each with the definition that it is for.
    pub(super) units: Vec<(UnitBuilder, Option<usize>)>,
    pub(super) occurrences: Vec<Occurrence>,
    pub(super) introduced: Vec<Introduced>,
    /// The unit and term of each node that a declaration refers to.
    pub(super) terms: FxHashMap<NodeId, (usize, TermId)>,
    /// For a declaration, the unit and the term that stand for what comes later: a pattern's value, or a nameless class.
    pub(super) holes: Vec<(usize, usize, TermId)>,
    /// For a function, the unit and the term of the first value that it returns.
    pub(super) returned: FxHashMap<usize, (usize, TermId)>,
}

struct Walk<'w, 'a> {
    facts: &'w mut FactsBuilder<'a>,
    captured: &'w Captured,
    marker: Marker,
    frames: Vec<Frame>,
    /// For each definition, the scope around it.
    outer_scopes: Vec<Option<ScopeId>>,
    /// Whether the last token was a `.` among tokens that the grammar does not parse.
    is_joined: bool,
    walked: Walked<'a>,
}

pub(super) fn walk<'a>(facts: &mut FactsBuilder<'a>, tree: &Tree, captured: &Captured) -> Walked<'a> {
    let walked = Walked {
        scopes: Scopes::new(),
        units: vec![(UnitBuilder::default(), None)],
        occurrences: Vec::new(),
        introduced: Vec::new(),
        terms: FxHashMap::default(),
        holes: Vec::new(),
        returned: FxHashMap::default(),
    };
    let (frames, outer_scopes) = (vec![Frame::default()], vec![None; captured.declarations.len()]);
    let mut walk = Walk { facts, captured, marker: Marker::default(), frames, outer_scopes, is_joined: false, walked };
    let mut cursor = tree.walk();
    loop {
        if walk.enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        loop {
            walk.leave(cursor.node());
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return walk.walked;
            }
        }
    }
}

impl Walk<'_, '_> {
    fn parent(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the file's frame is never left")
    }

    /// Says whether the node's children are to be visited.
    fn enter(&mut self, node: Node) -> bool {
        let notes = self.captured.notes.get(&node.id()).copied().unwrap_or_default();
        let was_in_string = self.marker.is_in_string();
        let parent = self.parent();
        let mut frame = Frame::within(parent, notes, was_in_string);
        frame.lookup = parent.lookup.filter(|_| !parent.has_operand);
        frame.declares = parent.declares.filter(|_| parent.notes.has(Trait::Pattern) && !notes.has(Trait::Use));
        if let Some(declaration) = notes.names {
            let only_binds = self.captured.declarations[declaration].define.is_none();
            frame.declares = Some((declaration, notes)).filter(|_| !(only_binds && notes.has(Trait::Use)));
        }
        self.open_scope(&mut frame);
        let (parent, unit) =
            (self.frames.last().expect("the file's frame is never left"), &mut self.walked.units[frame.unit].0);
        frame.inherit(node, parent, self.frames.len(), unit);
        let has_value = |own: &&usize| {
            let own = &self.captured.declarations[**own];
            own.ty.or(own.value).or(own.iterated).is_some()
        };
        if let Some(&declaration) = notes.names.as_ref().filter(has_value).filter(|_| notes.has(Trait::Pattern)) {
            self.walked.holes.push((declaration, frame.unit, *frame.expected.insert(unit.push(Term::Unknown))));
        }
        let has_children = self.token(node, &mut frame);
        self.frames.push(frame);
        has_children
    }

    fn open_scope(&mut self, frame: &mut Frame) {
        let notes = frame.notes;
        if notes.has(Trait::Outside) {
            frame.scope = self.walked.scopes.get(frame.scope).parent.unwrap_or(Scopes::FILE);
        }
        let declaration = notes.holds.map(|index| &self.captured.declarations[index]);
        let mut kind = match declaration.and_then(|declaration| declaration.define) {
            Some(Define::Symbol(Kind::Function | Kind::Macro) | Define::Signature | Define::Constructor) => {
                Some(ScopeKind::Function)
            }
            Some(Define::Symbol(kind)) if kind.is_class() => Some(ScopeKind::Container),
            Some(Define::Symbol(Kind::Namespace | Kind::Enum | Kind::Enumerator | Kind::Typedef)) => {
                Some(ScopeKind::Container)
            }
            _ => None,
        };
        let is_wildcard =
            declaration.is_some_and(|own| !own.is_named && own.define == Some(Define::Symbol(Kind::UsingNamespace)));
        let owner = notes.holds.filter(|_| kind.is_some() || is_wildcard);
        if let Some(index) = owner {
            self.outer_scopes[index] = Some(frame.scope);
            if !self.captured.declarations[index].is_named {
                let (unit, scope) = (frame.unit, frame.scope);
                let (expected, branch_end, hole) = (None, 0, self.unit(frame).push(Term::Unknown));
                self.walked.introduced.push(Introduced {
                    declaration: index,
                    name: None,
                    unit,
                    scope,
                    notes,
                    expected,
                    branch_end,
                });
                self.walked.holes.push((index, unit, hole));
                frame.own_value = Some(hole);
            } else if !self.walked.scopes.get(frame.scope).is_local {
                frame.unit = self.walked.units.len();
                self.walked.units.push((UnitBuilder::default(), owner));
            }
        }
        if notes.has(Trait::Isolated) {
            kind = Some(ScopeKind::Isolated);
        } else if notes.has(Trait::Function) {
            kind = Some(ScopeKind::Function);
        } else if notes.has(Trait::Scope) && !notes.has(Trait::Unscoped) && !self.parent().is_function {
            // A function's body shares the scope of its parameters.
            kind = kind.or(Some(ScopeKind::Block));
        }
        frame.is_function = matches!(kind, Some(ScopeKind::Function | ScopeKind::Isolated));
        match kind.map(|kind| self.walked.scopes.open(frame.scope, kind, owner)) {
            Some(Some(scope)) => (frame.scope, frame.is_scope) = (scope, true),
            Some(None) => self.facts.fall_short(Shortfall::TooDeep),
            None => {}
        }
    }

    fn token(&mut self, node: Node, frame: &mut Frame) -> bool {
        let range = node.byte_range();
        let class = match frame.notes.token {
            Some(Token::Name(role)) => {
                let role = if self.is_joined { NameRole::Key } else { role };
                frame.lookup = frame.lookup.or_else(|| self.lookup(role, frame));
                frame.is_chain = true;
                if node.named_child_count() > 0 {
                    return true;
                }
                let is_shorthand = role == NameRole::Shorthand;
                let field = frame.expected.filter(|_| is_shorthand).map(Lookup::Dot);
                frame.value = self.name_and_field(range, role == NameRole::Identifier || is_shorthand, field, frame);
                return false;
            }
            Some(token @ (Token::String | Token::Code)) => {
                self.marker.switch(self.facts, range.start, token == Token::String);
                if token == Token::String {
                    let builtin = if node.kind().starts_with("char") { Builtin::Char } else { Builtin::String };
                    frame.own_value = Some(self.unit(frame).push(Term::Builtin(builtin)));
                }
                return true;
            }
            Some(Token::Format) => {
                for placeholder in placeholders(self.facts.text, range) {
                    self.name(placeholder, true, frame);
                }
                return false;
            }
            Some(Token::Leading) => {
                let word = crate::words::identifiers(&self.facts.text[range.clone()]).next();
                if let Some(word) = word.filter(|word| word.start == 0) {
                    self.name(range.start..range.start + word.end, true, frame);
                }
                return false;
            }
            Some(Token::Path) => {
                self.marker.switch(self.facts, range.start, true);
                self.marker.mark(self.facts, unquoted(self.facts.text, range), Class::Include);
                return false;
            }
            Some(Token::This) => {
                (frame.value, frame.is_chain) = (Some(self.this(frame)), true);
                Class::Keyword
            }
            Some(Token::Place(form)) => {
                let inner = self.parent().owner_before(frame).filter(|_| form == Form::OuterModule);
                frame.own_value = Some(self.unit(frame).compound(form, inner.as_slice()));
                Class::Keyword
            }
            Some(Token::Position) => {
                let (whole, index) = (self.parent().owner_before(frame), self.facts.text[range.clone()].parse().ok());
                frame.own_value = whole.zip(index).and_then(|(whole, index)| self.unit(frame).part(whole, index));
                Class::Number
            }
            Some(Token::Keyword) => Class::Keyword,
            Some(Token::Number) => Class::Number,
            Some(Token::Comment) => Class::Comment,
            None if node.child_count() > 0 => return true,
            None if frame.was_in_string => return false,
            None if node.is_error() => {
                for word in crate::words::identifiers(self.facts.text.get(range.clone()).unwrap_or_default()) {
                    self.name(range.start + word.start..range.start + word.end, true, frame);
                }
                return false;
            }
            None if !node.is_named() && node.kind().contains(char::is_alphabetic) => Class::Keyword,
            None => return false,
        };
        if let Some(text) =
            self.facts.text.get(range.clone()).filter(|_| frame.own_value.is_none() && frame.value.is_none())
        {
            let unit = self.unit(frame);
            let primitive =
                |unit: &mut UnitBuilder| (class == Class::Keyword && node.is_named()).then(|| unit.primitive(text))?;
            frame.own_value = builtin(text, class).map(|own| unit.push(Term::Builtin(own))).or_else(|| primitive(unit));
        }
        self.marker.mark(self.facts, range, class);
        false
    }

    fn unit(&mut self, frame: &Frame) -> &mut UnitBuilder {
        &mut self.walked.units[frame.unit].0
    }

    /// A unit's `this` is that of its own function, so it is unknown in a class that lies within one.
    fn this(&mut self, frame: &Frame) -> TermId {
        let scopes = &self.walked.scopes;
        let class = scopes.outward(frame.scope).find(|&scope| scopes.get(scope).kind == ScopeKind::Container);
        let is_known = class.is_some_and(|class| !scopes.get(class).is_local);
        let unit = self.unit(frame);
        let pointer = unit.push(if is_known { Term::This } else { Term::Unknown });
        unit.push(Term::Dereference(pointer))
    }

    fn lookup(&mut self, role: NameRole, frame: &Frame) -> Option<Lookup> {
        let before = self.parent().owner_before(frame);
        let owner = match role {
            NameRole::Identifier | NameRole::Free | NameRole::Shorthand => return None,
            NameRole::Macro => return Some(Lookup::Initializer),
            NameRole::Field => frame.expected,
            NameRole::Global => return Some(Lookup::Global),
            NameRole::Tag => return Some(Lookup::Tag),
            NameRole::Own => Some(self.this(frame)),
            NameRole::Key => None,
            NameRole::Member | NameRole::Private | NameRole::Scoped => before.or(frame.expected),
        };
        let owner = owner.unwrap_or_else(|| self.unit(frame).push(Term::Unknown));
        Some(match role {
            NameRole::Scoped => Lookup::Scope(owner),
            NameRole::Private => Lookup::Arrow(owner),
            _ => Lookup::Dot(owner),
        })
    }

    fn name(&mut self, range: Range<usize>, may_be_local: bool, frame: &Frame) -> Option<TermId> {
        self.name_and_field(range, may_be_local, None, frame)
    }

    /// With `field`, the occurrence has a second meaning, which is looked up in that way.
    fn name_and_field(
        &mut self,
        range: Range<usize>,
        may_be_local: bool,
        field: Option<Lookup>,
        frame: &Frame,
    ) -> Option<TermId> {
        let name = self.marker.name(self.facts, range)?;
        let term = self.unit(frame).push_name(name, frame.lookup.unwrap_or(Lookup::Plain));
        let expected = field.map(|field| self.unit(frame).push_name(name, field)).or(frame.expected);
        self.walked.occurrences.push(Occurrence { scope: frame.scope, may_be_local });
        if let Some((declaration, notes)) = frame.declares {
            let scope = self.outer_scopes[declaration].unwrap_or(frame.scope);
            let name = Some((name, term));
            let (unit, branch_end) = (frame.unit, frame.branch_end);
            self.walked.introduced.push(Introduced { declaration, name, unit, scope, notes, expected, branch_end });
        }
        Some(term)
    }

    fn leave(&mut self, node: Node) {
        let mut frame = self.frames.pop().expect("each node has a frame");
        let notes = frame.notes;
        if matches!(notes.token, Some(Token::String | Token::Code | Token::Path)) {
            self.marker.switch(self.facts, node.end_byte(), frame.was_in_string);
        }
        let value = frame.finish(&mut self.walked.units[frame.unit].0);
        if let (Some(function), Some(returned)) = (notes.holds, frame.returned) {
            self.walked.returned.insert(function, (frame.unit, returned));
        }
        if let Some(function) = self.frames.get_mut(frame.function).filter(|own| own.unit == frame.unit) {
            function.note_result(notes, value, &self.walked.units[frame.unit].0);
        }
        if let Some(value) = value {
            if notes.has(Trait::Wanted) {
                self.walked.terms.insert(node.id(), (frame.unit, value));
            }
            if let Some(name) = self.unit(&frame).name_mut(value).filter(|_| notes.has(Trait::Written)) {
                name.is_written = true;
            }
        }
        let is_operand = (node.is_named() || value.is_some()) && !node.is_extra();
        self.is_joined = notes.has(Trait::Joins) && !node.is_named();
        if let Some(parent) = self.frames.last_mut().filter(|parent| is_operand && parent.unit == frame.unit) {
            parent.take(frame, value, &mut self.walked.units[parent.unit].0);
        }
    }
}
