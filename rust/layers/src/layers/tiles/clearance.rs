//! Stops tiles beside the path where a corner or a tight turn cuts their line, so that none stands in the road.

use glam::Vec3A;
use splineworks_path::{Interval, precision};

use super::LayerContext;
use super::layout::Tile;
use super::placer::TilePlacer;

/// How far along the path the other leg of a corner may be, in multiples of the offset. Anything further is a crossing.
const WINDOW: f64 = 10.0;
/// The fraction of its offset that a tile must keep.
const MIN_OFFSET_FRACTION: f64 = 0.99;
/// A tile that the outside of a turn stretches this much is divided, if its chord cuts the corner.
const MAX_STRETCH: f64 = 1.5;
/// A tile with less than this fraction of its slot left is dropped.
const LEAST_FRACTION: f64 = 0.1;
/// A fraction of the way to a tile's middle. Tested this far inside, an end on a corner is on the tile's own leg.
const END_INSET: f64 = 1e-6;
/// How often a slot is halved to find where it stops being clear.
const BISECTIONS: usize = 16;

pub(super) struct Clearance<'a> {
    pub on_centre: &'a LayerContext<'a>,
    pub placer: &'a TilePlacer<'a>,
    /// Takes a tile's distance onto the centre line.
    pub to_centre: &'a dyn Fn(f64) -> f64,
}

impl Clearance<'_> {
    pub fn divide<'t>(&self, tile: Tile<'t>) -> impl Iterator<Item = Tile<'t>> + use<'t> {
        let slot = tile.slot;
        let mut count = 1.0;
        if tile.fills_slot && !self.placer.bends(&tile) {
            let [start, end] = self.placer.chord(&tile);
            let sag = start.midpoint(end).distance(self.placer.ring_at(&tile, tile.middle()).origin.into());
            let stretch = f64::from(start.distance(end)) / slot.length();
            if stretch > MAX_STRETCH && f64::from(sag) > 0.05 * self.offset((self.to_centre)(tile.middle())) {
                count = stretch.round().min(8.0);
            }
        }
        let at = move |end: u32| if f64::from(end) == count { slot.end } else { slot.lerp(f64::from(end) / count) };
        (0..count as u32).map(move |part| Tile { slot: Interval::new(at(part), at(part + 1)), ..tile })
    }

    /// The tile shortened to the part of its slot that is clear of the path, if enough is.
    pub fn cut<'t>(&self, tile: Tile<'t>) -> Option<Tile<'t>> {
        let is_clear = |distance: f64| self.is_clear(&tile, distance);
        let middle = tile.middle();
        let inner = tile.slot.map(|end| end + (middle - end) * END_INSET);
        if !tile.fills_slot {
            let half = (0.5 * f64::from(tile.model.bounds.size().z * tile.model.scale)).min(inner.end - middle);
            return [middle, middle - half, middle + half].into_iter().all(is_clear).then_some(tile);
        }
        let inside = [middle, inner.start, inner.end].into_iter().find(|&distance| is_clear(distance))?;
        let slot = Interval::from_fn(|end| {
            if is_clear(inner.at(end)) && (inside == middle || inside == inner.at(end)) {
                return tile.slot.at(end);
            }
            let mut clear = inside;
            let mut blocked = if inside == middle { inner.at(end) } else { middle };
            for _ in 0..BISECTIONS {
                let between = clear.midpoint(blocked);
                if is_clear(between) {
                    clear = between;
                } else {
                    blocked = between;
                }
            }
            clear
        });
        (slot.length() > LEAST_FRACTION * tile.slot.length()).then_some(Tile { slot, ..tile })
    }

    fn offset(&self, on_centre: f64) -> f64 {
        let LayerContext { path, alignment, .. } = self.on_centre;
        alignment.sideways_at(path, path.wrap(on_centre)).abs().into()
    }

    /// Whether a tile at this distance keeps its offset from the nearby legs of the path too.
    fn is_clear(&self, tile: &Tile, distance: f64) -> bool {
        let LayerContext { path, alignment, accuracy, .. } = self.on_centre;
        let ring = self.placer.ring_at(tile, distance);
        let distance = path.wrap((self.to_centre)(distance));
        let offset = self.offset(distance);
        let foot = (Vec3A::from(ring.origin) - Vec3A::from(ring.y).normalize_or_zero() * alignment.offset.y).as_dvec3();
        // A foot that has drifted towards its own leg is no nearer to another for that.
        let own = path.spans[path.span_at(distance)];
        let beside = (foot - own.position(own.fraction(distance)))
            .reject_from_normalized(own.pose(own.fraction(distance)).1.as_dvec3());
        let gap = MIN_OFFSET_FRACTION * offset.min(beside.length().max(0.8 * offset))
            - f64::from(accuracy.tolerance).min(0.1 * offset)
            - 4.0 * precision(foot);
        gap <= 0.0 || !path.passes_within(foot, gap, distance, WINDOW * offset)
    }
}
