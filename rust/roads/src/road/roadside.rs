//! A road's cross-section where a junction cuts it, sorted into what is driven on and what turns the corner.

use glam::{Affine3A, Vec2, Vec3};
use splineworks_layers::{CutStrip, Deck, DeckCut, RoadsideLayer};
use splineworks_mesh::{Column, MaterialId, Mesh, VMap, Vertex};
use splineworks_path::{Attribute, Path, Side};

use super::Road;

/// A slab's underside starts and ends with a side wall of this many columns.
const WALL_COLUMNS: usize = 2;
/// The place of the underside among the strips of a verge.
const UNDERSIDE_STRIP: usize = 2;

/// A column of a cross-section, and its vertex at the cut.
type CutColumn = (Column, Vertex);

/// Vertices that faces join. Seen along a kerb that has the road on its left, the outside is on their right.
#[derive(Clone, Debug)]
pub struct RoadsideStrip {
    /// Never empty.
    pub vertices: Vec<Vertex>,
    /// With none it has no faces of its own, and only says where another road's strip ends.
    pub material: Option<MaterialId>,
    pub v: VMap,
}

/// The profile of what one layer has beside the deck, such as a pavement.
#[derive(Clone, Debug)]
pub struct Roadside {
    pub strips: Vec<RoadsideStrip>,
    /// What closes it, where it runs on into nothing.
    pub cap: Option<(MaterialId, Mesh)>,
    pub body: Option<u8>,
    pub is_flat: bool,
    pub is_inside_out: bool,
}

impl Roadside {
    /// From its lowest vertex to its highest.
    pub fn height(&self) -> f32 {
        let heights = || self.strips.iter().flat_map(|strip| &strip.vertices).map(|vertex| vertex.position.y);
        heights().fold(f32::MIN, f32::max) - heights().fold(f32::MAX, f32::min)
    }

    /// Whether one can run on into the other.
    pub fn is_like(&self, other: &Self) -> bool {
        let layout = |strip: &RoadsideStrip| (strip.vertices.len(), strip.material);
        self.strips.iter().map(layout).eq(other.strips.iter().map(layout))
    }
}

/// Tiles that stand beside the deck, such as posts.
pub struct Tiling<'a> {
    pub roadside_layer: &'a RoadsideLayer,
    /// From the deck's edge, as the spline sees it.
    pub offset: Vec2,
}

/// A deck's underside.
pub struct Floor {
    pub material: MaterialId,
    /// One under each vertex of the top.
    pub positions: Vec<Vec3>,
}

/// Where a road enters a junction, in the network's space. Pairs are for each `Side`, looking into the junction.
pub struct Mouth<'a> {
    /// The deck's top, from left to right.
    pub top: Vec<Vertex>,
    pub floor: Option<Floor>,
    /// The rest of the deck, in four strips: its verge, side, underside and skirt.
    pub verges: [Roadside; 2],
    pub roadsides: [Vec<Roadside>; 2],
    pub tilings: [Vec<Tiling<'a>>; 2],
}

impl Mouth<'_> {
    /// A corner of the top.
    pub fn edge(&self, side: Side) -> Vec3 {
        self.top[side.pick(0, self.top.len() - 1)].position
    }

    /// Where the underside of a verge meets the floor.
    pub fn floor_edge(&self, side: Side) -> Vec3 {
        self.verges[side].strips[UNDERSIDE_STRIP].vertices[0].position
    }
}

fn vertices_of(columns: &[CutColumn]) -> Vec<Vertex> {
    columns.iter().map(|&(_, vertex)| vertex).collect()
}

/// The index of the column that is nearest to `x` across the section.
fn column_nearest(columns: &[CutColumn], x: f32) -> Option<usize> {
    let gap = |index: usize| (columns[index].0.position.x - x).abs();
    (0..columns.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
}

/// An underside without a slab's sides, from left to right.
fn without_walls<'a>(slab: &Deck, underside: &'a CutStrip) -> &'a [CutColumn] {
    let columns = &underside.columns;
    let has_walls = slab.layer.thickness > 0.0 && columns.len() >= 2 * WALL_COLUMNS + 2;
    if has_walls { &columns[WALL_COLUMNS..columns.len() - WALL_COLUMNS] } else { columns }
}

