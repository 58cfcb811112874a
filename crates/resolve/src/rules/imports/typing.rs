//! The types of expressions: containers, closures, patterns, and what libraries give.

use refscope_store::Declared;
use refscope_syntax::{Flags, Form, Kind, Lookup, Term, TermId};

use super::library::{
    self, CALLABLE, FOREIGN, Gives, LIST, Library, MAP, TUPLE, UNION, is_among, name_of, named, part,
};
use super::lookup::{ImportCache, is_import, original_name};
use super::{Dialect, Imports, rust};
use crate::engine::{Call, Candidate, Context, LookupStart, NameAtSite, Shape, SymbolRef, TermSite, Ty, Want};

fn items(site: &TermSite, term: TermId) -> Vec<TermId> {
    site.term(term).items(site.unit.map_or(&site.source.outline().terms, |open| &open.unit.terms))
}

/// The name that a callee's term stands for, now that it has its arguments.
pub(super) fn callee_of(site: &TermSite, parameters: TermId) -> Option<TermId> {
    let term = *items(site, parameters).first().filter(|_| site.term(parameters).form() == Some(Form::Parameters))?;
    Some(if let Term::Copy(moved) = site.term(term) { *moved } else { term })
}

/// Whether a value of this type may be, or hold, one of the project's.
fn may_hold_own(ty: &Ty) -> bool {
    ty.walk().any(|own| own.is_guess || name_of(own).is_none_or(|name| name == CALLABLE))
}

impl Imports {
    pub(super) fn term_type(&self, context: &Context, site: &TermSite, term: TermId, want: Want) -> Option<Ty> {
        let (own, value) = (site.term(term), |term| context.evaluate(site, term, Want::Anything));
        if let Some(name) = own.primitive() {
            return Some(self.library.type_named(name, Vec::new()));
        } else if let Some(form) = own.form() {
            return Some(self.compound_type(context, site, (form, term), want));
        }
        Some(match *own {
            Term::Builtin(builtin) => library::of_builtin(builtin),
            Term::Copy(original) => context.evaluate(site, original, want),
            Term::Index(container) => self.library.value(&self.as_container(context, value(container), true)),
            Term::Element(container) => {
                let container = self.as_container(context, value(container), false);
                match (self.dialect, name_of(&container)) {
                    (Dialect::Go, Some(LIST)) => named(TUPLE, vec![named("int", Vec::new()), part(&container, 0)]),
                    _ => self.library.element(&container),
                }
            }
            Term::Part(whole, index) => {
                let whole = value(whole);
                let opened = self
                    .underlying(context, &whole)
                    .filter(|own| self.dialect == Dialect::Rust || name_of(own) == Some(TUPLE));
                match (opened.unwrap_or(whole), self.dialect) {
                    (tuple, _) if name_of(&tuple) == Some(TUPLE) => part(&tuple, index as usize),
                    // The second value of `v, ok := m[k]`.
                    (single, Dialect::Go) => Some(single).filter(|_| index == 0).unwrap_or_default(),
                    (other, _) => self.library.element(&self.as_container(context, other, false)),
                }
            }
            Term::Arithmetic(left, right) => super::overloads::wider(value(left), value(right)),
            Term::Defined(id) if site.source.symbol(id).kind == Kind::Function => self
                .function_value(context, &Candidate { symbol: site.source.symbol(id), owner: site.instance.clone() }),
            _ => return None,
        })
    }

