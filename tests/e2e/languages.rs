//! Which language a file is read as, and where the definitions of each come from.

use crate::harness::{Outcome, Sandbox, assert_contains};

const PYTHON: &str = "def weigh(item):\n    return item  # parcel\n";
const PERL: &str = "sub weigh {\n  return 1;\n}\n";

#[test]
fn gitattributes_and_the_setting_decide_the_language() {
    let sandbox = Sandbox::with(&[("shop/a.rule", PYTHON), ("shop/old/b.rule", PYTHON)]);
    sandbox.index(&["shop"]);
    let server = sandbox.serve(&[]);
    assert!(server.files("def=weigh").is_empty());

    sandbox.write("shop/.gitattributes", "*.rule linguist-language=Python\n*.x linguist-language=Klingon\n");
    assert_contains(&sandbox.index(&["shop"]), ".gitattributes: not followed: line 2: `Klingon` is not a language");
    assert_eq!(server.files("def=weigh"), ["/shop/a.rule", "/shop/old/b.rule"]);
    assert!(server.files("symbol=parcel").is_empty());

    sandbox.index(&["shop", "--language", "old/=text"]);
    assert_eq!(server.files("def=weigh"), ["/shop/a.rule"]);
    sandbox.run(&["index", "shop", "--language", "*.x=Klingon"]).fails_with("`Klingon` is not a language");
}

#[test]
fn a_bare_repository_has_attributes_too() {
    let sandbox = Sandbox::with(&[("work/a.rule", PYTHON), ("work/.gitattributes", "*.rule linguist-language=Python")]);
    sandbox.commit("work", "Start");
    sandbox.git(".", &["clone", "--bare", "work", "shop"]);
    assert_eq!(sandbox.serve(&["shop"]).files("def=weigh"), ["/shop/a.rule"]);
}

#[test]
fn generated_and_vendored_files_come_last() {
    let source = "int weigh(void) { return 1; }\n";
    let attributes = "a.c linguist-generated\nb/** linguist-vendored\n";
    let files =
        [("shop/a.c", source), ("shop/b/b.c", source), ("shop/z/z/z.c", source), ("shop/.gitattributes", attributes)];
    let sandbox = Sandbox::with(&files);
    let page = sandbox.serve(&["shop"]).page("/search?defs=weigh&project=shop");
    assert!(page.find("z.c") < page.find("a.c") && page.find("z.c") < page.find("b.c") && page.contains("z.c"));
}

#[test]
fn ctags_supplies_definitions_and_reads_no_options_from_the_tree() {
    let off = "--kinds-Perl=-s\n";
    let sandbox = Sandbox::with(&[("shop/a.pl", PERL), ("shop/.ctags.d/off.ctags", off), (".ctags.d/off.ctags", off)]);
    let version = sandbox.program("ctags").arg("--version").output();
    let is_installed = version.is_ok_and(|version| version.stdout.starts_with(b"Universal Ctags"));
    let server = sandbox.serve(&["shop"]);
    assert_eq!(server.files("def=weigh").len(), usize::from(is_installed));
    assert_eq!(server.files("symbol=weigh"), ["/shop/a.pl"]);
    sandbox.write("shop/b.pl", "weigh();\n");
    sandbox.index(&["shop"]);
    let references = server.get("/api/v2/references?path=/shop&name=weigh").text();
    assert_eq!(references.contains("/shop/b.pl"), is_installed, "{references}");
}

#[test]
fn without_ctags_the_rest_works() {
    let sandbox = Sandbox::with(&[("shop/a.pl", PERL), ("shop/a.py", PYTHON)]);
    Outcome::of(sandbox.command(&["index", "shop"]).env("PATH", sandbox.path("shop"))).success();
    let server = sandbox.serve(&[]);
    assert_eq!(server.files("def=weigh"), ["/shop/a.py"]);
    assert_eq!(server.files("symbol=weigh"), ["/shop/a.pl", "/shop/a.py"]);
}

#[test]
fn a_name_with_punctuation_is_found_whole() {
    let sandbox = Sandbox::with(&[
        ("shop/a.ll", "declare i32 @llvm.abs.i32(i32)\n"),
        ("shop/a.rb", "def empty?\nend\n"),
        ("shop/a.sh", "add-item() { :; }\n"),
        ("shop/a.td", "multiclass Adds { def 32rr; }\n"),
    ]);
    let server = sandbox.serve(&["shop"]);
    assert_eq!(server.files("symbol=llvm.abs.i32"), ["/shop/a.ll"]);
    assert_eq!(server.files("symbol=%22empty%3F%22"), ["/shop/a.rb"]);
    assert_eq!(server.files("def=add-item"), ["/shop/a.sh"]);
    assert_eq!(server.files("def=32rr"), ["/shop/a.td"]);
}
