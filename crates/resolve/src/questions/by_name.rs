//! Finds entities by a qualified name, such as `llvm::Value::getName` or just `Value::getName`.

use refscope_store::{Declared, Field, Slot};
use refscope_syntax::Linkage;
use rustc_hash::FxHashSet;

use crate::engine::{Context, SnapshotFacts, SymbolRef, Target, Want, is_unspelt, last_name, word_runs};
use crate::{Deadline, Entity, Error};

type Result<T> = std::result::Result<T, Error>;

const MOST_FILES_OF_A_BARE_NAME: usize = 200;

/// `operator==` as outlines spell it, with a space.
fn as_stored(path: &str) -> String {
    let is_symbol =
        |rest: &str| rest.trim_start().starts_with(|first: char| first.is_ascii_punctuation() && first != '_');
    match path.rsplit_once("operator") {
        Some((scope, rest)) if (scope.is_empty() || scope.ends_with("::")) && is_symbol(rest) => {
            format!("{scope}operator {}", rest.replace(' ', ""))
        }
        _ => path.to_owned(),
    }
}

/// The index keys of the files that may hold one of [`SnapshotFacts::unmarked_definitions`].
pub(crate) fn unmarked_keys<T>(path: &str, look_up: impl FnMut(Declared) -> T) -> Vec<T> {
    let path = as_stored(path);
    let name = last_name(&path);
    let arguments = word_runs(name).into_iter().map(|run| Declared::MacroArgument(&name[run]));
    let keys = if is_unspelt(name) { vec![Declared::Anywhere(name)] } else { arguments.collect() };
    keys.into_iter().map(look_up).collect()
}

