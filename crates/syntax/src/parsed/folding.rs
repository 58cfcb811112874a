//! Gives each node two terms: its value, which is folded from its children's, and the type that its context expects.

use tree_sitter::Node;

use super::bindings::ScopeId;
use super::captures::{Fold, NameRole, Notes, Token, Trait};
use crate::facts::{Builtin, Form, Lookup, Term, TermId, UnitBuilder};

/// A node that has been entered and not yet left.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) notes: Notes,
    pub(super) unit: usize,
    pub(super) scope: ScopeId,
    /// Whether this node opened a scope, and whether that is a function's.
    pub(super) is_scope: bool,
    pub(super) is_function: bool,
    /// The declaration that the names in it belong to.
    pub(super) declares: Option<(usize, Notes)>,
    /// How the first name in it is looked up, if not by itself.
    pub(super) lookup: Option<Lookup>,
    pub(super) was_in_string: bool,
    /// The value of a literal or a keyword, which its children do not change.
    pub(super) own_value: Option<TermId>,
    /// What its children come to so far.
    pub(super) value: Option<TermId>,
    pub(super) has_operand: bool,
    /// Whether `value` is also its own.
    pub(super) is_chain: bool,
    /// Whether a declaration refers to `value`, so that a call must not take its place.
    is_wanted: bool,
    /// Its children's values, if it gathers them.
    items: Vec<TermId>,
    pub(super) expected: Option<TermId>,
    /// What one of its children expects of the later ones.
    declared: Option<TermId>,
    is_annotation: bool,
    pub(super) branch_end: usize,
    /// The place in the stack of the function around it, and what that is expected to return.
    pub(super) function: usize,
    expected_result: Option<TermId>,
    /// These three are a function's.
    inputs: Option<TermId>,
    result: Option<TermId>,
    pub(super) returned: Option<TermId>,
}

impl Frame {
    pub(super) fn within(parent: &Self, notes: Notes, was_in_string: bool) -> Self {
        Self { notes, unit: parent.unit, scope: parent.scope, was_in_string, ..Self::default() }
    }

    /// What a member that is `child` belongs to.
    pub(super) fn owner_before(&self, child: &Self) -> Option<TermId> {
        self.value.filter(|_| self.unit == child.unit)
    }

    /// Takes what it needs from its parent. `depth` is its own place in the stack.
    pub(super) fn inherit(&mut self, node: Node, parent: &Self, depth: usize, unit: &mut UnitBuilder) {
        let notes = self.notes;
        self.is_annotation = notes.has(Trait::Annotation) || parent.is_annotation;
        self.function = if parent.is_function { depth - 1 } else { parent.function };
        self.branch_end = match notes.has(Trait::Branch) {
            true => node.child_by_field_name("consequence").unwrap_or(node).end_byte(),
            false => parent.branch_end,
        };
        if parent.unit != self.unit || !node.is_named() {
            return;
        }
        self.expected_result = match parent.is_function {
            true => parent.result.or_else(|| Some(unit.compound(Form::Output, &[parent.expected?]))),
            false => parent.expected_result,
        };
        self.expected = self.expected_by(parent, unit);
    }

    fn expected_by(&self, parent: &Self, unit: &mut UnitBuilder) -> Option<TermId> {
        let (notes, whole) = (self.notes, parent.declared.or(parent.expected));
        if notes.has(Trait::Returned) {
            return self.expected_result;
        } else if notes.has(Trait::Arguments) {
            return Some(unit.compound(Form::Parameters, &[parent.value?]));
        } else if notes.fold == Some(Fold::Inputs) || notes.has(Trait::Input) {
            let inputs = unit.compound(Form::Inputs, &[parent.expected?]);
            return if notes.has(Trait::Input) { unit.part(inputs, 0) } else { Some(inputs) };
        } else if parent.is_scope
            && parent.declared.is_none()
            && !parent.notes.has(Trait::Element)
            && parent.own_value.is_none()
        {
            return None;
        }
        let is_positional = parent.notes.has(Trait::Arguments)
            || matches!(parent.notes.fold, Some(Fold::Compound(Form::Tuple) | Fold::Inputs | Fold::Values));
        match parent.notes.fold {
            _ if notes.has(Trait::Named) || notes.has(Trait::Variant) => whole,
            _ if is_positional => unit.part(whole?, parent.items.len()),
            Some(Fold::Compound(Form::List)) => Some(unit.push(Term::Index(whole?))),
            _ if notes.has(Trait::Element) && !self.is_scope => Some(unit.push(Term::Index(whole?))),
            _ => whole,
        }
    }

