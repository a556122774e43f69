//! The part of a style that is driven on, and the layers that line its sides.

use glam::{FloatExt, Vec2};
use splineworks_mesh::{Options, Plan, Planner, Position, Recipe};
use splineworks_path::{Alignment, ControlPoints, Interval, Path, Result, Ring, Side, Warnings, step_at};

use super::track::MAX_HALF_GAUGE;
use super::{CurveType, Layer, LayerContext, LayerKind, MarkingsLayer, Placing, RoadLayer, Role, Style};
use crate::sweep::CutStrip;
use crate::sweep::Sweep;

/// A layer whose middle is this fraction of the width from the centre line, or more, is a roadside layer.
const SIDE_FRACTION: f32 = 0.35;
/// Metres. A layer that stands further than this from the edge does not follow a kerb.
const MAX_REACH: f32 = 8.0;
/// A fraction of the width from the middle: a half, less a little for rounding.
const DECK_EDGE: f32 = 0.4999;
/// Metres. A road layer that is this far above the deck, or more, is a roof.
const LEAST_HEADROOM: f32 = 2.0;

/// The layer that a deck is made from.
pub(super) struct DeckSource<'a> {
    pub layer: &'a Layer,
    pub road: RoadLayer,
    /// Set for a railway's bed, which does not scale with the path's width.
    pub fixed_width: Option<f32>,
}

/// The carriageway: the top of a style's first road layer that is in the middle of the path, between its edges.
pub struct Deck {
    pub layer: RoadLayer,
    pub placing: Placing,
    /// The whole road layer, with its verges and underside.
    pub sweep: Sweep,
    /// The first and last of the top's columns that are driven on. They run from right to left.
    pub columns: [usize; 2],
    /// Those columns' places in the section, from left to right.
    pub points: Vec<Vec2>,
}

/// A second road layer over the deck, as a tunnel has.
pub struct Roof {
    /// Its index in the style.
    pub layer: usize,
    pub slab: Deck,
}

/// A deck's cross-section at one ring.
pub struct DeckCut {
    pub top: CutStrip,
    /// With a slab's sides. None if the deck has no thickness and no bottom material.
    pub underside: Option<CutStrip>,
    /// The left one and the right one, or none.
    pub skirts: Vec<CutStrip>,
}

/// One copy of a layer that runs along a side of the deck, and so turns the corner at a junction.
pub struct RoadsideLayer {
    pub layer: usize,
    pub side: Side,
    pub mirrored: bool,
    pub alignment: Alignment,
    /// None for a layer of tiles.
    pub sweep: Option<Sweep>,
}

impl Deck {
    pub fn cut_at(&self, path: &Path, ring: &Ring) -> DeckCut {
        let has_underside = self.layer.thickness > 0.0 || self.layer.bottom_material.is_some();
        // A road layer's outlines are in this order.
        let mut strips = self.sweep.cut_at(path, ring).into_iter();
        let top = strips.next().expect("a deck has a top");
        let underside = if has_underside { strips.next() } else { None };
        DeckCut { top, underside, skirts: strips.collect() }
    }

    /// The place in the section that is a fraction of the way from its left edge to its right.
    pub fn point(&self, across: f64) -> Vec2 {
        let x = self.points[0].x.lerp(self.points[self.points.len() - 1].x, across as f32);
        let ([left, right], fraction) = step_at(&self.points, |point| point.x.into(), x.into());
        Vec2::new(x, self.points[left].y.lerp(self.points[right].y, fraction as f32))
    }

    /// The height of the middle of its top above the path.
    pub fn lift(&self) -> f64 {
        (self.point(0.5).y + self.placing.offset.y).into()
    }

    /// How far verges, pavements and rails stand out from the deck's edges, where the path has this width and size.
    pub fn reach(&self, roadside_layers: &[RoadsideLayer], [usual_width, width]: [f32; 2], size: f32) -> f32 {
        let stretch = width / usual_width;
        let edges = [0.0, 1.0].map(|across| self.point(across).x);
        let reaches =
            roadside_layers.iter().filter_map(|roadside_layer| roadside_layer.sweep.as_ref()).chain([&self.sweep]).map(
                |sweep| {
                    let scale = if sweep.alignment.drawn_width.is_some() { stretch } else { size };
                    let [left, right] = sweep.shape.span().map(|x| x * scale + sweep.alignment.sideways(width));
                    (edges[0] * stretch - left).max(right - edges[1] * stretch)
                },
            );
        reaches.fold(0.0, f32::max)
    }
}

impl LayerContext<'_> {
    /// The side of the deck that a section runs along, if any. `span` is the section's least and greatest x.
    pub(super) fn roadside(&self, span: [f32; 2]) -> Option<Side> {
        let [left, right] = span.map(|x| x + self.alignment.sideways(self.width));
        let least = (SIDE_FRACTION * self.width).max(if self.style.is_track { MAX_HALF_GAUGE } else { 0.0 });
        let is_beside = left * right > 0.0 && left.midpoint(right).abs() >= least;
        let side = if left > 0.0 { Side::Right } else { Side::Left };
        (is_beside && left.abs().max(right.abs()) <= 0.5 * self.width + MAX_REACH).then_some(side)
    }
}

