//! Keeps what readers work out from a whole view for as long as the view lives.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::View;

type Cell = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

/// A cell for each type, so that building one value holds up no other.
#[derive(Default)]
pub(super) struct Memos(Mutex<FxHashMap<TypeId, Arc<Cell>>>);

impl View {
    /// This view's one value of type `T`, built on first use.
    pub fn memo<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> Arc<T> {
        let Ok(value) = self.try_memo::<T, Infallible>(|| Ok(build()));
        value
    }

    /// As [`View::memo`]. A failure is not kept.
    pub fn try_memo<T: Any + Send + Sync, E>(&self, build: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let cell = self.memos.0.lock().entry(TypeId::of::<T>()).or_default().clone();
        let mut kept = cell.lock();
        if let Some(value) = kept.clone().and_then(|value| value.downcast().ok()) {
            return Ok(value);
        }
        let value = Arc::new(build()?);
        *kept = Some(value.clone());
        Ok(value)
    }
}
