//! `refscope project`: lists, renames and removes the projects of a data directory.

use std::process::ExitCode;

use anstream::println;
use refscope_indexer::Source;
use refscope_store::{Hosted, Store};

use crate::arguments::Data;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects, with their sources and who may see them
    List,
    /// Give a project another name; its pins and its `allow` list go with it
    Rename {
        /// Its name
        old: String,
        /// The name that it gets
        new: String,
    },
    /// Take a project out of service; its pins go on working, under its last `allow` list
    Remove {
        /// Its name
        name: String,
    },
}

pub(super) fn run(Arguments { data, action }: Arguments) -> anyhow::Result<ExitCode> {
    let store = data.open()?;
    match action {
        Action::List => list(&store)?,
        Action::Rename { old, new } => {
            let new = Source::new(new, "")?.name;
            let mut writer = store.writer()?;
            writer.rename_project(&old, &new)?;
            writer.finish()?;
            println!(
                "Renamed {old} to {new}. Rename it in the configuration file or on disk too, or {old} comes back."
            );
        }
        Action::Remove { name } => {
            let mut writer = store.writer()?;
            writer.remove_project(&name)?;
            writer.finish()?;
            println!("Removed {name}. Take it out of the configuration file or the source root too, or it comes back.");
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(store: &Store) -> anyhow::Result<()> {
    for snapshot in store.live()?.snapshots().iter().filter(|snapshot| snapshot.revision.is_empty()) {
        let readers = match snapshot.allow.as_deref() {
            None => "everyone".to_owned(),
            Some([]) => "nobody".to_owned(),
            Some(rules) => Vec::from_iter(rules.iter().map(|rule| Hosted::explain_rule(rule))).join(", "),
        };
        println!("{}\t{}\t{readers}", snapshot.project, snapshot.source.clone().unwrap_or_default().display());
    }
    Ok(())
}
