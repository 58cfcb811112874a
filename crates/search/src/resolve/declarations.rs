//! One file's outline, indexed for lookups, and handles to the symbols in it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use refscope_store::Slot;
use refscope_syntax::{Flags, Kind, Lookup, Outline, Role, Symbol, SymbolId, Term};

use super::Place;

pub(super) struct Declarations {
    outline: Outline,
    /// Sorted by the hash of the name.
    by_name: Vec<(u32, SymbolId)>,
    /// A nameless or inline namespace has the path of the one around it.
    namespace_paths: FxHashMap<SymbolId, Arc<str>>,
    /// `using namespace` and conversion operators, which are not found by name.
    nameless: Vec<SymbolId>,
}

fn name_hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// `scope::name`, or the name alone in the global scope.
pub(super) fn join(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") }
}

/// The last name of a qualified one.
pub(super) fn last_name(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |parts| parts.1)
}

impl Declarations {
    pub(super) fn new(outline: Outline) -> Self {
        let (mut by_name, mut nameless) = (Vec::with_capacity(outline.symbols.len()), Vec::new());
        let mut namespace_paths: FxHashMap<SymbolId, Arc<str>> = FxHashMap::default();
        for (symbol, id) in outline.symbols.iter().zip(0..) {
            let name = outline.name(symbol.name);
            if symbol.kind == Kind::UsingNamespace || symbol.flags.has(Flags::CONVERSION) {
                nameless.push(id);
            }
            if symbol.kind == Kind::Namespace {
                let outer = symbol.parent.and_then(|parent| namespace_paths.get(&parent)).cloned().unwrap_or_default();
                let path = if symbol.flags.has(Flags::TRANSPARENT) { outer } else { join(&outer, name).into() };
                namespace_paths.insert(id, path);
            }
            if symbol.kind != Kind::UsingNamespace && !name.is_empty() {
                by_name.push((name_hash(name), id));
            }
        }
        by_name.sort_unstable();
        Self { outline, by_name, namespace_paths, nameless }
    }

    /// Its size in memory, roughly.
    pub(super) fn weight(&self) -> usize {
        let Outline { symbols, terms, names, expansions, .. } = &self.outline;
        symbols.len() * (size_of::<Symbol>() + 24)
            + terms.len() * (size_of::<Term>() + 8)
            + names.len() * 48
            + size_of_val(&expansions[..])
    }
}

/// A file of the view with what it declares.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) slot: Slot,
    pub(super) declarations: Arc<Declarations>,
}

impl Source {
    pub(super) fn outline(&self) -> &Outline {
        &self.declarations.outline
    }

    pub(super) fn symbol(&self, id: SymbolId) -> Sym {
        Sym { source: self.clone(), id }
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = Sym> {
        (0..self.outline().symbols.len() as SymbolId).map(|id| self.symbol(id))
    }

    pub(super) fn symbol_where(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Option<Sym> {
        self.outline().symbols.iter().position(is_wanted).map(|id| self.symbol(id as SymbolId))
    }

    /// In the order of the file.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Sym> {
        let (hash, index) = (name_hash(name), &self.declarations.by_name);
        let entries = index[index.partition_point(|entry| entry.0 < hash)..].iter();
        let entries = entries.take_while(move |entry| entry.0 == hash);
        entries.map(|entry| self.symbol(entry.1)).filter(move |symbol| symbol.name() == name)
    }

    pub(super) fn using_directives(&self) -> impl Iterator<Item = Sym> {
        self.nameless().filter(|symbol| symbol.kind == Kind::UsingNamespace)
    }

    pub(super) fn conversions(&self) -> impl Iterator<Item = Sym> {
        self.nameless().filter(|symbol| symbol.has(Flags::CONVERSION))
    }

    fn nameless(&self) -> impl Iterator<Item = Sym> {
        self.declarations.nameless.iter().map(|&id| self.symbol(id))
    }

    /// The scopes in which something written in `parent` is visible, innermost first. `None` is the file.
    fn visible_in(&self, parent: Option<SymbolId>) -> impl Iterator<Item = Option<SymbolId>> {
        std::iter::successors(Some(parent), |scope| {
            let scope = self.outline().symbol((*scope)?);
            scope.flags.has(Flags::TRANSPARENT).then_some(scope.parent)
        })
    }

    /// Whether something written in `parent` is a member of `container`.
    pub(super) fn is_within(&self, parent: Option<SymbolId>, container: SymbolId) -> bool {
        self.visible_in(parent).any(|scope| scope == Some(container))
    }

    /// The namespace that something written in `parent` is a member of, if of any.
    pub(super) fn namespace_within(&self, parent: Option<SymbolId>) -> Option<&str> {
        self.visible_in(parent).last()?.map_or(Some(""), |scope| Some(self.declarations.namespace_paths.get(&scope)?))
    }
}

/// One declaration in one file.
#[derive(Clone)]
pub(super) struct Sym {
    pub(super) source: Source,
    pub(super) id: SymbolId,
}

impl std::ops::Deref for Sym {
    type Target = Symbol;

