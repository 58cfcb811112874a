//! Finds the operator or the construction at a place, which no name in the text stands for.

use std::rc::Rc;

use refscope_syntax::{Callee, Class, ImplicitCall, Initialization, Kind, Position, Term, TermId};

use super::context::Context;
use super::meaning::Meaning;
use super::occurrences::{NameInFile, OpenUnit};
use super::outline::SymbolRef;
use crate::Certainty;

impl Context<'_> {
    pub(crate) fn meaning_of_call(&self, unit: &OpenUnit, call: &ImplicitCall) -> Meaning {
        self.budget.reset();
        self.line.set(call.position.line);
        self.rules.implicit_callee(self, unit, call.callee, &call.operands)
    }

    /// The constructions of the type or member that `term` names, each with its position.
    pub(crate) fn constructions(&self, unit: &OpenUnit, term: TermId, name: NameInFile) -> Vec<(Position, Meaning)> {
        let declared = unit.constructions_of(term).map(|call| (call.position, self.meaning_of_call(unit, call)));
        let mut constructions: Vec<_> = declared.collect();
        if let Term::Name(written) = &unit.unit.terms[term as usize]
            && let Some(arguments) = &written.arguments
        {
            self.budget.reset();
            self.line.set(name.place.position.line);
            let (callee, operands) = (Callee::Constructor(Initialization::Direct), [&[term], &arguments[..]].concat());
            constructions.push((name.place.position, self.rules.implicit_callee(self, unit, callee, &operands)));
        }
        constructions
    }

    /// The constructor that is called at a name: that of a variable, a member's initialiser or a temporary's type.
    pub(crate) fn constructor_at(&self, name: NameInFile) -> Option<Meaning> {
        let position = name.place.position;
        let is_it = |call: &ImplicitCall| call.position == position && matches!(call.callee, Callee::Constructor(_));
        let (unit, call) = match name.class {
            Class::Defines(Kind::Local) => self.file.names.units_around(name.id).find_map(|unit| {
                let call = unit.calls.iter().find(|call| is_it(call))?.clone();
                Some((unit, call))
            })?,
            Class::Defines(Kind::Variable | Kind::Member) => self.file.names.implicit_calls(is_it).next()?,
            _ => {
                let (unit, term) = self.file.names.use_of(name.id)?;
                return self
                    .constructions(&unit, term, name)
                    .into_iter()
                    .find(|own| own.0 == position)
                    .map(|own| own.1);
            }
        };
        Some(self.meaning_of_call(&unit, &call))
    }

    /// The name, start and meaning of the overloaded operator or the destructor at `position`.
    pub(crate) fn unspelt_meaning_at(&self, position: Position) -> Option<(String, Position, Meaning)> {
        if let Some(own) = self.unspelt_declaration_at(position) {
            return Some((own.name().to_owned(), own.position, Meaning::of_symbols(Certainty::Exact, [own])));
        }
        let (unit, call) = self.operator_at(position)?;
        let meaning = self.meaning_of_call(&unit, &call);
        Some((meaning.targets.first()?.name().to_owned(), call.position, meaning))
    }

    fn operator_at(&self, position: Position) -> Option<(Rc<OpenUnit>, ImplicitCall)> {
        let covers = |call: &ImplicitCall| {
            let start = call.position;
            start.line == position.line && (start.column..start.column + call.token_length()).contains(&position.column)
        };
        self.file.names.implicit_calls(covers).next()
    }

    /// The operator or destructor whose declaration has its name at `position`.
    fn unspelt_declaration_at(&self, position: Position) -> Option<SymbolRef> {
        let outline = self.file.source.outline();
        self.file.source.symbol_where(|own| {
            let (name, start) = (outline.name(own.name), own.position);
            let covers = || (start.column..start.column + name.len() as u32).contains(&position.column);
            start.line == position.line && own.kind == Kind::Function && is_unspelt(name) && covers()
        })
    }
}

/// Whether a function is an operator, a conversion or a destructor, whose name is not one word.
pub(crate) fn is_unspelt(name: &str) -> bool {
    name.starts_with("operator ") || name.starts_with('~')
}
