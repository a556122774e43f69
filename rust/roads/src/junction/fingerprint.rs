//! Tells whether a junction would come out as it did before, without making it.
//!
//! The fingerprint holds all that the mesh is worked out from. That includes distances along the roads, and the
//! nearby cross-sections that it interpolates between, because those decide how its points are rounded.

use splineworks_mesh::{ContentHasher, Fingerprint};
use splineworks_path::Limits;

use super::{Junction, TrimmedRoad};
use crate::road::{Mouth, RoadSource};

/// A junction samples its roads up to a metre past its mouths, for their slopes. This is that, with some to spare.
const SAMPLED_BEYOND: f64 = 2.0;

impl Junction {
    pub(super) fn fingerprint(&self, mouths: &[Fingerprint]) -> Fingerprint {
        let mut hasher = ContentHasher::default();
        for part in &self.parts {
            add_part(&mut hasher, part);
        }
        hasher.add(&mouths);
        hasher.add(&self.roof_mouths().map(|mouths| Vec::from_iter(mouths.iter().map(of_mouth))));
        self.hash_attributes(&mut hasher);
        for contact in &self.contacts {
            hasher.add_numbers(&[contact.centre]);
            hasher.add(&(contact.touch as u8, contact.pavement));
            for approach in &contact.approaches {
                hasher.add(&(approach.road, approach.distance.to_bits(), approach.end.map(|end| end as u8)));
            }
        }
        for filler in &self.fillers.shapes {
            hasher.add_numbers(filler);
        }
        hasher.add_numbers(self.fillers.obstacles.as_flattened());
        let rules = &self.rules;
        hasher.add_numbers(&[rules.kerb_radius, rules.roundabout_radius, self.centre.x, self.centre.z]);
        hasher.add(&(rules.control as u8, rules.crossings, self.keeps_left));
        hasher.finish()
    }
}

fn add_part(hasher: &mut ContentHasher, TrimmedRoad { road, gap, extent }: &TrimmedRoad) {
    let RoadSource { transform, options, bodies, is_off, .. } = &road.source;
    let Limits { points, triangles, collision_triangles } = options.limits;
    hasher.add(&(road.key, road.style_fingerprint, bodies, is_off, road.reach.to_bits()));
    hasher.add(&(options.collision, options.finish, points, triangles, collision_triangles));
    hasher.add_numbers(&transform.to_cols_array());
    hasher.add_numbers(&[gap.ends(), extent.ends()]);
    road.hash_shape(extent.grown(SAMPLED_BEYOND), hasher);
    if !road.source.spline_path.points.hidden_lanes.is_empty() {
        for taper in road.stations(*extent).map(|distance| road.taper_at(distance)) {
            hasher.add(&(taper.hidden[0], taper.hidden[1]));
            hasher.add_numbers(&taper.range.ends());
        }
    }
    // An island may be lined as the road is here, where no arm has a mouth.
    if gap.start.is_infinite() {
        hasher.add(&of_mouth(&road.mouth(extent.start, false)));
    }
}

pub(super) fn of_mouth(mouth: &Mouth) -> Fingerprint {
    let mut hasher = ContentHasher::default();
    hasher.add_numbers(&mouth.top);
    if let Some(floor) = &mouth.floor {
        hasher.add_numbers(&floor.positions);
    }
    for roadside in mouth.verges.iter().chain(mouth.roadsides.iter().flatten()) {
        for strip in &roadside.strips {
            hasher.add(&(strip.material, strip.v.per_metre.to_bits()));
            hasher.add_numbers(&strip.vertices);
        }
        if let Some((_, cap)) = &roadside.cap {
            hasher.add_numbers(&cap.vertices);
        }
    }
    for tiling in mouth.tilings.iter().flatten() {
        hasher.add(&(tiling.roadside_layer.layer, tiling.roadside_layer.side as usize));
        hasher.add_numbers(&[tiling.offset]);
    }
    hasher.finish()
}
