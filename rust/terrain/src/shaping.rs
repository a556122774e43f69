//! Shapes one tile of ground to the beds near it.
//!
//! Every point of a rim has a cone above it that the ground is cut down to, and one below it that the ground is filled
//! up to. Then the beds' triangles are rasterised, and where they overlap the lowest wins, but for a road over a stream. Nothing here depends on the
//! tile's size, so tiles meet without a seam. The inner loops have no branches, so that they vectorise.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;
use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use splineworks_layers::{Grading, GroundMode};
use splineworks_path::wide::best_level;

use crate::adapter::{AREA, Grid, TILE, Treatment};
use crate::bed::{Bed, Corner};

/// In metres, the width over which a shoulder rounds into its slope.
const SHOULDER_ROUNDING: f32 = 1.5;
/// In metres, the difference in height within which a slope rounds into the ground.
const TOE_ROUNDING: f32 = 1.0;
/// In metres, the width over which paint fades beside a bed. Ground further than this below a bed gets no paint.
const PAINT_FADE: f32 = 1.5;
/// In metres. Foliage that is further than this below a bridge is left standing.
const TREE_HEIGHT: f32 = 10.0;
/// A steeper face is nearly a wall, whose plane gives no useful heights, and is skipped.
const MAX_GRADIENT_SQUARED: f32 = 100.0;
/// A face is a sliver if its gradient is above this, and it is also narrow.
const SLIVER_GRADIENT: f32 = 0.15;
/// In cells, the width along its slope below which a steep face is a sliver.
const SLIVER_WIDTH: f32 = 0.25;

/// In metres. Keeps a divisor that has shrunk to nothing from giving NaN.
const MIN_DIVISOR: f32 = 1e-9;
/// In square metres. Stands in for the squared length of a rim that has none.
const MIN_LENGTH_SQUARED: f32 = 1e-12;
/// In square metres. A triangle whose doubled area, seen from above, is less than this covers nothing.
const MIN_DOUBLED_AREA: f32 = 1e-8;
/// In metres. Added to the rises of two opposing slopes, so that they meet halfway if neither has risen at all.
const RISE_BIAS: f32 = 1e-6;
/// In cells or in barycentric weight. Rounding must not drop a vertex that lies on the edge between two triangles.
const EDGE_TOLERANCE: f32 = 1e-3;

pub(super) struct Shaped {
    /// In metres.
    pub heights: [f32; AREA],
    pub treatments: [Treatment; AREA],
}

/// The lowest cut or the highest fill at each vertex, and how far that cone has risen or fallen from its rim there.
struct Envelope {
    heights: [f32; AREA],
    rises: [f32; AREA],
}

impl Envelope {
    /// A branch here would keep the loop round it from being made of vector instructions.
    #[inline(always)]
    fn set_if(&mut self, is_tighter: bool, index: usize, height: f32, rise: f32) {
        self.heights[index] = select_unpredictable(is_tighter, height, self.heights[index]);
        self.rises[index] = select_unpredictable(is_tighter, rise, self.rises[index]);
    }
}

/// One rim, and bounds on what its cones can do within a tile.
struct Rim {
    ends: [Corner; 2],
    /// The gradients of the cut and of the fill. NaN turns that cone off.
    slopes: Vec2,
    reach: f32,
    lowest_cut: f32,
    highest_fill: f32,
}

/// A triangle's plane at one vertex.
struct Fragment {
    height: f32,
    fill: f32,
    is_inside: bool,
    /// The vertex is inside, or the triangle was dilated and touches one of the vertex's cells.
    is_near: bool,
}

struct Tile<'a> {
    /// The user's own heights, in metres.
    base: &'a [f32; AREA],
    xs: [f32; TILE],
    zs: [f32; TILE],
    cell: Vec2,
}

/// How far a slope of gradient 1 has risen at a distance from its rim. The slope steepens so as to end within `reach`.
#[inline(always)]
fn rise(distance: f32, reach: f32) -> f32 {
    let rounded = lesser(distance, SHOULDER_ROUNDING);
    let beyond = greater(distance - 0.5 * reach, 0.0);
    distance - rounded
        + rounded * rounded * (0.5 / SHOULDER_ROUNDING)
        + beyond * beyond / greater(reach - distance, MIN_DIVISOR)
}

// Unlike `f32::min` and `max`, each of these is one vector instruction.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A quadratic smooth maximum of `excess` and zero, which is exact further than `width` from zero.
#[inline(always)]
fn smooth_max_zero(excess: f32, width: f32) -> f32 {
    let near = greater(width - excess.abs(), 0.0);
    greater(excess, 0.0) + near * near / greater(4.0 * width, MIN_DIVISOR)
}

