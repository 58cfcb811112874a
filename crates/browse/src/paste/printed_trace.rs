//! Reads the frames of a stack trace. A line of a compiler's output that names a place counts as a frame too.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::demangle::demangled;
use super::pattern;
use super::printed_name::PrintedName;
use super::printed_place::PrintedPlace;

/// Each kind of frame. `function` may end in a place, which is then cut off it.
static FRAMES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        // Python.
        r#"File "(?<path>[^"]+)", line (?<line>\d+)(?:, in (?<function>\S+))?"#,
        // lldb.
        r"frame #\d+: (?:0x\w+ )?(?<module>[^`]+)`(?<function>.*)",
        // LLVM, gdb and the sanitizers.
        r"(?:^|\s)#\d+\s+(?:0x\w+\s+)?(?:in\s+)?(?<function>.*)",
        // LLVM without a symbolizer, and macOS.
        r"^\d+\s+(?<module>\S+)\s+0x\w+\s*(?<function>.*)",
        // Rust.
        r"^\d+:\s+(?:0x\w+ - )?(?<function>[<\w].*)",
        // Java and Node.
        r"(?:^|\s)at (?<function>(?:async |new )?[^\s(]+(?: \[as \w+\])? ?\(.*\)|\S+:\d+:\d+)(?: ~?\[.*\])?$",
        // Go, once its two lines are joined.
        r"^(?:created by )?(?<function>\S+\.\S+.* \S+\.go:\d+)",
    ]
    .map(pattern)
});
/// The second line of a frame, in Rust's, Go's and gdb's traces.
static CONTINUATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:at|from) \S+$|\S+\.go:\d+(?: \+0x\w+)?$|\w+=)"));
/// Where frames begin in a trace whose line breaks were lost, as they are in a one-line field.
static FRAME_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s((?:frame )?#\d+:? |File "|at [\w$.<>/]+(?: ?\()|\d+: [<a-z])"#));
/// What follows the function: an offset, the module, or the word that leads to the place.
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?: \+ \d+.*| \(\S+\+0x\w+\).*| from \S+| at| in goroutine \d+|\s*\()\s*$"));
static SYSTEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|[\s(])(?:/usr/(?:local/)?(?:lib|include|go)|/lib(?:64)?/|/rustc/|node:|java\.base/|libsystem_|libc\+\+|libc\.)|/(?:site|dist)-packages/|/node_modules/|/\.cargo/|/pkg/mod/|\./(?:nptl|csu|stdlib|sysdeps)/",
    )
});

#[derive(Debug, Default)]
pub(super) struct PrintedFrame {
    /// As it was printed, but demangled.
    pub(super) text: String,
    pub(super) function: Option<PrintedName>,
    pub(super) place: Option<PrintedPlace>,
    /// Whether it lies where systems keep their libraries.
    pub(super) is_system: bool,
    /// Whether it is only a place in some other line of text.
    pub(super) is_mention: bool,
}

pub(super) fn frames(text: &str) -> Vec<PrintedFrame> {
    let is_flattened = !text.contains('\n') && FRAME_START.find_iter(&format!(" {text}")).nth(1).is_some();
    let text = if is_flattened { FRAME_START.replace_all(text, "\n$1") } else { Cow::Borrowed(text) };
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        // Node's frames can start with `at` too, but never continue a numbered one.
        let continues = |above: &str| {
            let is_numbered = above.starts_with(|first: char| first == '#' || first.is_ascii_digit());
            CONTINUATION.is_match(line) && (is_numbered || line.contains(".go:")) && PrintedPlace::find(above).is_none()
        };
        match lines.last_mut().filter(|above| continues(above)) {
            Some(above) => above.extend([" ", line]),
            None => lines.push(line.to_owned()),
        }
    }
    lines.into_iter().filter_map(|line| frame(demangled(&line).unwrap_or(line))).collect()
}

