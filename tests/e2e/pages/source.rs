//! The page of one file, and its bytes.

use super::{BOX_SOURCE, between, demo, links, text};
use crate::harness::{Sandbox, assert_contains};

/// The text of a source page without its line numbers.
fn listing(page: &str) -> String {
    let html = between(page, "<pre>", "</pre>")[0];
    html.split_inclusive('\n').filter_map(|line| Some(text(line.split_once("</a>")?.1))).collect()
}

#[test]
fn the_page_holds_the_text_with_opengroks_anchors() {
    let (_sandbox, server) = demo(&[]);
    let page = server.page("/xref/demo/src/box.cpp");
    assert_eq!(listing(&page), BOX_SOURCE);
    assert_contains(&page, "<title>box.cpp - Refscope cross reference for /demo/src/box.cpp</title>");
    assert_contains(&page, r##"<a class="l" name="9" href="#9">9</a>"##);
    assert_contains(&page, r##"<a class="hl" name="10" href="#10">10</a>"##);
    assert_contains(&page, r#"class="xf intelliWindow-symbol" name="grow" data-definition-place="def""#);
}

#[test]
fn each_name_links_to_where_a_reader_wants_to_go() {
    let (_sandbox, server) = demo(&[("wide.c", "/* größe */ int a = other;\n")]);
    let page = server.page("/xref/demo/src/box.cpp");
    let at = between(&page, "data-at=\"", "\"")[0];
    let source = between(&page, "<pre>", "</pre>")[0];
    assert_eq!(links(source, "total"), ["?refs=total", "#4", "?refs=total", "#6", "#4"]);
    assert_eq!(links(source, "grow"), ["/s?project=demo&refs=grow"]);
    assert_eq!(links(source, "size"), [format!("?go=4:15&at={at}")]);
    assert_eq!(links(source, "box.h"), [format!("?go=1:11&at={at}")]);
    assert_eq!(links(&server.page("/xref/demo/wide.c"), "other"), [format!("?go=1:21&at={at}")]);
    assert_eq!(server.get("/xref/demo/src/box.cpp?refs=total").header("location"), "/more/demo/src/box.cpp?refs=total");
    assert_eq!(links(&server.page("/xref/demo/src/box.h"), "https://example.org/box"), ["https://example.org/box"]);
}

#[test]
fn a_long_file_is_whole_across_frames_chunks_and_parts() {
    let function = |n: u32| format!("/* {n}\n   <b> */ int f{n}(int x) {{\n\treturn x & \"s\"[0];\n}}\n");
    let code: String = (0..3000).map(function).collect();
    let long = "x\n".repeat(200_001);
    let (_sandbox, server) =
        demo(&[("many.c", &code), ("script.py", "def f(x):\n    return '<'  # é\n"), ("long.txt", &long)]);
    let page = server.page("/xref/demo/many.c");
    assert_eq!(listing(&page), code);
    assert_eq!(page.matches("<span class=\"chunk").count(), 47);
    assert_eq!(links(&page, "x").last().unwrap(), "#11998");
    let (streamed, short) = (server.get("/xref/demo/many.c"), server.get("/xref/demo/script.py"));
    assert_eq!(
        (streamed.header("content-length").is_empty(), short.header("content-length").is_empty()),
        (true, false)
    );
    assert_eq!(server.send("GET", "/xref/demo/many.c", &[("if-none-match", streamed.header("etag"))], "").status, 304);
    assert_contains(&server.page("/xref/demo/script.py"), "<span class=\"c\"># é</span>");

    assert_eq!(links(&server.page("/xref/demo/long.txt"), "Later lines"), ["/xref/demo/long.txt?part=2"]);
    assert_eq!(listing(&server.page("/xref/demo/long.txt?part=2")), "x\n");
    assert_eq!(
        server.get("/xref/demo/long.txt?mo=400000").header("location"),
        "/xref/demo/long.txt?mo=400000&fi=200001&part=2#200001"
    );
    assert_eq!(server.get("/xref/demo/long.txt?part=3").status, 404);
}

#[test]
fn odd_bytes_are_pointed_out_and_downloaded_exactly() {
    let bytes = b"// caf\xe9\r\n// \xe2\x80\xae hidden\r\n";
    let sandbox = Sandbox::with(&[]);
    sandbox.write("demo/größe \"1\".c", bytes);
    let server = sandbox.serve(&["demo"]);
    let page = server.page("/xref/demo/größe \"1\".c");
    assert_contains(&page, "not valid UTF-8");
    assert_contains(&page, "<span class=\"inv\" data-code=\"U+202E\">\u{202e}</span>");
    assert_eq!(server.get("/raw/demo/größe \"1\".c").bytes, bytes);
    let download = server.get("/download/demo/größe \"1\".c");
    assert_eq!(download.bytes, bytes);
    assert_contains(download.header("content-disposition"), "filename*=UTF-8''gr%C3%B6%C3%9Fe%20%221%22.c");
}

#[test]
fn markdown_and_pictures_are_previewed() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>";
    let (_sandbox, server) =
        demo(&[("a.md", "*soft*\n"), ("a.svg", svg), ("a.png", "PNG\0"), ("a.html", "<script>alert(1)</script>")]);
    let preview = server.page("/xref/demo/a.md");
    assert_contains(&preview, "<em>soft</em>");
    assert_eq!(listing(&server.page(&links(&preview, "Source")[0])), "*soft*\n");
    assert_eq!(links(&server.page("/search?full=soft&xrd=1"), "1 *soft*"), ["/xref/demo/a.md?source=true#1"]);
    assert_contains(&server.page("/xref/demo/a.png"), "<img src=\"/image/demo/a.png\"");
    assert_eq!(server.get("/image/demo/a.svg").header("content-type"), "image/svg+xml");
    assert_eq!(server.get("/raw/demo/a.html").header("content-type"), "text/plain; charset=utf-8");
    assert_eq!(server.get("/image/demo/a.html").status, 404);
    for route in ["/image/demo/a.svg", "/raw/demo/a.html", "/download/demo/a.html"] {
        assert!(server.get(route).header("content-security-policy").ends_with("; sandbox"), "{route}");
    }
}

#[test]
fn a_file_without_text_says_what_it_is() {
    let sandbox = Sandbox::with(&[("demo/empty.c", ""), ("demo/a.bin", "\0\x01"), ("outside.c", "int secret;\n")]);
    std::os::unix::fs::symlink("empty.c", sandbox.path("demo/near.c")).unwrap();
    std::os::unix::fs::symlink("../outside.c", sandbox.path("demo/far.c")).unwrap();
    let server = sandbox.serve(&["demo"]);
    assert_contains(&server.page("/xref/demo/empty.c"), "Empty file");
    assert_contains(&server.page("/xref/demo/a.bin"), "Binary file");
    assert_eq!(links(&server.page("/xref/demo/near.c"), "Follow the link"), ["/xref/demo/empty.c"]);
    assert_contains(&server.page("/xref/demo/far.c"), "not part of this project");
    assert_eq!(server.page("/raw/demo/far.c"), "../outside.c");
}
