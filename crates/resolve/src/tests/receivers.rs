use super::*;

/// Two classes with the same members, so that only the receiver's type can decide.
const TWINS: &str = "struct Other { int id(); Other *next(); };
                     struct Node { int @aid(); Node *next(); Node *parent; };";

#[track_caller]
fn check_receivers(source: &str) {
    check(&format!("{TWINS}\n{source}"));
}

#[test]
fn through_fields_results_and_auto() {
    check_receivers(
        "Node &root();
         void run(Node nodes[]) { auto *up = root().next()->parent; up->$aid(); (*up).$aid(); nodes[1].$aid(); }",
    );
}

#[test]
fn through_a_templates_arguments_and_bases() {
    check_receivers(
        "template <class T> struct Store { using iterator = T *; iterator begin(); T &operator[](int); };
         template <class T, int N = 4> struct Small : Store<T> {};
         void run(Small<Node *> nodes) { nodes[0]->$aid(); for (auto *node : nodes) node->$aid(); }",
    );
}

#[test]
fn through_smart_pointers_and_standard_containers() {
    check_receivers(
        "template <class T> struct Ref { T *operator->() const; };
         void run(Ref<Node> ref, std::unique_ptr<Node> owned, std::map<int, std::vector<Node>> byKey) {
           ref->$aid(); owned->$aid(); byKey.find(1)->second.back().$aid();
           for (auto &[key, nodes] : byKey) nodes[0].$aid();
         }",
    );
}

#[test]
fn through_templates_that_give_their_argument() {
    check_receivers(
        "template <class To, class From> decltype(auto) narrow(From *value);
         template <class T> T &same(T &value);
         void run(Other *other, Node node) { if (auto *own = narrow<Node>(other)) own->$aid(); same(node).$aid(); }",
    );
}

#[test]
fn through_the_specialisation_that_fits() {
    check_receivers(
        "template <class T> struct Traits { using type = Other; };
         template <class T> struct Traits<T *> { using type = T; };
         void run(Traits<Node *>::type node) { node.$aid(); }",
    );
}

#[test]
fn through_a_lambdas_result() {
    check_receivers("void run(Node *node) { auto up = [&] { return node->parent; }; up()->$aid(); }");
}

#[test]
fn an_unknown_receiver_gives_namesakes_without_certainty() {
    let marked = Marked::new(&format!("{TWINS} template <class T> void run(T any) {{ any.$xid(); }}"));
    let answer = marked.answer(marked.uses[0].1);
    assert_eq!((answer.certainty, answer.candidates.len()), (Certainty::Name, 2));
}
