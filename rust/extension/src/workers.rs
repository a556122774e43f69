//! The addon's threads.

use splineworks_mesh::Workers;
pub use splineworks_mesh::{Pending, locked};

/// A web page has only a few threads, most of them Godot's, and its main one cannot wait for others.
const COUNT: usize = if cfg!(target_family = "wasm") { 1 } else { 0 };

/// Shares out the work of one large build.
pub static POOL: Workers = Workers::new(COUNT);
/// Runs threaded builds. It is apart from the pool, so that the main thread never waits behind one.
pub static BACKGROUND: Workers = Workers::new(COUNT);

pub fn stop() {
    BACKGROUND.stop();
    POOL.stop();
}
