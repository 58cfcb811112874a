//! Decides what one use of a name means, and what type that gives it.

use refscope_syntax::{Flags, Kind, Lookup, NameUse, Term, TermId};

use super::lookup::Want;
use super::overloads::{Call, takes};
use super::types::{Reference, Shape, Ty};
use super::{Context, Found, Meaning, Site, Start, Target, standard};
use crate::resolve::Certainty;
use crate::resolve::declarations::Sym;
use crate::resolve::occurrences::OpenUnit;

/// The namespace of the standard library. What a project declares in it is never the whole of it.
const STANDARD: &str = "std";

pub(super) fn is_standard(namespace: &str) -> bool {
    namespace.strip_prefix(STANDARD).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// Whether a call's choice and result are the same whatever types its arguments have.
fn is_settled_by_count(found: &[Found], call: &Call) -> bool {
    let is_plain_method = |Found { symbol, owner }: &Found| {
        let is_template = symbol.has(Flags::TEMPLATE) || symbol.template_parameters().next().is_some();
        owner.is_some() && symbol.kind == Kind::Function && !is_template
    };
    found.iter().all(is_plain_method) && found.iter().filter(|found| takes(found, call)).count() == 1
}

/// A name with what stands before it.
struct Use<'a> {
    name: &'a str,
    written: &'a NameUse,
    want: Want,
    /// The namespace, class or object that it is a member of.
    owner: Option<Ty>,
}

impl Use<'_> {
    fn is_member_access(&self) -> bool {
        matches!(self.written.lookup, Lookup::Dot(_) | Lookup::Arrow(_))
    }

    fn is_standard(&self) -> bool {
        match self.owner.as_ref().map(|owner| &owner.shape) {
            Some(Shape::Namespace(namespace)) => is_standard(namespace),
            Some(Shape::Outside(outside)) => outside.is_standard,
            Some(_) => false,
            None => self.name == STANDARD,
        }
    }
}

