//! OpenSearch, which says in which projects a condition is met. It has an entry for each project's document.
//!
//! Each index has a number, and is reached through an alias. A write to an alias that is missing fails, where one to an
//! index would make it afresh, and so would pass a few documents off as all.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use ureq::SendBody;

use super::search_terms;
use crate::holdings::Home;
use crate::{ClusterSettings, Condition, Error, Result, Service};

const SEARCH_TIME: Duration = Duration::from_secs(15);
const WRITING_TIME: Duration = Duration::from_secs(300);
const CONNECTING_TIME: Duration = Duration::from_secs(3);
/// Well under `search.max_buckets`.
const HOMES_PER_PAGE: usize = 10_000;
const BULK_BYTES: usize = 4 << 20;
/// Before each further attempt, when OpenSearch is too busy for some entries.
const RETRY_WAITS: [Duration; 5] = [
    Duration::from_millis(200),
    Duration::from_secs(1),
    Duration::from_secs(3),
    Duration::from_secs(8),
    Duration::from_secs(15),
];

pub(super) struct OpenSearch {
    agent: ureq::Agent,
    url: String,
    authorization: Option<String>,
    name: String,
    shards: u32,
}

fn down(cause: impl ToString) -> Error {
    Error::ServiceDown(Service::OpenSearch, cause.to_string())
}

fn refusal(status: u16, body: &Value) -> Error {
    match body["error"]["type"].as_str() {
        Some("index_not_found_exception") => down("its index is missing; a worker builds it again"),
        _ => down(format!("it answered {status}: {:.300}", body["error"].to_string())),
    }
}

impl OpenSearch {
    pub(super) fn new(settings: &ClusterSettings, authorities: Option<&[u8]>) -> Result<Self> {
        let tls = refscope_tls::trusting(authorities).map_err(|cause| Error::Setting(cause.to_string()))?;
        let config = ureq::Agent::config_builder().tls_config(tls).timeout_connect(Some(CONNECTING_TIME));
        let login = |(user, password): &(String, String)| {
            format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
        };
        Ok(Self {
            agent: config
                .max_redirects(0)
                .http_status_as_error(false)
                .max_idle_connections_per_host(16)
                .build()
                .new_agent(),
            url: settings.opensearch.trim_end_matches('/').to_owned(),
            authorization: settings.opensearch_login.as_ref().map(login),
            name: settings.name.clone(),
            shards: settings.shards,
        })
    }

    fn alias(&self, number: i64) -> String {
        format!("{}-{number}", self.name)
    }

    fn send(&self, (method, route): (&str, &str), body: &str, time: Duration) -> Result<(u16, Value)> {
        let media_type = if route.contains("_bulk") { "application/x-ndjson" } else { "application/json" };
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/{route}", self.url))
            .header("content-type", media_type);
        let request = self.authorization.iter().fold(request, |request, login| request.header("authorization", login));
        let (request, body) = match body.len() {
            0 => (request, SendBody::none()),
            length => (
                request.header("content-length", length),
                SendBody::from_owned_reader(std::io::Cursor::new(body.to_owned())),
            ),
        };
        let request = self.agent.configure_request(request.body(body).map_err(down)?).timeout_global(Some(time));
        let (head, mut body) = self.agent.run(request.build()).map_err(down)?.into_parts();
        let body = body.with_config().limit(u64::MAX).read_to_vec().map_err(down)?;
        Ok((head.status.as_u16(), serde_json::from_slice(&body).unwrap_or_default()))
    }

    /// An answer for which some shard failed, or time ran out, is partial though its status is 200.
    fn ask(&self, request: (&str, &str), body: &str, time: Duration) -> Result<Value> {
        match self.send(request, body, time)? {
            (200, answer) if answer["timed_out"] == true || answer["_shards"]["failed"].as_u64() > Some(0) => {
                Err(down(format!("only some of its shards answered: {:.300}", answer["_shards"].to_string())))
            }
            (200, answer) => Ok(answer),
            (status, answer) => Err(refusal(status, &answer)),
        }
    }

    pub(super) fn reach(&self) -> Result<()> {
        self.ask(("GET", ""), "", SEARCH_TIME).map(drop)
    }

    pub(super) fn has_index(&self, number: i64) -> Result<bool> {
        match self.send(("GET", &format!("_alias/{}", self.alias(number))), "", SEARCH_TIME)? {
            (status @ (200 | 404), _) => Ok(status == 200),
            (status, answer) => Err(refusal(status, &answer)),
        }
    }

    /// Another worker may be making it too.
    pub(super) fn create_index(&self, number: i64) -> Result<()> {
        let settings =
            json!({ "number_of_shards": self.shards, "auto_expand_replicas": "0-1", "refresh_interval": "30s" });
        let body =
            json!({ "settings": settings, "mappings": search_terms::mapping(), "aliases": { self.alias(number): {} } });
        match self.send(("PUT", &format!("{}-index", self.alias(number))), &body.to_string(), WRITING_TIME)? {
            (200, _) => Ok(()),
            (_, answer) if answer["error"]["type"] == "resource_already_exists_exception" => Ok(()),
            (status, answer) => Err(refusal(status, &answer)),
        }
    }

    pub(super) fn delete_index(&self, number: i64) -> Result<()> {
        self.ask(("DELETE", &format!("{}-index?ignore_unavailable=true", self.alias(number))), "", WRITING_TIME)
            .map(drop)
    }

    pub(super) fn refresh(&self, number: i64) -> Result<()> {
        self.ask(("POST", &format!("{}/_refresh", self.alias(number))), "", WRITING_TIME).map(drop)
    }

