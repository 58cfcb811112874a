//! Template instantiation, template argument deduction, and the choice of a class's specialisation.

use std::rc::Rc;

use refscope_store::Declared;
use refscope_syntax::{Builtin, Flags, Kind, Lookup, Term, TermId};
use roaring::RoaringBitmap;

use super::context::{Candidate, Context, LookupStart, TermSite, memo};
use super::lookup::Want;
use super::outline::{SourceFile, SymbolRef};
use super::types::{Instance, RefKind, Shape, Ty, bounded};

/// Only the first this many specialisations of a template are searched for members. A type trait can have many more.
const MOST_SPECIALIZATIONS: usize = 24;
/// The index is searched for specialisations on at most this many of the types in a template's arguments.
const MOST_ARGUMENT_PARTS: usize = 8;

fn specializations_in(source: &SourceFile, template: &SymbolRef) -> Vec<SymbolRef> {
    let is_special =
        |other: &SymbolRef| other.has(Flags::SPECIALIZATION) && other.is_definition() && other.kind.is_class();
    // A specialisation may omit outer namespaces, by relying on `using namespace`.
    let is_of_it = |other: &SymbolRef| template.written_scopes().ends_with(&other.written_scopes());
    source.named(template.name()).filter(|other| is_special(other) && is_of_it(other)).collect()
}

/// The template that declares a parameter, and the parameter's index in it.
fn position(parameter: &SymbolRef) -> Option<(SymbolRef, usize)> {
    let template = parameter.container()?;
    let index = (parameter.id - template.id - 1) as usize;
    Some((template, index))
}

/// Whether a term in a template's declaration uses the parameter `name`, at any depth.
fn mentions(template: &SymbolRef, term: TermId, name: &str) -> bool {
    let outline = template.source.outline();
    match &outline.terms[term as usize] {
        Term::Name(used) => {
            (used.lookup == Lookup::Plain && outline.name(used.name) == name)
                || used.template_arguments.iter().any(|&argument| mentions(template, argument, name))
        }
        Term::Pointer(inner)
        | Term::Array(inner)
        | Term::Reference(inner)
        | Term::RvalueReference(inner)
        | Term::Const(inner)
        | Term::Function(inner) => mentions(template, *inner, name),
        _ => false,
    }
}

/// How many explicit template arguments a call should have: from those that are neither deduced nor defaulted, up to
/// the last that is not deduced.
pub(crate) fn explicit_arguments(function: &SymbolRef) -> std::ops::RangeInclusive<usize> {
    let (mut least, mut most) = (0, 0);
    for (parameter, count) in function.template_parameters().zip(1..) {
        if function.operands.iter().any(|&operand| mentions(function, operand, parameter.name())) {
            continue;
        }
        match (parameter.has(Flags::VARIADIC), parameter.ty) {
            (true, _) => return least..=usize::MAX,
            (false, None) if !parameter.name().is_empty() => (least, most) = (count, count),
            (false, _) if !parameter.name().is_empty() => most = count,
            _ => {}
        }
    }
    least..=most
}

