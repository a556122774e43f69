use godot::classes::MeshInstance3D;
use godot::prelude::*;

use super::splines_beneath;
use crate::inspected::inspected;
use crate::spline::relative_transform;

inspected! {
    /// Rebuilds, clears, previews or bakes every spline beneath it.
    class SplineManager: Node3D {
        /// In the editor, draws every spline beneath as lines alone. A game still gets the meshes.
        #[export]
        preview_only: bool = false,
    }
    api {
        /// Every spline beneath this node, in tree order.
        #[func(gd_self)]
        fn get_splines(this: Gd<Self>) -> Array<Gd<MeshInstance3D>> {
            splines_beneath(&this.upcast()).iter().map(|spline| spline.node()).collect()
        }

        /// Calls `rebuild()` on every spline.
        #[func(gd_self)]
        fn rebuild_all(this: Gd<Self>) {
            // A handler of one spline's signal may free another.
            splines_beneath(&this.upcast()).iter().filter(|spline| spline.exists()).for_each(|spline| spline.rebuild());
        }

        /// Calls `clear()` on every spline.
        #[func(gd_self)]
        fn clear_all(this: Gd<Self>) {
            splines_beneath(&this.upcast()).iter().filter(|spline| spline.exists()).for_each(|spline| spline.clear());
        }

        /// Every spline's `bake()`, in place under one node that has this node's transform and owns them all.
        /// It is outside the tree: add it or free it.
        #[func(gd_self)]
        fn bake_all(this: Gd<Self>) -> Gd<Node3D> {
            let mut root = Node3D::new_alloc();
            root.set_name(&format!("{}Baked", this.get_name()));
            root.set_transform(this.get_transform());
            for spline in splines_beneath(&this.clone().upcast()).iter().filter(|spline| spline.exists()) {
                let mut baked = spline.bake();
                baked.set_transform(relative_transform(&spline.node(), &this));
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
            splines_beneath(&this.upcast()).iter().map(|spline| spline.counts().0).sum()
        }

        /// The number of triangles in all splines.
        #[func(gd_self)]
        fn get_triangle_count(this: Gd<Self>) -> i64 {
            splines_beneath(&this.upcast()).iter().map(|spline| spline.counts().1).sum()
        }
    }
}

impl SplineManager {
    fn edited(&mut self, differs: bool) {
        if differs {
            let node = self.to_gd().upcast();
            let _allows_calls_back = self.base_mut();
            splines_beneath(&node).iter().for_each(|spline| spline.look_again());
        }
    }
}
