//! Content-addressed caching: a result is kept under a hash of all that it was made from.
//!
//! Chunks, junctions, beds, drawn ground and generated fittings are all cached this way. So an input that is read
//! again, or comes back after an undo, finds what was made from an equal one, whatever its address.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHasher};
use splineworks_path::random::mix;
use splineworks_path::{Accuracy, CornerStyle, FrameMode, Id, Interval, Problem, SectionSize, Terrain};

use crate::mesh::MaterialId;

/// A 64-bit hash (FxHash, then mixed): equal for equal contents, and different for others unless by rare chance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u64);

/// Like `Hash`, but floats count too, by their bits. Implement it with [`content!`](crate::content).
pub trait Content {
    fn write(&self, hasher: &mut ContentHasher);

    fn fingerprint(&self) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        self.write(&mut hasher);
        hasher.finish()
    }
}

#[derive(Default)]
pub struct ContentHasher(FxHasher);

impl ContentHasher {
    #[inline]
    pub fn add(&mut self, value: &impl Hash) {
        value.hash(&mut self.0);
    }

    /// Hashes a slice as one block of bytes, which is quicker than number by number.
    #[inline]
    pub fn add_numbers<T: bytemuck::NoUninit>(&mut self, numbers: &[T]) {
        self.0.write(bytemuck::cast_slice(numbers));
    }

    pub fn finish(self) -> Fingerprint {
        Fingerprint(mix([self.0.finish()]))
    }
}

/// Implements [`Content`] for a struct, by its fields, or for enums with no fields. It does not compile if a field is
/// left out, so a new property cannot be forgotten.
#[macro_export]
macro_rules! content {
    ($Struct:ty { $($field:ident),* $(,)? }) => {
        impl $crate::Content for $Struct {
            fn write(&self, hasher: &mut $crate::ContentHasher) {
                let Self { $($field),* } = self;
                hasher.add(&stringify!($Struct));
                $($crate::Content::write($field, hasher);)*
            }
        }
    };
    (enum $($Enum:ty),*) => {$(
        impl $crate::Content for $Enum {
            fn write(&self, hasher: &mut $crate::ContentHasher) {
                hasher.add(&(*self as isize));
            }
        }
    )*};
}

macro_rules! content_by {
    ($value:ident => $hashed:expr; $($Type:ty),*) => {$(
        impl Content for $Type {
            #[inline]
            fn write(&self, hasher: &mut ContentHasher) {
                let $value = self;
                hasher.add(&$hashed);
            }
        }
    )*};
}

content_by!(value => value; bool, u8, u32, u64, usize, i64, String, Id, Fingerprint);
content_by!(material => material.0; MaterialId);
content_by!(number => number.to_bits(); f32, f64);
content_by!(vector => vector.to_array().map(f32::to_bits); Vec2, Vec3);
content_by!(transform => transform.to_cols_array().map(f32::to_bits); Affine3A);
content_by!(problem => (&problem.cause, &problem.points); Problem);
content!(enum CornerStyle, FrameMode);
content!(Interval { start, end });
content!(Accuracy { tolerance, max_turn, max_length });
content!(SectionSize { reach, edge, response, taper, footprint });
content!(Terrain { offset, spacing, level_across, smoothing, max_slope, bridge_length });

impl<T: Content> Content for [T] {
    fn write(&self, hasher: &mut ContentHasher) {
        hasher.add(&self.len());
        for element in self {
            element.write(hasher);
        }
    }
}

impl<T: Content> Content for Vec<T> {
    fn write(&self, hasher: &mut ContentHasher) {
        self[..].write(hasher);
    }
}

impl<T: Content, const N: usize> Content for [T; N] {
    fn write(&self, hasher: &mut ContentHasher) {
        self[..].write(hasher);
    }
}

impl<T: Content> Content for Option<T> {
    fn write(&self, hasher: &mut ContentHasher) {
        self.as_slice().write(hasher);
    }
}

impl<T: Content, E: Content> Content for Result<T, E> {
    fn write(&self, hasher: &mut ContentHasher) {
        hasher.add(&self.is_ok());
        match self {
            Ok(value) => value.write(hasher),
            Err(error) => error.write(hasher),
        }
    }
}

impl<T: Content + ?Sized> Content for Arc<T> {
    fn write(&self, hasher: &mut ContentHasher) {
        T::write(self, hasher);
    }
}

impl<A: Content, B: Content> Content for (A, B) {
    fn write(&self, hasher: &mut ContentHasher) {
        self.0.write(hasher);
        self.1.write(hasher);
    }
}

/// What was made, by the fingerprint of what it was made from.
///
/// Nothing is evicted. Each build fills a new cache from the last one, and unused entries are dropped with the old.
#[derive(Clone)]
pub struct Cache<T>(FxHashMap<Fingerprint, T>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> Cache<T> {
    pub fn get(&self, fingerprint: Fingerprint) -> Option<&T> {
        self.0.get(&fingerprint)
    }

    pub fn has(&self, fingerprint: Fingerprint) -> bool {
        self.0.contains_key(&fingerprint)
    }

    /// Removes the entry, for results that can be used in only one place, such as chunks.
    pub fn take(&mut self, fingerprint: Fingerprint) -> Option<T> {
        self.0.remove(&fingerprint)
    }

    pub fn insert(&mut self, fingerprint: Fingerprint, made: T) {
        self.0.insert(fingerprint, made);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (Fingerprint, &T)> {
        self.0.iter().map(|(&fingerprint, made)| (fingerprint, made))
    }
}

impl<T> Extend<(Fingerprint, T)> for Cache<T> {
    fn extend<I: IntoIterator<Item = (Fingerprint, T)>>(&mut self, entries: I) {
        self.0.extend(entries);
    }
}
