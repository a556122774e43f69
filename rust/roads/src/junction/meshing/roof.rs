//! The roof of a junction of tunnels: the same slab as its paving, between the roads' roofs.

use splineworks_path::Side;

use super::{IslandTemplate, Mesher, PlacedKerb};
use crate::junction::Junction;
use crate::road::{Mouth, Road};

impl Road {
    fn roof_mouth(&self, distance: f64, leaves_forward: bool) -> Option<Mouth<'_>> {
        Some(self.mouth_of(&self.roof.as_ref()?.slab, distance, leaves_forward))
    }
}

impl Junction {
    /// One for each arm. None if it has no roof.
    pub(in crate::junction) fn roof_mouths(&self) -> Option<Vec<Mouth<'_>>> {
        if !self.has_roof() {
            return None;
        }
        self.arms.iter().map(|arm| arm.road.roof_mouth(arm.section.distance, arm.leaves_forward)).collect()
    }
}

impl Mesher<'_> {
    /// `loops` are the paving's. The roof's edges follow them as the tops of walls do, so that no light comes between.
    pub(super) fn add_roof(&mut self, loops: &[Vec<PlacedKerb>], template: Option<IslandTemplate>) -> Option<()> {
        let junction = self.junction;
        let mouths = junction.roof_mouths()?;
        let road = junction.main_road();
        let slab = &road.roof.as_ref()?.slab;
        let template = match template {
            Some(below) => Some(IslandTemplate { mouth: below.road.roof_mouth(below.distance, false)?, ..below }),
            None => None,
        };
        let mut raised = loops.to_vec();
        for PlacedKerb { kerb, points, corner } in raised.iter_mut().flatten() {
            let ends = match (kerb.arms, &template) {
                (Some([from, to]), _) => [mouths[from].edge(Side::Right), mouths[to].edge(Side::Left)],
                (None, Some(IslandTemplate { mouth, start, .. })) => {
                    [corner.moved_from(start, mouth.edge(Side::Right)); 2]
                }
                (None, None) => return None,
            };
            *points = corner.trace(ends).collect();
        }
        let heights = junction.shape().heights.raised_by(slab.lift() - road.deck.lift());
        let mut roofer = Mesher { junction, slab, body: road.body_of(slab), mouths, made: self.made };
        roofer.add_slab(&raised, &heights, template.as_ref())
    }
}
