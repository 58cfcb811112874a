//! Keeps a bare copy of a remote repository's branches and tags.
//!
//! Unlike the reading commands, these use the server's own git settings, SSH keys and proxy, since the administrator
//! chose the remote and Refscope wrote the mirror's configuration.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use percent_encoding::percent_decode_str;

use crate::process::{Lane, Process};
use crate::{Repository, Result};

const TRANSFER_TIME_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);
const LISTING_TIME_LIMIT: Duration = Duration::from_secs(60);

/// In a mirror, says where it came from.
const URL_FILE: &str = "refscope-remote";

/// Answers git from the environment, so that the secret is in no argument and no file.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$REFSCOPE_GIT_USER" "$REFSCOPE_GIT_PASSWORD"; }; f"#;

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
            Some(Self { url, login: Some((decode(user), decode(password))) })
        });
        split.unwrap_or_else(|| Self { url: url.to_owned(), login: None })
    }

    /// Sets the password or token for HTTP. The user is the URL's, or else `git`.
    pub fn with_password(self, password: &str) -> Self {
        let user = self.login.map_or_else(|| "git".to_owned(), |(user, _)| user);
        Self { url: self.url, login: Some((user, password.to_owned())) }
    }

    /// Clones into `dir`, or brings the mirror there up to date, following force-pushes, deleted branches and a renamed
    /// default branch. A clone that fails leaves no `dir`.
    pub fn mirror_into(&self, dir: &Path) -> Result<()> {
        // Listing first finds a dead remote within a minute rather than the hours that a transfer may take.
        let mut listing = self.git();
        listing.args(["ls-remote", "--symref", "--", &self.url, "HEAD"]);
        let listing = Process::start(&mut listing, Vec::new(), Lane::Transfer(LISTING_TIME_LIMIT))?.output()?;
        let listing = String::from_utf8_lossy(&listing);
        let default_branch =
            listing.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));

        // Readers of one remote must not reach the commits of another by their hashes.
        let is_ours = fs::read_to_string(dir.join(URL_FILE)).is_ok_and(|url| url == self.url);
        let Some(mirror) = Repository::at(dir).filter(|_| is_ours) else { return self.clone_into(dir) };
        let mut fetch = self.git();
        fetch.arg("--git-dir").arg(dir).args(["fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", &self.url]);
        transfer(fetch.args(["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]))?;
        if let Some(branch) = default_branch {
            transfer(&mut mirror.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]))?;
        }
        Ok(())
    }

    fn clone_into(&self, dir: &Path) -> Result<()> {
        let unfinished = dir.with_added_extension("cloning");
        if unfinished.exists() {
            fs::remove_dir_all(&unfinished)?;
        }
        transfer(
            self.git()
                .args(["clone", "--quiet", "--bare", "--no-local", "--template=", "--", &self.url])
                .arg(&unfinished),
        )?;
        fs::write(unfinished.join(URL_FILE), &self.url)?;
        if dir.join(URL_FILE).exists() {
            fs::remove_dir_all(dir)?;
        }
        Ok(fs::rename(unfinished, dir)?)
    }

    fn git(&self) -> Command {
        let mut command = Command::new("git");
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

fn transfer(command: &mut Command) -> Result<Vec<u8>> {
    Process::start(command, Vec::new(), Lane::Transfer(TRANSFER_TIME_LIMIT))?.output()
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
