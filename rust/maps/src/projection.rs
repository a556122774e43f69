//! From degrees to metres east and north, on the plane that is tangent to the WGS 84 ellipsoid at an origin. A
//! position in degrees has its latitude in `x` and its longitude in `y`.

use glam::{DVec2, DVec3};

const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

pub(crate) struct Projection {
    origin: DVec3,
    east: DVec3,
    north: DVec3,
}

/// Earth-centred, earth-fixed (ECEF) coordinates of a point on the ellipsoid, in metres.
pub(crate) fn earth_centred(degrees: DVec2) -> DVec3 {
    let (sin, cos) = degrees.x.to_radians().sin_cos();
    let meridian = DVec2::from_angle(degrees.y.to_radians());
    (meridian * cos).extend(sin * (1.0 - ECCENTRICITY_SQUARED)) * EQUATORIAL_RADIUS
        / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt()
}

/// The middle of the box round some places, which may lie across the date line.
pub(crate) fn middle(mut places: impl Iterator<Item = DVec2>) -> DVec2 {
    let first = places.next().unwrap_or_default();
    let wrapped = |degrees: f64| degrees - 360.0 * (degrees / 360.0).round();
    let offsets = places.map(|place| DVec2::new(place.x - first.x, wrapped(place.y - first.y)));
    let [low, high] = offsets.fold([DVec2::ZERO; 2], |[low, high], offset| [low.min(offset), high.max(offset)]);
    let middle = first + low.midpoint(high);
    middle.with_y(wrapped(middle.y))
}

impl Projection {
    pub fn at(degrees: DVec2) -> Self {
        let (sin, cos) = degrees.x.to_radians().sin_cos();
        let meridian = DVec2::from_angle(degrees.y.to_radians());
        Self { origin: earth_centred(degrees), east: meridian.perp().extend(0.0), north: (meridian * -sin).extend(cos) }
    }

    /// Metres east and north. None if the point is further than `reach` from the origin.
    pub fn place(&self, degrees: DVec2, reach: f64) -> Option<DVec2> {
        let offset = earth_centred(degrees) - self.origin;
        (offset.length() <= reach).then(|| DVec2::new(offset.dot(self.east), offset.dot(self.north)))
    }
}
