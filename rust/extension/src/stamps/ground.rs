//! One terrain's stamps, and what is left to do to them.

use std::collections::BTreeMap;

use godot::classes::HeightMapShape3D;
use godot::prelude::*;
use splineworks_path::{Problem, Result};
use splineworks_scheduler::Event;
use splineworks_terrain::{Covered, Earthwork, Grid, Map, Stamper, TileBox, Tiles, differing_tiles};

use super::copy::ShapedCopy;
use crate::adapters::{EngineTerrain, HeightMap, Upload};
use crate::schedule;
use crate::workers::POOL;

/// Grids whose cell sizes differ by no more than this are the same, in metres.
const SCALE_TOLERANCE: f32 = 1e-4;

/// What has happened to a ground since a `SplineTerrain` last asked.
#[derive(Default)]
pub struct Changes {
    /// The tiles whose shaped ground differs.
    pub tiles: Tiles,
    /// The user's own ground may differ, though no tile is listed.
    pub is_own_unknown: bool,
    /// The user's own ground differs, so what is draped on it must look again.
    pub has_new_own: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && !self.is_own_unknown
    }
}

/// A `SplineTerrain` that shapes this ground.
struct TerrainNode {
    target: InstanceId,
    /// In the grid's space. None until it has given any.
    works: Option<Vec<Earthwork>>,
    changes: Changes,
}

enum Stamps {
    /// None until something is stamped.
    OnCopy(Option<ShapedCopy>),
    InPlace(Covered),
}

pub struct Ground {
    terrain: Box<dyn EngineTerrain>,
    stamps: Stamps,
    stamper: Stamper,
    /// By their nodes.
    terrain_nodes: BTreeMap<InstanceId, TerrainNode>,
    /// The tiles that the next stamp must shape.
    stale: Tiles,
    /// The terrain's own tools are at work, so it shows no stamps.
    is_lifted: bool,
    uploads: Vec<Upload>,
}

// SAFETY: it is only used under its lock, by whichever thread has the terrain's nodes at the time. The engine counts
// references atomically.
unsafe impl Send for Ground {}

impl Ground {
    pub(super) fn new(terrain: Box<dyn EngineTerrain>) -> Self {
        let is_height_map = terrain.as_kind::<HeightMap>().is_some();
        Self {
            terrain,
            stamps: if is_height_map { Stamps::OnCopy(None) } else { Stamps::InPlace(Covered::default()) },
            stamper: Stamper::default(),
            terrain_nodes: BTreeMap::new(),
            stale: Tiles::default(),
            is_lifted: false,
            uploads: Vec::new(),
        }
    }

    pub fn join(&mut self, node: InstanceId, target: InstanceId) {
        let changes = Changes { is_own_unknown: true, has_new_own: true, ..Changes::default() };
        self.terrain_nodes.entry(node).or_insert(TerrainNode { target, works: None, changes }).target = target;
    }

    /// Takes a `SplineTerrain`'s stamps away.
    pub fn leave(&mut self, node: InstanceId) {
        if self.terrain_nodes.len() == 1 && matches!(self.stamps, Stamps::OnCopy(_)) {
            self.stamps = Stamps::OnCopy(None);
        } else {
            self.follow_replaced_images();
            // Removing works cannot exceed a limit.
            _ = self.set_works(node, self.terrain.grid(), Vec::new());
            self.stamp();
            self.queue_upload();
        }
        self.terrain_nodes.remove(&node);
    }

    pub fn has_works_of(&self, node: InstanceId) -> bool {
        self.terrain_nodes.get(&node).is_some_and(|node| node.works.is_some())
    }

    pub fn beds_of(&self, node: InstanceId) -> Option<Stamper> {
        let mut beds = Stamper::default();
        beds.lay(self.stamper.grid()?, self.terrain_nodes.get(&node)?.works.as_ref()?).ok()?;
        Some(beds)
    }