impl Style {
    pub fn has_road_layer(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer.kind.role(), Role::Road(_)))
    }

    pub fn markings(&self) -> Option<&MarkingsLayer> {
        self.layers.iter().find_map(|layer| match layer.kind.role() {
            Role::Markings(markings) => Some(markings),
            _ => None,
        })
    }

    pub(super) fn deck_layer(&self) -> Option<(&Layer, &RoadLayer)> {
        self.layers.iter().find_map(|layer| match (layer.kind.role(), layer.placing) {
            (Role::Road(road), placing) if placing.is_central() && !placing.other_side => Some((layer, road)),
            _ => None,
        })
    }

    /// Whether a layer stands between the edges, as a barrier or a row of lamps in a median does.
    pub(super) fn is_in_middle(layer: &Layer) -> bool {
        matches!(layer.kind.role(), Role::Sweep(_) | Role::Tiles(_))
            && (layer.placing.across - 0.5).abs() < SIDE_FRACTION
    }

    /// The deck along a path. With no central road layer, a railway has its bed and any other style a flat road.
    pub fn deck(&self, path: &Path) -> Result<Deck> {
        let plain = Layer::new(RoadLayer::default());
        let source = match self.deck_layer() {
            Some((layer, road)) => DeckSource { layer, road: road.clone(), fixed_width: None },
            None => self.bed().unwrap_or(DeckSource { layer: &plain, road: RoadLayer::default(), fixed_width: None }),
        };
        self.deck_of(source, path)
    }

    /// None if it has none that can be drawn.
    pub fn roof(&self, path: &Path, deck: &Deck) -> Option<Roof> {
        self.layers.iter().enumerate().find_map(|(index, layer)| {
            let Role::Road(road) = layer.kind.role() else { return None };
            if !layer.placing.is_central() || layer.placing.offset.y - deck.placing.offset.y < LEAST_HEADROOM {
                return None;
            }
            let slab = self.deck_of(DeckSource { layer, road: road.clone(), fixed_width: None }, path).ok()?;
            Some(Roof { layer: index, slab })
        })
    }

    fn deck_of(&self, DeckSource { layer, road, fixed_width }: DeckSource, path: &Path) -> Result<Deck> {
        let mut context = self.context(layer, path, 1.0)?;
        context.width = fixed_width.unwrap_or(context.width);
        let mut sweep = road.sweep(&context, &mut Warnings::default())?;
        if fixed_width.is_some() {
            sweep.alignment.drawn_width = None;
        }
        let top = sweep.shape.first_columns();
        let edge = DECK_EDGE * context.width;
        let right = top.iter().rposition(|column| column.position.x >= edge).unwrap_or(0);
        let left = top.iter().position(|column| column.position.x <= -edge).unwrap_or(top.len() - 1);
        let columns = if right < left { [right, left] } else { [0, top.len() - 1] };
        let points = top[columns[0]..=columns[1]].iter().rev().map(|column| column.position).collect();
        Ok(Deck { layer: road, placing: layer.placing, sweep, columns, points })
    }

    /// Layers that cannot be drawn are left out. The spline itself warns of those.
    pub fn roadside_layers(&self, path: &Path) -> Vec<RoadsideLayer> {
        let layers = self.layers.iter().enumerate();
        let copies = layers.flat_map(|(index, layer)| layer.placing.sides().iter().map(move |&side| (index, side)));
        let roadside_layer = |(index, side): (usize, f32)| {
            let layer = &self.layers[index];
            let ignored = &mut Warnings::default();
            let context = self.context(layer, path, side).ok()?;
            let sweep = match layer.kind.role() {
                Role::Road(road) => Some(road.sweep(&context, ignored).ok()?),
                Role::Sweep(profile) if !profile.is_indivisible() => Some(profile.sweep(&context, ignored).ok()?),
                Role::Tiles(tiles) if !tiles.stretch_to_width && !tiles.is_sparse() && tiles.count == 0 => None,
                _ => return None,
            };
            let side = context.roadside(sweep.as_ref().map_or([0.0; 2], |sweep| sweep.shape.span()))?;
            Some(RoadsideLayer { layer: index, side, mirrored: context.mirrored, alignment: context.alignment, sweep })
        };
        copies.filter_map(roadside_layer).collect()
    }

    /// Plans one layer, mirrored or not, along a polyline through `points` in place of the spline's own path.
    pub fn plan_sweep_along(
        &self,
        (layer, mirrored): (usize, bool),
        points: &ControlPoints,
        offset: Vec2,
        has_roof: bool,
        own: &Options,
    ) -> Plan {
        let options = Options { limits: own.limits, collision: own.collision, ..Options::default() };
        let straight = Self { curve_type: CurveType::Linear, ..Self::default() };
        let Ok(path) = straight.measure(points, &options.limits, &mut Warnings::default()) else {
            return Plan::default();
        };
        Planner::run(&path, None, Position::alone(&path), &options, |planner| {
            let layer = &self.layers[layer];
            let context = self.context(layer, &path, 1.0)?;
            let alignment = Alignment { offset, ..Alignment::default() };
            planner.body = layer.placing.body;
            let roofed = has_roof.then_some(Interval::EVERYTHING);
            layer.kind.plan(&LayerContext { alignment, mirrored, roofed: roofed.as_slice(), ..context }, planner)
        })
    }
}
