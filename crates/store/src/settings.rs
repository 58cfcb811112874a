//! Where a cluster's services are.

use std::path::PathBuf;
use std::time::Duration;

/// What a node needs to join a cluster. The object store's credentials come from the usual variables.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClusterSettings {
    /// The schema in PostgreSQL, and the prefix of the OpenSearch index and of the objects.
    pub name: String,
    /// A `postgres://` address.
    pub postgres: String,
    /// In place of one in that address.
    pub postgres_password: Option<String>,
    /// The address of OpenSearch.
    pub opensearch: String,
    /// A user and a password for it.
    pub opensearch_login: Option<(String, String)>,
    /// `s3://BUCKET`, or `s3://BUCKET/PREFIX`.
    pub objects: String,
    /// The address of a store other than Amazon's.
    pub objects_endpoint: Option<String>,
    /// PEM certificates to trust for all three.
    pub ca_file: Option<PathBuf>,
    /// How many shards a new OpenSearch index has.
    pub shards: u32,
    /// The most that this node keeps on its disk.
    pub cache_bytes: u64,
    /// How long what is no longer needed stays, for the readers and writers that have it in hand.
    pub grace: Duration,
}

impl ClusterSettings {
    /// With the defaults for the rest.
    pub fn new(postgres: &str, opensearch: &str, objects: &str) -> Self {
        Self {
            name: "refscope".to_owned(),
            postgres: postgres.to_owned(),
            postgres_password: None,
            opensearch: opensearch.to_owned(),
            opensearch_login: None,
            objects: objects.to_owned(),
            objects_endpoint: None,
            ca_file: None,
            shards: 3,
            cache_bytes: 20 << 30,
            grace: Duration::from_secs(3600),
        }
    }
}
