//! What every page has around its content.

use std::fmt::Display;

use crate::params::Params;
use crate::site::App;
use crate::urls::Urls;
use crate::{Reader, assets, pins, tree};

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) label: String,
    pub(crate) url: String,
    /// Whether it leads to what is already shown.
    pub(crate) is_current: bool,
}

impl Link {
    pub(crate) fn new(label: impl Into<String>, url: impl Display) -> Self {
        Self { label: label.into(), url: url.to_string(), is_current: false }
    }

    pub(crate) fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

/// A line across the top of a page.
pub(crate) struct Banner {
    pub(crate) class: &'static str,
    pub(crate) text: String,
    pub(crate) link: Option<Link>,
}

/// The fields of `base.html`.
pub(crate) struct Page {
    /// Tells styles and scripts which page this is.
    pub(crate) kind: &'static str,
    pub(crate) urls: Urls,
    pub(crate) view_id: String,
    /// The file or directory that the page is about, if any.
    pub(crate) path: String,
    /// The text in the search box.
    pub(crate) query: String,
    /// The directory that the box offers to search in, and whether that is ticked.
    pub(crate) directory: String,
    pub(crate) searches_directory: bool,
    pub(crate) banners: Vec<Banner>,
    /// What the permalink button pins.
    pub(crate) pinnable: Option<String>,
    pub(crate) account: Option<Link>,
    /// Tells scripts whether what they have stored is this visitor's.
    pub(crate) visitor: String,
}

impl Page {
    pub(crate) fn new(reader: &Reader, kind: &'static str) -> Self {
        let text = |name| reader.params.get(name).unwrap_or_default().to_owned();
        let banners = pins::banner(reader).into_iter().chain(crate::updates::failure_banner(reader)).collect();
        Self {
            urls: reader.urls.clone(),
            view_id: reader.view.id().to_owned(),
            query: text("query"),
            directory: text("dir"),
            searches_directory: reader.params.get("dir").is_some(),
            banners,
            pinnable: pins::pinnable(reader),
            account: reader.account_link(),
            visitor: reader.visitor.fingerprint(),
            ..Self::without_index(&reader.app, kind)
        }
    }

    /// For a page that must be drawn even if the index cannot be read.
    pub(crate) fn without_index(app: &App, kind: &'static str) -> Self {
        Self {
            kind,
            urls: Urls::new(app.base_path.clone(), &Params::default()),
            view_id: String::new(),
            path: String::new(),
            query: String::new(),
            directory: String::new(),
            searches_directory: false,
            banners: Vec::new(),
            pinnable: None,
            account: None,
            visitor: String::new(),
        }
    }

    /// Makes it the page of a file, or of a directory if `path` ends in a slash.
    pub(crate) fn about(self, path: &str) -> Self {
        let directory = Some(tree::parent(path)).filter(|&directory| directory != "/").unwrap_or_default();
        Self { path: path.to_owned(), directory: directory.to_owned(), searches_directory: false, ..self }
    }

    pub(crate) fn project(&self) -> &str {
        tree::project(&self.path)
    }

    pub(crate) fn asset(&self, name: &str) -> String {
        format!("{}/static/{}/{name}", self.urls.base_path(), *assets::VERSION)
    }
}
