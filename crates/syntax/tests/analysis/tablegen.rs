//! What TableGen files declare.

use crate::check::{check, check_outline, includes};

#[test]
fn records_have_parents_and_fields() {
    check_outline(
        "a.td",
        "class Op;
         class Op§(class)<Unit unit§1§(argument), int cost§2 = 1> : Base<unit§1>, Timed {
           Unit Where = unit§1; field bits<4> Cost§(member in Op) = cost§2§[Op];
         }
         def Add§(def) : Op<Alu§0> { let Cost§{:Cost=}{1-0} = 2; }
         def : Pattern<(Add Reg:$left§-)>;",
        "class Op [declared]
         class Op(Base, Timed)
         member Op::Where -> Unit
         member Op::Cost
         def Add(Op)",
    );
}

#[test]
fn a_pasted_name_is_a_pattern() {
    check_outline(
        "a.td",
        r##"multiclass Sizes<string suffix§1> : Plain {
             def 32rr§(def) : Op;
             def V#NAME#"_"#suffix§1 : Op;
             defm "" : More;
             foreach i§2 = [0, 1] in def R#i§2#!add(i§2, 1) : Op;
           }
           defm ADD§(defm) : Sizes<"x">;"##,
        "multiclass Sizes(Plain)
         def Sizes::32rr(Op)
         def Sizes::V{NAME}_*(Op)
         defm Sizes::{NAME}(More)
         def Sizes::R*(Op)
         defm ADD(Sizes)",
    );
}

#[test]
fn variables_have_scopes() {
    check(
        "a.td",
        "defvar all§(variable) = [1];
         foreach x§1 = x§0 in { defvar y§2 = x§1.Size§0; def A : B<y§2, !foreach(y§3, y§2, y§3)>; }
         def C : B<y§0, !foldl(0, all§0, sum§4, item§5, !add(sum§4, item§5))>;",
    );
}

#[test]
fn let_and_if_hold_records() {
    check_outline(
        "a.td",
        "let Cost§{:Cost=} = 1, Mask<1> = 0 in { if Fast then def A : Op; else { def B : Op; } }
         defset list<Op> Both = { def C : Op; }",
        "def A(Op)
         def B(Op)
         variable Both
         def C(Op)",
    );
}

#[test]
fn only_code_in_a_code_block_holds_references() {
    check("a.td", r#"def A : B<"one§-", [{ Two§- words. }], [{ return three§0(); }]>; /* /* four§- */ five§- */"#);
}

#[test]
fn files_are_included() {
    let file = check_outline("a.td", "#ifndef ONCE\n#define ONCE\ninclude \"base/Ops.td\"\n#endif", "macro ONCE");
    assert_eq!(includes(&file), ["base/Ops.td"]);
}
