//! The fields of a Protocol Buffers message, read in place. Decoding into structs would let a small block ask for gigabytes.

use prost::encoding::{WireType, decode_key, decode_varint};
use splineworks_path::{Problem, Result};

/// One field. It is either a number or bytes, and the other is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Field<'a> {
    pub key: u32,
    pub number: u64,
    pub bytes: &'a [u8],
}

pub(super) fn broken() -> Problem {
    Problem::new("it is broken or cut short, or it is no PBF.")
}

pub(super) fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<Field<'_>>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let field = next_field(&mut message);
        if field.is_none() {
            message = &[];
        }
        Some(field.ok_or_else(broken))
    })
}

fn next_field<'a>(message: &mut &'a [u8]) -> Option<Field<'a>> {
    let (key, kind) = decode_key(message).ok()?;
    let length = match kind {
        WireType::Varint => return Some(Field { key, number: decode_varint(message).ok()?, bytes: &[] }),
        WireType::LengthDelimited => decode_varint(message).ok()?.try_into().ok()?,
        WireType::SixtyFourBit => 8,
        WireType::ThirtyTwoBit => 4,
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    Some(Field { key, number: 0, bytes: message.split_off(..length)? })
}

/// The last field of each key below `N`, by its key.
pub(super) fn by_key<const N: usize>(message: &[u8]) -> Result<[Field<'_>; N]> {
    let mut found = [Field::default(); N];
    for field in fields(message) {
        let field = field?;
        if let Some(slot) = found.get_mut(field.key as usize) {
            *slot = field;
        }
    }
    Ok(found)
}

pub(super) fn zigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

impl<'a> Field<'a> {
    pub fn packed(self) -> impl Iterator<Item = u64> + 'a {
        let mut rest = self.bytes;
        std::iter::from_fn(move || if rest.is_empty() { None } else { decode_varint(&mut rest).ok() })
    }

    /// Packed numbers, each given as its difference from the one before.
    pub fn deltas(self) -> impl Iterator<Item = i64> + 'a {
        self.packed().scan(0i64, |sum, step| {
            *sum = sum.wrapping_add(zigzag(step));
            Some(*sum)
        })
    }
}
