//! The projects that the file names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use refscope_indexer::{Options, Source, Updates};

use super::Config;
use super::file::ProjectTable;

impl Config {
    pub(super) fn projects(&self) -> impl Iterator<Item = (&Self, &ProjectTable)> {
        self.tables(|file| &file.project)
    }

    pub(super) fn check_projects(&self) -> anyhow::Result<()> {
        let mut names = BTreeSet::new();
        for (part, project) in self.projects() {
            let name = project.name.get_ref();
            let mistake = |message: String| Err(part.mistake(project.name.span(), message));
            if let Err(error) = Source::new(name, "") {
                return mistake(error.to_string());
            }
            if !names.insert(name) {
                return mistake(format!("two projects are named `{name}`"));
            }
            part.check_git_keys(project)?;
            project.allow.iter().try_for_each(|allow| self.check_has_sign_in(part, allow.span()))?;
        }
        Ok(())
    }

    pub(crate) fn names_sources(&self) -> bool {
        self.parts()
            .any(|Self { file, .. }| !(file.project.is_empty() && file.forge.is_empty() && file.sources.is_empty()))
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
        options.languages.extend(self.file.encodings.iter().map(|rule| rule.0.clone().into()));
        options.refs.clone_from(&self.file.refs);
        options.max_file_size = self.file.max_file_size.as_ref().map_or(options.max_file_size, |size| size.0.0);
        options
    }

    /// The `[[project]]` tables, with their options laid over `common`.
    pub(crate) fn sources(&self, common: &Options, updates: &Updates, data: &Path) -> anyhow::Result<Vec<Source>> {
        let source = |(part, project): (&Self, &ProjectTable)| {
            let mut source = part.source(project, updates, data)?;
            source.options = common.clone();
            source.options.exclude.extend(project.exclude.iter().cloned());
            source.options.languages.extend(project.languages.iter().map(|rule| rule.0.clone()));
            source.options.languages.extend(project.encodings.iter().map(|rule| rule.0.clone().into()));
            source.options.refs.extend(project.refs.iter().cloned());
            source.options.no_ignore = project.no_ignore.unwrap_or(common.no_ignore);
            source.options.max_file_size = project.max_file_size.as_ref().map_or(common.max_file_size, |size| size.0.0);
            Ok(source)
        };
        self.projects().map(source).collect()
    }
}
