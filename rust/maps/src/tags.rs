//! Reads a way's width, lanes, pavements and level from its tags, in the various spellings that mappers use.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::rules::{Class, Group, Rules};

pub(crate) type Tags = BTreeMap<String, String>;

const MAX_LANES: u32 = 16;
/// In metres. A width outside this range is taken for a typing error.
const WIDTHS: std::ops::RangeInclusive<f64> = 0.5..=60.0;
/// The narrowest that a lane is made, whatever the class says.
pub(crate) const NARROW_LANE: f64 = 1.5;
pub(crate) const NO_CLASS: &str = "ways are no kind of road, railway or path";
/// What an export adds to a way, and which says nothing of the road.
const BOOKKEEPING: [&str; 16] = [
    "@id",
    "id",
    "osm_id",
    "osm_way_id",
    "osm_type",
    "full_id",
    "osmid",
    "fid",
    "z_order",
    "length",
    "reversed",
    "u",
    "v",
    "key",
    "from",
    "to",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    Ground,
    Bridge,
    Tunnel,
}

/// What a way's tags and class say about it. On a one-way road, sides and directions are as its traffic sees them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WayAttributes {
    /// An index into the rules' classes.
    pub class: usize,
    pub group: Group,
    pub width: f64,
    /// Forward and backward.
    pub lanes: [u32; 2],
    /// Lanes between those two that cars do not drive along: one for turning, or a contraflow for buses.
    pub spare_lanes: u32,
    /// Left and right.
    pub pavements: [bool; 2],
    pub structure: Structure,
    /// Of two ways that cross, the one with the higher level passes over.
    pub(crate) level: i32,
    /// Traffic runs against the order of the way's nodes in the file.
    pub(crate) is_reversed: bool,
}

/// Which way traffic runs, relative to the order of a way's nodes.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Both,
    Forward,
    Backward,
}

struct Carriageway {
    /// Forward and backward.
    lanes: [u32; 2],
    spare_lanes: u32,
    width: f64,
}

pub(crate) struct Reader<'a>(pub &'a Tags);

/// Whether two ways are parts of one street.
pub(crate) fn are_alike(ways: [&Tags; 2]) -> bool {
    let [first, second] = ways.map(|tags| tags.iter().filter(|(key, _)| !BOOKKEEPING.contains(&key.as_str())));
    first.eq(second)
}

impl WayAttributes {
    /// Fails with why the way is not wanted.
    pub(crate) fn of(tags: &Tags, rules: &Rules) -> Result<Self, Cow<'static, str>> {
        let tags = Reader(tags);
        let has = |class: &Class, value: &str| class.values.iter().any(|own| own.eq_ignore_ascii_case(value.trim()));
        let fits = |class: &Class| {
            tags.0.get(&class.key).is_some_and(|values| values.split(';').any(|value| has(class, value)))
        };
        let Some((number, class)) = rules.classes.iter().enumerate().find(|(_, class)| fits(class)) else {
            let known = rules.classes.iter().find_map(|class| Some((&class.key, tags.word(&class.key)?)));
            return Err(known.map_or(NO_CLASS.into(), |(key, value)| {
                format!("ways are {key}={value:.40}, which the rules have no class for").into()
            }));
        };
        if !rules.groups.contains(&class.group) {
            return Err(format!(
                "ways are {}, which were not asked for",
                ["roads", "railways", "paths"][class.group as usize]
            )
            .into());
        }
        if tags.is_set("area") {
            return Err("ways are areas".into());
        }
        let direction = if class.group == Group::Roads { tags.direction() } else { Direction::Both };
        let is_reversed = direction == Direction::Backward;
        let structure = tags.structure();
        let mut pavements = tags.pavements(class);
        if is_reversed {
            pavements.reverse();
        }
        let Carriageway { lanes, spare_lanes, width } = match class.group {
            Group::Roads => tags.carriageway(class, direction),
            Group::Paths => Carriageway { lanes: [0; 2], spare_lanes: 0, width: tags.width().unwrap_or(class.width) },
            Group::Railways => Carriageway { lanes: [1; 2], spare_lanes: 0, width: class.width },
        };
        let layer = tags.word("layer").and_then(|layer| layer.parse::<i32>().ok()).unwrap_or(0).clamp(-9, 9);
        let level = match structure {
            Structure::Bridge if layer == 0 => 1,
            Structure::Tunnel if layer == 0 => -1,
            _ => layer,
        };
        Ok(Self {
            class: number,
            group: class.group,
            width,
            lanes,
            spare_lanes,
            pavements,
            structure,
            level,
            is_reversed,
        })
    }
}

