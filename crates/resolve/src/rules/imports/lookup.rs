//! Finds names across files in the languages that have packages or modules in place of includes.
//!
//! An import applies only to its own file, so a name is looked up through the imports of the file that contains it.

use std::cell::RefCell;
use std::rc::Rc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Flags, Include, Kind, Lookup};
use rustc_hash::FxHashSet;

use super::files::siblings;
use super::{Dialect, Imports, ModuleKind, csharp, rust};
use crate::engine::{Candidate, Context, Instance, Memo, Shape, SourceFile, SymbolRef, Want, enclosing, memo};

#[derive(Default)]
pub(super) struct ImportCache {
    /// The imports that are being followed, and the calls whose parameters are being worked out.
    pub(super) following: RefCell<FxHashSet<SymbolRef>>,
    pub(super) conditional_lines: Memo<Slot, Rc<[std::ops::Range<u32>]>>,
    /// The top file of each library crate, by its name.
    pub(super) crates: std::cell::OnceCell<Vec<(String, Slot)>>,
    pub(super) expecting: RefCell<FxHashSet<(Option<usize>, u32)>>,
    /// The files of a module, by the importing file and the module as it is written.
    modules: Memo<(Slot, String), Rc<[Slot]>>,
    /// The modules that each file imports with a wildcard.
    opened_modules: Memo<Slot, Rc<[Rc<[Slot]>]>>,
}

/// The most re-exports that a name is followed through.
const LONGEST_REEXPORT_CHAIN: u32 = 6;

pub(super) fn is_import(symbol: &SymbolRef) -> bool {
    matches!(symbol.kind, Kind::Using | Kind::NamespaceAlias)
}

/// The module that an import names, as it is written.
fn module_of(import: &SymbolRef) -> Option<&str> {
    import.source.outline().last_name(import.qualifier?)
}

/// The imported name as its module exports it, before any renaming.
pub(super) fn original_name(import: &SymbolRef) -> &str {
    import.ty.and_then(|term| import.source.outline().last_name(term)).unwrap_or(import.name())
}

/// The components of an import's dotted path, as in `import a.b.C`.
pub(crate) fn path_of(import: &SymbolRef) -> Vec<&str> {
    let outline = import.source.outline();
    let last = import.ty.and_then(|term| outline.name_use(term));
    let names = std::iter::successors(last, |name| match name.lookup {
        Lookup::Scope(outer) => outline.name_use(outer),
        _ => None,
    });
    let mut path: Vec<&str> = names.map(|name| outline.name(name.name)).collect();
    path.reverse();
    path
}

/// What a file declares or imports directly in a namespace. A declaration hides an import of its name.
fn declared_in(source: &SourceFile, namespace: &str, name: &str, want: Want) -> Vec<SymbolRef> {
    let is_there = |symbol: &SymbolRef| {
        source.namespace_within(symbol.parent) == Some(namespace) && (symbol.qualifier.is_none() || is_import(symbol))
    };
    let is_allowed = |symbol: &SymbolRef| want.allows(symbol) || (symbol.kind == Kind::Macro && want == Want::Anything);
    let mut symbols: Vec<SymbolRef> =
        source.named(name).filter(|symbol| is_there(symbol) && is_allowed(symbol)).collect();
    if !symbols.iter().all(is_import) {
        // A module may share its name with a function in it.
        symbols.retain(|symbol| symbol.kind != Kind::Using);
    }
    symbols
}

impl Imports {
    /// Looks up a name that no enclosing function or class declares.
    pub(super) fn lookup_from_file(
        &self,
        context: &Context,
        source: &SourceFile,
        namespace: &str,
        name: &str,
        want: Want,
    ) -> Vec<Candidate> {
        let own = enclosing(namespace).map(|namespace| declared_in(source, namespace, name, want));
        let own = own.into_iter().find(|symbols| !symbols.is_empty()).unwrap_or_default();
        if !own.is_empty() {
            return own.into_iter().flat_map(|symbol| self.through_import(context, symbol, want, 0)).collect();
        }
        if self.kind == ModuleKind::Package {
            let around = enclosing(namespace)
                .map(|namespace| context.in_namespaces(&context.cache.viewpoint, [namespace], name, want));
            let opened =
                source.using_directives().map(|directive| self.at_path(context, &path_of(&directive), name, want));
            return around.chain(opened).find(|found| !found.is_empty()).unwrap_or_default();
        }
        if self.kind != ModuleKind::Directory {
            return self.in_opened_modules(context, source, name, want, 0);
        }
        let beside = self.exported(context, &siblings(context.facts, source.slot), name, want, 0);
        if beside.is_empty() { self.package_named(context, source, name) } else { beside }
    }

