//! Chooses among overloads by the types of the arguments, as Java and C# do.

use refscope_syntax::{Flags, Kind};

use super::library::{CALLABLE, FOREIGN, LIST, UNION, is_among, name_of, part};
use super::{Dialect, Imports};
use crate::Certainty;
use crate::engine::{Call, Candidate, Context, Shape, TermSite, Ty, Want};

/// From the narrowest. Each converts to those after it.
const NUMBERS: [&str; 12] =
    ["sbyte", "byte", "short", "ushort", "char", "int", "uint", "long", "ulong", "float", "double", "decimal"];
const BOXES: [(&str, &str); 8] = [
    ("Integer", "int"),
    ("Long", "long"),
    ("Boolean", "bool"),
    ("Character", "char"),
    ("Byte", "byte"),
    ("Short", "short"),
    ("Float", "float"),
    ("Double", "double"),
];
/// Libraries' classes from which nothing derives, and which derive from no other of these.
const FINAL: &str = "string bool [] File Path URL URI Charset Date Instant Duration StringBuilder Type DateTime \
    DateTimeOffset TimeSpan Guid Uri BigInteger CultureInfo";
/// Each with what it derives from.
const ANCESTORS: [(&str, &str); 4] = [
    ("string StringBuilder StringBuffer CharBuffer", "CharSequence Appendable"),
    ("List ArrayList LinkedList Set HashSet TreeSet Collection", "List Set Collection Iterable"),
    ("[] List IList ICollection Collection HashSet Dictionary", "IList ICollection IEnumerable Array"),
    ("CultureInfo", "IFormatProvider"),
];

/// How well one argument suits one parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// By so many steps.
    Converted(u32),
    Unknown,
    /// The parameter takes anything.
    Anything,
    /// Probably not, but a library's types may be related in ways that are not known.
    Doubtful,
    No,
}

fn width(ty: &Ty) -> Option<usize> {
    NUMBERS.iter().position(|&own| Some(own) == name_of(ty))
}

/// The type of `left + right` and the like.
pub(super) fn wider(left: Ty, right: Ty) -> Ty {
    let int = NUMBERS.iter().position(|&own| own == "int");
    match (width(&left), width(&right)) {
        _ if name_of(&right) == Some("string") => right,
        (Some(_), Some(_)) if width(&left).max(width(&right)) < int => super::library::named("int", Vec::new()),
        (Some(own), Some(other)) if own < other => right,
        _ => left,
    }
}

struct Ranked<'a> {
    function: &'a Candidate,
    fits: Vec<Fit>,
    parameters: Vec<Ty>,
    /// Whether it needs its list of further arguments, or its defaults.
    is_stretched: bool,
}

impl Ranked<'_> {
    fn worst(&self) -> Fit {
        self.fits.iter().copied().max().unwrap_or(Fit::Exact)
    }

    fn order(&self) -> (bool, bool, u32, bool) {
        let cost = |fit: &Fit| match *fit {
            Fit::Exact => 0,
            Fit::Converted(steps) => steps.min(30),
            Fit::Unknown | Fit::Anything => 40,
            _ => 50,
        };
        (self.worst() == Fit::No, self.worst() == Fit::Doubtful, self.fits.iter().map(cost).sum(), self.is_stretched)
    }

    /// Whether it is the better whatever the unknown arguments turn out to be.
    fn beats(&self, rival: &Self) -> bool {
        let is_settled = |index: usize| {
            (self.fits[index] != Fit::Unknown && (self.fits[index], rival.fits[index]) != (Fit::Anything, Fit::Unknown))
                || self.parameters[index].shape == rival.parameters[index].shape
        };
        let is_out = rival.worst() >= Fit::Doubtful && rival.worst() > self.worst();
        is_out || (self.order() < rival.order() && (0..self.fits.len()).all(is_settled))
    }
}

