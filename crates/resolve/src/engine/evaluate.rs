//! Type inference for terms, which are the stored form of types and expressions.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use refscope_syntax::{Builtin, Callee, Flags, Kind, Term, TermId};

use super::context::{Candidate, Context, TermSite, memo};
use super::lookup::Want;
use super::meaning::Target;
use super::outline::SymbolRef;
use super::overloads::Call;
use super::types::{Instance, RefKind, Shape, Ty, bounded};
use crate::Certainty;

/// `operator->` is applied again to its own result, up to this many times.
const LONGEST_ARROW_CHAIN: usize = 4;

impl TermSite<'_> {
    pub(crate) fn term(&self, term: TermId) -> &Term {
        let terms = self.unit.map_or(&self.source.outline().terms, |open| &open.unit.terms);
        terms.get(term as usize).unwrap_or(&Term::Unknown)
    }
}

impl Context<'_> {
    pub(crate) fn evaluate(&self, site: &TermSite, term: TermId, want: Want) -> Ty {
        let compute = || self.within_budget(|| self.compute(site, term, want));
        let scope = match (site.unit, site.scope) {
            (Some(unit), _) => return memo(&self.cache.values, (unit.index, term), compute),
            (None, Some(scope)) => site.source.symbol(scope),
            (None, None) => return compute(),
        };
        let bound = site.instance.as_ref().filter(|own| !own.arguments.is_empty() || own.outer.is_some());
        let (key, known) = ((scope, term, site.start, bound.map(Rc::as_ptr)), &self.headers.declared_types);
        // A type that depends on itself finds this unknown placeholder, which ends the recursion.
        match known.borrow_mut().entry(key.clone()) {
            Entry::Occupied(known) => return known.get().clone(),
            Entry::Vacant(place) => place.insert(Ty::default()),
        };
        let ty = compute();
        if ty.is_unknown() && self.budget.is_spent() {
            known.borrow_mut().remove(&key);
        } else {
            known.borrow_mut().insert(key, ty.clone());
        }
        ty
    }

    fn compute(&self, site: &TermSite, term: TermId, want: Want) -> Ty {
        if let Some(ty) = self.rules.type_of_term(self, site, term, want) {
            return ty;
        }
        let same = |term| self.evaluate(site, term, want);
        let value = |term| self.evaluate(site, term, Want::Anything);
        match *site.term(term) {
            Term::Unknown | Term::Auto => Ty::default(),
            Term::Name(_) => self.type_of_name(site, term, want),
            Term::This => self.this(site).pointer(),
            Term::Defined(id) => {
                self.class_type(&Candidate { symbol: site.source.symbol(id), owner: site.instance.clone() })
            }
            Term::Builtin(builtin) => builtin.into(),
            Term::Pointer(pointee) | Term::Array(pointee) => same(pointee).pointer(),
            Term::Reference(referent) => same(referent).with(RefKind::Lvalue),
            Term::RvalueReference(referent) => same(referent).with(RefKind::Rvalue),
            Term::Const(ty) => same(ty).constant_if(true),
            Term::Function(result) => Shape::Function(Rc::new(same(result))).into(),
            Term::Dereference(pointer) => self.dereference(&value(pointer)),
            Term::Index(array) => self.index(&value(array)),
            Term::Call(callee) => self.call(&value(callee), None),
            Term::Arithmetic(left, right) => {
                self.overloaded(site, term, left).or_else(|| arithmetic(value(left), || value(right)))
            }
            Term::Element(range) => self.element(&value(range)),
            Term::Part(whole, index) => self.part(&value(whole), index as usize),
            Term::Copy(original) => value(original).copied(),
        }
    }

    /// The result of the binary operator `term`, if it calls a function. Shifts are passed over: they are mostly long
    /// chains on a stream, which give the stream.
    fn overloaded(&self, site: &TermSite, term: TermId, left: TermId) -> Ty {
        let is_shift = |callee| matches!(callee, Callee::Operator(own) if matches!(own.symbol(), "<<" | ">>"));
        let Some(unit) = site.unit else { return Ty::default() };
        let Some(call) = unit.calls_on(left).find(|call| call.result == Some(term) && !is_shift(call.callee)) else {
            return Ty::default();
        };
        let meaning = self.rules.implicit_callee(self, unit, call.callee, &call.operands);
        let Some(Target::Symbol(chosen)) = meaning.targets.first() else { return Ty::default() };
        let values = call.operands.iter().map(|&operand| self.evaluate(site, operand, Want::Anything));
        let values = values.skip(call.operands.len().saturating_sub(chosen.symbol.operands.len())).collect();
        let result = self.result(chosen, &Call { arguments: Some(values), ..Call::default() });
        result.guessed_if(meaning.certainty == Certainty::Name)
    }

    fn class_type(&self, class: &Candidate) -> Ty {
        Shape::Class(self.instantiate(class, Vec::new(), &[])).into()
    }

    /// The type of `*this`.
    pub(crate) fn this(&self, site: &TermSite) -> Ty {
        let mut is_const = false;
        for (symbol, instance) in self.scopes(site).symbols {
            match instance {
                Some(instance) if symbol.kind.is_class() => {
                    return Ty::from(Shape::Class(instance)).constant_if(is_const);
                }
                _ => is_const |= symbol.has(Flags::CONST),
            }
        }
        Ty::default()
    }

    /// The type that a symbol's declaration gives: that of a variable, an alias or a function's result.
    pub(crate) fn declared_type(&self, symbol: &SymbolRef, instance: Option<Rc<Instance>>) -> Ty {
        symbol.ty.map(|term| self.evaluate(&TermSite::of(symbol, instance), term, Want::Type)).unwrap_or_default()
    }

    /// The type of a use that resolved to `found`. `namesakes` is everything that its lookup found.
    pub(crate) fn type_of_use(&self, found: &Candidate, namesakes: &[Candidate], call: &Call) -> Ty {
        let Candidate { symbol, owner } = found;
        if let Some(ty) = self.rules.type_of_use(self, found, call) {
            return ty;
        }
        if let Some(files) = self.rules.as_module(self, symbol) {
            return Shape::Module(files).into();
        }
        let as_type = |ty: Ty| if call.arguments.is_some() { ty.copied() } else { ty };
        match symbol.kind {
            Kind::Namespace => symbol.namespace_path().map(Shape::Namespace).unwrap_or_default().into(),
            Kind::NamespaceAlias => self.declared_type(symbol, None),
            Kind::TemplateParameter => as_type(self.argument(symbol, owner.as_ref())),
            Kind::Typedef if symbol.has(Flags::TEMPLATE) => {
                let alias = self.instance(symbol, bounded(call.explicit.clone()), owner.clone());
                as_type(self.declared_type(symbol, Some(alias)))
            }
            Kind::Typedef => as_type(self.declared_type(symbol, owner.clone())),
            Kind::Enumerator => symbol.container().map(|own| self.class_type(&own.into())).unwrap_or_default(),
            Kind::Variable | Kind::Member => {
                let ty = self.declared_type(symbol, owner.clone());
                let is_part =
                    symbol.kind == Kind::Member && !symbol.has(Flags::STATIC) && ty.reference == RefKind::None;
                let variable = ty
                    .constant_if(is_part && call.object.is_const && !symbol.has(Flags::MUTABLE))
                    .with(RefKind::Lvalue);
                if call.arguments.is_some() { self.call(&variable, call.arguments.as_deref()) } else { variable }
            }
            Kind::Function if call.arguments.is_some() => self.result(found, call),
            Kind::Function => Shape::Function(Rc::new(self.declared_type(symbol, owner.clone()))).into(),
            _ if symbol.is_tag() => Shape::Class(self.instantiate(found, call.explicit.clone(), namesakes)).into(),
            _ => Ty::default(),
        }
    }

    /// The return type of a call, with heuristics for templates whose return type cannot be computed.
    fn result(&self, function: &Candidate, call: &Call) -> Ty {
        let (symbol, values) = (&function.symbol, call.arguments.as_deref().unwrap_or_default());
        let declared = self.declared_type(symbol, self.deduce(function, &call.explicit, values));
        if !symbol.has(Flags::TEMPLATE) && !declared.is_unknown() {
            return declared;
        }
        match (call.explicit.first(), values) {
            // A cast such as `dyn_cast<T>(value)` computes its return type with type traits. Assume that it returns a
            // reference to `T` for an lvalue object, or else a pointer, and keeps `value`'s constness.
            (Some(target), [value]) if self.is_computed(symbol) && !declared.core().has_shape_of(target.core()) => {
                let is_object = value.class().is_some() && value.reference == RefKind::Lvalue && !self.has_arrow(value);
                let target = target.clone().constant_if(value.core().is_const && !target.is_unknown());
                match target.shape {
                    Shape::Pointer(_) => target,
                    _ if is_object => target.with(RefKind::Lvalue),
                    _ => target.pointer(),
                }
            }
            // A template with an unknown return type is often a range adaptor, so guess its first argument's type.
            (None, [range, ..]) if symbol.has(Flags::TEMPLATE) && !self.is_informative(&declared) => {
                range.clone().guessed_if(true)
            }
            _ => declared,
        }
    }

    /// Whether a type is known and, if it has parts, so is at least one of them.
    fn is_informative(&self, result: &Ty) -> bool {
        !result.is_unknown()
            && (result.parts().is_empty() || result.parts().iter().any(|part| self.is_informative(part)))
    }

    /// Whether a function's return type is `auto` or of the form `Trait<T>::type`, rather than spelt out.
    fn is_computed(&self, function: &SymbolRef) -> bool {
        let term = function.ty.map(|term| &function.source.outline().terms[term as usize]);
        match term {
            Some(Term::Name(name)) => match name.lookup {
                refscope_syntax::Lookup::Scope(owner) => {
                    let owner = function.source.outline().name_use(owner);
                    owner.is_some_and(|owner| !owner.template_arguments.is_empty())
                }
                _ => false,
            },
            _ => matches!(term, None | Some(Term::Auto | Term::Unknown)),
        }
    }

    fn has_arrow(&self, value: &Ty) -> bool {
        value.class().is_some_and(|class| !self.members(class, "operator ->", Want::Anything).is_empty())
    }

    /// The return type of an implicit method call, such as an overloaded operator or a range-for's `begin`.
    fn apply(&self, object: &Ty, method: &str, arguments: Vec<Ty>) -> Ty {
        let call = Call { object: object.clone(), explicit: Vec::new(), arguments: Some(arguments) };
        let on = |(ty, _): (Ty, u32)| self.rules.library().member(&ty.constant_if(object.is_const), method);
        let result = match &object.shape {
            Shape::Class(class) => {
                let found = self.members(class, method, Want::Anything);
                let chosen = self.resolve_overloads(&found, &call).0.into_iter().next();
                chosen
                    .map(|chosen| self.type_of_use(&chosen, &found, &call))
                    .or_else(|| self.self_and_bases(class).find_map(on))
            }
            _ => self.rules.library().member(object, method),
        };
        result.unwrap_or_default().guessed_if(object.is_guess)
    }

    pub(crate) fn dereference(&self, pointer: &Ty) -> Ty {
        match &pointer.shape {
            Shape::Pointer(pointee) => Ty::clone(pointee).with(RefKind::Lvalue).guessed_if(pointer.is_guess),
            Shape::Function(_) => pointer.clone(),
            Shape::Builtin(Builtin::String) => Builtin::Char.into(),
            _ => self.apply(pointer, "operator *", Vec::new()),
        }
    }

    /// The object whose members `value->` reaches.
    pub(crate) fn through_arrow(&self, value: &Ty) -> Ty {
        let mut value = value.clone();
        for _ in 0..LONGEST_ARROW_CHAIN {
            if matches!(value.shape, Shape::Pointer(_)) {
                return self.dereference(&value);
            }
            let next = self.apply(&value, "operator ->", Vec::new());
            if next.core().is_unknown() {
                // `->` on a class with no `operator->` means that the inferred type should have been a pointer.
                let is_object = value.class().is_some() && !self.has_arrow(&value);
                return if is_object { value } else { self.dereference(&value).guessed_if(true) };
            }
            value = next;
        }
        Ty::default()
    }

    fn index(&self, array: &Ty) -> Ty {
        match array.shape {
            Shape::Pointer(_) | Shape::Builtin(_) => self.dereference(array),
            _ => self.apply(array, "operator []", vec![Ty::default()]),
        }
    }

    pub(crate) fn call(&self, callee: &Ty, arguments: Option<&[Ty]>) -> Ty {
        if let Some(ty) = self.rules.result_of_calling(self, callee) {
            return ty;
        }
        match &callee.core().shape {
            Shape::Function(result) => Ty::clone(result).guessed_if(callee.is_guess),
            _ => self.apply(callee, "operator ()", arguments.unwrap_or_default().to_vec()),
        }
    }

    fn element(&self, range: &Ty) -> Ty {
        match range.shape {
            Shape::Pointer(_) | Shape::Builtin(_) => self.dereference(range),
            _ => self.dereference(&self.apply(range, "begin", Vec::new())),
        }
    }

    /// The type of the element at `index` in a structured binding.
    fn part(&self, whole: &Ty, index: usize) -> Ty {
        let Some(class) = whole.class() else { return self.rules.library().part(whole, index).unwrap_or_default() };
        if let Some(part) = self.self_and_bases(class).find_map(|(base, _)| self.rules.library().part(&base, index)) {
            return part.guessed_if(whole.is_guess);
        }
        let is_field = |field: &SymbolRef| {
            field.kind == Kind::Member && field.parent == Some(class.symbol.id) && !field.has(Flags::STATIC)
        };
        let field = class.symbol.source.symbols().filter(is_field).nth(index).filter(|_| !whole.is_guess);
        field.map(|field| self.declared_type(&field, Some(class.clone()))).unwrap_or_default()
    }
}

