//! The addon's threads.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use splineworks_mesh::Workers;

/// A web page has only a few threads, most of them Godot's, and its main one cannot wait for others.
const COUNT: usize = if cfg!(target_family = "wasm") { 1 } else { 0 };

/// Shares out the work of one large build.
pub static POOL: Workers = Workers::new(COUNT);
/// Runs threaded builds. It is apart from the pool, so that the main thread never waits behind one.
static BACKGROUND: Workers = Workers::new(COUNT);

pub fn stop() {
    BACKGROUND.stop();
    POOL.stop();
}

/// A job in the background. Dropping this cancels the job, unless it has started.
pub struct Pending<T>(Arc<Mutex<Option<T>>>);

impl<T: Default + Send + 'static> Pending<T> {
    pub fn start(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::new(Mutex::new(None));
        let wanted = Arc::downgrade(&result);
        BACKGROUND.spawn(move || {
            let finished = (wanted.strong_count() > 0).then(job);
            if let Some(result) = wanted.upgrade() {
                *locked(&result) = finished;
            }
        });
        Self(result)
    }

    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.0) == 0
    }

    pub fn take(self) -> T {
        locked(&self.0).take().unwrap_or_default()
    }
}

/// A panic under the lock has been reported already, and must not fail every later call.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
