//! The projects that the file names, and the record's copy of who may see them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::bail;
use refscope_indexer::{Options, Source, Updates};
use refscope_store::Store;

use super::Config;
use super::file::ProjectTable;

impl Config {
    pub(super) fn check_projects(&self) -> anyhow::Result<()> {
        let mut names = BTreeSet::new();
        for project in &self.file.project {
            let name = project.name.get_ref();
            let mistake = |message: String| Err(self.mistake(project.name.span(), message));
            if let Err(error) = Source::new(name, "") {
                return mistake(error.to_string());
            }
            if !names.insert(name) {
                return mistake(format!("two projects are named `{name}`"));
            }
            self.check_git_keys(project)?;
            if let Some(allow) = project.allow.as_ref().filter(|_| self.file.auth.is_none()) {
                let message = "`allow` needs a sign-in; add [auth.oidc], [auth.proxy], or [auth] alone for API tokens";
                return Err(self.mistake(allow.span(), message));
            }
        }
        Ok(())
    }

    pub(crate) fn names_sources(&self) -> bool {
        !self.file.project.is_empty() || !self.file.sources.is_empty()
    }

    /// The directories in which each child is a project.
    pub(crate) fn roots(&self) -> impl Iterator<Item = PathBuf> {
        self.file.sources.iter().map(|root| self.resolve(root))
    }

    /// What holds for every project that does not say otherwise.
    pub(crate) fn options(&self) -> Options {
        let mut options =
            Options { no_ignore: self.file.no_ignore, exclude: self.file.exclude.clone(), ..Options::default() };
        options.languages.extend(self.file.languages.iter().map(|rule| rule.0.clone()));
        options.refs.clone_from(&self.file.refs);
        options.max_file_size = self.file.max_file_size.as_ref().map_or(options.max_file_size, |size| size.0.0);
        options
    }

    /// The `[[project]]` tables, with their options laid over `common`.
    pub(crate) fn sources(&self, common: &Options, updates: &Updates, data: &Path) -> anyhow::Result<Vec<Source>> {
        let source = |project: &ProjectTable| {
            let mut source = self.source(project, updates, data)?;
            source.options = common.clone();
            source.options.exclude.extend(project.exclude.iter().cloned());
            source.options.languages.extend(project.languages.iter().map(|rule| rule.0.clone()));
            source.options.refs.extend(project.refs.iter().cloned());
            source.options.no_ignore = project.no_ignore.unwrap_or(common.no_ignore);
            source.options.max_file_size = project.max_file_size.as_ref().map_or(common.max_file_size, |size| size.0.0);
            Ok(source)
        };
        self.file.project.iter().map(source).collect()
    }

    /// Writes the file's word on access into the record. With no file, it refuses a record that needs one.
    pub(crate) fn guard(&self, store: &Store) -> anyhow::Result<()> {
        let Some(path) = &self.path else { return check_is_open(store) };
        store.set_guarded_by(self.file.auth.as_ref().map(|_| path.to_string_lossy()).as_deref())?;
        Ok(store.set_allow_lists(&self.allow_lists().collect())?)
    }

    /// Gives a list to each restricted project that has none in the record, as after `refscope project remove`.
    /// A list that is there stays, since another process may have read a newer file.
    pub(crate) fn restore_allow_lists(&self, store: &Store) -> refscope_store::Result<()> {
        let restricted = store.restricted_projects()?;
        let is_missing = |(name, allow): &(String, Option<_>)| allow.is_some() && !restricted.contains_key(name);
        store.set_allow_lists(&self.allow_lists().filter(is_missing).collect())
    }

    /// Warns of a restricted project whose files also belong to a project with other rules.
    pub(crate) fn check_nesting(&self, sources: &[Source]) {
        let lists: BTreeMap<_, _> = self.allow_lists().collect();
        let allow = |source: &Source| lists.get(&source.name).and_then(Option::as_ref);
        if sources.iter().all(|source| allow(source).is_none()) {
            return;
        }
        let places: Vec<_> =
            sources.iter().filter_map(|source| Some((source, source.directory.canonicalize().ok()?))).collect();
        for (inner, inner_place) in places.iter().filter(|place| allow(place.0).is_some()) {
            for (outer, _) in
                places.iter().filter(|(outer, place)| allow(outer) != allow(inner) && inner_place.starts_with(place))
            {
                let (inner, outer) = (&inner.name, &outer.name);
                tracing::warn!(
                    "the restricted project `{inner}` lies inside `{outer}`, which shows its files unless it excludes them"
                );
            }
        }
    }

    fn allow_lists(&self) -> impl Iterator<Item = (String, Option<Vec<String>>)> {
        self.file.project.iter().map(|project| {
            let rules =
                project.allow.as_ref().map(|rules| rules.get_ref().iter().map(|rule| rule.0.to_string()).collect());
            (project.name.get_ref().clone(), rules)
        })
    }
}

fn check_is_open(store: &Store) -> anyhow::Result<()> {
    let Some(path) = store.guarded_by()? else { return Ok(()) };
    let data = store.directory().display();
    bail!("{data} is behind the sign-in of {path}; name that file with --config, or one without [auth] to open it up")
}