    fn deref(&self) -> &Symbol {
        self.source.outline().symbol(self.id)
    }
}

impl PartialEq for Sym {
    fn eq(&self, other: &Self) -> bool {
        (self.source.slot, self.id) == (other.source.slot, other.id)
    }
}

impl Eq for Sym {}

impl Hash for Sym {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.source.slot, self.id).hash(state);
    }
}

impl Sym {
    pub(super) fn name(&self) -> &str {
        self.source.outline().name(self.name)
    }

    pub(super) fn has(&self, flag: Flags) -> bool {
        self.flags.has(flag)
    }

    pub(super) fn place(&self) -> Place {
        Place { slot: self.source.slot, position: self.position }
    }

    pub(super) fn is_definition(&self) -> bool {
        self.role == Role::Definition
    }

    /// Whether it is a class, struct, union or enum.
    pub(super) fn is_tag(&self) -> bool {
        self.kind.is_class() || self.kind == Kind::Enum
    }

    /// Whether it is `Name(…) -> Name<…>;`, which only looks like a function.
    pub(super) fn is_deduction_guide(&self) -> bool {
        let result = || self.source.outline().name_use(self.ty?).filter(|result| result.lookup == Lookup::Plain);
        self.kind == Kind::Function && result().is_some_and(|result| result.name == self.name)
    }

    /// What it is written in.
    pub(super) fn container(&self) -> Option<Sym> {
        self.parent.map(|parent| self.source.symbol(parent))
    }

    /// The namespace that it is declared directly in.
    pub(super) fn namespace(&self) -> Option<&str> {
        self.source.namespace_within(self.parent).filter(|_| self.qualifier.is_none())
    }

    /// The path of a namespace.
    pub(super) fn namespace_path(&self) -> Option<Arc<str>> {
        self.source.declarations.namespace_paths.get(&self.id).cloned()
    }

    pub(super) fn written_scopes(&self) -> Vec<&str> {
        self.source.outline().written_scopes(self)
    }

    pub(super) fn written_name(&self) -> String {
        join(&self.written_scopes().join("::"), self.name())
    }

    /// They follow their template in the outline.
    pub(super) fn template_parameters(&self) -> impl Iterator<Item = Sym> {
        let following = self.source.outline().symbols[self.id as usize + 1..].iter().zip(self.id + 1..);
        let own =
            following.take_while(|(next, _)| next.kind == Kind::TemplateParameter && next.parent == Some(self.id));
        own.map(|(_, id)| self.source.symbol(id))
    }

    /// Whether only its own file, and those that include that file, can mean it.
    pub(super) fn is_internal(&self) -> bool {
        let outline = self.source.outline();
        let hides = |scope: &Symbol| {
            scope.kind == Kind::Function || (scope.kind == Kind::Namespace && outline.name(scope.name).is_empty())
        };
        (self.has(Flags::STATIC) && self.namespace().is_some()) || outline.ancestors(self).any(hides)
    }
}
