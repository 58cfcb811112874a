//! Matches the declarations in headers with the definitions that they declare.

use refscope_store::Declared;
use refscope_syntax::{Flags, Kind};

use crate::engine::{Context, SymbolRef, most_alike, signature};

/// The definitions of the same macro in all the branches of one `#if`.
fn arms_of_macro(definition: &SymbolRef) -> Vec<SymbolRef> {
    let all: Vec<SymbolRef> =
        definition.source.named(definition.name()).filter(|own| own.kind == Kind::Macro).collect();
    let arms = all.chunk_by(|_, later| later.has(Flags::LATER_ARM)).find(|arms| arms.contains(definition));
    arms.unwrap_or_default().to_vec()
}

impl Context<'_> {
    /// Every declaration and definition that is the same entity as `symbol`.
    pub(super) fn redeclarations(&self, symbol: &SymbolRef) -> Vec<SymbolRef> {
        match symbol.kind {
            Kind::Function | Kind::Variable => self.with_same_signature(symbol),
            Kind::Member if symbol.has(Flags::STATIC) => self.with_same_signature(symbol),
            Kind::Macro => arms_of_macro(symbol),
            _ if symbol.is_tag() => self.forward_declarations(symbol),
            _ => vec![symbol.clone()],
        }
    }

    /// A class's definition, and the forward declarations that this file sees.
    fn forward_declarations(&self, class: &SymbolRef) -> Vec<SymbolRef> {
        let (name, scopes) = (class.name(), class.written_scopes());
        let is_forward =
            |other: &SymbolRef| other.is_tag() && !other.is_definition() && other.written_scopes() == scopes;
        let mut family = vec![self.definition(class), class.clone()];
        if !class.has(Flags::SPECIALIZATION) {
            for source in self.visible_sources(Declared::Forward(name, scopes.last().unwrap_or(&""))) {
                family.extend(source.named(name).filter(is_forward));
            }
        }
        family
    }

    /// The redeclarations of a function or variable. If several definitions match, those whose files include the
    /// declaration are preferred.
    fn with_same_signature(&self, symbol: &SymbolRef) -> Vec<SymbolRef> {
        let (definitions, declarations): (Vec<SymbolRef>, Vec<SymbolRef>) =
            self.overload_set(symbol).into_iter().partition(SymbolRef::is_definition);
        let is_c = |symbol: &SymbolRef| !self.facts.rules(symbol.source.slot).semantics().has_overloads;
        let are_same = |left: &SymbolRef, right: &SymbolRef| {
            let arity = |function: &SymbolRef| function.template_parameters().count();
            let is_comparable = left.qualifier.is_some() || right.qualifier.is_some() || arity(left) == arity(right);
            left.kind != Kind::Function
                || is_c(left)
                || is_c(right)
                || (is_comparable && signature(left) == signature(right))
        };
        // An out-of-line definition must match some declaration, so take the closest if the types are spelt
        // differently.
        let declaration_of = |definition: &SymbolRef| {
            let same = declarations.iter().filter(|declaration| are_same(definition, declaration));
            let same = same.max_by_key(|declaration| self.file.visible.contains(declaration.source.slot)).cloned();
            same.or_else(|| {
                most_alike(definition, declarations.iter().cloned()).filter(|_| definition.qualifier.is_some())
            })
        };
        let anchor = if symbol.is_definition() { declaration_of(symbol) } else { Some(symbol.clone()) };
        let mut family = vec![symbol.clone()];
        let Some(anchor) = anchor else {
            // Matching definitions in one file are the branches of an `#if`, and so are one entity.
            let is_other_arm =
                |other: &SymbolRef| other.source.slot == symbol.source.slot && !other.has(Flags::TEMPLATE);
            family.extend(definitions.into_iter().filter(|other| is_other_arm(other) && are_same(symbol, other)));
            return family;
        };
        family.extend(declarations.iter().filter(|other| are_same(&anchor, other)).cloned());
        let defines =
            |definition: &SymbolRef| declaration_of(definition).is_some_and(|declared| family.contains(&declared));
        let mut definitions: Vec<SymbolRef> = definitions.into_iter().filter(defines).collect();
        if definitions.len() > 1 {
            let sees = |definition: &SymbolRef| {
                let closure = self.facts.include_closure(definition.source.slot);
                closure.contains(anchor.source.slot)
            };
            let seeing: Vec<SymbolRef> = definitions.iter().filter(|definition| sees(definition)).cloned().collect();
            definitions = if seeing.is_empty() { definitions } else { seeing };
        }
        if definitions.is_empty() && anchor.namespace() == Some("") {
            definitions = self.facts.assembly_labels(symbol.name());
        }
        family.extend(definitions);
        family
    }
}
