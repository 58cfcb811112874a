//! The line that says which moment a page shows, and leads to the present.

use refscope_store::Snapshot;

use super::address::{Address, within_site};
use super::{live_urls, short_url};
use crate::pages::{Banner, Link};
use crate::{Reader, format, tree};

const SHORT_COMMIT: usize = 10;

/// For a pinned page, any page of an old view, and the page that "the same place today" has led to.
pub(crate) fn banner(reader: &Reader) -> Option<Banner> {
    if reader.params.get("followed") == Some("changed") {
        let text = "The lines that you followed have been changed or removed. This is where they stood.".to_owned();
        return Some(Banner { class: "warning", text, link: None });
    }
    let pin = reader.params.get("pin").and_then(|id| reader.app.store.pin(id).ok()?);
    let pin = pin.filter(|pin| pin.at.as_deref() == Some(reader.view.id()));
    if pin.is_none() && reader.is_live {
        return None;
    }
    let here = reader.url().without("at").without("pin");
    let address = Address::parse(within_site(&here.to_string(), &reader.app.base_path)).ok();
    let snapshots = subjects(reader, address.as_ref().map_or(reader.path.as_str(), Address::subject), address.as_ref());
    let published = pin.as_ref().map_or_else(|| latest(&snapshots), |pin| pin.published);
    let revision = address.as_ref().filter(|_| pin.is_some()).and_then(old_revision);
    let is_latest = reader.is_live && revision.is_none();
    let state = revision.unwrap_or_else(|| describe(&snapshots, published));
    let (text, today) = match (&pin, address) {
        (Some(pin), _) => (format!("This permalink shows {state}."), short_url(reader, &pin.id, "/today")),
        (None, Some(address)) => {
            let today = live_urls(reader).route("/today").param("at", reader.view.id()).param("url", address);
            (format!("This page shows {state}."), today)
        }
        (None, None) => (format!("This page shows {state}."), here),
    };
    Some(if is_latest {
        Banner {
            class: "pinned",
            text: text + " That is still the latest.",
            link: Some(Link::new("Leave the permalink", today)),
        }
    } else {
        Banner { class: "pinned", text, link: Some(Link::new("The same place today", today)) }
    })
}

/// When what a page shows was published.
pub(super) fn published(reader: &Reader, address: &Address) -> i64 {
    latest(&subjects(reader, address.subject(), Some(address)))
}

/// `llvm as indexed on 05-Mar-2026, at commit 0123456789`.
pub(super) fn state(reader: &Reader, address: &Address, published: i64) -> String {
    old_revision(address).unwrap_or_else(|| describe(&subjects(reader, address.subject(), Some(address)), published))
}

fn old_revision(address: &Address) -> Option<String> {
    let commit = Some(address.get("r")).filter(|commit| !commit.is_empty())?;
    Some(format!("{} at commit {commit:.SHORT_COMMIT$}", tree::project(&address.path)))
}

/// The snapshots that a page is about: that of its path, those that its search names, or all.
fn subjects<'a>(reader: &'a Reader, path: &str, address: Option<&Address>) -> Vec<&'a Snapshot> {
    let mut named: Vec<&str> = address.into_iter().flat_map(Address::projects).collect();
    named.extend(reader.project_of(path).map(|snapshot| snapshot.project.as_str()));
    reader.projects().filter(|snapshot| named.is_empty() || named.contains(&snapshot.project.as_str())).collect()
}

fn latest(snapshots: &[&Snapshot]) -> i64 {
    snapshots.iter().map(|snapshot| snapshot.published).max().unwrap_or_default()
}

fn describe(snapshots: &[&Snapshot], published: i64) -> String {
    let date = format::date(published);
    let [only] = snapshots else {
        return match snapshots.len() {
            0 => "an earlier state of the index".to_owned(),
            count => format!("{count} projects as indexed on {date}"),
        };
    };
    let revision = if only.revision.is_empty() { String::new() } else { format!(" ({})", only.revision) };
    let commit = only.commit.as_ref().map(|commit| format!(", at commit {commit:.SHORT_COMMIT$}")).unwrap_or_default();
    format!("{}{revision} as indexed on {date}{commit}", only.project)
}
