//! Where one cross-section lies.

use std::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
use glam::{Vec2, Vec3, Vec3A};

use super::ring_block::RingBlock;
use crate::ends::End;
use crate::wide::Floats;

/// Maps a section's (x, y) into space, and says how that map changes along the path.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ring {
    pub distance: f64,
    pub origin: Vec3,
    /// The axes carry scale, and lean along the path in a mitre.
    pub x: Vec3,
    pub y: Vec3,
    pub forward: Vec3,
    /// How far a mitre puts the origin ahead of its distance.
    pub lead: f32,
    pub flags: u32,
    /// The point (x, y) slides within the section by `flow[0] + flow[1] * x + flow[2] * y` a metre.
    pub flow: [Vec2; 3],
}

impl Ring {
    /// No quads join this ring to the one before.
    pub const DETACHED: u32 = 1;
    /// A solid starts here: the ring before, if any, ended another.
    pub const OPENS: u32 = 2;
    /// The ring is collapsed to a point. Its axes are tiny rather than zero, to keep their directions.
    pub const PINCHED: u32 = 4;
    /// This is the first ring of the next segment.
    pub const BORROWED: u32 = 8;

    #[inline]
    pub fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn flows(&self) -> bool {
        bytemuck::cast::<_, [u64; 3]>(self.flow) != [0; 3]
    }

    /// Every position in a sweep comes from this one expression, so that seams match bit for bit.
    #[inline(always)]
    pub fn place([origin, x, y]: [Vec3A; 3], point: Vec2) -> Vec3A {
        origin + x * point.x + y * point.y
    }

    #[inline(always)]
    pub fn axes(&self) -> [Vec3A; 3] {
        [self.origin.into(), self.x.into(), self.y.into()]
    }

    #[inline]
    pub fn position(&self, point: Vec2) -> Vec3A {
        if self.is(Self::PINCHED) { self.origin.into() } else { Self::place(self.axes(), point) }
    }

    /// The x and y axes made perpendicular to the path, and how far each of them leans along it.
    #[inline(always)]
    pub fn square_axes(&self) -> ([Vec3A; 2], Vec2) {
        let [_, x, y] = self.axes();
        let forward = Vec3A::from(self.forward);
        let lean = Vec2::new(x.dot(forward), y.dot(forward));
        ([x - forward * lean.x, y - forward * lean.y], lean)
    }
}

/// The rings of one sweep, with the facts that would otherwise each take a pass over them.
#[derive(Clone, Debug)]
pub struct Rings {
    rings: Vec<Ring>,
    /// The indices of those that are `DETACHED`. The first ring's may be missing.
    detached: Vec<usize>,
    any_flows: bool,
}

impl Rings {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { rings: Vec::with_capacity(capacity), detached: Vec::new(), any_flows: false }
    }

    #[inline]
    pub(super) fn push(&mut self, ring: Ring) {
        if ring.is(Ring::DETACHED) {
            self.detached.push(self.rings.len());
        }
        self.any_flows |= ring.flows();
        self.rings.push(ring);
    }

    /// Appends a block of rings that have no flags.
    #[inline(always)]
    pub(super) fn push_block<S: Simd>(&mut self, block: &RingBlock<Floats<S>>) {
        self.any_flows |= block.flows();
        block.append_to(&mut self.rings);
    }

    /// Replaces the first ring or the last.
    pub fn set_end(&mut self, end: End, ring: Ring) {
        self.any_flows |= ring.flows();
        let index = end.index_in(&self.rings);
        self.rings[index] = ring;
    }

    /// `change` must leave the flags as they are.
    pub fn reshape(&mut self, change: impl FnMut(&mut Ring)) {
        self.rings.iter_mut().for_each(change);
        self.any_flows = self.rings.iter().any(Ring::flows);
    }

    /// The rings in a range, after its first, that no quads join to the one before.
    pub fn breaks(&self, range: Range<usize>) -> &[usize] {
        let later = &self.detached[self.detached.partition_point(|&ring| ring <= range.start)..];
        &later[..later.partition_point(|&ring| ring < range.end)]
    }

    /// How many rows of quads join the rings in a range.
    pub fn row_count(&self, range: Range<usize>) -> usize {
        range.len().saturating_sub(1) - self.breaks(range).len()
    }

    /// Whether the section grows or turns at any ring in a range.
    pub fn flow_within(&self, range: Range<usize>) -> bool {
        self.any_flows && self.rings[range].iter().any(Ring::flows)
    }
}

impl FromIterator<Ring> for Rings {
    fn from_iter<I: IntoIterator<Item = Ring>>(rings: I) -> Self {
        let rings = rings.into_iter();
        let mut all = Self::with_capacity(rings.size_hint().0);
        rings.for_each(|ring| all.push(ring));
        all
    }
}

impl Deref for Rings {
    type Target = [Ring];

    #[inline(always)]
    fn deref(&self) -> &[Ring] {
        &self.rings
    }
}
