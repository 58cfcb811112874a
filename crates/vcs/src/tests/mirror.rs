use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;
use crate::Remote;

#[test]
fn a_mirror_follows_its_remote() {
    let origin = Checkout::new();
    let (remote, mirror) = (Remote::new(&origin.url()), origin.beside("mirrors/demo.git"));
    remote.mirror_into(&mirror.dir).unwrap();
    assert_eq!(mirror.open().head().unwrap(), None);

    let origin = three_commits(origin);
    origin.git(&["tag", "v1"]);
    remote.mirror_into(&mirror.dir).unwrap();
    assert_eq!(mirror.open().refs().unwrap(), origin.open().refs().unwrap());

    origin.git(&["commit", "--amend", "--message=rewritten"]);
    origin.git(&["tag", "--force", "v1"]);
    origin.git(&["branch", "--move", "trunk/next"]);
    remote.mirror_into(&mirror.dir).unwrap();
    assert_eq!(mirror.open().refs().unwrap(), origin.open().refs().unwrap());
    assert_eq!(mirror.open().head().unwrap(), Some(origin.head()));

    let other = Checkout::new();
    other.commit("unrelated");
    Remote::new(&other.url()).mirror_into(&mirror.dir).unwrap();
    assert!(mirror.open().resolve(origin.head().as_str()).is_err());
}

#[test]
fn a_url_is_never_an_option_or_a_command() {
    let scratch = tempfile::tempdir().unwrap();
    let (mark, dir) = (scratch.path().join("mark"), scratch.path().join("mirror.git"));
    for url in [format!("--upload-pack=touch {}", mark.display()), format!("ext::touch {}", mark.display())] {
        assert!(Remote::new(&url).mirror_into(&dir).is_err());
        assert!(!mark.exists() && !dir.exists());
    }
}

#[test]
fn a_password_reaches_the_remote_and_no_message() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let server = std::thread::spawn(move || {
        listener.incoming().find_map(|stream| {
            let mut stream = stream.unwrap();
            let headers: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let challenge = "WWW-Authenticate: Basic\r\nContent-Length: 0\r\nConnection: close";
            write!(stream, "HTTP/1.1 401 Unauthorized\r\n{challenge}\r\n\r\n").unwrap();
            headers.iter().find_map(|line| line.strip_prefix("Authorization: ").map(str::to_owned))
        })
    });
    let remote = Remote::new(&format!("http://reader:s3cret%2F@{address}/demo.git"));
    let error = remote.mirror_into(&tempfile::tempdir().unwrap().path().join("demo.git")).unwrap_err();
    assert!(error.to_string().contains("Authentication failed"), "{error}");
    assert_eq!(server.join().unwrap().unwrap(), "Basic cmVhZGVyOnMzY3JldC8=");
    assert!(!format!("{remote} {remote:?} {error}").contains("s3cret"));
}