    /// Asks for the segments that hold deleted entries to be written again without them.
    pub(super) fn expunge(&self, number: i64) -> Result<()> {
        let alias = self.alias(number);
        self.ask(
            ("PUT", &format!("{alias}/_settings")),
            r#"{"index.merge.policy.expunge_deletes_allowed": 0}"#,
            WRITING_TIME,
        )?;
        self.ask(("POST", &format!("{alias}/_flush")), "", WRITING_TIME)?;
        self.ask(("POST", &format!("{alias}/_forcemerge?only_expunge_deletes=true")), "", WRITING_TIME).map(drop)
    }

    /// How many entries each home has that meet a condition. `None` if any may.
    pub(super) fn homes_meeting(&self, number: i64, condition: &Condition) -> Result<Option<FxHashMap<Home, u64>>> {
        let Some(query) = search_terms::query_of(condition) else { return Ok(None) };
        // Nothing has been indexed yet.
        if number == 0 {
            return Ok(Some(FxHashMap::default()));
        }
        self.count_by_home(number, &query).map(Some)
    }

    /// A composite aggregation is paged by its last key, so no result window limits it.
    pub(super) fn count_by_home(&self, number: i64, query: &Value) -> Result<FxHashMap<Home, u64>> {
        let route = format!("{}/_search?allow_partial_search_results=false", self.alias(number));
        let mut homes = FxHashMap::default();
        let mut paging = json!({ "size": HOMES_PER_PAGE, "sources": [{ "home": { "terms": { "field": "home" } } }] });
        loop {
            let body = json!({ "size": 0, "track_total_hits": false, "query": query, "aggs": { "homes": { "composite": paging } } });
            let mut page = self.ask(("POST", &route), &body.to_string(), SEARCH_TIME)?["aggregations"]["homes"].take();
            let buckets = page["buckets"].as_array().ok_or_else(|| down("its answer has no buckets"))?;
            let count =
                |own: &Value| Some((own["key"]["home"].as_str()?.parse::<Home>().ok()?, own["doc_count"].as_u64()?));
            homes.extend(buckets.iter().filter_map(count));
            if buckets.len() < HOMES_PER_PAGE {
                return Ok(homes);
            }
            paging["after"] = page["after_key"].take();
        }
    }
}

/// Changes to the entries of one index. They are sent as they pile up.
pub(super) struct Bulk {
    pub(super) index: i64,
    actions: Vec<String>,
    bytes: usize,
}

impl Bulk {
    pub(super) fn new(index: i64) -> Self {
        Self { index, actions: Vec::new(), bytes: 0 }
    }

    /// `fields` comes from [`search_terms::entry_of`]. Without it the entry is deleted.
    pub(super) fn change(
        &mut self,
        search: &OpenSearch,
        (home, document): (Home, u32),
        fields: Option<&str>,
    ) -> Result<()> {
        let target = format!(r#"{{"_id":"{home}-{document}","routing":"{home}"}}"#);
        let action = match fields {
            Some(fields) => format!("{{\"index\":{target}}}\n{{{fields}\"home\":\"{home}\"}}\n"),
            None => format!("{{\"delete\":{target}}}\n"),
        };
        self.bytes += action.len();
        self.actions.push(action);
        if self.bytes >= BULK_BYTES { self.flush(search) } else { Ok(()) }
    }

    /// A bulk request succeeds as a whole whatever becomes of its items, so each is looked at.
    pub(super) fn flush(&mut self, search: &OpenSearch) -> Result<()> {
        let route = format!(
            "{}/_bulk?require_alias=true&filter_path=error,items.*.status,items.*.error",
            search.alias(self.index)
        );
        let mut waits = RETRY_WAITS.into_iter();
        self.bytes = 0;
        while !self.actions.is_empty() {
            match search.send(("POST", &route), &self.actions.concat(), WRITING_TIME)? {
                (429, _) => {}
                (200, answer) => self.actions = unfinished(std::mem::take(&mut self.actions), &answer)?,
                (status, answer) => return Err(refusal(status, &answer)),
            }
            if !self.actions.is_empty() {
                std::thread::sleep(waits.next().ok_or_else(|| down("it stays too busy to take entries"))?);
            }
        }
        Ok(())
    }
}

/// The actions that are worth another try.
fn unfinished(actions: Vec<String>, answer: &Value) -> Result<Vec<String>> {
    let items = answer["items"].as_array().filter(|items| items.len() == actions.len());
    let mut again = Vec::new();
    for (action, item) in actions.into_iter().zip(items.ok_or_else(|| down("it did not answer for each entry"))?) {
        let item = if item["delete"].is_null() { &item["index"] } else { &item["delete"] };
        match item["status"].as_u64().unwrap_or(0) as u16 {
            // Deleting what is not there gives 404, and no error.
            _ if item.is_object() && item["error"].is_null() => {}
            429 | 503 => again.push(action),
            status => return Err(refusal(status, item)),
        }
    }
    Ok(again)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_of_a_bulk_answer_counts() {
        let actions = || ["a", "b", "c"].map(String::from).to_vec();
        let answer = |last| json!({ "items": [{ "index": { "status": 201 } }, { "delete": { "status": 404 } }, { "index": last }] });
        assert_eq!(unfinished(actions(), &answer(json!({ "status": 429, "error": {} }))).unwrap(), ["c"]);
        assert!(unfinished(actions(), &answer(json!({ "status": 400, "error": {} }))).is_err());
        assert!(unfinished(actions(), &json!({ "items": [] })).is_err());
    }
}
