//! What a header's types mean, and that a list, whose files share that work, agrees with a click on each of its rows.

use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_header_sees_what_its_includer_included_for_it() {
    check(
        r#"//- left.h
           struct Part { int id(); };
           //- right.h
           struct Part { int @aid(); };
           //- holder.h
           Part *held();
           //- main.cpp
           #include "right.h"
           #include "holder.h"
           int run() { return held()->$aid(); }"#,
    );
}

#[test]
fn a_header_does_not_see_its_includers_namesake() {
    check(
        r#"//- holder.h
           struct Part { int @aid(); };
           namespace inner { Part *held(); }
           //- main.cpp
           #include "holder.h"
           namespace inner { struct Other { int id(); }; }
           namespace elsewhere { using Part = inner::Other; }
           using namespace elsewhere;
           int run() { return inner::held()->$aid(); }"#,
    );
}

#[test]
fn a_trait_is_specialised_in_a_header_that_its_user_does_not_include() {
    check(
        r#"//- walk.h
           struct Other { int id(); };
           template <class G> struct Traits { using Node = Other; };
           template <class G> struct Walk { typename Traits<G>::Node next(); };
           //- graph.h
           #include "walk.h"
           struct Graph; struct Vertex { int @aid(); };
           template <> struct Traits<Graph *> { using Node = Vertex; };
           //- main.cpp
           #include "graph.h"
           int run(Walk<Graph *> walk) { return walk.next().$aid(); }"#,
    );
}

const HEADERS: [(&str, &str); 7] = [
    ("left.h", "struct Part { int id(); }; struct Opaque { int id(); };"),
    ("right.h", "struct Part { int id(); }; struct Opaque { int id(); };"),
    ("holder.h", "Part *held(); struct Holder : Part {};"),
    ("opaque.h", "struct Opaque; Opaque *opened();"),
    (
        "box.h",
        "template <class T> struct Unwrap { using type = T; }; template <class T> typename Unwrap<T>::type unbox(T);",
    ),
    (
        "boxed.h",
        "#include \"box.h\"\nstruct Boxed { int id(); }; template <> struct Unwrap<Boxed> { using type = Part; };",
    ),
    ("own.h", "inline int own() { return held()->id() + opened()->id(); }"),
];
const USES: [&str; 5] =
    ["held()->id()", "Holder().id()", "opened()->id()", "unbox(Boxed()).id()", "unbox(*held()).id()"];

fn sources() -> impl Strategy<Value = String> {
    (subsequence(&HEADERS, 0..=HEADERS.len()), subsequence(&USES, 1..=USES.len())).prop_map(|(headers, uses)| {
        let includes: String = headers.iter().map(|header| format!("#include \"{}\"\n", header.0)).collect();
        format!("{includes}int run() {{ return {}; }}\n", uses.join(" + "))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_list_has_the_places_where_a_click_leads_to_its_symbol(sources in prop::collection::vec(sources(), 24)) {
        let headers = HEADERS.iter().map(|(name, text)| (name.to_string(), text.to_string()));
        let files = headers.chain(sources.into_iter().enumerate().map(|(number, text)| (format!("{number}.cpp"), text)));
        let marked = files.map(|(name, text)| format!("//- {name}\n{}\n", text.replace("id()", "$aid()")));
        let marked = Marked::new(&marked.collect::<String>());
        let answers: Vec<Answer> = marked.uses.iter().map(|&(_, place)| marked.answer(place)).collect();
        let is_definition = |answer: &&Answer| answer.candidates.first().is_some_and(|best| best.place() == answer.place);
        for entity in answers.iter().filter(is_definition).map(|answer| &answer.candidates[0]) {
            let leads_there =
                |answer: &&Answer| answer.certainty > Certainty::Name && answer.candidates[0].place() == entity.place();
            let list = marked.resolver.references(&marked.corpus.view, std::slice::from_ref(entity), &Unlimited).unwrap();
            for answer in &answers {
                let group = list.rows.iter().find(|row| row.place == answer.place).map(|row| row.group);
                let is_sure = group.is_some_and(|group| group != Group::Undecided);
                match (leads_there(&answer), answer.certainty) {
                    (true, Certainty::Exact) => prop_assert!(is_sure),
                    // A guess by spelling is listed as undecided.
                    (true, _) => prop_assert!(group.is_some()),
                    (false, _) => prop_assert!(!is_sure),
                }
            }
        }
    }
}