/// Adds a rim's cones to the envelopes at every vertex of a tile.
#[inline(always)]
fn add_cones(rim: Rim, [xs, ys, zs]: [&[f32; AREA]; 3], cuts: &mut Envelope, fills: &mut Envelope) {
    let Rim { ends: [from, to], slopes, reach, .. } = rim;
    let [from_x, from_y, from_z, from_fill] = from.to_array();
    let [step_x, step_y, step_z, step_fill] = (to - from).to_array();
    let inverse_length_squared = (to - from).xz().length_squared().max(MIN_LENGTH_SQUARED).recip();
    for index in 0..AREA {
        let (x, z) = (xs[index] - from_x, zs[index] - from_z);
        let fraction = lesser(greater((x * step_x + z * step_z) * inverse_length_squared, 0.0), 1.0);
        let (offset_x, offset_z) = (x - fraction * step_x, z - fraction * step_z);
        let rise = rise((offset_x * offset_x + offset_z * offset_z).sqrt(), reach);
        let height = from_y + fraction * step_y;
        let up = rise * slopes.x;
        let down = rise * slopes.y;
        let cut = height + up;
        let fill = height - down;
        // Where a rim gets only part of its fill, the cone is lowered towards the ground.
        let withheld = 1.0 - from_fill - fraction * step_fill;
        let fill = fill - withheld * (greater(fill - ys[index], 0.0) + TOE_ROUNDING);
        cuts.set_if(cut < cuts.heights[index], index, cut, up);
        fills.set_if(fill > fills.heights[index], index, fill, down);
    }
}

/// None if no bed or slope reaches the tile. `wants_treatments` asks for paint and foliage too.
pub(super) fn shape(
    grid: &Grid,
    tile: IVec2,
    base: &[f32; AREA],
    beds: &[&Bed],
    wants_treatments: bool,
) -> Option<Box<Shaped>> {
    let line = |first: i32, step: f32| std::array::from_fn(|index| (first * TILE as i32 + index as i32) as f32 * step);
    let tile = Tile { base, xs: line(tile.x, grid.scale.x), zs: line(tile.y, grid.scale.z), cell: grid.cell() };
    let sloped = dispatch!(best_level(), _simd => tile.slopes(beds));
    let margin = (2.5 * tile.cell.length()).max(PAINT_FADE);
    let beds: Vec<&Bed> = beds.iter().copied().filter(|bed| tile.gap(bed.bounds) <= margin).collect();
    if sloped.is_none() && beds.is_empty() {
        return None;
    }
    let mut shaped = Box::new(Shaped { heights: sloped.unwrap_or(*base), treatments: [Treatment::default(); AREA] });
    dispatch!(best_level(), _simd => tile.flatten_to_beds(&beds, &mut shaped.heights));
    for bed in beds {
        for &hole in &bed.holes {
            tile.rasterise(hole, false, |index, fragment| shaped.treatments[index].is_hole |= fragment.is_inside);
        }
        if wants_treatments && bed.grading.mode != GroundMode::Tunnel {
            tile.treat(bed, &mut shaped);
        }
    }
    Some(shaped)
}

