//! What a file holds, whatever its format.

use glam::DVec2;
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_NODES, MAX_POINTS, MAX_TAG_BYTES, MAX_WAYS};
use crate::rules::Rules;
use crate::tags::{self, Tags, WayAttributes};

pub(crate) const OSM_CREDIT: &str = "© OpenStreetMap contributors, under the Open Database License";
/// In metres. Files use heights beyond this to mean that there is none.
const MAX_HEIGHT: f64 = 9000.0;
/// Points that have no ids are matched on a grid of this many steps to a degree, about a centimetre each.
const STEPS_PER_DEGREE: f64 = 1e7;
const MAX_VIA_WAYS: usize = 16;
/// In bytes, what a tag takes in memory besides its text.
const TAG_OVERHEAD: usize = 48;

#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// Latitude and longitude.
    pub degrees: DVec2,
    /// NaN if there is none.
    pub height: f32,
    /// The node is a turning circle or a small roundabout.
    pub is_circle: bool,
}

pub(crate) struct Way {
    pub id: i64,
    /// On a one-way road, these are in the direction of travel.
    pub nodes: Vec<i64>,
    pub tags: Tags,
    pub traits: WayAttributes,
}

/// A relation that bans a turn, or all but one.
#[derive(Default)]
pub(crate) struct Relation {
    /// From and to.
    pub ways: [i64; 2],
    pub via_node: Option<i64>,
    pub via_ways: Vec<i64>,
    pub is_only: bool,
}

pub(crate) struct Source<'a> {
    pub rules: &'a Rules,
    pub nodes: FxHashMap<i64, Node>,
    pub ways: Vec<Way>,
    pub relations: Vec<Relation>,
    pub credit: String,
    points: usize,
    tag_bytes: usize,
}

fn height_or_nan(height: Option<f64>) -> f32 {
    match height {
        Some(height) if height.abs() < MAX_HEIGHT => height as f32,
        _ => f32::NAN,
    }
}

impl Node {
    pub fn new(latitude: f64, longitude: f64, height: Option<f64>) -> Result<Self> {
        if !(latitude.abs() <= 90.0 && longitude.abs() <= 180.0) {
            return Err(Problem::new(format!(
                "latitude {latitude} and longitude {longitude} are not degrees. If the file is in projected coordinates, save it in WGS 84 (EPSG:4326)."
            )));
        }
        Ok(Self { degrees: DVec2::new(latitude, longitude), height: height_or_nan(height), is_circle: false })
    }

    pub fn tag(&mut self, key: &str, value: &str) {
        self.is_circle |= key == "highway" && matches!(value, "turning_circle" | "turning_loop" | "mini_roundabout");
        if key == "ele" {
            self.height = height_or_nan(tags::metres(value));
        }
    }

    /// An id made from the position, for formats that have none.
    fn place_id(&self) -> i64 {
        let steps = (self.degrees * STEPS_PER_DEGREE).round().as_i64vec2();
        (steps.x << 32) + steps.y
    }
}

impl Relation {
    pub fn add_member(&mut self, role: &str, is_node: bool, id: i64) {
        match (role, is_node) {
            ("from", false) => self.ways[0] = id,
            ("to", false) => self.ways[1] = id,
            ("via", false) if self.via_ways.len() < MAX_VIA_WAYS => self.via_ways.push(id),
            ("via", true) => self.via_node = Some(id),
            _ => {}
        }
    }
}

impl<'a> Source<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            nodes: FxHashMap::default(),
            ways: Vec::new(),
            relations: Vec::new(),
            credit: String::new(),
            points: 0,
            tag_bytes: 0,
        }
    }

    pub fn add_node(&mut self, id: i64, node: Node) -> Result<()> {
        self.nodes.insert(id, node);
        limits::check(self.nodes.len(), MAX_NODES, "nodes")
    }

    /// Does nothing if the rules do not want the way.
    pub fn add_way(&mut self, id: i64, mut nodes: Vec<i64>, tags: Tags) -> Result<()> {
        let Some(traits) = WayAttributes::of(&tags, self.rules) else { return Ok(()) };
        if traits.is_reversed {
            nodes.reverse();
        }
        self.points += nodes.len();
        self.tag_bytes += tags.iter().map(|(key, value)| TAG_OVERHEAD + key.len() + value.len()).sum::<usize>();
        self.ways.push(Way { id, nodes, tags, traits });
        limits::check(self.ways.len(), MAX_WAYS, "roads")?;
        limits::check(self.tag_bytes, MAX_TAG_BYTES, "bytes of tags")?;
        limits::check(self.points, MAX_POINTS, "points on its roads")
    }

    /// Adds a way whose points have no ids. It joins other ways wherever they have a point in the same place.
    pub fn add_line(&mut self, points: &[Node], tags: Tags) -> Result<()> {
        for node in points {
            self.add_node(node.place_id(), *node)?;
        }
        self.add_way(self.ways.len() as i64, points.iter().map(Node::place_id).collect(), tags)
    }

    pub fn add_relation(&mut self, relation: Relation, tags: &Tags) -> Result<()> {
        let rule = ["restriction", "restriction:motorcar"].into_iter().find_map(|key| tags.get(key));
        let exempts_cars = tags.get("except").is_some_and(|except| except.contains("motorcar"));
        if let Some(rule) = rule
            && !exempts_cars
            && !rule.ends_with("_on_red")
        {
            self.relations.push(Relation { is_only: rule.starts_with("only_"), ..relation });
        }
        limits::check(self.relations.len(), MAX_WAYS, "turn restrictions")
    }
}
