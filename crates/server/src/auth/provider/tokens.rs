//! Verifies what a provider has signed, by OpenID Connect Core 3.1.3.7 and 5.3.2.

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde_json::Value;

use super::{Failure, signatures};

const CLOCK_SKEW_SECONDS: u64 = 60;

pub(super) struct Verifier<'a> {
    pub(super) issuer: &'a str,
    pub(super) client_id: &'a str,
    pub(super) client_secret: Option<&'a str>,
    /// Those with which the provider says that it signs ID tokens.
    pub(super) algorithms: &'a [String],
    pub(super) keys: Vec<Jwk>,
}

impl Verifier<'_> {
    /// Other audiences may be named beside this client, as Zitadel names its project.
    pub(super) fn id_token(&self, token: &str, nonce: &str) -> Result<Value, Failure> {
        let (header, claims) = self.verify(token, &["aud", "sub", "exp"])?;
        let fault = if !self.algorithms.iter().any(|name| name.parse().ok() == Some(header.alg)) {
            "is signed in a way that the provider does not list"
        } else if !is_plain_token(&header) {
            "is a token of another kind"
        } else if claims["iat"].is_null() {
            "does not say when it was issued"
        } else if claims["nonce"] != nonce {
            "is of another sign-in"
        } else if !claims["azp"].is_null() && claims["azp"] != self.client_id {
            "was issued to another client"
        } else {
            return Ok(claims);
        };
        Err(Failure(format!("the ID token {fault}")))
    }

    pub(super) fn user_info(&self, token: &str) -> Result<Value, Failure> {
        Ok(self.verify(token, &["aud", "sub"])?.1)
    }

    fn verify(&self, token: &str, required: &[&str]) -> Result<(Header, Value), Failure> {
        signatures::install();
        let refusal = |cause| Failure(format!("a token of the provider's is not valid: {cause}"));
        let header = jsonwebtoken::decode_header(token).map_err(refusal)?;
        let mut validation = Validation::new(header.alg);
        validation.leeway = CLOCK_SKEW_SECONDS;
        validation.set_audience(&[self.client_id]);
        validation.set_required_spec_claims(required);
        let claims: Value = jsonwebtoken::decode(token, &self.key_for(&header)?, &validation).map_err(refusal)?.claims;
        // The library would also take a list that holds the issuer.
        if claims["iss"] != self.issuer {
            return Err(Failure(format!("a token is issued by {}, not by the provider", claims["iss"])));
        }
        Ok((header, claims))
    }

    fn key_for(&self, header: &Header) -> Result<DecodingKey, Failure> {
        // Never a published key, which anyone could sign with.
        if header.alg.family() == AlgorithmFamily::Hmac {
            let secret = self.client_secret.and_then(|secret| DecodingKey::from_secret(secret.as_bytes()).ok());
            return secret
                .ok_or_else(|| Failure("a token is signed with a secret, and this client has none".to_owned()));
        }
        let may_have_signed = |Jwk { common, .. }: &&Jwk| {
            (header.kid.is_none() || common.key_id == header.kid)
                && common.public_key_use.as_ref().is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
                && common.key_algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
        };
        let keys = self.keys.iter().filter(may_have_signed).filter_map(|key| DecodingKey::from_jwk(key).ok());
        let keys = Vec::from_iter(keys.filter(|key| key.family() == header.alg.family()));
        let [key] = keys.try_into().map_err(|keys: Vec<_>| {
            Failure(format!("{} of the provider's keys fit a token's header, where one must", keys.len()))
        })?;
        Ok(key)
    }
}

/// A provider signs access tokens and logout tokens with the same keys, and marks them in the header.
fn is_plain_token(header: &Header) -> bool {
    let kind = header.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
    header.cty.is_none() && matches!(kind.trim_start_matches("application/"), "jwt" | "jose")
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
    use ring::hmac;
    use ring::signature::{Ed25519KeyPair, KeyPair};
    use serde_json::json;

    use super::*;

    fn pair(seed: u8) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap()
    }

    fn by_key(seed: u8) -> impl Fn(&[u8]) -> Vec<u8> {
        move |message| pair(seed).sign(message).as_ref().to_vec()
    }

    fn by_secret(secret: &[u8]) -> impl Fn(&[u8]) -> Vec<u8> {
        move |message| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), message).as_ref().to_vec()
    }

    /// Whether a good token is still taken after `changes` to its claims. The provider signs with keys 1 and 2.
    fn is_taken(header: Value, changes: Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> bool {
        let now = jsonwebtoken::get_current_timestamp();
        let mut claims =
            json!({ "iss": "https://id.example", "aud": "us", "sub": "7", "iat": now, "exp": now + 600, "nonce": "n" });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let message = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let keys = [(1, "sig"), (2, "sig"), (3, "enc")].map(|(seed, purpose)| {
            let (id, x) = (seed.to_string(), BASE64.encode(pair(seed).public_key()));
            serde_json::from_value(json!({ "kty": "OKP", "crv": "Ed25519", "kid": id, "use": purpose, "x": x }))
                .unwrap()
        });
        let verifier = Verifier {
            issuer: "https://id.example",
            client_id: "us",
            client_secret: Some("secret"),
            algorithms: &["EdDSA", "HS256", "none"].map(str::to_owned),
            keys: keys.into(),
        };
        verifier.id_token(&format!("{message}.{}", BASE64.encode(sign(message.as_bytes()))), "n").is_ok()
    }

    #[test]
    fn a_token_is_for_this_client_and_sign_in_and_time() {
        let takes = |changes: &Value| is_taken(json!({ "alg": "EdDSA", "kid": "1" }), changes.clone(), by_key(1));
        assert!(takes(&json!({})) && takes(&json!({ "aud": ["project", "us"], "azp": "us" })));
        for claim in ["iss", "aud", "sub", "iat", "exp", "nonce"] {
            assert!(!takes(&json!({ claim: null })), "{claim}");
        }
        for claim in ["iss", "aud", "exp", "nonce", "azp"] {
            assert!(!takes(&json!({ claim: "other" })) && !takes(&json!({ claim: 1 })), "{claim}");
        }
    }

    #[test]
    fn a_token_is_an_id_token_of_one_issuer() {
        let takes = |kind: &str| is_taken(json!({ "alg": "EdDSA", "kid": "1", "typ": kind }), json!({}), by_key(1));
        assert!(takes("JWT") && takes("application/jose") && !takes("at+jwt") && !takes("logout+jwt"));
        assert!(!is_taken(json!({ "alg": "EdDSA", "kid": "1" }), json!({ "iss": ["https://id.example"] }), by_key(1)));
    }

    #[test]
    fn a_token_is_signed_by_the_key_that_it_names() {
        let takes =
            |named: Option<&str>, seed| is_taken(json!({ "alg": "EdDSA", "kid": named }), json!({}), by_key(seed));
        assert!(takes(Some("2"), 2));
        assert!(!takes(Some("1"), 2) && !takes(Some("3"), 3) && !takes(Some("4"), 4) && !takes(None, 1));
        assert!(!is_taken(json!({ "alg": "none" }), json!({}), |_| Vec::new()));
    }

    #[test]
    fn a_shared_key_is_the_clients_secret_alone() {
        let takes = |secret: &[u8]| is_taken(json!({ "alg": "HS256", "kid": "1" }), json!({}), by_secret(secret));
        assert!(takes(b"secret") && !takes(b"other") && !takes(pair(1).public_key().as_ref()));
        let unlisted =
            |message: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA512, b"secret"), message).as_ref().to_vec();
        assert!(!is_taken(json!({ "alg": "HS512" }), json!({}), unlisted));
    }
}
