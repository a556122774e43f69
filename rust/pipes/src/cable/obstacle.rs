//! The colliders that a cable lies on.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3A};
use splineworks_path::{Bounds, Bvh, Result};

use crate::solids::{Collider, Separation, Solid, SolidRole, Solids};

/// A collider's shape, scaled but not placed.
pub struct Form {
    /// What lies outside this is left out.
    region: Bounds,
    bounds: Bounds,
    parts: Parts,
}

enum Parts {
    None,
    Round(Round),
    Solids { all: Vec<Solid>, index: Bvh },
}

/// Exact, since a cable would show the facets of a hull.
#[derive(Clone, Copy)]
pub(super) struct Round {
    radius: f32,
    half_height: f32,
    is_rounded: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Convex<'a> {
    Round(Round),
    Solid(&'a Solid),
}

impl Form {
    /// The part of a scaled collider that is within a region.
    pub fn new(collider: Collider, scale: Vec3, region: Bounds) -> Result<Self> {
        if let Collider::Round { radius, half_height, is_rounded } = collider {
            let round = Round { radius: radius * scale.x.abs(), half_height: half_height * scale.y.abs(), is_rounded };
            let half_size = Vec3A::new(round.radius, round.half_height, round.radius);
            return Ok(Self { region, bounds: Bounds::around(-half_size, half_size, 0.0), parts: Parts::Round(round) });
        }
        let mut solids = Solids::within(region);
        solids.add(collider, Affine3A::from_scale(scale), SolidRole::Surface)?;
        if solids.all.is_empty() {
            return Ok(Self { region, bounds: Bounds::EMPTY, parts: Parts::None });
        }
        let index = Bvh::new(solids.all.iter().map(|solid| solid.bounds));
        Ok(Self { region, bounds: index.bounds(), parts: Parts::Solids { all: solids.all, index } })
    }

    pub fn covers(&self, region: &Bounds) -> bool {
        self.region.covers(region)
    }
}

/// A form in the world.
#[derive(Clone)]
pub struct Obstacle {
    form: Arc<Form>,
    pub(super) pose: DAffine3,
    pub(super) to_own: DAffine3,
    pub(super) bounds: Bounds,
    /// In metres a second. Friction carries a cable along with it.
    pub(super) velocity: DVec3,
}

impl Obstacle {
    /// The pose must not scale. None if there is nothing to lie on.
    pub fn new(form: Arc<Form>, pose: Affine3A, velocity: Vec3) -> Option<Self> {
        let bounds = form.bounds.transformed(pose);
        let pose = pose.as_daffine3();
        let is_sound = bounds.size().is_finite() && pose.inverse().is_finite() && velocity.is_finite();
        is_sound.then(|| Self { form, pose, to_own: pose.inverse(), bounds, velocity: velocity.as_dvec3() })
    }

    /// Visits the convex parts that may be within `reach` of a point in its own space.
    pub(super) fn visit_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Convex)) {
        if self.form.bounds.distance_squared(point.into()) > reach * reach {
            return;
        }
        match &self.form.parts {
            Parts::None => {}
            Parts::Round(round) => visit(Convex::Round(*round)),
            Parts::Solids { all, index } => index.search(point.as_dvec3(), reach.into(), &mut |solid| {
                visit(Convex::Solid(&all[solid]));
                reach.into()
            }),
        }
    }
}

impl Convex<'_> {
    pub fn separation(self, point: Vec3, skin: f32) -> Separation {
        match self {
            Self::Solid(solid) => solid.separation(point, skin),
            Self::Round(Round { radius, half_height, is_rounded: true }) => {
                let core = (half_height - radius).max(0.0);
                let from_core = Separation::along(point - Vec3::Y * point.y.min(core).max(-core), Vec3::Y);
                Separation { distance: from_core.distance - radius, ..from_core }
            }
            Self::Round(Round { radius, half_height, .. }) => {
                // A cylinder is a rectangle in each plane through its axis.
                let outward = point.with_y(0.0).normalize_or(Vec3::X);
                let in_plane = Vec3::new(point.dot(outward), point.y, 0.0);
                let Separation { distance, normal } =
                    Separation::from_box(Vec3::new(radius, half_height, f32::MAX), in_plane);
                Separation { distance, normal: outward * normal.x + Vec3::Y * normal.y }
            }
        }
    }
}
