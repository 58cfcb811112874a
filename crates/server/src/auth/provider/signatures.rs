//! Has jsonwebtoken check signatures with ring, which TLS brings anyway. Its own choices are each a second cryptography library.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::signature::{Error, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::hmac;
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};

static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: |&algorithm, key| {
        if key.family() != algorithm.family() {
            return Err(ErrorKind::InvalidKeyFormat.into());
        }
        Ok(Box::new(Key(algorithm, key.clone())))
    },
    key_utils: KeyUtils::new_unimplemented(),
};

/// A program that has made its own choice keeps it.
pub(super) fn install() {
    if CryptoProvider::try_get_default().is_none() {
        let _ = RING.install_default();
    }
}

struct Key(Algorithm, DecodingKey);

impl JwtVerifier for Key {
    fn algorithm(&self) -> Algorithm {
        self.0
    }
}

impl Verifier<Vec<u8>> for Key {
    fn verify(&self, message: &[u8], given: &Vec<u8>) -> Result<(), Error> {
        let outcome = match self.1.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let scheme = match self.0 {
                    // A provider's old key may be short. Its tokens also come straight from it, over TLS.
                    Algorithm::RS256 => &signature::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
                    Algorithm::RS384 => &signature::RSA_PKCS1_2048_8192_SHA384,
                    Algorithm::RS512 => &signature::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
                    Algorithm::PS256 => &signature::RSA_PSS_2048_8192_SHA256,
                    Algorithm::PS384 => &signature::RSA_PSS_2048_8192_SHA384,
                    Algorithm::PS512 => &signature::RSA_PSS_2048_8192_SHA512,
                    _ => return Err(Error::new()),
                };
                RsaPublicKeyComponents { n: unpadded(n), e: unpadded(e) }.verify(scheme, message, given)
            }
            DecodingKeyKind::SecretOrDer(key) => {
                let public = |scheme| UnparsedPublicKey::new(scheme, key).verify(message, given);
                let shared = |scheme| hmac::verify(&hmac::Key::new(scheme, key), message, given);
                match self.0 {
                    Algorithm::ES256 => public(&signature::ECDSA_P256_SHA256_FIXED),
                    Algorithm::ES384 => public(&signature::ECDSA_P384_SHA384_FIXED),
                    Algorithm::EdDSA => public(&signature::ED25519),
                    Algorithm::HS256 => shared(hmac::HMAC_SHA256),
                    Algorithm::HS384 => shared(hmac::HMAC_SHA384),
                    Algorithm::HS512 => shared(hmac::HMAC_SHA512),
                    _ => return Err(Error::new()),
                }
            }
        };
        outcome.map_err(|_| Error::new())
    }
}

/// Some providers write zeros before a number, and ring refuses them.
fn unpadded(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
    use serde::Deserialize;
    use serde_json::Value;

    use super::*;

    /// A public key for each algorithm, and OpenSSL's signature of `signed` with it.
    const SIGNATURES: &str = include_str!("signatures.json");

    fn holds(algorithm: &str, key: &Value, message: &[u8], signature: &Value) -> bool {
        let key = DecodingKey::from_jwk(&jsonwebtoken::jwk::Jwk::deserialize(key).unwrap()).unwrap();
        let signature = BASE64.decode(signature.as_str().unwrap()).unwrap();
        Key(algorithm.parse().unwrap(), key).verify(message, &signature).is_ok()
    }

    #[test]
    fn each_algorithm_tells_the_signed_text_from_another() {
        let mut checked = 0;
        for case in serde_json::from_str::<Vec<Value>>(SIGNATURES).unwrap() {
            for (algorithm, signature) in case["signatures"].as_object().unwrap() {
                assert!(holds(algorithm, &case["key"], b"signed", signature), "{algorithm}");
                assert!(!holds(algorithm, &case["key"], b"singed", signature), "{algorithm}");
                checked += 1;
            }
        }
        assert_eq!(checked, 11);
    }

    #[test]
    fn zeros_before_an_rsa_key_change_nothing() {
        let mut case = serde_json::from_str::<Value>(SIGNATURES).unwrap()[0].take();
        for part in ["n", "e"] {
            case["key"][part] = format!("AAAA{}", case["key"][part].as_str().unwrap()).into();
        }
        assert!(holds("RS256", &case["key"], b"signed", &case["signatures"]["RS256"]));
    }
}
