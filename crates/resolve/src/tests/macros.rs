//! Names that only a macro's expansion explains, and the languages that share names with C.

use super::*;

#[test]
fn a_macro_makes_members_that_hide_those_of_a_base() {
    check(
        "//- parts.h
        #define ACCESSORS(Type) Type *part(int) const; int count() const
        //- main.cpp
        #include \"parts.h\"
        struct Nut { int @bturn(); };
        struct Base { void *part(int) const; };
        struct Kit : Base { @aACCESSORS(Nut); };
        int f(Kit kit) { return kit.$apart(0)->$bturn(); }",
    );
}

#[test]
fn a_list_is_expanded_with_the_macros_of_its_includer() {
    check(
        "//- tags.def
        #ifndef TAG
        #define TAG(name)
        #endif
        TAG(@aroot) TAG(@bfloat)
        #undef TAG
        //- tags.h
        namespace tags { enum Tag {
        #define TAG(name) TAG_##name,
        #include \"tags.def\"
        }; }
        #define SUITS(X) X(@cCLUBS) X(HEARTS)
        //- main.cpp
        #include \"tags.h\"
        #define ITEM(name) name,
        enum Suit { SUITS(ITEM) };
        int all[] = {tags::$aTAG_root, tags::$bTAG_float, $cCLUBS};",
    );
}

#[test]
fn a_function_that_a_macro_defines_joins_its_prototype() {
    let marked = Marked::new(
        "//- calls.h
        #define CALL(name, type, argument) long sys_##name(type argument)
        long sys_nap(int);
        //- nap.c
        #include \"calls.h\"
        CALL(@anap, int, ticks) { return ticks; }
        //- main.c
        #include \"calls.h\"
        long f(void) { return $asys_nap(1); }",
    );
    assert_eq!(marked.answer(marked.uses[0].1).candidates[0].place(), marked.answers[&'a']);
    assert_eq!(marked.references('a'), ["definitions 2", "declarations 2", "calls 2"]);
}

#[test]
fn macros_open_and_close_namespaces() {
    check(
        "//- config.h
        #define BEGIN_INNER namespace lib { namespace inner {
        #define END_INNER } }
        //- parts.h
        #include \"config.h\"
        BEGIN_INNER
        int @asize();
        END_INNER
        int @bsize();
        //- main.cpp
        #include \"parts.h\"
        int f() { return lib::inner::$asize() + $bsize(); }",
    );
}

#[test]
fn a_macro_declares_locals_and_gives_receivers() {
    check(
        "struct Head { int @blength; }; struct Other { int length; };
        #define WITH_HEAD(text) struct Head *head = (struct Head *)(text)
        #define COUNTER(name) struct Head name
        #define FIRST(list) ((list)[0])
        int f(char *text, Head *heads) {
          void *head;
          COUNTER(@ctotal);
          { @aWITH_HEAD(text); return $ahead->$blength + $ctotal.$blength + FIRST(heads).$blength; }
        }",
    );
}

#[test]
fn a_name_in_a_body_means_what_it_does_where_the_macro_is_used() {
    check(
        "struct Jar { int @alevel; }; struct Lid { int level; };
        #define DRAIN(jar) ((jar)->$alevel -= $bamount)
        #define GETTER(name) int name(int @cscale) { return $cscale; }
        GETTER(one)
        void f(Jar *jar, int @bamount) { DRAIN(jar); }",
    );
}

#[test]
fn a_body_that_is_used_on_two_types_is_in_both_lists() {
    let marked = Marked::new(
        "struct Jar { int @alevel; };
        struct Lid { int @blevel; };
        #define LEVEL(thing) (thing).level
        int f(Jar jar) { return LEVEL(jar); }
        int g(Lid lid) { return LEVEL(lid); }",
    );
    assert_eq!(
        [marked.references('a'), marked.references('b')],
        [["definitions 1", "other 3"], ["definitions 2", "other 3"]]
    );
}

#[test]
fn what_expansion_does_not_settle_stays_undecided() {
    let marked = Marked::new(
        "struct Jar { int level, @csize; } jar;
        struct Lid { int @blevel, @dsize, @edepth; } lid; struct Cup { int depth; } cup;
        #define LEVEL(thing) (thing).level
        #define BOTH(field) jar.field = lid.field
        #ifdef SMALL
        #define VESSEL cup
        #else
        #define VESSEL lid
        #endif
        int p = LEVEL(jar); int q = LEVEL(jar); int r = LEVEL(jar); int s = LEVEL(jar); int t = LEVEL(lid);
        int g() { BOTH(size); return VESSEL.depth; }",
    );
    assert_eq!(marked.references('b'), ["definitions 2", "undecided 3"]);
    assert_eq!([&marked.references('c')[1], &marked.references('d')[1]], ["other 11", "other 11"]);
    assert_eq!(marked.references('e'), ["definitions 2", "undecided 11"]);
}

#[test]
fn a_pasted_use_is_listed_as_undecided() {
    let marked = Marked::new(
        "void @aonOpen();
        #define FIRE(event) on##event()
        void f() {
          FIRE(
            Open);
          FIRE(Close);
        }",
    );
    assert_eq!(marked.references('a'), ["declarations 1", "undecided 5"]);
}

