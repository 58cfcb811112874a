//! Sessions and sign-ins under way, kept in sealed cookies so that read-only copies of a site share them.

use std::time::{Duration, UNIX_EPOCH};

use axum::http::{HeaderMap, header};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use cookie::{Cookie, SameSite};
use refscope_browse::Identity;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::PublicUrl;
use crate::http::{Error, Result};

const SESSION: &str = "refscope_session";
/// Browsers drop a cookie of over 4,096 bytes, and sealing adds a third.
const MOST_CONTENT_BYTES: usize = 2800;

#[derive(Serialize, Deserialize)]
struct Sealed<T> {
    /// Unix seconds. The browser's own expiry is only a courtesy.
    until: u64,
    /// Tells apart two cookies that one user is given in the same second.
    #[serde(default)]
    salt: String,
    content: T,
}

/// A sign-in that has not expired. It may have been ended.
pub(super) struct Session {
    pub(super) identity: Identity,
    /// A hash of the cookie's content, so it is the same however the cookie is spelt.
    pub(super) id: String,
    pub(super) until: u64,
}

pub(super) struct Cookies {
    key: LessSafeKey,
    path: String,
    is_secure: bool,
}

impl Cookies {
    /// A change to any of `secrets` ends every session.
    pub(super) fn new(site: &PublicUrl, secrets: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("Refscope session cookies, version 1");
        for secret in secrets {
            hasher.update(blake3::hash(secret).as_bytes());
        }
        // Released cookies are sealed with the second half.
        let mut halves = [0; 64];
        hasher.finalize_xof().fill(&mut halves);
        let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &halves[32..]).expect("the key has 256 bits"));
        let path = if site.path().is_empty() { "/" } else { site.path() }.to_owned();
        Self { key, path, is_secure: site.is_https() }
    }

    pub(super) fn session(&self, headers: &HeaderMap) -> Option<Session> {
        let (sealed, hash) = self.unseal(SESSION, headers)?;
        Some(Session { identity: sealed.content, id: hash.to_hex().to_string(), until: sealed.until })
    }

    /// The `Set-Cookie` value of a new session. If not all groups fit, it keeps those that `is_needed`.
    pub(super) fn start_session(
        &self,
        mut identity: Identity,
        lifetime: Duration,
        is_needed: impl Fn(&str) -> bool,
    ) -> Result<String> {
        if !fits(&identity) {
            identity.groups.retain(|group| is_needed(group));
        }
        if !fits(&identity) {
            return Err(Error::internal(format!(
                "{} is in more groups with access than a cookie holds",
                identity.user
            )));
        }
        self.seal(SESSION, &identity, lifetime)
    }

    pub(super) fn end_session(&self) -> String {
        self.remove(SESSION)
    }

    pub(super) fn seal(&self, name: &str, content: &impl Serialize, lifetime: Duration) -> Result<String> {
        let sealed = Sealed { until: now().saturating_add(lifetime.as_secs()), salt: random_text(), content };
        let mut cookie = self.encrypt(name, serde_json::to_vec(&sealed).map_err(Error::internal)?)?;
        cookie.set_max_age(lifetime.try_into().ok());
        Ok(cookie.to_string())
    }

    pub(super) fn open<T: DeserializeOwned>(&self, name: &str, headers: &HeaderMap) -> Option<T> {
        Some(self.unseal(name, headers)?.0.content)
    }

    fn unseal<T: DeserializeOwned>(&self, name: &str, headers: &HeaderMap) -> Option<(Sealed<T>, blake3::Hash)> {
        // Other programs on the host set cookies too, in any encoding, and another Refscope one of the same name.
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let cookies = lines.flat_map(|line| Cookie::split_parse(line.into_owned())).flatten();
        let opened = cookies.filter(|cookie| cookie.name() == name).find_map(|cookie| self.decrypt(&cookie))?;
        let sealed: Sealed<T> = serde_json::from_slice(&opened).ok()?;
        (now() < sealed.until).then(|| (sealed, blake3::hash(&opened)))
    }

    fn encrypt(&self, name: &str, mut bytes: Vec<u8>) -> Result<Cookie<'static>> {
        let nonce = random_bytes();
        let sealing =
            self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes);
        sealing.map_err(Error::internal)?;
        Ok(self.cookie(name, BASE64_STANDARD.encode([&nonce[..], &bytes].concat())))
    }

    fn decrypt(&self, cookie: &Cookie) -> Option<Vec<u8>> {
        let mut bytes = BASE64_STANDARD.decode(cookie.value()).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let opened = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(cookie.name()), sealed);
        Some(opened.ok()?.to_vec())
    }

    pub(super) fn remove(&self, name: &str) -> String {
        let mut cookie = self.cookie(name, String::new());
        cookie.make_removal();
        cookie.to_string()
    }

    fn cookie(&self, name: &str, value: String) -> Cookie<'static> {
        let cookie = Cookie::build((name.to_owned(), value)).path(self.path.clone());
        cookie.http_only(true).secure(self.is_secure).same_site(SameSite::Lax).build()
    }
}

