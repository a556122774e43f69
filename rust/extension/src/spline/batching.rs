//! A spline's side of being drawn by the batches above it.

use super::Spline;

impl Spline {
    /// Follows a change to which node above it is `batched`.
    pub fn find_batches(&self) {
        let Some(node) = self.node().filter(|node| node.is_inside_tree()) else { return };
        self.display.find_batches(&node);
        self.display.update_batches(&node);
        if self.display.is_under_batches() && self.builder.is_unfit_for_batches() {
            self.invalidate();
        }
    }

    /// For a script that asks for its meshes.
    pub fn fill_meshes(&self) {
        if self.display.is_under_batches()
            && let Some(node) = self.node()
        {
            self.display.fill_meshes(&node);
        }
    }
}
