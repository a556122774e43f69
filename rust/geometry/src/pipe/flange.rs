//! The built-in connector: two bolted plates with a gasket between them.

use std::sync::{Arc, Mutex, PoisonError};

use super::lathe::{circled, lathe};
use crate::bend::Asset;
use crate::output::MaterialId;

/// A flange that fits a pipe of `radius`, and leaves its `bore` open.
pub(super) fn flange(radius: f32, bore: f32, sides: usize) -> Arc<Asset> {
    type Key = (f32, f32, usize);
    const KEPT: usize = 32;
    static MADE: Mutex<Vec<(Key, Arc<Asset>)>> = Mutex::new(Vec::new());
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, asset)) = made.iter().find(|(key, _)| *key == (radius, bore, sides)) {
        return asset.clone();
    }
    let asset = Arc::new(make(radius, bore, sides));
    made.truncate(KEPT - 1);
    made.insert(0, ((radius, bore, sides), asset.clone()));
    asset
}

fn make(radius: f32, bore: f32, sides: usize) -> Asset {
    let inner = (0.5 + 0.5 * bore / radius).max(0.94);
    let half = [[1.46, 0.025], [1.6, 0.025], [1.6, 0.17], [1.55, 0.22], [1.14, 0.22], [1.07, 0.4], [inner, 0.4]];
    let mut outline: Vec<[f32; 2]> = half.iter().rev().map(|&[radius, z]| [radius, -z]).chain(half).collect();
    outline.push(outline[0]);
    let mut mesh = lathe(&outline, sides);
    let bolt = lathe(&[[0.0, -0.34], [0.14, -0.34], [0.14, 0.34], [0.0, 0.34]], 6);
    // On a pipe with few sides, only the corners have room for bolts.
    let (count, phase) = if sides < 10 { (sides, 0.0) } else { (8, 0.5) };
    mesh.append(&circled(&bolt, count, 1.34, phase));
    mesh.vertices
        .iter_mut()
        .for_each(|vertex| (vertex.position, vertex.uv) = (vertex.position * radius, vertex.uv * radius));
    Asset::from_meshes(vec![(MaterialId::default(), mesh)])
}
