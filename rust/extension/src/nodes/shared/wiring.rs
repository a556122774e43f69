//! How either spline's node reaches its `Spline`: the snapshot of its properties, and the engine's callbacks.

macro_rules! wire_to_spline {
    ($Class:ident) => {
        impl $crate::spline::SplineNode for Gd<$Class> {
            fn settings(&self) -> $crate::spline::Settings {
                self.bind().settings()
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

            fn arrays(&self, look: &mut $crate::spline::LookAtArrays) {
                use splineworks_path::Attribute;
                use $crate::control::arrays::{Beside, Colors, Handles, Sharps, SideArray};

                let node = self.bind();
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
            }

            fn end_properties(&self) -> [&'static [&'static str]; 2] {
                $Class::END_PROPERTIES
            }

            fn hosts(&self) -> Vec<splineworks_scheduler::Host> {
                $Class::hosts(self)
            }

            fn joins_networks(&self) -> bool {
                $Class::JOINS_NETWORKS
            }
        }

        impl $Class {
            fn spline(&self) -> std::rc::Rc<$crate::spline::Spline> {
                let new = || $crate::spline::Spline::new(self.to_gd(), self.building());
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
                    "auto_update" | "threaded" | "preview_only" | "baked" => {
                        self.spline().set_building(self.building())
                    }
                    "collision_layer" | "collision_mask" | "physics_material" => {
                        self.spline().post($crate::schedule::Change::Body)
                    }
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
                $crate::spline::Spline::checked_index(
                    method,
                    index,
                    Self::get_point_count(this.clone()) as usize + beyond,
                )
            }

            fn edit_point(mut this: Gd<Self>, method: &str, edit: $crate::control::arrays::PointEdit) {
                use $crate::control::arrays::PointEdit;

                let spline = Self::spline_of(&this);
                let keeps_distances = match edit {
                    PointEdit::Move(..) => true,
                    PointEdit::Add(index, _) => {
                        !this.bind().closed && index as i64 == Self::get_point_count(this.clone())
                    }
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
                    options: splineworks_mesh::Options {
                        limits: $crate::settings::limits(),
                        trim: splineworks_mesh::TrimFractions { start: self.trim_start, end: 1.0 - self.trim_end },
                        division: splineworks_path::Division {
                            chunk_length: self.chunk_length,
                            is_independent: self.independent_chunks,
                        },
                        collision: self.collision_enabled,
                        collision_tolerance: self.collision_tolerance,
                        write_distance: self.write_distance,
                        animated: self.animated && !godot::classes::Engine::singleton().is_editor_hint(),
                        finish: splineworks_mesh::Finish {
                            texel_size: self.lightmap_uv2.then_some(self.lightmap_texel_size),
                            strips: self.lightmap_strips,
                            lods: self.generate_lods,
                        },
                    },
                    blank: splineworks_path::ControlPoints {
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
pub(crate) use wire_to_spline;
