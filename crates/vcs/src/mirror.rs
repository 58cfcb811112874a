//! Keeps a bare copy of a remote repository's branches and tags.
//!
//! Unlike the reading commands, these use the server's own git settings, SSH keys and proxy, since the administrator
//! chose the remote and Refscope wrote the mirror's configuration.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use percent_encoding::percent_decode_str;

use crate::process::{Lane, Process};
use crate::{Error, Repository, Result};

const TRANSFER_TIME_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);
const LISTING_TIME_LIMIT: Duration = Duration::from_secs(60);

/// In a mirror, says where it came from.
const URL_FILE: &str = "refscope-remote";

/// Answers git from the environment, so that the secret is in no argument and no file.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$REFSCOPE_GIT_USER" "$REFSCOPE_GIT_PASSWORD"; }; f"#;

/// Git refuses a repository that another user owns, since its configuration could start programs. `upload-pack` is made to
/// serve such a repository safely, but inherits no setting from the git that starts it.
const LOCAL_UPLOAD_PACK: &str = "--upload-pack=git -c 'safe.directory=*' upload-pack";

/// Git shows progress on standard error, where a line ends in a carriage return. The last one is given such an end too.
const GIT_WITH_ONE_OUTPUT: &str = r#"git "$@" 2>&1; status=$?; printf '\r'; exit $status"#;
const MOST_COMPLAINT_LINES: usize = 20;

const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=300",
];

/// Where a mirror comes from. It prints without its secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Remote {
    url: String,
    login: Option<(String, String)>,
    identity: Option<String>,
    authorities: Option<PathBuf>,
}

impl Remote {
    /// Takes anything that `git clone` does over HTTP, SSH, git's protocol or the file system. A `user:password@` in an
    /// HTTP URL is taken out of it and kept as the login.
    pub fn new(url: &str) -> Self {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let split = http_origin(url).and_then(|origin| {
            let (scheme, authority) = origin.split_once("://")?;
            let (login, host) = authority.rsplit_once('@')?;
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let url = format!("{scheme}://{host}{}", &url[origin.len()..]);
            Some((url, Some((decode(user), decode(password)))))
        });
        let (url, login) = split.unwrap_or_else(|| (url.to_owned(), None));
        Self { url, login, identity: None, authorities: None }
    }

    /// Sets the password or token for HTTP. The user is the URL's, or else `git`.
    pub fn with_password(self, password: &str) -> Self {
        let user = self.login.map_or_else(|| "git".to_owned(), |(user, _)| user);
        Self { login: Some((user, password.to_owned())), ..self }
    }

    /// Names the repository in a way that outlasts its URL, so that its mirror is kept when that changes.
    pub fn known_as(self, identity: &str) -> Self {
        Self { identity: Some(identity.to_owned()), ..self }
    }

    /// Trusts the PEM certificates in this file for HTTPS.
    pub fn trusting(self, authorities: &Path) -> Self {
        Self { authorities: Some(authorities.to_owned()), ..self }
    }

    /// What the mirror in `dir` is a copy of: its URL, or what it is [known as](Self::known_as).
    pub fn origin_of(dir: &Path) -> Option<String> {
        fs::read_to_string(dir.join(URL_FILE)).ok()
    }

    fn origin(&self) -> &str {
        self.identity.as_ref().unwrap_or(&self.url)
    }

    /// Its default branch, branches and tags with their commits, as git prints them. It fetches nothing.
    pub fn list_refs(&self) -> Result<String> {
        self.list(&["HEAD", "refs/heads/*", "refs/tags/*"])
    }

    fn list(&self, patterns: &[&str]) -> Result<String> {
        let mut listing = self.git(Command::new("git"));
        listing.args(["ls-remote", "--symref"]).args(self.address()).args(patterns);
        let listing = Process::start(&mut listing, Vec::new(), Lane::Transfer(LISTING_TIME_LIMIT))?.output()?;
        Ok(String::from_utf8_lossy(&listing).into_owned())
    }

    /// Clones into `dir`, or brings the mirror there up to date, following force-pushes, deleted branches and a renamed
    /// default branch. A clone that fails leaves no `dir`.
    pub fn mirror_into(&self, dir: &Path) -> Result<()> {
        self.mirror_reporting(dir, |_| ())
    }

