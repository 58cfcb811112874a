use super::{found, references};
use crate::harness::{Sandbox, assert_contains};

/// `// 一覧表` and `int total;`. The last byte of the comment is that of a backslash.
const SHIFT_JIS: &[u8] = b"// \x88\xea\x97\x97\x95\\\nint total;\n";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_word_is_found_inside_a_run_of_an_unspaced_script() {
    let sandbox = Sandbox::with(&[
        ("demo/a.c", "// 等待队列已满\nint 队列长度;\n"),
        ("demo/b.md", "列队，排队。列表\n先调用drainQueue再退出\nอ่านไฟล์ใหม่\n파일을 읽는다\n"),
        ("demo/文档/api参考手册.txt", "等待队列\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(found(&server, "full", "队列"), "a.c:1 a.c:2 文档/api参考手册.txt:1");
    assert_eq!(found(&server, "full", "队列已*"), "a.c:1");
    assert_eq!(found(&server, "refs", "待队"), "文档/api参考手册.txt:1");
    assert_eq!(found(&server, "defs", "队列长度"), "a.c:2");
    for (field, word, line) in
        [("full", "drainqueue", 2), ("refs", "调用drainQueue", 2), ("full", "ไฟล์", 3), ("full", "파일", 4)]
    {
        assert_eq!(found(&server, field, word), format!("b.md:{line}"));
    }
    for word in ["参考", "api", "文档/api参考手册.txt"] {
        assert_eq!(found(&server, "path", word), "文档/api参考手册.txt");
    }
    assert_eq!(found(&server, "path", "考参"), "");
}

#[test]
fn composed_and_decomposed_letters_match() {
    let sandbox = Sandbox::with(&[
        ("demo/cafe\u{301}.py", "def pru\u{308}fe(gro\u{308}ße):\n    return größe\nprüfe(1)\n"),
        ("demo/b.py", "# PRÜFE\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    for name in ["prüfe", "pru\u{308}fe"] {
        assert_eq!(found(&server, "refs", name), "cafe\u{301}.py:1 cafe\u{301}.py:3");
        assert_eq!(found(&server, "defs", name), "cafe\u{301}.py:1");
        for field in ["full", "code", "query"] {
            assert_eq!(found(&server, field, name), "b.py:1 cafe\u{301}.py:1 cafe\u{301}.py:3", "{field}");
        }
    }
    for name in ["café", "café.py", "café.*"] {
        assert_eq!(found(&server, "path", name), "cafe\u{301}.py");
    }
    assert_eq!(references(&server, "cafe%CC%81.py", 3, 1), "cafe\u{301}.py:1 cafe\u{301}.py:3");
    assert_eq!(references(&server, "cafe%CC%81.py", 2, 12), "cafe\u{301}.py:1 cafe\u{301}.py:2");
}

#[test]
fn an_encoding_is_followed_wherever_it_is_declared() {
    let sandbox = Sandbox::with(&[
        ("demo/.gitattributes", "converted.c working-tree-encoding=SHIFT-JIS\nkept.c encoding=cp932\n"),
        ("refscope.toml", "encodings = ['set.c=Shift_JIS']\n"),
    ]);
    ["converted.c", "kept.c", "set.c", "undeclared.c"]
        .iter()
        .for_each(|name| sandbox.write(format!("demo/{name}"), SHIFT_JIS));
    sandbox.write("demo/wide.c", utf16("// 一覧表\r\nint total;\r\n"));
    let commit = sandbox.commit("demo", "Add");
    sandbox.git("demo", &["tag", "v1"]);
    let server = sandbox.serve(&["demo", "--ref", "v1", "--config", "refscope.toml", "--encoding", "wide.c=UTF-16LE"]);
    let declared = ["converted.c", "kept.c", "set.c", "wide.c"];
    assert_eq!(found(&server, "defs", "total"), declared.map(|name| format!("{name}:2")).join(" "));
    assert_eq!(server.files("defs=total&rev=v1"), server.files("defs=total"));
    for name in declared {
        for view in ["", "?rev=v1", "?a=true", &format!("?r={commit}")] {
            assert_contains(&server.page(&format!("/xref/demo/{name}{view}")), "一覧表");
        }
        assert_eq!(server.json(&format!("/api/v1/annotation?path=/demo/{name}"))[0]["revision"], *commit);
    }
    assert_contains(&server.page(&format!("/commit/demo/?r={commit}")), "kept.c");
    assert_eq!(server.page(&format!("/commit/demo/?r={commit}")).matches("一覧表").count(), declared.len());
    assert_eq!(server.get("/raw/demo/kept.c").bytes, SHIFT_JIS);
    assert_contains(&server.page("/xref/demo/undeclared.c"), "encoding=Shift_JIS");
    sandbox.run(&["index", "--encoding", "*.c=Klingon"]).fails_with("`Klingon` is not an encoding");
}

#[test]
fn a_pin_keeps_its_decoding_and_a_purge_takes_every_one() {
    let sandbox = Sandbox::with(&[("demo/other.c", "int other;\n")]);
    sandbox.write("demo/a.c", SHIFT_JIS);
    let server = sandbox.serve(&["demo"]);
    let pin = server.send(
        "POST",
        "/api/v2/permalinks",
        &[("Content-Type", "application/json")],
        r#"{"url": "/xref/demo/a.c"}"#,
    );
    let pin: serde_json::Value = serde_json::from_slice(&pin.bytes).unwrap();
    let pin = format!("/p/{}", pin["id"].as_str().unwrap());
    drop(server);

    sandbox.write("demo/copy.c", SHIFT_JIS);
    sandbox.index(&["demo", "--encoding", "*.c=Shift_JIS"]);
    sandbox.remove("refscope-data/derived");
    let server = sandbox.serve(&[]);
    assert_contains(&server.page("/xref/demo/a.c"), "一覧表");
    let opened = server.get(&pin);
    let pinned = server.page(opened.header("location"));
    assert!(pinned.contains('\u{fffd}') && !pinned.contains("一覧表"));
    drop(server);

    sandbox.run(&["forget", "--file", "/demo/copy.c"]).success();
    assert_eq!(sandbox.serve(&[]).get(opened.header("location")).status, 410);
}

#[test]
fn what_is_not_the_text_that_its_name_promises_says_why() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00ff\nsize 2048\n";
    let sandbox = Sandbox::with(&[
        ("demo/a.c", "/*\0*/\n"),
        ("demo/a.o", "\0\0"),
        ("demo/a.png", pointer),
        ("demo/b.zip", pointer),
    ]);
    sandbox.write("demo/NOTES", utf16("Some notes\n"));
    let summary = sandbox.index(&["demo"]);
    assert_contains(&summary, "demo/a.c: not searchable: taken for binary, since it has a NUL byte at offset 2");
    assert_contains(&summary, "of 2 files in Git LFS, only the pointers are indexed");
    assert!(
        summary.contains("encoding=UTF-16LE") && !summary.contains("a.o") && !summary.contains("b.zip"),
        "{summary}"
    );
    let server = sandbox.serve(&[]);
    assert_contains(&server.page("/xref/demo/a.c"), "NUL byte at offset 2");
    assert_contains(&server.page("/xref/demo/NOTES"), "encoding=UTF-16LE");
    assert_contains(&server.page("/xref/demo/a.png"), "a pointer to a file of 2.0 KiB that is stored in Git LFS");
}

#[test]
fn a_name_is_searched_for_as_its_language_writes_it() {
    let sandbox = Sandbox::with(&[
        ("demo/a.js", "const cell = 1;\nconst $cell = 2;\nconst $ = 3;\n"),
        ("demo/a.php", "<?php\n$cell = 1;\n"),
        ("demo/a.sh", "net::up() { :; }\ndisk::up() { :; }\n"),
        ("demo/my-app/src/disk/mod.rs", "pub struct Disk;\nimpl Disk {\n    pub fn eject() {}\n}\npub fn eject() {}\n"),
        ("demo/tools/tape.py", "def eject(): pass\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    for (field, name, places) in [
        ("refs", "$cell", "a.js:2 a.php:2"),
        ("defs", "$", "a.js:3"),
        ("defs", "net::up", "a.sh:1"),
        ("defs", "disk::eject", "my-app/src/disk/mod.rs:5"),
        ("defs", "my_app::disk::Disk::eject", "my-app/src/disk/mod.rs:3"),
        ("defs", "tools.tape.eject", "tools/tape.py:1"),
    ] {
        assert_eq!(found(&server, field, name), places, "{name}");
    }
}

#[test]
fn an_unknown_type_has_no_files_in_the_api_and_is_named_on_a_page() {
    let server = &Sandbox::with(&[("demo/a.c", "int needle;\n")]);
    let server = server.serve(&["demo"]);
    assert!(server.files("full=needle&type=aidl").is_empty());
    assert_eq!(server.files("full=needle&type=aidl+OR+c"), ["/demo/a.c"]);
    assert_contains(&server.get("/search?full=needle&type=aidl").text(), "there is no type called");
}

#[test]
fn a_slip_of_pasting_in_the_configuration_is_named() {
    for (text, cause) in [
        ("exclude = ['a\u{a0}b']\nwatch =\u{a0}true\n", "line 2: column 8 has a no-break space (U+00A0)"),
        ("data = “here”\n", "line 1: column 8 has a curly quote"),
        ("```toml\nwatch = true\n```\n", "line 1: column 1 has the start of a Markdown fence"),
        ("[[project]]\nname = 'a'\npath = ''\n", "line 2: the `path` of `a` is empty"),
    ] {
        Sandbox::with(&[("refscope.toml", text)]).run(&["index", "--config", "refscope.toml"]).fails_with(cause);
    }
}

#[test]
fn a_listing_counts_lines_of_code() {
    let many = "// Many.\n\n".to_owned() + &"int some_variable;\n".repeat(1500);
    let sandbox =
        Sandbox::with(&[("demo/lib/a.c", &many), ("demo/lib/copy.c", &many), ("demo/b.py", "# One.\nx = 1\n")]);
    let server = sandbox.serve(&["demo"]);
    let counts = |path: &str| {
        let entries = server.json(&format!("/api/v1/list?path={path}"));
        Vec::from_iter(
            entries
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| [&entry["numLines"], &entry["loc"]].map(|count| count.as_u64().unwrap())),
        )
    };
    assert_eq!((counts("/demo"), counts("/")), (vec![[3004, 3000], [2, 1]], vec![[3006, 3001]]));
    assert_contains(&server.page("/xref/demo/"), ">3,000<");
}
