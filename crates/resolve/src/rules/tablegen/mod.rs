//! LLVM's TableGen: records, their fields, and the C++ names that are generated from them.

mod code;
mod fields;
mod generated;
mod naming;

use refscope_store::Slot;
use refscope_syntax::{Include, Kind, Language, Lookup, Term, TermId};

use super::standard::Standard;
use crate::engine::{Context, Meaning, NameInFile, OpenUnit, Rules, Semantics, SnapshotFacts, StandardLibrary};
use crate::{Certainty, Entity};

pub(super) struct TableGen;

fn is_record(entity: &Entity) -> bool {
    matches!(entity.kind, Kind::Record | Kind::Records)
}

impl Rules for TableGen {
    fn semantics(&self) -> Semantics {
        Semantics { has_implicit_this: true, prefers_nearest_namesake: true, ..Semantics::default() }
    }

    fn library(&self) -> &'static dyn StandardLibrary {
        &Standard
    }

    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot> {
        facts.header(from, include)
    }

    fn meaning_of_use(&self, context: &Context, unit: &OpenUnit, term: TermId, name: NameInFile) -> Meaning {
        let Term::Name(written) = &unit.unit.terms[term as usize] else { return Meaning::unknown() };
        if matches!(written.lookup, Lookup::Global) {
            return context.facts.meaning_in_code_block(name);
        }
        let is_field = matches!(written.lookup, Lookup::Initializer | Lookup::Dot(_));
        let by_name = || {
            let declared = context.namesakes(name.text, |symbol| match symbol.kind {
                Kind::Member => is_field,
                _ => !is_field && symbol.parent.is_none(),
            });
            let pasted = || context.facts.records_named(name.place.slot, None, name.text);
            declared.or_else(pasted).or_else(|| context.namesakes(name.text, |_| true))
        };
        let most = if matches!(written.lookup, Lookup::Dot(_)) { Certainty::Name } else { Certainty::Exact };
        context.record_field(unit, term).or_else(|| by_name().at_most(most))
    }

    fn spellings(&self, facts: &SnapshotFacts, entity: &Entity) -> Vec<String> {
        if is_record(entity) { facts.generated_spellings(entity) } else { vec![entity.name.clone()] }
    }

    fn is_exported_to(&self, entity: &Entity, language: Language) -> bool {
        is_record(entity) && language.family() == Language::CPP.family()
    }
}
