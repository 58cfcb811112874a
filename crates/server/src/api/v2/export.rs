//! A whole result as a file, written while it is found.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use refscope_search::{Budget, CancelOnDrop};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio_stream::wrappers::ReceiverStream;

use crate::http::{Error, HttpRequest, Result, respond};

/// An export holds a thread for as long as its client reads.
static EXPORTS: Semaphore = Semaphore::const_new(16);
const LONGEST_EXPORT: Duration = Duration::from_secs(600);
/// A client that takes nothing for this long has gone.
const LONGEST_STALL: Duration = Duration::from_secs(60);
const CHUNK_BYTES: usize = 64 * 1024;

/// Streams every matching line. It takes the fields of `/api/v1/search`; a transfer that breaks off is not whole.
#[utoipa::path(
    get, path = "", tag = "search", operation_id = "export",
    params(("format" = String, Query, description = "`json`, `csv` or `text`"), ("query" = Option<String>, Query, description = "What one would type in the search box")),
    responses((status = 200, description = "One record for each line"))
)]
pub(crate) fn download(request: &HttpRequest) -> Result<Response> {
    let format = request.params.export_format()?;
    let search_for = request.params.search();
    if search_for.request.is_empty() {
        return Err(Error::bad_request("There is nothing to export, since no field holds a query."));
    }
    let permit = EXPORTS.try_acquire().map_err(|_| {
        Error::new(StatusCode::TOO_MANY_REQUESTS, "Too many exports are running. Try again when one has finished.")
    })?;
    // The visit's own budget is cancelled when this handler returns, but the export goes on.
    let budget = Budget::new(LONGEST_EXPORT);
    let mut search = request.visit.clone().with_budget(budget.clone()).search(&search_for)?;

    let (sender, receiver) = mpsc::channel(4);
    let writing = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let mut out = BufWriter::with_capacity(CHUNK_BYTES, Sink(Some(sender)));
        search.export(format, &mut out).is_ok_and(|total| !total.out_of_time) && out.flush().is_ok()
    });
    let headers = [
        (header::CONTENT_TYPE, format.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, respond::attachment(&format!("results.{}", format.extension()))),
    ];
    Ok((headers, body(receiver, writing, budget.cancel_on_drop())).into_response())
}

/// A broken transfer is the one way to tell the client that its file is not whole.
fn body(chunks: mpsc::Receiver<Bytes>, is_whole: JoinHandle<bool>, cancel: CancelOnDrop) -> Body {
    let end = async move {
        let _cancel = cancel;
        is_whole.await?.then(Bytes::new).ok_or_else(|| io::Error::other("the export was cut short"))
    };
    Body::from_stream(ReceiverStream::new(chunks).map(Ok).chain(stream::once(end)))
}

/// Hands what is written to the response's body, at the pace at which the client reads.
struct Sink(Option<mpsc::Sender<Bytes>>);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let send = |sender: &mpsc::Sender<_>| {
            Handle::current().block_on(sender.send_timeout(Bytes::copy_from_slice(bytes), LONGEST_STALL)).is_ok()
        };
        self.0 = self.0.take().filter(send);
        self.0.as_ref().map(|_| bytes.len()).ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_ends_well_only_if_its_writer_did() {
        for is_whole in [true, false] {
            let (sender, chunks) = mpsc::channel(1);
            let writing = tokio::spawn(async move { sender.send("part".into()).await.is_ok() && is_whole });
            let read = axum::body::to_bytes(body(chunks, writing, Budget::unlimited().cancel_on_drop()), 100).await;
            assert_eq!(read.ok(), is_whole.then(|| "part".into()));
        }
    }
}
