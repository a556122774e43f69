//! The addon's threads.

use splineworks_geometry::Workers;

/// Shares out the work of one large build.
pub static POOL: Workers = Workers::new(0);
/// Runs threaded builds. It is apart from the pool, so that the main thread never waits behind one.
pub static BACKGROUND: Workers = Workers::new(0);

pub fn stop() {
    BACKGROUND.stop();
    POOL.stop();
}
