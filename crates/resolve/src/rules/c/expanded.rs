//! Resolves a name again in expanded code, when a macro decides what it means.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use refscope_store::Declared;
use refscope_syntax::preprocess::Origin;
use refscope_syntax::{Expansion, Kind, Lookup, NameUse, SymbolId, Term, TermId};

use super::macro_uses::{MOST_USES, container};
use crate::engine::{Context, ExpandedCode, Meaning, NameInFile, OpenUnit, SymbolRef, Target, memo};
use crate::{Certainty, Entity, Place};

/// The most copies of one name that are resolved in one expanded declaration.
const MOST_COPIES: usize = 8;
/// The most declarations that are expanded for one question about one file.
const MOST_EXPANSIONS: u32 = 200;

/// The part of a file's cache that is about expansions.
#[derive(Default)]
pub(super) struct Expansions {
    /// Names are resolved in order, so the last few are the ones that are needed again.
    recent: RefCell<Vec<KnownExpansion>>,
    count: Cell<u32>,
}

type KnownExpansion = ((Place, Origin), Rc<ExpandedCode>);

/// The first name of a chain such as `first->second[0].third`.
fn root(unit: &OpenUnit, mut term: TermId) -> Option<&NameUse> {
    loop {
        term = match &unit.unit.terms[term as usize] {
            Term::Name(NameUse { lookup: Lookup::Dot(inner) | Lookup::Arrow(inner), .. })
            | Term::Dereference(inner)
            | Term::Index(inner)
            | Term::Pointer(inner)
            | Term::Call(inner) => *inner,
            _ => return unit.name(term),
        };
    }
}

