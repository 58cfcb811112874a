//! The tree of scopes, and which local each name means in one.

use rustc_hash::FxHashMap;

/// Scopes deeper than this are merged into their parent, which keeps a lookup quick.
const DEEPEST_SCOPE: u32 = 1000;

pub(super) type ScopeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    /// A file, namespace or class. What is declared in it is a symbol.
    Container,
    Block,
    Function,
    /// A function that cannot see the locals around it.
    Isolated,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) parent: Option<ScopeId>,
    pub(super) kind: ScopeKind,
    /// The innermost definition that it lies in.
    pub(super) owner: Option<usize>,
    /// Whether it, or a scope around it, can hold locals.
    pub(super) is_local: bool,
    depth: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Local(u32),
    /// Whatever it means around this function.
    Outer,
    /// No local at all.
    Symbol,
}

pub(super) struct Scopes<'a> {
    scopes: Vec<Scope>,
    /// The meanings of a name in a scope, each with the offset at which it begins.
    meanings: FxHashMap<(ScopeId, &'a str), Vec<(usize, Meaning)>>,
}

impl<'a> Scopes<'a> {
    pub(super) const FILE: ScopeId = 0;

    pub(super) fn new() -> Self {
        let file = Scope { parent: None, kind: ScopeKind::Container, owner: None, is_local: false, depth: 0 };
        Self { scopes: vec![file], meanings: FxHashMap::default() }
    }

    pub(super) fn get(&self, scope: ScopeId) -> Scope {
        self.scopes[scope]
    }

    /// `None` if it would be too deep.
    pub(super) fn open(&mut self, parent: ScopeId, kind: ScopeKind, owner: Option<usize>) -> Option<ScopeId> {
        let outer = self.scopes[parent];
        let is_local = outer.is_local || kind != ScopeKind::Container;
        (outer.depth < DEEPEST_SCOPE).then(|| {
            let (owner, depth) = (owner.or(outer.owner), outer.depth + 1);
            self.scopes.push(Scope { parent: Some(parent), kind, owner, is_local, depth });
            self.scopes.len() - 1
        })
    }

    pub(super) fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The nearest scope that is not a block.
    pub(super) fn function_of(&self, scope: ScopeId) -> ScopeId {
        self.outward(scope).find(|&scope| self.scopes[scope].kind != ScopeKind::Block).unwrap_or(Self::FILE)
    }

    pub(super) fn holds(&self, scope: ScopeId, name: &str) -> bool {
        self.meanings.contains_key(&(scope, name))
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: &'a str, from: usize, meaning: Meaning) {
        let meanings = self.meanings.entry((scope, name)).or_default();
        meanings.insert(meanings.partition_point(|&(start, _)| start <= from), (from, meaning));
    }

    /// The local that `name` means at `offset`.
    pub(super) fn local(&self, scope: ScopeId, name: &str, offset: usize) -> Option<u32> {
        for scope in self.outward(scope).take_while(|&scope| self.scopes[scope].is_local) {
            let meanings = self.meanings.get(&(scope, name)).map_or(&[][..], Vec::as_slice);
            match meanings[..meanings.partition_point(|&(start, _)| start <= offset)].last() {
                Some((_, Meaning::Local(local))) => return Some(*local),
                Some((_, Meaning::Symbol)) => return None,
                None if self.scopes[scope].kind == ScopeKind::Isolated => return None,
                Some((_, Meaning::Outer)) | None => {}
            }
        }
        None
    }
}
