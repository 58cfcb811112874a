//! `sqlx::migrate!` embeds the migrations, but does not tell cargo to watch them.

fn main() {
    println!("cargo:rerun-if-changed=migrations");
}