impl Context<'_> {
    /// What a name in one of this file's units means.
    pub(super) fn meaning_in_unit(&self, unit: &OpenUnit, term: TermId, line: u32) -> Meaning {
        self.line.set(line);
        let site =
            Site { source: &self.source, unit: Some(unit), scope: unit.scope, start: Start::Inside, instance: None };
        let Some(name) = self.name_use(&site, term, Want::Anything) else { return Meaning::unknown() };
        let (is_plain, is_called) = (name.owner.is_none(), name.written.arguments.is_some());
        let looks_like_macro = !name.name.contains(char::is_lowercase);
        let as_macro = || self.macro_named(name.name, line, is_called);
        let meaning = if is_plain && looks_like_macro { as_macro() } else { Meaning::unknown() };
        let found = if meaning.targets.is_empty() { self.find(&site, &name) } else { Vec::new() };
        let call = self.call_of(&site, &name, &found);
        let meaning = meaning.or_else(|| self.meaning(&site, &name, &call, found).0);
        if !self.is_c_family() {
            return self.temper(meaning, name.owner.as_ref().map(|owner| &owner.shape), || self.guess(&name, &call));
        }
        let meaning = meaning.or_else(as_macro).or_else(|| self.meaning_beyond_outlines(&site, &name));
        meaning.or_else(|| self.guess(&name, &call))
    }

    fn name_use<'a>(&'a self, site: &'a Site, term: TermId, want: Want) -> Option<Use<'a>> {
        let Term::Name(written) = site.term(term) else { return None };
        let (name, want) = match site.unit {
            Some(unit) => {
                let want = if unit.is_qualifier[term as usize] { Want::Type } else { Want::Anything };
                (self.occurrences.get(written.name)?.text, want)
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
            // A dot after a pointer shows that it was an object.
            Lookup::Dot(object) => Some(value(object)).map(|object| object.core().clone().guessed_if(object.is_guess)),
            Lookup::Arrow(pointer) => Some(self.through_arrow(&value(pointer))),
            Lookup::Plain | Lookup::Local(_) | Lookup::Initializer | Lookup::Tag => None,
        };
        Some(Use { name, written, want: if written.lookup == Lookup::Tag { Want::Tag } else { want }, owner })
    }

    /// Works out only what can matter to a choice among `found`.
    fn call_of(&self, site: &Site, name: &Use, found: &[Found]) -> Call {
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

    /// Everything that the name of a term finds, before a call chooses among them.
    pub(super) fn declarations(&self, site: &Site, term: TermId, want: Want) -> Vec<Found> {
        self.name_use(site, term, want).map(|name| self.find(site, &name)).unwrap_or_default()
    }

    fn find(&self, site: &Site, name: &Use) -> Vec<Found> {
        let within = |want| match name.owner.as_ref().map(|owner| &owner.shape) {
            None => self.lookup(site, name.name, want),
            Some(Shape::Namespace(namespace)) => self.lookup_in_namespace(site, namespace, name.name, want),
            Some(Shape::Module(files)) => self.in_module(files, name.name, want),
            Some(Shape::Class(class)) => self.members(class, name.name, want),
            Some(_) => Vec::new(),
        };
        let mut found = within(name.want);
        // What stands for a type in an outline may be a constant, as a template's argument or in `decltype`.
        if found.is_empty() && name.want == Want::Type && site.unit.is_none() {
            found = within(Want::Anything);
        }
        if name.is_standard() {
            found.retain(|found| found.symbol.is_definition() && !found.symbol.has(Flags::SPECIALIZATION));
        }
        found
    }

    /// The meaning by the language's own lookup, with all that the lookup found.
    fn meaning(&self, site: &Site, name: &Use, call: &Call, mut found: Vec<Found>) -> (Meaning, Vec<Found>) {
        self.keep_by_use(&mut found, call);
        let may_be_free = |found: &Found| found.owner.is_none() && found.symbol.kind == Kind::Function;
        if name.written.lookup == Lookup::Plain && self.is_c_family() && found.iter().all(may_be_free) {
            self.drop_later_overloads(site, call, &mut found);
            found.extend(self.by_arguments(site, name.name, call));
        }
        if name.is_standard() {
            // A project's overloads of `std::swap` are for its own types.
            let is_own = |value: &Ty| value.core().class().is_some();
            found.retain(|found| found.symbol.kind != Kind::Function || call.arguments.iter().flatten().any(is_own));
            let declared = Meaning::of_symbols(Certainty::Name, self.choose(&found, call).0);
            return (Meaning { is_outside: true, ..declared }, found);
        }
        let (chosen, certainty) = self.choose(&found, call);
        let mut meaning = Meaning::of_symbols(certainty, chosen);
        if let Some(class) = name.owner.as_ref().and_then(Ty::class).filter(|_| found.is_empty()) {
            meaning.is_outside = self.lineage(class).any(|(base, _)| standard::member(&base, name.name).is_some());
        }
        let is_guess = name.owner.as_ref().is_some_and(|owner| owner.is_guess);
        (meaning.at_most(if is_guess { Certainty::Likely } else { Certainty::Exact }), found)
    }

    /// A call sees only the functions above it, unless it is in a template and so is bound later.
    fn drop_later_overloads(&self, site: &Site, call: &Call, found: &mut Vec<Found>) {
        let is_later = |Found { symbol, .. }: &Found| {
            site.unit.is_some() && symbol.source.slot == self.source.slot && symbol.position.line > self.line.get()
        };
        let is_in_template = || self.scopes(site).symbols.iter().any(|(scope, _)| scope.has(Flags::TEMPLATE));
        // If none above fits, a macro may have declared the one below.
        if found.iter().any(is_later) && found.iter().any(|own| !is_later(own) && takes(own, call)) && !is_in_template()
        {
            found.retain(|own| !is_later(own));
        }
    }

    /// The functions in the namespaces of a call's arguments.
    fn by_arguments(&self, site: &Site, name: &str, call: &Call) -> Vec<Found> {
        let classes = call.arguments.iter().flatten().filter_map(|value| value.core().class());
        let mut namespaces: Vec<_> =
            classes.map(|class| self.scopes(&Site::of(&class.symbol, None)).namespace).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let found =
            namespaces.iter().flat_map(|namespace| self.lookup_in_namespace(site, namespace, name, Want::Anything));
        found.filter(|found| found.symbol.kind == Kind::Function).collect()
    }

    /// What a macro or a generator declares.
    fn meaning_beyond_outlines(&self, site: &Site, name: &Use) -> Meaning {
        let scope = match name.written.lookup {
            Lookup::Scope(scope) => self.name_use(site, scope, Want::Type).map(|scope| scope.name),
            _ => None,
        };
        let made = self.made_by_macro(site, name.owner.as_ref(), name.name);
        made.or_else(|| match name.written.lookup {
            Lookup::Dot(_) | Lookup::Arrow(_) => Meaning::unknown(),
            _ => self.project.generated(self.source.slot, scope, name.name),
        })
    }

    /// Goes by the spelling, and by what sort of thing can stand here.
    fn guess(&self, name: &Use, call: &Call) -> Meaning {
        if name.is_member_access() {
            return self.member_namesakes(name.name, call);
        }
        let is_free = |symbol: &Sym| symbol.namespace().is_some() || symbol.kind == Kind::Macro;
        let suits = |symbol: &Sym| symbol.kind == Kind::Macro || name.want.allows(symbol);
        let free = self.namesakes(name.name, |symbol| name.owner.is_none() && is_free(symbol) && suits(symbol));
        // A macro that is passed one of the C library's types does not declare it.
        let may_be_made = self.is_c_family() && standard::integer(name.name).is_none();
        let passed = || if may_be_made { self.passed_to_macro(name.name) } else { Meaning::unknown() };
        free.or_else(passed).or_else(|| self.namesakes(name.name, suits).at_most(Certainty::Name))
    }

    pub(super) fn type_of_name(&self, site: &Site, term: TermId, want: Want) -> Ty {
        let Some(name) = self.name_use(site, term, want) else { return Ty::default() };
        if let (Lookup::Local(local), Some(unit)) = (name.written.lookup, site.unit) {
            let declared =
                unit.unit.locals.get(local as usize).map(|local| self.evaluate(site, local.ty, Want::Anything));
            let variable = declared.unwrap_or_default().with(Reference::Lvalue);
            let arguments = name.written.arguments.as_ref().and_then(|_| self.call_of(site, &name, &[]).arguments);
            return arguments.map_or(variable.clone(), |arguments| self.call(&variable, Some(&arguments)));
        }
        let found = self.find(site, &name);
        let call = self.call_of(site, &name, &found);
        let (mut meaning, found) = self.meaning(site, &name, &call, found);
        if meaning.is_outside || (meaning.targets.is_empty() && !name.is_member_access()) {
            return self.type_of_outside(&name, &call);
        }
        if meaning.targets.is_empty() && site.unit.is_some() {
            meaning = self.guess(&name, &call);
        }
        let type_of = |target: &Target| match target {
            Target::Symbol(chosen) => self.type_of_use(chosen, &found, &call),
            Target::Made(_) => Ty::default(),
        };
        let Some(best) = meaning.targets.first().map(type_of) else { return Ty::default() };
        // Overloads that could not be told apart mostly give one type.
        let agrees = |rival: &Target| type_of(rival).core().has_shape_of(best.core());
        let is_sure = meaning.certainty == Certainty::Exact
            || (!found.is_empty() && !call.object.is_guess && meaning.targets[1..].iter().take(3).all(agrees));
        best.clone().guessed_if(!is_sure)
    }

    fn type_of_outside(&self, name: &Use, call: &Call) -> Ty {
        let unseen = || Ty::outside(name.name, call.explicit.clone(), false);
        let Some(owner) = &name.owner else {
            return match standard::integer(name.name) {
                Some(integer) => integer.into(),
                None if name.name == STANDARD => Shape::Namespace(STANDARD.into()).into(),
                // It may be the standard library's, through `using`.
                None if standard::is_template(name.name) => standard::named(name.name, call),
                None if call.arguments.is_none() => unseen(),
                None => Ty::default(),
            };
        };
        match &owner.shape {
            Shape::Namespace(_) if name.is_standard() => standard::named(name.name, call),
            Shape::Namespace(_) if call.arguments.is_none() => unseen(),
            Shape::Class(class) => {
                let inherited = |(base, _): (Ty, u32)| standard::member(&base.constant_if(owner.is_const), name.name);
                self.lineage(class).find_map(inherited).unwrap_or_default().guessed_if(owner.is_guess)
            }
            Shape::Outside(traits) if traits.is_standard && traits.name == "iterator_traits" => {
                let element = traits.arguments.first().map(|iterator| self.dereference(iterator)).unwrap_or_default();
                if name.name == "pointer" { element.pointer() } else { element }
            }
            _ => standard::member(owner, name.name).unwrap_or_default(),
        }
    }
}
