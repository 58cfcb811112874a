//! The files of one snapshot. Every state that holds the snapshot shares its table.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::{FrameNumbers, Rows, Totals};
use crate::codec::unpack_bitmap;
use crate::database::Database;
use crate::holdings::Home;
use crate::memo::Memos;
use crate::{Result, sql};

pub(crate) struct Table {
    /// No other table of this process has it, not even one of the same snapshot after a purge.
    pub(crate) serial: u64,
    pub(crate) home: Home,
    pub(crate) totals: Totals,
    pub(crate) memos: Memos,
    rows: OnceLock<Rows>,
    /// Where they are read from, with the snapshot's row and its project.
    origin: Option<(Arc<Shelf>, u32, Box<str>)>,
}

/// Where a cluster's node reads tables from, each when it is first needed.
pub(crate) struct Shelf {
    pub(super) record: Arc<Database>,
    pub(super) frames: Arc<FrameNumbers>,
    /// In all the tables that have been read since the catalog last let go of them.
    pub(super) files_read: AtomicUsize,
}

impl Table {
    fn new(home: Home, totals: Totals, rows: OnceLock<Rows>) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self {
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            home,
            totals,
            memos: Memos::default(),
            rows,
            origin: None,
        }
    }

    pub(super) fn of(rows: Rows) -> Self {
        Self::new(0, Totals::of(&rows.files), rows.into())
    }

    pub(super) fn unread(origin: (Arc<Shelf>, u32, Box<str>), home: Home, totals: Totals) -> Self {
        Self { origin: Some(origin), ..Self::new(home, totals, OnceLock::new()) }
    }

    /// If they cannot be read, it unwinds to [`catching`](crate::catching).
    #[inline]
    pub(crate) fn rows(&self) -> &Rows {
        self.rows.get_or_init(|| self.read().unwrap_or_else(|error| std::panic::resume_unwind(Box::new(error))))
    }

    fn read(&self) -> Result<Rows> {
        let (shelf, snapshot, project) = self.origin.as_ref().expect("a table has its rows or their origin");
        shelf.files_read.fetch_add(self.totals.files, Ordering::Relaxed);
        shelf.record.run(async |connection| {
            let files = sql::query_scalar::<Vec<u8>>("SELECT files FROM snapshot WHERE id = ?").bind(snapshot);
            let ids = unpack_bitmap(&files.fetch_one(&mut *connection).await?)?;
            Rows::load(connection, (self.home, project, ids), None, &shelf.frames).await
        })
    }

    /// About how much memory it takes, with what readers work out from it.
    pub(crate) fn bytes(&self) -> usize {
        self.totals.files * 256
    }
}
