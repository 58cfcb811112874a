//! Searches of real indexes.

mod against_a_scan;
mod literals;
mod pages;
mod ranking;
mod suggestions;
mod text;

use std::sync::{Arc, LazyLock};

use refscope_store::{Content, NewFile, NewSnapshot, Store, View};
use roaring::RoaringBitmap;
use tempfile::TempDir;

use crate::*;

struct Corpus {
    view: Arc<View>,
    visible: RoaringBitmap,
    _directory: TempDir,
}

impl Corpus {
    /// A path starts with its project, or with `project@revision`. Later files are newer.
    fn new(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let directory = TempDir::new().unwrap();
        let store = Store::open(&directory).unwrap();
        let (mut writer, mut snapshots) = (store.writer().unwrap(), Vec::<NewSnapshot>::new());
        for ((path, text), modified) in files.iter().zip(1..) {
            let (head, path) = path.as_ref().split_once('/').unwrap();
            let (project, revision) = head.split_once('@').unwrap_or((head, ""));
            let prepared = writer
                .preparer()
                .prepare(text.as_ref().as_bytes(), |text| refscope_syntax::Language::detect(path, text))
                .unwrap();
            let content = Content::Document(writer.add(prepared).unwrap());
            if snapshots.last().is_none_or(|last| (&*last.project, &*last.revision) != (project, revision)) {
                snapshots.push(NewSnapshot {
                    project: project.into(),
                    revision: revision.into(),
                    ..Default::default()
                });
            }
            let file = NewFile { path: path.into(), size: text.as_ref().len() as u64, modified, content };
            snapshots.last_mut().unwrap().files.push(file);
        }
        writer.publish(snapshots, &[]).unwrap();
        writer.finish().unwrap();
        let view = store.live().unwrap();
        Self { visible: (0..view.files().len() as u32).collect(), view, _directory: directory }
    }

    fn try_search(&self, fields: &[(&str, &str)], options: Options) -> Result<Search, SearchError> {
        Search::new(self.view.clone(), &self.visible, &Query::parse(&request(fields))?, options)
    }

    #[track_caller]
    fn search(&self, fields: &[(&str, &str)]) -> Search {
        self.try_search(fields, Options::default()).unwrap()
    }

    /// The matching files, best first.
    #[track_caller]
    fn paths(&self, fields: &[(&str, &str)]) -> Vec<String> {
        paths(&self.search(fields).page(0, 1000, &LineOptions::default()).unwrap())
    }

    #[track_caller]
    fn lines(&self, fields: &[(&str, &str)]) -> Vec<String> {
        printed(&self.search(fields).page(0, 1000, &LineOptions::default()).unwrap())
    }

    fn slot(&self, path: &str) -> u32 {
        self.view.files().iter().position(|file| &*file.path == path).unwrap() as u32
    }
}

fn request(fields: &[(&str, &str)]) -> Request {
    let mut request = Request::default();
    for (name, value) in fields {
        assert!(request.set(name, value));
    }
    request
}

fn paths(hits: &[FileHit]) -> Vec<String> {
    hits.iter().map(|hit| hit.path.clone()).collect()
}

/// Each line as `name:number: text with «matches»  in scope()  tag`.
fn printed(hits: &[FileHit]) -> Vec<String> {
    let print = |hit: &FileHit, line: &Line| {
        let mut text = line.text.clone();
        for span in line.matches.iter().rev() {
            text.insert(span.end, '»');
            text.insert(span.start, '«');
        }
        let scope = line.scope.iter().map(|scope| format!("  in {}()", scope.name));
        let labels: String = scope.chain(line.tag.iter().map(|tag| format!("  {tag}"))).collect();
        let sign = match line.kind {
            LineKind::Match => ':',
            LineKind::Context => '-',
            LineKind::Split => '+',
        };
        format!("{}:{}{sign} {}{labels}", hit.path.rsplit('/').next().unwrap(), line.number, text.trim_start())
    };
    hits.iter().flat_map(|hit| hit.lines.iter().map(move |line| print(hit, line))).collect()
}

const POOL_H: &str = "#include <cstddef>
class Pool {
public:
  void grow(int step);
  int getFreeSize() const { return size; }
  int size = 1 << 6;
};
";

const POOL_CPP: &str = r#"#include "pool.h"
// The size never shrinks. Call with the lock held.
void Pool::grow(int step) {
  int size = step;
  void *block = malloc(size);
  if (!block)
    fail("out of memory while "
         "growing the pool");
  free(block);
}
"#;

static DEMO: LazyLock<Corpus> = LazyLock::new(|| {
    Corpus::new(&[
        ("demo/lib/pool.h", POOL_H),
        ("demo/lib/pool.cpp", POOL_CPP),
        ("demo/lib/node.c", "void *leak(struct Node *n) {\n  lock(n->getParent());\n  return malloc(8);\n}\n"),
        ("demo/test/pool_test.cpp", "void check(Pool pool) {\n  pool.grow(1);\n  pool.grow(2);\n  calloc(1, 1);\n}\n"),
        ("demo/README.md", "A Pool can grow until it is out\nof memory.\n=size\n"),
        ("demo@v1/lib/pool.h", "class OldPool {};\n"),
        ("tools/run.py", "def grow(pool):\n    lock = pool\n"),
    ])
});

#[test]
fn every_example_of_the_help_page_finds_something_on_any_site() {
    let kettle = "def bring_to_boil(water):\n    # Wait for bubbles.\n    # never leave unattended\n    return thermostat(water)\n";
    let other = Corpus::new(&[("home/kitchen/kettle.py", kettle), ("home/notes.txt", "nothing\n")]);
    for (corpus, sample) in [(&*DEMO, Sample::default()), (&other, Sample::of(&other.view, &other.visible).unwrap())] {
        for example in EXAMPLES {
            let (mut request, text) = (example.request(), sample.reword(example));
            request.set(example.field, &text);
            let query = Query::parse(&request).unwrap();
            let mut search = Search::new(corpus.view.clone(), &corpus.visible, &query, Options::default()).unwrap();
            let found = search.page(0, 100, &LineOptions::default()).unwrap().len();
            assert!((1..6).contains(&found), "{text} finds {found} files");
        }
    }
}
