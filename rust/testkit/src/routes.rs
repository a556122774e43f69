//! Obstacles for pipes to be routed round.

use glam::{Affine3A, Vec3};
use splineworks_pipes::{Collider, SolidRole, Solids};

pub fn add_blocks(solids: &mut Solids, blocks: &[[[f32; 3]; 2]], role: SolidRole) {
    for [min, max] in blocks.iter().map(|block| block.map(Vec3::from)) {
        solids
            .add(Collider::Box { half_size: 0.5 * (max - min) }, Affine3A::from_translation(min.midpoint(max)), role)
            .unwrap();
    }
}
