//! What is particular to Rust: its tree of modules, `use`, the fields of variants, and its library.

use std::rc::Rc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Form, Kind, TermId};

use super::library::Gives::*;
use super::library::{FOREIGN, Library, TUPLE, is_among, name_of, named, part};
use super::lookup::ImportCache;
use crate::engine::{
    Call, Candidate, Context, Scopes, Shape, SnapshotFacts, SourceFile, SymbolRef, TermSite, Ty, Want, directory,
};

pub(super) const LIBRARY: Library = Library {
    members: &[
        (Named("usize"), "len count"),
        (Named("string"), "to_string as_str"),
        (
            Part(0),
            "unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut into_inner or_insert or_insert_with or_default",
        ),
        (Part(1), "unwrap_err expect_err"),
        (Value, "remove swap_remove"),
        (
            Maybe(&Value),
            "get get_mut first last first_mut last_mut pop pop_front pop_back front back entry ok lock read write upgrade",
        ),
        (Maybe(&Element), "next next_back peek find nth min max min_by max_by min_by_key max_by_key"),
        (Maybe(&Part(1)), "err"),
        (Many(&Element), "iter iter_mut into_iter drain to_vec"),
        (
            Same,
            "clone cloned copied to_owned as_ref as_mut as_deref as_deref_mut as_slice take rev skip filter chain peekable by_ref \
            skip_while take_while step_by or or_else ok_or ok_or_else map_err context with_context inspect",
        ),
        (Many(&Numbered), "enumerate"),
        (Many(&Zipped), "zip"),
        (Many(&Same), "windows chunks"),
        (Many(&Part(0)), "keys"),
        (Many(&Part(1)), "values values_mut into_values"),
        (Mapped, "map"),
        (Returned, "and_then filter_map flat_map find_map map_or map_or_else fold"),
        (Converted, "collect"),
        (Unknown, "into try_into parse sum product downcast downcast_ref"),
    ],
    functions: &[(Maybe(&Same), "Some Ok"), (Same, "take replace min max"), (Unknown, "Err default")],
    prelude: "Ok Err Some None Option Result Vec String Box Default Clone Copy Debug Drop Send Sync Sized Iterator \
        IntoIterator From Into AsRef Fn FnMut FnOnce Eq PartialEq Ord PartialOrd drop std core alloc",
    pointers: "Box Rc Arc Cow Ref RefMut Pin MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock Lazy",
    maps: "HashMap BTreeMap FxHashMap IndexMap",
    is_static: true,
    ..Library::NONE
};

/// The methods that a type gets from `derive` and from the library's blanket implementations.
pub(super) const DERIVED: &str = "clone default eq ne cmp partial_cmp hash fmt to_string to_owned into try_into";

/// The functions of this name in the project's implementations for a library's type, or else, with `None`, in those
/// that may be for any type.
pub(super) fn added_to(context: &Context, ty: Option<&str>, name: &str) -> Vec<Candidate> {
    let is_added = |own: &SymbolRef| {
        let Some(qualifier) = own.qualifier else {
            return ty.is_none()
                && own.container().is_some_and(|of| of.kind == Kind::Interface && of.name().ends_with("Ext"));
        };
        let outline = own.source.outline();
        let written = outline.last_name(qualifier).or(outline.terms[qualifier as usize].primitive());
        let fits = if ty.is_some() {
            written == ty
        } else {
            written.is_none_or(|name| name.len() <= 2 || is_among("String str", name))
        };
        fits && !matches!(context.written_owner(own), Shape::Class(_))
    };
    let sources = context.facts.sources(&context.facts.declaring(Declared::Anywhere(name)));
    sources
        .iter()
        .flat_map(|source| source.named(name))
        .filter(|own| own.kind == Kind::Function && is_added(own))
        .map(Candidate::from)
        .collect()
}