    /// Folds in a child: a member or a call goes on from what came before, and any other child starts the value.
    pub(super) fn take(&mut self, child: Self, value: Option<TermId>, unit: &mut UnitBuilder) {
        let notes = child.notes;
        if notes.has(Trait::Variant) {
            let items = Vec::from_iter(value.into_iter().chain(self.expected));
            self.declared = value.map(|_| unit.compound(Form::Payload, &items));
        } else if notes.has(Trait::Expects) {
            self.declared = value.or_else(|| Some(unit.push(Term::Unknown)));
        }
        if notes.fold == Some(Fold::Inputs) || notes.has(Trait::Input) {
            let unknown = unit.push(Term::Unknown);
            self.inputs = if notes.has(Trait::Input) { Some(unit.compound(Form::Tuple, &[unknown])) } else { value };
        }
        let is_positional = self.notes.fold == Some(Fold::Compound(Form::Tuple));
        if notes.has(Trait::Aside) || (notes.has(Trait::Variant) && is_positional) {
            return;
        }
        let goes_on = matches!(
            notes.token,
            Some(
                Token::Name(NameRole::Member | NameRole::Private | NameRole::Scoped)
                    | Token::Position
                    | Token::Place(Form::OuterModule)
            )
        );
        if self.notes.has(Trait::Arguments) || self.notes.fold.is_some() {
            // An argument that names its parameter says nothing of the one in its place.
            let value = value.filter(|_| !notes.has(Trait::Named));
            self.items.push(value.unwrap_or_else(|| unit.push(Term::Unknown)));
        } else if notes.has(Trait::Arguments) || notes.has(Trait::Constructs) {
            self.is_chain = true;
            self.value = self.value.map(|callee| match unit.term(callee) {
                Term::Name(name) if name.arguments.is_none() && !self.is_wanted => {
                    let call = unit.call(callee, child.items.into());
                    // What the arguments expect refers to the callee where it was.
                    unit.fill(callee, Term::Copy(call));
                    call
                }
                _ => unit.push(Term::Call(callee)),
            });
        } else if notes.fold == Some(Fold::TypeArguments) {
            if let Some(name) = self.value.and_then(|name| unit.name_mut(name)) {
                name.template_arguments = child.items.into();
            }
        } else if goes_on {
            (self.value, self.is_chain, self.is_wanted) = (value, true, false);
        } else if !self.has_operand {
            (self.value, self.is_wanted) = (value, notes.has(Trait::Wanted));
        }
        self.has_operand = true;
    }

    /// For a function, takes note of a node inside it.
    pub(super) fn note_result(&mut self, notes: Notes, value: Option<TermId>, unit: &UnitBuilder) {
        if notes.has(Trait::Result) {
            self.result = value;
        } else if notes.has(Trait::Returned) {
            self.returned = self.returned.or(value.filter(|&own| *unit.term(own) != Term::Builtin(Builtin::Null)));
        }
    }

    /// Its value, once all its children are folded in.
    pub(super) fn finish(&mut self, unit: &mut UnitBuilder) -> Option<TermId> {
        if self.own_value.is_some() {
            return self.own_value;
        } else if let Some(inputs) = self.inputs.filter(|_| self.is_function) {
            let result = self.result.or(self.returned).unwrap_or_else(|| unit.push(Term::Unknown));
            return Some(unit.compound(Form::Callable, &[inputs, result]));
        }
        let Some(fold) = self.notes.fold else {
            return self.value.filter(|_| self.is_chain || self.notes.has(Trait::Through));
        };
        Some(match (fold, &self.items[..]) {
            (Fold::TypeArguments, _) => return None,
            (Fold::Declared, _) => return self.declared,
            (Fold::Boolean, _) => unit.push(Term::Builtin(Builtin::Bool)),
            (Fold::Values, &[only]) | (Fold::Last, &[.., only]) | (Fold::Operator, &[only]) => only,
            (Fold::Values | Fold::Inputs, items) => unit.compound(Form::Tuple, items),
            (Fold::Compound(Form::List), items) if self.is_annotation => unit.compound(Form::Tuple, items),
            (Fold::Compound(Form::List), &[first, ..]) => unit.compound(Form::List, &[first]),
            (Fold::Compound(form), items) => unit.compound(form, items),
            (Fold::Operator, items) if self.is_annotation => unit.compound(Form::Union, items),
            (Fold::Operator, &[left, .., right]) => unit.push(Term::Arithmetic(left, right)),
            (Fold::Index, &[generic, ref arguments @ ..]) if self.is_annotation => {
                unit.name_mut(generic)?.template_arguments = arguments.into();
                generic
            }
            (Fold::Index, &[container, ..]) => unit.push(Term::Index(container)),
            _ => return None,
        })
    }
}
