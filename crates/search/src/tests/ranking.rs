//! Scores the ranking on queries whose right first result is known.

use super::*;

const FILES: &[(&str, &str)] = &[
    (
        "p/app/busy.cpp",
        "void run() { Buffer a, b; Buffer c; flush(a); flush(b); flush(c); int limit = 1; use(limit, limit); }\n",
    ),
    ("p/app/holder.h", "class Buffer;\nstruct Holder { int Buffer; int unflushed, reflush; };\n"),
    ("p/app/messages.txt", "cannot open the file\n"),
    (
        "p/core/buffer.h",
        "// Holds bytes until they are written out.\nclass Buffer { char *bytes; };\nvoid flush(Buffer &);\n",
    ),
    ("p/core/config.h", "// How many requests may wait.\nconst int limit = 64;\n#define RETRY_COUNT 3\n"),
    ("p/core/io/socket.cpp", "void send() { retry(RETRY_COUNT, RETRY_COUNT); }\n"),
    ("p/core/socket.h", "void send();\n"),
    (
        "p/core/write.cpp",
        "// Writes what has gathered.\nvoid flush(Buffer &buffer) {}\nint decode();\nint unpack() { return decode(); }\n",
    ),
    ("p/docs/errors.md", "out of room: out of room, that is\n"),
    ("p/core/errors.c", "// A table of the messages.\nchar *full = \"out of room\";\n"),
    ("p/docs/short.txt", "timeout timeout timeout deadline\n"),
    ("p/docs/slow.txt", "timeout deadline deadline deadline\n"),
    ("p/generated/wire.pb.cc", "int decode() { return decode() + decode(); }\n"),
    ("p/test/open.txt", "cannot open the file\ncannot open the file\n"),
    ("p/test/write_test.cpp", "void flush() { flush(); }\nclass Buffer {};\n"),
    ("p/third_party/zip/buffer.h", "class Buffer { Buffer() {} };\n"),
];

const RIGHT_FIRST: &[(&str, &str, &str)] = &[
    ("refs", "flush", "core/write.cpp"),
    ("refs", "Buffer", "core/buffer.h"),
    ("refs", "limit", "core/config.h"),
    ("refs", "decode", "core/write.cpp"),
    ("defs", "Buffer", "core/buffer.h"),
    ("defs", "limit", "core/config.h"),
    ("full", "RETRY_COUNT", "core/config.h"),
    ("full", "retry_count", "core/config.h"),
    ("full", "timeout", "docs/short.txt"),
    ("full", "timeout OR deadline^5", "docs/slow.txt"),
    ("full", "\"cannot open\"", "app/messages.txt"),
    ("path", "socket", "core/socket.h"),
    ("code", "flush(", "core/write.cpp"),
    ("query", "flush", "core/write.cpp"),
    ("query", "io/socket.cpp:1", "core/io/socket.cpp"),
    ("query", "out of room", "core/errors.c"),
    ("query", "buffer", "core/buffer.h"),
    ("query", "cannot open the file", "app/messages.txt"),
];

#[test]
fn the_mean_reciprocal_rank_is_one() {
    let corpus = Corpus::new(FILES);
    let rank = |&(field, text, path): &(&'static str, &'static str, &str)| {
        (text, 1 + corpus.paths(&[(field, text)]).iter().position(|found| found[3..] == *path).unwrap())
    };
    let ranks: Vec<(&str, usize)> = RIGHT_FIRST.iter().map(rank).collect();
    let score = ranks.iter().map(|(_, rank)| 1.0 / *rank as f64).sum::<f64>() / ranks.len() as f64;
    assert!(score >= 1.0, "{score}: {ranks:?}");
}

#[test]
fn the_box_shows_a_definition_that_lies_beyond_the_first_lines() {
    let corpus = Corpus::new(&[("p/a.c", format!("{}int total;\n", "// total\n".repeat(9))), ("p/b.c", String::new())]);
    let shown = |field| {
        let hits = corpus.search(&[(field, "total")]).page(0, 1, &LineOptions { limit: Some(3), ..Default::default() });
        hits.unwrap()[0].lines.iter().map(|line| line.number).collect::<Vec<_>>()
    };
    assert_eq!(shown("query"), [1, 2, 10]);
    assert_eq!(shown("full"), [1, 2, 3]);
}
