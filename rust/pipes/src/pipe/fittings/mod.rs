//! The models that go on a pipe: a kit's, or else generated ones.

mod lathe;
mod shapes;
mod texture;

use std::sync::Arc;

use splineworks_mesh::{Asset, Content, ContentHasher, MaterialId, PipeSection, Template, content, shared_cache};
pub(super) use texture::Texture;

use crate::pieces::PieceSet;

/// The radius of a sleeve over a pipe, in radii.
pub(super) const SLEEVE: f32 = 1.12;
/// The radius of the widest generated connector, in radii.
pub(super) const FLANGE: f32 = 1.6;

/// A kind of fitting. Its model faces along the pipe, with its origin on the centre line, unless noted below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fitting {
    Connector,
    /// Faces out of the pipe's end.
    BlindFlange,
    /// Faces out of the pipe's end.
    WallPlate,
    Valve,
    Gauge,
    /// Up is towards the branch. Without a model, a junction is generated to fit any angle.
    Tee,
    /// Up is towards the first branch.
    Cross,
    /// Up is towards the branch.
    Wye,
    /// The origin is at the end nearer the host.
    Reducer,
    /// Down is towards the surface.
    Clamp,
    /// Stretched to reach the surface.
    SupportArm,
    /// The origin is on the surface, and the model faces into it.
    SupportPlate,
    /// Stands upright at each point of a cable. None is generated.
    Pole,
}

content!(enum Fitting);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FittingStyle {
    #[default]
    Flanged,
    Soldered,
    Moulded,
}

content!(enum FittingStyle);

/// The materials of generated fittings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Palette {
    /// The default material stands for the pipe's own.
    pub body: MaterialId,
    pub wheel: MaterialId,
    pub dial: MaterialId,
    pub ink: MaterialId,
}

content!(Palette { body, wheel, dial, ink });

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kit {
    pub style: FittingStyle,
    pub palette: Palette,
    pub models: Vec<(Fitting, Template)>,
    /// The radius that the models were made for.
    pub reference_radius: f64,
    /// The models are live scenes, and are not merged.
    pub is_live: bool,
    /// Models in any pose, which are measured. A pipe is assembled from them.
    pub pieces: Vec<Template>,
}

content!(Kit { style, palette, models, reference_radius, is_live, pieces });

impl Kit {
    pub(crate) fn piece_set(&self) -> Arc<PieceSet> {
        PieceSet::of(&self.pieces)
    }

    pub(super) fn model(&self, fitting: Fitting) -> Option<&Template> {
        let named = self.models.iter().find(|(known, _)| *known == fitting).map(|(_, template)| template);
        let is_among_pieces = fitting == Fitting::Valve && !self.pieces.is_empty();
        named.or_else(|| if is_among_pieces { self.pieces.get(self.piece_set().valve?) } else { None })
    }
}

/// A generated model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GeneratedModel {
    Fitting(Fitting),
    /// With its wheel screwed down.
    ShutValve,
    Sleeve,
    /// A disc that closes a kit's open end.
    Lid,
}

/// All that a generated model depends on.
pub(super) struct Pattern {
    pub style: FittingStyle,
    pub palette: Palette,
    pub section: Arc<PipeSection>,
    pub texture: Texture,
    /// Round the parts that are round on a duct too.
    pub sides: usize,
    pub radius: f32,
    /// For a reducer the radius of its far end, and for a sleeve or an arm its length.
    pub measure: f32,
}

content!(Pattern { style, palette, section, texture, sides, radius, measure });

impl Pattern {
    pub fn asset(&self, part: GeneratedModel) -> Arc<Asset> {
        let mut hasher = ContentHasher::default();
        hasher.add(&part);
        self.write(&mut hasher);
        shared_cache::get_or_make("fitting", hasher.finish(), || {
            let asset = self.make(part);
            let triangles = asset.triangle_count();
            (Arc::new(asset), triangles)
        })
    }
}

/// How long a reducer between two radii is.
pub(super) fn reducer_length(from: f32, to: f32) -> f32 {
    1.5 * (from - to).abs() + 0.3 * from.max(to)
}