/// Approximates the usual arithmetic conversions. An overloaded operator is assumed to return the type of its left
/// operand, as those of streams and iterators do.
fn arithmetic(left: Ty, right: impl FnOnce() -> Ty) -> Ty {
    use Builtin::{Double, Float, Int, Long, Unsigned, UnsignedLong};
    let width = |ty: &Ty| match ty.shape {
        Shape::Builtin(builtin) => {
            [Unsigned, Long, UnsignedLong, Float, Double].iter().position(|&wide| wide == builtin)
        }
        _ => None,
    };
    if left.is_unknown() {
        return Ty::default();
    }
    let right = right();
    match (&left.shape, &right.shape) {
        (Shape::Pointer(_), Shape::Pointer(_)) => Long.into(),
        (Shape::Builtin(Builtin::String), _) => right.copied().guessed_if(true),
        (Shape::Builtin(_), Shape::Builtin(_)) if width(&left).max(width(&right)).is_none() => Int.into(),
        (Shape::Builtin(_), Shape::Builtin(_)) if width(&left) < width(&right) => right.copied(),
        (Shape::Builtin(_), Shape::Pointer(_) | Shape::Class(_) | Shape::External(_)) if !right.is_enum() => {
            right.copied()
        }
        (Shape::Class(_), _) => left,
        _ => left.copied(),
    }
}
