//! Makes a fill's runs into ordinary nodes.

use glam::Vec3;
use godot::classes::ClassDb;
use godot::classes::geometry_instance_3d::GiMode;
use godot::prelude::*;
use splineworks_path::End;
use splineworks_pipes::{Run, RunEnd, Stop, StopKind};

use super::survey::Settings;
use crate::convert::vector3;

const CORNER_ARC: i32 = 1;
const END_OPEN: i32 = 0;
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
    for (property, value) in properties {
        node.set(*property, value);
    }
    node
}

impl Assembly {
    /// Makes the next run's pipe. Returns it and its parent, which is None unless it is a branch.
    pub fn add(&mut self, run: &Run, settings: &Settings) -> (Gd<Node3D>, Option<Gd<Node3D>>) {
        let hosts = run.ends.map(|end| match end {
            RunEnd::Joined(run, stop) => self.points[run][stop].clone().filter(Gd::is_instance_valid),
            RunEnd::Surface => None,
        });
        let shape = run.pipe();
        let piece = |end: End| if hosts[end].is_some() { END_OPEN } else { END_WALL_PLATE };
        let properties = [
            ("radius", shape.radius.to_variant()),
            ("sides", if settings.sides > 0 { settings.sides } else { shape.sides }.to_variant()),
            ("kit", settings.kits.get(run.kit).cloned().flatten().to_variant()),
            ("corner_style", CORNER_ARC.to_variant()),
            ("corner_radius", shape.corner_radius.to_variant()),
            ("corner_steps", shape.corner_steps.to_variant()),
            ("connector_spacing", shape.connector_spacing.to_variant()),
            ("start_piece", piece(End::Start).to_variant()),
            ("end_piece", piece(End::End).to_variant()),
            ("end_point", hosts[End::End].to_variant()),
            ("support_spacing", shape.support_spacing.to_variant()),
            ("support_reach", shape.support_reach.to_variant()),
            ("support_mask", settings.mask.to_variant()),
            ("collision_enabled", settings.collides.to_variant()),
            // Pipes that are made at run time are in no lightmap, so they take their light from its probes.
            ("gi_mode", if settings.texel_size.is_some() { GiMode::STATIC } else { GiMode::DYNAMIC }.to_variant()),
            ("generate_lods", settings.has_lods.to_variant()),
            ("lightmap_uv2", settings.texel_size.is_some().to_variant()),
        ];
        let mut pipe = node("PipeSpline", &format!("Pipe{}", self.pipes.len() + 1), &properties);
        if let Some(size) = settings.texel_size {
            pipe.set("lightmap_texel_size", &size.to_variant());
        }
        let origin = if hosts[End::Start].is_some() { run.stops[0].position } else { Vec3::ZERO };
        let mut points = vec![None; run.stops.len()];
        for (number, stop) in run.stops.iter().enumerate() {
            let is_joint = End::BOTH.iter().any(|&end| hosts[end].is_some() && number == end.index_in(&run.stops));
            if !is_joint {
                let point = point(stop, number, origin);
                pipe.add_child(&point);
                points[number] = Some(point);
            }
        }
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
    let properties = [("fitting", fitting.to_variant()), ("transform", transform.to_variant())];
    node("SplinePoint", &format!("{name}{}", number + 1), &properties)
}
