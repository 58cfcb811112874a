//! Narrows a pattern to candidate frames. It may keep a frame that does not match; it never drops one that does.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind};
use roaring::RoaringBitmap;

use crate::SearchError;

/// The most alternative strings that are followed at once.
const MOST_STRINGS: usize = 16;
/// The only characters outside ASCII that equal an ASCII letter when case is ignored.
const ODD_LETTERS: [(char, char); 2] = [('\u{17f}', 's'), ('\u{212a}', 'k')];

type Strings = BTreeSet<Vec<u8>>;

/// What a frame must contain, with ASCII case folded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Text(Vec<u8>),
    /// With no parts, this is no need at all.
    All(Vec<Need>),
    Any(Vec<Need>),
}

impl Need {
    const NONE: Self = Self::All(Vec::new());

    pub(crate) fn of(hir: &Hir) -> Self {
        let mut odd_letters = Strings::new();
        let need = analyse(hir, &mut odd_letters).into_need();
        // Following these through every `s` and `k` would double the strings each time, and they hardly occur.
        Self::any(std::iter::once(need).chain(odd_letters.into_iter().map(Self::Text)).collect())
    }

    fn any(mut choices: Vec<Self>) -> Self {
        match choices.len() {
            _ if choices.contains(&Self::NONE) => Self::NONE,
            1 => choices.remove(0),
            _ => Self::Any(choices),
        }
    }

    fn all(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::NONE);
        parts.dedup();
        // A text shorter than a trigram costs many lookups and narrows little.
        if parts.iter().any(Self::is_selective) {
            parts.retain(Self::is_selective);
        }
        if parts.len() == 1 { parts.remove(0) } else { Self::All(parts) }
    }

    fn one_of(strings: Strings) -> Self {
        let is_everywhere = |text: &[u8]| matches!(text, [] | [b'a'..=b'z' | b'0'..=b'9' | b' ' | b'_']);
        Self::any(
            strings.into_iter().map(|text| if is_everywhere(&text) { Self::NONE } else { Self::Text(text) }).collect(),
        )
    }

    /// Whether every match holds some known trigram, or a character outside ASCII.
    pub(crate) fn is_selective(&self) -> bool {
        match self {
            Self::Text(text) => text.len() >= 3 || !text.is_ascii(),
            Self::All(parts) => parts.iter().any(Self::is_selective),
            Self::Any(choices) => choices.iter().all(Self::is_selective),
        }
    }

    /// The frames that meet the need, given those that may contain each text.
    pub(crate) fn frames(
        &self,
        containing: &impl Fn(&[u8]) -> Result<RoaringBitmap, SearchError>,
    ) -> Result<RoaringBitmap, SearchError> {
        match self {
            Self::Text(text) => containing(text),
            Self::Any(choices) => {
                choices.iter().try_fold(RoaringBitmap::new(), |all, choice| Ok(all | choice.frames(containing)?))
            }
            Self::All(parts) => parts.iter().try_fold(containing(b"")?, |left, part| {
                Ok(if left.is_empty() { left } else { left & part.frames(containing)? })
            }),
        }
    }
}

enum Shape {
    /// It matches these strings and no others.
    Exact(Strings),
    Open(Need),
}

impl Shape {
    fn into_need(self) -> Need {
        match self {
            Self::Exact(strings) => Need::one_of(strings),
            Self::Open(need) => need,
        }
    }
}

fn analyse(hir: &Hir, odd_letters: &mut Strings) -> Shape {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Shape::Exact([Vec::new()].into()),
        HirKind::Literal(literal) => Shape::Exact([literal.0.to_ascii_lowercase()].into()),
        HirKind::Class(class) => class_shape(class, odd_letters),
        HirKind::Capture(capture) => analyse(&capture.sub, odd_letters),
        HirKind::Concat(parts) => sequence(parts, odd_letters),
        HirKind::Repetition(repetition) => match (repetition.min, repetition.max) {
            (0, Some(1)) => choice(vec![analyse(&repetition.sub, odd_letters), Shape::Exact([Vec::new()].into())]),
            (0, _) => Shape::Open(Need::NONE),
            (least, _) => match analyse(&repetition.sub, odd_letters) {
                Shape::Exact(strings) if strings.len() == 1 => {
                    Shape::Open(Need::one_of(strings.iter().map(|text| text.repeat(least.min(3) as usize)).collect()))
                }
                shape => Shape::Open(shape.into_need()),
            },
        },
        HirKind::Alternation(choices) => choice(choices.iter().map(|choice| analyse(choice, odd_letters)).collect()),
    }
}

