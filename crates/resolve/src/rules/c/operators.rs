//! Chooses the function that an overloaded operator calls, among members, friends and free functions.

use std::sync::Arc;

use refscope_syntax::{Flags, Kind, Lookup, Operator, TermId};

use crate::Certainty;
use crate::engine::{Call, Candidate, Context, Meaning, Shape, TermSite, Ty, Want, enclosing, memo};

/// The operator, the namespace where it is used, and the types of its operands.
pub(super) type OperatorKey = (Operator, Arc<str>, Vec<Ty>);

impl Context<'_> {
    /// The meaning is external if the operator is the language's or the library's, and empty if the types are unknown.
    pub(super) fn operator(&self, site: &TermSite, operator: Operator, operands: Vec<Ty>) -> Meaning {
        let deciding = if operator.is_member_only() { &operands[..1] } else { &operands };
        let is_unknown = deciding.iter().any(Ty::is_unknown);
        if deciding.iter().all(|operand| operand.class().is_none()) {
            return Meaning { is_external: !is_unknown, ..Meaning::unknown() };
        }
        let is_guess = operands[0].is_unknown() || deciding.iter().any(|operand| operand.is_guess);
        let key = (operator, self.scopes(site).namespace, operands.clone());
        let meaning = memo(&self.c_cache().operators, key, || self.choose_operator(site, operator, &operands));
        let is_external = meaning.targets.is_empty() && !is_unknown;
        Meaning { is_external, ..meaning.at_most(if is_guess { Certainty::Name } else { Certainty::Exact }) }
    }

    fn choose_operator(&self, site: &TermSite, operator: Operator, operands: &[Ty]) -> Meaning {
        let name = operator.function_name();
        // If the left operand's type is unknown, it is most likely that of the right.
        let object = operands.iter().find(|operand| !operand.is_unknown()).cloned().unwrap_or_default();
        let mut members = match object.class() {
            // Every class has an assignment of its own, which hides those of its bases.
            Some(class) if operator.symbol() == "=" => self.own_members(class, &name, Want::Anything),
            Some(class) => self.members(class, &name, Want::Anything),
            None => Vec::new(),
        };
        if operator.symbol() == "=" && operands[1].has_shape_of(&object) && operands[1].may_equal(&object) {
            members.retain(|own| self.takes(own, &object));
        }
        let mut free = if operator.is_member_only() { Vec::new() } else { self.free_operators(site, &name, operands) };
        // With no class among the operands, only an operator for the enum itself can beat the built-in one.
        if operands.iter().all(|operand| operand.class().is_none() || operand.is_enum()) {
            free.retain(|own| operands.iter().any(|operand| operand.is_enum() && self.takes(own, operand)));
        }
        self.viable_overloads(&[
            (&members, &Call { object, explicit: Vec::new(), arguments: Some(operands[1..].to_vec()) }),
            (&free, &Call { arguments: Some(operands.to_vec()), ..Call::default() }),
        ])
    }

    /// Whether a function has a parameter of this class.
    fn takes(&self, function: &Candidate, class: &Ty) -> bool {
        let site = TermSite::of(&function.symbol, function.owner.clone());
        function
            .symbol
            .operands
            .iter()
            .any(|&parameter| self.evaluate(&site, parameter, Want::Type).has_shape_of(class))
    }

    /// The operators in scope, those in the namespaces of the operands' classes and bases, and those classes' friends.
    fn free_operators(&self, site: &TermSite, name: &str, operands: &[Ty]) -> Vec<Candidate> {
        let scopes = self.scopes(site);
        let mut namespaces: Vec<Arc<str>> = enclosing(&scopes.namespace).map(Arc::from).collect();
        namespaces.extend(self.all_nominated(site, &scopes));
        let mut found = Vec::new();
        for (base, _) in operands.iter().filter_map(Ty::class).flat_map(|class| self.self_and_bases(class)) {
            let Some(class) = base.class() else { continue };
            namespaces.push(self.scopes(&TermSite::of(&class.symbol, None)).namespace);
            let friends = class.symbol.source.named(name);
            let friends = friends.filter(|own| own.has(Flags::FRIEND) && own.parent == Some(class.symbol.id));
            found.extend(friends.map(|symbol| Candidate { symbol, owner: Some(class.clone()) }));
        }
        namespaces.sort_unstable();
        namespaces.dedup();
        let from = self.viewpoint(site);
        found.extend(self.in_namespaces(&from, namespaces.iter().map(|path| &**path), name, Want::Anything));
        found.retain(|own| own.symbol.kind == Kind::Function);
        found
    }

    /// An operator that is called by its name, as in `Base::operator=(other)`.
    pub(super) fn named_operator(
        &self,
        site: &TermSite,
        operator: Operator,
        lookup: Lookup,
        values: Vec<Ty>,
    ) -> Meaning {
        let (name, value) = (operator.function_name(), |term: TermId| self.evaluate(site, term, Want::Anything));
        let owner = match lookup {
            Lookup::Scope(owner) | Lookup::Dot(owner) => Some(value(owner)),
            Lookup::Arrow(pointer) => Some(self.through_arrow(&value(pointer))),
            _ => None,
        };
        let found = match owner.as_ref().map(|owner| &owner.shape) {
            None => self.lookup(site, &name, Want::Anything),
            Some(Shape::Namespace(namespace)) => self.lookup_in_namespace(site, namespace, &name, Want::Anything),
            Some(Shape::Class(class)) => self.members(class, &name, Want::Anything),
            Some(_) => Vec::new(),
        };
        let is_member_access = matches!(lookup, Lookup::Dot(_) | Lookup::Arrow(_));
        let object = owner.filter(|_| is_member_access).unwrap_or_else(|| self.this(site));
        let (chosen, certainty) =
            self.resolve_overloads(&found, &Call { object, explicit: Vec::new(), arguments: Some(values) });
        Meaning::of_symbols(certainty, chosen)
    }
}
