//! Gathers the declarations and definitions that are one entity.

use std::cmp::Reverse;

use refscope_store::Declared;
use refscope_syntax::{Flags, Kind, Language, Outline, Role, Term, TermId};

use super::types::Shape;
use super::{Context, Target};
use crate::resolve::declarations::{Sym, join, last_name};
use crate::resolve::{Entity, Location};

/// Of the files that declare one qualified name, as each program of a tree does `main`, the nearest are read.
const FILES_CONSIDERED: usize = 64;

/// A function's parameter types by their last names, and whether it is `const`.
pub(super) fn signature(function: &Sym) -> (Vec<String>, bool) {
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
        _ => "?".to_owned(),
    }
}

/// The function that differs from `function` in the fewest parameters, as it would by spelling an alias.
pub(super) fn most_alike(function: &Sym, others: impl IntoIterator<Item = Sym>) -> Option<Sym> {
    let (parameters, is_const) = signature(function);
    let differences = |other: &Sym| signature(other).0.iter().zip(&parameters).filter(|pair| pair.0 != pair.1).count();
    let is_comparable = |other: &Sym| other.operands.len() == parameters.len() && other.has(Flags::CONST) == is_const;
    others.into_iter().filter(|other| other.kind == function.kind && is_comparable(other)).min_by_key(differences)
}

/// The definitions of a macro that the arms of one `#if` make.
fn arms_of_macro(definition: &Sym) -> Vec<Sym> {
    let all: Vec<Sym> = definition.source.named(definition.name()).filter(|own| own.kind == Kind::Macro).collect();
    let arms = all.chunk_by(|_, later| later.has(Flags::LATER_ARM)).find(|arms| arms.contains(definition));
    arms.unwrap_or_default().to_vec()
}

fn location(symbol: &Sym) -> Location {
    Location { role: symbol.role, place: symbol.place() }
}

