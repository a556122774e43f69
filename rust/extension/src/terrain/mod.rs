//! What a terrain node does: it keeps its target in step with the splines that shape the ground.
//!
//! As with a spline, the user's code may call back or free it during an upload, so no borrow is held over one.

mod attachment;
mod brushes;
mod drawing;
mod migration;
mod permanent;
mod works;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use attachment::Attachment;
use brushes::AnnouncedChunks;
use drawing::Drawing;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Input, InputEvent, Material};
use godot::prelude::*;
use migration::{LaterChanges, Migration};
pub use permanent::resume_permanent_stamps;
use permanent::{SplinePermanentStamps, stamp_for_good};
use splineworks_path::{Problem, Result};
use splineworks_scheduler::Clock;
use splineworks_terrain::{Grid, Stamper};
pub use works::Class;
use works::{Shapers, State};

use crate::adapters::{self, EngineTerrain};
use crate::schedule;
use crate::stamps::{self, Changes, SharedGround};
use crate::world::keepers::Keeper;

/// How long the editor waits after an edit. Rebuilding a terrain's collision is too slow for every frame.
const PAUSE: Duration = Duration::from_millis(200);
/// HTerrain finishes a stroke on the GPU, in the frames after it ends. However slow those are, the editor waits for them.
const PAUSE_FRAMES: u64 = 3;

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

#[derive(Default, PartialEq)]
enum Shaping {
    #[default]
    NotYet,
    Shaped,
    /// The user's own ground stays until the splines differ from these.
    Restored(Vec<State>),
}

pub struct Terrain {
    pub keeper: Arc<Keeper>,
    class: &'static Class,
    settings: RefCell<Settings>,
    pub migration: Migration,
    attachment: Attachment,
    shaping: RefCell<Shaping>,
    drawing: Drawing,
    /// The target's key and place at the last update. None if it was no terrain.
    seen: Cell<Option<(InstanceId, Grid)>>,
    /// The settings have changed since the ground was drawn.
    needs_redraw: Cell<bool>,
    is_updating: Cell<bool>,
    /// When an update was last put off: in the editor until edits pause, and in a game until the next frame.
    put_off_at: Cell<Option<Clock>>,
    announced_chunks: AnnouncedChunks,
    refusal: RefCell<Option<Problem>>,
    announced_warnings: RefCell<PackedStringArray>,
}

