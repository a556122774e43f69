//! What the host tells a vehicle, and hears from it.

/// In metres. A shorter wheelbase would turn with a jerk at each corner of a lane.
pub(super) const LEAST_WHEELBASE: f64 = 1.5;

/// The host's name for a driver.
pub type DriverKey = u64;

#[derive(Clone, Copy, Debug)]
pub struct DriverParameters {
    /// In metres a second. On track, a negative speed backs.
    pub speed: f64,
    pub wheelbase: f64,
    /// From its middle to that of the car in front, when both stand.
    pub spacing: f64,
    /// At the end of a one-way road, it starts again where it first did.
    pub loops: bool,
}

/// What a step has brought about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// At its goal, or at the end of a one-way road.
    pub has_arrived: bool,
    pub has_jumped: bool,
    /// There is no longer a way to its goal, so it has given that up.
    pub has_lost_route: bool,
}
