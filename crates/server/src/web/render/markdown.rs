//! Renders a repository's Markdown so that it can do nothing to the page around it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use ammonia::Builder;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use refscope_syntax::Language;

use super::text::Painter;
use crate::http::{Url, Urls};

/// Keeps a document's ids apart from the page's own.
const ID_PREFIX: &str = "md-";
const HIGHLIGHT_TIME: Duration = Duration::from_millis(500);
/// Parsing HTML takes time in the square of its nesting.
const SANITISING_TIME: Duration = Duration::from_secs(1);

/// `path` is the document's own, against which its links are resolved. `revision` goes into those links as `r`.
/// `None` if the document is nested so deeply that there is no time to make it safe.
pub(crate) fn markdown(text: &str, path: &str, urls: &Urls, revision: Option<&str>) -> Option<String> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    let mut events: Vec<Event> = Parser::new_ext(text, options).collect();
    name_headings(&mut events);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, decorate(events).into_iter());

    let (path, urls, revision) = (path.to_owned(), urls.clone(), revision.map(str::to_owned));
    Builder::default()
        .add_generic_attributes(["id", "align"])
        .add_tag_attributes("details", ["open"])
        .add_allowed_classes("span", ["k", "c", "t", "n", "p"])
        .id_prefix(Some(ID_PREFIX))
        .attribute_filter(move |element, attribute, value| {
            let route = match (element, attribute) {
                ("a", "href") => "/xref",
                ("img", "src") => "/image",
                _ => return Some(value.into()),
            };
            match resolve(value, &path, |path| urls.to(route, path).params(revision.iter().map(|r| ("r", r)))) {
                Some(url) => Some(Cow::Owned(url)),
                // Nothing is loaded from another host, so such an image shows its description.
                None => (element == "a").then_some(value.into()),
            }
        })
        .clean_from_reader(Until { bytes: html.as_bytes(), deadline: Instant::now() + SANITISING_TIME })
        .ok()
        .map(|document| document.to_string())
}

/// Bytes that can be read only until a deadline.
struct Until<'a> {
    bytes: &'a [u8],
    deadline: Instant,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline { Err(io::ErrorKind::TimedOut.into()) } else { self.bytes.read(buffer) }
    }
}

/// Gives each heading the id that GitHub would, since that is what documents link to.
fn name_headings(events: &mut [Event]) {
    let mut seen = HashMap::new();
    for index in 0..events.len() {
        if !matches!(events[index], Event::Start(Tag::Heading { .. })) {
            continue;
        }
        let words = events[index..].iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let slug: String = words
            .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(text) } else { None })
            .flat_map(|text| text.chars())
            .filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'))
            .flat_map(|c| if c == ' ' { '-' } else { c }.to_lowercase())
            .collect();
        let earlier = *seen.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(0);
        if let Event::Start(Tag::Heading { id, .. }) = &mut events[index] {
            *id = Some(if earlier == 0 { slug } else { format!("{slug}-{earlier}") }.into());
        }
    }
}

/// Colours fenced code, and spells out what the sanitiser would drop: tick boxes and images from other hosts.
fn decorate(events: Vec<Event>) -> Vec<Event> {
    let deadline = Instant::now() + HIGHLIGHT_TIME;
    let (mut decorated, mut events) = (Vec::new(), events.into_iter());
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let block =
                    events.by_ref().map_while(|event| if let Event::Text(text) = event { Some(text) } else { None });
                let text: String = block.map(|text| text.into_string()).collect();
                let language = info.split([' ', ',']).next().and_then(Language::from_word).unwrap_or(Language::TEXT);
                let marks = refscope_syntax::highlight(language, &text, deadline).marks;
                let html = Event::Html(Painter::default().coloured(&text, 0..text.len(), &marks).into());
                decorated.extend([
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
                    html,
                    Event::End(TagEnd::CodeBlock),
                ]);
            }
            Event::Start(Tag::Image { dest_url, .. }) if is_elsewhere(&dest_url) => {
                let mut description = String::new();
                for event in events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Image))) {
                    if let Event::Text(text) | Event::Code(text) = event {
                        description.push_str(&text);
                    }
                }
                let description = if description.is_empty() { "image" } else { &description };
                decorated.push(Event::Text(format!("[{description}]").into()));
            }
            Event::TaskListMarker(is_done) => decorated.push(Event::Text(if is_done { "☑ " } else { "☐ " }.into())),
            event => decorated.push(event),
        }
    }
    decorated
}

fn is_elsewhere(target: &str) -> bool {
    target.starts_with("//") || target.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'))
}

/// The address of a link's target inside the project, whose root a leading slash means. `None` for another host.
fn resolve(target: &str, document: &str, url_of: impl Fn(&str) -> Url) -> Option<String> {
    if is_elsewhere(target) {
        return None;
    }
    let (target, fragment) = target.split_once('#').unwrap_or((target, ""));
    let target = percent_decode_str(target.split('?').next().unwrap_or("")).decode_utf8_lossy();
    let fragment = percent_decode_str(fragment).decode_utf8_lossy();
    if target.is_empty() {
        return Some(format!("#{ID_PREFIX}{fragment}"));
    }
    let mut names: Vec<&str> = document.split('/').skip(1).collect();
    names.truncate(if target.starts_with('/') { 1 } else { names.len().saturating_sub(1) });
    for name in target.split('/') {
        match name {
            ".." if names.len() > 1 => drop(names.pop()),
            "" | "." | ".." => {}
            name => names.push(name),
        }
    }
    let url = url_of(&format!("/{}", names.join("/")));
    let is_lines = fragment.starts_with('L') && fragment[1..].starts_with(|c: char| c.is_ascii_digit());
    Some(
        match &*fragment {
            "" => url,
            lines if is_lines => url.source().fragment(lines.replace('L', "")),
            heading => url.fragment(format!("{ID_PREFIX}{heading}")),
        }
        .to_string(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str) -> String {
        markdown(text, "/demo/docs/guide.md", &Urls::new("/code".into()), None).unwrap()
    }

    #[test]
    fn links_lead_into_the_project() {
        for (text, attribute) in [
            ("[a](../src/a%20b.c#L3-L5)", r#"href="/code/xref/demo/src/a%20b.c#3-5""#),
            ("[a](/README.md#set-up)", r#"href="/code/xref/demo/README.md#md-set-up""#),
            ("[a](../../../other/x)", r#"href="/code/xref/demo/other/x""#),
            ("[a](#usage)", r##"href="#md-usage""##),
            ("[a](https://example.org/x)", r#"href="https://example.org/x""#),
            ("<img src='logo.png'>", r#"src="/code/image/demo/docs/logo.png""#),
            ("# Set `up`!\n# Set up", r#"id="md-set-up-1""#),
        ] {
            assert!(render(text).contains(attribute), "{text} gave {}", render(text));
        }
    }

    #[test]
    fn endless_nesting_is_given_up() {
        assert_eq!(markdown(&"<div>".repeat(400_000), "/demo/a.md", &Urls::new("".into()), None), None);
    }

    #[test]
    fn nothing_runs_or_loads() {
        let html = render(
            "<script>a()</script><b onclick='a()' style='top:0' id=query>x</b>\n\n\
             [a](javascript:a()) ![badge](https://example.org/b.svg) <img src='//example.org/c.png'>",
        );
        for forbidden in ["script", "onclick", "style", "example.org", "id=\"query\""] {
            assert!(!html.contains(forbidden), "{html}");
        }
        assert!(html.contains("[badge]"));
    }
}
