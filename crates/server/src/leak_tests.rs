//! Walks the table of routes: an outsider gets the same answers whether or not a restricted project exists.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use refscope_browse::Store;
use refscope_indexer::{Progress, Source};
use regex::Regex;
use tempfile::TempDir;
use tower::ServiceExt;

use crate::http::Route;
use crate::{Policy, ProjectGroup, Proxy, Settings, SignIn, Site, routes};

const OPEN_ROUTES: &[&str] = &[
    "/api/v1/system/ping",
    "/auth/callback",
    "/auth/sign-in",
    "/auth/sign-out",
    "/healthz",
    "/robots.txt",
    "/hooks/{project}",
    "/readyz",
    "/static/{version}/{*name}",
];

/// On every other route, some probe must show a member what an outsider does not get. If a new route fails that, give
/// [`QUERIES`] one that reaches its data.
const ROUTES_WITHOUT_PROJECTS: &[&str] = &[
    "/account",
    "/api/openapi.json",
    "/api/v1/configuration/sourceRoot",
    "/api/v1/suggest/config",
    "/api/v1/system/indextime",
    "/api/v1/system/version",
    "/api/v2/account",
    "/api/v2/reindex",
    "/help",
    "/help.jsp",
    "/opensearch",
];

/// These show pins, and have a test of their own.
const ROUTES_OF_A_PIN: &[&str] = &["/api/v2/permalink", "/p", "/pins"];

const PATHS: &[&str] = &["", "/vault/", "/vault/hidden.c", "/vault/mark.svg", "/lobby/same.c", "/lobby/hidden.c"];

const QUERIES: &[&str] = &[
    "",
    "refs=common&format=json",
    "refs=common&project=vault",
    "refs=common&group=inner",
    "full=hiddenwort",
    "code=idden",
    "hist=common",
    "query=common",
    "query=hidd&caret=4&q=hidd",
    "field=refs&refs=hidd&caret=4",
    "path=/",
    "path=/vault/hidden.c&line=2&column=5&from=1&to=2",
    "path=/lobby/same.c&line=2&column=27",
    "path=/vault/&name=common",
    "path=/lobby/&name=common&to=hidden_too",
    "path=/vault/same.c",
    "path=/vault/&r1=HEAD&r2=HEAD&r=HEAD&changed=hiddenword",
    "repository=/vault",
    "url=/xref/vault/hidden.c",
    "text=vault/hidden.c:2",
    "text=hidden_too",
    "query=vault/hidden.c:2&q=vault/hidden.c:2",
    "text=at+common+(hidden.c:2:1)%0Aat+caller+(same.c:2:1)",
    "path=/lobby/same.c&line=2&column=27&dir=/vault/",
];

/// For the routes that take a path.
const PATH_QUERIES: &[&str] = &[
    "",
    "refs=common",
    "r=HEAD",
    "a=true",
    "go=2:27",
    "go=2:27&r=HEAD",
    "lines=1-2&changed=common&author=test",
    "r1=HEAD&r2=HEAD",
    "r=HEAD&line=2&column=5&name=common",
    "from=/vault/hidden.c@HEAD&line=2",
    "rev=HEAD",
    "r1=/vault/hidden.c@HEAD&r2=/vault/hidden.c@HEAD",
    "r1=/lobby/same.c@HEAD&r2=/vault/hidden.c@HEAD",
];

const BODIES: &[&str] = &[
    r#"{"url": "/xref/vault/hidden.c"}"#,
    "url=/xref/vault/hidden.c",
    r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "common"}}}"#,
];

const MEMBER: Option<&str> = Some("security");
const OUTSIDER: Option<&str> = Some("staff");

/// What differs from one request to the next, and the metrics that count requests.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#""time":\d+|[\d.,]+ (ms|s|seconds?)\b|"\d{4}-\d\d-\d\dT[^"]*"|(?m)^(# \w+ )?refscope_(http|requests).*\n"#,
    )
    .unwrap()
});

