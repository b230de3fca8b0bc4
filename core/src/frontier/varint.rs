//! Unsigned LEB128 of up to 128 bits, as levels and work units store numbers.

use unsigned_varint::{decode, encode};

#[inline(always)]
pub fn put(bytes: &mut Vec<u8>, number: u128) {
    match u8::try_from(number) {
        // Nearly all are this small, and arithmetic in 128 bits is slow.
        Ok(small @ ..0x80) => bytes.push(small),
        _ => encode::u128(number, &mut encode::u128_buffer()).iter().for_each(|&byte| bytes.push(byte)),
    }
}

/// None if `bytes` end too soon, or make no sense.
#[inline(always)]
pub fn take(bytes: &mut &[u8]) -> Option<u128> {
    let number;
    (number, *bytes) = decode::u128(bytes).ok()?;
    Some(number)
}

#[inline(always)]
pub fn take_index(bytes: &mut &[u8]) -> Option<usize> {
    let number;
    (number, *bytes) = decode::usize(bytes).ok()?;
    Some(number)
}
