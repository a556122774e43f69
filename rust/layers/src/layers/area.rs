//! The surface inside a closed path: a floor, a pond, a car park.

use glam::{Vec2, Vec3};
use splineworks_mesh::{MaterialId, Mesh, Planner, Vertex, VertexAttributes, content, face_normal};
use splineworks_path::limits::Budget;
use splineworks_path::{
    Interval, Limits, MAX_SIZE, Path, Problem, ROAD_HARD_COS, Result, Ring, RingLayout, Warnings, pools, problem,
};

use super::{Layer, LayerContext, LayerKind, Role, Style};
use crate::infill::{self, Crossing, Infill, Interior};

/// The cosine of 30 degrees. The side of a thick area has a hard edge at a sharper corner.
const SMOOTH_COS: f32 = 0.866;
/// Triangulating holds about as much memory for each point of the outline as this many triangles.
const TRIANGLES_PER_POINT: usize = 8;

#[derive(Clone, Debug)]
pub struct AreaLayer {
    pub material: MaterialId,
    /// Above zero, it is a closed slab that reaches this far below its surface.
    pub thickness: f64,
    /// The metres in which the texture repeats.
    pub texture_length: f64,
}

content!(AreaLayer { material, thickness, texture_length });

impl Default for AreaLayer {
    fn default() -> Self {
        Self { material: MaterialId::default(), thickness: 0.0, texture_length: 1.0 }
    }
}

/// The points of an outline, and the distance along the path of each.
#[derive(Default)]
struct Rim {
    positions: Vec<Vec3>,
    distances: Vec<f64>,
}

impl LayerKind for AreaLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        let thickness = planner.warnings.clamp("thickness", self.thickness, 0.0, MAX_SIZE)? as f32;
        let uv_scale = problem::positive("texture_length", self.texture_length)?.recip() as f32;
        let range = context.extent.intersection(planner.visible);
        let rim = context.rim(range, planner.cuts(range), &planner.budget(TRIANGLES_PER_POINT))?;
        let infill = context.infill(&rim, context.accuracy.tolerance)?;
        let mut mesh = top(&infill, &rim, uv_scale);
        if thickness > 0.0 {
            thicken(&mut mesh, &infill, thickness, uv_scale);
        }
        // Where the ground is steep, a normal that is shared may not suit every face.
        if infill.positions.len() > infill.rim_count {
            mesh.repair(false);
        }
        planner.add(planner.chunk_at(range.start), self.material, mesh.into(), context.collide)
    }

    fn role(&self) -> Role<'_> {
        Role::Area(self)
    }

    fn is_indivisible(&self) -> bool {
        true
    }
}

impl LayerContext<'_> {
    /// The layer's line, with a point wherever the style's first sweep has a ring, so that no crack opens between them.
    /// A chord stands for each part that is left out.
    fn rim(&self, range: Interval, marks: impl Iterator<Item = f64>, budget: &Budget) -> Result<Rim> {
        let path = self.path;
        if !path.closed {
            let cause = "the spline ends here, and an area needs a closed one. Switch on closed.";
            return Err(Problem::at(path.point_near(path.length()), cause));
        }
        let neighbour = self.style.layers.iter().find_map(|layer| {
            let context = self.style.context(layer, path, layer.placing.sides()[0]).ok()?;
            match layer.kind.role() {
                Role::Road(road) => road.sweep(&context, &mut Warnings::default()).ok(),
                Role::Sweep(sweep) => sweep.sweep(&context, &mut Warnings::default()).ok(),
                _ => None,
            }
        });
        let size = self.alignment.section_size(path, 0.0, 0.0);
        let layout = match &neighbour {
            Some(sweep) => {
                let mut alignment = self.alignment;
                alignment.upright = sweep.alignment.upright.map(|_| std::mem::take(&mut alignment.offset.y));
                let size = sweep.layout(path, path.range()).section_size;
                RingLayout::new(path, alignment, size, path.range(), sweep.hard_cos, &self.accuracy)
            }
            None => RingLayout::new(path, self.alignment, size, path.range(), ROAD_HARD_COS, &self.accuracy),
        };
        let gaps = path.gaps(self.mask);
        let mut stations =
            layout.stations(range, &self.accuracy, marks.chain(gaps.iter().flat_map(|gap| gap.ends())), budget)?;
        stations.retain(|station| {
            let gap = gaps.get(gaps.partition_point(|gap| gap.end <= station.distance));
            gap.is_none_or(|gap| gap.start >= station.distance)
        });
        let rings = layout.rings(&stations);
        let mut rim = Rim::default();
        for solid in rings.chunk_by(|_, next| !next.is(Ring::OPENS)) {
            for pool in pools(solid, size.reach, |ring| solid[ring].origin.into()) {
                if rim.positions.last() != Some(&pool.place.into()) {
                    rim.positions.push(pool.place.into());
                    rim.distances.push(solid[pool.first].distance);
                }
            }
        }
        if rim.positions.first() == rim.positions.last() {
            rim.positions.pop();
        }
        Ok(rim)
    }

    fn infill(&self, rim: &Rim, tolerance: f32) -> Result<Infill> {
        if rim.positions.len() < 3 {
            return Err(Problem::new("its outline encloses nothing."));
        }
        let path = self.path;
        let interior = path.inner_ground.as_deref().map_or(Interior::Spanned { tolerance }, Interior::Draped);
        let mut infill =
            Infill::new(&rim.positions, path.vertical.into(), interior).map_err(|Crossing { corner, position }| {
                let [x, y, z] = (position + 0.0).to_array();
                let cause =
                    format!("the outline crosses or touches itself at ({x:.2}, {y:.2}, {z:.2}), so it has no inside.");
                Problem::at(path.point_near(rim.distances[corner]), cause)
            })?;
        if path.inner_ground.is_some() {
            for position in &mut infill.positions[infill.rim_count..] {
                *position += infill.above * self.alignment.offset.y;
            }
        }
        Ok(infill)
    }
}

