//! The result page.

use std::ops::RangeInclusive;
use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_browse::{Located, Pasted, SearchFor, format};
use refscope_search::{FileHit, LineOptions, Reading, Request, Search, Sort, Total};

use super::{SearchForm, more, narrowing, with_fields};
use crate::http::{Error, HttpRequest, Link, Result, Url, respond};
use crate::web::facets::FacetPanel;
use crate::web::layout::{OptionGroup, Page};
use crate::web::locate::{self, Offer};
use crate::web::render;
use crate::web::switcher::Switcher;

const PAGE_FILES: usize = 25;
const ALL_LINES_PAGE_FILES: usize = 1000;
const MOST_PAGE_FILES: usize = 10_000;
/// A page ends after the batch of files that takes it past this many lines.
const MOST_PAGE_LINES: usize = 100_000;
const ALL_LINES_PAGE_LINES: usize = 10_000;
const LINES_PER_FILE: usize = 10;
const MOST_SPLIT_FILES: usize = 25;
/// A page reads this many more files, for this long, to give an exact total. Otherwise it says "or more".
const MOST_FILES_COUNTED: u64 = 60;
const COUNTING_TIME: Duration = Duration::from_millis(20);

#[derive(Template)]
#[template(path = "results.html")]
struct ResultsPage<'a> {
    page: Page,
    title: String,
    switcher: Option<Switcher>,
    form: SearchForm<'a>,
    query: String,
    /// It stands for the query if the box is the only field.
    reading: Vec<Reading>,
    offer: Option<Offer>,
    symbol: Option<Link>,
    /// Counted from 1; `None` when nothing was found.
    shown: Option<RangeInclusive<usize>>,
    total: Total,
    count_all: Option<Url>,
    sort: &'static str,
    filters: Vec<Link>,
    notices: Vec<String>,
    options: Vec<OptionGroup>,
    rows: String,
    slider: Vec<Link>,
    split: String,
    spellings: Vec<(String, Vec<Link>)>,
    other_searches: Vec<Link>,
    facets: FacetPanel,
}

/// How the results are laid out, which links to other pages of them keep.
#[derive(Clone, Copy)]
struct Layout {
    sort: Sort,
    context: u32,
    all_lines: bool,
    files: Option<usize>,
}

impl Layout {
    fn read(request: &HttpRequest, sort: Sort) -> Result<Self> {
        // As in OpenGrok, a page size that is no number means the default.
        let files = request.params.number("n").ok().flatten().filter(|&files| files > 0);
        if files > Some(MOST_PAGE_FILES) {
            let most = format::count(MOST_PAGE_FILES, "file");
            return Err(Error::bad_request(format!("A page lists at most {most}. An export has the whole result.")));
        }
        let context = request.params.context()?;
        Ok(Self { sort, context, all_lines: request.params.get("lines") == Some("all"), files })
    }

    fn page_files(self) -> usize {
        self.files.unwrap_or(if self.all_lines { ALL_LINES_PAGE_FILES } else { PAGE_FILES })
    }

    fn line_options(self) -> LineOptions {
        let limit = if self.all_lines { more::MOST_LINES } else { LINES_PER_FILE };
        LineOptions { limit: Some(limit), context: self.context, syntax: true }
    }

    /// Such a link never jumps to a single hit: whoever clicks it is looking at the list.
    fn url(self, request: &HttpRequest, fields: &Request) -> Url {
        with_fields(request.urls.route("/search"), fields)
            .params((self.sort != Sort::default()).then(|| ("sort", self.sort.name())))
            .params((self.context > 0).then_some(("context", self.context)))
            .params(self.all_lines.then_some(("lines", "all")))
            .params(self.files.map(|files| ("n", files)))
            .param("xrd", 1)
    }

