use godot::prelude::*;
use splineworks_layers::{Anchor, Order, TileMode, TilesLayer};
use splineworks_path::Result;

use super::SplineTemplate;
use super::layer::spline_layer;
use crate::convert::{choice, vec3};
use crate::properties::List;
use crate::sources::Sources;

spline_layer! {
    /// A layer that repeats models along the path: planks, sleepers, fence panels, lamps.
    pub struct SplineTiles {
        /// The models to pick from: each a `SplineTemplate`, a `Mesh` or a `PackedScene`. After changing the array in
        /// place from a script, assign it again.
        #[export]
        templates: List<Option<Gd<Resource>>> = List::default()
            => (hint = TYPE_STRING, hint_string = "24/17:SplineTemplate,Mesh,PackedScene"),
        /// How the templates are picked: one of the `ORDER_` constants.
        #[export]
        order: i32 = 0 => (hint = ENUM, hint_string = "Random,Sequence"),
        /// The model that stands at each sharp corner, turned to fit. Its arms are measured, and bent to the corner's
        /// own angle, and the other tiles meet them. Its placement's `template` is -4. The layer then has its
        /// `own_line`. Among posts, it replaces the one at the corner. In `MODE_MULTIMESH`, a piece that must bend is
        /// merged into the mesh.
        #[export]
        corner_template: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// The model of the first tile, in place of a pick. Its placement's `template` is -1.
        #[export]
        start_template: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// The model of the last tile, in place of a pick. Its placement's `template` is -2.
        #[export]
        end_template: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// The model that stands from each point that hides this layer to the next, and where `keep_clear` opens it for a
        /// path, stretched to fit: a gate. Its placement's `template` is -3.
        #[export]
        gap_template: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// How the tiles are made: one of the `MODE_` constants.
        #[export]
        mode: i32 = 0 => (hint = ENUM, hint_string = "Bend,Rigid,MultiMesh,Scenes"),
        /// Decides the picks and the jitter. Lengthening the path never changes earlier ones.
        #[export]
        seed: i64 = 0,

        /// The length of path that each tile takes. Zero takes the first template's length. When it is set,
        /// tiles that are not bent are spaced out and not stretched.
        #[export_group(name = "Fit")]
        #[export(range = (0.0, 20.0, 0.001, or_greater, suffix = "m"))]
        tile_length: f64 = 0.0,
        /// A fixed number of tiles, in place of `tile_length`. Corner pieces and gates do not count. Zero is off. The
        /// legs share them by length, and each that must be filled gets at least one.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        count: i64 = 0,
        /// Gives each tile its own template's length, the start and end pieces too. `tile_length` then spaces only
        /// posts. A layer that is made in the inspector starts with this and `own_line` on.
        #[export]
        keep_lengths: bool = false,
        /// Spaces and turns the tiles along the layer's own line beside the path, not along the centre line.
        #[export]
        own_line: bool = false,
        /// Where the tiles stand: one of the `ANCHOR_` constants.
        #[export]
        anchor: i32 = 0 => (hint = ENUM, hint_string = "Middle,Joints"),
        /// Adjusts the tiles' length so that they fill the path exactly, and meet at sharp corners. When off, they keep
        /// their size and the remainder is bare.
        #[export]
        compress_to_fit: bool = true,
        /// Stretches each tile across the spline's whole width.
        #[export]
        stretch_to_width: bool = false,
        /// Puts the model's own origin on the path, in place of the middle of its lowest side.
        #[export]
        keep_origin: bool = false,
        /// Keeps tiles vertical on slopes and banks, as fence posts are.
        #[export]
        upright: bool = false,
        /// Stretches each tile from its top down into the ground, as a pier is. Such tiles are never bent. With
        /// `terrain_mode` off, the ground is that of `terrain_node` if it is set, and else of `terrain_mask`.
        #[export]
        reach_ground: bool = false,
        /// Under a `SplineNetwork`, leaves the layer out where it would stand in a road, a path or a track that it has no
        /// junction with. Piers step aside instead.
        #[export]
        keep_clear: bool = true,

        /// The most that each tile is moved, either way: across, up and along.
        #[export_group(name = "Jitter", prefix = "jitter_")]
        #[export]
        jitter_position: Vector3 = Vector3::ZERO => (hint = NONE, hint_string = "suffix:m"),
        /// The most that each tile is turned, either way: pitch, yaw and roll.
        #[export]
        jitter_rotation: Vector3 = Vector3::ZERO => (hint = RANGE, hint_string = "0,180,0.1,radians_as_degrees"),
        /// The most that each tile is resized, as a fraction.
        #[export(range = (0.0, 0.9, 0.001))]
        jitter_scale: f64 = 0.0,
    }
    api {
        /// Bends every vertex, and merges the tiles into one surface for each material.
        #[constant]
        const MODE_BEND: i32 = 0;
        /// Merges unbent copies.
        #[constant]
        const MODE_RIGID: i32 = 1;
        /// Draws unbent copies as instances, which takes far less memory.
        #[constant]
        const MODE_MULTIMESH: i32 = 2;
        /// Keeps a live scene for each tile, with its lights and scripts. They are reused when the spline rebuilds.
        #[constant]
        const MODE_SCENES: i32 = 3;
        /// Templates are picked by their weights and the `seed`.
        #[constant]
        const ORDER_RANDOM: i32 = 0;
        /// Templates come in turn, each with its own length unless `tile_length` is set. The pattern starts again after
        /// a corner piece. A loop with none has a whole number of repeats. A template of `weight` 0 is skipped. A
        /// pillar takes up only the length of its shaft, so that walls run in over its plinth.
        #[constant]
        const ORDER_SEQUENCE: i32 = 1;
        /// Each tile is in the middle of its share of the path.
        #[constant]
        const ANCHOR_MIDDLE: i32 = 0;
        /// Tiles are posts: at both ends, on every sharp corner, and evenly between, about `tile_length` apart. They are
        /// never bent or stretched, and the style's other tiles meet at the same corners.
        #[constant]
        const ANCHOR_JOINTS: i32 = 1;
    }
}

