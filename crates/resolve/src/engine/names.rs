//! Decides what one use of a name means, and what type that gives it.

use refscope_syntax::{Flags, Kind, Lookup, NameUse, Term, TermId};

use super::context::{Candidate, Context, TermSite};
use super::lookup::Want;
use super::meaning::{Meaning, Target};
use super::occurrences::OpenUnit;
use super::outline::SymbolRef;
use super::overloads::{Call, accepts_arity};
use super::types::{RefKind, Shape, Ty};
use crate::Certainty;

/// Whether the argument count alone selects the overload and its return type, so that no argument need be typed.
fn is_settled_by_count(found: &[Candidate], call: &Call) -> bool {
    let is_plain_method = |Candidate { symbol, owner }: &Candidate| {
        let is_template = symbol.has(Flags::TEMPLATE) || symbol.template_parameters().next().is_some();
        owner.is_some() && symbol.kind == Kind::Function && !is_template
    };
    found.iter().all(is_plain_method) && found.iter().filter(|found| accepts_arity(found, call)).count() == 1
}

/// A use of a name, with its qualifier or receiver evaluated.
pub(crate) struct NameAtSite<'a> {
    pub(crate) name: &'a str,
    pub(crate) written: &'a NameUse,
    pub(crate) want: Want,
    /// The namespace, class or object that it is a member of.
    pub(crate) owner: Option<Ty>,
    /// Whether it belongs to the standard library.
    is_standard: bool,
}

impl NameAtSite<'_> {
    pub(crate) fn is_member_access(&self) -> bool {
        matches!(self.written.lookup, Lookup::Dot(_) | Lookup::Arrow(_))
    }
}

