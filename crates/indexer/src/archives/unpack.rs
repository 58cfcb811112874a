//! Unpacks an archive in memory, one member at a time and within limits. Nothing is written anywhere.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow;

use bytesize::ByteSize;
use flate2::read::{DeflateDecoder, MultiGzDecoder};
use rawzip::{CompressionMethod, ZipArchive};

use super::MEMBERS;

const LONGEST_NAME_BYTES: usize = 4096;

/// They hold for an archive together with the archives in it.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) members: usize,
    pub(super) unpacked: ByteSize,
    /// Of one member.
    pub(super) member: ByteSize,
    /// How many archives a member may lie in.
    pub(super) nesting: usize,
}

impl Limits {
    pub(super) const USUAL: Self =
        Self { members: 20_000, unpacked: ByteSize::mib(256), member: ByteSize::mib(16), nesting: 3 };
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Zip,
    Tar,
    GzippedTar,
    Gzip,
}

impl Format {
    /// Only the name decides, since an office document or an image may be packed in the same way.
    pub(super) fn of(path: &str) -> Option<Self> {
        let (stem, extension) = path.rsplit_once('.')?;
        let is = |extensions: &[&str]| extensions.iter().any(|own| own.eq_ignore_ascii_case(extension));
        match () {
            _ if is(&["zip", "jar", "war", "ear"]) => Some(Self::Zip),
            _ if is(&["tar"]) => Some(Self::Tar),
            _ if is(&["tgz"]) || (is(&["gz"]) && Self::of(stem) == Some(Self::Tar)) => Some(Self::GzippedTar),
            _ => is(&["gz"]).then_some(Self::Gzip),
        }
    }
}

/// What stands at a path in an archive.
#[derive(Debug, PartialEq)]
pub(super) enum Member {
    File(Vec<u8>),
    Link(String),
    /// With its size as far as that is known, and the reason.
    Skipped(u64, String),
    /// Why the archive at this path lacks a member.
    Fault(String),
    /// Why the archive at this path gives no more members.
    Rest(String),
}

/// Calls `found` with each path and its member, until that breaks. An archive comes after its own members.
pub(super) fn unpack(
    (path, bytes): (&str, &[u8]),
    limits: Limits,
    is_wanted: &dyn Fn(&str) -> bool,
    found: &mut dyn FnMut(String, Member) -> ControlFlow<()>,
) {
    let bytes_left = Cell::new(limits.unpacked.as_u64());
    let mut unpacker = Unpacker { limits, is_wanted, found, members: 0, bytes_left: &bytes_left, is_over: false };
    unpacker.archive(path, bytes, 1);
}

struct Unpacker<'a> {
    limits: Limits,
    is_wanted: &'a dyn Fn(&str) -> bool,
    found: &'a mut dyn FnMut(String, Member) -> ControlFlow<()>,
    members: usize,
    bytes_left: &'a Cell<u64>,
    /// Whether nobody takes any more members.
    is_over: bool,
}

/// Counts what a decompressor gives, whether that is kept or passed over.
struct Metered<'a, R>(R, &'a Cell<u64>, ByteSize);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(inner, bytes_left, limit) = self;
        let count = inner.read(buffer)?;
        let left = bytes_left.take().checked_sub(count as u64);
        bytes_left.set(left.ok_or_else(|| io::Error::other(format!("it unpacks to more than the limit of {limit}")))?);
        Ok(count)
    }
}

impl<'a> Unpacker<'a> {
    fn give(&mut self, path: String, member: Member) {
        self.is_over = self.is_over || (self.found)(path, member).is_break();
    }

