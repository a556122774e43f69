//! Which children are control points, and where they are.

use std::collections::HashMap;
use std::rc::Weak;

use glam::Vec3;
use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;
use splineworks_geometry::{Attribute, ControlPoints};

use super::Spline;
use super::watcher::Watch;
use crate::convert::vec3;
use crate::nodes::{PipeSpline, SplinePoint};

/// Nodes that draw, light, collide, sound or film. Splines are among those that draw.
const CLASSES_WITH_A_JOB: [&str; 13] = [
    "VisualInstance3D",
    "Path3D",
    "CollisionObject3D",
    "CollisionShape3D",
    "CollisionPolygon3D",
    "RayCast3D",
    "ShapeCast3D",
    "GridMap",
    "NavigationRegion3D",
    "AudioStreamPlayer3D",
    "AudioListener3D",
    "Camera3D",
    "SplineManager",
];

struct Child {
    node: Gd<Node3D>,
    point: Option<Gd<SplinePoint>>,
    has_a_job: bool,
    is_top_level: bool,
    is_control: bool,
    /// Where it was when last read.
    transform: Transform3D,
    watch: Option<Watch>,
}

impl Child {
    fn new(node: Gd<Node3D>) -> Self {
        let point = node.clone().try_cast::<SplinePoint>().ok();
        let has_a_job =
            !node.get_scene_file_path().is_empty() || CLASSES_WITH_A_JOB.iter().any(|&class| node.is_class(class));
        let is_top_level = node.is_set_as_top_level();
        Self { node, point, has_a_job, is_top_level, is_control: false, transform: Transform3D::IDENTITY, watch: None }
    }

    /// A `SplinePoint` reports its own moves at once. Others must be watched, and asked.
    fn is_silent(&self) -> bool {
        self.is_control && (self.point.is_none() || self.is_top_level)
    }

    fn current_transform(&self, parent: &Gd<MeshInstance3D>) -> Transform3D {
        if self.is_top_level { relative_transform(&self.node, parent) } else { self.node.get_transform() }
    }
}

#[derive(Default)]
pub struct Children {
    children: Vec<Child>,
    any_silent: bool,
}

impl Children {
    /// Call after children were added, removed or reordered.
    /// Returns the pipes that hang under new children.
    pub fn list(&mut self, parent: &Gd<MeshInstance3D>) -> Vec<Gd<PipeSpline>> {
        let nodes = parent.get_children();
        // Most edits leave the first children as they were, and their ids are quicker to get than they are.
        let untyped = nodes.clone().upcast_any_array();
        let ids = untyped.iter_shared().map(|node| node.object_id_unchecked());
        let same =
            ids.zip(&self.children).take_while(|(id, child)| *id == Some(child.node.instance_id_unchecked())).count();
        let mut known: HashMap<_, _> =
            self.children.drain(same..).map(|child| (child.node.instance_id_unchecked(), child)).collect();
        let child =
            |node: Gd<Node>| known.remove(&node.instance_id()).or_else(|| Some(Child::new(node.try_cast().ok()?)));
        self.children.extend((same..nodes.len()).map(|index| nodes.at(index)).filter_map(child));
        let parents = self.children[same..].iter().filter(|child| child.node.get_child_count() > 0);
        parents
            .flat_map(|child| {
                child.node.get_children().iter_shared().filter_map(|node| node.try_cast().ok()).collect::<Vec<_>>()
            })
            .collect()
    }

    pub fn any_moved(&self, parent: &Gd<MeshInstance3D>) -> bool {
        self.any_silent
            && self
                .children
                .iter()
                .any(|child| child.is_silent() && differ(Some(child.current_transform(parent)), Some(child.transform)))
    }

