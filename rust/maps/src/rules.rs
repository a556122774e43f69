//! Which ways to import, and the defaults for what their tags do not say.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Group {
    #[default]
    Roads,
    Railways,
    Paths,
}

/// A place on the earth, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LatLon {
    pub latitude: f64,
    pub longitude: f64,
}

/// The ways whose tag `key` has one of some values.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub key: String,
    pub values: Vec<String>,
    pub group: Group,
    pub width: f64,
    pub one_way_width: f64,
    pub lane_width: f64,
    pub has_pavements: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// A way belongs to the first class that fits it.
    pub classes: Vec<Class>,
    pub groups: Vec<Group>,
    /// With none, the middle of the map is used.
    pub origin: Option<LatLon>,
}