    fn metered<R>(&self, reader: R) -> Metered<'a, R> {
        Metered(reader, self.bytes_left, self.limits.unpacked)
    }

    fn archive(&mut self, path: &str, bytes: &[u8], depth: usize) {
        let Some(format) = Format::of(path).filter(|_| (self.is_wanted)(&format!("{path}{MEMBERS}"))) else { return };
        let members = self.members;
        let outcome = match format {
            _ if depth > self.limits.nesting => {
                Err(io::Error::other(format!("archives are nested more than {} deep", self.limits.nesting)))
            }
            Format::Zip => self.zip(path, bytes, depth),
            Format::Tar => self.tar(path, self.metered(bytes), depth),
            Format::GzippedTar => self.tar(path, self.metered(MultiGzDecoder::new(bytes)), depth),
            Format::Gzip => {
                let name = path[..path.len() - ".gz".len()].rsplit('/').next().unwrap_or_default();
                self.count()
                    .and_then(|()| self.file(path, name.as_bytes(), 0, self.metered(MultiGzDecoder::new(bytes)), depth))
            }
        };
        if let Err(cause) = outcome {
            let lost = if self.members > members + 1 { "the rest of its members are" } else { "its members are" };
            self.give(path.to_owned(), Member::Rest(format!("{lost} not indexed: {cause}")));
        }
    }

    fn count(&mut self) -> io::Result<()> {
        if self.is_over || self.members == self.limits.members {
            return Err(io::Error::other(format!("it has more than the limit of {} members", self.limits.members)));
        }
        self.members += 1;
        Ok(())
    }

    fn zip(&mut self, path: &str, bytes: &[u8], depth: usize) -> io::Result<()> {
        let archive = ZipArchive::from_slice(bytes).map_err(io::Error::other)?;
        for header in archive.entries() {
            let header = header.map_err(io::Error::other)?;
            if header.is_dir() {
                continue;
            }
            self.count()?;
            let (name, size) = (header.file_path(), header.uncompressed_size_hint());
            // Old Windows programs part directories with backslashes.
            let name = Vec::from_iter(name.as_ref().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }));
            let entry = archive.get_entry(header.wayfinder()).map_err(io::Error::other)?;
            let content: Box<dyn Read> = match header.compression_method() {
                _ if header.flags().is_encrypted() => {
                    self.other(path, &name, Member::Skipped(size, "it is encrypted".into()));
                    continue;
                }
                CompressionMethod::STORE => Box::new(entry.data()),
                CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
                method => {
                    self.other(path, &name, Member::Skipped(size, format!("its compression, {method}, is not read")));
                    continue;
                }
            };
            let content = self.metered(entry.verifying_reader(content));
            if header.mode().is_symlink() {
                let target = io::read_to_string(content.take(LONGEST_NAME_BYTES as u64))?;
                self.other(path, &name, Member::Link(target));
            } else {
                self.file(path, &name, size, content, depth)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, path: &str, content: impl Read, depth: usize) -> io::Result<()> {
        // The library holds a long name whole, however long its header says that it is.
        let head_left = Cell::new(0);
        let mut archive = tar::Archive::new(Metered(content, &head_left, self.limits.member));
        let mut entries = archive.entries()?;
        loop {
            head_left.set(self.limits.member.as_u64());
            let Some(mut entry) = entries.next().transpose()? else { return Ok(()) };
            head_left.set(u64::MAX);
            let (kind, name, size) = (entry.header().entry_type(), entry.path_bytes().into_owned(), entry.size());
            if kind.is_file() || kind.is_contiguous() {
                self.count()?;
                self.file(path, &name, size, &mut entry, depth)?;
            } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
                self.count()?;
                let target = entry.link_name_bytes().unwrap_or_default();
                let target = String::from_utf8_lossy(&target[..target.len().min(LONGEST_NAME_BYTES)]);
                let member = match () {
                    _ if kind.is_symlink() => Member::Link(target.into()),
                    _ if kind.is_hard_link() => Member::Skipped(0, format!("it is a hard link to {target}")),
                    _ => Member::Skipped(size, "it is not a regular file".into()),
                };
                self.other(path, &name, member);
            }
            // The holes of a sparse file are made up as it is read, so that is passed over with the next header.
            if !kind.is_gnu_sparse() {
                io::copy(&mut entry, &mut io::sink())?;
            }
        }
    }

    /// The path in the project, if the member is to have one.
    fn path_of(&mut self, archive: &str, name: &[u8]) -> Option<String> {
        let written = String::from_utf8_lossy(&name[..name.len().min(LONGEST_NAME_BYTES)]);
        let names = Vec::from_iter(written.split('/').filter(|name| !matches!(*name, "" | ".")));
        if names.is_empty() || names.contains(&"..") || name.len() > LONGEST_NAME_BYTES || written.contains('\0') {
            let start = written[..written.floor_char_boundary(100)].replace(char::is_control, "?");
            self.give(archive.to_owned(), Member::Fault(format!("`{start}` is left out: its name cannot be a path")));
            return None;
        }
        Some(format!("{archive}{MEMBERS}{}", names.join("/"))).filter(|path| (self.is_wanted)(path))
    }

    fn other(&mut self, archive: &str, name: &[u8], member: Member) {
        if let Some(path) = self.path_of(archive, name) {
            self.give(path, member);
        }
    }

    /// `size` is only what the archive claims.
    fn file(&mut self, archive: &str, name: &[u8], size: u64, content: impl Read, depth: usize) -> io::Result<()> {
        let (Some(path), most) = (self.path_of(archive, name), self.limits.member) else { return Ok(()) };
        let mut bytes = Vec::new();
        if size <= most.as_u64() {
            content.take(most.as_u64() + 1).read_to_end(&mut bytes)?;
        }
        if size.max(bytes.len() as u64) > most.as_u64() {
            self.give(path, Member::Skipped(size, format!("it is larger than the limit of {most} for a member")));
        } else if (bytes.len() as u64) < size {
            return Err(io::Error::other("it is cut short"));
        } else {
            self.archive(&path, &bytes, depth + 1);
            self.give(path, Member::File(bytes));
        }
        Ok(())
    }
}
