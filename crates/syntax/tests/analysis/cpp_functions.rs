//! Locals, and how names are used, in C and C++ functions.

use crate::check::{check, check_outline};

#[track_caller]
fn body(statements: &str) {
    check("a.cpp", &format!("void f() {{\n{statements}\n}}"));
}

#[test]
fn a_block_shadows_until_it_ends() {
    check(
        "a.cpp",
        "int f(int x§1§(argument)) { use(x§1); { use(x§1); int x§2§(local); use(x§2); } return x§1; } int y = x§0;",
    );
}

#[test]
fn a_header_declares_for_its_statement() {
    body("if (auto *a§1 = get()) use(a§1); else use(a§1); use(a§0);");
    body("for (int i§1 = 0, n§2 = 3; i§1 < n§2; ++i§1) use(i§1); use(i§0);");
    body("while (Node *n§1 = next()) use(n§1); switch (int k§2 = kind(); k§2) { case 1: use(k§2); } use(k§0);");
    body("try { run(); } catch (const Error &e§1) { use(e§1); } use(e§0);");
}

#[test]
fn a_range_cannot_see_its_loop_variable() {
    body("for (auto &x§1§{each(x.all())&} : x§0.all()) use(x§1);");
}

#[test]
fn a_structured_binding_declares_each_name() {
    body("auto [key§1, value§2§{part(pair, 1)}] = pair; for (const auto &[a§3, b] : map) use(key§1, value§2, a§3);");
}

#[test]
fn a_lambda_has_arguments_and_keeps_the_outer_name() {
    body(
        "int n§1; sort(all, [&n§1, m§2 = n§1](Item a§3§(argument)) {\n int b§4§[f] = a§3; return b§4 + m§2; }); use(a§0);",
    );
}

#[test]
fn a_member_is_never_a_local() {
    body("int size§1; box.size§0 = next->size§0 + Box::size§0 + size§1;");
}

#[test]
fn expressions_are_not_declarations() {
    body("a§0 * b§0 + c; d§0(e§0); g§0 < h§0 && i§0 > j§0; Item *k§(local), l§(local)(1), m§(local){2};");
}

#[test]
fn unusual_declarations_are_locals() {
    body("Item *a§(local)(find(1)); const Item &b§(local)(all[0]); Item &(*c§(local))(int) = get;");
    body("Flag<N + 1 == M> d§(local); STACK_OF(Item) *e§(local) = 0;");
}

#[test]
fn a_use_keeps_its_receiver_and_arguments() {
    body("box.items()[0]->weigh§{item(box.items())->weigh(Int, String, scale*)}(1, \"kg\", &scale);");
    body("auto *c§{target(cast<Cart>(v))*} = cast<Cart>(v); this->size§{this->size=} += 1;");
}

#[test]
fn an_initializer_names_the_member() {
    check("a.cpp", "Box::Box(int size§1) : size§0§{:size=}(size§1), rest{size§1} { use(size§1§[Box]); }");
}

#[test]
fn a_jump_finds_its_label() {
    check("a.c", "void f(int done§1) { if (done§1) goto done§2; work(); done§2: return; }");
}

#[test]
fn statements_in_a_macro_call_declare() {
    body(
        "DEBUG({ int a§1 = 1; use(a§1); }); DEBUG(for (int b§2 : all) use(b§2)); each_item(c, all) { int d§3; use(d§3); }",
    );
}

#[test]
fn a_macro_has_arguments() {
    check("a.c", "#define TWICE§(macro)(x§1§(argument)) ((x§1) + (x§1))\nint y = x§0;");
}

#[test]
fn a_local_class_is_declared_in_its_function() {
    check_outline(
        "a.cpp",
        "void f() { struct Visitor { int seen; } visitor§1§(local); use(visitor§1); }",
        "function f -> Void
         struct f::Visitor
         member f::Visitor::seen -> Int",
    );
}

#[test]
fn an_error_costs_only_its_function() {
    check("a.cpp", "void f() {\n  if (a {\n    use(;\n}\n\nvoid g§(function)(int x§1) {\n  use(x§1§[g]);\n}\n");
}

#[test]
fn a_macro_has_locals() {
    check("a.c", "#define SWAP(a§1, b) do { int old§2§(local) = a§1; b = old§2; } while (0)\nint y = old§0;");
    check("a.c", "#define NEXT ({ typeof(at) old§1 = at++; old§1; })");
}

#[test]
fn a_macro_head_can_list_parameters() {
    check("a.c", "CALL2(read, int, file§1§(argument), char __user *, to§2) { return copy(file§1, to§2§[read]); }");
}
