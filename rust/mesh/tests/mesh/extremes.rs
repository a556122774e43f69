//! Tiny and huge shapes, and shapes far from the origin, which 32-bit coordinates strain to hold.

use glam::Vec3;
use splineworks_layers::{Layer, RoadLayer, Style, SweepLayer, TilesLayer};
use splineworks_mesh::Options;
use splineworks_path::ControlPoints;
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{Built, decode};
use splineworks_testkit::models::block;
use splineworks_testkit::roads::paved;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::square;

const WAY: [[f32; 3]; 5] = [[0.0; 3], [8.0, 0.0, 0.0], [12.0, 2.0, 6.0], [6.0, 3.0, 14.0], [6.0, 1.0, 22.0]];

/// A pipe with flanges, a beam, a slab of road and bent tiles, with every length scaled.
fn shapes(scale: f64, offset: f32) -> [Built; 4] {
    let size = scale as f32;
    let course = ControlPoints::through(WAY.map(|point| Vec3::from(point) * size + offset));
    let styled = |layer| Style { layers: vec![layer], width: 3.0 * scale, tolerance: 0.01 * scale, ..Style::default() };

    let plank = block([size, 0.2 * size, size]);
    [
        Pipe { radius: 0.1 * scale, corner_radius: scale, ..Pipe::default() }.build(&course),
        styled(Layer::new(SweepLayer::new(square(0.1 * size)))).build(&course),
        styled(Layer::new(RoadLayer { thickness: 0.3 * scale, ..RoadLayer::default() })).build(&course),
        styled(Layer::new(TilesLayer { templates: vec![plank], ..TilesLayer::default() })).build(&course),
    ]
}

#[test]
fn shapes_keep_their_volume_from_millimetres_to_100_km_and_30_km_from_the_origin() {
    let usual = shapes(1.0, 0.0);
    for (scale, offset) in [(1e-3, 0.0), (5e3, 0.0), (1.0, 1e3), (1.0, 3e4)] {
        for (built, usual) in shapes(scale, offset).into_iter().zip(&usual) {
            assert_eq!(built.warnings(), [""; 0], "at a scale of {scale}, {offset} m away");
            assert_near(built.watertight().volume / scale.powi(3) / usual.volume, 1.0, 2e-3);
        }
    }
}

#[test]
fn a_road_of_100_km_is_sound_and_its_last_chunk_has_fine_uvs() {
    let bends = (0..=500).map(|point| Vec3::new(200.0 * point as f32, 0.0, 30.0 * (point as f32).sin()));
    let (course, road) = (
        ControlPoints::through(bends.collect::<Vec<_>>()),
        paved(RoadLayer { thickness: 0.5, ..RoadLayer::default() }),
    );
    let built = road.build_with(&course, &Options { division: chunks(500.0), ..Options::default() }).watertight();
    assert_eq!(built.warnings(), [""; 0]);
    assert_near(built.volume / (road.width * 0.5 * road.path(&course).length()), 1.0, 1e-3);
    assert!(built.mesh.vertices.iter().all(|vertex| vertex.uv.y.abs() < 130.0));
}

#[test]
fn detail_that_coordinates_cannot_hold_is_named() {
    let course = ControlPoints::through(WAY.map(|point| Vec3::from(point) + 1e5));
    decode(Pipe::default().plan_with(&course, &Options::default())).assert_warns("too fine for 32-bit");
}
