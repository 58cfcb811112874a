//! Overload resolution, by the number of arguments, the object's constness and the argument types that are known.

use refscope_syntax::{Builtin, Flags, Kind};

use super::context::{Candidate, Context, TermSite};
use super::entities::signature;
use super::lookup::Want;
use super::meaning::Meaning;
use super::outline::SymbolRef;
use super::templates::explicit_arguments;
use super::types::{RefKind, Shape, Ty};
use crate::Certainty;

/// The receiver and arguments at a use of a name, which need not be a call.
#[derive(Default)]
pub(crate) struct Call {
    /// The receiver, explicit or implicit; unknown if there is none.
    pub(crate) object: Ty,
    /// Its template arguments.
    pub(crate) explicit: Vec<Ty>,
    /// What it is called with, if it is called.
    pub(crate) arguments: Option<Vec<Ty>>,
}

/// The cost of passing an argument; lower is better. The values follow C++'s ranks of implicit conversion sequences.
type Cost = u32;
const EXACT: Cost = 0;
const ADJUSTMENT: Cost = 2;
const PROMOTION: Cost = 10;
const CONVERSION: Cost = 20;
/// A type is not known well enough to rank. This beats a user-defined conversion, as most arguments need none.
const UNKNOWN: Cost = 45;
const USER_CONVERSION: Cost = 60;
const ELLIPSIS: Cost = 100;
const IMPOSSIBLE: Cost = 1000;

struct Ranked {
    found: Candidate,
    cost: Cost,
    /// The index and type of each parameter whose argument could not be ranked, because a type is unknown.
    untested: Vec<(usize, Ty)>,
}

impl Ranked {
    /// Whether it wins whatever the unknown types turn out to be.
    fn beats(&self, rival: &Self) -> bool {
        let agrees =
            |(index, ty): &(usize, Ty)| rival.untested.iter().any(|other| other.0 == *index && is_same(ty, &other.1));
        rival.cost >= IMPOSSIBLE || (rival.cost > self.cost && self.untested.iter().all(agrees))
    }
}

/// Whether a template has a condition, which is not stored and so cannot be tested.
fn is_constrained(function: &SymbolRef) -> bool {
    let is_condition = |own: &SymbolRef| own.name().is_empty() && own.ty.is_some();
    let result = function.ty.and_then(|ty| function.source.outline().last_name(ty));
    function.template_parameters().any(|own| is_condition(&own))
        || result.is_some_and(|name| name.starts_with("enable_if"))
}

