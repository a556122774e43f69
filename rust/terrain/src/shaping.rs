//! One tile of ground, as the beds near it leave it.
//!
//! Every rim has a cone above it that the ground is cut down to, and one below that it is filled up to. Then the
//! beds are laid, and the lowest wins. Nothing here depends on the tile's size, so tiles meet without a seam.

use std::hint::select_unpredictable;

use fearless_simd::dispatch;
use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use splineworks_layers::{Grading, GroundMode};
use splineworks_mesh::simd::best_level;

use crate::adapter::{AREA, Grid, TILE, Treatment};
use crate::bed::{Bed, Corner};

/// The width over which a shoulder rounds into its slope.
const SHOULDER_ROUNDING: f32 = 1.5;
/// The difference in height within which a slope rounds into the ground.
const TOE_ROUNDING: f32 = 1.0;
/// The width over which paint fades beside a bed. Ground that is further than this below one gets none.
const PAINT_FADE: f32 = 1.5;
/// Foliage that is further than this below a bridge is left.
const TREE_HEIGHT: f32 = 10.0;
/// The square of the steepest rise that a face may have. Beyond it, heights are meaningless.
const STEEPEST: f32 = 100.0;
/// A face is a sliver if it is steeper than the one, and narrower along its slope than the other, in cells.
const SLIVER_RISE: f32 = 0.15;
const SLIVER_WIDTH: f32 = 0.25;

pub(super) struct Shaped {
    /// In metres.
    pub heights: [f32; AREA],
    pub treatments: [Treatment; AREA],
}

/// The tightest of some cones at each vertex, and how far it has risen or fallen from its rim there.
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

/// A triangle's plane at one vertex.
struct Spot {
    height: f32,
    fill: f32,
    is_inside: bool,
    /// It is inside. If the triangle was grown, it is enough to be a corner of a cell that the triangle touches.
    is_near: bool,
}

struct Tile<'a> {
    base: &'a [f32; AREA],
    xs: [f32; TILE],
    zs: [f32; TILE],
    cell: Vec2,
}