impl Context<'_> {
    pub(in crate::resolve) fn entity(&self, target: &Target) -> Entity {
        let symbol = match target {
            Target::Symbol(found) => &found.symbol,
            Target::Made(entity) => return entity.clone(),
        };
        self.refuel();
        let mut family = match symbol.kind {
            _ if !self.is_c_family() => vec![symbol.clone()],
            Kind::Function | Kind::Variable => self.redeclarations(symbol),
            Kind::Member if symbol.has(Flags::STATIC) => self.redeclarations(symbol),
            Kind::Macro => arms_of_macro(symbol),
            _ if symbol.is_tag() => self.announcements(symbol),
            _ => vec![symbol.clone()],
        };
        let nearness = |other: &Sym| Reverse(self.project.nearness(other.source.slot, self.source.slot));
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

    /// A class's definition, and the forward declarations that this file sees.
    fn announcements(&self, class: &Sym) -> Vec<Sym> {
        let (name, scopes) = (class.name(), class.written_scopes());
        let announces = |other: &Sym| other.is_tag() && !other.is_definition() && other.written_scopes() == scopes;
        let mut family = vec![self.definition(class), class.clone()];
        if !class.has(Flags::SPECIALIZATION) {
            for source in self.visible_sources(Declared::Forward(name, scopes.last().unwrap_or(&""))) {
                family.extend(source.named(name).filter(announces));
            }
        }
        family
    }

    /// The same member in the specialisations of its class: which one applies can take a compiler to say.
    fn in_specializations(&self, member: &Sym) -> Vec<Sym> {
        const MOST_SPECIALIZATIONS: usize = 2;
        let specializations = member.container().map(|class| self.specializations(&class)).unwrap_or_default();
        let twin =
            |class: &Sym| most_alike(member, class.source.named(member.name()).filter(|m| m.parent == Some(class.id)));
        if specializations.len() > MOST_SPECIALIZATIONS {
            Vec::new()
        } else {
            specializations.iter().filter_map(twin).collect()
        }
    }

    fn redeclarations(&self, symbol: &Sym) -> Vec<Sym> {
        let (definitions, declarations): (Vec<Sym>, Vec<Sym>) =
            self.overload_set(symbol).into_iter().partition(Sym::is_definition);
        let is_c = |symbol: &Sym| self.project.view().file(symbol.source.slot).language == Language::C;
        let are_same = |left: &Sym, right: &Sym| {
            let arity = |function: &Sym| function.template_parameters().count();
            let is_comparable = left.qualifier.is_some() || right.qualifier.is_some() || arity(left) == arity(right);
            left.kind != Kind::Function
                || is_c(left)
                || is_c(right)
                || (is_comparable && signature(left) == signature(right))
        };
        // A qualified definition must be of some declaration, however it spells the types.
        let declaration_of = |definition: &Sym| {
            let same = declarations.iter().filter(|declaration| are_same(definition, declaration));
            let same = same.max_by_key(|declaration| self.visible.contains(declaration.source.slot)).cloned();
            same.or_else(|| {
                most_alike(definition, declarations.iter().cloned()).filter(|_| definition.qualifier.is_some())
            })
        };
        let anchor = if symbol.is_definition() { declaration_of(symbol) } else { Some(symbol.clone()) };
        let mut family = vec![symbol.clone()];
        let Some(anchor) = anchor else {
            // The arms of an `#if` define one thing.
            let is_other_arm = |other: &Sym| other.source.slot == symbol.source.slot && !other.has(Flags::TEMPLATE);
            family.extend(definitions.into_iter().filter(|other| is_other_arm(other) && are_same(symbol, other)));
            return family;
        };
        family.extend(declarations.iter().filter(|other| are_same(&anchor, other)).cloned());
        let defines = |definition: &Sym| declaration_of(definition).is_some_and(|declared| family.contains(&declared));
        let mut definitions: Vec<Sym> = definitions.into_iter().filter(defines).collect();
        if definitions.len() > 1 {
            let sees = |definition: &Sym| {
                let closure = self.project.include_closure(definition.source.slot);
                closure.contains(anchor.source.slot)
            };
            let seeing: Vec<Sym> = definitions.iter().filter(|definition| sees(definition)).cloned().collect();
            definitions = if seeing.is_empty() { definitions } else { seeing };
        }
        family.extend(definitions);
        family
    }

    /// Everything of one name and sort in one class or namespace, in any file.
    fn overload_set(&self, symbol: &Sym) -> Vec<Sym> {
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
        let mut slots = self.project.declaring(Declared::Member(name, last_name(&scope)));
        if home.is_internal() && self.project.is_translation_unit(home.source.slot) {
            slots.retain(|&slot| slot == home.source.slot || self.visible.contains(slot));
        }
        slots.sort_by_cached_key(|slot| {
            Reverse((self.visible.contains(*slot), self.project.nearness(*slot, symbol.source.slot)))
        });
        slots.truncate(FILES_CONSIDERED);
        let has_owner = |other: &Sym| {
            if other.qualifier.is_none() {
                return match &owner {
                    Shape::Class(class) => other.container().is_some_and(|container| container == class.symbol),
                    _ => other.namespace().map_or_else(|| other.written_scopes().join("::"), str::to_owned) == scope,
                };
            }
            // Its qualifier means what it does in its own file.
            match (Context::new(self.project, other.source.slot).owner(other), &owner) {
                (Shape::Class(theirs), Shape::Class(ours)) => theirs.symbol == ours.symbol,
                (Shape::Namespace(theirs), Shape::Namespace(ours)) => theirs == *ours,
                _ => scope.ends_with(&other.written_scopes().join("::")),
            }
        };
        let belongs = |other: &Sym| {
            let is_private = |own: &Sym| own.is_internal() && own.namespace().is_some();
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
                && self.project.are_related(other.source.slot, symbol.source.slot)
                && has_owner(other)
        };
        self.project.sources(&slots).iter().flat_map(|source| source.named(name)).filter(belongs).collect()
    }

    /// Every overload of a function, each once.
    pub(in crate::resolve) fn overloads(&self, function: &Sym) -> Vec<Entity> {
        self.refuel();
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
