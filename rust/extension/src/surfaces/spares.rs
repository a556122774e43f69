//! Large buffers that are kept to be filled again. A new one costs page faults and a zero fill,
//! which together take as long as the kernels do.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

use crate::workers::POOL;

/// The allocator reuses smaller buffers by itself.
const MIN_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 32 << 20;

struct Spare {
    bytes: PackedByteArray,
    /// Asking hundreds of arrays for theirs would take as long as a small build.
    size: usize,
    /// The mesh that may still share the bytes. Writing to shared bytes would copy them first.
    holder: Option<InstanceId>,
}

// SAFETY: a packed array is copied on write, and counts its references atomically.
unsafe impl Send for Spare {}

fn spares() -> MutexGuard<'static, Vec<Spare>> {
    static SPARES: Mutex<Vec<Spare>> = Mutex::new(Vec::new());
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Buffers that hold anything at all. Those too large to be kept are made on all cores, which share the page faults.
pub fn take_all(sizes: [usize; 3]) -> [PackedByteArray; 3] {
    if sizes.iter().sum::<usize>() < MAX_TOTAL_BYTES {
        return sizes.map(take);
    }
    let mut made = POOL.map(sizes.into(), true, |size| Spare { bytes: take(size), size, holder: None }).into_iter();
    sizes.map(|_| made.next().map(|spare| spare.bytes).unwrap_or_default())
}

fn take(size: usize) -> PackedByteArray {
    let fits =
        |spare: &Spare| spare.size.abs_diff(size) < size / 8 && spare.holder.is_none_or(|mesh| !mesh.lookup_validity());
    let spare = (size >= MIN_BYTES).then(|| {
        let mut spares = spares();
        let closest = (0..spares.len())
            .rev()
            .filter(|&index| fits(&spares[index]))
            .min_by_key(|&index| spares[index].size.abs_diff(size))?;
        Some(spares.remove(closest).bytes)
    });
    let mut bytes = spare.flatten().unwrap_or_default();
    bytes.resize(size);
    bytes
}

/// Notes that `mesh` has let go of its buffers for these.
pub fn keep<'a>(mesh: InstanceId, buffers: impl Iterator<Item = &'a PackedByteArray>) {
    let mut spares = spares();
    spares.iter_mut().filter(|spare| spare.holder == Some(mesh)).for_each(|spare| spare.holder = None);
    for bytes in buffers.filter(|bytes| (MIN_BYTES..MAX_TOTAL_BYTES / 2).contains(&bytes.len())) {
        spares.push(Spare { bytes: bytes.clone(), size: bytes.len(), holder: Some(mesh) });
        while spares.iter().map(|spare| spare.size).sum::<usize>() > MAX_TOTAL_BYTES {
            spares.remove(0);
        }
    }
}

pub fn forget_all() {
    spares().clear();
}
