//! A query string, read as OpenGrok reads it: names repeat, and an empty value counts as absent.

use std::ops::Range;
use std::str::FromStr;

use refscope_browse::{Error, History, LogNarrowing, Narrowing, Result, SearchFor, SymbolAt};
use refscope_search::{Format, Request, Sort};

/// The most lines of context on each side of a match.
const MOST_CONTEXT: u32 = 20;
pub(super) const COMMITS_PER_PAGE: usize = 25;
const REFERENCES_PER_PAGE: usize = 200;
const MOST_REFERENCES_PER_PAGE: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Params(Vec<(String, String)>);

impl Params {
    pub(crate) fn parse(query: &str) -> Self {
        Self(
            form_urlencoded::parse(query.as_bytes())
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(super) fn without(&self, name: &str) -> Self {
        Self(self.0.iter().filter(|pair| pair.0 != name).cloned().collect())
    }

    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |pair| pair.0 == name).map(|pair| pair.1)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// Whether a switch is on. A ticked box sends `on`.
    pub(crate) fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| ["true", "1", "on", "yes"].iter().any(|on| value.eq_ignore_ascii_case(on)))
    }

    /// A whole number, or a refusal that names the parameter.
    pub(crate) fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let refusal = |value| Error::invalid(format!("`{name}` must be a whole number from 0 up, not `{value}`."));
        self.get(name).map(|value| value.trim().parse().map_err(|_| refusal(value))).transpose()
    }

    /// The revision that `r=` names. OpenGrok writes `unknown` for the current file.
    pub(crate) fn commit(&self) -> Option<&str> {
        self.get("r").filter(|&revision| revision != "unknown")
    }

    /// The value, or a refusal that names the parameter.
    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Error::invalid(format!("The parameter `{name}` is missing.")))
    }

    /// The search that the fields of the form ask for.
    pub(crate) fn search(&self) -> SearchFor {
        let mut search = SearchFor::from(Request::default());
        for (name, value) in self.iter() {
            search.request.set(name, value);
        }
        search.sort = self.get("sort").and_then(Sort::from_name).unwrap_or_default();
        if self.flag("searchall") {
            search.request.projects.clear();
        } else {
            search.groups = self.all("group").flat_map(|names| names.split(',')).map(str::to_owned).collect();
        }
        search
    }

    pub(crate) fn context(&self) -> Result<u32> {
        match self.number("context")?.unwrap_or(0) {
            lines @ ..=MOST_CONTEXT => Ok(lines),
            _ => Err(Error::invalid(format!("A result shows at most {MOST_CONTEXT} lines of context."))),
        }
    }

    /// The revision that a pinned list is compared with. `~` stands for the default, since no branch can have that name.
    pub(crate) fn compared_revision(&self) -> Option<&str> {
        self.get("with").map(|name| if name == "~" { "" } else { name })
    }

    pub(crate) fn export_format(&self) -> Result<Format> {
        let name = self.required("format")?;
        Format::from_name(name)
            .ok_or_else(|| Error::invalid(format!("There is no format `{name}`; try `json`, `csv` or `text`.")))
    }

    pub(crate) fn line_and_column(&self) -> Result<(u32, u32)> {
        let place = self.number("line")?.zip(self.number("column")?).filter(|&(line, column)| line > 0 && column > 0);
        place.ok_or_else(|| Error::invalid("Give `line` and `column`, which both count from 1."))
    }

    /// The symbol that `path` names, with either `name` or a line and a column.
    pub(crate) fn symbol(&self) -> Result<SymbolAt> {
        let path = self.required("path")?.to_owned();
        if let Some(name) = self.get("name") {
            return Ok(SymbolAt::Name {
                path,
                name: name.to_owned(),
                signature: self.get("signature").map(str::to_owned),
            });
        }
        let (line, column) = self.line_and_column()?;
        match self.get("overloads") {
            overloads @ (None | Some("all")) => {
                Ok(SymbolAt::Position { path, line, column, with_overloads: overloads.is_some() })
            }
            Some(other) => Err(Error::invalid(format!("`overloads` can only be `all`, not `{other}`."))),
        }
    }

    /// The files that a list of callers or references keeps to.
    pub(crate) fn file_narrowing(&self) -> Result<Narrowing> {
        let mut narrowing = Narrowing::default();
        narrowing.directory = self.get("dir").unwrap_or_default().to_owned();
        narrowing.filter = self.get("filter").unwrap_or_default().trim().to_owned();
        narrowing.hides_tests = match self.get("tests") {
            None | Some("show") => false,
            Some("hide") => true,
            Some(other) => return Err(Error::invalid(format!("`tests` is `show` or `hide`, not `{other}`."))),
        };
        Ok(narrowing)
    }

    /// The files and the group that a list of references keeps to.
    pub(crate) fn narrowing(&self) -> Result<Narrowing> {
        self.file_narrowing()?.in_group(self.get("group"))
    }

    /// The page of a log that `start` and `n` ask for: how many commits come before it, and its size. As in OpenGrok, a
    /// value that is no number means the default.
    pub(crate) fn log_page(&self) -> (usize, usize) {
        let number = |name| self.number::<usize>(name).ok().flatten();
        let count = number("n").filter(|&count| count > 0).unwrap_or(COMMITS_PER_PAGE);
        (number("start").unwrap_or(0), count.min(History::MOST_COMMITS))
    }

    /// The commits that a log keeps to.
    pub(crate) fn log_narrowing(&self) -> Result<LogNarrowing> {
        let text = |name| self.get(name).unwrap_or_default();
        let refusal = |typed| Error::invalid(format!("`lines` is a line or a range such as 12-20, not `{typed}`."));
        let lines = |typed: &str| super::address::lines_in(&typed.replace(' ', "").replace([',', ':', '–'], "-"));
        let mut narrowing = LogNarrowing::default();
        narrowing.lines = self.get("lines").map(|typed| lines(typed).ok_or_else(|| refusal(typed))).transpose()?;
        narrowing.changed = text("changed").to_owned();
        [narrowing.author, narrowing.since] = ["author", "since"].map(|name| text(name).trim().to_owned());
        Ok(narrowing)
    }

    /// The two versions of a file that `r1` and `r2` name.
    pub(crate) fn versions(&self) -> Result<[String; 2]> {
        Ok([self.required("r1")?.to_owned(), self.required("r2")?.to_owned()])
    }

    /// The rows of a list of references that `start` and `n` ask for.
    pub(crate) fn reference_page(&self) -> Result<Range<usize>> {
        let (start, count) =
            (self.number::<usize>("start")?.unwrap_or(0), self.number("n")?.unwrap_or(REFERENCES_PER_PAGE));
        if !(1..=MOST_REFERENCES_PER_PAGE).contains(&count) {
            return Err(Error::invalid(format!(
                "`n` must be from 1 to {MOST_REFERENCES_PER_PAGE}; an export has every row."
            )));
        }
        Ok(start..start.saturating_add(count))
    }

    /// That page of `rows`: how many rows come before it, its size, and its rows.
    pub(crate) fn page_of<'a, T>(&self, rows: &'a [T]) -> Result<(usize, usize, &'a [T])> {
        let page = self.reference_page()?;
        let rest = rows.get(page.start..).unwrap_or_default();
        Ok((page.start, page.len(), &rest[..rest.len().min(page.len())]))
    }
}
