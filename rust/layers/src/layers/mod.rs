//! Styles, and the kinds of layer that they are made of. A new kind of layer implements [`LayerKind`].

mod area;
mod bender;
mod context;
mod deck;
mod deform;
mod ground;
mod lanes;
mod layer;
mod markings;
mod road;
mod standing;
mod style;
mod sweep;
mod tiles;
mod track;

pub use area::AreaLayer;
use context::LayerContext;
pub use deck::{Deck, DeckCut, RoadsideLayer, Roof};
pub use deform::DeformLayer;
pub use ground::{Formation, Grading, GroundLayer, GroundMode};
pub use lanes::{Lane, LaneKind, LaneLine, LaneRow, LineKind};
pub use layer::{Layer, LayerKind, Placing, Role};
pub use markings::MarkingsLayer;
pub use road::RoadLayer;
pub use standing::{LayerCopy, StandingLine};
pub use style::{CurveType, Style};
pub use sweep::SweepLayer;
pub use tiles::{Anchor, Order, TileMode, TileShape, TilesLayer};
pub use track::Rails;
