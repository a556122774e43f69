use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use splineworks_pipes::FillRules;
use splineworks_scheduler::Event;

use super::pipe_spline::PipeSpline;
use crate::convert::vec3;
use crate::display::SplineBatches;
use crate::filling::{Filling, Settings};
use crate::inspected::inspected;
use crate::properties::List;
use crate::resources::PipeKit;
use crate::schedule;

/// The editor has these look again after each action, since nothing reports a moved wall.
const GROUP: &str = "_splineworks_fills";

inspected! {
    /// Fills a room with pipes from a seed.
    ///
    /// Fit its box to a room that has colliders. Pipes then run along the walls and the ceiling, in racks, with
    /// branches, valves and brackets. They keep out of any `Area3D` beneath this node, and each `PipeOutlet` or
    /// `Marker3D` child gets one. They are made again on load, and are not saved.
    pub struct PipeFill: Node3D {
        /// Switch off to have no pipes, without losing its settings.
        #[export]
        enabled: bool = true,
        /// The box that it fills, centred on the node. Pipes follow its axes, and reach surfaces up to 0.6 m outside
        /// it.
        #[export]
        size: Vector3 = Vector3::new(8.0, 3.0, 6.0) => (hint = NONE, hint_string = "suffix:m"),
        /// The same seed in the same room gives the same pipes.
        #[export]
        seed: i64 = 0,
        /// How many pipes there are, with branches and those of outlets. Raising it moves none.
        #[export(range = (0.0, 200.0, 1.0, or_greater))]
        count: i64 = 20,
        /// The sizes of pipe, in metres. A branch has the next below its host's.
        #[export]
        radii: PackedFloat32Array = PackedFloat32Array::from([0.11, 0.065, 0.04]),
        /// Racks take these in turn, and a branch has its host's. Empty gives plain pipes.
        #[export]
        kits: List<Option<Gd<PipeKit>>> = List::default(),
        /// The gap between a pipe's flanges and anything else.
        #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
        clearance: f64 = 0.05,
        /// The physics layers of the room. Moving bodies never count.
        #[export(flags_3d_physics)]
        obstacle_mask: i64 = 1,
        /// Gives the pipes collision.
        #[export]
        collision_enabled: bool = false,
        /// The sides of every pipe. Zero suits them to each one's radius.
        #[export_group(name = "Detail")]
        #[export(range = (0.0, 64.0, 1.0))]
        sides: i64 = 0,
        /// Gives the pipes levels of detail. Their fittings always have those.
        #[export]
        generate_lods: bool = false,
        /// Gives the pipes lightmap UVs, for a `LightmapGI` to bake after `make_editable()`. They then draw themselves.
        #[export]
        lightmap_uv2: bool = false,
        /// The size of one of their lightmap's texels.
        #[export(range = (0.01, 2.0, 0.01, or_greater, suffix = "m"))]
        lightmap_texel_size: f64 = 0.2,
    }
    state {
        filling: OnceCell<Rc<Filling>>,
        batches: OnceCell<crate::internal::InternalChild<SplineBatches>>,
    }
    api {
        /// Emitted when a new set of pipes is all there.
        #[signal]
        fn generated();

        #[func]
        fn _get_batches(&self) -> Option<Gd<SplineBatches>> {
            self.batches.get_or_init(|| SplineBatches::under(self.base().instance_id())).get()
        }

        /// Reads the room and makes the pipes now. It does so by itself, in the background, after entering the tree or
        /// a change of its properties. With physics on its own thread, only a call in a physics frame is immediate.
        #[func(gd_self)]
        fn generate(this: Gd<Self>) {
            Self::filling_of(&this).generate();
        }

        /// The pipes so far, branches too, in the order that they were laid.
        #[func]
        fn get_pipes(&self) -> Array<Gd<PipeSpline>> {
            self.filling().pipes().into_iter().map(Gd::cast).collect()
        }

        /// How much of a fill is done, from 0 to 1.
        #[func]
        fn get_progress(&self) -> f64 {
            self.filling().progress().into()
        }

        /// How many pipes were left out, and any other trouble. The editor shows the same beside the node.
        #[func]
        fn get_warnings(&self) -> PackedStringArray {
            self.filling().warnings()
        }

        /// Puts the pipes, as ordinary nodes that are saved, under a new sibling, and switches `enabled` off. It returns
        /// that sibling, which is a child instead if this node is a scene's root.
        #[func(gd_self)]
        fn make_editable(mut this: Gd<Self>) -> Gd<Node3D> {
            let mut pipes = Self::filling_of(&this).copy();
            pipes.set_name(&format!("{}Pipes", this.get_name()));
            this.set("enabled", &false.to_variant());
            Self::filling_of(&this).generate();
            let is_root = this.get_parent().is_none() || this.get_tree_or_null().is_some_and(|tree| {
                [tree.get_edited_scene_root(), tree.get_current_scene()].contains(&Some(this.clone().upcast()))
            });
            if is_root {
                this.add_child_ex(&pipes).force_readable_name(true).done();
            } else {
                pipes.set_transform(this.get_transform());
                this.add_sibling_ex(&pipes).force_readable_name(true).done();
            }
            let owner = if is_root { Some(this.upcast()) } else { this.get_owner() };
            set_owner_recursively(pipes.clone().upcast(), owner.as_ref());
            pipes
        }

        #[func]
        fn _look_again(&self) {
            self.filling().look_again();
        }
    }
}

fn set_owner_recursively(mut node: Gd<Node>, owner: Option<&Gd<Node>>) {
    node.set_owner(owner);
    for child in node.get_children().iter_shared() {
        set_owner_recursively(child, owner);
    }
}

impl PipeFill {
    fn settings(&self) -> Settings {
        let kits: Vec<_> = self.kits.0.iter_shared().collect();
        let rules = FillRules {
            size: vec3(self.size),
            seed: self.seed as u64,
            count: self.count,
            radii: self.radii.to_vec(),
            kits: kits.len().max(1),
            bulk: 1.0,
            clearance: self.clearance as f32,
            outlets: Vec::new(),
        };
        let kits = if kits.is_empty() { vec![None] } else { kits };
        let mask = self.obstacle_mask as u32;
        Settings {
            enabled: self.enabled,
            rules,
            kits,
            mask,
            collides: self.collision_enabled,
            sides: self.sides,
            has_lods: self.generate_lods,
            texel_size: self.lightmap_uv2.then_some(self.lightmap_texel_size),
        }
    }

    fn filling(&self) -> Rc<Filling> {
        self.filling.get_or_init(|| Filling::new(self.base().instance_id(), self.settings())).clone()
    }

    pub(super) fn filling_of(this: &Gd<Self>) -> Rc<Filling> {
        this.bind().filling()
    }

    /// An array that was edited in place and assigned again is equal to itself, so every set counts.
    fn edited(&mut self, _property: &str, _differs: bool) {
        self.filling().set_settings(self.settings());
        self.base_mut().update_gizmos();
    }
}

#[godot_api]
impl INode3D for PipeFill {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().add_to_group(GROUP);
                self.filling().look_again();
            }
            Node3DNotification::POST_ENTER_TREE => schedule::send(self.base().instance_id(), Event::Entered),
            Node3DNotification::EXIT_TREE => schedule::send(self.base().instance_id(), Event::Left),
            Node3DNotification::PREDELETE => {
                let filling = self.filling();
                let _allows_calls_back = self.base_mut();
                filling.release();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}
