//! What one name in the file means: it is a declaration, a local, a macro, or a use to be looked up.

use refscope_store::Declared;
use refscope_syntax::{Class, Flags, Kind, Local, Lookup, Term};
use roaring::RoaringBitmap;

use super::context::{Candidate, Context};
use super::occurrences::NameInFile;
use super::outline::{SourceFile, SymbolRef};
use crate::{Certainty, Entity, Location, Place};

/// Something that a name may mean.
#[derive(Clone)]
pub(crate) enum Target {
    Symbol(Candidate),
    /// An entity with no symbol in any outline: a local, or a name that a macro or a code generator declares.
    Synthesised(Entity),
}

impl Target {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Symbol(found) => found.symbol.kind,
            Self::Synthesised(entity) => entity.kind,
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Symbol(found) => found.symbol.name(),
            Self::Synthesised(entity) => &entity.name,
        }
    }

    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Symbol(found) => found.symbol.place(),
            Self::Synthesised(entity) => entity.place(),
        }
    }
}

/// What a name means, before its targets are completed to entities.
#[derive(Clone)]
pub(crate) struct Meaning {
    pub(crate) certainty: Certainty,
    /// Best first.
    pub(crate) targets: Vec<Target>,
    /// Whether it is known to be declared outside the indexed source.
    pub(crate) is_external: bool,
    /// Further files that declare the name, which were skipped because there were too many.
    pub(crate) unread: RoaringBitmap,
    /// Whether lookup failed, so that the targets are only spelt alike.
    pub(crate) is_by_spelling: bool,
    /// Whether nothing speaks for the first target over the others, so that a list must not be sure of it.
    pub(crate) is_arbitrary: bool,
    /// How many of the targets it means in turn. Only a name in a macro that is used in several places means several.
    pub(crate) meant: usize,
    /// The template parameter that it is a member of.
    pub(crate) depends_on: Option<SymbolRef>,
}

impl Meaning {
    pub(crate) fn new(certainty: Certainty, targets: impl IntoIterator<Item = Target>) -> Self {
        let targets: Vec<Target> = targets.into_iter().collect();
        let certainty = if targets.is_empty() { Certainty::Name } else { certainty };
        Self {
            certainty,
            targets,
            is_external: false,
            unread: RoaringBitmap::new(),
            is_by_spelling: false,
            is_arbitrary: false,
            meant: 1,
            depends_on: None,
        }
    }

    pub(crate) fn of_symbols(certainty: Certainty, symbols: impl IntoIterator<Item = impl Into<Candidate>>) -> Self {
        Self::new(certainty, symbols.into_iter().map(|symbol| Target::Symbol(symbol.into())))
    }

    pub(crate) fn unknown() -> Self {
        Self::new(Certainty::Name, [])
    }

    pub(crate) fn at_most(self, certainty: Certainty) -> Self {
        Self { certainty: self.certainty.min(certainty), ..self }
    }

    /// The same as a guess: still the likeliest, but with nothing in its favour.
    pub(crate) fn arbitrary(self) -> Self {
        Self { is_arbitrary: true, ..Self::new(Certainty::Likely, self.targets) }
    }

    /// Adds the targets that it lacks.
    pub(crate) fn add(&mut self, targets: impl IntoIterator<Item = Target>) {
        for target in targets {
            if self.targets.iter().all(|known| known.place() != target.place()) {
                self.targets.push(target);
            }
        }
    }

    pub(crate) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.targets.is_empty() && !self.is_external { other() } else { self }
    }
}

/// How an occurrence uses its entity.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub(crate) is_called: bool,
    pub(crate) is_written: bool,
    /// Whether it is written `Class::name`, which calls no override.
    pub(crate) is_qualified: bool,
    /// Whether it is the type of something that is constructed here.
    pub(crate) is_constructed: bool,
    /// The enclosing function or other declaration.
    pub(crate) within: Option<SymbolRef>,
}

fn local(kind: Kind, declaration: NameInFile) -> Meaning {
    let entity = Entity::defined_at(declaration.text, declaration.text.to_owned(), kind, declaration.place);
    Meaning::new(Certainty::Exact, [Target::Synthesised(entity)])
}

