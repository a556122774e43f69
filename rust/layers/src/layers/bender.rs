//! Computes the frames that bend a model along a range of a path.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3A};
use splineworks_mesh::{
    Bent, DistanceMap, Frames, Knots, MIN_SECTION_SCALE, Mesh, Model, Planner, Rect, SliceFrame, cut, triangles_after,
};
use splineworks_path::limits::Budget;
use splineworks_path::{
    Attribute, Bounds, CORNER_COS, End, Interval, Path, Result, Ring, RingLayout, Rings, Station, Warnings, margin,
};

use super::LayerContext;

/// The cosine of a kink too slight to matter.
const SLIGHT_COS: f32 = 0.999_999;
/// With fewer vertices than this in a slice, its frame takes longer than they do.
const THIN_SLICE: usize = 48;
/// The inside of a turn keeps at least this fraction of its length.
const MIN_SPEED: f32 = 0.1;
/// A fraction of a model's greatest |z|: how far rounding may have moved its vertices.
const MODEL_ROUNDING: f64 = 1e-6;
/// Metres. A model that overruns an open path by more carries straight on, which knots cannot follow.
const MAX_OVERRUN: f64 = 1e-4;
/// Metres. A model that comes this near to a seam needs the seam's exact ring, so it gets no knots.
const NEAR_SEAM: f64 = 1e-3;

/// How a model's coordinates map onto the path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub bounds: Bounds,
    /// The distance at which the middle of the bounds lies.
    pub middle: f64,
    /// Metres of path for each unit along the model.
    pub stretch: f64,
    /// The model's (x, y) that rides on the layer's line.
    pub pivot: Vec2,
    /// A negative x mirrors.
    pub scale: Vec2,
    /// If set, `scale.x` is in widths of the path.
    pub to_width: bool,
    /// The asset has only one part. Several parts must meet exactly, so each of their slices gets a frame of its own.
    pub is_whole: bool,
    /// A random transform, applied after the bend.
    pub jitter: Option<Affine3A>,
}

impl Fit {
    fn middle_z(&self) -> f64 {
        0.5 * (f64::from(self.bounds.min.z) + f64::from(self.bounds.max.z))
    }

    #[inline]
    fn distance(&self, z: f32) -> f64 {
        self.middle + (self.middle_z() - f64::from(z)) * self.stretch
    }

    fn z(&self, distance: f64) -> f32 {
        (self.middle_z() - (distance - self.middle) / self.stretch) as f32
    }

    pub fn extent(&self) -> Interval {
        Interval::new(self.distance(self.bounds.max.z), self.distance(self.bounds.min.z))
    }
}

/// A distance at which a model is split into separate parts.
#[derive(Clone, Copy, Debug)]
struct Split {
    distance: f64,
    /// The span that starts there, if the path has a kink.
    kink: Option<usize>,
}

/// A place where the path's direction jumps.
#[derive(Clone, Copy)]
struct Kink {
    distance: f64,
    /// The span that starts there.
    span: usize,
}

/// One part of a bent model.
pub(crate) struct BentPart {
    /// The distance along the path of the part's middle.
    pub middle: f64,
    pub bent: Bent,
}

pub(crate) struct Bender<'a> {
    path: &'a Path,
    layout: RingLayout<'a>,
    tolerance: f32,
    is_upright: bool,
    /// Frames change smoothly, and no saved lightmap depends on where vertices are to the last bit.
    allows_knots: bool,
    stations: Vec<Station>,
    kinks: Vec<Kink>,
    /// The rings on which the segment meets its neighbours.
    seams: [Option<Ring>; 2],
    /// The first distance at which a model was narrowed to get round a turn.
    first_squeeze: Option<f64>,
    /// Models are placed in order, so the next is usually on this span too.
    last_span: Cell<usize>,
}

