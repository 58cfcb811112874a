//! `refscope forget`: removes permalinks, or purges a leaked file.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, ensure};
use refscope_store::Store;

use crate::arguments::Data;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// A permalink, or its id
    #[arg(value_name = "PIN", group = "what")]
    pins: Vec<String>,
    /// Purge every version and copy of this file, or of the files in this directory; may be repeated
    #[arg(long = "file", value_name = "/PROJECT/PATH", group = "what")]
    files: Vec<String>,
    /// Say what would go, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(Arguments { data, pins, files, dry_run }: Arguments) -> anyhow::Result<ExitCode> {
    let store = data.open()?;
    let ids: Vec<&str> = pins.iter().map(|link| pin_id(link)).collect();
    for id in &ids {
        ensure!(
            store.pin(id)?.is_some(),
            "there is no permalink {id}; `refscope pins` lists them, and --file purges a file"
        );
    }
    let places = files.iter().map(|file| project_and_path(file)).collect::<anyhow::Result<Vec<_>>>()?;
    for (project, path) in &places {
        purge(&store, project, path, dry_run)?;
    }
    if !ids.is_empty() && !dry_run {
        store.forget_pins(&ids)?;
    }
    for id in ids {
        println!("{} permalink {id}", if dry_run { "Would forget" } else { "Forgot" });
    }
    Ok(ExitCode::SUCCESS)
}

fn purge(store: &Store, project: &str, path: &str, dry_run: bool) -> anyhow::Result<()> {
    let purge = if dry_run {
        store.preview_purge(project, path)
    } else {
        store.writer_in_turn(|| false)?.purge(project, path)
    }?;
    let [purged, shortened, forgot] =
        if dry_run { ["Would purge", "Would shorten", "Would forget"] } else { ["Purged", "Shortened", "Forgot"] };
    if purge.paths.is_empty() {
        println!("No snapshot holds /{project}/{path}; check the spelling. A purge still hides it in the git history.");
    }
    purge.paths.iter().for_each(|path| println!("{purged} {}", path.escape_debug()));
    purge.shortened_pins.iter().for_each(|id| println!("{shortened} permalink {id}, whose query stays"));
    purge.forgotten_pins.iter().for_each(|id| println!("{forgot} permalink {id}, which showed nothing else"));
    if !dry_run {
        println!("The source, its repository, mirrors and earlier backups are untouched.");
    }
    Ok(())
}

/// Takes a whole link too.
fn pin_id(link: &str) -> &str {
    let rest = link.trim().rsplit_once("/p/").map_or(link.trim(), |(_, rest)| rest);
    rest.split(['/', '?', '#']).next().unwrap_or_default()
}

fn project_and_path(typed: &str) -> anyhow::Result<(&str, String)> {
    let mut names = typed.split('/').filter(|name| !matches!(*name, "" | "."));
    let (project, path) = (names.next(), names.collect::<Vec<_>>().join("/"));
    let project = project.filter(|_| !path.is_empty());
    Ok((project.with_context(|| format!("`{typed}` is not a path within a project, such as /demo/keys/id.pem"))?, path))
}
