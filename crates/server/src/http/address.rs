//! Turns an address into a question, and a question into the one spelling of its address.
//!
//! Pins store that spelling, so every later release must parse what this one prints.

use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;
use refscope_browse::{
    Destination, Error, LogNarrowing, Narrowing, Question, Result, SearchFor, SymbolAt, Topic, paths,
};
use refscope_search::{Request, Sort};

use super::params::COMMITS_PER_PAGE;
use super::{Params, Url, Urls};

/// A URL as someone gave it: without its origin and base path, and still encoded.
pub(crate) fn within_site<'a>(url: &'a str, base_path: &str) -> &'a str {
    let url = url.trim();
    let after_scheme = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
    let url = after_scheme.map_or(url, |rest| rest.find(['/', '?', '#']).map_or("", |end| &rest[end..]));
    let is_whole_name = |rest: &&str| rest.is_empty() || rest.starts_with(['/', '#']);
    url.strip_prefix(base_path).filter(is_whole_name).unwrap_or(url)
}

/// The decoded path, the parameters and the decoded fragment.
pub(crate) fn split(url: &str) -> (String, Params, String) {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut tidy = paths::normal(&decode(path));
    if path.ends_with('/') || tidy.is_empty() {
        tidy.push('/');
    }
    (tidy, Params::parse(query), decode(fragment))
}

/// The question that an address asks. `url` has no origin and no base path. A page that cannot be pinned is refused.
pub(crate) fn parse(url: &str) -> Result<Question> {
    let (whole, params, fragment) = split(url);
    let (route, path) = whole.split_at(whole[1..].find('/').map_or(whole.len(), |slash| slash + 1));
    let commit = params.commit().map(str::to_owned);
    let keeps_commit = matches!(route, "/history" | "/commit") || (route == "/xref" && !path.ends_with('/'));
    if commit.is_some() && !keeps_commit {
        return Err(Error::invalid(
            "This page is read from the git repository, which a permalink cannot keep. Its own address lasts for as \
             long as the repository has the commit. To pin a branch or tag, index it with --ref.",
        ));
    }
    let (topic, options): (_, &[_]) = match (route, path) {
        ("/", _) => (Topic::Home, &[]),
        ("/xref" | "/raw" | "/download", _) => {
            (Topic::Path { path: path.into(), commit, lines: None }, &["source", "part"])
        }
        ("/more", _) => (Topic::MatchingLines(path.into(), params.search()), &["context"]),
        ("/search" | "/s", "" | "/") => (Topic::Search(params.search()), &["context"]),
        ("/references", "" | "/") => (Topic::References(params.symbol()?, params.narrowing()?), &["context"]),
        ("/callers" | "/callees", "" | "/") => (Topic::Relatives(params.symbol()?, params.file_narrowing()?), &[]),
        ("/hierarchy", "" | "/") => (Topic::Relatives(params.symbol()?, Narrowing::default()), &[]),
        ("/members", "" | "/") => (Topic::Relatives(params.symbol()?, Narrowing::default()), &["words"]),
        ("/paths", "" | "/") => (Topic::Relatives(params.symbol()?, Narrowing::default()), &["to", "reverse"]),
        ("/history", _) => {
            let (skip, count) = params.log_page();
            let path = if path.is_empty() { params.get("path").unwrap_or_default() } else { path };
            (Topic::Log { path: path.into(), commit, narrowing: params.log_narrowing()?, skip, count }, &[])
        }
        ("/commit", _) => (Topic::Commit { path: path.into(), commit }, &["format"]),
        ("/diff", _) => (Topic::Diff(path.into(), params.versions()?), &["format", "full"]),
        ("/locate", "" | "/") => (Topic::Paste(params.required("text")?.into()), &[]),
        ("/includers", "" | "/") => (Topic::Includers(params.required("path")?.into()), &[]),
        _ => {
            return Err(Error::invalid(format!(
                "{whole} cannot be pinned. A file, a directory, a search, a symbol's page or history can."
            )));
        }
    };
    let (mut question, context) = (Question::new(topic, params.get("rev").unwrap_or_default()), params.context()?);
    let options = options.iter().filter(|&&name| match name {
        "context" => context > 0,
        // A patch is git's own output, so its pin shows the page.
        "format" => !matches!(params.get(name), Some("t" | "text")),
        _ => true,
    });
    question.presentation.options = options.filter_map(|&name| Some((name, params.get(name)?.to_owned()))).collect();
    question.presentation.page =
        ["/raw", "/download", "/callees", "/hierarchy", "/members", "/paths"].into_iter().find(|&page| page == route);
    if route == "/xref" {
        // OpenGrok's links can carry the fragment as a parameter.
        select(&mut question, if fragment.is_empty() { params.get("h").unwrap_or_default() } else { &fragment });
    }
    Ok(question)
}

