//! The short reads that every page makes. This is the only module that uses rusqlite, and its connections cannot write.
//!
//! sqlx owns each database. But it runs a query on another thread, and waking that costs more than finding a row does.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row, params_from_iter};

use crate::error::from_sqlite;
use crate::pool::{Access, LONGEST_BUSY_WAIT, Pool};
use crate::sql::{Columns, Value, for_sqlite};
use crate::{Error, Result};

pub(crate) struct Lookups(Pool<Connection>);

impl Lookups {
    pub(crate) fn new(path: &Path) -> Self {
        Self(Pool::new(path))
    }

    pub(crate) fn rows<T: Columns>(&self, query: &'static str, parameters: &[&str]) -> Result<Vec<T>> {
        let read = |connection: &mut Connection| {
            let mut statement = connection.prepare_cached(&for_sqlite(query))?;
            statement.query_and_then(params_from_iter(parameters), |row| T::from_row(values(row)?))?.collect()
        };
        self.0.lend(|access| self.connect(access), read)
    }

    fn connect(&self, access: Access) -> Result<Connection> {
        let path = percent_encode(self.0.path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
        let uri = format!("file:{path}?immutable={}", access == Access::Immutable);
        let connection = Connection::open_with_flags(uri, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
        connection.busy_timeout(LONGEST_BUSY_WAIT)?;
        // The operating system caches the rows, so SQLite's cache need hold only the tree's inner pages. Setting its size
        // also reads the file, so a log that cannot be created fails here rather than at the first query.
        connection.execute_batch("PRAGMA cache_size = -512; PRAGMA query_only = true")?;
        Ok(connection)
    }
}

fn values(row: &Row) -> Result<Vec<Value>> {
    let value = |column| {
        Ok(match row.get_ref(column)? {
            ValueRef::Text(_) => Value::Text(row.get(column)?),
            ValueRef::Blob(bytes) => Value::Bytes(Some(bytes.to_vec())),
            _ => Value::Integer(row.get(column)?),
        })
    };
    (0..row.as_ref().column_count()).map(value).collect()
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        from_sqlite(error.sqlite_error().map_or(0, |cause| cause.extended_code), &error.to_string())
    }
}
