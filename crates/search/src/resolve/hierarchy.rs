//! Bases, derived classes and overrides.

use std::ops::ControlFlow;

use rayon::prelude::*;

use refscope_store::{Declared, Field};
use refscope_syntax::{Flags, Kind};

use super::context::{Context, Target};
use super::declarations::Sym;
use super::project::Project;
use super::{Entity, Place};

/// A direct base of a class.
#[derive(Clone, Debug)]
pub enum Base {
    /// One that the source defines.
    Known(Entity),
    /// One that it only names: a template parameter, or a class from elsewhere.
    Named(String),
}

fn summary(symbol: &Sym) -> Entity {
    Entity::defined_at(symbol.name(), symbol.written_name(), symbol.kind, symbol.place())
}

impl Project<'_> {
    pub(super) fn symbol_at(&self, place: Place) -> Option<Sym> {
        self.source(place.slot).symbol_where(|symbol| symbol.position == place.position && !symbol.kind.is_local())
    }

    /// The declaration of a method that stands in its class.
    pub(super) fn in_class(&self, method: &Entity) -> Option<Sym> {
        let symbols = method.locations.iter().filter_map(|location| self.symbol_at(location.place));
        symbols
            .filter(|_| method.kind == Kind::Function)
            .find(|own| own.container().is_some_and(|class| class.kind.is_class()))
    }

    pub(super) fn bases(&self, class: &Entity) -> Vec<Base> {
        let Some(class) = self.symbol_at(class.place()).filter(|class| class.kind.is_class()) else {
            return Vec::new();
        };
        let bases = Context::new(self, class.source.slot).direct_bases(&class);
        bases.into_iter().map(|base| base.map_or_else(Base::Named, |base| Base::Known(summary(&base)))).collect()
    }

    pub(super) fn derived(&self, base: &Entity) -> Vec<Entity> {
        let mut names = vec![base.name.clone()];
        for rule in self.rules().bases.iter().filter(|rule| rule.derives_from == base.qualified_name) {
            self.read(self.view().terms(Field::Refs, "", |term| {
                names.extend(rule.class.capture(term).map(|_| term.to_owned()));
                ControlFlow::Continue(())
            }));
        }
        let naming = |names: &[String]| {
            let mut slots: Vec<_> = names.iter().flat_map(|name| self.declaring(Declared::DerivedFrom(name))).collect();
            slots.sort_unstable();
            slots.dedup();
            self.sources(&slots)
        };
        for source in naming(&names) {
            let is_alias = |own: &Sym| {
                own.kind == Kind::Typedef && own.ty.and_then(|ty| source.outline().last_name(ty)) == Some(&base.name)
            };
            names.extend(source.symbols().filter(is_alias).map(|alias| alias.name().to_owned()));
        }
        let in_file = |source: super::declarations::Source| {
            let names_it = |term: &u32| {
                source.outline().last_name(*term).is_some_and(|written| names.iter().any(|name| name == written))
            };
            let context = Context::new(self, source.slot);
            let derives =
                |class: &Sym| context.direct_bases(class).iter().flatten().any(|own| own.place() == base.place());
            let classes = source.symbols().filter(|own| own.kind.is_class() && own.operands.iter().any(names_it));
            classes.filter(derives).map(|class| summary(&class)).collect::<Vec<_>>()
        };
        let mut derived: Vec<Entity> = naming(&names).into_par_iter().flat_map_iter(in_file).collect();
        derived.sort_by(|left, right| left.qualified_name.cmp(&right.qualified_name));
        derived
    }

    fn is_virtual(&self, method: &Sym) -> bool {
        // Outside C++ every method can be overridden.
        method.has(Flags::VIRTUAL) || !Context::is_c_language(self.view().file(method.source.slot).language)
    }

    /// The virtual methods that a method overrides, nearest first.
    pub(super) fn overridden(&self, method: &Entity) -> Vec<Entity> {
        let Some(method) = self.in_class(method) else { return Vec::new() };
        let context = Context::new(self, method.source.slot);
        let mut hidden = context.overridden(&method);
        hidden.truncate(hidden.iter().rposition(|base| self.is_virtual(base)).map_or(0, |topmost| topmost + 1));
        hidden.into_iter().map(|base| context.entity(&Target::Symbol(base.into()))).collect()
    }

    /// The methods that override a virtual one, however far down.
    pub(super) fn overrides(&self, entity: &Entity) -> Vec<Entity> {
        let Some(method) = self.in_class(entity) else { return Vec::new() };
        if !self.is_virtual(&method) && self.overridden(entity).is_empty() {
            return Vec::new();
        }
        let in_file = |source: super::declarations::Source| {
            let is_derived = |class: Sym| class.kind.is_class() && !class.operands.is_empty();
            let namesakes: Vec<Sym> =
                source.named(method.name()).filter(|own| own.container().is_some_and(is_derived)).collect();
            if namesakes.is_empty() {
                return Vec::new();
            }
            let context = Context::new(self, source.slot);
            let overriding = namesakes.into_iter().filter(|own| context.overridden(own).contains(&method));
            overriding.map(|own| context.entity(&Target::Symbol(own.into()))).collect()
        };
        self.sources(&self.declaring(Declared::Anywhere(method.name())))
            .into_par_iter()
            .flat_map_iter(in_file)
            .collect()
    }
}
