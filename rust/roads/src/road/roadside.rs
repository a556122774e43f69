//! A road's cross-section where a junction cuts it, sorted into what is driven on and what turns the corner.

use glam::{Vec2, Vec3};
use splineworks_layers::{CutStrip, RoadsideLayer};
use splineworks_mesh::{Column, MaterialId, Mesh, Vertex};
use splineworks_path::{Attribute, Path, Side};

use super::Road;

/// Vertices that faces join. Seen along a kerb that has the road on its left, the outside is on their right.
#[derive(Clone, Debug)]
pub struct RoadsideStrip {
    /// Never empty.
    pub vertices: Vec<Vertex>,
    /// With none it has no faces of its own, and only says where another road's strip ends.
    pub material: Option<MaterialId>,
    pub v_per_metre: f32,
}

/// What one layer has beside the deck.
#[derive(Clone, Debug)]
pub struct Roadside {
    pub strips: Vec<RoadsideStrip>,
    pub cap: Option<(MaterialId, Mesh)>,
    pub body: Option<u8>,
    pub is_flat: bool,
    pub is_inside_out: bool,
}

impl Roadside {
    /// Whether one can run on into the other.
    pub fn is_like(&self, other: &Self) -> bool {
        let look = |strip: &RoadsideStrip| (strip.vertices.len(), strip.material);
        self.strips.iter().map(look).eq(other.strips.iter().map(look))
    }
}

/// Tiles that stand beside the deck.
pub struct Tiling<'a> {
    pub roadside_layer: &'a RoadsideLayer,
    /// From the deck's edge, as the spline sees it.
    pub offset: Vec2,
}

/// All in the network's space. Pairs are for each `Side`, looking into the junction.
pub struct Mouth<'a> {
    /// The deck's top, from left to right.
    pub top: Vec<Vertex>,
    /// What is under each of those, if the deck has an underside.
    pub floor: Option<(MaterialId, Vec<Vec3>)>,
    /// The rest of the deck, in four strips: its verge, side, underside and skirt.
    pub verges: [Roadside; 2],
    pub roadsides: [Vec<Roadside>; 2],
    pub tilings: [Vec<Tiling<'a>>; 2],
}