    fn compound_type(&self, context: &Context, site: &TermSite, (form, term): (Form, TermId), want: Want) -> Ty {
        let items = items(site, term);
        let all = || items.iter().map(|&item| context.evaluate(site, item, want));
        let first = || all().next().unwrap_or_default();
        match form {
            Form::Tuple => named(TUPLE, all().collect()),
            Form::List => named(LIST, vec![first()]),
            Form::Map => named(MAP, all().collect()),
            Form::Union => library::union(all()),
            Form::Callable => named(CALLABLE, all().collect()),
            Form::Inputs => part(&self.as_callable(context, &first()), 0),
            Form::Output => part(&self.as_callable(context, &first()), 1),
            Form::Parameters => {
                // An argument can hold a closure whose type is asked for on the way.
                let (key, busy) =
                    ((site.unit.map(|unit| unit.index), term), &context.cache.of_rules::<ImportCache>().expecting);
                if !busy.borrow_mut().insert(key) {
                    return Ty::default();
                }
                let parameters = callee_of(site, term).map(|callee| self.parameters_of(context, site, callee));
                busy.borrow_mut().remove(&key);
                parameters.unwrap_or_default()
            }
            Form::Unwrapped => match first() {
                wrapper
                    if name_of(&wrapper).is_some_and(|name| name != TUPLE && name != LIST)
                        && !wrapper.parts().is_empty() =>
                {
                    part(&wrapper, 0)
                }
                plain if self.dialect == Dialect::Rust && plain.class().is_none() => Ty::default(),
                plain => plain,
            },
            Form::Payload => rust::payload(context, site, &items),
            Form::Super => self.base_of_this(context, site),
            _ => rust::module_keyword(context, site, form, items.first().map(|_| first())),
        }
    }

    fn base_of_this(&self, context: &Context, site: &TermSite) -> Ty {
        let bases = context.this(site).class().map(|class| context.bases(class)).unwrap_or_default();
        let is_class = |base: &&Ty| base.class().is_none_or(|own| own.symbol.kind != Kind::Interface);
        match self.dialect {
            Dialect::Python => library::union(bases.iter().cloned()),
            _ => bases.iter().find(is_class).cloned().unwrap_or_else(|| named(FOREIGN, Vec::new())),
        }
    }

    /// What a type of the project's is made from, as a named slice in Go or a tuple struct in Rust is.
    fn underlying(&self, context: &Context, ty: &Ty) -> Option<Ty> {
        let own = |(base, _): (Ty, u32)| {
            let class =
                base.class().filter(|class| class.symbol.ty.is_some() && class.symbol.kind != Kind::Function)?;
            let site = TermSite { start: LookupStart::Bases, ..TermSite::of(&class.symbol, Some(class.clone())) };
            Some(context.evaluate(&site, class.symbol.ty?, Want::Type))
                .filter(|own| !own.is_unknown() && own.shape != ty.shape)
        };
        context.self_and_bases(ty.class()?).find_map(own)
    }

    /// The library's type that a value is looped over or indexed as.
    fn as_container(&self, context: &Context, value: Ty, is_indexed: bool) -> Ty {
        let value = self.receiver_for(context, value, "");
        let Some(class) = value.class() else { return value };
        let result_of = |name: &str| {
            let method = context.members(class, name, Want::Anything).into_iter().next()?;
            Some(context.declared_type(&method.symbol, method.owner))
        };
        let each: &[&str] = if is_indexed { &["__getitem__", "Output"] } else { &["Item", "__next__"] };
        let made = each.iter().find_map(|name| result_of(name)).map(|element| named(LIST, vec![element]));
        let generic_base = || {
            context
                .self_and_bases(class)
                .map(|base| base.0)
                .find(|base| name_of(base).is_some() && !base.parts().is_empty())
        };
        let iterator = || {
            ["__iter__", "GetEnumerator", "iterator"]
                .into_iter()
                .find_map(result_of)
                .filter(|own| own.class().is_none())
        };
        made.or_else(|| self.underlying(context, &value)).or_else(iterator).or_else(generic_base).unwrap_or_default()
    }

    /// A value as a function, with its parameters and result.
    pub(super) fn as_callable(&self, context: &Context, value: &Ty) -> Ty {
        let value = match name_of(value) {
            Some(UNION) => {
                let each = value.parts().iter().map(|own| self.as_callable(context, own));
                return each.into_iter().find(|own| !own.is_unknown()).unwrap_or_default();
            }
            _ => self.receiver_for(context, value.clone(), ""),
        };
        let Some(class) = value.class() else {
            return Some(value).filter(|own| name_of(own) == Some(CALLABLE)).unwrap_or_default();
        };
        if let Some(underlying) = self.underlying(context, &value) {
            return context.within_budget(|| self.as_callable(context, &underlying));
        }
        // A closure stands for an interface that has one method.
        let is_method = |own: &SymbolRef| own.parent == Some(class.symbol.id) && own.kind == Kind::Function;
        let method = (self.dialect == Dialect::Java && class.symbol.kind == Kind::Interface)
            .then(|| class.symbol.source.symbols().find(is_method));
        method
            .flatten()
            .map(|symbol| self.function_value(context, &Candidate { symbol, owner: Some(class.clone()) }))
            .unwrap_or_default()
    }

