use super::*;

#[test]
fn listed_commits_are_looked_through() {
    let checkout = Checkout::new();
    checkout.write("a.c", "int one=1;\nint two=2;\n").commit("write");
    let format = checkout.write("a.c", "int one = 1;\nint two = 2;\n").commit("format");
    assert_eq!(blamed(&checkout.open(), "a.c"), ["format", "format"]);
    let list = format!("\u{feff}{format} # spaces\r\n\r\n# gone:\r\n{}\r\nnot a hash\r\n", "1".repeat(40));
    checkout.write(".git-blame-ignore-revs", list).commit("ignore");
    checkout.git(&["config", "blame.ignoreRevsFile", "a-file-that-is-missing"]);
    assert_eq!(blamed(&checkout.open(), "a.c"), ["write", "write"]);
}

#[test]
fn lines_are_those_that_a_reader_sees() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    };
    let (before, after) = ("a\rb\r\nĊ\n\nend\n", "a\rb\r\nĊ\nnew\rtoo\n\nend\n");
    for (before, after) in [
        (before.into(), after.into()),
        (utf16(before, u16::to_le_bytes), utf16(after, u16::to_le_bytes)),
        (utf16(before, u16::to_be_bytes), utf16(after, u16::to_be_bytes)),
    ] {
        let checkout = Checkout::new();
        checkout.write("a.txt", before).commit("1");
        checkout.write("a.txt", after).commit("2");
        assert_eq!(blamed(&checkout.open(), "a.txt"), ["1", "1", "1", "2", "2", "1", "1"]);
    }
}

#[test]
fn an_origin_leads_to_the_file_before_it() {
    let checkout = three_commits(Checkout::new());
    let head = checkout.write("empty", "").commit("empty");
    let repository = checkout.open();
    let (blame, _) = repository.blame(&head, "src/b.c", &[]).unwrap().unwrap();
    let [first, _, last] = [0, 1, 2].map(|line| &blame.origins[blame.lines[line].origin]);
    assert_eq!((first.path.as_deref(), &first.previous), (Some("src/a.c"), &None));
    assert_eq!(last.previous, Some((repository.resolve("HEAD~2").unwrap(), "src/b.c".into())));
    assert!(blamed(&repository, "empty").is_empty());
}
