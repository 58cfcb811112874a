//! `POST /hooks/NAME`: a host says that something has changed, in one project or in any of a forge's.
//!
//! The body only says what to ask the configured host about, so a replay can cause nothing but a question or a fetch.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use percent_encoding::percent_decode;
use ring::hmac;
use tokio_stream::StreamExt;

use crate::http::{App, Error, Result};

/// GitHub sends no more than 25 MB.
const LARGEST_BODY_BYTES: usize = 32 << 20;
/// Strangers can send bodies, so no more of one is held. A longer one has the whole host listed.
const MOST_BYTES_KEPT: usize = 512 << 10;
const BODY_TIME: Duration = Duration::from_secs(30);

pub(crate) async fn receive(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, &'static str)> {
    // A name that does not exist, or takes no webhook, goes the same way to the same answer.
    let updater = &app.site.updater;
    let project_secret = updater.webhook_secret(&name);
    let secret = project_secret.clone().or_else(|| updater.forge_secret(&name));
    let mut delivery = Delivery::new(secret.as_deref().unwrap_or_default(), &headers);
    let read = async {
        let (mut chunks, mut size) = (body.into_data_stream(), 0);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Error::bad_request("The body of the webhook broke off."))?;
            size += chunk.len();
            if size > LARGEST_BODY_BYTES {
                return Err(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "A webhook has at most 32 MiB."));
            }
            delivery.update(&chunk);
        }
        Ok::<_, Error>(())
    };
    let late = |_| Error::new(StatusCode::REQUEST_TIMEOUT, "The body of the webhook took too long.");
    tokio::time::timeout(BODY_TIME, read).await.map_err(late)??;
    let refusal = || {
        let message = "This is not signed with the `webhook_secret` of a project or forge of that name.";
        Error::new(StatusCode::FORBIDDEN, message)
    };
    let (payload, updater) = (delivery.payload().filter(|_| secret.is_some()).ok_or_else(refusal)?, updater.clone());
    let ask = move || match project_secret {
        // A project that has no job yet is fetched when it gets one.
        Some(_) => updater.try_request(&name).map(|_| Some("The project will be updated.\n")),
        None => Ok(updater.notify_forge(&name, &payload)?.then_some("The host will be asked what has changed.\n")),
    };
    let answer = app.run_blocking(move || Ok(ask().map_err(refscope_browse::Error::from)?)).await?;
    Ok((StatusCode::ACCEPTED, answer.ok_or_else(refusal)?))
}

/// A body as it arrives. Of a form, GitHub signs the whole and Gitea the JSON inside.
struct Delivery {
    body: Check,
    form: Option<(Form, Check)>,
    payload: Vec<u8>,
}

impl Delivery {
    fn new(secret: &str, headers: &HeaderMap) -> Self {
        let kind = headers.get(header::CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
        let is_form = kind.is_some_and(|kind| kind.starts_with(b"application/x-www-form-urlencoded"));
        let form = is_form.then(|| (Form::default(), Check::new(secret, headers)));
        Self { body: Check::new(secret, headers), form, payload: Vec::new() }
    }

    fn update(&mut self, chunk: &[u8]) {
        self.body.update(chunk);
        let decoded = self.form.as_mut().map(|(form, check)| {
            let decoded = form.decode(chunk);
            check.update(&decoded);
            decoded
        });
        self.payload.extend(decoded.as_deref().unwrap_or(chunk).iter().take(MOST_BYTES_KEPT - self.payload.len()));
    }

    /// The start of the JSON, if the sender knows the secret.
    fn payload(self) -> Option<Vec<u8>> {
        (self.body.passes() || self.form.is_some_and(|(_, check)| check.passes())).then_some(self.payload)
    }
}

/// Decodes the value of a form that has one field, piece by piece.
#[derive(Default)]
struct Form {
    is_past_name: bool,
    /// An escape that the last piece cut in two.
    unfinished: Vec<u8>,
}

impl Form {
    fn decode(&mut self, piece: &[u8]) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.unfinished);
        for &byte in piece {
            if self.is_past_name {
                text.push(if byte == b'+' { b' ' } else { byte });
            }
            self.is_past_name |= byte == b'=';
        }
        if let Some(cut) = (text.len().saturating_sub(2)..text.len()).find(|&place| text[place] == b'%') {
            self.unfinished = text.split_off(cut);
        }
        percent_decode(&text).collect()
    }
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
        // Bitbucket uses the header in which GitHub sends its older, weaker signature.
        let prefixed = ["x-hub-signature-256", "x-hub-signature"].map(|name| header(name)?.strip_prefix("sha256="));
        let bare = ["x-gitea-signature", "x-forgejo-signature"].map(header);
        let standard_key = secret.strip_prefix("whsec_").and_then(|key| BASE64.decode(key).ok());
        if let Some(claimed) = prefixed.into_iter().chain(bare).flatten().next() {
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
        let mut delivery = Delivery::new(secret, &headers);
        body.as_bytes().chunks(3).for_each(|chunk| delivery.update(chunk));
        delivery.payload().is_some()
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
            (
                "s3cret",
                &[("x-hub-signature", "sha256=85614d6c2a07287467f9460056f6375bc8b27d3da4d6ac75659133473e0a0ee3")],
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

    #[test]
    fn a_form_is_signed_whole_or_by_its_payload() {
        let (json, form) = (r#"{"a": "b+c=%"}"#, "payload=%7B%22a%22%3A+%22b%2Bc%3D%25%22%7D");
        for (signed, size) in [json, form].into_iter().flat_map(|signed| (1..6).map(move |size| (signed, size))) {
            let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"s3cret"), signed.as_bytes());
            let signature: String = signature.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            let headers = [("content-type", "application/x-www-form-urlencoded"), ("x-gitea-signature", &signature)];
            let map = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            let mut delivery = Delivery::new("s3cret", &map);
            form.as_bytes().chunks(size).for_each(|chunk| delivery.update(chunk));
            assert_eq!(delivery.payload().unwrap(), json.as_bytes());
            assert!(!passes("s3cret", &headers, &form.replace('b', "d")));
        }
    }
}