    /// `grid` is that of the `SplineTerrain`'s own target. If it fails, the old works stay.
    pub fn set_works(&mut self, node: InstanceId, grid: Grid, works: Vec<Earthwork>) -> Result<()> {
        let others = self.terrain_nodes.iter().filter(|(id, _)| **id != node);
        let others: Vec<&Earthwork> = others.filter_map(|(_, other)| other.works.as_ref()).flatten().collect();
        let grid = match self.stamper.grid() {
            Some(theirs) if !others.is_empty() && works.is_empty() => theirs,
            Some(theirs) if !others.is_empty() && !theirs.scale.abs_diff_eq(grid.scale, SCALE_TOLERANCE) => {
                return Err(Problem::new(
                    "The target shares its data with a terrain of another scale, so it is not shaped. Give it data of its own.",
                ));
            }
            Some(theirs) if !others.is_empty() => Grid { scale: theirs.scale, ..grid },
            _ => grid,
        };
        self.stale.extend(self.stamper.lay(grid, others.into_iter().chain(&works))?);
        self.terrain_nodes.entry(node).and_modify(|node| node.works = Some(works));
        Ok(())
    }

    /// Whether this still has the images and the heights that the terrain has, and the physics has its copy.
    pub fn is_current(&self, fresh: &dyn EngineTerrain) -> bool {
        self.terrain.has_same_images(fresh)
            && match (&self.stamps, self.terrain.as_kind::<HeightMap>().zip(fresh.as_kind())) {
                (Stamps::OnCopy(copy), Some((old, new))) => {
                    old.has_same_heights(new) && copy.as_ref().is_none_or(ShapedCopy::is_in_body)
                }
                _ => true,
            }
    }

    /// Replaces the adapter with a newly opened one, and notes what the user has edited meanwhile.
    pub fn adopt(&mut self, mut fresh: Box<dyn EngineTerrain>) {
        if !self.terrain.has_same_images(&*fresh) {
            self.move_to_new_images(&mut *fresh);
        } else if let Some((old, new)) = self.terrain.as_kind::<HeightMap>().zip(fresh.as_kind::<HeightMap>())
            && !old.has_same_heights(new)
        {
            let edited = differing_tiles(old, new);
            for TerrainNode { changes, .. } in self.terrain_nodes.values_mut() {
                changes.has_new_own |= !edited.is_empty();
                changes.tiles.extend(&edited);
            }
            self.stale.extend(edited);
        }
        self.queue_upload();
        self.terrain = fresh;
    }

    /// The old images get the user's ground back, since a terrain's undo may bring them back in their turn.
    fn move_to_new_images(&mut self, fresh: &mut dyn EngineTerrain) {
        match &mut self.stamps {
            Stamps::OnCopy(copy) => *copy = None,
            Stamps::InPlace(covered) => {
                let mut under_copy = covered.clone();
                covered.uncover(&mut *self.terrain, TileBox::EVERYWHERE);
                // Terrain3D copies its regions, stamps and all, to give them another size.
                if under_copy.lies_under(fresh) {
                    under_copy.uncover(fresh, TileBox::EVERYWHERE);
                }
                *covered = Covered::default();
            }
        }
        // Beds are cut off at the terrain's edges, and those may have moved.
        let works = self.terrain_nodes.values().filter_map(|node| node.works.as_ref()).flatten();
        if self.stamper.lay(fresh.grid(), works).is_err() {
            self.stamper = Stamper::default();
        }
        self.stale.extend(self.stamper.tiles());
        self.note_unknown_edit();
    }

    fn follow_replaced_images(&mut self) {
        if let Some(fresh) = self.terrain.reopen()
            && fresh.key() == self.terrain.key()
            && !self.terrain.has_same_images(&*fresh)
        {
            self.adopt(fresh);
        }
    }

    /// The user may have written to a terrain's images anywhere. A height map's edits are found by comparing.
    pub fn expect_edits(&mut self) {
        if let Stamps::InPlace(covered) = &self.stamps {
            self.stale.extend(covered.tiles().into_iter().chain(self.stamper.tiles()));
            self.note_unknown_edit();
        }
    }

