//! Refuses what another site makes a browser send.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};

use super::{Policy, PublicUrl};
use crate::http::{Error, Result};

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The name that the client asked for, without a port.
fn host(headers: &HeaderMap) -> Option<String> {
    let authority = text(headers, "host")?.parse::<Authority>().ok();
    Some(authority.as_ref().map_or("", Authority::host).trim_end_matches('.').to_ascii_lowercase())
}

pub(super) fn is_sent_to(site: &PublicUrl, headers: &HeaderMap) -> bool {
    host(headers).is_some_and(|host| host == site.host())
}

/// Stops DNS rebinding, in which a page points its own name at this server's address and reads what answers there.
pub(super) fn check_host(policy: &Policy, headers: &HeaderMap) -> Result<()> {
    let Some(host) = host(headers) else { return Ok(()) };
    let mut names = policy.hosts.iter().map(String::as_str).chain(policy.public_url.as_ref().map(|url| url.host()));
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    if is_address || host.rsplit('.').next() == Some("localhost") || names.any(|name| name.eq_ignore_ascii_case(&host))
    {
        return Ok(());
    }
    let message = format!(
        "This server does not answer to the name `{host}`. If that is its name, set `public_url` in its configuration \
         file or start it with --public-url."
    );
    Err(Error::new(StatusCode::FORBIDDEN, message))
}

/// For requests that change something. A program sends neither header, and a page cannot forge them.
pub(super) fn check_origin(policy: &Policy, headers: &HeaderMap) -> Result<()> {
    let is_own = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        // Browsers send Sec-Fetch-Site only to HTTPS and loopback addresses.
        (None, Some(origin)) => {
            policy.public_url.as_ref().is_some_and(|url| url.origin() == origin)
                || origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, "host"))
        }
        (None, None) => true,
    };
    if is_own { Ok(()) } else { Err(Error::new(StatusCode::FORBIDDEN, "This request came from another site.")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    fn policy() -> Policy {
        Policy { public_url: "https://code.example".parse().ok(), hosts: vec!["Box".into()], ..Policy::default() }
    }

    #[test]
    fn only_names_that_no_other_site_controls_are_answered() {
        for host in ["localhost:8080", "a.localhost", "127.0.0.1:1", "[::1]:80", "CODE.example.", "box:80"] {
            assert!(check_host(&policy(), &headers(&[("host", host)])).is_ok(), "{host}");
        }
        for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "notlocalhost", ""] {
            assert!(check_host(&policy(), &headers(&[("host", host)])).is_err(), "{host}");
        }
    }

    #[test]
    fn a_change_comes_from_a_program_or_from_our_own_page() {
        let is_taken =
            |pairs: &[_]| check_origin(&policy(), &headers(&[pairs, &[("host", "box:80")]].concat())).is_ok();
        assert!(is_taken(&[]));
        assert!(is_taken(&[("sec-fetch-site", "same-origin"), ("origin", "https://renamed.example")]));
        assert!(is_taken(&[("origin", "http://box:80")]));
        assert!(is_taken(&[("origin", "https://code.example")]));
        assert!(!is_taken(&[("sec-fetch-site", "same-site")]));
        assert!(!is_taken(&[("sec-fetch-site", "cross-site"), ("origin", "http://box:80")]));
        assert!(!is_taken(&[("origin", "http://box:81")]));
        assert!(!is_taken(&[("origin", "null")]));
    }
}
