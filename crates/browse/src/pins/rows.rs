//! Counts and pages the rows of a pinned list.

use refscope_store::{PinnedFile, PinnedRow};

use crate::format;

/// How many rows a file takes. One that is listed with no line takes one.
pub fn count_of(file: &PinnedFile) -> usize {
    file.rows.len().max(1)
}

/// `12 lines in 3 files`, or `3 files` if they have no lines.
pub fn summary(files: &[PinnedFile]) -> String {
    let paths: std::collections::BTreeSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let paths = format::count(paths.len(), "file");
    match files.iter().map(|file| file.rows.len()).sum::<usize>() {
        0 => paths,
        rows => format!("{} in {paths}", format::count(rows, "line")),
    }
}

/// The `count` rows from `start` on.
pub fn window(files: &[PinnedFile], mut start: usize, mut count: usize) -> Vec<PinnedFile> {
    let mut window = Vec::new();
    for file in files {
        let taken = count_of(file).saturating_sub(start).min(count);
        if taken > 0 {
            window.push(with_rows(file, file.rows.iter().skip(start).take(taken).cloned().collect()));
        }
        (start, count) = (start.saturating_sub(count_of(file)), count - taken);
    }
    window
}

pub(super) fn with_rows(file: &PinnedFile, rows: Vec<PinnedRow>) -> PinnedFile {
    PinnedFile { group: file.group.clone(), path: file.path.clone(), revision: file.revision.clone(), rows }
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
                Vec::from_iter((0..count_of(file)).map(|i| (file.path.clone(), file.rows.get(i).cloned())))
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
