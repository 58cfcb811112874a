//! Stands in for GitHub Enterprise and GitLab, as their API documentation describes them. It serves git too.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

pub(super) const TOKEN: &str = "t0ken";
/// The token as git sends it, for the users `x-access-token` and `oauth2`.
const GIT_LOGINS: [&str; 2] = ["Basic eC1hY2Nlc3MtdG9rZW46dDBrZW4=", "Basic b2F1dGgyOnQwa2Vu"];

#[derive(Clone, Default)]
pub(super) struct Repository {
    pub(super) id: u32,
    pub(super) path: String,
    pub(super) visibility: &'static str,
    /// As the host lists them.
    pub(super) readers: Vec<Value>,
    /// Laid over what the host says of it.
    pub(super) fields: Value,
    pub(super) pushes: u32,
    /// As when pages shift while they are read.
    pub(super) is_unlisted: bool,
}

/// An answer in place of the right one, for the requests whose address holds `part`.
pub(super) struct Fault {
    pub(super) part: &'static str,
    pub(super) status: u16,
    pub(super) headers: String,
    pub(super) times: usize,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) repositories: Vec<Repository>,
    /// GitHub's members, if the organisation lets them all read.
    pub(super) members: Option<Vec<&'static str>>,
    pub(super) faults: Vec<Fault>,
    /// Each address that was asked for, with the status of its answer.
    pub(super) requests: Vec<(String, u16)>,
}

impl State {
    pub(super) fn repository(&mut self, path: &str) -> &mut Repository {
        self.repositories.iter_mut().find(|own| own.path == path).unwrap()
    }

    pub(super) fn fail(&mut self, part: &'static str, status: u16, headers: &str, times: usize) {
        self.faults.push(Fault { part, status, headers: headers.to_owned(), times });
    }

    pub(super) fn count(&self, part: &str) -> usize {
        self.requests.iter().filter(|request| request.0.contains(part)).count()
    }
}

#[derive(Clone)]
pub(super) struct StandIn {
    pub(super) url: String,
    state: Arc<Mutex<State>>,
    /// Holds a checkout for each repository, named by its id.
    checkouts: PathBuf,
}

type Answer = (u16, String, Vec<u8>);

fn refusal(status: u16, headers: &str) -> Answer {
    (status, headers.to_owned(), json!({ "message": "Refused" }).to_string().into())
}

