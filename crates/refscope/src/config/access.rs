//! Who may see each project, by its own `allow` or by `[[access]]`, and the record's copy of that.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::bail;
use refscope_indexer::Source;
use refscope_store::Store;

use super::Config;
use super::file::{AccessTable, rule_texts};

/// By project. `None` is everyone.
type AllowLists = BTreeMap<String, Option<Vec<String>>>;

impl Config {
    pub(super) fn check_access(&self) -> anyhow::Result<()> {
        for (part, table) in self.tables(|file| &file.access) {
            if table.projects.get_ref().is_empty() {
                return Err(part.mistake(table.projects.span(), r#"`projects` needs a pattern, such as ["svc-*"]"#));
            }
            table.allow.iter().try_for_each(|allow| self.check_has_sign_in(part, allow.span()))?;
        }
        Ok(())
    }

    /// For an `allow` at this place in one of its files.
    pub(super) fn check_has_sign_in(&self, part: &Self, place: Range<usize>) -> anyhow::Result<()> {
        let message = "`allow` needs a sign-in; add [auth.oidc], [auth.proxy], or [auth] alone for API tokens";
        if self.file.auth.is_some() { Ok(()) } else { Err(part.mistake(place, message)) }
    }

    /// The list of the first `[[access]]` that matches `name`.
    fn list_by_pattern(&self, name: &str) -> Option<Option<Vec<String>>> {
        let has_name = |table: &&AccessTable| table.projects.get_ref().iter().any(|pattern| pattern.0.matches(name));
        let table = self.tables(|file| &file.access).map(|(_, table)| table).find(has_name)?;
        Some(table.allow.as_ref().map(rule_texts))
    }

    /// The lists of the `[[project]]` tables, and of those among `others` that a pattern matches.
    fn allow_lists<'a>(&self, others: impl Iterator<Item = &'a String>) -> AllowLists {
        let by_pattern = |name: &str| self.list_by_pattern(name);
        let described = self.projects().map(|(_, project)| {
            let name = project.name.get_ref();
            (name.clone(), project.allow.as_ref().map(rule_texts).or_else(|| by_pattern(name).flatten()))
        });
        let mut lists = AllowLists::from_iter(others.filter_map(|name| Some((name.clone(), by_pattern(name)?))));
        lists.extend(described);
        lists
    }

    /// Writes the file's word on access into the record. With no file, it refuses a record that needs one.
    pub(crate) fn guard(&self, store: &Store) -> anyhow::Result<()> {
        let Some(path) = &self.path else { return check_is_open(store) };
        store.set_guarded_by(self.file.auth.as_ref().map(|_| path.to_string_lossy()).as_deref())?;
        // A `[[project]]` takes its name from a discovered one, whose content and pins must not come under its rules.
        let hosted = BTreeMap::from_iter(store.all_hosted()?.into_iter().map(|own| (own.project, own.id)));
        let displaced = self.projects().filter_map(|(_, project)| hosted.get(project.name.get_ref()).copied());
        store.remove_hosted(&Vec::from_iter(displaced))?;
        let mut known = BTreeSet::new();
        if self.tables(|file| &file.access).next().is_some() {
            known.extend(store.live_publications()?.into_iter().map(|live| live.project));
            known.extend(store.restricted_projects()?.into_keys());
        }
        Ok(store.set_allow_lists(&self.allow_lists(known.iter().filter(|name| !hosted.contains_key(*name))))?)
    }

    /// Gives a list to each restricted project that has none in the record, such as a new directory. A list that is there
    /// stays, since another process may have read a newer file.
    pub(crate) fn restore_allow_lists(&self, sources: &[Source], store: &Store) -> refscope_store::Result<()> {
        let (restricted, mut lists) =
            (store.restricted_projects()?, self.allow_lists(sources.iter().map(|own| &own.name)));
        lists.retain(|name, allow| allow.is_some() && !restricted.contains_key(name));
        store.set_allow_lists(&lists)
    }

    /// The same for one project, at the cost of one.
    pub(crate) fn restore_allow_list(&self, name: &str, store: &Store) -> refscope_store::Result<()> {
        let own =
            self.projects().find(|(_, project)| project.name.get_ref() == name).and_then(|own| own.1.allow.as_ref());
        let allow = own.map(rule_texts).or_else(|| self.list_by_pattern(name).flatten());
        if allow.is_none() || store.allow_list(name)?.is_some() {
            return Ok(());
        }
        store.set_allow_lists(&AllowLists::from([(name.to_owned(), allow)]))
    }

    /// Warns of a restricted project whose files also belong to a project with other rules.
    pub(crate) fn check_nesting(&self, sources: &[Source]) {
        let lists = self.allow_lists(sources.iter().map(|source| &source.name));
        let allow = |name: &String| lists.get(name).and_then(Option::as_ref);
        if sources.iter().all(|source| allow(&source.name).is_none()) {
            return;
        }
        let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (place, name) in sources.iter().filter_map(|own| Some((own.directory.canonicalize().ok()?, &own.name))) {
            places.entry(place).or_default().push(name);
        }
        for (place, inner) in places.iter().flat_map(|(place, names)| names.iter().map(move |name| (place, name))) {
            let around = place.ancestors().filter_map(|above| places.get(above)).flatten();
            for outer in around.filter(|outer| allow(inner).is_some() && allow(outer) != allow(inner)) {
                tracing::warn!(
                    "the restricted project `{inner}` lies inside `{outer}`, which shows its files unless it excludes them"
                );
            }
        }
    }
}

fn check_is_open(store: &Store) -> anyhow::Result<()> {
    let Some(path) = store.guarded_by()? else { return Ok(()) };
    let data = store.directory().display();
    bail!("{data} is behind the sign-in of {path}; name that file with --config, or one without [auth] to open it up")
}
