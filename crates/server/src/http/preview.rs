//! Which files are shown as something other than their source. A link to a line of one must ask for the source.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preview {
    Markdown,
    Image,
    Svg,
}

impl Preview {
    pub(crate) fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdown" => Some(Self::Markdown),
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "bmp" | "ico" => Some(Self::Image),
            "svg" => Some(Self::Svg),
            _ => None,
        }
    }

    pub(crate) fn has_source(self) -> bool {
        self != Self::Image
    }
}
