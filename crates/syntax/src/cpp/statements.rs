//! Asks tree-sitter which statements of a block declare something, and how far each scope reaches.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Instant;

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::skeleton::Skeleton;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statement {
    Declaration,
    /// The declaration in the head of a range-for.
    Loop,
    Label,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BlockStatement {
    pub(super) statement: Statement,
    pub(super) first_token: usize,
    /// The last token of the block, branch or loop that holds it.
    pub(super) scope_end: usize,
}

#[derive(Clone, Copy)]
enum Meaning {
    Scope,
    Is(Statement),
    /// It holds no statement, so it need not be entered.
    Leaf,
    Other,
}

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_cpp::LANGUAGE.into());

static MEANINGS: LazyLock<Vec<Meaning>> = LazyLock::new(|| {
    let meaning = |id| match LANGUAGE.node_kind_for_id(id).unwrap_or_default() {
        "compound_statement" | "if_statement" | "for_statement" | "while_statement" | "switch_statement" => {
            Meaning::Scope
        }
        "declaration" => Meaning::Is(Statement::Declaration),
        "for_range_loop" => Meaning::Is(Statement::Loop),
        "labeled_statement" => Meaning::Is(Statement::Label),
        "expression_statement" => Meaning::Leaf,
        _ => Meaning::Other,
    };
    (0..LANGUAGE.node_kind_count() as u16).map(meaning).collect()
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar is built for this runtime");
        parser
    });
}

/// The statements that matter, in order; `None` if the parser ran past `deadline`.
pub(super) fn find(skeleton: &Skeleton, deadline: Instant) -> Option<Vec<BlockStatement>> {
    let tree = parse(skeleton.text.as_bytes(), deadline)?;
    let mut found = Vec::new();
    let mut cursor = tree.walk();
    let mut scope_ends = vec![skeleton.token_at(skeleton.text.len())];
    loop {
        let node = cursor.node();
        let meaning = MEANINGS.get(usize::from(node.kind_id())).copied().unwrap_or(Meaning::Other);
        let mut scope_end = *scope_ends.last()?;
        if matches!(meaning, Meaning::Scope | Meaning::Is(Statement::Loop)) {
            scope_end = skeleton.token_at(node.end_byte().saturating_sub(1));
        }
        if let Meaning::Is(statement) = meaning {
            let start = if statement == Statement::Loop { node.child_by_field_name("type") } else { None };
            found.push(BlockStatement {
                statement,
                first_token: skeleton.token_at(start.unwrap_or(node).start_byte()),
                scope_end,
            });
        }
        if !matches!(meaning, Meaning::Leaf | Meaning::Is(Statement::Declaration)) && cursor.goto_first_child() {
            scope_ends.push(scope_end);
            continue;
        }
        while !cursor.goto_next_sibling() {
            scope_ends.pop();
            if !cursor.goto_parent() {
                found.sort_by_key(|found| found.first_token);
                return Some(found);
            }
        }
    }
}

fn parse(text: &[u8], deadline: Instant) -> Option<Tree> {
    let mut progress =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    PARSER.with_borrow_mut(|parser| {
        // A parse that was stopped would otherwise be resumed.
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut |offset, _| text.get(offset..).unwrap_or_default(), None, Some(options))
    })
}
