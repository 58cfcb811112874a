//! Lays out boxes and arrows for an SVG picture. The template draws them, and the style sheet has both themes' colours.

use askama::Template;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

/// Of the style sheet's font, in pixels.
const CHARACTER_WIDTH: f64 = 7.3;
const BOX_HEIGHT: f64 = 26.0;
const BOX_PADDING: f64 = 10.0;
const MARGIN: f64 = 4.0;
const LONGEST_LABEL: usize = 44;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Down,
    Right,
}

pub(super) struct Node {
    pub(super) label: String,
    /// Shown when it is pointed at.
    pub(super) title: String,
    /// `None` for something outside the indexed source.
    pub(super) url: Option<String>,
    pub(super) class: &'static str,
}

pub(super) struct Edge {
    /// Two indices of nodes, in the direction of the flow.
    pub(super) ends: [usize; 2],
    pub(super) class: &'static str,
}

struct Rectangle {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
}

#[derive(Template)]
#[template(path = "symbols/picture.html")]
pub(super) struct Picture {
    caption: &'static str,
    frame: Rectangle,
    boxes: Vec<(Node, Rectangle)>,
    /// The `d` and the class of each path.
    arrows: Vec<(String, &'static str)>,
}

impl Picture {
    /// `nodes` must not be empty.
    pub(super) fn new(caption: &'static str, flow: Flow, nodes: Vec<Node>, edges: &[Edge]) -> Self {
        let (orientation, gaps) = match flow {
            Flow::Down => (Orientation::TopToBottom, Point::new(16.0, 30.0)),
            Flow::Right => (Orientation::LeftToRight, Point::new(64.0, 8.0)),
        };
        let nodes = Vec::from_iter(nodes.into_iter().map(|node| Node { label: shortened(&node.label), ..node }));
        let mut graph = VisualGraph::new(orientation);
        let add = |node: &Node| {
            let width = node.label.chars().count() as f64 * CHARACTER_WIDTH + 2.0 * BOX_PADDING;
            let size = Point::new(width, BOX_HEIGHT);
            let element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), orientation, size);
            graph.add_node(Element { pos: Position::new(Point::zero(), size, Point::zero(), gaps), ..element })
        };
        let handles = Vec::from_iter(nodes.iter().map(add));
        for Edge { ends: [from, to], .. } in edges {
            graph.add_edge(Arrow::simple(""), handles[*from], handles[*to]);
        }
        graph.do_it(false, false, false, &mut PositionsOnly);

        let corners = Vec::from_iter(handles.iter().map(|&handle| graph.pos(handle).bbox(false)));
        let enclosing = |(start, end): (Point, Point), &(other_start, other_end): &(Point, Point)| {
            let start = Point::new(start.x.min(other_start.x), start.y.min(other_start.y));
            (start, Point::new(end.x.max(other_end.x), end.y.max(other_end.y)))
        };
        let (start, end) = corners.iter().fold(corners[0], enclosing);
        let mut boxes = Vec::from_iter(nodes.into_iter().zip(corners.iter().copied().map(Rectangle::between)));
        // The library centres a column. Flush left, with bends only between columns, no arrow passes under a box.
        let column = |(start, end): &(Point, Point)| {
            let is_in_it = |other: &&(Point, Point)| flow == Flow::Right && other.0.x < end.x && start.x < other.1.x;
            Rectangle::between(corners.iter().filter(is_in_it).fold((*start, *end), enclosing))
        };
        let columns = Vec::from_iter(corners.iter().map(column));
        boxes.iter_mut().zip(&columns).for_each(|((_, own), column)| own.x = column.x);
        let arrow =
            |&Edge { ends, class }: &Edge| (curve(flow, ends.map(|node| &boxes[node].1), &columns[ends[0]]), class);
        Self {
            caption,
            frame: Rectangle::between((start.sub(Point::splat(MARGIN)), end.add(Point::splat(MARGIN)))),
            arrows: edges.iter().map(arrow).collect(),
            boxes,
        }
    }
}

impl Rectangle {
    fn between((start, end): (Point, Point)) -> Self {
        let [x, y, width, height] = [start.x, start.y, end.x - start.x, end.y - start.y].map(|own| own.round() as i32);
        Self { x, y, width, height }
    }
}

/// From the middle of one box's far side to the middle of the other's near side.
fn curve(flow: Flow, [from, to]: [&Rectangle; 2], column: &Rectangle) -> String {
    if flow == Flow::Down {
        let ([x0, x1], y0, y1) = ([from, to].map(|own| own.x + own.width / 2), from.y + from.height, to.y);
        format!("M{x0} {y0}v3C{x0} {bend} {x1} {bend} {x1} {}v8", y1 - 8, bend = (y0 + y1 - 5) / 2)
    } else {
        let (x0, x1, [y0, y1]) = (from.x + from.width, to.x, [from, to].map(|own| own.y + own.height / 2));
        let clear = column.x + column.width + 12;
        format!("M{x0} {y0}H{clear}C{bend} {y0} {bend} {y1} {x1} {y1}", bend = (clear + x1) / 2)
    }
}

/// The end of a name says the most.
fn shortened(label: &str) -> String {
    match label.char_indices().rev().nth(LONGEST_LABEL) {
        Some((cut, character)) => format!("…{}", &label[cut + character.len_utf8()..]),
        None => label.to_owned(),
    }
}

/// `name` without the scopes around `neighbour`, which would fill every box with the same words.
pub(super) fn beside<'a>(name: &'a str, neighbour: &str) -> &'a str {
    let shared = name.bytes().zip(neighbour.bytes()).take_while(|(left, right)| left == right).count();
    let scopes = name[..name.floor_char_boundary(shared)].rfind([':', '.']);
    &name[scopes.map_or(0, |end| end + 1)..]
}

/// The library's own SVG has fixed colours and no links.
struct PositionsOnly;

impl RenderBackend for PositionsOnly {
    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}
    fn draw_arrow(
        &mut self,
        _: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
    }

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
