use godot::classes::Material;
use godot::prelude::*;
use splineworks_mesh::Template;
use splineworks_pipes::{Fitting, FittingStyle, Kit, Measured, PieceKind};

use super::{SplineTemplate, paints};
use crate::convert::{choice, error_message, transform};
use crate::inspected::{EmitsChanged, inspected};
use crate::properties::List;
use crate::sources::Sources;

inspected! {
    /// The look that many pipes share. Editing it restyles them all.
    ///
    /// Put a modular set of models in `pieces`, and pipes are assembled from them.
    ///
    /// Each of the named models is a `SplineTemplate`, a `Mesh` or a `PackedScene`, with its origin on the centre line
    /// and its forward axis (+Z unless a template says otherwise) along the pipe. An empty one is generated to fit. A
    /// connector or a ring whose origin is off its own axis is moved onto the pipe. In a kit with `pieces`, a valve,
    /// gauge, connector or support with a port at each end is measured, and needs no `reference_radius`. The tube stops
    /// at the ports of a valve or a junction.
    pub struct PipeKit: Resource {
        /// The material of pipes that have none of their own.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// The material of fittings that have none. Empty, or a pipe's own material, makes them match the pipe.
        #[export]
        fitting_material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// The look of generated fittings: one of the `STYLE_` constants.
        #[export]
        style: i32 = 0 => (hint = ENUM, hint_string = "Flanged,Soldered,Moulded"),
        /// The radius of pipe that the models were made for. They are scaled from it to each pipe's.
        #[export(range = (0.001, 2.0, 0.001, or_greater, suffix = "m"))]
        reference_radius: f64 = 0.1,
        /// Keeps the models as live nodes, with their lights and scripts, in place of merging their meshes.
        #[export]
        live_models: bool = false,
        /// Your own straights, elbows, tees, crosses, reducers and caps, in any order, origin, axes and units. Each is
        /// measured, and pipes are assembled from them at their own `radius`. `Marker3D`s named `Port1`, `Port2` and so
        /// on, with -Z pointing out, say where a scene's ends are if measuring gets that wrong. The pipe's `sides`,
        /// `profile` and `uv_` settings then apply only to generated parts. With an elbow here, its `corner_style` and
        /// `corner_radius` are unused.
        #[export]
        pieces with _array: List<Option<Gd<Resource>>> = List::default()
            => (hint = TYPE_STRING, hint_string = "24/17:SplineTemplate,Mesh,PackedScene"),

        /// Stands at the ends of straights and at the mouths of junctions.
        #[export_group(name = "Models")]
        #[export]
        connector: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Closes an end. It faces out of the pipe.
        #[export]
        blind_flange: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Where the pipe enters a wall. It faces out of the pipe, with its origin on the wall.
        #[export]
        wall_plate: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// At a `SplinePoint` whose fitting is a valve.
        #[export]
        valve: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// At a `SplinePoint` whose fitting is a gauge.
        #[export]
        gauge: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// A junction with one branch, within 15 degrees of square. Its +Y is towards the branch.
        #[export]
        tee: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// A junction with two or more branches. Its +Y is towards one of them.
        #[export]
        cross: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// A junction with one slanting branch, which leaves between its +Y and its forward axis.
        #[export]
        wye: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Between a junction and a branch of another radius. Its origin is at the junction's end of it.
        #[export]
        reducer: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// The part of a bracket that holds the pipe. Its -Y is towards the surface.
        #[export]
        support: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Stretched along its forward axis from the pipe to the surface.
        #[export]
        support_arm: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// The foot of a bracket. It faces into the surface that its origin is on.
        #[export]
        support_plate: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Stands upright at each point of a hanging pipe, with its origin on the cable and its X across it.
        #[export]
        pole: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
    }
    api {
        /// Bolted flanges, as on industrial steel.
        #[constant]
        const STYLE_FLANGED: i32 = 0;
        /// Beaded sockets, as on copper plumbing.
        #[constant]
        const STYLE_SOLDERED: i32 = 1;
        /// Ribbed boots and glands, as on cables and hoses.
        #[constant]
        const STYLE_MOULDED: i32 = 2;

        /// What each of `pieces` was measured to be, in the same order and in its model's own space:
        ///
        /// - `kind`: "straight", "elbow", "tee", "cross", "reducer", "cap" or "unknown".
        /// - `radius`: of its widest pipe, behind any flange.
        /// - `angle`: in radians, an elbow's turn or the least angle between a junction's ports.
        /// - `ports`: a `Transform3D` for each end, whose -Z points out.
        /// - `warning`: why it is unknown, or empty.
        #[func(gd_self)]
        fn get_pieces(this: Gd<Self>) -> Array<VarDictionary> {
            let pieces = this.bind().pieces.0.clone();
            read_pieces(&pieces, &mut Sources::default()).iter().map(describe).collect()
        }
    }
}

