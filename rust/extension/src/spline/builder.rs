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
use super::job::{Finished, Job};
use super::kind::Settings;
use crate::display::{BodySettings, Built};
use crate::sources::Sources;
use crate::workers::Pending;

/// What a build is made from.
#[derive(Default)]
struct Subject {
    input: Weak<Input>,
    /// None unless it rests on the world.
    draped: Option<Arc<SegmentedPath>>,
    attachments: Arc<Attachments>,
    /// Those of the attachments.
    sources: Sources,
    /// They keep its materials and models alive.
    settings: Rc<Settings>,
    body: Rc<BodySettings>,
    is_off: bool,
}

impl Subject {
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

    fn job(&self, input: &Input, build: impl FnOnce() -> Arc<Build>) -> Job {
        Job {
            recipe: input.kind().recipe(),
            options: input.reading.settings.options,
            attachments: self.attachments.clone(),
            undraped: input.undraped.clone(),
            draped: self.draped.clone(),
            build: build(),
        }
    }
}

/// A build that is to be shown.
pub struct Showing {
    pub built: Built,
    pub body: Rc<BodySettings>,
    pub is_provisional: bool,
}

#[derive(Default)]
pub struct Builder {
    shown: RefCell<Option<Subject>>,
    build: RefCell<Arc<Build>>,
    pending: RefCell<Option<(Subject, Pending<Finished>)>>,
}

impl Builder {
    /// The bones that bend what is shown to the input, if that will do in place of a build.
    pub fn pose(&self, spline: &Spline, Order { work, is_off, .. }: Order) -> Option<(Vec<Affine3A>, Outcome)> {
        let (input, is_update) = (spline.reader.input(), matches!(work, Work::Changes | Work::ChangesInBackground));
        let Options { animated, collision, .. } = input.reading.settings.options;
        let is_wanted =
            animated && is_update && self.pending.borrow().is_none() && !is_off && !input.kind().rests_on_world();
        let subject = is_wanted.then(|| Subject::of(spline, &input, false))?;
        let mut shown = self.shown.borrow_mut();
        let shown = shown.as_mut().filter(|shown| shown.has_same_sources(&subject) && !shown.is_same(&subject))?;
        let bones = Arc::get_mut(&mut self.build.borrow_mut())?.pose(input.undraped.get(), &subject.attachments)?;
        (shown.input, shown.attachments) = (subject.input, subject.attachments);
        Some((bones, if collision { Outcome::Posed } else { Outcome::Shown { is_provisional: false } }))
    }

    /// With nothing new to show, it says why.
    pub fn build(&self, spline: &Spline, Order { work, is_off, .. }: Order) -> Result<Showing, Outcome> {
        if work == Work::Collect {
            let done = self.pending.borrow_mut().take_if(|(_, pending)| pending.is_done());
            let (subject, pending) = done.ok_or(Outcome::Running)?;
            return Ok(self.adopt(spline, subject, pending.take(), false));
        }
        let input = spline.reader.input();
        let subject = Subject::of(spline, &input, is_off);
        let keeps_shown = matches!(work, Work::Changes | Work::ChangesInBackground);
        if keeps_shown && let Some(shown) = self.shown.borrow_mut().as_mut().filter(|shown| shown.is_same(&subject)) {
            shown.input = subject.input;
            return Err(Outcome::Unchanged);
        }
        let is_provisional = work != Work::Clear && input.is_provisional();
        if is_provisional && keeps_shown && self.has_built() {
            return Err(Outcome::AwaitsWorld);
        }
        self.pending.take();
        let finished = match work {
            _ if is_off => Finished::default(),
            Work::ChangesInBackground if !is_provisional => {
                let job = subject.job(&input, || self.build.borrow().clone());
                self.pending.replace(Some((subject, Pending::start(|| job.run()))));
                return Err(Outcome::Running);
            }
            Work::Changes | Work::ChangesInBackground => subject.job(&input, || self.build.take()).run(),
            Work::Everything => subject.job(&input, Arc::default).run(),
            Work::Clear | Work::Collect => Finished::default(),
        };
        Ok(self.adopt(spline, subject, finished, is_provisional))
    }

    fn adopt(
        &self,
        spline: &Spline,
        subject: Subject,
        Finished { build, built }: Finished,
        is_provisional: bool,
    ) -> Showing {
        let before = self.shown.take().unwrap_or_default();
        spline.node().iter().for_each(|node| subject.sources.take_over_from(&before.sources, node));
        let body = subject.body.clone();
        self.shown.replace(Some(subject));
        self.build.replace(build);
        Showing { built, body, is_provisional }
    }

    /// A whole build of the input, which leaves what is shown as it is.
    pub fn build_apart(spline: &Spline, input: &Rc<Input>) -> (Built, Sources) {
        let subject = Subject::of(spline, input, false);
        let job = subject.job(input, Arc::default);
        (Job { options: Options { animated: false, ..job.options }, ..job }.run().built, subject.sources)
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
        self.shown.borrow().iter().for_each(|shown| problems.extend(&shown.sources.warnings));
        problems
    }

    pub fn release(&self) {
        self.pending.take();
    }
}
