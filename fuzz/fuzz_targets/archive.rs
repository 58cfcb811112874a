//! Any bytes, as each kind of archive, give members that lie inside it and keep to the limits.

#![no_main]

// The reader is private to its crate, so it is compiled in here.
#[expect(dead_code)]
#[path = "../../crates/indexer/src/archives/unpack.rs"]
mod unpack;

use std::ops::ControlFlow;

use bytesize::ByteSize;
use unpack::{Limits, Member, unpack};

const MEMBERS: &str = "!/";
const NAMES: [&str; 4] = ["a.zip", "a.tar", "a.tgz", "a.c.gz"];
const LIMITS: Limits = Limits { members: 20, unpacked: ByteSize::kib(256), member: ByteSize::kib(64), nesting: 3 };

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let (name, mut files) = (NAMES[usize::from(choice) % NAMES.len()], 0);
    unpack((name, bytes), LIMITS, &|_| true, &mut |path, member| {
        assert!(path.starts_with(name) && !path.contains('\0'));
        assert!(path.split('/').all(|part| !matches!(part, "" | "." | "..")));
        if let Member::File(content) = member {
            files += 1;
            assert!(files <= LIMITS.members && content.len() as u64 <= LIMITS.member.as_u64());
        }
        ControlFlow::Continue(())
    });
});
