//! The languages that Refscope reads itself. A new one is a row here.

use super::spelling::Spelling;
use crate::facts::FactsBuilder;
use crate::lexed::keyworded::{self, dialects};
use crate::parsed::{Extract, FindRewrites, Grammar, components, repairs, rewrites};
use crate::{cpp, lexed, tablegen};

pub(crate) enum Analyser {
    Lexer(fn(&mut FactsBuilder)),
    Grammar(Grammar),
}

/// How a language finds a name that is declared in another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Files are included as text, and their names share one set of namespaces.
    Includes,
    /// Each file declares its package, whose names are all visible in it.
    /// A method sees the members of its class without `this`.
    Packages,
    /// Each file or directory is a module, and names are imported from it.
    Modules,
    /// Each file stands alone, or with the few that it includes.
    Files,
}

pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// The first language of those whose names it can refer to.
    pub(crate) family: &'static str,
    pub(crate) linkage: Linkage,
    pub(crate) extensions: &'static str,
    /// What people, mode lines, `#!` lines, Linguist and syntect call it, parted by commas.
    pub(crate) aliases: &'static str,
    /// The files that an import of the module `*` may mean.
    pub(crate) module_files: &'static str,
    /// What stands between a scope and a name in it.
    pub(crate) separator: &'static str,
    pub(super) spelling: Spelling,
    pub(crate) analyser: Analyser,
}

const fn row(name: &'static str, linkage: Linkage, extensions: &'static str, analyser: Analyser) -> Row {
    Row {
        name,
        family: name,
        linkage,
        extensions,
        aliases: "",
        module_files: "*",
        separator: "::",
        spelling: Spelling::PLAIN,
        analyser,
    }
}

impl Row {
    const fn called(mut self, aliases: &'static str) -> Self {
        self.aliases = aliases;
        self
    }

    const fn with(mut self, family: &'static str) -> Self {
        self.family = family;
        self
    }

    const fn dotted(mut self) -> Self {
        self.separator = ".";
        self
    }

    /// `$` is a letter, and not the sigil that other languages leave out of a name.
    const fn with_dollars(mut self) -> Self {
        self.spelling = self.spelling.with_letters("$");
        self
    }

    const fn extracted(mut self, extract: Extract) -> Self {
        if let Analyser::Grammar(grammar) = &mut self.analyser {
            grammar.extract = Some(extract);
        }
        self
    }

    const fn repaired(mut self, repair: fn(&mut [u8])) -> Self {
        if let Analyser::Grammar(grammar) = &mut self.analyser {
            grammar.repair = Some(repair);
        }
        self
    }

    const fn rewritten(mut self, find: FindRewrites) -> Self {
        if let Analyser::Grammar(grammar) = &mut self.analyser {
            grammar.rewrite = Some(find);
        }
        self
    }

    const fn overloaded(mut self) -> Self {
        if let Analyser::Grammar(grammar) = &mut self.analyser {
            grammar.has_overloads = true;
        }
        self
    }

    const fn importing(mut self, module_files: &'static str) -> Self {
        self.module_files = module_files;
        self
    }
}

macro_rules! grammar {
    ($language:expr, $($query:literal),+) => {
        Analyser::Grammar(Grammar::new(|| $language.into(), &[$(include_str!(concat!("../parsed/queries/", $query))),+]))
    };
}

const CPP_EXTENSIONS: &str =
    "cpp cc cxx c++ cp cppm ixx h hh hpp hxx h++ inc inl ipp tcc txx tpp def cu cuh hip clcpp ino";
const SCRIPT_FILES: &str =
    "* *.ts *.tsx *.js *.jsx *.mjs *.cjs *.d.ts *.vue */index.ts */index.tsx */index.js */index.jsx";

use Analyser::Lexer;
use Linkage::{Files, Includes, Modules, Packages};

