//! The languages that have packages or modules in place of headers, and those whose files stand alone.

mod csharp;
mod files;
mod go;
mod java;
mod library;
mod lookup;
mod members;
mod overloads;
mod python;
mod rust;
mod script;
mod selectors;
mod typing;

use std::rc::Rc;
use std::sync::Arc;

use library::Library;
use lookup::is_import;
pub(crate) use lookup::path_of as path_of_import;
use refscope_store::Slot;
use refscope_syntax::{Callee, Include, Kind, Language, Position, TermId};
use roaring::RoaringBitmap;

use crate::engine::{
    Call, Candidate, Context, Instance, Meaning, NameAtSite, NameInFile, OpenUnit, Rules, Scopes, Semantics, Shape,
    SnapshotFacts, Spelling, StandardLibrary, SymbolRef, Target, TermSite, Ty, Want,
};
use crate::{Certainty, Entity, Place};

/// What a module is in the language.
#[derive(Clone, Copy, PartialEq)]
enum ModuleKind {
    /// A package that each file declares, as in Java.
    Package,
    /// A file, as in Python.
    File,
    /// A directory, whose files see each other, as in Go.
    Directory,
    /// Nothing: a file stands alone or with the few that it includes, as a shell script does.
    None,
}

pub(super) struct Imports {
    kind: ModuleKind,
    dialect: Dialect,
    library: &'static Library,
    /// Whether a package can add functions to the types of another.
    has_extensions: bool,
    /// Whether a method's name goes on between its arguments.
    has_selectors: bool,
    /// Whether its reader knows neither imports nor types, so that any name but a local is a guess.
    goes_by_spelling: bool,
    /// The file that makes its directory part of a package.
    package_marker: Option<&'static str>,
}

/// The languages that have rules of their own here, each in its module.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Java,
    CSharp,
    Go,
    Script,
    Python,
    Rust,
    Other,
}

impl Imports {
    pub(super) const NONE: Self = Self {
        kind: ModuleKind::None,
        dialect: Dialect::Other,
        library: &Library::NONE,
        has_extensions: false,
        has_selectors: false,
        goes_by_spelling: false,
        package_marker: None,
    };
    pub(super) const PACKAGES: Self = Self { kind: ModuleKind::Package, ..Self::NONE };
    pub(super) const MODULES: Self = Self { kind: ModuleKind::File, ..Self::NONE };
    pub(super) const JAVA: Self = Self { dialect: Dialect::Java, library: &java::LIBRARY, ..Self::PACKAGES };
    pub(super) const KOTLIN: Self = Self { has_extensions: true, ..Self::PACKAGES };
    pub(super) const CSHARP: Self = Self { dialect: Dialect::CSharp, library: &csharp::LIBRARY, ..Self::PACKAGES };
    pub(super) const GO: Self =
        Self { kind: ModuleKind::Directory, dialect: Dialect::Go, library: &go::LIBRARY, ..Self::NONE };
    pub(super) const SCRIPT: Self = Self { dialect: Dialect::Script, library: &script::LIBRARY, ..Self::MODULES };
    pub(super) const RUST: Self = Self { dialect: Dialect::Rust, library: &rust::LIBRARY, ..Self::MODULES };
    pub(super) const BY_SPELLING: Self = Self { goes_by_spelling: true, ..Self::NONE };
    pub(super) const OBJECTIVE_C: Self = Self { has_selectors: true, ..Self::NONE };
    pub(super) const PYTHON: Self = Self {
        dialect: Dialect::Python,
        library: &python::LIBRARY,
        package_marker: Some("__init__.py"),
        ..Self::MODULES
    };

    fn has_overloads(&self) -> bool {
        self.kind == ModuleKind::Package
    }
}

fn is_member(symbol: &SymbolRef) -> bool {
    let is_method = symbol.qualifier.is_some() || symbol.container().is_some_and(|own| own.kind.is_class());
    matches!(symbol.kind, Kind::Member | Kind::TemplateParameter) || (symbol.kind == Kind::Function && is_method)
}

