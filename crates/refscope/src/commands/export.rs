//! `refscope export`: a project's symbols and references as plain SQLite tables.

use std::path::{Path, PathBuf};

use anyhow::Context;
use refscope_browse::TableRow;
use refscope_browse::{Visit, format};
use rusqlite::{Connection, params};

use crate::arguments::Data;
use crate::progress_bar;

/// `docs/exporting.md` describes these.
const TABLES: &str = "
    PRAGMA journal_mode = OFF;
    CREATE TABLE symbol (id INTEGER PRIMARY KEY, name TEXT, qualified_name TEXT, kind TEXT, path TEXT, line INTEGER, project TEXT);
    CREATE TABLE reference (
        symbol INTEGER REFERENCES symbol, path TEXT, line INTEGER, column INTEGER, role TEXT, certainty TEXT, function TEXT);
    CREATE TABLE undecided (name TEXT, path TEXT, line INTEGER, column INTEGER, function TEXT);
    CREATE TABLE override (method INTEGER REFERENCES symbol, base INTEGER REFERENCES symbol, PRIMARY KEY (method, base));";
const INDEXES: &str = "
    CREATE INDEX symbol_by_name ON symbol (name);
    CREATE INDEX reference_by_symbol ON reference (symbol, role);
    CREATE INDEX undecided_by_name ON undecided (name);";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    project: String,
    /// The database to write. One that is there is replaced once the new one is whole
    #[arg(long, value_name = "FILE")]
    sqlite: PathBuf,
    /// Export an indexed branch or tag
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    #[command(flatten)]
    data: Data,
}

pub(crate) fn run(Arguments { project, sqlite, rev, data }: Arguments) -> anyhow::Result<()> {
    let visit = data.visit(&rev.unwrap_or_default())?;
    let unfinished = sqlite.with_added_extension("unfinished");
    // What a run that was killed has left.
    let _ = std::fs::remove_file(&unfinished);
    let counts = write(&visit, &project, &unfinished).inspect_err(|_| _ = std::fs::remove_file(&unfinished))?;
    std::fs::rename(&unfinished, &sqlite).with_context(|| format!("{} cannot be written", sqlite.display()))?;
    let [symbols, references, undecided] = counts;
    let (symbols, references) = (format::count(symbols, "symbol"), format::count(references, "reference"));
    anstream::println!("{}: {symbols}, {references}, and {} undecided", sqlite.display(), format::number(undecided));
    Ok(())
}

/// Gives the numbers of symbols, references and undecided uses.
fn write(visit: &Visit, project: &str, path: &Path) -> anyhow::Result<[u64; 3]> {
    let mut connection = Connection::open(path).with_context(|| format!("{} cannot be written", path.display()))?;
    connection.execute_batch(TABLES)?;
    let (transaction, bar, mut counts) = (connection.transaction()?, progress_bar::counting("Exporting"), [0; 3]);
    visit.tables(project, |row| {
        let mut insert = |count: Option<usize>, query, values: &[&dyn rusqlite::ToSql]| {
            count.into_iter().for_each(|count| counts[count] += 1);
            anyhow::Ok(transaction.prepare_cached(query)?.execute(values).map(drop)?)
        };
        match row {
            TableRow::Symbol { id, entity, project, path, line } => {
                let values = params![id, entity.name, entity.qualified_name, entity.kind.name(), path, line, project];
                insert(Some(0), "INSERT INTO symbol VALUES (?, ?, ?, ?, ?, ?, ?)", values)
            }
            TableRow::Reference { symbol: Some(symbol), path, line, column, role, certainty, function, .. } => {
                let values = params![symbol, path, line, column, role, certainty, function];
                insert(Some(1), "INSERT INTO reference VALUES (?, ?, ?, ?, ?, ?, ?)", values)
            }
            TableRow::Reference { name, path, line, column, function, .. } => insert(
                Some(2),
                "INSERT INTO undecided VALUES (?, ?, ?, ?, ?)",
                params![name, path, line, column, function],
            ),
            TableRow::Override(method, base) => {
                insert(None, "INSERT OR IGNORE INTO override VALUES (?, ?)", params![method, base])
            }
            TableRow::Progress(done, total) => {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
                Ok(())
            }
            _ => Ok(()),
        }
    })?;
    transaction.execute_batch(INDEXES)?;
    transaction.commit()?;
    bar.finish_and_clear();
    Ok(counts)
}
