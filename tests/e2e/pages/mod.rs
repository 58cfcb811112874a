//! The HTML pages, read as a scraper or a browser without scripts reads them.

mod browsing;
mod http;
mod searching;
mod source;

use crate::harness::{Sandbox, Server};

const BOX_HEADER: &str = "\
// A box of things. See https://example.org/box.
class Box {
public:
  int grow(int step);
  int size;
};
";

const BOX_SOURCE: &str = "\
#include \"box.h\"

int Box::grow(int step) {
  int total = size + step; // total so far
  if (total > 9) {
    int total = 0;
    return total;
  }
  return total;
}
";

/// A served project named `demo`, holding a small class and `more` files.
fn demo(more: &[(&str, &str)]) -> (Sandbox, Server) {
    let sandbox = Sandbox::with(&[("demo/src/box.h", BOX_HEADER), ("demo/src/box.cpp", BOX_SOURCE)]);
    more.iter().for_each(|(path, text)| sandbox.write(format!("demo/{path}"), text));
    let server = sandbox.serve(&["demo"]);
    (sandbox, server)
}

/// Each stretch of `html` that follows `start` and ends before the next `end`.
fn between<'a>(html: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    html.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

/// What a browser shows of `html`.
fn text(html: &str) -> String {
    let shown: String = format!(">{html}").split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
    let entities =
        [("lt", "#60", "<"), ("gt", "#62", ">"), ("quot", "#34", "\""), ("apos", "#39", "'"), ("amp", "#38", "&")];
    entities.iter().fold(shown, |shown, (name, number, character)| {
        shown.replace(&format!("&{name};"), character).replace(&format!("&{number};"), character)
    })
}

/// The address of each link whose text is `label`.
fn links(html: &str, label: &str) -> Vec<String> {
    let anchors = between(html, "<a ", "</a>").into_iter().filter(|anchor| text(&format!("<{anchor}")) == label);
    anchors.map(|anchor| text(between(anchor, "href=\"", "\"")[0])).collect()
}

/// The matching and context lines of a page, as text.
fn lines(html: &str) -> Vec<String> {
    between(html, "<span class=\"l\">", "<br/>").into_iter().map(text).collect()
}

/// The files of a result page, in order.
fn files(html: &str) -> Vec<String> {
    between(html, "<td class=\"f\"><a href=\"/xref", "\"").into_iter().map(text).collect()
}