impl PipeKit {
    /// The kit as the pipes crate takes it. A pipe with its own material uses that for its fittings too.
    pub fn read(kit: Option<&Gd<Self>>, has_own_material: bool, sources: &mut Sources) -> Kit {
        let mut palette = paints::palette();
        let Some(kit) = kit else { return Kit { palette, ..Kit::default() } };
        sources.watch(kit);
        let kit = kit.bind();
        palette.body = sources.material(if has_own_material { None } else { kit.fitting_material.as_ref() });
        let models = [
            (Fitting::Connector, "connector", &kit.connector),
            (Fitting::BlindFlange, "blind_flange", &kit.blind_flange),
            (Fitting::WallPlate, "wall_plate", &kit.wall_plate),
            (Fitting::Valve, "valve", &kit.valve),
            (Fitting::Gauge, "gauge", &kit.gauge),
            (Fitting::Tee, "tee", &kit.tee),
            (Fitting::Cross, "cross", &kit.cross),
            (Fitting::Wye, "wye", &kit.wye),
            (Fitting::Reducer, "reducer", &kit.reducer),
            (Fitting::Clamp, "support", &kit.support),
            (Fitting::SupportArm, "support_arm", &kit.support_arm),
            (Fitting::SupportPlate, "support_plate", &kit.support_plate),
            (Fitting::Pole, "pole", &kit.pole),
        ];
        let read = |(fitting, name, model): (Fitting, &str, &Option<Gd<Resource>>)| {
            Some((fitting, SplineTemplate::read(&format!("the kit's {name}"), Some(model.as_ref()?), sources)))
        };
        let models = models.into_iter().filter_map(read).collect();
        let styles = [FittingStyle::Flanged, FittingStyle::Soldered, FittingStyle::Moulded];
        let style = choice("the kit's style", kit.style, &styles, &mut sources.warnings);
        let pieces = read_pieces(&kit.pieces.0, sources);
        Kit { style, palette, models, pieces, reference_radius: kit.reference_radius, is_live: kit.live_models }
    }
}

fn read_pieces(pieces: &Array<Option<Gd<Resource>>>, sources: &mut Sources) -> Vec<Template> {
    let read = |(index, model): (usize, Option<Gd<Resource>>)| {
        SplineTemplate::read(&format!("the kit's piece {index}"), model.as_ref(), sources)
    };
    pieces.iter_shared().enumerate().map(read).collect()
}

fn describe(piece: &Template) -> VarDictionary {
    let measured = Measured::of_template(piece);
    let kind = match measured.kind {
        Ok(PieceKind::Straight) => "straight",
        Ok(PieceKind::Elbow) => "elbow",
        Ok(PieceKind::Tee) => "tee",
        Ok(PieceKind::Cross) => "cross",
        Ok(PieceKind::Reducer) => "reducer",
        Ok(PieceKind::Cap) => "cap",
        Err(_) => "unknown",
    };
    let to_model = piece.pose.transform().inverse();
    let ports: Array<Transform3D> = measured.ports.iter().map(|port| transform(to_model * port.transform())).collect();
    vdict! {
        "kind" => kind,
        "radius" => measured.radius(),
        "angle" => measured.angle(),
        "ports" => &ports,
        "warning" => &error_message(measured.kind.clone()),
    }
}
