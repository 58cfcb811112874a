//! The `locate` tool.

use refscope_browse::{Destination, Result, Visit, format};
use refscope_syntax::clip;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::text::Paged;

const DEFAULT_PLACES: usize = 30;
const LINE_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct Arguments {
    /// As some program printed it
    text: String,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

pub(super) fn locate(visit: &Visit, arguments: &Arguments) -> Result<String> {
    let (located, paged) =
        (visit.locate_text(&arguments.text)?, Paged::list(arguments.start, arguments.limit.unwrap_or(DEFAULT_PLACES)));
    let Some(kind) = located.kind else { return Ok("Nothing in the index fits this text. Try search.".to_owned()) };
    let heading = format!(
        "Read as a {}: {}{}{}",
        kind.name(),
        format::count(located.places.len(), "place"),
        if located.has_more { " of more" } else { "" },
        if located.is_sure || !located.frames.is_empty() { "" } else { " (not certain)" },
    );
    if located.frames.is_empty() {
        return paged.draw(heading, located.places.iter().skip(paged.start), |found| Ok(place(found)));
    }
    paged.draw(heading, located.frames.iter().skip(paged.start), |frame| {
        let found = frame.place.map_or_else(|| "not in the index".to_owned(), |index| place(&located.places[index]));
        Ok(format!("{}\n  {found}", clip(&frame.text, 0..0, LINE_BYTES)))
    })
}

fn place(place: &Destination) -> String {
    let remark = place.remark.as_ref().map(|remark| format!("  [{remark}]")).unwrap_or_default();
    format!("{} {}{remark}", place.address(), clip(&place.label, 0..0, LINE_BYTES))
}
