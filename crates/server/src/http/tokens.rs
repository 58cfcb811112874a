//! API tokens, sent as a bearer token or as the password of Basic authentication.

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::rand::{SecureRandom, SystemRandom};

/// Tells a token from the credentials that a proxy passes along, and lets secret scanners find one.
const PREFIX: &str = "refscope_";

/// The secret of a new API token.
pub fn new_token_secret() -> std::io::Result<String> {
    let mut bytes = [0; 32];
    SystemRandom::new().fill(&mut bytes).map_err(|_| std::io::Error::other("the system gave no random bytes"))?;
    Ok(bytes.iter().fold(PREFIX.to_owned(), |text, byte| format!("{text}{byte:02x}")))
}

pub(crate) fn presented(headers: &HeaderMap) -> Option<String> {
    let (scheme, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let secret = match scheme.to_ascii_lowercase().as_str() {
        "bearer" => credentials.trim().to_owned(),
        "basic" => {
            let login = String::from_utf8(BASE64_STANDARD.decode(credentials.trim()).ok()?).ok()?;
            login.split_once(':')?.1.to_owned()
        }
        _ => return None,
    };
    secret.starts_with(PREFIX).then_some(secret)
}
