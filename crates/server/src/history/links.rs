//! Links from a project to its bug tracker and to the host of its repository.

use std::ops::Range;

use regex::Regex;

use crate::InvalidSetting;
use crate::render::{code, escape, find_address};
use crate::urls::encode_component;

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
            .map_err(|cause| InvalidSetting(format!("`{pattern}` is not a valid pattern: {cause}")))?;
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

    pub(super) fn has_upstream_file(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn upstream_file(&self, commit: &str, path: &str) -> Option<String> {
        Some(self.file.as_ref()?.replace("{commit}", &encode(commit)).replace("{path}", &encode(path)))
    }

    pub(super) fn upstream_commit(&self, commit: &str) -> Option<String> {
        Some(self.commit.as_ref()?.replace("{commit}", &encode(commit)))
    }

    /// A commit message's first line and the rest, as HTML.
    pub(super) fn summary_and_body(&self, message: &str) -> (String, String) {
        let (summary, body) = message.split_once('\n').unwrap_or((message, ""));
        (self.message(summary.trim_end()), self.message(body.replace("\r\n", "\n").trim_matches('\n')))
    }

    /// Part of a commit message as HTML, with its web addresses and bug numbers linked.
    pub(super) fn message(&self, text: &str) -> String {
        let mut links: Vec<(Range<usize>, String)> = Vec::new();
        let mut searched = 0;
        while let Some(found) = find_address(&text[searched..]) {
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
        let (mut html, mut written) = (String::new(), 0);
        for (range, url) in links {
            if range.start >= written {
                code(&mut html, &text[written..range.start]);
                html.push_str(r#"<a rel="noreferrer" href=""#);
                escape(&mut html, &url);
                html.push_str("\">");
                code(&mut html, &text[range.clone()]);
                html.push_str("</a>");
                written = range.end;
            }
        }
        code(&mut html, &text[written..]);
        html
    }
}

/// Braces are escaped too, so a filled-in value never reads as another placeholder.
fn encode(value: &str) -> String {
    value.split('/').map(|name| encode_component(name).to_string()).collect::<Vec<_>>().join("/")
}

fn checked(url: &str, placeholders: &[String]) -> Result<String, InvalidSetting> {
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return Err(InvalidSetting(format!("the link `{url}` must start with https:// or http://")));
    }
    let known: Vec<String> = placeholders.iter().map(|name| format!("{{{name}}}")).collect();
    let rest = known.iter().fold(url.to_owned(), |rest, placeholder| rest.replace(placeholder, ""));
    if rest == url || rest.contains(['{', '}']) {
        return Err(InvalidSetting(format!(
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
        assert_eq!(
            links.message("<b> #\"{1}\" http://x.example/#3.").replace(r#" rel="noreferrer""#, ""),
            "&lt;b&gt; <a href=\"https://bugs.example/?a&amp;id=%22%7B1%7D%22\">#\"{1}\"</a> \
             <a href=\"http://x.example/#3\">http://x.example/#3</a>."
        );
    }

    #[test]
    fn a_link_that_cannot_work_is_refused() {
        for (pattern, url) in [("(", "https://b/{0}"), ("x", "https://b/{1}"), ("(x)", "https://b/$1"), ("x", "{0}")] {
            assert!(ProjectLinks::default().with_bug(pattern, url).is_err(), "{pattern} {url}");
        }
        assert!(ProjectLinks::default().with_upstream_file("https://h/{rev}/{path}").is_err());
    }
}
