//! Threads that start on first use and can be stopped, as a library must before it is unloaded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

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
        let mut running = locked(&self.running);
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
        let Some(pool) = pool else { return items.into_iter().map(work).collect() };
        let count = items.len();
        let queue = Mutex::new(items.into_iter().enumerate());
        let results = Mutex::new(Vec::with_capacity(count));
        let take_turns = || {
            let next = || locked(&queue).next();
            while let Some((index, item)) = next() {
                let result = work(item);
                locked(&results).push((index, result));
            }
        };
        // The caller works too, so that nothing waits while the others wake.
        pool.in_place_scope(|scope| {
            for _ in 1..pool.current_num_threads().min(count) {
                scope.spawn(|_| take_turns());
            }
            take_turns();
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match self.pool() {
            Some(pool) => pool.spawn(job),
            None => job(),
        }
    }

    /// Waits for the work in hand, and for the threads to end.
    pub fn stop(&self) {
        let running = locked(&self.running).take();
        if let Some(Running { pool, threads }) = running {
            drop(pool);
            for thread in threads {
                _ = thread.join();
            }
        }
    }
}

/// A job in the background. Dropping this cancels the job, unless it has started.
pub struct Pending<T>(Arc<Mutex<Option<T>>>);

impl<T: Default + Send + 'static> Pending<T> {
    pub fn start(workers: &Workers, job: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::new(Mutex::new(None));
        let wanted = Arc::downgrade(&result);
        workers.spawn(move || {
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
