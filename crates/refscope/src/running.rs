//! The flags and the configuration file of a running server, and how a new file takes over.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use parking_lot::RwLock;
use refscope_indexer::{Progress, Source, Updates};
use refscope_server::{PublicUrl, Settings, Site};
use refscope_store::Store;

use crate::arguments::{Data, Sources};
use crate::config::{Config, Period};

const OUTAGE_WAIT: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct SiteArguments {
    /// The path under which every route lies, such as /source
    #[arg(long, value_name = "PATH", env = "REFSCOPE_BASE_PATH")]
    base_path: Option<String>,
    /// The address that users type, if a reverse proxy stands between
    #[arg(long, value_name = "URL", env = "REFSCOPE_PUBLIC_URL")]
    public_url: Option<PublicUrl>,
    /// Answer only to IP addresses, localhost, the public URL's host and `hosts`, which stops DNS rebinding
    #[arg(long, env = "REFSCOPE_STRICT_HOSTS")]
    strict_hosts: bool,
    /// Serve a copy of a data directory: index nothing, and make no pins
    #[arg(long, conflicts_with_all = ["directories", "roots"])]
    read_only: bool,
    /// Index again as files change
    #[arg(long, conflicts_with = "read_only")]
    watch: bool,
    /// Fetch and index again this often, such as 10m [default for mirrors: 10m]
    #[arg(long, value_name = "TIME", conflicts_with = "read_only")]
    update_every: Option<Period>,
}

impl SiteArguments {
    pub(crate) fn base_path(&self, config: &Config) -> String {
        let from_url = || self.public_url(config).map(|url| url.path().to_owned());
        self.base_path.clone().or_else(|| config.base_path()).or_else(from_url).unwrap_or_default()
    }

    fn check_for_node(&self, sources: &Sources) -> anyhow::Result<()> {
        ensure!(
            !self.read_only,
            "a cluster needs no read-only copies; leave out --read-only, and start more web nodes"
        );
        ensure!(
            sources.is_default() && !self.watch && self.update_every.is_none(),
            "a cluster's web node indexes nothing; say what to index in the configuration file, or to `refscope work`"
        );
        Ok(())
    }

    fn public_url(&self, config: &Config) -> Option<PublicUrl> {
        self.public_url.clone().or_else(|| config.public_url())
    }
}

/// A site, and what it was told.
pub(crate) struct Running {
    pub(crate) site: Site,
    pub(crate) store: Arc<Store>,
    pub(crate) progress: Arc<Progress>,
    data: Data,
    sources: Sources,
    arguments: SiteArguments,
    config: RwLock<Arc<Config>>,
}

impl Running {
    pub(crate) fn new(data: Data, sources: Sources, arguments: SiteArguments, config: Config) -> anyhow::Result<Self> {
        if config.has_cluster() {
            arguments.check_for_node(&sources)?;
        }
        let indexes = !(arguments.read_only || config.has_cluster()) && (!sources.is_empty() || config.names_sources());
        let store = Arc::new(if indexes { data.open_or_create()? } else { data.open()? });
        indexes.then(|| crate::mounts::warn_of_network(store.directory()));
        let (mut settings, progress) = (Settings::default(), Arc::new(Progress::default()));
        settings.base_path = arguments.base_path(&config);
        let site = Site::new(store.clone(), settings, progress.clone())?;
        let running = Self { site, store, progress, data, sources, arguments, config: RwLock::default() };
        if running.store.is_cluster() {
            running.data.warn_of_unused_index();
            running.site.set_obstacle(Some("This server is starting. Try again shortly.".to_owned()));
        }
        running.adopt_or_wait(config).map(|_| running)
    }

    /// Says whether `config` is in force. A web node whose sign-in needs the catalogue refuses requests while that is down.
    fn adopt_or_wait(&self, config: Config) -> anyhow::Result<bool> {
        let Err(error) = self.adopt(config) else { return Ok(true) };
        let Some(outage @ refscope_store::Error::ServiceDown(service, _)) = error.downcast_ref() else {
            return Err(error);
        };
        tracing::debug!("waiting: {outage}");
        self.site.set_obstacle(Some(format!("{service} does not answer. Try again shortly.")));
        Ok(false)
    }