    /// What a symbol stands for: itself, unless it is an import that can be followed.
    pub(super) fn through_import(&self, context: &Context, symbol: SymbolRef, want: Want, hops: u32) -> Vec<Candidate> {
        let found = match (symbol.kind, module_of(&symbol)) {
            (Kind::Using, _) if self.dialect == Dialect::Rust => rust::through_use(context, &symbol, want),
            (Kind::Using, Some(module)) if symbol.has(Flags::DEFAULT) => {
                let files = self.module_files(context, symbol.source.slot, module);
                let exported =
                    files.first().into_iter().flat_map(|&file| Vec::from_iter(context.source_at(file).symbols()));
                let exported: Vec<_> =
                    exported.filter(|own| own.has(Flags::DEFAULT) && !is_import(own)).map(Candidate::from).collect();
                if exported.is_empty() {
                    self.exported(context, &files, symbol.name(), want, hops + 1)
                } else {
                    exported
                }
            }
            (Kind::Using, Some(module)) => {
                let files = self.module_files(context, symbol.source.slot, module);

                self.exported(context, &files, original_name(&symbol), want, hops + 1)
            }
            (Kind::Using, None) => path_of(&symbol)
                .split_last()
                .map(|(name, path)| self.at_path(context, path, name, want))
                .unwrap_or_default(),
            _ => Vec::new(),
        };
        if found.is_empty() { vec![symbol.into()] } else { found }
    }

    /// A member of the package, or of the class in a package, that `path` names.
    fn at_path(&self, context: &Context, path: &[&str], name: &str, want: Want) -> Vec<Candidate> {
        let in_package = context.in_namespaces(&context.cache.viewpoint, [&*path.join("::")], name, want);
        let in_package =
            if in_package.is_empty() { self.extensions(context, &path.join("::"), name, want) } else { in_package };
        let Some((class, package)) = path.split_last().filter(|_| in_package.is_empty()) else { return in_package };
        let classes = context.within_budget(|| self.at_path(context, package, class, Want::Tag));
        classes.iter().flat_map(|class| context.members(&context.plain_instance(&class.symbol), name, want)).collect()
    }

    /// The extension functions that a package declares. They are imported like any other member of the package.
    pub(super) fn extensions(&self, context: &Context, package: &str, name: &str, want: Want) -> Vec<Candidate> {
        if !self.has_extensions || want != Want::Anything {
            return Vec::new();
        }
        let sources: Vec<SourceFile> = context.visible_sources(Declared::Anywhere(name)).collect();
        let is_there = |symbol: &SymbolRef| {
            symbol.qualifier.is_some() && symbol.source.namespace_within(symbol.parent) == Some(package)
        };
        sources.iter().flat_map(|source| source.named(name)).filter(is_there).map(Candidate::from).collect()
    }

    fn module_files(&self, context: &Context, from: Slot, module: &str) -> Rc<[Slot]> {
        memo(&context.cache.of_rules::<ImportCache>().modules, (from, module.to_owned()), || {
            let include = Include { path: module.to_owned(), is_system: false, line: 0, parent: None };
            context.facts.included(from, &include).into()
        })
    }

    /// Looks up a name that a module exports, following re-exports. `hops` counts those followed so far.
    pub(super) fn exported(
        &self,
        context: &Context,
        files: &[Slot],
        name: &str,
        want: Want,
        hops: u32,
    ) -> Vec<Candidate> {
        if hops > LONGEST_REEXPORT_CHAIN {
            return Vec::new();
        }
        context.within_budget(|| {
            let &[file] = files else { return self.in_directory(context, files, name, want) };
            if self.kind == ModuleKind::Directory {
                return self.in_directory(context, files, name, want);
            }
            let source = context.source_at(file);
            let own = declared_in(&source, "", name, want);
            let mut found: Vec<_> =
                own.into_iter().flat_map(|symbol| self.through_import(context, symbol, want, hops)).collect();
            if self.dialect == Dialect::Rust {
                // A path does not start with the import that it is the path of.
                found.retain(|own| !context.cache.of_rules::<ImportCache>().following.borrow().contains(&own.symbol));
            }
            match (found.is_empty(), self.dialect) {
                (false, _) => found,
                (true, Dialect::Rust) => rust::through_wildcards(context, &source, None, name, want),
                (true, _) => self.in_opened_modules(context, &source, name, want, hops + 1),
            }
        })
    }