impl Imports {
    fn fit(&self, context: &Context, value: &Ty, parameter: &Ty) -> Fit {
        let (own, wanted) = (name_of(value), name_of(parameter));
        if matches!(wanted, Some("Object" | "object")) {
            return if own == wanted { Fit::Exact } else { Fit::Anything };
        } else if matches!(parameter.shape, Shape::Dependent(_)) {
            return if value.shape == parameter.shape { Fit::Exact } else { Fit::Converted(25) };
        } else if own == Some(UNION) {
            return value.parts().iter().map(|own| self.fit(context, own, parameter)).max().unwrap_or(Fit::Unknown);
        } else if value.is_unknown() || parameter.is_unknown() || own == Some(FOREIGN) || value.is_guess {
            return if own == Some(FOREIGN) && !value.is_guess && parameter.class().is_some() {
                Fit::Doubtful
            } else {
                Fit::Unknown
            };
        } else if own == Some("null") {
            let is_value = width(parameter).is_some()
                || wanted == Some("bool")
                || (self.dialect == Dialect::CSharp && parameter.is_enum());
            return if is_value { Fit::Doubtful } else { Fit::Unknown };
        } else if own == Some(CALLABLE) {
            let count = |callable: &Ty| part(callable, 0).parts().len();
            return match self.as_callable(context, parameter) {
                expected if !expected.is_unknown() => {
                    if count(&expected) == count(value) {
                        Fit::Converted(1)
                    } else {
                        Fit::Doubtful
                    }
                }
                _ if wanted.is_some_and(|name| !is_among(FINAL, name)) && width(parameter).is_none() => Fit::Unknown,
                _ => Fit::No,
            };
        }
        let Some(class) = value.class() else {
            return match (own, wanted) {
                (Some(own), Some(wanted)) => self.foreign_fit(context, (value, own), (parameter, wanted)),
                _ if self.has_conversions(parameter) => Fit::Doubtful,
                _ => Fit::No,
            };
        };
        let is_wanted = |base: &Ty| match (base.class(), parameter.class()) {
            (Some(base), Some(wanted)) => {
                base.symbol == wanted.symbol || super::csharp::are_parts(&base.symbol, &wanted.symbol)
            }
            _ => name_of(base).is_some() && name_of(base) == wanted,
        };
        match context.self_and_bases(class).filter(|(base, _)| is_wanted(base)).map(|(_, steps)| steps).min() {
            Some(0) => Fit::Exact,
            Some(steps) => Fit::Converted(steps),
            None => {
                let foreign =
                    context.self_and_bases(class).filter(|(base, _)| base.class().is_none() && wanted.is_some());
                foreign
                    .map(|(base, _)| self.fit(context, &base, parameter).max(Fit::Converted(20)))
                    .min()
                    .unwrap_or(Fit::No)
            }
        }
    }

    fn has_conversions(&self, parameter: &Ty) -> bool {
        self.dialect == Dialect::CSharp && parameter.class().is_some_and(|own| own.symbol.kind != Kind::Interface)
    }

    fn foreign_fit(&self, context: &Context, (value, own): (&Ty, &str), (parameter, wanted): (&Ty, &str)) -> Fit {
        let derives = || ANCESTORS.iter().any(|(kinds, bases)| is_among(kinds, own) && is_among(bases, wanted));
        let is_closed = |ty: &Ty, name| width(ty).is_some() || is_among(FINAL, name);
        // `FileReader` is a `Reader`, and `IOException` a `Throwable`.
        let is_named_so = own.ends_with(wanted) || (own.ends_with("Exception") && wanted == "Throwable");
        match (width(value), width(parameter)) {
            _ if own == wanted && own == LIST => {
                self.fit(context, &part(value, 0), &part(parameter, 0)).of_elements(value)
            }
            _ if own == wanted => Fit::Exact,
            (Some(from), Some(to)) if from < to && wanted != "char" && !(wanted.starts_with('u') && own == "int") => {
                Fit::Converted((to - from) as u32)
            }
            // A constant converts to any type that can hold it.
            (Some(_), Some(_)) if own == "int" && self.dialect != Dialect::Java => Fit::Doubtful,
            _ if BOXES.contains(&(own, wanted)) || BOXES.contains(&(wanted, own)) => Fit::Converted(20),
            _ if derives() || is_named_so => {
                Fit::Converted(if wanted.contains("Iterable") || wanted.contains("Enumerable") { 4 } else { 2 })
            }
            _ if is_closed(value, own) || is_closed(parameter, wanted) => Fit::No,
            _ => Fit::Doubtful,
        }
    }

