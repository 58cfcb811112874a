//! The address of a page in the one spelling that a pin keeps, so that the same page gives the same link.

use std::fmt::{self, Display};
use std::ops::{Range, RangeInclusive};

use percent_encoding::percent_decode_str;

use crate::pages::search;
use crate::params::Params;
use crate::urls::{Url, Urls};
use crate::{Error, Reader, Result, format, tree};

/// How a route is pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Home,
    /// A file or a directory.
    Path,
    Search,
    /// The matching lines of one file.
    More,
    References,
    /// Any other page about the symbol or file that `path=` names.
    Symbol,
}

const ROUTES: [(&str, Kind); 12] = [
    ("/", Kind::Home),
    ("/xref", Kind::Path),
    ("/raw", Kind::Path),
    ("/download", Kind::Path),
    ("/search", Kind::Search),
    ("/s", Kind::Search),
    ("/more", Kind::More),
    ("/references", Kind::References),
    ("/callers", Kind::Symbol),
    ("/callees", Kind::Symbol),
    ("/hierarchy", Kind::Symbol),
    ("/includers", Kind::Symbol),
];
const GIT_ROUTES: [&str; 4] = ["/history", "/diff", "/commit", "/rss"];
const SYMBOL_PARAMS: &[&str] = &["path", "line", "column", "name", "signature", "overloads", "group", "context", "rev"];

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub(super) kind: Kind,
    route: &'static str,
    /// What follows the route, decoded.
    pub(super) path: String,
    /// Only those that choose what is shown: no page number, no view.
    params: Vec<(&'static str, String)>,
    pub(super) fragment: String,
}

/// A URL as someone gave it: without its origin and base path, and still encoded.
pub(super) fn within_site<'a>(url: &'a str, base_path: &str) -> &'a str {
    let url = url.trim();
    let after_scheme = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
    let url = after_scheme.map_or(url, |rest| rest.find(['/', '?', '#']).map_or("", |end| &rest[end..]));
    let is_whole_name = |rest: &&str| rest.is_empty() || rest.starts_with(['/', '#']);
    url.strip_prefix(base_path).filter(is_whole_name).unwrap_or(url)
}

/// The decoded path, the parameters and the decoded fragment.
pub(super) fn split(url: &str) -> (String, Params, String) {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut tidy = tree::normal(&decode(path));
    if path.ends_with('/') || tidy.is_empty() {
        tidy.push('/');
    }
    (tidy, Params::parse(query), decode(fragment))
}

/// The address to offer a permalink to, if this page can have one.
pub(crate) fn pinnable(reader: &Reader) -> Option<String> {
    let url = reader.url().param("at", reader.view.id()).to_string();
    Address::parse(within_site(&url, &reader.app.base_path)).is_ok().then_some(url)
}