    fn function_value(&self, context: &Context, Candidate { symbol, owner }: &Candidate) -> Ty {
        let site = TermSite::of(symbol, owner.clone());
        let parameters = symbol.operands.iter().map(|&own| context.evaluate(&site, own, Want::Type)).collect();
        named(CALLABLE, vec![named(TUPLE, parameters), context.declared_type(symbol, owner.clone())])
    }

    pub(super) fn call_result(&self, context: &Context, callee: &Ty) -> Ty {
        match (self.as_callable(context, callee), callee.class()) {
            (callable, _) if !callable.is_unknown() => part(&callable, 1),
            // A class and its instances have one type here, so a call is taken for a construction.
            (_, Some(_)) => callee.clone(),
            _ => Ty::default(),
        }
    }

    /// The functions that a call may run, best first, and its arguments. Closures count only by their length.
    pub(super) fn callees(&self, context: &Context, site: &TermSite, callee: TermId) -> (Vec<Candidate>, Call) {
        let Some(name) = context.name_use(site, callee, Want::Anything) else { return Default::default() };
        let argument = |&term: &TermId| match site.term(term).form() {
            Some(Form::Callable) => {
                let count = items(site, term).first().map_or(0, |&inputs| items(site, inputs).len());
                named(CALLABLE, vec![named(TUPLE, vec![Ty::default(); count]), Ty::default()])
            }
            _ => context.evaluate(site, term, Want::Anything),
        };
        let call = Call {
            object: name.owner.clone().unwrap_or_default(),
            explicit: name
                .written
                .template_arguments
                .iter()
                .map(|&own| context.evaluate(site, own, Want::Type))
                .collect(),
            arguments: Some(name.written.arguments.iter().flatten().map(argument).collect()),
        };
        let is_local = matches!(name.written.lookup, Lookup::Local(_));
        let mut found = if is_local { Vec::new() } else { context.declarations(site, callee, Want::Anything) };
        if let Some(class) = found.first().filter(|own| own.symbol.kind.is_class()) {
            found = self.constructors(context, &context.instantiate(class, call.explicit.clone(), &[]));
        }
        self.adjust(context, site, &name, &call, &mut found);
        (context.resolve_overloads(&found, &call).0, call)
    }

    fn parameters_of(&self, context: &Context, site: &TermSite, callee: TermId) -> Ty {
        let inputs = |value: Ty| part(&self.as_callable(context, &value), 0);
        let Term::Name(written) = site.term(callee) else {
            return inputs(context.evaluate(site, callee, Want::Anything));
        };
        if let (Lookup::Local(local), Some(open)) = (written.lookup, site.unit) {
            return inputs(context.evaluate(site, open.unit.locals[local as usize].ty, Want::Anything));
        }
        let (found, call) = self.callees(context, site, callee);
        let values = call.arguments.as_deref().unwrap_or_default();
        match found.first().filter(|own| !is_import(&own.symbol)) {
            Some(function) if function.symbol.kind == Kind::Function => {
                let values = self.with_receiver(function, &call);
                let owner = context.deduce(function, &call.explicit, &values);
                let parameters =
                    part(&self.function_value(context, &Candidate { symbol: function.symbol.clone(), owner }), 0);
                named(
                    TUPLE,
                    parameters
                        .parts()
                        .iter()
                        .skip(values.len() - call.arguments.iter().flatten().count())
                        .cloned()
                        .collect(),
                )
            }
            Some(variable) => inputs(context.declared_type(&variable.symbol, variable.owner.clone())),
            None => {
                // A library's function passes the elements of its container to the closures that it is given.
                let name = context.name_use(site, callee, Want::Anything).map_or("", |name| name.name);
                let holder = if call.object.parts().is_empty() && call.object.class().is_none() {
                    values.first()
                } else {
                    Some(&call.object)
                };
                let container = self.as_container(context, holder.cloned().unwrap_or_default(), false);
                let element = self.library.element(&container);
                if is_among("push push_back unshift add Add append", name) {
                    return named(TUPLE, vec![element; values.len()]);
                }
                let given = match name {
                    "map_err" | "or_else" | "unwrap_or_else" => vec![part(&container, 1)],
                    "fold" | "reduce" | "Aggregate" | "try_fold" => vec![Ty::default(), element],
                    "sort" | "sort_by" | "Sort" | "dedup_by" | "max_by" | "min_by" => vec![element.clone(), element],
                    _ => vec![element],
                };
                named(TUPLE, vec![named(CALLABLE, vec![named(TUPLE, given), Ty::default()]); values.len()])
            }
        }
    }

