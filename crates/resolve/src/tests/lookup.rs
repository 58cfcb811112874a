use super::*;

#[test]
fn a_block_shadows_a_member_and_a_member_a_global() {
    check(
        "int @gsize;
         struct Box { int @msize; int grow(int by); };
         int Box::grow(int @aby) { { int @lsize = $aby; $lsize++; } return $msize + ::$gsize; }",
    );
}

#[test]
fn a_method_sees_its_bases_before_its_namespace() {
    check(
        "namespace shop { void reset(); struct Base { void @areset(); }; struct Cart : Base { void clear(); }; }
         using namespace shop;
         void Cart::clear() { $areset(); }",
    );
}

#[test]
fn using_and_aliases_lead_to_the_declaration() {
    check(
        "namespace outer { namespace inner { int @acount; struct Item { int @bid; }; } int count; }
         namespace brief = outer::inner;
         using outer::inner::Item;
         typedef Item Entry;
         int total(Entry entry) { using namespace outer::inner; return $acount + brief::$acount + entry.$bid; }",
    );
}

#[test]
fn an_included_declaration_beats_a_namesake_and_leads_to_its_definition() {
    check(
        "//- arm/lower.h
         void lower(int);
         //- arm/lower.cpp
         #include \"lower.h\"
         void lower(int) {}
         //- mips/lower.h
         void lower(int);
         //- mips/lower.cpp
         #include \"lower.h\"
         void @alower(int) {}
         //- mips/main.cpp
         #include \"lower.h\"
         void run() { $alower(1); }",
    );
}

#[test]
fn another_files_private_names_are_not_answers() {
    check(
        "//- a.cpp
         static void helper() {}
         namespace { struct State {}; int hidden; }
         //- b.cpp
         namespace { struct @sState {}; }
         void run() { $sState state; $xhelper(); $xhidden = 1; }",
    );
}

#[test]
fn an_announced_class_leads_to_its_definition() {
    check(
        "//- include/node.h
         namespace ir { class @aNode { public: int @bdepth; }; }
         //- main.cpp
         namespace ir { class Node; int measure($aNode *node) { return node->$bdepth; } }",
    );
}

#[test]
fn overloads_go_by_count_constness_and_type() {
    check(
        "struct Shape {}; struct Circle : Shape {}; struct Name { Name(const char *); };
         void @adraw(); void @bdraw(Shape *); void @cdraw(Circle *); void @ddraw(Name); void @edraw(double, int = 0);
         struct List { int &@ffirst(); const int &@gfirst() const; };
         void run(Shape *shape, Circle circle, List &list, const List &fixed) {
           $adraw(); $bdraw(shape); $cdraw(&circle); $ddraw(\"x\"); $edraw(1.5);
           list.$ffirst(); fixed.$gfirst();
         }",
    );
}

#[test]
fn an_argument_of_unknown_type_leaves_overloads_in_doubt() {
    check_with(Certainty::Likely, "void @aput(int); void put(char *); void run() { $aput(elsewhere()); }");
}

#[test]
fn a_call_finds_functions_beside_its_arguments() {
    check("namespace geo { struct Point {}; int @anorm(Point); } int run(geo::Point point) { return $anorm(point); }");
}

#[test]
fn a_tag_is_told_from_a_function_of_its_name() {
    check(
        "//- main.c
         struct @astat { int @bsize; }; int @cstat(struct stat *);
         int run(void) { struct $astat own; $cstat(&own); return own.$bsize; }",
    );
}

#[test]
fn a_library_name_is_never_a_namesake_of_ours() {
    check(
        "struct Bag { int size(); }; void swap(Bag &, Bag &);
         int run(std::vector<int> numbers, int a) { std::$xswap(a, a); return numbers.$xsize(); }",
    );
}

#[test]
fn a_macro_means_its_latest_definition() {
    check("#define LIMIT 1\n#undef LIMIT\n#define @aLIMIT 2\nint run() { return $aLIMIT; }\n#define LIMIT 3");
}

#[test]
fn a_call_sees_only_the_overloads_above_it() {
    check("void @aput(long);\nvoid run() { $aput(1); }\nvoid @bput(int);\nvoid later() { $bput(1); }");
}

#[test]
fn a_long_chain_of_using_directives_ends_with_an_answer() {
    let chain: String = (0..5000).map(|n| format!("namespace n{} {{ using namespace n{n}; }}\n", n + 1)).collect();
    check(&format!("int @aglobal; namespace n0 {{}}\n{chain}namespace n5000 {{ int run() {{ return $aglobal; }} }}"));
}

#[test]
fn cycles_end_with_an_answer() {
    check(
        "//- a.h
         #include \"b.h\"
         struct A : B { int @aown; }; using X = Y;
         //- b.h
         #include \"a.h\"
         struct B : A {}; using Y = X; template <class T> struct Endless : Endless<Endless<T *>> {};
         //- main.cpp
         #include \"a.h\"
         void run(B b, X x, Endless<int> e) { b.$aown; b.$xnone; x.$xnone; e.$xnone; }",
    );
}

#[test]
fn a_very_long_chain_ends_with_an_answer() {
    let marked =
        Marked::new(&format!("struct L {{ L *@anext; }}; void run(L *l) {{ l{}->$anext; }}", "->next".repeat(5000)));
    assert_eq!(marked.answer(marked.uses[0].1).candidates[0].place(), marked.answers[&'a']);
}

#[test]
fn an_import_ranks_its_module_first() {
    check_with(
        Certainty::Likely,
        "//- admin/cart.py
         def total(): pass
         //- shop/cart.py
         def @atotal(): pass
         //- admin/main.py
         from shop.cart import total
         def run(): return $atotal()",
    );
}

#[test]
fn a_method_of_self_is_that_of_its_class() {
    check(
        "//- cart.py
         class Other:
             def price(self): pass
         class Cart:
             def @aprice(self): pass
             def total(self, @btax): return self.$aprice() + $btax",
    );
}

#[test]
fn a_directive_in_a_method_leaves_the_files_own_in_force() {
    check(
        "namespace ir { struct @aNode {}; struct Pass { void run(); }; namespace match { int @bany; } }
         using namespace ir;
         void Pass::run() { using namespace match; $aNode node; $bany++; }",
    );
}

#[test]
fn a_deduction_guide_does_not_hide_its_class() {
    check("template <class T> struct @aSpan {}; template <class T> Span(T *) -> Span<T>; void run($aSpan<int> all) {}");
}

#[test]
fn a_macro_does_not_declare_the_library_type_that_it_is_passed() {
    check("MAKE_ATOMICS(size_t, zu)\nvoid run() { $xsize_t length; }");
}
