//! Reads expanded code with the ordinary reader, and adds what it declares to the outline of the unexpanded file.

use std::ops::Range;

use super::expander::{Expander, Location, MacroToken};
use super::{FileId, Preprocessor};
use crate::cpp::token::Tok;
use crate::facts::{Class, FactsBuilder, Flags, Kind, Outline, PackedUnit, Position, Role, Symbol, SymbolId};

/// Which place stands for a token that comes from a macro's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The outermost macro call.
    Call,
    /// The token's own place in the body.
    Spelling,
}

/// One occurrence of a name in expanded code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExpandedName {
    /// The name.
    pub text: Box<str>,
    /// Whether it is a use or a declaration.
    pub class: Class,
    /// The file that it comes from.
    pub file: FileId,
    /// Its place there.
    pub position: Position,
}

/// An outline with what macros add to it. Its earlier symbols keep their ids.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ExpandedOutline {
    /// The old symbols, then the added ones. A namespace that a macro opens comes after its members.
    pub outline: Outline,
    /// The file that each added symbol's position is in.
    pub files: Vec<FileId>,
    /// The lines at which a macro opens or closes a namespace, each with the namespace that is then open.
    pub namespaces: Vec<(u32, Option<SymbolId>)>,
    /// How the expanded code uses names. The units count occurrences in `names`.
    pub units: Vec<PackedUnit>,
    /// The names in the expanded code.
    pub names: Vec<ExpandedName>,
    /// Whether a limit stopped an expansion, so that declarations may be missing.
    pub is_cut: bool,
}

/// Expanded code that stands in one scope.
struct Chunk {
    /// The token of the unexpanded file at which it starts.
    start: usize,
    line: u32,
    parent: Option<SymbolId>,
    tokens: Vec<MacroToken>,
}

