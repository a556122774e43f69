//! Stateless pseudo-random numbers: hashes of their arguments, so a rebuild gives the same result.

/// SplitMix64's finaliser, applied to each part in turn.
pub fn mix(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |bits: u64, part| {
        let mut bits = bits.wrapping_add(0x9E37_79B9_7F4A_7C15) ^ part;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    })
}

/// A hash of the parts, uniform from 0 up to but not including 1.
pub fn chance(parts: impl IntoIterator<Item = u64>) -> f64 {
    (mix(parts) >> 11) as f64 / (1u64 << 53) as f64
}
