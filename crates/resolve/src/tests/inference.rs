//! Types that pass through containers, closures, patterns and overloads, in the languages that have a grammar.

use super::{check, check_with};
use crate::Certainty;

#[test]
fn java_follows_elements_lambdas_and_arguments() {
    check(
        "
//- Jar.java
import java.util.*;
class Lid { void @sshut() {} }
class Cap { void shut() {} }
class Jar {
    Jar() {}
    @cJar(Lid lid) {}
    Jar(String label) {}
    void @aput(long count) {}
    void @bput(String label) {}
    void @vput(Lid first, Lid... more) {}
    void run(List<Lid> lids, Map<String, Lid> byName, Lid[] row) {
        lids.get(0).$sshut();
        for (var entry : byName.entrySet()) entry.getValue().$sshut();
        lids.forEach(lid -> lid.$sshut());
        row[1].$sshut();
        new $cJar(row[0]);
        $aput(1); $bput(\"x\" + 1); $vput(row[0], row[1], row[2]);
    }
}",
    );
}

#[test]
fn csharp_joins_parts_and_finds_extensions_and_attributes() {
    check(
        "
//- A.cs
enum @tShade { @dDark }
class @aSerialAttribute {}
static class Texts { public static int @eTwice(this string text) => 2; }
partial class Lamp { Shade @pShade { get; set; } public int @wWatts; }
//- B.cs
[$aSerial]
partial class Lamp {
    void Run() {
        $pShade = $tShade.$dDark;
        var other = new Lamp { $wWatts = \"x\".$eTwice() };
    }
}",
    );
}

#[test]
fn go_follows_ranges_results_literals_and_embedded_fields() {
    check(
        "
//- go.mod
module example.org/boat
//- a.go
package boat
type @mMode int
type Hull struct { Mode $mMode; @ddepth int }
type Boat struct { *Hull }
type Fleet []*Boat
func launch() (*Boat, error) { return nil, nil }
func run(fleet Fleet) {
    first, _ := launch()
    for _, boat := range fleet { boat.$ddepth = first.$ddepth }
    _ = []Hull{{$ddepth: 1}}
}",
    );
}

#[test]
fn typescript_gives_literals_and_callbacks_their_expected_types() {
    check(
        "
//- a.ts
interface Dial { @tturn(): void; @llevel: number }
class Knob { turn() {} }
class Panel { constructor(private @ddial: Dial) {} run() { this.$ddial.$tturn(); } }
function each(visit: (dial: Dial) => void, spare?: Partial<Dial>) {}
each((dial) => dial.$tturn(), { $llevel: 1 });
async function load(all: Promise<Dial[]>) { const [{ $llevel: first }] = await all; }",
    );
}

#[test]
fn typescript_follows_the_paths_of_its_configuration() {
    check_with(
        Certainty::Likely,
        "
//- tsconfig.json
{ /* for the editor */ \"compilerOptions\": { \"paths\": { \"#parts/*\": [\"lib/kit/*\"], } } }
//- lib/kit/dial.ts
export function @tturn() {}
//- other/dial.ts
export function turn() {}
//- app/a.ts
import { turn } from '#parts/dial';
$tturn();",
    );
}

#[test]
fn python_reads_quoted_annotations_and_tests_of_type() {
    check(
        "
//- a.py
import typing as t
class Node: pass
class Leaf(Node):
    def @wweigh(self): pass
class Stone:
    def weigh(self): pass
class @tTree:
    def top(self) -> \"Leaf\": pass
def run(trees: t.Dict[str, t.Optional[\"$tTree\"]], node: Node):
    for name, tree in trees.items():
        tree.top().$wweigh()
    if isinstance(node, Leaf):
        node.$wweigh()",
    );
}

#[test]
fn rust_follows_uses_patterns_and_the_arguments_of_macros() {
    check(
        "
//- src/lib.rs
only_on_unix! { pub mod tide; }
mod port;
//- src/tide.rs
pub struct Wave { pub @hheight: u32 }
pub struct Wall { pub height: u32 }
pub enum Sea { @rRough(Box<Wave>), Calm { last: Option<Wave> } }
//- src/port.rs
use super::tide::{self, Sea::*};
fn run(seas: Vec<tide::Sea>) {
    for sea in seas.iter() {
        match sea {
            $rRough(wave) => assert_eq!(wave.$hheight, 1),
            Calm { last } => { last.as_ref().map(|wave| wave.$hheight); }
        }
    }
}",
    );
}

#[test]
fn a_librarys_method_is_not_the_projects_namesake() {
    check(
        "
//- src/lib.rs
pub type Outcome<T> = Result<T, ()>;
pub struct Params;
impl Params { pub fn @iiter(&self) {} }
trait Twice { fn twice(&self); }
impl Twice for Vec<u8> { fn @ttwice(&self) {} }
fn parse() -> Outcome<Params> { Ok(Params) }
fn run(bytes: Vec<u8>) { bytes.$xiter(); bytes.$ttwice(); parse()?.$iiter(); }",
    );
}
