//! What a fill is made from, read from the scene.

use godot::classes::{CollisionShape3D, Marker3D};
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_pipes::{FillRules, Outlet, SolidRole, Solids};

use crate::control::{ancestors, descendants, relative_transform};
use crate::convert::{affine, vec3};
use crate::internal::GENERATED;
use crate::pipes::visit_pipes;
use crate::resources::PipeKit;
use crate::schedule;
use crate::sources::Sources;
use crate::spline::Spline;
use crate::world::{self, LastGround, World};

/// A fill's properties.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub enabled: bool,
    pub rules: FillRules,
    /// The fill's own, and then one for each outlet.
    pub kits: Vec<Option<Gd<PipeKit>>>,
    pub mask: u32,
    pub collides: bool,
    /// Zero leaves each pipe its own.
    pub sides: i64,
    pub has_lods: bool,
    /// If the pipes are to have lightmap UVs.
    pub texel_size: Option<f64>,
}

impl Settings {
    /// A plain marker has none of an outlet's properties, and so the defaults.
    pub(super) fn add_outlets(&mut self, fill: &Gd<Node3D>) {
        let markers: Vec<Gd<Marker3D>> =
            fill.get_children().iter_shared().filter_map(|child| child.try_cast().ok()).collect();
        for marker in &markers {
            let Transform3D { basis, origin } = relative_transform(marker, fill);
            let kit = marker.get("kit").try_to().ok();
            let target = marker.get("target").try_to::<Gd<Marker3D>>().ok();
            self.rules.outlets.push(Outlet {
                name: marker.get_name().to_string(),
                position: vec3(origin),
                facing: vec3(-basis.col_c()),
                radius: marker.get("radius").try_to().unwrap_or_default(),
                has_kit: kit.is_some(),
                target: target.and_then(|target| markers.iter().position(|marker| *marker == target)),
            });
            self.kits.push(kit);
        }
    }

    /// Makes room for the kits' pieces. The outlets have been added.
    pub(super) fn measure_kits(&mut self) {
        let bulk = |kit: &Gd<PipeKit>| PipeKit::read(Some(kit), false, &mut Sources::default()).bulk();
        self.rules.bulk = self.kits.iter().flatten().map(bulk).fold(1.0, f32::max);
    }

    /// What moves or is generated is left out, so that every run gives the same pipes.
    pub(super) fn solids(&self, fill: &Gd<Node3D>) -> Result<Solids> {
        let mut solids = self.rules.solids()?;
        let is_scenery = |id| schedule::find::<Spline>(id).is_none_or(|spline| spline.is_scenery());
        let placement = fill.get_global_transform();
        let world =
            World { node: fill.clone(), placement, is_scenery: &is_scenery, last_ground: &LastGround::default() };
        world::add_bodies(&mut solids, fill, self.mask, |_, collider| world.has_as_scenery(collider))?;

        for holder in descendants(fill, "CollisionShape3D").iter_shared().map(Gd::cast::<CollisionShape3D>) {
            let is_in_area = holder.get_parent().is_some_and(|parent| parent.is_class("Area3D"));
            if is_in_area
                && !holder.is_disabled()
                && let Some(shape) = holder.get_shape()
            {
                let transform = affine(relative_transform(&holder, fill));
                world::add_shape(&mut solids, shape.get_rid(), transform, SolidRole::Obstacle)?;
            }
        }
        let is_drawn_by_user =
            |pipe: &Spline| pipe.node().is_some_and(|pipe| !ancestors(&pipe).any(|node| node.has_meta(GENERATED)));
        visit_pipes(fill, is_drawn_by_user, |pipe, spline_path, transform| {
            solids.add_pipe(pipe, spline_path, transform, |_| false)
        })?;
        Ok(solids)
    }
}
