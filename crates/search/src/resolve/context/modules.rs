//! Finds names across files in the languages that have packages or modules in place of includes.
//!
//! An import belongs to the file that writes it, so a name is followed from the file that it stands in.

use std::rc::Rc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Include, Kind, Linkage, Lookup, Position};

use super::lookup::{Want, enclosing};
use super::overloads::Call;
use super::types::{Instance, Shape};
use super::{Context, Found, Meaning, Target, memo};
use crate::resolve::declarations::{Source, Sym};
use crate::resolve::{Certainty, Entity, Place};

/// A name is followed through this many modules that only pass it on.
const LONGEST_REEXPORT_CHAIN: u32 = 6;

fn is_import(symbol: &Sym) -> bool {
    matches!(symbol.kind, Kind::Using | Kind::NamespaceAlias)
}

/// The module that an import names, as it is written.
fn module_of(import: &Sym) -> Option<&str> {
    import.source.outline().last_name(import.qualifier?)
}

/// The name that an import has where it comes from.
fn original_name(import: &Sym) -> &str {
    import.ty.and_then(|term| import.source.outline().last_name(term)).unwrap_or(import.name())
}

/// The names of the dotted path that an import of a package's member writes.
fn path_of(import: &Sym) -> Vec<&str> {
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
fn declared_in(source: &Source, namespace: &str, name: &str, want: Want) -> Vec<Sym> {
    let is_there = |symbol: &Sym| {
        source.namespace_within(symbol.parent) == Some(namespace) && (symbol.qualifier.is_none() || is_import(symbol))
    };
    let is_allowed = |symbol: &Sym| want.allows(symbol) || (symbol.kind == Kind::Macro && want == Want::Anything);
    let mut symbols: Vec<Sym> = source.named(name).filter(|symbol| is_there(symbol) && is_allowed(symbol)).collect();
    if !symbols.iter().all(is_import) {
        symbols.retain(|symbol| !is_import(symbol));
    }
    symbols
}

impl Context<'_> {
    pub(super) fn has_imports(&self) -> bool {
        matches!(self.language.linkage(), Linkage::Packages | Linkage::Modules)
    }

    /// Looks up a name that no function or class around it declares.
    pub(super) fn lookup_from_file(&self, source: &Source, namespace: &str, name: &str, want: Want) -> Vec<Found> {
        let own = enclosing(namespace).map(|namespace| declared_in(source, namespace, name, want));
        let own = own.into_iter().find(|symbols| !symbols.is_empty()).unwrap_or_default();
        if !own.is_empty() {
            return own.into_iter().flat_map(|symbol| self.through_import(symbol, want, 0)).collect();
        }
        if self.language.linkage() == Linkage::Packages {
            let around =
                enclosing(namespace).map(|namespace| self.in_namespaces(&self.own_viewpoint, [namespace], name, want));
            let opened = source.using_directives().map(|directive| self.at_path(&path_of(&directive), name, want));
            return around.chain(opened).find(|found| !found.is_empty()).unwrap_or_default();
        }
        if !self.project.is_in_directory_module(source.slot) {
            return self.in_opened_modules(source, name, want, 0);
        }
        let beside = self.in_module(&self.project.siblings(source.slot), name, want);
        if beside.is_empty() { self.package_named(source, name) } else { beside }
    }

    /// What a symbol stands for: itself, unless it is an import that can be followed.
    pub(super) fn through_import(&self, symbol: Sym, want: Want, hops: u32) -> Vec<Found> {
        let found = match (symbol.kind, module_of(&symbol)) {
            (Kind::Using, Some(module)) => {
                let files = self.module_files(symbol.source.slot, module);
                // Rust's inline modules import from the file around them.
                let is_inline = symbol.parent.is_some() && matches!(module, "super" | "self");
                let files = if is_inline { Rc::from([symbol.source.slot]) } else { files };
                self.exported(&files, original_name(&symbol), want, hops + 1)
            }
            (Kind::Using, None) => {
                path_of(&symbol).split_last().map(|(name, path)| self.at_path(path, name, want)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        if found.is_empty() { vec![symbol.into()] } else { found }
    }

    /// A member of the package, or of the class in a package, that `path` names.
    fn at_path(&self, path: &[&str], name: &str, want: Want) -> Vec<Found> {
        let in_package = self.in_namespaces(&self.own_viewpoint, [&*path.join("::")], name, want);
        let in_package = if in_package.is_empty() { self.extensions(&path.join("::"), name, want) } else { in_package };
        let Some((class, package)) = path.split_last().filter(|_| in_package.is_empty()) else { return in_package };
        let classes = self.deeper(|| self.at_path(package, class, Want::Tag));
        classes.iter().flat_map(|class| self.members(&self.plain_instance(&class.symbol), name, want)).collect()
    }

    /// What a package adds to other types. An import names it as it does any member of the package.
    pub(super) fn extensions(&self, package: &str, name: &str, want: Want) -> Vec<Found> {
        if self.language.name() != "Kotlin" || want != Want::Anything {
            return Vec::new();
        }
        let sources: Vec<Source> = self.visible_sources(Declared::Anywhere(name)).collect();
        let is_there =
            |symbol: &Sym| symbol.qualifier.is_some() && symbol.source.namespace_within(symbol.parent) == Some(package);
        sources.iter().flat_map(|source| source.named(name)).filter(is_there).map(Found::from).collect()
    }

    fn module_files(&self, from: Slot, module: &str) -> Rc<[Slot]> {
        memo(&self.modules, (from, module.to_owned()), || {
            let include = Include { path: module.to_owned(), is_system: false, line: 0, parent: None };
            self.project.included(from, &include).into()
        })
    }

    /// Looks `module.name` up.
    pub(super) fn in_module(&self, files: &[Slot], name: &str, want: Want) -> Vec<Found> {
        self.exported(files, name, want, 0)
    }

    fn exported(&self, files: &[Slot], name: &str, want: Want, hops: u32) -> Vec<Found> {
        if hops > LONGEST_REEXPORT_CHAIN {
            return Vec::new();
        }
        self.deeper(|| {
            let &[file] = files else { return self.in_directory(files, name, want) };
            if self.project.is_in_directory_module(file) {
                return self.in_directory(files, name, want);
            }
            let source = self.source_at(file);
            let own = declared_in(&source, "", name, want);
            if own.is_empty() {
                return self.in_opened_modules(&source, name, want, hops + 1);
            }
            own.into_iter().flat_map(|symbol| self.through_import(symbol, want, hops)).collect()
        })
    }

    /// Each file of a directory lies in its package, and passes on none of its imports.
    fn in_directory(&self, files: &[Slot], name: &str, want: Want) -> Vec<Found> {
        let mut slots = self.project.declaring(Declared::Anywhere(name));
        slots.retain(|slot| files.contains(slot));
        let is_member = |symbol: &Sym| symbol.namespace().is_some_and(|package| !package.is_empty());
        let sources = self.project.sources(&slots);
        let symbols = sources.iter().flat_map(|source| source.named(name));
        symbols.filter(|symbol| is_member(symbol) && want.allows(symbol)).map(Found::from).collect()
    }

    /// Looks in the modules that a file imports without naming anything from them, as `import *` does.
    fn in_opened_modules(&self, source: &Source, name: &str, want: Want, hops: u32) -> Vec<Found> {
        let opened = memo(&self.opened_modules, source.slot, || {
            let imports: Vec<Sym> = source.symbols().filter(is_import).collect();
            let named: rustc_hash::FxHashSet<&str> = imports.iter().filter_map(module_of).collect();
            let summary = self.project.read(self.project.view().summary(source.slot));
            let opened = summary.includes.iter().filter(|include| !named.contains(&*include.path));
            opened.map(|include| self.module_files(source.slot, &include.path)).collect::<Rc<[_]>>()
        });
        let found = opened.iter().map(|files| self.exported(files, name, want, hops));
        found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The clause of the imported package that calls itself `name`.
    fn package_named(&self, source: &Source, name: &str) -> Vec<Found> {
        let declaring = self.project.declaring(Declared::Member(name, ""));
        if declaring.is_empty() {
            return Vec::new();
        }
        let summary = self.project.read(self.project.view().summary(source.slot));
        let imported = summary.includes.iter().map(|include| self.module_files(source.slot, &include.path));
        let file = imported.into_iter().find_map(|files| files.iter().copied().find(|file| declaring.contains(file)));
        let clause =
            file.and_then(|file| self.project.source(file).named(name).find(|own| own.kind == Kind::Namespace));
        Vec::from_iter(clause.map(Found::from))
    }

    /// The module that a name stands for, if it stands for one. That of an import from outside has no files.
    pub(super) fn as_module(&self, symbol: &Sym) -> Option<Shape> {
        let slot = symbol.source.slot;
        Some(Shape::Module(match (symbol.kind, module_of(symbol)) {
            (Kind::Namespace, _) if self.project.is_in_directory_module(slot) => self.project.siblings(slot).into(),
            (Kind::NamespaceAlias, Some(module)) => self.module_files(slot, module),
            (Kind::Using, Some(module)) => {
                let submodule = self.language.submodule(module, original_name(symbol));
                submodule.map(|submodule| self.module_files(slot, &submodule)).unwrap_or_default()
            }
            (Kind::Using, None) if self.has_imports() => Rc::default(),
            _ => return None,
        }))
    }

    /// The members that are written apart from their type, as Go's and Rust's methods and Kotlin's extensions are.
    pub(super) fn members_elsewhere(&self, class: &Rc<Instance>, name: &str, want: Want) -> Vec<Found> {
        if !self.has_imports() {
            return Vec::new();
        }
        let mut slots = self.project.declaring(Declared::Member(name, class.symbol.name()));
        slots.retain(|&slot| self.project.are_related(slot, class.symbol.source.slot));
        let is_member = |symbol: &Sym| {
            let is_named = !is_import(symbol) && module_of(symbol) == Some(class.symbol.name());
            is_named && matches!(self.written_owner(symbol), Shape::Class(owner) if owner.symbol == class.symbol)
        };
        let sources = self.project.sources(&slots);
        let members = sources.iter().flat_map(|source| source.named(name)).filter(|own| want.allows(own));
        members.filter(is_member).map(|symbol| Found { symbol, owner: Some(class.clone()) }).collect()
    }

    /// A field and a method may share a name, and then a call tells them apart.
    pub(super) fn keep_by_use(&self, found: &mut Vec<Found>, call: &Call) {
        let is_field = |found: &Found| found.symbol.kind == Kind::Member;
        if !self.is_c_family() && call.arguments.is_none() && found.iter().any(is_field) {
            found.retain(is_field);
        }
    }

    /// Says how sure a meaning is where types and imports are only partly known, and adds namesakes if it is not.
    pub(super) fn temper(&self, meaning: Meaning, owner: Option<&Shape>, guess: impl FnOnce() -> Meaning) -> Meaning {
        let Some(best) = meaning.targets.first() else {
            // What is not imported, or is in a module or type from outside, only shares a spelling with the rest.
            let is_foreign = match owner {
                Some(owner) => matches!(owner, Shape::Module(_) | Shape::Outside(_)),
                None => self.language.linkage() == Linkage::Modules,
            };
            return guess().at_most(if is_foreign { Certainty::Name } else { Certainty::Likely });
        };
        let is_own = best.place().slot == self.source.slot;
        let import = match best {
            Target::Symbol(found) if is_import(&found.symbol) => Some(found.symbol.clone()),
            _ => None,
        };
        if let Some(import) = &import
            && let Some(Shape::Module(files)) = self.as_module(import)
            && let Some(&slot) = files.first()
        {
            let (name, place) = (import.name(), Place { slot, position: Position { line: 1, column: 0 } });
            let module = Entity::defined_at(name, name.to_owned(), Kind::Namespace, place);
            return Meaning::new(Certainty::Likely, [Target::Made(module)]);
        }
        if import.is_some_and(|import| import.kind == Kind::Using) && self.language.linkage() == Linkage::Modules {
            // A build tool may map the module to a place in the tree.
            let namesakes = guess().targets;
            let certainty = if namesakes.is_empty() { Certainty::Likely } else { Certainty::Name };
            return Meaning::new(certainty, meaning.targets.into_iter().chain(namesakes));
        }
        // Overloads are ranked by C++'s conversions, and what an import binds can take running the program to know.
        let is_sure = meaning.targets.len() == 1 && (is_own || self.has_overloads());
        meaning.at_most(if is_sure { Certainty::Exact } else { Certainty::Likely })
    }
}
