//! New control points that keep a path's shape when it is split, joined, extended or converted to Beziers.

mod beziers;
mod draft;
mod fit;
mod matching;
mod original;

use glam::{Affine3A, Vec3};

pub use beziers::BezierPoint;
use draft::{Draft, Knot};
pub use original::OriginalPath;

use crate::ends::End;
use crate::measured::FrameMode;
use crate::points::{Attribute, ControlPoints, Point};
use crate::problem::{Problem, Result};
use crate::segmented::SegmentedPath;

/// The shortest part that a split makes, and the widest gap that a join closes without a leg.
const CENTIMETRE: f64 = 0.01;

/// The points that a spline is to have.
#[derive(Clone, Debug)]
pub struct Reshaped {
    pub points: ControlPoints,
    /// For each point that is not new, which original it came from (a joined one is 1) and its index there.
    pub sources: Vec<Option<[usize; 2]>>,
}

impl OriginalPath {
    /// The parts before and after a distance. A loop is opened at its start as well.
    pub fn split(&self, distance: f64) -> Result<[Reshaped; 2]> {
        check_split(distance, self.whole.length())?;
        let originals = [self];
        let distance = distance + self.origin;
        let mut first = Draft::new(&originals);
        let mut second = first.split_off(distance);
        first.settings.end_direction = Vec3::ZERO;
        second.settings.start_direction = Vec3::ZERO;
        let carries_roll = match self.rules.frames {
            FrameMode::Level => self.points.start_up != Vec3::ZERO,
            frames => frames == FrameMode::Transport,
        };
        second.settings.start_up = if carries_roll { self.unrolled_up(distance) } else { Vec3::ZERO };
        Ok([first.matched()?, second.matched()?])
    }

    /// This path and then another, which `transform` brings into this one's space. A leg bridges any gap.
    pub fn join(&self, other: Self, transform: Affine3A) -> Result<Reshaped> {
        self.check_open()?;
        other.check_open()?;
        let other = other.seen_from(self, transform)?;
        let originals = [self, &other];
        let mut draft = Draft::new(&originals);
        draft.append(Knot::all_of(&other, 1));
        draft.settings.end_direction = transform.transform_vector3(other.points.end_direction);
        draft.matched()
    }

    /// This path and a leg on to a new point, which copies the last point's attributes.
    pub fn extend(&self, position: Vec3) -> Result<Reshaped> {
        self.check_open()?;
        let originals = [self];
        let last = self.points.point(self.points.positions.len() - 1);
        if f64::from(last.position.distance(position)) <= CENTIMETRE {
            return Err(Problem::new("the position is within a centimetre of the path's end."));
        }
        let mut draft = Draft::new(&originals);
        draft.append(vec![Knot::new(Point { position, handles: [Vec3::ZERO; 2], ..last }, None)]);
        draft.matched()
    }

    fn check_open(&self) -> Result<()> {
        if self.whole.closed { Err(Problem::new("a closed path has no ends. Split it first.")) } else { Ok(()) }
    }
}

impl Reshaped {
    /// The points before and after a distance, and one there. Nothing is added to keep the shape.
    pub fn halves(path: &SegmentedPath, distance: f64) -> Result<[Self; 2]> {
        check_split(distance, path.length())?;
        let (given, count) = (&path.points, path.points.positions.len());
        let next = (0..count).take_while(|&point| path.point_distance(point).is_some_and(|at| at < distance)).count();
        let own = |point: usize| (given.point(point), Some([0, point]));
        let cut = (Point::at(path.position_at(distance)), None);
        let seam = given.closed.then(|| (given.point(0), None));
        let lists: [Vec<_>; 2] = [
            (0..next).map(own).chain([cut]).collect(),
            [cut].into_iter().chain((next..count).map(own)).chain(seam).collect(),
        ];
        Ok(lists.map(|list| Self {
            points: ControlPoints { closed: false, ..given.with_points(list.iter().map(|(point, _)| point)) },
            sources: list.iter().map(|&(_, source)| source).collect(),
        }))
    }

    /// Points with handles that draw a path within a tolerance. Those that it was measured from are among them.
    pub fn drawing(path: &SegmentedPath, tolerance: f64) -> Result<Self> {
        let given = &path.points;
        let mut beziers = path.beziers(tolerance)?;
        if path.is_closed()
            && let Some(seam) = beziers.pop()
        {
            beziers[0].handles[0] = seam.handles[0];
        }
        let (mut points, mut sources, mut next) = (Vec::new(), Vec::new(), 0);
        for BezierPoint { distance, position, handles, .. } in beziers {
            let first = next;
            while path.point_distance(next).is_some_and(|own| own <= distance + original::MIN_LEG_LENGTH) {
                next += 1;
            }
            let mut point = Point { handles, ..given.point(next.saturating_sub(1)) };
            if next > first {
                point[Attribute::Sharp] = 1.0;
            } else if let Some((own, on_path)) = path.locate(distance) {
                point = Point { position, color: point.color, handles, ..Point::at(position) };
                point[Attribute::Size] = own.frame_at(on_path).size();
            }
            points.push(point);
            sources.push((next > first).then(|| [0, next - 1]));
        }
        // An end with no handle can stay on its socket or its host.
        for end in End::BOTH.into_iter().filter(|_| !path.is_closed()) {
            let index = end.index_in(&points);
            points[index].handles = [Vec3::ZERO; 2];
            points[index][Attribute::Sharp] = 0.0;
        }
        Ok(Self { points: given.with_points(points.iter()), sources })
    }
}

fn check_split(distance: f64, length: f64) -> Result<()> {
    if !(CENTIMETRE..=length - CENTIMETRE).contains(&distance) {
        return Err(Problem::new(format!(
            "the distance {distance} is not on the path. It must be a centimetre or more inside 0 to {length:.3}."
        )));
    }
    Ok(())
}
