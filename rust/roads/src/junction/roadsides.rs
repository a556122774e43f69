//! Sweeps one road's verges and pavements round a corner, as bands like the road's own, and blends them into the next road's.

use std::sync::Arc;

use splineworks_mesh::{Band, Column, MaterialId, Piece, Section, VMap, Vertex};
use splineworks_path::{End, Interval};

use super::corners::{Corner, Trace};
use crate::road::{Roadside, RoadsideStrip};

/// The most times that a trim sheet's region repeats round one corner.
const MAX_REPEATS: f64 = 1000.0;

/// Takes a piece of mesh, and the body that it collides in.
pub(super) type Sink<'a> = dyn FnMut(MaterialId, Piece, Option<u8>) + 'a;

/// One column of a strip, from one end of a corner to the other.
#[derive(Clone, Copy)]
struct SweptColumn {
    ends: [Column; 2],
    trace: Trace,
}

impl Corner {
    /// Joins the roadside at the start to the one at the end, strip by strip.
    pub fn blend(&self, [from, to]: [&Roadside; 2], sink: &mut Sink) {
        for strips in from.strips.iter().zip(&to.strips).map(<[&RoadsideStrip; 2]>::from) {
            let Some(material) = strips[0].material.or(strips[1].material) else { continue };
            let count = strips[0].vertices.len().max(strips[1].vertices.len());
            // A strip that tapers to nothing keeps its shading.
            let owners = End::BOTH.map(|end| if strips[end].material.is_some() { end } else { end.opposite() });
            let columns = (0..count).map(|column| {
                // A strip with fewer columns repeats some, so this takes the nearest.
                let ends = strips.map(|RoadsideStrip { vertices, .. }| {
                    &vertices[(column * (vertices.len() - 1) + (count - 1) / 2) / (count - 1)]
                });
                let trace = self.trace_between(ends.map(|end| end.position));
                SweptColumn { ends: owners.map(|end| self.column_of(end, ends[end])), trace }
            });
            for piece in self.sweep(&Vec::from_iter(columns), strips[0].v, from.is_flat) {
                sink(material, piece, from.body.or(to.body));
            }
        }
    }

    /// Carries the roadside at one `end` as far as a frame, and caps it there.
    pub fn run_out(&self, roadside: &Roadside, end: End, until: usize, sink: &mut Sink) {
        let part = self.part(end.pick(0..=until, until..=self.last()));
        for strip in &roadside.strips {
            let Some(material) = strip.material.filter(|_| part.last() > 0) else { continue };
            let column = |vertex: &Vertex| SweptColumn {
                ends: [part.column_of(end, vertex); 2],
                trace: part.trace_from(end, vertex.position),
            };
            for piece in part.sweep(&Vec::from_iter(strip.vertices.iter().map(column)), strip.v, roadside.is_flat) {
                sink(material, piece, roadside.body);
            }
        }
        if let Some((material, mut cap)) = roadside.cap.clone() {
            // It must face away from the mouth.
            let faces_ahead = cap.vertices.first().is_some_and(|first| self.heading(end).dot(first.normal) > 0.0);
            if (faces_ahead != (end == End::Start)) != roadside.is_inside_out {
                for triangle in &mut cap.triangles {
                    triangle.swap(1, 2);
                }
            }
            for vertex in cap.vertices.iter_mut().filter(|_| part.last() > 0) {
                vertex.position = part.trace_from(end, vertex.position).ends[end.opposite()];
            }
            cap.repair(true);
            sink(material, cap.into(), roadside.body);
        }
    }

    /// Carries a roadside round an island. It was cut at the start of the corner `mouth`.
    pub fn encircle(&self, roadside: &Roadside, mouth: &Self, sink: &mut Sink) {
        for strip in &roadside.strips {
            let Some(material) = strip.material else { continue };
            let column = |vertex: &Vertex| SweptColumn {
                ends: [mouth.column_of(End::Start, vertex); 2],
                trace: self.trace_between([self.moved_from(mouth, vertex.position); 2]),
            };
            for piece in self.sweep(&Vec::from_iter(strip.vertices.iter().map(column)), strip.v, roadside.is_flat) {
                sink(material, piece, roadside.body);
            }
        }
    }

    /// One piece for each repeat of a trim sheet's region, or else one in all.
    fn sweep(&self, columns: &[SweptColumn], v: VMap, is_flat: bool) -> Vec<Piece> {
        let v = VMap { per_metre: v.per_metre.abs(), offset: 0.0, per_lead: 0.0, ..v };
        let Some(window) = v.window else {
            return Vec::from_iter(self.band(columns, v).map(|(band, traces)| self.piece(band, 0, &traces, is_flat)));
        };
        let repeats = (self.length() * v.per_metre / window.length()).round().clamp(1.0, MAX_REPEATS);
        let v = VMap { per_metre: repeats * window.length() / self.length(), ..v };
        let (divided, restarts) = self.divided(repeats as usize);
        let Some((band, traces)) = divided.band(columns, v) else { return Vec::new() };
        let piece = |(repeat, &rings): (usize, &[usize; 2])| {
            let mut band = band.between(rings);
            band.v = v.for_repeat(repeat as f64);
            divided.piece(band, rings[0], &traces, is_flat)
        };
        restarts.array_windows().enumerate().filter(|(_, [first, last])| first < last).map(piece).collect()
    }

    /// With the trace of each of its columns. None if it has no faces.
    fn band(&self, columns: &[SweptColumn], v: VMap) -> Option<(Band, Vec<Trace>)> {
        let mut kept: Vec<SweptColumn> = Vec::with_capacity(columns.len());
        let mut edges = Vec::with_capacity(columns.len());
        // Two columns in one place are a hard edge, with no faces between.
        for smooth in columns.chunk_by(|a, b| a.trace.ends != b.trace.ends).filter(|smooth| smooth.len() > 1) {
            edges.extend(kept.len() as u32..(kept.len() + smooth.len() - 1) as u32);
            kept.extend(smooth);
        }
        if edges.is_empty() {
            return None;
        }
        // U keeps the start's direction, since the two roads may run opposite ways.
        let [first, last] = End::BOTH.map(|end| {
            let column = |(swept, point): (&SweptColumn, u32)| Column {
                position: swept.trace.points[end],
                along: swept.ends[end].along,
                point,
                ..swept.ends[End::Start]
            };
            Vec::from_iter(kept.iter().zip(0..).map(column))
        });
        let traces: Vec<Trace> = kept.iter().map(|column| column.trace).collect();
        let morph = traces.iter().any(Trace::blends).then(|| (&last[..], Interval::new(0.0, self.length())));
        let section = Arc::new(Section::of_columns(first, edges, morph));
        let mut band = Band::new(section, self.rings(), 0..self.last() + 1, v);
        band.pinned_ends = Some(Arc::new(End::BOTH.map(|end| traces.iter().map(|trace| trace.ends[end]).collect())));
        Some((band, traces))
    }

    /// The band as it is, or a repaired mesh where it blends or is pinched. It starts at the frame `first`.
    fn piece(&self, band: Band, first: usize, traces: &[Trace], is_flat: bool) -> Piece {
        if !is_flat && self.is_clear_for(traces) {
            return Piece::Swept(band);
        }
        let mut mesh = band.mesh();
        for (ring, frame) in mesh.vertices.chunks_exact_mut(traces.len()).zip(first..) {
            for (vertex, trace) in ring.iter_mut().zip(traces) {
                vertex.position = self.position(trace, frame);
            }
        }
        mesh.repair_if_needed(is_flat);
        mesh.into()
    }
}
