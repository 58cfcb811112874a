//! Turns what the walk found into symbols and locals, and binds each use of a local.

use rustc_hash::FxHashMap;

use super::bindings::{Meaning, ScopeId, ScopeKind, Scopes};
use super::captures::{Bind, Captured, Declaration, Define, NameRole, NodeId, Notes, Token, Trait};
use super::walk::{Introduced, Walked};
use crate::facts::{FactsBuilder, Flags, Form, Kind, Local, Lookup, NameId, NewSymbol, Role, SymbolId, Term, TermId};

enum Typing {
    /// A symbol, its declaration, and the unit and term of its type if a pattern gives that.
    Symbol(SymbolId, usize, Option<(usize, TermId)>),
    /// A function, and the unit, term and notes of its next parameter.
    Parameter(SymbolId, usize, TermId, Notes),
}

struct Declarer<'d, 'a> {
    facts: &'d mut FactsBuilder<'a>,
    declarations: &'d [Declaration],
    walked: Walked<'a>,
    has_overloads: bool,
    /// For each definition, its symbol.
    symbols: Vec<Option<SymbolId>>,
    /// The nameless definitions with their scopes. One becomes a symbol only when it gets a member.
    nameless: FxHashMap<usize, ScopeId>,
    /// The packages with the offsets at which they start.
    packages: Vec<(usize, SymbolId)>,
    children: FxHashMap<(Option<SymbolId>, &'a str), SymbolId>,
    /// What the outline is told once every name is bound, since a type may be that of a local.
    typing: Vec<Typing>,
    /// The last declaration that was added as a parameter. A pattern has several names.
    last_parameter: Option<usize>,
}

pub(super) fn declare<'a>(
    facts: &mut FactsBuilder<'a>,
    captured: &Captured,
    mut walked: Walked<'a>,
    has_overloads: bool,
) {
    let declarations = &captured.declarations[..];
    let mut introduced = std::mem::take(&mut walked.introduced);
    // A parent comes before its children even if its name does not.
    introduced.sort_by_key(|name| declarations[name.declaration].extent.start);
    let is_addition = |name: &&Introduced| {
        matches!(declarations[name.declaration].define, Some(Define::Attribute | Define::Extension))
    };
    let mut declarer = Declarer {
        facts,
        declarations,
        walked,
        has_overloads,
        symbols: vec![None; declarations.len()],
        nameless: FxHashMap::default(),
        packages: Vec::new(),
        children: FxHashMap::default(),
        typing: Vec::new(),
        last_parameter: None,
    };
    for new in &introduced {
        match (is_addition(&new), new.name.zip(declarations[new.declaration].bind)) {
            (false, _) => declarer.introduce(new),
            // A parameter that makes a member too.
            (true, Some(((name, _), bind))) => _ = declarer.bind(new, name, bind),
            (true, None) => {}
        }
    }
    declarer.bind_uses();
    introduced.iter().filter(is_addition).for_each(|name| declarer.introduce(name));
    declarer.add_types();
    for module in captured.modules.iter().filter(|module| !module.is_empty()) {
        declarer.facts.add_include(module.clone(), false, None);
    }
    declarer.finish();
}

impl Declarer<'_, '_> {
    fn introduce(&mut self, new: &Introduced) {
        let declaration = &self.declarations[new.declaration];
        let Some((name, term)) = new.name else {
            if declaration.define == Some(Define::Symbol(Kind::UsingNamespace)) {
                self.add_nameless(new, Kind::UsingNamespace, None);
            } else {
                self.nameless.insert(new.declaration, new.scope);
            }
            return;
        };
        let is_declared = match (declaration.define, declaration.bind) {
            (Some(define), _) => self.define(new, name, define),
            (None, Some(Bind::Narrowed)) => self.narrow(new, name),
            (None, Some(bind)) => self.bind(new, name, bind),
            (None, None) => false,
        };
        // A method in a literal is also the field that its context expects.
        let is_field = new.notes.token == Some(Token::Name(NameRole::Field)) && new.expected.is_some();
        if is_declared && !is_field {
            self.walked.units[new.unit].0.forget(term);
        }
    }

