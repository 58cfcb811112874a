//! What the configuration file and the flags ask of a cluster's workers.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use refscope_indexer::{Assignment, Forge, Options, Source, Updates};
use refscope_store::Store;

use crate::arguments::Sources;
use crate::config::{Config, Period};

pub(crate) struct Configured {
    config: Config,
    sources: Sources,
    settings: String,
    updates: Updates,
    options: Options,
    forges: Vec<Forge>,
    /// The last listing, by name, so that a job does not cost one.
    listed: Mutex<BTreeMap<String, Source>>,
}

impl Configured {
    /// Whatever can be wrong with `config` is found here. It reaches no service.
    pub(crate) fn new(config: Config, sources: Sources, update_every: Option<Period>) -> anyhow::Result<Self> {
        let mut updates = config.updates();
        updates.every = update_every.map(|period| period.0).or(updates.every);
        config.read_passwords()?;
        let forges = config.forges(&updates, false)?;
        config.check_user_matching(&forges);
        if config.asks_for_watching() {
            tracing::warn!("`watch` has no effect in a cluster; set `update_every`, or ask for a reindex");
        }
        let (settings, options) = (config.digest_with((&sources, update_every))?, sources.options(config.options()));
        Ok(Self { config, sources, settings, updates, options, forges, listed: Mutex::default() })
    }
}

impl Assignment for Configured {
    fn settings(&self) -> &str {
        &self.settings
    }

    fn guard(&self, store: &Store) -> Result<(), String> {
        self.config.guard(store).map_err(|error| error.to_string())?;
        self.sources.save_retention(&self.config, store).map_err(|error| error.to_string())
    }

    fn sources(&self, store: &Store) -> Result<Vec<Source>, String> {
        let sources =
            self.sources.list_unhosted(&self.config, &self.updates, store).map_err(|error| error.to_string())?;
        *self.listed.lock() = sources.iter().map(|source| (source.name.clone(), source.clone())).collect();
        Ok(sources)
    }

    fn source(&self, store: &Store, name: &str) -> Result<Option<Source>, String> {
        let known = self.listed.lock().get(name).cloned();
        match known {
            // It may have been removed since, and its list with it.
            Some(_) => self.config.restore_allow_list(name, store).map(|()| known).map_err(|error| error.to_string()),
            None => Ok(self.sources(store)?.into_iter().find(|source| source.name == name)),
        }
    }

    fn forges(&self) -> (&[Forge], &Options) {
        (&self.forges, &self.options)
    }
}
