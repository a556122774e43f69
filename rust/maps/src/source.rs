//! What a file holds, whatever its format.

use glam::DVec2;
use rustc_hash::FxHashMap;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_NODES, MAX_POINTS, MAX_TAG_BYTES, MAX_WAYS};
use crate::rules::Rules;
use crate::tags::{self, Tags, Traits};

pub(crate) const OSM_CREDIT: &str = "© OpenStreetMap contributors, under the Open Database License";
/// Heights beyond this mean that there is none.
const MAX_HEIGHT: f64 = 9000.0;

#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// Latitude and longitude.
    pub degrees: DVec2,
    /// NaN if there is none.
    pub height: f32,
    /// It is a turning circle or a small roundabout.
    pub is_circle: bool,
}

pub(crate) struct Way {
    pub id: i64,
    /// In the order of its traffic, if it is one-way.
    pub nodes: Vec<i64>,
    pub tags: Tags,
    pub traits: Traits,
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

impl Node {
    pub fn new(latitude: f64, longitude: f64, height: Option<f64>) -> Result<Self> {
        if !(latitude.abs() <= 90.0 && longitude.abs() <= 180.0) {
            return Err(Problem::new(format!(
                "latitude {latitude} and longitude {longitude} are not degrees. If the file is in projected coordinates, save it in WGS 84 (EPSG:4326)."
            )));
        }
        let height = height.filter(|height| height.abs() < MAX_HEIGHT).map_or(f32::NAN, |height| height as f32);
        Ok(Self { degrees: DVec2::new(latitude, longitude), height, is_circle: false })
    }

    pub fn tag(&mut self, key: &str, value: &str) {
        self.is_circle |= key == "highway" && matches!(value, "turning_circle" | "turning_loop" | "mini_roundabout");
        if key == "ele" {
            self.height = tags::metres(value).filter(|it| it.abs() < MAX_HEIGHT).map_or(f32::NAN, |it| it as f32);
        }
    }

    /// For formats that have no ids: the same for points within about a centimetre.
    fn place_id(&self) -> i64 {
        let steps = (self.degrees * 1e7).round().as_i64vec2();
        (steps.x << 32) + steps.y
    }
}

impl Relation {
    pub fn add_member(&mut self, role: &str, is_node: bool, id: i64) {
        match (role, is_node) {
            ("from", false) => self.ways[0] = id,
            ("to", false) => self.ways[1] = id,
            ("via", false) if self.via_ways.len() < 16 => self.via_ways.push(id),
            ("via", true) => self.via_node = Some(id),
            _ => {}
        }
    }
}

impl<'a> Source<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let (nodes, ways, relations, credit) = Default::default();
        Self { rules, nodes, ways, relations, credit, points: 0, tag_bytes: 0 }
    }

    pub fn add_node(&mut self, id: i64, node: Node) -> Result<()> {
        self.nodes.insert(id, node);
        limits::check(self.nodes.len(), MAX_NODES, "nodes")
    }

    /// It is left out unless the rules want it.
    pub fn add_way(&mut self, id: i64, mut nodes: Vec<i64>, tags: Tags) -> Result<()> {
        let Some(traits) = Traits::of(&tags, self.rules) else { return Ok(()) };
        if traits.is_reversed {
            nodes.reverse();
        }
        self.points += nodes.len();
        self.tag_bytes += tags.iter().map(|(key, value)| 48 + key.len() + value.len()).sum::<usize>();
        self.ways.push(Way { id, nodes, tags, traits });
        limits::check(self.ways.len(), MAX_WAYS, "roads")?;
        limits::check(self.tag_bytes, MAX_TAG_BYTES, "bytes of tags")?;
        limits::check(self.points, MAX_POINTS, "points on its roads")
    }

    /// A way that joins others wherever they have a point in the same place.
    pub fn add_line(&mut self, points: &[Node], tags: Tags) -> Result<()> {
        points.iter().try_for_each(|node| self.add_node(node.place_id(), *node))?;
        self.add_way(self.ways.len() as i64, points.iter().map(Node::place_id).collect(), tags)
    }

    pub fn add_relation(&mut self, relation: Relation, tags: &Tags) -> Result<()> {
        let rule = ["restriction", "restriction:motorcar"].into_iter().find_map(|key| tags.get(key));
        let spares_cars = tags.get("except").is_some_and(|except| except.contains("motorcar"));
        if let Some(rule) = rule.filter(|rule| !spares_cars && !rule.ends_with("_on_red")) {
            self.relations.push(Relation { is_only: rule.starts_with("only_"), ..relation });
        }
        limits::check(self.relations.len(), MAX_WAYS, "turn restrictions")
    }
}