impl Road {
    /// `leaves_forward` says which way the road runs on from the junction.
    pub fn mouth(&self, distance: f64, leaves_forward: bool) -> Mouth<'_> {
        let (path, on_path) = self.source.spline_path.locate(distance).expect("a road has a path");
        let mut mouth = self.mouth_of(&self.deck, distance, leaves_forward);
        for roadside_layer in &self.roadside_layers {
            if !self.shows(&self.source.style.layers[roadside_layer.layer], distance) {
                continue;
            }
            let side = roadside_layer.side.flipped_if(self.is_flipped(leaves_forward));
            if let Some(roadside) = self.roadside(roadside_layer, path, on_path) {
                mouth.roadsides[side].push(roadside);
            } else {
                let offset = self.offset_from_edge(roadside_layer, path, on_path);
                mouth.tilings[side].push(Tiling { roadside_layer, offset });
            }
        }
        mouth
    }

    /// Of its deck or its roof alone, with nothing beside it.
    pub fn mouth_of(&self, slab: &Deck, distance: f64, leaves_forward: bool) -> Mouth<'_> {
        let (path, on_path) = self.source.spline_path.locate(distance).expect("a road has a path");
        let is_flipped = self.is_flipped(leaves_forward);
        let cut = self.cut(slab, path, on_path);
        let mut top = cut.top.columns[slab.columns[0]..=slab.columns[1]].to_vec();
        if !is_flipped {
            top.reverse();
        }
        let floor = cut.underside.as_ref().map(|underside| {
            let floor = without_walls(slab, underside);
            let beneath = |(column, _): &CutColumn| {
                column_nearest(floor, column.position.x).map_or(Vec3::ZERO, |nearest| floor[nearest].1.position)
            };
            Floor { material: underside.material, positions: top.iter().map(beneath).collect() }
        });
        let verges = Side::BOTH.map(|side| self.verge(slab, &cut, side.flipped_if(is_flipped)));
        Mouth { top: vertices_of(&top), floor, verges, roadsides: Default::default(), tilings: Default::default() }
    }

    /// Whether the spline's own left is on the right, looking into a junction.
    fn is_flipped(&self, leaves_forward: bool) -> bool {
        leaves_forward != self.is_mirrored()
    }

    fn in_network_space(&self, mut strip: CutStrip) -> CutStrip {
        if self.source.transform != Affine3A::IDENTITY {
            let mesh = Mesh { vertices: vertices_of(&strip.columns), ..Mesh::default() };
            for ((_, vertex), placed) in strip.columns.iter_mut().zip(mesh.transformed(self.source.transform).vertices)
            {
                *vertex = placed;
            }
        }
        strip
    }

    fn cut(&self, slab: &Deck, path: &Path, distance: f64) -> DeckCut {
        let DeckCut { top, underside, skirts } = slab.cut_at(path, &slab.sweep.mouth_ring(path, distance));
        let placed = |strip| self.in_network_space(strip);
        DeckCut { top: placed(top), underside: underside.map(placed), skirts: skirts.into_iter().map(placed).collect() }
    }

    /// What the deck has outside its carriageway. `side` is the spline's own.
    fn verge(&self, slab: &Deck, cut: &DeckCut, side: Side) -> Roadside {
        // The left is mirrored, so that the same indices serve for both sides.
        let as_on_the_right = |columns: &[CutColumn]| {
            let mut columns = columns.to_vec();
            if side == Side::Left {
                columns.reverse();
            }
            columns
        };
        let top = as_on_the_right(&cut.top.columns);
        let verge = &top[..=side.pick(top.len() - 1 - slab.columns[1], slab.columns[0])];
        let (wall, floor) = match &cut.underside {
            Some(underside) => {
                let all = as_on_the_right(&underside.columns);
                let floor = as_on_the_right(without_walls(slab, underside));
                let (inner_edge, _) = verge[verge.len() - 1];
                let first = column_nearest(&floor, inner_edge.position.x).unwrap_or(0);
                let wall_columns = if all.len() > floor.len() { WALL_COLUMNS } else { 1 };
                (all[all.len() - wall_columns..].to_vec(), floor[first..].to_vec())
            }
            None => (verge[..1].to_vec(), verge.iter().rev().copied().collect()),
        };
        let own_skirt = side.pick(cut.skirts.first(), cut.skirts.get(1));
        let skirt = own_skirt.map_or(wall[..1].to_vec(), |skirt| as_on_the_right(&skirt.columns));
        let strip = |columns: &[CutColumn], source: Option<&CutStrip>| RoadsideStrip {
            vertices: vertices_of(columns),
            material: if columns.len() > 1 { source.map(|strip| strip.material) } else { None },
            v: cut.top.v,
        };
        Roadside {
            strips: vec![
                strip(verge, Some(&cut.top)),
                strip(&wall, cut.underside.as_ref()),
                strip(&floor, cut.underside.as_ref()),
                strip(&skirt, own_skirt),
            ],
            cap: None,
            body: self.body_of(slab),
            is_flat: slab.sweep.flat,
            is_inside_out: false,
        }
    }

    /// None for tiles.
    fn roadside(&self, roadside_layer: &RoadsideLayer, path: &Path, distance: f64) -> Option<Roadside> {
        let sweep = roadside_layer.sweep.as_ref()?;
        let placing = self.source.style.layers[roadside_layer.layer].placing;
        let ring = sweep.mouth_ring(path, distance);
        let strip = |strip: CutStrip| {
            let CutStrip { columns, material, v, .. } = self.in_network_space(strip);
            let mut vertices = vertices_of(&columns);
            if roadside_layer.side == Side::Left {
                vertices.reverse();
            }
            RoadsideStrip { vertices, material: Some(material), v }
        };
        let cap = sweep.cap_at(path, &ring);
        let faces_forward = |vertex: &Vertex| vertex.normal.dot(ring.forward) > 0.0;
        let is_inside_out = cap.as_ref().is_some_and(|(_, cap)| cap.vertices.iter().any(faces_forward));
        Some(Roadside {
            strips: sweep.cut_at(path, &ring).into_iter().map(strip).collect(),
            cap: cap.map(|(material, cap)| (material, cap.transformed(self.source.transform))),
            body: self.body(placing.body, placing.collide),
            is_flat: sweep.flat,
            is_inside_out,
        })
    }

    fn offset_from_edge(&self, roadside_layer: &RoadsideLayer, path: &Path, distance: f64) -> Vec2 {
        let width = path.channels[Attribute::Width].at(distance).value;
        let stretch = Vec2::new(width / self.source.style.width as f32, 1.0);
        let shift = Vec2::X * path.channels.shift.at(distance).value;
        let edge = self.deck.point(roadside_layer.side.pick(0.0, 1.0)) * stretch + shift;
        let offset = Vec2::new(roadside_layer.alignment.sideways_at(path, distance), roadside_layer.alignment.offset.y);
        offset - edge - self.deck.placing.offset
    }
}
