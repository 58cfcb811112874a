//! Counts an answer against the site's memory for requests until its client has read it, or has gone.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use refscope_browse::Reservation;

use super::{App, Error, Result};

/// The system takes this much off the server's hands at once, so a shorter answer is not held.
const SOCKET_BUFFER_BYTES: u64 = 64 << 10;
/// What an answer that is made as it is read holds: a chunk or two, a compressor, and its place in its source.
const STREAM_BYTES: u64 = 4 << 20;

struct Held {
    bytes: Bytes,
    _memory: Reservation,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

fn hold(app: &App, bytes: Bytes) -> Result<Bytes> {
    Ok(Bytes::from_owner(Held { _memory: app.site.reserve(bytes.len() as u64)?, bytes }))
}

pub(crate) async fn count(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (head, body) = next.run(request).await.into_parts();
    match counted(app, body).await {
        Ok(body) => Response::from_parts(head, body),
        Err(refusal) => refusal.into_response(),
    }
}

async fn counted(app: Arc<App>, body: Body) -> Result<Body> {
    match body.size_hint().exact() {
        Some(length) if length <= SOCKET_BUFFER_BYTES => Ok(body),
        Some(_) => Ok(hold(&app, axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?)?.into()),
        None => {
            let memory = app.site.reserve(STREAM_BYTES)?;
            // A chunk is at least a line, and a line can be a whole file.
            Ok(Body::from_stream(body.into_data_stream().map(move |chunk| {
                let _for_the_whole_stream = &memory;
                match chunk.map_err(|cause| cause.to_string())? {
                    chunk if chunk.len() as u64 > STREAM_BYTES / 2 => hold(&app, chunk).map_err(|error| error.message),
                    chunk => Ok(chunk),
                }
            })))
        }
    }
}
