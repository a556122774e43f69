//! Turns a spline's input into the build that it should show.

use std::cell::{Ref, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::Affine3A;
use splineworks_mesh::{Attachments, Build, Options};
use splineworks_path::{SegmentedPath, Warnings};
use splineworks_scheduler::{Order, Outcome, Work};

use super::Spline;
use super::input::Input;
use super::kind::Settings;
use crate::display::{BodySettings, Built, Pace, saved_chunk_count};
use crate::sources::Sources;
use crate::workers::{POOL, Pending};

/// What a build is made from.
#[derive(Default)]
struct BuildInput {
    input: Weak<Input>,
    /// None unless the spline rests on the world.
    draped: Option<Arc<SegmentedPath>>,
    attachments: Arc<Attachments>,
    /// The resources that the attachments were read from.
    sources: Sources,
    /// Keeps the build's materials and models alive.
    settings: Rc<Settings>,
    body: Rc<BodySettings>,
    is_off: bool,
}

impl BuildInput {
    fn of(spline: &Spline, input: &Rc<Input>, is_off: bool) -> Self {
        let mut sources = Sources::default();
        let attachments = Arc::new(input.kind().attachments(spline, input, &mut sources));
        Self {
            input: Rc::downgrade(input),
            draped: input.kind().rests_on_world().then(|| spline.spline_path_of(input)),
            attachments,
            sources,
            settings: input.reading.settings.clone(),
            body: input.reading.body.clone(),
            is_off,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        // A spline that has moved together with its ground has a new input, but the same path.
        let has_same_path =
            self.draped.as_ref().zip(other.draped.as_ref()).is_some_and(|(own, other)| own.has_same_segments(other));
        (self.input.ptr_eq(&other.input) || has_same_path)
            && self.has_same_sources(other)
            && (self.is_off, &self.attachments) == (other.is_off, &other.attachments)
    }

    fn has_same_sources(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.settings, &other.settings)
            && Rc::ptr_eq(&self.body, &other.body)
            && self.sources.warnings == other.sources.warnings
    }

    /// The part of a build that needs no node, and so can run on any thread. It updates `build`.
    fn job(&self, input: &Input, options: Options, mut build: Arc<Build>) -> impl FnOnce() -> Finished + use<> {
        let (recipe, attachments) = (input.kind().recipe(), self.attachments.clone());
        let (draped, undraped) = (self.draped.clone(), input.undraped.clone());
        move || {
            let spline_path = draped.as_ref().unwrap_or_else(|| undraped.get());
            let update = Arc::make_mut(&mut build).update(spline_path, &recipe, &attachments, &options, &POOL);
            Finished { build, built: update.into() }
        }
    }
}

#[derive(Default)]
struct Finished {
    build: Arc<Build>,
    built: Built,
}

#[derive(Default)]
pub struct Builder {
    shown: RefCell<Option<BuildInput>>,
    build: RefCell<Arc<Build>>,
    pending: RefCell<Option<(BuildInput, Pending<Finished>)>>,
}

impl Builder {
    /// The bones that bend what is shown to the input, if that will do in place of a build.
    fn pose(&self, spline: &Spline, Order { work, is_off, .. }: Order) -> Option<(Vec<Affine3A>, Outcome)> {
        let (input, is_update) = (spline.reader.input(), matches!(work, Work::Changes | Work::ChangesInBackground));
        let Options { animated, collision, .. } = input.reading.settings.options;
        if !animated || !is_update || is_off || self.pending.borrow().is_some() || input.kind().rests_on_world() {
            return None;
        }
        let wanted = BuildInput::of(spline, &input, false);
        let mut shown = self.shown.borrow_mut();
        let shown = shown.as_mut().filter(|shown| shown.has_same_sources(&wanted) && !shown.is_same(&wanted))?;
        let bones = Arc::get_mut(&mut self.build.borrow_mut())?.pose(input.undraped.get(), &wanted.attachments)?;
        (shown.input, shown.attachments) = (wanted.input, wanted.attachments);
        Some((bones, if collision { Outcome::Posed } else { Outcome::Shown { is_provisional: false } }))
    }

    /// Carries out the order, and shows the result on the spline's stage.
    pub fn build(&self, spline: &Spline, order: Order) -> Outcome {
        if let Some((bones, outcome)) = self.pose(spline, order) {
            spline.stage.pose(&bones);
            return outcome;
        }
        let Order { work, is_off, .. } = order;
        if work == Work::Collect {
            let done = self.pending.borrow_mut().take_if(|(_, pending)| pending.is_done());
            let Some((wanted, pending)) = done else { return Outcome::Running };
            return self.show(spline, order, wanted, pending.take(), false);
        }
        let input = spline.reader.input();
        let wanted = BuildInput::of(spline, &input, is_off);
        let keeps_shown = matches!(work, Work::Changes | Work::ChangesInBackground);
        if keeps_shown && let Some(shown) = self.shown.borrow_mut().as_mut().filter(|shown| shown.is_same(&wanted)) {
            shown.input = wanted.input;
            return Outcome::Unchanged;
        }
        let is_provisional = work != Work::Clear && input.is_provisional();
        if is_provisional && keeps_shown && self.has_built() {
            return Outcome::AwaitsWorld;
        }
        self.pending.take();
        let options = input.reading.settings.options;
        let finished = match work {
            _ if is_off => Finished::default(),
            Work::ChangesInBackground if !is_provisional => {
                let job = wanted.job(&input, options, self.build.borrow().clone());
                self.pending.replace(Some((wanted, Pending::start(job))));
                return Outcome::Running;
            }
            Work::Changes | Work::ChangesInBackground => wanted.job(&input, options, self.build.take())(),
            Work::Everything => wanted.job(&input, options, Arc::default())(),
            Work::Clear | Work::Collect => Finished::default(),
        };
        self.show(spline, order, wanted, finished, is_provisional)
    }

    fn show(&self, spline: &Spline, order: Order, wanted: BuildInput, done: Finished, is_provisional: bool) -> Outcome {
        let before = self.shown.take().unwrap_or_default();
        if let Some(node) = spline.node() {
            wanted.sources.take_over_from(&before.sources, &node);
        }
        let body = wanted.body.clone();
        self.shown.replace(Some(wanted));
        self.build.replace(done.build);
        drop(before);
        spline.call_problem.take();
        if let Some(mut node) = spline.node() {
            let min_chunks = if is_provisional { saved_chunk_count(&node) } else { 1 };
            spline.stage.show(&mut node, done.built, &body, min_chunks, Pace::of(order));
        }
        Outcome::Shown { is_provisional }
    }

    /// A whole build of the input, which leaves what is shown as it is.
    pub fn build_detached(spline: &Spline, input: &Rc<Input>) -> (Built, Sources) {
        let wanted = BuildInput::of(spline, input, false);
        let options = Options { animated: false, ..input.reading.settings.options };
        (wanted.job(input, options, Arc::default())().built, wanted.sources)
    }

    pub fn has_built(&self) -> bool {
        self.shown.borrow().is_some()
    }

    pub fn shows(&self, input: &Rc<Input>) -> bool {
        self.shown.borrow().as_ref().is_some_and(|shown| shown.input.as_ptr() == Rc::as_ptr(input))
    }

    pub fn shown(&self) -> Ref<'_, Arc<Build>> {
        self.build.borrow()
    }

    pub fn problems(&self) -> Warnings {
        let mut problems = self.build.borrow().problems();
        if let Some(shown) = &*self.shown.borrow() {
            problems.extend(&shown.sources.warnings);
        }
        problems
    }

    pub fn release(&self) {
        self.pending.take();
    }
}
