//! The volumes and environment variables of OpenGrok's container image.

use std::ffi::OsString;
use std::path::Path;

use anyhow::anyhow;

use super::{Translation, translate};

const DEFAULT_SYNC_MINUTES: u32 = 10;

const WITHOUT_MEANING: &[(&str, &str)] = &[
    ("AVOID_PROJECTS", "each directory of the source root is a project, and its addresses stay the same"),
    ("INDEXER_JAVA_OPTS", "there is no Java"),
    ("REST_PORT", "start a run with SIGHUP or a webhook"),
    ("REST_TOKEN", "start a run with SIGHUP or a webhook"),
    ("WORKERS", "indexing uses the cores that the container is given"),
    ("API_TIMEOUT", "the indexer and the server are one process"),
    ("READONLY_CONFIG_FILE", "settings live in refscope.toml, which `refscope init` writes"),
    ("CHECK_INDEX", "an index of another version is always rebuilt"),
];

/// The arguments of `refscope serve` in a container whose file system starts at `root`.
///
/// It gives only what neither the configuration file nor a variable of Refscope's own has set, and `INDEXER_OPT` has the
/// last word.
pub(crate) fn serve_arguments(root: &Path, variable: impl Fn(&str) -> Option<String>) -> anyhow::Result<Translation> {
    let options = variable("INDEXER_OPT").unwrap_or_default();
    // OpenGrok splits it at blanks and knows no quotes.
    let mut translation = translate(options.split_whitespace().map(OsString::from))?;
    let given = std::mem::take(&mut translation.arguments);
    let indexes = !given.iter().any(|argument| argument == "--read-only");
    let first = |paths: [&str; 2], is_usable: fn(&Path) -> bool| {
        paths.map(|path| root.join(path)).into_iter().find(|path| is_usable(path))
    };
    let config = first(["etc/refscope/refscope.toml", "opengrok/etc/refscope.toml"], Path::is_file);
    let config = variable("REFSCOPE_CONFIG").map(Into::into).or(config);
    let file = config.as_deref().map(crate::config::Config::load).transpose()?.unwrap_or_default();
    config.into_iter().for_each(|path| translation.add("--config", path));
    if variable("REFSCOPE_LISTEN").is_none() && file.file.listen.is_none() {
        translation.add("--listen", "0.0.0.0:8080");
    }
    if variable("REFSCOPE_DATA").is_none() && file.data().is_none() {
        translation.add("--data", first(["opengrok/data", "data"], Path::is_dir).unwrap_or_else(|| root.join("data")));
    }
    if let Some(path) = variable("URL_ROOT") {
        translation.add("--base-path", path);
    }
    if let Some(source) = first(["opengrok/src", "src"], Path::is_dir).filter(|_| indexes && !file.names_sources()) {
        if source.ends_with("opengrok/src") && variable("NOMIRROR").is_none() {
            let warning = "Refscope does not pull into /opengrok/src; update it from outside, or list its repositories \
                           with `git = URL` in refscope.toml. Set NOMIRROR to say that this is known";
            translation.warnings.push(warning.to_owned());
        }
        translation.add("--source", source);
    }
    let minutes = variable("SYNC_PERIOD_MINUTES").map(|minutes| minutes.trim().parse::<u32>()).transpose();
    let minutes = minutes.map_err(|_| anyhow!("SYNC_PERIOD_MINUTES must be a whole number of minutes, or 0"))?;
    let default = (!file.names_sources() && file.file.update_every.is_none()).then_some(DEFAULT_SYNC_MINUTES);
    if let Some(minutes @ 1..) = minutes.or(default).filter(|_| indexes) {
        translation.add("--update-every", format!("{minutes}m"));
    }
    for (name, why) in WITHOUT_MEANING.iter().filter(|unused| variable(unused.0).is_some()) {
        translation.ignore(name, why);
    }
    translation.arguments.extend(given);
    Ok(translation)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(files: &[(&str, &str)], variables: &[(&str, &str)]) -> (String, String) {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), text).unwrap();
        }
        let variable = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned());
        let translation = serve_arguments(root.path(), variable).unwrap();
        let line = translation.arguments.join(std::ffi::OsStr::new(" ")).into_string().unwrap();
        (line.replace(root.path().to_str().unwrap(), ""), translation.warnings.join("\n"))
    }

    #[test]
    fn opengroks_volumes_and_variables_are_taken_over() {
        let variables = [
            ("URL_ROOT", "/source"),
            ("SYNC_PERIOD_MINUTES", "0"),
            ("INDEXER_OPT", "-i  *.o"),
            ("REST_TOKEN", "hunter2"),
        ];
        let (line, warnings) =
            arguments(&[("opengrok/src/p/a", ""), ("opengrok/data/x", ""), ("data/x", "")], &variables);
        assert_eq!(
            line,
            "--listen=0.0.0.0:8080 --data=/opengrok/data --base-path=/source --source=/opengrok/src --exclude=**/*.o"
        );
        assert!(warnings.contains("does not pull") && warnings.contains("REST_TOKEN") && !warnings.contains("hunter2"));
    }

    #[test]
    fn a_configuration_file_has_the_last_word() {
        let plain = "--listen=0.0.0.0:8080 --data=/data --source=/src --update-every=10m";
        assert_eq!(arguments(&[("src/p/a", "")], &[]), (plain.to_owned(), String::new()));
        let files = [("src/p/a", ""), ("etc/refscope/refscope.toml", "data = '/d'\nlisten = '9'\nsources = ['/s']")];
        assert_eq!(arguments(&files, &[]).0, "--config=/etc/refscope/refscope.toml");
        let files = [("src/p/a", ""), ("etc/refscope/refscope.toml", "update_every = '1h'")];
        assert!(arguments(&files, &[]).0.ends_with("--source=/src"));
    }

    #[test]
    fn a_read_only_copy_is_given_nothing_to_index() {
        let (line, _) = arguments(&[("src/p/a", "")], &[("INDEXER_OPT", "--read-only")]);
        assert_eq!(line, "--listen=0.0.0.0:8080 --data=/data --read-only");
    }
}
