//! Makes facts printable, so that a test can state them as text.

use refscope_syntax::{Facts, Flags, Language, Lookup, Outline, Role, Symbol, Term, TermId, Text, Unit, analyse};

/// One occurrence of a name.
pub(crate) struct Occurrence {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) scope: Option<String>,
    pub(crate) tag: Option<String>,
    /// The occurrence that declares it, if it is a local.
    pub(crate) local: Option<usize>,
    /// Its unit and term, if it is a use.
    term: Option<(usize, TermId)>,
}

pub(crate) struct Analysed {
    pub(crate) text: Text,
    pub(crate) facts: Facts,
    pub(crate) names: Vec<Occurrence>,
    units: Vec<Unit>,
}

impl Analysed {
    pub(crate) fn new(path: &str, source: &[u8]) -> Self {
        let text = Text::decode(source);
        let facts = analyse(Language::detect(path, &text), &text);
        let mut names = Vec::new();
        for (span, frame) in text.frames().iter().zip(&facts.frames) {
            let (mut line, mut counted) = (span.lines.start, span.text.start);
            for mark in frame.marks.iter().filter(|mark| mark.class.is_name()) {
                let (start, end) = (span.text.start + mark.range().start, span.text.start + mark.range().end);
                line += text.as_str()[counted..start].matches('\n').count() as u32;
                counted = start;
                let (scope, tag) = (frame.scope_at(line).map(|scope| scope.name.clone()), frame.tag(mark));
                names.push(Occurrence { start, end, scope, tag, local: None, term: None });
            }
        }
        let units: Vec<Unit> = facts.units.iter().map(|unit| unit.unpack().expect("a unit unpacks")).collect();
        for (number, unit) in units.iter().enumerate() {
            unit.locals.iter().for_each(|local| names[local.name as usize].local = Some(local.name as usize));
            for (term, id) in unit.terms.iter().zip(0..) {
                let Term::Name(name) = term else { continue };
                names[name.name as usize].term = Some((number, id));
                if let Lookup::Local(local) = name.lookup {
                    names[name.name as usize].local = Some(unit.locals[local as usize].name as usize);
                }
            }
        }
        Self { text, facts, names, units }
    }

    pub(crate) fn spelling(&self, name: usize) -> &str {
        &self.text.as_str()[self.names[name].start..self.names[name].end]
    }

    /// How a name is used, or for the declaration of a local, its type.
    pub(crate) fn usage(&self, name: usize) -> Option<String> {
        let declared = || {
            let mut units = self.units.iter().enumerate();
            units.find_map(|(id, unit)| Some((id, unit.locals.iter().find(|local| local.name as usize == name)?.ty)))
        };
        let (unit, term) = self.names[name].term.or_else(declared)?;
        Some(show(&self.units[unit].terms, term, &|name| self.spelling(name as usize).to_owned()))
    }

    /// A line for each symbol, such as `function Box::grow(Int) -> Void`.
    pub(crate) fn outline(&self) -> Vec<String> {
        self.facts.outline.symbols.iter().map(|symbol| describe(&self.facts.outline, symbol)).collect()
    }
}

fn describe(outline: &Outline, symbol: &Symbol) -> String {
    let term = |&term: &TermId| show(&outline.terms, term, &|name| outline.name(name).to_owned());
    let mut path = outline.written_scopes(symbol);
    path.push(Some(outline.name(symbol.name)).filter(|name| !name.is_empty()).unwrap_or("_"));
    let mut line = format!("{} {}", symbol.kind.name(), path.join("::"));
    if !symbol.operands.is_empty() {
        line += &format!("({})", symbol.operands.iter().map(term).collect::<Vec<_>>().join(", "));
    }
    line.extend(symbol.ty.iter().map(|ty| format!(" -> {}", term(ty))));
    let notes = [
        (symbol.role == Role::Declaration && !symbol.kind.is_import(), " [declared]"),
        (symbol.flags.has(Flags::CONST), " [const]"),
        (symbol.flags.has(Flags::STATIC), " [static]"),
        (symbol.flags.has(Flags::VIRTUAL), " [virtual]"),
        (symbol.flags.has(Flags::CONSTRUCTOR), " [constructor]"),
        (symbol.flags.has(Flags::VARIADIC), " [variadic]"),
    ];
    line.extend(notes.iter().filter(|note| note.0).map(|note| note.1));
    line
}

fn show(terms: &[Term], term: TermId, spell: &dyn Fn(u32) -> String) -> String {
    let one = |&term: &TermId| show(terms, term, spell);
    let list = |operands: &[TermId]| operands.iter().map(one).collect::<Vec<_>>().join(", ");
    match &terms[term as usize] {
        Term::Name(name) => {
            let mut text = match &name.lookup {
                Lookup::Plain | Lookup::Local(_) | Lookup::Tag => String::new(),
                Lookup::Global => "::".to_owned(),
                Lookup::Initializer => ":".to_owned(),
                Lookup::Scope(owner) => one(owner) + "::",
                Lookup::Dot(owner) => one(owner) + ".",
                Lookup::Arrow(owner) => one(owner) + "->",
            } + &spell(name.name);
            if !name.template_arguments.is_empty() {
                text += &format!("<{}>", list(&name.template_arguments));
            }
            text.extend(name.arguments.iter().map(|arguments| format!("({})", list(arguments))));
            text + if name.is_written { "=" } else { "" }
        }
        own if own.primitive().is_some() => own.primitive().unwrap().to_owned(),
        own if own.form().is_some() => format!("{:?}({})", own.form().unwrap(), list(&own.items(terms))),
        Term::Unknown => "?".to_owned(),
        Term::This => "this".to_owned(),
        Term::Auto => "auto".to_owned(),
        Term::Defined(_) => "{…}".to_owned(),
        Term::Builtin(builtin) => format!("{builtin:?}"),
        Term::Pointer(inner) => one(inner) + "*",
        Term::Array(inner) => one(inner) + "[]",
        Term::Reference(inner) => one(inner) + "&",
        Term::RvalueReference(inner) => one(inner) + "&&",
        Term::Const(inner) => one(inner) + " const",
        Term::Function(inner) => format!("function({})", one(inner)),
        Term::Dereference(inner) => format!("target({})", one(inner)),
        Term::Index(inner) => format!("item({})", one(inner)),
        Term::Call(inner) => format!("result({})", one(inner)),
        Term::Element(inner) => format!("each({})", one(inner)),
        Term::Copy(inner) => format!("copy({})", one(inner)),
        Term::Part(inner, position) => format!("part({}, {position})", one(inner)),
        Term::Arithmetic(left, right) => format!("({} + {})", one(left), one(right)),
    }
}
