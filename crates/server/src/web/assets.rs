//! The scripts, styles and icons compiled into the binary.
//!
//! Pages name them under a folder that is a hash of them all, so browsers keep them for good and relative
//! imports between them need no versions.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use rust_embed::Embed;

use crate::http::{Error, Result, respond};

#[derive(Embed)]
#[folder = "static"]
struct Assets;

/// The name of the folder.
pub(crate) static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = blake3::Hasher::new();
    for (file, name) in Assets::iter().filter_map(|name| Some((Assets::get(&name)?, name))) {
        hasher.update(name.as_bytes()).update(&file.metadata.sha256_hash());
    }
    hasher.finalize().to_hex()[..10].to_owned()
});

pub(crate) async fn asset(Path((version, name)): Path<(String, String)>) -> Result<Response> {
    let file = Assets::get(&name).ok_or_else(|| Error::not_found(format!("There is no asset named {name}.")))?;
    let media_type = mime_guess::from_path(&name).first_or_octet_stream();
    let charset = if media_type.type_() == "text" { "; charset=utf-8" } else { "" };
    let body = if media_type == mime_guess::mime::TEXT_CSS { with_imports(&file.data) } else { file.data.into_owned() };
    let mut response = respond::bytes(&format!("{media_type}{charset}"), body);
    if version == *VERSION {
        let for_good = HeaderValue::from_static("public, max-age=31536000, immutable");
        response.headers_mut().insert(header::CACHE_CONTROL, for_good);
    }
    Ok(response)
}

/// A style sheet with the text of each neighbour that it imports.
fn with_imports(sheet: &[u8]) -> Vec<u8> {
    let imported = |line: &[u8]| {
        let name = str::from_utf8(line).ok()?.strip_prefix("@import \"")?.trim_end().strip_suffix("\";")?;
        Some(Assets::get(&format!("css/{name}"))?.data)
    };
    let lines = sheet.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| imported(line).unwrap_or(line.into())).collect::<Vec<_>>().concat()
}
