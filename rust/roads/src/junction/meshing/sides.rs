//! Carries what lines each road round a junction's corners and islands.

use glam::Vec3;
use splineworks_path::{ControlPoints, End, Side};

use super::{IslandTemplate, JunctionMesh, Mesher, PlacedKerb};
use crate::flat::on_map;
use crate::junction::Junction;
use crate::junction::corners::Corner;
use crate::road::{Road, RoadSource, Roadside, Tiling};

/// Metres. A taller roadside is a wall, and does not turn into a road that has none.
const MAX_TURNING_HEIGHT: f32 = 2.5;

impl Mesher<'_> {
    pub(super) fn add_corner(&mut self, PlacedKerb { corner, points, .. }: &PlacedKerb, [from, to]: [usize; 2]) {
        let first = &self.mouths[from];
        let second = &self.mouths[to];
        let chunk = &mut self.made.chunk;
        let sink = &mut |material, piece, body| chunk.add(material, piece, body);
        corner.blend([&first.verges[Side::Right], &second.verges[Side::Left]], sink);

        // Nothing may stand where the kerb runs across a mouth.
        let outline = &self.junction.shape().outline;
        let is_in_slot = |&frame: &usize| outline.is_in_slot(on_map(points[frame]), &self.junction.arms);
        let in_slot: Vec<usize> = (1..corner.last()).filter(is_in_slot).collect();
        if let Some((first_in, last_in)) = in_slot.first().zip(in_slot.last()) {
            let roadsides = [&first.roadsides[Side::Right], &second.roadsides[Side::Left]];
            for end in End::BOTH {
                for roadside in roadsides[end] {
                    let stops = roadside.height() > MAX_TURNING_HEIGHT && !self.junction.has_roof();
                    let until = if stops { end.pick(0, corner.last()) } else { end.pick(first_in - 1, last_in + 1) };
                    corner.run_out(roadside, end, until, sink);
                }
            }
            return;
        }

        let roadsides = Matching::new(&first.roadsides[Side::Right], &second.roadsides[Side::Left], Roadside::is_like);
        for &pair in &roadsides.pairs {
            corner.blend(pair, sink);
        }
        for end in End::BOTH {
            for roadside in &roadsides.alone[end] {
                let is_wall = roadside.height() > MAX_TURNING_HEIGHT;
                let until = if is_wall { end.pick(0, corner.last()) } else { roadsides.last_frame(end, corner) };
                corner.run_out(roadside, end, until, sink);
            }
        }

        let roads = [from, to].map(|arm| &*self.junction.arms[arm].road);
        let name = |end: End, tiling: &Tiling| &roads[end].source.style.layers[tiling.roadside_layer.layer].name;
        let are_alike = |a: &Tiling, b: &Tiling| name(End::Start, a) == name(End::End, b);
        let tilings = Matching::new(&first.tilings[Side::Right], &second.tilings[Side::Left], are_alike);
        for pair in &tilings.pairs {
            // They keep with the rail that they carry, which blends from its place beside one road to its place beside the other.
            let reaches = pair.map(|tiling| tiling.offset.x * tiling.roadside_layer.side.pick(-1.0, 1.0));
            let line: Vec<Vec3> =
                corner.trace(End::BOTH.map(|end| corner.outside(end, reaches[end] - reaches[End::Start]))).collect();
            self.made.add_tiles(
                self.junction,
                roads[End::Start],
                pair[End::Start],
                if reaches[0] == reaches[1] { points } else { &line },
                false,
            );
        }
        for end in End::BOTH {
            // The lamps on a tunnel's wall stop where that does.
            let arm = &self.junction.arms[[from, to][end]];
            if arm.road.has_roof_at(arm.section.distance) {
                continue;
            }
            let until = tilings.last_frame(end, corner);
            for tiling in &tilings.alone[end] {
                self.made.add_tiles(
                    self.junction,
                    roads[end],
                    tiling,
                    end.pick(&points[..=until], &points[until..]),
                    false,
                );
            }
        }
    }

    pub(super) fn add_island(
        &mut self,
        PlacedKerb { corner, points, .. }: &PlacedKerb,
        IslandTemplate { road, mouth, start, .. }: &IslandTemplate,
    ) {
        let chunk = &mut self.made.chunk;
        for roadside in [&mouth.verges[Side::Right]].into_iter().chain(&mouth.roadsides[Side::Right]) {
            corner.encircle(roadside, start, &mut |material, piece, body| chunk.add(material, piece, body));
        }
        for tiling in &mouth.tilings[Side::Right] {
            self.made.add_tiles(self.junction, road, tiling, points, true);
        }
    }
}

impl JunctionMesh {
    fn add_tiles(
        &mut self,
        junction: &Junction,
        road: &Road,
        Tiling { roadside_layer, offset }: &Tiling,
        kerb: &[Vec3],
        closed: bool,
    ) {
        let mut points = ControlPoints { closed, ..ControlPoints::through(kerb) };
        // The outside is on a kerb's right.
        if roadside_layer.side == Side::Left {
            points.positions.reverse();
        }
        let RoadSource { style, options, .. } = &road.source;
        let layer = (roadside_layer.layer, roadside_layer.mirrored);
        self.absorb(road, style.plan_sweep_along(layer, &points, *offset, junction.has_roof(), options));
    }
}

/// What the two roads of a corner have beside them.
struct Matching<'a, T> {
    /// Those that are alike, and so run on into each other.
    pairs: Vec<[&'a T; 2]>,
    /// What is left at each end.
    alone: [Vec<&'a T>; 2],
}

impl<'a, T> Matching<'a, T> {
    fn new(at_start: &'a [T], at_end: &'a [T], are_alike: impl Fn(&T, &T) -> bool) -> Self {
        let mut pairs = Vec::new();
        let mut alone = [Vec::new(), at_end.iter().collect()];
        for item in at_start {
            match alone[End::End].iter().position(|other| are_alike(item, other)) {
                Some(other) => pairs.push([item, alone[End::End].remove(other)]),
                None => alone[End::Start].push(item),
            }
        }
        Self { pairs, alone }
    }

    /// What only one road has goes all the way round the corner, or halfway if the other road has things of its own.
    fn last_frame(&self, from: End, corner: &Corner) -> usize {
        if self.alone[from.opposite()].is_empty() { from.pick(corner.last(), 0) } else { corner.middle() }
    }
}