    /// Returns once a web node has a configuration in force.
    pub(crate) fn await_services(&self) -> anyhow::Result<()> {
        if !self.config().has_cluster() {
            tracing::warn!("waiting: the sign-in needs the cluster's catalogue, which does not answer");
            while !self.adopt_or_wait(self.data.config()?)? {
                std::thread::sleep(OUTAGE_WAIT);
            }
        }
        Ok(())
    }

    pub(crate) fn config(&self) -> Arc<Config> {
        self.config.read().clone()
    }

    /// The projects to index, as the disk and the file in force are at this moment.
    pub(crate) fn sources(&self) -> anyhow::Result<Vec<Source>> {
        // Listing restores `allow` lists, so a new file must wait for it.
        let config = self.config.read();
        if self.arguments.read_only {
            return Ok(Vec::new());
        }
        let mut sources = self.sources.list(&config, &self.updates(&config), &self.store)?;
        config.add_webhook_secrets(&mut sources)?;
        Ok(sources)
    }

    fn updates(&self, config: &Config) -> Updates {
        let mut updates = config.updates();
        updates.watch |= self.arguments.watch;
        updates.every = self.arguments.update_every.map(|period| period.0).or(updates.every);
        updates
    }

    /// Reads the file again, and says whether it is in force.
    pub(crate) fn reload(&self) -> bool {
        let old = self.config();
        if let Err(error) = self.data.config().and_then(|config| self.adopt(config)) {
            tracing::error!("the configuration stays as it was: {error}");
            return false;
        }
        let new = self.config();
        let fixed = |config: &Config| (config.data(), config.file.listen.clone(), self.arguments.base_path(config));
        if fixed(&old) != fixed(&new) {
            tracing::warn!("a change to `data`, `listen` or the base path takes effect at the next start");
        }
        if new.has_cluster() {
            new.warn_of_other_cluster(&old);
            tracing::info!("its projects, code hosts and `allow` lists come into force when a worker reloads it");
        }
        tracing::info!("the configuration was reloaded");
        true
    }

    /// Whatever can be wrong with `config` is found before anything changes.
    fn adopt(&self, config: Config) -> anyhow::Result<()> {
        ensure!(config.has_cluster() == self.store.is_cluster(), "adding or removing [cluster] needs a restart");
        let mut policy = config.policy(self.public_url(&config)?, &self.store)?;
        policy.is_read_only = self.arguments.read_only;
        policy.has_strict_hosts |= self.arguments.strict_hosts;
        let links = config.links()?;
        if config.has_cluster() {
            let [projects, forges] = config.webhook_secrets()?;
            self.site.updater().join(&self.store, projects, forges);
            self.site.set_policy(policy);
            self.site.set_links(links);
            self.site.set_obstacle(None);
            *self.config.write() = Arc::new(config);
            return Ok(());
        }
        let mut forges = Vec::new();
        if !self.arguments.read_only {
            config.read_project_secrets()?;
            forges = config.forges(&self.updates(&config), true)?;
            config.check_user_matching(&forges);
        }
        let mut current = self.config.write();
        // First, so that no host goes on to take a name that the new file gives to a project.
        self.site.updater().follow(&self.store, forges).map_err(anyhow::Error::msg)?;
        config.guard(&self.store)?;
        if !self.arguments.read_only {
            self.sources.save_retention(&config, &self.store)?;
        }
        self.site.set_policy(policy);
        self.site.set_links(links);
        *current = Arc::new(config);
        Ok(())
    }

    /// With the base path, whether or not it was written with it.
    fn public_url(&self, config: &Config) -> anyhow::Result<Option<PublicUrl>> {
        let Some(url) = self.arguments.public_url(config) else { return Ok(None) };
        let base_path = self.site.base_path();
        ensure!(
            url.path().is_empty() || url.path() == base_path,
            "the public URL {url} must end in the base path that is in force, `{base_path}/`"
        );
        Ok(Some(if url.path().is_empty() { format!("{url}{base_path}").parse()? } else { url }))
    }
}