    fn rank<'a>(&self, context: &Context, function: &'a Candidate, call: &Call) -> Ranked<'a> {
        let (symbol, values) = (&function.symbol, self.with_receiver(function, call));
        let (site, count) = (TermSite::of(symbol, function.owner.clone()), symbol.operands.len());
        let is_variadic = symbol.has(Flags::VARIADIC) && self.has_overloads();
        let mut ranked = Ranked {
            function,
            fits: Vec::new(),
            parameters: Vec::new(),
            is_stretched: is_variadic || values.len() < count,
        };
        for (index, value) in values.iter().enumerate() {
            let declared = symbol.operands.get(index).or(symbol.operands.last().filter(|_| is_variadic));
            let parameter = declared.map(|&term| context.evaluate(&site, term, Want::Type)).unwrap_or_default();
            let mut fit = if declared.is_some() { self.fit(context, value, &parameter) } else { Fit::No };
            if is_variadic && index + 1 >= count {
                // Java writes the type of one argument, and C# that of the array.
                let (each, all) = match self.dialect {
                    Dialect::Java => (parameter.clone(), super::library::named(LIST, vec![parameter.clone()])),
                    _ => (part(&parameter, 0), parameter.clone()),
                };
                let whole = if values.len() == count { self.fit(context, value, &all) } else { Fit::No };
                fit = whole.min(self.fit(context, value, &each).max(Fit::Converted(28)));
            }
            ranked.fits.push(fit);
            ranked.parameters.push(parameter);
        }
        let type_parameters = symbol.template_parameters().count();
        let is_too_short = values.len() + usize::from(symbol.optional_parameters) < count;
        if is_too_short
            || (!call.explicit.is_empty() && type_parameters != call.explicit.len() && !symbol.has(Flags::CONSTRUCTOR))
        {
            ranked.fits.push(Fit::No);
        }
        ranked.is_stretched |= call.explicit.is_empty() && type_parameters > 0;
        ranked
    }

    pub(super) fn may_take(&self, context: &Context, function: &Candidate, call: &Call) -> bool {
        self.rank(context, function, call).worst() < Fit::No
    }

    /// The overloads, best first. [`Certainty::Name`] says that nothing tells the best two apart.
    pub(super) fn best_overloads(
        &self,
        context: &Context,
        functions: &[&Candidate],
        call: &Call,
    ) -> (Vec<Candidate>, Certainty) {
        let all = || functions.iter().map(|&own| own.clone()).collect();
        if functions.len() == 1 {
            return (all(), Certainty::Exact);
        } else if !self.has_overloads() && self.dialect != Dialect::Rust {
            // These are declarations of one function.
            let fitting = functions.iter().find(|own| call.arguments.is_some() && self.may_take(context, own, call));
            return (vec![(*fitting.unwrap_or(&functions[0])).clone()], Certainty::Exact);
        } else if call.arguments.is_none() {
            return (all(), Certainty::Name);
        }
        let mut ranked: Vec<Ranked> = functions.iter().map(|own| self.rank(context, own, call)).collect();
        ranked.sort_by_key(Ranked::order);
        let best = &ranked[0];
        let is_rival =
            |other: &&Ranked| other.worst() < Fit::No && (other.fits.len() != best.fits.len() || !best.beats(other));
        let rivals: Vec<&Ranked> =
            ranked[1..].iter().filter(|other| best.worst() == Fit::No || is_rival(other)).collect();
        let is_proven = ranked[1..].iter().all(|other| other.worst() == Fit::No) || best.worst() == Fit::Exact;
        let certainty = match (rivals.is_empty(), is_proven) {
            (true, true) => Certainty::Exact,
            (true, false) => Certainty::Likely,
            (false, _) => Certainty::Name,
        };
        ([best].into_iter().chain(rivals).map(|own| own.function.clone()).collect(), certainty)
    }
}

impl Fit {
    /// The fit of an array whose elements fit so. An array of numbers converts to no other.
    fn of_elements(self, array: &Ty) -> Self {
        if width(&part(array, 0)).is_some() && self != Self::Exact && self != Self::Unknown { Self::No } else { self }
    }
}
