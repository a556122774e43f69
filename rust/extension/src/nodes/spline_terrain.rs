use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{InputEvent, Material};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use splineworks_terrain::Heights;

use crate::adapters;
use crate::convert::{vec3, vector3};
use crate::inspected::inspected;
use crate::properties::NodeRef;
use crate::stamps;
use crate::terrain::{Settings, TerrainTask, brushes, forgetting};

inspected! {
    /// Shapes a terrain to every spline in the scene that has a `SplineGround` layer.
    ///
    /// Your own ground is all that is ever saved. The stamps are made from it again, as meshes are. So moving a road heals
    /// the hill, and removing this node gives the ground back.
    pub struct SplineTerrain: Node3D {
        /// A Terrain3D, an HTerrain, or a `CollisionShape3D` with a `HeightMapShape3D`.
        #[export]
        target: NodeRef<Node> = NodeRef::NONE,
        /// Draws a `HeightMapShape3D`, which cannot be seen otherwise. UVs are in metres.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Follows the splines and any sculpting: in the same frame in a game, and when a drag ends in the editor. When
        /// off, the ground keeps its last stamps, even through sculpting, until `apply()` or `restore()`.
        #[export]
        auto_update: bool = true,
        /// Gives the ground that `material` draws a second set of UVs, which a `LightmapGI` needs. The height map may be up
        /// to 513 by 513.
        #[export]
        lightmap_uv2: bool = false,
        /// The size of one texel of the lightmap.
        #[export(range = (0.01, 2.0, 0.01, or_greater, suffix = "m"))]
        lightmap_texel_size: f64 = 0.2,
    }

    state {
        // With `auto_update` off, whether the scene opens shaped.
        #[var(get = _get_opens_shaped, set = _set_opens_shaped, usage_flags = [STORAGE])]
        _opens_shaped: PhantomVar<bool>,
        // Only scenes of 0.2.0 have one.
        #[var(get = _get_base, set = _set_base, usage_flags = [STORAGE])]
        _base: PhantomVar<PackedByteArray>,
        // A node has no id while it is being constructed, so this is made on first use.
        task: OnceCell<Rc<TerrainTask>>,
    }

    api {
        /// Emitted after `apply()`, and whenever `auto_update` has changed the ground.
        #[signal]
        fn applied();

        /// Shapes the ground now.
        #[func(gd_self)]
        fn apply(this: Gd<Self>) {
            Self::task_of(&this).apply();
        }

        /// Takes the stamps away, and leaves your own ground. It stays until a spline changes, or `apply()`.
        #[func(gd_self)]
        fn restore(this: Gd<Self>) {
            Self::task_of(&this).restore();
        }

        /// Writes the stamps into your own ground, so that they stay when their splines are gone.
        #[func(gd_self)]
        fn forget_base(this: Gd<Self>) {
            forgetting::forget_base(&Self::task_of(&this));
        }

        /// The global height of the target above or below a global position, as it is shaped now. NaN if there is none.
        #[func(gd_self)]
        fn get_ground_height(this: Gd<Self>, global_position: Vector3) -> f32 {
            let terrain = Self::task_of(&this).shaped();
            terrain.map_or(f32::NAN, |terrain| Heights::new(&*terrain).at(vec3(global_position)))
        }

        /// A height map's `map_data` with the stamps, as the physics has it, for a mesh of your own. A tunnel's holes are
        /// NaN. Empty, with an error, if the target is no `HeightMapShape3D`.
        #[func(gd_self)]
        fn get_shaped_heights(this: Gd<Self>) -> PackedFloat32Array {
            let terrain = Self::task_of(&this).shaped();
            let Some(map) = terrain.as_deref().and_then(|terrain| terrain.as_height_map()) else {
                godot_error!("get_shaped_heights: the target is no level CollisionShape3D with a HeightMapShape3D.");
                return PackedFloat32Array::new();
            };
            map.heights.clone()
        }

        /// Why the ground is not shaped or drawn. The editor shows the same beside the node.
        #[func(gd_self)]
        fn get_warnings(this: Gd<Self>) -> PackedStringArray {
            Self::task_of(&this).warnings()
        }

        #[func]
        fn _get_opens_shaped(&self) -> bool {
            !self.auto_update && self.task().is_shaped()
        }

        #[func]
        fn _set_opens_shaped(&mut self, opens_shaped: bool) {
            self.task().set_shaped(opens_shaped);
        }

        #[func]
        fn _get_base(&self) -> PackedByteArray {
            self.task().migration.borrow().base_to_save().map(PackedByteArray::from).unwrap_or_default()
        }

        #[func]
        fn _set_base(&mut self, saved: PackedByteArray) {
            self.task().migration.borrow_mut().add_base(saved.as_slice());
        }

        #[func]
        fn _is_shaped(&self) -> bool {
            self.task().is_shaped()
        }

        #[func(gd_self)]
        fn _has_lost_base(this: Gd<Self>) -> bool {
            forgetting::has_lost_base(&Self::task_of(&this))
        }

        // Undoes a `forget_base()` that was called while the base was lost.
        #[func(gd_self)]
        fn _recall_lost_base(this: Gd<Self>) {
            forgetting::recall_lost_base(&Self::task_of(&this));
        }

        // A callable that makes the stamps of these splines permanent when given true, and undoes that when given false.
        // With no splines it is for all that show. It is invalid if there are no such stamps.
        #[func(gd_self)]
        fn _permanent_stamp(this: Gd<Self>, splines: Array<Gd<Node3D>>) -> Callable {
            let ids: Vec<InstanceId> = splines.iter_shared().map(|spline| spline.instance_id()).collect();
            forgetting::permanent_stamp(&Self::task_of(&this), &ids).unwrap_or_else(Callable::invalid)
        }

        #[func]
        fn _get_upload_usec(&self) -> i64 {
            self.task().upload_time().as_micros() as i64
        }

        #[func]
        fn _is_terrain(node: Gd<Node>) -> bool {
            adapters::open(&node).is_some_and(|terrain| terrain.is_ok())
        }

        // Empty, or the position and the normal at which a line in the world first crosses a terrain.
        #[func]
        fn _cast(node: Gd<Node>, from: Vector3, to: Vector3) -> PackedVector3Array {
            let terrain = adapters::open(&node).and_then(Result::ok);
            let hit = terrain.and_then(|terrain| Heights::new(&*stamps::shaped(terrain)).cast(vec3(from), vec3(to)));
            hit.into_iter().flatten().map(vector3).collect()
        }

        #[func(gd_self)]
        fn _ground_changed(this: Gd<Self>) {
            Self::task_of(&this).ground_changed();
        }

        #[func(gd_self)]
        fn _editor_input(this: Gd<Self>, event: Gd<InputEvent>) {
            brushes::take_input(&Self::task_of(&this), &event);
        }

        #[func(gd_self)]
        fn _region_changed(this: Gd<Self>, pixels: Rect2i, channel: u32, index: u32) {
            brushes::region_changed(&Self::task_of(&this), pixels, channel, index);
        }

        #[func(gd_self)]
        fn _history_moved(this: Gd<Self>) {
            brushes::history_moved(&Self::task_of(&this));
        }

        #[func(gd_self)]
        fn _check_left(this: Gd<Self>) {
            Self::task_of(&this).check_left();
        }
    }
}

impl SplineTerrain {
    fn settings(&self) -> Settings {
        Settings {
            target: self.target.clone(),
            auto_update: self.auto_update,
            material: self.material.clone(),
            texel_size: self.lightmap_uv2.then_some(self.lightmap_texel_size),
        }
    }

    fn task(&self) -> Rc<TerrainTask> {
        self.task.get_or_init(|| TerrainTask::new(self.base().instance_id(), self.settings())).clone()
    }

    fn task_of(this: &Gd<Self>) -> Rc<TerrainTask> {
        this.bind().task()
    }

    fn edited(&mut self, _property: &str, differs: bool) {
        if differs {
            self.task().set_settings(self.settings());
        }
    }
}

#[godot_api]
impl INode3D for SplineTerrain {
    fn on_notification(&mut self, what: Node3DNotification) {
        if TerrainTask::NOTIFICATIONS.contains(&what) {
            let task = self.task();
            let _allows_calls_back = self.base_mut();
            task.notify(what);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        // An inherited scene would otherwise save an empty base over the one that its parent still has.
        if property.property_name == "_base" && self.task().migration.borrow().base_to_save().is_none() {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.task().warnings()
    }
}
