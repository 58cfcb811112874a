//! Requests to one host's API: retries, pauses, redirects, conditional requests and pages.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::limits::{self, header};
use crate::{Error, Result};

/// The most that GitHub and GitLab give. Gitea gives as many as it is set to.
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 5000;
const LARGEST_ANSWER_BYTES: u64 = 32 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);
const CONNECTING_TIME_LIMIT: Duration = Duration::from_secs(10);
/// Before each further attempt, after a fault that may pass.
const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// A pause up to this long is sat out, so that a listing goes on where it was. A longer one is the caller's to plan.
const LONGEST_SLEEP: Duration = Duration::from_secs(61);
const MOST_REDIRECTS: usize = 3;
/// For an answer that is not asked for again.
const CACHE_TIME: Duration = Duration::from_secs(24 * 3600);

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// One segment of a URL's path.
pub(crate) fn segment(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// Several, with their slashes.
pub(crate) fn segments(path: &str) -> String {
    path.split('/').map(segment).collect::<Vec<_>>().join("/")
}

/// A URL's scheme and authority, and the rest.
pub(crate) fn split_origin(url: &str) -> (&str, &str) {
    let authority = url.find("://").filter(|_| !url.starts_with('/')).map_or(0, |scheme| scheme + 3);
    url.split_at(url[authority..].find('/').map_or(url.len(), |slash| authority + slash))
}

/// What an answer is read as. Only these fields of it are kept.
pub(crate) trait Shape: DeserializeOwned + Clone + Send + 'static {}

impl<T: DeserializeOwned + Clone + Send + 'static> Shape for T {}

#[derive(Clone)]
struct Page<T> {
    content: T,
    next: Option<String>,
    total: Option<usize>,
}

/// GitHub does not count a request against its limit if this is still the answer.
struct Cached {
    etag: String,
    page: Box<dyn Any + Send>,
    used: Instant,
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

pub(crate) struct Client {
    agent: ureq::Agent,
    api: String,
    headers: Vec<(&'static str, String)>,
    cache: HashMap<String, Cached>,
    paused_until: Instant,
    refusals: u32,
}

impl Client {
    pub(crate) fn new(api: String, headers: Vec<(&'static str, String)>, authorities: Option<&[u8]>) -> Result<Self> {
        let tls = refscope_tls::trusting(authorities).map_err(|cause| Error::Setting(cause.to_string()))?;
        let agent = ureq::Agent::config_builder()
            .tls_config(tls)
            .user_agent(concat!("Refscope/", env!("CARGO_PKG_VERSION")))
            .timeout_global(Some(TIME_LIMIT))
            .timeout_connect(Some(CONNECTING_TIME_LIMIT))
            .max_redirects(0)
            .http_status_as_error(false);
        let agent = agent.build().new_agent();
        Ok(Self { agent, api, headers, cache: HashMap::new(), paused_until: Instant::now(), refusals: 0 })
    }

    pub(crate) fn drop_unused_answers(&mut self) {
        self.cache.retain(|_, cached| cached.used.elapsed() < CACHE_TIME);
    }

    pub(crate) fn get<T: Shape>(&mut self, route: &str) -> Result<T> {
        Ok(self.page(&format!("{}{route}", self.api))?.content)
    }

    /// `None` if there is no such thing.
    pub(crate) fn find<T: Shape>(&mut self, route: &str) -> Result<Option<T>> {
        match self.get(route) {
            Err(Error::NotFound) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Every page of a list.
    pub(crate) fn all<T: Shape>(&mut self, route: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.each(route, |item| items.push(item)).map(|()| items)
    }

    /// Hands over the items of a list as they come. After a failure they are only a part of it.
    pub(crate) fn each<T: Shape>(&mut self, route: &str, mut take: impl FnMut(T)) -> Result<()> {
        let joint = if route.contains('?') { '&' } else { '?' };
        let first = format!("{}{route}{joint}per_page={PAGE_SIZE}&limit={PAGE_SIZE}", self.api);
        let (mut url, mut seen, mut count) = (format!("{first}&page=1"), HashSet::new(), 0);
        while seen.len() < MOST_PAGES && seen.insert(url.clone()) {
            let Page { content, next, total }: Page<Vec<T>> = self.page(&url)?;
            let size = content.len();
            count += size;
            content.into_iter().for_each(&mut take);
            url = match next {
                Some(next) => next,
                // Some of Gitea's lists have a count but no links.
                None if size > 0 && total.is_some_and(|total| count < total) => {
                    format!("{first}&page={}", seen.len() + 1)
                }
                None => {
                    // A full last page keeps its tag when another comes to follow it.
                    (size >= PAGE_SIZE).then(|| self.cache.remove(&url));
                    return Ok(());
                }
            };
        }
        Err(Error::Failed("the host's pages of a list have no end".to_owned()))
    }

    fn page<T: Shape>(&mut self, url: &str) -> Result<Page<T>> {
        let cached = self.cache.get_mut(url).and_then(|cached| {
            cached.used = Instant::now();
            Some((cached.etag.clone(), cached.page.downcast_ref::<Page<T>>()?.clone()))
        });
        let (etag, cached) = cached.unzip();
        let mut answer = self.persist(url, etag.as_deref())?;
        for _ in 0..MOST_REDIRECTS {
            let is_redirect = matches!(answer.status, 301 | 302 | 307 | 308);
            let Some(location) = header(&answer.headers, "location").filter(|_| is_redirect) else { break };
            answer = self.persist(&self.at_this_host(location), None)?;
        }
        if let Some(page) = cached.filter(|_| answer.status == 304) {
            return Ok(page);
        }
        answer.check()?;
        let unusable = |cause: serde_json::Error| {
            let place = format!("line {}, column {}", cause.line(), cause.column());
            Error::Failed(format!("the answer is not what this kind of host gives ({place}); check `kind` and `url`"))
        };
        let page = Page {
            content: serde_json::from_slice::<T>(&answer.body).map_err(unusable)?,
            next: next_link(&answer.headers).map(|link| self.at_this_host(link)),
            total: header(&answer.headers, "x-total-count").and_then(|count| count.parse().ok()),
        };
        if let Some(etag) = header(&answer.headers, "etag") {
            let cached = Cached { etag: etag.to_owned(), page: Box::new(page.clone()), used: Instant::now() };
            self.cache.insert(url.to_owned(), cached);
        }
        Ok(page)
    }

    /// A host behind a proxy links to itself by another name, and the token must not follow a link elsewhere.
    fn at_this_host(&self, link: &str) -> String {
        let rest = split_origin(link).1;
        format!("{}/{}", split_origin(&self.api).0, rest.trim_start_matches('/'))
    }

    /// Asks until the answer is about neither a limit nor a passing fault.
    fn persist(&mut self, url: &str, etag: Option<&str>) -> Result<Answer> {
        let mut waits = RETRY_WAITS.into_iter();
        loop {
            let pause = self.paused_until.saturating_duration_since(Instant::now());
            if pause > LONGEST_SLEEP {
                return Err(Error::RateLimited(pause));
            }
            std::thread::sleep(pause);
            let fault = match self.ask(url, etag) {
                Err(cause) => Error::Failed(format!("cannot reach the host: {}", explain(&cause))),
                Ok(answer) => {
                    let pause = limits::pause(answer.status, &answer.headers, &answer.message(), self.refusals);
                    self.paused_until = Instant::now() + pause.unwrap_or_default();
                    let limit = pause.filter(|_| matches!(answer.status, 403 | 429));
                    self.refusals = limit.map_or(0, |_| self.refusals + 1);
                    match limit {
                        Some(pause) => Error::RateLimited(pause),
                        None if answer.status < 500 => return Ok(answer),
                        None => Error::Failed(format!("the host answers with the status {}", answer.status)),
                    }
                }
            };
            std::thread::sleep(waits.next().ok_or(fault)?);
        }
    }

    fn ask(&self, url: &str, etag: Option<&str>) -> std::result::Result<Answer, ureq::Error> {
        let headers = self.headers.iter().map(|(name, value)| (*name, value.as_str()));
        let headers = headers.chain(etag.map(|etag| ("if-none-match", etag)));
        let request = headers.fold(self.agent.get(url), |request, (name, value)| request.header(name, value));
        let (head, mut body) = request.call()?.into_parts();
        let body = body.with_config().limit(LARGEST_ANSWER_BYTES).read_to_vec()?;
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
    }
}

impl Answer {
    /// What the host says of a refusal.
    fn message(&self) -> String {
        let body: Value = serde_json::from_slice(if self.status < 400 { &[] } else { &self.body }).unwrap_or_default();
        let text = ["message", "error_description", "error"].into_iter().find_map(|name| body[name].as_str());
        text.unwrap_or("it gives no reason").chars().filter(|letter| !letter.is_control()).take(200).collect()
    }

    fn check(&self) -> Result<()> {
        match self.status {
            200 if header(&self.headers, "x-github-sso").is_some_and(|sso| sso.starts_with("partial-results")) => {
                Err(Error::Forbidden("it is not authorised for single sign-on, so the list is partial".to_owned()))
            }
            200 => Ok(()),
            401 => Err(Error::BadToken),
            403 | 451 => Err(Error::Forbidden(self.message())),
            404 | 410 => Err(Error::NotFound),
            300..=399 => Err(Error::Failed("the host redirects to another address; put that in `url`".to_owned())),
            status => Err(Error::Failed(format!("the host answers with the status {status}: {}", self.message()))),
        }
    }
}

fn explain(cause: &ureq::Error) -> String {
    let text = cause.to_string();
    if text.contains("UnknownIssuer") { format!("{text}; name its authority in `ca_file`") } else { text }
}

fn next_link(headers: &HeaderMap) -> Option<&str> {
    let links = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    links.flat_map(|value| value.split('<')).find_map(|link| {
        let (url, parameters) = link.split_once('>')?;
        parameters.split([';', ',']).any(|own| matches!(own.trim(), "rel=\"next\"" | "rel=next")).then_some(url)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_is_asked_of_the_configured_host_wherever_the_link_points() {
        let client = Client::new("https://git.example/api/v4".to_owned(), Vec::new(), None).unwrap();
        let links =
            r#"<https://a.example/x?page=1>; rel="prev",<http://b.example:81/api/v4/x?a=1,2&page=3>; rel="next""#;
        let headers = HeaderMap::from_iter([(ureq::http::header::LINK, links.parse().unwrap())]);
        assert_eq!(client.at_this_host(next_link(&headers).unwrap()), "https://git.example/api/v4/x?a=1,2&page=3");
        for link in ["/x?to=http://b.example/", "//b.example/x", ".b.example/x", "@b.example"] {
            assert!(client.at_this_host(link).starts_with("https://git.example/"), "{link}");
        }
    }
}
