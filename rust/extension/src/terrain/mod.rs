//! What a terrain node does: it keeps its target in step with the splines that shape the ground.

mod attachment;
mod brushes;
mod drawing;
mod migration;
mod permanent;
mod works;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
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
use splineworks_scheduler::{Action, Event, Outcome, Role, Switches, Work};
use splineworks_terrain::{Grid, Stamper};
use works::{ShaperState, Shapers};

use crate::adapters::{self, EngineTerrain};
use crate::announced::AnnouncedWarnings;
use crate::properties::NodeRef;
use crate::schedule::{self, Task};
use crate::stamps::{self, Changes, SharedGround};

/// The node's properties.
#[derive(Clone)]
pub struct Settings {
    pub target: NodeRef<Node>,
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
    Restored(Vec<ShaperState>),
}

pub struct Terrain {
    id: InstanceId,
    settings: RefCell<Settings>,
    pub migration: Migration,
    attachment: Attachment,
    shaping: RefCell<Shaping>,
    drawing: Drawing,
    /// The target's key and place at the last update. None if it was no terrain.
    seen: Cell<Option<(InstanceId, Grid)>>,
    /// The settings have changed since the ground was drawn.
    needs_redraw: Cell<bool>,
    announced_chunks: AnnouncedChunks,
    refusal: RefCell<Option<Problem>>,
    announced_warnings: AnnouncedWarnings,
}

