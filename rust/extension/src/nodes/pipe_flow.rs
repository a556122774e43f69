use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use splineworks_path::MAX_SIZE;
use splineworks_pipes::Place;

use super::PipeSpline;
use crate::control::{ancestors, differ, relative_transform};
use crate::convert::vec3;
use crate::inspected::inspected;
use crate::pipes::Flowing;
use crate::properties::NodeRef;
use crate::schedule;

/// Seconds. The editor shows where the liquid will be after this long.
const PREVIEW_TIME: f64 = 1e5;

inspected! {
    /// A source of liquid, at the place on a pipe that is nearest to it.
    ///
    /// The liquid spreads both ways and through tees, stops at a shut valve, and goes on when that opens. What is cut off from
    /// the source drains. Pipes show it if they have the material `liquid.tres`. The editor shows where it will get to.
    pub struct PipeFlow: Node3D {
        /// The pipe that it feeds. Empty is the nearest of its ancestors that is a `PipeSpline`.
        #[export]
        pipe: NodeRef<Node3D> = NodeRef::NONE => (hint = NODE_TYPE, hint_string = "PipeSpline"),
        /// How fast the liquid spreads.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
        speed: f64 = 2.0,
        /// Off, the liquid stands still where it is.
        #[export]
        running: bool = true,
    }
    state {
        flowing: Flowing,
        /// The pipe that it was last on, and its place in that pipe's space.
        feeding: Option<(InstanceId, Transform3D)>,
    }
    api {
        /// Whether this source's liquid is in a pipe at a distance along it.
        #[func]
        fn is_wet(&self, pipe: Option<Gd<PipeSpline>>, distance: f64) -> bool {
            if pipe.is_none() || distance.is_nan() {
                godot_error!("is_wet: the pipe is null, or the distance is NaN.");
            }
            pipe.is_some_and(|pipe| self.flowing.is_wet(pipe.instance_id(), distance))
        }
    }
}

impl PipeFlow {
    fn edited(&mut self, _property: &str, _differs: bool) {
        self.base_mut().update_configuration_warnings();
    }

    fn find_pipe(&self) -> Option<Gd<PipeSpline>> {
        match self.pipe.get() {
            Some(named) => named.try_cast().ok(),
            None => ancestors(&self.to_gd()).find_map(|ancestor| ancestor.try_cast().ok()),
        }
    }

    fn process(&mut self) {
        let (this, pipe) = (self.to_gd(), self.find_pipe());
        let feeding = pipe.as_ref().map(|pipe| (pipe.instance_id(), relative_transform(&this, pipe)));
        let has_moved = match (std::mem::replace(&mut self.feeding, feeding), feeding) {
            (Some(old), Some(new)) => old.0 != new.0 || differ(old.1, new.1),
            (old, new) => old.is_some() != new.is_some(),
        };
        let speed = if self.running && self.speed > 0.0 { self.speed.min(MAX_SIZE) } else { 0.0 };
        let mut seconds = self.base().get_process_delta_time();
        let mut flowing = std::mem::take(&mut self.flowing);
        {
            // Reading a pipe can run the user's scripts.
            let _allows_calls_back = self.base_mut();
            if flowing.is_outdated() || has_moved {
                let source = pipe.zip(feeding).and_then(|(pipe, (_, place))| nearest_place(&pipe, place.origin));
                flowing.reroute(this.instance_id_unchecked(), source);
                if Engine::singleton().is_editor_hint() {
                    seconds = PREVIEW_TIME;
                }
            }
            flowing.advance(this.instance_id_unchecked(), speed, seconds);
        }
        self.flowing = flowing;
    }
}

fn nearest_place(pipe: &Gd<PipeSpline>, position: Vector3) -> Option<Place> {
    let path = PipeSpline::spline_of(pipe).spline_path();
    let distance = position.is_finite().then(|| path.closest_distance(vec3(position).as_dvec3(), None))?;
    Some(Place { pipe: schedule::key(pipe.instance_id_unchecked()), distance })
}

#[godot_api]
impl INode3D for PipeFlow {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            Node3DNotification::INTERNAL_PROCESS => self.process(),
            Node3DNotification::EXIT_TREE => {
                self.feeding = None;
                let id = self.base().instance_id();
                self.flowing.release(id);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = PackedStringArray::new();
        if self.find_pipe().is_none() {
            warnings.push("It feeds no pipe. Put it beneath a PipeSpline, or set pipe to one.");
        }
        if !(0.0..=MAX_SIZE).contains(&self.speed) {
            warnings.push(&format!("speed is {}, and must be from 0 to {MAX_SIZE}.", self.speed));
        }
        warnings
    }
}
