//! What every page has around its content.

use refscope_browse::{OpenPin, Question, Topic, paths};
use refscope_search::Sort;

use super::banner::Banner;
use super::{assets, banner};
use crate::http::{App, HttpRequest, Link, Url, Urls, address};

/// The fields of `base.html`.
pub(crate) struct Page {
    /// Tells styles and scripts which page this is.
    pub(crate) kind: &'static str,
    pub(crate) urls: Urls,
    pub(crate) view_id: String,
    /// The file or directory that the page is about, if any.
    pub(crate) path: String,
    /// The text in the search box.
    pub(crate) query: String,
    /// The directory that the box offers to search in, and whether that is ticked.
    pub(crate) directory: String,
    pub(crate) searches_directory: bool,
    /// What narrows or orders the results that are shown, which the box's next search keeps.
    pub(crate) settings: Vec<(&'static str, String)>,
    pub(super) banners: Vec<Banner>,
    /// What the permalink button pins.
    pub(crate) pinnable: Option<String>,
    pub(crate) account: Option<Link>,
    /// Tells scripts whether what they have stored is this visitor's.
    pub(crate) visitor: String,
}

impl Page {
    pub(crate) fn new(request: &HttpRequest, kind: &'static str) -> Self {
        let pin = request.params.get("pin").and_then(|id| request.visit.open_pin(id, address::parse).ok());
        Self::asking(request, kind, request.question().as_ref(), pin.as_ref())
    }

    /// The page that answers `question`, which `pin` may have kept.
    pub(crate) fn asking(
        request: &HttpRequest,
        kind: &'static str,
        question: Option<&Question>,
        pin: Option<&OpenPin>,
    ) -> Self {
        let (visit, urls) = (&request.visit, request.urls.clone());
        let search = question.and_then(Question::search).map_or_else(|| request.params.search(), Clone::clone).request;
        let sign_in = || Link::new("Sign in", urls.sign_in(Some(&request.url().to_string())));
        let account = visit.visitor().name().map(|name| Link::new(name, request.app.urls().route("/account")));
        Self {
            kind,
            view_id: visit.state_id().to_owned(),
            path: String::new(),
            query: search.query,
            settings: question.map(settings).unwrap_or_default(),
            searches_directory: !search.dir.is_empty(),
            directory: search.dir,
            banners: banner::moment(request, question, pin)
                .into_iter()
                .chain(banner::warnings(request, question))
                .collect(),
            pinnable: question.map(|_| request.url().param("at", visit.state_id()).to_string()),
            account: account.or_else(|| request.caller.can_sign_in.then(sign_in)),
            visitor: visit.visitor().fingerprint(),
            urls,
        }
    }

    /// For a page that must be drawn even if the index cannot be read.
    pub(crate) fn without_index(app: &App, kind: &'static str) -> Self {
        Self {
            kind,
            urls: app.urls(),
            view_id: String::new(),
            path: String::new(),
            query: String::new(),
            directory: String::new(),
            searches_directory: false,
            settings: Vec::new(),
            banners: Vec::new(),
            pinnable: None,
            account: None,
            visitor: String::new(),
        }
    }

    /// Makes it the page of a file, or of a directory if `path` ends in a slash.
    pub(crate) fn about(self, path: &str) -> Self {
        let directory = Some(paths::parent(path)).filter(|&directory| directory != "/").unwrap_or_default();
        Self { path: path.to_owned(), directory: directory.to_owned(), searches_directory: false, ..self }
    }

    pub(crate) fn project(&self) -> &str {
        paths::project(&self.path)
    }

    pub(crate) fn asset(&self, name: &str) -> String {
        format!("{}/static/{}/{name}", self.urls.base_path(), *assets::VERSION)
    }
}

fn settings(question: &Question) -> Vec<(&'static str, String)> {
    let Topic::Search(search) = &question.topic else { return Vec::new() };
    let sort = (search.sort != Sort::default()).then(|| ("sort", search.sort.name().to_owned()));
    let kept = search.request.pairs().into_iter().filter(|pair| matches!(pair.0, "project" | "lang"));
    kept.chain(search.groups.iter().map(|name| ("group", name.clone()))).chain(sort).collect()
}

/// Links of which one may be in force, such as the sort orders.
pub(crate) struct OptionGroup {
    pub(crate) label: &'static str,
    pub(crate) links: Vec<Link>,
}

impl OptionGroup {
    pub(crate) fn context(current: u32, url_with: impl Fn(u32) -> Url) -> Self {
        let link = |lines: u32| {
            Link::new(if lines == 0 { "none".to_owned() } else { lines.to_string() }, url_with(lines))
                .current(lines == current)
        };
        Self { label: "Context", links: [0, 1, 3, 10].map(link).into() }
    }

    /// `url` lacks only the format.
    pub(crate) fn export(url: &Url) -> Self {
        let link = |(label, format)| Link::new(label, url.clone().param("format", format));
        Self { label: "Export", links: [("JSON", "json"), ("CSV", "csv"), ("text", "text")].map(link).into() }
    }
}
