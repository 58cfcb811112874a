//! A whole result as a file, written while it is found.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use refscope_search::{Budget, Format, Options, Query, Search};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use crate::{Error, Reader, Result, respond};

/// An export holds a thread for as long as its client reads.
static EXPORTS: Semaphore = Semaphore::const_new(16);
const LONGEST_EXPORT: Duration = Duration::from_secs(600);
/// A client that takes nothing for this long has gone.
const LONGEST_STALL: Duration = Duration::from_secs(60);
const CHUNK_BYTES: usize = 64 * 1024;

pub(crate) fn format_named(name: &str) -> Result<Format> {
    let unknown = || Error::bad_request(format!("There is no format `{name}`; try `json`, `csv` or `text`."));
    Format::from_name(name).ok_or_else(unknown)
}

/// Streams every matching line. It takes the fields of `/api/v1/search`; a transfer that breaks off is not whole.
#[utoipa::path(
    get, path = "/api/v2/export", tag = "search", operation_id = "export",
    params(("format" = String, Query, description = "`json`, `csv` or `text`"), ("query" = Option<String>, Query)),
    responses((status = 200, description = "One record for each line"))
)]
pub(crate) fn download(reader: &Reader) -> Result<Response> {
    let format = format_named(reader.params.required("format")?)?;
    let request = super::request(&reader.params);
    if request.is_empty() {
        return Err(Error::bad_request("There is nothing to export, since no field holds a query."));
    }
    let turn = EXPORTS.try_acquire().map_err(|_| {
        Error::new(StatusCode::TOO_MANY_REQUESTS, "Too many exports are running. Try again when one has finished.")
    })?;
    // The reader's own budget ends with this handler, and the export goes on.
    let budget = Budget::new(LONGEST_EXPORT);
    let options = Options { budget: budget.clone(), ..super::options(reader) };
    let mut search = Search::new(reader.view.clone(), &reader.visible, &Query::parse(&request)?, options)?;

    let (sender, receiver) = mpsc::channel(4);
    let (watcher, (finished, finishing)) = (sender.clone(), tokio::sync::oneshot::channel::<()>());
    tokio::spawn(async move {
        tokio::select! {
            () = watcher.closed() => budget.cancel(),
            _ = finishing => {}
        }
    });
    tokio::task::spawn_blocking(move || {
        let _held = (turn, finished);
        let mut out = BufWriter::with_capacity(CHUNK_BYTES, Sink(sender));
        let is_whole = search.export(format, &mut out).is_ok_and(|total| !total.out_of_time);
        if !(out.flush().is_ok() && is_whole) {
            // A broken transfer is the one way to tell the client that its file is not whole.
            let _ = out.get_ref().send(Err(io::Error::other("the export was cut short")));
        }
    });
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, respond::attachment(&format!("results.{}", format.extension()))),
    ];
    Ok((headers, Body::from_stream(ReceiverStream::new(receiver))).into_response())
}

/// Hands what is written to the response's body, at the pace at which the client reads.
struct Sink(mpsc::Sender<io::Result<Bytes>>);

impl Sink {
    fn send(&self, chunk: io::Result<Bytes>) -> io::Result<()> {
        let sent = Handle::current().block_on(self.0.send_timeout(chunk, LONGEST_STALL));
        sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Ok(Bytes::copy_from_slice(bytes))).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
