//! Runs `svn`, finds the server of a checkout, and says why that gave no answer.

use std::process::Command;
use std::time::{Duration, Instant};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use roxmltree::{Document, Node};

use super::Subversion;
use crate::directory::checked;
use crate::process::{Lane, MAX_OUTPUT_BYTES, Process};
use crate::{Error, Result, System};

/// For one call behind a page.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(20);
/// For an answer that takes many calls.
const TOTAL_TIME_LIMIT: Duration = Duration::from_secs(60);
/// While indexing.
pub(super) const SILENCE: Duration = Duration::from_secs(60);

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// The codes of `svn_error_codes.h`, the most telling first.
const CAUSES: &[(&[&str], &str)] = &[
    (&["E215004", "E170001", "E175013", "E220001"], "refused access; save credentials for the user that runs Refscope"),
    (&["E230001"], "has a certificate that the user who runs Refscope has not accepted"),
    (&["E180001"], "has no repository at the checkout's address"),
    (&["E170013", "E175002", "E175012", "E210002"], "cannot be reached"),
];
/// These say that a path or a revision does not exist.
const ABSENT: &[&str] = &["E160006", "E160013", "W160013", "E170000", "W170000", "E195012"];

/// What a checkout knows of itself.
pub(super) struct Checkout {
    pub(super) uuid: String,
    pub(super) location: String,
    /// The URL of the whole repository.
    root: String,
    revision: u64,
}

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| child.has_tag_name(name))
}

pub(super) fn text_of<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    child(node, name).and_then(|child| child.text()).unwrap_or_default()
}

pub(super) fn revision_of(node: Node) -> Option<u64> {
    node.attribute("revision")?.parse().ok()
}

pub(super) fn decoded(url: &str) -> String {
    percent_decode_str(url).decode_utf8_lossy().into_owned()
}

/// Of an `entry` from `svn info`. The repository's top is the empty location.
fn location_of(entry: Node) -> Option<String> {
    Some(decoded(text_of(entry, "relative-url").strip_prefix('^')?.trim_end_matches('/')))
}

pub(super) fn joined(location: &str, path: &str) -> String {
    if path.is_empty() { location.to_owned() } else { format!("{location}/{path}") }
}

impl Subversion {
    pub(super) fn start(&self, arguments: &[&str]) -> Result<Process> {
        let mut command = Command::new(System::Subversion.program());
        command.current_dir(self.directory.on_disk()).env("LC_ALL", "C.UTF-8");
        command.args(["--non-interactive", "--no-auth-cache"]).args(arguments);
        Process::start(&mut command, Vec::new(), self.directory.lane)
    }

    /// The output, if it has at most `largest` bytes. `None` if the path or the revision does not exist.
    pub(super) fn ask(&self, arguments: &[&str], largest: u64) -> Result<Option<Vec<u8>>> {
        let server = |cause: String, complaint| Err(Error::Server { cause, complaint });
        match self.start(arguments)?.at_most(largest.min(MAX_OUTPUT_BYTES)).output() {
            Err(Error::TimedOut(limit)) => {
                server(format!("did not answer in {} seconds", limit.as_secs()), String::new())
            }
            Err(Error::Failed(complaint)) => {
                let has_any = |codes: &[&str]| codes.iter().any(|code| complaint.contains(&format!("{code}: ")));
                match CAUSES.iter().find(|(codes, _)| has_any(codes)) {
                    Some((_, cause)) => server((*cause).to_owned(), complaint),
                    None if has_any(ABSENT) => Ok(None),
                    None => Err(Error::Failed(complaint)),
                }
            }
            output => output.map(Some),
        }
    }

    /// What `read` makes of each element called `name` in an answer. There are none if the target does not exist.
    pub(super) fn elements<T>(
        &self,
        arguments: &[&str],
        name: &str,
        read: impl FnMut(Node) -> Option<T>,
    ) -> Result<Vec<T>> {
        let Some(output) = self.ask(&[&["--xml"], arguments].concat(), u64::MAX)? else { return Ok(Vec::new()) };
        let output = String::from_utf8_lossy(&output);
        let document = Document::parse(&output).map_err(|cause| Error::unexpected(&cause.to_string()))?;
        Ok(document.descendants().filter(|node| node.has_tag_name(name)).filter_map(read).collect())
    }

    /// Ends an answer that has taken too many calls since it `began`.
    pub(super) fn check_time(&self, began: Instant) -> Result<()> {
        let is_late = matches!(self.directory.lane, Lane::Request(_)) && began.elapsed() > TOTAL_TIME_LIMIT;
        if is_late { Err(Error::TimedOut(TOTAL_TIME_LIMIT)) } else { Ok(()) }
    }

    pub(super) fn checkout(&self) -> Result<&Checkout> {
        if let Some(checkout) = self.checkout.get() {
            return Ok(checkout);
        }
        let read = |entry: Node| {
            let repository = child(entry, "repository")?;
            let [uuid, root] = ["uuid", "root"].map(|name| text_of(repository, name).to_owned());
            Some(Checkout { uuid, root, location: location_of(entry)?, revision: revision_of(entry)? })
        };
        let checkout =
            self.elements(&["info", "."], "entry", read)?.pop().ok_or_else(|| Error::unexpected("no URL"))?;
        // For any other scheme svn starts a tunnel, and that is not for a checkout to decide.
        match checkout.root.split_once("://").unwrap_or_default().0 {
            "file" | "http" | "https" | "svn" => {}
            "svn+ssh" if std::env::var_os("SVN_SSH").is_some() => {}
            scheme => {
                let cause = "lies behind a tunnel; only svn+ssh is used, and only if SVN_SSH is set".to_owned();
                return Err(Error::Server { cause, complaint: scheme.to_owned() });
            }
        }
        Ok(self.checkout.get_or_init(|| checkout))
    }

    pub(super) fn url(&self, location: &str, revision: u64) -> Result<String> {
        Ok(format!("{}{}@{revision}", self.checkout()?.root, utf8_percent_encode(location, IN_URL)))
    }

    /// Reads the `entry` that `svn info` gives for the directory in a revision, wherever it was then.
    pub(super) fn about_directory<T>(&self, revision: u64, read: impl Fn(Node) -> Option<T>) -> Result<Option<T>> {
        let checkout = self.checkout()?;
        let arguments = ["info", &format!("-r{revision}"), &self.url(&checkout.location, checkout.revision)?];
        let noting = |entry: Node| {
            self.locations.lock().insert(revision, location_of(entry)?);
            read(entry)
        };
        Ok(self.elements(&arguments, "entry", noting)?.pop())
    }

    /// Where a path of the directory would be in a revision.
    pub(super) fn locate(&self, revision: u64, path: &str) -> Result<String> {
        let (checkout, path) = (self.checkout()?, checked(path)?);
        let known = self.locations.lock().get(&revision).cloned();
        let top = match known.or_else(|| (revision == checkout.revision).then(|| checkout.location.clone())) {
            Some(top) => top,
            None => self
                .about_directory(revision, location_of)?
                .ok_or_else(|| Error::UnknownRevision(revision.to_string()))?,
        };
        Ok(joined(&top, path))
    }
}
