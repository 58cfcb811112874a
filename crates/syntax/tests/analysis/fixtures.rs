//! A marked source for each language, with the outline and the imports that it must give.

use crate::check::{check, check_outline, includes};

macro_rules! fixtures {
    ($($name:ident: $extension:literal imports $imports:expr;)+) => {
        pub(crate) const FIXTURES: &[(&str, &str)] =
            &[$((concat!("a.", $extension), include_str!(concat!("fixtures/", $extension, ".marked")))),+];

        $(#[test]
        fn $name() {
            let fixture = include_str!(concat!("fixtures/", $extension, ".marked"));
            let (marked, outline) = fixture.split_once("\n======\n").expect("an outline follows the source");
            let imports: &[&str] = &$imports;
            assert_eq!(includes(&check_outline(concat!("a.", $extension), marked, outline)), imports);
        })+
    };
}

fixtures! {
    rust: "rs" imports ["store", "crate::store"];
    python: "py" imports ["os", ".store"];
    go: "go" imports ["fmt", "example.org/shop/store"];
    java: "java" imports [];
    kotlin: "kt" imports [];
    csharp: "cs" imports [];
    javascript: "jsx" imports ["./store", "./tax"];
    typescript: "ts" imports ["./store"];
    tsx: "tsx" imports [];
    ruby: "rb" imports ["store"];
    php: "php" imports ["store.php"];
    shell: "sh" imports ["lib/store.sh"];
    scala: "scala" imports [];
    swift: "swift" imports [];
    vue: "vue" imports ["./money"];
    svelte: "svelte" imports ["./Row.svelte"];
    glsl: "glsl" imports ["noise.glsl"];
    hlsl: "hlsl" imports [];
    wgsl: "wgsl" imports [];
    llvm_ir: "ll" imports [];
    mir: "mir" imports [];
    mlir: "mlir" imports [];
    assembly: "s" imports ["defs.h"];
    cmake: "cmake" imports ["Helpers"];
    make: "mk" imports ["rules.mk"];
}

#[test]
fn what_a_grammar_fails_on_is_repaired() {
    check("a.sh", "join() {\n  local all§1\n  echo \"${all§1:+${all§1};}7\"\n}\nlast§(function)§[last]() { :; }\n");
    check(
        "a.cs",
        "class A\n#if NEW\n  : IFast\n#endif\n{\n  void Run§(function in A)()\n#if NEW\n  { }\n#else\n  ;\n#endif\n}\n",
    );
    check(
        "a.kt",
        "open class A\ninternal constructor(val size§(member in A): Int) {\n  fun run§(function in A)() = size\n}\n",
    );
    check(
        "a.ts",
        "interface A {\n  <T>(a: T): B<T>\n  // Two.\n  <T, U>(a§1: T, b: U): B<typeof a§1>\n  run§(function)(): void\n}\n",
    );
}