impl Terrain {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 5] = [
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::INTERNAL_PROCESS,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(id: InstanceId, class: &'static Class, settings: Settings) -> Rc<Self> {
        Rc::new(Self {
            keeper: Keeper::register(id),
            class,
            settings: RefCell::new(settings),
            migration: Migration::default(),
            attachment: Attachment::new(id),
            shaping: RefCell::default(),
            drawing: Drawing::default(),
            seen: Cell::default(),
            needs_redraw: Cell::default(),
            is_updating: Cell::default(),
            put_off_at: Cell::default(),
            announced_chunks: AnnouncedChunks::default(),
            refusal: RefCell::default(),
            announced_warnings: RefCell::default(),
        })
    }

    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.keeper.id).ok()
    }

    fn open(&self) -> Result<Box<dyn EngineTerrain>> {
        let opened = self.keeper.target().ok_or_else(|| Problem::new("is not set")).and_then(|target| {
            let others = "is no Terrain3D, HTerrain or CollisionShape3D";
            adapters::open(&target).unwrap_or_else(|| Err(Problem::new(others)))
        });
        opened.map_err(|problem| Problem::new(format!("The target {problem}.")))
    }

    pub fn notify(&self, what: Node3DNotification) {
        let Some(mut node) = self.node() else { return };
        match what {
            Node3DNotification::POST_ENTER_TREE => {
                node.set_process_internal(true);
                if Engine::singleton().is_editor_hint() {
                    brushes::listen(&node);
                }
                // Scripts that read the ground in `_ready` must find the user's own. A refusal is reported by the update.
                if let Ok(terrain) = self.open() {
                    _ = self.migrate(&*terrain, Goal::Follow);
                }
                self.keeper.wake();
            }
            Node3DNotification::EXIT_TREE => drop(node.call_deferred("_check_left", &[])),
            Node3DNotification::INTERNAL_PROCESS => self.poll(&mut node),
            Node3DNotification::EDITOR_PRE_SAVE => {
                if let Ok(terrain) = self.open() {
                    self.migration.save_ground(&*terrain);
                }
            }
            Node3DNotification::PREDELETE => {
                self.keeper.unregister();
                self.attachment.detach();
                self.drawing.release();
            }
            _ => {}
        }
    }

    /// A level that leaves the tree whole keeps a shaped copy. Stamps in a terrain's own images must go, since another
    /// scene may show those images.
    pub fn check_left(&self) {
        let has_left = self.node().is_some_and(|node| !node.is_inside_tree());
        let is_target_live = self.keeper.target().is_some_and(|target| target.is_inside_tree());
        if has_left && (is_target_live || self.attachment.stamps_in_place()) {
            self.attachment.detach();
        }
    }

    pub fn settings_changed(&self, settings: Settings) {
        self.settings.replace(settings);
        self.needs_redraw.set(true);
        self.keeper.wake();
    }

    pub fn hear_of_edit(&self) {
        if self.attachment.hear_of_edit() {
            self.keeper.wake();
        }
    }

    /// No signal says that the target has moved, or has another shape or other images.
    fn poll(&self, node: &mut Gd<Node3D>) {
        self.announced_chunks.take();
        let terrain = self.open().ok();
        let has_moved = terrain.as_ref().map(|terrain| (terrain.key(), terrain.grid())) != self.seen.get();
        let is_behind = has_moved || terrain.as_deref().is_some_and(|terrain| self.attachment.is_behind(terrain));
        let now = schedule::clock();
        match self.put_off_at.get() {
            None if is_behind => self.keeper.wake(),
            Some(_) if Engine::singleton().is_editor_hint() && Input::singleton().is_anything_pressed() => {
                self.put_off_at.set(Some(now));
            }
            Some(then) if !Engine::singleton().is_editor_hint() || has_paused(then, now) => {
                // A handler could not free the node during its own notification.
                node.call_deferred("_follow_now", &[]);
            }
            _ => {}
        }
        if Engine::singleton().is_editor_hint() && terrain.as_deref().is_some_and(brushes::is_under_dialog) {
            self.lift();
        }
    }

    pub fn woke(&self) {
        self.keeper.is_due.store(false, Ordering::Relaxed);
        if Engine::singleton().is_editor_hint() && self.attachment.ground().is_some() || self.put_off_at.get().is_some()
        {
            self.put_off_at.set(Some(schedule::clock()));
        } else {
            self.follow_now();
        }
    }

    pub fn follow_now(&self) {
        if self.node().is_some_and(|node| node.is_inside_tree()) {
            self.pursue(Goal::Follow);
        }
    }

    pub fn apply(&self) {
        self.pursue(Goal::Apply);
    }

    pub fn restore(&self) {
        self.pursue(Goal::Restore);
    }

    pub fn is_shaped(&self) -> bool {
        *self.shaping.borrow() == Shaping::Shaped
    }

    /// For a scene that was saved shaped, with `auto_update` off.
    pub fn set_shaped(&self, is_shaped: bool) {
        self.shaping.replace(if is_shaped { Shaping::Shaped } else { Shaping::NotYet });
    }

    fn pursue(&self, goal: Goal) {
        if self.is_updating.replace(true) {
            return self.put_off_at.set(Some(schedule::clock()));
        }
        self.put_off_at.take();
        let outcome = self.update(goal);
        self.refusal.replace(outcome.as_ref().err().cloned());
        self.announce_warnings();
        self.is_updating.set(false);
        if let (Ok(true), Some(mut node)) = (outcome, self.node()) {
            node.emit_signal("applied", &[]);
            // A handler that edits the ground would otherwise set itself off again, and the frame might never end.
            if self.keeper.is_due.load(Ordering::Relaxed) && goal == Goal::Follow {
                self.put_off_at.set(Some(schedule::clock()));
            }
        }
    }

    /// True if `applied` is to be emitted.
    fn update(&self, goal: Goal) -> Result<bool> {
        let Some(node) = self.node() else { return Ok(false) };
        let terrain = self.open().ok();
        let place = terrain.as_ref().map(|terrain| (terrain.key(), terrain.grid()));
        let has_moved = self.seen.replace(place) != place;
        let migrated = terrain.map_or(Ok(()), |terrain| self.migrate(&*terrain, goal));
        // A migration has given it other heights.
        let (Ok(()), Ok(terrain)) = (&migrated, self.open()) else {
            self.attachment.detach();
            self.draw();
            return migrated.map(|()| false);
        };

        let grid = terrain.grid();
        let ground = self.attachment.attach(terrain, goal != Goal::Follow);
        let shaped = self.shape(&node, &ground, &grid, goal, has_moved);
        if self.node().is_none() {
            return Ok(false);
        }
        let Changes { tiles, is_own_unknown, .. } = ground.change(|ground| ground.take_changes(self.keeper.id));
        if has_moved || is_own_unknown {
            works::tell_resting(&node, self.class, None);
        } else if let Some(bounds) = grid.world_bounds(&tiles) {
            works::tell_resting(&node, self.class, Some(bounds));
        }
        if self.needs_redraw.take() || has_moved || is_own_unknown || !tiles.is_empty() {
            self.draw();
        }
        Ok(shaped? && (goal == Goal::Apply || goal == Goal::Follow && !tiles.is_empty()))
    }

    fn migrate(&self, terrain: &dyn EngineTerrain, goal: Goal) -> Result<()> {
        // With `auto_update` on, 0.2.0 stamped again after any sculpting, so a scene and its ground were saved alike.
        let are_expected = goal == Goal::Restore || !self.settings.borrow().auto_update;
        let later_changes = if are_expected { LaterChanges::AreSculpting } else { LaterChanges::AreRefused };
        if self.migration.run(terrain, later_changes)? {
            self.set_shaped(true);
        }
        Ok(())
    }

    /// Gives the ground the splines as they are now, if the goal calls for that, and stamps. True if it took them.
    fn shape(
        &self,
        node: &Gd<Node3D>,
        ground: &SharedGround,
        grid: &Grid,
        goal: Goal,
        has_moved: bool,
    ) -> Result<bool> {
        let (id, shapers) = (self.keeper.id, Shapers::find(node, self.class));
        let auto_update = self.settings.borrow().auto_update;
        let takes_splines = match (goal, &*self.shaping.borrow()) {
            (Goal::Apply, _) => true,
            (Goal::Restore, _) => false,
            (Goal::Follow, Shaping::NotYet) => auto_update,
            (Goal::Follow, Shaping::Shaped) => auto_update || !ground.read(|ground| ground.has_works_of(id)),
            (Goal::Follow, Shaping::Restored(states)) => auto_update && *states != shapers.states(),
        };
        if takes_splines && (has_moved || ground.read(|it| it.changes(id).is_some_and(|changes| changes.has_new_own))) {
            shapers.probe();
        }
        let works = match goal {
            Goal::Restore => Some(Vec::new()),
            _ if takes_splines => shapers.works(grid),
            _ => None,
        };
        let has_works = works.is_some();
        let laid = ground.change(|ground| {
            let laid = works.map_or(Ok(()), |works| ground.set_works(id, *grid, works));
            ground.set_lifted(false);
            ground.stamp();
            laid
        });
        if has_works && laid.is_ok() {
            self.shaping.replace(if takes_splines { Shaping::Shaped } else { Shaping::Restored(shapers.states()) });
        }
        laid.map(|()| has_works)
    }

    fn draw(&self) {
        let material = self.settings.borrow().material.clone().filter(|_| self.can_draw());
        let subject = material.and_then(|material| Some((self.shaped()?, material)));
        if let Some(node) = self.node() {
            self.drawing.show(&node, subject);
        }
    }

    fn can_draw(&self) -> bool {
        self.keeper.target().is_some_and(|target| target.is_class("CollisionShape3D"))
    }

    /// The target with its stamps.
    pub fn shaped(&self) -> Option<Box<dyn EngineTerrain>> {
        self.open().ok().map(stamps::shaped)
    }

    pub fn upload_time(&self) -> Duration {
        self.attachment.ground().map(|ground| ground.upload_time()).unwrap_or_default()
    }

    pub fn take_editor_input(&self, event: &Gd<InputEvent>) {
        if brushes::is_click(event) && self.open().is_ok_and(|terrain| brushes::is_under_brush(&*terrain)) {
            self.lift();
        }
    }

    /// The stamps stay off until edits pause.
    fn lift(&self) {
        if let Some(ground) = self.attachment.ground() {
            ground.change(|ground| ground.set_lifted(true));
            self.put_off_at.set(Some(schedule::clock()));
        }
    }

    pub fn hear_of_region(&self, pixels: Rect2i, channel: u32, index: u32) {
        if self.attachment.ground().is_some_and(|ground| !ground.is_uploading())
            && let Some(chunk) = adapters::undo_chunk(pixels, channel, index)
        {
            self.announced_chunks.add(chunk);
        }
    }

    pub fn history_moved(&self) {
        if let Some(ground) = self.attachment.ground() {
            let chunks = self.announced_chunks.take();
            ground.change(|ground| chunks.into_iter().for_each(|(map, within)| ground.forget(map, within)));
        }
    }

    /// The stamps as they are now become the user's own ground.
    pub fn forget_base(&self) {
        let Ok(mut terrain) = self.open() else { return };
        if self.migrate(&*terrain, Goal::Follow).is_err() {
            self.migration.dismiss(&mut *terrain);
            self.refusal.take();
            self.keeper.wake();
        } else if let (Some(beds), Ok(terrain)) = (self.shown_beds(), self.open()) {
            stamp_for_good(terrain, &beds);
        }
    }

    /// Whether it refuses the ground of a scene of 0.2.0.
    pub fn has_lost_base(&self) -> bool {
        self.open().is_ok_and(|terrain| self.migrate(&*terrain, Goal::Follow).is_err())
    }

    pub fn undo_dismissal(&self) {
        self.attachment.detach();
        if let Ok(mut terrain) = self.open() {
            self.migration.undo_dismissal(&mut *terrain);
        }
        self.keeper.wake();
    }

    /// None if there are none.
    fn shown_beds(&self) -> Option<Stamper> {
        self.attachment.ground()?.read(|ground| ground.beds_of(self.keeper.id)).filter(|beds| !beds.is_empty())
    }

    /// For the editor: as `SplinePermanentStamps::add`, for the stamps of some splines, or with None all that show.
    pub fn permanent_stamp(&self, splines: Option<&[InstanceId]>) -> Option<Callable> {
        self.follow_now();
        let beds = match splines {
            None => self.shown_beds()?,
            Some(splines) => {
                let (grid, mut beds) = (self.open().ok()?.grid(), Stamper::default());
                beds.lay(grid, &Shapers::find(&self.node()?, self.class).among(splines).works(&grid)?).ok()?;
                beds
            }
        };
        let target = self.keeper.target()?;
        (self.is_shaped() && !beds.is_empty()).then(|| SplinePermanentStamps::add(&target, beds))
    }

    pub fn warnings(&self) -> PackedStringArray {
        let opened = self.open().err().filter(|_| self.keeper.target().is_none_or(|target| target.is_node_ready()));
        let is_unused = self.settings.borrow().material.is_some() && self.keeper.target().is_some() && !self.can_draw();
        let unused = is_unused.then(|| Problem::new("material does nothing, since the target draws itself."));
        let problems = [opened, self.refusal.borrow().clone(), unused, self.drawing.problem()];
        problems.iter().flatten().map(|problem| GString::from(&problem.to_string())).collect()
    }

    fn announce_warnings(&self) {
        let (Some(mut node), warnings) = (self.node(), self.warnings()) else { return };
        if self.announced_warnings.replace(warnings.clone()) != warnings {
            node.update_configuration_warnings();
            // In a game nothing else would say why the ground stays as it is.
            if let (Some(refusal), false) = (self.refusal.borrow().clone(), Engine::singleton().is_editor_hint()) {
                godot_warn!("{}: {refusal}", node.get_name());
            }
        }
    }
}

fn has_paused(since: Clock, now: Clock) -> bool {
    now.time > since.time + PAUSE && now.frame >= since.frame + PAUSE_FRAMES
}