/// The result of `Library::function(…)`.
pub(super) fn associated(owner: &Ty, function: &str, call: &Call) -> Ty {
    let (name, first) =
        (name_of(owner).unwrap_or(FOREIGN), call.arguments.iter().flatten().next().cloned().unwrap_or_default());
    let holds_it = is_among(LIBRARY.pointers, name) || is_among("RefCell Cell Mutex RwLock", name);
    match function {
        "clone" | "take" | "replace" | "min" | "max" => first,
        "new" if holds_it => named(name, vec![first]),
        // What it will hold is not known yet.
        "new" | "with_capacity" | "from" | "default" if name != "Default" && owner.parts().is_empty() => {
            named(name, vec![Ty::default(); 2])
        }
        "new" | "with_capacity" | "from" if name != "Default" => owner.clone(),
        _ => Ty::default(),
    }
}

/// The type whose members are the fields of a variant or a struct. `items` are its name and the value that is matched.
pub(super) fn payload(context: &Context, site: &TermSite, items: &[TermId]) -> Ty {
    let Some(&path) = items.first() else { return Ty::default() };
    let matched = || items.get(1).map(|&value| context.evaluate(site, value, Want::Anything)).unwrap_or_default();
    let found = context.declarations(site, path, Want::Anything);
    if let Some(variant) = found.iter().find(|own| own.symbol.kind == Kind::Enumerator) {
        return Shape::Class(context.instance(&variant.symbol, Vec::new(), matched().class().cloned())).into();
    }
    match context.name_use(site, path, Want::Anything).filter(|_| found.is_empty()).map(|name| name.name) {
        Some("Some" | "Ok") => named(TUPLE, vec![part(&matched(), 0)]),
        Some("Err") => named(TUPLE, vec![part(&matched(), 1)]),
        _ => context.evaluate(site, path, Want::Type),
    }
}

fn file_at(facts: &SnapshotFacts, beside: Slot, path: &str) -> Option<Slot> {
    facts.view().find(facts.view().snapshot_of(beside), path)
}

fn is_root(facts: &SnapshotFacts, slot: Slot) -> bool {
    matches!(facts.view().file(slot).name(), "lib.rs" | "main.rs")
}

/// The file that declares this one as a module.
fn outer_file(facts: &SnapshotFacts, slot: Slot) -> Option<Slot> {
    let path = facts.path(slot);
    let place = directory(path.strip_suffix("/mod.rs").unwrap_or(path)).trim_end_matches('/');
    let candidates = [".rs", "/mod.rs", "/lib.rs", "/main.rs"].map(|ending| format!("{place}{ending}"));
    candidates.iter().filter(|_| !is_root(facts, slot)).find_map(|path| file_at(facts, slot, path))
}

/// The file of `mod name;`.
pub(super) fn declared_module(facts: &SnapshotFacts, module: &SymbolRef) -> Option<Slot> {
    let (slot, path) = (module.source.slot, facts.path(module.source.slot));
    let outer = module.container().map(|own| own.written_name().replace("::", "/"));
    let inner = outer.as_deref().into_iter().chain([module.name()]).collect::<Vec<_>>().join("/");
    // A test or an example is the top of a crate, as `lib.rs` is.
    let places = [path.trim_end_matches(".rs"), directory(path).trim_end_matches('/')];
    let paths = places.into_iter().flat_map(|place| [format!("{place}/{inner}.rs"), format!("{place}/{inner}/mod.rs")]);
    paths.into_iter().find_map(|path| file_at(facts, slot, &path)).filter(|&found| found != slot)
}

fn inline_module_around(symbol: Option<SymbolRef>) -> Option<SymbolRef> {
    std::iter::successors(symbol, SymbolRef::container).find(|own| own.kind == Kind::Namespace)
}

fn module(context: &Context, file: Slot, inline: Option<SymbolRef>) -> Ty {
    inline.map_or_else(|| Shape::Module(Rc::from([file])), |own| Shape::Class(context.plain_instance(&own))).into()
}