impl Context<'_> {
    /// What a name in one of this file's units means.
    pub(crate) fn meaning_in_unit(&self, unit: &OpenUnit, term: TermId, line: u32) -> Meaning {
        let line = self.file.names.expanded_at().unwrap_or(line);
        self.line.set(line);
        let site = self.site_in(unit);
        let Some(name) = self.name_use(&site, term, Want::Anything) else { return Meaning::unknown() };
        let (is_plain, is_called) = (name.owner.is_none(), name.written.arguments.is_some());
        let looks_like_macro = !name.name.contains(char::is_lowercase);
        let meaning = if is_plain && looks_like_macro {
            self.macro_named(name.name, line, is_called)
        } else {
            Meaning::unknown()
        };
        let found = if meaning.targets.is_empty() { self.find(&site, &name) } else { Vec::new() };
        let call = self.call_of(&site, &name, &found);
        let meaning = meaning.or_else(|| self.meaning(&site, &name, &call, found).0);
        self.rules.finish_lookup(self, &site, &name, &call, meaning)
    }

    pub(crate) fn name_use<'a>(&'a self, site: &'a TermSite, term: TermId, want: Want) -> Option<NameAtSite<'a>> {
        let Term::Name(written) = site.term(term) else { return None };
        let (name, want) = match site.unit {
            Some(unit) => {
                let want = if unit.is_qualifier[term as usize] { Want::Type } else { Want::Anything };
                (self.file.names.get(written.name)?.text, want)
            }
            None => (
                site.source.outline().name(written.name),
                if written.arguments.is_some() { Want::Anything } else { want },
            ),
        };
        let value = |term| self.evaluate(site, term, Want::Anything);
        let owner = match written.lookup {
            Lookup::Global => Some(Shape::Namespace("".into()).into()),
            Lookup::Scope(scope) => Some(self.evaluate(site, scope, Want::Type)),
            // A dot needs an object, so if the inferred type is a pointer, use its pointee.
            Lookup::Dot(object) => Some(value(object)).map(|object| object.core().clone().guessed_if(object.is_guess)),
            Lookup::Arrow(pointer) => Some(self.through_arrow(&value(pointer))),
            Lookup::Plain | Lookup::Local(_) | Lookup::Initializer | Lookup::Tag => None,
        };
        let owner = owner.map(|owner| self.rules.receiver(self, owner, name));
        let is_standard = match owner.as_ref().map(|owner| &owner.shape) {
            Some(Shape::Namespace(namespace)) => self.rules.library().owns_namespace(namespace),
            Some(shape) => matches!(shape, Shape::External(external) if external.is_standard),
            None => self.rules.library().owns_namespace(name),
        };
        let as_type = if self.rules.semantics().has_headers { Want::Tag } else { Want::Type };
        let want = if written.lookup == Lookup::Tag { as_type } else { want };
        Some(NameAtSite { name, written, want, owner, is_standard })
    }

    /// Builds the [`Call`] for a name, and infers argument types only if they can affect the choice among `found`.
    fn call_of(&self, site: &TermSite, name: &NameAtSite, found: &[Candidate]) -> Call {
        let each = |terms: &[TermId], want| terms.iter().map(|&term| self.evaluate(site, term, want)).collect();
        let mut call = Call {
            object: match &name.owner {
                Some(object) if name.is_member_access() => object.clone(),
                _ if site.unit.is_some() && found.iter().any(|found| found.owner.is_some()) => self.this(site),
                _ => Ty::default(),
            },
            explicit: each(&name.written.template_arguments, Want::Type),
            arguments: name.written.arguments.as_ref().map(|values| vec![Ty::default(); values.len()]),
        };
        if let Some(values) = name.written.arguments.as_ref().filter(|_| !is_settled_by_count(found, &call)) {
            call.arguments = Some(each(values, Want::Anything));
        }
        call
    }

    /// The result of name lookup for a term, before overload resolution.
    pub(crate) fn declarations(&self, site: &TermSite, term: TermId, want: Want) -> Vec<Candidate> {
        self.name_use(site, term, want).map(|name| self.find(site, &name)).unwrap_or_default()
    }

    fn find(&self, site: &TermSite, name: &NameAtSite) -> Vec<Candidate> {
        let within = |want| match name.owner.as_ref().map(|owner| &owner.shape) {
            None => self.lookup(site, name.name, want),
            Some(Shape::Namespace(namespace)) => self.lookup_in_namespace(site, namespace, name.name, want),
            Some(Shape::Module(files)) => self.rules.in_module(self, files, name.name, want),
            Some(Shape::Class(class)) => self.members(class, name.name, want),
            Some(_) => Vec::new(),
        };
        let mut found = within(name.want);
        // A name in a type position of an outline may be a value, as a template argument or in `decltype`.
        if found.is_empty() && name.want == Want::Type && (site.unit.is_none() || !self.rules.semantics().has_headers) {
            found = within(Want::Anything);
        }
        if found.is_empty() && name.want == Want::Tag && name.owner.is_none() {
            found.extend(self.tag_defined_elsewhere(site, name.name).map(Candidate::from));
        }
        if found.is_empty() && !name.is_standard {
            found = self.rules.made_by_macros(self, site, name);
        }
        if name.is_standard {
            found.retain(|found| found.symbol.is_definition() && !found.symbol.has(Flags::SPECIALIZATION));
        }
        found
    }

    /// Runs overload resolution on `found`, with no fallback on spelling. Also returns the candidates that it
    /// considered.
    fn meaning(
        &self,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        mut found: Vec<Candidate>,
    ) -> (Meaning, Vec<Candidate>) {
        self.rules.adjust_candidates(self, site, name, call, &mut found);
        if name.is_standard {
            // A project's overloads of `std::swap` and the like apply only if an argument is of one of its own classes.
            let is_own = |value: &Ty| value.core().class().is_some();
            found.retain(|found| found.symbol.kind != Kind::Function || call.arguments.iter().flatten().any(is_own));
            let declared = Meaning::of_symbols(Certainty::Name, self.resolve_overloads(&found, call).0);
            return (Meaning { is_external: true, ..declared }, found);
        }
        let (chosen, certainty) = self.resolve_overloads(&found, call);
        let mut meaning = Meaning::of_symbols(certainty, chosen);
        if certainty == Certainty::Name {
            meaning = meaning.arbitrary();
        }
        if let Some(class) = name.owner.as_ref().and_then(Ty::class).filter(|_| found.is_empty()) {
            meaning.is_external =
                self.self_and_bases(class).any(|(base, _)| self.rules.library().member(&base, name.name).is_some());
        }
        // `Trait<T>::name` was found in one of several specialisations, and `T` decides which is meant.
        if let Some(class) =
            name.owner.as_ref().and_then(Ty::class).filter(|class| class.arguments.iter().any(Ty::is_unknown))
            && found.first().and_then(|own| own.owner.as_ref()).is_some_and(|own| own.symbol.has(Flags::SPECIALIZATION))
            && self.specializations(&class.symbol).len() > 1
        {
            meaning = meaning.arbitrary();
        }
        let is_guess = name.owner.as_ref().is_some_and(|owner| owner.is_guess);
        (meaning.at_most(if is_guess { Certainty::Likely } else { Certainty::Exact }), found)
    }

    /// The fallback when lookup fails: matches by spelling, and by the kinds of symbol that suit the use.
    pub(crate) fn guess(&self, name: &NameAtSite, call: &Call) -> Meaning {
        let depends_on = name.owner.as_ref().and_then(|owner| match &owner.shape {
            Shape::Dependent(parameter) => Some(parameter.clone()),
            _ => None,
        });
        let meaning =
            if name.is_member_access() { self.member_namesakes(name.name, call) } else { self.guess_free(name) };
        Meaning { is_by_spelling: true, is_arbitrary: true, depends_on, ..meaning }
    }

    fn guess_free(&self, name: &NameAtSite) -> Meaning {
        let is_free = |symbol: &SymbolRef| symbol.namespace().is_some() || symbol.kind == Kind::Macro;
        let suits = |symbol: &SymbolRef| symbol.kind == Kind::Macro || name.want.allows(symbol);
        let free = self.namesakes(name.name, |symbol| name.owner.is_none() && is_free(symbol) && suits(symbol));
        let passed = || self.rules.declaring_macro_call(self, name);
        free.or_else(passed).or_else(|| self.namesakes(name.name, suits).at_most(Certainty::Name))
    }

    pub(crate) fn type_of_name(&self, site: &TermSite, term: TermId, want: Want) -> Ty {
        let Some(name) = self.name_use(site, term, want) else { return Ty::default() };
        if let (Lookup::Local(local), Some(unit)) = (name.written.lookup, site.unit) {
            let declared =
                unit.unit.locals.get(local as usize).map(|local| self.evaluate(site, local.ty, Want::Anything));
            let variable = declared.unwrap_or_default().with(RefKind::Lvalue);
            let arguments = name.written.arguments.as_ref().and_then(|_| self.call_of(site, &name, &[]).arguments);
            return arguments.map_or(variable.clone(), |arguments| self.call(&variable, Some(&arguments)));
        }
        let found = self.find(site, &name);
        let call = self.call_of(site, &name, &found);
        let (mut meaning, found) = self.meaning(site, &name, &call, found);
        if meaning.targets.is_empty()
            && let Some(ty) = self.rules.type_of_unfound(self, site, &name, &call)
        {
            return ty;
        }
        if meaning.is_external || (meaning.targets.is_empty() && !name.is_member_access()) {
            return self.type_of_outside(&name, &call);
        }
        if meaning.targets.is_empty() && site.unit.is_some() {
            meaning = self.guess(&name, &call);
        }
        let type_of = |target: &Target| match target {
            Target::Symbol(chosen) => self.type_of_use(chosen, &found, &call),
            Target::Synthesised(_) => Ty::default(),
        };
        let Some(best) = meaning.targets.first().map(type_of) else { return Ty::default() };
        // Ambiguous overloads usually share a return type. If the best few do, the type is not a guess.
        let agrees = |rival: &Target| type_of(rival).core().has_shape_of(best.core());
        let is_sure = meaning.certainty == Certainty::Exact
            || (!found.is_empty() && !call.object.is_guess && meaning.targets[1..].iter().take(3).all(agrees));
        best.clone().guessed_if(!is_sure)
    }

    /// The type of a name that the indexed source does not declare: from the standard library model, or an opaque
    /// class.
    fn type_of_outside(&self, name: &NameAtSite, call: &Call) -> Ty {
        let library = self.rules.library();
        let unseen = || Ty::external(name.name, call.explicit.clone(), false);
        let Some(owner) = &name.owner else {
            return library
                .unqualified(name.name, call)
                .or_else(|| call.arguments.is_none().then(unseen))
                .unwrap_or_default();
        };
        match &owner.shape {
            Shape::Namespace(_) if name.is_standard => library.qualified(name.name, call),
            Shape::Namespace(_) if call.arguments.is_none() => unseen(),
            Shape::Class(class) => {
                let inherited = |(base, _): (Ty, u32)| library.member(&base.constant_if(owner.is_const), name.name);
                self.self_and_bases(class).find_map(inherited).unwrap_or_default().guessed_if(owner.is_guess)
            }
            Shape::External(traits) if traits.is_standard && traits.name == "iterator_traits" => {
                let element = traits.arguments.first().map(|iterator| self.dereference(iterator)).unwrap_or_default();
                if name.name == "pointer" { element.pointer() } else { element }
            }
            _ => library.member(owner, name.name).unwrap_or_default(),
        }
    }
}
