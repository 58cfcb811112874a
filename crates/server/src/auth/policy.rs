//! The settings that can change while a site runs.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use axum::http::HeaderName;
use ipnet::IpNet;
use refscope_browse::{InvalidSetting, ProjectGroup, Rule, Settings};
use url::Url;

use super::Provider;

/// Who may use a site, and how much. The default is an open site.
#[derive(Default)]
#[non_exhaustive]
pub struct Policy {
    /// The address at which users reach the site.
    pub public_url: Option<PublicUrl>,
    /// More names that a site answers to, if it checks the name.
    pub hosts: Vec<String>,
    /// Whether to refuse other names on any address. A site on a loopback address always does.
    pub has_strict_hosts: bool,
    /// With `None`, nobody is asked who they are.
    pub sign_in: Option<SignIn>,
    /// Named sets of projects.
    pub groups: Vec<ProjectGroup>,
    /// What one request or one user may cost.
    pub limits: Limits,
    /// For some projects, those that they use where several provide one import.
    pub depends: std::collections::BTreeMap<String, Vec<String>>,
    /// Whether to refuse whatever would change the record.
    pub is_read_only: bool,
    /// The site that a read-only copy sends its users to for a pin.
    pub primary_url: Option<PublicUrl>,
}

/// How users prove who they are. API tokens always work.
#[derive(Default)]
#[non_exhaustive]
pub struct SignIn {
    /// Whether projects without an `allow` list are shown to those who have not signed in.
    pub allows_anonymous: bool,
    /// Who may use the site at all. With `None`, whoever signs in.
    pub allow: Option<Vec<Rule>>,
    /// Who may administer it.
    pub admins: Vec<Rule>,
    /// How long users' own tokens work after their last sign-in, if not a week.
    pub token_recheck: Option<Duration>,
    /// A reverse proxy that names the user.
    pub proxy: Option<Proxy>,
    /// An OpenID Connect provider.
    pub provider: Option<Provider>,
}

impl Policy {
    pub(super) fn provider(&self) -> Option<&Provider> {
        self.sign_in.as_ref()?.provider.as_ref()
    }

    pub(super) fn proxy(&self) -> Option<&Proxy> {
        self.sign_in.as_ref()?.proxy.as_ref()
    }

    /// The part of it that holds for every question, however that is asked.
    pub(super) fn site_settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.groups, settings.search_time) = (self.groups.clone(), Some(self.limits.search_time));
        settings.depends = self.depends.clone().into();
        settings.is_read_only = self.is_read_only;
        settings.token_recheck = self.sign_in.as_ref().and_then(|sign_in| sign_in.token_recheck);
        settings.request_memory = Some(self.limits.request_memory);
        if let Some(SignIn { allows_anonymous, allow, admins, .. }) = &self.sign_in {
            let admission = settings.admission.insert(Default::default());
            (admission.allows_anonymous, admission.allow, admission.admins) =
                (*allows_anonymous, allow.clone(), admins.clone());
        }
        settings
    }
}

/// What one request or one user may cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// How long a search may run.
    pub search_time: Duration,
    /// How many pins one user, or one address without a sign-in, may ask for in an hour.
    pub pins_per_hour: u32,
    /// How many bytes all requests may take between them, for their work and for answers that are not read yet.
    pub request_memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            search_time: Duration::from_secs(10),
            pins_per_hour: 1000,
            request_memory: refscope_browse::DEFAULT_REQUEST_MEMORY,
        }
    }
}

/// A reverse proxy whose headers are believed.
#[derive(Debug)]
pub struct Proxy {
    pub(super) user_header: HeaderName,
    pub(super) groups_header: Option<HeaderName>,
    trusted: Vec<IpNet>,
}

impl Proxy {
    /// A proxy that names the user in this header. No address is trusted yet.
    pub fn new(user_header: &str) -> Result<Self, InvalidSetting> {
        Ok(Self { user_header: header_name(user_header)?, groups_header: None, trusted: Vec::new() })
    }

    /// Reads groups, separated by commas, from this header.
    pub fn with_groups_header(self, name: &str) -> Result<Self, InvalidSetting> {
        Ok(Self { groups_header: Some(header_name(name)?), ..self })
    }

    /// Believes connections from this address or CIDR network.
    pub fn trusting(mut self, network: &str) -> Result<Self, InvalidSetting> {
        let parsed = network.parse().or_else(|_| network.parse::<IpAddr>().map(IpNet::from));
        let refusal =
            |_| InvalidSetting::new(format!("`{network}` is not an address or a network such as 10.0.0.0/24"));
        self.trusted.push(parsed.map_err(refusal)?);
        Ok(self)
    }

    pub(super) fn trusts(&self, peer: IpAddr) -> bool {
        self.trusted.iter().any(|network| network.contains(&peer.to_canonical()))
    }
}

fn header_name(name: &str) -> Result<HeaderName, InvalidSetting> {
    name.parse().map_err(|_| InvalidSetting::new(format!("`{name}` cannot name an HTTP header")))
}

/// The address of a site's home page. It prints without a closing slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// Empty, or starting with a slash and ending without one.
    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub(crate) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub(super) fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub(super) fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }
}

impl FromStr for PublicUrl {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let is_plain = |url: &Url| {
            let has_login = !url.username().is_empty() || url.password().is_some();
            matches!(url.scheme(), "http" | "https") && !has_login && url.query().or(url.fragment()).is_none()
        };
        let refusal = "write an address such as https://code.example.org/source, with no login, `?` or `#`";
        Url::parse(text).ok().filter(is_plain).map(Self).ok_or_else(|| InvalidSetting::new(refusal.to_owned()))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.origin(), self.path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_trusted_by_address_or_network_in_either_family() {
        let proxy = Proxy::new("X-User").unwrap().trusting("10.1.0.0/16").unwrap().trusting("::1").unwrap();
        for (peer, is_trusted) in [("10.1.2.3", true), ("::ffff:10.1.2.3", true), ("::1", true), ("10.2.0.1", false)] {
            assert_eq!(proxy.trusts(peer.parse().unwrap()), is_trusted, "{peer}");
        }
        assert!(proxy.trusting("localhost").is_err());
    }

    #[test]
    fn a_public_url_is_tidied_or_refused() {
        let url: PublicUrl = "HTTPS://Code.Example.org:443/source/".parse().unwrap();
        assert_eq!((url.to_string().as_str(), url.path()), ("https://code.example.org/source", "/source"));
        for text in ["code.example.org", "ftp://example.org", "https://a:b@example.org", "https://example.org/?a"] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }
}