impl Context<'_> {
    /// What a name means once macros are expanded; `None` if they have no bearing on it.
    pub(super) fn through_macros(
        &self,
        unit: &OpenUnit,
        term: TermId,
        name: NameInFile,
        plain: &Meaning,
    ) -> Option<Meaning> {
        let scope = unit.scope.map(|scope| self.file.source.symbol(scope));
        let (written, is_exact) = (unit.name(term)?, plain.certainty == Certainty::Exact);
        if let Some(definition) = scope.as_ref().filter(|scope| scope.kind == Kind::Macro) {
            // A local of the function that uses the macro would hide a variable, but is unlikely to hide anything else.
            let may_be_hidden = |own: &Target| matches!(own.kind(), Kind::Variable | Kind::Member | Kind::Enumerator);
            let is_open = !is_exact || (written.lookup == Lookup::Plain && plain.targets.iter().any(may_be_hidden));
            return (is_open && !plain.is_external).then(|| self.through_uses(definition, name, plain))?;
        }
        let is_unknown = !plain.is_external && (plain.targets.is_empty() || plain.is_by_spelling);
        if is_unknown && self.file.source.is_macro_argument(name.place.position) {
            let made = self.facts.made_of_argument(name.place, name.text);
            let is_one = made.iter().all(|own| own.name() == made[0].name());
            if !made.is_empty() {
                let is_sure = is_one || made[0].name() == name.text;
                return Some(Meaning::of_symbols(if is_sure { Certainty::Exact } else { Certainty::Likely }, made));
            }
        }
        let first = root(unit, term).filter(|first| is_unknown || first.name == name.id)?;
        let first_text = self.file.names.get(first.name)?.text;
        let is_macro_receiver = first.name != name.id && first.lookup == Lookup::Plain && self.is_macro(first.name);
        let is_in_call = || {
            let is_in_function = scope.as_ref().is_some_and(|scope| scope.kind == Kind::Function);
            !is_in_function && unit.uses.first().is_some_and(|callee| callee.0 != name.id && self.is_macro(callee.0))
        };
        let depends = is_macro_receiver
            || (is_unknown && is_in_call())
            || self.is_declared_in_a_macro(unit, first_text)
            || (is_unknown && first.lookup == Lookup::Plain && self.is_passed_to_a_macro(unit, first_text));
        // Any name of the unit leads to the same declaration, so its first serves as the key.
        let start = self.file.names.get(unit.uses.first().filter(|_| depends)?.0)?.place;
        let code = self.expanded_declaration(start, container(scope), Origin::Call)?;
        // Only the first of a macro's definitions is expanded.
        let definitions = self.visible_sources(Declared::Macro(first_text)).map(|own| own.named(first_text).count());
        self.meaning_of_copies(&[code], name, plain, definitions.sum::<usize>() <= 1)
    }

    fn is_macro(&self, name: u32) -> bool {
        let is_defined = |name: NameInFile| self.visible_sources(Declared::Macro(name.text)).next().is_some();
        self.file.names.get(name).is_some_and(is_defined)
    }

    /// Whether the unit uses a macro whose body declares a variable of this name.
    fn is_declared_in_a_macro(&self, unit: &OpenUnit, name: &str) -> bool {
        let declaring = memo(&self.c_cache().declaring_macros, name.into(), || {
            let mut macros = Vec::new();
            for source in self.visible_sources(Declared::MacroVariable(name)) {
                let outline = source.outline();
                let declares = |own: &&Expansion| own.argument == Expansion::DECLARED && outline.name(own.name) == name;
                macros.extend(outline.expansions.iter().filter(declares).map(|own| outline.name(own.callee).into()));
            }
            macros.into()
        });
        let mut used = unit.uses.iter().filter_map(|entry| self.file.names.get(entry.0));
        !declaring.is_empty() && used.any(|used| declaring.iter().any(|own| **own == *used.text))
    }

    fn is_passed_to_a_macro(&self, unit: &OpenUnit, name: &str) -> bool {
        const MOST_CALLS: usize = 2000;
        let is_it = |&argument: &TermId| {
            let first = root(unit, argument).filter(|first| first.lookup == Lookup::Plain);
            first.and_then(|first| self.file.names.get(first.name)).is_some_and(|first| first.text == name)
        };
        let calls = unit.uses.iter().filter_map(|entry| unit.name(entry.1));
        let mut calls = calls.filter(|call| call.lookup == Lookup::Plain && call.arguments.is_some()).take(MOST_CALLS);
        calls.any(|call| call.arguments.iter().flatten().any(is_it) && self.is_macro(call.name))
    }

    /// The meanings of the copies of `name` in expanded code, up to one more than [`MOST_COPIES`].
    fn meanings_in(&self, code: &Rc<ExpandedCode>, name: NameInFile) -> Vec<Meaning> {
        let context = Context::expanded(self.facts, code);
        let copies = context.file.names.expanded().filter(|copy| copy.place == name.place && copy.text == name.text);
        let mut meanings: Vec<Meaning> = copies.take(MOST_COPIES + 1).map(|copy| context.meaning_of(copy).0).collect();
        // The ids of the symbols that the expansion declares mean nothing outside it.
        for target in meanings.iter_mut().flat_map(|meaning| &mut meaning.targets) {
            if let Target::Symbol(found) = target
                && let own = &found.symbol
                && (own.source.slot == code.source.slot && own.id >= code.first_symbol)
            {
                *target =
                    Target::Synthesised(Entity::defined_at(own.name(), own.written_name(), own.kind, own.place()));
            }
        }
        meanings
    }

    /// A name in a macro's body means whatever it does where the macro is used.
    fn through_uses(&self, definition: &SymbolRef, name: NameInFile, plain: &Meaning) -> Option<Meaning> {
        let uses = memo(&self.c_cache().macro_uses, definition.id, || Rc::new(self.facts.uses_of(definition)));
        let codes =
            uses.found.iter().map(|&(place, parent)| self.expanded_declaration(place, parent, Origin::Spelling));
        let codes: Vec<_> = codes.collect::<Option<_>>()?;
        self.meaning_of_copies(&codes, name, plain, uses.is_whole)
    }

    /// `None` once this file has had its share of expansions, each of which costs as much as reading the file.
    fn expanded_declaration(&self, place: Place, parent: Option<SymbolId>, origin: Origin) -> Option<Rc<ExpandedCode>> {
        let Expansions { recent, count } = &self.c_cache().expansions;
        if let Some((_, code)) = recent.borrow().iter().find(|known| known.0 == (place, origin)) {
            return Some(code.clone());
        }
        count.update(|count| count + 1);
        let code =
            Rc::new((count.get() <= MOST_EXPANSIONS).then(|| self.facts.expand_declaration(place, parent, origin))?);
        let mut recent = recent.borrow_mut();
        recent.truncate(2 * MOST_USES);
        recent.insert(0, ((place, origin), code.clone()));
        Some(code)
    }

    /// Joins the meanings of all the copies of a name in expanded code. Unless those settle it, the candidates that it
    /// has without any expansion remain as rivals.
    fn meaning_of_copies(
        &self,
        codes: &[Rc<ExpandedCode>],
        name: NameInFile,
        plain: &Meaning,
        is_whole: bool,
    ) -> Option<Meaning> {
        let copies: Vec<Vec<Meaning>> = codes.iter().map(|code| self.meanings_in(code, name)).collect();
        let is_known = |own: &Meaning| own.is_external || !(own.targets.is_empty() || own.is_by_spelling);
        let is_settled = is_whole && copies.iter().all(|own| own.len() <= MOST_COPIES && own.iter().all(is_known));
        let known: Vec<Meaning> = copies.into_iter().flatten().filter(is_known).collect();
        let mut joined = known.first().map(|_| Meaning::unknown())?;
        joined.add(known.iter().filter_map(|own| own.targets.first().cloned()));
        joined.meant = joined.targets.len();
        joined.is_arbitrary = known.iter().any(|own| own.is_arbitrary);
        joined.is_external = is_settled && known.iter().all(|own| own.is_external);
        joined.add(known.iter().flat_map(|own| own.targets.clone()));
        if !is_settled {
            joined.add(plain.targets.iter().filter(|_| plain.is_by_spelling).cloned());
            joined.unread.clone_from(&plain.unread);
        }
        let is_exact =
            is_settled && joined.targets.len() == 1 && known.iter().all(|own| own.certainty == Certainty::Exact);
        joined.certainty = match joined.meant {
            0 => Certainty::Name,
            _ if is_exact => Certainty::Exact,
            _ => Certainty::Likely,
        };
        Some(joined)
    }
}
