//! Where one cross-section lies.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3A};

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
    /// The point (x, y) slides within the section by `flow[0] + flow[1] * x + flow[2] * y` a metre.
    pub flow: [Vec2; 3],
    /// How far a mitre puts the origin ahead of its distance.
    pub lead: f32,
    pub flags: u32,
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
