//! Tells tests, generated files, vendored code and archives' members by their paths and by `.gitattributes`. Results put them last.

use std::ops::Range;
use std::sync::Arc;

use refscope_store::{Snapshot, View};
use refscope_syntax::Attributes;
use roaring::RoaringBitmap;

const TEST_WORDS: &[&str] =
    &["test", "tests", "testing", "unittest", "unittests", "testsuite", "selftests", "testdata"];
const TEST_DIRECTORIES: &[&str] = &["spec", "fixtures"];
const DIRECTORIES: &[&str] = &[
    "generated",
    "gen",
    "autogen",
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "external",
    "node_modules",
];
const NAME_PARTS: &[&str] = &[".pb.", "_pb2.", ".min.", ".gen.", ".generated.", "_generated.", "-lock."];

/// The files in a view's focus that are seldom what a search is for.
pub(crate) struct Demoted(pub(crate) RoaringBitmap);

/// Those of one snapshot, as runs counted from its first file.
struct DemotedRuns(Vec<Range<u32>>);

impl Demoted {
    pub(crate) fn of(view: &View) -> Arc<Self> {
        view.memo(|| {
            let mut files = RoaringBitmap::new();
            for snapshot in view.snapshots_in_focus().filter(|own| !own.slots.is_empty()) {
                let first = snapshot.slots.start;
                for run in &view.snapshot_memo(first, || DemotedRuns::of(view, snapshot)).0 {
                    files.insert_range(first + run.start..first + run.end);
                }
            }
            Self(files)
        })
    }
}

impl DemotedRuns {
    fn of(view: &View, snapshot: &Snapshot) -> Self {
        let attributes = attributes_of(view, snapshot);
        // Files come sorted, so a directory is judged once.
        let (mut runs, mut judged) = (Vec::<Range<u32>>::new(), ("", false));
        for (file, index) in view.files_in(snapshot.slots.clone()).iter().zip(0..) {
            let (directory, name) = file.path.rsplit_once('/').unwrap_or_default();
            if judged.0 != directory {
                judged = (directory, is_directory_demoted(directory));
            }
            let set = attributes.of(&file.path[snapshot.project.len() + 2..]);
            let is_in_archive = file.path.contains("!/");
            if judged.1 || is_in_archive || is_name_demoted(name) || set.is_generated || set.is_vendored {
                match runs.last_mut() {
                    Some(run) if run.end == index => run.end += 1,
                    _ => runs.push(index..index + 1),
                }
            }
        }
        Self(runs)
    }
}

/// A file of attributes that cannot be read only leaves the order as it was.
fn attributes_of(view: &View, snapshot: &Snapshot) -> Attributes {
    let path = |slot| &view.file(slot).path[snapshot.project.len() + 2..];
    let mut attributes = Attributes::default();
    for slot in snapshot.slots.clone().filter(|&slot| Attributes::is_file(path(slot))) {
        attributes.add(path(slot), view.file(slot).size, || view.bytes(slot).ok());
    }
    attributes
}

fn has_test_word(name: &str) -> bool {
    name.split(['_', '-', '.']).any(|word| TEST_WORDS.contains(&word))
}

/// Whether a path, which starts with `/` and its project, is that of a test.
pub fn is_test(path: &str) -> bool {
    let (directory, name) = path.rsplit_once('/').unwrap_or_default();
    has_directory(directory, is_test_directory) || is_test_name(name)
}

/// The project's own name does not count.
fn has_directory(directory: &str, fits: impl Fn(&str) -> bool) -> bool {
    directory.to_ascii_lowercase().split('/').skip(2).any(fits)
}

fn is_test_directory(name: &str) -> bool {
    TEST_DIRECTORIES.contains(&name) || has_test_word(name)
}

fn is_test_name(name: &str) -> bool {
    let (lower, stem) = (name.to_ascii_lowercase(), name.split('.').next().unwrap_or(name));
    has_test_word(&lower) || stem.ends_with("Test") || stem.ends_with("Tests") || lower.contains(".spec.")
}

fn is_directory_demoted(directory: &str) -> bool {
    has_directory(directory, |name| DIRECTORIES.contains(&name) || is_test_directory(name))
}

fn is_name_demoted(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    is_test_name(name) || lower.ends_with(".lock") || NAME_PARTS.iter().any(|part| lower.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn judged_by_whole_words() {
        for directory in ["/p/test", "/p/a/Tests/b", "/p/third_party/z", "/p/web/__tests__", "/p/cross-project-tests"] {
            assert!(is_directory_demoted(directory), "{directory}");
        }
        for directory in ["/test", "/vendor/lib", "/p/latest", "/p/CodeGen"] {
            assert!(!is_directory_demoted(directory), "{directory}");
        }
        for name in ["io_test.go", "test_io.py", "IoTest.cpp", "io.test.js", "api.pb.cc", "Cargo.lock"] {
            assert!(is_name_demoted(name), "{name}");
        }
        for name in ["contest.c", "spin_lock.c", "LowerTypeTesting.cpp"] {
            assert!(!is_name_demoted(name), "{name}");
        }
    }
}
