//! How the names in one declaration are used, with its locals already bound.
//!
//! A unit refers to a name by the number of its occurrence in the file, so it stores no spellings
//! and no positions: the frames have both.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{FactsBuilder, Kind, Lookup, NameId, NameUse, SymbolId, Term, TermId};

/// A name that lives inside one function, lambda or macro.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Local {
    /// The occurrence that declares it.
    pub name: NameId,
    /// A local, an argument or a label.
    pub kind: Kind,
    /// Its type, or the expression that gives it one.
    pub ty: TermId,
}

/// The terms and locals of one declaration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Every name that is used has one.
    pub terms: Vec<Term>,
    /// What [`Lookup::Local`] counts.
    pub locals: Vec<Local>,
}

/// A unit as it is stored, to be unpacked only when a name in it is asked about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedUnit {
    /// The function or other symbol from which its names are looked up.
    pub scope: Option<SymbolId>,
    first_name: NameId,
    later_names: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl PackedUnit {
    /// The occurrences that it spans. A unit for a local class lies within its function's span.
    pub fn names(&self) -> RangeInclusive<NameId> {
        self.first_name..=self.first_name + self.later_names
    }

    /// Unpacks it; `None` if the bytes are damaged.
    pub fn unpack(&self) -> Option<Unit> {
        let mut unit: Unit = postcard::from_bytes(&self.bytes).ok()?;
        let mut previous = self.first_name;
        unit.recode(|name| {
            previous = previous.wrapping_add((*name >> 1) ^ (*name & 1).wrapping_neg());
            *name = previous;
        });
        Some(unit)
    }
}

impl Unit {
    /// Swaps operands between indexes and distances, and lets `name` do the like for names.
    /// Distances are small and repeat, so they compress.
    fn recode(&mut self, mut name: impl FnMut(&mut NameId)) {
        for (term, index) in self.terms.iter_mut().zip(0u32..) {
            term.for_each_operand(|operand| *operand = index.wrapping_sub(*operand));
            if let Term::Name(name_use) = term {
                name(&mut name_use.name);
            }
        }
        self.locals.iter_mut().for_each(|local| name(&mut local.name));
    }

    /// Keeps the names, the types of locals, and what those refer to.
    fn drop_unused_terms(&mut self) {
        let mut is_used: Vec<bool> = self.terms.iter().map(|term| matches!(term, Term::Name(_))).collect();
        self.locals.iter().for_each(|local| is_used[local.ty as usize] = true);
        for (index, term) in self.terms.iter_mut().enumerate().rev() {
            if is_used[index] {
                term.for_each_operand(|operand| is_used[*operand as usize] = true);
            }
        }
        let count = |kept: &mut TermId, &is_used: &bool| Some(std::mem::replace(kept, *kept + TermId::from(is_used)));
        let new_ids: Vec<TermId> = is_used.iter().scan(0, count).collect();
        let mut is_used = is_used.into_iter();
        self.terms.retain_mut(|term| {
            term.for_each_operand(|operand| *operand = new_ids[*operand as usize]);
            is_used.next() == Some(true)
        });
        self.locals.iter_mut().for_each(|local| local.ty = new_ids[local.ty as usize]);
    }

    fn names(&self) -> impl Iterator<Item = NameId> {
        let used = self.terms.iter().filter_map(|term| match term {
            Term::Name(name) => Some(name.name),
            _ => None,
        });
        used.chain(self.locals.iter().map(|local| local.name))
    }
}

/// Collects a unit while its declaration is read.
#[derive(Default)]
pub(crate) struct UnitBuilder {
    unit: Unit,
    /// For each local, the offsets between which its name means it.
    visibility: Vec<Range<u32>>,
}

impl UnitBuilder {
    pub(crate) fn push(&mut self, term: Term) -> TermId {
        self.unit.terms.push(term);
        self.unit.terms.len() as TermId - 1
    }

    pub(crate) fn push_name(&mut self, name: NameId, lookup: Lookup) -> TermId {
        self.push(Term::Name(NameUse::new(name, lookup)))
    }

