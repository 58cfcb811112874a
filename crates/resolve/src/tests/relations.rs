use super::*;

const SHAPES: &str = "struct @sShape { virtual int @aarea(); int @wwidth; };
     struct Square : Shape { int @oarea() override; };
     using Quad = Square; struct Tile : Quad { int area(); };
     struct Field { int area(); };
     int Shape::area() { width = 1; return width; }
     int @ttotal(Shape &shape, Field field) { return shape.area() + field.area(); }
     template <class T> int any(T thing) { return thing.area(); }";

fn names(entities: &[Entity]) -> Vec<&str> {
    entities.iter().map(|entity| entity.qualified_name.as_str()).collect()
}

#[test]
fn references_leave_out_namesakes_and_keep_the_undecided() {
    let marked = Marked::new(SHAPES);
    let expected = ["definitions 5", "declarations 1", "overrides 2", "overrides 3", "calls 6", "undecided 7"];
    assert_eq!(marked.references('a'), expected);
    assert_eq!(marked.references('w'), ["definitions 1", "writes 5", "other 5"]);
}

#[test]
fn the_arms_of_an_if_define_one_macro() {
    let marked = Marked::new(
        "//- a.h
         #ifdef WIDE
         #define @aSIZE 8
         #else
         #define @bSIZE 4
         #endif
         int own = SIZE;
         //- b.c
         #include \"a.h\"
         int other = SIZE;
         #undef SIZE
         #define SIZE 1
         int apart = SIZE;",
    );
    for arm in ['a', 'b'] {
        assert_eq!(marked.references(arm), ["definitions 2", "definitions 4", "other 6", "other 2", "other 3"]);
    }
}

#[test]
fn a_use_stays_undecided_for_a_namesake_too_far_away_to_be_read() {
    let near: String = (0..60).map(|file| format!("//- near/{file}.py\nclass A:\n    def run(self): pass\n")).collect();
    let marked = Marked::new(&format!(
        "{near}//- near/user.py\ndef go(x): x.$urun()\n//- far/away.py\nclass B:\n    def @arun(self): pass"
    ));
    assert_eq!(marked.references('a'), ["definitions 2", "undecided 1"]);
    assert!(marked.answer(marked.uses[0].1).has_more);
}

#[test]
fn a_method_with_other_parameters_overrides_nothing() {
    let marked = Marked::new(
        "using Count = int;
         struct Base { virtual void @aput(int); };
         struct Hiding : Base { void put(const char *); };
         struct Aliased : Base { void put(Count); };
         struct Foreign : Base { void put(gint); };",
    );
    let overrides = marked.resolver.overrides(&marked.corpus.view, &marked.entity('a')).unwrap();
    assert_eq!(names(&overrides), ["Aliased::put", "Foreign::put"]);
}

#[test]
fn a_list_that_ran_out_of_time_says_so() {
    struct Expired;
    impl Deadline for Expired {
        fn check(&self) -> Result<(), Error> {
            Err(Error::OutOfTime)
        }
    }
    let marked = Marked::new(SHAPES);
    let references = marked.resolver.references(&marked.corpus.view, &[marked.entity('a')], &Expired);
    assert_eq!(references.unwrap().unread_files, 1);
}

#[test]
fn classes_and_methods_know_their_relatives() {
    let marked = Marked::new(SHAPES);
    let (resolver, view) = (&marked.resolver, &marked.corpus.view);
    let squares = resolver.derived(view, &marked.entity('s')).unwrap();
    assert_eq!(names(&squares), ["Square"]);
    assert_eq!(names(&resolver.derived(view, &squares[0]).unwrap()), ["Tile"]);
    assert!(matches!(&resolver.bases(view, &squares[0]).unwrap()[..], [Base::Known(base)] if base.name == "Shape"));
    assert_eq!(names(&resolver.overridden(view, &marked.entity('o')).unwrap()), ["Shape::area"]);
    assert_eq!(names(&resolver.overrides(view, &marked.entity('o')).unwrap()), ["Tile::area"]);
}

#[test]
fn calls_go_both_ways() {
    let marked = Marked::new(SHAPES);
    let (resolver, view) = (&marked.resolver, &marked.corpus.view);
    let listed = |calls: Vec<Calls>| {
        calls.into_iter().map(|own| (own.function.qualified_name, own.is_undecided)).collect::<Vec<_>>()
    };
    let references = resolver.references(view, &[marked.entity('a')], &Unlimited).unwrap();
    assert_eq!(listed(resolver.callers(view, &references).unwrap()), [("total".into(), false), ("any".into(), true)]);
    let callees = listed(resolver.callees(view, &marked.entity('t')).unwrap());
    assert_eq!(callees, [("Shape::area".into(), false), ("Field::area".into(), false)]);
}

#[test]
fn a_whole_qualified_name_beats_one_that_only_ends_so() {
    let marked =
        Marked::new("namespace a { struct V { void f(); void f(int); }; namespace b { struct V { void f(); }; } }");
    let found = |name| marked.resolver.entities_named(&marked.corpus.view, 0, name, &Unlimited).unwrap();
    assert_eq!(names(&found("a::V::f")), ["a::V::f", "a::V::f"]);
    assert_eq!(names(&found("b::V::f")), ["a::b::V::f"]);
    assert_eq!((found("V::f").len(), found("::V::f").len()), (3, 0));
}

#[test]
fn files_know_their_includers_and_counterparts() {
    let marked = Marked::new(
        "//- include/net/io.h
         int io();
         //- disk/io.h
         int io();
         //- lib/io.cpp
         #include <vector>
         #include \"net/io.h\"",
    );
    let (resolver, view) = (&marked.resolver, &marked.corpus.view);
    let [header, other, source] =
        ["/p/include/net/io.h", "/p/disk/io.h", "/p/lib/io.cpp"].map(|path| marked.corpus.slot(path));
    assert_eq!(resolver.includers(view, header).unwrap(), [(source, 2)]);
    assert_eq!(resolver.includers(view, other).unwrap(), []);
    assert_eq!(resolver.counterpart(view, source).unwrap(), Some(header));
    assert_eq!(resolver.counterpart(view, header).unwrap(), Some(source));
}

#[test]
fn a_description_has_the_declaration_and_its_comment() {
    let marked = Marked::new(
        "int before;
         /// Joins two parts.
         /// Never fails.
         template <class T>
         T @ajoin(T left,
                T right = {}) { return left; }",
    );
    let description = marked.resolver.describe(&marked.corpus.view, &marked.entity('a')).unwrap();
    assert_eq!(description.signature, "template <class T> T join(T left, T right = {})");
    assert_eq!(description.documentation, "Joins two parts.\nNever fails.");
}

#[test]
fn another_project_does_not_sway_the_order_of_namesakes() {
    let order = |popular: &str| {
        let header = "struct Left { int size(); };\nstruct Right { int size(); };\n";
        let user = "#include \"a.h\"\nint f() { return unknown().size(); }\n";
        let mut files = vec![("p/a.h".to_owned(), header.to_owned()), ("p/b.cpp".to_owned(), user.to_owned())];
        files.extend((0..5).map(|number| (format!("q/{number}.cpp"), format!("{popular} value{number};\n"))));
        let corpus = Corpus::new(&files);
        let answer =
            Resolver::default().answer(&corpus.view, corpus.slot("/p/b.cpp"), Position { line: 2, column: 27 });
        Vec::from_iter(answer.unwrap().unwrap().candidates.into_iter().map(|entity| entity.qualified_name))
    };
    assert_eq!(["Left", "Right"].map(order), [["Left::size", "Right::size"]; 2]);
}
