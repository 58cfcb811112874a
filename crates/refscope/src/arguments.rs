//! The arguments that several subcommands share.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use bytesize::ByteSize;
use refscope_browse::{Settings, Site, State, Visit, Visitor};
use refscope_indexer::{EncodingRule, LanguageRule, Options, Source, Updates};
use refscope_store::Store;

use crate::config::{Config, file_size};

#[derive(clap::Args)]
pub(crate) struct Data {
    /// The directory that holds the index [default: refscope-data]
    #[arg(long, global = true, value_name = "DIR", env = "REFSCOPE_DATA")]
    data: Option<PathBuf>,
    /// The configuration file; `refscope init` writes one
    #[arg(long, global = true, value_name = "FILE", env = "REFSCOPE_CONFIG")]
    config: Option<PathBuf>,
}

impl Data {
    /// Reads the live state as its owner, who sees every project.
    pub(crate) fn visit(&self, revision: &str) -> anyhow::Result<Visit> {
        let site = Site::new(Arc::new(self.open()?), Arc::default());
        let mut settings = Settings::default();
        // With `--data`, reading does not depend on the file.
        settings.groups = self.config().and_then(|config| config.groups()).unwrap_or_default();
        site.configure(settings);
        site.set_ready();
        Ok(site.visit(&Visitor::owner(), State::Live, revision)?)
    }

    /// Reads the configuration file, if one is named.
    pub(crate) fn config(&self) -> anyhow::Result<Config> {
        self.config.as_deref().map_or_else(|| Ok(Config::default()), Config::load)
    }

    pub(crate) fn path(&self) -> anyhow::Result<PathBuf> {
        match &self.data {
            Some(path) => Ok(path.clone()),
            None => Ok(self.config()?.data().unwrap_or_else(|| "refscope-data".into())),
        }
    }

    /// The cluster that the file names. With `--data`, a file that names none need not be free of mistakes.
    fn cluster(&self) -> anyhow::Result<Option<Store>> {
        let config = match self.config() {
            Err(_) if self.data.is_some() && !self.config.as_deref().is_some_and(Config::may_have_cluster) => {
                return Ok(None);
            }
            config => config?,
        };
        config.cluster()?.map(|settings| Ok(Store::in_cluster(self.path()?, &settings)?)).transpose()
    }

    /// For a process of a cluster, to which the data directory is only a cache.
    pub(crate) fn warn_of_unused_index(&self) {
        if let Some(path) = self.path().ok().filter(|path| Store::exists_at(path)) {
            tracing::warn!(
                "the index in {} is not read in a cluster; `refscope migrate` moves it there",
                path.display()
            );
        }
    }

    /// Opens the data directory, making it if need be. It is for one machine only.
    pub(crate) fn open_or_create(&self) -> anyhow::Result<Store> {
        let path = self.path()?;
        Store::open(&path).map_err(|cause| anyhow!("{}: {cause}", path.display()))
    }

    /// Opens the cluster, or else a data directory that exists, so that a mistyped name leaves nothing behind.
    pub(crate) fn open(&self) -> anyhow::Result<Store> {
        if let Some(cluster) = self.cluster()? {
            return Ok(cluster);
        }
        let path = self.path()?;
        ensure!(
            Store::exists_at(&path),
            "there is no index in {}; name a source directory to index, or another data directory with --data",
            path.display()
        );
        self.open_or_create()
    }
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "What to index")]
pub(crate) struct Sources {
    /// A project, named by the directory's last component
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// A directory in which each child directory is a project
    #[arg(long = "source", value_name = "ROOT")]
    roots: Vec<PathBuf>,
    /// Index the files that git ignores too
    #[arg(long)]
    no_ignore: bool,
    /// Leave out the files that match, written as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// List a larger file without reading it [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = file_size)]
    max_file_size: Option<ByteSize>,
    /// Index the branches and tags that match too, such as 'release/*', straight from git; may be repeated
    #[arg(long = "ref", value_name = "GLOB")]
    refs: Vec<String>,
    /// Keep unpinned old snapshots this long; the data directory remembers it [default: 14]
    #[arg(long, value_name = "DAYS")]
    keep_days: Option<u16>,
    /// Read the files that match as that language, such as '*.inc=PHP'; may be repeated
    #[arg(long = "language", value_name = "GLOB=LANGUAGE")]
    languages: Vec<LanguageRule>,
    /// Decode the files that match from that encoding, such as 'legacy/=Shift_JIS'; may be repeated
    #[arg(long = "encoding", value_name = "GLOB=ENCODING")]
    encodings: Vec<EncodingRule>,
}

