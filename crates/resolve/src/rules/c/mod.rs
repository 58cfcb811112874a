//! C and C++: headers, macros, argument-dependent lookup, and the names that TableGen generates.

mod constructors;
mod expanded;
mod headers;
mod macro_uses;
mod macros;
mod operators;
mod redeclarations;

pub(crate) use headers::is_standard_header;

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::rc::Rc;

pub(super) use headers::is_translation_unit;
use refscope_store::{Declared, Field, Slot};
use refscope_syntax::{Callee, Flags, Include, Kind, Language, Lookup, SymbolId, TermId};

use super::standard::{self, Standard};
use crate::engine::{
    Call, Candidate, Context, Instance, Meaning, Memo, NameAtSite, NameInFile, OpenUnit, RefKind, Rules, Semantics,
    Shape, SnapshotFacts, Spelling, StandardLibrary, SymbolRef, Target, TermSite, Ty, Want, accepts_arity, last_name,
};
use crate::{Certainty, Entity};

pub(super) struct CFamily {
    /// False for C, which also lets a call pass arguments to a function that is declared with no parameter list.
    pub(super) has_overloads: bool,
}

/// What the rules of C keep for one file.
#[derive(Default)]
struct CCache {
    expansions: expanded::Expansions,
    /// The macros whose bodies declare a variable, by its name.
    declaring_macros: Memo<Box<str>, Rc<[Box<str>]>>,
    macro_uses: Memo<SymbolId, Rc<macro_uses::Uses>>,
    operators: Memo<operators::OperatorKey, Meaning>,
    includers: OnceCell<Vec<Slot>>,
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
        // An enumerator cannot be called, so in `value.~Name()` it hides nothing.
        if call.arguments.is_some()
            && name.owner.is_none()
            && found.iter().any(|own| own.symbol.kind == Kind::Enumerator)
        {
            *found = context.lookup(site, name.name, Want::Type);
        }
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
            .or_else(|| context.generated_name(site, name))
            .or_else(|| context.guard_macro(name))
            .or_else(|| context.guess_outside_library(name, call))
    }

    fn made_by_macros(&self, context: &Context, site: &TermSite, name: &NameAtSite) -> Vec<Candidate> {
        let is_in_namespace = name.owner.as_ref().is_none_or(|owner| matches!(owner.shape, Shape::Namespace(_)));
        let may_be_made = is_in_namespace && standard::integer(name.name).is_none();
        if may_be_made { context.made_in_namespaces(site, name) } else { Vec::new() }
    }

    fn made_anywhere(&self, facts: &SnapshotFacts, name: &str) -> Vec<SymbolRef> {
        facts.made_by_macros(name, None)
    }

    fn reconsider(
        &self,
        context: &Context,
        unit: &OpenUnit,
        term: TermId,
        name: NameInFile,
        plain: &Meaning,
    ) -> Option<Meaning> {
        if context.file.names.expanded_at().is_some() {
            return None;
        }
        context.through_macros(unit, term, name, plain).or_else(|| context.through_includer(unit, term, name, plain))
    }

    fn implicit_callee(&self, context: &Context, unit: &OpenUnit, callee: Callee, operands: &[TermId]) -> Meaning {
        let site = context.site_in(unit);
        let values = || operands.iter().map(|&operand| context.evaluate(&site, operand, Want::Anything)).collect();
        match (callee, operands) {
            (Callee::NamedOperator(operator, lookup), _) => context.named_operator(&site, operator, lookup, values()),
            (Callee::Operator(operator), [_, ..]) => context.operator(&site, operator, values()),
            (_, [ty, arguments @ ..]) if self.has_overloads => context.construction(unit, *ty, callee, arguments),
            _ => Meaning::unknown(),
        }
    }

    fn names_that_construct(&self, facts: &SnapshotFacts, class: &str) -> Vec<Spelling> {
        facts.names_that_construct(class)
    }

    fn is_pure(&self, _: &SymbolRef, signature: &str, _: bool) -> bool {
        signature.strip_suffix('0').is_some_and(|head| head.trim_end().ends_with('='))
    }

    fn is_exported_to(&self, entity: &Entity, language: Language) -> bool {
        match language.name() {
            "Assembly" => entity.qualified_name == entity.name && !entity.kind.is_class(),
            "Device Tree" => entity.kind == Kind::Macro,
            // A shader may share a header with the program that runs it.
            "GLSL" | "HLSL" | "Metal" => {
                entity.kind == Kind::Macro || entity.kind == Kind::Member || entity.kind.is_class()
            }
            name => matches!(name, "Objective-C" | "Objective-C++" | "Yacc" | "Lex" | "TableGen"),
        }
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

    fn declaring_macro_call(&self, context: &Context, name: &NameAtSite) -> Meaning {
        // A macro that is passed one of the C library's types does not declare it.
        if standard::integer(name.name).is_some() { Meaning::unknown() } else { context.made_elsewhere(name.name) }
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
        // Only the generated header, which is not in the source, may include the base's header.
        let sources = context.facts.sources(&context.facts.declaring(Declared::Member(name, last_name(namespace))));
        let is_it = |own: &SymbolRef| own.kind.is_class() && own.is_definition() && own.namespace() == Some(namespace);
        let classes = sources.iter().filter_map(|source| source.named(name).find(is_it));
        let nearest = classes.max_by_key(|class| context.facts.nearness(class.source.slot, site.source.slot))?;
        Some(Shape::Class(context.plain_instance(&nearest)).into())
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
    fn c_cache(&self) -> &CCache {
        self.cache.of_rules()
    }

    /// Drops the overloads declared below the call, except in a template, where lookup happens at instantiation.
    fn drop_later_overloads(&self, site: &TermSite, call: &Call, found: &mut Vec<Candidate>) {
        let is_later = |Candidate { symbol, .. }: &Candidate| {
            site.unit.is_some()
                && symbol.place().slot == self.file.source.slot
                && symbol.position.line > self.line.get()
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

    /// Argument-dependent lookup: the functions in the namespaces of a call's arguments and of their bases.
    fn argument_dependent_lookup(&self, site: &TermSite, name: &str, call: &Call) -> Vec<Candidate> {
        let classes = call.arguments.iter().flatten().filter_map(|value| value.core().class());
        let classes =
            classes.flat_map(|class| self.self_and_bases(class)).filter_map(|(base, _)| base.class().cloned());
        let mut namespaces: Vec<_> =
            classes.map(|class| self.scopes(&TermSite::of(&class.symbol, None)).namespace).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let found =
            namespaces.iter().flat_map(|namespace| self.lookup_in_namespace(site, namespace, name, Want::Anything));
        found.filter(|found| found.symbol.kind == Kind::Function).collect()
    }

    /// An include guard is tested on the line before its definition.
    fn guard_macro(&self, name: &NameAtSite) -> Meaning {
        let is_next = |own: &SymbolRef| own.kind == Kind::Macro && own.position.line - 1 == self.line.get();
        Meaning::of_symbols(Certainty::Exact, self.file.source.named(name.name).find(is_next))
    }

    /// Resolves a name that a code generator declares, and that is therefore in no outline.
    fn generated_name(&self, site: &TermSite, name: &NameAtSite) -> Meaning {
        let scope = match name.written.lookup {
            Lookup::Dot(_) | Lookup::Arrow(_) => return Meaning::unknown(),
            Lookup::Scope(scope) => self.name_use(site, scope, Want::Type).map(|scope| scope.name),
            _ => None,
        };
        let (facts, own) = (self.facts, self.file.source.slot);
        facts.kconfig_option(own, name.name).or_else(|| facts.generated(own, scope, name.name))
    }

    /// Guesses by spelling, but never takes a namesake for what a system header may well declare.
    fn guess_outside_library(&self, name: &NameAtSite, call: &Call) -> Meaning {
        let (facts, own) = (self.facts, self.file.source.slot);
        // Only a variable is an lvalue here. A name that is itself unknown also has an external type, named after it.
        if let Some(Ty { shape: Shape::External(class), is_guess: false, reference: RefKind::Lvalue, .. }) = &name.owner
            && name.is_member_access()
            && facts.is_undeclared(own, &class.name)
        {
            return Meaning { is_external: true, ..Meaning::unknown() };
        }
        let guess = self.guess(name, call);
        let is_far = guess.targets.first().is_some_and(|first| {
            let slot = first.place().slot;
            !self.file.visible.contains(slot) && (first.kind() == Kind::Macro || !facts.shares_top(slot, own))
        });
        if is_far && facts.includes_a_library(own) { guess.at_most(Certainty::Name) } else { guess }
    }

    /// A file that does not include what it uses relies on its includer to have done so.
    fn through_includer(&self, unit: &OpenUnit, term: TermId, name: NameInFile, plain: &Meaning) -> Option<Meaning> {
        let needed: Vec<Slot> = match plain.targets.first()? {
            _ if plain.is_by_spelling && plain.depends_on.is_none() => {
                plain.targets.iter().map(|own| own.place().slot).collect()
            }
            // A header is read as C++, but in C a bare name means the typedef of a struct, never the struct.
            Target::Symbol(found) if found.symbol.kind == Kind::Struct && !found.symbol.is_definition() => {
                let home = self.definition(&found.symbol).source;
                vec![home.named(name.text).find(|own| own.kind == Kind::Typedef)?.source.slot]
            }
            _ => return None,
        };
        let own = self.file.source.slot;
        let sees_one =
            |&&includer: &&Slot| needed.iter().any(|&slot| self.facts.include_closure(includer).contains(slot));
        let includer =
            *self.c_cache().includers.get_or_init(|| self.facts.nearest_includers(own)).iter().find(sees_one)?;
        let meaning =
            Context::included_in(self.facts, own, includer).meaning_in_unit(unit, term, name.place.position.line);
        (!meaning.is_by_spelling && !meaning.targets.is_empty()).then(|| meaning.at_most(Certainty::Likely))
    }
}