    /// The positions, and the details if any point has some.
    pub fn read(&mut self, parent: &Gd<MeshInstance3D>, wants_ups: bool) -> ControlPoints {
        let mut course = ControlPoints::default();
        self.any_silent = false;
        if self.children.is_empty() {
            return course;
        }
        // Most scenes use neither group, and the tree can say so for all children at once.
        let tree = parent.get_tree_or_null();
        let [forced, ignored] = ["spline_point", "spline_ignore"].map(|group| {
            Some(StringName::from(group)).filter(|group| tree.as_ref().is_none_or(|tree| tree.has_group(group)))
        });
        course.positions.reserve(self.children.len());
        for child in &mut self.children {
            let is_in = |group: &Option<StringName>| group.as_ref().is_some_and(|group| child.node.is_in_group(group));
            child.is_control = !is_in(&ignored) && (!child.has_a_job || is_in(&forced));
            if !child.is_control {
                continue;
            }
            self.any_silent |= child.is_silent();
            child.transform = child.current_transform(parent);
            course.positions.push(vec3(child.transform.origin));
            course.ups.extend(wants_ups.then(|| vec3(child.transform.basis.col_b())));
        }
        for (index, child) in self.children.iter().filter(|child| child.is_control).enumerate() {
            if let Some(point) = child.point.as_ref().map(Gd::bind) {
                Attribute::ALL.into_iter().for_each(|each| course.set(each, index, point.value(each)));
            }
        }
        course
    }

    pub fn watch(&mut self, spline: &Weak<Spline>) {
        for child in self.children.iter_mut().filter(|child| child.is_silent() && child.watch.is_none()) {
            child.watch = Some(Watch::new(&child.node, spline.clone()));
        }
    }

    /// The index, node and rotation of each point that has a fitting.
    pub fn with_fittings(&self) -> Vec<(usize, Gd<SplinePoint>, Basis)> {
        let points = self.children.iter().filter(|child| child.is_control).enumerate();
        points
            .filter_map(|(index, child)| {
                Some((
                    index,
                    child.point.as_ref().filter(|point| point.bind().has_fitting())?.clone(),
                    child.transform.basis,
                ))
            })
            .collect()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Gd<Node3D>> {
        self.children.iter().filter(|child| child.is_control).map(|child| &child.node)
    }
}

/// The curve of a `Path3D` in the spline's space.
pub fn read_path(path: &Gd<Path3D>, spline: &Gd<MeshInstance3D>) -> ControlPoints {
    let (mut course, transform) = (ControlPoints::default(), relative_transform(path, spline));
    let Some(curve) = path.get_curve() else { return course };
    // A tilt turns about the direction of travel, which lowers the right edge.
    let tilt_to_bank = -transform.basis.determinant().signum();
    for index in 0..curve.get_point_count() {
        course.positions.push(vec3(transform * curve.get_point_position(index)));
        course
            .handles
            .push([curve.get_point_in(index), curve.get_point_out(index)].map(|handle| vec3(transform.basis * handle)));
    }
    course.closed = curve.is_closed();
    course.with(Attribute::Bank, (0..curve.get_point_count()).map(|index| curve.get_point_tilt(index) * tilt_to_bank))
}

/// A transform that holds NaN has not moved each time that it is read.
pub fn differ(a: Option<Transform3D>, b: Option<Transform3D>) -> bool {
    a != b && a.zip(b).is_none_or(|(a, b)| a.is_finite() || b.is_finite())
}

/// A node and the ancestors that move it.
fn lineage(node: Gd<Node3D>) -> Vec<Gd<Node3D>> {
    std::iter::successors(Some(node), |node| node.get_parent().filter(|_| !node.is_set_as_top_level())?.try_cast().ok())
        .collect()
}

/// A direction of the world as a node sees it, in or out of the tree.
pub fn local_direction(node: &Gd<MeshInstance3D>, direction: Vector3) -> Vec3 {
    let basis = lineage(node.clone().upcast()).iter().fold(Basis::IDENTITY, |below, node| node.get_basis() * below);
    crate::convert::affine(Transform3D::new(basis, Vector3::ZERO))
        .inverse()
        .transform_vector3(vec3(direction))
        .normalize_or_zero()
}

/// `node` as `space` sees it. Only the transforms below their shared ancestor count, so the answer
/// is the same in and out of the tree, and moving both together changes no bit of it.
pub fn relative_transform(node: &Gd<impl Inherits<Node3D>>, space: &Gd<impl Inherits<Node3D>>) -> Transform3D {
    let (mut from, mut to) = (lineage(node.clone().upcast()), lineage(space.clone().upcast()));
    while !from.is_empty() && from.last() == to.last() {
        from.pop();
        to.pop();
    }
    let [from, to] =
        [from, to].map(|nodes| nodes.iter().fold(Transform3D::IDENTITY, |below, node| node.get_transform() * below));
    // glam, because a flattened node must give NaN, which is reported, and not a panic.
    crate::convert::transform(crate::convert::affine(to).inverse()) * from
}