impl Road {
    /// `leaves_forward` says which way the road runs on from the junction.
    pub fn mouth(&self, distance: f64, leaves_forward: bool) -> Mouth<'_> {
        let (path, on_path) = self.source.spline_path.locate(distance).expect("a road has a path");
        // Whether the spline's own left is on the right, looking into the junction.
        let is_flipped = leaves_forward != self.is_mirrored();
        let deck = self.deck_at(path, on_path);
        let mut top: Vec<_> = deck[0].columns[self.deck.columns[0]..=self.deck.columns[1]].to_vec();
        if !is_flipped {
            top.reverse();
        }
        let floor = self.underside(&deck).map(|under| {
            let beneath = |(column, _): &(Column, Vertex)| {
                let gap = |other: &&(Column, Vertex)| (other.0.position.x - column.position.x).abs();
                let nearest = self.floor_of(under).iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
                nearest.map_or(Vec3::ZERO, |nearest| nearest.1.position)
            };
            (under.material, top.iter().map(beneath).collect())
        });
        let (mut roadsides, mut tilings) = (<[Vec<Roadside>; 2]>::default(), <[Vec<Tiling>; 2]>::default());
        for roadside_layer in
            self.roadside_layers.iter().filter(|roadside_layer| self.shows(roadside_layer, distance, path, on_path))
        {
            let place = roadside_layer.side.flipped_if(is_flipped);
            match self.roadside(roadside_layer, path, on_path) {
                Some(roadside) => roadsides[place].push(roadside),
                None => tilings[place]
                    .push(Tiling { roadside_layer, offset: self.offset_from_edge(roadside_layer, path, on_path) }),
            }
        }
        let verges = Side::BOTH.map(|side| self.verge(&deck, side.flipped_if(is_flipped)));
        Mouth { top: top.into_iter().map(|column| column.1).collect(), floor, verges, roadsides, tilings }
    }

    fn in_network(&self, mut strip: CutStrip) -> CutStrip {
        if self.source.transform != glam::Affine3A::IDENTITY {
            let mesh = Mesh { vertices: strip.columns.iter().map(|column| column.1).collect(), ..Mesh::default() };
            let placed = mesh.transformed(self.source.transform).vertices;
            strip.columns.iter_mut().zip(placed).for_each(|(column, vertex)| column.1 = vertex);
        }
        strip
    }

    /// The top, then any underside, then any skirts.
    fn deck_at(&self, path: &Path, distance: f64) -> Vec<CutStrip> {
        let sweep = &self.deck.sweep;
        sweep.strips(path, &sweep.mouth_ring(path, distance)).into_iter().map(|strip| self.in_network(strip)).collect()
    }

    fn underside<'a>(&self, deck: &'a [CutStrip]) -> Option<&'a CutStrip> {
        deck.get(1).filter(|_| self.deck.layer.thickness > 0.0 || self.deck.layer.bottom_material.is_some())
    }

    /// An underside without a slab's sides, from left to right.
    fn floor_of<'a>(&self, under: &'a CutStrip) -> &'a [(Column, Vertex)] {
        let side = if self.deck.layer.thickness > 0.0 && under.columns.len() >= 6 { 2 } else { 0 };
        &under.columns[side..under.columns.len() - side]
    }

    /// `side` is the spline's own.
    fn verge(&self, deck: &[CutStrip], side: Side) -> Roadside {
        // Each is taken from the middle of the road outward on the right, as a mirror shows it on the left.
        let as_on_the_right = |columns: &[(Column, Vertex)]| {
            let mut columns = columns.to_vec();
            if side == Side::Left {
                columns.reverse();
            }
            columns
        };
        let strip = |columns: &[(Column, Vertex)], of: Option<&CutStrip>| RoadsideStrip {
            vertices: columns.iter().map(|column| column.1).collect(),
            material: of.filter(|_| columns.len() > 1).map(|strip| strip.material),
            v_per_metre: deck[0].v_per_metre,
        };
        let top = as_on_the_right(&deck[0].columns);
        let verge = &top[..=side.pick(top.len() - 1 - self.deck.columns[1], self.deck.columns[0])];
        let (under, edge) = (self.underside(deck), verge[verge.len() - 1].0.position.x);
        let (wall, floor) = match under {
            Some(under) => {
                let (all, floor) = (as_on_the_right(&under.columns), as_on_the_right(self.floor_of(under)));
                let gap = |column: usize| (floor[column].0.position.x - edge).abs();
                let first = (0..floor.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
                (all[all.len() - if all.len() > floor.len() { 2 } else { 1 }..].to_vec(), floor[first..].to_vec())
            }
            None => (verge[..1].to_vec(), verge.iter().rev().copied().collect()),
        };
        let skirts = &deck[(1 + usize::from(under.is_some())).min(deck.len())..];
        let own_skirt = side.pick(skirts.first(), skirts.get(1));
        let skirt = own_skirt.map_or(wall[..1].to_vec(), |skirt| as_on_the_right(&skirt.columns));
        Roadside {
            strips: vec![
                strip(verge, Some(&deck[0])),
                strip(&wall, under),
                strip(&floor, under),
                strip(&skirt, own_skirt),
            ],
            cap: None,
            body: self.body(self.deck.placing.body, self.deck.placing.collide),
            is_flat: self.deck.sweep.flat,
            is_inside_out: false,
        }
    }

    /// None for tiles.
    fn roadside(&self, roadside_layer: &RoadsideLayer, path: &Path, distance: f64) -> Option<Roadside> {
        let (sweep, placing) = (roadside_layer.sweep.as_ref()?, self.source.style.layers[roadside_layer.layer].placing);
        let ring = sweep.mouth_ring(path, distance);
        let strip = |strip: CutStrip| {
            let CutStrip { columns, material, v_per_metre, .. } = self.in_network(strip);
            let mut vertices: Vec<Vertex> = columns.into_iter().map(|column| column.1).collect();
            if roadside_layer.side == Side::Left {
                vertices.reverse();
            }
            RoadsideStrip { vertices, material: Some(material), v_per_metre }
        };
        let cap = sweep.cap_at(path, &ring);
        let is_inside_out =
            cap.as_ref().is_some_and(|cap| cap.1.vertices.iter().any(|it| it.normal.dot(ring.forward) > 0.0));
        let cap = cap.map(|(material, cap)| (material, cap.transformed(self.source.transform)));
        Some(Roadside {
            strips: sweep.strips(path, &ring).into_iter().map(strip).collect(),
            cap,
            body: self.body(placing.body, placing.collide),
            is_flat: sweep.flat,
            is_inside_out,
        })
    }

    fn shows(&self, roadside_layer: &RoadsideLayer, distance: f64, path: &Path, on_path: f64) -> bool {
        let (layer, fraction) =
            (&self.source.style.layers[roadside_layer.layer], self.wrap(distance) / self.source.spline_path.length());
        layer.placing.ratios.contains(fraction) && !path.gaps(layer.mask).iter().any(|gap| gap.contains(on_path))
    }

    fn offset_from_edge(&self, roadside_layer: &RoadsideLayer, path: &Path, distance: f64) -> Vec2 {
        let width = path.channels[Attribute::Width].at(distance).value;
        let edge = self.deck.point(roadside_layer.side.pick(0.0, 1.0))
            * Vec2::new(width / self.source.style.width as f32, 1.0);
        Vec2::new(roadside_layer.alignment.sideways(width), roadside_layer.alignment.offset.y)
            - edge
            - self.deck.placing.offset
    }
}