    /// A call's arguments, after its receiver if the function takes that as its first.
    pub(super) fn with_receiver(&self, function: &Candidate, call: &Call) -> Vec<Ty> {
        let is_static_call =
            call.object.class().is_some_and(|class| function.symbol.container().is_some_and(|own| own == class.symbol));
        let takes_it = function.symbol.has(Flags::EXTENSION) && function.owner.is_none() && !is_static_call;
        takes_it.then(|| call.object.clone()).into_iter().chain(call.arguments.iter().flatten().cloned()).collect()
    }

    pub(super) fn use_type(&self, context: &Context, found: &Candidate, call: &Call) -> Option<Ty> {
        let Candidate { symbol, owner } = found;
        Some(match symbol.kind {
            Kind::Using if self.module_named_by(context, symbol).is_none_or(|files| files.is_empty()) => {
                self.foreign_name(context, original_name(symbol), call)
            }
            Kind::Namespace if matches!(self.dialect, Dialect::Rust | Dialect::Script) => {
                Shape::Class(context.plain_instance(symbol)).into()
            }
            Kind::Typedef if symbol.template_parameters().next().is_some() => {
                context.declared_type(symbol, Some(context.instance(symbol, call.explicit.clone(), owner.clone())))
            }
            Kind::Function if call.arguments.is_some() => {
                let instance = context.deduce(found, &call.explicit, &self.with_receiver(found, call));
                let result = context.declared_type(symbol, instance);
                if symbol.has(Flags::GETTER) { self.call_result(context, &result) } else { result }
            }
            Kind::Function if symbol.has(Flags::GETTER) => context.declared_type(symbol, owner.clone()),
            Kind::Function => self.function_value(context, found),
            Kind::Variable if self.dialect == Dialect::Python && !call.explicit.is_empty() => {
                context.declared_type(symbol, None)
            }
            _ => return None,
        })
    }

    /// A library's type or function that needs no receiver.
    fn foreign_name(&self, context: &Context, name: &str, call: &Call) -> Ty {
        let Some(values) = &call.arguments else { return self.library.type_named(name, call.explicit.clone()) };
        if let Some(gives) = Library::look_up(self.library.functions, name) {
            let first = values.first().cloned().unwrap_or_default();
            let first = if matches!(gives, Gives::Same | Gives::Maybe(_)) {
                first
            } else {
                self.as_container(context, first, false)
            };
            return self.library.apply(
                gives,
                &first,
                (&call.explicit, values.get(1..).unwrap_or_default()),
                &Ty::default,
            );
        }
        let is_type = name.starts_with(char::is_uppercase) && !matches!(self.dialect, Dialect::Go | Dialect::Rust);
        let is_closed = self.library.is_static && call.explicit.is_empty() && !values.iter().any(may_hold_own);
        match (is_type, is_closed) {
            (true, _) => self.library.type_named(name, call.explicit.clone()),
            (false, true) => named(FOREIGN, Vec::new()),
            (false, false) => Ty::default(),
        }
    }

