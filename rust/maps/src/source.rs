//! What a file holds, whatever its format.

use std::hash::BuildHasher;

use glam::DVec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use splineworks_path::random::mix;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_POINTS, MAX_TAG_BYTES, MAX_WAYS};
use crate::omissions::Omissions;
use crate::rules::Rules;
use crate::tags::{self, Tags, WayAttributes};

pub(crate) const OSM_CREDIT: &str = "© OpenStreetMap contributors, under the Open Database License";
/// In metres. Files use heights beyond this to mean that there is none.
const MAX_HEIGHT: f64 = 9000.0;
/// Points that have no ids are matched on a grid of this many steps to a degree, about a centimetre each.
const STEPS_PER_DEGREE: f64 = 1e7;
/// In metres. Points in one place whose heights differ by more are on different roads.
pub(crate) const SAME_LEVEL: f64 = 1.5;
/// Of each role in a relation.
const MAX_MEMBERS: usize = 16;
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
    pub has_lights: bool,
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
    pub ways: [Vec<i64>; 2],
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
    pub omissions: Omissions,
    /// The file says where its ways join. Otherwise they were drawn, and join where they meet.
    pub has_ids: bool,
    /// The nodes that the second pass is to find. None during the first.
    wanted: Option<FxHashSet<i64>>,
    has_own_nodes: bool,
    /// A hash of each line's points, whichever way they run.
    lines: FxHashSet<u64>,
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
        Ok(Self {
            degrees: DVec2::new(latitude, longitude),
            height: height_or_nan(height),
            is_circle: false,
            has_lights: false,
        })
    }

    pub fn tag(&mut self, key: &str, value: &str) {
        self.is_circle |= key == "highway" && matches!(value, "turning_circle" | "turning_loop" | "mini_roundabout");
        self.has_lights |= key == "highway" && value == "traffic_signals";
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
        let members = match (role, is_node) {
            ("from", false) => &mut self.ways[0],
            ("to", false) => &mut self.ways[1],
            ("via", false) => &mut self.via_ways,
            ("via", true) => return self.via_node = Some(id),
            _ => return,
        };
        if members.len() < MAX_MEMBERS {
            members.push(id);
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
            omissions: Omissions::default(),
            has_ids: false,
            wanted: None,
            has_own_nodes: false,
            lines: FxHashSet::default(),
            points: 0,
            tag_bytes: 0,
        }
    }

    /// Ends the first pass. False if there is no need of a second.
    pub fn look_for_nodes(&mut self) -> bool {
        if self.has_own_nodes {
            self.wanted = Some(self.ways.iter().flat_map(|way| &way.nodes).copied().collect());
        }
        self.has_own_nodes
    }

    pub fn wants_ways(&self) -> bool {
        self.wanted.is_none()
    }

    pub fn wants_node(&self, id: i64) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| wanted.contains(&id))
    }

    /// A node that comes again keeps what its tags said before.
    pub fn add_node(&mut self, id: i64, node: Node) {
        let known = self.nodes.entry(id).or_insert(node);
        let height = if node.height.is_nan() { known.height } else { node.height };
        *known = Node {
            height,
            is_circle: known.is_circle || node.is_circle,
            has_lights: known.has_lights || node.has_lights,
            ..node
        };
    }

    /// Does nothing if the rules do not want the way. `placed` are those of its nodes that came with it.
    pub fn add_way(&mut self, id: i64, nodes: Vec<i64>, tags: Tags, placed: &[(i64, Node)]) -> Result<()> {
        let Some(traits) = self.wants_ways().then(|| self.traits_of(&tags)).flatten() else { return Ok(()) };
        (self.has_ids, self.has_own_nodes) = (true, true);
        placed.iter().for_each(|&(id, node)| self.add_node(id, node));
        self.keep(Way { id, nodes, tags, traits })
    }

    fn traits_of(&mut self, tags: &Tags) -> Option<WayAttributes> {
        WayAttributes::of(tags, self.rules).map_err(|cause| self.omissions.add(&cause)).ok()
    }

    fn keep(&mut self, mut way: Way) -> Result<()> {
        if way.traits.is_reversed {
            way.nodes.reverse();
        }
        self.points += way.nodes.len();
        self.tag_bytes += way.tags.iter().map(|(key, value)| TAG_OVERHEAD + key.len() + value.len()).sum::<usize>();
        self.ways.push(way);
        limits::check(self.ways.len(), MAX_WAYS, "roads")?;
        limits::check(self.tag_bytes, MAX_TAG_BYTES, "bytes of tags")?;
        limits::check(self.points, MAX_POINTS, "points on its roads")
    }

    /// Adds a way whose points have no ids. It joins other ways wherever they have a point in the same place, at the same height.
    pub fn add_line(&mut self, points: &[Node], tags: Tags) -> Result<()> {
        let Some(traits) = self.traits_of(&tags) else { return Ok(()) };
        let mut nodes = Vec::with_capacity(points.len());
        for &node in points {
            let ids =
                std::iter::successors(Some(node.place_id()), |&id| Some(mix([id as u64]) as i64)).take(MAX_MEMBERS);
            let is_apart = |id: &i64| {
                self.nodes.get(id).is_some_and(|known| f64::from((known.height - node.height).abs()) > SAME_LEVEL)
            };
            let id = { ids }.find(|id| !is_apart(id)).unwrap_or(node.place_id());
            self.add_node(id, node);
            nodes.push(id);
        }
        let backward: Vec<i64> = nodes.iter().rev().copied().collect();
        let is_one_way = traits.lanes[0] > 0 && traits.lanes[1] == 0;
        if !self.lines.insert(FxBuildHasher.hash_one((
            if is_one_way { &nodes } else { (&nodes).min(&backward) },
            traits.class,
            traits.level,
        ))) {
            self.omissions.add("lines repeat another");
            return Ok(());
        }
        self.keep(Way { id: self.ways.len() as i64, nodes, tags, traits })
    }

    /// Drops the lines so far, which were taken for roads only because no line had said what it was.
    pub fn forget_lines(&mut self) {
        self.omissions.add_many(self.ways.len(), tags::NO_CLASS);
        (self.ways, self.nodes, self.lines, self.points, self.tag_bytes) = Default::default();
    }

    pub fn add_relation(&mut self, relation: Relation, tags: &Tags) -> Result<()> {
        let rule = ["restriction", "restriction:motorcar"].into_iter().find_map(|key| tags.get(key));
        let exempts_cars = tags.get("except").is_some_and(|except| except.contains("motorcar"));
        if rule.is_none() && self.wants_ways() && tags.keys().any(|key| key.starts_with("restriction")) {
            self.omissions.add("turn restrictions are for other vehicles, or for set times");
        }
        if let Some(rule) = rule
            && self.wants_ways()
            && !exempts_cars
            && !rule.ends_with("_on_red")
        {
            self.relations.push(Relation { is_only: rule.starts_with("only_"), ..relation });
        }
        limits::check(self.relations.len(), MAX_WAYS, "turn restrictions")
    }
}
