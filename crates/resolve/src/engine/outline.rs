//! One file's outline, indexed for lookups, and handles to the symbols in it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use refscope_store::Slot;
use refscope_syntax::preprocess::ExpandedOutline;
use refscope_syntax::{Flags, Kind, Lookup, Outline, Position, Role, Symbol, SymbolId, Term};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Place;

pub(crate) struct IndexedOutline {
    outline: Outline,
    /// Sorted by the hash of the name.
    by_name: Vec<(u32, SymbolId)>,
    /// The qualified name of each namespace. An anonymous or inline one has that of its parent.
    namespace_paths: FxHashMap<SymbolId, Arc<str>>,
    /// `using` declarations and directives, and conversion operators, which are not always found by name.
    nameless: Vec<SymbolId>,
    /// The classes and enums that a macro call adds members to.
    macro_scopes: FxHashSet<SymbolId>,
    has_lone_macro: bool,
    /// `None` until the file's macros are expanded.
    made: Option<Made>,
}

/// What macros add to an outline.
#[derive(Clone)]
struct Made {
    first: SymbolId,
    /// The file that the position of each symbol from `first` on is in.
    files: Vec<Slot>,
    namespaces: Vec<(u32, Option<SymbolId>)>,
}

fn name_hash(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// `scope::name`, or the name alone in the global scope.
pub(crate) fn join(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") }
}

/// The last component of a qualified name.
pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit_once("::").map_or(path, |parts| parts.1)
}

impl IndexedOutline {
    pub(crate) fn new(outline: Outline) -> Self {
        let (mut by_name, mut nameless) = (Vec::with_capacity(outline.symbols.len()), Vec::new());
        let mut namespace_paths: FxHashMap<SymbolId, Arc<str>> = FxHashMap::default();
        for (symbol, id) in outline.symbols.iter().zip(0..) {
            let name = outline.name(symbol.name);
            if symbol.kind.is_import() || symbol.flags.has(Flags::CONVERSION) {
                nameless.push(id);
            }
            if symbol.kind == Kind::Namespace {
                let chain = [symbol].into_iter().chain(outline.ancestors(symbol));
                let named = chain
                    .take_while(|own| own.kind == Kind::Namespace)
                    .filter(|own| !own.flags.has(Flags::TRANSPARENT));
                let names: Vec<&str> = named.map(|own| outline.name(own.name)).collect();
                namespace_paths.insert(id, names.iter().rfold(String::new(), |outer, name| join(&outer, name)).into());
            }
            if symbol.kind != Kind::UsingNamespace && !name.is_empty() {
                by_name.push((name_hash(name), id));
            }
        }
        by_name.sort_unstable();
        let outward = |&scope: &SymbolId| {
            outline.symbol(scope).parent.filter(|_| outline.symbol(scope).flags.has(Flags::TRANSPARENT))
        };
        let calls = outline.expansions.iter().filter(|call| call.is_call());
        let macro_scopes = calls.flat_map(|call| std::iter::successors(call.parent, outward)).collect();
        let has_lone_macro = outline.has_lone_macro();
        Self { outline, by_name, namespace_paths, nameless, macro_scopes, has_lone_macro, made: None }
    }

    pub(super) fn extending(base: &Self, expanded: ExpandedOutline) -> Self {
        let first = base.outline.symbols.len() as SymbolId;
        let mut made = base.made.clone().unwrap_or(Made { first, files: Vec::new(), namespaces: expanded.namespaces });
        made.files.extend(expanded.files);
        Self { made: Some(made), ..Self::new(expanded.outline) }
    }

    /// Its size in memory, roughly.
    pub(crate) fn weight(&self) -> usize {
        let Outline { symbols, terms, names, expansions, .. } = &self.outline;
        symbols.len() * (size_of::<Symbol>() + 24)
            + terms.len() * (size_of::<Term>() + 8)
            + names.len() * 48
            + size_of_val(&expansions[..])
    }
}

/// A file of the view with what it declares.
#[derive(Clone)]
pub(crate) struct SourceFile {
    pub(crate) slot: Slot,
    pub(crate) declarations: Arc<IndexedOutline>,
}

