//! What other crates read of a sweep: its rings, and its vertices where a junction cuts it.

use glam::{Vec2, Vec3A};
use splineworks_mesh::{Column, MaterialId, Mesh, VMap, Vertex, vertex_on};
use splineworks_path::limits::Budget;
use splineworks_path::{End, Interval, Path, Result, Ring, Rings};

use super::Sweep;
use super::drape::Drape;

/// A run of columns that faces join, with the outside on their right. At a hard edge, two are in one place.
#[derive(Clone)]
pub struct CutStrip {
    pub columns: Vec<(Column, Vertex)>,
    pub material: MaterialId,
    pub v: VMap,
}

impl Sweep {
    pub fn section(&self) -> &[Vec2] {
        &self.shape.points
    }

    /// The least and greatest x of its section.
    pub fn span(&self) -> [f32; 2] {
        self.shape.span()
    }

    pub fn rings(&self, path: &Path, range: Interval, budget: &Budget) -> Result<Rings> {
        let layout = self.layout(path, path.range());
        Ok(layout.rings(&layout.stations(range, &self.accuracy, std::iter::empty(), budget)?))
    }

    pub(crate) fn drape<'a>(&self, path: &'a Path) -> Drape<'a> {
        Drape::new(path, None, self.alignment)
    }

    pub fn position(&self, path: &Path, ring: &Ring, point: Vec2) -> Vec3A {
        self.drape(path).position(ring, point)
    }

    /// The road and the junction both take this ring from here, so that they meet bit for bit.
    pub fn mouth_ring(&self, path: &Path, distance: f64) -> Ring {
        self.layout(path, Interval::point(distance)).square_ring(path.span_at(distance), distance)
    }

    /// The cross-section at a ring, in the order of its outlines. A road's strips have names in `Deck::cut_at`.
    pub fn cut_at(&self, path: &Path, ring: &Ring) -> Vec<CutStrip> {
        let lifts = self.drape(path).lifts(&[*ring], &self.shape.points);
        let mut strips = Vec::<CutStrip>::new();
        for surface in &self.shape.surfaces {
            let columns = &surface.section.columns;
            let edges = &surface.section.edges;
            for (number, column) in columns.iter().enumerate() {
                let mut vertex = vertex_on(ring, column, &surface.v);
                if let Some(lifts) = &lifts {
                    lifts.at(0, column.point).apply(lifts.up, ring, &mut vertex);
                }
                let goes_on = number > 0
                    && (edges.binary_search(&(number as u32 - 1)).is_ok() || columns[number - 1].point == column.point);
                match strips.last_mut() {
                    Some(strip) if goes_on => strip.columns.push((*column, vertex)),
                    _ => strips.push(CutStrip {
                        columns: vec![(*column, vertex)],
                        material: surface.material,
                        v: surface.v,
                    }),
                }
            }
        }
        strips
    }

    /// The cap that would close the sweep at a ring, facing the start of the path.
    pub fn cap_at(&self, path: &Path, ring: &Ring) -> Option<(MaterialId, Mesh)> {
        let cap = self.shape.cap.as_ref()?;
        Some((cap.material, self.cap_mesh(cap, ring, End::Start, &self.drape(path))))
    }
}