impl SnapshotFacts<'_> {
    /// The definitions of a name that no one word of the text spells: an operator, a destructor, or what a macro makes.
    pub(crate) fn unmarked_definitions(&self, path: &str) -> Vec<Entity> {
        let path = as_stored(path);
        let (name, ending) = (last_name(&path), format!("::{path}"));
        let symbols = if is_unspelt(name) {
            let sources = self.sources(&self.declaring(Declared::Anywhere(name)));
            sources.iter().flat_map(|source| source.named(name)).collect()
        } else {
            self.made_by_macros(name, None)
        };
        let definitions = symbols.into_iter().filter(|own| own.is_definition() && !own.kind.is_local());
        let mut entities: Vec<Entity> =
            definitions.map(|own| Entity::defined_at(name, own.written_name(), own.kind, own.place())).collect();
        entities.retain(|own| own.qualified_name == path || own.qualified_name.ends_with(&ending));
        entities.sort_by_key(Entity::place);
        entities.dedup_by_key(|own| own.place());
        entities
    }

    /// The entities whose qualified names end in `path`, with every overload. If `path` starts with `::` or matches
    /// some name in full, only full matches count.
    pub(crate) fn entities_named(&self, path: &str, deadline: &dyn Deadline) -> Result<Vec<Entity>> {
        let path = &as_stored(path);
        let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
        let entities =
            self.entities_among(&self.declaring(Declared::Member(name, last_name(scope))), path, true, deadline)?;
        if entities.is_empty() && !scope.is_empty() { self.entities_in_modules(path, deadline) } else { Ok(entities) }
    }

    /// Where a file or a directory is a module, the first names of `path` may be those of the file's path.
    fn entities_in_modules(&self, path: &str, deadline: &dyn Deadline) -> Result<Vec<Entity>> {
        let (mut entities, path) = (Vec::new(), path.strip_prefix("crate::").unwrap_or(path));
        for (module, rest) in path.match_indices("::").map(|(at, _)| (&path[..at], &path[at + 2..])) {
            let (ending, mut slots) =
                (format!("/{}", module.replace("::", "/")), self.declaring(Declared::Anywhere(last_name(rest))));
            slots.retain(|&slot| self.module_path(slot).is_some_and(|own| own.ends_with(&ending)));
            entities.extend(self.entities_among(&slots, rest, true, deadline)?);
            if !entities.is_empty() {
                break;
            }
        }
        Ok(entities)
    }

    /// A file's path as its language names the module, with slashes.
    fn module_path(&self, slot: Slot) -> Option<String> {
        let file = self.view().file(slot);
        let stem = file.path.rsplit_once('.')?.0;
        let (directory, name) = stem.rsplit_once('/')?;
        let is_module = file.language.linkage() == Linkage::Modules || file.language.name() == "Lua";
        let is_directory =
            file.language.name() == "Go" || matches!(name, "mod" | "lib" | "__init__" | "index" | "init");
        let module =
            format!("{}/", if is_directory { directory } else { stem }).replace("/src/", "/").replace('-', "_");
        is_module.then(|| module.trim_end_matches('/').to_owned())
    }

    /// What `Scope::name` would mean in code: also a member that the scope inherits, or a name that the build generates.
    pub(crate) fn entities_reached_by(
        &self,
        any_file: Slot,
        path: &str,
        deadline: &dyn Deadline,
    ) -> Result<Vec<Entity>> {
        let mut entities = self.entities_named(path, deadline)?;
        let path = as_stored(path);
        let Some((scope, name)) = path.rsplit_once("::").filter(|_| entities.is_empty()) else { return Ok(entities) };
        let owners = self.entities_in_any_scope(scope, deadline)?.unwrap_or_default();
        for class in owners.iter().filter_map(|own| self.symbol_at(own.place())) {
            let context = Context::new(self, class.source.slot);
            let members =
                class.kind.is_class().then(|| context.members(&context.plain_instance(&class), name, Want::Anything));
            for member in members.into_iter().flatten() {
                let entity = Context::new(self, member.symbol.source.slot).entity(&Target::Symbol(member));
                entities.extend((!entities.contains(&entity)).then_some(entity));
            }
        }
        if entities.is_empty() {
            // Records of one name are told apart by how near they are to a file that uses it.
            let user = self.in_files(self.read(self.view().frames_with(Field::Refs, name))).next();
            let user = user.map_or(any_file, |(slot, _)| slot);
            let generated = self.generated(user, Some(last_name(scope)), name);
            entities.extend(generated.targets.iter().map(|target| Context::new(self, user).entity(target)));
        }
        Ok(entities)
    }

    /// Whatever has this name, in any scope if it has no qualifier. `None` if too many files declare it.
    pub(crate) fn entities_in_any_scope(&self, path: &str, deadline: &dyn Deadline) -> Result<Option<Vec<Entity>>> {
        let path = &as_stored(path);
        if path.contains("::") {
            return self.entities_named(path, deadline).map(Some);
        }
        let mut slots = [Declared::Anywhere(path), Declared::Macro(path)].map(|key| self.declaring(key)).concat();
        slots.sort_unstable();
        slots.dedup();
        (slots.len() <= MOST_FILES_OF_A_BARE_NAME)
            .then(|| self.entities_among(&slots, path, false, deadline))
            .transpose()
    }

    fn entities_among(
        &self,
        slots: &[Slot],
        path: &str,
        prefers_whole: bool,
        deadline: &dyn Deadline,
    ) -> Result<Vec<Entity>> {
        let (is_absolute, path) = (path.starts_with("::"), path.trim_start_matches("::"));
        let name = path.rsplit_once("::").map_or(path, |(_, name)| name);
        deadline.check()?;
        let sources = self.sources(slots);
        let is_declaration = |own: &SymbolRef| !own.kind.is_import() && !own.kind.is_local();
        let mut symbols: Vec<SymbolRef> =
            sources.iter().flat_map(|source| source.named(name)).filter(is_declaration).collect();
        if symbols.is_empty() {
            symbols = self.made_by_macros(name, None);
        }
        symbols.sort_by_key(|symbol| symbol.qualifier.is_some());
        let (mut entities, mut places, mut names) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for symbol in symbols {
            let is_reopened = symbol.kind == refscope_syntax::Kind::Namespace && names.contains(&symbol.written_name());
            if !is_reopened && !places.contains(&symbol.place()) {
                // Out of time, each of the rest stands alone. A list of their references then says that it is partial.
                let entity = match deadline.check() {
                    Ok(()) => Context::new(self, symbol.source.slot).entity(&Target::Symbol(symbol.into())),
                    Err(_) => Entity::alone(&symbol),
                };
                places.extend(entity.locations.iter().map(|location| location.place));
                names.insert(entity.qualified_name.clone());
                entities.push(entity);
            }
        }
        // An enumerator matches with or without its enum's name, as an unscoped enum allows.
        let spellings = |entity: &Entity| {
            let outer = entity
                .qualified_name
                .rsplitn(3, "::")
                .nth(2)
                .filter(|_| entity.kind == refscope_syntax::Kind::Enumerator);
            [Some(entity.qualified_name.clone()), outer.map(|outer| format!("{outer}::{name}"))].into_iter().flatten()
        };
        let is_whole = |entity: &Entity| spellings(entity).any(|spelling| spelling == path);
        let (needs_whole, ending) =
            (is_absolute || (prefers_whole && entities.iter().any(is_whole)), format!("::{path}"));
        entities
            .retain(|entity| is_whole(entity) || (!needs_whole && spellings(entity).any(|own| own.ends_with(&ending))));
        Ok(entities)
    }
}
