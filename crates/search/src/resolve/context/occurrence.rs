//! Says what one occurrence in the file is: a declaration, a local, or a use to be looked up.

use refscope_syntax::{Class, Kind, Language, Local, Lookup, Term};

use super::{Context, Meaning, Target};
use crate::resolve::declarations::Sym;
use crate::resolve::occurrences::Occurrence;
use crate::resolve::{Certainty, Entity};

/// How an occurrence uses what it means.
#[derive(Clone, Default)]
pub(in crate::resolve) struct Usage {
    pub(in crate::resolve) is_called: bool,
    pub(in crate::resolve) is_written: bool,
    /// The function or other declaration that it stands in.
    pub(in crate::resolve) within: Option<Sym>,
}

fn local(kind: Kind, declaration: Occurrence) -> Meaning {
    let entity = Entity::defined_at(declaration.text, declaration.text.to_owned(), kind, declaration.place);
    Meaning::new(Certainty::Exact, [Target::Made(entity)])
}

impl Context<'_> {
    pub(in crate::resolve) fn meaning_of(&self, occurrence: Occurrence) -> (Meaning, Usage) {
        let Occurrence { text: name, place, .. } = occurrence;
        self.refuel();
        if let Class::Defines(kind) | Class::Declares(kind) = occurrence.class {
            let declared = self.source.symbol_where(|symbol| symbol.position == place.position && symbol.kind == kind);
            let meaning =
                declared.map_or_else(|| local(kind, occurrence), |own| Meaning::of_symbols(Certainty::Exact, [own]));
            return (meaning, Usage::default());
        }
        let anywhere = || self.namesakes(name, |_| true);
        let Some((unit, term)) = self.occurrences.use_of(occurrence.id) else {
            return (self.macro_named(name, place.position.line, true).or_else(anywhere), Usage::default());
        };
        let Term::Name(written) = &unit.unit.terms[term as usize] else { return (anywhere(), Usage::default()) };
        let meaning = match written.lookup {
            Lookup::Local(index) => {
                let declaration = |own: &Local| Some(local(own.kind, self.occurrences.get(own.name)?));
                unit.unit.locals.get(index as usize).and_then(declaration).unwrap_or_else(Meaning::unknown)
            }
            _ if self.language == Language::TABLEGEN => {
                let is_field = matches!(written.lookup, Lookup::Initializer | Lookup::Dot(_));
                let by_name = || {
                    let declared = self.namesakes(name, |symbol| match symbol.kind {
                        Kind::Member => is_field,
                        _ => !is_field && symbol.parent.is_none(),
                    });
                    declared.or_else(|| self.project.records_named(place.slot, None, name)).or_else(anywhere)
                };
                let most = if matches!(written.lookup, Lookup::Dot(_)) { Certainty::Name } else { Certainty::Exact };
                self.record_field(&unit, term).or_else(|| by_name().at_most(most))
            }
            _ => self.meaning_in_unit(&unit, term, place.position.line),
        };
        let within = unit.scope.map(|scope| self.source.symbol(scope));
        (meaning, Usage { is_called: written.arguments.is_some(), is_written: written.is_written, within })
    }
}