impl Preprocessor<'_> {
    /// Expands the macro calls and the lists that stand where declarations belong. Function bodies are left out.
    pub fn declarations(mut self, outline: &Outline) -> ExpandedOutline {
        let mut chunks = self.chunks(outline);
        let mut expanded = ExpandedOutline { outline: outline.clone(), ..ExpandedOutline::default() };
        expanded.open_namespaces(&mut self.expander, &mut chunks);
        chunks.iter_mut().for_each(|chunk| drop_function_bodies(&self.expander, &mut chunk.tokens));
        expanded.read(&mut self.expander, &chunks, Origin::Call);
        ExpandedOutline { units: Vec::new(), names: Vec::new(), ..expanded }
    }

    /// As [`Self::declarations`] for assembly, where a macro declares a name by making a label of it.
    pub fn labels(mut self, outline: &Outline) -> ExpandedOutline {
        let mut expanded = ExpandedOutline { outline: outline.clone(), ..ExpandedOutline::default() };
        for chunk in self.chunks(outline) {
            for pair in chunk.tokens.windows(2).filter(|pair| (pair[0].kind, pair[1].kind) == (Tok::Name, Tok::Colon)) {
                let name = self.expander.text(&pair[0]).into();
                expanded.add_symbol(&mut self.expander, name, Kind::Function, pair[0].site);
            }
        }
        ExpandedOutline { is_cut: self.expander.is_cut, ..expanded }
    }

    /// The expansion of each macro call that the outline records, and of each list outside a function.
    fn chunks(&mut self, outline: &Outline) -> Vec<Chunk> {
        let (file, text) = (self.file, self.expander.load(self.file));
        let calls = outline.expansions.iter().filter(|call| call.is_call());
        let mut calls: Vec<(usize, Option<SymbolId>)> =
            calls.filter_map(|call| Some((text.token_at(call.position)?, call.parent))).collect();
        calls.sort_unstable();
        calls.dedup_by_key(|call| call.0);
        let (extents, mut chunks) = (text.declarations(), Vec::<Chunk>::new());
        let line = |token| text.position(text.offset(token)).line;
        self.expander.walk(file, &mut |expander, run| {
            let Some(include) = run.list_at else {
                let own = &calls[calls.partition_point(|call| call.0 < run.tokens.start)..];
                for &(callee, parent) in own.iter().take_while(|call| call.0 < run.tokens.end) {
                    let is_specifier = |token: &usize| matches!(text.word(*token), "static" | "extern" | "const");
                    let start = (run.tokens.start..callee).rev().take_while(is_specifier).last().unwrap_or(callee);
                    let end = text.call_end(callee, run.tokens.end);
                    let call = expander.tokens(file, start..end + usize::from(text.kind(end) == Tok::OpenBrace));
                    let mut tokens = expander.expand(call);
                    // A macro that heads a function needs the body that follows it to be a definition.
                    if let Some(&open) = tokens.last().filter(|last| last.is_at(file, text.offset(end))) {
                        tokens.push(open.closer());
                    }
                    chunks.push(Chunk { start: callee, line: line(callee), parent, tokens });
                }
                return;
            };
            let extent =
                &extents[extents.partition_point(|extent| extent.tokens.end <= include).min(extents.len() - 1)];
            if extent.body.is_some_and(|body| body < include) {
                return;
            }
            if chunks.last().is_none_or(|last| last.start != include) {
                let call = calls.get(calls.partition_point(|call| call.0 < include));
                let parent = call.filter(|call| line(call.0) == line(include)).and_then(|call| call.1);
                chunks.push(Chunk { start: include, line: line(include), parent, tokens: Vec::new() });
            }
            let tokens = expander.tokens(run.file, run.tokens);
            let tokens = expander.expand(tokens);
            chunks.last_mut().into_iter().for_each(|chunk| chunk.tokens.extend(&tokens));
        });
        chunks
    }

    /// Expands the whole of the declaration that holds `position`, and reads it as a member of `parent`.
    pub fn declaration_at(
        mut self,
        outline: &Outline,
        position: Position,
        parent: Option<SymbolId>,
        origin: Origin,
    ) -> ExpandedOutline {
        let text = self.expander.load(self.file);
        let token = text.token_at(position).unwrap_or(usize::MAX);
        let extent = text.declarations().into_iter().map(|extent| extent.tokens).find(|tokens| tokens.contains(&token));
        let (Range { start, end }, mut tokens) = (extent.unwrap_or_default(), Vec::new());
        self.expander.walk(self.file, &mut |expander, run| {
            let wanted = match run.list_at {
                Some(include) if (start..end).contains(&include) => run.tokens,
                Some(_) => return,
                None => run.tokens.start.max(start)..run.tokens.end.min(end),
            };
            let wanted = expander.tokens(run.file, wanted);
            tokens.extend(expander.expand(wanted));
        });
        let mut expanded = ExpandedOutline { outline: outline.clone(), ..ExpandedOutline::default() };
        expanded.read(&mut self.expander, &[Chunk { start, line: position.line, parent, tokens }], origin);
        expanded
    }
}

/// Empties the braces that follow a function's head.
fn drop_function_bodies(expander: &Expander, tokens: &mut Vec<MacroToken>) {
    let (mut depth, mut follows_head) = (0, false);
    tokens.retain(|token| {
        let was_inside = depth > 0;
        if was_inside || (follows_head && token.kind == Tok::OpenBrace) {
            depth += i32::from(token.kind == Tok::OpenBrace) - i32::from(token.kind == Tok::CloseBrace);
        }
        follows_head = matches!(expander.text(token), ")" | "const" | "override" | "noexcept");
        !was_inside || depth == 0
    });
}