/// How far a slope of one in one has risen at a distance from its rim. It steepens so as to end within `reach`.
#[inline(always)]
fn rise(distance: f32, reach: f32) -> f32 {
    let (rounded, beyond) = (lesser(distance, SHOULDER_ROUNDING), greater(distance - 0.5 * reach, 0.0));
    distance - rounded
        + rounded * rounded * (0.5 / SHOULDER_ROUNDING)
        + beyond * beyond / greater(reach - distance, 1e-9)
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

/// The excess, or zero. Within `width` of zero, a curve joins the two.
#[inline(always)]
fn softened(excess: f32, width: f32) -> f32 {
    let near = greater(width - excess.abs(), 0.0);
    greater(excess, 0.0) + near * near / greater(4.0 * width, 1e-9)
}

/// Adds a rim's cones at each of some vertices. A slope that is NaN adds nothing.
#[inline(always)]
fn add_cones(
    [from, to]: [Corner; 2],
    slopes: Vec2,
    reach: f32,
    [xs, ys, zs]: [&[f32; AREA]; 3],
    cuts: &mut Envelope,
    fills: &mut Envelope,
) {
    let [from_x, from_y, from_z, from_fill] = from.to_array();
    let [step_x, step_y, step_z, step_fill] = (to - from).to_array();
    let per_square = (to - from).xz().length_squared().max(1e-12).recip();
    for index in 0..AREA {
        let (x, z) = (xs[index] - from_x, zs[index] - from_z);
        let fraction = lesser(greater((x * step_x + z * step_z) * per_square, 0.0), 1.0);
        let (across, along) = (x - fraction * step_x, z - fraction * step_z);
        let (rise, height) = (rise((across * across + along * along).sqrt(), reach), from_y + fraction * step_y);
        let (up, down) = (rise * slopes.x, rise * slopes.y);
        let (cut, fill) = (height + up, height - down);
        let withheld = 1.0 - from_fill - fraction * step_fill;
        let fill = fill - withheld * (greater(fill - ys[index], 0.0) + TOE_ROUNDING);
        cuts.set_if(cut < cuts.heights[index], index, cut, up);
        fills.set_if(fill > fills.heights[index], index, fill, down);
    }
}

/// None if the beds leave it as it is. `treats` asks for paint and foliage too.
pub(super) fn shape(grid: &Grid, tile: IVec2, base: &[f32; AREA], beds: &[&Bed], treats: bool) -> Option<Box<Shaped>> {
    let line = |first: i32, step: f32| std::array::from_fn(|index| (first * TILE as i32 + index as i32) as f32 * step);
    let tile = Tile { base, xs: line(tile.x, grid.scale.x), zs: line(tile.y, grid.scale.z), cell: grid.cell() };
    let sloped = dispatch!(best_level(), _simd => tile.slopes(beds));
    let margin = (2.5 * tile.cell.length()).max(PAINT_FADE);
    let beds: Vec<&Bed> = beds.iter().copied().filter(|bed| tile.gap(bed.bounds) <= margin).collect();
    if sloped.is_none() && beds.is_empty() {
        return None;
    }
    let mut shaped = Box::new(Shaped { heights: sloped.unwrap_or(*base), treatments: [Treatment::default(); AREA] });
    dispatch!(best_level(), _simd => tile.lay(&beds, &mut shaped.heights));
    for bed in beds {
        for &hole in &bed.holes {
            tile.cover(hole, false, |index, spot| shaped.treatments[index].is_hole |= spot.is_inside);
        }
        if treats && bed.grading.mode != GroundMode::Tunnel {
            tile.treat(bed, &mut shaped);
        }
    }
    Some(shaped)
}

impl Tile<'_> {
    /// The distance to a box on the map.
    fn gap(&self, [low, high]: [Vec2; 2]) -> f32 {
        let [first, last] = [0, TILE - 1].map(|end| Vec2::new(self.xs[end], self.zs[end]));
        (low - last).max(first - high).max(Vec2::ZERO).length()
    }

    /// None if no slope reaches the ground here.
    #[inline(always)]
    fn slopes(&self, beds: &[&Bed]) -> Option<[f32; AREA]> {
        // For each rim, the least that its cut can be and the most that its fill can be.
        let mut rims = Vec::new();
        for bed in beds.iter().filter(|bed| self.gap(bed.bounds) < bed.grading.reach) {
            let Grading { mode, slopes, reach, .. } = bed.grading;
            for ends in bed.rims.iter().map(|rim| rim.map(|corner| bed.corners[corner as usize])) {
                let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
                let least = slopes * rise(self.gap([low.xz(), high.xz()]), reach);
                let slopes = slopes.with_x(if mode == GroundMode::Tunnel { f32::NAN } else { slopes.x });
                let cut = if mode == GroundMode::Tunnel { f32::INFINITY } else { low.y + least.x };
                rims.push((ends, slopes, reach, cut, if high.w > 0.0 { high.y - least.y } else { f32::NEG_INFINITY }));
            }
        }
        let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for four in self.base.as_chunks().0.iter().map(|&four| Vec4::from_array(four)) {
            (low, high) = (Vec4::select(four.cmplt(low), four, low), Vec4::select(four.cmpgt(high), four, high));
        }
        let low = rims.iter().map(|rim| rim.3).fold(low.min_element(), lesser);
        let high = rims.iter().map(|rim| rim.4).fold(high.max_element(), greater);
        rims.retain(|&(.., cut, fill)| cut < high + TOE_ROUNDING || fill > low - TOE_ROUNDING);
        rims.first()?;

        let [mut cuts, mut fills] =
            [f32::INFINITY, f32::NEG_INFINITY].map(|none| Envelope { heights: [none; AREA], rises: [0.0; AREA] });
        let places = [[self.xs; TILE], self.zs.map(|z| [z; TILE])];
        let [xs, zs]: &[[f32; AREA]; 2] = bytemuck::cast_ref(&places);
        for (ends, slopes, reach, ..) in rims {
            add_cones(ends, slopes, reach, [xs, self.base, zs], &mut cuts, &mut fills);
        }
        let mut heights = [0.0; AREA];
        for (index, height) in heights.iter_mut().enumerate() {
            let (base, [up, down]) = (self.base[index], [cuts.rises[index], fills.rises[index]]);
            let (mut cut, mut fill) = (cuts.heights[index], fills.heights[index]);
            // Between the legs of a hairpin there is no room for both slopes, so one steeper runs from bed to bed.
            if fill > cut {
                cut += (fill - cut) * (up + 1e-6) / (up + down + 2e-6);
                fill = cut;
            }
            let [up, down] = [lesser(up, TOE_ROUNDING), lesser(down, TOE_ROUNDING)];
            *height = base - softened(base - cut, up) + softened(fill - base, down);
        }
        Some(heights)
    }

    #[inline(always)]
    fn lay(&self, beds: &[&Bed], heights: &mut [f32; AREA]) {
        let mut ceilings = [f32::INFINITY; AREA];
        for bed in beds {
            let is_open = bed.grading.mode != GroundMode::Tunnel;
            for face in &bed.faces {
                let corners = face.corners.map(|corner| bed.corners[corner as usize]);
                // If every corner of a cell is under the plane of a road's triangle, then all of the cell is.
                self.cover(
                    corners,
                    is_open && face.headroom.is_finite(),
                    #[inline(always)]
                    |index, Spot { height, fill, is_inside, is_near }| {
                        let floor = height - (1.0 - fill) * greater(height - self.base[index], 0.0);
                        let ceiling = select_unpredictable(is_inside, height, height + face.headroom);
                        let (top, own) = (ceilings[index], heights[index]);
                        heights[index] = select_unpredictable(is_inside, greater(floor, own), own);
                        ceilings[index] = select_unpredictable(is_open & is_near, lesser(ceiling, top), top);
                    },
                );
            }
        }
        heights.iter_mut().zip(ceilings).for_each(|(height, ceiling)| *height = lesser(ceiling, *height));
    }

    /// The indices from one place on a line of vertices to another.
    #[inline(always)]
    fn span(line: &[f32; TILE], step: f32, low: f32, high: f32) -> std::ops::Range<usize> {
        let [first, last] = [low, high].map(|end| (end - line[0]) / step + 1.0);
        ((first - 1e-3) as usize).min(TILE)..((last + 1e-3) as usize).min(TILE)
    }

    /// Visits each vertex of the rows that a triangle reaches, which is quicker than picking out those that it covers.
    #[inline(always)]
    fn cover(&self, [a, b, c]: [Corner; 3], grows: bool, mut visit: impl FnMut(usize, Spot)) {
        let margin = if grows { self.cell } else { Vec2::ZERO };
        let (low, high) = (a.min(b).min(c).xz() - margin, a.max(b).max(c).xz() + margin);
        let columns = Self::span(&self.xs, self.cell.x, low.x, high.x);
        let rows = Self::span(&self.zs, self.cell.y, low.y, high.y);
        let (first, second) = (b - a, c - a);
        let area = first.xz().perp_dot(second.xz());
        if columns.is_empty() || rows.is_empty() || area.abs() < 1e-8 {
            return;
        }
        // How the weights of the last two corners grow along X and Z.
        let [to_b, to_c] = [-second.xz().perp() / area, first.xz().perp() / area];
        let gradient = to_b * first.y + to_c * second.y;
        if gradient.length_squared() > STEEPEST {
            return;
        }
        // Inside a hairpin, slivers are steep. Their planes would dig pits, so a level one beneath them serves.
        let (lowest, highest) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        let is_sliver = gradient.length() > SLIVER_RISE && highest - lowest < SLIVER_WIDTH * gradient.abs().dot(margin);
        let [a, first, second] = match is_sliver {
            true => [a.with_y(lowest), first.with_y(0.0), second.with_y(0.0)],
            false => [a, first, second],
        };
        let slack = glam::Vec3::from([to_b, to_c, to_b + to_c].map(|rate| -rate.abs().dot(margin) - 1e-3));
        let [slack_b, slack_c, slack_a] = slack.to_array();
        let [a, first, second] = [a, first, second].map(|corner| corner.to_array());
        for row in rows.start..rows.end.min(TILE) {
            for column in 0..TILE {
                let (x, z) = (self.xs[column] - a[0], self.zs[row] - a[2]);
                let (of_b, of_c) = (x * to_b.x + z * to_b.y, x * to_c.x + z * to_c.y);
                let of_a = 1.0 - of_b - of_c;
                let is_in_box = (column >= columns.start) & (column < columns.end);
                let spot = Spot {
                    height: a[1] + first[1] * of_b + second[1] * of_c,
                    fill: a[3] + first[3] * of_b + second[3] * of_c,
                    is_inside: is_in_box & (lesser(lesser(of_b, of_c), of_a) >= -1e-3),
                    is_near: is_in_box & (of_b >= slack_b) & (of_c >= slack_c) & (of_a >= slack_a),
                };
                visit(row * TILE + column, spot);
            }
        }
    }

    fn treat(&self, bed: &Bed, Shaped { heights, treatments }: &mut Shaped) {
        let Grading { texture, clears_foliage, .. } = bed.grading;
        let mut treat = |index: usize, height: f32, distance: f32| {
            let (own, below) = (&mut treatments[index], height - heights[index]);
            own.is_cleared |= clears_foliage && distance == 0.0 && below < TREE_HEIGHT;
            let paint = ((1.0 - distance / PAINT_FADE) * 255.0) as u8;
            if let Some(texture) = texture.filter(|_| paint > own.paint && below < PAINT_FADE) {
                (own.texture, own.paint) = (texture, paint);
            }
        };
        for face in &bed.faces {
            let corners = face.corners.map(|corner| bed.corners[corner as usize]);
            self.cover(corners, false, |index, spot| {
                if spot.is_inside {
                    treat(index, spot.height, 0.0);
                }
            });
        }
        for [from, to] in bed.rims.iter().map(|rim| rim.map(|corner| bed.corners[corner as usize])) {
            let (low, high, step) = (from.min(to) - PAINT_FADE, from.max(to) + PAINT_FADE, (to - from).xz());
            for row in Self::span(&self.zs, self.cell.y, low.z, high.z) {
                for column in Self::span(&self.xs, self.cell.x, low.x, high.x) {
                    let place = Vec2::new(self.xs[column], self.zs[row]);
                    let fraction = (place - from.xz()).dot(step) / step.length_squared().max(1e-12);
                    let nearest = from.lerp(to, fraction.clamp(0.0, 1.0));
                    treat(row * TILE + column, nearest.y, nearest.xz().distance(place));
                }
            }
        }
    }
}
