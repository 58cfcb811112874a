//! Finds code that a grammar leaves unparsed, and says how to change its text so that it is parsed.
//!
//! Each edit replaces one byte, so every offset stays as it is.

use std::ops::Range;

use tree_sitter::{Node, Tree};

/// Edits that stand or fall together.
pub(crate) struct Rewrite {
    /// If an error then lies here, the edits are undone.
    pub(super) extent: Range<usize>,
    pub(super) edits: Vec<(usize, u8)>,
}

/// Visits the nodes in order, and the children of those for which `visit` says so.
pub(super) fn visit<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

fn in_round_brackets(node: Node) -> [(usize, u8); 2] {
    [(node.start_byte(), b'('), (node.end_byte() - 1, b')')]
}

fn holds_items(invocation: Node, text: &[u8]) -> bool {
    let body = invocation.child(2).filter(|body| text[body.start_byte()] == b'{' && !body.has_error());
    let mut cursor = invocation.walk();
    let first = body.and_then(|body| body.children(&mut cursor).skip(1).find(|token| !token.is_extra()));
    first.is_some_and(|token| matches!(token.kind(), "pub" | "mod" | "use" | "fn" | "impl" | "struct" | "enum" | "#"))
}

/// Makes a call of each macro whose arguments are in round or square brackets: they are mostly expressions.
pub(crate) fn rust(tree: &Tree, text: &[u8]) -> Vec<Rewrite> {
    let (mut rewrites, mut macro_end) = (Vec::new(), 0);
    visit(tree, |node| {
        let start = node.start_byte();
        match node.kind() {
            "macro_definition" | "attribute_item" | "inner_attribute_item" => return false,
            // `wrapper! { items }` becomes `wrapper; items`.
            "macro_invocation" if holds_items(node, text) => {
                let marks = [1, 2].map(|index| node.child(index).map_or(start, |own| own.start_byte()));
                let edits = vec![(marks[0], b';'), (marks[1], b' '), (node.end_byte() - 1, b' ')];
                rewrites.push(Rewrite { extent: node.byte_range(), edits });
                macro_end = macro_end.max(node.end_byte());
            }
            "token_tree" if start > 1 && text[start - 1] == b'!' && !node.has_error() => {
                let is_named = text[start - 2].is_ascii_alphanumeric();
                if is_named && text[start] == b'{' && start >= macro_end {
                    return false;
                } else if is_named && text[start] != b'{' {
                    let mut edits = [&[(start - 1, b' ')], &in_round_brackets(node)[..]].concat();
                    let mut cursor = node.walk();
                    let repeats = node.children(&mut cursor).filter(|child| child.kind() == ";");
                    edits.extend(repeats.map(|child| (child.start_byte(), b',')));
                    macro_end = macro_end.max(node.end_byte());
                    rewrites.push(Rewrite { extent: start - 1..node.end_byte(), edits });
                }
            }
            _ => {}
        }
        true
    });
    rewrites
}

/// Takes the quotes off the types in annotations, and off the first argument of `cast`.
pub(crate) fn python(tree: &Tree, text: &[u8]) -> Vec<Rewrite> {
    let (mut rewrites, mut type_end) = (Vec::new(), 0);
    let is_named = |node: Option<Node>, name: &[u8]| {
        node.is_some_and(|node| text[node.byte_range()].rsplit(|&byte| byte == b'.').next() == Some(name))
    };
    visit(tree, |node| {
        let is_in_type = node.start_byte() < type_end;
        match node.kind() {
            "type" => type_end = type_end.max(node.end_byte()),
            "call" if is_named(node.child(0), b"cast") => {
                type_end = node.child(1).and_then(|list| list.named_child(0)).map_or(type_end, |ty| ty.end_byte());
            }
            "subscript" | "generic_type" => {
                return ![&b"Literal"[..], b"Annotated"].iter().any(|name| is_named(node.child(0), name));
            }
            "string" => {
                if let [b'"' | b'\'', first, ..] = text[node.byte_range()]
                    && is_in_type
                    && (first.is_ascii_alphabetic() || first == b'_')
                {
                    rewrites.push(Rewrite { extent: node.byte_range(), edits: in_round_brackets(node).into() });
                }
                return false;
            }
            _ => {}
        }
        true
    });
    rewrites
}
