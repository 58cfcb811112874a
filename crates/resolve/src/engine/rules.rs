//! The hooks that each family of languages implements. A default method suits a family that lacks the feature.

use std::rc::Rc;
use std::sync::Arc;

use refscope_store::{Declared, Slot};
use refscope_syntax::{Callee, Include, Language, TermId};
use roaring::RoaringBitmap;

use super::context::{Candidate, Context, TermSite};
use super::lookup::{Scopes, Want};
use super::meaning::Meaning;
use super::names::NameAtSite;
use super::occurrences::{NameInFile, OpenUnit};
use super::outline::SymbolRef;
use super::overloads::Call;
use super::snapshot::SnapshotFacts;
use super::types::{Instance, Ty};
use crate::{Certainty, Entity};

/// The language features that change how the engine resolves names.
#[derive(Clone, Copy, Default)]
pub(crate) struct Semantics {
    /// Functions can share a name, and a call's arguments choose among them.
    pub(crate) has_overloads: bool,
    /// A method overloads those of its base classes, rather than hiding them.
    pub(crate) inherits_overloads: bool,
    /// A method can name the members of its class without `this`.
    pub(crate) has_implicit_this: bool,
    /// Not even the body of a class can name its members without a receiver.
    pub(crate) hides_members_from_class: bool,
    /// Declarations in headers are separate from their one definition. A header is assumed to mean the same to every
    /// file that includes it.
    pub(crate) has_headers: bool,
    /// Only a method that is declared virtual can be overridden.
    pub(crate) needs_virtual: bool,
    /// If a file declares a name, its uses of that name never refer to another file's declaration.
    pub(crate) has_file_local_names: bool,
    /// A directory's declarations are all in scope, so among those of one name the nearest by path wins.
    pub(crate) prefers_nearest_namesake: bool,
    /// A macro call expands to assembly, and so declares the labels in it.
    pub(crate) macros_make_labels: bool,
}

/// A name to look for in the index.
pub(crate) struct Spelling {
    pub(crate) text: String,
    /// The only files in which it matters; `None` for all.
    pub(crate) files: Option<Vec<Slot>>,
}

impl Spelling {
    pub(crate) fn anywhere(text: String) -> Self {
        Self { text, files: None }
    }
}

/// The rules of one family of languages.
pub(crate) trait Rules: Sync {
    fn semantics(&self) -> Semantics;

    fn library(&self) -> &'static dyn StandardLibrary;

    /// The files that fit an include or import best.
    fn included(&self, facts: &SnapshotFacts, from: Slot, include: &Include) -> Vec<Slot>;

    /// The files whose names a file can use.
    fn visible_files(&self, facts: &SnapshotFacts, slot: Slot) -> Arc<RoaringBitmap> {
        facts.include_closure(slot)
    }

    /// A superset of the files that include or import a file. The engine checks each one.
    fn possible_includers(&self, facts: &SnapshotFacts, slot: Slot) -> Vec<Slot> {
        facts.declaring(Declared::IncludeOf(facts.view().file(slot).name()))
    }

    /// Whether a file of this name is compiled by itself, so that its macros and internal names are private to it.
    fn is_translation_unit(&self, _name: &str) -> bool {
        false
    }

    /// The source file of a header, or the header of a source file.
    fn counterpart(&self, _: &SnapshotFacts, _: Slot) -> Option<Slot> {
        None
    }

    /// Resolves a use of a name that is not bound to a local.
    fn meaning_of_use(&self, context: &Context, unit: &OpenUnit, term: TermId, name: NameInFile) -> Meaning {
        context.meaning_in_unit(unit, term, name.place.position.line)
    }

    /// The type of a term that this family computes in its own way. On `None`, it is computed as in C++.
    fn type_of_term(&self, _: &Context, _: &TermSite, _: TermId, _: Want) -> Option<Ty> {
        None
    }

    /// The same for the use of a symbol.
    fn type_of_use(&self, _: &Context, _: &Candidate, _: &Call) -> Option<Ty> {
        None
    }

    /// The same for a name that lookup did not find.
    fn type_of_unfound(&self, _: &Context, _: &TermSite, _: &NameAtSite, _: &Call) -> Option<Ty> {
        None
    }

    /// The same for the call of a value.
    fn result_of_calling(&self, _: &Context, _callee: &Ty) -> Option<Ty> {
        None
    }

    /// The type in which the member `name` of a value is looked up, such as what a smart pointer holds.
    fn receiver(&self, _: &Context, value: Ty, _name: &str) -> Ty {
        value
    }

    /// Ranks overloads, best first. On `None`, they are ranked by C++'s conversions.
    fn choose_overload(&self, _: &Context, _: &[&Candidate], _: &Call) -> Option<(Vec<Candidate>, Certainty)> {
        None
    }

    /// The symbol that a declaration stands for, if it only repeats one that is elsewhere.
    fn first_declaration(&self, _: &Context, symbol: SymbolRef) -> SymbolRef {
        symbol
    }

    /// Adds to or removes from what lookup found, before overloads are ranked.
    fn adjust_candidates(&self, _: &Context, _: &TermSite, _: &NameAtSite, _: &Call, _: &mut Vec<Candidate>) {}

    /// Post-processes the result of lookup: adjusts its certainty, and supplies fallbacks if it is empty.
    fn finish_lookup(&self, _: &Context, _: &TermSite, _: &NameAtSite, _: &Call, meaning: Meaning) -> Meaning {
        meaning
    }

