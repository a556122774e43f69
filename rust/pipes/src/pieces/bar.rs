//! Pieces that lie along one axis: straights, reducers and caps.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};
use splineworks_mesh::{Asset, Template};
use splineworks_path::random::chance;

use super::Port;
use super::warp::warped;

/// In radii: vertices whose depths differ by less make one slice.
const SAME_DEPTH: f32 = 4e-4;
/// The flanges of a stretched bar keep their depth, unless they would take more than this fraction of it.
const MAX_NECKS: f32 = 0.8;
/// In radii: how much further a bar with no stand may reach to one side than to the other.
const MAX_LOPSIDEDNESS: f32 = 0.75;
/// A run is filled with the longest straight, but for about this many of its lengths, in which all are tried.
const SEARCHED_LENGTHS: f64 = 2.0;
/// The most combinations of straights that are tried for one run.
const MAX_TRIES: usize = 2_000;
/// The stretch, as a logarithm, that it is worth to have one piece fewer.
const COST_OF_A_PIECE: f64 = 1e-3;

/// A piece whose first port is at the origin with a radius of 1, and which runs along -Z from there.
#[derive(Debug)]
pub(crate) struct Bar {
    /// Among the kit's pieces.
    pub index: usize,
    pub asset: Arc<Asset>,
    /// To the far port. A cap has none.
    pub length: f32,
    pub far_radius: f32,
    /// The depths of its flanges.
    necks: [f32; 2],
    /// From +X towards +Y, to a corner of its ports.
    pub seam_angle: f32,
    pub symmetry: usize,
    pub stretches: bool,
    pub weight: f64,
}

/// Where a depth of a stretched bar comes to lie.
pub(crate) struct Stretched {
    pub depth: f32,
    /// How much longer the bar is there.
    pub rate: f32,
    /// From 0 to 1 between the flanges, and how that grows with the bar's own depth.
    pub progress: f32,
    pub progress_rate: f32,
}

impl Bar {
    pub fn new(index: usize, template: &Template, asset: &Asset, near: &Port, far: Option<&Port>) -> Self {
        let back = near.outward;
        let up = Vec3::Y.reject_from_normalized(back);
        let up = if up.length() > 0.5 { up.normalize() } else { near.seam.corner };
        let to_own = Affine3A::from_mat3(Mat3::from_cols(up.cross(back), up, back).transpose() / near.radius)
            * Affine3A::from_translation(-near.position);
        let corner = to_own.transform_vector3(near.seam.corner);
        let end = far.map_or(Vec3::ZERO, |far| to_own.transform_point3(far.position));
        let mut bar = Self {
            index,
            asset: Arc::new(asset.map(|mesh| mesh.transformed(to_own))),
            length: -end.z,
            far_radius: far.map_or(0.0, |far| far.radius / near.radius),
            necks: [near.neck, far.map_or(0.0, |far| far.neck)].map(|neck| neck / near.radius),
            seam_angle: corner.y.atan2(corner.x),
            symmetry: near.seam.symmetry,
            stretches: template.stretches,
            weight: template.weight,
        };
        if end.truncate().length() > SAME_DEPTH {
            // An eccentric reducer is sheared into line.
            let shift = |depth: f64| end.with_z(0.0) * bar.stretched(depth as f32, bar.length).progress;
            bar.asset = Arc::new(warped(&bar.asset, |at| at - shift(-at.z).as_dvec3()));
        }
        bar.asset = Arc::new(in_slices(&bar.asset, [0.0, end.z]));
        bar
    }

    /// `depth` is from the first port, and `length` is what the bar is stretched to.
    pub fn stretched(&self, depth: f32, length: f32) -> Stretched {
        let necks = self.necks[0] + self.necks[1];
        let neck_rate = if necks > 0.0 { (MAX_NECKS * length / necks).min(1.0) } else { 1.0 };
        let (middle, new_middle) = (self.length - necks, length - necks * neck_rate);
        let progress = ((depth - self.necks[0]) / middle).clamp(0.0, 1.0);
        let is_middle = (self.necks[0] - SAME_DEPTH..=self.necks[0] + middle + SAME_DEPTH).contains(&depth);
        Stretched {
            depth: (depth - progress * middle) * neck_rate + progress * new_middle,
            rate: if is_middle { new_middle / middle } else { neck_rate },
            progress,
            progress_rate: if is_middle { middle.recip() } else { 0.0 },
        }
    }

    /// How far it reaches from its centre line along either axis.
    pub fn outer_radius(&self) -> f32 {
        self.asset.bounds.max.max(-self.asset.bounds.min).truncate().max_element()
    }

    /// Whether it reaches much further to one side than to the other.
    pub fn has_stand(&self) -> bool {
        (self.asset.bounds.max + self.asset.bounds.min).truncate().abs().max_element() > MAX_LOPSIDEDNESS
    }

