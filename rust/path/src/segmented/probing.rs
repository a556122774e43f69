//! Fits a segmented path to the world, with the results of the host's ray casts.

use std::sync::Arc;

use super::segment::{Probed, Segment, SegmentGeometry};
use super::segmented_path::SegmentedPath;
use crate::ids::{Id, realign};
use crate::limits::MAX_PROBES;
use crate::measured::Path;

impl SegmentedPath {
    /// Makes this the probed version of `unprobed`. `probe` is called only for segments that have no result yet.
    ///
    /// False if `probe` failed for any segment, in which case this path must not be used.
    pub fn probe(&mut self, unprobed: &Self, mut probe: impl FnMut(&Arc<Path>) -> Option<Probed>) -> bool {
        let mut is_answered = true;
        let mut probes = 0;
        let sources: Vec<Id> = unprobed.segments.iter().map(|segment| segment.id).collect();
        realign(
            &mut self.segments,
            |segment| segment.source,
            &sources,
            |index, _| {
                let segment = &unprobed.segments[index];
                if !is_answered || probes > MAX_PROBES {
                    return segment.clone();
                }
                let Some(mut probed) = probe(segment.path()) else {
                    is_answered = false;
                    return segment.clone();
                };
                probes += probed.probes;
                probed.warnings.extend(&segment.geometry.probed.warnings);
                let geometry =
                    SegmentGeometry { points: segment.geometry.points.clone(), pins: segment.geometry.pins, probed };
                Segment { source: segment.id, ..Segment::new(geometry, segment.window.clone()) }
            },
        );
        for (segment, source) in self.segments.iter_mut().zip(&unprobed.segments) {
            segment.window = source.window.clone();
            segment.first_point = source.first_point;
        }
        self.points = unprobed.points.clone();
        self.warnings = unprobed.warnings.clone();
        if self.segments.iter().map(|segment| segment.geometry.probed.probes).sum::<usize>() > MAX_PROBES {
            self.segments =
                unprobed.segments.iter().map(|segment| Segment { source: Id::default(), ..segment.clone() }).collect();
            self.warnings.warn(format!(
                "The spline would need more than {MAX_PROBES} probes of the world. Raise terrain_spacing or support_spacing, or split it."
            ));
        }
        self.lay_end_to_end();
        is_answered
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
