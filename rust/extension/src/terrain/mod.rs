//! What a terrain node does: it keeps its target in step with the splines that shape the ground.

mod binding;
pub mod brushes;
mod drawing;
pub mod forgetting;
mod migration;
mod permanent;
mod works;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use binding::GroundBinding;
use drawing::Drawing;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material};
use godot::prelude::*;
pub use permanent::resume_permanent_stamps;
use splineworks_mesh::Finish;
use splineworks_path::{Problem, Result, Warnings};
use splineworks_scheduler::{Action, Event, Outcome, Role, Switches, Work};
use splineworks_terrain::{
    Changes, Grid, GroundLook, Map, Migration, ShapeState, ShaperKey, StampGoal, TileBox, Tiles, is_drawn_whole,
};
use works::{ShapingSplines, SplineState};

use crate::adapters::{self, EngineTerrain};
use crate::announced::AnnouncedWarnings;
use crate::convert::material_id;
use crate::properties::NodeRef;
use crate::schedule::{self, Task};
use crate::stamps::{self, SharedGround};

/// The node's properties.
#[derive(Clone)]
pub struct Settings {
    pub target: NodeRef<Node>,
    pub auto_update: bool,
    pub material: Option<Gd<Material>>,
    /// That of its lightmap, if it has one.
    pub texel_size: Option<f64>,
}

/// The task of a `SplineTerrain`.
pub struct TerrainTask {
    id: InstanceId,
    settings: RefCell<Settings>,
    pub migration: RefCell<Migration>,
    binding: GroundBinding,
    state: RefCell<ShapeState<Vec<SplineState>>>,
    drawing: Drawing,
    /// The target's key and grid at the last update. None if it was no terrain.
    last_target: Cell<Option<(InstanceId, Grid)>>,
    /// The settings have changed since the ground was drawn.
    needs_redraw: Cell<bool>,
    /// The chunks that HTerrain has announced in this frame. If the editor's history moves next, its undo wrote them.
    announced_chunks: RefCell<Vec<(Map, TileBox)>>,
    refusal: RefCell<Option<Problem>>,
    announced_warnings: AnnouncedWarnings,
}