    /// As [`Self::mirror_into`], and hands each line of a clone's progress to `report`.
    pub fn mirror_reporting(&self, dir: &Path, report: impl FnMut(&str)) -> Result<()> {
        // Listing first finds a dead remote within a minute rather than the hours that a transfer may take.
        let listing = self.list(&["HEAD"])?;
        let default_branch =
            listing.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));

        // Readers of one remote must not reach the commits of another by their hashes.
        let is_ours = Self::origin_of(dir).as_deref() == Some(self.origin());
        let Some(mirror) = Repository::at(dir).filter(|_| is_ours) else { return self.clone_into(dir, report) };
        let mut fetch = self.git(Command::new("git"));
        fetch
            .arg("--git-dir")
            .arg(dir)
            .args(["fetch", "--quiet", "--prune", "--no-write-fetch-head"])
            .args(self.address());
        transfer(fetch.args(["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]))?;
        if let Some(branch) = default_branch {
            transfer(&mut mirror.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]))?;
        }
        Ok(())
    }

    fn clone_into(&self, dir: &Path, mut report: impl FnMut(&str)) -> Result<()> {
        let unfinished = dir.with_added_extension("cloning");
        if unfinished.exists() {
            fs::remove_dir_all(&unfinished)?;
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GIT_WITH_ONE_OUTPUT, "sh"]);
        let mut clone = self.git(shell);
        clone
            .args(["clone", "--progress", "--bare", "--no-local", "--template="])
            .args(self.address())
            .arg(&unfinished);
        let (mut clone, mut complaint) =
            (Process::start(&mut clone, Vec::new(), Lane::Transfer(TRANSFER_TIME_LIMIT))?, Vec::new());
        let explain = |error, complaint: &[String]| match error {
            Error::Failed(_) if !complaint.is_empty() => Error::Failed(complaint.join("\n")),
            error => error,
        };
        while let Some(text) = clone.text(b'\r').map_err(|error| explain(error, &complaint))? {
            for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("Cloning into ")) {
                match progress(line) {
                    Some(line) => report(&line),
                    None => complaint.push(line.chars().take(500).collect()),
                }
            }
            complaint.drain(..complaint.len().saturating_sub(MOST_COMPLAINT_LINES));
        }
        fs::write(unfinished.join(URL_FILE), self.origin())?;
        if dir.join(URL_FILE).exists() {
            fs::remove_dir_all(dir)?;
        }
        Ok(fs::rename(unfinished, dir)?)
    }

    /// The last options of a command, and the URL.
    fn address(&self) -> impl Iterator<Item = &str> {
        let is_local =
            self.url.starts_with("file://") || self.url.split('/').next().is_some_and(|top| !top.contains(':'));
        is_local.then_some(LOCAL_UPLOAD_PACK).into_iter().chain(["--", &self.url])
    }

    /// Sets up a command that is git, or that hands its arguments on to git.
    fn git(&self, mut command: Command) -> Command {
        // A server started from a git hook inherits the place of that repository.
        for name in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"] {
            command.env_remove(name);
        }
        // With this git directory, no repository around the current directory lends its configuration.
        command.env("GIT_DIR", "/dev/null");
        command.envs([
            ("LC_ALL", "C"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"),
        ]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.envs(self.authorities.as_ref().map(|file| ("GIT_SSL_CAINFO", file)));
        if let Some(((user, password), origin)) = self.login.as_ref().zip(http_origin(&self.url)) {
            // Tied to the origin, so a redirect elsewhere gets nothing. Other helpers are dropped, or they would store it.
            command.args([
                "-c",
                "credential.helper=",
                "-c",
                &format!("credential.{origin}.helper={CREDENTIAL_HELPER}"),
            ]);
            command.env("REFSCOPE_GIT_USER", user).env("REFSCOPE_GIT_PASSWORD", password);
        }
        command
    }
}

impl Repository {
    /// The address that it came from, if it is a mirror.
    pub fn mirrored_from(&self) -> Option<String> {
        fs::read_to_string(self.git_file(URL_FILE).ok()?).ok()
    }
}

fn transfer(command: &mut Command) -> Result<Vec<u8>> {
    Process::start(command, Vec::new(), Lane::Transfer(TRANSFER_TIME_LIMIT))?.output()
}

/// One of git's lines of progress, with single spaces. Whatever else a remote says is left out.
fn progress(line: &str) -> Option<String> {
    const STEPS: [&str; 5] = [
        "Enumerating objects:",
        "Counting objects:",
        "Compressing objects:",
        "Receiving objects:",
        "Resolving deltas:",
    ];
    let line = line.strip_prefix("remote: ").unwrap_or(line);
    let words = || line.split_whitespace().take(12).collect::<Vec<_>>().join(" ");
    STEPS.iter().any(|step| line.starts_with(step)).then(words)
}

/// The scheme and authority of an HTTP URL.
fn http_origin(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    Some(&url[..url.len() - rest.len() + rest.find('/').unwrap_or(rest.len())])
}

impl fmt::Display for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.url)
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Remote").field(&self.url).finish()
    }
}
