//! The flags of OpenGrok's indexer, as `refscope index` and `refscope serve` take them.

use std::ffi::{OsStr, OsString};

use super::Translation;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    None,
    Required,
    /// The next argument, unless that is a flag.
    Optional,
}

#[derive(Clone, Copy)]
enum Meaning {
    Renamed(&'static str),
    Ignore,
    Include,
    Analyzer,
    /// Refscope always does what it asks for.
    AlwaysOn,
    /// With the reason.
    None(&'static str),
    /// To ignore it would index where the caller wants something else.
    Refused(&'static str),
}

const INTERNAL: Meaning = Meaning::None("it tunes a part of OpenGrok that Refscope does not have");
const XML: Meaning = Meaning::None("settings live in refscope.toml, which `refscope init` writes");
const PUBLISHING: Meaning = Meaning::None("a running server shows a new index by itself");
const REPOSITORIES: Meaning = Meaning::None("every git repository in a project is found, and no other kind is read");
const LOGGING: Meaning = Meaning::None("REFSCOPE_LOG chooses what is logged");

const FLAGS: &[(&[&str], Value, Meaning)] = &[
    (&["-s"], Value::Required, Meaning::Renamed("--source")),
    (&["-d", "--dataRoot"], Value::Required, Meaning::Renamed("--data")),
    (&["-i", "--ignore"], Value::Required, Meaning::Ignore),
    (&["-I", "--include"], Value::Required, Meaning::Include),
    (&["-A", "--analyzer"], Value::Required, Meaning::Analyzer),
    (&["-P", "--projects", "-H", "--history", "-G", "--assignTags", "--progress"], Value::None, Meaning::AlwaysOn),
    (&["-S", "--search"], Value::Optional, Meaning::AlwaysOn),
    (&["--renamedHistory", "--leadingWildCards"], Value::Required, Meaning::AlwaysOn),
    (&["-p", "--defaultProject"], Value::Required, Meaning::None("a search covers every project unless it names some")),
    (
        &["--repository", "--depth", "--nestingMaximum", "--disableRepository", "-r", "--remote"],
        Value::Required,
        REPOSITORIES,
    ),
    (
        &["-N", "--symlink", "--canonicalRoot"],
        Value::Required,
        Meaning::None("links are listed, not followed; index the target as a project"),
    ),
    (&["-R", "-W", "--writeConfig"], Value::Required, XML),
    (&["-U", "--uri", "--token", "--apiTimeout", "--connectTimeout"], Value::Required, PUBLISHING),
    (&["--updateConfig"], Value::None, PUBLISHING),
    (
        &["-t", "--tabSize", "--userPage", "--userPageSuffix", "--style"],
        Value::Required,
        Meaning::None("pages have no such setting"),
    ),
    (&["-T", "--threads"], Value::Required, Meaning::None("indexing uses the cores that it is given, as by taskset")),
    (&["-q", "--quiet", "-v", "--verbose"], Value::None, LOGGING),
    (&["-c", "--ctags", "-o", "--ctagOpts", "--webappCtags", "--mandoc"], Value::Required, INTERNAL),
    (&["-m", "--memory", "-l", "--lock", "-Q", "--quickScan", "--annotationCache"], Value::Required, INTERNAL),
    (&["--historyBased", "--historyThreads", "--historyFileThreads"], Value::Required, INTERNAL),
    (&["-e", "--economical", "-O", "--optimize"], Value::Optional, INTERNAL),
    (&["--ignoreHistoryCacheFailures", "--reduceSegmentCount", "--profiler"], Value::None, INTERNAL),
    (&["--checkIndex"], Value::Optional, Meaning::Refused("run `refscope check` instead")),
    (&["-n", "--noIndex"], Value::None, Meaning::Refused("there is no configuration to publish, so drop this call")),
];

/// Rewrites OpenGrok's flags among `arguments`, and leaves the rest alone.
pub(super) fn translate(arguments: impl IntoIterator<Item = OsString>) -> anyhow::Result<Translation> {
    let (mut translation, mut arguments) = (Translation::default(), arguments.into_iter().peekable());
    let (mut included, mut ignored) = (Vec::new(), Vec::new());
    while let Some(argument) = arguments.next_if(|argument| argument != "--") {
        let text = argument.to_str().unwrap_or_default();
        let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value.into())));
        let Some(&(_, takes, meaning)) = FLAGS.iter().find(|flag| flag.0.contains(&name)) else {
            translation.arguments.push(argument);
            continue;
        };
        let is_value = |next: &OsString| takes != Value::None && !next.as_encoded_bytes().starts_with(b"-");
        let value: Option<OsString> = attached.or_else(|| arguments.next_if(is_value));
        anyhow::ensure!(takes != Value::Required || value.is_some(), "{name} needs a value");
        let value = value.unwrap_or_default();
        match meaning {
            Meaning::Renamed(flag) => translation.add(flag, value),
            Meaning::Ignore => ignored.push(glob(&value, &mut translation)),
            Meaning::Include => included.push(format!("!{}", glob(&value, &mut translation))),
            Meaning::Analyzer => analyzer(&value.to_string_lossy(), &mut translation),
            Meaning::AlwaysOn if value == "off" => translation.ignore(&format!("{name} off"), "that is always on"),
            Meaning::AlwaysOn if takes == Value::Optional && !value.is_empty() => {
                translation.ignore(&format!("path after {name}"), "every git repository in a project is found")
            }
            Meaning::AlwaysOn => {}
            Meaning::None(why) => translation.ignore(name, why),
            Meaning::Refused(advice) => anyhow::bail!("OpenGrok's {name} is not offered; {advice}"),
        }
    }
    // The last pattern that matches wins: nothing, then directories and what is included, less what is ignored.
    let nothing_else = ["*", "!*/"].map(String::from).into_iter().filter(|_| !included.is_empty());
    nothing_else.chain(included.iter().cloned()).chain(ignored).for_each(|glob| translation.add("--exclude", glob));
    translation.arguments.extend(arguments);
    Ok(translation)
}

