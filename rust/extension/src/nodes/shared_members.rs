//! The members that `PipeSpline` and `MeshSpline` share.

/// Declares a spline node with its own properties and methods, then the shared ones.
/// The class provides `kind`, which reads its own properties, and `hosts`, `network`, `with_own_arrays`, `curve_tolerance` and
/// `END_PROPERTIES`.
macro_rules! spline_node {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $Class:ident { $($properties:tt)* }
        $(each_point { $($arrays:tt)* })?
        api { $($api:tt)* }
    ) => {
        $crate::inspected::inspected! {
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
                /// The first frame's up is as near to this as can be, and the rest follow it. Zero starts level.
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
                /// How far the collision may stray from the mesh, so that it has fewer triangles and is made sooner. Zero
                /// has the mesh's own.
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
                /// In a game, bends the mesh on the GPU as the points move or a `SplineDeform` slides, in place of building it
                /// again. Textures and tiles then stretch with it, and collision follows when it stops.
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
                /// Gives every vertex its metres along the path in `CUSTOM0.x`, and its fraction of the length in `CUSTOM0.y`.
                /// Any edit then changes every chunk.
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
                /// Unrolls the mesh into strips along the path, which is far quicker than cutting it into flat patches and
                /// has fewer seams. Bake again after changing it.
                #[export]
                lightmap_strips: bool = false,
            }
            state {
                // A node has no id while it is being constructed, so this is made on first use.
                spline: std::cell::OnceCell<std::rc::Rc<$crate::spline::Spline>>,
            }
            api {
                $($api)*

                /// Emitted after each build. An edit made by a handler shows in the next frame.
                #[signal]
                fn rebuilt();

                /// Builds the whole mesh now. It works outside the tree too.
                #[func(gd_self)]
                fn rebuild(this: Gd<Self>) {
                    Self::spline_of(&this).rebuild();
                }

                /// Removes the mesh until the next change or `rebuild()`. The points stay.
                #[func(gd_self)]
                fn clear(this: Gd<Self>) {
                    Self::spline_of(&this).clear();
                }

                /// The meshes, instances, collision and scenes as plain engine nodes that need no addon. The result
                /// has this node's transform, owns its children, and is outside the tree: add it or free it.
                #[func(gd_self)]
                fn bake(this: Gd<Self>) -> Gd<Node3D> {
                    Self::spline_of(&this).bake()
                }

                /// The length of the whole path in metres, whatever the trim.
                #[func(gd_self)]
                fn get_length(this: Gd<Self>) -> f64 {
                    Self::spline_of(&this).chain().length()
                }

                /// The orthonormal frame at a distance along the path, in local space: -Z is forward and +Y up.
                /// The distance wraps on a loop, and is clamped otherwise.
                #[func(gd_self)]
                fn sample(this: Gd<Self>, distance: f64) -> Transform3D {
                    Self::spline_of(&this).sample(distance)
                }

                /// The positions on the centre line at many distances, in local space.
                #[func(gd_self)]
                fn sample_positions(this: Gd<Self>, distances: PackedFloat32Array) -> PackedVector3Array {
                    Self::spline_of(&this).sample_positions(distances.as_slice())
                }

                /// Gives a `MultiMesh` the `sample()` at each distance, and shows just those instances. It grows if it has too
                /// few, and keeps its colours and custom data.
                #[func(gd_self)]
                fn sample_into(this: Gd<Self>, multimesh: Option<Gd<godot::classes::MultiMesh>>, distances: PackedFloat32Array) {
                    let Some(mut multimesh) = multimesh else { return godot_error!("sample_into: the MultiMesh is null.") };
                    Self::spline_of(&this).sample_into(&mut multimesh, distances.as_slice());
                }

                /// One over the radius of the bend at a distance. It is zero on a straight, and a sharp corner does not count.
                #[func(gd_self)]
                fn sample_curvature(this: Gd<Self>, distance: f64) -> f64 {
                    Self::spline_of(&this).at("sample_curvature", distance, splineworks_geometry::Path::curvature_at).unwrap_or(0.0).into()
                }

                /// The path as a new curve in local space, with tilts that make a `PathFollow3D` agree with `sample()`.
                #[func(gd_self)]
                fn to_curve3d(this: Gd<Self>) -> Gd<godot::classes::Curve3D> {
                    let tolerance = this.bind().curve_tolerance();
                    Self::spline_of(&this).to_curve3d(tolerance)
                }

                /// Keeps the path up to a distance, and returns the rest as a new sibling with the same settings. Points and
                /// handles are added so that nothing moves. Null, with an error, if it cannot be done.
                #[func(gd_self)]
                fn split(this: Gd<Self>, distance: f64) -> Option<Gd<Self>> {
                    Self::spline_of(&this).split(distance, $crate::spline::Leftovers::Free).map(Gd::cast).map_err(|problem| godot_error!("split: {problem}")).ok()
                }

                /// Carries on along another spline of the same class, takes its children and followers, and frees it.
                /// Neither path moves. If the other starts more than a centimetre from this one's end, a new leg bridges the gap.
                #[func(gd_self)]
                fn join(this: Gd<Self>, other: Option<Gd<Node3D>>) {
                    Self::spline_of(&this).join(other, $crate::spline::Leftovers::Free).unwrap_or_else(|problem| godot_error!("join: {problem}"));
                }

                /// Adds a point at the end, as `add_point` does, and gives the old end handles so that it does not move.
                #[func(gd_self)]
                fn extend(this: Gd<Self>, position: Vector3) {
                    Self::spline_of(&this).extend(position).unwrap_or_else(|problem| godot_error!("extend: {problem}"));
                }

                /// The distance along the path that is closest to a point in local space. If `near` is not
                /// negative, only the path within `window` metres of that distance is searched, which keeps a
                /// vehicle on its own level at a crossing.
                #[func(gd_self)]
                fn get_closest_distance(
                    this: Gd<Self>,
                    local_point: Vector3,
                    #[opt(default = -1.0)] near: f64,
                    #[opt(default = 50.0)] window: f64,
                ) -> f64 {
                    Self::spline_of(&this).closest_distance(local_point, near, window)
                }

                /// The number of control points, whether they are children, `points` or those of `source_path`.
                #[func(gd_self)]
                fn get_point_count(this: Gd<Self>) -> i64 {
                    Self::spline_of(&this).point_count(&Self::own_points(&this)) as i64
                }

                /// The position of a control point, in local space.
                #[func(gd_self)]
                fn get_point_position(this: Gd<Self>, index: i64) -> Vector3 {
                    let Some(index) = Self::point_index(&this, "get_point_position", index, 0) else { return Vector3::ZERO };
                    let position = Self::spline_of(&this).point_position(&Self::own_points(&this), index);
                    position.or_else(|| this.bind().points.get(index)).unwrap_or_default()
                }

                /// Moves a control point, in local space.
                #[func(gd_self)]
                fn set_point_position(this: Gd<Self>, index: i64, position: Vector3) {
                    if let Some(index) = Self::point_index(&this, "set_point_position", index, 0) {
                        Self::edit_point(this, "set_point_position", $crate::control::arrays::PointEdit::Move(index, position));
                    }
                }

                /// Adds a control point before the one at `index`, or at the end if that is -1. If the points are
                /// children it is a new `SplinePoint`. Otherwise it goes into `points`, and the arrays beside that keep in step.
                #[func(gd_self)]
                fn add_point(this: Gd<Self>, position: Vector3, #[opt(default = -1)] index: i64) {
                    let index = if index == -1 { Self::get_point_count(this.clone()) } else { index };
                    if let Some(index) = Self::point_index(&this, "add_point", index, 1) {
                        Self::edit_point(this, "add_point", $crate::control::arrays::PointEdit::Add(index, position));
                    }
                }

                /// Removes a control point. A child is freed, with all that is under it.
                #[func(gd_self)]
                fn remove_point(this: Gd<Self>, index: i64) {
                    if let Some(index) = Self::point_index(&this, "remove_point", index, 0) {
                        Self::edit_point(this, "remove_point", $crate::control::arrays::PointEdit::Remove(index));
                    }
                }

                /// The distance along the path at which it passes a control point, or the middle of its rounded corner.
                #[func(gd_self)]
                fn get_point_distance(this: Gd<Self>, index: i64) -> f64 {
                    Self::spline_of(&this).point_distance(index)
                }

                /// The mesh of each chunk, in local space and in order along the path. The first is `mesh`.
                #[func]
                fn get_chunk_meshes(&self) -> Array<Gd<godot::classes::ArrayMesh>> {
                    self.spline().chunk_meshes()
                }

                /// The fittings or tiles of the last build. Each has a `kind`, a local `transform` whose -Z
                /// runs along the path, a `distance`, and the index of its `template`.
                #[func]
                fn get_placements(&self) -> Array<VarDictionary> {
                    self.spline().placements()
                }

                /// The number of vertices in all chunks.
                #[func]
                fn get_vertex_count(&self) -> i64 {
                    self.spline().counts()[0]
                }

                /// The number of triangles in all chunks.
                #[func]
                fn get_triangle_count(&self) -> i64 {
                    self.spline().counts()[1]
                }

                /// What was repaired or refused, and why. The editor shows the same beside the node.
                #[func(gd_self)]
                fn get_warnings(this: Gd<Self>) -> PackedStringArray {
                    Self::spline_of(&this).warnings()
                }

                #[func(gd_self)]
                fn _update_spline(this: Gd<Self>) {
                    Self::spline_of(&this).woke(splineworks_scheduler::Moment::Soon);
                }

                #[func]
                fn _source_changed(&self) {
                    self.spline().post($crate::schedule::Change::Settings);
                }

                #[func]
                fn _slider_changed(&self) {
                    self.spline().slider_changed();
                }

                #[func(gd_self)]
                fn _check_world(this: Gd<Self>) {
                    Self::spline_of(&this).woke(splineworks_scheduler::Moment::PhysicsFrame);
                }

                #[func(gd_self)]
                fn _poll_spline(this: Gd<Self>) {
                    Self::spline_of(&this).woke(splineworks_scheduler::Moment::NextFrame);
                }

                // These two free nothing, and return what went wrong.

                #[func(gd_self)]
                fn _split_for_undo(this: Gd<Self>, distance: f64) -> GString {
                    $crate::convert::complaint(Self::spline_of(&this).split(distance, $crate::spline::Leftovers::Keep))
                }

                #[func(gd_self)]
                fn _join_for_undo(this: Gd<Self>, other: Option<Gd<Node3D>>) -> GString {
                    $crate::convert::complaint(Self::spline_of(&this).join(other, $crate::spline::Leftovers::Keep))
                }

                #[func(gd_self)]
                fn _get_control_nodes(this: Gd<Self>) -> Array<Gd<Node3D>> {
                    Self::spline_of(&this).control_nodes()
                }

                #[func(gd_self)]
                fn _get_point_positions(this: Gd<Self>) -> PackedVector3Array {
                    Self::spline_of(&this).point_positions()
                }

                #[func(gd_self)]
                fn _get_point_distances(this: Gd<Self>) -> PackedFloat64Array {
                    Self::spline_of(&this).point_distances()
                }

                #[func(gd_self)]
                fn _get_automatic_handles(this: Gd<Self>, index: u32) -> PackedVector3Array {
                    Self::spline_of(&this).automatic_handles(index as usize)
                }

                #[func(gd_self)]
                fn _get_warning_points(this: Gd<Self>) -> PackedInt32Array {
                    Self::spline_of(&this).warning_points()
                }

                #[func(gd_self)]
                fn _get_centre_lines(this: Gd<Self>) -> PackedVector3Array {
                    Self::spline_of(&this).centre_lines()
                }

                #[func(gd_self)]
                fn _get_preview_lines(this: Gd<Self>) -> PackedVector3Array {
                    Self::spline_of(&this).preview_lines()
                }

                // The engine says nothing when these are called, so they stand in front of its own.

                /// As in `GeometryInstance3D`, for every chunk.
                #[func]
                fn set_instance_shader_parameter(&mut self, name: StringName, value: Variant) {
                    self.base_mut().set_instance_shader_parameter(&name, &value);
                    self.drawing_changed(&format!("{}{name}", $crate::display::UNIFORM_PREFIX), &value);
                }

                /// As in `MeshInstance3D`, for that surface's material in every chunk.
                #[func]
                fn set_surface_override_material(&mut self, surface: i32, material: Option<Gd<godot::classes::Material>>) {
                    if surface < self.base().get_surface_override_material_count() {
                        self.base_mut().set_surface_override_material(surface, material.as_ref());
                    }
                    self.drawing_changed(&format!("surface_material_override/{surface}"), &material.to_variant());
                }

                /// As in `GeometryInstance3D`, for every chunk.
                #[func]
                fn set_material_override(&mut self, material: Option<Gd<godot::classes::Material>>) {
                    self.base_mut().set("material_override", &material.to_variant());
                }

                /// As in `GeometryInstance3D`, for every chunk.
                #[func]
                fn set_material_overlay(&mut self, material: Option<Gd<godot::classes::Material>>) {
                    self.base_mut().set("material_overlay", &material.to_variant());
                }

                /// As in `GeometryInstance3D`, for every chunk.
                #[func]
                fn set_cast_shadows_setting(&mut self, shadow_casting_setting: i64) {
                    self.base_mut().set("cast_shadow", &shadow_casting_setting.to_variant());
                }

                /// As in `VisualInstance3D`, for every chunk.
                #[func]
                fn set_layer_mask(&mut self, mask: i64) {
                    self.base_mut().set("layers", &mask.to_variant());
                }

                /// As in `VisualInstance3D`, for every chunk.
                #[func]
                fn set_layer_mask_value(&mut self, layer_number: i32, value: bool) {
                    self.base_mut().set_layer_mask_value(layer_number, value);
                    self.drawing_changed("layers", &Variant::nil());
                }
            }
        }

        impl $Class {
            const CLASS: $crate::spline::Class = $crate::spline::Class {
                settings: |node| node.clone().cast::<Self>().bind().settings(),
                arrays: |node, look| {
                    use splineworks_geometry::Attribute;
                    use $crate::control::arrays::{Beside, Colors, Handles, Sharps, SideArray};

                    let node = node.clone().cast::<Self>();
                    let node = node.bind();
                    let shared: [&dyn SideArray; 7] = [
                        &Beside("point_sizes", &node.point_sizes, Attribute::Size),
                        &Beside("point_colors", &node.point_colors, Colors),
                        &Beside("point_banks", &node.point_banks, Attribute::Bank),
                        &Beside("point_corner_radii", &node.point_corner_radii, Attribute::CornerRadius),
                        &Beside("point_sharps", &node.point_sharps, Sharps),
                        &Beside("point_handles_in", &node.point_handles_in, Handles(0)),
                        &Beside("point_handles_out", &node.point_handles_out, Handles(1)),
                    ];
                    node.with_own_arrays(|own| look(&node.points, &[own, &shared].concat()));
                },
                end_properties: Self::END_PROPERTIES,
                hosts: Self::hosts,
                network: Self::network,
                find: super::find_spline,
                junctions: |network, road| Some(super::spline_network::SplineNetwork::find(network)?.attachments(road)),
            };

            fn spline(&self) -> std::rc::Rc<$crate::spline::Spline> {
                let new = || $crate::spline::Spline::new(self.base().instance_id(), &Self::CLASS, self.building());
                self.spline.get_or_init(new).clone()
            }

            /// Leaves the node unborrowed, for calls that may come back to it.
            pub fn spline_of(this: &Gd<Self>) -> std::rc::Rc<$crate::spline::Spline> {
                this.bind().spline()
            }

            fn building(&self) -> $crate::spline::Building {
                let Self { auto_update, threaded, preview_only, baked, .. } = *self;
                $crate::spline::Building { auto_update, threaded, preview_only, baked }
            }

            fn edited(&mut self, property: &str, differs: bool) {
                match property {
                    _ if !differs => {}
                    "auto_update" | "threaded" | "preview_only" | "baked" => self.spline().set_building(self.building()),
                    _ if property.starts_with("point") => self.spline().post($crate::schedule::Change::Arrays),
                    _ => self.spline().post($crate::schedule::Change::Settings),
                }
            }

            fn drawing_changed(&self, property: &str, value: &Variant) {
                self.spline().property_set(&property.into(), value);
            }

            fn own_points(this: &Gd<Self>) -> $crate::spline::OwnPoints {
                let this = this.bind();
                $crate::spline::OwnPoints { count: this.points.len(), source_path: this.source_path.get() }
            }

            /// An index that is one of the points', or up to `beyond` past them.
            fn point_index(this: &Gd<Self>, method: &str, index: i64, beyond: usize) -> Option<usize> {
                $crate::spline::Spline::checked_index(method, index, Self::get_point_count(this.clone()) as usize + beyond)
            }

            fn edit_point(mut this: Gd<Self>, method: &str, edit: $crate::control::arrays::PointEdit) {
                use $crate::control::arrays::PointEdit;

                let spline = Self::spline_of(&this);
                let keeps_distances = match edit {
                    PointEdit::Move(..) => true,
                    PointEdit::Add(index, _) => !this.bind().closed && index as i64 == Self::get_point_count(this.clone()),
                    PointEdit::Remove(_) => false,
                };
                let mut apply = || {
                    if let Some(edit) = spline.edit_point(method, &Self::own_points(&this), edit) {
                        edit.apply(&mut this.bind_mut().points);
                        spline.post($crate::schedule::Change::Arrays);
                        spline.edit_beside(edit);
                    }
                };
                if keeps_distances { apply() } else { spline.keeping_riders(apply) }
            }

            fn settings(&self) -> $crate::spline::Settings {
                let mut sources = $crate::sources::Sources::default();
                $crate::spline::Settings {
                    kind: std::rc::Rc::new(self.kind(&mut sources)),
                    options: splineworks_geometry::Options {
                        limits: $crate::settings::limits(),
                        trim: [self.trim_start, 1.0 - self.trim_end],
                        division: splineworks_geometry::Division {
                            chunk_length: self.chunk_length,
                            is_independent: self.independent_chunks,
                        },
                        collision: self.collision_enabled,
                        collision_tolerance: self.collision_tolerance,
                        write_distance: self.write_distance,
                        animated: self.animated && !godot::classes::Engine::singleton().is_editor_hint(),
                        finish: splineworks_geometry::Finish {
                            texel_size: self.lightmap_uv2.then_some(self.lightmap_texel_size),
                            strips: self.lightmap_strips,
                            lods: self.generate_lods,
                        },
                    },
                    body: $crate::display::BodySettings {
                        layer: self.collision_layer as u32,
                        mask: self.collision_mask as u32,
                        material: self.physics_material.clone(),
                        surfaces: std::mem::take(&mut sources.surfaces),
                    },
                    blank: splineworks_geometry::ControlPoints {
                        closed: self.closed,
                        start_direction: $crate::convert::vec3(self.start_direction),
                        end_direction: $crate::convert::vec3(self.end_direction),
                        start_up: $crate::convert::vec3(self.start_up),
                        ..Default::default()
                    },
                    source_path: self.source_path.clone(),
                    sources,
                }
            }
        }

        #[godot_api]
        impl godot::classes::IMeshInstance3D for $Class {
            fn on_notification(&mut self, what: godot::classes::notify::Node3DNotification) {
                if $crate::spline::Spline::NOTIFICATIONS.contains(&what) {
                    let spline = self.spline();
                    let _allows_calls_back = self.base_mut();
                    spline.notify(what);
                }
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                self.spline().property_set(&property, &value);
                false
            }

            fn on_validate_property(&self, property: &mut godot::register::info::PropertyInfo) {
                if property.property_name == "mesh" {
                    property.usage = godot::register::info::PropertyUsageFlags::NONE;
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.spline().warnings()
            }
        }
    };
}
pub(crate) use spline_node;
