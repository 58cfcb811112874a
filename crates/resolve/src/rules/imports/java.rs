//! What is particular to Java: its library.

use super::library::Gives::*;
use super::library::Library;

pub(super) const LIBRARY: Library = Library {
    members: &[
        (
            Named("string"),
            "toString getName getMessage getPath substring trim getAbsolutePath getCanonicalPath name toLowerCase toUpperCase",
        ),
        (Named("int"), "size length ordinal indexOf hashCode intValue compareTo"),
        (Named("long"), "longValue lastModified getTime currentTimeMillis"),
        (Named("bool"), "equals isEmpty contains startsWith endsWith"),
        (Named("char"), "charAt"),
        (Named("Path"), "toPath resolve"),
        (Named("File"), "toFile getParentFile getCanonicalFile"),
        (Named("Charset"), "defaultCharset UTF_8 ISO_8859_1 US_ASCII"),
        (
            Value,
            "get remove next poll peek pop take first last getFirst getLast orElse orElseThrow orElseGet getOrDefault computeIfAbsent join",
        ),
        (Part(0), "getKey"),
        (Part(1), "getValue"),
        (Many(&Element), "iterator listIterator stream subList toList toArray"),
        (Same, "filter sorted distinct limit skip findFirst findAny parallel"),
        (Many(&Entry), "entrySet"),
        (Many(&Part(0)), "keySet"),
        (Many(&Part(1)), "values"),
        (Mapped, "map"),
        (Returned, "flatMap"),
        (Unknown, "collect cast newInstance requireNonNull"),
    ],
    maps: "Map HashMap TreeMap SortedMap LinkedHashMap ConcurrentMap ConcurrentHashMap NavigableMap EnumMap WeakHashMap",
    callables: ["Function BiFunction Supplier Callable", "Consumer BiConsumer Predicate BiPredicate Runnable"],
    is_static: true,
    ..Library::NONE
};