    fn add_nameless(&mut self, new: &Introduced, kind: Kind, qualifier: Option<TermId>) {
        let start = self.declarations[new.declaration].extent.start;
        let nameless = NewSymbol::new("", kind, start as u32, self.parent(new.scope, start));
        let symbol = self.facts.add_outlined(NewSymbol { qualifier, role: Role::Declaration, ..nameless });
        self.typing.push(Typing::Symbol(symbol, new.declaration, None));
    }

    /// The symbol that what stands at `offset` in `scope` belongs to.
    fn parent(&mut self, scope: ScopeId, offset: usize) -> Option<SymbolId> {
        let Some(owner) = self.walked.scopes.get(scope).owner else {
            return self.packages[..self.packages.partition_point(|package| package.0 <= offset)].last().map(|p| p.1);
        };
        let declaration = &self.declarations[owner];
        if let (Some(outer), Some(Define::Symbol(kind))) = (self.nameless.remove(&owner), declaration.define) {
            let nameless = NewSymbol::new("", kind, declaration.extent.start as u32, self.parent(outer, offset));
            let symbol = *self.symbols[owner].insert(self.facts.add_outlined(nameless));
            self.typing.push(Typing::Symbol(symbol, owner, None));
        }
        self.symbols[owner]
    }

    fn outline_term(&mut self, node: Option<NodeId>) -> Option<TermId> {
        let &(unit, term) = self.walked.terms.get(&node?)?;
        Some(self.facts.outline_term_without_locals(term, &self.walked.units[unit].0))
    }

    /// The term in `unit` of what a declaration says that it is: its type, its value, or an element of something.
    fn stated_type(&mut self, declaration: usize, unit: usize) -> Option<TermId> {
        let declaration = &self.declarations[declaration];
        let term =
            |node: Option<NodeId>| self.walked.terms.get(&node?).filter(|found| found.0 == unit).map(|found| found.1);
        let (stated, iterated) = (term(declaration.ty).or(term(declaration.value)), term(declaration.iterated));
        stated.or_else(|| Some(self.walked.units[unit].0.push(Term::Element(iterated?))))
    }

    fn add_types(&mut self) {
        for (declaration, unit, hole) in std::mem::take(&mut self.walked.holes) {
            let term = match self.declarations[declaration].is_named {
                true => self.stated_type(declaration, unit).map(Term::Copy),
                false => self.symbols[declaration].map(Term::Defined),
            };
            self.walked.units[unit].0.fill(hole, term.unwrap_or(Term::Unknown));
        }
        for typing in std::mem::take(&mut self.typing) {
            let mut copy = |(unit, term): (usize, TermId)| {
                self.facts.outline_term_without_locals(term, &self.walked.units[unit].0)
            };
            match typing {
                Typing::Parameter(function, unit, term, notes) => {
                    let ty = copy((unit, term));
                    self.facts.add_parameter(function, ty, notes.has(Trait::Optional), notes.has(Trait::Variadic));
                }
                Typing::Symbol(symbol, index, given) => {
                    let declaration = &self.declarations[index];
                    let stated = |node: Option<NodeId>| self.walked.terms.get(&node?).copied();
                    let is_function = self.facts.outline().symbol(symbol).kind == Kind::Function;
                    // The value of a function's variable is the function, and not its result.
                    let value = stated(declaration.value).filter(|_| !(is_function && declaration.bind.is_some()));
                    let ty = given.or(stated(declaration.ty)).or(self.walked.returned.get(&index).copied()).or(value);
                    let ty =
                        ty.map(|(unit, term)| self.facts.outline_term_without_locals(term, &self.walked.units[unit].0));
                    let bases = self.outline_terms(&declaration.bases);
                    self.facts.symbol_mut(symbol).ty = ty;
                    self.facts.add_operands(symbol, &bases);
                }
            }
        }
    }

