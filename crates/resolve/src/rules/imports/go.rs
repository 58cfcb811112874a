//! What is particular to Go: modules, interfaces that are implemented without saying so, and its built-in functions.

use refscope_store::{Declared, Slot};
use refscope_syntax::Kind;

use super::library::Gives::*;
use super::library::Library;
use crate::engine::{Context, Shape, SnapshotFacts, SymbolRef, Want};

pub(super) const LIBRARY: Library = Library {
    members: &[(Unknown, "Load Pop")],
    functions: &[(Same, "make new append min max Clone")],
    prelude: "len cap make new append copy delete close panic recover print min max",
    untyped: "any",
    is_static: true,
    ..Library::NONE
};

/// The types that have every method of an interface, by name and number of parameters.
pub(super) fn implementations(facts: &SnapshotFacts, interface: &SymbolRef) -> Vec<SymbolRef> {
    let context = Context::new(facts, interface.source.slot);
    let mut methods = Vec::new();
    for (base, _) in context.self_and_bases(&context.plain_instance(interface)) {
        let Some(base) = base.class().map(|own| &own.symbol).filter(|_| interface.kind == Kind::Interface) else {
            continue;
        };
        methods.extend(base.source.symbols().filter(|own| own.parent == Some(base.id) && own.kind == Kind::Function));
    }
    let declaring = |method: &SymbolRef| -> Vec<Slot> { facts.declaring(Declared::Anywhere(method.name())) };
    let Some(rarest) = methods.iter().min_by_key(|method| declaring(method).len()) else { return Vec::new() };
    let mut found = Vec::new();
    for source in facts.sources(&declaring(rarest)) {
        let context = Context::new(facts, source.slot);
        for method in source.named(rarest.name()).filter(|own| own.kind == Kind::Function) {
            context.budget.reset();
            let Shape::Class(class) = context.written_owner(&method) else { continue };
            let has = |wanted: &SymbolRef| {
                let own = context.members(&class, wanted.name(), Want::Anything);
                own.iter()
                    .any(|own| own.symbol.kind == Kind::Function && own.symbol.operands.len() >= wanted.operands.len())
            };
            found.extend(methods.iter().all(has).then(|| class.symbol.clone()));
        }
    }
    found
}
