//! How either spline's node reaches its `Spline`: the snapshot of its properties, and the engine's callbacks.

macro_rules! wire_to_spline {
    ($Class:ident) => {
        use splineworks_path::{Attribute, End};
        use splineworks_scheduler::Change;
        use $crate::control::arrays::{AttributeArray, Channel, Colors, Handles, PointEdit, SharpFlags};
        use $crate::control::point_nodes::Leftovers;
        use $crate::spline::{
            Building, Spline, curve3d, editing, followers, point_calls, point_values, reshaping, sampling,
        };

        impl $crate::spline::SplineNode for Gd<$Class> {
            fn settings(&self) -> $crate::spline::Settings {
                let node = self.bind();
                let mut sources = $crate::sources::Sources::default();
                $crate::spline::Settings {
                    kind: std::rc::Rc::new(node.kind(&mut sources)),
                    options: splineworks_mesh::Options {
                        limits: $crate::settings::limits(),
                        trim: splineworks_mesh::TrimFractions { start: node.trim_start, end: 1.0 - node.trim_end },
                        division: splineworks_path::Division {
                            chunk_length: node.chunk_length,
                            is_independent: node.independent_chunks,
                        },
                        collision: node.collision_enabled,
                        collision_tolerance: node.collision_tolerance,
                        write_distance: node.write_distance || sources.has_liquid,
                        animated: node.is_animated() && !godot::classes::Engine::singleton().is_editor_hint(),
                        finish: splineworks_mesh::Finish {
                            texel_size: node.lightmap_uv2.then_some(node.lightmap_texel_size),
                            lods: node.generate_lods,
                        },
                    },
                    blank: splineworks_path::ControlPoints {
                        closed: node.closed,
                        start_direction: $crate::convert::vec3(node.start_direction),
                        end_direction: $crate::convert::vec3(node.end_direction),
                        start_up: $crate::convert::vec3(node.start_up),
                        ..Default::default()
                    },
                    source_path: node.source_path.clone(),
                    sources,
                }
            }

            fn body(&self) -> $crate::display::BodySettings {
                let node = self.bind();
                $crate::display::BodySettings {
                    layer: node.collision_layer as u32,
                    mask: node.collision_mask as u32,
                    material: node.physics_material.clone(),
                    surfaces: Vec::new(),
                }
            }

            fn arrays(&self, look: &mut $crate::spline::ArrayVisitor) {
                let node = self.bind();
                let shared: [&dyn AttributeArray; 7] = [
                    &Attribute::Size.array("point_sizes", "size", &node.point_sizes),
                    &Colors.array("point_colors", "color", &node.point_colors),
                    &Attribute::Bank.array("point_banks", "bank", &node.point_banks),
                    &Attribute::CornerRadius.array("point_corner_radii", "corner_radius", &node.point_corner_radii),
                    &SharpFlags.array("point_sharps", "sharp", &node.point_sharps),
                    &Handles(End::Start).array("point_handles_in", "handle_in", &node.point_handles_in),
                    &Handles(End::End).array("point_handles_out", "handle_out", &node.point_handles_out),
                ];
                node.with_own_arrays(|own| look(&node.points, &[own, &shared].concat()));
            }

            fn end_properties(&self, end: End) -> &'static [&'static str] {
                $Class::END_PROPERTIES[end]
            }

            fn hosts(&self) -> Vec<splineworks_scheduler::Host> {
                $Class::hosts(self)
            }

            fn joins_networks(&self) -> bool {
                $Class::JOINS_NETWORKS
            }
        }

        impl $Class {
            fn spline(&self) -> std::rc::Rc<Spline> {
                let new = || Spline::new(self.to_gd(), self.building());
                self.spline.get_or_init(new).clone()
            }

            /// Leaves the node unborrowed, for calls that may come back to it.
            pub fn spline_of(this: &Gd<Self>) -> std::rc::Rc<Spline> {
                this.bind().spline()
            }

            fn building(&self) -> Building {
                let Self { auto_update, threaded, preview_only, baked, .. } = *self;
                Building { auto_update, threaded, preview_only, baked }
            }

            fn edited(&mut self, property: &str, differs: bool) {
                match property {
                    _ if !differs => {}
                    "auto_update" | "threaded" | "preview_only" | "baked" => {
                        self.spline().set_building(self.building())
                    }
                    "collision_layer" | "collision_mask" | "physics_material" => self.spline().post(Change::Body),
                    "start_point" | "end_point" => {
                        let spline = self.spline();
                        spline.post(Change::Settings);
                        // Its hosts' queries must see it at once.
                        let _allows_calls_back = self.base_mut();
                        spline.relink();
                    }
                    _ if property.starts_with("point") => self.spline().post(Change::Arrays),
                    _ => self.spline().post(Change::Settings),
                }
            }

            fn drawing_changed(&self, property: &str, value: &Variant) {
                self.spline().property_set(&property.into(), value);
            }

            fn own_points(this: &Gd<Self>) -> point_calls::OwnPoints {
                let this = this.bind();
                point_calls::OwnPoints { count: this.points.len(), source_path: this.source_path.get() }
            }

            /// An index that is one of the points', or up to `beyond` past them.
            fn point_index(this: &Gd<Self>, method: &str, index: i64, beyond: usize) -> Option<usize> {
                point_calls::checked_index(method, index, Self::get_point_count(this.clone()) as usize + beyond)
            }

            fn edit_point(mut this: Gd<Self>, method: &str, edit: PointEdit) {
                let spline = Self::spline_of(&this);
                let keeps_distances = match edit {
                    PointEdit::Move(..) => true,
                    PointEdit::Add(index, _) => {
                        !this.bind().closed && index as i64 == Self::get_point_count(this.clone())
                    }
                    PointEdit::Remove(_) => false,
                };
                let mut apply = || {
                    if let Some(edit) = point_calls::edit_point(&spline, method, &Self::own_points(&this), edit) {
                        edit.apply(&mut this.bind_mut().points);
                        spline.post(Change::Arrays);
                        if !matches!(edit, PointEdit::Move(..)) {
                            point_calls::set_attribute_arrays(&spline, |array| array.after(edit));
                        }
                    }
                };
                if keeps_distances { apply() } else { followers::keep_in_place(&spline, apply) }
            }
        }

        #[godot_api]
        impl godot::classes::IMeshInstance3D for $Class {
            fn on_notification(&mut self, what: godot::classes::notify::Node3DNotification) {
                if Spline::NOTIFICATIONS.contains(&what) {
                    let spline = self.spline();
                    let _allows_calls_back = self.base_mut();
                    spline.notify(what);
                }
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                self.spline().property_set(&property, &value);
                property == $crate::display::FILL
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                if self.spline().display.is_under_batches() && property == "mesh" {
                    self.spline().fill_meshes();
                }
                (property == $crate::display::FILL).then(|| self.spline().fill())
            }

            fn on_get_property_list(&mut self) -> Vec<godot::register::info::PropertyInfo> {
                self.spline().liquid_properties()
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
pub(crate) use wire_to_spline;
