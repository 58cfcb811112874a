//! Looks into the test's object store, and stands between it and a node.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::harness::{Outcome, Sandbox};

/// `rest` follows the bucket in the address.
#[track_caller]
pub(super) fn ask_objects(sandbox: &Sandbox, method: &str, rest: &str) -> String {
    let [id, secret, region] =
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"].map(|name| std::env::var(name).unwrap());
    let bucket = sandbox.cluster_key("objects").replace("s3:/", &sandbox.cluster_key("objects_endpoint"));
    let mut curl = sandbox.program("curl");
    curl.args(["--silent", "--fail-with-body", "--request", method, "--aws-sigv4", &format!("aws:amz:{region}:s3")]);
    Outcome::of(curl.args(["--user", &format!("{id}:{secret}"), &format!("{bucket}{rest}")])).success()
}

/// The size of each part of a bundle, by its key.
#[track_caller]
pub(super) fn bundles(sandbox: &Sandbox) -> BTreeMap<String, u64> {
    let listing =
        ask_objects(sandbox, "GET", &format!("?list-type=2&prefix={}%2Fbundles%2F", sandbox.cluster_key("name")));
    let field = |entry: &str, tag: &str| entry.split(tag).nth(1).unwrap().split('<').next().unwrap().to_owned();
    let entries = listing.split("<Contents>").skip(1);
    entries.map(|entry| (field(entry, "<Key>"), field(entry, "<Size>").parse().unwrap())).collect()
}

/// Passes a node's connections on to the object store, which other tests share and so must stay up.
#[derive(Clone, Default)]
pub(super) struct Relay(Arc<Mutex<Traffic>>);

#[derive(Default)]
struct Traffic {
    requests: String,
    is_down: bool,
}

impl Relay {
    /// The sandbox's configuration, with the relay in place of the store.
    pub(super) const CONFIG: &str = "relayed.toml";

    pub(super) fn for_objects(sandbox: &Sandbox) -> Self {
        let (relay, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").unwrap());
        let store = sandbox.cluster_key("objects_endpoint").replace("http://", "");
        let config = std::fs::read_to_string(sandbox.path("refscope.toml")).unwrap();
        sandbox.write(Self::CONFIG, config.replace(&store, &listener.local_addr().unwrap().to_string()));
        let own = relay.clone();
        std::thread::spawn(move || {
            for node in listener.incoming().flatten() {
                let (own, store) = (own.clone(), TcpStream::connect(&store).unwrap());
                let (mut answers, mut back) = (store.try_clone().unwrap(), node.try_clone().unwrap());
                std::thread::spawn(move || (std::io::copy(&mut answers, &mut back), back.shutdown(Shutdown::Both)));
                std::thread::spawn(move || own.pass_on(node, store));
            }
        });
        relay
    }

    fn pass_on(&self, mut node: TcpStream, mut store: TcpStream) -> std::io::Result<()> {
        let mut buffer = [0; 1 << 16];
        while let Ok(count @ 1..) = node.read(&mut buffer) {
            let mut traffic = self.0.lock().unwrap();
            if traffic.is_down {
                break;
            }
            traffic.requests += &String::from_utf8_lossy(&buffer[..count]);
            store.write_all(&buffer[..count])?;
        }
        store.shutdown(Shutdown::Both)
    }

    pub(super) fn set_down(&self, is_down: bool) {
        self.0.lock().unwrap().is_down = is_down;
    }

    pub(super) fn bundles_asked_for(&self) -> usize {
        self.0.lock().unwrap().requests.matches("/bundles/").count()
    }
}
