//! Turns a spline's input into the build that it should show.

use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::Affine3A;
use splineworks_mesh::{Attachments, Build, Options};
use splineworks_path::{SegmentedPath, Warnings};
use splineworks_scheduler::{Order, Outcome, Work};

use super::Spline;
use super::input::Input;
use super::kind::Settings;
use crate::builds::Builds;
use crate::connections::Connections;
use crate::display::{BodySettings, Built, FilledChunk, Pace, saved_chunk_count};
use crate::sources::Sources;
use crate::workers::POOL;

/// What a build is made from.
#[derive(Default)]
pub struct BuildInput {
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
    is_for_batches: bool,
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
            is_for_batches: spline.display.is_under_batches(),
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

    /// The part of a build that needs no node, and so can run on any thread.
    fn job(&self, input: &Input, options: Options) -> impl FnOnce(&mut Build) -> Built + use<> {
        let (recipe, attachments) = (input.kind().recipe(), self.attachments.clone());
        let (draped, undraped) = (self.draped.clone(), input.undraped.clone());
        let fill = if self.is_for_batches { FilledChunk::for_batches } else { FilledChunk::of_all };
        move |build| {
            let spline_path = draped.as_ref().unwrap_or_else(|| undraped.get());
            build.update(spline_path, &recipe, &attachments, &options, &POOL).filled(fill)
        }
    }
}

#[derive(Default)]
pub struct Builder {
    pub builds: Builds<BuildInput, Build>,
    /// To the resources that the shown attachments were read from.
    connections: Connections,
}

impl Builder {
    /// The bones that bend what is shown to the input, if that will do in place of a build.
    fn pose(&self, spline: &Spline, Order { work, is_off, .. }: Order) -> Option<(Vec<Affine3A>, Outcome)> {
        let input = spline.reader.input();
        let Options { animated, collision, .. } = input.reading.settings.options;
        if !animated || !work.keeps_shown() || is_off || self.builds.is_pending() || input.kind().rests_on_world() {
            return None;
        }
        let wanted = BuildInput::of(spline, &input, false);
        let mut shown = self.builds.input.borrow_mut();
        let shown = shown.as_mut().filter(|shown| shown.has_same_sources(&wanted) && !shown.is_same(&wanted))?;
        let bones =
            Arc::get_mut(&mut self.builds.build.borrow_mut())?.pose(input.undraped.get(), &wanted.attachments)?;
        (shown.input, shown.attachments) = (wanted.input, wanted.attachments);
        Some((bones, if collision { Outcome::Posed } else { Outcome::Shown { is_provisional: false } }))
    }

    /// Carries out the order, and shows the result.
    pub fn build(&self, spline: &Spline, mut order: Order) -> Outcome {
        if let Some((bones, outcome)) = self.pose(spline, order) {
            spline.display.pose(&bones);
            return outcome;
        }
        if order.work == Work::Collect {
            return self.show(spline, order, self.builds.collect(), false);
        }
        let input = spline.reader.input();
        let wanted = BuildInput::of(spline, &input, order.is_off);
        let is_provisional = order.work != Work::Clear && input.is_provisional();
        if order.work.keeps_shown() && wanted.is_for_batches && self.is_unfit_for_batches() {
            order.work = Work::Everything;
        }
        if order.work.keeps_shown() {
            match &mut *self.builds.input.borrow_mut() {
                Some(shown) if shown.is_same(&wanted) => {
                    shown.input = wanted.input;
                    return Outcome::Unchanged;
                }
                Some(_) if is_provisional => return Outcome::AwaitsWorld,
                // The stand-in is shown at once, so that the scheduler knows to ask the world again.
                None if is_provisional => order.work = Work::Changes,
                _ => {}
            }
        }
        let job = wanted.job(&input, input.reading.settings.options);
        self.show(spline, order, self.builds.start(order, wanted, job), is_provisional)
    }

    fn show(&self, spline: &Spline, order: Order, built: Option<Built>, is_provisional: bool) -> Outcome {
        let Some(built) = built else { return Outcome::Running };
        spline.call_problem.take();
        let shown =
            self.builds.input.borrow().as_ref().map(|shown| (shown.body.clone(), shown.sources.signals.clone()));
        if let Some((mut node, (body, signals))) = spline.node().zip(shown) {
            self.connections.set(spline.id, signals);
            let min_chunks = if is_provisional { saved_chunk_count(&node) } else { 1 };
            spline.display.show(&mut node, built, &body, min_chunks, Pace::of(order));
        }
        Outcome::Shown { is_provisional }
    }

    /// A whole build of the input, which leaves what is shown as it is.
    pub fn build_detached(spline: &Spline, input: &Rc<Input>) -> (Built, Sources) {
        let wanted = BuildInput { is_for_batches: false, ..BuildInput::of(spline, input, false) };
        let options = Options { animated: false, ..input.reading.settings.options };
        (wanted.job(input, options)(&mut Build::default()), wanted.sources)
    }

    /// Whether what is shown has not kept what batches need.
    pub fn is_unfit_for_batches(&self) -> bool {
        self.builds.input.borrow().as_ref().is_some_and(|shown| !shown.is_for_batches)
    }

    pub fn shows(&self, input: &Rc<Input>) -> bool {
        self.builds.input.borrow().as_ref().is_some_and(|shown| shown.input.as_ptr() == Rc::as_ptr(input))
    }

    pub fn problems(&self) -> Warnings {
        let mut problems = self.builds.build.borrow().problems();
        if let Some(shown) = &*self.builds.input.borrow() {
            problems.extend(&shown.sources.warnings);
        }
        problems
    }
}