    pub fn deepest_flange(&self) -> f32 {
        self.necks[0].max(self.necks[1])
    }

    pub fn has_flanges(&self) -> bool {
        self.necks != [0.0; 2]
    }
}

/// Gives the vertices of each ring the very same z, which turning the model has rounded apart. Those of the ports get `ends`.
fn in_slices(asset: &Asset, ends: [f32; 2]) -> Asset {
    let mut depths: Vec<f32> = asset.parts.iter().flat_map(|part| &part.model.slices).map(|slice| slice.z).collect();
    depths.sort_by(f32::total_cmp);
    depths.dedup_by(|next, kept| *next - *kept < SAME_DEPTH);
    asset.map(|mut mesh| {
        for z in mesh.vertices.iter_mut().map(|vertex| &mut vertex.position.z) {
            let at_end = ends.into_iter().find(|end| (*z - end).abs() < 4.0 * SAME_DEPTH);
            *z = at_end.unwrap_or(depths[depths.partition_point(|depth| depth <= z) - 1]);
        }
        mesh
    })
}

/// The straights that fill one run.
pub(crate) struct Choice<'a> {
    /// Each with a count.
    pub bars: Vec<(&'a [Bar], usize)>,
    /// How much those that may stretch do.
    pub stretch: f64,
    /// What they leave unfilled, in radii.
    pub rest: f64,
}

impl<'a> Choice<'a> {
    /// In order along the run. `seed` picks among straights that are as long as each other.
    pub fn each(&self, seed: u64) -> impl Iterator<Item = &'a Bar> {
        let groups = self.bars.iter().flat_map(|&(alike, count)| std::iter::repeat_n(alike, count));
        groups.zip(0..).map(move |(alike, number)| {
            let mut draw = chance([seed, number]) * alike.iter().map(|bar| bar.weight).sum::<f64>();
            let is_drawn = |bar: &&Bar| {
                draw -= bar.weight;
                draw < 0.0
            };
            alike.iter().find(is_drawn).unwrap_or(&alike[0])
        })
    }
}

/// The whole straights that need the least stretching to fill a length in radii. `groups` come with the longest first.
pub(crate) fn choose(groups: &[Vec<Bar>], length: f64) -> Choice<'_> {
    let mut search = Search { groups, length, counts: vec![0; groups.len()], tries: 0, best: None };
    let longest = groups.first().map_or(f64::INFINITY, |alike| alike[0].length.into());
    search.try_from(0, (length / longest - SEARCHED_LENGTHS).max(0.0) as usize, length);
    let counts = search.best.take().map_or(vec![0; groups.len()], |(_, counts)| counts);
    let (stretch, rest) = search.fit(&counts);
    Choice {
        bars: groups.iter().map(Vec::as_slice).zip(counts).filter(|&(_, count)| count > 0).collect(),
        stretch,
        rest,
    }
}

/// A depth-first search over how many of each length to use.
struct Search<'a> {
    groups: &'a [Vec<Bar>],
    length: f64,
    counts: Vec<usize>,
    tries: usize,
    best: Option<(f64, Vec<usize>)>,
}

impl Search<'_> {
    fn try_from(&mut self, group: usize, least: usize, left: f64) {
        let Some(alike) = self.groups.get(group) else { return self.judge() };
        let own = f64::from(alike[0].length);
        let most = (left / own).max(0.0) as usize + 1;
        let is_last = group + 1 == self.groups.len();
        for count in (if is_last { most - 1 } else { least.min(most) }..=most).rev() {
            if self.tries < MAX_TRIES {
                self.counts[group] = count;
                self.try_from(group + 1, 0, left - count as f64 * own);
            }
        }
    }

    /// The stretch that these counts need, and what is left if none of them stretches.
    fn fit(&self, counts: &[usize]) -> (f64, f64) {
        let (mut fixed, mut elastic) = (0.0, 0.0);
        for (alike, &count) in self.groups.iter().zip(counts) {
            *(if alike[0].stretches { &mut elastic } else { &mut fixed }) += count as f64 * f64::from(alike[0].length);
        }
        if elastic > 0.0 { ((self.length - fixed) / elastic, 0.0) } else { (1.0, self.length - fixed) }
    }

    fn judge(&mut self) {
        /// Any stretch is better than a length of generated tube.
        const COST_OF_A_GAP: f64 = 100.0;
        self.tries += 1;
        let (stretch, rest) = self.fit(&self.counts);
        let slack = f64::from(SAME_DEPTH);
        if stretch <= 0.0 || rest < -slack {
            return;
        }
        let gap = if rest > slack { COST_OF_A_GAP + rest } else { 0.0 };
        let cost = stretch.ln().abs() + gap + COST_OF_A_PIECE * self.counts.iter().sum::<usize>() as f64;
        if self.best.as_ref().is_none_or(|(best, _)| cost < *best) {
            self.best = Some((cost, self.counts.clone()));
        }
    }
}
