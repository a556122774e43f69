//! What a way's tags say of it, in the spellings that people use.

use std::collections::BTreeMap;

use crate::rules::{Class, Group, Rules};

pub type Tags = BTreeMap<String, String>;

const MAX_LANES: u32 = 16;
/// A width outside these is a slip of the pen.
const WIDTHS: std::ops::RangeInclusive<f64> = 0.5..=60.0;
/// The narrowest that a lane is made, whatever the class says.
const NARROW_LANE: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    Ground,
    Bridge,
    Tunnel,
}

/// Sides and directions are as the traffic of a one-way road sees them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    pub class: usize,
    pub group: Group,
    pub width: f64,
    /// Forward and backward.
    pub lanes: [u32; 2],
    /// Left and right.
    pub pavements: [bool; 2],
    pub structure: Structure,
    /// Of two ways that cross, the one with the higher passes over.
    pub(crate) level: i32,
    /// Traffic runs against the order of its nodes.
    pub(crate) is_reversed: bool,
}

struct Reader<'a>(&'a Tags);

impl Traits {
    /// None if the way is not wanted.
    pub(crate) fn of(tags: &Tags, rules: &Rules) -> Option<Self> {
        let tags = Reader(tags);
        let fits = |class: &Class| tags.word(&class.key).is_some_and(|word| class.values.contains(&word));
        let (number, class) = rules.classes.iter().enumerate().find(|(_, class)| fits(class))?;
        if !rules.groups.contains(&class.group) || tags.is_set("area") {
            return None;
        }
        let (direction, structure) = (tags.direction().filter(|_| class.group == Group::Roads), tags.structure());
        let (is_reversed, mut pavements) = (direction == Some(-1), tags.pavements(class));
        pavements.rotate_left(usize::from(is_reversed));
        let (lanes, width) = match class.group {
            Group::Roads => tags.carriageway(class, direction),
            Group::Paths => ([0; 2], tags.width().unwrap_or(class.width)),
            Group::Railways => ([1; 2], class.width),
        };
        let layer = tags.word("layer").and_then(|layer| layer.parse::<i32>().ok()).unwrap_or(0).clamp(-9, 9);
        let level = match structure {
            Structure::Bridge if layer == 0 => 1,
            Structure::Tunnel if layer == 0 => -1,
            _ => layer,
        };
        Some(Self { class: number, group: class.group, width, lanes, pavements, structure, level, is_reversed })
    }
}

impl Reader<'_> {
    /// In lower case. Of a list such as `2;3`, the first.
    fn word(&self, key: &str) -> Option<String> {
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
        let widths = ["width:carriageway", "width", "est_width"].into_iter().filter_map(|key| metres(&self.word(key)?));
        { widths }.find(|width| WIDTHS.contains(width))
    }

    /// 1 with the nodes, -1 against them, and none for both ways.
    fn direction(&self) -> Option<i32> {
        let is = |key: &str, words: [&str; 2]| self.word(key).is_some_and(|word| words.contains(&&*word));
        match self.word("oneway").as_deref() {
            Some("yes" | "true" | "1" | "f") => Some(1),
            Some("-1" | "reverse" | "t") => Some(-1),
            Some("no" | "false" | "0" | "reversible" | "alternating") => None,
            _ => (is("junction", ["roundabout", "circular"]) || is("highway", ["motorway", "motorway_link"]))
                .then_some(1),
        }
    }

    fn structure(&self) -> Structure {
        match () {
            _ if self.is_set("bridge") => Structure::Bridge,
            _ if self.is_set("tunnel") && self.word("tunnel").as_deref() != Some("building_passage") => {
                Structure::Tunnel
            }
            _ => Structure::Ground,
        }
    }

    fn pavements(&self, class: &Class) -> [bool; 2] {
        let (whole, is_yes) = (self.word("sidewalk"), |word: &str| matches!(word, "yes" | "both" | "true" | "1"));
        ["left", "right"].map(|side| {
            let own = self.word(&format!("sidewalk:{side}")).or_else(|| self.word("sidewalk:both"));
            own.or_else(|| whole.clone()).map_or(class.has_pavements, |word| is_yes(&word) || word == side)
        })
    }

    /// The lanes and the width.
    fn carriageway(&self, class: &Class, direction: Option<i32>) -> ([u32; 2], f64) {
        let (all, ways) = (self.count("lanes"), ["lanes:forward", "lanes:backward"].map(|key| self.count(key)));
        let usual = if direction.is_some() { class.one_way_width } else { class.width };
        let rest = |taken: u32| all.map_or(1, |all| all.saturating_sub(taken).max(1));
        let lanes = match (direction, ways) {
            (Some(way), _) => {
                [all.or(ways[usize::from(way < 0)]).unwrap_or((usual / class.lane_width) as u32).max(1), 0]
            }
            (None, [Some(forward), Some(backward)]) => [forward, backward],
            (None, [Some(forward), None]) => [forward, rest(forward)],
            (None, [None, Some(backward)]) => [rest(backward), backward],
            (None, [None, None]) => all.map_or([1; 2], |all| [all.div_ceil(2), (all / 2).max(1)]),
        };
        let lanes = lanes.map(|count| count.min(MAX_LANES));
        let count = f64::from(lanes[0] + lanes[1]);
        // One lane for both ways is a narrow road, on which they share the width.
        let counted = (all.is_some() || ways != [None; 2]).then(|| class.lane_width * all.map_or(count, f64::from));
        let implied = counted.map_or(usual, |width| width.max(class.one_way_width.min(4.0)));
        (lanes, self.width().unwrap_or(implied.max(NARROW_LANE * count).min(*WIDTHS.end())))
    }
}

/// Reads `5.5`, `5,5`, `5 m`, `18 ft` and `16'6"`.
pub(crate) fn metres(text: &str) -> Option<f64> {
    let text = text.trim().replace(',', ".");
    let (number, unit) =
        text.split_at(text.find(|it: char| !matches!(it, '0'..='9' | '.' | '-')).unwrap_or(text.len()));
    let (number, unit): (f64, _) = (number.parse().ok()?, unit.trim());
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