impl Sources {
    pub(crate) fn is_empty(&self) -> bool {
        self.directories.is_empty() && self.roots.is_empty()
    }

    /// Whether none of them was given.
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Stores `--keep-days` or the file's `keep_days`, if either is given.
    pub(crate) fn save_retention(&self, config: &Config, store: &Store) -> refscope_store::Result<()> {
        self.keep_days
            .or(config.file.keep_days)
            .map_or(Ok(()), |days| store.set_retention(Duration::from_hours(24 * u64::from(days))))
    }

    /// The projects that the arguments and `config` name as the disk is at this moment.
    pub(crate) fn list(&self, config: &Config, updates: &Updates, store: &Store) -> anyhow::Result<Vec<Source>> {
        let (mut sources, options) = (self.list_unhosted(config, updates, store)?, self.options(config.options()));
        for forge in config.forges(updates, false)? {
            sources.extend(forge.sources(store, &options)?);
        }
        Ok(sources)
    }

    /// Those that come from no code host.
    pub(crate) fn list_unhosted(
        &self,
        config: &Config,
        updates: &Updates,
        store: &Store,
    ) -> anyhow::Result<Vec<Source>> {
        let mut sources: Vec<_> =
            self.directories.iter().map(|path| Source::from_directory(path)).collect::<Result<_, _>>()?;
        for root in self.roots.iter().cloned().chain(config.roots()) {
            sources.extend(Source::children_of(&root, store)?);
        }
        let options = self.options(config.options());
        sources.iter_mut().for_each(|source| (source.options, source.updates) = (options.clone(), updates.clone()));
        // What a `[[project]]` describes must not appear a second time, under another name and with no `allow` list.
        let described = config.sources(&options, updates, store.directory())?;
        let places: BTreeSet<_> = described.iter().filter_map(|source| source.directory.canonicalize().ok()).collect();
        sources.retain(|source| {
            places.is_empty() || !source.directory.canonicalize().is_ok_and(|place| places.contains(&place))
        });
        leave_out_restricted(&mut sources, store)?;
        leave_out_hosted_names(&mut sources, store)?;
        sources.extend(described);
        config.check_nesting(&sources);
        config.restore_allow_lists(&sources, store)?;
        Ok(sources)
    }

    /// The flags, laid over the file's `options`.
    pub(crate) fn options(&self, mut options: Options) -> Options {
        options.no_ignore |= self.no_ignore;
        options.exclude.extend(self.exclude.iter().cloned());
        options.max_file_size = self.max_file_size.unwrap_or(options.max_file_size);
        options.refs.extend(self.refs.iter().cloned());
        options.languages.extend(self.languages.iter().cloned());
        options.languages.extend(self.encodings.iter().cloned().map(Into::into));
        options
    }
}

/// A directory that was indexed under an `allow` list is opened only by a `[[project]]` that says so.
fn leave_out_restricted(sources: &mut Vec<Source>, store: &Store) -> refscope_store::Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let (directories, projects) = (BTreeSet::from_iter(store.restricted_directories()?), store.restricted_projects()?);
    sources.retain(|Source { name, directory, .. }| {
        let would_open = !directories.is_empty()
            && !projects.contains_key(name)
            && directory.canonicalize().is_ok_and(|directory| directories.contains(&directory));
        if would_open {
            tracing::warn!("`{name}` is left out, since its directory was restricted; a [[project]] can name it");
        }
        !would_open
    });
    Ok(())
}

/// A directory that comes later does not get the name, and with it the rules, of a code host's project.
fn leave_out_hosted_names(sources: &mut Vec<Source>, store: &Store) -> refscope_store::Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let taken = BTreeSet::from_iter(store.all_hosted()?.into_iter().map(|hosted| hosted.project));
    for Source { name, directory, .. } in sources.extract_if(.., |source| taken.contains(&source.name)) {
        let directory = directory.display();
        tracing::warn!(
            "{directory} is left out, since `{name}` is a project from a code host; a [[project]] can name it"
        );
    }
    Ok(())
}
