//! Threads that start on first use and can be stopped, as a library must before it is unloaded.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Where there are no threads, as on some web pages, the caller does the work.
pub struct Workers {
    count: usize,
    running: Mutex<Option<Running>>,
}

struct Running {
    pool: Option<Arc<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// A count of zero is one for each core.
    pub const fn new(count: usize) -> Self {
        Self { count, running: Mutex::new(None) }
    }

    fn pool(&self) -> Option<Arc<ThreadPool>> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let start = || {
            let mut threads = Vec::new();
            // The panic hook has reported a job's panic already, and rayon's default is to abort.
            let builder =
                ThreadPoolBuilder::new().num_threads(self.count).panic_handler(drop).spawn_handler(|worker| {
                    threads.push(thread::Builder::new().name("Splineworks".into()).spawn(|| worker.run())?);
                    Ok(())
                });
            Running { pool: builder.build().ok().map(Arc::new), threads }
        };
        running.get_or_insert_with(start).pool.clone()
    }

    /// Returns the results in order. Threads are used only if `is_large`, since waking them outlasts small work.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, is_large: bool, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        let is_parallel = is_large && items.len() > 1 && self.count != 1;
        let pool = if is_parallel { self.pool() } else { None };
        match pool {
            Some(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
            None => items.into_iter().map(work).collect(),
        }
    }

    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match self.pool() {
            Some(pool) => pool.spawn(job),
            None => job(),
        }
    }

    /// Waits for the work in hand, and for the threads to end.
    pub fn stop(&self) {
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Running { pool, threads }) = running {
            drop(pool);
            for thread in threads {
                _ = thread.join();
            }
        }
    }
}
