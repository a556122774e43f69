//! Keeps a fill's pipes in step with its settings: planned in the background, and made over several frames.
//!
//! Adding a node can run the user's code, so no borrow is held meanwhile.

mod assembly;
mod survey;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use assembly::Assembly;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_pipes::{FillRules, Pipework, Solids};
pub use survey::{FindSpline, Settings};

use crate::internal::{self, InternalChild};
use crate::workers::Pending;
use crate::world::space_of;

/// How long pipes are made for in one frame.
const SLICE: Duration = Duration::from_millis(12);
/// Colliders that enter the tree with it, such as CSG's, take this many physics frames to be there.
const SETTLING_FRAMES: u32 = 2;

#[derive(Default)]
enum FillProgress {
    #[default]
    Done,
    /// The room is read after this many more frames.
    Due(u32),
    /// With the bits of the fraction that is done.
    Planning(Pending<Pipework>, Arc<AtomicU32>),
    Placing,
}

pub struct Filling {
    id: InstanceId,
    find: FindSpline,
    pub settings: RefCell<Settings>,
    stage: RefCell<FillProgress>,
    /// The settings with their outlets, and the fingerprint of the room, that the pipes are planned for.
    planned_for: RefCell<Option<(Settings, Result<u64>)>>,
    pipework: RefCell<Rc<Pipework>>,
    holder: RefCell<Option<InternalChild<Node3D>>>,
    assembly: RefCell<Assembly>,
    /// Counts the plans, so that one which is replaced while its pipes are made stops.
    plans: Cell<u64>,
}

impl Filling {
    pub fn new(id: InstanceId, find: FindSpline, settings: Settings) -> Rc<Self> {
        let (stage, planned_for, pipework, holder, assembly, plans) = Default::default();
        Rc::new(Self { id, find, settings: settings.into(), stage, planned_for, pipework, holder, assembly, plans })
    }

    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    /// Reads everything again soon. The pipes stay if nothing has changed.
    pub fn look_again(&self) {
        if matches!(
            self.stage.replace(FillProgress::Due(SETTLING_FRAMES)),
            FillProgress::Planning(..) | FillProgress::Placing
        ) {
            self.planned_for.take();
        }
        self.wake();
    }

    /// By name, since such a call is dropped if the node is freed first.
    fn wake(&self) {
        let Some((mut tree, node)) = self.node().and_then(|node| Some((node.get_tree_or_null()?, node))) else {
            return;
        };
        let callable = Callable::from_object_method(&node, "_go_on");
        if !tree.is_connected("physics_frame", &callable) {
            tree.connect_flags("physics_frame", &callable, ConnectFlags::ONE_SHOT);
        }
    }

    pub fn go_on(&self) {
        let Some(node) = self.node().filter(|node| node.is_inside_tree()) else { return };
        match self.stage.take() {
            FillProgress::Done => return,
            FillProgress::Due(0) => self.read(&node).into_iter().for_each(|(settings, solids)| {
                let fraction = Arc::new(AtomicU32::new(0));
                let watched = Arc::downgrade(&fraction);
                let goes_on = move |done: f32| {
                    watched.upgrade().map(|fraction| fraction.store(done.to_bits(), Ordering::Relaxed)).is_some()
                };
                let (enabled, rules) = (settings.enabled, settings.rules);
                self.stage.replace(FillProgress::Planning(
                    Pending::start(move || plan(enabled, &rules, solids, goes_on)),
                    fraction,
                ));
            }),
            FillProgress::Due(frames) => drop(self.stage.replace(FillProgress::Due(frames - 1))),
            FillProgress::Planning(pending, _) if pending.is_done() => self.adopt(pending.take(), SLICE),
            FillProgress::Placing => self.place(SLICE),
            planning => drop(self.stage.replace(planning)),
        }
        if !matches!(*self.stage.borrow(), FillProgress::Done) {
            self.wake();
        }
    }

    /// Now, unless physics is on its own thread and cannot be asked until its next frame.
    pub fn generate(&self) {
        let Some(node) = self.node() else { return };
        self.planned_for.take();
        if node.is_inside_tree() && space_of(&node).is_none() {
            return self.look_again();
        }
        if let Some((settings, solids)) = self.read(&node) {
            self.adopt(plan(settings.enabled, &settings.rules, solids, |_| true), Duration::MAX);
        }
    }

    /// None if the pipes are already planned for all this.
    fn read(&self, node: &Gd<Node3D>) -> Option<(Settings, Result<Solids>)> {
        let mut settings = self.settings.borrow().clone();
        settings.add_outlets(node);
        let solids = settings.solids(node, self.find);
        let state = Some((settings.clone(), solids.as_ref().map(Solids::fingerprint).map_err(Clone::clone)));
        (self.planned_for.replace(state.clone()) != state).then_some((settings, solids))
    }

    fn adopt(&self, pipework: Pipework, limit: Duration) {
        self.plans.set(self.plans.get() + 1);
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
        self.place(limit);
    }

    fn place(&self, limit: Duration) {
        let (started, plan, pipework) = (Instant::now(), self.plans.get(), self.pipework.borrow().clone());
        let (settings, first) = (self.planned_settings(), self.assembly.borrow().pipes.len());
        self.stage.replace(FillProgress::Placing);
        for run in &pipework.runs[first..] {
            let Some(holder) = self.holder.borrow().as_ref().and_then(InternalChild::get) else { break };
            let (pipe, parent) = self.assembly.borrow_mut().add(run, &settings);
            parent.unwrap_or(holder).add_child(&pipe);
            if self.plans.get() != plan || started.elapsed() > limit {
                return;
            }
        }
        self.stage.replace_with(|stage| {
            if matches!(stage, FillProgress::Placing) { FillProgress::Done } else { std::mem::take(stage) }
        });
        if let Some(mut node) = self.node() {
            node.update_configuration_warnings();
            node.emit_signal("generated", &[]);
        }
    }

    fn planned_settings(&self) -> Settings {
        self.planned_for.borrow().as_ref().map_or_else(|| self.settings.borrow().clone(), |planned| planned.0.clone())
    }

    pub fn pipes(&self) -> Vec<Gd<Node3D>> {
        self.assembly.borrow().pipes.iter().filter(|pipe| pipe.is_instance_valid()).cloned().collect()
    }

    pub fn warnings(&self) -> PackedStringArray {
        self.pipework.borrow().warnings.iter().map(|warning| GString::from(&warning.to_string())).collect()
    }

    /// Planning is the first half.
    pub fn progress(&self) -> f32 {
        match &*self.stage.borrow() {
            FillProgress::Done => 1.0,
            FillProgress::Due(_) => 0.0,
            FillProgress::Planning(_, fraction) => 0.5 * f32::from_bits(fraction.load(Ordering::Relaxed)),
            FillProgress::Placing => {
                0.5 + 0.5 * self.assembly.borrow().pipes.len() as f32 / (self.pipework.borrow().runs.len() + 1) as f32
            }
        }
    }

    /// The same pipes under a new node, outside the tree.
    pub fn copy(&self) -> Gd<Node3D> {
        if self.progress() < 1.0 {
            self.generate();
        }
        let (root, mut assembly, settings) = (Node3D::new_alloc(), Assembly::default(), self.planned_settings());
        for run in &self.pipework.borrow().clone().runs {
            let (pipe, parent) = assembly.add(run, &settings);
            parent.unwrap_or_else(|| root.clone()).add_child(&pipe);
        }
        root
    }

    pub fn release(&self) {
        drop((self.stage.take(), self.holder.take(), self.assembly.take()));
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
