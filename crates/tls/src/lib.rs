//! How every client checks a server's certificate: those for sign-in, code hosts, a cluster's services and the terminal.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

/// A file of authorities has none.
#[derive(Debug, thiserror::Error)]
#[error("`ca_file` holds no PEM certificate")]
#[non_exhaustive]
pub struct NoCertificate;

/// Trusts these PEM certificates, or else Mozilla's list.
pub fn trusting(authorities: Option<&[u8]>) -> Result<TlsConfig, NoCertificate> {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider()));
    let Some(pem) = authorities else { return Ok(tls.build()) };
    let certificate = |item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None };
    let certificates = Vec::from_iter(ureq::tls::parse_pem(pem).filter_map(certificate));
    if certificates.is_empty() {
        return Err(NoCertificate);
    }
    Ok(tls.root_certs(RootCerts::new_with_certs(&certificates)).build())
}

/// For a library that takes the process's own cryptography.
pub fn install_provider() {
    // This fails only if there is one already.
    let _ = provider().install_default();
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a large C build")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
