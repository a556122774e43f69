//! Tells whether a junction would come out as it did before, without making it. Distances along its roads are left
//! out, since an edit far away changes those.

use splineworks_mesh::{ContentHasher, Fingerprint, Vertex};
use splineworks_path::Side;

use super::Junction;
use crate::road::{Mouth, RoadSource};

impl Junction {
    /// Of the bodies that its collision goes into, which have no part in what is drawn.
    pub(crate) fn body_fingerprint(&self) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        self.parts.iter().for_each(|part| hasher.add(&part.road.source.bodies));
        hasher.finish()
    }

    pub(super) fn fingerprint(&self, mouths: &[Mouth]) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        for part in &self.parts {
            let RoadSource { transform, options, is_off, .. } = &part.road.source;
            hasher.add(&(
                part.road.style_fingerprint,
                is_off,
                part.opening.ends().map(f64::is_finite),
                part.road.reach.to_bits(),
            ));
            hasher.add(&(options.collision, options.finish));
            hasher.add_numbers(&transform.to_cols_array());
            for section in part.road.sections_over(part.extent) {
                hasher.add_numbers(&[section.edges[Side::Left], section.middle, section.edges[Side::Right]]);
            }
        }
        for (arm, mouth) in self.arms.iter().zip(mouths) {
            let roadsides = mouth.verges.iter().chain(mouth.roadsides.iter().flatten());
            for Vertex { position, normal, .. } in
                roadsides.flat_map(|it| &it.strips).flat_map(|it| &it.vertices).chain(&mouth.top)
            {
                hasher.add_numbers(&[*position, *normal]);
            }
            mouth
                .tilings
                .iter()
                .flatten()
                .for_each(|tiling| hasher.add(&(tiling.roadside_layer.layer, tiling.roadside_layer.side as usize)));
            hasher.add_numbers(&[arm.road.slopes(arm.section.distance)]);
        }
        self.contacts
            .iter()
            .for_each(|contact| hasher.add_numbers(&[contact.centre.extend(f64::from(contact.touch as u8))]));
        self.fillers.iter().for_each(|shape| hasher.add_numbers(shape));
        let rules = &self.rules;
        hasher.add_numbers(&[rules.kerb_radius, rules.roundabout_radius, self.centre.x, self.centre.z]);
        hasher.add(&(rules.control as u8, rules.crossings, self.keeps_left));
        hasher.finish()
    }
}
