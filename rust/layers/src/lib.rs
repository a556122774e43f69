//! What a `MeshSpline` draws: a [`Style`] is a list of [`Layer`]s on one path, and is a recipe for the mesh crate.
//!
//! Each kind of layer implements [`LayerKind`]. Roads, profiles and markings are built on [`Sweep`], which carries a
//! cross-section along the path. Tiles and deformed models are bent to it slice by slice. A [`GroundLayer`] draws
//! nothing: it is what the terrain crate reads.

#![forbid(unsafe_code)]

mod layers;
mod profile;
mod sweep;

pub use layers::{
    Anchor, CurveType, Deck, DeckCut, DeformLayer, Formation, Grading, GroundLayer, GroundMode, Layer, LayerKind,
    MarkingsLayer, Placing, Rails, RoadLayer, RoadsideLayer, Role, Style, SweepLayer, TileMode, TilesLayer,
};
pub use profile::{Outline, Profile, SectionStyle, unit_circle};
pub use sweep::{CutStrip, Sweep, UvMode, UvRules};
