//! Turns a page's list into the rows that a pin keeps, and those rows back into lines.

use refscope_search::{
    FileHit, Line, LineKind, LineOptions, Occurrence, Options, Query, Search, SearchError, lines_of,
};
use refscope_store::{PinnedFile, PinnedList, PinnedRow, Slot};
use refscope_syntax::Scope;

use super::address::{Address, Kind};
use crate::pages::search;
use crate::{Error, Reader, Result, format, symbols};

const MOST_ROWS: usize = 200_000;
const SPLIT_GROUP: &str = "Split over adjacent string literals";
/// One more than a pin takes, so that a longer list is noticed.
const ALL_LINES: LineOptions = LineOptions { limit: Some(MOST_ROWS + 1), context: 0, syntax: false };

/// The whole list at `address`, which `reader` has opened, or `None` if that page is no list.
pub(super) fn read(reader: &Reader, address: &Address) -> Result<Option<PinnedList>> {
    let mut collector = Collector { reader, list: PinnedList::default(), rows: 0 };
    search::context(&reader.params)?;
    match address.kind {
        Kind::Home | Kind::Path | Kind::Symbol => return Ok(None),
        Kind::Search => collector.search()?,
        Kind::More => collector.matching_lines()?,
        Kind::References => collector.references()?,
    }
    Ok(Some(collector.list))
}

/// A file that has no rows counts as one.
pub(super) fn weight(file: &PinnedFile) -> usize {
    file.rows.len().max(1)
}

/// `12 lines in 3 files`, or `3 files` if they have no lines.
pub(super) fn summary(files: &[PinnedFile]) -> String {
    let paths: std::collections::BTreeSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let paths = format::count(paths.len(), "file");
    match files.iter().map(|file| file.rows.len()).sum::<usize>() {
        0 => paths,
        rows => format!("{} in {paths}", format::count(rows, "line")),
    }
}

/// The `count` rows from `start` on.
pub(super) fn window(files: &[PinnedFile], mut start: usize, mut count: usize) -> Vec<PinnedFile> {
    let mut window = Vec::new();
    for file in files {
        let taken = weight(file).saturating_sub(start).min(count);
        if taken > 0 {
            window.push(with_rows(file, file.rows.iter().skip(start).take(taken).cloned().collect()));
        }
        (start, count) = (start.saturating_sub(weight(file)), count - taken);
    }
    window
}

pub(super) fn with_rows(file: &PinnedFile, rows: Vec<PinnedRow>) -> PinnedFile {
    PinnedFile { group: file.group.clone(), path: file.path.clone(), revision: file.revision.clone(), rows }
}

pub(super) fn slot(reader: &Reader, file: &PinnedFile) -> Result<Slot> {
    let snapshot = reader.view.snapshot(file.project(), &file.revision);
    let slot = snapshot.and_then(|snapshot| reader.view.find(snapshot, &file.path));
    slot.ok_or_else(|| Error::internal(format!("a pinned list names {}, which its snapshot lacks", file.path)))
}

/// One hit for each of `files`, with the scopes and tags that were kept rather than those of the index.
pub(super) fn hits(reader: &Reader, files: &[PinnedFile], options: &LineOptions) -> Result<Vec<FileHit>> {
    let mut hits = Vec::new();
    for group in files.chunk_by(|left, right| left.group == right.group) {
        let places = |file: &PinnedFile| Ok((slot(reader, file)?, file.rows.iter().flat_map(occurrences).collect()));
        let places = group.iter().map(places).collect::<Result<_>>()?;
        hits.extend(symbols::hits(reader, places, options)?);
    }
    for (hit, file) in hits.iter_mut().zip(files) {
        for line in &mut hit.lines {
            if let Ok(index) = file.rows.binary_search_by_key(&line.number, |row| row.line) {
                let PinnedRow { scope, tag, .. } = file.rows[index].clone();
                line.scope = scope.map(|(name, first_line, last_line)| Scope { name, first_line, last_line });
                line.tag = tag;
            }
        }
    }
    Ok(hits)
}

