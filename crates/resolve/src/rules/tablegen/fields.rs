//! Finds a TableGen field in the classes that a record derives from.

use refscope_syntax::{Kind, Lookup, Term, TermId};

use crate::Certainty;
use crate::engine::{Context, Meaning, Memo, OpenUnit, SymbolRef, Target, memo};

/// The search for a field gives up after this many classes.
const MOST_CLASSES: usize = 128;

impl Context<'_> {
    /// Resolves a name as a field of the enclosing record, or of the value before its dot.
    pub(in crate::rules) fn record_field(&self, unit: &OpenUnit, term: TermId) -> Meaning {
        Meaning::of_symbols(Certainty::Likely, self.field_of_term(unit, term))
    }

    fn field_of_term(&self, unit: &OpenUnit, term: TermId) -> Option<SymbolRef> {
        let Term::Name(written) = unit.unit.terms.get(term as usize)? else { return None };
        let record = match written.lookup {
            Lookup::Dot(owner) => self.within_budget(|| self.record_of(unit, owner))?,
            _ => self.file.source.symbol(unit.scope?),
        };
        self.field(record, self.file.names.get(written.name)?.text)
    }

    /// The record that a value names, or the class that is its declared type.
    fn record_of(&self, unit: &OpenUnit, term: TermId) -> Option<SymbolRef> {
        let Term::Name(written) = unit.unit.terms.get(term as usize)? else { return None };
        if let Lookup::Local(local) = written.lookup {
            return self.within_budget(|| self.record_of(unit, unit.unit.locals.get(local as usize)?.ty));
        }
        match self.field_of_term(unit, term) {
            Some(field) => self.record_named(field.source.outline().last_name(field.ty?)?),
            None => self.record_named(self.file.names.get(written.name)?.text),
        }
    }

    fn record_named(&self, name: &str) -> Option<SymbolRef> {
        memo(self.cache.of_rules::<Memo<String, Option<SymbolRef>>>(), name.to_owned(), || {
            match self.namesakes(name, |symbol| symbol.parent.is_none() && symbol.is_definition()).targets.first()? {
                Target::Symbol(found) => Some(found.symbol.clone()),
                Target::Synthesised(_) => None,
            }
        })
    }

    /// Searches a record and its superclasses for a field, breadth first.
    fn field(&self, record: SymbolRef, name: &str) -> Option<SymbolRef> {
        let mut classes = vec![record];
        for next in 0..MOST_CLASSES {
            let class = classes.get(next)?.clone();
            let is_child = |child: &SymbolRef| child.parent == Some(class.id);
            if let Some(field) = class.source.named(name).find(|own| is_child(own) && own.kind == Kind::Member) {
                return Some(field);
            }
            let parents = class.operands.iter().filter_map(|&parent| class.source.outline().last_name(parent));
            // The fields that a `defm` sets are those of the records in its multiclass.
            let made = (class.kind == Kind::Multiclass).then(|| class.source.symbols().find(is_child)).flatten();
            for parent in parents.filter_map(|parent| self.record_named(parent)).chain(made) {
                classes.extend((!classes.contains(&parent)).then_some(parent));
            }
        }
        None
    }
}
