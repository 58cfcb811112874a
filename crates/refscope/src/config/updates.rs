//! The keys about git: where a project is fetched from, how it is kept current, and where it links to.

use std::path::Path;
use std::time::Duration;

use refscope_indexer::{Remote, Source, Updates};
use refscope_server::ProjectLinks;
use toml::Spanned;

use super::Config;
use super::file::ProjectTable;
use super::values::Secret;

const FETCH_PERIOD: Duration = Duration::from_secs(600);

impl Config {
    /// What holds for every project that does not say otherwise.
    pub(crate) fn updates(&self) -> Updates {
        let every = self.file.update_every.as_ref().map(|period| period.0.0);
        Updates { every, watch: self.file.watch, ..Updates::default() }
    }

    /// A project with its place and its updates. Its mirror, if it has one, lies under `data`.
    pub(super) fn source(&self, project: &ProjectTable, common: &Updates, data: &Path) -> anyhow::Result<Source> {
        let name = project.name.get_ref();
        let mut source = match &project.git {
            None => Source::new(name, self.resolve(&project.path.clone().unwrap_or_default()))?,
            Some(url) => {
                // To git, whatever has no colon is a path.
                let url = url.trim();
                let url =
                    if url.contains(':') { url.to_owned() } else { self.resolve(Path::new(url)).display().to_string() };
                let remote = match &project.password {
                    Some(password) => Remote::new(&url).with_password(&self.kept_secret(password)?),
                    None => Remote::new(&url),
                };
                Source::mirror(name, remote, data)?
            }
        };
        let own = project.update_every.as_ref().map(|period| period.0.0);
        source.updates.every = own.or(common.every).or(project.git.as_ref().map(|_| FETCH_PERIOD));
        source.updates.watch = project.git.is_none() && project.watch.unwrap_or(common.watch);
        Ok(source)
    }

    pub(super) fn check_git_keys(&self, project: &ProjectTable) -> anyhow::Result<()> {
        if project.path.is_some() == project.git.is_some() {
            let message = format!("the project `{}` needs either `path` or `git`", project.name.get_ref());
            return Err(self.mistake(project.name.span(), message));
        }
        if project.path.as_ref().is_some_and(|path| path.as_os_str().is_empty()) {
            let message =
                format!("the `path` of `{}` is empty; write \".\" for this file's directory", project.name.get_ref());
            return Err(self.mistake(project.name.span(), message));
        }
        let is_http = project.git.as_ref().is_some_and(|url| url.trim().starts_with("http"));
        if let Some(password) = project.password.as_ref().filter(|_| !is_http) {
            return Err(self.mistake(password.span(), "`password` needs a `git` URL that starts with https://"));
        }
        self.links_of(project).map(drop)
    }

    /// Only a server needs these, so other commands work without access to them.
    pub(crate) fn add_webhook_secrets(&self, sources: &mut [Source]) -> anyhow::Result<()> {
        for (part, project) in self.projects() {
            let Some(secret) = &project.webhook_secret else { continue };
            for source in sources.iter_mut().filter(|source| source.name == *project.name.get_ref()) {
                source.updates.webhook_secret = Some(part.kept_secret(secret)?);
            }
        }
        Ok(())
    }

    /// Reads every project's secrets, so that a missing one is found before the file comes into force.
    pub(crate) fn read_project_secrets(&self) -> anyhow::Result<()> {
        self.projects().try_for_each(|(part, project)| {
            let mut secrets = project.password.iter().chain(&project.webhook_secret);
            secrets.try_for_each(|secret| part.kept_secret(secret).map(drop))
        })
    }

    pub(super) fn kept_secret(&self, secret: &Spanned<Secret>) -> anyhow::Result<String> {
        let mut kept = self.kept_secrets.lock();
        if let Some(value) = kept.get(&secret.span().start) {
            return Ok(value.clone());
        }
        Ok(kept.entry(secret.span().start).or_insert(self.secret(secret)?).clone())
    }

    pub(crate) fn links(&self) -> anyhow::Result<Vec<(String, ProjectLinks)>> {
        self.projects().map(|(part, project)| Ok((project.name.get_ref().clone(), part.links_of(project)?))).collect()
    }

    fn links_of(&self, project: &ProjectTable) -> anyhow::Result<ProjectLinks> {
        let mut links = ProjectLinks::default();
        for bug in &project.bugs {
            links = links
                .with_bug(bug.pattern.get_ref(), &bug.url)
                .map_err(|error| self.mistake(bug.pattern.span(), error))?;
        }
        if let Some(url) = &project.upstream_file {
            links = links.with_upstream_file(url.get_ref()).map_err(|error| self.mistake(url.span(), error))?;
        }
        if let Some(url) = &project.upstream_commit {
            links = links.with_upstream_commit(url.get_ref()).map_err(|error| self.mistake(url.span(), error))?;
        }
        Ok(links)
    }
}
