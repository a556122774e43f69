use std::cell::OnceCell;
use std::rc::{Rc, Weak};

use godot::classes::MeshInstance3D;
use godot::prelude::*;

use super::find_spline;
use super::spline_network::SplineNetwork;
use crate::control::descendants;
use crate::convert::{affine, vec3, vector3};
use crate::display::{Display, SplineBatches, Summary, gather};
use crate::inspected::inspected;
use crate::internal::InternalChild;
use crate::schedule;
use crate::spline::Spline;

inspected! {
    /// Rebuilds, clears, previews, bakes or searches every spline beneath it.
    pub struct SplineManager: Node3D {
        /// In the editor, draws every spline beneath as lines alone. A game still gets the meshes.
        #[export]
        preview_only: bool = false,
        /// Draws the splines beneath together: by material, in cells that are culled, with fittings and rigid tiles as
        /// instances. They stay editable, and one that cannot be drawn so draws itself.
        #[export]
        batched: bool = false,
    }
    state {
        /// The splines beneath, and the count of changes to the tree at which they were listed.
        listed: Option<(u64, Rc<[Weak<Spline>]>)>,
        batches: OnceCell<InternalChild<SplineBatches>>,
    }
    api {
        /// The spline beneath whose centre line comes nearest to a point, within `radius`. The result has the `spline`,
        /// the `distance` along it and the global `position` there. It is empty if there is none. A move of a plain
        /// `Node3D` control point is seen only after that frame's update.
        #[func(gd_self)]
        fn find_nearest(this: Gd<Self>, global_point: Vector3, radius: f64) -> VarDictionary {
            if !global_point.is_finite() || radius.is_nan() || radius < 0.0 {
                godot_error!("find_nearest: the point {global_point} must be finite, and the radius {radius} at least zero.");
                return VarDictionary::new();
            }
            if !this.is_inside_tree() {
                godot_error!("find_nearest: the manager is not in the tree, so there are no global positions.");
                return VarDictionary::new();
            }
            let (point, mut reach, mut best) = (vec3(global_point), radius, None);
            for spline in Self::listed(this).iter().filter_map(Weak::upgrade) {
                let Some(node) = spline.node().filter(|node| node.is_inside_tree()) else { continue };
                let (placed, spline_path) = (affine(node.get_global_transform()), spline.reported_path());
                let to_local = placed.inverse();
                // No scale stretches a length by more than this.
                let stretch = to_local.matrix3.to_cols_array().iter().map(|each| each * each).sum::<f32>().sqrt();
                let local = to_local.transform_point3(point).as_dvec3();
                let Some(distance) = spline_path.closest_within(local, reach * f64::from(stretch)) else { continue };
                let position = placed.transform_point3(spline_path.position_at(distance));
                if f64::from(position.distance(point)) <= reach {
                    (reach, best) = (position.distance(point).into(), Some((node, distance, position)));
                }
            }
            let Some((node, distance, position)) = best else { return VarDictionary::new() };
            vdict! { "spline" => &node, "distance" => distance, "position" => vector3(position) }
        }

        #[func]
        fn _get_batches(&self) -> Option<Gd<SplineBatches>> {
            self.batched.then(|| self.batches.get_or_init(|| SplineBatches::under(self.base().instance_id())).get())?
        }

        // The batches of some of its splines, as plain nodes. Each spline that they draw becomes a key of `drawn`.
        #[func(gd_self)]
        fn _bake_batches(this: Gd<Self>, splines: Array<Gd<MeshInstance3D>>, mut drawn: VarDictionary) -> Gd<Node3D> {
            let (mut root, holder) = (Node3D::new_alloc(), this.clone().upcast());
            root.set_name(&format!("{}Batches", this.get_name()));
            let (mut handed, mut kept_alive) = (Vec::new(), Vec::new());
            for spline in splines.iter_shared().filter_map(|node| find_spline(node.instance_id())) {
                if let Some((own, sources)) = spline.bake_for_batches(&holder) {
                    handed.push((spline.id, own));
                    kept_alive.push(sources);
                }
            }
            let (nodes, taken) = SplineBatches::bake(handed);
            for (index, mut node) in nodes.into_iter().enumerate() {
                node.set_name(&format!("Batch{index}"));
                root.add_child(&node);
                node.set_owner(&root);
            }
            for spline in taken.into_iter().filter_map(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
                drawn.set(&spline, true);
            }
            root
        }

        // Takes out of a spline's bake what the batches draw.
        #[func]
        fn _remove_chunks(bake: Gd<Node3D>) {
            bake.find_children_ex("Chunk*").recursive(false).done().iter_shared().for_each(Gd::free);
        }

        /// Every spline beneath this node, in tree order.
        #[func(gd_self)]
        fn get_splines(this: Gd<Self>) -> Array<Gd<MeshInstance3D>> {
            splines_beneath(&this).iter().filter_map(|spline| spline.node()).collect()
        }

        /// Calls `rebuild()` on every spline, and builds the junctions between them.
        #[func(gd_self)]
        fn rebuild_all(this: Gd<Self>) {
            splines_beneath(&this).iter().for_each(|spline| spline.rebuild());
            networks_beneath(&this).iter().for_each(|node| SplineNetwork::network_of(node).rebuild_junctions());
        }

        /// Calls `clear()` on every spline, and removes the junctions between them.
        #[func(gd_self)]
        fn clear_all(this: Gd<Self>) {
            splines_beneath(&this).iter().for_each(|spline| spline.clear());
            networks_beneath(&this).iter().for_each(|node| SplineNetwork::network_of(node).clear_junctions());
        }

        /// Every spline's `bake()` and every junction, in place under one node that has this node's transform and owns them all.
        /// It is outside the tree: add it or free it.
        #[func(gd_self)]
        fn bake_all(this: Gd<Self>) -> Gd<Node3D> {
            let (mut root, space) = (Node3D::new_alloc(), this.clone().upcast());
            root.set_name(&format!("{}Baked", this.get_name()));
            root.set_transform(this.get_transform());
            let batched = VarDictionary::new();
            if this.bind().batched {
                let batches = Self::_bake_batches(this.clone(), Self::get_splines(this.clone()), batched.clone());
                gather(&root, &space, space.clone(), || batches);
            }
            for spline in splines_beneath(&this) {
                let Some(node) = spline.node() else { continue };
                let bake = spline.bake();
                if batched.contains_key(&node) {
                    Self::_remove_chunks(bake.clone());
                }
                if batched.contains_key(&node) && bake.get_child_count() == 0 {
                    bake.free();
                } else {
                    gather(&root, &space, node.upcast(), || bake);
                }
            }
            for network in networks_beneath(&this) {
                gather(&root, &space, network.clone().upcast(), || SplineNetwork::_bake_junctions(network));
            }
            root
        }

        /// The number of vertices in all splines and junctions.
        #[func(gd_self)]
        fn get_vertex_count(this: Gd<Self>) -> i64 {
            Self::count(&this, |summary| summary.vertex_count)
        }

        /// The number of triangles in all splines and junctions.
        #[func(gd_self)]
        fn get_triangle_count(this: Gd<Self>) -> i64 {
            Self::count(&this, |summary| summary.triangle_count)
        }
    }
}

