//! Makes a fill's runs into ordinary nodes.

use glam::Vec3;
use godot::classes::ClassDb;
use godot::prelude::*;
use splineworks_pipes::{Run, RunEnd, Stop, StopKind};

use super::survey::Settings;
use crate::convert::vector3;

const CORNER_ARC: i32 = 1;
const END_WALL_PLATE: i32 = 2;

/// The pipes that have been made, each with a node for each of its stops that is its own.
#[derive(Default)]
pub struct Assembly {
    pub pipes: Vec<Gd<Node3D>>,
    points: Vec<Vec<Option<Gd<Node3D>>>>,
}

fn node(class: &str, name: &str, properties: &[(&str, Variant)]) -> Gd<Node3D> {
    let mut node: Gd<Node3D> = ClassDb::singleton().instantiate(class).to();
    node.set_name(name);
    properties.iter().for_each(|(property, value)| node.set(*property, value));
    node
}

impl Assembly {
    /// Makes the next run's pipe. Returns it and its parent, which is None unless it is a branch.
    pub fn add(&mut self, run: &Run, settings: &Settings) -> (Gd<Node3D>, Option<Gd<Node3D>>) {
        let hosts = run.ends.map(|end| match end {
            RunEnd::Joined(run, stop) => self.points[run][stop].clone().filter(Gd::is_instance_valid),
            RunEnd::Surface => None,
        });
        let (shape, piece) = (run.pipe(), |end: usize| (END_WALL_PLATE * i32::from(hosts[end].is_none())).to_variant());
        let properties = [
            ("radius", shape.radius.to_variant()),
            ("sides", shape.sides.to_variant()),
            ("kit", settings.kits.get(run.kit).cloned().flatten().to_variant()),
            ("corner_style", CORNER_ARC.to_variant()),
            ("corner_radius", shape.corner_radius.to_variant()),
            ("corner_steps", shape.corner_steps.to_variant()),
            ("connector_spacing", shape.connector_spacing.to_variant()),
            ("start_piece", piece(0)),
            ("end_piece", piece(1)),
            ("end_point", hosts[1].to_variant()),
            ("support_spacing", shape.support_spacing.to_variant()),
            ("support_reach", shape.support_reach.to_variant()),
            ("support_mask", settings.mask.to_variant()),
            ("collision_enabled", settings.collides.to_variant()),
        ];
        let mut pipe = node("PipeSpline", &format!("Pipe{}", self.pipes.len() + 1), &properties);
        let origin = if hosts[0].is_some() { run.stops[0].position } else { Vec3::ZERO };
        let is_joint =
            |stop: usize| stop == 0 && hosts[0].is_some() || stop + 1 == run.stops.len() && hosts[1].is_some();
        let points = (run.stops.iter().enumerate())
            .map(|(number, stop)| (!is_joint(number)).then(|| point(stop, number, origin)));
        let points: Vec<_> = points.collect();
        points.iter().flatten().for_each(|point| pipe.add_child(point));
        self.points.push(points);
        self.pipes.push(pipe.clone());
        let [parent, _] = hosts;
        (pipe, parent)
    }
}

fn point(&Stop { position, kind }: &Stop, number: usize, origin: Vec3) -> Gd<Node3D> {
    let (name, fitting, up) = match kind {
        StopKind::Turn => ("Point", 0, Vec3::Y),
        StopKind::Tap => ("Tap", 0, Vec3::Y),
        StopKind::Valve(up) => ("Valve", 1, up),
        StopKind::Gauge(up) => ("Gauge", 2, up),
    };
    let back = if up.z == 0.0 { Vec3::Z } else { Vec3::Y };
    let transform =
        Transform3D::from_cols(vector3(up.cross(back)), vector3(up), vector3(back), vector3(position - origin));
    node(
        "SplinePoint",
        &format!("{name}{}", number + 1),
        &[("fitting", fitting.to_variant()), ("transform", transform.to_variant())],
    )
}