impl SourceFile {
    pub(crate) fn outline(&self) -> &Outline {
        &self.declarations.outline
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> SymbolRef {
        SymbolRef { source: self.clone(), id }
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolRef> {
        (0..self.outline().symbols.len() as SymbolId).map(|id| self.symbol(id))
    }

    pub(crate) fn symbol_where(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Option<SymbolRef> {
        self.outline().symbols.iter().position(is_wanted).map(|id| self.symbol(id as SymbolId))
    }

    /// The symbols of this name, in source order.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = SymbolRef> {
        let (hash, index) = (name_hash(name), &self.declarations.by_name);
        let entries = index[index.partition_point(|entry| entry.0 < hash)..].iter();
        let entries = entries.take_while(move |entry| entry.0 == hash);
        entries.map(|entry| self.symbol(entry.1)).filter(move |symbol| symbol.name() == name)
    }

    pub(super) fn is_expanded(&self) -> bool {
        self.declarations.made.is_some()
    }

    /// Whether a macro may open a namespace, so that no symbol's scope is known until it is expanded.
    pub(super) fn has_lone_macro(&self) -> bool {
        self.declarations.has_lone_macro
    }

    pub(super) fn has_macro_calls_in(&self, class: SymbolId) -> bool {
        self.declarations.macro_scopes.contains(&class)
    }

    /// Whether the name at `position` is passed to a macro where a declaration belongs, or is an item of a list.
    pub(crate) fn is_macro_argument(&self, position: Position) -> bool {
        self.outline().expansions.iter().any(|own| own.position == position && !own.is_call())
    }

    /// The symbols that macros make.
    pub(crate) fn all_made(&self) -> impl Iterator<Item = SymbolRef> {
        let count = self.outline().symbols.len() as SymbolId;
        (self.declarations.made.as_ref().map_or(count, |made| made.first)..count).map(|id| self.symbol(id))
    }

    pub(crate) fn made(&self, name: &str) -> Vec<SymbolRef> {
        self.named(name).filter(SymbolRef::is_made).collect()
    }

    /// The namespace that a macro has opened above `line`.
    pub(super) fn namespace_opened_at(&self, line: u32) -> Option<SymbolId> {
        self.declarations.made.as_ref()?.namespaces.iter().rfind(|change| change.0 < line)?.1
    }

    pub(crate) fn imports_in(&self, class: SymbolId) -> impl Iterator<Item = SymbolRef> {
        self.imports().filter(move |symbol| symbol.parent == Some(class))
    }

    pub(crate) fn imports(&self) -> impl Iterator<Item = SymbolRef> {
        self.nameless().filter(|symbol| symbol.kind == Kind::Using)
    }

    pub(crate) fn using_directives(&self) -> impl Iterator<Item = SymbolRef> {
        self.nameless().filter(|symbol| symbol.kind == Kind::UsingNamespace)
    }

    pub(crate) fn conversions(&self) -> impl Iterator<Item = SymbolRef> {
        self.nameless().filter(|symbol| symbol.has(Flags::CONVERSION))
    }

    fn nameless(&self) -> impl Iterator<Item = SymbolRef> {
        self.declarations.nameless.iter().map(|&id| self.symbol(id))
    }

    /// The scopes that a declaration in `parent` is a member of, innermost first. There are several if `parent` is
    /// transparent, as an inline namespace or an unscoped enum is. `None` is file scope.
    fn visible_in(&self, parent: Option<SymbolId>) -> impl Iterator<Item = Option<SymbolId>> {
        std::iter::successors(Some(parent), |scope| {
            let scope = self.outline().symbol((*scope)?);
            scope.flags.has(Flags::TRANSPARENT).then_some(scope.parent)
        })
    }

    /// Whether a declaration in `parent` is a member of `container`.
    pub(crate) fn is_within(&self, parent: Option<SymbolId>, container: SymbolId) -> bool {
        self.visible_in(parent).any(|scope| scope == Some(container))
    }

    /// The namespace that a declaration in `parent` is a member of; `None` if it belongs to a class or function.
    pub(crate) fn namespace_within(&self, parent: Option<SymbolId>) -> Option<&str> {
        self.visible_in(parent).last()?.map_or(Some(""), |scope| Some(self.declarations.namespace_paths.get(&scope)?))
    }
}

/// One declaration in one file.
#[derive(Clone)]
pub(crate) struct SymbolRef {
    pub(crate) source: SourceFile,
    pub(crate) id: SymbolId,
}

impl std::ops::Deref for SymbolRef {
    type Target = Symbol;

    fn deref(&self) -> &Symbol {
        self.source.outline().symbol(self.id)
    }
}

impl PartialEq for SymbolRef {
    fn eq(&self, other: &Self) -> bool {
        (self.source.slot, self.id) == (other.source.slot, other.id)
    }
}

impl Eq for SymbolRef {}

impl Hash for SymbolRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.source.slot, self.id).hash(state);
    }
}

