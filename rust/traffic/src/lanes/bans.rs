//! Runs of turns that may not be taken one after another, though each is legal alone.
//!
//! As in Aho and Corasick's string search, a drive carries only the longest end of itself that begins some ban.

use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::Polyline;
use splineworks_path::random::mix;

use super::{LaneId, Lanes};

/// A drive follows a banned line if it is no longer than this many times the line, and these metres more.
const MAX_STRETCH: f64 = 1.25;
const MAX_EXTRA: f64 = 20.0;
/// A longer run of turns is not banned, since a drive remembers each.
const MAX_TURNS: usize = 32;

/// One junction's way from an arm to another, by any of its lanes.
type Movement = u64;

/// How far into a ban a drive has got. It is a hash of those turns, so it holds through edits elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Trail(u64);

#[derive(Default)]
pub(super) struct Bans {
    beginnings: FxHashMap<Trail, Vec<Movement>>,
    whole: FxHashSet<Trail>,
}

impl Trail {
    fn of(movements: &[Movement]) -> Self {
        Self(movements.iter().fold(0, |hash, &movement| mix([hash, movement])))
    }
}

impl Lanes {
    /// Bans the shortest drive from the start of each line to its end, in place of any earlier bans. A line that no drive
    /// follows bans nothing.
    #[must_use]
    pub fn banning(mut self, lines: &[Polyline]) -> Self {
        // The old bans must not bend the drives that find the new ones.
        self.bans = Default::default();
        let mut bans = Bans::default();
        for movements in lines.iter().filter_map(|line| self.movements_along(line)) {
            for length in 1..movements.len() {
                bans.beginnings.insert(Trail::of(&movements[..length]), movements[..length].to_vec());
            }
            bans.whole.insert(Trail::of(&movements));
        }
        self.bans = bans.into();
        self
    }

    fn movements_along(&self, line: &Polyline) -> Option<Vec<Movement>> {
        let legs = self.legs_within(line.at(0.0), line.end(), MAX_STRETCH * line.length() + MAX_EXTRA)?;
        let ends_in_junction = [legs.first()?, legs.last()?].iter().any(|leg| self[leg.lane].is_turn());
        let movements: Vec<Movement> = legs.iter().filter_map(|leg| self.movement(leg.lane)).collect();
        (!ends_in_junction && (1..=MAX_TURNS).contains(&movements.len())).then_some(movements)
    }

    fn movement(&self, lane: LaneId) -> Option<Movement> {
        let [from, to] = self[lane].arms?;
        Some(mix([lane.slot.into(), from as u64, to as u64]))
    }

    /// The trail of a drive that goes on into a lane. None if that would complete a ban.
    pub(crate) fn trail_into(&self, trail: Trail, lane: LaneId) -> Option<Trail> {
        let Bans { beginnings, whole } = &*self.bans;
        if whole.is_empty() {
            return Some(Trail::default());
        }
        let Some(movement) = self.movement(lane) else { return Some(trail) };
        let mut movements = beginnings.get(&trail).cloned().unwrap_or_default();
        movements.push(movement);
        let mut ends = (0..movements.len()).map(|first| Trail::of(&movements[first..]));
        if ends.clone().any(|end| whole.contains(&end)) {
            return None;
        }
        Some(ends.find(|end| beginnings.contains_key(end)).unwrap_or_default())
    }

    pub(crate) fn allows(&self, trail: Trail, way: &[LaneId]) -> bool {
        way.iter().try_fold(trail, |trail, &lane| self.trail_into(trail, lane)).is_some()
    }
}
