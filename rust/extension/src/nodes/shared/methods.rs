//! The methods and the signal of both splines.

/// Adds them to a declaration for `inspected!`.
macro_rules! with_methods {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $Class:ident: $Base:ident { $($properties:tt)* }
        state { $($state:tt)* }
        api { $($api:tt)* }
    ) => {
        $crate::inspected::inspected! {
            $(#[$($class_attribute)*])*
            pub struct $Class: $Base { $($properties)* }
            state { $($state)* }
            api {
                $($api)*

                /// Emitted after each build. An edit made by a handler shows in the next frame.
                #[signal]
                fn rebuilt();

                // For the editor's history: an edit of points has made a change beyond the spline's own nodes.
                #[signal(internal)]
                fn relinked(change: Callable, undo: Callable);

                /// Builds the whole mesh now. It works outside the tree too. In the editor, collision otherwise waits
                /// until edits pause.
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
                    Self::spline_of(&this).spline_path().length()
                }

                /// The orthonormal frame at a distance along the path, in local space: -Z is forward and +Y up.
                /// The distance wraps on a loop, and is clamped otherwise.
                #[func(gd_self)]
                fn sample(this: Gd<Self>, distance: f64) -> Transform3D {
                    sampling::sample(&Self::spline_of(&this), distance)
                }

                /// The positions on the centre line at many distances, in local space.
                #[func(gd_self)]
                fn sample_positions(this: Gd<Self>, distances: PackedFloat32Array) -> PackedVector3Array {
                    sampling::sample_positions(&Self::spline_of(&this), distances.as_slice())
                }

                /// Gives a `MultiMesh` the `sample()` at each distance, and shows just those instances. It grows if it has too
                /// few, and keeps its colours and custom data.
                #[func(gd_self)]
                fn sample_into(this: Gd<Self>, multimesh: Option<Gd<godot::classes::MultiMesh>>, distances: PackedFloat32Array) {
                    let Some(mut multimesh) = multimesh else { return godot_error!("sample_into: the MultiMesh is null.") };
                    sampling::sample_into(&Self::spline_of(&this), &mut multimesh, distances.as_slice());
                }

                /// One over the radius of the bend at a distance. It is zero on a straight, and a sharp corner does not count.
                #[func(gd_self)]
                fn sample_curvature(this: Gd<Self>, distance: f64) -> f64 {
                    sampling::at(&Self::spline_of(&this), "sample_curvature", distance, splineworks_path::Path::curvature_at).unwrap_or(0.0).into()
                }

                /// The path as a new curve in local space, with tilts that make a `PathFollow3D` agree with `sample()`.
                /// It is within `tolerance` of the path. It is empty, with an error, if that would take over 20,000 points
                /// besides 32 for each of the spline's own.
                #[func(gd_self)]
                fn to_curve3d(this: Gd<Self>) -> Gd<godot::classes::Curve3D> {
                    let tolerance = this.bind().curve_tolerance();
                    curve3d::to_curve3d(&Self::spline_of(&this).spline_path(), tolerance).unwrap_or_else(|problem| {
                        godot_error!("to_curve3d: {problem}");
                        godot::classes::Curve3D::new_gd()
                    })
                }

                /// Keeps the path up to a distance, and returns the rest as a new sibling with the same settings. Points and
                /// handles are added so that nothing moves. Null, with an error, if it cannot be done.
                #[func(gd_self)]
                fn split(this: Gd<Self>, distance: f64) -> Option<Gd<Self>> {
                    reshaping::split(&Self::spline_of(&this), distance, Leftovers::Free).map(Gd::cast).map_err(|problem| godot_error!("split: {problem}")).ok()
                }

                /// Carries on along another spline of the same class, takes its children and followers, and frees it.
                /// Neither path moves. If the other starts more than a centimetre from this one's end, a new leg bridges the gap.
                #[func(gd_self)]
                fn join(this: Gd<Self>, other: Option<Gd<Node3D>>) {
                    reshaping::join(&Self::spline_of(&this), other, Leftovers::Free).unwrap_or_else(|problem| godot_error!("join: {problem}"));
                }

                /// Adds a point at the end, as `add_point` does, and gives the old end handles so that it does not move.
                #[func(gd_self)]
                fn extend(this: Gd<Self>, position: Vector3) {
                    reshaping::extend(&Self::spline_of(&this), position).unwrap_or_else(|problem| godot_error!("extend: {problem}"));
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
                    sampling::closest_distance(&Self::spline_of(&this), local_point, near, window)
                }

                /// The number of control points, whether they are children, `points` or those of `source_path`.
                #[func(gd_self)]
                fn get_point_count(this: Gd<Self>) -> i64 {
                    point_calls::point_count(&Self::spline_of(&this), &Self::own_points(&this)) as i64
                }

                /// The position of a control point, in local space.
                #[func(gd_self)]
                fn get_point_position(this: Gd<Self>, index: i64) -> Vector3 {
                    let Some(index) = Self::point_index(&this, "get_point_position", index, 0) else { return Vector3::ZERO };
                    let position = point_calls::point_position(&Self::spline_of(&this), &Self::own_points(&this), index);
                    position.or_else(|| this.bind().points.get(index)).unwrap_or_default()
                }

                /// Moves a control point, in local space.
                #[func(gd_self)]
                fn set_point_position(this: Gd<Self>, index: i64, position: Vector3) {
                    if let Some(index) = Self::point_index(&this, "set_point_position", index, 0) {
                        Self::edit_point(this, "set_point_position", PointEdit::Move(index, position));
                    }
                }

                /// Adds a control point before the one at `index`, or at the end if that is -1. If the points are
                /// children it is a new `SplinePoint`. Otherwise it goes into `points`, and the arrays beside that keep in step.
                #[func(gd_self)]
                fn add_point(this: Gd<Self>, position: Vector3, #[opt(default = -1)] index: i64) {
                    let index = if index == -1 { Self::get_point_count(this.clone()) } else { index };
                    if let Some(index) = Self::point_index(&this, "add_point", index, 1) {
                        Self::edit_point(this, "add_point", PointEdit::Add(index, position));
                    }
                }

                /// Removes a control point. A child is freed, with all that is under it.
                #[func(gd_self)]
                fn remove_point(this: Gd<Self>, index: i64) {
                    if let Some(index) = Self::point_index(&this, "remove_point", index, 0) {
                        Self::edit_point(this, "remove_point", PointEdit::Remove(index));
                    }
                }

                /// The distance along the path at which it passes a control point, or the middle of its rounded corner.
                #[func(gd_self)]
                fn get_point_distance(this: Gd<Self>, index: i64) -> f64 {
                    point_calls::point_distance(&Self::spline_of(&this), index)
                }

                /// The mesh of each chunk, in local space and in order along the path. The first is `mesh`. A rebuild
                /// refills the same meshes.
                #[func]
                fn get_chunk_meshes(&self) -> Array<Gd<godot::classes::ArrayMesh>> {
                    self.spline().fill_meshes();
                    self.spline().display.summary().meshes.iter().cloned().collect()
                }

                /// The fittings or tiles of the last build. Each has a `kind`, a local `transform` whose -Z runs along
                /// the path, a `distance`, and the index of its `template`. They are in order of distance. A "junction"
                /// has the `template` 0 for a tee, 1 for a cross and 2 for a wye. An "end" has its `END_` constant, and
                /// an "inline" its `FITTING_` constant, or 0 for a model. A "straight" or an "elbow" has its index in
                /// the kit's `pieces`, and a "tile" its index in `templates`. A "connector" or a "support" has 0.
                #[func]
                fn get_placements(&self) -> Array<VarDictionary> {
                    self.spline().placements()
                }

                /// The number of vertices in all chunks.
                #[func]
                fn get_vertex_count(&self) -> i64 {
                    self.spline().display.summary().vertex_count as i64
                }

                /// The number of triangles in all chunks. Instances and live scenes are not counted.
                #[func]
                fn get_triangle_count(&self) -> i64 {
                    self.spline().display.summary().triangle_count as i64
                }

                /// What was repaired or refused, and why. The editor shows the same beside the node.
                #[func(gd_self)]
                fn get_warnings(this: Gd<Self>) -> PackedStringArray {
                    Self::spline_of(&this).warnings()
                }

                // For benchmarks: does now what the end of this frame would.
                #[func(gd_self)]
                fn _update_spline(this: Gd<Self>) {
                    $crate::schedule::wake(this.instance_id(), splineworks_scheduler::Moment::EndOfFrame);
                }

                // For benchmarks: does now what the start of the next frame would.
                #[func(gd_self)]
                fn _poll_spline(this: Gd<Self>) {
                    $crate::schedule::wake(this.instance_id(), splineworks_scheduler::Moment::NextFrame);
                }

                #[func]
                fn _source_changed(&self) {
                    self.spline().post(Change::Settings);
                }

                #[func]
                fn _slider_changed(&self) {
                    self.spline().slider_changed();
                }

                // These two free nothing, and return what went wrong.

                #[func(gd_self)]
                fn _split_for_undo(this: Gd<Self>, distance: f64) -> GString {
                    $crate::convert::error_message(reshaping::split(&Self::spline_of(&this), distance, Leftovers::Keep))
                }

                #[func(gd_self)]
                fn _join_for_undo(this: Gd<Self>, other: Option<Gd<Node3D>>) -> GString {
                    $crate::convert::error_message(reshaping::join(&Self::spline_of(&this), other, Leftovers::Keep))
                }

                #[func]
                fn _get_point_properties(&self) -> Array<StringName> {
                    point_values::point_properties(&self.spline())
                }

                #[func(gd_self)]
                fn _get_point_value(this: Gd<Self>, property: StringName, index: u32) -> Variant {
                    point_values::point_values(&Self::spline_of(&this), &property, std::iter::once(index as usize)).get(0).unwrap_or_default()
                }

                #[func(gd_self)]
                fn _get_point_values(this: Gd<Self>, property: StringName) -> VarArray {
                    point_values::point_values(&Self::spline_of(&this), &property, 0..Self::get_point_count(this) as usize)
                }

                #[func(gd_self)]
                fn _set_point_values(this: Gd<Self>, property: StringName, values: AnyDictionary) -> bool {
                    point_values::set_point_values(&Self::spline_of(&this), &property, &values.iter_shared().collect())
                }

                #[func(gd_self)]
                fn _append_point_node(this: Gd<Self>, position: Vector3, owner: Option<Gd<Node>>) -> Option<Gd<Node3D>> {
                    point_values::append_point_node(&Self::spline_of(&this), position, owner)
                }

                #[func(gd_self)]
                fn _make_point_nodes(this: Gd<Self>, owner: Option<Gd<Node>>) {
                    point_values::make_point_nodes(&Self::spline_of(&this), owner);
                }

                #[func(gd_self)]
                fn _clear_point_arrays(this: Gd<Self>) {
                    point_values::clear_point_arrays(&Self::spline_of(&this));
                }

                #[func(gd_self)]
                fn _get_control_nodes(this: Gd<Self>) -> Array<Gd<Node3D>> {
                    Self::spline_of(&this).control_nodes()
                }

                #[func(gd_self)]
                fn _get_point_positions(this: Gd<Self>) -> PackedVector3Array {
                    editing::point_positions(&Self::spline_of(&this))
                }

                #[func(gd_self)]
                fn _get_point_distances(this: Gd<Self>) -> PackedFloat64Array {
                    editing::point_distances(&Self::spline_of(&this))
                }

                #[func(gd_self)]
                fn _get_automatic_handles(this: Gd<Self>, index: u32) -> PackedVector3Array {
                    editing::automatic_handles(&Self::spline_of(&this), index as usize)
                }

                #[func(gd_self)]
                fn _get_warning_points(this: Gd<Self>) -> PackedInt32Array {
                    editing::warning_points(&Self::spline_of(&this))
                }

                #[func(gd_self)]
                fn _get_centre_lines(this: Gd<Self>) -> PackedVector3Array {
                    editing::centre_lines(&Self::spline_of(&this))
                }

                #[func(gd_self)]
                fn _get_preview_lines(this: Gd<Self>) -> PackedVector3Array {
                    editing::preview_lines(&Self::spline_of(&this))
                }

                #[func]
                fn _get_lightmap_signature(&self) -> PackedFloat64Array {
                    self.spline().display.lightmap_signature()
                }

                #[func(gd_self)]
                fn _set_baked_lightmap(mut this: Gd<Self>, signature: Variant) {
                    Self::spline_of(&this).display.lightmapped.replace(signature.try_to().ok());
                    this.update_configuration_warnings();
                }

                // The engine says nothing when these are called, so they stand in front of its own.

                /// As in `GeometryInstance3D`, for every chunk.
                #[func]
                fn set_instance_shader_parameter(&mut self, name: StringName, value: Variant) {
                    let property = format!("{}{name}", $crate::display::UNIFORM_PREFIX);
                    if property != $crate::display::FILL {
                        self.base_mut().set_instance_shader_parameter(&name, &value);
                    }
                    self.drawing_changed(&property, &value);
                }

                /// As in `GeometryInstance3D`, and for a liquid's `fill` too.
                #[func]
                fn get_instance_shader_parameter(&self, name: StringName) -> Variant {
                    if name == "fill" { self.spline().fill() } else { self.base().get_instance_shader_parameter(&name) }
                }

                /// As in `MeshInstance3D`, for that surface's material in every chunk.
                #[func]
                fn set_surface_override_material(&mut self, surface: i32, material: Option<Gd<godot::classes::Material>>) {
                    if surface < self.base().get_surface_override_material_count() {
                        self.base_mut().set_surface_override_material(surface, material.as_ref());
                    }
                    self.drawing_changed(&format!("surface_material_override/{surface}"), &material.to_variant());
                }

                /// As in `MeshInstance3D`. A batched spline fills its mesh when it is first asked for it.
                #[func]
                fn get_mesh(&self) -> Option<Gd<godot::classes::Mesh>> {
                    self.spline().fill_meshes();
                    self.base().get_mesh()
                }

                /// As in `VisualInstance3D`, also for a batched spline.
                #[func]
                fn get_aabb(&self) -> Aabb {
                    self.spline().fill_meshes();
                    self.base().get_aabb()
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
    };
}
pub(crate) use with_methods;