fn occurrences(row: &PinnedRow) -> impl Iterator<Item = Occurrence> {
    let unmarked = row.matches.is_empty().then_some((0, 0));
    row.matches.iter().copied().chain(unmarked).map(|(start, end)| Occurrence { line: row.line, columns: start..end })
}

struct Collector<'a> {
    reader: &'a Reader,
    list: PinnedList,
    rows: usize,
}

impl Collector<'_> {
    fn query(&mut self) -> Result<Query> {
        let request = search::request(&self.reader.params);
        if request.is_empty() {
            return Err(Error::bad_request("There is no list to pin, since no field holds a query."));
        }
        self.list.title = request.title();
        Ok(Query::parse(&request)?)
    }

    fn search(&mut self) -> Result<()> {
        let (reader, query) = (self.reader, self.query()?);
        let mut search = Search::new(reader.view.clone(), &reader.visible, &query, search::options(reader))?;
        search.hits(ALL_LINES).try_for_each(|hit| self.add("", hit?))?;
        search.split_hits(MOST_ROWS + 1, &ALL_LINES)?.into_iter().try_for_each(|hit| self.add(SPLIT_GROUP, hit))?;
        if search.total().out_of_time { Err(SearchError::OutOfTime.into()) } else { Ok(()) }
    }

    fn matching_lines(&mut self) -> Result<()> {
        let (reader, query) = (self.reader, self.query()?);
        self.list.title = query.to_string();
        let hit = lines_of(&reader.view, reader.file(&reader.path)?, &query, &ALL_LINES, search::options(reader))?;
        if hit.lines.is_empty() { Ok(()) } else { self.add("", hit) }
    }

    fn references(&mut self) -> Result<()> {
        let (reader, whole) = (self.reader, symbols::whole_list(self.reader)?);
        (self.list.title, self.list.lookup) = (whole.title, whole.lookup.unwrap_or_default());
        for (group, places) in whole.groups {
            let options = Options { budget: reader.budget.clone(), ..Options::default() };
            let mut search = Search::of_list(reader.view.clone(), &reader.visible, places, options);
            search.hits(ALL_LINES).try_for_each(|hit| self.add(group, hit?))?;
        }
        Ok(())
    }

    /// A pin never keeps part of a list.
    fn add(&mut self, group: &str, hit: FileHit) -> Result<()> {
        self.reader.budget.check()?;
        let row = |line: Line| PinnedRow {
            line: line.number,
            matches: line.matches.iter().map(|found| (found.start as u32, found.end as u32)).collect(),
            scope: line.scope.map(|scope| (scope.name, scope.first_line, scope.last_line)),
            tag: line.tag.or_else(|| (line.kind == LineKind::Split).then(|| "split string".to_owned())),
        };
        let file = PinnedFile {
            group: group.to_owned(),
            revision: self.reader.view.snapshot_of(hit.slot).revision.clone(),
            path: hit.path,
            rows: hit.lines.into_iter().map(row).collect(),
        };
        self.rows += weight(&file);
        if self.rows > MOST_ROWS {
            let most = format::count(MOST_ROWS, "line");
            return Err(Error::bad_request(format!("A pinned list has at most {most}. Narrow the search.")));
        }
        self.list.files.push(file);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_of_any_size_give_each_row_once() {
        let file = |rows: u32| PinnedFile {
            path: format!("/p/{rows}"),
            rows: (0..rows).map(|line| PinnedRow { line, ..PinnedRow::default() }).collect(),
            ..PinnedFile::default()
        };
        let rows = |files: &[PinnedFile]| -> Vec<_> {
            let of_file = |file: &PinnedFile| {
                Vec::from_iter((0..weight(file)).map(|i| (file.path.clone(), file.rows.get(i).cloned())))
            };
            files.iter().flat_map(of_file).collect()
        };
        let files = [3, 0, 5, 1].map(file);
        for size in 1..12 {
            let pages: Vec<_> = (0..12).flat_map(|page| window(&files, page * size, size)).collect();
            assert_eq!(rows(&pages), rows(&files));
        }
    }
}
