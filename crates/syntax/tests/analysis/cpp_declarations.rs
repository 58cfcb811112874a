//! What C and C++ files declare.

use refscope_syntax::{Flags, Kind};

use crate::check::{check, check_outline, includes};

#[track_caller]
fn outline(source: &str, expected: &str) {
    check_outline("a.cpp", source, expected);
}

#[test]
fn a_class_has_bases_fields_and_methods() {
    outline(
        "class Box final : public Shape<Box>, private virtual ns::Tag {
           const Item *first§(member in Box), **rest;
         public:
           explicit Box(int size);
           ~Box() override {}
           static Box *make();
           virtual bool holds(const Item &item) const = 0;
         };",
        "class Box(Shape<Box>, ns::Tag)
         member Box::first -> Item const*
         member Box::rest -> Item const**
         function Box::Box(Int) [declared] [constructor]
         function Box::~Box [virtual]
         function Box::make -> Box* [declared] [static]
         function Box::holds(Item const&) -> Bool [declared] [const] [virtual]",
    );
}

#[test]
fn a_member_can_be_defined_out_of_line() {
    outline(
        "int ns::Box::grow§(function in Box)(int by) { return by; } const int Box::limit = 4;",
        "function ns::Box::grow(Int) -> Int
         variable Box::limit -> Int const",
    );
}

#[test]
fn declarations_are_not_definitions() {
    outline(
        "class Box§(); extern int count§(); void grow§()(int by§()); int total§(variable);",
        "class Box [declared]
         variable count -> Int [declared]
         function grow(Int) -> Void [declared]
         variable total -> Int",
    );
}

#[test]
fn namespaces_nest_and_import() {
    outline(
        "namespace a::b { namespace { int x; } namespace io = c::d; using namespace e; using f::g; }",
        "namespace a
         namespace a::b
         namespace a::b::_
         variable a::b::x -> Int
         alias a::b::io -> c::d
         using a::b::e -> e
         using a::b::g -> f::g",
    );
}

#[test]
fn types_have_other_names() {
    outline(
        "typedef struct { int x; } Point, *Place; typedef void (*Handler)(int); using List = Vector<Point *>;",
        "struct _
         member x -> Int
         typedef Point -> {…}
         typedef Place -> {…}*
         typedef Handler -> function(Void)*
         typedef List -> Vector<Point*>",
    );
}

#[test]
fn enumerators_belong_to_their_enum() {
    outline(
        "enum class Mode : unsigned { Read = 1 << 2, Write [[deprecated]], Both = mix(Read, Write) };",
        "enum Mode
         enumerator Mode::Read
         enumerator Mode::Write
         enumerator Mode::Both",
    );
}

#[test]
fn template_parameters_are_children() {
    outline(
        "template <typename T§(), int N, class Hash = hash<T>> struct Set { T *find(); };",
        "struct Set
         tparam Set::T
         tparam Set::N
         tparam Set::Hash -> hash<T>
         function Set::find -> T* [declared]",
    );
}

#[test]
fn operators_are_named_as_ctags_names_them() {
    outline(
        "struct A { A &operator=(A &&); int operator()(); bool operator<(A); explicit operator bool() const; };",
        "struct A
         function A::operator =(A&&) -> A& [declared]
         function A::operator () -> Int [declared]
         function A::operator <(A) -> Bool [declared]
         function A::operator bool -> Bool [declared] [const]",
    );
}

#[test]
fn annotations_do_not_hide_a_declaration() {
    outline(
        r#"class SHOP_EXPORT Cart : Base { SHOP_DEPRECATED("no") Item *top() const SHOP_LOCKED(lock); };
           SHOP_API Status SHOP_CALL open(int mode SHOP_UNUSED) __attribute__((cold));
           static int hits SHOP_GUARDED_BY(lock) = 0;"#,
        "class Cart(Base)
         function Cart::top -> Item* [declared] [const]
         function open(Int) -> Status [declared]
         variable hits -> Int [static]",
    );
}

#[test]
fn a_function_may_be_named_like_the_annotations_around_it() {
    outline(
        "static void * __checked AS_POINTER(long code) { return 0; }
         void * __early __first_page(void) { return 0; }
         static void __unlock(struct Ring *ring)
             __releases(ring->lock)
         { }
         char *__spare __aligned(PAGE);",
        "function AS_POINTER(Long) -> Void* [static]
         function __first_page -> Void*
         function __unlock(Ring*) -> Void [static]
         variable __spare -> Char*",
    );
}

#[test]
fn a_macro_call_needs_no_semicolon() {
    outline(
        "REGISTER(Cart, \"cart\")
         BEGIN_SECTION
         Item *first() { return 0; }
         class Cart { OBJECT_HEAD
           int size; };",
        "function first -> Item*
         class Cart
         member Cart::size -> Int",
    );
}