    /// A local that is tested for a type, or assigned again, may be of that type from there on. It stays the same local.
    fn narrow(&mut self, new: &Introduced, name: NameId) -> bool {
        let (text, end) = (self.facts.name_text(name), self.declarations[new.declaration].extent.end);
        let is_test = self.declarations[new.declaration].bind == Some(Bind::Narrowed);
        let known = self.walked.scopes.local(new.scope, text, self.facts.name_offset(name) as usize);
        let stated =
            if new.notes.has(Trait::Pattern) { new.expected } else { self.stated_type(new.declaration, new.unit) };
        let (Some(known), Some(stated)) = (known, stated) else { return false };
        let unit = &mut self.walked.units[new.unit].0;
        let Local { name, kind, ty } = *unit.local(known);
        let after_branch = is_test.then_some((new.branch_end, [ty, stated])).filter(|_| new.branch_end > end);
        for (from, choices) in [(end, [stated, ty])].into_iter().chain(after_branch) {
            let ty = unit.compound(Form::Union, &choices);
            let scope = if is_test { new.scope } else { self.walked.scopes.function_of(new.scope) };
            self.walked.scopes.bind(scope, text, from, Meaning::Local(unit.declare(Local { name, kind, ty }, 0..0)));
        }
        false
    }

    fn outline_terms(&mut self, nodes: &[NodeId]) -> Vec<TermId> {
        nodes.iter().filter_map(|&node| self.outline_term(Some(node))).collect()
    }

    /// Says whether the name is declared here, rather than used.
    fn define(&mut self, new: &Introduced, name: NameId, define: Define) -> bool {
        let declaration = &self.declarations[new.declaration];
        let (text, start) = (self.facts.name_text(name), declaration.extent.start);
        let mut parent = if define == Define::Package { None } else { self.parent(new.scope, start) };
        let kind = match define {
            Define::Symbol(kind) => kind,
            Define::Signature | Define::Constructor => Kind::Function,
            Define::Package => Kind::Namespace,
            Define::Embedded => Kind::Member,
            Define::Attribute => {
                let outline = self.facts.outline();
                let mut outward = std::iter::successors(parent, |&symbol| outline.symbol(symbol).parent);
                parent = outward.find(|&symbol| outline.symbol(symbol).kind.is_class());
                if parent.is_none() || self.children.contains_key(&(parent, text)) {
                    return false;
                }
                Kind::Member
            }
            Define::Extension => {
                if let Some(&extended) = self.children.get(&(parent, text)) {
                    let bases = self.outline_terms(&declaration.bases);
                    self.facts.add_operands(extended, &bases);
                    self.facts.symbol_mut(extended).flags.set(Flags::DEFAULT, new.notes.has(Trait::Default));
                } else if !declaration.bases.is_empty() {
                    // The type is declared elsewhere, so a symbol with no name records its new base.
                    let extended =
                        new.name.map(|(_, term)| self.facts.outline_term(term, &self.walked.units[new.unit].0));
                    self.add_nameless(new, Kind::Using, extended);
                }
                return false;
            }
        };
        if kind == Kind::Namespace {
            // In `a.b.c`, each name lies in the one before.
            parent = self.symbols[new.declaration].or(parent);
        }
        let symbol = self.add_symbol(new, name, kind, parent);
        self.symbols[new.declaration] = Some(symbol);
        self.packages.extend((define == Define::Package).then_some((start, symbol)));
        if kind == Kind::Function && define != Define::Signature {
            self.facts.add_scope(text, self.facts.name_offset(name), declaration.extent.end as u32 - 1);
        }
        let scope = self.walked.scopes.get(new.scope);
        let is_member = scope.kind == ScopeKind::Container;
        // A local class has no unit of its own, so its methods find its fields as they find locals.
        let bind = if is_member {
            (self.has_overloads && kind == Kind::Member).then_some(Bind::Block)
        } else {
            declaration.bind
        };
        if let Some(bind) = bind.filter(|_| scope.is_local) {
            let (target, from) = self.visibility(new, bind);
            // A call of a local function, or a use of a local class, is typed as any other is.
            let ty = match kind {
                Kind::Member | Kind::Variable => self.type_of_binding(new, target),
                _ => self.walked.units[new.unit].0.push(Term::Defined(symbol)),
            };
            self.add_local(new, name, (Kind::Local, ty), target, from);
        }
        !kind.is_import() && kind != Kind::NamespaceAlias && define != Define::Embedded
    }