impl Tile<'_> {
    /// The level distance from the tile to a box.
    fn gap(&self, [low, high]: [Vec2; 2]) -> f32 {
        let [first, last] = [0, TILE - 1].map(|end| Vec2::new(self.xs[end], self.zs[end]));
        (low - last).max(first - high).max(Vec2::ZERO).length()
    }

    /// The rims whose slopes may meet the ground, or each other, in this tile.
    #[inline(always)]
    fn rims_in_reach(&self, beds: &[&Bed]) -> Vec<Rim> {
        let mut rims = Vec::new();
        for bed in beds.iter().filter(|bed| self.gap(bed.bounds) < bed.grading.reach) {
            let Grading { mode, slopes, reach, .. } = bed.grading;
            let is_tunnel = mode == GroundMode::Tunnel;
            for ends in bed.rims.iter().map(|rim| rim.map(|corner| bed.corners[corner as usize])) {
                let low = ends[0].min(ends[1]);
                let high = ends[0].max(ends[1]);
                let least_rise = slopes * rise(self.gap([low.xz(), high.xz()]), reach);
                rims.push(Rim {
                    ends,
                    slopes: slopes.with_x(if is_tunnel { f32::NAN } else { slopes.x }),
                    reach,
                    lowest_cut: if is_tunnel { f32::INFINITY } else { low.y + least_rise.x },
                    highest_fill: if high.w > 0.0 { high.y - least_rise.y } else { f32::NEG_INFINITY },
                });
            }
        }
        let mut low = Vec4::INFINITY;
        let mut high = Vec4::NEG_INFINITY;
        for four in self.base.as_chunks().0.iter().map(|&four| Vec4::from_array(four)) {
            low = Vec4::select(four.cmplt(low), four, low);
            high = Vec4::select(four.cmpgt(high), four, high);
        }
        let low = rims.iter().map(|rim| rim.lowest_cut).fold(low.min_element(), lesser);
        let high = rims.iter().map(|rim| rim.highest_fill).fold(high.max_element(), greater);
        rims.retain(|rim| rim.lowest_cut < high + TOE_ROUNDING || rim.highest_fill > low - TOE_ROUNDING);
        rims
    }

    /// The heights after cutting and filling. None if no slope reaches the ground here.
    #[inline(always)]
    fn slopes(&self, beds: &[&Bed]) -> Option<[f32; AREA]> {
        let rims = self.rims_in_reach(beds);
        if rims.is_empty() {
            return None;
        }

        let [mut cuts, mut fills] =
            [f32::INFINITY, f32::NEG_INFINITY].map(|none| Envelope { heights: [none; AREA], rises: [0.0; AREA] });
        let places = [[self.xs; TILE], self.zs.map(|z| [z; TILE])];
        let [xs, zs]: &[[f32; AREA]; 2] = bytemuck::cast_ref(&places);
        for rim in rims {
            add_cones(rim, [xs, self.base, zs], &mut cuts, &mut fills);
        }
        let mut heights = [0.0; AREA];
        for (index, height) in heights.iter_mut().enumerate() {
            let base = self.base[index];
            let up = cuts.rises[index];
            let down = fills.rises[index];
            let mut cut = cuts.heights[index];
            let mut fill = fills.heights[index];
            // Between the legs of a hairpin there is no room for both slopes, so a steeper one joins the two beds.
            if fill > cut {
                cut += (fill - cut) * (up + RISE_BIAS) / (up + down + 2.0 * RISE_BIAS);
                fill = cut;
            }
            let [up, down] = [lesser(up, TOE_ROUNDING), lesser(down, TOE_ROUNDING)];
            *height = base - smooth_max_zero(base - cut, up) + smooth_max_zero(fill - base, down);
        }
        Some(heights)
    }

    #[inline(always)]
    fn flatten_to_beds(&self, beds: &[&Bed], heights: &mut [f32; AREA]) {
        let is_beneath = |bed: &&Bed| bed.grading.is_channel || bed.grading.mode == GroundMode::Tunnel;
        let (beneath, above): (Vec<&Bed>, Vec<&Bed>) = beds.iter().copied().partition(is_beneath);
        let mut base = *self.base;
        for beds in [beneath, above].iter().filter(|beds| !beds.is_empty()) {
            let ceilings = self.fill_to_beds(beds, &base, heights);
            for index in 0..AREA {
                heights[index] = lesser(ceilings[index], heights[index]);
                base[index] = lesser(ceilings[index], base[index]);
            }
        }
    }

    /// Returns the heights that the ground must then be cut down to.
    #[inline(always)]
    fn fill_to_beds(&self, beds: &[&Bed], base: &[f32; AREA], heights: &mut [f32; AREA]) -> [f32; AREA] {
        let mut ceilings = [f32::INFINITY; AREA];
        for bed in beds {
            let is_open = bed.grading.mode != GroundMode::Tunnel;
            for face in &bed.faces {
                let corners = face.corners.map(|corner| bed.corners[corner as usize]);
                // If every corner of a cell is under the plane of a road's triangle, then all of the cell is.
                self.rasterise(
                    corners,
                    is_open && face.headroom.is_finite(),
                    #[inline(always)]
                    |index, Fragment { height, fill, is_inside, is_near }| {
                        let floor = height - (1.0 - fill) * greater(height - base[index], 0.0);
                        let ceiling = select_unpredictable(is_inside, height, height + face.headroom);
                        let top = ceilings[index];
                        let own = heights[index];
                        heights[index] = select_unpredictable(is_inside, greater(floor, own), own);
                        ceilings[index] = select_unpredictable(is_open & is_near, lesser(ceiling, top), top);
                    },
                );
            }
        }
        ceilings
    }

    /// The indices of the vertices on a line whose coordinates lie between `low` and `high`.
    #[inline(always)]
    fn span(line: &[f32; TILE], step: f32, low: f32, high: f32) -> std::ops::Range<usize> {
        let [first, last] = [low, high].map(|end| (end - line[0]) / step + 1.0);
        ((first - EDGE_TOLERANCE) as usize).min(TILE)..((last + EDGE_TOLERANCE) as usize).min(TILE)
    }

    /// Visits every vertex in the rows that a triangle reaches, which is quicker than picking out those inside it.
    /// `is_dilated` grows the triangle by a cell, as in conservative rasterisation.
    #[inline(always)]
    fn rasterise(&self, [a, b, c]: [Corner; 3], is_dilated: bool, mut visit: impl FnMut(usize, Fragment)) {
        let margin = if is_dilated { self.cell } else { Vec2::ZERO };
        let low = a.min(b).min(c).xz() - margin;
        let high = a.max(b).max(c).xz() + margin;
        let columns = Self::span(&self.xs, self.cell.x, low.x, high.x);
        let rows = Self::span(&self.zs, self.cell.y, low.y, high.y);
        let first = b - a;
        let second = c - a;
        let area = first.xz().perp_dot(second.xz());
        if columns.is_empty() || rows.is_empty() || area.abs() < MIN_DOUBLED_AREA {
            return;
        }
        // The gradients of the barycentric weights of `b` and `c`.
        let [b_gradient, c_gradient] = [-second.xz().perp() / area, first.xz().perp() / area];
        let gradient = b_gradient * first.y + c_gradient * second.y;
        if gradient.length_squared() > MAX_GRADIENT_SQUARED {
            return;
        }
        // Inside a hairpin, slivers are steep. Their planes would dig pits, so a level one beneath them serves.
        let lowest = a.y.min(b.y).min(c.y);
        let highest = a.y.max(b.y).max(c.y);
        let is_sliver =
            gradient.length() > SLIVER_GRADIENT && highest - lowest < SLIVER_WIDTH * gradient.abs().dot(margin);
        let [a, first, second] =
            if is_sliver { [a.with_y(lowest), first.with_y(0.0), second.with_y(0.0)] } else { [a, first, second] };
        // How far below zero each weight may go within the dilated triangle.
        let slack = glam::Vec3::from(
            [b_gradient, c_gradient, b_gradient + c_gradient].map(|rate| -rate.abs().dot(margin) - EDGE_TOLERANCE),
        );
        let [slack_b, slack_c, slack_a] = slack.to_array();
        let [a, first, second] = [a, first, second].map(|corner| corner.to_array());
        for row in rows.start..rows.end.min(TILE) {
            for column in 0..TILE {
                let (x, z) = (self.xs[column] - a[0], self.zs[row] - a[2]);
                let weight_b = x * b_gradient.x + z * b_gradient.y;
                let weight_c = x * c_gradient.x + z * c_gradient.y;
                let weight_a = 1.0 - weight_b - weight_c;
                let is_in_box = (column >= columns.start) & (column < columns.end);
                let fragment = Fragment {
                    height: a[1] + first[1] * weight_b + second[1] * weight_c,
                    fill: a[3] + first[3] * weight_b + second[3] * weight_c,
                    is_inside: is_in_box & (lesser(lesser(weight_b, weight_c), weight_a) >= -EDGE_TOLERANCE),
                    is_near: is_in_box & (weight_b >= slack_b) & (weight_c >= slack_c) & (weight_a >= slack_a),
                };
                visit(row * TILE + column, fragment);
            }
        }
    }

    /// Paints the ground and clears its foliage under a bed, and fades the paint out beyond the rims.
    fn treat(&self, bed: &Bed, Shaped { heights, treatments }: &mut Shaped) {
        let Grading { texture, clears_foliage, .. } = bed.grading;
        let mut treat = |index: usize, height: f32, distance: f32| {
            let own = &mut treatments[index];
            let below = height - heights[index];
            own.is_cleared |= clears_foliage && distance == 0.0 && below < TREE_HEIGHT;
            let paint = ((1.0 - distance / PAINT_FADE) * 255.0) as u8;
            if let Some(texture) = texture
                && paint > own.paint
                && below < PAINT_FADE
            {
                own.texture = texture;
                own.paint = paint;
            }
        };
        for face in &bed.faces {
            let corners = face.corners.map(|corner| bed.corners[corner as usize]);
            self.rasterise(corners, false, |index, fragment| {
                if fragment.is_inside {
                    treat(index, fragment.height, 0.0);
                }
            });
        }
        for [from, to] in bed.rims.iter().map(|rim| rim.map(|corner| bed.corners[corner as usize])) {
            let low = from.min(to) - PAINT_FADE;
            let high = from.max(to) + PAINT_FADE;
            let step = (to - from).xz();
            for row in Self::span(&self.zs, self.cell.y, low.z, high.z) {
                for column in Self::span(&self.xs, self.cell.x, low.x, high.x) {
                    let place = Vec2::new(self.xs[column], self.zs[row]);
                    let fraction = (place - from.xz()).dot(step) / step.length_squared().max(MIN_LENGTH_SQUARED);
                    let nearest = from.lerp(to, fraction.clamp(0.0, 1.0));
                    treat(row * TILE + column, nearest.y, nearest.xz().distance(place));
                }
            }
        }
    }
}
