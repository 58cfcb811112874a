//! The parts of a path such as `/project/directory/file`. A directory's path ends in a slash.

/// The first name in a path.
pub fn project(path: &str) -> &str {
    path.trim_start_matches('/').split('/').next().unwrap_or_default()
}

/// The directory that holds a file, with its closing slash. A directory is its own.
pub fn parent(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// With one slash before each name and none at the end.
pub fn normal(path: &str) -> String {
    path.split('/').filter(|name| !name.is_empty()).flat_map(|name| ["/", name]).collect()
}

/// The last name in a path, without a slash.
pub fn name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
