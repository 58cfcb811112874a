//! The symbol that a request is about, and the addresses of its pages.

use askama::Template;
use refscope_search::{Answer, Certainty, Entity, Place};
use refscope_store::Slot;
use refscope_syntax::{Kind, Position};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use crate::pages::Link;
use crate::urls::Url;
use crate::{Error, Reader, Result};

/// A symbol is given by a place that names it, or by its qualified name.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct SymbolParams<'a> {
    /// The file, as `/project/directory/name`. With `name`, any path in the project.
    path: &'a str,
    /// Counted from 1.
    line: Option<u32>,
    /// Counted from 1, in characters.
    column: Option<u32>,
    /// A qualified name such as `llvm::Value::getName`, instead of a line and column. It means every overload.
    name: Option<&'a str>,
    /// With `name`, keeps the overload that has this signature, if one does.
    signature: Option<&'a str>,
    /// `all` for every overload of the function at the place.
    overloads: Option<&'a str>,
}

impl<'a> SymbolParams<'a> {
    pub(super) fn of(reader: &'a Reader) -> Result<Self> {
        let params = &reader.params;
        Ok(Self {
            path: params.required("path")?,
            line: params.number("line")?,
            column: params.number("column")?,
            name: params.get("name"),
            signature: params.get("signature"),
            overloads: params.get("overloads"),
        })
    }

    pub(super) fn answer(&self, reader: &Reader) -> Result<Answer> {
        let missing = || Error::bad_request("Give `line` and `column`, which both count from 1.");
        let (line, column) =
            self.line.zip(self.column).filter(|place| place.0 > 0 && place.1 > 0).ok_or_else(missing)?;
        let slot = reader.file(self.path)?;
        let answer = position(reader, slot, line, column)?.map(|at| reader.app.resolver.answer(&reader.view, slot, at));
        answer.transpose()?.flatten().ok_or_else(|| no_name(self.path, line, column))
    }
}

pub(super) fn no_name(path: &str, line: u32, column: u32) -> Error {
    Error::not_found(format!("No name stands at line {line}, column {column} of {path}."))
}

pub(crate) fn line_text(reader: &Reader, slot: Slot, line: u32) -> Result<Option<String>> {
    let Some(frame) = reader.view.frame_at_line(slot, line)? else { return Ok(None) };
    let frame = reader.view.frame(frame)?;
    Ok(frame.text.split('\n').nth((line - frame.first_line) as usize).map(str::to_owned))
}

/// Addresses count characters from 1, and the index counts bytes from 0.
pub(super) fn position(reader: &Reader, slot: Slot, line: u32, column: u32) -> Result<Option<Position>> {
    let offset = |text: String| text.char_indices().nth(column.checked_sub(1)? as usize).map(|found| found.0 as u32);
    Ok(line_text(reader, slot, line)?.and_then(offset).map(|column| Position { line, column }))
}

pub(super) fn character_column(text: &str, offset: usize) -> u32 {
    text[..text.floor_char_boundary(offset)].chars().count() as u32 + 1
}

/// A place in a file.
#[derive(Serialize, ToSchema)]
pub(super) struct Spot {
    pub(super) path: String,
    /// Counted from 1.
    pub(super) line: u32,
    /// Counted from 1, in characters.
    pub(super) column: u32,
}

impl Spot {
    pub(super) fn new(reader: &Reader, place: Place) -> Result<Self> {
        let Position { line, column } = place.position;
        let text = line_text(reader, place.slot, line)?.unwrap_or_default();
        Ok(Self {
            path: reader.view.file(place.slot).path.to_string(),
            line,
            column: character_column(&text, column as usize),
        })
    }

    /// A page about the symbol here.
    pub(super) fn url(&self, reader: &Reader, route: &str) -> Url {
        reader.urls.route(route).param("path", &self.path).param("line", self.line).param("column", self.column)
    }
}

/// A link to a place in the source.
pub(super) fn source_link(reader: &Reader, place: Place) -> Link {
    let (path, line) = (&reader.view.file(place.slot).path, place.position.line);
    Link::new(format!("{path}:{line}"), reader.urls.xref(path).line(line))
}

pub(crate) struct Subject {
    /// One entity, or several overloads. Never empty.
    pub(super) entities: Vec<Entity>,
    /// Whether it is only the first of several things that the name may mean.
    is_in_doubt: bool,
}

impl Subject {
    pub(super) fn of(reader: &Reader) -> Result<Self> {
        let params = SymbolParams::of(reader)?;
        if let Some(name) = params.name {
            return Self::named(reader, name, &params);
        }
        let Answer { name, certainty, candidates, .. } = params.answer(reader)?;
        let is_in_doubt = certainty == Certainty::Name || candidates.len() > 1;
        let Some(best) = candidates.into_iter().next() else {
            let choices = vec![by_spelling(reader, params.path, &name)];
            return Err(Error {
                choices,
                ..Error::not_found(format!("`{name}` is not declared in the indexed source."))
            });
        };
        let entities = match params.overloads {
            Some("all") => reader.app.resolver.overloads(&reader.view, &best)?,
            Some(other) => return Err(Error::bad_request(format!("`overloads` can only be `all`, not `{other}`."))),
            None => vec![best],
        };
        Ok(Self { entities, is_in_doubt })
    }