#[test]
fn every_arm_of_a_conditional_defines() {
    outline(
        "#ifdef WIDE
         void put(long value) {
         #else
         void put_narrow(int value) {
         #endif
           use(value);
         }
         int after§[];",
        "function put(Long) -> Void
         variable after -> Int
         function put_narrow(Int) -> Void",
    );
}

#[test]
fn a_macro_can_head_a_function() {
    let file = check_outline(
        "a.cpp",
        "TEST(Cart, Grows) { int size§1§[Cart.Grows]; use(size§1); }",
        "function Cart.Grows -> Cart",
    );
    assert!(file.facts.outline.symbols[0].flags.has(Flags::MACRO_HEADED));
}

#[test]
fn an_x_macro_tells_what_its_calls_declare() {
    let file = check("a.h", "enum Op {\n#define OP(n, id) Op##id = n,\n#include \"ops.def\"\n};\nOP(1, Add)\n");
    let outline = &file.facts.outline;
    let template = outline.macro_templates.iter().find(|template| template.kind == Kind::Enumerator).unwrap();
    assert_eq!((template.argument, &*template.prefix), (1, "Op"));
    let call = &outline.expansions[0];
    assert_eq!((outline.name(call.callee), call.argument, outline.name(call.name)), ("OP", 1, "Add"));
    assert_eq!((includes(&file), file.facts.includes[0].parent), (vec!["ops.def"], Some(0)));
}

#[test]
fn old_style_parameters_are_declared_after_the_head() {
    check_outline(
        "a.c",
        "int copy(to§1§(argument), count§2)\n char *to§1; int count;\n{ return to§1[count§2]; }",
        "function copy(Char*, Int) -> Int",
    );
}

#[test]
fn c_may_use_the_keywords_of_cpp() {
    check(
        "a.h",
        "struct node { int class§(member); void *private§(member); }; int set(int *old, int new§1) { return new§1; }",
    );
    check(
        "a.h",
        "struct ops { void (*delete§(member))(void *); };
         void run(struct ops *own, int *new§1) { own->delete§0(own->private§0[new§1[0]]); own->this§0.class§0[0]++; }",
    );
    check(
        "a.h",
        "struct Box { Box(Box &) = delete§-; void *operator new§-[](size_t); ~Box() { delete§-[] this§-->own; } };",
    );
}

#[test]
fn comments_and_strings_hold_no_references() {
    check(
        "a.cpp",
        "// one§- \\\n two§-\n/* three§- */ auto s = \"four§- \\\" five§-\" R\"x(six§-)\" seven§-)x\"; int n = 1'000 + eight§0;",
    );
}

#[test]
fn adjacent_literals_are_joined() {
    let file = check("a.cpp", "auto message = \"cannot \"\n  \"split\";");
    assert_eq!(file.facts.frames[0].split_strings[0].text, "cannot split");
}

#[test]
fn a_conditional_can_split_the_head_of_a_class() {
    outline(
        "class Handle final\n#if CHECKED\n : Base\n#endif\n{ Handle(); };",
        "class Handle(Base)\nfunction Handle::Handle [declared] [constructor]",
    );
}

#[test]
fn a_macro_call_can_be_a_type() {
    outline(
        "typedef list_of(Item) Items; struct Shop { LIST_OF(Cart) carts; ElfW(Sym) *symbol; };",
        "typedef Items -> list_of
         struct Shop
         member Shop::carts -> LIST_OF
         member Shop::symbol -> ElfW*",
    );
}

#[test]
fn a_declared_name_can_stand_in_brackets() {
    outline(
        "typedef Size (CppReader)(int); Size (max)(Size a);",
        "typedef CppReader -> function(Size)\nfunction max(Size) -> Size [declared]",
    );
}

#[test]
fn an_annotation_can_follow_a_pointer() {
    outline(
        "Lock *not_null const lock; Lock *not_null operator&(Key);",
        "variable lock -> Lock* const\nfunction operator &(Key) -> Lock* [declared]",
    );
}

#[test]
fn a_nameless_bit_field_hides_no_others() {
    check("a.c", "struct Bits { unsigned low : 1, : 2, high§(member) : 3; int : 4, last§(member) : 1; };");
}

#[test]
fn using_an_operator_makes_no_alias() {
    outline("struct A : B { using B::operator=; };", "struct A(B)");
}

#[test]
fn a_macro_can_be_named_as_a_keyword() {
    check_outline("a.c", "#define inline __inline", "macro inline");
}

#[test]
fn a_specialisation_keeps_its_arguments() {
    outline(
        "template <class T, bool Small = true> struct Traits<T *, Small> {};",
        "struct Traits -> Traits<T*, Small>
         tparam Traits::T
         tparam Traits::Small -> True",
    );
}

#[test]
fn a_reserved_name_after_a_tag_is_a_function() {
    check_outline(
        "a.c",
        "static enum mode __init __pick(void) { int best§(local); }",
        "function __pick -> mode [static]",
    );
}

#[test]
fn a_macro_can_wrap_members() {
    check("a.c", "struct packet { group(head, int kind§(member); int size§(member);); };");
}
