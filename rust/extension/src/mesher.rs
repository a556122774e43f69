//! Meshes from a script, with no nodes.

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_layers::{CurveType, Layer, Outline, Style, SweepLayer};
use splineworks_mesh::{Attachments, Options, Recipe};
use splineworks_path::{ControlPoints, Warnings};
use splineworks_pipes::Pipe;

use crate::convert::{vec2s, vec3s};
use crate::resources::{SplineLane, SplineStyle};
use crate::sources::Sources;
use crate::{settings, surfaces};

/// Makes meshes along points with no nodes, from any thread.
///
/// Input that can be repaired, such as a repeated point, is repaired silently. Input that cannot gives an
/// engine error that names the cause, and a mesh with no surface.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
struct SplineMesher;

#[godot_api]
impl SplineMesher {
    /// Draws a polygon (x right, y up) along straight lines between the points, with mitred corners, level
    /// frames and both caps.
    #[func]
    fn extrude(polygon: PackedVector2Array, points: PackedVector3Array) -> Gd<ArrayMesh> {
        let mesh = ArrayMesh::new_gd();
        Self::extrude_into(mesh.clone(), polygon, points);
        mesh
    }

    /// As `extrude`, replacing the surfaces of a mesh and keeping its material. Bad input leaves the mesh as it was.
    #[func]
    fn extrude_into(mesh: Gd<ArrayMesh>, polygon: PackedVector2Array, points: PackedVector3Array) {
        let mut sources = Sources::default();
        let material = if mesh.get_surface_count() > 0 { mesh.surface_get_material(0) } else { None };
        let outline = Outline { polygon: vec2s(&polygon), ..Outline::default() };
        let sweep = SweepLayer { material: sources.material(material.as_ref()), ..SweepLayer::new(outline) };
        let style = Style { layers: vec![Layer::new(sweep)], curve_type: CurveType::Linear, ..Style::default() };
        build_into(mesh, "extrude", &style, &points, sources);
    }

    /// The mesh of a `PipeSpline` with these settings and otherwise its defaults.
    #[func]
    fn pipe(
        points: PackedVector3Array,
        radius: f64,
        corner_radius: f64,
        #[opt(default = false)] connectors: bool,
    ) -> Gd<ArrayMesh> {
        let pipe = Pipe { radius, corner_radius, connectors_enabled: connectors, ..Pipe::default() };
        build_into(ArrayMesh::new_gd(), "pipe", &pipe, &points, Sources::default())
    }

    /// The mesh of a `MeshSpline` with this style and otherwise its defaults. All tiles are merged into it.
    #[func]
    fn build(style: Option<Gd<SplineStyle>>, points: PackedVector3Array) -> Gd<ArrayMesh> {
        let mut sources = Sources::default();
        sources.merges_everything = true;
        if style.is_none() {
            sources.warnings.warn("The style is null.");
        }
        let flat = style.as_ref().map(|style| SplineStyle::read(style, &mut sources)).unwrap_or_default();
        let mut style = Style { layers: flat.layers, ..Style::default() };
        let lanes = SplineLane::read_all(&flat.lanes, &mut sources);
        style.set_lanes(lanes.into_iter(), &mut sources.warnings);
        build_into(ArrayMesh::new_gd(), "build", &style, &points, sources)
    }
}

fn build_into(
    mut mesh: Gd<ArrayMesh>,
    method: &str,
    recipe: &dyn Recipe,
    points: &PackedVector3Array,
    sources: Sources,
) -> Gd<ArrayMesh> {
    let options = Options { limits: settings::limits(), ..Options::default() };
    let mut refusals = sources.warnings.clone();
    let path = (options.limits.check_points(points.len())).and_then(|()| {
        recipe.measure(&ControlPoints::through(vec3s(points)), &options.limits, &mut Warnings::default())
    });
    let plan = path.map(|path| recipe.plan(&path, &Attachments::default(), &options));
    let plan = plan.map_err(|refusal| refusals.add(refusal)).unwrap_or_default();
    refusals.extend(&plan.refusals);
    for refusal in refusals.iter() {
        godot_error!("SplineMesher.{method}: {refusal}");
    }
    if let Some(chunk) = plan.chunks.first() {
        surfaces::upload(&mut mesh, &surfaces::fill(&[chunk])[0]);
        mesh.emit_changed();
    }
    mesh
}
