//! An example of each form of query, for the help page. A test runs every one.

use crate::Request;

/// One query and what it finds.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// The heading that it goes under. Those of one section are together.
    pub section: &'static str,
    /// The field, by its name in a URL.
    pub field: &'static str,
    /// What to type.
    pub text: &'static str,
    /// The switches to turn on, by their names in a URL.
    pub flags: &'static [&'static str],
    /// What it finds.
    pub meaning: &'static str,
}

impl Example {
    /// The search that it stands for.
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        request.set(self.field, self.text);
        for flag in self.flags {
            request.set(flag, "true");
        }
        request
    }
}

const fn in_box(text: &'static str, meaning: &'static str) -> Example {
    Example { section: "The search box", field: "query", text, flags: &[], meaning }
}

const fn filter(text: &'static str, meaning: &'static str) -> Example {
    Example { section: "Filters in the search box", ..in_box(text, meaning) }
}

const fn classic(field: &'static str, text: &'static str, meaning: &'static str) -> Example {
    Example { section: "OpenGrok's fields", field, text, flags: &[], meaning }
}

const fn code(text: &'static str, flags: &'static [&'static str], meaning: &'static str) -> Example {
    Example { section: "Exact text", field: "code", text, flags, meaning }
}

/// Every form of query.
pub const EXAMPLES: &[Example] = &[
    in_box("->getParent()", "This text, punctuation and all. Case matters only if it has a capital."),
    in_box("out of memory", "This text or, if no file has it, files with each of the words."),
    in_box("\"lock held\"", "This text, and never its words apart."),
    in_box(r"/get\w+Size\(/", "A regular expression, matched line by line."),
    in_box("lib/pool.h", "This text, and files with this in their path."),
    in_box("lock and free", "Files with both, anywhere."),
    in_box("malloc or calloc", "Files with either."),
    in_box("malloc -free", "Files with the first and without the second."),
    in_box("(malloc or calloc) lock", "Brackets group around an or."),
    filter("refs:size", "This whole name in code, not in comments or strings."),
    filter("def:grow", "Where this name is defined. Also sym:."),
    filter("def:get*", "Names take wildcards and /regular expressions/."),
    filter("word:lock", "This whole word anywhere, in any case."),
    filter("lock path:lib/", "Only paths that contain this. Also file: and f:."),
    filter("size path:*.h", "Only paths that match this glob."),
    filter(r"lock path:^lib/.*\.cpp$", "Only paths that match this regular expression."),
    filter("lock -path:test", "Any filter can exclude."),
    filter("lock lang:c++", "Only this language, by its name or an extension."),
    filter("lock project:demo", "Only this project. Also repo: and r:."),
    filter("pool case:yes", "Case matters; case:no ignores it."),
    code("1 << 6", &[], "This text in any case."),
    code("Pool", &["case"], "This text in this case."),
    code(r"^#include <\w+>", &["regex"], "A regular expression in Rust's syntax."),
    classic("full", "lock free", "Files with both words, in any case. Also AND and &&."),
    classic("full", "malloc OR calloc", "Files with either word."),
    classic("full", "+malloc -free", "A required word and a forbidden one. Also NOT and !."),
    classic("full", "(malloc OR calloc) AND lock", "Brackets group; operators have no precedence."),
    classic("full", "\"out of memory\"", "These words in order, even over a line break."),
    classic("full", "\"out memory\"~2", "These words within two moves of that order."),
    classic("full", "?alloc*", "Wildcards: one character, and any run."),
    classic("full", "/[mc]alloc/", "A regular expression for one whole word."),
    classic("full", "memroy~", "Words within two edits, or ~1 for one."),
    classic("full", "[malloc TO memory]", "Words in this range; {a TO b} leaves the ends out."),
    classic("full", "calloc^4 OR malloc", "Ranks the first word four times as high."),
    classic("full", "defs:grow AND path:pool", "The other fields, from within this one."),
    classic("defs", "grow", "Where a name is defined. Case matters."),
    classic("refs", "size", "A name in code. Case matters."),
    classic("path", "pool.cpp", "Paths with these words."),
    classic("path", "\"demo/lib\"", "Paths with these directories in order."),
    classic("path", "*.h", "File names that match this glob."),
    classic("type", "cxx", "Files of one of OpenGrok's types, or of any language."),
];
