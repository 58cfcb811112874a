//! The files that real trees hold: other scripts and encodings, archives, and more languages.

mod archives;
mod languages;
mod text;

use crate::harness::Server;

/// The route, with each value escaped.
fn route(path: &str, parameters: &[(&str, &str)]) -> String {
    let escaped = |value: &str| String::from_iter(value.bytes().map(|byte| format!("%{byte:02X}")));
    format!(
        "{path}?{}",
        Vec::from_iter(parameters.iter().map(|(name, value)| format!("{name}={}", escaped(value)))).join("&")
    )
}

/// The places that one field finds in `demo`, as `FILE:LINE` or `FILE`, in order and parted by spaces.
#[track_caller]
fn found(server: &Server, field: &str, text: &str) -> String {
    let (answer, mut places) = (server.json(&route("/api/v1/search", &[(field, text)])), Vec::new());
    for (path, hits) in answer["results"].as_object().unwrap() {
        let path = path.strip_prefix("/demo/").unwrap();
        let lines = Vec::from_iter(
            hits.as_array()
                .unwrap()
                .iter()
                .filter_map(|hit| hit["lineNumber"].as_str())
                .filter(|line| !line.is_empty()),
        );
        places.extend(lines.is_empty().then(|| path.to_owned()));
        places.extend(lines.iter().map(|line| format!("{path}:{line}")));
    }
    places.sort();
    places.join(" ")
}

/// The references to the name at a place in `demo`, each as `FILE:LINE`, with a `?` if it is undecided.
#[track_caller]
fn references(server: &Server, file: &str, line: u32, column: u32) -> String {
    let answer = server.json(&format!("/api/v2/references?path=/demo/{file}&line={line}&column={column}"));
    let row = |row: &serde_json::Value| {
        let doubt = if row["group"] == "undecided" { "?" } else { "" };
        format!("{}:{}{doubt}", row["path"].as_str().unwrap().strip_prefix("/demo/").unwrap(), row["line"])
    };
    let mut rows = Vec::from_iter(answer["references"].as_array().unwrap().iter().map(row));
    rows.sort();
    rows.join(" ")
}