#[rustfmt::skip]
pub(crate) static ROWS: [Row; 31] = [
    row("C++", Includes, CPP_EXTENSIONS, Lexer(|facts| cpp::read(facts, cpp::Dialect::Cpp))).with("C").called("cuda"),
    row("C", Includes, "c", Lexer(|facts| cpp::read(facts, cpp::Dialect::C))).called("opencl"),
    row("GLSL", Includes, "glsl vert frag geom tesc tese comp", Lexer(|facts| cpp::read(facts, cpp::Dialect::Shader))),
    row("HLSL", Includes, "hlsl hlsli fx fxh cginc usf ush", Lexer(|facts| cpp::read(facts, cpp::Dialect::Shader))),
    row("Metal", Includes, "metal", Lexer(|facts| cpp::read(facts, cpp::Dialect::Shader))),
    row("WGSL", Files, "wgsl", Lexer(|facts| keyworded::read(facts, &dialects::WGSL))).dotted(),
    row("Swift", Files, "swift", Lexer(|facts| keyworded::read(facts, &dialects::SWIFT))).dotted(),
    row("Scala", Packages, "scala sbt sc", Lexer(|facts| keyworded::read(facts, &dialects::SCALA)))
        .with("Java").dotted(),
    row("TableGen", Includes, "td", Lexer(tablegen::read)),
    row("LLVM IR", Files, "ll", Lexer(lexed::llvm::read)).called("llvm,ir"),
    row("MIR", Files, "mir", Lexer(lexed::mir::read)),
    row("MLIR", Files, "mlir", Lexer(lexed::mlir::read)),
    row("Assembly", Files, "s asm nasm", Lexer(lexed::assembly::read))
        .called("unix assembly,gas,x86_64 assembly,arm assembly"),
    row("Device Tree", Files, "dts dtsi dtso", Lexer(lexed::device_tree::read)).called("devicetree,dts"),
    row("Kconfig", Files, "kconfig", Lexer(lexed::kconfig::read)),
    row("CMake", Files, "cmake", Lexer(lexed::cmake::read)).importing("* *.cmake"),
    row("Makefile", Files, "mk mak make gmk", Lexer(lexed::make::read)).called("makefile-gmake,makefile-automake"),
    row("Rust", Modules, "rs", grammar!(tree_sitter_rust::LANGUAGE, "rust.scm"))
        .importing("*.rs */mod.rs */src/lib.rs").rewritten(rewrites::rust),
    row("Python", Modules, "py pyi pyw", grammar!(tree_sitter_python::LANGUAGE, "python.scm"))
        .called("pypy").dotted().importing("*.py *.pyi */__init__.py").rewritten(rewrites::python)
        .repaired(repairs::python),
    row("Go", Modules, "go", grammar!(tree_sitter_go::LANGUAGE, "go.scm"))
        .called("golang").dotted().importing("*/"),
    row("Java", Packages, "java jav", grammar!(tree_sitter_java::LANGUAGE, "java.scm"))
        .dotted().overloaded().with_dollars(),
    row("Kotlin", Packages, "kt kts", grammar!(tree_sitter_kotlin_ng::LANGUAGE, "kotlin.scm"))
        .with("Java").dotted().overloaded().repaired(repairs::kotlin),
    row("C#", Packages, "cs csx", grammar!(tree_sitter_c_sharp::LANGUAGE, "csharp.scm"))
        .called("csharp").dotted().overloaded().repaired(repairs::csharp),
    row("JavaScript", Modules, "js jsx mjs cjs",
        grammar!(tree_sitter_javascript::LANGUAGE, "ecmascript.scm", "javascript.scm", "jsx.scm"))
        .called("node,nodejs,javascript (babel)").dotted().importing(SCRIPT_FILES).with_dollars(),
    row("TypeScript", Modules, "ts mts cts",
        grammar!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript.scm", "typescript.scm"))
        .with("JavaScript").called("deno,ts-node").dotted().importing(SCRIPT_FILES).repaired(repairs::typescript)
        .with_dollars(),
    row("TSX", Modules, "tsx",
        grammar!(tree_sitter_typescript::LANGUAGE_TSX, "ecmascript.scm", "typescript.scm", "jsx.scm"))
        .with("JavaScript").called("typescriptreact").dotted().importing(SCRIPT_FILES).repaired(repairs::typescript)
        .with_dollars(),
    row("Vue Component", Modules, "vue",
        grammar!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript.scm", "typescript.scm"))
        .with("JavaScript").called("vue").dotted().importing(SCRIPT_FILES).with_dollars().extracted(components::vue),
    row("Svelte", Modules, "svelte",
        grammar!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "ecmascript.scm", "typescript.scm"))
        .with("JavaScript").dotted().importing(SCRIPT_FILES).with_dollars().extracted(components::svelte),
    row("Ruby", Packages, "rb ruby", grammar!(tree_sitter_ruby::LANGUAGE, "ruby.scm"))
        .called("jruby").importing("* *.rb"),
    row("PHP", Packages, "php php3 php4 phps phtml", grammar!(tree_sitter_php::LANGUAGE_PHP, "php.scm"))
        .called("php source"),
    row("Shell", Files, "sh bash ksh bats", grammar!(tree_sitter_bash::LANGUAGE, "shell.scm"))
        .called("shell-script,dash,ash,bourne again shell (bash)").repaired(repairs::shell),
];
