//! Matching lines and tables of results, in the markup that OpenGrok's scrapers read.

use std::ops::Range;

use askama::Template;
use indexmap::IndexMap;
use refscope_browse::{MatchingCommit, paths};
use refscope_search::{FileHit, Line, LineKind};
use refscope_syntax::{Mark, clip};

use super::text::Painter;
use crate::http::{HttpRequest, PART_LINES, Result, Url, markup};

/// How many bytes of a line are shown in a table of many files, and on the page of one.
const TABLE_LINE_BYTES: usize = 200;
const FILE_LINE_BYTES: usize = 1000;

#[derive(Template)]
#[template(path = "results/table.html")]
struct ResultTable<'a> {
    request: &'a HttpRequest,
    /// In order of first appearance.
    directories: IndexMap<&'a str, Vec<(&'a FileHit, &'a [MatchingCommit])>>,
    all_lines: Option<&'a dyn Fn(&str) -> Url>,
    painter: Painter,
}

/// A table of files, grouped by directory. `commits` has the matching commits of each hit, or is empty. `all_lines`
/// gives the address of a file's "Lines Matching".
pub(crate) fn results(
    request: &HttpRequest,
    hits: &[FileHit],
    commits: &[Vec<MatchingCommit>],
    all_lines: Option<&dyn Fn(&str) -> Url>,
) -> Result<String> {
    let mut directories: IndexMap<_, Vec<_>> = IndexMap::new();
    for (index, hit) in hits.iter().enumerate() {
        directories
            .entry(paths::parent(&hit.path))
            .or_default()
            .push((hit, commits.get(index).map_or(&[][..], Vec::as_slice)));
    }
    Ok(ResultTable { request, directories, all_lines, painter: Painter::default() }.render()?)
}

/// The same table, for hits that hold all their lines.
pub(crate) fn table(request: &HttpRequest, hits: &[FileHit]) -> Result<String> {
    results(request, hits, &[], None)
}

pub(crate) fn lines_of_file(request: &HttpRequest, hit: &FileHit) -> Result<String> {
    Ok(MatchingLines::new(request, hit, FILE_LINE_BYTES, &Painter::default()).render()?)
}

impl ResultTable<'_> {
    fn lines<'a>(&'a self, hit: &'a FileHit) -> MatchingLines<'a> {
        MatchingLines::new(self.request, hit, TABLE_LINE_BYTES, &self.painter)
    }

    fn all_lines_url(&self, hit: &FileHit) -> Option<Url> {
        self.all_lines.filter(|_| !hit.lines.is_empty()).map(|url_of| url_of(&hit.path))
    }

    fn excerpt(&self, commit: &MatchingCommit) -> Vec<(bool, String)> {
        painted(&self.painter, &commit.excerpt, 0..commit.excerpt.len(), &commit.matches, &[])
    }

    fn diff_url(&self, MatchingCommit { id, parent, mount, path, old_path, .. }: &MatchingCommit) -> Option<Url> {
        let url = self.request.urls.to("/diff", &format!("{mount}{path}"));
        Some(
            url.param("r1", format!("{mount}{old_path}@{}", parent.as_ref()?))
                .param("r2", format!("{mount}{path}@{id}")),
        )
    }
}

#[derive(Template)]
#[template(path = "results/lines.html")]
struct MatchingLines<'a> {
    file: Url,
    /// The same, escaped once for all the lines.
    href: String,
    lines: &'a [Line],
    has_context: bool,
    longest: usize,
    painter: &'a Painter,
}

impl<'a> MatchingLines<'a> {
    fn new(request: &HttpRequest, hit: &'a FileHit, longest: usize, painter: &'a Painter) -> Self {
        let (file, has_context) =
            (request.urls.xref(&hit.path).source(), hit.lines.iter().any(|line| line.kind == LineKind::Context));
        Self { href: file.html(), file, lines: &hit.lines, has_context, longest, painter }
    }

    fn href(&self, line: &u32) -> String {
        if *line <= PART_LINES { format!("{}#{line}", self.href) } else { self.file.clone().line(*line).html() }
    }

    /// The pieces of a line as HTML, each with whether it is a match.
    fn pieces(&self, line: &Line) -> Vec<(bool, String)> {
        let shown = clip(&line.text, line.matches.first().cloned().unwrap_or_default(), self.longest);
        let [before, after] = shown.ellipses().map(|ellipsis| (false, ellipsis.to_owned()));
        [before]
            .into_iter()
            .chain(painted(self.painter, &line.text, shown.range, &line.matches, &line.marks))
            .chain([after])
            .collect()
    }
}

/// A match has no colours, since scrapers take all of its markup for the matched text.
fn painted(
    painter: &Painter,
    text: &str,
    range: Range<usize>,
    matches: &[Range<usize>],
    marks: &[Mark],
) -> Vec<(bool, String)> {
    let piece = |(is_match, range)| (is_match, painter.coloured(text, range, if is_match { &[] } else { marks }));
    markup::split_at_matches(range, matches).into_iter().map(piece).collect()
}

/// The links beside a name in a list.
#[derive(Template)]
#[template(path = "results/shortcuts.html")]
pub(crate) struct Shortcuts {
    links: Vec<(&'static str, Url)>,
}

impl Shortcuts {
    pub(crate) fn new(request: &HttpRequest, path: &str) -> Self {
        let (is_file, has_history) = (!path.ends_with('/'), request.visit.has_history(paths::parent(path)));
        let links = [
            has_history.then(|| ("History", request.urls.to("/history", path))),
            (has_history && is_file).then(|| ("Annotate", request.urls.xref(path).param("a", true))),
            is_file.then(|| ("Download", request.urls.to("/download", path))),
        ];
        Self { links: links.into_iter().flatten().collect() }
    }
}
