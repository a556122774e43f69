//! The renderer's bones for an animated mesh. A `Skeleton3D` would work each one out again from a pose.

use glam::Affine3A;
use godot::classes::{MeshInstance3D, RenderingServer};
use godot::prelude::*;

use crate::convert;

pub struct Skeleton {
    server: Gd<RenderingServer>,
    rid: Rid,
}

impl Skeleton {
    /// A skeleton in its rest pose. None if there are no bones, or there is no renderer.
    pub fn new(bones: usize) -> Option<Self> {
        let mut server = (bones > 0).then(RenderingServer::singleton)?;
        let rid = Some(server.skeleton_create()).filter(|rid| rid.is_valid())?;
        server.skeleton_allocate_data(rid, bones as i32);
        let mut skeleton = Self { server, rid };
        skeleton.pose(&vec![Affine3A::IDENTITY; bones]);
        Some(skeleton)
    }

    pub fn pose(&mut self, bones: &[Affine3A]) {
        for (&bone, number) in bones.iter().zip(0..) {
            self.server.skeleton_bone_set_transform(self.rid, number, convert::transform(bone));
        }
    }

    /// A node forgets its skeleton each time that it enters the tree.
    pub fn attach(skeleton: Option<&Self>, node: &Gd<MeshInstance3D>) {
        let rid = skeleton.map_or(Rid::Invalid, |skeleton| skeleton.rid);
        RenderingServer::singleton().instance_attach_skeleton(node.get_instance(), rid);
    }
}

impl Drop for Skeleton {
    fn drop(&mut self) {
        self.server.free_rid(self.rid);
    }
}
