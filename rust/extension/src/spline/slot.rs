//! The mesh of one chunk, which is refilled and never replaced.

use godot::classes::{ArrayMesh, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::{Chunk, Shown};

use super::hidden::Hidden;
use super::job::Change;
use crate::surfaces::{self, Stream};

pub struct Slot {
    pub mesh: Gd<ArrayMesh>,
    /// The first chunk is drawn by the spline itself.
    pub instance: Option<Hidden<MeshInstance3D>>,
    pub shown: Shown,
    pub vertices: usize,
    /// The chunk whose collision is still to be made.
    pub unsolid: Option<Chunk>,
    /// The mesh is still to emit `changed`.
    is_unannounced: bool,
    announced_surfaces: i32,
    stream: Option<Stream>,
}

impl Slot {
    pub fn new(mesh: Gd<ArrayMesh>, instance: Option<Hidden<MeshInstance3D>>) -> Self {
        Self {
            mesh,
            instance,
            shown: Shown::default(),
            vertices: 0,
            unsolid: None,
            is_unannounced: false,
            announced_surfaces: 0,
            stream: None,
        }
    }

    pub fn show(&mut self, change: Change, streams: bool) {
        self.shown = Shown { fingerprint: change.fingerprint, triangles: change.chunk.triangle_count() };
        self.vertices = change.surfaces.iter().map(|surface| surface.layout.vertices).sum();
        change.hint_lightmap_size(&mut self.mesh);
        match &mut self.stream {
            Some(stream) if streams && stream.takes(&change.surfaces) => stream.write(&self.mesh, change.surfaces),
            stream => {
                self.is_unannounced = true;
                *stream = if streams {
                    Some(Stream::start(&mut self.mesh, change.surfaces))
                } else {
                    surfaces::upload(&mut self.mesh, &change.surfaces);
                    None
                };
            }
        }
        self.unsolid = Some(change.chunk);
    }

    /// The mesh, if it is to emit `changed` now. Instances must hear of a new number of surfaces at once.
    pub fn announce(&mut self, can_wait: bool) -> Option<Gd<ArrayMesh>> {
        let surfaces = self
            .is_unannounced
            .then(|| self.mesh.get_surface_count())
            .filter(|&count| !can_wait || count != self.announced_surfaces)?;
        (self.is_unannounced, self.announced_surfaces) = (false, surfaces);
        Some(self.mesh.clone())
    }

    pub fn end_stream(&mut self) {
        if let Some(stream) = self.stream.take() {
            stream.end(&mut self.mesh);
            self.is_unannounced = true;
        }
    }
}
