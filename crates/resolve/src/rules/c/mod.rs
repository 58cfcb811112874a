//! C and C++: headers, macros, argument-dependent lookup, and the names that TableGen generates.

mod headers;
mod macros;
mod redeclarations;

use std::ops::ControlFlow;
use std::rc::Rc;

pub(super) use headers::is_translation_unit;
use refscope_store::{Field, Slot};
use refscope_syntax::{Flags, Include, Kind, Lookup};

use super::standard::{self, Standard};
use crate::Entity;
use crate::engine::{
    Call, Candidate, Context, Instance, Meaning, NameAtSite, Rules, Semantics, Shape, SnapshotFacts, StandardLibrary,
    SymbolRef, TermSite, Ty, Want, accepts_arity,
};

pub(super) struct CFamily {
    /// False for C, which also lets a call pass arguments to a function that is declared with no parameter list.
    pub(super) has_overloads: bool,
}

impl Rules for CFamily {
    fn semantics(&self) -> Semantics {
        let has_overloads = self.has_overloads;
        Semantics {
            has_overloads,
            has_implicit_this: true,
            has_headers: true,
            needs_virtual: true,
            ..Semantics::default()
        }
    }

    fn library(&self) -> &'static dyn StandardLibrary {
        &Standard
    }

    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot> {
        facts.header(from, include)
    }

    fn is_translation_unit(&self, name: &str) -> bool {
        is_translation_unit(name)
    }

    fn counterpart(&self, facts: &SnapshotFacts, slot: Slot) -> Option<Slot> {
        facts.header_or_source(slot)
    }

    fn adjust_candidates(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        found: &mut Vec<Candidate>,
    ) {
        let is_free_function = |found: &Candidate| found.owner.is_none() && found.symbol.kind == Kind::Function;
        if name.written.lookup == Lookup::Plain && found.iter().all(is_free_function) {
            context.drop_later_overloads(site, call, found);
            found.extend(context.argument_dependent_lookup(site, name.name, call));
        }
    }

    fn finish_lookup(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        meaning: Meaning,
    ) -> Meaning {
        meaning
            .or_else(|| context.macro_named(name.name, context.line.get(), call.arguments.is_some()))
            .or_else(|| context.meaning_beyond_outlines(site, name))
            .or_else(|| context.guess(name, call))
    }

    fn follow_using(
        &self,
        context: &Context,
        using: SymbolRef,
        owner: Option<&Rc<Instance>>,
        want: Want,
    ) -> Vec<Candidate> {
        let Some(term) = using.ty else { return vec![Candidate { symbol: using, owner: owner.cloned() }] };
        context.within_budget(|| context.declarations(&TermSite::of(&using, owner.cloned()), term, want))
    }

    fn declaring_macro_call(&self, context: &Context, name: &str) -> Meaning {
        // A macro that is passed one of the C library's types does not declare it.
        if standard::integer(name).is_some() { Meaning::unknown() } else { context.passed_to_macro(name) }
    }

    fn redeclarations(&self, context: &Context, symbol: &SymbolRef) -> Vec<SymbolRef> {
        context.redeclarations(symbol)
    }

    fn stand_in_for_base(&self, context: &Context, site: &TermSite, base: &Ty) -> Option<Ty> {
        let name = match &base.shape {
            Shape::External(external) => &external.name,
            Shape::Class(instance) if !instance.symbol.is_definition() => instance.symbol.name(),
            _ => return None,
        };
        let naming = context.facts.naming_rules();
        let (namespace, name) = naming.base_of(name)?;
        let found = context.lookup_in_namespace(site, namespace, name, Want::Tag).into_iter().next()?;
        Some(Shape::Class(context.plain_instance(&context.definition(&found.symbol))).into())
    }

    fn generated_subclasses(&self, facts: &SnapshotFacts, base: &Entity) -> Vec<String> {
        let mut names = Vec::new();
        for rule in facts.naming_rules().bases.iter().filter(|rule| rule.derives_from == base.qualified_name) {
            facts.read(facts.view().terms(Field::Refs, "", |term| {
                names.extend(rule.class.capture(term).map(|_| term.to_owned()));
                ControlFlow::Continue(())
            }));
        }
        names
    }
}

impl Context<'_> {
    /// Drops the overloads declared below the call, except in a template, where lookup happens at instantiation.
    fn drop_later_overloads(&self, site: &TermSite, call: &Call, found: &mut Vec<Candidate>) {
        let is_later = |Candidate { symbol, .. }: &Candidate| {
            site.unit.is_some() && symbol.source.slot == self.file.source.slot && symbol.position.line > self.line.get()
        };
        let is_in_template = || self.scopes(site).symbols.iter().any(|(scope, _)| scope.has(Flags::TEMPLATE));
        // If no earlier overload is viable, keep the later ones: a macro may have declared one of them earlier.
        if found.iter().any(is_later)
            && found.iter().any(|own| !is_later(own) && accepts_arity(own, call))
            && !is_in_template()
        {
            found.retain(|own| !is_later(own));
        }
    }

    /// Argument-dependent lookup: the functions in the namespaces of a call's arguments.
    fn argument_dependent_lookup(&self, site: &TermSite, name: &str, call: &Call) -> Vec<Candidate> {
        let classes = call.arguments.iter().flatten().filter_map(|value| value.core().class());
        let mut namespaces: Vec<_> =
            classes.map(|class| self.scopes(&TermSite::of(&class.symbol, None)).namespace).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let found =
            namespaces.iter().flat_map(|namespace| self.lookup_in_namespace(site, namespace, name, Want::Anything));
        found.filter(|found| found.symbol.kind == Kind::Function).collect()
    }

    /// Resolves a name that a macro expansion or a code generator declares, and that is therefore in no outline.
    fn meaning_beyond_outlines(&self, site: &TermSite, name: &NameAtSite) -> Meaning {
        let scope = match name.written.lookup {
            Lookup::Scope(scope) => self.name_use(site, scope, Want::Type).map(|scope| scope.name),
            _ => None,
        };
        let made = self.made_by_macro(site, name.owner.as_ref(), name.name);
        made.or_else(|| match name.written.lookup {
            Lookup::Dot(_) | Lookup::Arrow(_) => Meaning::unknown(),
            _ => self.facts.generated(self.file.source.slot, scope, name.name),
        })
    }
}
