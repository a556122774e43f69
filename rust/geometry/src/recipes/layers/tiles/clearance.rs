//! Stops tiles beside the path where a corner or a tight turn cuts their line, so that none stands in the road.

use glam::Vec3A;

use super::LayerContext;
use super::laying::Tile;
use crate::layout::Ring;
use crate::points::{Attribute, precision};

/// In offsets, how far along the path the other leg of a corner may be. What lies beyond is a crossing.
const WINDOW: f64 = 10.0;
/// The share of its offset that a tile must keep.
const KEPT: f64 = 0.99;
/// A tile with less than this share of its slot left is dropped.
const LEAST_SHARE: f64 = 0.1;

pub(super) struct Clearance<'a> {
    on_centre: &'a LayerContext<'a>,
    /// How far above their line the rings of the tiles are.
    height: f32,
}

impl<'a> Clearance<'a> {
    pub fn new(on_centre: &'a LayerContext<'a>) -> Self {
        Self { on_centre, height: on_centre.alignment.offset.y }
    }

    /// What is left of a tile. `locate` gives its ring at a distance, and that distance on the centre line.
    pub fn cut<'t>(&self, tile: Tile<'t>, locate: impl Fn(&Tile, f64) -> (Ring, f64)) -> Option<Tile<'t>> {
        if self.on_centre.alignment.is_centred() {
            return Some(tile);
        }
        let (is_clear, middle) = (|distance: f64| self.is_clear(locate(&tile, distance)), tile.middle());
        // Just inside, so that an end on a corner is seen from the tile's own leg.
        let ends = tile.slot.map(|end| end + (middle - end) * 1e-6);
        if !tile.fills_slot {
            let half = (0.5 * f64::from(tile.kind.bounds.size().z * tile.kind.scale)).min(ends[1] - middle);
            return [middle, middle - half, middle + half].into_iter().all(is_clear).then_some(tile);
        }
        let inside = [middle, ends[0], ends[1]].into_iter().find(|&distance| is_clear(distance))?;
        let slot = [0, 1].map(|end| {
            if is_clear(ends[end]) && (inside == middle || inside == ends[end]) {
                return tile.slot[end];
            }
            let (mut clear, mut blocked) = (inside, if inside == middle { ends[end] } else { middle });
            for _ in 0..16 {
                let between = clear.midpoint(blocked);
                *(if is_clear(between) { &mut clear } else { &mut blocked }) = between;
            }
            clear
        });
        (slot[1] - slot[0] > LEAST_SHARE * (tile.slot[1] - tile.slot[0])).then_some(Tile { slot, ..tile })
    }

    fn is_clear(&self, (ring, distance): (Ring, f64)) -> bool {
        let LayerContext { path, alignment, accuracy, .. } = self.on_centre;
        let distance = path.wrap(distance);
        let offset = f64::from(alignment.sideways(path.channels[Attribute::Width].at(distance).value).abs());
        let up = if self.height == 0.0 { Vec3A::ZERO } else { path.frame_at(distance).up };
        let foot = (Vec3A::from(ring.origin) - up * self.height).as_dvec3();
        // A foot that has drifted towards its own leg is no nearer to another for that.
        let own = path.spans[path.span_at(distance)];
        let beside = (foot - own.position(own.fraction(distance)))
            .reject_from_normalized(own.pose(own.fraction(distance)).1.as_dvec3());
        let gap = KEPT * offset.min(beside.length().max(0.8 * offset))
            - f64::from(accuracy.tolerance).min(0.1 * offset)
            - 4.0 * precision(foot);
        gap <= 0.0 || !path.passes_within(foot, gap, distance, WINDOW * offset)
    }
}
