//! Finds entities by a qualified name, such as `llvm::Value::getName` or just `Value::getName`.

use refscope_store::Declared;

use super::Entity;
use super::context::{Context, Target};
use super::declarations::{Sym, last_name};
use super::project::Project;

impl Project<'_> {
    /// Every overload. A leading `::`, or a match of the whole name, rules out those that only end so.
    pub(super) fn entities_named(&self, path: &str) -> Vec<Entity> {
        self.entities_called(path, true)
    }

    pub(super) fn entities_called(&self, path: &str, prefers_whole: bool) -> Vec<Entity> {
        let (is_absolute, path) = (path.starts_with("::"), path.trim_start_matches("::"));
        let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
        let sources = self.sources(&self.declaring(Declared::Member(name, last_name(scope))));
        let is_declaration = |own: &Sym| !own.kind.is_import() && !own.kind.is_local();
        let mut symbols: Vec<Sym> =
            sources.iter().flat_map(|source| source.named(name)).filter(is_declaration).collect();
        symbols.sort_by_key(|symbol| symbol.qualifier.is_some());
        let mut entities: Vec<Entity> = Vec::new();
        for symbol in symbols {
            let is_known = |known: &Entity| {
                known.locations.iter().any(|location| location.place == symbol.place())
                    || (symbol.kind == refscope_syntax::Kind::Namespace
                        && known.qualified_name == symbol.written_name())
            };
            if !entities.iter().any(is_known) {
                entities.push(Context::new(self, symbol.source.slot).entity(&Target::Symbol(symbol.into())));
            }
        }
        // The values of a plain enum are named with it or without.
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
        entities
    }
}
