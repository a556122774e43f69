//! What a `MeshSpline` draws: a [`Style`] is a list of [`Layer`]s on one path, and is a recipe for the mesh crate.
//!
//! Each kind of layer implements [`LayerKind`]. Roads, profiles and markings are built on [`Sweep`], which carries a
//! cross-section along the path. Tiles and deformed models are bent to it slice by slice. A [`GroundLayer`] draws
//! nothing: it is what the terrain crate reads.

#![forbid(unsafe_code)]

mod infill;
mod layers;
mod profile;
mod sweep;

pub use infill::Infill;
pub use layers::{
    Anchor, AreaLayer, CurveType, Deck, DeckCut, DeformLayer, Formation, Grading, GroundLayer, GroundMode, Lane,
    LaneKind, LaneLine, LaneRow, Layer, LayerCopy, LayerKind, LineKind, MarkingsLayer, Order, Placing, Rails,
    RoadLayer, RoadsideLayer, Role, Roof, StandingLine, Style, SweepLayer, TileMode, TileShape, TilesLayer,
};
pub use profile::{Outline, Profile, SectionStyle, unit_circle};
pub use sweep::{CutStrip, Displacement, Graph, GraphPoint, Sweep, UvMode, UvRules};
