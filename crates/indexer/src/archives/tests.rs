use std::io::Write;

use bytesize::ByteSize;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

const SMALL: Limits = Limits { members: 4, unpacked: ByteSize::kib(64), member: ByteSize::kib(16), nesting: 2 };

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tarred(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        // The library's own setter refuses the names that are to be tried.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    builder.into_inner().unwrap()
}

fn unpacked(path: &str, bytes: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    unpack::unpack((path, bytes), SMALL, &|path| !path.ends_with(".key"), &mut |path, member| {
        lines.push(match member {
            Member::File(_) | Member::Link(_) => path,
            Member::Skipped(_, reason) | Member::Fault(reason) | Member::Rest(reason) => format!("{path}: {reason}"),
        });
        ControlFlow::Continue(())
    });
    lines
}

#[test]
fn a_name_stays_below_its_archive() {
    let archive = tarred(&[("./a/b.c", b"1"), ("/etc/c", b"2"), ("a/../../d", b"3"), ("my.key", b"4")]);
    let fault = "k.TGZ: `a/../../d` is left out: its name cannot be a path";
    assert_eq!(unpacked("k.TGZ", &gzipped(&archive)), ["k.TGZ!/a/b.c", "k.TGZ!/etc/c", fault]);
}

#[test]
fn each_limit_is_named() {
    let many = tarred(&["a", "b", "c", "d", "e"].map(|name| (name, &b""[..])));
    assert_eq!(
        unpacked("k.tar", &many)[4],
        "k.tar: the rest of its members are not indexed: it has more than the limit of 4 members"
    );

    let large = tarred(&[("a", &[0; 20 << 10]), ("b", b"1"), ("c", &[0; 50 << 10]), ("d", b"2")]);
    let found = unpacked("k.tar.gz", &gzipped(&large));
    assert_eq!(found[..2], ["k.tar.gz!/a: it is larger than the limit of 16.0 KiB for a member", "k.tar.gz!/b"]);
    assert_eq!(
        found[3..],
        ["k.tar.gz: the rest of its members are not indexed: it unpacks to more than the limit of 64.0 KiB"]
    );
    assert_eq!(
        unpacked("a.gz", &gzipped(&[0; 1 << 20])),
        ["a.gz!/a: it is larger than the limit of 16.0 KiB for a member"]
    );

    let deep = unpacked("a.gz.gz.gz", &gzipped(&gzipped(&gzipped(b"1"))));
    assert_eq!(deep[0], "a.gz.gz.gz!/a.gz.gz!/a.gz: its members are not indexed: archives are nested more than 2 deep");
}

#[test]
fn a_damaged_archive_gives_what_it_can_and_says_so() {
    let archive = tarred(&[("a", b"1"), ("b", b"2"), ("c", &[1; 2000])]);
    let found = unpacked("k.tar", &archive[..3000]);
    assert_eq!(found[..2], ["k.tar!/a", "k.tar!/b"]);
    assert!(found[2].starts_with("k.tar: the rest of its members are not indexed") && found.len() == 3, "{found:?}");
    for path in ["k.zip", "k.gz", "k.tgz"] {
        assert!(unpacked(path, b"no archive at all")[0].starts_with(&format!("{path}: its members are not indexed")));
    }
}
