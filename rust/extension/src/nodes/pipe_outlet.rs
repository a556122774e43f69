use godot::classes::notify::Node3DNotification;
use godot::classes::{IMarker3D, Marker3D};
use godot::prelude::*;

use super::pipe_fill::PipeFill;
use crate::inspected::inspected;
use crate::properties::NodeRef;
use crate::resources::PipeKit;

inspected! {
    /// A place that its parent `PipeFill` must connect, such as a boiler's outlet.
    ///
    /// The pipe leaves square from the surface that it is on, or else along its -Z. A plain `Marker3D` does the same,
    /// with these properties at their defaults. Its first ten radii may pass through a collider or a keep-out.
    pub struct PipeOutlet: Marker3D {
        /// The radius of its pipe. Zero is the largest of the fill's `radii`.
        #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
        radius: f64 = 0.0,
        /// The look of its pipe. Empty is one of the fill's `kits`.
        #[export]
        kit: Option<Gd<PipeKit>> = None,
        /// Another marker of the same fill, that its pipe goes to. Empty is a wall, floor or ceiling nearby.
        #[export]
        target: NodeRef<Marker3D> = NodeRef::NONE,
    }
}

impl PipeOutlet {
    fn fill(&self) -> Option<Gd<PipeFill>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn edited(&mut self, _property: &str, differs: bool) {
        if differs && let Some(fill) = self.fill() {
            PipeFill::filling_of(&fill).look_again();
        }
    }
}

#[godot_api]
impl IMarker3D for PipeOutlet {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::PARENTED => self.base_mut().set_notify_local_transform(true),
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.edited("transform", true),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_loose = |target: Gd<Marker3D>| target.get_parent() != self.base().get_parent();
        let mut warnings = PackedStringArray::new();
        if self.fill().is_none() {
            warnings.push("It gets no pipe. Make it a child of a PipeFill.");
        }
        if self.target.get().is_some_and(is_loose) {
            warnings.push("target is ignored, because it is not a child of the same PipeFill.");
        }
        warnings
    }
}