    /// Takes back a use that has turned out to be a declaration.
    pub(crate) fn forget(&mut self, name: TermId) {
        self.unit.terms[name as usize] = Term::Unknown;
    }

    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut NameUse> {
        self.unit.terms.iter_mut().filter_map(|term| match term {
            Term::Name(name) => Some(name),
            _ => None,
        })
    }

    pub(crate) fn term(&self, term: TermId) -> &Term {
        &self.unit.terms[term as usize]
    }

    /// If the term is nothing but a local, the type of that.
    pub(crate) fn type_of_local(&self, term: TermId) -> Option<TermId> {
        match self.term(term) {
            Term::Name(NameUse { lookup: Lookup::Local(local), arguments: None, .. }) => {
                Some(self.unit.locals[*local as usize].ty)
            }
            _ => None,
        }
    }

    pub(crate) fn name_mut(&mut self, term: TermId) -> Option<&mut NameUse> {
        match &mut self.unit.terms[term as usize] {
            Term::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Gives a name its arguments. It moves behind them, so that operands stay before their users.
    pub(crate) fn call(&mut self, name: TermId, arguments: Box<[TermId]>) -> TermId {
        let mut call = std::mem::replace(&mut self.unit.terms[name as usize], Term::Unknown);
        if let Term::Name(name) = &mut call {
            name.arguments = Some(arguments);
        }
        self.push(call)
    }

    /// Adds a local that is visible between two offsets, and gives its number.
    pub(crate) fn declare(&mut self, local: Local, visible: Range<u32>) -> u32 {
        self.unit.locals.push(local);
        self.visibility.push(visible);
        self.unit.locals.len() as u32 - 1
    }

    /// Binds and packs the unit; `None` if it holds no name.
    pub(crate) fn finish(mut self, scope: Option<SymbolId>, facts: &FactsBuilder) -> Option<PackedUnit> {
        let (first_name, last_name) = (self.unit.names().min()?, self.unit.names().max()?);
        self.bind_locals(facts);
        self.unit.drop_unused_terms();
        let mut previous = first_name;
        self.unit.recode(|name| {
            let step = name.wrapping_sub(std::mem::replace(&mut previous, *name)) as i32;
            *name = ((step << 1) ^ (step >> 31)) as u32;
        });
        Some(PackedUnit {
            scope,
            first_name,
            later_names: last_name - first_name,
            bytes: postcard::to_stdvec(&self.unit).ok()?,
        })
    }

    /// Binds by position alone, so a name that the parser could not place is still bound.
    fn bind_locals(&mut self, facts: &FactsBuilder) {
        if self.visibility.iter().all(Range::is_empty) {
            return;
        }
        let mut uses = Vec::new();
        let mut is_qualifier = vec![false; self.unit.terms.len()];
        for (index, term) in self.unit.terms.iter().enumerate() {
            match term {
                Term::Name(NameUse { name, lookup: Lookup::Plain, .. }) => uses.push((*name, index)),
                Term::Name(NameUse { lookup: Lookup::Scope(scope), .. }) => is_qualifier[*scope as usize] = true,
                _ => {}
            }
        }
        uses.retain(|&(_, index)| !is_qualifier[index]);
        uses.sort_unstable();
        let mut waiting: Vec<usize> = (0..self.visibility.len()).collect();
        waiting.sort_by_key(|&local| self.visibility[local].start);
        let mut waiting = waiting.into_iter().peekable();
        let mut visible: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (name, index) in uses {
            let offset = facts.name_offset(name);
            while let Some(local) = waiting.next_if(|&local| self.visibility[local].start <= offset) {
                visible.entry(facts.name_text(self.unit.locals[local].name)).or_default().push(local);
            }
            let Some(namesakes) = visible.get_mut(facts.name_text(name)) else { continue };
            while namesakes.pop_if(|local| self.visibility[*local].end <= offset).is_some() {}
            if let (Some(&local), Term::Name(name)) = (namesakes.last(), &mut self.unit.terms[index]) {
                name.lookup = Lookup::Local(local as u32);
            }
        }
    }
}
