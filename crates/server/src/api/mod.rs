//! The routes for programs: OpenGrok's API, Refscope's own, webhooks and monitoring.

pub(crate) mod monitoring;
pub(crate) mod openapi;
pub(crate) mod v1;
pub(crate) mod v2;
pub(crate) mod webhook;
