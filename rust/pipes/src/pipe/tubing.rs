//! The tube of each strand, which stops at junctions and valves: swept, or assembled from a kit's pieces.

use glam::Vec3A;
use splineworks_layers::{SectionStyle, Sweep};
use splineworks_mesh::{Attachments, PlacementKind};
use splineworks_path::{End, Interval, Result};

use super::EndPiece;
use super::fitter::{Break, Fitter, facing};
use super::fittings::Fitting;
use super::runs::Run;

/// The cosine of 20 degrees: a sharper mitre is shaded as an edge.
const HARD_MITRE_COS: f32 = 0.94;

impl Fitter<'_, '_> {
    /// The kit's valve takes the place of the tube between its ports.
    pub(super) fn break_at_valves(&mut self, attachments: &Attachments) {
        let mut valves = attachments.inlines.iter().filter(|inline| inline.model.is_valve()).peekable();
        if valves.peek().is_none() || self.pipe.kit.model(Fitting::Valve).is_none() {
            return;
        }
        let Some([back, ahead]) =
            self.fitting(Fitting::Valve, self.tube.radius).and_then(|model| model.ports_in_line())
        else {
            return;
        };
        for distance in valves.filter_map(|valve| self.path.point_distance(valve.point)) {
            let size = f64::from(self.radius_at(distance) / self.tube.radius);
            let range = Interval::new(distance - size * f64::from(back), distance + size * f64::from(ahead));
            if self.is_straight(range) {
                self.breaks.push(Break { strand: None, range, seams: [None; 2] });
            }
        }
    }

    /// Returns the runs of the first strand, if the pipe is assembled.
    pub(super) fn add_tubing(&mut self, attachments: &Attachments) -> Result<Option<Vec<Interval>>> {
        if self.tube.pieces.is_empty() {
            for strand in 0..self.tube.strands.len() {
                let gaps: Vec<Interval> = self.gaps(strand).iter().map(|gap| gap.range).collect();
                let mut sweep = Sweep { caps: self.pipe.caps, ..self.sweep(strand) };
                sweep.mouths.distances = gaps.iter().flat_map(|gap| gap.ends()).collect();
                Sweep { gaps, ..sweep }.plan(self.planner)?;
            }
            return Ok(None);
        }
        self.add_elbows()?;
        for strand in 0..self.tube.strands.len() {
            let runs = self.runs(strand);
            for &run in &runs {
                self.add_run(strand, run)?;
            }
            for end in End::BOTH.into_iter().filter(|&end| attachments.landings[end].is_none()) {
                self.add_end_cap(strand, &runs, end)?;
            }
        }
        Ok(Some(self.runs(0).iter().map(|run| run.range).collect()))
    }

    /// A generated length of an assembled pipe. On a loop, it may cross the seam.
    pub(super) fn add_tube(&mut self, strand: usize, range: Interval) -> Result<()> {
        for lap in self.laps() {
            let extent = range.shifted(lap).intersection(self.path.range());
            if extent.start < extent.end {
                let mut sweep = Sweep { extent, ..self.sweep(strand) };
                sweep.mouths.distances = range.shifted(lap).ends().into();
                sweep.plan(self.planner)?;
            }
        }
        Ok(())
    }

    /// A capped sweep along the whole of one strand.
    fn sweep(&self, strand: usize) -> Sweep {
        let (uv, profile) = (self.pipe.uv, &self.tube.profile);
        let style = SectionStyle {
            material: self.tube.material,
            uv,
            v: uv.v(self.path, self.path.cuts.range, self.tube.perimeter),
            hard_cos: self.tube.hard_cos,
            mirror: false,
            flip: false,
        };
        let (alignment, displacement) = self.tube.course(strand, &self.lay);
        Sweep {
            shape: profile.shape(&style),
            alignment,
            displacement,
            extent: Interval::EVERYTHING,
            gaps: Vec::new(),
            mouths: Default::default(),
            overhangs: false,
            shaping: None,
            accuracy: self.pipe.accuracy(self.tube),
            hard_cos: HARD_MITRE_COS,
            caps: [true; 2],
            flat: false,
            max_stray: f32::INFINITY,
            collide: true,
        }
    }

