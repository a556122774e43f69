//! From degrees to metres, on the plane that touches the WGS 84 ellipsoid at an origin.

use glam::{DVec2, DVec3};

const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

pub(crate) struct Projection {
    origin: DVec3,
    east: DVec3,
    north: DVec3,
}

/// From the middle of the earth.
pub(crate) fn in_space(degrees: DVec2) -> DVec3 {
    let ((sin, cos), round) = (degrees.x.to_radians().sin_cos(), DVec2::from_angle(degrees.y.to_radians()));
    (round * cos).extend(sin * (1.0 - ECCENTRICITY_SQUARED)) * RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt()
}

/// The middle of the box round some places, which may lie across the date line.
pub(crate) fn middle(mut places: impl Iterator<Item = DVec2>) -> DVec2 {
    let (first, wrapped) =
        (places.next().unwrap_or_default(), |degrees: f64| degrees - 360.0 * (degrees / 360.0).round());
    let offsets = places.map(|place| DVec2::new(place.x - first.x, wrapped(place.y - first.y)));
    let [low, high] = offsets.fold([DVec2::ZERO; 2], |[low, high], offset| [low.min(offset), high.max(offset)]);
    let middle = first + low.midpoint(high);
    middle.with_y(wrapped(middle.y))
}

impl Projection {
    pub fn at(degrees: DVec2) -> Self {
        let ((sin, cos), round) = (degrees.x.to_radians().sin_cos(), DVec2::from_angle(degrees.y.to_radians()));
        Self { origin: in_space(degrees), east: round.perp().extend(0.0), north: (round * -sin).extend(cos) }
    }

    /// East and north. None if it is further than `reach`.
    pub fn place(&self, degrees: DVec2, reach: f64) -> Option<DVec2> {
        let offset = in_space(degrees) - self.origin;
        (offset.length() <= reach).then(|| DVec2::new(offset.dot(self.east), offset.dot(self.north)))
    }
}
