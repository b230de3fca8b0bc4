//! Numbering distinct positions. Whole keys are compared; hashes only say where to look.

use std::hint::{black_box, select_unpredictable};

use super::packed::Packed;

/// What is merged when equal.
pub trait Key: Copy + Default + Eq {
    /// The high bits must be well mixed.
    fn digest(&self) -> u64;
}

impl Key for Packed {
    #[inline]
    fn digest(&self) -> u64 {
        Packed::digest(self)
    }
}

const VACANT: u32 = u32::MAX;
const MIN_SLOTS: usize = 16;
/// No more than these stay in the first-level cache and its neighbour.
const CACHED_SLOTS: usize = 1 << 15;
const AT_ONCE: usize = 64;

/// Keys in the order of their first appearance, with an index to find them again.
pub struct Distinct<K> {
    /// Those past `len` mean nothing.
    keys: Vec<K>,
    len: usize,
    /// A power of two of them, at most half full. Each holds a tag and the index of a key.
    slots: Vec<u32>,
}

impl<K> Default for Distinct<K> {
    fn default() -> Distinct<K> {
        Distinct { keys: Vec::new(), len: 0, slots: vec![VACANT; MIN_SLOTS] }
    }
}

impl<K: Key> Distinct<K> {
    /// Forgets all keys, and makes room for about `expected` new ones.
    pub fn reset(&mut self, expected: usize) {
        self.len = 0;
        self.clear_slots(expected);
    }

    #[inline]
    pub fn keys(&self) -> &[K] {
        &self.keys[..self.len]
    }

    pub fn into_keys(mut self) -> Vec<K> {
        self.keys.truncate(self.len);
        self.keys
    }

    /// The index of `key` in [`Distinct::keys`], where it is added if it is new.
    #[inline(always)]
    pub fn number(&mut self, key: K) -> usize {
        self.make_room(1);
        let (bits, hash) = (self.slots.len().trailing_zeros(), hash(&key));
        find_or_add(&mut self.keys, &mut self.slots, &mut self.len, bits, key, hash) as usize
    }

    /// Numbers the keys that `key` gives for 0 to `count`, and calls `visit` with each place and its
    /// number. A large table misses the cache for every key, so the slots and then the keys
    /// are fetched ahead in loops of their own, where the misses overlap.
    #[inline(always)]
    pub fn number_all(&mut self, count: usize, key: impl Fn(usize) -> K, mut visit: impl FnMut(usize, u32)) {
        self.make_room(count);
        let (keys, slots, mut len) = (&mut self.keys[..], &mut self.slots[..], self.len);
        let (bits, mut hashes) = (slots.len().trailing_zeros(), [0; AT_ONCE]);
        for first in (0..count).step_by(AT_ONCE) {
            let hashes = &mut hashes[..AT_ONCE.min(count - first)];
            hashes.iter_mut().zip(first..).for_each(|(own, place)| *own = hash(&key(place)));
            if slots.len() > CACHED_SLOTS {
                black_box(hashes.iter().fold(0, |all, &hash| all | slots[home_and_tag(hash, bits).0]));
                for (home, tag) in hashes.iter().map(|&hash| home_and_tag(hash, bits)) {
                    black_box(keys[((slots[home] ^ tag) as usize).min(len)]);
                }
            }
            for (&hash, place) in hashes.iter().zip(first..) {
                visit(place, find_or_add(keys, slots, &mut len, bits, key(place), hash));
            }
        }
        self.len = len;
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        let most = self.len + more;
        if most > self.keys.len() {
            self.keys.resize(most, K::default());
        }
        if most * 2 > self.slots.len() {
            self.grow(most);
        }
    }

    fn clear_slots(&mut self, keys: usize) {
        self.slots.clear();
        self.slots.resize((keys * 2).next_power_of_two().max(MIN_SLOTS), VACANT);
    }

    #[cold]
    fn grow(&mut self, keys: usize) {
        self.clear_slots(keys);
        for (index, key) in (0..).zip(&self.keys[..self.len]) {
            let (mut slot, tag) = home_and_tag(hash(key), self.slots.len().trailing_zeros());
            while self.slots[slot] != VACANT {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = tag | index;
        }
    }
}

#[inline(always)]
fn hash(key: &impl Key) -> u32 {
    (key.digest() >> 32) as u32
}

/// The first slot to try among 2^`bits`, and the rest of the hash, moved above the bits of an index.
#[inline(always)]
fn home_and_tag(hash: u32, bits: u32) -> (usize, u32) {
    let spread = u64::from(hash) << bits;
    ((spread >> 32) as usize, spread as u32)
}

#[inline(always)]
fn find_or_add<K: Key>(keys: &mut [K], slots: &mut [u32], len: &mut usize, bits: u32, key: K, hash: u32) -> u32 {
    // The key is added on trial, and a vacant slot leads to that copy. So a new key and a known
    // one take the same path, and only a collision costs a mispredicted branch.
    let (trial, (mut slot, tag)) = (*len as u32, home_and_tag(hash, bits));
    keys[*len] = key;
    loop {
        // Another tag leaves an index that is too large, and no key is fetched.
        let index = select_unpredictable(slots[slot] == VACANT, trial, slots[slot] ^ tag);
        if index <= trial && keys[index as usize] == key {
            slots[slot] = tag | index;
            *len += usize::from(index == trial);
            return index;
        }
        slot = (slot + 1) & (slots.len() - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Default, PartialEq, Eq)]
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
