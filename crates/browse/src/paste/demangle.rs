//! Turns the names in object files back into those of the source.

/// Demangling can take far more time and memory than its input suggests.
const LONGEST_NAME_BYTES: usize = 8192;

/// `text` with each mangled word demangled, if it has any.
pub(super) fn demangled(text: &str) -> Option<String> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || "_$.?@".contains(character);
    let (mut plain, mut has_changed) = (String::new(), false);
    for piece in text.split_inclusive(|character| !is_in_name(character)) {
        let word = piece.trim_end_matches(|character| !is_in_name(character));
        let name = (word.len() <= LONGEST_NAME_BYTES).then(|| demangle(word)).flatten();
        has_changed |= name.is_some();
        plain.extend([name.as_deref().unwrap_or(word), &piece[word.len()..]]);
    }
    has_changed.then_some(plain)
}

fn demangle(word: &str) -> Option<String> {
    // LLVM's IR puts `@` before a name, and Windows `__imp_` before one that is imported.
    let word = word.trim_start_matches('@').trim_start_matches("__imp_");
    if word.starts_with('?') {
        return msvc_demangler::demangle(word, msvc_demangler::DemangleFlags::llvm()).ok();
    }
    // A version or a note such as `@plt` may follow.
    let word = word.split('@').next()?.trim_end_matches('.');
    if !["_Z", "__Z", "_R", "__R"].iter().any(|prefix| word.starts_with(prefix)) {
        return None;
    }
    let as_cpp = || cpp_demangle::Symbol::new(word).ok()?.demangle().ok();
    rustc_demangle::try_demangle(word).map(|name| format!("{name:#}")).ok().or_else(as_cpp)
}
