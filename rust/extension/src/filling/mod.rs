//! Keeps a fill's pipes in step with its settings: planned in the background, and made over several frames.

mod assembly;
mod survey;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use assembly::Assembly;
use godot::classes::geometry_instance_3d::GiMode;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_pipes::{FillRules, Pipework, Solids};
use splineworks_scheduler::{Action, Event, Outcome, Role, Switches, Work};
pub use survey::Settings;

use crate::internal::{self, InternalChild};
use crate::physics::space_of;
use crate::schedule::{self, Task};
use crate::workers::{BACKGROUND, Pending};

/// How long pipes are made for in one frame.
const SLICE: Duration = Duration::from_millis(12);

/// What is left to do of one plan. Dropping it calls the plan off.
enum Job {
    /// The atomic holds the fraction that is done, as the bits of an `f32`.
    Planning(Pending<Pipework>, Arc<AtomicU32>),
    Placing,
}

/// What a plan is made from.
#[derive(Clone, PartialEq)]
struct Input {
    /// With the outlets added.
    settings: Settings,
    room_fingerprint: Result<u64>,
}

pub struct Filling {
    id: InstanceId,
    settings: RefCell<Settings>,
    job: RefCell<Option<Job>>,
    planned_for: RefCell<Option<Input>>,
    pipework: RefCell<Rc<Pipework>>,
    holder: RefCell<Option<InternalChild<Node3D>>>,
    assembly: RefCell<Assembly>,
}

impl Filling {
    pub fn new(id: InstanceId, settings: Settings) -> Rc<Self> {
        let filling = Self {
            id,
            settings: settings.into(),
            job: RefCell::default(),
            planned_for: RefCell::default(),
            pipework: RefCell::default(),
            holder: RefCell::default(),
            assembly: RefCell::default(),
        };
        let filling = schedule::register(id, Role::Fill, filling);
        schedule::send(id, Event::Switched(Switches { auto_update: true, threaded: true, ..Switches::default() }));
        filling
    }

    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    pub fn set_settings(&self, settings: Settings) {
        self.settings.replace(settings);
        self.look_again();
    }

    /// Reads everything again soon. The pipes stay if nothing has changed.
    pub fn look_again(&self) {
        if self.job.take().is_some() {
            self.planned_for.take();
        }
        schedule::send(self.id, Event::Edited);
    }

    /// Plans and places the pipes now, unless physics is on its own thread and cannot be asked until its next frame.
    pub fn generate(&self) {
        self.planned_for.take();
        self.look_again();
        if self.node().is_some_and(|node| !node.is_inside_tree() || space_of(&node).is_some()) {
            schedule::send(self.id, Event::Rebuild);
        }
    }

    /// None if there is nothing new to show.
    fn build(&self, work: Work) -> Option<Outcome> {
        if work == Work::Collect {
            return match self.job.take()? {
                Job::Planning(pending, _) if pending.is_done() => self.adopt(pending.take(), SLICE),
                Job::Placing => self.place(SLICE),
                planning => {
                    self.job.replace(Some(planning));
                    Some(Outcome::Running)
                }
            };
        }
        let (Settings { enabled, rules, .. }, solids) = self.read(&self.node()?)?;
        if work == Work::Everything {
            return self.adopt(plan(enabled, &rules, solids, |_| true), Duration::MAX);
        }
        let fraction = Arc::new(AtomicU32::new(0));
        let watched = Arc::downgrade(&fraction);
        let goes_on = move |done: f32| {
            let Some(fraction) = watched.upgrade() else { return false };
            fraction.store(done.to_bits(), Ordering::Relaxed);
            true
        };
        self.job.replace(Some(Job::Planning(
            Pending::start(&BACKGROUND, move || plan(enabled, &rules, solids, goes_on)),
            fraction,
        )));
        Some(Outcome::Running)
    }

    /// None if the pipes are already planned for all this.
    fn read(&self, node: &Gd<Node3D>) -> Option<(Settings, Result<Solids>)> {
        let mut settings = self.settings.borrow().clone();
        settings.add_outlets(node);
        settings.measure_kits();
        let solids = settings.solids(node);
        let room_fingerprint = solids.as_ref().map(Solids::fingerprint).map_err(Clone::clone);
        let input = Some(Input { settings: settings.clone(), room_fingerprint });
        if self.planned_for.replace(input.clone()) == input { None } else { Some((settings, solids)) }
    }