    fn note_unknown_edit(&mut self) {
        for TerrainNode { changes, .. } in self.terrain_nodes.values_mut() {
            (changes.is_own_unknown, changes.has_new_own) = (true, true);
        }
    }

    /// The terrain's own undo has written these tiles whole, with no stamp.
    pub fn forget(&mut self, map: Map, within: TileBox) {
        if let Stamps::InPlace(covered) = &mut self.stamps {
            covered.forget(map, within);
        }
    }

    /// Shapes the tiles that need it.
    pub fn stamp(&mut self) {
        if self.is_lifted {
            return;
        }
        let stale = std::mem::take(&mut self.stale);
        let changed = match &mut self.stamps {
            Stamps::InPlace(covered) => covered.stamp(&mut *self.terrain, &self.stamper, &stale, &POOL),
            Stamps::OnCopy(None) if self.stamper.is_empty() => Tiles::default(),
            Stamps::OnCopy(copy) => {
                let Some(own) = self.terrain.as_kind::<HeightMap>() else { return };
                let (changed, upload) = ShapedCopy::stamp(copy, own, &self.stamper, &stale);
                self.uploads.push(upload);
                changed
            }
        };
        for node in self.terrain_nodes.values_mut() {
            node.changes.tiles.extend(&changed);
        }
    }

    /// Leaves the user's own ground in the terrain's images, until the next stamp.
    pub(super) fn uncover(&mut self) {
        if let Stamps::InPlace(covered) = &mut self.stamps {
            covered.uncover(&mut *self.terrain, TileBox::EVERYWHERE);
            *covered = Covered::default();
            self.stale.extend(self.stamper.tiles());
        }
    }

    /// While it is lifted, the terrain's brushes see, change and copy the user's own ground alone.
    pub fn set_lifted(&mut self, is_lifted: bool) {
        if is_lifted && !self.is_lifted {
            self.follow_replaced_images();
            self.uncover();
        }
        self.is_lifted = is_lifted;
    }

    /// Takes the stamps out of a resource that is about to be written. They go back later in the frame.
    pub(super) fn uncover_for_save(&mut self, resource: InstanceId) {
        if self.covered().is_none() {
            return;
        }
        self.follow_replaced_images();
        let (Stamps::InPlace(covered), Some(within)) = (&mut self.stamps, self.terrain.tiles_in(resource)) else {
            return;
        };
        covered.uncover(&mut *self.terrain, within);
        self.stale.extend(covered.tiles().into_iter().filter(|&tile| within.contains(tile)));
        self.terrain.derive_images();
        for &node in self.terrain_nodes.keys() {
            schedule::send(node, Event::Edited);
        }
    }

    pub fn changes(&self, node: InstanceId) -> Option<&Changes> {
        Some(&self.terrain_nodes.get(&node)?.changes)
    }

    pub fn take_changes(&mut self, node: InstanceId) -> Changes {
        self.terrain_nodes.get_mut(&node).map(|node| std::mem::take(&mut node.changes)).unwrap_or_default()
    }

    /// None for a height map, whose stamps cover nothing.
    pub fn covered(&self) -> Option<&Covered> {
        match &self.stamps {
            Stamps::InPlace(covered) => Some(covered),
            Stamps::OnCopy(_) => None,
        }
    }

    pub(super) fn shaped_copy(&self) -> Option<Gd<HeightMapShape3D>> {
        match &self.stamps {
            Stamps::OnCopy(copy) => Some(copy.as_ref()?.shape.clone()),
            Stamps::InPlace(_) => None,
        }
    }

    pub(super) fn targets(&self) -> Vec<InstanceId> {
        self.terrain_nodes.values().map(|node| node.target).collect()
    }

    pub(super) fn take_uploads(&mut self) -> Vec<Upload> {
        self.queue_upload();
        std::mem::take(&mut self.uploads)
    }

    fn queue_upload(&mut self) {
        let upload = self.terrain.take_upload(self.targets());
        self.uploads.push(upload);
    }
}
