//! Decides which `#if` arms are read together.
//!
//! Arms that each hold whole declarations or statements are simply read one after another. Arms
//! that hold fragments, such as two heads for one body, are alternatives: each gets a pass.

use std::ops::Range;

use super::lexer::Lexed;
use super::token::{Tok, Token};

/// Arms beyond what this many passes reach keep their references, but declare nothing.
const MOST_PASSES: usize = 32;

struct Arm {
    code: Range<usize>,
    /// The first arm of its group, which stands for the group.
    group: usize,
    parent: Option<usize>,
    is_dead: bool,
    /// How many more brackets it opens than it closes.
    balance: i32,
    is_alternative: bool,
}

/// Calls `read` with the tokens of each pass, and says whether those reached every arm.
pub(super) fn read_in_passes(lexed: &Lexed, mut read: impl FnMut(Vec<Token>)) -> bool {
    let arms = arms(lexed);
    // Dead code that does not even balance would only spoil what follows it.
    let mut unread: Vec<bool> =
        arms.iter().map(|arm| arm.is_alternative && !(arm.is_dead && arm.balance != 0)).collect();
    (0..MOST_PASSES).any(|_| {
        let active = choose(&arms, &unread);
        let (mut tokens, mut from) = (Vec::with_capacity(lexed.code.len()), 0);
        for (index, arm) in arms.iter().enumerate() {
            unread[index] &= !active[index];
            if !active[index] && arm.code.start >= from {
                tokens.extend(&lexed.code[from..arm.code.start]);
                from = arm.code.end;
            }
        }
        tokens.extend(&lexed.code[from..]);
        read(tokens);
        !unread.contains(&true)
    })
}

/// Takes one arm of each group of alternatives, by preference one that holds something unread.
fn choose(arms: &[Arm], unread: &[bool]) -> Vec<bool> {
    let mut wanted = unread.to_vec();
    for (index, arm) in arms.iter().enumerate().rev() {
        if let Some(parent) = arm.parent {
            wanted[parent] |= wanted[index];
        }
    }
    let mut chosen: Vec<Option<usize>> = vec![None; arms.len()];
    let merit = |index: usize| (wanted[index], !arms[index].is_dead);
    for (index, arm) in arms.iter().enumerate() {
        if merit(index) > chosen[arm.group].map_or((false, false), merit) {
            chosen[arm.group] = Some(index);
        }
    }
    let mut active = vec![false; arms.len()];
    for (index, arm) in arms.iter().enumerate() {
        let is_taken = !arm.is_alternative || chosen[arm.group] == Some(index);
        active[index] = is_taken && arm.parent.is_none_or(|parent| active[parent]);
    }
    active
}

fn arms(lexed: &Lexed) -> Vec<Arm> {
    let mut arms: Vec<Arm> = Vec::new();
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut counted = 0;
    for directive in &lexed.directives {
        let at = directive.code_before;
        let current = open.last().and_then(|group| group.last().copied());
        if let Some(current) = current {
            let step = |token: &Token| i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            arms[current].balance += lexed.code[counted..at].iter().map(step).sum::<i32>();
            arms[current].code.end = at;
        }
        counted = at;
        let is_dead = matches!(directive.tokens[..], [Token { kind: Tok::Number, .. }]) && directive.is_zero;
        let mut arm =
            Arm { code: at..at, group: arms.len(), parent: current, is_dead, balance: 0, is_alternative: false };
        match (directive.word, current) {
            ("if" | "ifdef" | "ifndef", _) => open.push(Vec::new()),
            ("elif" | "elifdef" | "elifndef" | "else", Some(previous)) => {
                (arm.group, arm.parent) = (arms[previous].group, arms[previous].parent);
            }
            ("endif", Some(_)) => {
                close_group(&mut arms, &open.pop().unwrap_or_default(), &lexed.code);
                continue;
            }
            _ => continue,
        }
        open.last_mut().into_iter().for_each(|group| group.push(arms.len()));
        arms.push(arm);
    }
    arms
}

fn close_group(arms: &mut [Arm], group: &[usize], code: &[Token]) {
    let endings = || group.iter().filter_map(|&arm| code[arms[arm].code.clone()].last());
    let is_fragment = |last: &Token| !matches!(last.kind, Tok::Semicolon | Tok::CloseBrace | Tok::Comma | Tok::Colon);
    let are_alternatives =
        group.iter().any(|&arm| arms[arm].balance != 0) || (endings().count() > 1 && endings().any(is_fragment));
    group.iter().for_each(|&arm| arms[arm].is_alternative = are_alternatives);
    if let Some(&live) = group.iter().find(|&&arm| !arms[arm].is_dead)
        && let Some(parent) = arms[live].parent
    {
        arms[parent].balance += arms[live].balance;
    }
}
