//! The object store: anything that speaks S3.

use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::path::Path;
use object_store::{Certificate, ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig, WriteMultipart};

use crate::runtime::block_on;
use crate::{ClusterSettings, Error, Result, Service};

/// A larger object is sent in parts of this size.
const PART_BYTES: usize = 64 << 20;
/// A reader is waiting, so an outage is reported rather than sat out.
const RETRY_TIME: Duration = Duration::from_secs(3);
const LONGEST_TRANSFER: Duration = Duration::from_secs(600);

pub(crate) struct Objects {
    store: Box<dyn ObjectStore>,
    prefix: String,
}

fn down(cause: object_store::Error) -> Error {
    Error::ServiceDown(Service::Objects, cause.to_string())
}

impl Objects {
    pub(super) fn new(settings: &ClusterSettings, authorities: Option<&[u8]>) -> Result<Self> {
        let refusal = |cause: &dyn std::fmt::Display| Error::Setting(format!("`objects`: {cause}"));
        let place = settings.objects.strip_prefix("s3://").ok_or_else(|| refusal(&"write it as s3://BUCKET"))?;
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        refscope_tls::install_provider();
        let certificates =
            authorities.map(Certificate::from_pem_bundle).transpose().map_err(|cause| refusal(&cause))?;
        let is_plain = settings.objects_endpoint.as_ref().is_some_and(|url| url.starts_with("http://"));
        let client = ClientOptions::new().with_allow_http(is_plain).with_timeout(LONGEST_TRANSFER);
        let client = certificates.into_iter().flatten().fold(client, ClientOptions::with_root_certificate);
        let builder = AmazonS3Builder::from_env().with_bucket_name(bucket).with_client_options(client);
        let builder = settings.objects_endpoint.iter().fold(builder, |builder, url| builder.with_endpoint(url));
        let retries = RetryConfig { max_retries: 3, retry_timeout: RETRY_TIME, ..RetryConfig::default() };
        let store = builder.with_retry(retries).build().map_err(|cause| refusal(&cause))?;
        Ok(Self { store: Box::new(store), prefix: format!("{prefix}/{}", settings.name) })
    }

    fn path(&self, key: &str) -> Path {
        Path::from(format!("{}/{key}", self.prefix))
    }

    pub(super) fn reach(&self) -> Result<()> {
        self.list("none").map(drop)
    }

    pub(crate) fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        let path = self.path(key);
        let sending = async {
            if bytes.len() <= PART_BYTES {
                return self.store.put(&path, bytes.into()).await;
            }
            let mut upload = WriteMultipart::new_with_chunk_size(self.store.put_multipart(&path).await?, PART_BYTES);
            upload.put(bytes.into());
            upload.finish().await
        };
        block_on(sending).map(drop).map_err(down)
    }

    /// `None` if there is no such object.
    pub(crate) fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        match block_on(async { self.store.get(&self.path(key)).await?.bytes().await }) {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            bytes => Ok(Some(bytes.map_err(down)?.into())),
        }
    }

    pub(crate) fn delete(&self, key: &str) -> Result<()> {
        match block_on(self.store.delete(&self.path(key))) {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            outcome => outcome.map_err(down),
        }
    }

    /// The names in a folder, each with when it was written in Unix seconds.
    pub(crate) fn list(&self, folder: &str) -> Result<Vec<(String, i64)>> {
        let listing = self.store.list(Some(&self.path(folder)));
        let named = listing
            .map_ok(|own| (own.location.filename().unwrap_or_default().to_owned(), own.last_modified.timestamp()));
        block_on(named.try_collect()).map_err(down)
    }
}