    fn add_symbol(&mut self, new: &Introduced, name: NameId, kind: Kind, parent: Option<SymbolId>) -> SymbolId {
        let declaration = &self.declarations[new.declaration];
        let mut symbol = self.facts.named(name, kind, parent);
        symbol.qualifier = self.outline_term(declaration.qualifier);
        symbol.occurrence.take_if(|_| declaration.define == Some(Define::Embedded));
        for (flag, notes) in [
            (Flags::STATIC, Trait::Static),
            (Flags::GETTER, Trait::Getter),
            (Flags::EXTENSION, Trait::Extends),
            (Flags::DEFAULT, Trait::Default),
            (Flags::PARTIAL, Trait::Partial),
            (Flags::PRIVATE, Trait::Hidden),
        ] {
            symbol.flags.set(flag, new.notes.has(notes));
        }
        symbol.flags.set(Flags::ASSIGNED, declaration.define == Some(Define::Attribute));
        let is_import = kind.is_import() || kind == Kind::NamespaceAlias;
        if is_import {
            symbol.occurrence = None;
            symbol.qualifier = declaration.module.clone().map(|module| self.facts.outline_name(module));
        }
        if is_import || declaration.define == Some(Define::Signature) {
            symbol.role = Role::Declaration;
        }
        let is_constructor = declaration.define == Some(Define::Constructor);
        let is_member = parent.is_some_and(|parent| self.facts.outline().symbol(parent).kind.is_class());
        let is_method = kind == Kind::Function && (is_member || symbol.qualifier.is_some());
        symbol.flags.set(Flags::CONSTRUCTOR, is_constructor);
        symbol.flags.set(Flags::VIRTUAL, is_method && !is_constructor);
        // Where a name has one function, no number of arguments may rule it out.
        symbol.flags.set(Flags::VARIADIC, kind == Kind::Function && !self.has_overloads);
        let id = self.facts.add_outlined(symbol);
        let unit = &mut self.walked.units[new.unit].0;
        let given =
            new.notes.has(Trait::Pattern).then(|| (new.unit, new.expected.unwrap_or_else(|| unit.push(Term::Unknown))));
        self.typing.push(Typing::Symbol(id, new.declaration, given.filter(|_| kind != Kind::Namespace)));
        self.children.entry((parent, self.facts.name_text(name))).or_insert(id);
        id
    }

    /// The scope in which a local is visible, and the offset from which it is.
    fn visibility(&self, new: &Introduced, bind: Bind) -> (ScopeId, usize) {
        let extent = &self.declarations[new.declaration].extent;
        let occurrence = new.name.map(|(name, _)| &self.walked.occurrences[name as usize]);
        match bind {
            Bind::After | Bind::AfterOnce => (new.scope, extent.end),
            Bind::Assigned => (new.scope, extent.start),
            Bind::Block => (new.scope, 0),
            Bind::Inner => (occurrence.map_or(new.scope, |occurrence| occurrence.scope), 0),
            // A default in a pattern sees the names before it.
            Bind::Argument if new.notes.has(Trait::Pattern) => {
                (self.walked.scopes.function_of(new.scope), extent.start)
            }
            Bind::Argument => (self.walked.scopes.function_of(new.scope), extent.end),
            Bind::Function | Bind::Outer | Bind::Top | Bind::Narrowed => (self.walked.scopes.function_of(new.scope), 0),
            Bind::Global => (Scopes::FILE, 0),
        }
    }

