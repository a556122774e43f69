//! A whole build of a spline, for a bake. What it shows is left as it is.

use std::sync::Arc;

use godot::prelude::*;
use splineworks_mesh::Chunk;
use splineworks_scheduler::Event;

use super::Spline;
use super::builder::Builder;
use crate::display::{self, Built, Handed};
use crate::sources::Sources;

impl Spline {
    /// The sources keep its materials alive.
    fn build_whole(&self) -> (Built, Sources) {
        self.input();
        for branch in self.branches() {
            branch.input();
        }
        // This is outside the scheduler's own builds, so `network_attachments` may be out of date.
        self.find_network();
        self.send(Event::NetworkAsked { polls: false });
        Builder::build_detached(self, &self.reader.input())
    }

    pub fn bake(&self) -> Gd<Node3D> {
        let (built, _kept_alive) = self.build_whole();
        let body = self.reader.input().reading.body.clone();
        self.node().map_or_else(Node3D::new_alloc, |node| {
            let baked = display::bake(&node, built, &body, &self.display.appearance(&node));
            for mut chunk in baked.get_children().iter_shared().filter_map(|child| child.try_cast().ok()) {
                self.display.liquid.borrow().bake(&mut chunk);
            }
            baked
        })
    }

    /// What it would hand to batches under `holder`. None if it would draw itself.
    pub fn bake_for_batches(&self, holder: &Gd<Node3D>) -> Option<(Handed, Sources)> {
        let (built, sources) = self.build_whole();
        let chunks = built.new_chunks.into_iter().map(|(_, filled)| filled.chunk);
        let chunks: Vec<Arc<Chunk>> = chunks.filter(|chunk| chunk.triangle_count() > 0).map(Arc::new).collect();
        let node = self.node().filter(|_| chunks.iter().all(|chunk| chunk.can_be_combined()))?;
        Some((self.display.handing(&node, holder, chunks).filter(Handed::has_chunks)?, sources))
    }
}
