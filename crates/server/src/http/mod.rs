//! What the adapters share: requests, addresses, errors, responses, lanes and metrics.

pub(crate) mod address;
mod app;
mod error;
pub(crate) mod held;
mod lanes;
pub(crate) mod markup;
mod metrics;
pub(crate) mod middleware;
mod params;
mod preview;
mod request;
pub(crate) mod respond;
mod route;
pub(crate) mod tokens;
mod urls;

pub(crate) use app::App;
pub(crate) use error::{Error, Problem, Result};
pub(crate) use lanes::Lane;
pub(crate) use metrics::Labels;
pub(crate) use params::Params;
pub(crate) use preview::Preview;
pub(crate) use request::{Caller, HttpRequest, Proof, wants_page};
pub(crate) use route::{MOST_BODY_BYTES, Posts, Route};
pub(crate) use urls::{Link, PART_LINES, Url, Urls, encode_component};
