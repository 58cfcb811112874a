use super::*;

fn parse(text: &str) -> anyhow::Result<Config> {
    Config::parse("/etc/r.toml".into(), text.to_owned())
}

#[track_caller]
fn check_mistake(text: &str, line: usize, expected: &str) {
    let message = parse(text).err().expect("a mistake").to_string();
    assert!(message.starts_with(&format!("/etc/r.toml, line {line}: ")) && message.contains(expected), "{message}");
    assert!(!message.contains("hunter2"), "{message}");
}

#[test]
fn the_template_is_valid_as_written_and_with_every_setting_on() {
    assert_eq!(parse(TEMPLATE).unwrap().data(), Some("/etc/refscope-data".into()));
    let lines =
        TEMPLATE.lines().map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
    let config = parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
    let sources = config.sources(&config.options(), &config.updates(), "data".as_ref()).unwrap();
    assert_eq!(sources[0].options.exclude, ["*.min.js", "third_party/"]);
}

#[test]
fn an_unknown_key_gets_the_nearest_valid_one() {
    check_mistake("\n[[project]]\nname = 'a'\nalow = []", 4, "unknown key `alow`; the nearest valid one is `allow`");
    check_mistake("[[projects]]\nname = 'a'", 1, "nearest valid one is `project`");
    check_mistake("[auth.proxy]\nUser-Header = 'a'", 2, "nearest valid one is `user_header`");
    check_mistake("[auth]\nlisten = '8080'", 2, "move it above the first line in brackets");
}

#[test]
fn a_wrong_value_says_what_is_wanted() {
    check_mistake("[project]\nname = 'a'", 1, "[[project]]");
    check_mistake("exclude = '*.o'", 1, "must be a list");
    check_mistake("listen = 8080", 1, "text in quotes");
    check_mistake(r#"data = "C:\Users\ann""#, 1, "single quotes");
    check_mistake(r#"data = "C:\src""#, 1, "single quotes");
    check_mistake("max_file_size = '9GB'", 1, "the most that can be indexed");
    check_mistake("[limits]\nsearch_time = '10'", 2, "not a length of time");
    check_mistake("[auth]\nadmins = ['ann']", 2, "\"user:NAME\"");
    check_mistake("[auth.proxy]\nuser_header = 'U'", 1, "needs the key `trusted`");
    check_mistake("[auth.proxy]\nuser_header = 'U'\ntrusted = [\n'::1',\n'10/8']", 5, "`10/8` is not an address");
    check_mistake("[[group]]\nname = 'g'\npattern = 'a)|(b'", 3, "not a valid regular expression");
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    check_mistake("[[project]]\nname = 'a'\npath = 'a'\nallow = []", 4, "needs a sign-in");
    check_mistake("[[project]]\nname = 'a'\npath = 'a'\n[[project]]\nname = 'a'", 5, "two projects");
    check_mistake("[[project]]\nname = 'a'", 2, "either `path` or `git`");
    check_mistake("[[project]]\nname = 'a/b'", 2, "cannot name a project");
    check_mistake("[auth]\nanonymous = true\nallow = ['user:a']", 3, "keeps nobody out");
}

#[test]
fn a_secret_in_the_file_is_refused_and_not_repeated() {
    let oidc = "[auth.oidc]\nissuer = 'i'\nclient_id = 'c'\n";
    check_mistake(&format!("{oidc}client_secret = 'hunter2'"), 4, "{ env = \"NAME\" }");
    check_mistake(&format!("{oidc}client_secret = hunter2"), 4, "");
    check_mistake(&format!("{oidc}secret = 'hunter2'"), 4, "unknown key");
    check_mistake("public_url = 'https://a:hunter2@example.org'", 1, "no login");
}

#[test]
fn files_are_read_as_windows_editors_save_them() {
    let directory = tempfile::tempdir().unwrap();
    let text = "\u{feff}[auth.oidc]\r\nissuer = 'i'\r\nclient_id = 'c'\r\nclient_secret = { file = 'secret' }\r\n";
    for encode in [
        |text: &str| text.bytes().collect(),
        |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    ] {
        std::fs::write(directory.path().join("r.toml"), encode(text)).unwrap();
        std::fs::write(directory.path().join("secret"), encode("\u{feff}hunter2\r\n")).unwrap();
        let config = Config::load(&directory.path().join("r.toml")).unwrap();
        let oidc = config.file.auth.as_ref().and_then(|auth| auth.oidc.as_ref()).unwrap();
        assert_eq!(config.secret(oidc.client_secret.as_ref().unwrap()).unwrap(), "hunter2");
    }
}

#[test]
fn a_forge_that_cannot_work_is_refused_at_its_line() {
    let forge = |kind: &str, url: &str, more: &str| {
        format!("[[forge]]\nkind = '{kind}'\nurl = '{url}'\ntoken = {{ env = 'T' }}\norganizations = ['acme']\n{more}")
    };
    let url = "https://git.example";
    assert!(parse(&forge("GitHub", url, "")).is_ok());
    check_mistake(&forge("bitbucket", url, ""), 2, "write github, gitlab");
    check_mistake(&forge("gitea", "https://a:hunter2@git.example", ""), 3, "no login");
    check_mistake(&forge("github", "https://git.example/acme", ""), 3, "goes in `organisations`");
    check_mistake(&forge("gitea", url, "").replace("'acme'", ""), 5, "name each organisation");
    check_mistake(&forge("gitea", url, "trust_for = '5m'"), 6, "longer than `update_every`");
    check_mistake(&forge("gitea", url, "allow = []"), 6, "needs a sign-in");
    check_mistake(&forge("gitea", url, "prefix = 'a/'"), 6, "cannot name a project");
    check_mistake(&forge("gitea", url, "").repeat(2), 7, "give one another `name`");
}
