//! `refscope search`: grep's output and exit codes, from a data directory or a server.
//!
//! Both give the records of the JSON export, so both print the same.

mod printer;
mod records;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use printer::{Printer, Style};
use refscope_browse::SearchFor;
use refscope_search::{Format, Query, QueryError, Request, Sort};

use super::asking::Directories;
use super::remote::Remote;
use crate::arguments::Data;

/// As for grep, 1 means that nothing matched.
pub(super) const TROUBLE: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 if something matched, 1 if nothing did, and 2 for an error.")]
pub(crate) struct Arguments {
    /// What one would type in the search box; put `--` before one that starts with a dash
    query: Vec<String>,
    /// Take the query as exact text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Take the query as a regular expression
    #[arg(short = 'E', long, conflicts_with = "fixed_strings")]
    regex: bool,
    /// Let case matter
    #[arg(short = 's', long)]
    case_sensitive: bool,
    /// Search only this project; may be repeated
    #[arg(short, long = "project", value_name = "NAME")]
    projects: Vec<String>,
    /// Search an indexed branch or tag
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// The order of the files
    #[arg(long, default_value = "relevancy", value_parser = Sort::ALL.map(Sort::name))]
    sort: String,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    fields: Fields,
    #[command(flatten)]
    style: Style,
}

#[derive(clap::Args)]
#[command(next_help_heading = "OpenGrok's fields")]
struct Fields {
    /// Words anywhere
    #[arg(long, value_name = "QUERY")]
    full: Option<String>,
    /// Names where they are defined
    #[arg(long, value_name = "QUERY")]
    defs: Option<String>,
    /// Names in code
    #[arg(long, value_name = "QUERY")]
    refs: Option<String>,
    /// Words of the path
    #[arg(long, value_name = "QUERY")]
    path: Option<String>,
    /// Words of the file's commits
    #[arg(long, value_name = "QUERY")]
    hist: Option<String>,
    /// A kind of file, such as cxx
    #[arg(long = "type", value_name = "NAME")]
    file_type: Option<String>,
}

impl Arguments {
    fn request(&self) -> Request {
        let mut request = Request { regex: self.regex, case: self.case_sensitive, ..Request::default() };
        request.set(if self.fixed_strings || self.regex { "code" } else { "query" }, &self.query.join(" "));
        let Fields { full, defs, refs, path, hist, file_type } = &self.fields;
        let fields = [full, defs, refs, path, hist, file_type, &self.rev];
        for (name, value) in ["full", "defs", "refs", "path", "hist", "type", "rev"].into_iter().zip(fields) {
            request.set(name, value.as_deref().unwrap_or_default());
        }
        request.projects.clone_from(&self.projects);
        request
    }
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let request = arguments.request();
    ensure!(!request.is_empty(), "nothing to search for; give a query, such as `refscope search def:main`");
    Query::parse(&request).map_err(pointed)?;
    let mut printer = Printer::new(arguments.style);
    let outcome = match arguments.remote.server()? {
        Some(server) => {
            let parameters = [request.pairs(), vec![("sort", arguments.sort), ("format", "json".to_owned())]].concat();
            records::read(server.ask("/api/v2/export", &parameters, None)?.into_body(), &mut printer)
        }
        None => {
            let mut search_for = SearchFor::from(request);
            search_for.sort = Sort::from_name(&arguments.sort).unwrap_or_default();
            search_here(&arguments.data, &search_for, &mut printer)
        }
    };
    match outcome.and_then(|()| Ok(printer.finish()?)) {
        Ok(has_matched) => Ok(ExitCode::from(u8::from(!has_matched))),
        // Whoever reads, such as `head`, has seen enough.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => Err(error),
    }
}

fn search_here(data: &Data, search_for: &SearchFor, printer: &mut Printer) -> anyhow::Result<()> {
    let visit = data.visit("")?;
    printer.directories = Directories::of(visit.snapshots());
    let mut search = visit.search(search_for)?;
    let (export, sink) = io::pipe()?;
    std::thread::scope(|scope| {
        let searching = scope.spawn(move || {
            let mut sink = BufWriter::new(sink);
            refscope_store::catching(|| search.export(Format::Json, &mut sink))??;
            anyhow::Ok(sink.flush()?)
        });
        let printed = records::read(export, printer);
        let searched = searching.join().map_err(|_| anyhow!("the search crashed"))?;
        // Each side's failure breaks the pipe for the other.
        match printed {
            Err(error) if error.is::<io::Error>() => Err(error),
            printed => searched.and(printed),
        }
    })
}

fn pointed(error: QueryError) -> anyhow::Error {
    anyhow!("{error}{}", error.pointer().map(|pointer| format!("\n{pointer}")).unwrap_or_default())
}
