use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use splineworks_geometry::Heights;

use super::find_spline;
use super::spline_network::SplineNetwork;
use crate::convert::{vec3, vector3};
use crate::fields;
use crate::inspected::inspected;
use crate::properties::NodeRef;
use crate::terrain::{Class, Settings, Terrain};
use crate::world::keepers::locked;

inspected! {
    /// Shapes a terrain to every spline in the scene that has a `SplineGround` layer.
    ///
    /// It keeps the terrain's own heights, paint and foliage as a base, which is saved with this node. So moving a road
    /// heals the hill, and removing this node gives the ground back.
    pub struct SplineTerrain: Node3D {
        /// A Terrain3D, an HTerrain, or a `CollisionShape3D` with a `HeightMapShape3D`.
        #[export]
        target: NodeRef<Node> = NodeRef::NONE,
        /// Draws a `HeightMapShape3D`, which cannot be seen otherwise. UVs are in metres.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Follows the splines and any sculpting: in the same frame in a game, and when a drag ends in the editor.
        /// When off, only `apply()` shapes the ground.
        #[export]
        auto_update: bool = true,
    }

    state {
        #[var(get = _get_base, set = _set_base, usage_flags = [STORAGE])]
        _base: PhantomVar<PackedByteArray>,
        // A node has no id while it is being constructed, so this is made on first use.
        terrain: OnceCell<Rc<Terrain>>,
    }

    api {
        /// Emitted after `apply()`, and whenever `auto_update` has changed the ground.
        #[signal]
        fn applied();

        /// Shapes the ground now.
        #[func(gd_self)]
        fn apply(this: Gd<Self>) {
            Self::terrain_of(&this).apply();
        }

        /// Gives the base back exactly, with any sculpting since. It stays until a spline changes, or `apply()`.
        #[func(gd_self)]
        fn restore(this: Gd<Self>) {
            Self::terrain_of(&this).restore();
        }

        /// Takes the ground as it is now for the base, so that what is stamped stays when its spline is gone.
        #[func(gd_self)]
        fn forget_base(this: Gd<Self>) {
            Self::terrain_of(&this).forget_base();
        }

        /// The global height of the target above or below a global position, as it is shaped now. NaN if there is none.
        #[func]
        fn get_ground_height(&self, global_position: Vector3) -> f32 {
            let terrain = self.target.get().and_then(|target| fields::open(&target)?.ok());
            terrain.map_or(f32::NAN, |terrain| Heights::new(&*terrain, None).at(vec3(global_position)))
        }

        /// Why the ground is not shaped or drawn. The editor shows the same beside the node.
        #[func(gd_self)]
        fn get_warnings(this: Gd<Self>) -> PackedStringArray {
            Self::terrain_of(&this).warnings()
        }

        #[func]
        fn _get_base(&self) -> PackedByteArray {
            self.terrain().saved_base()
        }

        #[func]
        fn _set_base(&mut self, saved: PackedByteArray) {
            self.terrain().load_base(saved);
        }

        #[func(gd_self)]
        fn _get_seal(this: Gd<Self>) -> Variant {
            Self::terrain_of(&this).seal().map(|seal| (seal as i64).to_variant()).unwrap_or_default()
        }

        #[func(gd_self)]
        fn _set_seal(this: Gd<Self>, seal: Variant) {
            Self::terrain_of(&this).set_seal(seal.try_to::<i64>().ok().map(|seal| seal as u64));
        }

        #[func]
        fn _get_upload_usec(&self) -> i64 {
            self.terrain().upload_time.get().as_micros() as i64
        }

        #[func]
        fn _is_terrain(node: Gd<Node>) -> bool {
            fields::open(&node).is_some_and(|terrain| terrain.is_ok())
        }

        // Empty, or the position and the normal at which a line in the world first crosses a terrain.
        #[func]
        fn _cast(node: Gd<Node>, from: Vector3, to: Vector3) -> PackedVector3Array {
            let terrain = fields::open(&node).and_then(Result::ok);
            let hit = terrain.and_then(|terrain| Heights::new(&*terrain, None).cast(vec3(from), vec3(to)));
            hit.into_iter().flatten().map(vector3).collect()
        }

        #[func(gd_self)]
        fn _update_ground(this: Gd<Self>) {
            Self::terrain_of(&this).woke();
        }

        #[func(gd_self)]
        fn _ground_changed(this: Gd<Self>) {
            Self::terrain_of(&this).hear_of_sculpting();
        }

        #[func(gd_self)]
        fn _check_left(this: Gd<Self>) {
            Self::terrain_of(&this).check_left();
        }
    }
}

impl SplineTerrain {
    const CLASS: Class = Class { find_spline, junctions: |network| Some(SplineNetwork::find(network)?.surfaces()) };

    fn settings(&self) -> Settings {
        Settings { auto_update: self.auto_update, material: self.material.clone() }
    }

    fn terrain(&self) -> Rc<Terrain> {
        self.terrain.get_or_init(|| Terrain::new(self.base().instance_id(), &Self::CLASS, self.settings())).clone()
    }

    fn terrain_of(this: &Gd<Self>) -> Rc<Terrain> {
        this.bind().terrain()
    }

    fn edited(&mut self, _property: &str, differs: bool) {
        if differs {
            let terrain = self.terrain();
            terrain.settings.replace(self.settings());
            *locked(&terrain.keeper.target) = self.target.get().map(|target| target.instance_id());
            terrain.hear_of_sculpting();
        }
    }
}

#[godot_api]
impl INode3D for SplineTerrain {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Terrain::NOTIFICATIONS.contains(&what) {
            let terrain = self.terrain();
            let _allows_calls_back = self.base_mut();
            terrain.notify(what);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.terrain().warnings()
    }
}
