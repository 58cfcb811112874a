//! Links from a project to its bug tracker and to the host of its repository.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use refscope_store::{Hosted, HostedDetails, Snapshot};
use regex::Regex;

use crate::{InvalidSetting, Visit};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Where one project's bug numbers, files and commits lead.
#[derive(Clone, Debug, Default)]
pub struct ProjectLinks {
    bugs: Vec<(Regex, String)>,
    file: Option<String>,
    commit: Option<String>,
}

impl ProjectLinks {
    /// Links what the regular expression `pattern` matches in commit messages. In `url`, `{1}` is the first group and
    /// `{0}` the whole match.
    pub fn with_bug(mut self, pattern: &str, url: &str) -> Result<Self, InvalidSetting> {
        let regex = Regex::new(pattern)
            .map_err(|cause| InvalidSetting::new(format!("`{pattern}` is not a valid pattern: {cause}")))?;
        let groups: Vec<String> = (0..regex.captures_len()).map(|group| group.to_string()).collect();
        self.bugs.push((regex, checked(url, &groups)?));
        Ok(self)
    }

    /// Links each file to `url`, in which `{commit}` and `{path}` are filled in. The path starts at the repository's top.
    pub fn with_upstream_file(self, url: &str) -> Result<Self, InvalidSetting> {
        Ok(Self { file: Some(checked(url, &["commit", "path"].map(String::from))?), ..self })
    }

    /// Links each commit to `url`, in which `{commit}` is filled in.
    pub fn with_upstream_commit(self, url: &str) -> Result<Self, InvalidSetting> {
        Ok(Self { commit: Some(checked(url, &["commit".to_owned()])?), ..self })
    }

    pub(crate) fn upstream_file(&self, commit: &str, path: &str) -> Option<String> {
        Some(self.file.as_ref()?.replace("{commit}", &encode(commit)).replace("{path}", &encode(path)))
    }

    pub(crate) fn upstream_commit(&self, commit: &str) -> Option<String> {
        Some(self.commit.as_ref()?.replace("{commit}", &encode(commit)))
    }

    /// Cuts part of a commit message into pieces. A web address or a bug number is a piece, with where it leads.
    pub fn link<'t>(&self, text: &'t str) -> Vec<(&'t str, Option<String>)> {
        let mut links: Vec<(Range<usize>, String)> = Vec::new();
        let mut searched = 0;
        while let Some(found) = find_web_address(&text[searched..]) {
            let address = searched + found.start..searched + found.end;
            searched = address.end;
            links.push((address.clone(), text[address].to_owned()));
        }
        for (pattern, url) in &self.bugs {
            for groups in pattern.captures_iter(text).filter(|groups| !groups[0].is_empty()) {
                let url = groups.iter().enumerate().fold(url.clone(), |url, (number, group)| {
                    url.replace(&format!("{{{number}}}"), &encode(group.map_or("", |group| group.as_str())))
                });
                links.push((groups.get_match().range(), url));
            }
        }
        links.sort_by_key(|link| link.0.start);
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (range, url) in links {
            if range.start >= end {
                pieces.extend([(&text[end..range.start], None), (&text[range.clone()], Some(url))]);
                end = range.end;
            }
        }
        pieces.push((&text[end..], None));
        pieces
    }
}

impl Visit {
    fn hosted(&self, snapshot: &Snapshot) -> Option<HostedDetails> {
        Some(self.site.store.hosted(Hosted::id_of_mirror(snapshot.source.as_ref()?)?).ok()??.details)
    }

    /// What the code host of one of [`Visit::snapshots`] says that it is.
    pub fn description(&self, snapshot: &Snapshot) -> Option<String> {
        Some(self.hosted(snapshot)?.description).filter(|text| !text.trim().is_empty())
    }

    /// Those of its code host, or else those that the settings give.
    pub fn links_of(&self, snapshot: &Snapshot) -> Option<Arc<ProjectLinks>> {
        static ISSUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\B#(\d+)\b").expect("it is valid"));
        let Some(HostedDetails { file_url, commit_url, issue_url, .. }) = self.hosted(snapshot) else {
            return self.site.links.read().get(&snapshot.project).cloned();
        };
        let bugs = vec![(ISSUE.clone(), issue_url)];
        Some(Arc::new(ProjectLinks { bugs, file: Some(file_url), commit: Some(commit_url) }))
    }
}

/// Where the first web address in some prose lies. The punctuation after it is no part of it.
pub fn find_web_address(text: &str) -> Option<Range<usize>> {
    memchr::memchr_iter(b':', text.as_bytes()).filter(|&colon| text[colon..].starts_with("://")).find_map(|colon| {
        let start = ["https", "http"].iter().find_map(|scheme| text[..colon].strip_suffix(scheme))?.len();
        let rest = &text[start..];
        let address =
            &rest[..rest.find(|c: char| !c.is_ascii_graphic() || "\"'`<>*".contains(c)).unwrap_or(rest.len())];
        let closing = if address.contains('(') { '.' } else { ')' };
        let end = start + address.trim_end_matches(['.', ',', ';', ':', '!', '?', ']', '}', closing]).len();
        (end > colon + 3).then_some(start..end)
    })
}

/// Braces are escaped too, so a filled-in value never reads as another placeholder.
fn encode(value: &str) -> String {
    utf8_percent_encode(value, ESCAPED).to_string()
}

fn checked(url: &str, placeholders: &[String]) -> Result<String, InvalidSetting> {
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return Err(InvalidSetting::new(format!("the link `{url}` must start with https:// or http://")));
    }
    let known: Vec<String> = placeholders.iter().map(|name| format!("{{{name}}}")).collect();
    let rest = known.iter().fold(url.to_owned(), |rest, placeholder| rest.replace(placeholder, ""));
    if rest == url || rest.contains(['{', '}']) {
        return Err(InvalidSetting::new(format!(
            "the link `{url}` must hold some of {} and no other braces",
            known.join(" ")
        )));
    }
    Ok(url.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bugs_and_addresses_are_linked_and_the_rest_stays_text() {
        let links = ProjectLinks::default().with_bug(r"#(\S+)", "https://bugs.example/?a&id={1}").unwrap();
        let link = |text, url: &str| (text, Some(url.to_owned()));
        assert_eq!(
            links.link("<b> #\"{1}\" http://x.example/#3."),
            [
                ("<b> ", None),
                link("#\"{1}\"", "https://bugs.example/?a&id=%22%7B1%7D%22"),
                (" ", None),
                link("http://x.example/#3", "http://x.example/#3"),
                (".", None)
            ]
        );
    }

    #[test]
    fn addresses_end_where_the_sentence_goes_on() {
        for (comment, address) in [
            ("// See https://example.org/a?b=1.", Some("https://example.org/a?b=1")),
            ("/* (http://example.org/x) */", Some("http://example.org/x")),
            ("// <https://example.org/Tree_(graph)>", Some("https://example.org/Tree_(graph)")),
            ("// javascript://x and https://", None),
        ] {
            assert_eq!(find_web_address(comment).map(|range| &comment[range]), address);
        }
    }

    #[test]
    fn a_link_that_cannot_work_is_refused() {
        for (pattern, url) in [("(", "https://b/{0}"), ("x", "https://b/{1}"), ("(x)", "https://b/$1"), ("x", "{0}")] {
            assert!(ProjectLinks::default().with_bug(pattern, url).is_err(), "{pattern} {url}");
        }
        assert!(ProjectLinks::default().with_upstream_file("https://h/{rev}/{path}").is_err());
    }
}
