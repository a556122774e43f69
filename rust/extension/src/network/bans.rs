//! The turns that a `SplineJunction` bans. The user gives arms by number, and numbers change when a road is added. So
//! each is noted as its road and its direction, and is given its number again from those.

use godot::prelude::*;
use splineworks_roads::{ArmName, ArmRef};

use crate::convert::{object, vec2};
use crate::schedule::key;

#[derive(Default)]
pub enum Bans {
    /// They have met no junction since they were set, so their numbers are all that is known.
    #[default]
    Numbered,
    /// As a scene holds them: a road's path and a direction for each arm, two arms to a turn.
    Saved(VarArray),
    Named(Vec<[ArmName; 2]>),
}

impl Bans {
    /// `numbers` is the marker's `banned_turns`.
    pub fn turns(&mut self, marker: &Gd<Node>, numbers: &Array<Vector2i>) -> Vec<[ArmRef; 2]> {
        if let Self::Saved(saved) = self {
            *self = names_in(saved, marker).map_or(Self::Numbered, Self::Named);
        }
        match self {
            Self::Named(turns) => turns.iter().map(|turn| turn.map(ArmRef::Name)).collect(),
            _ => numbers.iter_shared().map(|turn| [turn.x, turn.y].map(|arm| ArmRef::Number(arm as usize))).collect(),
        }
    }

    /// Names the turns after a junction's arms, if it has them all.
    pub fn name(&mut self, numbers: &Array<Vector2i>, arms: &[ArmName]) {
        if matches!(self, Self::Numbered) && !numbers.is_empty() {
            let turn = |turn: Vector2i| Some([*arms.get(turn.x as usize)?, *arms.get(turn.y as usize)?]);
            *self = numbers.iter_shared().map(turn).collect::<Option<_>>().map_or(Self::Numbered, Self::Named);
        }
    }

    /// The turns that a junction with these arms has. One whose road is gone is kept for when that comes back.
    pub fn numbers(&self, arms: &[ArmName]) -> Option<Array<Vector2i>> {
        let Self::Named(turns) = self else { return None };
        let number = |arm: ArmName| Some(ArmRef::Name(arm).find_in(arms)? as i32);
        Some(turns.iter().filter_map(|&[from, to]| Some(Vector2i::new(number(from)?, number(to)?))).collect())
    }

    pub fn to_saved(&self, marker: &Gd<Node>) -> VarArray {
        let turns = match self {
            Self::Numbered => return VarArray::new(),
            Self::Saved(saved) => return saved.clone(),
            Self::Named(turns) => turns,
        };
        let top = std::iter::successors(Some(marker.clone()), |node| node.get_parent()).last();
        let mut saved = VarArray::new();
        for ArmName { road, direction } in turns.as_flattened() {
            let road = object::<Node>(*road).filter(|road| top.as_ref().is_some_and(|top| top.is_ancestor_of(road)));
            saved.push(&road.map(|road| marker.get_path_to(&road)).unwrap_or_default().to_variant());
            saved.push(&Vector2::new(direction.x as f32, direction.y as f32).to_variant());
        }
        saved
    }
}

fn names_in(saved: &VarArray, marker: &Gd<Node>) -> Option<Vec<[ArmName; 2]>> {
    let arm = |index: usize| {
        let road = marker.get_node_or_null(&saved.get(index)?.try_to::<NodePath>().ok()?);
        let direction = vec2(saved.get(index + 1)?.try_to().ok()?).as_dvec2();
        Some(ArmName { road: road.map_or(0, |road| key(road.instance_id())), direction })
    };
    let turns: Vec<_> = (0..saved.len()).step_by(4).map(|at| Some([arm(at)?, arm(at + 2)?])).collect::<Option<_>>()?;
    (!turns.is_empty()).then_some(turns)
}
