//! Numbering values, so that millions of positions can share a few thousand sides and weights.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// Gives equal values the same number. Values are compared whole.
pub struct Interner<T> {
    numbers: HashMap<T, u32, BuildHasherDefault<FoldHasher>>,
    pub values: Vec<T>,
}

impl<T> Default for Interner<T> {
    fn default() -> Interner<T> {
        Interner { numbers: HashMap::default(), values: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    #[inline]
    pub fn number(&mut self, value: &T) -> u32 {
        self.number_with(value, || value.clone())
    }

    /// `own` makes the value that `key` stands for, the first time that it is seen.
    #[inline]
    pub fn number_with<K: Eq + Hash + ?Sized>(&mut self, key: &K, own: impl FnOnce() -> T) -> u32
    where
        T: Borrow<K>,
    {
        if let Some(&number) = self.numbers.get(key) {
            return number;
        }
        let (number, value) = (self.values.len() as u32, own());
        self.values.push(value.clone());
        self.numbers.insert(value, number);
        number
    }
}

/// One multiplication a word. The standard hasher would take longer than making the moves.
#[derive(Default)]
struct FoldHasher(u64);

impl Hasher for FoldHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn write_u128(&mut self, wide: u128) {
        self.write_u64(wide as u64 ^ (wide >> 64) as u64);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
