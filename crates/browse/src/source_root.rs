//! Where the projects lie on the server's disk, for tools that keep their checkouts current.

use std::collections::BTreeSet;
use std::path::Path;

use crate::{Error, ErrorKind, Result, Visit};

impl Visit {
    /// The one directory that holds every checkout which is named as its project is. Only administrators may ask.
    pub fn source_root(&self) -> Result<&Path> {
        if !self.visitor.is_admin() {
            return Err(Error::new(ErrorKind::Forbidden, "Only an administrator is told where the source lies."));
        }
        let checkouts =
            self.projects().filter_map(|own| own.source.as_deref().filter(|path| path.ends_with(&own.project)));
        let mut roots = BTreeSet::from_iter(checkouts.filter_map(Path::parent));
        let root = roots.pop_first().filter(|_| roots.is_empty());
        root.ok_or_else(|| {
            Error::not_found("This site has no source root: its projects do not lie side by side in one directory.")
        })
    }
}
