//! What is particular to Python: its library.

use super::library::Gives::*;
use super::library::Library;

pub(super) const LIBRARY: Library = Library {
    members: &[
        (Value, "get pop popleft setdefault"),
        (Same, "copy"),
        (Many(&Entry), "items"),
        (Many(&Part(0)), "keys"),
        (Many(&Part(1)), "values"),
    ],
    functions: &[
        (Same, "cast copy deepcopy type"),
        (Many(&Element), "list set frozenset tuple sorted reversed iter deque chain islice"),
        (Element, "next min max"),
        (Many(&Numbered), "enumerate"),
        (Many(&Zipped), "zip"),
        (Named("string"), "str repr"),
        (Unknown, "TypeVar NewType"),
    ],
    prelude: "type set list dict tuple str int float bool bytes object len range open compile filter map id input format \
        min max next iter sum any all hash print property super sorted reversed zip enumerate",
    aliases: "Optional Union Type type ClassVar Final Annotated",
    untyped: "Any object",
    maps: "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
    callables: ["Callable", ""],
    iterates_keys: true,
    ..Library::NONE
};
