//! Turns what the walk found into symbols and locals, and binds each use of a local.

use rustc_hash::FxHashMap;

use super::bindings::{Meaning, ScopeId, ScopeKind, Scopes};
use super::captures::{Bind, Captured, Declaration, Define, NodeId, Trait};
use super::walk::{Introduced, Walked};
use crate::facts::{FactsBuilder, Flags, Kind, Local, Lookup, NameId, NewSymbol, Role, SymbolId, Term, TermId};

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
    let (additions, introduced): (Vec<_>, Vec<_>) = introduced
        .into_iter()
        .partition(|name| matches!(declarations[name.declaration].define, Some(Define::Attribute | Define::Extension)));
    let mut declarer = Declarer {
        facts,
        declarations,
        walked,
        has_overloads,
        symbols: vec![None; declarations.len()],
        nameless: FxHashMap::default(),
        packages: Vec::new(),
        children: FxHashMap::default(),
    };
    introduced.iter().for_each(|name| declarer.introduce(name));
    declarer.bind_uses();
    additions.iter().for_each(|name| declarer.introduce(name));
    for module in captured.modules.iter().filter(|module| !module.is_empty()) {
        declarer.facts.add_include(module.clone(), false, None);
    }
    declarer.finish();
}

impl Declarer<'_, '_> {
    fn introduce(&mut self, new: &Introduced) {
        let declaration = &self.declarations[new.declaration];
        let Some((name, term)) = new.name else {
            self.nameless.insert(new.declaration, new.scope);
            return;
        };
        let is_declared = match (declaration.define, declaration.bind) {
            (Some(define), _) => self.define(new, name, define),
            (None, Some(bind)) => self.bind(new, name, bind),
            (None, None) => false,
        };
        if is_declared {
            self.walked.units[new.unit].0.forget(term);
        }
    }

    /// The symbol that what stands at `offset` in `scope` belongs to.
    fn parent(&mut self, scope: ScopeId, offset: usize) -> Option<SymbolId> {
        let Some(owner) = self.walked.scopes.get(scope).owner else {
            return self.packages[..self.packages.partition_point(|package| package.0 <= offset)].last().map(|p| p.1);
        };
        let declaration = &self.declarations[owner];
        if let (Some(outer), Some(Define::Symbol(kind))) = (self.nameless.remove(&owner), declaration.define) {
            let nameless = NewSymbol::new("", kind, declaration.extent.start as u32, self.parent(outer, offset));
            let operands = self.outline_terms(&declaration.bases);
            self.symbols[owner] = Some(self.facts.add_outlined(NewSymbol { operands: &operands, ..nameless }));
        }
        self.symbols[owner]
    }

    fn outline_term(&mut self, node: Option<NodeId>) -> Option<TermId> {
        let &(unit, term) = self.walked.terms.get(&node?)?;
        let unit = &self.walked.units[unit].0;
        Some(self.facts.outline_term(unit.type_of_local(term).unwrap_or(term), unit))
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
            self.add_local(new, name, Kind::Local, target, from);
        }
        !kind.is_import() && kind != Kind::NamespaceAlias
    }

    fn add_symbol(&mut self, new: &Introduced, name: NameId, kind: Kind, parent: Option<SymbolId>) -> SymbolId {
        let declaration = &self.declarations[new.declaration];
        let mut symbol = self.facts.named(name, kind, parent);
        let operands = self.outline_terms(&declaration.bases);
        symbol.operands = &operands;
        symbol.qualifier = self.outline_term(declaration.qualifier);
        if !new.notes.has(Trait::Pattern) {
            symbol.ty = self.outline_term(declaration.ty).or_else(|| self.outline_term(declaration.value));
        }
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
            Bind::Function | Bind::Outer | Bind::Top => (self.walked.scopes.function_of(new.scope), 0),
            Bind::Global => (Scopes::FILE, 0),
        }
    }

    /// Says whether the name is declared here, rather than assigned again.
    fn bind(&mut self, new: &Introduced, name: NameId, bind: Bind) -> bool {
        let (text, offset) = (self.facts.name_text(name), self.facts.name_offset(name) as usize);
        let (scope, from) = self.visibility(new, bind);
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
            return false;
        }
        let parent = self.parent(scope, offset);
        if self.walked.scopes.get(scope).kind == ScopeKind::Container {
            let is_member = parent.is_some_and(|parent| self.facts.outline().symbol(parent).kind != Kind::Namespace);
            self.add_symbol(new, name, if is_member { Kind::Member } else { Kind::Variable }, parent);
            if self.walked.scopes.get(scope).is_local && self.has_overloads {
                self.add_local(new, name, Kind::Local, scope, 0);
            } else {
                // It is only noted, so that the next assignment is known for one.
                self.walked.scopes.bind(scope, text, 0, Meaning::Outer);
            }
            return true;
        }
        let kind = if bind == Bind::Argument { Kind::Argument } else { Kind::Local };
        self.facts.classify(name, kind, Role::Definition);
        let ty = self.add_local(new, name, kind, scope, from);
        if let Some(function) =
            parent.filter(|_| kind == Kind::Argument && self.has_overloads && self.is_own_scope(scope))
        {
            let ty = self.facts.outline_term(ty, &self.walked.units[new.unit].0);
            self.facts.add_parameter(function, ty, new.notes.has(Trait::Optional), new.notes.has(Trait::Variadic));
        }
        true
    }

    /// Whether a definition opened the scope itself, rather than a closure within it.
    fn is_own_scope(&self, scope: ScopeId) -> bool {
        let scope = self.walked.scopes.get(scope);
        scope.parent.is_some_and(|outer| self.walked.scopes.get(outer).owner != scope.owner)
    }

    /// Gives its type.
    fn add_local(&mut self, new: &Introduced, name: NameId, kind: Kind, scope: ScopeId, from: usize) -> TermId {
        let declaration = &self.declarations[new.declaration];
        let term = |node: Option<NodeId>| self.walked.terms.get(&node?).filter(|found| found.0 == new.unit);
        let known = term(declaration.ty).or(term(declaration.value)).map(|found| found.1);
        let scopes = &self.walked.scopes;
        let is_receiver =
            new.notes.has(Trait::Receiver) && scopes.get(scope).parent.is_some_and(|class| !scopes.get(class).is_local);
        let unit = &mut self.walked.units[new.unit].0;
        let ty = match known
            .filter(|_| !new.notes.has(Trait::Pattern) && declaration.define != Some(Define::Symbol(Kind::Function)))
        {
            Some(known) => known,
            None if is_receiver => {
                let this = unit.push(Term::This);
                unit.push(Term::Dereference(this))
            }
            None => unit.push(Term::Unknown),
        };
        let number = unit.declare(Local { name, kind, ty }, 0..0);
        self.walked.scopes.bind(scope, self.facts.name_text(name), from, Meaning::Local(number));
        ty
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