impl SplineTiles {
    fn kind(&self, sources: &mut Sources) -> Result<TilesLayer> {
        let modes = [TileMode::Bend, TileMode::Rigid, TileMode::MultiMesh, TileMode::Scenes];
        let mode = choice("mode", self.mode, &modes, &mut sources.warnings);
        let anchor = choice("anchor", self.anchor, &[Anchor::Middle, Anchor::Joints], &mut sources.warnings);
        let order = choice("order", self.order, &[Order::Random, Order::Sequence], &mut sources.warnings);
        let mut read = |role: &str, model: Option<&Gd<Resource>>| SplineTemplate::read(role, model, sources);
        let models = self.templates.0.iter_shared().enumerate();
        Ok(TilesLayer {
            templates: models.map(|(index, model)| read(&format!("template {index}"), model.as_ref())).collect(),
            start_template: self.start_template.as_ref().map(|model| read("start_template", Some(model))),
            end_template: self.end_template.as_ref().map(|model| read("end_template", Some(model))),
            gap_template: self.gap_template.as_ref().map(|model| read("gap_template", Some(model))),
            corner_template: self.corner_template.as_ref().map(|model| read("corner_template", Some(model))),
            order,
            count: self.count,
            keep_clear: self.keep_clear,
            anchor,
            mode: if sources.merges_everything && mode != TileMode::Bend { TileMode::Rigid } else { mode },
            seed: self.seed,
            tile_length: self.tile_length,
            keep_lengths: self.keep_lengths,
            own_line: self.own_line,
            keep_size: !self.compress_to_fit,
            stretch_to_width: self.stretch_to_width,
            keep_origin: self.keep_origin,
            upright: self.upright,
            reach_ground: self.reach_ground,
            jitter_position: vec3(self.jitter_position),
            jitter_rotation: vec3(self.jitter_rotation),
            jitter_scale: self.jitter_scale as f32,
        })
    }
}