    /// Says whether the name is declared here, rather than assigned again.
    fn bind(&mut self, new: &Introduced, name: NameId, bind: Bind) -> bool {
        let (text, offset) = (self.facts.name_text(name), self.facts.name_offset(name) as usize);
        let (scope, from) = self.visibility(new, bind);
        let ty = self.type_of_binding(new, scope);
        let is_parameter = bind == Bind::Argument && self.is_own_scope(scope) && !new.notes.has(Trait::Receiver);
        if is_parameter
            && self.last_parameter.replace(new.declaration) != Some(new.declaration)
            && let Some(function) = self.parent(scope, offset)
            && self.facts.outline().symbol(function).kind == Kind::Function
        {
            let whole = self.stated_type(new.declaration, new.unit).unwrap_or(ty);
            self.typing.push(Typing::Parameter(function, new.unit, whole, new.notes));
        }
        // A parameter that takes the rest of the arguments is written with the type of one.
        let ty = if new.notes.has(Trait::Variadic) && new.notes.has(Trait::Element) {
            self.walked.units[new.unit].0.compound(Form::List, &[ty])
        } else {
            ty
        };
        let scopes = &mut self.walked.scopes;
        if let Bind::Outer | Bind::Top = bind {
            scopes.bind(scope, text, from, if bind == Bind::Outer { Meaning::Outer } else { Meaning::Symbol });
            return false;
        }
        let is_known = match bind {
            Bind::After | Bind::Argument => false,
            Bind::Assigned | Bind::Global => {
                scopes.local(new.scope, text, offset).is_some() || scopes.holds(scope, text)
            }
            _ => scopes.holds(scope, text),
        };
        if is_known || text == "_" {
            let target = new.name.and_then(|(_, term)| self.walked.units[new.unit].0.name_mut(term));
            target.into_iter().for_each(|target| target.is_written = true);
            return bind == Bind::Function && self.narrow(new, name);
        }
        let parent = self.parent(scope, offset);
        if self.walked.scopes.get(scope).kind == ScopeKind::Container {
            let is_member = parent.is_some_and(|parent| self.facts.outline().symbol(parent).kind != Kind::Namespace);
            self.add_symbol(new, name, if is_member { Kind::Member } else { Kind::Variable }, parent);
            if self.walked.scopes.get(scope).is_local && self.has_overloads {
                self.add_local(new, name, (Kind::Local, ty), scope, 0);
            } else {
                // It is only noted, so that the next assignment is known for one.
                self.walked.scopes.bind(scope, text, 0, Meaning::Outer);
            }
            return true;
        }
        let kind = if bind == Bind::Argument { Kind::Argument } else { Kind::Local };
        self.facts.classify(name, kind, Role::Definition);
        self.add_local(new, name, (kind, ty), scope, from);
        true
    }

    /// Whether a definition opened the scope itself, rather than a closure within it.
    fn is_own_scope(&self, scope: ScopeId) -> bool {
        let scope = self.walked.scopes.get(scope);
        scope.parent.is_some_and(|outer| self.walked.scopes.get(outer).owner != scope.owner)
    }

    fn type_of_binding(&mut self, new: &Introduced, scope: ScopeId) -> TermId {
        let stated = if new.notes.has(Trait::Pattern) { None } else { self.stated_type(new.declaration, new.unit) };
        let scopes = &self.walked.scopes;
        let is_receiver =
            new.notes.has(Trait::Receiver) && scopes.get(scope).parent.is_some_and(|class| !scopes.get(class).is_local);
        let unit = &mut self.walked.units[new.unit].0;
        match stated.or(new.expected) {
            Some(known) => known,
            None if is_receiver => {
                let this = unit.push(Term::This);
                unit.push(Term::Dereference(this))
            }
            None => unit.push(Term::Unknown),
        }
    }

    fn add_local(&mut self, new: &Introduced, name: NameId, (kind, ty): (Kind, TermId), scope: ScopeId, from: usize) {
        let number = self.walked.units[new.unit].0.declare(Local { name, kind, ty }, 0..0);
        self.walked.scopes.bind(scope, self.facts.name_text(name), from, Meaning::Local(number));
    }

    fn bind_uses(&mut self) {
        for (unit, _) in &mut self.walked.units {
            for name in unit.names_mut().filter(|name| name.lookup == Lookup::Plain) {
                let occurrence = &self.walked.occurrences[name.name as usize];
                let (text, offset) = (self.facts.name_text(name.name), self.facts.name_offset(name.name) as usize);
                let local = occurrence.may_be_local.then(|| self.walked.scopes.local(occurrence.scope, text, offset));
                name.lookup = local.flatten().map_or(Lookup::Plain, Lookup::Local);
            }
        }
    }

    fn finish(self) {
        for (unit, owner) in self.walked.units {
            let scope = owner.map_or(self.packages.last().map(|package| package.1), |owner| self.symbols[owner]);
            self.facts.add_unit(unit, scope);
        }
    }
}
