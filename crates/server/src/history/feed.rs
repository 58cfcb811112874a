//! `/rss`: the latest commits of a file or of some directories.

use std::collections::HashSet;

use askama::Template;
use axum::response::Response;

use super::{Place, moment, signature};
use crate::{Error, Reader, Result, respond};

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

struct Item {
    id: String,
    time: i64,
    title: String,
    link: String,
    description: String,
    date: String,
    author: String,
}

pub(super) fn rss(reader: &Reader) -> Result<Response> {
    if let crate::tree::Entry::Directory(directory) = reader.locate(&reader.path)?
        && directory.path != reader.path
    {
        return Ok(respond::redirect(reader.urls.to("/rss", &directory.path).params(reader.params.iter())));
    }
    let paths: Vec<&str> = [reader.path.as_str()].into_iter().chain(reader.params.all("also")).collect();
    if paths.len() > MOST_PATHS {
        return Err(Error::bad_request(format!("A feed covers at most {MOST_PATHS} paths.")));
    }
    let mut all = Vec::new();
    for path in paths {
        all.extend(items(reader, path)?);
    }
    let mut seen = HashSet::new();
    all.retain(|item| seen.insert(item.id.clone()));
    all.sort_by_key(|item| std::cmp::Reverse(item.time));
    all.truncate(ITEMS);
    let link = format!("{}{}", reader.origin(), reader.urls.to("/history", &reader.path));
    let xml = Feed { path: &reader.path, link, items: all }.render()?;
    // XML has no way to write these, and one of them would cost the reader the whole feed.
    let is_forbidden =
        |c: char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    Ok(respond::bytes("text/xml; charset=utf-8", xml.replace(is_forbidden, "\u{fffd}")))
}

fn items(reader: &Reader, path: &str) -> Result<Vec<Item>> {
    let is_directory = matches!(reader.locate(path)?, crate::tree::Entry::Directory(_));
    let place = Place::of(reader, path)?;
    let path = if is_directory { place.directory() } else { place.full(&place.path) };
    let commits = place.log(&place.tip, is_directory, 0, ITEMS)?;
    let items = commits.iter().zip(place.changed_paths(&commits)?).map(|(commit, mut files)| {
        if files.len() > MOST_FILES_LISTED {
            let unlisted = files.drain(MOST_FILES_LISTED..).count();
            files.push(format!("and {unlisted} more"));
        }
        // Feed readers take a description for HTML.
        let mut description = String::new();
        crate::render::escape(&mut description, &format!("{}\n\nList of files:\n{}", commit.message, files.join("\n")));
        Item {
            id: commit.id.to_string(),
            time: commit.committer.time,
            title: format!("{} - {}", commit.id.short(), commit.summary()),
            link: format!("{}{}", reader.origin(), reader.urls.to("/history", &path).fragment(commit.id.short())),
            description: description.replace('\n', "<br/>\n"),
            date: moment(commit.author.time, "%a, %d %b %Y %H:%M:%S +0000"),
            author: signature(&commit.author),
        }
    });
    Ok(items.collect())
}
