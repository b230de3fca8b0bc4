//! The numbers and sides that unit files are made of.

use super::side::Side;

/// Seven bits a byte, lowest first (LEB128).
#[inline]
pub fn put_number(bytes: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

/// A mask of the bytes in which `side` differs from the one before, then those differences.
pub fn put_side(bytes: &mut Vec<u8>, side: Side, before: Side) {
    let (side, before) = (bytes_of(side), bytes_of(before));
    let changed = (0..32).filter(|&index| side[index] != before[index]);
    bytes.extend(changed.clone().map(|index| 1u32 << index).sum::<u32>().to_le_bytes());
    bytes.extend(changed.map(|index| side[index] ^ before[index]));
}

fn bytes_of(side: Side) -> [u8; 32] {
    bytemuck::cast(side.words().map(u64::to_le))
}

/// The bytes that are left. Each method gives none if they end too soon or make no sense.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    #[inline]
    pub fn number(&mut self) -> Option<u128> {
        let mut number = 0;
        for shift in (0..u128::BITS).step_by(7) {
            let byte = *self.0.split_off_first()?;
            let bits = u128::from(byte & 0x7f);
            number |= Some(bits << shift).filter(|shifted| shifted >> shift == bits)?;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline]
    pub fn index(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    pub fn side(&mut self, before: Side) -> Option<Side> {
        let mask = u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?);
        let mut bytes = bytes_of(before);
        for index in (0..32).filter(|index| mask >> index & 1 == 1) {
            bytes[index] ^= self.0.split_off_first()?;
        }
        Some(Side(bytemuck::cast(bytemuck::cast::<_, [u64; 4]>(bytes).map(u64::from_le))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_and_never_wrap() {
        for number in [0, 127, 128, u64::MAX.into(), u128::MAX] {
            let mut bytes = Vec::new();
            put_number(&mut bytes, number);
            assert_eq!(Reader(&bytes).number(), Some(number));
            assert_eq!(Reader(&bytes[..bytes.len() - 1]).number(), None);
        }
        assert_eq!(Reader(&[[0xff; 18].as_slice(), &[0x04]].concat()).number(), None);
    }
}