impl Style {
    pub fn area(&self) -> Option<&Layer> {
        self.layers.iter().find(|layer| matches!(layer.kind.role(), Role::Area(_)))
    }

    /// The surface of the first area, with points all over its inside. None if there is none that can be drawn.
    pub fn area_surface(&self, path: &Path) -> Option<Infill> {
        let layer = self.area()?;
        let context = self.context(layer, path, layer.placing.sides()[0]).ok()?;
        let range = layer.placing.ratios.map(|fraction| fraction.clamp(0.0, 1.0) * path.length());
        let budget = Budget::new(Limits::default(), TRIANGLES_PER_POINT);
        let rim = range.has_length().then(|| context.rim(range, std::iter::empty(), &budget))?.ok()?;
        context.infill(&rim, 0.0).ok()
    }
}

fn top(infill: &Infill, rim: &Rim, uv_scale: f32) -> Mesh {
    let mut normals = vec![Vec3::ZERO; infill.positions.len()];
    for triangle in &infill.triangles {
        let normal = face_normal(triangle.map(|index| infill.positions[index as usize]));
        for &index in triangle {
            normals[index as usize] += normal;
        }
    }
    let [right, ahead] = infill::axes(infill.above);
    let vertex = |index: usize| {
        let (position, normal) = (infill.positions[index], normals[index].normalize_or(infill.above));
        let uv = Vec2::new(position.dot(right), -position.dot(ahead)) * uv_scale;
        let attributes = VertexAttributes::at(rim.distances[infill.nearest[index].corner]);
        Vertex { tangent: ahead.cross(normal).normalize_or(right), attributes, ..Vertex::new(position, normal, uv) }
    };
    Mesh { vertices: (0..normals.len()).map(vertex).collect(), triangles: infill.triangles.clone(), has_colors: false }
}

/// Adds an underside to the top, and a side that joins them.
fn thicken(mesh: &mut Mesh, infill: &Infill, thickness: f32, uv_scale: f32) {
    let (drop, count) = (infill.above * thickness, infill.rim_count);
    let tops = mesh.vertices.len();
    mesh.vertices.extend_from_within(..);
    for vertex in &mut mesh.vertices[tops..] {
        *vertex = Vertex { position: vertex.position - drop, normal: -vertex.normal, handedness: -1.0, ..*vertex };
    }
    mesh.triangles.extend(infill.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|index| index + tops as u32)));

    let level = |side: usize| {
        (infill.positions[(side + 1) % count] - infill.positions[side % count]).reject_from_normalized(infill.above)
    };
    let mut around = 0.0;
    for side in 0..count {
        let own = level(side);
        let mut add_corner = |corner: usize, neighbour: Vec3, around: f32| {
            let is_smooth = own.normalize().dot(neighbour.normalize()) > SMOOTH_COS;
            let tangent = (if is_smooth { own + neighbour } else { own }).normalize();
            for vertex in [mesh.vertices[corner], mesh.vertices[corner + tops]] {
                let uv = Vec2::new(around, -vertex.position.dot(infill.above)) * uv_scale;
                mesh.vertices.push(Vertex {
                    normal: tangent.cross(infill.above),
                    tangent,
                    handedness: 1.0,
                    uv,
                    ..vertex
                });
            }
        };
        add_corner(side, level(side + count - 1), around);
        around += own.length();
        add_corner((side + 1) % count, level(side + 1), around);
        let first = mesh.vertices.len() as u32 - 4;
        mesh.triangles.extend([[first, first + 2, first + 1], [first + 2, first + 3, first + 1]]);
    }
}