fn frame(text: String) -> Option<PrintedFrame> {
    let Some(found) = FRAMES.iter().find_map(|kind| kind.captures(&text)) else {
        let place = Some(PrintedPlace::find(&text)?.0);
        return Some(PrintedFrame { place, is_system: SYSTEM.is_match(&text), is_mention: true, text, function: None });
    };
    let mut printed = found.name("function").map_or("", |function| function.as_str());
    let mut place = found.name("path").map(|path| PrintedPlace::new(path.as_str(), Some(&found["line"]), None));
    if let Some((own, bytes)) = PrintedPlace::find(printed) {
        (printed, place) = (printed[..bytes.start].trim_end_matches("file:"), Some(own));
    }
    let mut function = PrintedName::parse(&TAIL.replace(printed, ""));
    if let Some(function) = &mut function {
        // Debuggers and Go print the arguments' values, and Java a remark, where others print types.
        function.parameters.take_if(|list| !printed.contains("::") || list.iter().any(|item| item.contains('=')));
        // Java prints only the file's name, but its directories are those of its package.
        if let Some(place) = place.as_mut().filter(|place| !place.path.contains('/') && !printed.contains([' ', ':'])) {
            let package = function
                .parts
                .iter()
                .take_while(|part| part.starts_with(char::is_lowercase) && *part != function.own());
            place.path = package.map(String::as_str).chain([&*place.path]).collect::<Vec<_>>().join("/");
        }
    }
    let is_system = SYSTEM.is_match(&text.replace('"', " "));
    Some(PrintedFrame { function, place, is_system, is_mention: false, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(trace: &str, expected: &[&str]) {
        let print = |frame: PrintedFrame| {
            let place = frame.place.map(|place| format!(" {}:{}", place.path, place.lines.unwrap().start()));
            let name = frame.function.map(|name| name.parts.join(".")).unwrap_or_default();
            format!("{}{name}{}", if frame.is_system { "!" } else { "" }, place.unwrap_or_default())
        };
        assert_eq!(frames(trace).into_iter().map(print).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn native_traces() {
        let llvm = "Stack dump:\n #0 0x00005a zoo::feed(int) /b/a.cpp:5:3\n #1 0x00005b zoo::run() (/b/zoo+0x1f)\n\
                    #2 0x00007f abort (/lib/libc.so.6+0x2)";
        for trace in [llvm, &llvm.replace('\n', " ")] {
            check(trace, &["zoo.feed /b/a.cpp:5", "zoo.run", "!abort"]);
        }
        check("3  zoo  0x0000010a _ZN3zoo4feedEi + 56", &["zoo.feed"]);
        check(
            "#0  feed (n=1,\n    kind=2) at a.c:5\n#1  0x00005b in main ()\n    at src/b.c:9\n#2  0x7f in start () from /lib/c.so",
            &["feed a.c:5", "main src/b.c:9", "!start"],
        );
        check(
            "  * frame #0: 0x0001 zoo`zoo::feed(n=1) at a.cpp:5:3\n    frame #1: 0x0002 libsystem_c.dylib`abort + 12",
            &["zoo.feed a.cpp:5", "!abort"],
        );
        check("    #0 0x4f in zoo::feed(int) /b/a.cpp:5:3 (BuildId: 12ab)", &["zoo.feed /b/a.cpp:5"]);
        check(
            "   3: zoo::feed::{{closure}}\n      at ./src/a.rs:5:3\n   4: core::ops::call\n      at /rustc/ab/f.rs:2:1",
            &["zoo.feed src/a.rs:5", "!core.ops.call /rustc/ab/f.rs:2"],
        );
    }

    #[test]
    fn traces_of_runtimes() {
        check(
            "Traceback (most recent call last):\n  File \"/my zoo/a.py\", line 5, in <module>\n    feed()\n  \
             File \"/usr/lib/python3/b.py\", line 9, in feed\nKeyError: 1",
            &[" /my zoo/a.py:5", "!feed /usr/lib/python3/b.py:9"],
        );
        check(
            "Exception\n\tat org.zoo.Cage.lock(Cage.java:5) ~[zoo.jar:1]\n\tat org.zoo.Cage.open(Native Method)",
            &["org.zoo.Cage.lock org/zoo/Cage.java:5", "org.zoo.Cage.open"],
        );
        check(
            "goroutine 1 [running]:\nmain.(*Cage).Lock(0xc0, {0x1, 0x2})\n\t/b/a.go:5 +0x1d\ncreated by main.run in goroutine 1\n\t/b/b.go:9",
            &["main.Cage.Lock /b/a.go:5", "main.run /b/b.go:9"],
        );
        check(
            "Error\n    at Cage.lock (/b/a.js:5:3)\n    at /b/b.js:9:1\n    at async run (file:///b/c.mjs:2:1)",
            &["Cage.lock /b/a.js:5", " /b/b.js:9", "run /b/c.mjs:2"],
        );
    }
}