#[test]
fn a_call_shows_its_expansion_and_the_names_that_it_makes() {
    let marked = Marked::new("#define PAIR(name) int name##_min, name##_max;\n$aPAIR(age)\nPAIR(size)");
    let expansion = marked.resolver.expansion(&marked.corpus.view, marked.uses[0].1).unwrap().unwrap();
    assert_eq!(
        (&*expansion.text, expansion.names),
        ("int age_min, age_max;", vec!["age_min".into(), "age_max".into()])
    );
}

#[test]
fn macros_in_a_declarations_head_lose_nothing() {
    check(
        "struct Base {};
        struct ALIGN(8) @apair { int @bleft; };
        class API @cBox final : Base {};
        enum side UNDERLYING(unsigned char) { @dLEFT };
        extern int @esqueeze OF((int level));
        int PUBLIC(@fscale)(int by) { return by; }
        struct Dial {
          Q_OBJECT
        signals:
          void @gmoved(int);
        public:
          void turn() { emit $gmoved(1); }
        };
        int load(int @hslot) try { return 1; } catch (...) { return $hslot; }
        int f(struct $apair *p, $cBox *) { return p->$bleft + $dLEFT + $esqueeze(1) + $fscale(2); }",
    );
}

#[test]
fn angle_brackets_reach_the_project_but_a_library_name_is_no_namesake() {
    check(
        "//- deps/lua/lua.h
        int @alua_run(void);
        //- deps/port/stdio.h
        #define snprintf port_snprintf
        struct port { int fd; };
        //- src/main.c
        #include <lua.h>
        #include <stdio.h>
        int f(struct pollfd *p) { return $alua_run() + $nsnprintf() + p->$nfd; }",
    );
}

#[test]
fn a_header_sees_what_its_includer_included_before_it() {
    check_with(
        Certainty::Likely,
        "//- text.h
        typedef char *@atext;
        //- other/text.h
        typedef int text;
        //- reply.h
        void reply($atext body);
        //- main.c
        #include \"text.h\"
        #include \"reply.h\"",
    );
}

#[test]
fn c_and_assembly_share_their_globals() {
    let marked = Marked::new(
        "//- link.h
        #define ENTRY(name) .globl name; name:
        .macro @mSPIN_WAIT
        .endm
        //- start.S
        #include \"link.h\"
        .globl halt
        @ahalt:
          call $btick
          $mSPIN_WAIT
        ENTRY(@cwipe)
          call $cwipe
        //- tick.c
        void halt(void);
        void @btick(void) { $ahalt(); }",
    );
    for (label, place) in &marked.uses {
        assert_eq!(marked.answer(*place).candidates[0].place(), marked.answers[label], "${label}");
    }
    assert_eq!(marked.references('a'), ["definitions 3", "declarations 1", "calls 2", "other 2"]);
    assert_eq!(marked.references('b'), ["definitions 2", "other 4"]);
}

#[test]
fn a_label_that_is_not_exported_defines_no_prototype() {
    let marked = Marked::new("//- a.h\nvoid @aloop(void);\n//- b.s\nloop:\n  jmp loop");
    assert_eq!(marked.references('a'), ["declarations 1"]);
}

#[test]
fn a_c_function_lists_its_uses_in_grammars_and_objective_c() {
    let marked =
        Marked::new("//- a.c\nint @atick(void);\n//- b.m\n\n[self add:tick()];\n//- c.y\n\n\nbeat: 'x' { tick(); };");
    assert_eq!(marked.references('a'), ["declarations 1", "undecided 2", "undecided 3"]);
}

#[test]
fn kconfig_options_and_device_tree_labels_are_linked() {
    let marked = Marked::new(
        "//- Kconfig
        config @aTURBO
          bool \"Turbo\"
          help
            TURBO is fast.
        config FAN
          depends on $aTURBO
        //- a.c
        #if defined($aCONFIG_TURBO) || defined($aCONFIG_TURBO_MODULE)
        #endif
        //- board.dts
        #include \"soc.dtsi\"
        &$buart0 { status = \"okay\"; };
        //- soc.dtsi
        / { @buart0: serial { }; };",
    );
    for (label, place) in &marked.uses {
        assert_eq!(marked.answer(*place).candidates[0].place(), marked.answers[label], "${label}");
    }
    assert_eq!(marked.references('a'), ["definitions 1", "other 6", "other 1", "other 1"]);
}

#[test]
fn records_that_loops_and_prefixes_make_are_traced() {
    let marked = Marked::new(
        "//- cpu/Registers.td
        foreach Index = 0-31 in def F#Index#@a_F : Register;
        multiclass Load { def \"int_cpu_\" # NAME # \"_mask\" : Intrinsic; }
        defm @bvload : Load;
        //- cpu/lower.cpp
        int all[] = {CPU::$aF10_F, Intrinsic::$bcpu_vload_mask};",
    );
    for (label, place) in &marked.uses {
        assert_eq!(marked.answer(*place).candidates[0].place(), marked.answers[label], "${label}");
    }
}