impl TerrainTask {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 7] = [
        Node3DNotification::INTERNAL_PHYSICS_PROCESS,
        Node3DNotification::INTERNAL_PROCESS,
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(id: InstanceId, settings: Settings) -> Rc<Self> {
        let task = Self {
            id,
            settings: RefCell::new(settings),
            migration: RefCell::default(),
            binding: GroundBinding::new(id),
            state: RefCell::default(),
            drawing: Drawing::default(),
            last_target: Cell::default(),
            needs_redraw: Cell::default(),
            announced_chunks: RefCell::default(),
            refusal: RefCell::default(),
            announced_warnings: AnnouncedWarnings::default(),
        };
        let task = schedule::register(id, Role::Terrain, task);
        task.send_switches();
        task
    }

    fn key(&self) -> ShaperKey {
        schedule::key(self.id)
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event);
    }

    /// Even with `auto_update` off it follows the user's own ground. Rebuilding a terrain's collision is too slow for every
    /// frame of a drag, but a scene that opens in the editor is shaped at once.
    fn send_switches(&self) {
        let waits_for_pause = Engine::singleton().is_editor_hint() && self.binding.ground().is_some();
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
            Node3DNotification::INTERNAL_PROCESS if self.drawing.is_behind(&node) => self.draw(Some(&Tiles::default())),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => {
                if let Some(ground) = self.binding.ground() {
                    ground.change(|ground| ground.follow_collider());
                }
            }
            Node3DNotification::ENTER_TREE => {
                self.send(Event::Entering);
                if self.is_lightmapped() {
                    self.drawing.reserve(&node);
                }
            }
            Node3DNotification::POST_ENTER_TREE => {
                if Engine::singleton().is_editor_hint() {
                    brushes::listen(&node);
                }
                // Scripts that read the ground in `_ready` must find the user's own. A refusal is reported by the update.
                _ = self.migrate(StampGoal::Follow);
                self.send_switches();
                self.send(Event::Entered);
            }
            Node3DNotification::EXIT_TREE => {
                self.send(Event::Left);
                node.call_deferred("_check_left", &[]);
            }
            Node3DNotification::EDITOR_PRE_SAVE => {
                if let Ok(terrain) = self.open() {
                    migration::save_ground(&self.migration, &*terrain);
                }
                self.drawing.prepare_to_save(&node, self.is_lightmapped());
            }
            Node3DNotification::PREDELETE => {
                schedule::unregister(self.id);
                self.binding.detach();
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
        if has_left && (is_target_live || self.binding.is_stamped_in_place()) {
            self.binding.detach();
        }
    }

    pub fn set_settings(&self, settings: Settings) {
        self.settings.replace(settings);
        self.needs_redraw.set(true);
        self.send(Event::Edited);
    }

    pub fn ground_changed(&self) {
        if self.binding.note_edit() {
            self.send(Event::Edited);
        }
    }

    /// No signal says that the target has moved, or has another shape or other images.
    fn poll(&self) -> Event {
        let terrain = self.open().ok();
        if Engine::singleton().is_editor_hint() {
            brushes::start_frame(self, terrain.as_deref());
        }
        let has_moved = terrain.as_ref().map(|terrain| (terrain.key(), terrain.grid())) != self.last_target.get();
        let is_behind = terrain.as_deref().is_some_and(|terrain| self.binding.is_behind(terrain));
        Event::Polled { hosts: Vec::new(), has_moved: has_moved || is_behind }
    }

    pub fn apply(&self) {
        self.send(Event::Rebuild);
    }

    pub fn restore(&self) {
        self.send(Event::Clear);
    }

    pub fn is_shaped(&self) -> bool {
        self.state.borrow().is_shaped()
    }

    /// For a scene that was saved shaped, with `auto_update` off.
    pub fn set_shaped(&self, is_shaped: bool) {
        self.state.replace(if is_shaped { ShapeState::Shaped } else { ShapeState::NotYet });
    }

    fn build(&self, work: Work) -> Outcome {
        let outcome = self.update(match work {
            Work::Everything => StampGoal::Apply,
            Work::Clear => StampGoal::Restore,
            _ => StampGoal::Follow,
        });
        self.refusal.replace(outcome.as_ref().err().cloned());
        self.announce_warnings();
        self.send_switches();
        if outcome == Ok(true) { Outcome::Shown { is_provisional: false } } else { Outcome::Unchanged }
    }

    /// True if `applied` is to be emitted.
    fn update(&self, goal: StampGoal) -> Result<bool> {
        let target = self.open().ok().map(|terrain| (terrain.key(), terrain.grid()));
        let last = self.last_target.replace(target);
        let (has_moved, has_new_target) = (last != target, last.map(|(key, _)| key) != target.map(|(key, _)| key));
        if has_moved {
            self.send(Event::Moved);
        }
        let migrated = self.migrate(goal);
        let (Ok(()), Ok(terrain)) = (&migrated, self.open()) else {
            self.binding.detach();
            self.draw(None);
            return migrated.map(|()| false);
        };

        let grid = terrain.grid();
        let ground = self.binding.attach(terrain, goal != StampGoal::Follow);
        // Attaching has run the engine's signals, whose handlers may have freed either node.
        let (Some(node), Ok(terrain)) = (self.node(), self.open()) else { return Ok(false) };
        let has_taken_splines = self.stamp(&node, &*terrain, &ground, goal, has_moved);
        if self.node().is_none() {
            return Ok(false);
        }
        node.clone().set_physics_process_internal(ground.read(|ground| ground.has_patches()));
        let Changes { tiles, is_own_unknown, .. } = ground.change(|ground| ground.stamps.take_changes(self.key()));
        if has_moved || is_own_unknown {
            works::redrape_splines(&node, None);
        } else if let Some(bounds) = grid.world_bounds(&tiles) {
            works::redrape_splines(&node, Some(bounds));
        }
        if self.needs_redraw.take() || is_own_unknown {
            self.draw(None);
        } else if has_moved || !tiles.is_empty() {
            self.draw(Some(&tiles).filter(|_| !has_new_target));
        }
        Ok(has_taken_splines? && goal.is_signalled(!tiles.is_empty()))
    }

    /// Gives the ground the splines as they are now, if the goal calls for that, and stamps. True if it got new works.
    fn stamp(
        &self,
        node: &Gd<Node3D>,
        terrain: &dyn EngineTerrain,
        ground: &SharedGround,
        goal: StampGoal,
        has_moved: bool,
    ) -> Result<bool> {
        let auto_update = self.settings.borrow().auto_update;
        let splines = ShapingSplines::find(node, terrain);
        let had_works = ground.read(|ground| ground.stamps.has_works_of(self.key()));
        let takes_splines = self.state.borrow().takes_splines(goal, auto_update, had_works, || splines.states());
        if takes_splines && (has_moved || ground.read(|ground| ground.stamps.has_new_own(self.key()))) {
            splines.probe();
        }
        let grid = ground.read(|ground| ground.stamps.steady_grid(terrain.grid()));
        let works = match goal {
            StampGoal::Restore => Some(Vec::new()),
            _ if takes_splines => splines.works(terrain, grid),
            _ => None,
        };
        let has_new_works = works.is_some();
        if takes_splines && !self.is_shaped() {
            // Restored ground is released even if the works are refused, so that the warning stays until they fit.
            self.set_shaped(false);
        }
        ground.change(|ground| {
            let laid = works.map_or(Ok(()), |works| ground.stamps.set_works(self.key(), grid, works));
            ground.stamps.end_lift();
            ground.stamp();
            laid
        })?;
        if has_new_works {
            self.state.replace(if takes_splines { ShapeState::Shaped } else { ShapeState::Restored(splines.states()) });
        }
        Ok(has_new_works)
    }

    fn migrate(&self, goal: StampGoal) -> Result<()> {
        let Ok(terrain) = self.open() else { return Ok(()) };
        let later_changes = goal.later_changes(self.settings.borrow().auto_update);
        if migration::run(&self.migration, terrain, later_changes)? {
            self.set_shaped(true);
        }
        Ok(())
    }

    fn draw(&self, changed: Option<&Tiles>) {
        let material = self.settings.borrow().material.clone();
        let texel_size = self.texel_size(&mut Warnings::default());
        let look = GroundLook { material: material_id(material.as_ref()), texel_size };
        let subject =
            if material.is_some() && self.can_draw() { self.shaped().map(|terrain| (terrain, look)) } else { None };
        if let Some(node) = self.node() {
            self.drawing.show(&node, subject, changed);
        }
    }

    fn texel_size(&self, warnings: &mut Warnings) -> Option<f32> {
        match Finish::checked_texel_size(self.settings.borrow().texel_size?, warnings) {
            Ok(size) => Some(size as f32),
            Err(problem) => {
                warnings.add(problem);
                None
            }
        }
    }

    fn is_lightmapped(&self) -> bool {
        let settings = self.settings.borrow();
        settings.material.is_some() && settings.texel_size.is_some()
    }

    fn can_draw(&self) -> bool {
        self.target().is_some_and(|target| target.is_class("CollisionShape3D"))
    }

    /// The target with its stamps.
    pub fn shaped(&self) -> Option<Box<dyn EngineTerrain>> {
        self.open().ok().map(stamps::shaped)
    }

    pub fn upload_time(&self) -> Duration {
        self.binding.ground().map(|ground| ground.upload_time()).unwrap_or_default()
    }

    pub fn warnings(&self) -> PackedStringArray {
        // A terrain often makes its heights in `_ready`.
        let is_ready = self.target().is_none_or(|target| target.is_node_ready());
        let opened = if is_ready { self.open().err() } else { None };
        let is_unused = self.settings.borrow().material.is_some() && self.target().is_some() && !self.can_draw();
        let unused = is_unused.then(|| Problem::new("material does nothing, since the target draws itself."));
        let is_too_large = self.is_lightmapped() && self.open().is_ok_and(|terrain| !is_drawn_whole(&terrain.grid()));
        let unlit = (is_too_large && !is_unused).then(|| {
            Problem::new("lightmap_uv2 does nothing on a map of over 513 by 513, whose mesh changes with the camera.")
        });
        let problems = [opened, self.refusal.borrow().clone(), unused, unlit];
        let mut of_texels = Warnings::default();
        self.texel_size(&mut of_texels);
        problems.iter().flatten().chain(of_texels.iter()).map(|problem| GString::from(&problem.to_string())).collect()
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

impl Task for TerrainTask {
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