/// What `crate`, `self` or `super` stands for. `inner` is the module before a `super`.
pub(super) fn module_keyword(context: &Context, site: &TermSite, form: Form, inner: Option<Ty>) -> Ty {
    let (facts, file) = (context.facts, site.source.slot);
    let here = || module(context, file, inline_module_around(site.scope.map(|id| site.source.symbol(id))));
    match form {
        Form::Crate => module(
            context,
            std::iter::successors(Some(file), |&own| outer_file(facts, own)).take(64).last().unwrap_or(file),
            None,
        ),
        Form::Module => here(),
        _ => match inner.unwrap_or_else(here).shape {
            Shape::Class(own) => module(context, own.symbol.source.slot, inline_module_around(own.symbol.container())),
            Shape::Module(files) => files
                .first()
                .and_then(|&own| outer_file(facts, own))
                .map(|own| module(context, own, None))
                .unwrap_or_default(),
            _ => Ty::default(),
        },
    }
}

/// Runs `follow` unless this import is being followed already, since its own path is looked up among the imports.
fn once(context: &Context, import: &SymbolRef, follow: impl FnOnce() -> Vec<Candidate>) -> Vec<Candidate> {
    let following = &context.cache.of_rules::<ImportCache>().following;
    if !following.borrow_mut().insert(import.clone()) {
        return Vec::new();
    }
    let found = context.within_budget(follow);
    following.borrow_mut().remove(import);
    found
}

pub(super) fn through_use(context: &Context, import: &SymbolRef, want: Want) -> Vec<Candidate> {
    let Some(path) = import.ty else { return Vec::new() };
    once(context, import, || context.declarations(&TermSite::of(import, None), path, want))
}

/// Looks in what the `use …::*` declarations directly inside `scope` bring in.
pub(super) fn through_wildcards(
    context: &Context,
    source: &SourceFile,
    scope: Option<u32>,
    name: &str,
    want: Want,
) -> Vec<Candidate> {
    let look = |wildcard: SymbolRef| {
        once(context, &wildcard, || match context.declared_type(&wildcard, None).shape {
            Shape::Module(files) => context.rules.in_module(context, &files, name, want),
            Shape::Class(class) => context.own_members(&class, name, want),
            _ => Vec::new(),
        })
    };
    source
        .using_directives()
        .filter(|own| own.parent == scope)
        .map(look)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// Looks up a name that no function around it declares.
pub(super) fn in_module_around(
    context: &Context,
    site: &TermSite,
    scopes: &Scopes,
    name: &str,
    want: Want,
) -> Vec<Candidate> {
    let functions = scopes.symbols.iter().map(|own| &own.0).filter(|own| own.kind == Kind::Function);
    let mut opened = functions.map(|own| through_wildcards(context, &own.source, Some(own.id), name, want));
    opened.find(|found| !found.is_empty()).unwrap_or_else(|| {
        match module_keyword(context, site, Form::Module, None).shape {
            Shape::Class(inline) => context.own_members(&inline, name, want),
            _ => context.rules.in_module(context, &[site.source.slot], name, want),
        }
    })
}

/// The top module of the library crate of this name, in the project or in one that it uses.
pub(super) fn library_crate(context: &Context, name: &str) -> Option<Ty> {
    let facts = context.facts;
    let top_of = |manifest: Slot| {
        let top = file_at(facts, manifest, &format!("{}src/lib.rs", directory(facts.path(manifest))))?;
        Some((facts.crate_name(manifest)?.to_string(), top))
    };
    let find = || {
        super::files::nearest_manifests(facts, context.file.source.slot, "Cargo.toml")
            .into_iter()
            .filter_map(top_of)
            .collect()
    };
    let crates = name
        .starts_with(char::is_lowercase)
        .then(|| context.cache.of_rules::<ImportCache>().crates.get_or_init(find))?;
    crates.iter().find(|own| own.0 == name).map(|own| module(context, own.1, None))
}