    pub(super) fn unfound_type(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
    ) -> Option<Ty> {
        let Some(owner) = &name.owner else {
            if self.dialect == Dialect::Python && name.name == "super" {
                return Some(self.base_of_this(context, site));
            }
            if self.dialect == Dialect::Rust
                && call.arguments.is_none()
                && let Some(top) = rust::library_crate(context, name.name)
            {
                return Some(top);
            }
            // Lookup may have missed one of the project's own, so nothing is ruled out for it.
            let is_declared = !is_among(self.library.prelude, name.name)
                && !context.facts.shared_declaring(Declared::Anywhere(name.name)).is_empty();
            return Some(
                self.foreign_name(context, name.name, call).guessed_if(is_declared && self.dialect != Dialect::Go),
            );
        };
        let is_type = call.arguments.is_none()
            && name.name.starts_with(char::is_uppercase)
            && name.name.contains(char::is_lowercase);
        let is_path = matches!(name.written.lookup, Lookup::Scope(_));
        let receiver = match &owner.shape {
            Shape::Module(files) if files.is_empty() => return Some(self.foreign_name(context, name.name, call)),
            Shape::Namespace(_) => return Some(self.foreign_name(context, name.name, call)),
            Shape::External(_) if is_path && call.arguments.is_some() => {
                return Some(rust::associated(owner, name.name, call));
            }
            Shape::External(_) if is_path || (is_type && !self.library.is_static) => {
                return Some(self.foreign_name(context, name.name, call));
            }
            Shape::External(_) => owner.clone(),
            Shape::Class(_) if is_among("clone to_owned default Clone MemberwiseClone", name.name) => {
                return Some(owner.clone());
            }
            Shape::Class(_) if self.library.is_static => self.as_container(context, owner.clone(), false),
            Shape::Class(class) if context.has_unseen_members(class) => {
                self.as_container(context, owner.clone(), false)
            }
            _ => Ty::default(),
        };
        let values = call.arguments.as_deref().unwrap_or_default();
        let returned = || values.last().map(|own| self.call_result(context, own)).unwrap_or_default();
        match Library::look_up(self.library.members, name.name) {
            Some(gives @ Gives::Named(_)) => Some(self.library.apply(gives, &receiver, (&[], &[]), &returned)),
            _ if receiver.is_unknown() => None,
            Some(gives) => Some(self.library.apply(gives, &receiver, (&call.explicit, values), &returned)),
            None if self.library.is_static
                && call.explicit.is_empty()
                && ![&receiver].into_iter().chain(values).any(may_hold_own) =>
            {
                Some(named(FOREIGN, Vec::new()))
            }
            None => Some(Ty::default()),
        }
    }

    /// Looks through unions, bounds and smart pointers to the type that has the member `name`.
    pub(super) fn receiver_for(&self, context: &Context, value: Ty, name: &str) -> Ty {
        let has_it = |ty: &Ty| ty.class().is_some_and(|class| !context.members(class, name, Want::Anything).is_empty());
        let again = |ty: Ty| context.within_budget(|| self.receiver_for(context, ty, name)).guessed_if(value.is_guess);
        let best_of = |choices: Vec<Ty>| {
            let own =
                choices.iter().find(|own| has_it(own)).or_else(|| choices.iter().find(|own| !own.parts().is_empty()));
            own.or(choices.iter().find(|own| own.class().is_some())).or(choices.first()).cloned()
        };
        match &value.shape {
            Shape::External(union) if union.name == UNION => {
                best_of(union.arguments.iter().cloned().map(again).collect())
            }
            Shape::External(pointer) if is_among(self.library.pointers, &pointer.name) => {
                Some(again(part(&value, 0))).filter(|held| has_it(held) || held.class().is_none() || name.is_empty())
            }
            Shape::Dependent(parameter) => {
                let bound = |&term: &TermId| again(context.evaluate(&TermSite::of(parameter, None), term, Want::Type));
                best_of(parameter.operands.iter().map(bound).collect())
                    .filter(|own| has_it(own) || own.class().is_none())
            }
            Shape::Class(class)
                if matches!(self.dialect, Dialect::Rust | Dialect::Go) && !name.is_empty() && !has_it(&value) =>
            {
                let target = context
                    .members(class, "Target", Want::Type)
                    .into_iter()
                    .find(|own| own.symbol.kind == Kind::Typedef);
                let target = target.map(|own| context.declared_type(&own.symbol, own.owner));
                target.or_else(|| self.underlying(context, &value).filter(|own| own.class().is_some())).map(again)
            }
            _ => None,
        }
        .unwrap_or_else(|| value.clone())
    }
}