/// The lines that a fragment names: `12`, `12-20`, or as code hosts write it `L12-L20`.
pub(crate) fn lines_in(fragment: &str) -> Option<RangeInclusive<u32>> {
    let number = |text: &str| text.strip_prefix('L').unwrap_or(text).parse::<u32>().ok();
    let (from, to) = fragment.split_once('-').unwrap_or((fragment, fragment));
    let (from, to) = (number(from)?, number(to)?);
    Some(from.min(to)..=from.max(to))
}

/// Makes a question about a file select the lines or the name that `fragment` gives.
pub(crate) fn select(question: &mut Question, fragment: &str) {
    if let Topic::Path { lines, .. } = &mut question.topic {
        *lines = lines_in(fragment);
        question.presentation.anchor = if lines.is_some() { "" } else { fragment }.to_owned();
    }
}

/// What a question selects in its file, or nothing.
pub(crate) fn fragment(question: &Question) -> String {
    match &question.topic {
        Topic::Path { lines: Some(lines), .. } if lines.start() == lines.end() => lines.start().to_string(),
        Topic::Path { lines: Some(lines), .. } => format!("{}-{}", lines.start(), lines.end()),
        _ => question.presentation.anchor.clone(),
    }
}

/// The address of a question, with no base path and no state.
pub(crate) fn print(question: &Question) -> String {
    Urls::new("".into()).asking(question).to_string()
}

/// The address of a file's page, to put after that of the home page. `revision` may be empty.
pub fn source_address(path: &str, lines: Option<RangeInclusive<u32>>, revision: &str) -> String {
    print(&Question::new(Topic::Path { path: path.to_owned(), commit: None, lines }, revision))
}

impl Urls {
    /// The address of a question. The order of its parameters is fixed, since a pin's id depends on it.
    pub(crate) fn asking(&self, question: &Question) -> Url {
        let page = |usual| question.presentation.page.unwrap_or(usual);
        let options = || question.presentation.options.iter().map(|(name, value)| (*name, value));
        let revision = Some(("rev", &question.revision)).filter(|pair| !pair.1.is_empty());
        let searching = |url: Url, search: &SearchFor| {
            let url = url.params(Request { rev: question.revision.clone(), ..search.request.clone() }.pairs());
            let sort = (search.sort != Sort::default()).then(|| ("sort", search.sort.name()));
            url.params(search.groups.iter().map(|group| ("group", group))).params(sort).params(options())
        };
        let at_commit =
            |route, path, commit: &Option<String>| self.to(route, path).params(commit.iter().map(|id| ("r", id)));
        match &question.topic {
            Topic::Path { path, commit, lines } => {
                // The lines decide which part of a very long file is shown.
                let options = options().filter(|option| option.0 != "part" || lines.is_none());
                let url = self
                    .to(page("/xref"), path)
                    .params(options)
                    .params(revision)
                    .params(commit.iter().map(|commit| ("r", commit)));
                lines.iter().fold(url, |url, lines| url.line(*lines.start())).fragment(fragment(question))
            }
            Topic::Search(search) => searching(self.route("/search"), search),
            Topic::MatchingLines(path, search) => searching(self.to("/more", path), search),
            Topic::References(symbol, narrowing) => {
                self.about("/references", symbol).narrowed(narrowing).params(options()).params(revision)
            }
            Topic::Relatives(symbol, narrowing) => {
                self.about(page("/callers"), symbol).narrowed(narrowing).params(options()).params(revision)
            }
            Topic::Log { path, commit, narrowing, skip, count } => {
                let paging =
                    [("start", skip, 0), ("n", count, COMMITS_PER_PAGE)].into_iter().filter(|own| *own.1 != own.2);
                at_commit("/history", path, commit)
                    .log_narrowed(narrowing)
                    .params(paging.map(|(name, value, _)| (name, value)))
                    .params(revision)
            }
            Topic::Commit { path, commit } => at_commit("/commit", path, commit).params(options()).params(revision),
            Topic::Diff(path, versions) => {
                self.to("/diff", path).params(["r1", "r2"].into_iter().zip(versions)).params(options()).params(revision)
            }
            Topic::Paste(text) => self.route("/locate").param("text", text).params(revision),
            Topic::Includers(path) => self.route("/includers").param("path", path).params(revision),
            Topic::Status => self.route("/status"),
            _ => self.route("/").params(revision),
        }
    }