    fn adopt(&self, pipework: Pipework, limit: Duration) -> Option<Outcome> {
        self.pipework.replace(pipework.into());
        self.assembly.take();
        let holder = InternalChild::new(Node3D::new_alloc(), "Pipes");
        let id = holder.id();
        // Until it is freed, at the end of the frame, the old one would still draw and collide.
        let old = self.holder.replace(Some(holder));
        if let Some((old, mut node)) = old.as_ref().and_then(InternalChild::get).zip(self.node()) {
            node.remove_child(&old);
        }
        drop(old);
        internal::attach(id, self.id);
        self.place(limit)
    }

    /// Makes the next pipes, for as long as `limit`.
    fn place(&self, limit: Duration) -> Option<Outcome> {
        let started = Instant::now();
        let pipework = self.pipework.borrow().clone();
        let settings = self.planned_settings();
        let first = self.assembly.borrow().pipes.len();
        self.job.replace(Some(Job::Placing));
        for run in &pipework.runs[first..] {
            let Some(holder) = self.holder.borrow().as_ref().and_then(InternalChild::get) else { break };
            let (pipe, parent) = self.assembly.borrow_mut().add(run, &settings);
            parent.unwrap_or(holder).add_child(&pipe);
            // Adding a node can run a script that edits the fill, and so calls the job off.
            if self.job.borrow().is_none() {
                return None;
            }
            if started.elapsed() > limit {
                return Some(Outcome::Running);
            }
        }
        self.job.take();
        Some(Outcome::Shown { is_provisional: false })
    }

    fn planned_settings(&self) -> Settings {
        match &*self.planned_for.borrow() {
            Some(input) => input.settings.clone(),
            None => self.settings.borrow().clone(),
        }
    }

    pub fn pipes(&self) -> Vec<Gd<Node3D>> {
        self.assembly.borrow().pipes.iter().filter(|pipe| pipe.is_instance_valid()).cloned().collect()
    }

    pub fn warnings(&self) -> PackedStringArray {
        self.pipework.borrow().warnings.iter().map(|warning| GString::from(&warning.to_string())).collect()
    }

    /// Planning is the first half.
    pub fn progress(&self) -> f32 {
        match &*self.job.borrow() {
            None if schedule::ask(|scheduler| scheduler.is_due(schedule::key(self.id))) => 0.0,
            None => 1.0,
            Some(Job::Planning(_, fraction)) => 0.5 * f32::from_bits(fraction.load(Ordering::Relaxed)),
            Some(Job::Placing) => {
                0.5 + 0.5 * self.assembly.borrow().pipes.len() as f32 / (self.pipework.borrow().runs.len() + 1) as f32
            }
        }
    }

    /// A copy of the fill's pipes under a new node, outside the tree.
    pub fn copy(&self) -> Gd<Node3D> {
        if self.progress() < 1.0 {
            self.generate();
        }
        let (root, mut assembly, settings) = (Node3D::new_alloc(), Assembly::default(), self.planned_settings());
        for run in &self.pipework.borrow().clone().runs {
            let (mut pipe, parent) = assembly.add(run, &settings);
            // Unlike a fill's own pipes, these are saved, and so can be in a lightmap.
            pipe.set("gi_mode", &GiMode::STATIC.to_variant());
            parent.unwrap_or_else(|| root.clone()).add_child(&pipe);
        }
        root
    }

    pub fn release(&self) {
        schedule::unregister(self.id);
        drop((self.job.take(), self.holder.take(), self.assembly.take()));
    }
}

impl Task for Filling {
    fn perform(&self, action: Action) -> Option<Event> {
        match action {
            Action::Poll { .. } => return Some(Event::UNMOVED),
            Action::Build(order) => {
                return Some(Event::Built(self.build(order.work).unwrap_or(Outcome::Unchanged), schedule::clock()));
            }
            Action::Signal => {
                self.node()?.update_configuration_warnings();
                self.node()?.emit_signal("generated", &[]);
            }
            _ => {}
        }
        None
    }
}

fn plan(enabled: bool, rules: &FillRules, solids: Result<Solids>, goes_on: impl Fn(f32) -> bool) -> Pipework {
    let mut nothing = Pipework::default();
    match solids {
        _ if !enabled => {}
        Ok(solids) => return rules.fill(solids, goes_on),
        Err(problem) => nothing.warnings.add(problem.within("There are no pipes")),
    }
    nothing
}