impl Context<'_> {
    /// Overload resolution: sorts the candidates best first, drops redeclarations, and says how certain the first is.
    pub(crate) fn resolve_overloads(&self, found: &[Candidate], call: &Call) -> (Vec<Candidate>, Certainty) {
        let mut functions: Vec<&Candidate> = found.iter().filter(|found| found.symbol.kind == Kind::Function).collect();
        if functions.is_empty() {
            return self.choose_other(found);
        }
        // Where conversions are modelled in full, a choice with nothing in its favour is only a match by name.
        if let Some(chosen) = self.rules.choose_overload(self, &functions, call) {
            return chosen;
        }
        let unfounded = if self.rules.semantics().has_headers { Certainty::Name } else { Certainty::Likely };
        if let [only] = functions[..] {
            let fits = accepts_arity(only, call) || !self.rules.semantics().has_overloads;
            return (vec![only.clone()], if fits { Certainty::Exact } else { unfounded });
        }
        self.drop_redeclarations(&mut functions);
        let fitting: Vec<&Candidate> = functions.iter().copied().filter(|found| accepts_arity(found, call)).collect();
        match (&fitting[..], &functions[..]) {
            ([only], _) => return (vec![Candidate::clone(only)], Certainty::Exact),
            ([], _) => return (functions.into_iter().cloned().collect(), unfounded),
            _ => {}
        }
        let mut ranked: Vec<Ranked> = fitting.into_iter().map(|found| self.rank(found, call)).collect();
        ranked.sort_by_key(|ranked| (ranked.cost, ranked.found.symbol.place()));
        let best = &ranked[0];
        let has_guess = call.arguments.iter().flatten().any(|value| value.is_guess);
        let is_decided = call.arguments.is_some()
            && best.cost < IMPOSSIBLE
            && !has_guess
            && ranked[1..].iter().all(|rival| best.beats(rival));
        let is_tie = call.arguments.is_some() && ranked[1].cost == best.cost;
        let certainty = if is_decided {
            Certainty::Exact
        } else if is_tie {
            unfounded
        } else {
            Certainty::Likely
        };
        (ranked.into_iter().map(|ranked| ranked.found).collect(), certainty)
    }

    /// Overload resolution where the language may supply the function itself, as it does for operators and
    /// constructors: only candidates that can take their arguments count. Each group has its own view of the call.
    pub(crate) fn viable_overloads(&self, groups: &[(&[Candidate], &Call)]) -> Meaning {
        let mut ranked = Vec::new();
        for &(found, call) in groups {
            let is_callable = |own: &&Candidate| own.symbol.kind == Kind::Function && accepts_arity(own, call);
            let mut functions: Vec<&Candidate> = found.iter().filter(is_callable).collect();
            self.drop_redeclarations(&mut functions);
            for function in functions {
                let mut own = self.rank(function, call);
                own.cost += Cost::from(is_constrained(&function.symbol)) * USER_CONVERSION / 2;
                // A member's object is converted to its class, just as a free function's first argument is.
                if let (Some(class), Some(_)) = (&function.owner, call.object.class()) {
                    own.cost += self.derivation(&call.object, &Shape::Class(class.clone()).into()).unwrap_or(EXACT);
                    own.untested.iter_mut().for_each(|untested| untested.0 += 1);
                }
                ranked.extend((own.cost < IMPOSSIBLE).then_some(own));
            }
        }
        ranked.sort_by_key(|own| (own.cost, own.found.symbol.place()));
        let Some((best, rivals)) = ranked.split_first() else { return Meaning::unknown() };
        let has_guess = groups.iter().flat_map(|group| group.1.arguments.iter().flatten()).any(|value| value.is_guess);
        let rivals: Vec<&Ranked> = rivals.iter().filter(|rival| has_guess || !best.beats(rival)).collect();
        let certainty = if rivals.is_empty() { Certainty::Exact } else { Certainty::Likely };
        Meaning::of_symbols(certainty, [best].into_iter().chain(rivals).map(|own| own.found.clone()))
    }

    fn drop_redeclarations(&self, functions: &mut Vec<&Candidate>) {
        let mut seen = Vec::new();
        // Of a function's redeclarations, keep the one that has the default arguments.
        functions
            .sort_by_key(|found| (found.symbol.has(Flags::SPECIALIZATION), u8::MAX - found.symbol.optional_parameters));
        functions.retain(|&found| {
            let symbol = &found.symbol;
            let key = (signature(symbol), symbol.written_scopes(), symbol.template_parameters().count());
            // Two definitions with one signature are distinct if they are templates, whose constraints must then
            // differ, or if the language has no headers.
            let is_distinct = |other: &SymbolRef| {
                let may_repeat = symbol.has(Flags::TEMPLATE) || !self.rules.semantics().has_headers;
                may_repeat && symbol.is_definition() && other.is_definition() && other != symbol
            };
            let is_new = seen.iter().all(|(known, other): &(_, &SymbolRef)| *known != key || is_distinct(other));
            seen.push((key, symbol));
            is_new
        });
    }

    /// Chooses among candidates that are not functions: a variable hides a class, and a definition beats a declaration.
    fn choose_other(&self, found: &[Candidate]) -> (Vec<Candidate>, Certainty) {
        let mut found = found.to_vec();
        // Lookup lists the candidates from its own file first, and the stable sort keeps that order for ties.
        found.sort_by_key(|Candidate { symbol, .. }| (symbol.has(Flags::SPECIALIZATION), symbol.is_tag(), symbol.role));
        let Some(best) = found.first().map(|best| best.symbol.clone()) else { return (found, Certainty::Name) };
        // Keep only the best and any rival definitions, such as one in another `#if` branch.
        found.retain(|Candidate { symbol, .. }| {
            let is_rival = symbol.is_definition() && symbol.kind == best.kind && symbol.kind != Kind::Namespace;
            *symbol == best || (is_rival && !symbol.has(Flags::SPECIALIZATION) && symbol.place() != best.place())
        });
        let certainty = if found.len() == 1 { Certainty::Exact } else { Certainty::Likely };
        (found, certainty)
    }

    fn rank(&self, found: &Candidate, call: &Call) -> Ranked {
        let symbol = &found.symbol;
        let explicit = || self.instance(symbol, call.explicit.clone(), found.owner.clone());
        let site = TermSite::of(symbol, if call.explicit.is_empty() { found.owner.clone() } else { Some(explicit()) });
        let mut ranked =
            Ranked { found: found.clone(), cost: Cost::from(symbol.has(Flags::TEMPLATE)), untested: Vec::new() };
        let mut deduced: Vec<(SymbolRef, &Ty)> = Vec::new();
        for (index, value) in call.arguments.iter().flatten().enumerate() {
            let pack = symbol.operands.last().filter(|_| symbol.has(Flags::TEMPLATE));
            let Some(&parameter) = symbol.operands.get(index).or(pack) else {
                ranked.cost += ELLIPSIS;
                continue;
            };
            let parameter = self.evaluate(&site, parameter, Want::Type);
            // Deduction allows no user-defined conversion.
            let is_own = |part: &Ty| matches!(&part.shape, Shape::Dependent(own) if own.parent == Some(symbol.id));
            let is_deduced = symbol.has(Flags::TEMPLATE) && parameter.class().is_some() && parameter.walk().any(is_own);
            let cost = self.cost(value, &parameter, !is_deduced || matches!(value.shape, Shape::External(_)));
            ranked.cost += cost;
            // Deduction fails if two arguments give one template parameter different types.
            if let Shape::Dependent(own) = &parameter.shape
                && !own.has(Flags::VARIADIC)
                && own.parent == Some(symbol.id)
            {
                let conflicts = |(other, earlier): &(SymbolRef, &Ty)| other == own && !earlier.may_equal(value);
                ranked.cost += if deduced.iter().any(conflicts) { IMPOSSIBLE } else { EXACT };
                deduced.push((own.clone(), value));
            }
            if value.core().is_unknown() || cost == UNKNOWN {
                ranked.untested.push((index, parameter));
            }
        }
        let is_method = found.owner.is_some() && !symbol.has(Flags::STATIC) && !symbol.has(Flags::FRIEND);
        ranked.cost += match (call.object.is_const, symbol.has(Flags::CONST)) {
            (true, false) if is_method => IMPOSSIBLE / 2,
            (false, true) => 1,
            _ => 0,
        };
        ranked.cost +=
            Cost::from(symbol.has(Flags::RARELY_CHOSEN)) * PROMOTION + Cost::from(symbol.has(Flags::VARIADIC));
        if call.explicit.len() > *explicit_arguments(symbol).end() {
            ranked.cost += CONVERSION;
        }
        ranked
    }

    pub(crate) fn may_convert(&self, value: &Ty, target: &Ty) -> bool {
        self.cost(value, target, true) < IMPOSSIBLE
    }

    /// The cost of the implicit conversion of an argument. `may_construct` allows one user-defined conversion.
    fn cost(&self, value: &Ty, parameter: &Ty, may_construct: bool) -> Cost {
        let is_lvalue = value.reference == RefKind::Lvalue;
        let is_generic = matches!(parameter.shape, Shape::Dependent(_));
        let binding = match parameter.reference {
            _ if value.is_unknown() => Cost::from(parameter.reference == RefKind::Rvalue),
            RefKind::Lvalue if parameter.is_const => Cost::from(!value.is_const || !is_lvalue),
            RefKind::Lvalue if !is_lvalue || (value.is_const && !is_generic) => return IMPOSSIBLE,
            // `T &` takes a constant too, but `const T &` is the more specialised.
            RefKind::Lvalue if value.is_const => ADJUSTMENT,
            RefKind::Rvalue if is_lvalue && value.has_shape_of(parameter) => return IMPOSSIBLE,
            _ => EXACT,
        };
        let cost = match (&value.shape, &parameter.shape) {
            (Shape::Builtin(Builtin::Braces), Shape::Dependent(_)) => IMPOSSIBLE,
            // A bare `T` costs extra so that a more specialised pattern, such as `T *`, wins.
            (_, Shape::Dependent(_)) => {
                if value.is_unknown() {
                    UNKNOWN
                } else {
                    ADJUSTMENT + 1
                }
            }
            (Shape::Unknown | Shape::Dependent(_), _) | (_, Shape::Unknown) => UNKNOWN,
            _ => match self.standard_conversion(value, parameter) {
                Some(cost) => cost,
                None if may_construct => self.user_conversion(value, parameter),
                None => IMPOSSIBLE,
            },
        };
        cost + if cost == UNKNOWN && !value.is_unknown() { 0 } else { binding }
    }

    fn standard_conversion(&self, value: &Ty, parameter: &Ty) -> Option<Cost> {
        use Builtin::{Bool, Braces, Char, Double, False, Float, Int, Null, Short, String, True, Void};
        Some(match (&value.shape, &parameter.shape) {
            (Shape::Builtin(Braces), Shape::External(list)) if list.name == "initializer_list" => EXACT,
            (Shape::Builtin(Braces), Shape::Class(_) | Shape::External(_)) if !parameter.is_enum() => USER_CONVERSION,
            (Shape::Builtin(Braces), _) => USER_CONVERSION + CONVERSION,
            (Shape::Builtin(from), Shape::Builtin(to)) => match (from, to) {
                _ if from == to => EXACT,
                (True | False, Bool) => EXACT,
                (Bool | True | False | Char | Short, Int) | (Float, Double) => PROMOTION,
                (String, Bool) => CONVERSION + PROMOTION,
                (String | Null | Void, _) | (_, Null) => return None,
                (_, Float | Double | Bool | Char) => CONVERSION + 1,
                _ => CONVERSION,
            },
            (Shape::Builtin(Null), Shape::Pointer(_)) => CONVERSION,
            (Shape::Builtin(String), Shape::Pointer(pointee)) => match pointee.shape {
                Shape::Builtin(Char) | Shape::Dependent(_) => EXACT,
                Shape::Builtin(Void) => CONVERSION,
                _ => return None,
            },
            // The integer may be a literal `0`, which is a null pointer constant.
            (Shape::Builtin(Int), Shape::Pointer(_)) if value.reference == RefKind::None => ELLIPSIS,
            (Shape::Pointer(_) | Shape::Function(_), Shape::Builtin(Bool)) => CONVERSION + PROMOTION + PROMOTION,
            (Shape::Pointer(from), Shape::Pointer(to)) => match (&from.shape, &to.shape) {
                (_, Shape::Dependent(_)) => ADJUSTMENT * Cost::from(to.is_const && !from.is_const),
                _ if from.is_const && !to.is_const => return None,
                (_, Shape::Builtin(Void)) if !from.has_shape_of(to) => CONVERSION + PROMOTION,
                _ => self.derivation(from, to)? + ADJUSTMENT * Cost::from(to.is_const && !from.is_const),
            },
            (Shape::Function(_), Shape::Function(_) | Shape::Pointer(_)) => ADJUSTMENT,
            (Shape::Class(class), Shape::Builtin(to)) if value.is_enum() && class.symbol.has(Flags::TRANSPARENT) => {
                if matches!(to, Int | Builtin::Unsigned) { PROMOTION } else { CONVERSION }
            }
            _ => self.derivation(value, parameter)?,
        })
    }

    /// The cost of the identity or derived-to-base conversion to `base`; `None` if there is none.
    fn derivation(&self, object: &Ty, base: &Ty) -> Option<Cost> {
        if object.is_unknown() || base.is_unknown() {
            return Some(UNKNOWN);
        }
        let Some(class) = object.class() else { return object.may_equal(base).then_some(EXACT) };
        let distance =
            self.self_and_bases(class).find(|(ancestor, _)| !ancestor.is_unknown() && ancestor.may_equal(base));
        match distance {
            Some((_, 0)) => Some(EXACT),
            Some((_, distance)) => Some(CONVERSION + distance.min(PROMOTION - 1)),
            None => (!class.symbol.is_definition() && base.class().is_some()).then_some(UNKNOWN),
        }
    }

    /// The cost of the best converting constructor or conversion operator.
    fn user_conversion(&self, value: &Ty, parameter: &Ty) -> Cost {
        let is_unseen = |ty: &Ty| matches!(&ty.shape, Shape::External(external) if !external.is_standard);
        if is_unseen(value) || is_unseen(parameter) {
            return UNKNOWN;
        }
        if parameter.reference == RefKind::Lvalue && !parameter.is_const {
            return IMPOSSIBLE;
        }
        let target = parameter.clone().copied();
        let mut costs = Vec::new();
        for found in parameter.class().map(|class| self.converting_constructors(class)).unwrap_or_default() {
            let taken = self.evaluate(&TermSite::of(&found.symbol, found.owner), found.symbol.operands[0], Want::Type);
            // A constructor that seems to accept any type has constraints that are not stored, so it ranks as unlikely.
            let is_open = taken.is_unknown() && !matches!(value.shape, Shape::Function(_));
            costs.push(if is_open { IMPOSSIBLE / 4 } else { self.cost(value, &taken, false) });
        }
        for (ancestor, _) in value.class().into_iter().flat_map(|class| self.self_and_bases(class)) {
            let Some(class) = ancestor.class() else { continue };
            let is_own =
                |operator: &_| matches!(operator, Candidate { symbol, .. } if symbol.parent == Some(class.symbol.id));
            for Candidate { symbol, .. } in class.symbol.source.conversions().map(Candidate::from).filter(is_own) {
                let given = self.declared_type(&symbol, Some(class.clone()));
                costs.extend((!symbol.has(Flags::EXPLICIT)).then(|| self.cost(&given, &target, false)));
            }
        }
        if let Some(accepted) = self.rules.library().constructed_from(parameter, value) {
            costs.push(self.within_budget(|| Some(self.cost(value, &accepted, false))).unwrap_or(UNKNOWN));
        }
        match costs.into_iter().min() {
            Some(cost) if cost < IMPOSSIBLE / 4 => USER_CONVERSION + cost / PROMOTION,
            cost => cost.unwrap_or(IMPOSSIBLE).min(IMPOSSIBLE),
        }
    }
}

fn is_same(left: &Ty, right: &Ty) -> bool {
    left.is_unknown() == right.is_unknown()
        && left.may_equal(right)
        && (left.reference, left.core().is_const) == (right.reference, right.core().is_const)
}

/// Whether the numbers of arguments and of template arguments suit a function.
pub(crate) fn accepts_arity(function: &Candidate, call: &Call) -> bool {
    let symbol = &function.symbol;
    let Some(arguments) = call.arguments.as_ref().filter(|_| symbol.kind == Kind::Function) else { return true };
    let (most, given) = (symbol.operands.len(), arguments.len());
    given + usize::from(symbol.optional_parameters) >= most
        && (given <= most || symbol.has(Flags::VARIADIC))
        && (call.explicit.is_empty() || symbol.has(Flags::TEMPLATE))
        && call.explicit.len() >= *explicit_arguments(symbol).start()
}
