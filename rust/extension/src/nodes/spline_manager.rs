use std::rc::Rc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;

use super::find_spline;
use crate::control::relative_transform;
use crate::inspected::inspected;
use crate::spline::Spline;

inspected! {
    /// Rebuilds, clears, previews or bakes every spline beneath it.
    pub struct SplineManager: Node3D {
        /// In the editor, draws every spline beneath as lines alone. A game still gets the meshes.
        #[export]
        preview_only: bool = false,
    }
    api {
        /// Every spline beneath this node, in tree order.
        #[func(gd_self)]
        fn get_splines(this: Gd<Self>) -> Array<Gd<MeshInstance3D>> {
            splines_beneath(&this.upcast()).iter().filter_map(|spline| spline.node()).collect()
        }

        /// Calls `rebuild()` on every spline.
        #[func(gd_self)]
        fn rebuild_all(this: Gd<Self>) {
            splines_beneath(&this.upcast()).iter().for_each(|spline| spline.rebuild());
        }

        /// Calls `clear()` on every spline.
        #[func(gd_self)]
        fn clear_all(this: Gd<Self>) {
            splines_beneath(&this.upcast()).iter().for_each(|spline| spline.clear());
        }

        /// Every spline's `bake()`, in place under one node that has this node's transform and owns them all.
        /// It is outside the tree: add it or free it.
        #[func(gd_self)]
        fn bake_all(this: Gd<Self>) -> Gd<Node3D> {
            let mut root = Node3D::new_alloc();
            root.set_name(&format!("{}Baked", this.get_name()));
            root.set_transform(this.get_transform());
            for spline in splines_beneath(&this.clone().upcast()) {
                let Some(node) = spline.node() else { continue };
                let (transform, mut baked) = (relative_transform(&node, &this), spline.bake());
                baked.set_transform(transform);
                root.add_child_ex(&baked).force_readable_name(true).done();
                let owner = Some(baked.clone().upcast());
                let parts = baked.find_children("*");
                parts.iter_shared().filter(|part| part.get_owner() == owner).for_each(|mut part| part.set_owner(&root));
                baked.set_owner(&root);
            }
            root
        }

        /// The number of vertices in all splines.
        #[func(gd_self)]
        fn get_vertex_count(this: Gd<Self>) -> i64 {
            splines_beneath(&this.upcast()).iter().map(|spline| spline.counts()[0]).sum()
        }

        /// The number of triangles in all splines.
        #[func(gd_self)]
        fn get_triangle_count(this: Gd<Self>) -> i64 {
            splines_beneath(&this.upcast()).iter().map(|spline| spline.counts()[1]).sum()
        }
    }
}

impl SplineManager {
    fn edited(&mut self, _property: &str, differs: bool) {
        if differs {
            let node = self.to_gd().upcast();
            let _allows_calls_back = self.base_mut();
            splines_beneath(&node).iter().for_each(|spline| spline.tell_switches());
        }
    }
}

fn splines_beneath(node: &Gd<Node>) -> Vec<Rc<Spline>> {
    let candidates = node.find_children_ex("*").type_("MeshInstance3D").owned(false).done();
    candidates.iter_shared().filter_map(|node| find_spline(node.instance_id())).collect()
}
