use std::os::unix::fs::symlink;

use super::{found, references};
use crate::harness::{Outcome, Sandbox, assert_contains};

/// Ctags is optional, and so are the tests that need it.
fn has_ctags() -> bool {
    let version = std::process::Command::new("ctags").arg("--version").output();
    version.is_ok_and(|version| version.stdout.starts_with(b"Universal Ctags"))
}

#[test]
fn names_keep_their_punctuation() {
    if !has_ctags() {
        return;
    }
    let sandbox = Sandbox::with(&[
        ("demo/a.clj", "(defn- pour [] 0)\n(defn pour-all! [] (pour))\n(def max-size 1)\n(core/pour-all!)\n"),
        ("demo/a.lisp", "(defvar *tank-level* 1)\n(print *tank-level*)\n(print tank-level)\n"),
        ("demo/a.ex", "defmodule Tank do\n  def full?(x), do: x\n  def full(x), do: full?(x)\nend\n"),
        ("demo/a.vim", "function! s:drain()\nendfunction\nfunction! tank#drain()\nendfunction\ncall <SID>drain()\n"),
        ("demo/tank.lua", "local T = {}\nfunction T:seal() end\nreturn T\n"),
        ("demo/scan.l", "WORD [a-z]+\n%%\n{WORD} { return 1; }\n%%\nint yywrap(void) { return 1; }\n"),
        ("demo/Tank.cls", "VERSION 1.0 CLASS\nPublic Property Get Depth()\nEnd Property\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    for (name, place) in [
        ("pour", "a.clj:1"),
        ("pour-all!", "a.clj:2"),
        ("max-size", "a.clj:3"),
        ("\"*tank-level*\"", "a.lisp:1"),
        ("\"full?\"", "a.ex:2"),
        ("s:drain", "a.vim:1"),
        ("tank#drain", "a.vim:3"),
        ("T:seal", "tank.lua:2"),
        ("seal", "tank.lua:2"),
        ("WORD", "scan.l:1"),
        ("yywrap", "scan.l:5"),
        ("Depth", "Tank.cls:2"),
    ] {
        assert_eq!(found(&server, "defs", name), place, "{name}");
    }
    assert_eq!(references(&server, "a.clj", 2, 7), "a.clj:2 a.clj:4?");
    assert_eq!(references(&server, "a.lisp", 2, 8), "a.lisp:1 a.lisp:2?");
    assert_eq!(references(&server, "a.vim", 1, 13), "a.vim:1 a.vim:5?");
}

#[test]
fn case_counts_only_where_the_language_says_so() {
    if !has_ctags() {
        return;
    }
    let sandbox = Sandbox::with(&[
        ("demo/old.f", "      SUBROUTINE BLEND\n      END\n"),
        ("demo/new.f90", "program p\n  call Blend()\nend program\n"),
        ("demo/pay.cbl", "       PROCEDURE DIVISION.\n       100-ADD-UP.\n           perform 100-add-up.\n"),
        ("demo/a.c", "int BLEND, other;\nint blend;\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(found(&server, "refs", "blend"), "a.c:2 new.f90:2 old.f:1");
    assert_eq!(found(&server, "defs", "Blend"), "old.f:1");
    assert_eq!(found(&server, "refs", "*lend"), "a.c:2 new.f90:2");
    assert_eq!(found(&server, "defs", "100-Add-Up"), "pay.cbl:2");
    assert_eq!(references(&server, "old.f", 1, 18), "new.f90:2? old.f:1");
    assert_eq!(references(&server, "pay.cbl", 3, 22), "pay.cbl:2 pay.cbl:3?");
}

#[test]
fn uses_in_neighbouring_languages_are_listed() {
    let sandbox = Sandbox::with(&[
        (
            "demo/Fee.java",
            "package shop;\npublic class Fee {\n  public static int rate() { return Till.count(); }\n}\n",
        ),
        (
            "demo/Till.scala",
            "package shop\nobject Till {\n  def count(): Int = Fee.rate()\n  def twice(rate: Int) = rate\n}\n",
        ),
        ("demo/cost.ts", "export function cost() {}\n"),
        (
            "demo/A.vue",
            "<template>{{ cost() }} cost</template>\n<script setup>\nimport { cost } from './cost';\n</script>\n",
        ),
        ("demo/B.svelte", "<script>\nimport { cost as sum } from './cost';\n</script>\n<p title={sum()}>sum</p>\n"),
        ("demo/noise.glsl", "float noise(float x) { return x; }\n"),
        ("demo/sky.frag", "#include \"noise.glsl\"\nout float shade;\nvoid main() { shade = noise(1.0); }\n"),
    ]);
    let server = sandbox.serve(&["demo"]);
    assert_eq!(references(&server, "Fee.java", 3, 21), "Fee.java:3 Till.scala:3?");
    assert_eq!(references(&server, "Till.scala", 3, 7), "Fee.java:3 Till.scala:3");
    assert_eq!(references(&server, "cost.ts", 1, 17), "A.vue:1 A.vue:3 B.svelte:2 B.svelte:2 B.svelte:4 cost.ts:1");
    assert_eq!(references(&server, "noise.glsl", 1, 7), "noise.glsl:1 sky.frag:3");
}

#[test]
fn a_notebook_is_shown_as_its_cells() {
    let notebook = r#"{"cells": [{"cell_type": "markdown", "source": ["Uses clean."]}, {"cell_type": "code", "source":
        ["%load_ext autoreload\n", "from util import clean\n", "def fit(): clean()"], "outputs": [{"text": "noise"}]}]}"#;
    let sandbox = Sandbox::with(&[
        ("demo/a.ipynb", notebook),
        ("demo/util.py", "def clean(): pass\n"),
        ("demo/b.ipynb", "{ noise"),
    ]);
    sandbox.commit("demo", "Add");
    let server = sandbox.serve(&["demo"]);
    assert_eq!(found(&server, "defs", "fit"), "a.ipynb:7");
    assert_eq!(found(&server, "full", "noise"), "b.ipynb:1");
    assert_eq!(references(&server, "util.py", 1, 5), "a.ipynb:6 a.ipynb:7 util.py:1");
    assert_contains(&server.page("/xref/demo/a.ipynb"), "# %% [markdown]");
    assert_contains(&server.page("/xref/demo/a.ipynb?a=true"), "cell_type");
    assert_eq!(server.page("/raw/demo/a.ipynb"), notebook);
}

#[test]
fn the_next_run_notices_that_ctags_was_installed() {
    if !has_ctags() {
        return;
    }
    let sandbox = Sandbox::with(&[("demo/a.pl", "sub rinse { 1 }\n"), ("bin/.keep", "")]);
    let install = |program: &str| {
        let mut places =
            Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()).map(|own| own.join(program)));
        places.retain(|place| place.exists());
        symlink(&places[0], sandbox.path("bin").join(program)).unwrap();
    };
    // A commit is remembered at once, where a file on the disk must first be some seconds old.
    sandbox.commit("demo", "Add");
    sandbox.git("", &["clone", "--bare", "demo", "bare/demo"]);
    install("git");
    let definitions = || {
        Outcome::of(sandbox.command(&["index", "bare/demo"]).env("PATH", sandbox.path("bin"))).success();
        sandbox.run(&["search", "--defs", "rinse"]).stdout.lines().count()
    };
    assert_eq!(definitions(), 0);
    install("ctags");
    assert_eq!(definitions(), 1);
}