    fn named(reader: &Reader, name: &str, params: &SymbolParams) -> Result<Self> {
        let (resolver, view) = (&reader.app.resolver, &reader.view);
        let unknown = || Error::not_found(format!("Nothing called `{name}` is declared in {}.", params.path));
        let snapshot = reader.project_of(params.path).filter(|own| !own.slots.is_empty()).ok_or_else(unknown)?;
        let mut entities = resolver.entities_named(view, snapshot.slots.start, name, &reader.budget)?;
        let is_in_file =
            |entity: &Entity| entity.locations.iter().any(|own| *view.file(own.place.slot).path == *params.path);
        if entities.iter().any(is_in_file) {
            entities.retain(is_in_file);
        }
        for (index, entity) in entities.iter().enumerate().filter(|_| params.signature.is_some()) {
            if Some(&*resolver.describe(view, entity)?.signature) == params.signature {
                return Ok(Self { entities: vec![entities.swap_remove(index)], is_in_doubt: false });
            }
        }
        if entities.is_empty() { Err(unknown()) } else { Ok(Self { entities, is_in_doubt: false }) }
    }

    pub(super) fn entity(&self) -> &Entity {
        &self.entities[0]
    }

    pub(super) fn header(&self, reader: &Reader, current: &str) -> Result<SymbolHeader> {
        let (entity, resolver, view) = (self.entity(), &reader.app.resolver, &reader.view);
        let to = |route| reader.urls.route(route).params(reader.params.iter().filter(|pair| ADDRESS.contains(&pair.0)));
        let is_function = entity.kind == Kind::Function;
        let tabs = [
            ("References", "/references", true),
            ("Callers", "/callers", is_function || entity.kind == Kind::Macro),
            ("Callees", "/callees", is_function),
            ("Overrides", "/hierarchy", resolver.is_method(view, entity)?),
            ("Hierarchy", "/hierarchy", entity.kind.is_class()),
        ];
        let tabs = tabs
            .into_iter()
            .filter(|tab| tab.2)
            .map(|(label, route, _)| Link::new(label, to(route)).current(route == current));
        let mut links = vec![by_spelling(reader, &view.file(entity.place().slot).path, &entity.name)];
        let overloads =
            if is_function && self.entities.len() == 1 { resolver.overloads(view, entity)?.len() } else { 0 };
        if overloads > 1 {
            links.insert(
                0,
                Link::new(
                    format!("All {overloads} overloads"),
                    to(current).without("signature").param("overloads", "all"),
                ),
            );
        }
        let doubt = || {
            let (path, params) = (reader.params.get("path").unwrap_or_default(), &reader.params);
            let place =
                format!("{}:{}", params.get("line").unwrap_or_default(), params.get("column").unwrap_or_default());
            Link::new("See the candidates", reader.urls.xref(path).param("go", place))
        };
        let declaration =
            |entity| Ok((resolver.describe(view, entity)?.signature, source_link(reader, Entity::place(entity))));
        Ok(SymbolHeader {
            name: entity.qualified_name.clone(),
            kind: entity.kind.name(),
            declarations: self.entities.iter().map(declaration).collect::<Result<_>>()?,
            tabs: tabs.collect(),
            links,
            doubt: self.is_in_doubt.then(doubt),
        })
    }
}

/// The parameters that name a symbol.
const ADDRESS: [&str; 6] = ["path", "line", "column", "name", "signature", "overloads"];

pub(super) fn by_spelling(reader: &Reader, path: &str, name: &str) -> Link {
    let url =
        reader.urls.route("/search").param("refs", format!("\"{name}\"")).param("project", crate::tree::project(path));
    Link::new(format!("Everything spelt {name}"), url)
}

/// The top of each page about a symbol.
#[derive(Template)]
#[template(path = "symbols/header.html")]
pub(super) struct SymbolHeader {
    pub(super) name: String,
    kind: &'static str,
    /// Each overload's signature and place.
    declarations: Vec<(String, Link)>,
    tabs: Vec<Link>,
    links: Vec<Link>,
    doubt: Option<Link>,
}

/// An entity in brief.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Named {
    pub(super) qualified_name: String,
    kind: &'static str,
    /// Where its name stands, at its definition if it has one.
    #[serde(flatten)]
    pub(super) spot: Spot,
}

impl Named {
    pub(super) fn new(reader: &Reader, entity: &Entity) -> Result<Self> {
        Ok(Self {
            qualified_name: entity.qualified_name.clone(),
            kind: entity.kind.name(),
            spot: Spot::new(reader, entity.place())?,
        })
    }
}