/// One of OpenGrok's patterns, as a line of `.gitignore`.
fn glob(pattern: &OsStr, translation: &mut Translation) -> String {
    let pattern = pattern.to_string_lossy();
    let (name, ending) = match pattern.strip_prefix("d:") {
        Some(directory) => (directory.trim_end_matches('/'), "/"),
        None => (pattern.strip_prefix("f:").unwrap_or(&pattern), ""),
    };
    let glob = format!("**/{}{ending}", name.trim_start_matches("*/").trim_start_matches('/').replace('[', r"\["));
    if name.contains('/') {
        translation.warnings.push(format!(
            "`{pattern}` is read as `{glob}` inside each project, so it must not name the project or what lies above it"
        ));
    }
    glob
}

/// `.ext:NAME` or `prefix.:NAME`, where the name may be that of a Java class.
fn analyzer(rule: &str, translation: &mut Translation) {
    let (files, class) = rule.rsplit_once(':').unwrap_or((rule, "-"));
    let name = class.rsplit('.').next().unwrap_or(class).trim_end_matches("Factory").trim_end_matches("Analyzer");
    let glob = if files.ends_with('.') { format!("{files}*") } else { format!("*.{}", files.trim_start_matches('.')) };
    let language_rule = format!("{glob}={name}");
    match language_rule.parse::<refscope_indexer::LanguageRule>() {
        Ok(_) => translation.add("--language", language_rule),
        Err(_) => translation.ignore(&format!("-A {rule}"), "it names no language that is known here; see --language"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[track_caller]
    fn check(line: &str, arguments: &str, warnings: &[&str]) {
        let translation = translate(line.split(' ').map(OsString::from)).unwrap();
        assert_eq!(translation.arguments.join(OsStr::new(" ")), arguments);
        assert_eq!(translation.warnings.len(), warnings.len(), "{:?}", translation.warnings);
        for (warning, part) in translation.warnings.iter().zip(warnings) {
            assert!(warning.contains(part) && !warning.contains("hunter2"), "{warning}");
        }
    }

    #[test]
    fn flags_are_renamed_or_named_and_ours_pass() {
        check("-s src -d data -P -S -H -G --ref v1", "--source=src --data=data --ref v1", &[]);
        check("-W c.xml -U http://h --token hunter2 --dataRoot=d", "--data=d", &["-W", "-U", "--token"]);
        check("-S repos -e -m 256 --renamedHistory off -P dir", "dir", &["after -S", "-e", "-m", "always on"]);
        check("-P -- -s", "-- -s", &[]);
        assert!(translate(["-s", "-P"].map(OsString::from)).is_err());
    }

    #[test]
    fn patterns_and_analyzers_become_globs() {
        check("-i *.o -i d:build -i f:#x", "--exclude=**/*.o --exclude=**/build/ --exclude=**/#x", &[]);
        check("-i a.c -I *.c", "--exclude=* --exclude=!*/ --exclude=!**/*.c --exclude=**/a.c", &[]);
        check("-i d:*/gen/out", "--exclude=**/gen/out/", &["must not name the project"]);
        check("-A .inc:org.opengrok.indexer.analysis.c.CxxAnalyzerFactory", "--language=*.inc=Cxx", &[]);
        check("-A Build.:Python -A .x:-", "--language=Build.*=Python", &["-A .x:-"]);
    }

    #[test]
    fn none_hides_a_flag_of_our_own() {
        let command = crate::CommandLine::command();
        for own in ["index", "serve"].iter().flat_map(|name| command.find_subcommand(name).unwrap().get_arguments()) {
            let spellings =
                [own.get_long().map(|long| format!("--{long}")), own.get_short().map(|short| format!("-{short}"))];
            for spelling in spellings.iter().flatten() {
                assert!(!FLAGS.iter().any(|flag| flag.0.contains(&spelling.as_str())), "{spelling}");
            }
        }
    }
}
