//! `/rss`: the latest commits of a file or of some directories.

use std::collections::HashSet;

use askama::Template;
use axum::response::Response;
use refscope_browse::{Node, format};

use crate::http::{Error, HttpRequest, Result, respond};

const ITEMS: usize = 20;
const MOST_PATHS: usize = 20;
const MOST_FILES_LISTED: usize = 200;

#[derive(Template)]
#[template(path = "history/feed.xml")]
struct Feed<'a> {
    path: &'a str,
    link: String,
    items: Vec<Item>,
}

/// Feed readers take an item's description for HTML, so it is escaped twice.
#[derive(Template)]
#[template(path = "history/feed_item.html")]
struct Description<'a> {
    message: &'a str,
    files: Vec<String>,
}

struct Item {
    id: String,
    time: i64,
    title: String,
    link: String,
    description: String,
    date: String,
    author: String,
}

pub(crate) fn rss(request: &HttpRequest) -> Result<Response> {
    if let Node::Directory(directory) = request.visit.locate(&request.path)?
        && directory.path != request.path
    {
        return Ok(respond::redirect(request.urls.to("/rss", &directory.path).params(request.params.iter())));
    }
    let paths: Vec<&str> = [request.path.as_str()].into_iter().chain(request.params.all("also")).collect();
    if paths.len() > MOST_PATHS {
        return Err(Error::bad_request(format!("A feed covers at most {MOST_PATHS} paths.")));
    }
    let mut all = Vec::new();
    for path in paths {
        all.extend(items(request, path)?);
    }
    let mut seen = HashSet::new();
    all.retain(|item| seen.insert(item.id.clone()));
    all.sort_by_key(|item| std::cmp::Reverse(item.time));
    all.truncate(ITEMS);
    let link = format!("{}{}", request.caller.origin, request.urls.to("/history", &request.path));
    let xml = Feed { path: &request.path, link, items: all }.render()?;
    // XML has no way to write these, and one of them would cost the subscriber the whole feed.
    let is_forbidden =
        |c: char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    Ok(respond::bytes("text/xml; charset=utf-8", xml.replace(is_forbidden, "\u{fffd}")))
}

fn items(request: &HttpRequest, path: &str) -> Result<Vec<Item>> {
    let (path, history) = (request.visit.locate(path)?.path().to_owned(), request.visit.history(path)?);
    let commits = history.recent(0, ITEMS)?;
    let items = commits.iter().zip(history.changed_paths(&commits)?).map(|(commit, files)| Item {
        id: commit.id.to_string(),
        time: commit.committer.time,
        title: format!("{} - {}", commit.id.short(), commit.summary()),
        link: format!("{}{}", request.caller.origin, request.urls.to("/history", &path).fragment(commit.id.short())),
        description: Description { message: &commit.message, files }.to_string(),
        date: format::time(commit.author.time, "%a, %d %b %Y %H:%M:%S +0000"),
        author: format::person(&commit.author),
    });
    Ok(items.collect())
}
