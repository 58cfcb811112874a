//! Gathers the declarations and definitions that are one entity.

use std::cmp::Reverse;

use refscope_store::Declared;
use refscope_syntax::{Flags, Kind, Outline, Role, Term, TermId};

use super::context::Context;
use super::meaning::Target;
use super::outline::{SymbolRef, join, last_name};
use super::types::Shape;
use crate::{Entity, Location};

/// The most files read for one qualified name, visible and nearest first. A name such as `main` is in very many.
const FILES_CONSIDERED: usize = 64;

/// A function's parameter types, spelt without scope qualifiers or top-level `const`, and whether it is `const`.
pub(crate) fn signature(function: &SymbolRef) -> (Vec<String>, bool) {
    let outline = function.source.outline();
    let parameter = |&term: &TermId| match outline.terms[term as usize] {
        Term::Const(copied) => spell(outline, copied),
        _ => spell(outline, term),
    };
    (function.operands.iter().map(parameter).collect(), function.has(Flags::CONST))
}

fn spell(outline: &Outline, term: TermId) -> String {
    match &outline.terms[term as usize] {
        Term::Name(name) => {
            let arguments: Vec<String> = name.template_arguments.iter().map(|&term| spell(outline, term)).collect();
            format!("{}<{}>", outline.name(name.name), arguments.join(","))
        }
        Term::Builtin(builtin) => format!("{builtin:?}"),
        Term::Pointer(inner) | Term::Array(inner) => spell(outline, *inner) + "*",
        Term::Reference(inner) => spell(outline, *inner) + "&",
        Term::RvalueReference(inner) => spell(outline, *inner) + "&&",
        Term::Const(inner) => spell(outline, *inner) + " const",
        other => match (other.primitive(), other.form()) {
            (Some(name), _) => name.to_owned(),
            (_, Some(form)) => {
                let items: Vec<String> =
                    other.items(&outline.terms).into_iter().map(|item| spell(outline, item)).collect();
                format!("{form:?}<{}>", items.join(","))
            }
            _ => "?".to_owned(),
        },
    }
}

/// The function of the same arity and constness whose parameter types differ least in spelling from `function`'s. An
/// exact match is too strict, because one declaration may use an alias.
pub(crate) fn most_alike(function: &SymbolRef, others: impl IntoIterator<Item = SymbolRef>) -> Option<SymbolRef> {
    let (parameters, is_const) = signature(function);
    let differences =
        |other: &SymbolRef| signature(other).0.iter().zip(&parameters).filter(|pair| pair.0 != pair.1).count();
    let is_comparable =
        |other: &SymbolRef| other.operands.len() == parameters.len() && other.has(Flags::CONST) == is_const;
    others.into_iter().filter(|other| other.kind == function.kind && is_comparable(other)).min_by_key(differences)
}

impl Entity {
    /// One declaration, without a look for the others.
    pub(crate) fn alone(symbol: &SymbolRef) -> Self {
        let (name, qualified_name) = (symbol.name().to_owned(), symbol.written_name());
        Self { name, qualified_name, kind: symbol.kind, locations: vec![location(symbol)] }
    }
}

fn location(symbol: &SymbolRef) -> Location {
    Location { role: symbol.role, place: symbol.place() }
}

