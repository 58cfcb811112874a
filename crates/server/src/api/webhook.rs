//! `POST /hooks/PROJECT`: a host says that something was pushed.
//!
//! The body is only checked, never read for meaning, so a replay can cause nothing but a fetch from the configured remote.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ring::hmac;
use tokio_stream::StreamExt;

use crate::http::{App, Error, Result};

/// GitHub sends no more than 25 MB.
const LARGEST_BODY_BYTES: usize = 32 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);

pub(crate) async fn receive(
    State(app): State<Arc<App>>,
    Path(project): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str)> {
    // A project that does not exist, or takes no webhook, goes the same way to the same answer.
    let secret = app.site.updater.webhook_secret(&project);
    let mut check = Check::new(secret.as_deref().unwrap_or_default(), &headers);
    let read = async {
        let (mut chunks, mut size) = (body.into_data_stream(), 0);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Error::bad_request("The body of the webhook broke off."))?;
            size += chunk.len();
            if size > LARGEST_BODY_BYTES {
                return Err(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "A webhook has at most 32 MiB."));
            }
            check.update(&chunk);
        }
        Ok::<_, Error>(())
    };
    let late = |_| Error::new(StatusCode::REQUEST_TIMEOUT, "The body of the webhook took too long.");
    tokio::time::timeout(BODY_TIME, read).await.map_err(late)??;
    if !(check.passes() && secret.is_some() && app.site.updater.request(&project)) {
        return Err(Error::new(
            StatusCode::FORBIDDEN,
            "This is not signed with the `webhook_secret` of a project of that name.",
        ));
    }
    Ok((StatusCode::ACCEPTED, "The project will be updated.\n"))
}

/// What a request claims, and what is needed to test it. Hashes compare in constant time.
enum Check {
    /// GitLab's secret token is sent as it is.
    Token(bool),
    Signature {
        expected: Box<hmac::Context>,
        claimed: Vec<blake3::Hash>,
        encode: fn(&[u8]) -> String,
    },
}

impl Check {
    fn new(secret: &str, headers: &HeaderMap) -> Self {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let signer = |key: &[u8]| Box::new(hmac::Context::with_key(&hmac::Key::new(hmac::HMAC_SHA256, key)));
        let hash = |text: &str| blake3::hash(text.as_bytes());
        let github = header("x-hub-signature-256").and_then(|value| value.strip_prefix("sha256="));
        let standard_key = secret.strip_prefix("whsec_").and_then(|key| BASE64.decode(key).ok());
        if let Some(claimed) = github.or(header("x-gitea-signature")) {
            let encode = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            Self::Signature {
                expected: signer(secret.as_bytes()),
                claimed: vec![hash(&claimed.to_ascii_lowercase())],
                encode,
            }
        } else if let (Some(key), Some(claimed)) = (standard_key, header("webhook-signature")) {
            // GitLab's signing token follows the Standard Webhooks specification.
            let mut expected = signer(&key);
            let [id, time] = ["webhook-id", "webhook-timestamp"].map(|name| header(name).unwrap_or_default());
            expected.update(format!("{id}.{time}.").as_bytes());
            let claimed = claimed.split(' ').filter_map(|claimed| claimed.strip_prefix("v1,")).map(hash).collect();
            Self::Signature { expected, claimed, encode: |bytes| BASE64.encode(bytes) }
        } else {
            Self::Token(
                headers.get("x-gitlab-token").is_some_and(|token| blake3::hash(token.as_bytes()) == hash(secret)),
            )
        }
    }

    fn update(&mut self, chunk: &[u8]) {
        if let Self::Signature { expected, .. } = self {
            expected.update(chunk);
        }
    }

    fn passes(self) -> bool {
        match self {
            Self::Token(is_right) => is_right,
            Self::Signature { expected, claimed, encode } => {
                claimed.contains(&blake3::hash(encode(expected.sign().as_ref()).as_bytes()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(secret: &str, headers: &[(&'static str, &str)], body: &str) -> bool {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let mut check = Check::new(secret, &headers);
        body.as_bytes().chunks(3).for_each(|chunk| check.update(chunk));
        check.passes()
    }

    /// The signatures are from Python's `hmac`.
    #[test]
    fn each_host_is_believed_only_with_the_secret() {
        let standard = [
            ("webhook-id", "7"),
            ("webhook-timestamp", "1767225600"),
            ("webhook-signature", "v1,old v1,GVk5HTTWekxQhUyYtCBBsCYT7HO6hhWFkdNjpChLZcM="),
        ];
        for (secret, headers, covers_body) in [
            (
                "s3cret",
                &[("x-hub-signature-256", "sha256=85614d6c2a07287467f9460056f6375bc8b27d3da4d6ac75659133473e0a0ee3")][..],
                true,
            ),
            (
                "s3cret",
                &[("x-gitea-signature", "85614d6c2a07287467f9460056f6375bc8b27d3da4d6ac75659133473e0a0ee3")],
                true,
            ),
            ("whsec_czNjcmV0", &standard, true),
            ("s3cret", &[("x-gitlab-token", "s3cret")], false),
        ] {
            assert!(passes(secret, headers, "{\"ref\":1}"), "{headers:?}");
            assert!(!passes(&secret.replace('c', "d"), headers, "{\"ref\":1}"), "{headers:?}");
            assert_eq!(passes(secret, headers, "{\"ref\":2}"), !covers_body, "{headers:?}");
        }
        assert!(!passes("s3cret", &[], "") && !passes("s3cret", &[("x-hub-signature-256", "sha256=")], ""));
    }
}