impl Context<'_> {
    /// The argument, or the default, that an instance binds to a template parameter. An unbound one stays dependent.
    pub(crate) fn argument(&self, parameter: &SymbolRef, within: Option<&Rc<Instance>>) -> Ty {
        let bound = position(parameter).and_then(|(template, index)| {
            let instance = within?.of(&template).filter(|instance| !instance.arguments.is_empty())?;
            let default = || {
                let site = TermSite { start: LookupStart::Bases, ..TermSite::of(&template, Some(instance.clone())) };
                Some(self.evaluate(&site, parameter.ty?, Want::Type))
            };
            instance.arguments.get(index).cloned().or_else(default)
        });
        bound.unwrap_or_else(|| Shape::Dependent(parameter.clone()).into())
    }

    /// Instantiates a class, choosing a specialisation if one certainly matches. `namesakes` is all that lookup found
    /// for its name, including specialisations and forward declarations.
    pub(crate) fn instantiate(&self, found: &Candidate, arguments: Vec<Ty>, namesakes: &[Candidate]) -> Rc<Instance> {
        if let Some(own) = found.owner.as_ref().filter(|owner| owner.symbol == found.symbol && arguments.is_empty()) {
            return own.clone();
        }
        let symbol = self.definition(&found.symbol);
        let is_bound = |owner: &Rc<Instance>| !owner.arguments.is_empty() || owner.outer.is_some();
        let outer = found
            .owner
            .as_ref()
            .and_then(|owner| if owner.symbol == symbol { owner.outer.as_ref() } else { Some(owner) });
        let outer = outer.filter(|owner| is_bound(owner)).cloned();
        if arguments.is_empty() && outer.is_none() {
            return self.plain_instance(&symbol);
        }
        let mut arguments = bounded(arguments);
        // Default arguments may appear only on a forward declaration.
        let declared = namesakes.iter().map(|found| &found.symbol).chain([&found.symbol]);
        for template in declared.filter(|other| !other.has(Flags::SPECIALIZATION) && **other != symbol) {
            let known = self.instance(template, arguments.clone(), None);
            let defaults = template.template_parameters().skip(arguments.len()).take_while(|p| p.ty.is_some());
            arguments.extend(defaults.map(|parameter| self.argument(&parameter, Some(&known))));
        }
        let primary = self.instance(&symbol, arguments, outer);
        let seen = namesakes.iter().map(|found| &found.symbol).filter(|s| s.has(Flags::SPECIALIZATION));
        let for_arguments = self.specializations_for(&primary);
        let mut fitting = for_arguments.iter().chain(seen).filter_map(|special| self.specialize(&primary, special));
        fitting.find(|(_, is_sure)| *is_sure).map_or(primary.clone(), |(instance, _)| instance)
    }

    /// The specialisations, in any file, for a class among an instance's arguments. The header that uses a type trait
    /// seldom includes them, but the one-definition rule makes it safe to apply them in every file.
    fn specializations_for(&self, primary: &Rc<Instance>) -> Rc<[SymbolRef]> {
        memo(&self.headers.specializations, Rc::as_ptr(primary), || {
            let (template, mut slots) = (&primary.symbol, RoaringBitmap::new());
            for part in primary.arguments.iter().flat_map(Ty::walk).take(MOST_ARGUMENT_PARTS) {
                let name = match &part.shape {
                    Shape::Class(class) => class.symbol.name(),
                    Shape::External(external) => &external.name,
                    _ => continue,
                };
                slots |= &*self.facts.shared_declaring(Declared::Specialization(template.name(), name));
            }
            slots.iter().flat_map(|slot| specializations_in(&self.source_at(slot), template)).collect()
        })
    }

    /// Matches a specialisation against `primary`'s arguments. Returns its instance and whether the match is certain,
    /// or `None` on a mismatch.
    fn specialize(&self, primary: &Rc<Instance>, special: &SymbolRef) -> Option<(Rc<Instance>, bool)> {
        let patterns = &special.source.outline().name_use(special.ty?)?.template_arguments;
        let site = TermSite { start: LookupStart::Bases, ..TermSite::of(special, None) };
        let mut deduction = Deduction::new(special, Vec::new());
        let mut parameters = primary.symbol.template_parameters();
        for (index, &pattern) in patterns.iter().enumerate() {
            let default = parameters.next().map(|parameter| self.argument(&parameter, Some(primary)));
            let given = primary.arguments.get(index).cloned().or(default).unwrap_or_default();
            deduction.unify(&self.evaluate(&site, pattern, Want::Type), &given, true);
        }
        let instance = || self.instance(special, deduction.arguments, primary.outer.clone());
        (!deduction.has_mismatch).then(|| (instance(), !deduction.has_doubt))
    }

    pub(crate) fn specializations(&self, class: &SymbolRef) -> Vec<SymbolRef> {
        if !class.has(Flags::TEMPLATE) || class.has(Flags::SPECIALIZATION) {
            return Vec::new();
        }
        let mut specializations = specializations_in(&class.source, class);
        specializations.truncate(MOST_SPECIALIZATIONS);
        specializations
    }

    /// For a template that lacks a member, the member of the first specialisation that may apply.
    pub(crate) fn members_of_specializations(&self, primary: &Rc<Instance>, name: &str, want: Want) -> Vec<Candidate> {
        let class = &primary.symbol;
        if !class.operands.is_empty() {
            return Vec::new();
        }
        let specializations = self.specializations(class);
        let instances = specializations.iter().filter_map(|special| self.specialize(primary, special));
        let mut members = instances.map(|(instance, _)| self.members(&instance, name, want));
        members.find(|members| !members.is_empty()).unwrap_or_default()
    }

    /// Instantiates a function template from a call's explicit and deduced arguments. Any other function gets the
    /// instance of its class.
    pub(crate) fn deduce(&self, function: &Candidate, explicit: &[Ty], values: &[Ty]) -> Option<Rc<Instance>> {
        let Candidate { symbol, owner } = function;
        if symbol.kind != Kind::Function || symbol.template_parameters().next().is_none() {
            return owner.clone();
        }
        let mut deduction = Deduction::new(symbol, explicit.to_vec());
        let site = TermSite::of(symbol, owner.clone());
        for (&parameter, value) in symbol.operands.iter().zip(values) {
            let pattern = self.evaluate(&site, parameter, Want::Type);
            let value = if pattern.reference == RefKind::None { value.clone().copied() } else { value.clone() };
            // `ArrayRef<T>` is deduced from a class that derives from it too.
            let base = value
                .class()
                .and_then(|class| self.self_and_bases(class).find(|(base, _)| base.has_shape_of(&pattern)));
            deduction.unify(&pattern, &base.map_or(value, |base| base.0).with(RefKind::None), false);
        }
        Some(self.instance(symbol, bounded(deduction.arguments), owner.clone()))
    }
}