    /// The page of a place that a paste has led to.
    pub(crate) fn destination(&self, place: &Destination) -> Url {
        self.asking(&Question::new(place.topic(), ""))
    }

    /// A page about a symbol.
    pub(crate) fn about(&self, route: &str, symbol: &SymbolAt) -> Url {
        let url = self.route(route).param("path", symbol.path());
        match symbol {
            SymbolAt::Position { line, column, with_overloads, .. } => {
                url.param("line", line).param("column", column).params(with_overloads.then_some(("overloads", "all")))
            }
            SymbolAt::Name { name, signature, .. } => {
                url.param("name", name).params(signature.iter().map(|text| ("signature", text)))
            }
            _ => url,
        }
    }
}

impl Url {
    /// Keeps a log to some of its commits.
    pub(crate) fn log_narrowed(self, narrowing: &LogNarrowing) -> Self {
        let lines = narrowing.lines.iter().map(|lines| ("lines", format!("{}-{}", lines.start(), lines.end())));
        let texts = [("changed", &narrowing.changed), ("author", &narrowing.author), ("since", &narrowing.since)];
        self.params(lines).params(texts.into_iter().filter(|pair| !pair.1.is_empty()))
    }

    /// Keeps a list to some of its rows.
    pub(crate) fn narrowed(self, narrowing: &Narrowing) -> Self {
        let pairs = [
            ("group", narrowing.group.map_or("", |group| group.name())),
            ("dir", &narrowing.directory),
            ("filter", &narrowing.filter),
            ("tests", if narrowing.hides_tests { "hide" } else { "" }),
        ];
        self.params(pairs.into_iter().filter(|pair| !pair.1.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_page_has_one_spelling() {
        for (typed, kept) in [
            ("https://code.example.org/source/s?xrd=1&symbol=CI&start=25&at=abc&defs=", "/search?refs=CI"),
            ("/search?sort=relevancy&project=a&refs=CI#top", "/search?refs=CI&project=a"),
            (" /source//xref/p/a b.c?fi=x&a=true#L20-L12\n", "/xref/p/a%20b.c#12-20"),
            ("/xref/p/a%20b.c?h=7&rev=v1&r=unknown", "/xref/p/a%20b.c?rev=v1#7"),
            ("/xref/p/big.c?part=2#200001", "/xref/p/big.c?part=2#200001"),
            ("/xref/source/a.c#operator%3C", "/xref/source/a.c#operator%3C"),
            ("/source/more/p/a.c?context=3&q=x", "/more/p/a.c?full=x&context=3"),
            ("/callees?rev=v1&column=2&line=1&path=/p/a.c", "/callees?path=/p/a.c&line=1&column=2&rev=v1"),
            (
                "/references?context=1&group=calls&name=A::f&path=/p/",
                "/references?path=/p/&name=A::f&group=calls&context=1",
            ),
            (
                "/callers?tests=hide&filter=-a&dir=/p/b/&name=f&path=/p/",
                "/callers?path=/p/&name=f&dir=/p/b/&filter=-a&tests=hide",
            ),
            ("/paths?to=g&name=f&path=/p/&dir=/p/b/", "/paths?path=/p/&name=f&to=g"),
            ("/history/p/a.c?n=25&start=50&r1=2&r=abc", "/history/p/a.c?r=abc&start=50"),
            (
                "/history?since=2020&lines=L9&changed=a%20&path=/p/a.c",
                "/history/p/a.c?lines=9-9&changed=a%20&since=2020",
            ),
            ("/commit/p/?format=text&r=abc", "/commit/p/?r=abc"),
            ("/diff/p/a.c?full=1&r2=def&r1=abc", "/diff/p/a.c?r1=abc&r2=def&full=1"),
            ("/locate?xrd=1&text=a.c:1%0Ab.c:2", "/locate?text=a.c:1%0Ab.c:2"),
            ("http://host/source", "/"),
        ] {
            let spelling = |url| print(&parse(within_site(url, "/source")).unwrap());
            assert_eq!([spelling(typed), spelling(kept)], [kept, kept]);
        }
    }

    #[test]
    fn what_cannot_be_kept_is_refused() {
        for url in
            ["/rss/p/a.c", "/xref/p/?r=abc", "/raw/p/a.c?r=abc", "/help", "/search/x", "/api/v1/search?full=a", "é"]
        {
            assert!(parse(url).is_err(), "{url}");
        }
    }
}
