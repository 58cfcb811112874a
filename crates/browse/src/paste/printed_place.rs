//! Reads a file and a line as tools print them, and as code hosts link to them.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::pattern;

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) (?<path> (?:\b[A-Za-z]:[\\/])? [^\s:"'`()<>\[\],;=|\#]* [\w+] )
        (?: (?: :(?:line\ )? | "?,\ line\ | \#L? ) (?<first>\d+) (?:C\d+)? (?: -L?(?<last>\d+) | :\d+ )?
          | \( (?<bracketed>\d+) (?:,\ ?\d+)* \) )"#,
    )
});
/// After a link's path: `#L5-L9`, `#n5`, `#lines-5:9`, `;l=5` or `?line=5`.
static LINKED_LINES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:#(?:L|n|lines-)?|;l=|[?&]line=)(\d+)(?:C\d+)?(?:(?:[-:]L?|&lineEnd=)(\d+))?"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct PrintedPlace {
    /// With `/` between its names, and without `.` and `..`.
    pub(super) path: String,
    pub(super) lines: Option<RangeInclusive<u32>>,
    /// The commit that a link names.
    pub(super) commit: Option<String>,
}

impl PrintedPlace {
    pub(super) fn new(path: &str, first: Option<&str>, last: Option<&str>) -> Self {
        let mut names = Vec::new();
        for name in path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
            match name {
                ".." => _ = names.pop(),
                _ => names.push(name),
            }
        }
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let [first, last] = [first, last].map(|digits| digits?.parse::<u32>().ok().filter(|&line| line > 0));
        let lines = first.map(|first| first..=last.unwrap_or(first).max(first));
        Self { path: format!("{}{}", if is_absolute { "/" } else { "" }, names.join("/")), lines, commit: None }
    }

    /// The first file with a line in `text`, and the bytes that say so.
    pub(super) fn find(text: &str) -> Option<(Self, Range<usize>)> {
        let is_file = |found: &regex::Captures| {
            let name = found["path"].rsplit(['/', '\\']).next().unwrap_or_default();
            // Without an extension, `wait(5)` is a call and `host:80/` an address.
            let is_plausible = name.contains('.') || found.name("first").is_some();
            is_plausible && name.contains(char::is_alphabetic) && !text[found.get_match().end()..].starts_with('/')
        };
        let found = PLACE.captures_iter(text).find(is_file)?;
        let group = |name| found.name(name).map(|digits| digits.as_str());
        Some((
            Self::new(&found["path"], group("first").or(group("bracketed")), group("last")),
            found.get_match().range(),
        ))
    }

    /// What a link to a code host or to another code browser shows.
    pub(super) fn of_link(text: &str) -> Option<Self> {
        let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
        let rest = Some(&rest[rest.find('/')?..]).filter(|rest| !rest.contains(char::is_whitespace))?;
        let (path, tail) = rest.split_at(rest.find(['?', '#', ';']).unwrap_or(rest.len()));
        let query = tail.split('#').next().unwrap_or_default().trim_start_matches('?');
        let parameter =
            |names: [&str; 2]| form_urlencoded::parse(query.as_bytes()).find(|pair| names.contains(&&*pair.0));
        // Google's code search parts the revision from the path with a colon.
        let path = percent_decode_str(path).decode_utf8_lossy().replace(':', "/");
        let commit = parameter(["id", "r"]).map(|pair| pair.1.into_owned()).filter(|id| is_hash(id));
        let commit = commit.or_else(|| path.split('/').find(|name| is_hash(name)).map(str::to_owned));
        let path = parameter(["path", "f"]).map_or(path, |pair| format!("/{}", pair.1));
        let lines = LINKED_LINES.captures(tail);
        let group = |number| lines.as_ref()?.get(number).map(|digits| digits.as_str());
        Some(Self { commit, ..Self::new(&path, group(1), group(2)) })
    }

    pub(super) fn name(&self) -> &str {
        crate::paths::name(&self.path)
    }
}

/// Whether a word can be a commit's hash, and is unlikely to be a number or a word.
pub(super) fn is_hash(word: &str) -> bool {
    let is_mixed = word.contains(|own: char| own.is_ascii_digit()) && word.contains(char::is_alphabetic);
    (7..=64).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && (is_mixed || word.len() >= 12)
}

/// Cuts the line off a name such as `vlue.cpp:12:5`, for finding the file by a few of its letters.
pub fn without_line(text: &str) -> (&str, Option<u32>) {
    match PLACE.captures(text).and_then(|found| found.name("path")).zip(PrintedPlace::find(text)) {
        Some((path, (place, bytes))) if bytes.start == 0 => (path.as_str(), place.lines.map(|lines| *lines.start())),
        _ => (text, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_read_as_each_tool_prints_it() {
        for (printed, expected) in [
            ("lib/a.c:12:5", "lib/a.c 12-12"),
            ("12:00:01 /home/me/x/../lib/a.c:12: error: b.c:3 is bad", "/home/me/lib/a.c 12-12"),
            (r"C:\My Code\lib\a.c(12,5): error C2065", "Code/lib/a.c 12-12"),
            (r"D:\lib\a.cs:line 12", "/D:/lib/a.cs 12-12"),
            ("../a.c#L12-L20", "a.c 12-20"),
            ("Makefile:12-20", "Makefile 12-20"),
            ("at http://localhost:3000/a.js:12:5", "/a.js 12-12"),
            ("https://host.example/o/r/blob/main/a%20b.c#L12C3-L20C9", "/o/r/blob/main/a b.c 12-20"),
            ("https://host.example/r/+/main:a.c;l=12", "/r/+/main/a.c 12-12"),
            ("https://host.example/r/src/0a1b2c3d/a.c#lines-12:20", "/r/src/0a1b2c3d/a.c 12-20 0a1b2c3d"),
            ("https://host.example/_git/r?path=/a.c&line=12&lineEnd=20", "/a.c 12-20"),
            ("wait(5) at 12:30", ""),
        ] {
            let place = PrintedPlace::of_link(printed).or_else(|| Some(PrintedPlace::find(printed)?.0));
            let print = |PrintedPlace { path, lines, commit }| {
                let (first, last) = lines.unwrap().into_inner();
                format!("{path} {first}-{last} {}", commit.unwrap_or_default())
            };
            assert_eq!(place.map(print).unwrap_or_default().trim(), expected, "{printed}");
        }
    }
}
