//! Reads the declarations of a file, namespace or class, and the macro calls that stand among them.

use super::declarators::{Declarator, DeclaredName};
use super::reader::CppReader;
use super::shapes::Context;
use super::specifiers::Specifiers;
use super::token::Tok;
use crate::facts::{Expansion, Flags, Kind, Lookup, NewSymbol, Role, SymbolId, Term};

impl<'a> CppReader<'_, 'a> {
    pub(super) fn declarations(&mut self) {
        while self.kind() != Tok::End {
            let start = self.at;
            self.in_unit(|reader| {
                reader.declaration();
                if reader.at == start {
                    reader.skip();
                }
            });
        }
    }

    pub(super) fn declaration(&mut self) {
        self.add_lone_macros();
        self.template_heads();
        let next = self.kind_at(self.at + 1);
        match self.kind() {
            Tok::Namespace => self.namespace(),
            Tok::Inline if next == Tok::Namespace => self.namespace(),
            Tok::Using => self.using(),
            Tok::Concept if next == Tok::Name => {
                self.at += 2;
                self.add_symbol(self.named(self.at - 1, Kind::Concept));
                self.skip_statement();
            }
            Tok::Extern if next == Tok::String && self.kind_at(self.at + 2) == Tok::OpenBrace => {
                self.at += 2;
                self.in_group(Self::declarations);
            }
            // An explicit instantiation declares nothing new.
            Tok::Template | Tok::StaticAssert => self.skip_statement(),
            Tok::Extern if next == Tok::Template => self.skip_statement(),
            // Qt's `public slots:` is three tokens, and its `signals:` has no keyword.
            Tok::Access | Tok::Name if next == Tok::Colon => self.at += 2,
            Tok::Access if next == Tok::Name && self.kind_at(self.at + 2) == Tok::Colon => self.at += 3,
            // A line of assembly.
            Tok::Dot if self.starts_line(self.at) => {
                self.at = (self.at + 1..self.end).find(|&index| self.starts_line(index)).unwrap_or(self.end);
            }
            // What follows a macro that opens a function or a class.
            Tok::OpenBrace => drop(self.braces(None)),
            kind if kind.starts_statement() => {
                self.at = self.find(self.at, &[Tok::Semicolon, Tok::OpenBrace], Context::Expression);
            }
            Tok::Name if self.is_lone_macro() => self.at += 1,
            Tok::Name if self.is_macro_call() => self.macro_call(),
            _ => self.simple_declaration(),
        }
    }

    pub(super) fn skip_statement(&mut self) {
        self.at = (self.find(self.at, &[Tok::Semicolon], Context::Expression) + 1).min(self.end);
    }

    fn template_heads(&mut self) {
        while self.kind() == Tok::Template
            && let Some(end) = self.template_end(self.at + 1, Context::Type)
        {
            self.current.template_heads.push(self.at + 1);
            self.at = end;
            while matches!(self.kind(), Tok::Requires | Tok::AmpAmp | Tok::Comparison) {
                self.at += 1;
                while self.kind() == Tok::Requires
                    || (self.kind().opens() && self.kind_before(self.at) == Tok::Requires)
                {
                    self.skip();
                }
                self.at = if self.kind().opens() { self.after(self.at) } else { self.name_end(self.at, Context::Type) };
            }
        }
    }

    /// Records the names in capitals that have lines of their own here, since they may be macros that declare something.
    fn add_lone_macros(&mut self) {
        const MOST_IN_A_ROW: usize = 8;
        for token in self.at..self.at + MOST_IN_A_ROW {
            let is_alone = self.starts_line(token + 1) || self.kind_at(token + 1) == Tok::Semicolon;
            if !(self.is_attribute_shaped(token) && is_alone && self.kind_at(token + 1) != Tok::OpenParen) {
                break;
            }
            self.add_expansion(token, Expansion::LONE, token);
        }
    }

    /// Whether a macro such as `Q_OBJECT` stands on a line of its own.
    fn is_lone_macro(&self) -> bool {
        let next = self.at + 1;
        // Such as `signals:`, as opposed to a bit-field.
        let is_label = self.kind_at(next + 1) == Tok::Colon && self.kind_at(next + 2) != Tok::Number;
        self.is_attribute_shaped(self.at)
            && self.starts_line(next)
            && (self.kind_at(next).is_keyword() || self.is_attribute_shaped(next) || is_label)
    }

    fn is_macro_call(&self) -> bool {
        let open = self.at + 1;
        if self.kind_at(open) != Tok::OpenParen
            || self.is_pointer_group(open)
            || self.is_bracketed_name(open)
            || self.names_parent(self.text_at(self.at))
        {
            return false;
        }
        let next = self.after(open);
        let is_macro = self.is_macro_shaped(self.at) || self.holds_values(open);
        match self.kind_at(next) {
            Tok::Semicolon | Tok::Comma | Tok::End => true,
            Tok::OpenBrace => is_macro,
            _ if self.old_style_body(open).is_some() => false,
            // `TYPE_OF(x)` on a line above `name(…)` only loses the function its result type.
            _ => self.starts_line(next) || (self.is_macro_shaped(next) && self.starts_line(self.macro_call_end(next))),
        }
    }

    pub(super) fn names_parent(&self, name: &str) -> bool {
        let outline = self.facts.outline();
        let parent = self.parent.map(|parent| outline.symbol(parent));
        parent.is_some_and(|parent| parent.kind.is_class() && outline.name(parent.name) == name)
    }

    /// Reads `MACRO(a, b)` where a declaration belongs: it may declare its arguments, or head a function.
    pub(super) fn macro_call(&mut self) {
        let (callee, open) = (self.at, self.at + 1);
        self.at = self.after(open);
        if self.kind() == Tok::OpenBrace {
            return self.macro_headed_function(callee);
        }
        self.add_expansions(callee);
        if self.holds_statements(self.inside(open)) {
            // Left unread, it would be taken for a call, and what it holds for locals.
            self.use_name(callee, Lookup::Plain);
            self.within(self.inside(open), Self::declarations);
        }
    }

    /// Records a macro call, and the names that are passed to it.
    pub(super) fn add_expansions(&mut self, callee: usize) {
        self.add_expansion(callee, Expansion::CALL, callee);
        for (piece, argument) in self.pieces(self.inside(callee + 1), Context::Type).into_iter().zip(0..) {
            // A keyword can be pasted into a name too.
            if piece.len() == 1 && (self.is_unread_name(piece.start) || self.kind_at(piece.start).is_keyword()) {
                self.add_expansion(callee, argument, piece.start);
            }
        }
    }

    pub(super) fn add_expansion(&mut self, callee: usize, argument: u32, name: usize) {
        let word = self.tokens[name].start as usize..self.tokens[name].end as usize;
        self.facts.add_expansion(self.tokens[callee].link, argument, word, self.parent);
    }

    fn namespace(&mut self) {
        let is_inline = self.eat(Tok::Inline);
        let keyword = self.at;
        let end = self.find(keyword, &[Tok::OpenBrace, Tok::Equals, Tok::Semicolon], Context::Type);
        let mut names: Vec<usize> = self.top_level(keyword..end).filter(|&i| self.kind_at(i) == Tok::Name).collect();
        if names.iter().any(|&name| !self.is_attribute_shaped(name)) {
            names.retain(|&name| {
                !self.is_attribute_shaped(name)
                    || self.kind_before(name) == Tok::Scope
                    || self.kind_at(name + 1) == Tok::Scope
            });
        }
        self.at = end;
        if self.eat(Tok::Equals)
            && let Some(&name) = names.first()
        {
            let target = self.qualified_name(Lookup::Plain, Context::Type);
            self.add_symbol(NewSymbol { ty: Some(target), ..self.named(name, Kind::NamespaceAlias) });
        }
        if self.kind() != Tok::OpenBrace {
            return;
        }
        let outer = self.parent;
        let mut flags = Flags::default();
        flags.set(Flags::TRANSPARENT, is_inline || names.is_empty());
        if names.is_empty() {
            let nameless = NewSymbol::new("", Kind::Namespace, self.offset(keyword), outer);
            self.parent = Some(self.add_symbol(NewSymbol { flags, ..nameless }));
        }
        for name in names {
            self.parent = Some(self.add_symbol(NewSymbol { flags, ..self.named(name, Kind::Namespace) }));
        }
        let namespace = std::mem::replace(&mut self.parent, outer);
        namespace.into_iter().for_each(|namespace| self.container_body(namespace, Self::declarations));
    }

    /// Reads the braces that start here as the inside of `container`.
    pub(super) fn container_body(&mut self, container: SymbolId, read: impl FnOnce(&mut Self)) {
        let offsets = self.offset(self.at)..self.offset(self.inside(self.at).end);
        self.file.containers.push((offsets, container));
        let outer = self.parent.replace(container);
        self.in_group(read);
        self.parent = outer;
    }

    fn using(&mut self) {
        self.at += 1;
        let name = self.at;
        let end = self.find(name, &[Tok::Equals, Tok::Semicolon], Context::Type);
        if self.kind() == Tok::Name && self.kind_at(end) == Tok::Equals && self.kind_before(end) != Tok::Operator {
            self.at = end + 1;
            let target = self.type_name();
            self.add_symbol(NewSymbol { ty: Some(target), ..self.named(name, Kind::Typedef) });
        } else {
            let kind = if self.eat(Tok::Namespace) || self.eat(Tok::Enum) { Kind::UsingNamespace } else { Kind::Using };
            self.eat(Tok::Typename);
            let target = self.qualified_name(Lookup::Plain, Context::Type);
            if let Term::Name(last) = self.current.unit.term(target)
                && self.kind() != Tok::Scope
            {
                let import =
                    NewSymbol { occurrence: None, ty: Some(target), ..self.facts.named(last.name, kind, self.parent) };
                self.facts.add_symbol(NewSymbol { role: Role::Declaration, ..import }, &self.current.unit);
            }
        }
        self.skip_statement();
    }

    fn simple_declaration(&mut self) {
        let start = self.at;
        let specifiers = self.specifiers(true);
        // `static DEFINE_LOCK(name);`
        if specifiers.ty.is_none() && self.at > start && self.is_macro_shaped(self.at) && self.is_macro_call() {
            return self.macro_call();
        }
        loop {
            let mut declarator = self.declarator(specifiers.ty, Context::Type);
            let Some(name) = declarator.name.take() else {
                // A bit-field may have no name.
                if self.kind() == Tok::Colon && specifiers.ty.is_some() {
                    self.at = self.find(self.at, &[Tok::Comma, Tok::Semicolon, Tok::OpenBrace], Context::Expression);
                }
                if specifiers.ty.is_some() && self.eat(Tok::Comma) {
                    continue;
                }
                break;
            };
            if declarator.parameters.is_some() && !specifiers.is_typedef {
                if self.function(&specifiers, &name, declarator) == Role::Definition {
                    return;
                }
            } else {
                self.variable(&specifiers, &name, declarator);
            }
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.eat(Tok::Semicolon);
    }

    /// Declares a variable, a member or a typedef.
    pub(super) fn variable(&mut self, specifiers: &Specifiers, name: &DeclaredName, mut declarator: Declarator) {
        self.declare_parameters(&mut declarator, None);
        let declared = self.value_type(&declarator);
        let is_member = self.parent.is_some_and(|parent| self.facts.outline().symbol(parent).kind.is_class());
        let has_initializer = matches!(self.kind(), Tok::Equals | Tok::OpenParen | Tok::OpenBrace);
        let is_constructed = has_initializer || !(is_member || specifiers.is_extern || specifiers.is_typedef);
        let mut value = self.initializer(declared, is_constructed.then_some(name.token));
        if self.kind() == Tok::OpenBrace {
            value = self.initializer(declared, None);
        }
        if specifiers.ty.is_none() || !name.is_plain {
            return;
        }
        let kind = match (specifiers.is_typedef, is_member) {
            (true, _) => Kind::Typedef,
            (_, true) => Kind::Member,
            _ => Kind::Variable,
        };
        let role = if specifiers.is_extern && value.is_none() { Role::Declaration } else { Role::Definition };
        let ty = Some(self.deduce(declared, value));
        self.add_symbol(NewSymbol {
            role,
            flags: specifiers.flags,
            qualifier: name.qualifier,
            ty,
            ..self.named(name.token, kind)
        });
    }

    /// A symbol that is simply the name at `token`.
    pub(super) fn named(&self, token: usize, kind: Kind) -> NewSymbol<'a> {
        self.facts.named(self.tokens[token].link, kind, self.parent)
    }

    /// Adds the symbol that the current unit declares, with the template parameters that waited for it.
    pub(super) fn add_symbol(&mut self, mut symbol: NewSymbol) -> SymbolId {
        let heads = std::mem::take(&mut self.current.template_heads);
        symbol.flags.set(Flags::TEMPLATE, !heads.is_empty());
        symbol
            .flags
            .set(Flags::SPECIALIZATION, heads.last().is_some_and(|&open| self.kind_at(open + 1) == Tok::Greater));
        if let Some(name) = symbol.occurrence {
            self.file.is_read[name as usize] = true;
        }
        let id = self.facts.add_symbol(symbol, &self.current.unit);
        self.current.scope.get_or_insert(id);
        for open in heads {
            let end = self.template_end(open, Context::Type).unwrap_or(open + 1);
            for piece in self.pieces(open + 1..end - 1, Context::Type) {
                self.within(piece, |reader| reader.template_parameter(id));
            }
        }
        id
    }

    fn template_parameter(&mut self, template: SymbolId) {
        let (start, end) = (self.at, self.find(self.at, &[Tok::Equals], Context::Type));
        let mut flags = Flags::default();
        flags.set(Flags::VARIADIC, (start..end).any(|index| self.kind_at(index) == Tok::Ellipsis));
        let is_named = end > start + 1 && self.kind_at(end - 1) == Tok::Name && self.kind_at(end - 2) != Tok::Scope;
        let is_type = matches!(self.kind(), Tok::Typename | Tok::Class);
        flags.set(Flags::VALUE_PARAMETER, !is_type && self.kind() != Tok::Template);
        self.at = end;
        let default = self.eat(Tok::Equals).then(|| if is_type { self.type_name() } else { self.expression() });
        // A nameless one still takes its place in the order.
        let symbol = match is_named {
            true => {
                let name = self.take_name(end - 1);
                self.facts.named(name, Kind::TemplateParameter, Some(template))
            }
            false => NewSymbol::new("", Kind::TemplateParameter, self.offset(start), Some(template)),
        };
        self.facts.add_symbol(NewSymbol { flags, ty: default, ..symbol }, &self.current.unit);
    }
}
