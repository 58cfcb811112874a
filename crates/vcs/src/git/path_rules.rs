//! Finds the files and settings, beside those in the tree, that git's rules for ignoring and attributes depend on.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Repository;
use crate::Result;

/// What tells git where the user's and the system's settings are.
const VARIABLES: &[&str] =
    &["PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];
const LARGEST_CONFIG_BYTES: u64 = 1 << 20;

/// Where a repository's rules about paths are. Any of the files may be missing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PathRules {
    /// The top of the checkout.
    pub top: PathBuf,
    /// `core.ignoreCase`.
    pub ignores_case: bool,
    /// `core.excludesFile`, and then `info/exclude`, which overrules it.
    pub excludes: [PathBuf; 2],
    /// `core.attributesFile`, and then `info/attributes`.
    pub attributes: [PathBuf; 2],
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Repository {
    /// It runs git only if some file of settings may have a say, since thousands of projects may ask.
    pub fn path_rules(&self) -> Result<PathRules> {
        let (top, home) = (&self.directory.root, variable("HOME"));
        let shared = variable("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let of_user = |name| shared.as_ref().map(|shared| shared.join("git").join(name)).unwrap_or_default();
        let info = self.git_file("info")?;
        let mut rules = PathRules {
            top: top.clone(),
            ignores_case: false,
            excludes: [of_user("ignore"), info.join("exclude")],
            attributes: [of_user("attributes"), info.join("attributes")],
        };
        let usual = [info.with_file_name("config"), of_user("config"), "/etc/gitconfig".into()];
        let chosen = [
            variable("GIT_CONFIG_GLOBAL"),
            variable("GIT_CONFIG_SYSTEM"),
            home.as_ref().map(|home| home.join(".gitconfig")),
        ];
        if !usual.into_iter().chain(chosen.into_iter().flatten()).any(|file| may_have_a_say(&file)) {
            return Ok(rules);
        }
        // Listing the settings starts no program, so this one command may see the user's.
        let mut command = Command::new("git");
        command.env_clear().envs(VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.arg("--no-pager").arg("-C").arg(top).arg(if self.is_bare() { "--git-dir=." } else { "--git-dir=.git" });
        for setting in self.run(command.args(["config", "--list", "-z"]), "")?.output()?.split(|&byte| byte == 0) {
            let mut parts = setting.splitn(2, |&byte| byte == b'\n');
            let (key, value) = (parts.next().unwrap_or_default(), parts.next());
            let file = || {
                let path = Path::new(OsStr::from_bytes(value.unwrap_or_default()));
                path.strip_prefix("~")
                    .ok()
                    .zip(home.as_ref())
                    .map_or_else(|| top.join(path), |(rest, home)| home.join(rest))
            };
            match key {
                b"core.excludesfile" => rules.excludes[0] = file(),
                b"core.attributesfile" => rules.attributes[0] = file(),
                b"core.ignorecase" => {
                    let is_false =
                        |value: &[u8]| matches!(&*value.to_ascii_lowercase(), b"" | b"0" | b"false" | b"no" | b"off");
                    rules.ignores_case = !value.is_some_and(is_false);
                }
                _ => {}
            }
        }
        Ok(rules)
    }
}

fn may_have_a_say(settings: &Path) -> bool {
    let is_readable = settings.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_CONFIG_BYTES);
    let bytes = is_readable.then(|| std::fs::read(settings).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes).to_lowercase();
    ["excludesfile", "attributesfile", "ignorecase", "[include", "worktreeconfig"]
        .iter()
        .any(|word| text.contains(word))
}
