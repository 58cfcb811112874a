//! Text as programs print it, in the box, the palette, the API, MCP and the terminal.

use std::fs::File;

use serde_json::{Value, json};

use crate::harness::{Outcome, Sandbox, Server, assert_contains};

const HEADER: &str = "\
namespace shop {
struct Item {
  void discard();
};
struct Cart : Item {
  int add(int count);
  int add(const char *code, int count);
};
}
";

const SOURCE: &str = r#"#include "cart.h"
namespace shop {
static opt<bool> Rounding("round-totals", desc("Round to whole coins"));
void Item::discard() {}
int Cart::add(int count) {
  assert(count > 0 && "A cart takes at least one!");
  return count;
}
int Cart::add(const char *code, int count) {
  fatal("There is no price for this "
        "kind of item");
  printf("only %d left of %s in the store\n", count, code);
  return add(count);
}
}
"#;

const TRACE: &str = "\
#0  0x00007f10 in raise () from /lib/x86_64-linux-gnu/libc.so.6
#1  0x00007f20 in abort () from /lib/x86_64-linux-gnu/libc.so.6
#2  0x00005501 in shop::Cart::add (this=0x1, count=0) at /home/ci/shop/lib/cart.cpp:6
#3  0x00005502 in shop::Item::discard (this=0x1) at /home/ci/shop/lib/cart.cpp:13
";

fn shop() -> (Sandbox, Server, String) {
    let sandbox = Sandbox::with(&[
        ("shop/lib/cart.h", HEADER),
        ("shop/lib/cart.cpp", SOURCE),
        ("shop/test/cart.txt", "RUN: till -round-totals\nCHECK: TILL ERROR: There is no price for this kind of item\n"),
    ]);
    let commit = sandbox.commit("shop", "Open the shop");
    let server = sandbox.serve(&["shop"]);
    (sandbox, server, commit)
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn places(answer: &Value) -> Vec<String> {
    let place = |place: &Value| format!("{}:{}", place["path"].as_str().unwrap(), place["line"]);
    answer["places"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn every_adapter_finds_the_same_first_place() {
    let (sandbox, server, _) = shop();
    for (text, line) in [
        ("lib/cart.cpp:7:3", 7),
        ("/home/ci/shop/lib/cart.cpp:7", 7),
        (r"C:\work\shop\lib\cart.cpp(7,3): error C2065: 'count': undeclared identifier", 7),
        ("../lib/cart.cpp:7:3: warning: unused variable 'x' [-Wunused-variable]", 7),
        ("https://code.example.org/team/shop/blob/main/lib/cart.cpp#L7-L8", 7),
        ("_ZN4shop4Cart3addEPKci", 9),
        ("?add@Cart@shop@@QEAAHH@Z", 5),
        ("shop::Cart::add(char const*, int)", 9),
        ("Cart::discard", 4),
        ("TILL ERROR: There is no price for this kind of item", 10),
        ("only 3 left of B12 in the store", 12),
        (
            "till: /b/lib/cart.cpp:40: int shop::Cart::add(int): Assertion `count > 0 && \"A cart takes at least one!\"' failed.",
            6,
        ),
        ("-round-totals", 3),
    ] {
        let (place, asked) = (format!("/shop/lib/cart.cpp:{line}"), encoded(text));
        assert_eq!(places(&server.json(&format!("/api/v2/locate?text={asked}"))).first(), Some(&place), "{text}");
        assert!(
            server.call_tool("locate", json!({ "text": text })).lines().nth(1).unwrap().starts_with(&place),
            "{text}"
        );
        for source in [&[][..], &["--server", &server.url]] {
            let printed = sandbox.run(&[&["locate"], source, &["--", text]].concat()).success();
            assert!(printed.starts_with(&place), "{text}: {printed}");
        }
        let link = format!("/xref/shop/lib/cart.cpp#{line}");
        assert_contains(server.json(&format!("/api/v2/palette?q={asked}"))["items"][0]["url"].as_str().unwrap(), &link);
        let reply = server.get(&format!("/search?query={asked}"));
        match (reply.status, reply.header("location")) {
            (302, page) if page.starts_with("/locate") => assert_contains(&server.page(page), &link),
            (302, place) => assert_contains(place, &link),
            _ => assert_contains(
                reply.text().split_once(r#"class="offer""#).expect(text).1.split("</li>").next().unwrap(),
                &link,
            ),
        }
    }
    assert_eq!(sandbox.run(&["locate", "absent.c:3"]).code, Some(1));
}

#[test]
fn a_sure_place_or_a_commit_opens_at_once_but_code_is_searched_for() {
    let (_sandbox, server, commit) = shop();
    let target = |text: &str| server.get(&format!("/search?query={}", encoded(text))).header("location").to_owned();
    assert_eq!(target("cart.cpp:5-8"), "/xref/shop/lib/cart.cpp#5-8");
    assert_eq!(target(&commit[..9]), format!("/commit/shop/?r={commit}"));
    assert_eq!(target("int count"), "");
    assert_contains(&server.page("/search?query=cart.cpp:5&xrd=1"), r#"class="offer""#);
    let overloads = server.json("/api/v2/palette?q=Cart::add");
    assert_eq!(
        [0, 1].map(|index| overloads["items"][index]["url"].clone()),
        ["/xref/shop/lib/cart.cpp#5", "/xref/shop/lib/cart.cpp#9"]
    );
}

#[test]
fn a_trace_has_a_place_for_each_frame_and_names_overrule_lines() {
    let (sandbox, server, _) = shop();
    let expected = ["/shop/lib/cart.cpp:6", "/shop/lib/cart.cpp:4"];
    for body in [
        TRACE.to_owned(),
        TRACE.replace('\n', "\r\n"),
        json!({ "text": TRACE }).to_string(),
        format!("text={}", encoded(TRACE)),
    ] {
        assert_eq!(
            places(&serde_json::from_slice(&server.send("POST", "/api/v2/locate", &[], &body).bytes).unwrap()),
            expected
        );
    }
    sandbox.write("trace.txt", TRACE);
    let piped =
        Outcome::of(sandbox.command(&["locate"]).stdin(File::open(sandbox.path("trace.txt")).unwrap())).success();
    assert_eq!(piped.lines().map(|row| &row[..20]).collect::<Vec<_>>(), expected);

    let posted = server.send("POST", "/locate", &[], &format!("text={}", encoded(TRACE)));
    let page = server.page(posted.header("location"));
    for part in
        ["2 of 4 frames", "2 frames outside the indexed source", "Line 13 is not in discard here", "at least one!"]
    {
        assert_contains(&page, part);
    }
}

#[test]
fn a_paste_is_text_and_has_a_limit() {
    let (_sandbox, server, _) = shop();
    let page =
        server.page(&format!("/locate?text={}", encoded(&format!("{TRACE}#4 0x1 in </textarea><b> () at x.c:1"))));
    assert!(!page.contains("</textarea><b>"));
    let reply = server.send("POST", "/api/v2/locate", &[], &"a ".repeat(200_000));
    assert_eq!(reply.status, 400);
    assert_contains(&reply.text(), "A paste has at most");
}
