//! Large buffers that are kept to be filled again. A new one costs page faults, which take as long as the kernels do.

use std::sync::Mutex;

use godot::classes::StreamPeerBuffer;
use godot::prelude::*;

use crate::workers::locked;

/// The allocator reuses smaller buffers by itself.
const MIN_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 32 << 20;

struct Spare {
    bytes: PackedByteArray,
    /// Asking the engine for the sizes of hundreds of arrays would take as long as a small build.
    size: usize,
    /// The mesh that may still share the bytes. Writing to shared bytes would copy them first.
    holder: Option<InstanceId>,
}

// SAFETY: a packed array is copied on write, and counts its references atomically.
unsafe impl Send for Spare {}

static SPARES: Mutex<Vec<Spare>> = Mutex::new(Vec::new());

/// A buffer with arbitrary contents.
pub fn take(size: usize) -> PackedByteArray {
    let fits =
        |spare: &Spare| spare.size.abs_diff(size) < size / 8 && spare.holder.is_none_or(|mesh| !mesh.lookup_validity());
    let mut bytes = PackedByteArray::new();
    if size >= MIN_BYTES {
        let mut spares = locked(&SPARES);
        let fitting = spares.iter().enumerate().rev().filter(|(_, spare)| fits(spare));
        let closest = fitting.min_by_key(|(_, spare)| spare.size.abs_diff(size)).map(|(index, _)| index);
        bytes = closest.map_or_else(|| untouched(size), |index| spares.remove(index).bytes);
    }
    bytes.resize(size);
    bytes
}

/// Unlike an array's own `resize`, a stream's writes no zeros. So the pages can be huge ones, and the kernels' threads
/// share their faults.
fn untouched(size: usize) -> PackedByteArray {
    let mut stream = StreamPeerBuffer::new_gd();
    stream.resize(i32::try_from(size).unwrap_or(0));
    let bytes = stream.get_data_array();
    #[cfg(target_os = "linux")]
    crate::allocator::advised(bytes.as_slice().as_ptr().cast_mut(), bytes.len());
    bytes
}

/// Keeps a mesh's new buffers for later, and frees its old ones for reuse.
pub fn keep<'a>(mesh: InstanceId, buffers: impl Iterator<Item = &'a PackedByteArray>) {
    let mut spares = locked(&SPARES);
    spares.iter_mut().filter(|spare| spare.holder == Some(mesh)).for_each(|spare| spare.holder = None);
    for bytes in buffers.filter(|bytes| (MIN_BYTES..MAX_TOTAL_BYTES / 2).contains(&bytes.len())) {
        spares.push(Spare { bytes: bytes.clone(), size: bytes.len(), holder: Some(mesh) });
        while spares.iter().map(|spare| spare.size).sum::<usize>() > MAX_TOTAL_BYTES {
            spares.remove(0);
        }
    }
}

/// For a mesh that is seldom filled again. A real renderer has a copy of its own, so this frees the bytes.
pub fn forget(mesh: InstanceId) {
    locked(&SPARES).retain(|spare| spare.holder != Some(mesh));
}

pub fn forget_all() {
    locked(&SPARES).clear();
}