    /// One strand's breaks in order, with those that overlap as one. A loop's are repeated on the laps before and after.
    pub(super) fn gaps(&self, strand: usize) -> Vec<Break> {
        let own = self.breaks.iter().filter(|each| each.strand.is_none_or(|other| other == strand));
        let mut gaps: Vec<Break> = own
            .flat_map(|&each| self.laps().map(move |lap| Break { range: each.range.shifted(lap), ..each }))
            .collect();
        gaps.sort_by(|a, b| a.range.start.total_cmp(&b.range.start));
        gaps.dedup_by(|next, kept| {
            let overlaps = next.range.start <= kept.range.end;
            if overlaps && next.range.end > kept.range.end {
                (kept.range.end, kept.seams[End::End]) = (next.range.end, next.seams[End::End]);
            }
            overlaps
        });
        gaps
    }

    /// What the breaks leave of one strand in this segment. On a loop, the last may run on past the seam.
    fn runs(&self, strand: usize) -> Vec<Run> {
        let (gaps, whole) = (self.gaps(strand), self.path.cuts.range);
        let edge = |distance: f64| Break { strand: None, range: Interval::point(distance), seams: [None; 2] };
        let stops: Vec<Break> =
            [edge(f64::NEG_INFINITY)].into_iter().chain(gaps.iter().copied()).chain([edge(f64::INFINITY)]).collect();
        let mut runs = Vec::new();
        for [before, after] in stops.array_windows() {
            let (range, seams) =
                (Interval::new(before.range.end, after.range.start), [before.seams[End::End], after.seams[End::Start]]);
            if self.path.closed && !gaps.is_empty() {
                runs.extend(whole.contains_half_open(range.start).then_some(Run { range, seams }));
            } else if range.overlaps(whole) {
                let own = range.intersection(whole);
                runs.push(Run {
                    range: own,
                    seams: End::BOTH.map(|end| seams[end].filter(|_| own.at(end) == range.at(end))),
                });
            }
        }
        runs
    }

    /// The kit's cap also serves as a blind flange, unless the kit has one of those.
    fn add_end_cap(&mut self, strand: usize, runs: &[Run], end: End) -> Result<()> {
        let distance = self.path.range().at(end);
        let is_wanted = match self.pipe.end_pieces[end] {
            EndPiece::Open => self.pipe.caps[end],
            piece => self.is_capped_by_kit(piece),
        };
        let last = end.pick(runs.first(), runs.last()).filter(|run| run.range.at(end) == distance);
        let elbow = self.gaps(strand).into_iter().find(|gap| gap.range.at(end) == distance);
        let seam = match (last, elbow) {
            _ if !is_wanted || self.path.closed || self.path.cuts.seams[end] || !self.shows(distance) => return Ok(()),
            (Some(&run), _) => self.seam_at(strand, run, end),
            (None, Some(elbow)) => elbow.seams[end],
            (None, None) => return Ok(()),
        };
        let frame = self.strand_frame(distance, strand);
        if let Some(cap) = &self.tube.pieces.cap {
            self.add_placement(PlacementKind::End, frame, distance, cap.index as i64);
        }
        let outward = self.path.frame_at(distance).forward * end.outward() as f32;
        self.add_cap(facing(frame.translation, outward, Vec3A::Y), self.radius_at(distance), seam, distance)
    }

    pub(super) fn is_capped_by_kit(&self, piece: EndPiece) -> bool {
        piece == EndPiece::BlindFlange
            && self.tube.pieces.cap.is_some()
            && self.pipe.kit.model(Fitting::BlindFlange).is_none()
    }
}