impl StandIn {
    pub(super) fn start(checkouts: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default(), checkouts };
        let served = host.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| served.serve(&stream)));
        host
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn serve(&self, mut stream: &TcpStream) {
        let head =
            Vec::from_iter(BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
        let Some(address) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
        let header = |name: &str| {
            let fields = head.iter().filter_map(|line| line.split_once(": "));
            fields.filter(|field| field.0.eq_ignore_ascii_case(name)).map(|field| field.1).next().unwrap_or_default()
        };
        let mut state = self.state();
        let (status, mut headers, mut body) =
            match state.faults.iter_mut().find(|fault| fault.times > 0 && address.contains(fault.part)) {
                Some(fault) => {
                    fault.times -= 1;
                    refusal(fault.status, &fault.headers)
                }
                None if !address.starts_with("/api/") => self.git(&state, address, header("authorization")),
                None if header("authorization") != format!("Bearer {TOKEN}") => refusal(401, ""),
                None if header("user-agent").is_empty() => refusal(403, ""),
                None => self.api(&state, address),
            };
        let mut hasher = DefaultHasher::new();
        body.hash(&mut hasher);
        let etag = format!("W/\"{}\"", hasher.finish());
        let status = if status == 200 && header("if-none-match") == etag { 304 } else { status };
        if status == 304 {
            (headers, body) = Default::default();
        }
        state.requests.push((address.to_owned(), status));
        let head = format!("HTTP/1.1 {status} -\r\n{headers}ETag: {etag}\r\nContent-Length: {}\r\n", body.len());
        _ = stream.write_all(&[head.as_bytes(), b"Connection: close\r\n\r\n", &body].concat());
    }

    /// Git's protocol of plain files.
    fn git(&self, state: &State, address: &str, login: &str) -> Answer {
        if !GIT_LOGINS.contains(&login) {
            return refusal(401, "WWW-Authenticate: Basic\r\n");
        }
        let file = address[1..].split('?').next().and_then(|path| path.split_once(".git/")).and_then(|(path, file)| {
            let id = state.repositories.iter().find(|own| own.path == path)?.id;
            std::fs::read(self.checkouts.join(format!("{id}/.git/{file}"))).ok()
        });
        file.map_or_else(|| refusal(404, ""), |bytes| (200, String::new(), bytes))
    }

    fn api(&self, state: &State, address: &str) -> Answer {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let has = |parameter| query.split('&').any(|own| own == parameter);
        let below = |owner: &str, is_deep: bool| {
            let top = format!("{}/", owner.replace("%2F", "/"));
            let is_below =
                move |own: &&Repository| own.path.strip_prefix(&top).is_some_and(|rest| is_deep || !rest.contains('/'));
            state.repositories.iter().filter(|own| !own.is_unlisted).filter(is_below)
        };
        let at = |owner, name| state.repositories.iter().find(|own| own.path == format!("{owner}/{name}"));
        let with_id = |id: &str| state.repositories.iter().find(|own| own.id.to_string() == id);
        let logins = state.members.iter().flatten().map(|login| json!({ "login": login }));
        let found = match path.split('/').skip(2).collect::<Vec<_>>()[..] {
            ["v3", "orgs", "acme"] => {
                Some(json!({ "default_repository_permission": if state.members.is_some() { "read" } else { "none" } }))
            }
            ["v3", "orgs", "acme", "members"] => Some(logins.collect()),
            ["v3", "orgs", owner @ ("acme" | "labs"), "repos"] => Some(below(owner, false).map(of_github).collect()),
            ["v3", "repos", owner, name] => at(owner, name).map(of_github),
            ["v3", "repos", owner, name, "collaborators"] => at(owner, name)
                .map(|own| own.readers.iter().cloned().chain(logins.filter(|_| !has("affiliation=direct"))).collect()),
            ["v4", "groups", group, "projects"] => {
                Some(below(group, has("include_subgroups=true")).map(of_gitlab).collect())
            }
            ["v4", "projects", id] => with_id(id).map(of_gitlab),
            ["v4", "projects", id, "members", "all"] => with_id(id).map(|own| own.readers.clone().into()),
            _ => None,
        };
        match found {
            Some(Value::Array(items)) => self.page(&items, path, query),
            Some(item) => (200, String::new(), item.to_string().into()),
            None => refusal(404, ""),
        }
    }

    fn page(&self, items: &[Value], path: &str, query: &str) -> Answer {
        let number = |name| query.split('&').find_map(|own| own.strip_prefix(name)?.parse::<usize>().ok());
        let (size, page) = (number("per_page=").unwrap_or(20).min(100), number("page=").unwrap_or(1));
        let others = Vec::from_iter(query.split('&').filter(|own| !own.starts_with("page="))).join("&");
        let link = |page, relation| format!("<{}{path}?page={page}&{others}>; rel=\"{relation}\"", self.url);
        let links = [Some(link(1, "first")), (page * size < items.len()).then(|| link(page + 1, "next"))];
        let items = Value::from_iter(items.iter().skip((page - 1) * size).take(size).cloned());
        (200, format!("Link: {}\r\n", Vec::from_iter(links.into_iter().flatten()).join(", ")), items.to_string().into())
    }
}

fn described(repository: &Repository, mut fields: Value, changed: &str) -> Value {
    fields["id"] = repository.id.into();
    fields["visibility"] = repository.visibility.into();
    fields[changed] = format!("2020-01-01T00:00:{:02}Z", repository.pushes).into();
    (fields["description"], fields["archived"], fields["default_branch"]) = (Value::Null, false.into(), "main".into());
    fields.as_object_mut().unwrap().extend(repository.fields.as_object().cloned().unwrap_or_default());
    fields
}

fn of_github(repository: &Repository) -> Value {
    let fields = json!({ "full_name": repository.path, "private": repository.visibility != "public", "fork": false });
    described(repository, fields, "pushed_at")
}

fn of_gitlab(repository: &Repository) -> Value {
    let fields = json!({ "path_with_namespace": repository.path, "repository_access_level": "enabled" });
    described(repository, fields, "last_activity_at")
}
