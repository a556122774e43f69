//! A street's row of lanes, where its tags say more than how many there are.

use splineworks_layers::{Lane, LaneKind};

use crate::tags::{NARROW_LANE, Reader, Tags, WayAttributes};

/// Metres.
const CYCLE_WIDTH: f64 = 1.5;
const PARKING_WIDTH: f64 = 2.0;
const MAX_SPEED_KMH: f64 = 400.0;

impl Reader<'_> {
    /// The lanes that are not driven on beside one kerb, from the traffic outward. `side` is "left" or "right".
    pub fn kerb_lanes(&self, side: &str, is_kerb_of_traffic: bool) -> Vec<Lane> {
        let sided = |key: &str| self.word(&format!("{key}:{side}")).or_else(|| self.word(&format!("{key}:both")));
        let cycleway = sided("cycleway").or_else(|| self.word("cycleway").filter(|_| is_kerb_of_traffic));
        let parks = sided("parking").is_some_and(|word| word == "lane")
            || sided("parking:lane")
                .is_some_and(|word| matches!(&*word, "parallel" | "diagonal" | "perpendicular" | "marked"));
        let lanes = [
            (cycleway.is_some_and(|word| word == "lane"), LaneKind::Cycle, CYCLE_WIDTH),
            (parks, LaneKind::Parking, PARKING_WIDTH),
        ];
        lanes
            .into_iter()
            .filter(|lane| lane.0)
            .map(|(_, kind, width)| Lane { kind, width, ..Lane::default() })
            .collect()
    }

    /// In metres a second. Reads `50`, `50 km/h`, `30 mph` and `walk`.
    fn speed(&self, key: &str) -> Option<f64> {
        let word = self.word(key)?;
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let kmh = match word.strip_suffix("mph") {
            Some(miles) => number(miles)? * 1.609_344,
            None if word == "walk" => 7.0,
            None => number(word.trim_end_matches("km/h"))?,
        };
        (kmh > 0.0 && kmh < MAX_SPEED_KMH).then_some(kmh / 3.6)
    }

    /// The driving lanes of one direction, from their drivers' left. `direction` is "forward" or "backward".
    fn driving_lanes(&self, count: u32, direction: &str, is_one_way: bool) -> Vec<Lane> {
        let turns =
            self.0.get(&format!("turn:lanes:{direction}")).or_else(|| self.0.get("turn:lanes").filter(|_| is_one_way));
        let turns: Vec<u8> = turns.map(|text| text.split('|').map(turn_flags).collect()).unwrap_or_default();
        let speed_limit =
            self.speed(&format!("maxspeed:{direction}")).or_else(|| self.speed("maxspeed")).unwrap_or(0.0);
        let turns_of = |lane: usize| if turns.len() == count as usize { turns[lane] } else { 0 };
        (0..count as usize).map(|lane| Lane { turns: turns_of(lane), speed_limit, ..Lane::default() }).collect()
    }
}

fn turn_flags(text: &str) -> u8 {
    let flag = |word: &str| match word.trim() {
        "left" | "sharp_left" | "slight_left" => Lane::LEFT,
        "right" | "sharp_right" | "slight_right" => Lane::RIGHT,
        "through" => Lane::STRAIGHT,
        _ => 0,
    };
    text.split(';').map(flag).fold(0, |all, flag| all | flag)
}

/// From the street's left, sharing its width. Empty if the lane counts say it all.
pub(crate) fn row(tags: &Tags, traits: &WayAttributes, keeps_left: bool) -> Vec<Lane> {
    let (tags, [forward, backward]) = (Reader(tags), traits.lanes);
    if forward == 0 {
        return Vec::new();
    }
    let (directions, sides) = if traits.is_reversed {
        (["backward", "forward"], ["right", "left"])
    } else {
        (["forward", "backward"], ["left", "right"])
    };
    let ours = tags.driving_lanes(forward, directions[0], backward == 0);
    let theirs = tags
        .driving_lanes(backward, directions[1], false)
        .into_iter()
        .rev()
        .map(|lane| Lane { backward: true, ..lane })
        .collect();
    // A lane that both directions turn from is left empty, and may be crossed.
    let middle = vec![Lane { kind: LaneKind::Shoulder, ..Lane::default() }; traits.spare_lanes as usize];
    let mut driven = if keeps_left { [ours, middle, theirs] } else { [theirs, middle, ours] }.concat();
    let [mut left, mut right] =
        [0, 1].map(|side| tags.kerb_lanes(sides[side], backward > 0 || (side == 0) == keeps_left));
    left.reverse();
    let mut room = traits.width - left.iter().chain(&right).map(|lane| lane.width).sum::<f64>();
    let count = driven.len() as f64;
    if room < NARROW_LANE * count {
        (left, right, room) = (Vec::new(), Vec::new(), traits.width);
    }
    driven.iter_mut().for_each(|lane| lane.width = room / count);
    let all = [left, driven, right].concat();
    let is_plain = |lane: &Lane| lane.is_driven() && lane.turns == 0 && lane.speed_limit == 0.0;
    if all.iter().all(is_plain) { Vec::new() } else { all }
}