pub(super) fn fits(content: &impl Serialize) -> bool {
    serde_json::to_vec(content).is_ok_and(|json| json.len() <= MOST_CONTENT_BYTES)
}

/// 256 bits that nobody can guess, fit for a URL.
pub(super) fn random_text() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<32>())
}

fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn cookies(secret: &str) -> Cookies {
        Cookies::new(&"https://code.example/source".parse().unwrap(), &[secret.as_bytes()])
    }

    fn sent_back(set_cookie: &str) -> HeaderMap {
        let line = format!("other=\u{e9}; {SESSION}=stale; {}", set_cookie.split(';').next().unwrap());
        HeaderMap::from_iter([(header::COOKIE, header::HeaderValue::from_bytes(line.as_bytes()).unwrap())])
    }

    fn identity_in(set_cookie: &str, secret: &str) -> Option<Identity> {
        Some(cookies(secret).session(&sent_back(set_cookie))?.identity)
    }

    #[test]
    fn a_released_cookie_opens() {
        const SEALED: &str = "cyZviefxLS3Bn6fJBOAayDpHGC1rM60JUFapPhauVhwl+ICc90122V2humHjiox7OWBVNzoetlBu6vM8yTRTDoQSoUzuR7iB\
            Zl4u8xPS7jxm+ui8MTOtg4EtpqPsKazSUfAU5n22OubWcpD/2C0Nr0AQvpPbVncdvSBjUw==";
        assert_eq!(identity_in(&format!("{SESSION}={SEALED}"), "a"), Some(ann(["core"])));
        let unsalted = serde_json::json!({ "until": u64::MAX, "content": ann(["core"]) }).to_string();
        let cookie = cookies("a").encrypt(SESSION, unsalted.into()).unwrap();
        assert_eq!(identity_in(&cookie.to_string(), "a"), Some(ann(["core"])));
    }

    #[test]
    fn two_sessions_of_one_user_differ() {
        let start = || cookies("a").start_session(ann(["core"]), HOUR, |_| false).unwrap();
        let [first, second] = [start(), start()].map(|set| cookies("a").session(&sent_back(&set)).unwrap());
        assert_ne!(first.id, second.id);
    }

    fn ann(groups: impl IntoIterator<Item = impl ToString>) -> Identity {
        Identity::new("ann", groups.into_iter().map(|group| group.to_string()).collect())
    }

    #[test]
    fn a_session_opens_only_under_its_key_and_name_and_in_its_time() {
        let set = cookies("a").start_session(ann(["core"]), HOUR, |_| false).unwrap();
        assert!(set.ends_with("; HttpOnly; SameSite=Lax; Secure; Path=/source; Max-Age=3600"), "{set}");
        assert_eq!(identity_in(&set, "a"), Some(ann(["core"])));
        assert_eq!(identity_in(&set, "b"), None);

        let renamed = cookies("a").seal("another", &ann(["core"]), HOUR).unwrap().replacen("another", SESSION, 1);
        assert_eq!(identity_in(&renamed, "a"), None);
        let expired = cookies("a").start_session(ann(["core"]), Duration::ZERO, |_| false).unwrap();
        assert_eq!(identity_in(&expired, "a"), None);
    }

    #[test]
    fn a_member_of_many_groups_keeps_those_that_rules_name() {
        let set = cookies("a").start_session(ann(1000..2000), HOUR, |group| group == "1999").unwrap();
        assert_eq!(identity_in(&set, "a"), Some(ann(["1999"])));
        let fullest = cookies("a").start_session(ann(["x".repeat(MOST_CONTENT_BYTES - 30)]), HOUR, |_| true).unwrap();
        assert!(fullest.len() <= 4096);
    }
}