    /// Looks up a name in a module that is a directory. Its files declare names in their package, and re-export
    /// nothing.
    fn in_directory(&self, context: &Context, files: &[Slot], name: &str, want: Want) -> Vec<Candidate> {
        let declaring = context.facts.shared_declaring(Declared::Anywhere(name));
        let slots = Vec::from_iter(roaring::RoaringBitmap::from_iter(files) & &*declaring);
        let is_member = |symbol: &SymbolRef| symbol.namespace().is_some_and(|package| !package.is_empty());
        let sources = context.facts.sources(&slots);
        let symbols = sources.iter().flat_map(|source| source.named(name));
        symbols.filter(|symbol| is_member(symbol) && want.allows(symbol)).map(Candidate::from).collect()
    }

    /// Looks in the modules that a file imports without naming anything from them, as `import *` does.
    fn in_opened_modules(
        &self,
        context: &Context,
        source: &SourceFile,
        name: &str,
        want: Want,
        hops: u32,
    ) -> Vec<Candidate> {
        let opened = memo(&context.cache.of_rules::<ImportCache>().opened_modules, source.slot, || {
            let imports: Vec<SymbolRef> = source.symbols().filter(is_import).collect();
            let named: FxHashSet<&str> = imports.iter().filter_map(module_of).collect();
            let summary = context.facts.read(context.facts.view().summary(source.slot));
            let opened = summary.includes.iter().filter(|include| !named.contains(&*include.path));
            opened.map(|include| self.module_files(context, source.slot, &include.path)).collect::<Rc<[_]>>()
        });
        let found = opened.iter().map(|files| self.exported(context, files, name, want, hops));
        found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The `package` clause of the imported package called `name`, which need not be the name of its directory.
    fn package_named(&self, context: &Context, source: &SourceFile, name: &str) -> Vec<Candidate> {
        let declaring = context.facts.declaring(Declared::Member(name, ""));
        if declaring.is_empty() {
            return Vec::new();
        }
        let summary = context.facts.read(context.facts.view().summary(source.slot));
        let imported = summary.includes.iter().map(|include| self.module_files(context, source.slot, &include.path));
        let file = imported.into_iter().find_map(|files| files.iter().copied().find(|file| declaring.contains(file)));
        let clause =
            file.and_then(|file| context.facts.source(file).named(name).find(|own| own.kind == Kind::Namespace));
        Vec::from_iter(clause.map(Candidate::from))
    }

    /// The files of the module that a symbol names, or `None` if it names none. An external module has no files.
    pub(super) fn module_named_by(&self, context: &Context, symbol: &SymbolRef) -> Option<Rc<[Slot]>> {
        let slot = symbol.source.slot;
        Some(match (symbol.kind, module_of(symbol)) {
            (Kind::Namespace, _) if self.kind == ModuleKind::Directory => siblings(context.facts, slot).into(),
            (Kind::NamespaceAlias, _) if self.dialect == Dialect::Rust => {
                rust::declared_module(context.facts, symbol).into_iter().collect()
            }
            (Kind::NamespaceAlias, Some(module)) => self.module_files(context, slot, module),
            (Kind::Using, Some(module)) => {
                let submodule = context.facts.view().file(slot).language.submodule(module, original_name(symbol));
                submodule.map(|submodule| self.module_files(context, slot, &submodule)).unwrap_or_default()
            }
            (Kind::Using, None) if self.kind != ModuleKind::None => Rc::default(),
            _ => return None,
        })
    }

    /// The members declared outside their type's body, such as Go's and Rust's methods and Kotlin's extensions.
    pub(super) fn methods_elsewhere(
        &self,
        context: &Context,
        class: &Rc<Instance>,
        name: &str,
        want: Want,
    ) -> Vec<Candidate> {
        if self.kind == ModuleKind::None {
            return Vec::new();
        }
        match (self.dialect, class.symbol.kind) {
            (Dialect::CSharp, _) => return csharp::members_of_other_parts(context, class, name, want),
            (Dialect::Rust, Kind::Namespace) => {
                let is_own = |own: SymbolRef| own.parent == Some(class.symbol.id) && want.allows(&own);
                if class.symbol.source.named(name).any(is_own) {
                    return Vec::new();
                }
                return rust::through_wildcards(context, &class.symbol.source, Some(class.symbol.id), name, want);
            }
            _ => {}
        }
        let mut slots = context.facts.declaring(Declared::Member(name, class.symbol.name()));
        slots.retain(|&slot| context.facts.are_related(slot, class.symbol.source.slot));
        let is_member = |symbol: &SymbolRef| {
            let is_named = !is_import(symbol) && module_of(symbol) == Some(class.symbol.name());
            is_named && matches!(context.written_owner(symbol), Shape::Class(owner) if owner.symbol == class.symbol)
        };
        let sources = context.facts.sources(&slots);
        let members = sources.iter().flat_map(|source| source.named(name)).filter(|own| want.allows(own));
        members.filter(is_member).map(|symbol| Candidate { symbol, owner: Some(class.clone()) }).collect()
    }
}
