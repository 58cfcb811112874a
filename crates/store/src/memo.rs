//! Keeps what readers work out from something that never changes, for as long as that lives.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

type Cell = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

/// A cell for each type, so that building one value holds up no other.
#[derive(Default)]
pub(crate) struct Memos(Mutex<FxHashMap<TypeId, Arc<Cell>>>);

impl Memos {
    pub(crate) fn get<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> Arc<T> {
        let Ok(value) = self.try_get::<T, Infallible>(|| Ok(build()));
        value
    }

    /// A failure is not kept.
    pub(crate) fn try_get<T: Any + Send + Sync, E>(&self, build: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let cell = self.0.lock().entry(TypeId::of::<T>()).or_default().clone();
        let mut kept = cell.lock();
        if let Some(value) = kept.clone().and_then(|value| value.downcast().ok()) {
            return Ok(value);
        }
        let value = Arc::new(build()?);
        *kept = Some(value.clone());
        Ok(value)
    }
}
