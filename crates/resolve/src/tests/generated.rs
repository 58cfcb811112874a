use super::*;

#[test]
fn an_x_macro_list_declares_enumerators() {
    check(
        "//- Ops.def
         OP(1, @aAdd)
         OP(2, @bSub)
         //- main.cpp
         struct Inst { enum Code {
         #define OP(N, NAME) NAME = N,
         #include \"Ops.def\"
         }; };
         namespace text { enum {
         #define OP(N, NAME) TXT_##NAME,
         #include \"Ops.def\"
         }; }
         int run() { return Inst::$aAdd + text::$bTXT_Sub; }",
    );
}

#[test]
fn a_macro_call_declares_its_argument() {
    check("#define COUNTER(NAME) static int NAME = 0\nCOUNTER(@aVisits);\nvoid run() { ++$aVisits; }");
}

const BACK_ENDS: &str = "//- Intrinsics.td
     def @iint_toy_halt : Intrinsic;
     //- Big/Insts.td
     def NOP : Inst;
     //- Toy/Insts.td
     def @nNOP : Inst;
     multiclass Sized { def 8r : Inst; def 32r : Inst; }
     multiclass Both { defm _fast : Sized; def V#NAME : Inst; }
     defm @aADD : Sized;
     defm @mMUL : Both;
     //- Builtins.td
     def @bAbs : Builtin { let Spellings = [\"abs\"]; }
     //- Toy/main.cpp
     int a() { return Intrinsic::$itoy_halt + Toy::$nNOP + Toy::$aADD32r; }
     int b() { return Toy::$mMUL_fast8r + Toy::$mVMUL + Builtin::$bBI__builtin_abs + Toy::$xADD16r; }";

#[test]
fn generated_names_lead_to_their_records() {
    check_with(Certainty::Likely, BACK_ENDS);
}

#[test]
fn records_lead_back_to_their_uses() {
    let marked = Marked::new(BACK_ENDS);
    assert_eq!(marked.references('i'), ["definitions 1", "other 1"]);
    assert_eq!(marked.references('n'), ["definitions 1", "other 1"]);
    assert_eq!(marked.references('a'), ["definitions 4", "other 1", "undecided 2"]);
    assert_eq!(marked.references('b'), ["definitions 1", "other 2"]);
}

#[test]
fn a_generated_base_keeps_its_class_in_the_hierarchy() {
    check(
        "namespace llvm { struct TargetInstrInfo { int @aget(int); }; struct ToyInstrInfo : ToyGenInstrInfo { void f(); }; }
         void llvm::ToyInstrInfo::f() { $aget(1); }",
    );
}

#[test]
fn a_project_adds_rules_of_its_own() {
    check_with(
        Certainty::Likely,
        "//- .refscope/generated.toml
         [[name]]
         code = \"k{}Flag\"
         record = \"flag_{}\"
         //- Flags.td
         def @aflag_Fast : Flag;
         //- main.cpp
         int run() { return $akFastFlag; }",
    );
}

#[test]
fn a_list_may_reach_its_macro_through_finer_ones() {
    check(
        "//- Nodes.def
         #ifndef NODE
         #define NODE(NAME)
         #endif
         #define LEAF(NAME) NODE(NAME)
         LEAF(@aTuple)
         //- main.cpp
         enum Kind {
         #define NODE(NAME) NAME##Kind,
         #include \"Nodes.def\"
         };
         int run() { return $aTupleKind; }",
    );
}

#[test]
fn a_class_may_include_generated_members() {
    check_with(
        Certainty::Likely,
        "//- Types.td
         def @ai64 : Type;
         //- main.cpp
         struct Types {};
         int run() { return Types::$ai64; }",
    );
}

#[test]
fn the_code_in_a_record_means_cpp_declarations() {
    check_with(
        Certainty::Likely,
        "//- Toy/Lower.h
         namespace toy { enum Cond { @aAlways }; bool @bisSmall(long); struct @cNode {}; }
         namespace other { enum { Always }; }
         //- Toy/Insts.td
         def Always;
         def @nNOP : Inst;
         def small : Leaf<[{ $cNode *n = get(Toy::$nNOP); return $bisSmall(toy::$aAlways); }]>;",
    );
}