fn choice(shapes: Vec<Shape>) -> Shape {
    let mut strings = Strings::new();
    for shape in &shapes {
        match shape {
            Shape::Exact(more) if strings.len() + more.len() <= MOST_STRINGS => strings.extend(more.iter().cloned()),
            _ => return Shape::Open(Need::any(shapes.into_iter().map(Shape::into_need).collect())),
        }
    }
    Shape::Exact(strings)
}

fn sequence(parts: &[Hir], odd_letters: &mut Strings) -> Shape {
    let (mut needs, mut run) = (Vec::new(), Strings::from([Vec::new()]));
    for part in parts {
        // `x+` joins what is before it as one `x` would, and likewise what is after it.
        let repeated = match part.kind() {
            HirKind::Repetition(repetition) if repetition.min > 0 => Some(analyse(&repetition.sub, odd_letters)),
            _ => None,
        };
        let (shape, is_repeated) = repeated.map_or_else(|| (analyse(part, odd_letters), false), |shape| (shape, true));
        let next = match shape {
            Shape::Exact(next) => next,
            Shape::Open(need) => {
                needs.extend([Need::one_of(std::mem::replace(&mut run, [Vec::new()].into())), need]);
                continue;
            }
        };
        if run.len() * next.len() <= MOST_STRINGS {
            run = run.iter().flat_map(|left| next.iter().map(|right| [&left[..], right].concat())).collect();
        } else {
            needs.push(Need::one_of(std::mem::replace(&mut run, next.clone())));
        }
        if is_repeated {
            needs.push(Need::one_of(std::mem::replace(&mut run, next)));
        }
    }
    if needs.is_empty() {
        return Shape::Exact(run);
    }
    needs.push(Need::one_of(run));
    Shape::Open(Need::all(needs))
}

fn class_shape(class: &Class, odd_letters: &mut Strings) -> Shape {
    let class = match class {
        Class::Unicode(class) => Some(class.clone()),
        Class::Bytes(class) => class.to_unicode_class(),
    };
    let Some(class) = class else { return Shape::Open(Need::NONE) };
    let encode = |character: char| character.to_ascii_lowercase().to_string().into_bytes();
    let members = class.iter().flat_map(|range| range.start()..=range.end());
    // Case folding may halve their number.
    let mut strings: Strings = members.take(2 * MOST_STRINGS + 1).map(encode).collect();
    if strings.len() > MOST_STRINGS {
        // Text outside ASCII is rare in code, so the first byte alone narrows well.
        let first_bytes = class.iter().flat_map(|range| encode(range.start())[0]..=encode(range.end())[0]);
        let is_foreign = strings.iter().all(|text| !text.is_ascii());
        return Shape::Open(if is_foreign {
            Need::one_of(first_bytes.map(|byte| vec![byte]).collect())
        } else {
            Need::NONE
        });
    }
    for (odd, plain) in ODD_LETTERS {
        if strings.contains(&encode(plain)) && strings.remove(&encode(odd)) {
            odd_letters.insert(encode(odd));
        }
    }
    Shape::Exact(strings)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(need: &Need) -> String {
        let join = |parts: &[Need], sign| format!("({})", parts.iter().map(print).collect::<Vec<_>>().join(sign));
        match need {
            Need::Text(text) => String::from_utf8_lossy(text).into_owned(),
            Need::All(parts) => join(parts, " & "),
            Need::Any(choices) => join(choices, " | "),
        }
    }

    #[test]
    fn plans() {
        for (regex, plan) in [
            ("mutex_(un)?lock", "(mutex_lock | mutex_unlock)"),
            (r"get\w+Operand\(", "(get & operand()"),
            (r"^Create(Add|Sub)\b", "(createadd | createsub)"),
            ("(?i)Mask", "(mask | \u{17f} | \u{212a})"),
            ("0x[01]{16}ULL", "((0x0 | 0x1) & (0ull | 1ull))"),
            ("={8}", "==="),
            ("@@", "@@"),
            ("abc|d*", "()"),
            ("(abc.*def|xyz)+", "((abc & def) | xyz)"),
        ] {
            assert_eq!(print(&Need::of(&regex_syntax::parse(regex).unwrap())), plan, "{regex}");
        }
    }
}
