//! Names in the languages that have packages or modules, and TableGen's fields.

use super::{Certainty, check, check_with};

#[test]
fn python_follows_imports_to_their_module() {
    check_with(
        Certainty::Likely,
        "
//- shop/__init__.py
from .cart import Cart
//- shop/cart.py
class @cCart:
    def @aadd(self): pass
def @ttotal(): pass
//- other/cart.py
class Cart:
    def add(self): pass
def total(): pass
//- main.py
from shop import Cart as Basket, cart
def run():
    basket = $cBasket()
    basket.$aadd()
    cart.$ttotal()",
    );
}

#[test]
fn a_python_method_sees_members_only_through_self() {
    check(
        "
//- a.py
def @fopen(): pass
class Base:
    def @bclose(self): pass
class File(Base):
    def open(self):
        self.@hhandle = $fopen()
        self.$bclose(self.$hhandle)",
    );
}

#[test]
fn a_name_from_outside_is_not_taken_for_its_namesake() {
    check(
        "
//- shop/__init__.py
x = 1
//- shop/json.py
def loads(): pass
//- shop/main.py
import json
from json import loads
json.$xloads($xloads)
//- a.go
package main
import \"errors\"
func New() { errors.$xNew() }",
    );
}

#[test]
fn go_sees_its_directory_and_its_imports() {
    check(
        "
//- store/item.go
package store
type Item struct{}
func @nNew() *Item { return nil }
//- store/weigh.go
package store
func (i *Item) @wWeigh() {}
//- other/item.go
package other
type Item struct{}
func New() *Item { return nil }
func (i *Item) Weigh() {}
//- app/help.go
package main
func @hhelp() {}
//- app/main.go
package main
import (\"example.org/p/other\"; \"example.org/p/store\")
func main() { item := store.$nNew(); item.$wWeigh(); $hhelp() }",
    );
}

#[test]
fn rust_finds_methods_in_impl_blocks() {
    check(
        "
//- src/cart.rs
pub struct @cCart { pub @flen: u32 }
impl Cart { pub fn @nnew() -> Self { todo() } pub fn @mlen(&self) {} }
//- src/shelf.rs
pub struct Shelf;
impl Shelf { pub fn new() -> Self { todo() } pub fn len(&self) {} }
//- src/lib.rs
mod cart; mod shelf; mod user;
pub use cart::Cart;
//- src/user.rs
use crate::{Cart, shelf::Shelf};
fn run() { let cart = $cCart::$nnew(); cart.$mlen(); cart.$flen; }",
    );
}

#[test]
fn typescript_follows_a_reexport() {
    check_with(
        Certainty::Likely,
        "
//- lib/cart.ts
export class @cCart { @aadd(): void {} }
//- lib/index.ts
export * from './cart'
//- old/cart.ts
export class Cart { add(): void {} }
//- view.tsx
import * as lib from './lib'
import { Cart } from './lib'
function view(cart: Cart) { cart.$aadd(); new lib.$cCart() }",
    );
}

#[test]
fn java_reads_a_type_with_the_imports_of_its_own_file() {
    check(
        "
//- store/Item.java
package org.store;
public class Item { public void @wweigh() {} public static void @sreset() {} }
//- tax/Item.java
package org.tax;
public class @iItem { public void weigh() {} }
//- shop/Cart.java
package org.shop;
import org.store.*;
class Cart { Item last() { return null; } void add() {} void @aadd(int count) {} }
//- shop/Main.kt
package org.shop
import org.tax.Item
import org.store.Item.reset
fun run(cart: Cart, item: $iItem) { cart.last().$wweigh(); cart.$aadd(1); $sreset() }",
    );
}

#[test]
fn a_kotlin_extension_is_a_member_of_its_receiver() {
    check(
        "
//- Cart.kt
package shop
class Cart(val @ssize: Int)
class Shelf
val Shelf.size: Int get() = 0
//- More.kt
package shop.more
import shop.Cart
fun Cart.@ttwice() = $ssize * 2
//- Main.kt
package shop
import shop.more.$ttwice
fun run(cart: Cart) = cart.$ttwice()",
    );
}

#[test]
fn a_module_leads_to_its_file() {
    check_with(Certainty::Likely, "//- cart.py\n@csize = 1\n//- main.py\nimport cart\nprint($ccart)");
}

#[test]
fn a_csharp_using_serves_only_its_file() {
    check(
        "
//- a.cs
using Tax;
namespace Store { class @iItem { public void @wWeigh() {} } }
namespace Tax { class Item { public void Weigh() {} } }
//- b.cs
using Store;
class Cart { $iItem Item { get; } void Add() { Item.$wWeigh(); } }",
    );
}

#[test]
fn ruby_methods_call_their_own_without_self() {
    check(
        "
//- base.rb
module Shop
  class Base
    def @wweigh(item, scale: 1); end
  end
end
//- cart.rb
module Shop
  class Cart < Base
    def add; $wweigh(1); end
  end
  class Other
    def weigh; end
  end
end",
    );
}

#[test]
fn modules_that_import_each_other_give_an_answer() {
    check(
        "
//- a.py
from b import *
from c import *
//- b.py
from a import *
from c import *
//- c.py
from a import *
from b import *
$xmissing",
    );
}

#[test]
fn a_tablegen_field_is_that_of_the_records_class() {
    check_with(
        Certainty::Likely,
        "
//- a.td
class Register { int Size; }
class Unit { int @uSize; }
class Instruction { int @iSize; Unit Where; }
class Add<Unit unit> : Instruction { let $iSize = unit.$uSize; int Twice = !add($iSize, Where.$uSize); }
multiclass Adds { def rr : Add<Alu>; }
let $iSize = 4 in defm ADD : Adds;",
    );
}

#[test]
fn java_overloads_what_it_inherits() {
    let classes = "
//- A.java
class Base<T> { void @aput(String text) {} void @bput(int one, int two) {} void take(T item) {} }
class Own extends Base<Own> { void put(int one) {} void @ttake(Own item) {}";
    check(&format!("{classes} void run() {{ $bput(1, 2); $ttake(this); }} }}"));
    check(&format!("{classes} void run(String text) {{ $aput(text); }} }}"));
}
