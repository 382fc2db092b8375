//! A bounded cache that keeps what was used lately.

use std::collections::HashMap;
use std::hash::Hash;

const CAPACITY: usize = 4096;

/// When the young half is full it becomes the old half. A hit moves an entry back.
pub struct Cache<K, V> {
    young: HashMap<K, V>,
    old: HashMap<K, V>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { young: HashMap::new(), old: HashMap::new() }
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn get(&mut self, key: &K) -> Option<V> {
        let Some((key, value)) = self.old.remove_entry(key) else {
            return self.young.get(key).cloned();
        };
        self.insert(key, value.clone());
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.young.len() >= CAPACITY / 2 {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_used_survives() {
        let mut cache = Cache::default();
        for key in 0..3 * CAPACITY {
            cache.insert(key, key);
            assert_eq!(cache.get(&0), Some(0));
        }
        assert!(cache.young.len() + cache.old.len() <= CAPACITY);
        assert_eq!(cache.get(&1), None);
    }
}
