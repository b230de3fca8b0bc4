//! Numbering distinct positions. Whole keys are compared; hashes only say where to look.

use super::Packed;

/// What is merged when equal.
pub trait Key: Copy + Eq {
    /// The high bits must be well mixed.
    fn digest(&self) -> u64;
}

impl Key for Packed {
    #[inline]
    fn digest(&self) -> u64 {
        Packed::digest(self)
    }
}

/// A position within one tree.
impl Key for (Packed, u32) {
    #[inline]
    fn digest(&self) -> u64 {
        self.0.digest().wrapping_add(u64::from(self.1).wrapping_mul(0xd6e8_feb8_6659_fd93))
    }
}

const VACANT: u32 = u32::MAX;
const MIN_SLOTS: usize = 16;

/// Keys in the order of their first appearance, with an index to find them again.
pub struct Distinct<K> {
    keys: Vec<K>,
    /// A power of two of them, at most half full.
    slots: Vec<u32>,
}

impl<K> Default for Distinct<K> {
    fn default() -> Distinct<K> {
        Distinct { keys: Vec::new(), slots: vec![VACANT; MIN_SLOTS] }
    }
}

impl<K: Key> Distinct<K> {
    /// Forgets all keys, and makes room for about `expected` new ones.
    pub fn reset(&mut self, expected: usize) {
        self.keys.clear();
        self.clear_slots((expected * 2).next_power_of_two().max(MIN_SLOTS));
    }

    #[inline]
    pub fn keys(&self) -> &[K] {
        &self.keys
    }

    pub fn bytes(&self) -> usize {
        self.keys.capacity() * size_of::<K>() + self.slots.capacity() * size_of::<u32>()
    }

    /// The index of `key` in [`Distinct::keys`], where it is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, key: K) -> usize {
        // The key is added on trial, and a vacant slot leads to that copy. So a new key and a known
        // one take the same path, and only a collision costs a mispredicted branch.
        let trial = self.keys.len();
        self.keys.push(key);
        let mut slot = self.home(&key);
        let mut index = (self.slots[slot] as usize).min(trial);
        while self.keys[index] != key {
            slot = (slot + 1) & (self.slots.len() - 1);
            index = (self.slots[slot] as usize).min(trial);
        }
        self.slots[slot] = index as u32;
        self.keys.truncate(trial + usize::from(index == trial));
        if self.keys.len() * 2 > self.slots.len() {
            self.grow();
        }
        index
    }

    #[inline]
    fn home(&self, key: &K) -> usize {
        (key.digest() >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    fn clear_slots(&mut self, len: usize) {
        self.slots.clear();
        self.slots.resize(len, VACANT);
    }

    #[cold]
    fn grow(&mut self) {
        self.clear_slots(self.slots.len() * 2);
        for (index, key) in (0..).zip(&self.keys) {
            let mut slot = self.home(key);
            while self.slots[slot] != VACANT {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Colliding(u32);

    impl Key for Colliding {
        fn digest(&self) -> u64 {
            u64::MAX
        }
    }

    #[test]
    fn keys_with_one_hash_stay_apart() {
        let mut distinct = Distinct::default();
        for _ in 0..2 {
            for value in 0..100 {
                assert_eq!(distinct.number(Colliding(value)), value as usize);
            }
        }
    }
}
