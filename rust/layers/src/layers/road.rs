//! A strip that scales with the path's width and lies on its terrain.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use splineworks_mesh::{Corner, MaterialId, Planner, Section, content};
use splineworks_path::{Alignment, MAX_SIZE, Problem, ROAD_HARD_COS, Result, Warnings, problem};

use super::{LayerContext, LayerKind, Role};
use crate::profile;
use crate::sweep::{Cap, CrossSection, SectionSurface, Sweep, UvRules};

const MAX_COLUMNS: usize = 256;
/// The fewest subdivisions that make a crown look round.
const CROWN_SUBDIVISIONS: usize = 7;
/// In the units of `cross_section`. A section whose points are all this near to its first has no size.
const MIN_SECTION_SIZE: f32 = 1e-5;
/// A fraction of the width. An added column that is this near to a given one would only make slivers.
const MIN_COLUMN_GAP: f32 = 1e-3;
/// A fraction of the width. Points that are this close together are one point, repeated.
const SAME_POINT: f32 = 1e-6;
/// Metres. A coarser level of detail would sink into the ground that lies just beneath a road.
const STRAY_ON_GROUND: f32 = 0.032;

#[derive(Clone, Debug)]
pub struct RoadLayer {
    /// (across, up, u) from left to right. Empty is flat.
    pub cross_section: Vec<Vec3>,
    pub crown: f64,
    pub width_subdivisions: i64,
    pub thickness: f64,
    pub skirt_depth: f64,
    /// The distance along the path that one repeat of a texture covers.
    pub texture_length: f64,
    pub top_material: MaterialId,
    /// If this is set there is an underside, even with no thickness.
    pub bottom_material: Option<MaterialId>,
    /// Replaces `top_material` in junctions.
    pub junction_material: Option<MaterialId>,
    pub flat_shading: bool,
}

content!(RoadLayer {
    cross_section,
    crown,
    width_subdivisions,
    thickness,
    skirt_depth,
    texture_length,
    top_material,
    bottom_material,
    junction_material,
    flat_shading
});

impl Default for RoadLayer {
    fn default() -> Self {
        Self {
            cross_section: Vec::new(),
            crown: 0.0,
            width_subdivisions: 3,
            thickness: 0.0,
            skirt_depth: 0.0,
            texture_length: 4.0,
            top_material: MaterialId::default(),
            bottom_material: None,
            junction_material: None,
            flat_shading: false,
        }
    }
}

impl RoadLayer {
    /// The cross-section, subdivided and crowned.
    fn top(&self, warnings: &mut Warnings) -> Result<Vec<Vec3>> {
        let mut given = if self.cross_section.is_empty() {
            vec![Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0)]
        } else {
            self.cross_section.clone()
        };
        if given.len() > MAX_COLUMNS {
            return Err(Problem::new(format!(
                "cross_section has {} points, over the limit of {MAX_COLUMNS}.",
                given.len()
            )));
        }
        for (index, point) in given.iter().enumerate() {
            problem::finite(&format!("Point {index} of cross_section"), &point.to_array())?;
        }
        if given.iter().all(|point| point.truncate().abs_diff_eq(given[0].truncate(), MIN_SECTION_SIZE)) {
            return Err(Problem::new("cross_section needs at least two different points, or none for a flat road."));
        }
        if given[0].x > given[given.len() - 1].x {
            given.reverse();
        }
        let crown = warnings.clamp("crown", self.crown, -MAX_SIZE, MAX_SIZE)? as f32;
        let asked =
            warnings.clamp("width_subdivisions", self.width_subdivisions as f64, 0.0, MAX_COLUMNS as f64)? as usize;
        let strips = 1 + if crown == 0.0 { asked } else { asked.max(CROWN_SUBDIVISIONS) };

