//! How the names in one declaration are used, with its locals already bound.
//!
//! A unit refers to a name by the number of its occurrence in the file, so it stores no spellings
//! and no positions: the frames have both.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Callee, FactsBuilder, ImplicitCall, Kind, Lookup, NameId, NameUse, Position, SymbolId, Term, TermId};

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
    #[serde(with = "serde_bytes")]
    implicit_calls: Vec<u8>,
}

/// Signed differences as small unsigned numbers, which are short as varints.
fn zigzag(step: u32) -> u32 {
    (step << 1) ^ ((step as i32) >> 31) as u32
}

fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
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
            previous = previous.wrapping_add(unzigzag(*name));
            *name = previous;
        });
        Some(unit)
    }

    /// The operators and constructions in it that may call a function, in order of position.
    pub fn implicit_calls(&self) -> Vec<ImplicitCall> {
        let mut calls: Vec<ImplicitCall> = postcard::from_bytes(&self.implicit_calls).unwrap_or_default();
        let (mut line, mut term) = (0u32, 0u32);
        for call in &mut calls {
            line = line.wrapping_add(call.position.line);
            call.position.line = line;
            call.for_each_operand(|operand| {
                term = term.wrapping_add(unzigzag(*operand));
                *operand = term;
            });
            call.result = call.result.map(|distance| term.wrapping_add(distance));
        }
        calls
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

    /// Whether a term is plainly a number or a pointer, for which no operator is overloaded.
    fn is_built_in(&self, term: TermId, depth: u32) -> bool {
        const DEEPEST: u32 = 6;
        let inner = |term| depth < DEEPEST && self.is_built_in(term, depth + 1);
        match self.terms[term as usize] {
            Term::Builtin(_) | Term::Pointer(_) | Term::Array(_) | Term::This | Term::Function(_) => true,
            Term::Const(term) | Term::Reference(term) | Term::Copy(term) => inner(term),
            Term::Arithmetic(left, right) => inner(left) && inner(right),
            Term::Name(NameUse { lookup: Lookup::Local(local), arguments: None, .. }) => {
                inner(self.locals[local as usize].ty)
            }
            _ => false,
        }
    }

    /// Says whether a call may have a class among its operands. A name that is called is a function unless it is a
    /// local, whose type then stands in for it.
    fn may_be_overloaded(&self, call: &mut ImplicitCall) -> bool {
        let Callee::Operator(operator) = call.callee else { return true };
        if operator.symbol() == "()" && call.result.take() == Some(call.operands[0]) {
            let Term::Name(NameUse { lookup: Lookup::Local(local), .. }) = self.terms[call.operands[0] as usize] else {
                return false;
            };
            call.operands[0] = self.locals[local as usize].ty;
        }
        let deciding = if operator.is_member_only() { &call.operands[..1] } else { &call.operands };
        !deciding.iter().all(|&operand| self.is_built_in(operand, 0))
    }

    /// Keeps the names, the types of locals, the operands of `calls`, and what those refer to.
    fn drop_unused_terms(&mut self, calls: &mut [ImplicitCall]) {
        let mut is_used: Vec<bool> = self.terms.iter().map(|term| matches!(term, Term::Name(_))).collect();
        self.locals.iter().for_each(|local| is_used[local.ty as usize] = true);
        calls.iter_mut().for_each(|call| call.for_each_operand(|operand| is_used[*operand as usize] = true));
        // An operand may come after its term, as the value of a pattern does.
        let mut pending: Vec<usize> = (0..is_used.len()).filter(|&index| is_used[index]).collect();
        while let Some(index) = pending.pop() {
            self.terms[index].for_each_operand(|&mut operand| {
                pending.extend((!std::mem::replace(&mut is_used[operand as usize], true)).then_some(operand as usize));
            });
        }
        let count = |kept: &mut TermId, &is_used: &bool| Some(std::mem::replace(kept, *kept + TermId::from(is_used)));
        let new_ids: Vec<TermId> = is_used.iter().scan(0, count).collect();
        for call in calls {
            call.for_each_operand(|operand| *operand = new_ids[*operand as usize]);
            call.result = call.result.filter(|&term| is_used[term as usize]).map(|term| new_ids[term as usize]);
        }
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
    /// Each with its offset. Most are dropped, so positions are worked out only at the end.
    implicit_calls: Vec<(u32, ImplicitCall)>,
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

    /// Fills a term that was pushed before its value was known.
    pub(crate) fn fill(&mut self, hole: TermId, term: Term) {
        self.unit.terms[hole as usize] = term;
    }

    pub(crate) fn local(&self, number: u32) -> &Local {
        &self.unit.locals[number as usize]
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

    pub(crate) fn add_implicit_call(
        &mut self,
        callee: Callee,
        offset: u32,
        operands: &[TermId],
        result: Option<TermId>,
    ) {
        let call = ImplicitCall { callee, position: Position::default(), operands: operands.into(), result };
        self.implicit_calls.push((offset, call));
    }

    /// Adds a local that is visible between two offsets, and gives its number.
    pub(crate) fn declare(&mut self, local: Local, visible: Range<u32>) -> u32 {
        self.unit.locals.push(local);
        self.visibility.push(visible);
        self.unit.locals.len() as u32 - 1
    }

    /// Binds and packs the unit; `None` if it holds no name and no call.
    pub(crate) fn finish(mut self, scope: Option<SymbolId>, facts: &FactsBuilder) -> Option<PackedUnit> {
        let span = self.unit.names().min().zip(self.unit.names().max());
        let (first_name, last_name) = span.or((!self.implicit_calls.is_empty()).then_some((0, 0)))?;
        self.bind_locals(facts);
        self.implicit_calls.retain_mut(|(_, call)| self.unit.may_be_overloaded(call));
        self.implicit_calls.sort_by_key(|call| call.0);
        let placed = |(offset, call)| ImplicitCall { position: facts.position(offset), ..call };
        let mut calls: Vec<ImplicitCall> = self.implicit_calls.into_iter().map(placed).collect();
        self.unit.drop_unused_terms(&mut calls);
        let mut previous = first_name;
        self.unit.recode(|name| *name = zigzag(name.wrapping_sub(std::mem::replace(&mut previous, *name))));
        let (mut line, mut term) = (0, 0u32);
        for call in &mut calls {
            call.position.line -= std::mem::replace(&mut line, call.position.line);
            call.for_each_operand(|operand| {
                *operand = zigzag(operand.wrapping_sub(std::mem::replace(&mut term, *operand)))
            });
            call.result = call.result.map(|result| result.wrapping_sub(term));
        }
        Some(PackedUnit {
            scope,
            first_name,
            later_names: last_name - first_name,
            bytes: postcard::to_stdvec(&self.unit).ok()?,
            implicit_calls: if calls.is_empty() { Vec::new() } else { postcard::to_stdvec(&calls).ok()? },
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
