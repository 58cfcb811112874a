//! The one kind of cache: bounded by the size of what it holds, and if need be by age.

use std::convert::Infallible;
use std::hash::Hash;
use std::time::{Duration, Instant};

use quick_cache::sync::DefaultLifecycle;
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

/// What a key and its place in the table are taken to weigh.
const ENTRY_BYTES: usize = 256;

#[derive(Clone)]
struct Cached<V> {
    value: V,
    bytes: u64,
    expiry: Option<Instant>,
}

#[derive(Clone)]
struct ByBytes;

impl<K, V> Weighter<K, Cached<V>> for ByBytes {
    fn weight(&self, _: &K, entry: &Cached<V>) -> u64 {
        entry.bytes
    }
}

/// A map that any thread can use. It forgets what is seldom asked for, and frees that at once.
pub struct Cache<K, V> {
    entries: quick_cache::sync::Cache<K, Cached<V>, ByBytes>,
    bytes_of: fn(&V) -> usize,
    lifetime: Option<Duration>,
}

impl<K: Eq + Hash + Clone, V: Clone> Cache<K, V> {
    /// Holds at most `megabytes`, as `bytes_of` counts them.
    pub fn new(megabytes: u64, bytes_of: fn(&V) -> usize) -> Self {
        // A value must fit its shard, and some are megabytes long.
        let options = OptionsBuilder::new()
            .shards(1)
            .weight_capacity(megabytes << 20)
            .estimated_items_capacity(megabytes as usize * 64)
            .build()
            .expect("the capacity is set");
        let (hasher, lifecycle) = (DefaultHashBuilder::default(), DefaultLifecycle::default());
        Self {
            entries: quick_cache::sync::Cache::with_options(options, ByBytes, hasher, lifecycle),
            bytes_of,
            lifetime: None,
        }
    }

    /// Gives no value that is older than `lifetime`.
    pub fn expiring(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// The value, if it is kept.
    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).filter(|entry| !entry.has_expired()).map(|entry| entry.value)
    }

    /// Keeps a value for as long as there is room.
    pub fn insert(&self, key: K, value: V) {
        self.entries.insert(key, self.entry(value));
    }

    /// The value, made if need be. Other threads that ask meanwhile wait for it.
    pub fn get_with(&self, key: &K, make: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get_with::<Infallible>(key, || Ok(make()));
        value
    }

    /// As [`Cache::get_with`]. A failure is not kept.
    pub fn try_get_with<E>(&self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        if self.lifetime.is_some() {
            self.entries.remove_if(key, Cached::has_expired);
        }
        Ok(self.entries.get_or_insert_with(key, || make().map(|value| self.entry(value)))?.value)
    }

    pub(crate) fn clear(&self) {
        self.entries.clear();
    }

    fn entry(&self, value: V) -> Cached<V> {
        let bytes = ((self.bytes_of)(&value) + ENTRY_BYTES) as u64;
        Cached { value, bytes, expiry: self.lifetime.map(|lifetime| Instant::now() + lifetime) }
    }
}

impl<V> Cached<V> {
    fn has_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry <= Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_no_more_than_its_size() {
        let cache = Cache::new(1, |_| 100_000);
        (0..100).for_each(|key| cache.insert(key, ()));
        assert!((1..=10).contains(&(0..100).filter_map(|key| cache.get(&key)).count()));
    }

    #[test]
    fn a_value_is_made_again_after_it_expires_or_fails() {
        let (lasting, brief) = (Cache::new(1, |_| 0), Cache::new(1, |_| 0).expiring(Duration::ZERO));
        assert_eq!(lasting.try_get_with(&(), || Err("no")), Err("no"));
        assert_eq!([1, 2].map(|value| lasting.get_with(&(), || value)), [1, 1]);
        assert_eq!([1, 2].map(|value| brief.get_with(&(), || value)), [1, 2]);
        assert_eq!(brief.get(&()), None);
    }
}