fn is_in_interface(method: &SymbolRef) -> bool {
    method.container().is_some_and(|own| own.kind == Kind::Interface)
}

fn has_modifier(signature: &str, modifiers: &[&str]) -> bool {
    let head = signature.split('(').next().unwrap_or(signature);
    head.split([' ', '@', '.']).any(|word| modifiers.contains(&word))
}

impl Rules for Imports {
    fn semantics(&self) -> Semantics {
        let has_packages = self.kind == ModuleKind::Package;
        Semantics {
            has_overloads: has_packages,
            inherits_overloads: has_packages,
            has_implicit_this: has_packages,
            hides_members_from_class: matches!(self.dialect, Dialect::Go | Dialect::Rust | Dialect::Script),
            has_file_local_names: self.kind == ModuleKind::None && !self.goes_by_spelling,
            ..Semantics::default()
        }
    }

    fn library(&self) -> &'static dyn StandardLibrary {
        self.library
    }

    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot> {
        self.files_of_module(facts, from, &include.path)
    }

    fn visible_files(&self, facts: &SnapshotFacts, slot: Slot) -> Arc<RoaringBitmap> {
        let own = match self.kind {
            ModuleKind::Package => return facts.related_files(slot),
            ModuleKind::Directory => files::siblings(facts, slot),
            ModuleKind::File | ModuleKind::None => vec![slot],
        };
        let summary = facts.read(facts.view().summary(slot));
        Arc::new(summary.includes.iter().flat_map(|include| self.included(facts, slot, include)).chain(own).collect())
    }

    /// An import can spell a module in many ways, so every file of a related language is a candidate.
    fn possible_includers(&self, facts: &SnapshotFacts, slot: Slot) -> Vec<Slot> {
        let may_import =
            |&other: &Slot| facts.view().file(other).language.is_analysed() && facts.are_related(other, slot);
        facts.cache.slots.clone().filter(may_import).collect()
    }

    /// Objective-C has no rules of its own, and its files pair up as C's do.
    fn is_translation_unit(&self, name: &str) -> bool {
        super::c::is_translation_unit(name)
    }

    fn counterpart(&self, facts: &SnapshotFacts, slot: Slot) -> Option<Slot> {
        facts.header_or_source(slot)
    }

    fn adjust_candidates(
        &self,
        context: &Context,
        site: &TermSite,
        name: &NameAtSite,
        call: &Call,
        found: &mut Vec<Candidate>,
    ) {
        self.adjust(context, site, name, call, found);
    }

    fn meaning_of_use(&self, context: &Context, unit: &OpenUnit, term: TermId, name: NameInFile) -> Meaning {
        if self.goes_by_spelling {
            // An extension of a type is no second type.
            let namesakes = context.namesakes(name.text, |own| own.is_definition() || !own.kind.is_class());
            return Meaning { is_by_spelling: true, ..namesakes.at_most(Certainty::Name) };
        }
        context.line.set(name.place.position.line);
        let special = self.keyword_argument(context, unit, term, name.text).or_else(|| self.imported_at(context, name));
        special.unwrap_or_else(|| context.meaning_in_unit(unit, term, name.place.position.line))
    }

    fn reconsider(
        &self,
        context: &Context,
        unit: &OpenUnit,
        term: TermId,
        _: NameInFile,
        meaning: &Meaning,
    ) -> Option<Meaning> {
        (self.dialect == Dialect::CSharp).then(|| csharp::type_before_static_member(context, unit, term, meaning))?
    }

    fn type_of_term(&self, context: &Context, site: &TermSite, term: TermId, want: Want) -> Option<Ty> {
        self.term_type(context, site, term, want)
    }

    fn type_of_use(&self, context: &Context, found: &Candidate, call: &Call) -> Option<Ty> {
        self.use_type(context, found, call)
    }

    fn type_of_unfound(&self, context: &Context, site: &TermSite, name: &NameAtSite, call: &Call) -> Option<Ty> {
        self.unfound_type(context, site, name, call)
    }

    fn result_of_calling(&self, context: &Context, callee: &Ty) -> Option<Ty> {
        Some(self.call_result(context, callee))
    }

    fn receiver(&self, context: &Context, value: Ty, name: &str) -> Ty {
        self.receiver_for(context, value, name)
    }

    fn choose_overload(
        &self,
        context: &Context,
        functions: &[&Candidate],
        call: &Call,
    ) -> Option<(Vec<Candidate>, Certainty)> {
        Some(self.best_overloads(context, functions, call))
    }

    fn implicit_callee(&self, context: &Context, unit: &OpenUnit, _: Callee, operands: &[TermId]) -> Meaning {
        self.has_overloads()
            .then(|| self.constructor_called(context, unit, operands))
            .flatten()
            .unwrap_or_else(Meaning::unknown)
    }

    fn names_that_construct(&self, _: &SnapshotFacts, class: &str) -> Vec<Spelling> {
        vec![Spelling::anywhere(class.to_owned())]
    }

    fn first_declaration(&self, context: &Context, symbol: SymbolRef) -> SymbolRef {
        self.first_assignment(context, symbol)
    }

    fn redeclarations(&self, context: &Context, symbol: &SymbolRef) -> Vec<SymbolRef> {
        self.declarations_of(context, symbol)
    }

    fn spellings(&self, facts: &SnapshotFacts, entity: &Entity) -> Vec<String> {
        self.names_of(facts, entity)
    }

    fn implementations(&self, facts: &SnapshotFacts, interface: &SymbolRef) -> Vec<SymbolRef> {
        if self.dialect == Dialect::Go { go::implementations(facts, interface) } else { Vec::new() }
    }

    /// Lowers the certainty where types and imports are only partly known, and falls back on matching by spelling.
    fn finish_lookup(
        &self,
        context: &Context,
        _: &TermSite,
        name: &NameAtSite,
        call: &Call,
        meaning: Meaning,
    ) -> Meaning {
        let (guess, has_modules) =
            (|| context.guess(name, call), matches!(self.kind, ModuleKind::File | ModuleKind::Directory));
        let Some(best) = meaning.targets.first() else {
            if self.is_foreign(context, name) {
                return Meaning { is_external: true, ..meaning };
            }
            // A name that is not imported, or whose receiver is not known, can match by spelling only.
            let is_typed = self.dialect != Dialect::Other || has_modules;
            let is_foreign =
                name.owner.as_ref().is_some_and(|owner| matches!(owner.shape, Shape::Module(_) | Shape::External(_)));
            let mut guess = guess();
            if has_modules && name.owner.is_none() && self.dialect != Dialect::Other {
                // Only a receiver reaches a member.
                guess.targets.retain(|own| !matches!(own, Target::Symbol(found) if is_member(&found.symbol)));
            }
            let guess = guess.at_most(if is_typed || is_foreign { Certainty::Name } else { Certainty::Likely });
            // Where files stand alone, the one declaration of a name is all that there is to go by.
            return Meaning { is_arbitrary: name.owner.is_some(), ..guess };
        };
        if matches!(best, Target::Symbol(found) if self.dialect == Dialect::CSharp && csharp::is_stand_in(context, &found.symbol))
        {
            return meaning.at_most(Certainty::Name);
        }
        let is_guess = name.owner.as_ref().is_some_and(|owner| owner.is_guess);
        let meaning = Meaning { is_arbitrary: meaning.is_arbitrary || is_guess, ..meaning.clone() };
        let is_own = best.place().slot == context.file.source.slot;
        let import = match best {
            Target::Symbol(found) if is_import(&found.symbol) => Some(found.symbol.clone()),
            _ => None,
        };
        if let Some(import) = &import
            && let Some(files) = self.module_named_by(context, import)
            && let Some(&slot) = files.first()
        {
            let (name, place) = (import.name(), Place { slot, position: Position { line: 1, column: 0 } });
            let module = Entity::defined_at(name, name.to_owned(), Kind::Namespace, place);
            return Meaning::new(Certainty::Likely, [Target::Synthesised(module)]);
        }
        if import.is_some_and(|import| import.kind == Kind::Using) && has_modules && !self.library.is_static {
            // The import did not resolve, but a build tool may map its module into the tree, so offer namesakes too.
            let namesakes = guess().targets;
            let certainty = if namesakes.is_empty() { Certainty::Likely } else { Certainty::Name };
            return Meaning::new(certainty, meaning.targets.into_iter().chain(namesakes));
        }
        // An import may be bound at run time.
        let is_sure =
            meaning.targets.len() == 1 && (is_own || self.library.is_static || self.semantics().has_overloads);
        meaning.at_most(if is_sure { Certainty::Exact } else { Certainty::Likely })
    }

    fn is_exported_to(&self, _: &Entity, language: Language) -> bool {
        self.dialect == Dialect::Java && matches!(language.name(), "Groovy" | "Clojure" | "Java Server Page (JSP)")
    }

    fn narrow_namesakes(&self, context: &Context, name: NameInFile, namesakes: Meaning) -> Meaning {
        if self.has_selectors { context.facts.with_selector_at(name.place, namesakes) } else { namesakes }
    }

    fn at_top_level(
        &self,
        context: &Context,
        site: &TermSite,
        scopes: &Scopes,
        name: &str,
        want: Want,
    ) -> Option<Vec<Candidate>> {
        let look_up = |name: &str| self.lookup_from_file(context, site.source, &scopes.namespace, name, want);
        (self.kind != ModuleKind::None).then(|| match self.dialect {
            Dialect::Rust => rust::in_module_around(context, site, scopes, name, want),
            // `[Serial]` names `SerialAttribute`.
            Dialect::CSharp if want == Want::Type => Some(look_up(name))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| look_up(&format!("{name}Attribute"))),
            _ => look_up(name),
        })
    }

    fn beyond_namespace(&self, context: &Context, namespace: &str, name: &str, want: Want) -> Option<Vec<Candidate>> {
        (self.kind != ModuleKind::None).then(|| self.extensions(context, namespace, name, want))
    }

    /// Follows only imports inside functions. One at file level is not a member of its package, and `at_top_level`
    /// follows it.
    fn follow_using(
        &self,
        context: &Context,
        import: SymbolRef,
        _: Option<&Rc<Instance>>,
        want: Want,
    ) -> Vec<Candidate> {
        let is_in_function = import.container().is_some_and(|own| own.kind == Kind::Function);
        if is_in_function || self.dialect == Dialect::Rust {
            self.through_import(context, import, want, 0)
        } else {
            Vec::new()
        }
    }

    fn as_module(&self, context: &Context, symbol: &SymbolRef) -> Option<Rc<[Slot]>> {
        self.module_named_by(context, symbol)
    }

    fn in_module(&self, context: &Context, files: &[Slot], name: &str, want: Want) -> Vec<Candidate> {
        self.exported(context, files, name, want, 0)
    }

    fn files_with_members_elsewhere(&self, facts: &SnapshotFacts, class: &SymbolRef) -> Vec<Slot> {
        let is_closed = matches!(self.dialect, Dialect::Java | Dialect::Python);
        if is_closed { Vec::new() } else { facts.files_naming(class.name()) }
    }

    fn is_pure(&self, method: &SymbolRef, signature: &str, has_body: bool) -> bool {
        has_modifier(signature, &["abstract", "abstractmethod"]) || (is_in_interface(method) && !has_body)
    }

    fn is_final(&self, method: &SymbolRef, signature: &str) -> bool {
        match self.dialect {
            Dialect::CSharp => !is_in_interface(method) && !has_modifier(signature, &["virtual", "abstract"]),
            Dialect::Go | Dialect::Rust => !is_in_interface(method),
            _ => self.has_overloads() && has_modifier(signature, &["static", "final", "private"]),
        }
    }

    fn members_elsewhere(&self, context: &Context, class: &Rc<Instance>, name: &str, want: Want) -> Vec<Candidate> {
        self.methods_elsewhere(context, class, name, want)
    }
}
