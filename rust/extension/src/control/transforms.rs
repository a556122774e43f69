//! Where one node is as another sees it.

use godot::prelude::*;

use crate::convert::{affine, transform};

/// Unlike `!=`, this does not report a move every time that a transform holds NaN.
pub fn differ(a: Transform3D, b: Transform3D) -> bool {
    a != b && (a.is_finite() || b.is_finite())
}

/// From its parent up to the root.
pub fn ancestors<T: Inherits<Node>>(node: &Gd<T>) -> impl Iterator<Item = Gd<Node>> + use<T> {
    std::iter::successors(node.upcast_ref::<Node>().get_parent(), |node| node.get_parent())
}

/// The nodes of one class beneath a node, owned or not, in tree order.
pub fn descendants(node: &Gd<impl Inherits<Node>>, class: &str) -> Array<Gd<Node>> {
    node.upcast_ref::<Node>().find_children_ex("*").type_(class).owned(false).done()
}

/// The parent whose transform a node inherits.
fn spatial_parent(node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    if node.is_set_as_top_level() { None } else { node.get_parent()?.try_cast().ok() }
}

/// The global transform. Unlike `get_global_transform`, it works outside the tree too.
pub fn world_transform(node: &Gd<impl Inherits<Node3D>>) -> Transform3D {
    if node.upcast_ref().is_inside_tree() {
        return node.upcast_ref().get_global_transform();
    }
    // From the top down, so that it rounds as the engine's does.
    let line: Vec<Gd<Node3D>> = std::iter::successors(Some(node.clone().upcast()), spatial_parent).collect();
    line.iter().rev().fold(Transform3D::IDENTITY, |above, node| above * node.get_transform())
}

/// Local transforms as they once were, by which to tell quickly that nothing has moved.
#[derive(Default)]
pub struct Placings(Vec<(Gd<Node3D>, Transform3D)>);

impl Placings {
    /// Adds all that `relative_transform` depends on.
    pub fn add_between(&mut self, node: &Gd<impl Inherits<Node3D>>, space: &Gd<Node3D>) {
        for node in lines_between(node, space).into_iter().flatten() {
            if self.0.iter().all(|(known, _)| known.instance_id_unchecked() != node.instance_id_unchecked()) {
                self.0.push((node.clone(), node.get_transform()));
            }
        }
    }

    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(node, then)| node.is_instance_valid() && !differ(node.get_transform(), *then))
    }
}

/// `node` as `space` sees it. Only the transforms below their shared ancestor count, so the answer
/// is the same in and out of the tree, and moving both together changes no bit of it.
pub fn relative_transform(node: &Gd<impl Inherits<Node3D>>, space: &Gd<impl Inherits<Node3D>>) -> Transform3D {
    let combined =
        |line: Vec<Gd<Node3D>>| line.iter().fold(Transform3D::IDENTITY, |below, node| node.get_transform() * below);
    let [from, to] = lines_between(node, space).map(combined);
    // glam, because a flattened node must give NaN, which is reported, and not a panic.
    transform(affine(to).inverse()) * from
}

/// Each of two nodes and its ancestors, up to but not including the first that they share.
fn lines_between(node: &Gd<impl Inherits<Node3D>>, space: &Gd<impl Inherits<Node3D>>) -> [Vec<Gd<Node3D>>; 2] {
    let mut lines: [Vec<Gd<Node3D>>; 2] = Default::default();
    let mut next = [Some(node.clone().upcast()), Some(space.clone().upcast())];
    // Both climb in turn, so that a deep tree costs no more than a shallow one.
    for side in (0..2).cycle() {
        if let Some(node) = next[side].take() {
            let id = node.instance_id_unchecked();
            if let Some(shared) = lines[1 - side].iter().position(|other| other.instance_id_unchecked() == id) {
                lines[1 - side].truncate(shared);
                break;
            }
            next[side] = spatial_parent(&node);
            lines[side].push(node);
        } else if next[1 - side].is_none() {
            break;
        }
    }
    lines
}