impl Context<'_> {
    pub(crate) fn meaning_of(&self, occurrence: NameInFile) -> (Meaning, Usage) {
        let NameInFile { text: name, place, .. } = occurrence;
        self.budget.reset();
        if let Class::Defines(kind) | Class::Declares(kind) = occurrence.class {
            let declared =
                self.file.source.symbol_where(|symbol| symbol.position == place.position && symbol.kind == kind);
            let in_literal = declared.as_ref().and_then(SymbolRef::container).is_some_and(|own| own.name().is_empty());
            if in_literal && let Some(field) = self.field_at(occurrence).filter(|own| !own.is_by_spelling) {
                return (field, Usage::default());
            }
            let meaning = declared.map_or_else(
                || local(kind, occurrence),
                |own| Meaning::of_symbols(Certainty::Exact, [self.rules.first_declaration(self, own)]),
            );
            return (meaning, Usage::default());
        }
        let anywhere = || self.namesakes(name, |_| true);
        let Some((unit, term)) = self.file.names.use_of(occurrence.id) else {
            let narrowed = || self.rules.narrow_namesakes(self, occurrence, anywhere());
            return (self.macro_named(name, place.position.line, true).or_else(narrowed), Usage::default());
        };
        let Term::Name(written) = &unit.unit.terms[term as usize] else { return (anywhere(), Usage::default()) };
        let meaning = match written.lookup {
            Lookup::Local(index) => {
                let declaration = |own: &Local| Some(local(own.kind, self.file.names.get(own.name)?));
                unit.unit.locals.get(index as usize).and_then(declaration).unwrap_or_else(Meaning::unknown)
            }
            _ => self.rules.meaning_of_use(self, &unit, term, occurrence),
        };
        let field = || self.field_at(occurrence).filter(|own| !own.is_by_spelling);
        let meaning =
            if meaning.is_by_spelling || meaning.targets.is_empty() { field().unwrap_or(meaning) } else { meaning };
        let usage = Usage {
            is_called: written.arguments.is_some(),
            is_written: written.is_written,
            is_qualified: matches!(written.lookup, Lookup::Scope(_)) && written.arguments.is_some(),
            is_constructed: unit.constructions_of(term).next().is_some(),
            within: unit.scope.map(|scope| self.file.source.symbol(scope)),
        };
        (self.rules.reconsider(self, &unit, term, occurrence, &meaning).unwrap_or(meaning), usage)
    }

    /// The field that a shorthand, such as the `x` of `{ x }`, stands for beside its first meaning.
    pub(crate) fn field_at(&self, occurrence: NameInFile) -> Option<Meaning> {
        if self.rules.semantics().has_headers {
            return None;
        }
        let (unit, first) = self.file.names.use_of(occurrence.id)?;
        let is_binding = matches!(occurrence.class, Class::Defines(_));
        let term = unit.terms_of(occurrence.id).last().filter(|&last| is_binding || last != first)?;
        self.budget.reset();
        Some(self.rules.meaning_of_use(self, &unit, term, occurrence)).filter(|own| !own.targets.is_empty())
    }

    /// The macro that a name on `line` of this file would expand.
    pub(crate) fn macro_named(&self, name: &str, line: u32, is_called: bool) -> Meaning {
        let sources: Vec<SourceFile> = self.visible_sources(Declared::Macro(name)).collect();
        let mut macros: Vec<SymbolRef> = sources.iter().flat_map(|source| source.named(name)).collect();
        let is_own = |symbol: &SymbolRef| symbol.source.slot == self.file.source.slot;
        macros.retain(|symbol| symbol.kind == Kind::Macro && !(is_own(symbol) && symbol.position.line > line));
        if !is_called && name.contains(char::is_lowercase) {
            macros.retain(|symbol| !symbol.has(Flags::FUNCTION_LIKE));
        }
        if let Some(latest) = macros.iter().rfind(|symbol| is_own(symbol)) {
            return Meaning::of_symbols(Certainty::Exact, [latest.clone()]);
        }
        // Several definitions in one file are taken for the branches of an `#if`, and so form one entity.
        let entity = |arms: &[SymbolRef]| {
            let mut entity = Entity::defined_at(name, name.to_owned(), Kind::Macro, arms[0].place());
            entity.locations = arms.iter().map(|arm| Location { role: arm.role, place: arm.place() }).collect();
            Target::Synthesised(entity)
        };
        let targets: Vec<Target> =
            macros.chunk_by(|left, right| left.source.slot == right.source.slot).map(entity).collect();
        Meaning::new(if targets.len() == 1 { Certainty::Exact } else { Certainty::Name }, targets)
    }
}