impl Reader<'_> {
    /// A tag's value in lower case. Of a list such as `2;3`, only the first.
    pub fn word(&self, key: &str) -> Option<String> {
        Some(self.0.get(key)?.split([';', '|']).next()?.trim().to_lowercase()).filter(|word| !word.is_empty())
    }

    fn is_set(&self, key: &str) -> bool {
        self.word(key).is_some_and(|word| !matches!(&*word, "no" | "false" | "0" | "f"))
    }

    fn count(&self, key: &str) -> Option<u32> {
        let count = self.word(key)?.replace(',', ".").parse::<f64>().ok().filter(|&count| count >= 1.0)?;
        Some((count.round() as u32).min(2 * MAX_LANES))
    }

    fn width(&self) -> Option<f64> {
        let keys = ["width:carriageway", "width", "est_width"];
        keys.into_iter().filter_map(|key| metres(&self.word(key)?)).find(|width| WIDTHS.contains(width))
    }

    fn direction(&self) -> Direction {
        let is = |key: &str, words: [&str; 2]| self.word(key).is_some_and(|word| words.contains(&&*word));
        match self.word("oneway").as_deref() {
            Some("yes" | "true" | "1" | "f") => Direction::Forward,
            Some("-1" | "reverse" | "t") => Direction::Backward,
            Some("no" | "false" | "0" | "b" | "reversible" | "alternating") => Direction::Both,
            _ if self.count("lanes:backward").is_some() => Direction::Both,
            _ if is("junction", ["roundabout", "circular"]) => Direction::Forward,
            _ if is("highway", ["motorway", "motorway_link"]) => Direction::Forward,
            _ => Direction::Both,
        }
    }

    fn structure(&self) -> Structure {
        if self.is_set("bridge") {
            Structure::Bridge
        } else if self.is_set("tunnel") && self.word("tunnel").as_deref() != Some("building_passage") {
            Structure::Tunnel
        } else {
            Structure::Ground
        }
    }

    fn pavements(&self, class: &Class) -> [bool; 2] {
        let whole = self.word("sidewalk");
        let is_yes = |word: &str| matches!(word, "yes" | "both" | "true" | "1");
        ["left", "right"].map(|side| {
            let own = self.word(&format!("sidewalk:{side}")).or_else(|| self.word("sidewalk:both"));
            own.or_else(|| whole.clone()).map_or(class.has_pavements, |word| is_yes(&word) || word == side)
        })
    }

    fn carriageway(&self, class: &Class, direction: Direction) -> Carriageway {
        let contraflow = match direction {
            Direction::Forward => self.count("lanes:backward"),
            Direction::Backward => self.count("lanes:forward"),
            Direction::Both => self.count("lanes:both_ways"),
        };
        let spare_lanes = contraflow.unwrap_or(0).min(2);
        let total = self.count("lanes").map(|total| total.saturating_sub(spare_lanes).max(1));
        let forward = self.count("lanes:forward");
        let backward = self.count("lanes:backward");
        let usual_width = if direction == Direction::Both { class.width } else { class.one_way_width };
        let one_way =
            |tagged: Option<u32>| [total.or(tagged).unwrap_or((usual_width / class.lane_width) as u32).max(1), 0];
        let rest = |taken: u32| total.map_or(1, |total| total.saturating_sub(taken).max(1));
        let lanes = match (direction, forward, backward) {
            (Direction::Forward, ..) => one_way(forward),
            (Direction::Backward, ..) => one_way(backward),
            (Direction::Both, Some(forward), Some(backward)) => [forward, backward],
            (Direction::Both, Some(forward), None) => [forward, rest(forward)],
            (Direction::Both, None, Some(backward)) => [rest(backward), backward],
            (Direction::Both, None, None) => total.map_or([1; 2], |total| [total.div_ceil(2), (total / 2).max(1)]),
        };
        let lanes = lanes.map(|count| count.min(MAX_LANES));
        let count = f64::from(lanes[0] + lanes[1]);
        let implied_width = if total.is_some() || forward.is_some() || backward.is_some() {
            // The tagged total comes first, since `lanes=1` on a two-way road is one lane that both directions share.
            (class.lane_width * total.map_or(count, f64::from)).max(class.one_way_width.min(4.0))
        } else {
            usual_width
        };
        let beside = [("left", direction == Direction::Both), ("right", true)]
            .map(|(side, is_kerb)| self.kerb_lanes(side, is_kerb));
        let added =
            class.lane_width * f64::from(spare_lanes) + beside.iter().flatten().map(|lane| lane.width).sum::<f64>();
        let width = self.width().unwrap_or((implied_width.max(NARROW_LANE * count) + added).min(*WIDTHS.end()));
        // The most particular tag decides.
        let access = ["motorcar", "motor_vehicle", "vehicle", "access"].into_iter().find_map(|key| self.word(key));
        Carriageway { lanes: if access.is_some_and(|word| word == "no") { [0; 2] } else { lanes }, spare_lanes, width }
    }
}

/// Reads `5.5`, `5,5`, `5 m`, `18 ft` and `16'6"`.
pub(crate) fn metres(text: &str) -> Option<f64> {
    let text = text.trim().replace(',', ".");
    let is_numeric = |character: char| matches!(character, '0'..='9' | '.' | '-');
    let (number, unit) = text.split_at(text.find(|character| !is_numeric(character)).unwrap_or(text.len()));
    let number: f64 = number.parse().ok()?;
    let unit = unit.trim();
    let inches = |rest: &str| rest.trim_matches(['"', '\'', '″', ' ']).parse().unwrap_or(0.0);
    let metres = match (unit, unit.strip_prefix(['\'', '′'])) {
        (_, Some(rest)) => 0.3048 * number + 0.0254 * inches(rest),
        ("" | "m" | "meter" | "meters" | "metre" | "metres", _) => number,
        ("ft" | "feet" | "foot", _) => 0.3048 * number,
        ("cm", _) => 0.01 * number,
        _ => return None,
    };
    metres.is_finite().then_some(metres)
}
