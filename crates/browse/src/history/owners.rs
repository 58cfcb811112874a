//! Who answers for a path, as `CODEOWNERS` says in the form of GitHub or GitLab.

use indexmap::IndexMap;
use regex::Regex;

use crate::{Node, Result, Visit};

/// The first that exists counts.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/// GitHub's own limit.
const LARGEST_BYTES: u64 = 3 << 20;

/// The entry that applies to a path.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owners {
    /// Users, teams and addresses. Never empty.
    pub names: Vec<String>,
    /// The file that has the entry, as a path of the index.
    pub path: String,
    /// Its line there.
    pub line: u32,
}

impl Visit {
    /// The entries for a file, or for a directory with its closing slash: one for each section that has any. They are
    /// read from the index.
    pub fn owners(&self, path: &str) -> Result<Vec<Owners>> {
        let mount = self.mount_of(path);
        let list = PLACES.iter().find_map(|place| match self.find(&format!("{mount}{place}"))? {
            Node::File(file) if file.document().is_some() && file.size <= LARGEST_BYTES => Some(file),
            _ => None,
        });
        let Some((list, inside)) = list.zip(path.strip_prefix(&mount)) else { return Ok(Vec::new()) };
        let owners = |(line, names)| Owners { names, path: list.path.to_string(), line };
        Ok(entries(list.text()?.as_str(), inside).into_iter().map(owners).collect())
    }
}

/// In each section the last entry that fits wins, even if it names nobody.
fn entries(list: &str, path: &str) -> Vec<(u32, Vec<String>)> {
    let (mut found, mut section, mut defaults) = (IndexMap::new(), String::new(), Vec::new());
    let names = |text: &str| {
        let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
        Vec::from_iter(words.filter(|word| word.contains('@')).map(str::to_owned))
    };
    for (line, number) in
        list.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some((title, rest)) =
            line.trim_start_matches('^').strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            (section, defaults) = (title.to_lowercase(), names(rest));
            continue;
        }
        let is_end = |&(at, _): &(usize, &str)| !line[..at].ends_with('\\');
        let (pattern, rest) =
            line.split_at(line.match_indices([' ', '\t']).find(is_end).map_or(line.len(), |end| end.0));
        if fits(&pattern.replace('\\', ""), path) {
            let own = Some(names(rest)).filter(|own| !own.is_empty());
            found.insert(section.clone(), (number, own.unwrap_or_else(|| defaults.clone())));
        }
    }
    found.into_values().filter(|(_, names)| !names.is_empty()).collect()
}

/// As in `.gitignore`, except that `docs/*` stops at the first level. A directory fits if any file directly in it would.
fn fits(pattern: &str, path: &str) -> bool {
    // A list can have thousands of lines, and few get past this.
    if !pattern.split(['*', '?', '/']).all(|piece| path.contains(piece)) {
        return false;
    }
    let body = pattern.trim_matches('/');
    let start = if pattern.trim_end_matches('/').contains('/') || body.is_empty() { "^" } else { "(^|/)" };
    let end = match pattern {
        _ if body.is_empty() => "",
        _ if pattern.ends_with('/') => "/",
        _ if pattern.ends_with("/*") => "$",
        _ => "(/|$)",
    };
    let wildcards = [(r"\*\*/", "(.{0,}/){0,1}"), (r"\*\*", ".{0,}"), (r"\*", "[^/]{0,}"), (r"\?", "[^/]")];
    let body = wildcards.iter().fold(regex::escape(body), |body, (glob, regex)| body.replace(glob, regex));
    Regex::new(&format!("{start}{body}{end}")).is_ok_and(|regex| regex.is_match(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_read_as_the_hosts_read_them() {
        for (pattern, fitting, other) in [
            ("*.js", "a/b.js", "a/b.json"),
            ("/build/logs/", "build/logs/a/b", "a/build/logs/b"),
            ("docs/*", "docs/a.md", "docs/deep/a.md"),
            ("apps/", "x/apps/a", "x/apps"),
            ("**/logs", "a/b/logs/c", "a/catalogs/c"),
            ("/src", "src/", "lib/src/"),
            ("src/**/a?.c", "src/a1.c", "src/a12.c"),
        ] {
            assert!(fits(pattern, fitting) && !fits(pattern, other), "{pattern}");
        }
        assert!(fits("*", "") && fits("/", "a/b"));
    }

    #[test]
    fn the_last_entry_of_each_section_wins() {
        let list = "# all\n* @all\n/my\\ dir/ @a b@example.org # @no\n/free/\n^[Docs][2] @writers\n*.md\n";
        let owners = |path| {
            Vec::from_iter(entries(list, path).into_iter().map(|(line, names)| format!("{line} {}", names.join(" "))))
        };
        assert_eq!(owners("a.c"), ["2 @all"]);
        assert_eq!(owners("my dir/a.md"), ["3 @a b@example.org", "6 @writers"]);
        assert!(owners("free/a.c").is_empty());
    }
}
