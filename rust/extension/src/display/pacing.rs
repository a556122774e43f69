//! Shares each frame's budget among the displays that have a backlog, nearest the camera first. For the main thread only.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};
use std::time::Instant;

use glam::Vec3A;
use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
use splineworks_scheduler::Order;

use super::Stage;
use crate::convert::{affine, vec3};
use crate::settings;

/// Nothing this near the camera ever waits, in metres.
const NEAR: f32 = 50.0;

/// How a build is handed to the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    AtOnce,
    /// Its vertices are written in place.
    Streamed,
    Spread,
}

impl Pace {
    pub fn of(order: Order) -> Self {
        match order {
            Order { streams: true, .. } => Self::Streamed,
            Order { spreads: true, .. } if settings::frame_budget().is_some() => Self::Spread,
            _ => Self::AtOnce,
        }
    }
}

/// Each with the node that it draws on.
type Stages = Vec<(Weak<Stage>, InstanceId)>;

thread_local! {
    /// A destructor would keep the library from being unloaded.
    static BEHIND: ManuallyDrop<RefCell<Stages>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// The camera in a node's space, and the square of the distance there within which nothing waits. With no camera, a
/// player could be anywhere.
pub fn view_of(node: &Gd<MeshInstance3D>) -> (Vec3A, f32) {
    let camera =
        node.get_viewport().and_then(|viewport| viewport.get_camera_3d()).filter(|camera| camera.is_inside_tree());
    let view = camera.map(|camera| {
        let to_own = affine(node.get_global_transform()).inverse();
        let scale =
            [to_own.x_axis, to_own.y_axis, to_own.z_axis].map(Vec3A::length_squared).into_iter().fold(0.0, f32::max);
        (to_own.transform_point3a(vec3(camera.get_global_position()).into()), NEAR * NEAR * scale)
    });
    view.filter(|(eye, _)| eye.is_finite()).unwrap_or((Vec3A::ZERO, f32::INFINITY))
}

/// Has a stage's backlog worked on in the next frame. It must not be listed yet.
pub fn enlist(stage: &Rc<Stage>, node: InstanceId) {
    let is_first = BEHIND.with(|behind| {
        behind.borrow_mut().push((Rc::downgrade(stage), node));
        behind.borrow().len() == 1
    });
    if let Some(mut tree) = Engine::singleton().get_main_loop().filter(|_| is_first) {
        tree.connect_flags("process_frame", &Callable::from_fn("catch_up", |_| catch_up()), ConnectFlags::ONE_SHOT);
    }
}

fn catch_up() {
    let (started, budget) = (Instant::now(), settings::frame_budget());
    let alive =
        |(stage, node): (Weak<Stage>, InstanceId)| Some((stage.upgrade()?, Gd::try_from_instance_id(node).ok()?));
    let mut behind: Vec<(Rc<Stage>, Gd<MeshInstance3D>)> =
        BEHIND.with(|all| all.take()).into_iter().filter_map(alive).collect();
    behind.iter_mut().for_each(|(stage, node)| stage.catch_up_nearby(node));
    loop {
        let distances = behind.iter_mut().filter_map(|each| Some((each.0.next_distance()?, each)));
        let Some((_, (stage, node))) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        stage.take_step(node);
        if budget.is_some_and(|budget| started.elapsed() >= budget) {
            break;
        }
    }
    behind.iter().for_each(|(stage, node)| stage.relist(node));
}
