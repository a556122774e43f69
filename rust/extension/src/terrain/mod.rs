//! What a terrain node does: it keeps its target in step with the splines that shape the ground.
//!
//! As with a spline, the user's code may call back or free it during an upload, so no borrow is held over one.

mod drawing;
mod storage;
mod works;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use drawing::Drawing;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Input, Material};
use godot::prelude::*;
use splineworks_geometry::{Base, Grid, Problem, Result, Stamper, Work};
pub use works::Class;
use works::{Shapers, State};

use crate::fields::{self, Adapter};
use crate::workers::POOL;
use crate::world::keepers::{Keeper, lies_under, locked, seal_of, set_seal};

/// How long the editor waits after an edit. Rebuilding a terrain's collision is too slow for every frame.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Settings {
    pub auto_update: bool,
    pub material: Option<Gd<Material>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// What has changed is followed, if `auto_update` is on.
    Follow,
    Apply,
    Restore,
}

pub struct Terrain {
    pub keeper: Arc<Keeper>,
    class: &'static Class,
    pub settings: RefCell<Settings>,
    /// A saved base that could not be read. It is saved again as it is.
    unread: RefCell<Option<(PackedByteArray, Problem)>>,
    /// The terrain that the base was last found under.
    adapter: RefCell<Option<Box<dyn Adapter>>>,
    /// The target that has that terrain.
    kept: Cell<Option<InstanceId>>,
    /// What was last seen of the target.
    seen: Cell<Option<(InstanceId, Grid)>>,
    stamper: RefCell<Stamper>,
    drawing: Drawing,
    /// Someone else may have changed the ground since the last stamp.
    is_sculpted: Cell<bool>,
    /// The same, since the splines that lie on it and its own mesh were last told.
    is_news: Cell<bool>,
    is_busy: Cell<bool>,
    last_edit: Cell<Option<Instant>>,
    has_paused: Cell<bool>,
    /// The splines as they were when the base was given back. It stays until they change.
    restored_with: RefCell<Option<Vec<State>>>,
    refusal: RefCell<Option<Problem>>,
    announced_warnings: RefCell<PackedStringArray>,
    /// The engine's share of the last stamp.
    pub upload_time: Cell<Duration>,
}