impl SplineManager {
    fn count(this: &Gd<Self>, what: fn(&Summary) -> usize) -> i64 {
        let count_on = |display: &Display| what(&display.summary()) as i64;
        let (splines, networks) = (splines_beneath(this), networks_beneath(this));
        let of_junctions = networks.iter().map(|node| count_on(&SplineNetwork::network_of(node).display));
        splines.iter().map(|spline| count_on(&spline.display)).chain(of_junctions).sum()
    }

    fn listed(mut this: Gd<Self>) -> Rc<[Weak<Spline>]> {
        let changes = schedule::ask(|scheduler| scheduler.tree_version());
        if let Some((listed_at, splines)) = &this.bind().listed
            && *listed_at == changes
        {
            return splines.clone();
        }
        let splines: Rc<[_]> = splines_beneath(&this).iter().map(Rc::downgrade).collect();
        this.bind_mut().listed = Some((changes, splines.clone()));
        splines
    }

    fn edited(&mut self, property: &str, differs: bool) {
        if differs {
            let node = self.to_gd();
            let _allows_calls_back = self.base_mut();
            splines_beneath(&node)
                .iter()
                .for_each(|spline| if property == "batched" { spline.find_batches() } else { spline.tell_switches() });
        }
    }
}

fn splines_beneath(node: &Gd<SplineManager>) -> Vec<Rc<Spline>> {
    descendants(node, "MeshInstance3D").iter_shared().filter_map(|node| find_spline(node.instance_id())).collect()
}

fn networks_beneath(node: &Gd<SplineManager>) -> Vec<Gd<SplineNetwork>> {
    descendants(node, "SplineNetwork").iter_shared().map(Gd::cast).collect()
}
