//! A spline's path, measured and draped only when something asks for it.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, OnceLock};

use splineworks_path::{ControlPoints, Path, Probed, SegmentedPath, Warnings};

use crate::output::Options;
use crate::recipe::Recipe;
use crate::workers::locked;

/// A segmented path that is measured once, by whichever thread needs it first.
pub struct LazyPath {
    points: Arc<ControlPoints>,
    recipe: Arc<dyn Recipe>,
    options: Options,
    /// The spline's last segmented path, whose unchanged segments are kept.
    last: Arc<Mutex<Arc<SegmentedPath>>>,
    measured: OnceLock<Arc<SegmentedPath>>,
}

impl LazyPath {
    pub fn new(points: Arc<ControlPoints>, recipe: Arc<dyn Recipe>, options: Options, earlier: Option<&Self>) -> Self {
        let last = earlier.map(|earlier| earlier.last.clone()).unwrap_or_default();
        Self { points, recipe, options, last, measured: OnceLock::new() }
    }

    pub fn get(&self) -> &Arc<SegmentedPath> {
        self.measured.get_or_init(|| {
            let Self { points, recipe, options, .. } = self;
            let rules = |warnings: &mut Warnings| recipe.rules(points, warnings);
            let mut last = locked(&self.last);
            Arc::make_mut(&mut last).update(points.clone(), rules, options.division, &options.limits);
            last.clone()
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Answer {
    #[default]
    Unasked,
    /// A terrain's script may ask about the very path that is being draped on it.
    Awaited,
    /// The world could not be asked yet.
    Missing,
    Given,
}

/// What the world has said about one [`LazyPath`]: the ground under it, and the footings of its brackets.
#[derive(Default)]
pub struct Draping {
    /// The last path that the world answered for. Its segments are not asked about again.
    draped: RefCell<Arc<SegmentedPath>>,
    answer: Cell<Answer>,
    /// The path that was in use before the spline moved. It stays in use if the ground has moved with the spline.
    before_move: RefCell<Option<Arc<SegmentedPath>>>,
}

impl Draping {
    /// The draping to go on from after an edit that leaves the recipe as it was. The path `may_lie_as_before` if its
    /// points are the same, and any move has taken its ground along.
    pub fn after_edit(&self, has_moved: bool, may_lie_as_before: bool) -> Self {
        let draped = if has_moved { RefCell::default() } else { self.draped.clone() };
        let before_move = if may_lie_as_before { self.path() } else { None };
        Self { draped, answer: Cell::default(), before_move: before_move.into() }
    }

    /// The draping to go on from when the world may have changed. Unless the last answer is missing, all is asked again.
    pub fn asked_again(&self) -> Self {
        if self.is_provisional() { Self { draped: self.draped.clone(), ..Self::default() } } else { Self::default() }
    }

    /// Asks the world, unless that has been tried. The path's origin is `distance` metres from the world's.
    pub fn ask(&self, undraped: &LazyPath, distance: f32, probe: impl FnMut(&Arc<Path>) -> Option<Probed>) {
        if self.answer.get() != Answer::Unasked {
            return;
        }
        self.answer.set(Answer::Awaited);
        let mut draped = SegmentedPath::clone(&self.draped.borrow());
        if draped.probe(undraped.get(), |path| undraped.recipe.probe_count(path), probe) {
            self.before_move.borrow_mut().take_if(|before| !before.lies_as(&draped, distance));
            self.draped.replace(Arc::new(draped));
            self.answer.set(Answer::Given);
        } else {
            self.answer.set(Answer::Missing);
        }
    }

    /// None until the world has answered.
    pub fn path(&self) -> Option<Arc<SegmentedPath>> {
        if self.answer.get() != Answer::Given {
            return None;
        }
        Some(self.before_move.borrow().clone().unwrap_or_else(|| self.draped.borrow().clone()))
    }

    /// Whether the world has told both the same, bit for bit.
    pub fn has_same_answers(&self, other: &Self) -> bool {
        self.path().is_some() == other.path().is_some()
            && self.draped.borrow().has_same_probe_results(&other.draped.borrow())
    }

    /// The world was asked, and could not answer yet.
    pub fn is_provisional(&self) -> bool {
        self.answer.get() == Answer::Missing
    }
}
