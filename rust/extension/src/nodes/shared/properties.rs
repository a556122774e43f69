//! The properties of both splines.

/// Declares a spline node with its own properties and methods, then the shared ones.
/// The class provides `kind`, which reads its own properties, and `hosts`, `with_own_arrays`, `curve_tolerance`,
/// `is_animated`, `END_PROPERTIES` and `JOINS_NETWORKS`.
macro_rules! spline_node {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $Class:ident { $($properties:tt)* }
        $(each_point { $($arrays:tt)* })?
        $(state { $($state:tt)* })?
        api { $($api:tt)* }
    ) => {
        $crate::nodes::shared::with_methods! {
            $(#[$($class_attribute)*])*
            pub struct $Class: MeshInstance3D {
                $($properties)*

                /// The control points, used unless the node has two or more control point children.
                #[export_group(name = "Path")]
                #[export]
                points: PackedVector3Array = PackedVector3Array::new(),
                /// When set, this node's curve is the path, with its handles, tilt and closing.
                #[export]
                source_path: $crate::properties::NodeRef<godot::classes::Path3D> = $crate::properties::NodeRef::NONE,
                /// Joins the last point to the first.
                #[export]
                closed: bool = false,
                /// The direction in which the path leaves its first point, so that pieces meet smoothly. Zero is free.
                #[export]
                start_direction: Vector3 = Vector3::ZERO,
                /// The direction in which the path arrives at its last point. Zero is free.
                #[export]
                end_direction: Vector3 = Vector3::ZERO,
                /// The first frame's up is as near to this as can be, and the rest follow it. Zero starts level. With
                /// `FRAME_POINT_UP` it replaces the first point's up. A loop of independent chunks ignores it.
                #[export]
                start_up: Vector3 = Vector3::ZERO,
                /// The fraction of the length at which the mesh starts. Trimming moves no distance, UV or placement.
                #[export(range = (0.0, 1.0, 0.001))]
                trim_start: f64 = 0.0,
                /// The fraction of the length at which the mesh ends. Animate it to grow the mesh.
                #[export(range = (0.0, 1.0, 0.001))]
                trim_end: f64 = 1.0,

                /// For each of `points`, or each point of `source_path`: a scale for the cross-section. Empty is 1.
                #[export_group(name = "Each Point", prefix = "point_")]
                #[export]
                point_sizes: PackedFloat32Array = PackedFloat32Array::new(),
                /// The vertex colour at each point. It blends evenly between them. Empty writes none.
                #[export]
                point_colors: PackedColorArray = PackedColorArray::new(),
                /// The bank at each point, in radians. A positive bank raises the right edge. It adds to a `source_path`'s tilt.
                #[export]
                point_banks: PackedFloat32Array = PackedFloat32Array::new(),
                /// The radius of the corner at each of `points`. Empty, or a negative value, uses `corner_radius`.
                #[export]
                point_corner_radii: PackedFloat32Array = PackedFloat32Array::new(),
                /// For each of `points`, 1 makes a hard corner there.
                #[export]
                point_sharps: PackedByteArray = PackedByteArray::new(),
                /// For each of `points`, the Bezier handle towards the point before. Zero is automatic.
                #[export]
                point_handles_in: PackedVector3Array = PackedVector3Array::new(),
                /// For each of `points`, the Bezier handle towards the next point. Zero is automatic.
                #[export]
                point_handles_out: PackedVector3Array = PackedVector3Array::new(),
                $($($arrays)*)?

                /// Adds static collision that follows the mesh. The parent of a collider that is hit is this node.
                #[export_group(name = "Collision")]
                #[export]
                collision_enabled: bool = false,
                /// How far the collision may stray from the mesh, so that it has fewer triangles and is made sooner.
                /// Zero has the mesh's own. It never strays by over a tenth of a profile's size. Models and junctions
                /// always have their own.
                #[export(range = (0.0, 0.1, 0.001, or_greater, suffix = "m"))]
                collision_tolerance: f64 = 0.01,
                /// The physics layers that the collision is on.
                #[export(flags_3d_physics)]
                collision_layer: i64 = 1,
                /// The physics layers that the collision scans.
                #[export(flags_3d_physics)]
                collision_mask: i64 = 1,
                /// The friction and bounce of the collision.
                #[export]
                physics_material: Option<Gd<godot::classes::PhysicsMaterial>> = None,

                /// Shows any change in the same frame, with one rebuild. When off, the mesh is built once on first
                /// entering the tree, and after that only by `rebuild()`.
                #[export_group(name = "Building")]
                #[export]
                auto_update: bool = true,
                /// Runs automatic updates off the main thread. The old mesh stays until the new one is ready.
                #[export]
                threaded: bool = false,
                /// In a game, bends the mesh on the GPU as the points move or a `SplineDeform` slides, in place of
                /// building it again. Textures and tiles then stretch with it, and collision follows when it stops.
                /// `mesh` and `get_aabb()` stay those of the last build.
                #[export]
                animated: bool = false,
                /// Cuts the mesh into chunks this long, which are culled and updated separately. Zero is one mesh.
                #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
                chunk_length: f64 = 0.0,
                /// Cuts chunks at control points, about `chunk_length` apart, and lays each out alone, with whole texture
                /// repeats and its own tiles. An edit then changes only the chunks beside it, however long the spline.
                #[export]
                independent_chunks: bool = false,
                /// Gives each chunk coarser versions, which are drawn at a distance. A long mesh needs chunks to gain.
                #[export]
                generate_lods: bool = false,
                /// Gives every vertex its metres along the path in `CUSTOM0.x`, and its fraction of the length in
                /// `CUSTOM0.y`. Any edit then changes every chunk. A liquid writes them without this.
                #[export]
                write_distance: bool = false,
                /// In the editor, draws only the centre line, edges and rings. A game still gets the mesh.
                #[export]
                preview_only: bool = false,
                /// A bake stands in for this spline, so it has no mesh or collision. Its points and queries still work.
                #[export]
                baked: bool = false,

                /// Adds a second set of UVs with no overlap, which a `LightmapGI` needs.
                #[export_group(name = "Lightmap", prefix = "lightmap_")]
                #[export]
                lightmap_uv2: bool = false,
                /// The size of one texel of the lightmap.
                #[export(range = (0.01, 2.0, 0.01, or_greater, suffix = "m"))]
                lightmap_texel_size: f64 = 0.2,
            }
            state {
                // A node has no id while it is being constructed, so this is made on first use.
                spline: std::cell::OnceCell<std::rc::Rc<$crate::spline::Spline>>,
                $($($state)*)?
            }
            api { $($api)* }
        }
        $crate::nodes::shared::wire_to_spline!($Class);
    };
}
pub(crate) use spline_node;