struct Portal {
    directory: TempDir,
    store: Arc<Store>,
    router: Router,
}

impl Portal {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let store = Arc::new(Store::open(directory.path().join("data")).unwrap());
        let site = Site::new(store.clone(), Settings::default(), Arc::default()).unwrap();
        let proxy = Proxy::new("user").unwrap().with_groups_header("groups").unwrap().trusting("127.0.0.1").unwrap();
        // Even an administrator is an outsider to a project that does not name them.
        let sign_in = SignIn { proxy: Some(proxy), admins: vec!["user:ann".parse().unwrap()], ..SignIn::default() };
        let groups = [("inner", "vault"), ("all", "lobby|vault")];
        let groups = groups.map(|(name, pattern)| ProjectGroup::new(name, Vec::new(), Some(pattern)).unwrap());
        site.set_policy(Policy { sign_in: Some(sign_in), groups: groups.into(), ..Policy::default() });
        site.set_ready();
        Self { directory, store, router: routes::router(&site.app, &site.auth) }
    }

    fn add(&self, project: &str, files: &[(&str, &str)]) {
        let source = self.directory.path().join(project);
        std::fs::create_dir(&source).unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(source.join(name), text).unwrap());
        commit_all(&source, &format!("common to {project}"));
        let report =
            refscope_indexer::index(&self.store, &[Source::new(project, source).unwrap()], &Progress::default());
        assert!(report.unwrap().failures.is_empty());
    }

    /// The status, the target of a redirect and the body. With no `group`, nobody is signed in.
    async fn ask(&self, group: Option<&str>, address: &str, body: Option<&str>) -> String {
        let request = Request::builder().uri(address).method(if body.is_some() { "POST" } else { "GET" });
        let mut request = request
            .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1))))
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("accept", "*/*, application/json, text/event-stream");
        if let Some(group) = group {
            request = request.header("user", "ann").header("groups", group);
        }
        let request = request.body(Body::from(body.unwrap_or_default().to_owned())).unwrap();
        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let answer = format!("{} {:?}\n{}", head.status, head.headers.get("location"), String::from_utf8_lossy(&body));
        NOISE.replace_all(&answer.replace(self.store.live().unwrap().id(), "VIEW"), "").into_owned()
    }
}

fn commit_all(directory: &Path, message: &str) {
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", message]] {
        let mut git = Command::new("git");
        git.current_dir(directory).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]).args(arguments);
        assert!(git.output().unwrap().status.success());
    }
}

/// Addresses, each with the body to post or with none to get it.
fn probes(route: &Route) -> Vec<(String, Option<&'static str>)> {
    let filled = |name| if name == "{group}" { "inner" } else { "vault" };
    let names = route.path.split('/').map(|name| if name.starts_with('{') { filled(name) } else { name });
    let address = names.collect::<Vec<_>>().join("/");
    let (paths, queries) = if route.takes_path { (PATHS, PATH_QUERIES) } else { (&[""][..], QUERIES) };
    let reads = paths.iter().flat_map(|path| queries.iter().map(move |query| format!("{path}?{query}")));
    let posts = BODIES.iter().map(|body| (address.clone(), Some(*body)));
    reads.map(|rest| (format!("{address}{rest}"), None)).chain(posts).collect()
}

#[tokio::test]
async fn only_the_listed_routes_answer_without_a_sign_in() {
    let portal = Portal::new();
    portal.add("lobby", &[("a.c", "int a;\n")]);
    for route in routes::table() {
        assert_eq!(route.is_open, OPEN_ROUTES.contains(&route.path), "{}", route.path);
        let mut probes = probes(&route);
        probes.dedup_by_key(|(_, body)| body.is_some());
        for (address, body) in probes.into_iter().filter(|_| !route.is_open) {
            let answer = portal.ask(None, &address, body).await;
            assert!(answer.starts_with("401") || answer.starts_with("405"), "{address}: {answer}");
        }
    }
}