/// Template argument deduction: unifies patterns that contain the template's parameters with actual types.
struct Deduction<'a> {
    template: &'a SymbolRef,
    arguments: Vec<Ty>,
    has_mismatch: bool,
    /// Whether a match rests on an unknown type or on a constant whose value is not known.
    has_doubt: bool,
}

impl<'a> Deduction<'a> {
    fn new(template: &'a SymbolRef, arguments: Vec<Ty>) -> Self {
        Self { template, arguments, has_mismatch: false, has_doubt: false }
    }

    /// With `is_strict`, as for a specialisation, `given` must also have the pattern's `const` and reference
    /// qualifiers.
    fn unify(&mut self, pattern: &Ty, given: &Ty, is_strict: bool) {
        let is_qualified = (!pattern.is_const || given.is_const)
            && (pattern.reference == RefKind::None || pattern.reference == given.reference);
        self.has_mismatch |= is_strict && !is_qualified && !given.is_unknown();
        if let Shape::Dependent(parameter) = &pattern.shape
            && let Some((_, index)) = position(parameter).filter(|(template, _)| template == self.template)
        {
            self.has_doubt |= given.is_unknown() && !is_qualified;
            if self.arguments.len() <= index {
                self.arguments.resize(index + 1, Ty::default());
            }
            let deduced = Ty { is_const: given.is_const && !pattern.is_const, ..given.clone() };
            self.arguments[index] = std::mem::take(&mut self.arguments[index]).or_else(|| deduced);
            return;
        }
        // Among non-type arguments only `true` and `false` keep their value, so the others cannot be compared.
        let is_vague = |ty: &Ty| {
            ty.is_unknown() || matches!(ty.shape, Shape::Builtin(Builtin::Bool | Builtin::Int)) || ty.is_enum()
        };
        self.has_doubt |= is_vague(pattern) || is_vague(given);
        if pattern.has_shape_of(given) {
            pattern
                .parts()
                .iter()
                .zip(given.parts())
                .for_each(|(pattern, given)| self.unify(pattern, given, is_strict));
        } else {
            let are_values = matches!((&pattern.shape, &given.shape), (Shape::Builtin(_), Shape::Builtin(_)));
            let is_open =
                pattern.is_unknown() || given.is_unknown() || (are_values && (is_vague(pattern) || is_vague(given)));
            self.has_mismatch |= !is_open;
        }
    }
}
