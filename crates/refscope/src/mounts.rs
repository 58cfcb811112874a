//! Warns of a data directory on a network file system.

use std::path::Path;

/// As Linux names them.
const NETWORK_KINDS: [&str; 8] = ["nfs", "nfs4", "cifs", "smb3", "ceph", "lustre", "fuse.sshfs", "fuse.glusterfs"];

/// SQLite's log is shared through memory, and writers take turns by locks. A network carries neither reliably.
pub(crate) fn warn_of_network(data: &Path) {
    let mounts = std::fs::read("/proc/self/mounts").unwrap_or_default();
    if let Some(kind) = network_kind(&String::from_utf8_lossy(&mounts), data) {
        tracing::warn!(
            "the data directory {} is on a network file system ({kind}), where its database can be damaged; \
             put it on a local disk with --data",
            data.display()
        );
    }
}

/// `directory` is canonical. A mount hides the earlier ones at and below its place.
fn network_kind<'a>(mounts: &'a str, directory: &Path) -> Option<&'a str> {
    let kind = mounts.lines().rev().find_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let escapes = [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", r"\")];
        let place = escapes.iter().fold(fields.next()?.to_owned(), |place, (code, letter)| place.replace(code, letter));
        fields.next().filter(|_| directory.starts_with(place))
    });
    kind.filter(|kind| NETWORK_KINDS.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mount_that_holds_the_directory_decides() {
        let mounts = "/dev/sda1 / ext4 rw 0 0\n\
            auto /srv/team\\040share autofs rw 0 0\n\
            filer:/export /srv/team\\040share nfs4 rw 0 0\n\
            /dev/sdb1 /srv/team\\040share/local xfs rw 0 0\n";
        for (directory, kind) in [
            ("/srv/team share/data", Some("nfs4")),
            ("/srv/team share", Some("nfs4")),
            ("/srv/team share/local/data", None),
            ("/srv/team shared", None),
        ] {
            assert_eq!(network_kind(mounts, Path::new(directory)), kind, "{directory}");
        }
    }
}
