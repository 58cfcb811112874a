//! The languages that have packages or modules in place of headers, and those whose files stand alone.

mod files;
mod lookup;
mod selectors;

use std::rc::Rc;
use std::sync::Arc;

use lookup::is_import;
use refscope_store::Slot;
use refscope_syntax::{Include, Kind, Position};
use roaring::RoaringBitmap;

use super::standard::Standard;
use crate::engine::{
    Call, Candidate, Context, Instance, Meaning, NameAtSite, NameInFile, Rules, Semantics, Shape, SnapshotFacts,
    SourceFile, StandardLibrary, SymbolRef, Target, TermSite, Want,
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
    /// Whether a package can add functions to the types of another.
    has_extensions: bool,
    /// Whether a method's name goes on between its arguments.
    has_selectors: bool,
    /// The file that makes its directory part of a package.
    package_marker: Option<&'static str>,
}

impl Imports {
    pub(super) const NONE: Self =
        Self { kind: ModuleKind::None, has_extensions: false, has_selectors: false, package_marker: None };
    pub(super) const PACKAGES: Self = Self { kind: ModuleKind::Package, ..Self::NONE };
    pub(super) const MODULES: Self = Self { kind: ModuleKind::File, ..Self::NONE };
    pub(super) const GO: Self = Self { kind: ModuleKind::Directory, ..Self::NONE };
    pub(super) const KOTLIN: Self = Self { has_extensions: true, ..Self::PACKAGES };
    pub(super) const OBJECTIVE_C: Self = Self { has_selectors: true, ..Self::NONE };
    pub(super) const PYTHON: Self = Self { package_marker: Some("__init__.py"), ..Self::MODULES };
}

impl Rules for Imports {
    fn semantics(&self) -> Semantics {
        let has_packages = self.kind == ModuleKind::Package;
        Semantics {
            has_overloads: has_packages,
            inherits_overloads: has_packages,
            has_implicit_this: has_packages,
            has_file_local_names: self.kind == ModuleKind::None,
            ..Semantics::default()
        }
    }

    fn library(&self) -> &'static dyn StandardLibrary {
        &Standard
    }

    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot> {
        let places = facts.view().file(from).language.module_files(&include.path);
        places.iter().map(|place| self.files_at(facts, from, place)).find(|files| !files.is_empty()).unwrap_or_default()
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

    /// A field and a method may share a name, and then a call tells them apart.
    fn adjust_candidates(&self, _: &Context, _: &TermSite, _: &NameAtSite, call: &Call, found: &mut Vec<Candidate>) {
        let is_field = |found: &Candidate| found.symbol.kind == Kind::Member;
        if call.arguments.is_none() && found.iter().any(is_field) {
            found.retain(is_field);
        }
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
            // A name that is not imported, or is a member of an external module or type, can match by spelling only.
            let is_foreign = match &name.owner {
                Some(owner) => matches!(owner.shape, Shape::Module(_) | Shape::External(_)),
                None => has_modules,
            };
            return guess().at_most(if is_foreign { Certainty::Name } else { Certainty::Likely });
        };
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
        if import.is_some_and(|import| import.kind == Kind::Using) && has_modules {
            // The import did not resolve, but a build tool may map its module into the tree, so offer namesakes too.
            let namesakes = guess().targets;
            let certainty = if namesakes.is_empty() { Certainty::Likely } else { Certainty::Name };
            return Meaning::new(certainty, meaning.targets.into_iter().chain(namesakes));
        }
        // Often only likely: overloads are ranked by C++'s conversion rules, and an import may be bound at run time.
        let is_sure = meaning.targets.len() == 1 && (is_own || self.semantics().has_overloads);
        meaning.at_most(if is_sure { Certainty::Exact } else { Certainty::Likely })
    }

    fn narrow_namesakes(&self, context: &Context, name: NameInFile, namesakes: Meaning) -> Meaning {
        if self.has_selectors { context.facts.with_selector_at(name.place, namesakes) } else { namesakes }
    }

    fn at_top_level(
        &self,
        context: &Context,
        source: &SourceFile,
        namespace: &str,
        name: &str,
        want: Want,
    ) -> Option<Vec<Candidate>> {
        (self.kind != ModuleKind::None).then(|| self.lookup_from_file(context, source, namespace, name, want))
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
        if is_in_function { self.through_import(context, import, want, 0) } else { Vec::new() }
    }

    fn as_module(&self, context: &Context, symbol: &SymbolRef) -> Option<Rc<[Slot]>> {
        self.module_named_by(context, symbol)
    }

    fn in_module(&self, context: &Context, files: &[Slot], name: &str, want: Want) -> Vec<Candidate> {
        self.exported(context, files, name, want, 0)
    }

    fn members_elsewhere(&self, context: &Context, class: &Rc<Instance>, name: &str, want: Want) -> Vec<Candidate> {
        self.methods_elsewhere(context, class, name, want)
    }
}
