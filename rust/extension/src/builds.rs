//! Carries out the scheduler's orders to build: whole or only what has changed, and now or in the background.

use std::cell::RefCell;
use std::sync::Arc;

use splineworks_scheduler::{Order, Work};

use crate::display::Built;
use crate::workers::{BACKGROUND, Pending};

#[derive(Default)]
struct Finished<Build> {
    build: Arc<Build>,
    built: Built,
}

/// A node's last build and its next. `Input` is what one is made from, and `Build` what is kept of it for the next.
#[derive(Default)]
pub struct Builds<Input, Build> {
    pub input: RefCell<Option<Input>>,
    pub build: RefCell<Arc<Build>>,
    pending: RefCell<Option<(Input, Pending<Finished<Build>>)>>,
}

impl<Input, Build: Clone + Default + Send + Sync + 'static> Builds<Input, Build> {
    /// Calls off any build in the background. Returns what is to be shown, unless this one has gone there instead.
    pub fn start(
        &self,
        Order { work, is_off, .. }: Order,
        input: Input,
        update: impl FnOnce(&mut Build) -> Built + Send + 'static,
    ) -> Option<Built> {
        let job = move |mut build: Arc<Build>| {
            let built = update(Arc::make_mut(&mut build));
            Finished { build, built }
        };
        self.call_off();
        let finished = match work {
            _ if is_off => Finished::default(),
            Work::ChangesInBackground => {
                let last = self.build.borrow().clone();
                self.pending.replace(Some((input, Pending::start(&BACKGROUND, move || job(last)))));
                return None;
            }
            Work::Changes => job(self.build.take()),
            Work::Everything => job(Arc::default()),
            Work::Clear | Work::Collect => Finished::default(),
        };
        Some(self.adopt(input, finished))
    }

    /// What is to be shown, once the build in the background is done.
    pub fn collect(&self) -> Option<Built> {
        let (input, pending) = self.pending.borrow_mut().take_if(|(_, pending)| pending.is_done())?;
        Some(self.adopt(input, pending.take()))
    }

    fn adopt(&self, input: Input, Finished { build, built }: Finished<Build>) -> Built {
        self.build.replace(build);
        self.input.replace(Some(input));
        built
    }

    pub fn has_built(&self) -> bool {
        self.input.borrow().is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.pending.borrow().is_some()
    }

    pub fn call_off(&self) {
        self.pending.take();
    }
}
