//! The bed under one junction.

use glam::{Affine3A, DVec2, DVec3, Vec3};
use splineworks_layers::{Formation, Grading, GroundMode};
use splineworks_mesh::Content;
use splineworks_path::{Attribute, Id, Result};
use splineworks_roads::flat::{self, at_height, on_map};
use splineworks_roads::{DeckLine, Junction, RoadSource, TrimmedRoad};

use super::StampCache;
use super::strips::Strip;
use crate::bed::{self, Bed, Face};

/// Metres. Under a bridge, fill falls to nothing over this length, which is sampled this often.
const ABUTMENT_SLOPE: f64 = 5.0;
const ABUTMENT_SPACING: f64 = 1.5;

/// A ground layer of a road, where the road enters a junction.
struct Approach {
    formation: Formation,
    /// The fraction of any fill that the layer gets there.
    fill: f32,
}

fn approaches_of(TrimmedRoad { road, extent, .. }: &TrimmedRoad) -> impl Iterator<Item = Approach> {
    let RoadSource { spline_path, style, options, .. } = &road.source;
    let distance = road.wrap(extent.middle());
    style.ground_layers().filter_map(move |(layer, ground)| {
        let (path, along) = spline_path.locate(distance)?;
        let covered = Strip::extent(spline_path, options.trim, layer);
        let is_hidden = path.gaps(layer.mask).iter().any(|gap| gap.contains_half_open(along));
        if is_hidden || !covered.contains(distance) {
            return None;
        }
        let fill = match ground.mode {
            GroundMode::CutAndFill => path.channels[Attribute::Conform].at(along).value.clamp(0.0, 1.0),
            GroundMode::Bridge | GroundMode::Tunnel => 0.0,
        };
        Some(Approach { formation: style.formation(ground, path).ok()?, fill })
    })
}

/// Where fill slopes away from the ends of the roads that have it, under a bridge that has none.
struct Abutment {
    filled: Vec<DeckLine>,
}

impl Abutment {
    /// None if every road is on fill.
    fn of(junction: &Junction) -> Option<Self> {
        let is_on_fill = |part: &&TrimmedRoad| approaches_of(part).all(|approach| approach.fill > 0.0);
        let filled = Vec::from_iter(junction.parts.iter().filter(is_on_fill));
        if filled.len() == junction.parts.len() {
            return None;
        }
        Some(Self { filled: filled.into_iter().map(TrimmedRoad::deck_line).collect() })
    }

    /// From 1 on a road that has fill, to 0 at the foot of the slope.
    fn share_of_fill(&self, point: DVec2) -> f32 {
        let gap = |line: &DeckLine| {
            let near = line.nearest(point);
            let past_end = (point - near.centre()).dot(near.forward()).abs();
            past_end.max(point.distance(near.centre()) - near.half_width() - ABUTMENT_SLOPE)
        };
        (1.0 - self.filled.iter().map(gap).fold(ABUTMENT_SLOPE, f64::min) / ABUTMENT_SLOPE) as f32
    }
}

/// Adds a junction's bed, graded like the road that has the most fill there. Under a roof, tunnels keep their cover.
pub(super) fn lay(id: Id, junction: &Junction, to_grid: Affine3A, cache: &mut StampCache) -> Result<()> {
    cache.lay((id, to_grid).fingerprint(), |cache| {
        let approaches: Vec<_> = junction.parts.iter().flat_map(approaches_of).collect();
        let Some(Approach { formation, fill }) = approaches.iter().max_by(|a, b| a.fill.total_cmp(&b.fill)) else {
            return Ok(());
        };
        let abutment = if *fill > 0.0 { Abutment::of(junction) } else { None };
        let spacing = if abutment.is_some() { ABUTMENT_SPACING } else { f64::INFINITY };
        let Some((paving, kerbs)) = junction.surface(spacing) else { return Ok(()) };
        let sink = approaches.iter().map(|approach| approach.formation.sink).fold(0.0, f32::max);
        let shoulder = f64::from(formation.shoulder.max(cache.grid.cell().length()));
        let margin = shoulder + junction.roads().map(|road| road.reach).fold(0.0, f64::max);

        let (mode, lift, whole_fill) = if formation.grading.mode == GroundMode::Tunnel && junction.has_roof() {
            (GroundMode::Tunnel, formation.tunnel_height - sink, 1.0)
        } else {
            (GroundMode::CutAndFill, -sink, *fill)
        };
        let corner = |at: DVec3| {
            let fill = abutment.as_ref().map_or(whole_fill, |abutment| fill * abutment.share_of_fill(on_map(at)));
            (to_grid.transform_point3(at.as_vec3()) + Vec3::Y * lift).extend(fill)
        };
        let mut corners: Vec<_> = paving.positions.iter().map(|at| corner(at.as_dvec3())).collect();
        for kerb in &kerbs {
            for (index, &point) in kerb.iter().enumerate() {
                let outside = at_height(on_map(point) + outward(kerb, index) * margin, point.y);
                corners.extend([point, outside].map(corner));
            }
        }
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Ok(());
        }
        let grading = Grading { mode, ..formation.grading };
        cache.add(bed::fingerprint(&corners, &grading, ()), |grid| {
            let mut bed = Bed::new(corners, grading, grid);
            let mut first = paving.positions.len();
            bed.faces.extend(paving.triangles.iter().map(|&corners| Face { corners, headroom: 0.8 * sink }));
            for kerb in &kerbs {
                for back in (first..).step_by(2).take(kerb.len() - 1) {
                    bed.add_quad([back, back + 1, back + 3, back + 2], f32::INFINITY);
                    bed.add_rim(back + 1, back + 3);
                }
                first += 2 * kerb.len();
            }
            bed
        })
    })
}

/// The level direction away from the road, at one point of a kerb.
fn outward(kerb: &[DVec3], index: usize) -> DVec2 {
    let last = kerb.len() - 1;
    let is_loop = kerb[0] == kerb[last];
    let side = |from: usize| flat::heading([kerb[from], kerb[from + 1]].map(on_map));
    let back = index.checked_sub(1).unwrap_or(if is_loop { last - 1 } else { 0 });
    let ahead = if index < last {
        index
    } else if is_loop {
        0
    } else {
        last - 1
    };
    flat::right_of((side(back) + side(ahead)).normalize_or_zero())
}