impl SymbolRef {
    pub(crate) fn name(&self) -> &str {
        self.source.outline().name(self.name)
    }

    pub(crate) fn has(&self, flag: Flags) -> bool {
        self.flags.has(flag)
    }

    pub(crate) fn place(&self) -> Place {
        Place { slot: self.made_in().unwrap_or(self.source.slot), position: self.position }
    }

    /// Whether a macro makes it.
    pub(crate) fn is_made(&self) -> bool {
        self.made_in().is_some()
    }

    fn made_in(&self) -> Option<Slot> {
        let made = self.source.declarations.made.as_ref()?;
        made.files.get(self.id.checked_sub(made.first)? as usize).copied()
    }

    pub(crate) fn is_definition(&self) -> bool {
        self.role == Role::Definition
    }

    /// Whether it is a class, struct, union or enum.
    pub(crate) fn is_tag(&self) -> bool {
        self.kind.is_class() || self.kind == Kind::Enum
    }

    /// Whether it is a deduction guide, `Name(…) -> Name<…>;`, which the outline stores as a function.
    pub(crate) fn is_deduction_guide(&self) -> bool {
        let result = || self.source.outline().name_use(self.ty?).filter(|result| result.lookup == Lookup::Plain);
        self.kind == Kind::Function && result().is_some_and(|result| result.name == self.name)
    }

    /// Its lexical parent.
    pub(crate) fn container(&self) -> Option<SymbolRef> {
        self.parent.map(|parent| self.source.symbol(parent))
    }

    /// The namespace that it is declared directly in.
    pub(crate) fn namespace(&self) -> Option<&str> {
        self.source.namespace_within(self.parent).filter(|_| self.qualifier.is_none())
    }

    /// The path of a namespace.
    pub(crate) fn namespace_path(&self) -> Option<Arc<str>> {
        self.source.declarations.namespace_paths.get(&self.id).cloned()
    }

    pub(crate) fn written_scopes(&self) -> Vec<&str> {
        self.source.outline().written_scopes(self)
    }

    pub(crate) fn written_name(&self) -> String {
        join(&self.written_scopes().join("::"), self.name())
    }

    /// Relies on the outline listing a template's parameters directly after it.
    pub(crate) fn template_parameters(&self) -> impl Iterator<Item = SymbolRef> {
        let following = self.source.outline().symbols[self.id as usize + 1..].iter().zip(self.id + 1..);
        let own =
            following.take_while(|(next, _)| next.kind == Kind::TemplateParameter && next.parent == Some(self.id));
        own.map(|(_, id)| self.source.symbol(id))
    }

    /// Whether it has internal linkage or none: it is `static` at namespace scope, or is inside an anonymous namespace
    /// or a function.
    pub(crate) fn is_internal(&self) -> bool {
        let outline = self.source.outline();
        let hides = |scope: &Symbol| {
            scope.kind == Kind::Function || (scope.kind == Kind::Namespace && outline.name(scope.name).is_empty())
        };
        (self.has(Flags::STATIC) && self.namespace().is_some()) || outline.ancestors(self).any(hides)
    }
}
