//! What a layer is told when it is planned.

use splineworks_mesh::{Clearing, ClearingKind, Passing, Slide};
use splineworks_path::{Accuracy, Alignment, End, Interval, Path};

use super::{Placing, Role, Style};
use crate::sweep::{ClearedMouth, CrossSection, Mouths, Sweep};

/// One copy of a layer, placed on one segment.
#[derive(Clone, Copy)]
pub struct LayerContext<'a> {
    pub(crate) style: &'a Style,
    pub(crate) path: &'a Path,
    /// The path of the segment that follows.
    pub(crate) next: Option<&'a Path>,
    pub(crate) placing: Placing,
    pub(crate) alignment: Alignment,
    /// The path's width where no point sets its own.
    pub(crate) width: f32,
    /// The distances that the layer covers on this segment.
    pub(crate) extent: Interval,
    /// The distances that the layer covers, with an infinite end where it runs on past a seam.
    pub(crate) reach: Interval,
    pub(crate) mask: u32,
    /// Where junctions take the road's place.
    pub(crate) junction_gaps: &'a [Interval],
    /// Where junctions take the road's place, and this copy ends square.
    pub(crate) stops: &'a [Interval],
    /// The junction gaps that have a roof.
    pub(crate) roofed: &'a [Interval],
    pub(crate) passing: &'a Passing,
    /// Where this copy would stand in other roads.
    pub(crate) clearings: &'a [Clearing],
    pub(crate) keeps_left: bool,
    /// Overrides the layer's own slide.
    pub(crate) slide: Option<Slide>,
    /// This is the layer that is driven on.
    pub(crate) is_deck: bool,
    pub(crate) mirrored: bool,
    pub(crate) collide: bool,
    pub(crate) accuracy: Accuracy,
}

impl LayerContext<'_> {
    /// Where the control points hide the layer, or a junction or another road takes its place. In order, and none overlap.
    pub(crate) fn gaps(&self) -> Vec<Interval> {
        let mut gaps = self.path.gaps(self.mask);
        gaps.extend(self.junction_gaps.iter().chain(self.stops));
        gaps.extend(self.cleared());
        Interval::merged(gaps)
    }

    fn cleared(&self) -> impl Iterator<Item = Interval> {
        self.clearings.iter().filter(|clearing| clearing.kind != ClearingKind::Span).map(|clearing| clearing.range)
    }

    fn cleared_mouths(&self) -> Vec<ClearedMouth> {
        let mouths =
            self.junction_gaps.iter().flat_map(|gap| End::BOTH.map(|end| ClearedMouth { distance: gap.at(end), end }));
        let is_hidden = |distance: f64| self.path.gaps(self.mask).iter().any(|gap| gap.contains(distance));
        let is_cleared = |distance: f64| self.cleared().any(|range| range.contains(distance));
        mouths.filter(|mouth| is_cleared(mouth.distance) && !is_hidden(mouth.distance)).collect()
    }

    /// Whether some layer of the style has posts, at which the tiles of the other layers must then meet.
    pub(crate) fn has_posts(&self) -> bool {
        self.style.layers.iter().any(|layer| matches!(layer.kind.role(), Role::Tiles(tiles) if tiles.is_posts()))
    }

    /// A sweep of this copy, capped at both ends.
    pub(super) fn sweep(&self, shape: CrossSection, hard_cos: f32) -> Sweep {
        let turns_corners = self.is_deck || self.roadside(shape.span()).is_some();
        Sweep {
            shape,
            alignment: self.alignment,
            extent: self.reach,
            gaps: self.gaps(),
            mouths: Mouths {
                distances: self.junction_gaps.iter().flat_map(|opening| opening.ends()).collect(),
                are_open: turns_corners,
                cleared: self.cleared_mouths(),
            },
            overhangs: false,
            shaping: None,
            displacement: None,
            accuracy: self.accuracy,
            hard_cos,
            caps: [true; 2],
            flat: false,
            max_stray: f32::INFINITY,
            collide: self.collide,
        }
    }
}