impl Terrain {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 5] = [
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(id: InstanceId, settings: Settings) -> Rc<Self> {
        let terrain = Self {
            id,
            settings: RefCell::new(settings),
            migration: Migration::default(),
            attachment: Attachment::new(id),
            shaping: RefCell::default(),
            drawing: Drawing::default(),
            seen: Cell::default(),
            needs_redraw: Cell::default(),
            announced_chunks: AnnouncedChunks::default(),
            refusal: RefCell::default(),
            announced_warnings: AnnouncedWarnings::default(),
        };
        let terrain = schedule::register(id, Role::Terrain, terrain);
        terrain.tell_switches();
        terrain
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event);
    }

    /// Even with `auto_update` off it follows the user's own ground. Rebuilding a terrain's collision is too slow for every
    /// frame of a drag, but a scene that opens in the editor is shaped at once.
    fn tell_switches(&self) {
        let waits_for_pause = Engine::singleton().is_editor_hint() && self.attachment.ground().is_some();
        self.send(Event::Switched(Switches { auto_update: true, waits_for_pause, ..Switches::default() }));
    }

    fn target(&self) -> Option<Gd<Node>> {
        self.settings.borrow().target.get()
    }

    fn node(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.id).ok()
    }

    fn open(&self) -> Result<Box<dyn EngineTerrain>> {
        let opened = self.target().ok_or_else(|| Problem::new("is not set")).and_then(|target| {
            let others = "is no Terrain3D, HTerrain or CollisionShape3D";
            adapters::open(&target).unwrap_or_else(|| Err(Problem::new(others)))
        });
        opened.map_err(|problem| Problem::new(format!("The target {problem}.")))
    }

    pub fn notify(&self, what: Node3DNotification) {
        let Some(mut node) = self.node() else { return };
        match what {
            Node3DNotification::ENTER_TREE => self.send(Event::Entering),
            Node3DNotification::POST_ENTER_TREE => {
                if Engine::singleton().is_editor_hint() {
                    brushes::listen(&node);
                }
                // Scripts that read the ground in `_ready` must find the user's own. A refusal is reported by the update.
                if let Ok(terrain) = self.open() {
                    _ = self.migrate(&*terrain, Goal::Follow);
                }
                self.tell_switches();
                self.send(Event::Entered);
            }
            Node3DNotification::EXIT_TREE => {
                self.send(Event::Left);
                node.call_deferred("_check_left", &[]);
            }
            Node3DNotification::EDITOR_PRE_SAVE => {
                if let Ok(terrain) = self.open() {
                    self.migration.save_ground(&*terrain);
                }
            }
            Node3DNotification::PREDELETE => {
                schedule::unregister(self.id);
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
        let is_target_live = self.target().is_some_and(|target| target.is_inside_tree());
        if has_left && (is_target_live || self.attachment.stamps_in_place()) {
            self.attachment.detach();
        }
    }

    pub fn set_settings(&self, settings: Settings) {
        self.settings.replace(settings);
        self.needs_redraw.set(true);
        self.send(Event::Edited);
    }

    pub fn hear_of_edit(&self) {
        if self.attachment.hear_of_edit() {
            self.send(Event::Edited);
        }
    }

    /// No signal says that the target has moved, or has another shape or other images.
    fn poll(&self) -> Event {
        self.announced_chunks.take();
        let terrain = self.open().ok();
        if Engine::singleton().is_editor_hint() {
            if Input::singleton().is_anything_pressed() {
                self.send(Event::Dragging);
            }
            if terrain.as_deref().is_some_and(brushes::is_under_dialog) {
                self.lift();
            }
        }
        let has_moved = terrain.as_ref().map(|terrain| (terrain.key(), terrain.grid())) != self.seen.get();
        let is_behind = terrain.as_deref().is_some_and(|terrain| self.attachment.is_behind(terrain));
        Event::Polled { hosts: Vec::new(), has_moved: has_moved || is_behind }
    }

    pub fn apply(&self) {
        self.send(Event::Rebuild);
    }

    pub fn restore(&self) {
        self.send(Event::Clear);
    }

    pub fn is_shaped(&self) -> bool {
        *self.shaping.borrow() == Shaping::Shaped
    }

    /// For a scene that was saved shaped, with `auto_update` off.
    pub fn set_shaped(&self, is_shaped: bool) {
        self.shaping.replace(if is_shaped { Shaping::Shaped } else { Shaping::NotYet });
    }

    fn build(&self, work: Work) -> Outcome {
        let outcome = self.update(match work {
            Work::Everything => Goal::Apply,
            Work::Clear => Goal::Restore,
            _ => Goal::Follow,
        });
        self.refusal.replace(outcome.as_ref().err().cloned());
        self.announce_warnings();
        self.tell_switches();
        if outcome == Ok(true) { Outcome::Shown { is_provisional: false } } else { Outcome::Unchanged }
    }

    /// True if `applied` is to be emitted.
    fn update(&self, goal: Goal) -> Result<bool> {
        let Some(node) = self.node() else { return Ok(false) };
        let terrain = self.open().ok();
        let place = terrain.as_ref().map(|terrain| (terrain.key(), terrain.grid()));
        let has_moved = self.seen.replace(place) != place;
        if has_moved {
            self.send(Event::Moved);
        }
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
        let Changes { tiles, is_own_unknown, .. } = ground.change(|ground| ground.take_changes(self.id));
        if has_moved || is_own_unknown {
            works::tell_resting(&node, None);
        } else if let Some(bounds) = grid.world_bounds(&tiles) {
            works::tell_resting(&node, Some(bounds));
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
        let (id, shapers) = (self.id, Shapers::find(node, self.target()));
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
            _ if takes_splines => shapers.works(&*self.open()?),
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
        self.target().is_some_and(|target| target.is_class("CollisionShape3D"))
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
            self.send(Event::Edited);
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
            self.send(Event::Edited);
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
        self.send(Event::Edited);
    }

    /// None if there are none.
    fn shown_beds(&self) -> Option<Stamper> {
        self.attachment.ground()?.read(|ground| ground.beds_of(self.id)).filter(|beds| !beds.is_empty())
    }

    /// For the editor: as `SplinePermanentStamps::add`, for the stamps of some splines, or with None all that show.
    pub fn permanent_stamp(&self, splines: Option<&[InstanceId]>) -> Option<Callable> {
        self.send(Event::UpdateNow);
        let beds = match splines {
            None => self.shown_beds()?,
            Some(splines) => {
                let terrain = self.open().ok()?;
                let works = Shapers::find(&self.node()?, self.target()).among(splines).works(&*terrain)?;
                let mut beds = Stamper::default();
                beds.lay(terrain.grid(), &works).ok()?;
                beds
            }
        };
        let target = self.target()?;
        (self.is_shaped() && !beds.is_empty()).then(|| SplinePermanentStamps::add(&target, beds))
    }

    pub fn warnings(&self) -> PackedStringArray {
        let opened = self.open().err().filter(|_| self.target().is_none_or(|target| target.is_node_ready()));
        let is_unused = self.settings.borrow().material.is_some() && self.target().is_some() && !self.can_draw();
        let unused = is_unused.then(|| Problem::new("material does nothing, since the target draws itself."));
        let problems = [opened, self.refusal.borrow().clone(), unused, self.drawing.problem()];
        problems.iter().flatten().map(|problem| GString::from(&problem.to_string())).collect()
    }

    fn announce_warnings(&self) {
        let is_new = self.announced_warnings.update(self.id, self.warnings());
        // In a game nothing else would say why the ground stays as it is.
        if is_new
            && !Engine::singleton().is_editor_hint()
            && let Some((node, refusal)) = self.node().zip(self.refusal.borrow().clone())
        {
            godot_warn!("{}: {refusal}", node.get_name());
        }
    }
}

impl Task for Terrain {
    fn perform(&self, action: Action) -> Option<Event> {
        match action {
            Action::Poll { .. } => return Some(self.poll()),
            Action::Build(order) => return Some(Event::Built(self.build(order.work), schedule::clock())),
            Action::Signal => _ = self.node()?.emit_signal("applied", &[]),
            _ => {}
        }
        None
    }
}
