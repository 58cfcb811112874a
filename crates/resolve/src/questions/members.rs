//! Lists the members of a class and of its bases.

use std::rc::Rc;

use refscope_syntax::{Flags, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::summary;
use super::{Base, Description};
use crate::Entity;
use crate::engine::{Context, Instance, SnapshotFacts, SymbolRef, Want};

/// What one class declares.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassMembers {
    /// The class. The members of one that is known only by name are not known.
    pub class: Base,
    /// In the order of their declarations.
    pub members: Vec<Member>,
}

/// One member, as a class that has it sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// With only its declaration in the class.
    pub entity: Entity,
    /// Its signature and doc comment.
    pub description: Description,
    /// Whether it leaves its body to the derived classes.
    pub is_pure: bool,
    /// Whether it overrides a method of a base.
    pub is_override: bool,
    /// The nearest of the listed classes that overrides it.
    pub overridden_in: Option<String>,
    /// The nearest that declares it again although it is not virtual.
    pub hidden_in: Option<String>,
}

impl SnapshotFacts<'_> {
    /// The class first, and then its bases, depth first.
    pub(crate) fn members(&self, class: &Entity) -> Vec<ClassMembers> {
        let Some(class) = self.symbol_at(class.place()).filter(|class| class.kind.is_class()) else {
            return Vec::new();
        };
        let context = Context::new(self, class.source.slot);
        let instance = context.plain_instance(&class);
        let ancestry = context.self_and_bases(&instance);
        let mut seen = FxHashSet::default();
        let mut classes = Vec::from_iter(ancestry.filter_map(|(ty, _)| ty.class().cloned()));
        classes.retain(|own| seen.insert(own.symbol.clone()));

        let (mut overridden_in, mut hidden_in) = (FxHashMap::default(), FxHashMap::default());
        let mut declared: Vec<Vec<(SymbolRef, bool)>> = Vec::new();
        for instance in &classes {
            let own = Context::new(self, instance.symbol.source.slot);
            let mut members = own.declared_members(&own.plain_instance(&instance.symbol));
            // What is named after a base makes or ends only that base.
            let is_inherited = |member: &SymbolRef| member.name().trim_start_matches('~') != instance.symbol.name();
            members.retain(|member| instance.symbol == class || is_inherited(member));
            let mut is_override = |member: &SymbolRef| {
                let (overridden, hidden) = self.overridden_and_hidden(&own, member);
                for (bases, marks) in [(&overridden, &mut overridden_in), (&hidden, &mut hidden_in)] {
                    bases.iter().for_each(|base| _ = marks.entry(base.place()).or_insert(&instance.symbol));
                }
                !overridden.is_empty()
            };
            let marked = |member: SymbolRef| (member.clone(), member.kind == Kind::Function && is_override(&member));
            declared.push(members.into_iter().map(marked).collect());
        }
        let member = |(symbol, is_override): (SymbolRef, bool)| {
            let (entity, place) = (Entity::alone(&symbol), symbol.place());
            let description = self.describe(&entity);
            Member {
                is_pure: symbol.kind == Kind::Function
                    && self.rules(place.slot).is_pure(&symbol, &description.signature, description.has_body),
                is_override,
                overridden_in: overridden_in.get(&place).map(|class| class.written_name()),
                hidden_in: hidden_in.get(&place).map(|class| class.written_name()),
                entity,
                description,
            }
        };
        let known = classes.iter().zip(declared).map(|(instance, members)| ClassMembers {
            class: Base::Known(summary(&instance.symbol)),
            members: members.into_iter().map(member).collect(),
        });
        let mut names = FxHashSet::default();
        let unknown = classes.iter().flat_map(|instance| {
            let bases = context.bases(instance);
            let unbound = bases.iter().zip(&instance.symbol.operands).filter(|(base, _)| base.class().is_none());
            let written = |(_, &term)| instance.symbol.source.outline().last_name(term).unwrap_or("?").to_owned();
            Vec::from_iter(unbound.map(written))
        });
        let unknown = unknown.filter(|name| names.insert(name.clone()));
        known.chain(unknown.map(|name| ClassMembers { class: Base::Named(name), members: Vec::new() })).collect()
    }
}

impl Context<'_> {
    /// A class's own members. The enumerators of a named enum are that enum's.
    fn declared_members(&self, instance: &Rc<Instance>) -> Vec<SymbolRef> {
        let (class, facts) = (&instance.symbol, self.facts);
        let is_listed = |own: &SymbolRef| {
            let is_of_enum = own.container().is_some_and(|outer| outer.kind == Kind::Enum && !outer.name().is_empty());
            let is_forward = own.is_tag() && !own.is_definition();
            let is_minor = own.kind.is_local() || own.kind.is_import() || own.kind == Kind::Macro;
            !(own.name().is_empty() || is_minor || is_of_enum || is_forward)
        };
        let is_inside = |own: &SymbolRef| {
            own.qualifier.is_none() && own.source.is_within(own.parent, class.id) && !own.has(Flags::FRIEND)
        };
        let mut members = Vec::from_iter(self.source_of_members(class).symbols().filter(is_inside));
        let mut names = FxHashSet::default();
        for source in facts.sources(&self.rules.files_with_members_elsewhere(facts, class)) {
            for named in source.symbols().filter(|own| own.written_scopes().last() == Some(&class.name())) {
                if names.insert(named.name().to_owned()) {
                    self.budget.reset();
                    let found = self.rules.members_elsewhere(self, instance, named.name(), Want::Anything);
                    members.extend(found.into_iter().map(|own| own.symbol));
                }
            }
        }
        // A field may be made by each of many assignments.
        let mut seen = FxHashSet::default();
        let identity = |own: &SymbolRef| (own.name().to_owned(), (own.kind == Kind::Function).then(|| own.place()));
        members.retain(|own| is_listed(own) && seen.insert(identity(own)));
        members.sort_by_key(|own| (own.source.slot != class.source.slot, own.source.slot, own.position));
        members
    }
}
