//! The node that draws one batch. It is no `MeshInstance3D`, so that navigation and glTF see each spline once, by its own mesh.

use godot::classes::{GeometryInstance3D, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, internal, base = GeometryInstance3D)]
pub struct SplineBatch {
    /// A mesh or a multimesh.
    #[var(no_set)]
    drawn: Option<Gd<Resource>>,
}

impl SplineBatch {
    pub fn show(mut this: Gd<Self>, drawn: Gd<Resource>) {
        this.clone().upcast::<GeometryInstance3D>().set_base(drawn.get_rid());
        this.bind_mut().drawn = Some(drawn);
    }

    /// An engine node that draws the same.
    pub fn to_plain(&self) -> Option<Gd<GeometryInstance3D>> {
        match self.drawn.clone()?.try_cast::<MultiMesh>() {
            Ok(multimesh) => {
                let mut node = MultiMeshInstance3D::new_alloc();
                node.set_multimesh(&multimesh);
                Some(node.upcast())
            }
            Err(mesh) => {
                let mut node = MeshInstance3D::new_alloc();
                node.set_mesh(&mesh.cast::<Mesh>());
                Some(node.upcast())
            }
        }
    }
}
