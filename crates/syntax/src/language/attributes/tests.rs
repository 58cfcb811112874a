use super::*;

fn language(attributes: &Attributes, path: &str) -> Option<&'static str> {
    attributes.of(path).language.map(Language::name)
}

#[test]
fn the_later_and_the_nearer_win() {
    let mut attributes = Attributes::with_languages(&[("lib/old/".into(), Language::C)]).unwrap();
    attributes.add_text(".gitattributes", "*.x linguist-language=Python text\n/top.x linguist-language=Ruby\n");
    attributes.add_text("lib/.gitattributes", "*.x linguist-language=Unix-Assembly\n\"a b.x\" !linguist-language\n");
    for (path, expected) in [
        ("src/top.x", Some("Python")),
        ("top.x", Some("Ruby")),
        ("lib/deep/a.x", Some("Assembly")),
        ("lib/a b.x", None),
        ("lib/old/deep/a.x", Some("C")),
        ("a.y", None),
    ] {
        assert_eq!(language(&attributes, path), expected, "{path}");
    }
}

#[test]
fn a_flag_can_be_set_and_unset() {
    let mut attributes = Attributes::default();
    let text = "ext/** linguist-vendored\next/ours/* -linguist-vendored\n*.pb.go linguist-generated=true\n\
                hand.pb.go linguist-generated=false\n# *.c linguist-generated";
    assert!(attributes.add_text(".gitattributes", text).is_empty());
    let flags = |path| (attributes.of(path).is_vendored, attributes.of(path).is_generated);
    assert_eq!(flags("ext/a/b.pb.go"), (true, true));
    assert_eq!(flags("ext/ours/hand.pb.go"), (false, false));
    assert_eq!(flags("src/ext/a.c"), (false, false));
}

#[test]
fn a_macro_of_the_top_file_is_followed_below_it() {
    let mut attributes = Attributes::default();
    attributes.add_text("lib/.gitattributes", "*.tpl template\n");
    attributes.add_text(".gitattributes", "[attr]template linguist-language=Go linguist-generated\n");
    assert_eq!((language(&attributes, "lib/a.tpl"), attributes.of("lib/a.tpl").is_generated), (Some("Go"), true));
}

#[test]
fn it_is_read_as_windows_saves_it() {
    let text = "\u{feff}*.b linguist-language=Go\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let mut attributes = Attributes::default();
        assert!(attributes.add(".gitattributes", bytes.len() as u64, || Some(bytes)).is_empty());
        assert_eq!(language(&attributes, "x.b"), Some("Go"));
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_followed() {
    let mut attributes = Attributes::default();
    let faults = attributes.add_text(".gitattributes", "*.a linguist-language=Klingon\n*.b linguist-language=Go");
    assert_eq!(faults, ["line 1: `Klingon` is not a language that Refscope knows"]);
    assert_eq!(language(&attributes, "x.b"), Some("Go"));
}

#[test]
fn a_blob_is_utf8_if_git_converts_it() {
    let latin = Decoding::from_label("latin1").unwrap();
    let mut attributes = Attributes::default().and_encodings(&[("old/".into(), latin)]).unwrap();
    let text = "*.rc working-tree-encoding=UTF-16LE encoding=GBK\n*.c encoding=GBK\n*.h encoding=EBCDIC\n";
    assert_eq!(
        attributes.add_text(".gitattributes", text),
        ["line 3: `EBCDIC` is not an encoding that Refscope knows"]
    );
    let names =
        |path| [attributes.of(path).in_checkout, attributes.of(path).in_repository].map(Decoding::declared_encoding);
    assert_eq!(names("a.rc"), [Some("UTF-16LE"), None]);
    assert_eq!(names("a.c"), [Some("GBK"); 2]);
    assert_eq!(names("old/a.c"), [Some("windows-1252"); 2]);
    assert_eq!(names("a.h"), [None; 2]);
}
