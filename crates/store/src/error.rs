//! What can go wrong in a data directory, in words for its administrator.

use std::io::ErrorKind;
use std::path::PathBuf;

use tantivy::TantivyError;

/// The result of a call to the store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the store.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another process is writing.
    #[error("another indexer is already running on the data directory {0}")]
    Locked(PathBuf),
    /// A later release wrote the record.
    #[error("the data directory has format {0}, which is newer than this Refscope knows; upgrade Refscope")]
    NewerFormat(i64),
    /// There is no room to write.
    #[error("the disk that holds the data directory is full")]
    DiskFull,
    /// There is no right to write.
    #[error("the data directory is read-only for this user")]
    ReadOnly,
    /// The derived data lacks something that the record holds.
    #[error("the index must be rebuilt from the stored text; `refscope index` and `refscope serve` do that")]
    NeedsRebuild,
    /// A purge overtook the view that was being read.
    #[error("a file was purged from the index meanwhile; try again")]
    Purged,
    /// No project has the name.
    #[error("there is no project named {0}")]
    UnknownProject(String),
    /// A project has the name already.
    #[error("there is a project named {0} already")]
    ProjectExists(String),
    /// Stored bytes do not read back.
    #[error("stored data is damaged: {0}")]
    Damaged(String),
    /// The file system refused.
    #[error("the data directory cannot be used: {0}")]
    Io(std::io::Error),
    /// SQLite or tantivy refused.
    #[error("the data directory cannot be used: {0}")]
    Engine(String),
    /// One of a cluster's services does not answer. The cause is for its administrator.
    #[error("{0} is not available: {1}")]
    ServiceDown(Service, String),
    /// A cluster is not set up as it must be.
    #[error("{0}")]
    Setting(String),
    /// Another worker has taken the job.
    #[error("the job's lease has run out, and another worker has it")]
    LeaseLost,
    /// A look-up would have to read more of a cluster's projects than one may.
    #[error("it would have to read more than {0} projects at once")]
    TooWide(usize),
    /// A node is still downloading a repository.
    #[error("this server is still fetching the repository")]
    Fetching,
    /// A mirror could not be carried to or from a cluster's object store.
    #[error("the repository could not be copied: {0}")]
    Repository(String),
}

/// What a cluster is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Service {
    /// It holds the catalogue.
    #[error("PostgreSQL")]
    Postgres,
    /// It says which projects a search must read.
    #[error("OpenSearch")]
    OpenSearch,
    /// It holds the content.
    #[error("The object store")]
    Objects,
}

/// Runs `work`, which may read a cluster's views.
///
/// A view there reads a project's list of files when it is first asked for one of them. Those calls cannot return an
/// error, so a failure unwinds to here, with an [`Error`] as its payload and with no report of a panic.
pub fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    caught.map_err(|payload| *payload.downcast().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Io(error),
        }
    }
}

pub(crate) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

/// The low byte of an extended code is one of the primary codes at <https://sqlite.org/rescode.html>.
pub(crate) fn from_sqlite(extended_code: i32, message: &str) -> Error {
    const READONLY: i32 = 8;
    const IOERR: i32 = 10;
    const CORRUPT: i32 = 11;
    const FULL: i32 = 13;
    const NOTADB: i32 = 26;
    match extended_code & 0xff {
        READONLY => Error::ReadOnly,
        IOERR => Error::Io(std::io::Error::other(format!("{message}; the disk may be full or failing"))),
        FULL => Error::DiskFull,
        CORRUPT | NOTADB => damaged(message),
        _ => Error::Engine(message.to_owned()),
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let Some(cause) = error.as_database_error() else { return Self::Engine(error.to_string()) };
        from_sqlite(cause.code().and_then(|code| code.parse().ok()).unwrap_or(0), cause.message())
    }
}

impl From<TantivyError> for Error {
    fn from(error: TantivyError) -> Self {
        match error {
            TantivyError::IoError(cause) => std::io::Error::new(cause.kind(), cause).into(),
            TantivyError::DataCorruption(_) => Self::Damaged(error.to_string()),
            _ => Self::Engine(error.to_string()),
        }
    }
}