    /// Looks up a name that no enclosing function or class declares. On `None`, the engine searches the enclosing
    /// namespaces.
    fn at_top_level(&self, _: &Context, _: &TermSite, _: &Scopes, _: &str, _: Want) -> Option<Vec<Candidate>> {
        None
    }

    /// Looks up a qualified name that its namespace does not declare. On `None`, the engine follows `using namespace`.
    fn beyond_namespace(&self, _: &Context, _namespace: &str, _: &str, _: Want) -> Option<Vec<Candidate>> {
        None
    }

    /// What an import or a `using` declaration stands for. `owner` is the class that holds it.
    fn follow_using(&self, _: &Context, _: SymbolRef, _owner: Option<&Rc<Instance>>, _: Want) -> Vec<Candidate> {
        Vec::new()
    }

    /// The files of the module that a symbol stands for. A module from outside the project has none.
    fn as_module(&self, _: &Context, _: &SymbolRef) -> Option<Rc<[Slot]>> {
        None
    }

    /// Looks up a name in the files of a module.
    fn in_module(&self, _: &Context, _: &[Slot], _: &str, _: Want) -> Vec<Candidate> {
        Vec::new()
    }

    /// The members that are declared outside the body of their class, such as Go's methods.
    fn members_elsewhere(&self, _: &Context, _: &Rc<Instance>, _: &str, _: Want) -> Vec<Candidate> {
        Vec::new()
    }

    /// A superset of the files that hold such members of a class.
    fn files_with_members_elsewhere(&self, _: &SnapshotFacts, _class: &SymbolRef) -> Vec<Slot> {
        Vec::new()
    }

    /// Whether a method leaves its body to the derived classes. `signature` is its declaration as written.
    fn is_pure(&self, _method: &SymbolRef, _signature: &str, _has_body: bool) -> bool {
        false
    }

    /// Whether a method's modifiers rule out overrides, in a language where methods need not be declared virtual.
    fn is_final(&self, _method: &SymbolRef, _signature: &str) -> bool {
        false
    }

    /// For a name that nothing declares, the macro call that probably does.
    fn declaring_macro_call(&self, _: &Context, _: &NameAtSite) -> Meaning {
        Meaning::unknown()
    }

    /// For a name that lookup did not find, the declarations that macros make in the scopes that it searched.
    fn made_by_macros(&self, _: &Context, _: &TermSite, _: &NameAtSite) -> Vec<Candidate> {
        Vec::new()
    }

    /// The declarations of a name that macros make anywhere in the snapshot.
    fn made_anywhere(&self, _: &SnapshotFacts, _name: &str) -> Vec<SymbolRef> {
        Vec::new()
    }

    /// Narrows the namesakes of a word in a language that has no parser.
    fn narrow_namesakes(&self, _: &Context, _: NameInFile, namesakes: Meaning) -> Meaning {
        namesakes
    }

    /// A better meaning for a use, from beyond the text as it was indexed.
    fn reconsider(&self, _: &Context, _: &OpenUnit, _: TermId, _: NameInFile, _: &Meaning) -> Option<Meaning> {
        None
    }

    /// The function that an operator or a construction calls.
    fn implicit_callee(&self, _: &Context, _: &OpenUnit, _: Callee, _operands: &[TermId]) -> Meaning {
        Meaning::unknown()
    }

    /// The names at whose uses a constructor of this class may be called.
    fn names_that_construct(&self, _: &SnapshotFacts, _class: &str) -> Vec<Spelling> {
        Vec::new()
    }

    /// Every declaration and definition that is the same entity as `symbol`.
    fn redeclarations(&self, _: &Context, symbol: &SymbolRef) -> Vec<SymbolRef> {
        vec![symbol.clone()]
    }

    /// The class to search in place of a base that the build generates, and that is therefore not in the source.
    fn stand_in_for_base(&self, _: &Context, _: &TermSite, _base: &Ty) -> Option<Ty> {
        None
    }

    /// The names of the generated classes that [`Rules::stand_in_for_base`] replaces with `base`.
    fn generated_subclasses(&self, _: &SnapshotFacts, _base: &Entity) -> Vec<String> {
        Vec::new()
    }

    /// The types that implement an interface without saying so.
    fn implementations(&self, _: &SnapshotFacts, _interface: &SymbolRef) -> Vec<SymbolRef> {
        Vec::new()
    }

    /// The names under which code may use an entity.
    fn spellings(&self, _: &SnapshotFacts, entity: &Entity) -> Vec<String> {
        vec![entity.name.clone()]
    }

    /// Whether a language of another family can use an entity.
    fn is_exported_to(&self, _: &Entity, _: Language) -> bool {
        false
    }
}

/// A built-in model of a standard library's types. The library's source is seldom indexed, yet the type of a receiver
/// often depends on it, as in `items.front().name()`.
pub(crate) trait StandardLibrary {
    /// Whether this namespace belongs to the library. A project may add to it, but never declares all of it.
    fn owns_namespace(&self, path: &str) -> bool;

    /// The type of a name from the library's namespace.
    fn qualified(&self, name: &str, call: &Call) -> Ty;

    /// The type of a name that has no qualifier, if it is the library's.
    fn unqualified(&self, name: &str, call: &Call) -> Option<Ty>;

    /// The type of a member of one of its classes, or of the result of calling that member.
    fn member(&self, object: &Ty, name: &str) -> Option<Ty>;

    /// The type of one element of a tuple.
    fn part(&self, whole: &Ty, index: usize) -> Option<Ty>;

    /// The parameter type of a converting constructor of the library class `target` that might accept `value`.
    fn constructed_from(&self, target: &Ty, value: &Ty) -> Option<Ty>;
}
