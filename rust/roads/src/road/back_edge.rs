//! The line at which a road ends and the land beside it starts: the back of its pavement, or else of its verge.

use glam::{DVec3, Vec2};
use splineworks_layers::Sweep;
use splineworks_path::limits::Budget;
use splineworks_path::{Attribute, Interval, Limits, Path, Ring, Side};

use super::Road;

/// Metres above the path. What starts higher does not stand on the ground, and what reaches higher is a wall.
const KNEE_HEIGHT: f32 = 0.5;
const ON_THE_GROUND: f32 = 0.2;
/// Metres. Corners of a section that are this near to its outermost are on its back.
const ON_THE_BACK: f32 = 1e-3;
/// Metres. A pavement is at least this wide.
const LEAST_PAVEMENT: f32 = 0.8;

impl Road {
    /// Whether people could walk beside it.
    pub fn has_pavement(&self) -> bool {
        self.roadside_layers.iter().filter_map(|layer| layer.sweep.as_ref()).any(|sweep| {
            let [left, right] = sweep.span();
            right - left >= LEAST_PAVEMENT
                && sweep.section().iter().all(|point| point.y + sweep.alignment.offset.y < KNEE_HEIGHT)
        })
    }

    /// The sweep that reaches furthest on the spline's own `side`, and the corner of its section that the land meets.
    fn back(&self, side: Side, distance: f64) -> (&Sweep, Vec2) {
        let (path, on_path) = self.source.spline_path.locate(self.wrap(distance)).expect("a road has a path");
        let shown = self
            .roadside_layers
            .iter()
            .filter(|layer| layer.side == side && self.shows(&self.source.style.layers[layer.layer], distance));
        let stands =
            |sweep: &&Sweep| sweep.section().iter().any(|point| point.y + sweep.alignment.offset.y < ON_THE_GROUND);
        let sweeps = shown.filter_map(|layer| layer.sweep.as_ref()).filter(stands).chain([&self.deck.sweep]);
        let reach = |sweep: &&Sweep| {
            let at = |attribute: Attribute| path.channels[attribute].at(on_path).value;
            let scale = sweep.alignment.drawn_width.map_or(at(Attribute::Size), |drawn| at(Attribute::Width) / drawn);
            side.pick(-1.0, 1.0) * (sweep.span()[side] * scale + sweep.alignment.sideways_at(path, on_path))
        };
        let sweep = sweeps.max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or(&self.deck.sweep);
        let on_back = sweep.section().iter().filter(|point| (point.x - sweep.span()[side]).abs() < ON_THE_BACK);
        let merit = |point: &&Vec2| {
            if point.y + sweep.alignment.offset.y < KNEE_HEIGHT { point.y } else { -KNEE_HEIGHT - point.y }
        };
        (sweep, on_back.max_by(|a, b| merit(a).total_cmp(&merit(b))).copied().unwrap_or_default())
    }

    fn on_back(&self, (sweep, corner): (&Sweep, Vec2), path: &Path, ring: &Ring) -> DVec3 {
        self.source.transform.transform_point3a(sweep.position(path, ring, corner)).as_dvec3()
    }

    /// On the right of someone who walks the road one way, at one distance.
    pub fn back_point(&self, distance: f64, forward: bool) -> DVec3 {
        let back @ (sweep, _) = self.back(Side::Left.flipped_if(forward != self.is_mirrored()), distance);
        let (path, on_path) = self.source.spline_path.locate(self.wrap(distance)).expect("a road has a path");
        self.on_back(back, path, &sweep.mouth_ring(path, on_path))
    }

    /// The same over a range, through the very rings of the mesh, in the order that they are walked.
    pub fn back_edge(&self, range: Interval, forward: bool) -> Vec<DVec3> {
        let back @ (sweep, _) = self.back(Side::Left.flipped_if(forward != self.is_mirrored()), range.middle());
        let mut points = Vec::new();
        for lap in [0.0, self.length()].into_iter().take(1 + usize::from(self.is_loop)) {
            for segment in &self.source.spline_path.segments {
                let own = range.shifted(-lap).clamped_to(segment.range()).shifted(-segment.offset());
                if own.length() > segment.margin
                    && let Ok(rings) = sweep.rings(segment.path(), own, &Budget::new(Limits::default(), 1))
                {
                    points.extend(rings.iter().map(|ring| self.on_back(back, segment.path(), ring)));
                }
            }
        }
        if !forward {
            points.reverse();
        }
        points
    }
}