impl Terrain {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 4] = [
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::INTERNAL_PROCESS,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(id: InstanceId, class: &'static Class, settings: Settings) -> Rc<Self> {
        let (unread, adapter, seen, stamper, drawing, is_busy, last_edit, restored_with) = Default::default();
        let (kept, has_paused, refusal, announced_warnings, upload_time) = Default::default();
        Rc::new(Self {
            keeper: Keeper::register(id),
            class,
            settings: RefCell::new(settings),
            unread,
            adapter,
            kept,
            seen,
            stamper,
            drawing,
            is_sculpted: Cell::new(true),
            is_news: Cell::new(true),
            is_busy,
            last_edit,
            has_paused,
            restored_with,
            refusal,
            announced_warnings,
            upload_time,
        })
    }

    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.keeper.id).ok()
    }

    pub fn notify(&self, what: Node3DNotification) {
        let Some(mut node) = self.node() else { return };
        match what {
            Node3DNotification::POST_ENTER_TREE => {
                node.set_process_internal(true);
                self.keeper.wake();
            }
            Node3DNotification::EXIT_TREE => drop(node.call_deferred("_check_left", &[])),
            Node3DNotification::INTERNAL_PROCESS => self.poll(),
            Node3DNotification::PREDELETE => {
                self.keeper.unregister();
                // A resource may outlive the scene, and be the ground of the next.
                let data = self.adapter.borrow().as_ref().map(|adapter| adapter.data().0);
                if self.is_target_live() || data.is_some_and(|data| Gd::<Resource>::try_from_instance_id(data).is_ok())
                {
                    self.let_go();
                }
                self.drawing.release();
            }
            _ => {}
        }
    }

    fn is_target_live(&self) -> bool {
        self.keeper.target().is_some_and(|target| target.is_inside_tree())
    }

    /// If it has left without its target, the base would go with it.
    pub fn check_left(&self) {
        if self.node().is_some_and(|node| !node.is_inside_tree()) && self.is_target_live() {
            self.let_go();
        }
    }

    pub fn hear_of_sculpting(&self) {
        if !self.is_busy.get() {
            self.is_sculpted.set(true);
            self.is_news.set(true);
            self.keeper.wake();
        }
    }

    /// No signal says that the target has moved, or has other data.
    fn poll(&self) {
        let now = self.open().ok().map(|adapter| (adapter.data().0, adapter.grid()));
        if self.seen.replace(now) != now {
            self.hear_of_sculpting();
        }
        if self.last_edit.get().is_some_and(|last| last.elapsed() > PAUSE) && !Input::singleton().is_anything_pressed()
        {
            // A handler could not free the node during its own notification.
            self.has_paused.set(true);
            self.keeper.wake();
        }
    }

    pub fn woke(&self) {
        if self.keeper.is_due.swap(false, Ordering::Relaxed) && self.node().is_some_and(|node| node.is_inside_tree()) {
            match Engine::singleton().is_editor_hint() && !self.has_paused.take() && self.adapter.borrow().is_some() {
                true => self.last_edit.set(Some(Instant::now())),
                false => self.pursue(Goal::Follow),
            }
        }
    }

    pub fn apply(&self) {
        self.pursue(Goal::Apply);
    }

    pub fn restore(&self) {
        self.pursue(Goal::Restore);
    }

    fn open(&self) -> Result<Box<dyn Adapter>> {
        let opened = self.keeper.target().ok_or_else(|| Problem::new("is not set")).and_then(|target| {
            let others = "is no Terrain3D, HTerrain or CollisionShape3D";
            fields::open(&target).unwrap_or_else(|| Err(Problem::new(others)))
        });
        opened.map_err(|problem| Problem::new(format!("The target {problem}.")))
    }

    fn pursue(&self, goal: Goal) {
        if self.is_busy.replace(true) {
            return self.keeper.wake();
        }
        self.last_edit.take();
        let is_applied = self.update(goal).unwrap_or(false);
        self.is_busy.set(false);
        let Some(mut node) = self.node() else { return };
        let warnings = self.warnings();
        if self.announced_warnings.replace(warnings.clone()) != warnings {
            node.update_configuration_warnings();
            // In a game nothing else would say why the ground stays as it is.
            let refusal = self.refusal.borrow().clone().filter(|_| !Engine::singleton().is_editor_hint());
            refusal.iter().for_each(|refusal| godot_warn!("{}: {refusal}", node.get_name()));
        }
        if is_applied {
            node.emit_signal("applied", &[]);
        }
    }

    /// True if `applied` is to be emitted. None if there is no terrain.
    fn update(&self, goal: Goal) -> Option<bool> {
        self.refusal.take();
        let Some(fresh) = self.attach() else {
            self.drawing.show(&self.node()?, None);
            return None;
        };
        let shapers = Shapers::find(&self.node()?, self.class);
        let looks_everywhere = self.is_sculpted.get() || goal != Goal::Follow && !fresh.announces_every_edit();
        let is_held = || self.restored_with.borrow().as_ref().is_some_and(|held| *held == shapers.states());
        let stamps = goal != Goal::Follow || self.settings.borrow().auto_update && !is_held();
        drop(fresh);
        if stamps && looks_everywhere {
            shapers.probe();
        }
        let works = if goal == Goal::Restore { Some(Vec::new()) } else { stamps.then(|| shapers.works()).flatten() };
        let stamped = works.map(|works| self.stamp(&works, looks_everywhere));
        let stamped = stamped.and_then(|stamped| stamped.map_err(|refusal| self.refusal.replace(Some(refusal))).ok());
        if stamped.is_some() {
            self.restored_with.replace((goal == Goal::Restore).then(|| shapers.states()));
        }
        let (node, changed, is_news) = (self.node()?, stamped.flatten(), self.is_news.take());
        if changed.is_some() || is_news {
            works::tell_resting(&node, self.class, changed.filter(|_| !is_news));
            let material = self.settings.borrow().material.clone();
            self.drawing.show(&node, self.open().ok().filter(|_| self.can_draw()).zip(material));
        }
        Some(stamped.is_some() && (goal == Goal::Apply || goal == Goal::Follow && changed.is_some()))
    }

    fn can_draw(&self) -> bool {
        self.keeper.target().is_some_and(|target| target.is_class("CollisionShape3D"))
    }

    /// Opens the target. If it has other ground than before, the old is given back.
    fn attach(&self) -> Option<Box<dyn Adapter>> {
        let (fresh, old) = (self.open().ok(), self.adapter.borrow().as_ref().map(|old| old.data().0));
        self.seen.set(fresh.as_ref().map(|fresh| (fresh.data().0, fresh.grid())));
        let target = *locked(&self.keeper.target);
        match &fresh {
            Some(fresh) if old != Some(fresh.data().0) => {
                // A copy of stamped ground has the same base under it.
                let base = locked(&self.keeper.base);
                let copy = (old.is_some() && seal_of(&**fresh) == Some(base.seal)).then(|| base.clone());
                drop(base);
                self.let_go();
                copy.into_iter().for_each(|copy| *locked(&self.keeper.base) = copy);
                self.listen(&**fresh, true);
                self.adapter.replace(self.open().ok());
            }
            None if target != self.kept.get() => self.let_go(),
            _ => {}
        }
        self.kept.set(target);
        fresh
    }

    fn listen(&self, terrain: &dyn Adapter, listens: bool) -> Option<()> {
        let (mut data, signal) = (Gd::<Object>::try_from_instance_id(terrain.data().0).ok()?, terrain.data().1);
        let listener = Callable::from_object_method(&self.node()?, "_ground_changed");
        match (data.is_connected(signal, &listener), listens) {
            (false, true) => _ = data.connect(signal, &listener),
            (true, false) => data.disconnect(signal, &listener),
            _ => {}
        }
        Some(())
    }

    /// Gives the base back to the terrain that it was last under, and forgets that terrain.
    fn let_go(&self) {
        let Some(mut old) = self.adapter.take() else { return };
        self.listen(&*old, false);
        self.is_sculpted.set(true);
        self.is_news.set(true);
        if Gd::<Object>::try_from_instance_id(old.data().0).is_ok() && !locked(&self.keeper.base).is_empty() {
            old.reread();
            _ = self.write(&mut *old, &[], true);
        }
    }

    fn stamp(&self, works: &[Work], looks_everywhere: bool) -> Result<Option<[glam::Vec2; 2]>> {
        self.check_is_saved()?;
        let (fresh, old) = (self.open()?, self.adapter.take());
        let is_current = |old: &dyn Adapter| (old.data(), old.grid()) == (fresh.data(), fresh.grid());
        let mut terrain = old.filter(|old| !looks_everywhere && is_current(&**old)).unwrap_or(fresh);
        let changed = self.write(&mut *terrain, works, looks_everywhere);
        self.is_sculpted.set(changed.is_err());
        self.adapter.replace(Some(terrain));
        if self.node().is_none() {
            self.let_go();
        }
        changed
    }

    fn write(
        &self,
        terrain: &mut dyn Adapter,
        works: &[Work],
        looks_everywhere: bool,
    ) -> Result<Option<[glam::Vec2; 2]>> {
        let mut base = locked(&self.keeper.base);
        let unread = self.unread.borrow().as_ref().map_or(Ok(()), |unread| Err(unread.1.clone()));
        let is_under = unread.and_then(|()| lies_under(&base, terrain)).map_err(|problem| {
            let advice = "Undo the change, or call forget_base() to take the ground as it is now.";
            Problem::new(format!("{problem}, so nothing is written. {advice}"))
        })?;
        if !is_under {
            *base = Base::of_size(terrain.size());
        }
        let changed =
            self.stamper.borrow_mut().update(terrain, &mut base, works, looks_everywhere || !is_under, &POOL)?;
        set_seal(terrain, (!base.is_empty()).then_some(base.seal));
        drop(base);
        let start = Instant::now();
        terrain.upload();
        self.upload_time.set(start.elapsed());
        Ok(changed)
    }

    pub fn warnings(&self) -> PackedStringArray {
        let opened = self.open().err().filter(|_| self.keeper.target().is_none_or(|target| target.is_node_ready()));
        let is_unused = self.settings.borrow().material.is_some() && self.keeper.target().is_some() && !self.can_draw();
        let unused = is_unused.then(|| Problem::new("material does nothing, since the target draws itself."));
        let problems = [opened, self.refusal.borrow().clone(), unused, self.drawing.problem()];
        problems.iter().flatten().map(|problem| GString::from(&problem.to_string())).collect()
    }
}
