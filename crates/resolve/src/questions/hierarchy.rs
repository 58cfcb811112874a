//! Bases, derived classes and overrides.

use rayon::prelude::*;
use refscope_store::Declared;
use refscope_syntax::{Flags, Kind};

use crate::engine::{Context, Shape, SnapshotFacts, SourceFile, SymbolRef, Target};
use crate::{Entity, Place};

/// A direct base of a class.
#[derive(Clone, Debug)]
pub enum Base {
    /// One that the source defines.
    Known(Entity),
    /// One known only by name: a template parameter, or a class outside the indexed source.
    Named(String),
}

/// An entity with only this symbol's location, which avoids the search for its redeclarations.
pub(super) fn summary(symbol: &SymbolRef) -> Entity {
    Entity::defined_at(symbol.name(), symbol.written_name(), symbol.kind, symbol.place())
}

impl SnapshotFacts<'_> {
    pub(crate) fn symbol_at(&self, place: Place) -> Option<SymbolRef> {
        self.source(place.slot).symbol_where(|symbol| symbol.position == place.position && !symbol.kind.is_local())
    }

    /// The declaration of a method inside its class's body.
    pub(crate) fn in_class(&self, method: &Entity) -> Option<SymbolRef> {
        let symbols = method.locations.iter().filter_map(|location| self.symbol_at(location.place));
        symbols
            .filter(|_| method.kind == Kind::Function)
            .find(|own| own.container().is_some_and(|class| class.kind.is_class()))
    }

    /// The template parameters for which a member's class passes itself to a base, as in `class A : Visitor<A>`.
    pub(super) fn curious_parameters(&self, member: &Entity) -> Vec<Place> {
        let Some(class) = self.in_class(member).and_then(|member| member.container()) else { return Vec::new() };
        let (context, mut parameters) = (Context::new(self, class.source.slot), Vec::new());
        for (base, _) in context.self_and_bases(&context.plain_instance(&class)) {
            let Some(base) = base.class() else { continue };
            for (parameter, argument) in base.symbol.template_parameters().zip(&base.arguments) {
                parameters.extend(argument.class().filter(|own| own.symbol == class).map(|_| parameter.place()));
            }
        }
        parameters
    }

    pub(crate) fn bases(&self, class: &Entity) -> Vec<Base> {
        let Some(class) = self.symbol_at(class.place()).filter(|class| class.kind.is_class()) else {
            return Vec::new();
        };
        let bases = Context::new(self, class.source.slot).direct_bases(&class);
        bases.into_iter().map(|base| base.map_or_else(Base::Named, |base| Base::Known(summary(&base)))).collect()
    }

    pub(crate) fn derived(&self, base: &Entity) -> Vec<Entity> {
        let mut names = self.rules(base.place().slot).generated_subclasses(self, base);
        let rules = self.rules(base.place().slot);
        names.extend(if rules.semantics().has_headers { vec![base.name.clone()] } else { rules.spellings(self, base) });
        let naming = |names: &[String]| {
            let mut slots: Vec<_> = names.iter().flat_map(|name| self.declaring(Declared::DerivedFrom(name))).collect();
            slots.sort_unstable();
            slots.dedup();
            self.sources(&slots)
        };
        for source in naming(&names) {
            let is_alias = |own: &SymbolRef| {
                own.kind == Kind::Typedef && own.ty.and_then(|ty| source.outline().last_name(ty)) == Some(&base.name)
            };
            names.extend(source.symbols().filter(is_alias).map(|alias| alias.name().to_owned()));
        }
        let in_file = |source: SourceFile| {
            let names_it = |term: &u32| {
                source.outline().last_name(*term).is_some_and(|written| names.iter().any(|name| name == written))
            };
            let context = Context::new(self, source.slot);
            let derives =
                |class: &SymbolRef| context.direct_bases(class).iter().flatten().any(|own| own.place() == base.place());
            let classes = source.symbols().filter(|own| own.kind.is_class() && own.operands.iter().any(names_it));
            let mut derived: Vec<_> = classes.filter(derives).map(|class| summary(&class)).collect();
            // A symbol with no name stands for an implementation whose type is declared in another file.
            let elsewhere = source.symbols().filter(|own| own.kind == Kind::Using && own.operands.iter().any(names_it));
            for implementation in elsewhere.filter(derives) {
                if let Shape::Class(class) = context.written_owner(&implementation) {
                    derived.push(summary(&class.symbol));
                }
            }
            derived
        };
        let mut derived: Vec<Entity> = naming(&names).into_par_iter().flat_map_iter(in_file).collect();
        let interface = self.symbol_at(base.place());
        derived.extend(
            interface
                .iter()
                .flat_map(|own| self.rules(own.source.slot).implementations(self, own))
                .map(|own| summary(&own)),
        );
        derived
            .sort_by(|left, right| (&left.qualified_name, left.place()).cmp(&(&right.qualified_name, right.place())));
        derived.dedup();
        derived
    }

    fn is_virtual(&self, method: &SymbolRef) -> bool {
        method.has(Flags::VIRTUAL) || !self.rules(method.source.slot).semantics().needs_virtual
    }

    /// The virtual methods that a method overrides, nearest first.
    pub(crate) fn overridden(&self, method: &Entity) -> Vec<Entity> {
        let Some(method) = self.in_class(method) else { return Vec::new() };
        let context = Context::new(self, method.source.slot);
        let overridden = self.overridden_and_hidden(&context, &method).0;
        overridden.into_iter().map(|base| context.entity(&Target::Symbol(base.into()))).collect()
    }

    /// The methods of the bases that have a method's name and parameters: the virtual ones, and those that it only hides.
    pub(super) fn overridden_and_hidden(
        &self,
        context: &Context,
        method: &SymbolRef,
    ) -> (Vec<SymbolRef>, Vec<SymbolRef>) {
        let mut alike = context.overridden(method);
        let hidden =
            alike.split_off(alike.iter().rposition(|base| self.is_virtual(base)).map_or(0, |topmost| topmost + 1));
        (alike, hidden)
    }

    fn is_override(&self, method: &SymbolRef) -> bool {
        !self.overridden_and_hidden(&Context::new(self, method.source.slot), method).0.is_empty()
    }

    /// Whether a method is virtual: it can be overridden, or is an override.
    pub(crate) fn can_be_overridden(&self, entity: &Entity) -> bool {
        let Some(method) = self.in_class(entity).filter(|own| !own.has(Flags::CONSTRUCTOR)) else { return false };
        let is_final = || self.rules(method.source.slot).is_final(&method, &self.describe(entity).signature);
        (self.is_virtual(&method) && !is_final()) || self.is_override(&method)
    }

    /// The methods that override a virtual one, however far down.
    pub(crate) fn overrides(&self, entity: &Entity) -> Vec<Entity> {
        let Some(method) = self.in_class(entity).filter(|own| self.is_virtual(own) || self.is_override(own)) else {
            return Vec::new();
        };
        let in_file = |source: SourceFile| {
            let is_derived = |class: SymbolRef| class.kind.is_class() && !class.operands.is_empty();
            let namesakes: Vec<SymbolRef> =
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
