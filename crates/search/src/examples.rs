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

/// Every form of query. [`Sample`](crate::Sample) puts a site's own names in place of these.
pub const EXAMPLES: &[Example] = &[
    in_box("grow(", "This text, punctuation and all. Case matters only if it has a capital."),
    in_box("out of memory", "This text or, if no file has it, files with each of the words."),
    in_box("\"of memory\"", "This text, and never its words apart."),
    in_box(r"/gro\w+\s*\(/", "A regular expression, matched line by line."),
    in_box("pool.cpp", "This text, and files with this in their path."),
    in_box("pool.cpp:3", "This line. A diagnostic, a code host's link and a stack trace lead to theirs too."),
    in_box("grow AND size", "Files with both, anywhere."),
    in_box("grow OR size", "Files with either."),
    in_box("grow -obsolete", "Files with the first and without the second."),
    in_box("(grow OR size) memory", "Brackets group around an OR."),
    filter("refs:size", "This whole name in code, not in comments or strings."),
    filter("def:grow", "Where this name is defined. Also sym:."),
    filter("def:gro*", "Names take wildcards and /regular expressions/."),
    filter("word:memory", "This whole word anywhere, in any case."),
    filter("size in:code", "Only outside comments and strings. Also in:comment and in:string."),
    filter("size func:grow", "Only inside the functions of this name."),
    filter("size path:lib/", "Only paths that contain this. Also file: and f:."),
    filter("size path:*.cpp", "Only paths that match this glob."),
    filter(r"size path:lib/.*\.cpp$", "Only paths that match this regular expression."),
    filter("size -path:test", "Any filter can exclude."),
    filter("size lang:cpp", "Only this language, by its name or an extension."),
    filter("size project:demo", "Only this project. Also repo: and r:."),
    filter("size project:demo*", "Only the projects that match. group:NAME is for a group on the home page."),
    filter("memory case:yes", "Case matters; case:no ignores it."),
    code("of memory", &[], "This text in any case."),
    code("grow", &["case"], "This text in this case."),
    code(r"\bgro\w+", &["regex"], "A regular expression in Rust's syntax."),
    classic("full", "grow size", "Files with both words, in any case. Also AND and &&."),
    classic("full", "grow OR size", "Files with either word."),
    classic("full", "+grow -obsolete", "A required word and a forbidden one. Also NOT and !."),
    classic("full", "(grow OR size) AND memory", "Brackets group; operators have no precedence."),
    classic("full", "\"out of memory\"", "These words in order, even over a line break."),
    classic("full", "\"out memory\"~2", "These words within two moves of that order."),
    classic("full", "?emory*", "Wildcards: one character, and any run."),
    classic("full", "/[a-z]emory/", "A regular expression for one whole word."),
    classic("full", "emory~", "Words within two edits, or ~1 for one."),
    classic("full", "[memor TO memory]", "Words in this range; {a TO b} leaves the ends out."),
    classic("full", "grow^4 OR size", "Ranks the first word four times as high."),
    classic("full", "defs:grow AND path:pool", "The other fields, from within this one."),
    classic("defs", "grow", "Where a name is defined. Case matters."),
    classic("refs", "size", "A name in code. Case matters."),
    classic("path", "pool.cpp", "Paths with these words."),
    classic("path", "\"lib/pool\"", "Paths with these names in order."),
    classic("path", "*.cpp", "File names that match this glob."),
    classic("type", "cpp", "Files of one of OpenGrok's types, or of any language."),
];
