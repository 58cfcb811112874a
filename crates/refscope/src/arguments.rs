//! The arguments that several subcommands share.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use bytesize::ByteSize;
use refscope_indexer::{Error, Options, Source};
use refscope_store::Store;

#[derive(clap::Args)]
pub(crate) struct Data {
    /// The directory that holds the index
    #[arg(long = "data", value_name = "DIR", default_value = "refscope-data", env = "REFSCOPE_DATA")]
    pub(crate) path: PathBuf,
}

impl Data {
    /// Opens the data directory, making it if need be.
    pub(crate) fn open_or_create(&self) -> anyhow::Result<Store> {
        Store::open(&self.path).map_err(|cause| anyhow!("{}: {cause}", self.path.display()))
    }

    /// Opens a data directory that exists, so that a mistyped name leaves nothing behind.
    pub(crate) fn open(&self) -> anyhow::Result<Store> {
        ensure!(
            Store::exists_at(&self.path),
            "there is no index in {}; name a source directory to index, or another data directory with --data",
            self.path.display()
        );
        self.open_or_create()
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "What to index")]
pub(crate) struct Sources {
    /// A project, named by the directory's last component
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// A directory in which each child directory is a project
    #[arg(long = "source", value_name = "ROOT")]
    roots: Vec<PathBuf>,
    /// Index the files that git ignores too
    #[arg(long)]
    no_ignore: bool,
    /// Leave out the files that match, written as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// List a larger file without reading it
    #[arg(long, value_name = "SIZE", default_value_t = Options::default().max_file_size, value_parser = file_size)]
    max_file_size: ByteSize,
    /// Index the branches and tags that match too, such as 'release/*', straight from git; may be repeated
    #[arg(long = "ref", value_name = "GLOB")]
    refs: Vec<String>,
}

impl Sources {
    pub(crate) fn is_empty(&self) -> bool {
        self.directories.is_empty() && self.roots.is_empty()
    }

    /// The projects that the arguments name as the disk is at this moment.
    pub(crate) fn list(&self, store: &Store) -> Result<Vec<Source>, Error> {
        let mut sources: Vec<_> =
            self.directories.iter().map(|path| Source::from_directory(path)).collect::<Result<_, _>>()?;
        for root in &self.roots {
            sources.extend(Source::children_of(root, store)?);
        }
        let options = Options {
            no_ignore: self.no_ignore,
            exclude: self.exclude.clone(),
            max_file_size: self.max_file_size,
            refs: self.refs.clone(),
        };
        sources.iter_mut().for_each(|source| source.options = options.clone());
        Ok(sources)
    }
}

fn file_size(text: &str) -> Result<ByteSize, String> {
    let size: ByteSize = text.parse().map_err(|_| "write a size such as 500KB or 64MiB")?;
    let limit = Options::FILE_SIZE_LIMIT;
    if size > limit { Err(format!("the most that can be indexed is {limit}")) } else { Ok(size) }
}