        let mut top = vec![given[0]];
        for pair in given.windows(2) {
            let from = pair[0];
            let to = pair[1];
            let between = (0..=strips)
                .map(|strip| strip as f32 / strips as f32)
                .filter(|&across| across > from.x + MIN_COLUMN_GAP && across < to.x - MIN_COLUMN_GAP);
            top.extend(between.map(|across| from.lerp(to, (across - from.x) / (to.x - from.x)).with_x(across)));
            top.push(to);
        }
        for point in &mut top {
            point.y += crown * (4.0 * point.x * (1.0 - point.x)).max(0.0);
        }
        Ok(top)
    }

    pub(super) fn sweep(&self, context: &LayerContext, warnings: &mut Warnings) -> Result<Sweep> {
        Ok(Sweep {
            alignment: Alignment { drawn_width: Some(context.width), ..context.alignment },
            flat: self.flat_shading,
            max_stray: if context.style.shapes_ground() || context.style.terrain.is_some() {
                STRAY_ON_GROUND
            } else {
                f32::INFINITY
            },
            ..context.sweep(self.shape(context, warnings)?, ROAD_HARD_COS)
        })
    }

    fn shape(&self, context: &LayerContext, warnings: &mut Warnings) -> Result<CrossSection> {
        let thickness = warnings.clamp("thickness", self.thickness, 0.0, MAX_SIZE)? as f32;
        let skirt_depth = warnings.clamp("skirt_depth", self.skirt_depth, 0.0, MAX_SIZE)? as f32;
        let per_metre = problem::positive("texture_length", self.texture_length)?.recip() as f32;
        let mut top = self.top(warnings)?;
        // Outlines run with the outside on their right, which on top is from right to left.
        if context.mirrored {
            for point in &mut top {
                point.x = 1.0 - point.x;
            }
        } else {
            top.reverse();
        }

        let mut points: Vec<Vec2> = Vec::new();
        let mut top_strips: Vec<Vec<Corner>> = vec![Vec::new()];
        for point in top {
            let position = Vec2::new((point.x - 0.5) * context.width, point.y);
            // A repeated point is a seam in the texture.
            if points.last().is_some_and(|last| last.abs_diff_eq(position, SAME_POINT * context.width)) {
                top_strips.push(Vec::new());
            } else {
                points.push(position);
            }
            if let Some(strip) = top_strips.last_mut() {
                strip.push(Corner { point: points.len() as u32 - 1, u: point.z });
            }
        }
        top_strips.retain(|strip| strip.len() > 1);
        if top_strips.is_empty() {
            return Err(Problem::new("cross_section is too narrow to draw."));
        }

        let top_count = points.len() as u32;
        let mut edges = [top_count - 1, 0];
        let mut under: Vec<Vec<u32>> = Vec::new();
        let mut cap = None;
        let side_material = self.bottom_material.unwrap_or(self.top_material);
        if thickness > 0.0 {
            add_floor(&mut points, thickness);
            edges = [top_count, points.len() as u32 - 1];
            under.push((top_count - 1..points.len() as u32).chain([0]).collect());
            match profile::cap_of(&points) {
                Ok(triangles) => {
                    cap = Some(Cap {
                        triangles,
                        material: side_material,
                        uv_scale: Vec2::splat(per_metre),
                        uv_offset: Vec2::ZERO,
                    })
                }
                Err(_) => warnings.warn("the slab's sides cross its cross_section, so its ends are left open."),
            }
        } else if self.bottom_material.is_some() {
            under.push((0..top_count).rev().collect());
        }
        if skirt_depth > 0.0 {
            let hem = points.len() as u32;
            points.extend(edges.map(|edge| points[edge as usize] - Vec2::Y * skirt_depth));
            under.extend([vec![edges[0], hem], vec![hem + 1, edges[1]]]);
        }

        let v = UvRules { scale: Vec2::splat(per_metre), ..UvRules::default() }.v(context.path, context.extent, 1.0);
        let surface = |strips: &[Vec<Corner>], material| SectionSurface {
            section: Arc::new(Section::new(&points, strips, ROAD_HARD_COS)),
            material,
            v,
        };
        let mut surfaces = vec![surface(&top_strips, self.top_material)];
        if !under.is_empty() {
            surfaces.push(surface(
                &under
                    .iter()
                    .map(|strip| Corner::measured(&points, strip.iter().copied(), |around| around * per_metre))
                    .collect::<Vec<_>>(),
                side_material,
            ));
        }
        Ok(CrossSection::new(points, surfaces, cap))
    }
}

/// Adds a flat bottom from left to right, with a point under each of the top's so that the two bend alike.
fn add_floor(points: &mut Vec<Vec2>, thickness: f32) {
    let floor = points.iter().map(|point| point.y).fold(f32::MAX, f32::min) - thickness;
    let right = points[0].x;
    let left = points[points.len() - 1].x;
    let gap = MIN_COLUMN_GAP * (right - left);
    let mut columns: Vec<f32> = points
        .iter()
        .map(|point| point.x)
        .filter(|&x| x > left + gap && x < right - gap)
        .chain([left, right])
        .collect();
    columns.sort_by(f32::total_cmp);
    columns.dedup_by(|next, kept| *next - *kept <= gap);
    points.extend(columns.into_iter().map(|x| Vec2::new(x, floor)));
}

impl LayerKind for RoadLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        self.sweep(context, &mut planner.warnings)?.plan(planner)?;
        if context.is_deck { super::lanes::plan_surfaces(context, planner) } else { Ok(()) }
    }

    fn role(&self) -> Role<'_> {
        Role::Road(self)
    }

    fn ground_columns(&self) -> Vec<f32> {
        self.top(&mut Warnings::default()).unwrap_or_default().iter().map(|point| point.x - 0.5).collect()
    }
}