impl ExpandedOutline {
    /// Takes out the chunks that open or close a scope, as `BEGIN_NAMESPACE` does, and moves what stands between them
    /// into the namespaces that they open.
    fn open_namespaces(&mut self, expander: &mut Expander, chunks: &mut Vec<Chunk>) {
        let old_symbols = self.outline.symbols.len();
        // For each open brace, the scope that the call is written in and the scope inside the brace.
        let mut open: Vec<(Option<SymbolId>, Option<SymbolId>)> = Vec::new();
        let mut changes = Vec::new();
        chunks.retain_mut(|chunk| {
            let written_in = chunk.parent;
            let inside =
                |open: &[(_, _)]| open.last().filter(|top| top.0 == written_in).map_or(written_in, |top| top.1);
            let count = |kind| chunk.tokens.iter().filter(|token| token.kind == kind).count();
            chunk.parent = inside(&open);
            if count(Tok::OpenBrace) == count(Tok::CloseBrace) {
                return true;
            }
            for statement in
                chunk.tokens.split_inclusive(|token| matches!(token.kind, Tok::OpenBrace | Tok::CloseBrace))
            {
                let words: Vec<&str> = statement.iter().map(|token| expander.text(token)).collect();
                let mut scope = inside(&open);
                let keyword = words.iter().rposition(|&word| word == "namespace").filter(|_| words.ends_with(&["{"]));
                if let Some(keyword) = keyword {
                    let is_inline = words[..keyword].ends_with(&["inline"]);
                    let is_part =
                        |&index: &usize| statement[index].kind == Tok::Name && matches!(words[index + 1], "{" | "::");
                    let parts: Vec<(Box<str>, Location)> = (keyword + 1..words.len() - 1)
                        .filter(is_part)
                        .map(|index| (words[index].into(), statement[index].site))
                        .collect();
                    for (name, site) in parts {
                        let id = self.outline.symbols.len() as SymbolId;
                        let namespace = self.add_symbol(expander, name, Kind::Namespace, site);
                        namespace.flags.set(Flags::TRANSPARENT, is_inline);
                        namespace.parent = scope.replace(id);
                    }
                }
                match statement.last().map(|last| last.kind) {
                    Some(Tok::OpenBrace) => open.push((written_in, scope)),
                    Some(Tok::CloseBrace) => drop(open.pop()),
                    _ => {}
                }
            }
            changes.push((chunk.line, open.last().copied()));
            false
        });
        let open_at =
            |line| changes[..changes.partition_point(|change| change.0 < line)].last().and_then(|last| last.1);
        for symbol in &mut self.outline.symbols[..old_symbols] {
            let open = open_at(symbol.position.line).filter(|open| open.0 == symbol.parent);
            symbol.parent = open.map_or(symbol.parent, |open| open.1);
        }
        self.namespaces = changes.iter().map(|(line, open)| (*line, open.and_then(|open| open.1))).collect();
    }

    fn add_symbol(&mut self, expander: &mut Expander, name: Box<str>, kind: Kind, site: Location) -> &mut Symbol {
        let Outline { names, symbols, .. } = &mut self.outline;
        let (id, position) = (symbols.len(), expander.load(site.file).position(site.offset));
        symbols.push(Symbol {
            name: names.len() as u32,
            kind,
            role: Role::Definition,
            flags: Flags::default(),
            position,
            parent: None,
            qualifier: None,
            ty: None,
            operands: Box::default(),
            optional_parameters: 0,
        });
        names.push(name);
        self.files.push(site.file);
        &mut symbols[id]
    }

    fn read(&mut self, expander: &mut Expander, chunks: &[Chunk], origin: Origin) {
        let (mut text, mut scopes, mut places) = (String::new(), Vec::new(), Vec::new());
        for chunk in chunks {
            for token in chunk.tokens.iter().filter(|token| !matches!(token.kind, Tok::Hash | Tok::Paste)) {
                text.extend(token.starts_line.then_some('\n'));
                places.push((text.len() as u32, if origin == Origin::Call { token.site } else { token.spelling }));
                expander.append(&mut text, token);
            }
            text.push_str(";\n");
            scopes.push((text.len() as u32, chunk.parent));
        }
        let mut place_of = |offset: u32| {
            let Location { file, offset } = places[places.partition_point(|own| own.0 <= offset).max(1) - 1].1;
            (file, expander.load(file).position(offset))
        };
        let first_new = self.outline.symbols.len();
        let mut facts = FactsBuilder::extending(&text, std::mem::take(&mut self.outline));
        crate::cpp::read_in_scopes(&mut facts, &scopes);
        let line_start = |line| facts.line(line).map_or(0, |line| line.start as u32);
        let offsets = facts.outline().symbols[first_new..].iter().map(|new| new.position);
        let offsets: Vec<u32> = offsets.map(|position| line_start(position.line) + position.column).collect();
        let names;
        (self.outline, self.units, names) = facts.finish_extension();
        for (symbol, offset) in self.outline.symbols[first_new..].iter_mut().zip(offsets) {
            let (file, position) = place_of(offset);
            symbol.position = position;
            self.files.push(file);
        }
        for mark in names {
            let (file, position) = place_of(mark.start);
            self.names.push(ExpandedName { text: text[mark.range()].into(), class: mark.class, file, position });
        }
        self.is_cut = expander.is_cut;
    }
}
