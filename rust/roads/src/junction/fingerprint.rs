//! Tells whether a junction would come out as it did before, without making it. Distances along its roads are left
//! out, since an edit far away changes those.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::cast_slice;
use rustc_hash::FxHasher;
use splineworks_mesh::Vertex;

use super::Junction;
use crate::road::{Mouth, RoadSource};

impl Junction {
    /// Styles count by their addresses, so it holds only while the junction is kept.
    pub(super) fn fingerprint(&self, mouths: &[Mouth]) -> u64 {
        let mut hasher = FxHasher::default();
        for part in &self.parts {
            let RoadSource { style, transform, options, bodies, is_off, .. } = &part.road.source;
            (Arc::as_ptr(style), bodies, is_off, part.opening.map(f64::is_finite), part.road.reach.to_bits())
                .hash(&mut hasher);
            (options.collision, options.finish).hash(&mut hasher);
            hasher.write(cast_slice(&transform.to_cols_array()));
            for section in part.road.sections_over(part.extent) {
                hasher.write(cast_slice(&[section.edges[0], section.middle, section.edges[1]]));
            }
        }
        for (arm, mouth) in self.arms.iter().zip(mouths) {
            let roadsides = mouth.verges.iter().chain(mouth.roadsides.iter().flatten());
            for Vertex { position, normal, .. } in
                roadsides.flat_map(|it| &it.strips).flat_map(|it| &it.vertices).chain(&mouth.top)
            {
                hasher.write(cast_slice(&[*position, *normal]));
            }
            mouth
                .tilings
                .iter()
                .flatten()
                .for_each(|tiling| (tiling.roadside_layer.layer, tiling.roadside_layer.side).hash(&mut hasher));
            hasher.write(cast_slice(&[arm.road.slopes(arm.section.distance)]));
        }
        self.contacts
            .iter()
            .for_each(|contact| hasher.write(cast_slice(&[contact.centre.extend(f64::from(contact.touch as u8))])));
        self.fillers.iter().for_each(|shape| hasher.write(cast_slice(shape)));
        let rules = &self.rules;
        hasher.write(cast_slice(&[rules.kerb_radius, rules.roundabout_radius, self.centre.x, self.centre.z]));
        (rules.control as u8, rules.crossings, self.keeps_left).hash(&mut hasher);
        hasher.finish()
    }
}
