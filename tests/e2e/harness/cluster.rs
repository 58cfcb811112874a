//! A sandbox's own cluster, on the services that `tests/cluster/with-services` starts.
//!
//! Its table is added to the sandbox's `refscope.toml`, and stands alone for a command that names no file. `index` is then
//! a worker that ends when it is idle, and `serve` a web node and a worker.

use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;
use tempfile::NamedTempFile;

use super::{Sandbox, Server, eventually, signal};

/// The flags of `serve` that are the web node's, each with whether it takes a value.
const NODE_FLAGS: [(&str, bool); 3] = [("--base-path", true), ("--public-url", true), ("--strict-hosts", false)];

fn from_services(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("no {variable}; run this under tests/cluster/with-services"))
}

fn unique(prefix: &str) -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("{prefix}_{:x}_{}", UNIX_EPOCH.elapsed().unwrap().as_micros(), COUNT.fetch_add(1, Ordering::Relaxed))
}

pub(super) struct Cluster {
    pub(super) table: String,
    file: NamedTempFile,
    /// What the workers of its servers print.
    outputs: Mutex<Vec<PathBuf>>,
}

impl Cluster {
    /// `keys` are added to its table.
    pub(super) fn new(keys: &str) -> Self {
        let shared = std::fs::read_to_string(from_services("REFSCOPE_TEST_CLUSTER")).unwrap();
        let rest = Vec::from_iter(shared.lines().filter(|line| !line.starts_with("name"))).join("\n");
        let table = format!("\n{rest}\nname = '{}'\n{keys}\n", unique("test"));
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, &table).unwrap();
        Self { table, file, outputs: Mutex::default() }
    }

    pub(super) fn key(&self, key: &str) -> String {
        toml::from_str::<toml::Table>(&self.table).unwrap()["cluster"][key].as_str().unwrap().to_owned()
    }

    /// With no credentials, the S3 client would look for a cloud's.
    pub(super) fn admit(&self, command: &mut Command) {
        let variables = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"];
        command.envs(variables.map(|name| (name, from_services(name)))).env("REFSCOPE_CONFIG", self.file.path());
    }

    /// Adds to the output of `run` what those workers print meanwhile, since any of them may take its jobs.
    pub(super) fn with_output_of_workers(&self, run: impl FnOnce() -> String) -> String {
        let read =
            || Vec::from_iter(self.outputs.lock().iter().map(|file| std::fs::read_to_string(file).unwrap_or_default()));
        let (before, own, after) = (read(), run(), read());
        before.iter().zip(&after).fold(own, |all, (before, after)| all + after.get(before.len()..).unwrap_or_default())
    }

    pub(super) fn delete_search_index(&self) -> Result<(), ureq::Error> {
        let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
        client.delete(format!("{}/{}-*", self.key("opensearch"), self.key("name"))).call().map(drop)
    }
}

/// A small OpenSearch holds only so many shards.
impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.delete_search_index();
    }
}

#[allow(dead_code, reason = "some are for tests/cluster")]
impl Sandbox {
    /// With `keys` added to its `[cluster]` table.
    pub(crate) fn in_cluster(keys: &str, files: &[(&str, &str)]) -> Self {
        Self::on(Some(Cluster::new(keys)), files)
    }

    /// A text in its `[cluster]` table.
    pub(crate) fn cluster_key(&self, key: &str) -> String {
        self.cluster.as_ref().unwrap().key(key)
    }

    pub(crate) fn delete_search_index(&self) {
        self.cluster.as_ref().unwrap().delete_search_index().unwrap();
    }

    /// Starts a web node with an empty disk, and returns as soon as it listens.
    #[track_caller]
    pub(crate) fn node(&self, arguments: &[&str]) -> Server {
        Server::start(self.command(&["serve", "--listen", "127.0.0.1:0", "--data", &unique(".node")]).args(arguments))
    }

    /// Starts a worker with an empty disk.
    pub(crate) fn worker(&self, arguments: &[&str]) -> Worker {
        Worker::start(self.command(&["work", "--data", &unique(".worker")]).args(arguments))
    }

    #[track_caller]
    pub(super) fn node_and_worker(&self, arguments: &[&str]) -> Server {
        let (mut for_node, mut for_worker, mut rest) = (Vec::new(), Vec::new(), arguments.iter().copied());
        while let Some(argument) = rest.next() {
            match NODE_FLAGS.iter().find(|flag| flag.0 == argument) {
                Some(flag) => for_node.extend([argument].into_iter().chain(rest.by_ref().take(flag.1.into()))),
                None if matches!(argument, "--config" | "--log-format") => {
                    let flag = [argument, rest.next().unwrap()];
                    for_node.extend(flag);
                    for_worker.extend(flag);
                }
                None => for_worker.push(argument),
            }
        }
        // With nothing to index, `serve` starts no run either.
        let worker = (!for_worker.is_empty()).then(|| Worker::start(self.command(&["work"]).args(for_worker)));
        self.cluster
            .as_ref()
            .unwrap()
            .outputs
            .lock()
            .extend(worker.iter().map(|worker| worker.output.path().to_owned()));
        let mut server = self.node(&for_node);
        worker.iter().for_each(Worker::wait_until_idle);
        server.worker = worker;
        server.wait_until_ready();
        server
    }
}

/// A running `refscope work`. Dropping it stops it in good order, so that no other waits for its leases.
pub(crate) struct Worker {
    process: Child,
    output: NamedTempFile,
    log: NamedTempFile,
}

impl Worker {
    pub(crate) fn start(command: &mut Command) -> Self {
        let [output, log] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let process = command.stdout(output.reopen().unwrap()).stderr(log.reopen().unwrap()).spawn().unwrap();
        Self { process, output, log }
    }

    /// What it has written to standard error.
    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub(crate) fn signal(&self, name: &str) {
        signal(&self.process, name);
    }

    #[track_caller]
    pub(crate) fn wait_for_log(&self, text: &str) {
        eventually(&format!("a worker says {text:?}"), || {
            let log = self.log();
            assert!(!log.lines().any(|line| line.starts_with("refscope: ") || line.starts_with("error: ")), "{log}");
            log.contains(text) || std::fs::read_to_string(&self.output).unwrap().contains(text)
        });
    }

    #[track_caller]
    pub(crate) fn wait_until_idle(&self) {
        self.wait_for_log("No job is waiting.");
    }

    /// Its exit code once it has ended, or `None` within if a signal ended it.
    pub(crate) fn end(&mut self) -> Option<Option<i32>> {
        self.process.try_wait().unwrap().map(|status| status.code())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("A worker's log:\n{}", self.log());
        }
        if self.end().is_none() {
            ["TERM", "CONT"].iter().for_each(|name| self.signal(name));
            _ = self.process.wait();
        }
    }
}
