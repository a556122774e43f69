//! Tells whether a chunk would come out as it did before, without filling it.

use std::hash::{Hash, Hasher};

use bytemuck::cast_slice;

use super::chunk::{Chunk, Finish};
use super::collision::ChunkEnd;
use crate::cache::{Content, ContentHasher, Fingerprint};
use crate::kernels::{Bent, Piece};

impl Chunk {
    /// Equal for chunks whose surfaces and collision are equal.
    pub fn fingerprint(&self) -> Fingerprint {
        (self.drawn_fingerprint(), self.collision_fingerprint()).fingerprint()
    }

    pub fn drawn_fingerprint(&self) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        for surface in &self.surfaces {
            hasher.add(&(surface.material, surface.layout, &surface.pieces));
            // The skin's bounds follow from its weights and the pieces.
            hasher.add_numbers(&surface.skin.vertices);
        }
        hasher.add(&(self.finish, self.bones, self.berths.count, &self.berths.sample));
        hasher.finish()
    }

    pub fn collision_fingerprint(&self) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        hasher.add(&(&self.colliders, self.collision_tolerance.to_bits()));
        for &ChunkEnd { position, outward, overlap } in &self.ends {
            hasher.add_numbers(&[position, outward]);
            hasher.add_numbers(&[overlap]);
        }
        hasher.finish()
    }
}

impl Hash for Finish {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.texel_size.map(f64::to_bits), self.lods).hash(state);
    }
}

impl Hash for Bent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.model.fingerprint, self.mirrored, self.berth).hash(state);
        state.write(cast_slice(self.frames()));
        if let Some(attributes) = &self.attributes {
            state.write(cast_slice(attributes));
        }
    }
}

impl Hash for Piece {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Swept(band) => {
                band.section.hash(state);
                state.write(cast_slice(band.rings()));
                state.write(cast_slice(&[band.v.per_metre, band.v.offset, band.v.per_lead.into()]));
                (band.is_faceted, band.v.is_swapped).hash(state);
                for (_, position) in band.pinned() {
                    state.write(cast_slice(&position.to_array()));
                }
                if let Some(lifts) = &band.lifts {
                    for column in &band.section.columns {
                        for field in lifts.of_point(column.point) {
                            state.write(cast_slice(&field[band.range.clone()]));
                        }
                        state.write(cast_slice(&lifts.up.to_array()));
                    }
                }
                if let Some(attributes) = &band.attributes {
                    state.write(cast_slice(&attributes.values));
                }
            }
            Self::Bent(bent) => bent.hash(state),
            Self::Plain(mesh) => {
                state.write(cast_slice(&mesh.vertices));
                state.write(cast_slice(&mesh.triangles));
            }
        }
    }
}