#[tokio::test]
async fn to_an_outsider_a_restricted_project_does_not_exist() {
    let (portal, same) = (Portal::new(), ("same.c", "int common(void);\nint caller(void) { return common(); }\n"));
    portal.add("lobby", &[same]);
    let mut before = Vec::new();
    for route in routes::table() {
        for (address, body) in probes(&route) {
            let answer = portal.ask(OUTSIDER, &address, body).await;
            if answer.starts_with("501") {
                break;
            }
            before.push((route.path, answer, address, body));
        }
    }

    portal.store.set_allow_lists(&BTreeMap::from([("vault".into(), Some(vec!["group:security".into()]))])).unwrap();
    let hidden = (
        "hidden.c",
        "#include \"same.c\"\nint common(void) { int hiddenword = 1; return hiddenword; }\nint hidden_too;\n",
    );
    portal.add("vault", &[same, hidden, ("mark.svg", "<svg/>")]);
    let (mut unproven, mut proven) = (BTreeSet::new(), BTreeSet::new());
    for (route, expected, address, body) in before {
        assert_eq!(portal.ask(OUTSIDER, &address, body).await, expected, "{address} {body:?}");
        if proven.contains(route) || portal.ask(MEMBER, &address, body).await != expected {
            proven.insert(route);
        } else if ![OPEN_ROUTES, ROUTES_WITHOUT_PROJECTS, ROUTES_OF_A_PIN].concat().contains(&route) {
            unproven.insert(route);
        }
    }
    assert_eq!(&unproven - &proven, BTreeSet::new(), "no probe reaches the restricted project on these routes");
}

#[tokio::test]
async fn a_pin_shows_an_outsider_nothing_of_a_restricted_project() {
    let portal = Portal::new();
    portal.store.set_allow_lists(&BTreeMap::from([("vault".into(), Some(vec!["group:security".into()]))])).unwrap();
    portal.add("lobby", &[("a.c", "int common;\n")]);
    portal.add("vault", &[("hidden.c", "int common, hiddenword;\n")]);
    let mut pins = Vec::new();
    for (url, is_shared) in [
        ("/search?refs=common", true),
        ("/search?refs=hiddenword", false),
        ("/search?refs=absent&project=vault", false),
        ("/search?refs=absent&group=inner", false),
        ("/xref/vault/hidden.c#1", false),
        ("/history/vault/hidden.c", false),
        ("/commit/vault/", false),
        ("/locate?text=vault/hidden.c:1", false),
        ("/references?path=/vault/hidden.c&line=1&column=5", false),
    ] {
        let answer = portal.ask(MEMBER, "/api/v2/permalinks", Some(&format!(r#"{{"url": "{url}"}}"#))).await;
        pins.push((answer.split_once("/p/").expect(&answer).1[..12].to_owned(), is_shared));
    }
    for step in ["as pinned", "renamed", "removed"] {
        match step {
            "renamed" => portal.store.writer().unwrap().rename_project("vault", "vault2").unwrap(),
            "removed" => portal.store.writer().unwrap().remove_project("vault2").unwrap(),
            _ => {}
        }
        for (id, is_shared) in &pins {
            assert!(portal.ask(MEMBER, &format!("/p/{id}/markdown"), None).await.contains("vault"), "{step}");
            let pages = ["", "/today", "/changes", "/share", "/markdown"].map(|part| format!("/p/{id}{part}"));
            let calls = ["", "&changes=true"].map(|rest| format!("/api/v2/permalink?id={id}{rest}"));
            for address in pages.iter().chain(&calls) {
                let answer = portal.ask(OUTSIDER, address, None).await;
                let unknown = portal.ask(OUTSIDER, &address.replace(id, "unknown"), None).await;
                assert_eq!(answer != unknown, *is_shared, "{step}, {address}: {answer}");
                assert!(!answer.contains("vault") && !answer.contains("hiddenword"), "{step}, {address}: {answer}");
            }
        }
    }
}
