//! Tells whether a chunk would come out as it did before, without filling it.

use std::hash::{Hash, Hasher};

use bytemuck::cast_slice;

use super::chunk::{Chunk, Finish};
use crate::cache::{ContentHasher, Fingerprint};
use crate::kernels::Piece;

impl Chunk {
    /// Equal for chunks whose surfaces and collision are equal.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        for surface in &self.surfaces {
            hasher.add(&(surface.material, surface.layout, &surface.pieces));
        }
        hasher.add(&(&self.solids, self.collision_tolerance.to_bits(), self.finish));
        self.ends.iter().for_each(|end| hasher.add_numbers(&[end.position, end.outward]));
        hasher.finish()
    }
}

impl Hash for Finish {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.texel_size.map(f64::to_bits), self.strips, self.lods).hash(state);
    }
}

impl Hash for Piece {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Swept(band) => {
                band.section.hash(state);
                state.write(cast_slice(band.rings()));
                state.write(cast_slice(&[band.v.per_metre, band.v.offset, band.v.per_lead.into()]));
                band.is_faceted.hash(state);
                for (lifts, column) in
                    band.lifts.iter().flat_map(|lifts| band.section.columns.iter().map(move |it| (lifts, it)))
                {
                    lifts
                        .of_point(column.point)
                        .iter()
                        .for_each(|field| state.write(cast_slice(&field[band.range.clone()])));
                    state.write(cast_slice(&lifts.up.to_array()));
                }
                band.marks.iter().for_each(|(_, marks)| state.write(cast_slice(marks)));
            }
            Self::Bent(bent) => {
                (bent.model.fingerprint, bent.mirrored).hash(state);
                state.write(cast_slice(bent.frames()));
                bent.marks.iter().for_each(|marks| state.write(cast_slice(marks)));
            }
            Self::Plain(mesh) => {
                state.write(cast_slice(&mesh.vertices));
                state.write(cast_slice(&mesh.triangles));
            }
        }
    }
}