    fn options(self, request: &HttpRequest, fields: &Request) -> Vec<OptionGroup> {
        let url = |layout: Self| layout.url(request, fields);
        let sort = |sort: Sort| Link::new(sort.label(), url(Self { sort, ..self })).current(sort == self.sort);
        let lines = |(label, all_lines): (String, bool)| {
            Link::new(label, url(Self { all_lines, ..self })).current(all_lines == self.all_lines)
        };
        let amounts = [(format!("first {LINES_PER_FILE}"), false), ("all".to_owned(), true)];
        vec![
            OptionGroup { label: "Sort", links: Sort::ALL.into_iter().map(sort).collect() },
            OptionGroup { label: "Lines", links: amounts.map(lines).into() },
            OptionGroup::context(self.context, |context| url(Self { context, ..self })),
            OptionGroup::export(&with_fields(request.urls.route("/export"), fields).param("sort", self.sort.name())),
        ]
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let search_for = request.visit.expand_groups(request.params.search())?;
    if search_for.request.is_empty() {
        return Ok(respond::redirect(request.urls.route("/")));
    }
    super::explaining(request, &search_for.request, run(request, &search_for))
}

fn run(request: &HttpRequest, search_for: &SearchFor) -> Result<Response> {
    let (fields, layout) = (&search_for.request, Layout::read(request, search_for.sort)?);
    let may_jump = request.params.get("xrd").is_none();
    let mut located = match request.visit.locate_query(search_for)? {
        Pasted::Unmistakable(located) if may_jump => {
            return Ok(respond::redirect(locate::target(request, &fields.query, &located)));
        }
        Pasted::Unmistakable(located) | Pasted::Possible(located) => located,
        _ => Located::default(),
    };
    let mut search = request.visit.search(search_for)?;
    // Links to files go into the revision that `rev:` in the box names. The next search does not.
    let linking = &request.showing(&request.visit.in_revision(search.revision()));
    if may_jump
        && located.kind.is_none()
        && let Some((path, jump)) = request.visit.single_hit(&mut search, request.address == "/s")?
    {
        let file = linking.urls.xref(path);
        // OpenGrok's clients know this redirect by its `fi`.
        return Ok(respond::redirect(match (jump.line, jump.name) {
            (Some(line), Some(name)) => file.param("fi", name).line(line),
            (Some(line), None) => file.param("fi", line).line(line),
            (None, _) => file,
        }));
    }

    let start = request.params.number::<u32>("start").ok().flatten().unwrap_or(0) as usize;
    let hits = read_page(&mut search, start, layout)?;
    if request.params.get("count") == Some("all") {
        search.count_all()?;
    } else if search.total().unread <= MOST_FILES_COUNTED {
        search.count_for(COUNTING_TIME)?;
    }
    let (total, here) = (search.total(), layout.url(request, fields));
    if hits.is_empty() && start > 0 && total.files > 0 && !total.out_of_time {
        let last_page = (total.files as usize - 1) / layout.page_files() * layout.page_files();
        return Ok(respond::redirect(here.param("start", last_page.min(start - 1))));
    }
    let mut split =
        if start == 0 { search.split_hits(MOST_SPLIT_FILES + 1, &layout.line_options())? } else { Vec::new() };

    let mut notices = Vec::new();
    if total.out_of_time {
        let unread = format::count(total.unread, "candidate file");
        notices.push(format!("The search ran out of time with {unread} unread. Narrow it, or export it."));
    }
    if split.len() > MOST_SPLIT_FILES {
        split.truncate(MOST_SPLIT_FILES);
        notices.push(format!("Only the first {MOST_SPLIT_FILES} files with split strings are listed."));
    }
    if located.kind.is_none() && start == 0 {
        located = request.visit.locate_message(search_for, &search, if hits.is_empty() { &split } else { &hits })?;
    }
    let url_of = |fields: &Request| layout.url(request, fields);
    let context = (layout.context > 0).then_some(("context", layout.context));
    let all_lines = |path: &str| with_fields(linking.urls.to("/more", path), fields).params(context);
    let commits = request.visit.matching_commits(&search, &hits)?;
    let mut spellings = Vec::new();
    if hits.is_empty() && split.is_empty() {
        for spelling in search.near_spellings()? {
            let links = spelling.alternatives.iter().map(|other| Link::new(&other.word, url_of(&other.request)));
            spellings.push((spelling.word, links.collect()));
        }
    }
    let in_projects = if fields.projects.is_empty() { "" } else { " in projects: " };
    respond::html(&ResultsPage {
        page: Page::new(request, "results"),
        title: format!("{}{in_projects}{}", fields.title(), fields.projects.join(",")),
        // A `rev:` in the box is named where the box is explained.
        switcher: Switcher::of_site(request).filter(|_| search.revision() == fields.rev),
        form: SearchForm::new(request, fields),
        query: search.echo(),
        reading: if (Request { query: String::new(), ..fields.clone() }).is_empty() {
            search.reading()
        } else {
            Vec::new()
        },
        offer: Offer::new(request, &fields.query, located).filter(|_| start == 0),
        symbol: search.query().zip(hits.first()).and_then(|(query, hit)| super::symbol_link(linking, query, hit)),
        shown: (!hits.is_empty()).then(|| start + 1..=start + hits.len()),
        count_all: (!total.is_exact && !total.out_of_time).then(|| {
            here.clone()
                .params(request.params.get("facets").map(|all| ("facets", all)))
                .param("start", start)
                .param("count", "all")
        }),
        sort: layout.sort.label(),
        filters: narrowing::filters(fields, request.visit.projects().nth(1).is_some(), url_of),
        notices,
        options: layout.options(request, fields),
        rows: render::results(linking, &hits, &commits, Some(&all_lines))?,
        // Later pages read the same state, so that none repeats or drops a file.
        slider: slider(
            &here.param("at", request.visit.state_id()),
            start..start + hits.len(),
            layout.page_files(),
            &total,
        ),
        split: if split.is_empty() { String::new() } else { render::results(linking, &split, &[], Some(&all_lines))? },
        spellings,
        other_searches: narrowing::other_searches(fields, url_of),
        facets: if hits.is_empty() {
            FacetPanel::default()
        } else {
            narrowing::facets(request, &search.facets(), fields, url_of)
        },
        total,
    })
}

fn read_page(search: &mut Search, start: usize, layout: Layout) -> Result<Vec<FileHit>> {
    let (batch, most_lines) = if layout.all_lines { (4, ALL_LINES_PAGE_LINES) } else { (100, MOST_PAGE_LINES) };
    let (mut hits, mut lines) = (Vec::new(), 0);
    while hits.len() < layout.page_files() && lines < most_lines {
        let wanted = batch.min(layout.page_files() - hits.len());
        let found = search.page(start + hits.len(), wanted, &layout.line_options())?;
        let is_last = found.len() < wanted;
        lines += found.iter().map(|hit| hit.lines.len()).sum::<usize>();
        hits.extend(found);
        if is_last {
            break;
        }
    }
    Ok(hits)
}

/// Links to the pages around the one that shows the files `shown`.
fn slider(here: &Url, shown: std::ops::Range<usize>, page_files: usize, total: &Total) -> Vec<Link> {
    let link = |label: String, start: usize| {
        Link::new(label, here.clone().param("start", start)).current(start == shown.start)
    };
    let has_next = (shown.end as u64) < total.files || (!total.is_exact && !total.out_of_time);
    let mut links = Vec::new();
    if shown.start > 0 {
        links.push(link("Previous".to_owned(), shown.start.saturating_sub(page_files)));
    }
    // A page that its lines cut short has no number.
    if shown.start.is_multiple_of(page_files) && (shown.len() == page_files || !has_next) {
        let (current, pages) = (shown.start / page_files, (total.files as usize).div_ceil(page_files));
        let first = current.saturating_sub(4).min(pages.saturating_sub(9));
        links.extend((first..pages.min(first + 9)).map(|page| link((page + 1).to_string(), page * page_files)));
    } else {
        links.push(link(format!("{} – {}", shown.start + 1, shown.end), shown.start));
    }
    if has_next {
        links.push(link("Next".to_owned(), shown.end));
    }
    links
}
