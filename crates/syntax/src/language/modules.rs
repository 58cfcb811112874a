//! Which files an import may mean.

use super::Language;

/// Where an imported module may lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleFile {
    /// At this path from the importing file's directory. It may hold `..`.
    Beside(String),
    /// At any path that ends with these components. A final `/` makes it a directory.
    Anywhere(String),
}

impl Language {
    /// The places for the path of an [`Include`](crate::Include), likeliest first.
    pub fn module_files(self, module: &str) -> Vec<ModuleFile> {
        let (beside, anywhere) = match self.family().0 {
            "Python" => {
                let name = module.trim_start_matches('.');
                let path = name.replace('.', "/");
                match module.len() - name.len() {
                    0 => (None, vec![path]),
                    dots => (Some(format!("./{}{path}", "../".repeat(dots - 1))), Vec::new()),
                }
            }
            "Rust" if matches!(module.split("::").next(), Some("std" | "core" | "alloc")) => return Vec::new(),
            "Rust" if matches!(module, "crate" | "super") => {
                let parent = (module == "super").then(|| ModuleFile::Beside("mod.rs".into()));
                let roots = ["src/lib.rs", "src/main.rs"].map(|root| ModuleFile::Anywhere(root.into()));
                return parent.into_iter().chain(roots).collect();
            }
            // A crate's root and a path's first names are not in the file's own path, so each shorter end is tried.
            "Rust" => {
                let names = module.split("::").filter(|name| !matches!(*name, "crate" | "self" | "super"));
                let path = names.collect::<Vec<_>>().join("/");
                (Some(path.clone()).filter(|_| !path.is_empty()), endings(&path))
            }
            "Go" => (None, endings(module)),
            // TypeScript imports a module by the name of the file that it is compiled to.
            "JavaScript" if module.starts_with('.') => (Some(module.trim_end_matches(".js").to_owned()), Vec::new()),
            "JavaScript" => (None, vec![module.trim_start_matches(['@', '~', '/']).to_owned()]),
            _ => (Some(module.to_owned()), vec![module.trim_start_matches(['.', '/']).to_owned()]),
        };
        let patterns = || self.row().map_or("*", |row| row.module_files).split(' ');
        let files = |stem: String| patterns().map(move |pattern| pattern.replace('*', stem.trim_end_matches('/')));
        let anywhere = anywhere.into_iter().filter(|stem| !stem.is_empty()).flat_map(files).map(ModuleFile::Anywhere);
        beside.into_iter().flat_map(files).map(ModuleFile::Beside).chain(anywhere).collect()
    }

    /// The path of the module `name` in `module`, if a module can be imported as a name from another.
    pub fn submodule(self, module: &str, name: &str) -> Option<String> {
        match self.0 {
            "Python" if module.ends_with('.') => Some(format!("{module}{name}")),
            "Python" => Some(format!("{module}.{name}")),
            "Rust" => Some(format!("{module}::{name}")),
            _ => None,
        }
    }
}

/// `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> Vec<String> {
    const MOST_ENDINGS: usize = 16;
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts.take(MOST_ENDINGS).map(|start| path[start..].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::ModuleFile::{Anywhere, Beside};
    use super::*;

    #[test]
    fn an_import_leads_to_the_files_of_its_language() {
        for (language, module, file) in [
            ("Python", "shop.cart", Anywhere("shop/cart.py".into())),
            ("Python", "..cart", Beside("./../cart.py".into())),
            ("Python", ".", Beside("./__init__.py".into())),
            ("Rust", "crate::shop::cart", Anywhere("shop/cart/mod.rs".into())),
            ("Go", "example.org/shop/cart", Anywhere("cart/".into())),
            ("TSX", "./cart.js", Beside("./cart.ts".into())),
            ("Ruby", "shop/cart", Anywhere("shop/cart.rb".into())),
            ("CMake", "AddTests", Anywhere("AddTests.cmake".into())),
        ] {
            let files = Language::from_name(language).unwrap().module_files(module);
            assert!(files.contains(&file), "{module}: {files:?}");
        }
    }
}
