//! Walks a syntax tree once, without recursion: marks its tokens, and builds its terms and scopes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::bindings::{ScopeId, ScopeKind, Scopes};
use super::captures::{Captured, Define, NameRole, NodeId, Notes, Token, Trait, unquoted};
use super::marker::{Marker, builtin, placeholders};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, NameId, Shortfall, Term, TermId, UnitBuilder};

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
}

pub(super) struct Walked<'a> {
    pub(super) scopes: Scopes<'a>,
    /// Each with the definition that it is for.
    pub(super) units: Vec<(UnitBuilder, Option<usize>)>,
    pub(super) occurrences: Vec<Occurrence>,
    pub(super) introduced: Vec<Introduced>,
    /// The unit and term of each node that a declaration refers to.
    pub(super) terms: FxHashMap<NodeId, (usize, TermId)>,
}

/// A node that has been entered and not yet left.
#[derive(Default)]
struct Frame {
    notes: Notes,
    unit: usize,
    scope: ScopeId,
    /// Whether this node opened the scope of a function.
    is_function: bool,
    /// The declaration that the names in it belong to.
    declares: Option<(usize, Notes)>,
    /// How the first name in it is looked up, if not by itself.
    lookup: Option<Lookup>,
    /// What its children come to so far.
    value: Option<TermId>,
    has_operand: bool,
    /// Whether `value` is also its own.
    is_chain: bool,
    /// Whether a declaration refers to `value`, so that a call must not take its place.
    is_wanted: bool,
    arguments: Vec<TermId>,
    was_in_string: bool,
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
        let mut frame = Frame { notes, unit: parent.unit, scope: parent.scope, was_in_string, ..Frame::default() };
        frame.lookup = parent.lookup.filter(|_| !parent.has_operand);
        frame.declares = parent.declares.filter(|_| parent.notes.has(Trait::Pattern) && !notes.has(Trait::Use));
        if let Some(declaration) = notes.names {
            let only_binds = self.captured.declarations[declaration].define.is_none();
            frame.declares = Some((declaration, notes)).filter(|_| !(only_binds && notes.has(Trait::Use)));
        }
        self.open_scope(&mut frame);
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
        let owner = notes.holds.filter(|_| kind.is_some());
        if let Some(index) = owner {
            self.outer_scopes[index] = Some(frame.scope);
            if !self.captured.declarations[index].is_named {
                let (unit, scope) = (frame.unit, frame.scope);
                self.walked.introduced.push(Introduced { declaration: index, name: None, unit, scope, notes });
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
            Some(Some(scope)) => frame.scope = scope,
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
                frame.value = self.name(range, role == NameRole::Identifier, frame);
                return false;
            }
            Some(token @ (Token::String | Token::Code)) => {
                self.marker.switch(self.facts, range.start, token == Token::String);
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
        if let Some(builtin) = self.facts.text.get(range.clone()).and_then(|text| builtin(text, class)) {
            (frame.value, frame.is_chain) = (Some(self.unit(frame).push(Term::Builtin(builtin))), true);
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
        let parent = self.parent();
        let before = parent.value.filter(|_| parent.unit == frame.unit);
        let owner = match role {
            NameRole::Identifier | NameRole::Free => return None,
            NameRole::Global => return Some(Lookup::Global),
            NameRole::Tag => return Some(Lookup::Tag),
            NameRole::Own => Some(self.this(frame)),
            NameRole::Key => None,
            NameRole::Member | NameRole::Scoped => before,
        };
        let owner = owner.unwrap_or_else(|| self.unit(frame).push(Term::Unknown));
        Some(if role == NameRole::Scoped { Lookup::Scope(owner) } else { Lookup::Dot(owner) })
    }

    fn name(&mut self, range: Range<usize>, may_be_local: bool, frame: &Frame) -> Option<TermId> {
        let name = self.marker.name(self.facts, range)?;
        let term = self.unit(frame).push_name(name, frame.lookup.unwrap_or(Lookup::Plain));
        self.walked.occurrences.push(Occurrence { scope: frame.scope, may_be_local });
        if let Some((declaration, notes)) = frame.declares {
            let scope = self.outer_scopes[declaration].unwrap_or(frame.scope);
            let name = Some((name, term));
            self.walked.introduced.push(Introduced { declaration, name, unit: frame.unit, scope, notes });
        }
        Some(term)
    }

    fn leave(&mut self, node: Node) {
        let frame = self.frames.pop().expect("each node has a frame");
        let notes = frame.notes;
        if matches!(notes.token, Some(Token::String | Token::Code | Token::Path)) {
            self.marker.switch(self.facts, node.end_byte(), frame.was_in_string);
        }
        let value = frame.value.filter(|_| frame.is_chain || notes.has(Trait::Through));
        if let Some(value) = value {
            if notes.has(Trait::Wanted) {
                self.walked.terms.insert(node.id(), (frame.unit, value));
            }
            if let Some(name) = self.unit(&frame).name_mut(value).filter(|_| notes.has(Trait::Written)) {
                name.is_written = true;
            }
        }
        let is_operand = (node.is_named() || value.is_some()) && !node.is_extra() && !notes.has(Trait::Aside);
        self.is_joined = notes.has(Trait::Joins);
        if let Some(parent) = self.frames.last_mut().filter(|parent| is_operand && parent.unit == frame.unit) {
            parent.take(frame, value, &mut self.walked.units[parent.unit].0);
        }
    }
}

impl Frame {
    /// Folds in a child: a member or a call goes on from what came before, and any other child starts the value.
    fn take(&mut self, child: Frame, value: Option<TermId>, unit: &mut UnitBuilder) {
        if self.notes.has(Trait::Arguments) {
            self.arguments.push(value.unwrap_or_else(|| unit.push(Term::Unknown)));
        } else if child.notes.has(Trait::Arguments) {
            self.is_chain = true;
            self.value = self.value.map(|callee| match unit.term(callee) {
                Term::Name(name) if name.arguments.is_none() && !self.is_wanted => {
                    unit.call(callee, child.arguments.into())
                }
                _ => unit.push(Term::Call(callee)),
            });
        } else if matches!(child.notes.token, Some(Token::Name(NameRole::Member | NameRole::Scoped))) {
            (self.value, self.is_chain, self.is_wanted) = (value, true, false);
        } else if !self.has_operand {
            (self.value, self.is_wanted) = (value, child.notes.has(Trait::Wanted));
        }
        self.has_operand = true;
    }
}