impl Address {
    /// `url` has no origin and no base path.
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (whole, params, fragment) = split(url);
        let (first, path) = whole.split_at(whole[1..].find('/').map_or(whole.len(), |slash| slash + 1));
        let commit = params.commit();
        if GIT_ROUTES.contains(&first) || (commit.is_some() && (first != "/xref" || path.ends_with('/'))) {
            return Err(Error::bad_request(
                "This page is read from the git repository, which a permalink cannot keep. Its own address lasts for \
                 as long as the repository has the commit. To pin a branch or tag, index it with --ref.",
            ));
        }
        let takes_path = |kind| matches!(kind, Kind::Path | Kind::More);
        let found = ROUTES.into_iter().find(|&(route, kind)| route == first && (takes_path(kind) || path.len() <= 1));
        let (route, kind) = found.ok_or_else(|| {
            Error::bad_request(format!(
                "{whole} cannot be pinned. A file, a directory, a search or a symbol's page can."
            ))
        })?;
        let named = |names: &[&'static str]| {
            names.iter().filter_map(|&name| Some((name, params.get(name)?.to_owned()))).collect::<Vec<_>>()
        };
        let mut kept = match kind {
            Kind::Home => named(&["rev"]),
            Kind::Path => named(&["source", "part", "rev"]),
            Kind::Search | Kind::More => {
                let groups = params.all("group").map(|group| ("group", group.to_owned())).collect();
                [search::request(&params).pairs(), groups, named(&["sort", "context"])].concat()
            }
            Kind::References | Kind::Symbol => named(SYMBOL_PARAMS),
        };
        kept.retain(|(name, value)| !matches!((*name, value.as_str()), ("sort", "relevancy") | ("context", "0")));
        kept.extend(commit.map(|commit| ("r", commit.to_owned())));
        let mut address = Self {
            kind,
            route: if kind == Kind::Search { "/search" } else { route },
            path: if takes_path(kind) { path.to_owned() } else { String::new() },
            params: kept,
            fragment: String::new(),
        };
        if route == "/xref" {
            // OpenGrok's links can carry the fragment as a parameter.
            address.fragment =
                if fragment.is_empty() { params.get("h").unwrap_or_default().to_owned() } else { fragment };
            if let Some(lines) = address.lines() {
                address.set_lines(lines);
            }
        }
        Ok(address)
    }

    /// A parameter's first value, or an empty one.
    pub(super) fn get(&self, name: &str) -> &str {
        self.params.iter().find(|pair| pair.0 == name).map_or("", |pair| &pair.1)
    }

    /// Replaces a parameter. An empty value removes it.
    pub(super) fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.params.retain(|pair| pair.0 != name);
        self.params.extend(Some((name, value.to_string())).filter(|pair| !pair.1.is_empty()));
        self
    }

    /// The file or directory that the page is about, or an empty path.
    pub(super) fn subject(&self) -> &str {
        if matches!(self.kind, Kind::References | Kind::Symbol) { self.get("path") } else { &self.path }
    }

    pub(super) fn about(self, path: &str) -> Self {
        match self.kind {
            Kind::References | Kind::Symbol => self.with("path", path),
            _ => Self { path: path.to_owned(), ..self },
        }
    }

    /// The projects that it names.
    pub(super) fn projects(&self) -> impl Iterator<Item = &str> {
        let chosen = self.params.iter().filter(|pair| pair.0 == "project").map(|pair| pair.1.as_str());
        let names = [self.subject(), self.get("dir")].map(tree::project).into_iter().chain(chosen);
        names.filter(|name| !name.is_empty())
    }

    /// Gives each project that a search names the name that `rename` has for it.
    pub(super) fn rename_projects(&mut self, rename: impl Fn(&str) -> Result<String>) -> Result<()> {
        for (_, value) in self.params.iter_mut().filter(|pair| matches!(pair.0, "project" | "dir")) {
            let old = tree::project(value).to_owned();
            *value = value.replacen(&old, &rename(&old)?, 1);
        }
        Ok(())
    }

    /// The lines that the fragment names: `12`, `12-20`, or as code hosts write it `L12-L20`.
    pub(super) fn lines(&self) -> Option<RangeInclusive<u32>> {
        let number = |text: &str| text.strip_prefix('L').unwrap_or(text).parse::<u32>().ok();
        let (from, to) = self.fragment.split_once('-').unwrap_or((&self.fragment, &self.fragment));
        let (from, to) = (number(from)?, number(to)?);
        Some(from.min(to)..=from.max(to))
    }

    /// The same lines, counted from 0.
    pub(super) fn range(&self) -> Option<Range<usize>> {
        self.lines().map(|lines| (*lines.start() as usize).saturating_sub(1)..*lines.end() as usize)
    }

    /// Holds its lines to a file that has `count`.
    pub(super) fn fit_lines(&mut self, count: u32) -> Result<()> {
        let Some((from, to)) = self.lines().map(RangeInclusive::into_inner) else { return Ok(()) };
        if !(1..=count).contains(&from) {
            let count = format::count(count, "line");
            return Err(Error::bad_request(format!("There is no line {from} in {}, which has {count}.", self.path)));
        }
        self.set_lines(from..=to.min(count));
        Ok(())
    }

    /// Replaces the fragment of a file's page, if one is given.
    pub(super) fn at_lines(self, fragment: Option<&str>) -> Self {
        match fragment.filter(|_| self.kind == Kind::Path) {
            Some(fragment) => Self { fragment: fragment.to_owned(), ..self },
            None => self,
        }
    }

    pub(super) fn set_lines(&mut self, lines: RangeInclusive<u32>) {
        let (from, to) = lines.into_inner();
        self.fragment = if from == to { from.to_string() } else { format!("{from}-{to}") };
        self.params.retain(|pair| pair.0 != "part");
    }

    pub(super) fn url(&self, urls: &Urls) -> Url {
        let url = urls.to(self.route, &self.path).params(self.params.iter().map(|(name, value)| (*name, value)));
        self.lines().into_iter().fold(url, |url, lines| url.line(*lines.start())).fragment(&self.fragment)
    }

    /// What `asker` would read here, in the view `at` or else in the live one.
    pub(super) fn open(&self, asker: &Reader, at: Option<&str>) -> Result<Reader> {
        let url = self.url(&Urls::new("".into(), &Params::default())).params(at.map(|at| ("at", at))).fragment("");
        let mut reader = asker.turned_to(&url.to_string())?;
        reader.path.clone_from(&self.path);
        Ok(reader)
    }
}

impl Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.url(&Urls::new("".into(), &Params::default())).fmt(formatter)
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
            ("http://host/source", "/"),
        ] {
            let spelling = |url| Address::parse(within_site(url, "/source")).unwrap().to_string();
            assert_eq!([spelling(typed), spelling(kept)], [kept, kept]);
        }
    }

    #[test]
    fn what_cannot_be_kept_is_refused() {
        for url in
            ["/history/p/a.c", "/xref/p/?r=abc", "/raw/p/a.c?r=abc", "/help", "/search/x", "/api/v1/search?full=a", "é"]
        {
            assert!(Address::parse(url).is_err(), "{url}");
        }
    }
}
