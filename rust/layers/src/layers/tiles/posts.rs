//! Moves posts to the joints of the panels that they hold, and piers out of the roads beneath.

use splineworks_mesh::ClearingKind;
use splineworks_path::{Interval, Result, Warnings};

use super::corners::Corners;
use super::layout::{Tile, TileLayout};
use super::models::TileModels;
use super::{LayerContext, Role, TilesLayer};

/// Posts whose spacing is less than this fraction of a panel's length stand between its joints too.
const DENSE: f64 = 0.75;
/// As a fraction of their spacing. A pier that would step nearer to another is not needed.
const LEAST_SPAN: f64 = 0.3;

/// The tiles of another layer, which fill the line that a layer's posts stand on.
pub(super) struct Panels {
    /// In order.
    pub joints: Vec<f64>,
    pub have_dense_posts: bool,
}

impl Panels {
    /// `context` and `joints` are on the posts' own line, if they have one.
    pub fn of(posts: &TilesLayer, context: &LayerContext, joints: &[f64]) -> Option<Self> {
        if !posts.is_posts() || posts.count != 0 || posts.tile_length <= 0.0 {
            return None;
        }
        let own = context.placing;
        context.style.layers.iter().find_map(|layer| {
            let Role::Tiles(panels) = layer.kind.role() else { return None };
            let other = layer.placing;
            let is_on_line = (other.offset.x, other.across, other.ratios) == (own.offset.x, own.across, own.ratios)
                && (panels.has_own_line() == posts.has_own_line() || own.is_central());
            if !panels.fills_slots() || !is_on_line {
                return None;
            }
            Self::lay(panels, &LayerContext { mask: layer.mask, ..*context }, joints, posts.tile_length).ok()
        })
    }

    /// The panels' own layer reports what is wrong with it.
    fn lay(panels: &TilesLayer, context: &LayerContext, joints: &[f64], spacing: f64) -> Result<Self> {
        let ignored = &mut Warnings::default();
        let models = TileModels::new(panels, ignored, &mut Warnings::default())?;
        let corners = Corners::new(panels, &models, context, joints).ranges();
        let tiles = TileLayout::new(panels, &models, context, joints).tiles(&corners, ignored)?;
        let usual = tiles.iter().map(|tile| tile.slot.length()).sum::<f64>() / tiles.len() as f64;
        let mut joints: Vec<f64> =
            tiles.iter().flat_map(|tile| tile.slot.ends()).chain(joints.iter().copied()).collect();
        joints.sort_by(f64::total_cmp);
        Ok(Self { joints, have_dense_posts: spacing < DENSE * usual })
    }

    /// Moves each post to the nearest joint, unless it is where its own layer stops, or there are no panels.
    pub fn snap(&self, posts: &mut Vec<Tile>, context: &LayerContext, spacing: f64) {
        let mut stops: Vec<f64> =
            context.gaps().iter().flat_map(|gap| gap.ends()).chain(context.extent.ends()).collect();
        stops.sort_by(f64::total_cmp);
        for post in posts.iter_mut().filter(|post| post.is_post()) {
            let distance = post.middle();
            let around = |sorted: &[f64]| {
                let next = sorted.partition_point(|&each| each < distance);
                [sorted[..next].last().copied().unwrap_or(f64::MIN), sorted.get(next).copied().unwrap_or(f64::MAX)]
            };
            let ([before, after], [start, end]) = (around(&self.joints), around(&stops));
            let joint = if distance - before < after - distance { before } else { after };
            if distance != end && (start..=end).contains(&joint) && (joint - distance).abs() < spacing {
                post.slot = Interval::point(joint);
            }
        }
        posts.dedup_by(|next, kept| next.is_post() && next.slot == kept.slot);
    }
}

/// Moves each pier that stands in a road to the nearer side of that road.
pub(super) fn step_clear(piers: &mut Vec<Tile>, context: &LayerContext) {
    let spans = context.clearings.iter().filter(|clearing| clearing.kind == ClearingKind::Span);
    let spans = Interval::merged(spans.map(|clearing| clearing.range).collect());
    if spans.is_empty() {
        return;
    }
    let nearness = LEAST_SPAN * context.extent.length() / piers.len() as f64;
    let span_at = |distance: f64| {
        spans.get(spans.partition_point(|span| span.end <= distance)).filter(|span| span.start < distance)
    };
    let mut taken: Vec<f64> = piers.iter().map(Tile::middle).filter(|&distance| span_at(distance).is_none()).collect();
    piers.retain_mut(|pier| {
        let distance = pier.middle();
        let Some(span) = span_at(distance) else { return true };
        let side = if distance < span.middle() { span.start } else { span.end };
        let next = taken.partition_point(|&other| other < side - nearness);
        let is_needed = context.reach.contains(side) && taken.get(next).is_none_or(|&other| other > side + nearness);
        if is_needed {
            taken.insert(next, side);
            pier.slot = pier.slot.shifted(side - distance);
        }
        is_needed
    });
}
