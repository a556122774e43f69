//! Fits a segmented path to the world, with the results of the host's ray casts.

use std::sync::Arc;

use super::segment::{Probed, Segment, SegmentGeometry};
use super::segmented_path::SegmentedPath;
use crate::ids::{Id, realign};
use crate::limits::MAX_PROBES;
use crate::measured::Path;

impl SegmentedPath {
    /// Makes this the probed version of `unprobed`. `probe` is called only for segments that have no result yet, and for
    /// none if `probe_count` says that the whole path needs too many.
    ///
    /// False if `probe` failed for any segment, in which case this path must not be used.
    pub fn probe(
        &mut self,
        unprobed: &Self,
        probe_count: impl Fn(&Path) -> usize,
        mut probe: impl FnMut(&Arc<Path>) -> Option<Probed>,
    ) -> bool {
        let sources: Vec<Id> = unprobed.segments.iter().map(|segment| segment.id).collect();
        let mut unanswered = Vec::new();
        realign(
            &mut self.segments,
            |segment| segment.source,
            &sources,
            |index, _| {
                unanswered.push(index);
                unprobed.segments[index].clone()
            },
        );
        self.points = unprobed.points.clone();
        self.warnings = unprobed.warnings.clone();
        if let Some(counts) = self.probe_counts(&unanswered, probe_count) {
            for (index, probes) in unanswered.into_iter().zip(counts) {
                let segment = &unprobed.segments[index];
                let Some(mut probed) = probe(segment.path()) else { return false };
                probed.probes = probes;
                probed.warnings.extend(&segment.geometry.probed.warnings);
                let geometry =
                    SegmentGeometry { points: segment.geometry.points.clone(), pins: segment.geometry.pins, probed };
                self.segments[index] = Segment { source: segment.id, ..Segment::new(geometry, segment.window.clone()) };
            }
        } else {
            self.segments =
                unprobed.segments.iter().map(|segment| Segment { source: Id::default(), ..segment.clone() }).collect();
            self.warnings.warn(format!(
                "The spline would need more than {MAX_PROBES} probes of the world. Raise terrain_spacing or support_spacing, or split it."
            ));
        }
        for (segment, source) in self.segments.iter_mut().zip(&unprobed.segments) {
            segment.window = source.window.clone();
            segment.first_point = source.first_point;
        }
        self.lay_end_to_end();
        true
    }

    /// How many probes each of the `unanswered` segments needs. None if the whole path needs too many.
    fn probe_counts(&self, unanswered: &[usize], probe_count: impl Fn(&Path) -> usize) -> Option<Vec<usize>> {
        // Probing refuses any one segment that is over the limit, so a path of one is spared the time of counting.
        if self.segments.len() == 1 {
            return Some(vec![0; unanswered.len()]);
        }
        let mut total: usize = self.segments.iter().map(|segment| segment.geometry.probed.probes).sum();
        let mut counts = Vec::with_capacity(unanswered.len());
        for &index in unanswered {
            let count = probe_count(self.segments[index].path());
            total += count;
            if total > MAX_PROBES {
                return None;
            }
            counts.push(count);
        }
        Some(counts)
    }

    /// Whether probing found the same heights and footings for both paths.
    pub fn has_same_probe_results(&self, other: &Self) -> bool {
        self.segments.len() == other.segments.len()
            && self.segments.iter().zip(&other.segments).all(|(own, other)| {
                let (own, other) = (&own.geometry.probed, &other.geometry.probed);
                own.heights == other.heights && own.footings == other.footings
            })
    }
}
