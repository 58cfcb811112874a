//! Constructors and operators, whose uses do not spell their names.

use super::*;

/// As [`check`], for the constructor that is called at each use. A label with no `@` must call none.
#[track_caller]
fn check_constructors(fixture: &str) {
    let marked = Marked::new(fixture);
    for &(label, place) in &marked.uses {
        let found = Vec::from_iter(marked.answer(place).constructors.iter().map(Entity::place));
        assert_eq!(found, Vec::from_iter(marked.answers.get(&label).copied()), "${label} at {place:?}");
    }
}

const JAR: &str =
    "struct Jar { @aJar(); explicit @bJar(int); @cJar(const char *); @dJar(const Jar &); @eJar(int, int); };";

#[test]
fn each_form_of_construction_chooses_its_overload() {
    check_constructors(&format!(
        r#"{JAR}
        using Pot = Jar;
        Jar make();
        Jar $aglobal, $bsized(3);
        void f(Jar other) {{
          Jar $aplain, $epair{{1, 2}}, $cnamed = "honey", $dcopy = other, $nmoved = make(), *$npointer, &$nalias = other;
          new $aJar; new $bJar(1); $eJar{{1, 2}}; $cPot("jam"); std::make_unique<$eJar>(1, 2);
        }}"#
    ));
}

#[test]
fn initialisers_construct_members_and_bases_and_delegate() {
    check_constructors(&format!(
        "{JAR}
        struct Lid : Jar {{ using Jar::Jar; }};
        struct Shelf : Jar {{
          Jar left, &borrowed;
          @sShelf(Jar &jar) : $bJar(1), $eleft(1, 2), $nborrowed(jar) {{}}
          Shelf() : $sShelf(left) {{}}
        }};
        Lid $elid(1, 2);"
    ));
}

#[test]
fn braces_prefer_a_list_constructor_only_if_it_can_take_the_values() {
    check_constructors(
        "struct Row { @aRow(std::initializer_list<int>); Row(int, int); @bRow(const char *, int); };
        Row $anumbers{1, 2}, $bnamed{\"a\", 1};",
    );
}

#[test]
fn a_mutable_member_is_not_constant_in_a_constant_method() {
    check_constructors(
        "struct Lock { @aLock(int *); };\nstruct Box { mutable int gate; void f() const { Lock $aheld(&gate); } };",
    );
}

#[test]
fn a_constructors_list_reaches_files_that_never_name_its_class() {
    let marked = Marked::new(
        "//- jar.h
        struct @tJar { @aJar(int); Jar(); };
        typedef Jar Pot;
        struct Shelf { Jar left; Shelf(); };
        //- shelf.cpp
        #include \"jar.h\"
        Shelf::Shelf() : left(1) {}
        Pot first(2);
        Jar empty;
        Jar *none;",
    );
    assert_eq!(marked.references('a'), ["declarations 1", "calls 2", "calls 3"]);
    assert_eq!(marked.references('t'), ["definitions 1", "calls 4", "other 2", "other 3", "other 5"]);
    assert_eq!(marked.list('a').blind_spots, [BlindSpot::ImplicitConstructions]);
}

#[test]
fn operators_are_found_among_members_friends_and_the_operands_namespaces() {
    check(
        "namespace unit {
          struct Span { int metres; };
          struct Gram {
            Gram @aoperator-() const; Gram @boperator-(Gram) const; Gram &@coperator++(); Gram @doperator++(int);
            Span *@eoperator->(); int @foperator[](int); int @goperator()(int); Gram &@hoperator=(int);
            friend bool @ioperator==(Gram, Gram) { return true; }
          };
          Span @joperator*(Gram, int);
          bool @koperator<(Span, Span);
        }
        void f(unit::Gram x, unit::Gram y) {
          $a-x; x $b- y; $c++x; x$d++; x$e->metres; x$f[0]; x$g(1); x $h= 1; x $i== y;
          x $j* 2 $k< y * 3;
          x.$boperator-(y);
        }",
    );
}

#[test]
fn a_built_in_operator_is_no_name() {
    let marked = Marked::new(
        "enum Side { LEFT }; struct Big { Big(int); }; bool operator==(Big, Big);\nbool f(Side s) { return s $a== LEFT; }",
    );
    let place = marked.uses[0].1;
    assert!(marked.resolver.answer(&marked.corpus.view, place.slot, place.position).unwrap().is_none());
}

#[test]
fn an_operators_list_counts_the_uses_that_it_cannot_tell() {
    let marked = Marked::new(
        "struct Gram {}; bool @aoperator==(Gram, Gram);
        bool f(Gram x) { return x == x; }
        bool g(Gram x) { return outside() == x; }
        bool h(int n) { return outside() == beyond() && n == 1; }",
    );
    assert_eq!(marked.references('a'), ["declarations 1", "calls 2", "undecided 3"]);
    assert_eq!(marked.list('a').blind_spots.last(), Some(&BlindSpot::UntypedOperands(1)));
}

#[test]
fn a_base_reaches_the_class_that_passed_itself_to_it() {
    let marked = Marked::new(
        "//- visitor.h
        template <class Self> struct Visitor { void run() { static_cast<Self *>(this)->step(); } };
        //- main.cpp
        #include \"visitor.h\"
        struct Walker : Visitor<Walker> { void @astep(); };
        struct Dancer { void @bstep(); };",
    );
    assert_eq!(marked.references('a'), ["declarations 2", "calls 1"]);
    assert_eq!(marked.references('b'), ["declarations 3", "undecided 1"]);
}

#[test]
fn a_qualified_call_reaches_no_override_and_each_site_keeps_its_doubt() {
    let marked = Marked::new(
        "struct Base { virtual void go(); };
        struct Leaf : Base { void @ago() override; };
        void direct(Leaf *leaf) { leaf->Base::go(); }
        void mixed(Base *base) { base->go(); outside()->go(); }",
    );
    let (resolver, view) = (&marked.resolver, &marked.corpus.view);
    let callers =
        resolver.callers(view, &resolver.call_sites(view, &[marked.entity('a')], &Unlimited).unwrap()).unwrap();
    let shown =
        Vec::from_iter(callers.iter().map(|own| (&*own.function.name, own.sites.len(), own.undecided_sites.len())));
    assert_eq!(shown, [("mixed", 2, 1)]);
}

#[test]
fn operators_and_destructors_are_found_by_the_names_that_people_type() {
    let marked = Marked::new("struct Jar { @a~Jar() {} bool @boperator==(Jar) { return true; } };");
    let (view, files) = (&marked.corpus.view, (0..1).collect());
    for (name, label) in [("~Jar", 'a'), ("operator==", 'b'), ("Jar::operator ==", 'b')] {
        let found = marked.resolver.unmarked_definitions(view, &files, name).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(Entity::place)), [marked.answers[&label]], "{name}");
    }
}