impl Context<'_> {
    /// Completes a target to an entity, by gathering all its declarations and definitions.
    pub(crate) fn entity(&self, target: &Target) -> Entity {
        let symbol = match target {
            Target::Symbol(found) => &found.symbol,
            Target::Synthesised(entity) => return entity.clone(),
        };
        self.budget.reset();
        let mut family = self.rules.redeclarations(self, symbol);
        let nearness = |other: &SymbolRef| Reverse(self.facts.nearness(other.source.slot, self.file.source.slot));
        family.sort_by_cached_key(|other| (other.role, other != symbol, nearness(other), other.place()));
        family.dedup();
        let unqualified = family.iter().find(|other| other.qualifier.is_none()).unwrap_or(symbol);
        let twins = self.in_specializations(unqualified);
        Entity {
            name: symbol.name().to_owned(),
            qualified_name: match self.owner(unqualified) {
                Shape::Class(class) if unqualified.qualifier.is_some() => {
                    join(&class.symbol.written_name(), symbol.name())
                }
                _ => unqualified.written_name(),
            },
            kind: unqualified.kind,
            locations: family.iter().chain(&twins).map(location).collect(),
        }
    }

    /// The same member in the specialisations of its class. They are listed too, as it can take a compiler to tell
    /// which one applies.
    fn in_specializations(&self, member: &SymbolRef) -> Vec<SymbolRef> {
        const MOST_SPECIALIZATIONS: usize = 2;
        let specializations = member.container().map(|class| self.specializations(&class)).unwrap_or_default();
        let twin = |class: &SymbolRef| {
            most_alike(member, class.source.named(member.name()).filter(|m| m.parent == Some(class.id)))
        };
        if specializations.len() > MOST_SPECIALIZATIONS {
            Vec::new()
        } else {
            specializations.iter().filter_map(twin).collect()
        }
    }

    /// The functions, or the variables, with the same name and the same class or namespace as `symbol`, in any file.
    pub(crate) fn overload_set(&self, symbol: &SymbolRef) -> Vec<SymbolRef> {
        let (name, owner) = (symbol.name(), self.owner(symbol));
        let scope = match &owner {
            Shape::Class(class) => class.symbol.written_name(),
            Shape::Namespace(namespace) => namespace.to_string(),
            _ => symbol.written_scopes().join("::"),
        };
        let home = match &owner {
            Shape::Class(class) => &class.symbol,
            _ => symbol,
        };
        let mut files = (*self.facts.shared_declaring(Declared::Member(name, last_name(&scope)))).clone();
        if home.is_internal() && self.facts.is_translation_unit(home.source.slot) {
            files &= &*self.file.visible | roaring::RoaringBitmap::from([home.source.slot]);
        }
        let slots: Vec<_> = self.seen_first(&files, symbol.source.slot).take(FILES_CONSIDERED).collect();
        let has_owner = |other: &SymbolRef| {
            if other.qualifier.is_none() {
                return match &owner {
                    Shape::Class(class) => other.container().is_some_and(|container| container == class.symbol),
                    _ => other.namespace().map_or_else(|| other.written_scopes().join("::"), str::to_owned) == scope,
                };
            }
            // Its qualifier must be resolved in the context of its own file.
            match (Context::new(self.facts, other.source.slot).owner(other), &owner) {
                (Shape::Class(theirs), Shape::Class(ours)) => theirs.symbol == ours.symbol,
                (Shape::Namespace(theirs), Shape::Namespace(ours)) => theirs == *ours,
                _ => scope.ends_with(&other.written_scopes().join("::")),
            }
        };
        let belongs = |other: &SymbolRef| {
            let is_private = |own: &SymbolRef| own.is_internal() && own.namespace().is_some();
            let is_reachable = other.source.slot == symbol.source.slot || !(is_private(other) || is_private(symbol));
            let is_of_sort = match symbol.kind {
                Kind::Function => {
                    other.kind == Kind::Function
                        && other.has(Flags::SPECIALIZATION) == symbol.has(Flags::SPECIALIZATION)
                }
                _ => matches!(other.kind, Kind::Variable | Kind::Member),
            };
            is_of_sort
                && is_reachable
                && self.facts.are_related(other.source.slot, symbol.source.slot)
                && has_owner(other)
        };
        let sources = self.facts.sources(&slots);
        let written = sources.iter().flat_map(|source| source.named(name)).filter(|own| !own.is_made());
        let mut set: Vec<SymbolRef> = written.filter(belongs).collect();
        let mut made = self.source_of_members(home).made(name);
        made.extend(sources.iter().chain([&symbol.source]).flat_map(|source| source.made(name)));
        if matches!(owner, Shape::Namespace(_)) && !set.iter().chain(&made).any(SymbolRef::is_definition) {
            made.extend(self.rules.made_anywhere(self.facts, name));
        }
        for own in made.into_iter().filter(belongs) {
            set.extend((!set.contains(&own)).then_some(own));
        }
        set
    }

    /// Every overload of a function, each once.
    pub(crate) fn overloads(&self, function: &SymbolRef) -> Vec<Entity> {
        self.budget.reset();
        let mut entities: Vec<Entity> = Vec::new();
        let mut set = self.overload_set(function);
        set.sort_by_key(|other| (other.role == Role::Definition, other.place()));
        for other in set {
            if !entities.iter().any(|known| known.locations.contains(&location(&other))) {
                entities.push(self.entity(&Target::Symbol(other.into())));
            }
        }
        entities
    }
}