impl<'a> Bender<'a> {
    /// `half_size` is how far the models reach from the layer's line, to the side and up. Corner pieces take up the
    /// whole turn at the sorted distances `corners`.
    pub fn new(context: &LayerContext<'a>, half_size: Vec2, corners: &[f64], planner: &Planner) -> Result<Self> {
        let layout_on = |path: &'a Path| {
            let mut size = context.alignment.section_size(path, half_size.length(), 2.0 * half_size.max_element());
            size.footprint = half_size.x;
            size.response.y += 0.5;
            RingLayout::new(path, context.alignment, size, path.range(), SLIGHT_COS, &context.accuracy)
        };
        let path = context.path;
        let mut layout = layout_on(context.path);
        layout.stop_easing_at(corners);
        let stations = layout.stations(
            path.range(),
            &planner.accuracy_for_rig(context.accuracy),
            std::iter::empty(),
            &planner.budget(1),
        )?;
        let seams = [
            path.cuts.seams[End::Start].then(|| layout.seam()[1]),
            context.next.map(|next| Ring { distance: path.cuts.range.end, ..layout_on(next).seam()[0] }),
        ];
        let kinks =
            path.kinks_sharper_than(SLIGHT_COS).map(|span| Kink { distance: path.spans[span].start, span }).collect();
        Ok(Self {
            allows_knots: path.heights.is_none() && !layout.leans() && path.channels.keys.is_empty(),
            path,
            layout,
            tolerance: context.accuracy.tolerance,
            is_upright: context.alignment.upright.is_some(),
            stations,
            kinks,
            seams,
            first_squeeze: None,
            last_span: Cell::new(0),
        })
    }

    /// The entries of a sorted list that lie in a range, each with its distance there. On a loop, the range may wrap.
    fn within<'b, T>(
        &self,
        list: &'b [T],
        distance: fn(&T) -> f64,
        range: Interval,
    ) -> impl Iterator<Item = (f64, &'b T)> + use<'b, T> {
        let length = self.path.length();
        let laps = if self.path.closed {
            (range.start / length).floor() as i32..=(range.end / length).floor() as i32
        } else {
            0..=0
        };
        laps.map(move |lap| f64::from(lap) * length).flat_map(move |lap| {
            let first = list.partition_point(|entry| distance(entry) + lap < range.start);
            list[first..]
                .iter()
                .map(move |entry| (distance(entry) + lap, entry))
                .take_while(move |&(at, _)| at <= range.end)
        })
    }

    /// The distances in a range at which a sweep would have rings.
    pub fn stations_in(&self, extent: Interval) -> Vec<f64> {
        self.within(&self.stations, |station| station.distance, extent).map(|(distance, _)| distance).collect()
    }

    /// The longest that a triangle may be anywhere in a range.
    pub fn finest_step(&self, range: Interval) -> f64 {
        let around = self
            .stations
            .partition_point(|station| station.distance <= self.path.wrap(range.start))
            .clamp(1, self.stations.len() - 1);
        let later = self
            .within(&self.stations, |station| station.distance, range)
            .filter_map(|(_, station)| self.stations.element_offset(station));
        let gaps = later
            .chain([around - 1])
            .filter_map(|index| Some(self.stations.get(index + 1)?.distance - self.stations[index].distance));
        // One gap from end to end is a straight, along which any length will do.
        if self.stations.len() == 2 { f64::INFINITY } else { gaps.fold(f64::INFINITY, f64::min) }
    }

    /// Bends a model, with edge loops added at the sorted distances `cuts`. The model is split into parts at corners,
    /// and at the sorted distances `split_at`.
    pub fn bend(
        &mut self,
        model: &Arc<Model>,
        fit: &Fit,
        cuts: &[f64],
        split_at: &[f64],
        budget: &Budget,
    ) -> Result<Vec<BentPart>> {
        let extent = fit.extent();
        let slack = margin(self.path, self.path.wrap(fit.middle))
            + MODEL_ROUNDING * fit.stretch * f64::from(fit.bounds.min.z.abs().max(fit.bounds.max.z.abs()));
        let longest = model.longest_step * fit.stretch as f32;
        let matters = |cos: f32| cos < CORNER_COS || 0.25 * longest * (2.0 - 2.0 * cos).sqrt() > self.tolerance;
        let kinks = self
            .within(&self.kinks, |kink| kink.distance, extent.grown(slack))
            .filter(|(_, kink)| matters(self.path.kink_cos(kink.span)));
        let mut breaks: Vec<Split> = kinks.map(|(distance, kink)| Split { distance, kink: Some(kink.span) }).collect();
        let is_free = |distance: &&f64| {
            let next = breaks.get(breaks.partition_point(|each| each.distance < **distance - 2.0 * slack));
            next.is_none_or(|each| each.distance > **distance + 2.0 * slack)
        };
        let split_at: Vec<Split> =
            split_at.iter().filter(is_free).map(|&distance| Split { distance, kink: None }).collect();
        breaks.extend(split_at);
        breaks.sort_by(|a, b| a.distance.total_cmp(&b.distance));

        let is_inner = |each: &&Split| each.distance > extent.start + slack && each.distance < extent.end - slack;
        if cuts.is_empty() && !breaks.iter().any(|each| is_inner(&each)) {
            let bent = self.bend_part(model.clone(), fit, &breaks, fit.middle, slack);
            return Ok(vec![BentPart { middle: fit.middle, bent }]);
        }
        let snapped = |distance: f64, reach: f64| model.snapped(fit.z(distance), (reach / fit.stretch) as f32);
        let inner: Vec<&Split> = breaks.iter().filter(is_inner).collect();
        let break_planes: Vec<f32> = inner.iter().map(|each| snapped(each.distance, 0.5 * slack)).collect();
        // A cut close to a split, or to the model's own vertices, would only make slivers.
        let mut planes: Vec<f32> = (cuts.iter().enumerate())
            .filter_map(|(index, &distance)| {
                let neighbours = [
                    index.checked_sub(1).map_or(extent.start, |before| cuts[before]),
                    cuts.get(index + 1).copied().unwrap_or(extent.end),
                ];
                let reach = (0.1 * (distance - neighbours[0]).min(neighbours[1] - distance)).max(2.0 * slack);
                let next = breaks.partition_point(|each| each.distance < distance - reach);
                breaks.get(next).is_none_or(|each| each.distance > distance + reach).then(|| snapped(distance, reach))
            })
            .chain(break_planes.iter().copied())
            .collect();
        planes.sort_by(f32::total_cmp);
        planes.dedup();
        budget.limits.check_triangles((budget.spent + 3 * triangles_after(&model.mesh, &planes)) as f64)?;

        let whole = cut(&model.mesh, &planes);
        let mut parts = vec![Mesh { has_colors: whole.has_colors, ..Mesh::default() }; inner.len() + 1];
        for corners in whole.triangles.iter().map(|&triangle| whole.corners(triangle)) {
            let front = corners.iter().map(|corner| corner.position.z).fold(f32::MAX, f32::min);
            parts[break_planes.partition_point(|&plane| plane > front)].push(corners);
        }
        let ends: Vec<f64> =
            [extent.start].into_iter().chain(inner.iter().map(|each| each.distance)).chain([extent.end]).collect();
        let mut bent_parts = Vec::with_capacity(parts.len());
        for (mut part, &[start, end]) in parts.into_iter().zip(ends.array_windows()) {
            if part.triangles.is_empty() {
                continue;
            }
            let middle = 0.5 * (start + end);
            part.weld();
            let bent = self.bend_part(Arc::new(Model::new(part)), fit, &breaks, middle, slack);
            bent_parts.push(BentPart { middle, bent });
        }
        Ok(bent_parts)
    }

    /// Bends a model that has no split inside it: by knots if that leaves it sound, or else by a frame for each slice.
    fn bend_part(&mut self, model: Arc<Model>, fit: &Fit, breaks: &[Split], middle: f64, slack: f64) -> Bent {
        let next = breaks.partition_point(|each| each.distance < middle);
        let ends = [breaks[..next].last(), breaks.get(next)];
        let mut span = self.path.span_at(self.path.wrap(fit.distance(model.slices[0].z)));
        let depths = if breaks.is_empty() { self.knot_depths(&model, fit) } else { None };
        let is_smooth = self.kinks.is_empty();
        let mut frame = |z: f32| {
            let distance = fit.distance(z);
            if let Some(&ring) = self.seams.iter().flatten().find(|ring| (ring.distance - distance).abs() <= slack) {
                return self.slice_frame(ring, Vec3A::ZERO, fit);
            }
            let split = End::BOTH
                .into_iter()
                .find_map(|end| Some((end, ends[end].filter(|each| (each.distance - distance).abs() <= slack)?)));
            // Both sides of a corner take the same axes, bit for bit.
            if let Some((end, &Split { kink: Some(kink), .. })) = split {
                let (arriving, leaving) = self.layout.kink(kink);
                return self.slice_frame(end.pick(leaving.unwrap_or(arriving), arriving), Vec3A::ZERO, fit);
            }
            let on_path = self.path.wrap(distance);
            if !(self.path.spans[span].start..self.path.spans[span].end()).contains(&on_path) {
                span = self.path.span_at(on_path);
            }
            let mut ring = self.layout.ring(span, on_path);
            let mut curvature = self.path.spans[span].curvature(self.path.spans[span].fraction(on_path));
            // Past the end of an open path, a model carries straight on.
            if !self.path.closed && (distance - on_path).abs() > slack {
                ring.origin += ring.forward * (distance - on_path) as f32;
                (ring.flow, curvature) = ([Vec2::ZERO; 3], Vec3A::ZERO);
            }
            self.slice_frame(ring, curvature, fit)
        };
        let distances = DistanceMap { at_origin: fit.distance(0.0), per_z: -fit.stretch };
        let mirrored = fit.scale.x < 0.0;
        let bent = |frames| Bent {
            model: model.clone(),
            frames,
            mirrored,
            is_smooth,
            distances,
            attributes: None,
            uv2_rect: Rect::default(),
            berth: None,
        };
        if let Some(depths) = depths {
            let knots = Knots { frames: depths.iter().map(|&z| frame(z)).collect(), depths };
            let by_knots = bent(Frames::Knots(knots.into()));
            if !by_knots.is_strained() {
                return by_knots;
            }
        }
        bent(Frames::PerSlice(Arc::new(model.slices.iter().map(|slice| frame(slice.z)).collect())))
    }

    /// The depths of a few frames that can stand for those of all a model's slices: about one for each ring that a
    /// sweep would have.
    fn knot_depths(&self, model: &Model, fit: &Fit) -> Option<Vec<f32>> {
        let extent = fit.extent();
        let slices = model.slices.len();
        let is_at_end = !self.path.closed && !self.path.cuts.range.grown(MAX_OVERRUN).covers(extent)
            || self.seams.iter().flatten().any(|seam| extent.grown(NEAR_SEAM).contains(seam.distance));
        if !fit.is_whole || model.mesh.vertices.len() > THIN_SLICE * slices || is_at_end || !self.allows_knots {
            return None;
        }
        let steps = (extent.length() / self.finest_step(extent)).ceil().min(slices as f64).max(2.0) as usize;
        let [first, last] = [0, slices - 1].map(|slice| model.slices[slice].z);
        let depth = |step: usize| first + (last - first) * step as f32 / steps as f32;
        (4 * steps < slices).then(|| (0..steps).map(depth).chain([last]).collect())
    }

    #[inline(always)]
    fn slice_frame(&mut self, ring: Ring, curvature: Vec3A, fit: &Fit) -> SliceFrame {
        let [mut origin, x, y] = ring.axes();
        let ([right, up], _) = ring.square_axes();
        let forward = Vec3A::from(ring.forward);
        let [drift, mut along_x, mut along_y] = ring.flow.map(|velocity| right * velocity.x + up * velocity.y);
        let mut scale = fit.scale;
        if fit.to_width {
            let width = self.path.channels[Attribute::Width].at(ring.distance);
            let size = self.path.channels[Attribute::Size].at(ring.distance).value.max(MIN_SECTION_SCALE);
            scale.x *= width.value / size;
            along_x += right * (width.rate / width.value - ring.flow[1].x);
        }
        let lag = Vec2::new(curvature.dot(x), if self.is_upright { 0.0 } else { curvature.dot(y) });
        let origin_speed = 1.0 - curvature.dot(self.layout.alignment_offset(&ring));
        let mut shift = -fit.pivot * scale;
        self.squeeze(&mut scale, &mut shift, origin_speed, lag, fit, ring.distance);
        (along_x, along_y) = (along_x - forward * lag.x, along_y - forward * lag.y);
        origin += x * shift.x + y * shift.y;
        let along = forward * origin_speed + drift + along_x * shift.x + along_y * shift.y;

        let mut axes = [origin, x * scale.x, y * scale.y];
        let mut per_z = [along, along_x * scale.x, along_y * scale.y].map(|rate| rate * -fit.stretch as f32);
        if let Some(jitter) = fit.jitter {
            (axes, per_z) = (axes.map(|axis| jitter.matrix3 * axis), per_z.map(|rate| jitter.matrix3 * rate));
            axes[0] += jitter.translation;
        }
        SliceFrame { axes: axes.map(Into::into), per_z: per_z.map(Into::into) }
    }

    /// Narrows a slice that would reach past the centre of its turn, and so come out inside out.
    /// Its point (x, y) advances at `origin_speed - lag · (shift + scale * (x, y))`.
    #[inline]
    fn squeeze(&mut self, scale: &mut Vec2, shift: &mut Vec2, origin_speed: f32, lag: Vec2, fit: &Fit, distance: f64) {
        let [low, high] = [fit.bounds.min, fit.bounds.max].map(|corner| lag * (*shift + *scale * corner.truncate()));
        let inner = low.max(high);
        let outer = low.min(high);
        let excess = MIN_SPEED - (origin_speed - inner.element_sum());
        if excess <= 0.0 {
            return;
        }
        self.first_squeeze.get_or_insert(distance);
        let axis = inner.max_position();
        if lag[axis] != 0.0 {
            let breadth = inner[axis] - outer[axis];
            let factor = (1.0 - excess / breadth).max(0.05);
            scale[axis] *= factor;
            shift[axis] = ((inner[axis] - excess) + (lag[axis] * shift[axis] - inner[axis]) * factor) / lag[axis];
        }
    }

    pub fn report(&self, warnings: &mut Warnings) {
        if let Some(distance) = self.first_squeeze {
            warnings.at(
                self.path.point_near(distance),
                "the turn is tighter than the model is wide, so it is narrowed there.",
            );
        }
    }

    /// The ring at a distance, for a model that is not bent.
    pub fn square_ring(&self, distance: f64) -> Ring {
        let distance = self.path.wrap(distance);
        self.layout.square_ring(self.span_at(distance), distance)
    }

    /// As `square_ring` for each distance.
    pub fn square_rings(&self, distances: impl Iterator<Item = f64>) -> Rings {
        let on_path = distances.map(|distance| self.path.wrap(distance));
        let stations: Vec<_> =
            on_path.map(|distance| Station { distance, span: self.span_at(distance) as u32 }).collect();
        self.layout.square_rings(&stations)
    }

    /// The ring at a distance, for a model that is bent.
    pub fn eased_ring(&self, distance: f64) -> Ring {
        let distance = self.path.wrap(distance);
        self.layout.ring(self.span_at(distance), distance)
    }

    #[inline]
    fn span_at(&self, distance: f64) -> usize {
        let span = self.path.span_near(&mut self.last_span.get(), distance);
        self.last_span.set(span);
        span
    }

    /// The ring for a post. At a corner it is where the legs' lines meet, and faces half way between them.
    pub fn joint_ring(&self, distance: f64) -> Ring {
        let around = Interval::around(self.path.wrap(distance), margin(self.path, distance));
        let Some((_, &Kink { span, .. })) = self.within(&self.kinks, |kink| kink.distance, around).next() else {
            return self.square_ring(distance);
        };
        let (arriving, leaving) = self.layout.kink(span);
        let forward = (arriving.forward + leaving.unwrap_or(arriving).forward).normalize_or(arriving.forward);
        Ring { forward, ..arriving }
    }
}
