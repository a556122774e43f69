//! Areas, against the shoelace formula and the layers round them.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3};
use splineworks_layers::{AreaLayer, CurveType, Layer, RoadLayer, Style};
use splineworks_mesh::Options;
use splineworks_path::{ControlPoints, Terrain};
use splineworks_testkit::checker::check;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::roads::circle;
use splineworks_testkit::support::*;

const YARD: [[f32; 3]; 6] = [[0., 0., 0.], [20., 0., 0.], [20., 0., 8.], [12., 0., 8.], [12., 0., 16.], [0., 0., 16.]];

fn filled(thickness: f64) -> Style {
    let layers = vec![Layer::new(AreaLayer { thickness, texture_length: 4.0, ..AreaLayer::default() })];
    Style { layers, curve_type: CurveType::Linear, ..Style::default() }
}

#[test]
fn a_concave_yard_faces_up_whichever_way_it_is_drawn() {
    let mut reversed = YARD;
    reversed.reverse();
    for points in [YARD, reversed] {
        let sheet = filled(0.0).build(&closed(&points));
        assert_near(sheet.area, 256.0, 1e-3);
        assert!(
            sheet
                .mesh
                .vertices
                .iter()
                .all(|at| at.normal.y > 0.999 && at.uv == Vec2::new(at.position.x, at.position.z) / 4.0)
        );
        let slab = filled(0.5).build(&closed(&points)).watertight();
        assert_near(slab.volume, 128.0, 1e-3);
        assert!(slab.positions().all(|at| at.y == 0.0 || at.y == -0.5));
    }
}

#[test]
fn any_star_that_is_not_flat_is_a_closed_slab_of_its_area_from_above() {
    for_seeds(|rng| {
        let (count, rise) = (rng.usize(4..40), [0.0, 0.3, 2.0][rng.usize(..3)]);
        let point = |index: usize| {
            let at = Vec2::from_angle(TAU * index as f32 / count as f32) * between(rng, 8.0, 20.0);
            Vec3::new(at.x, between(rng, -rise, rise), at.y)
        };
        let points: Vec<Vec3> = (0..count).map(point).collect();
        let shoelace: f32 = (0..count).map(|index| -0.5 * points[index].cross(points[(index + 1) % count]).y).sum();
        let built = filled(0.25).build(&ControlPoints { closed: true, ..ControlPoints::through(points) }).watertight();
        assert_near(built.volume, 0.25 * f64::from(shoelace), 0.01);
    });
}

#[test]
fn a_saddle_is_spanned_smoothly_and_an_upright_outline_is_a_wall() {
    let saddle = filled(0.0).build(&closed(&[[-5., 1., -5.], [5., -1., -5.], [5., 1., 5.], [-5., -1., 5.]]));
    assert!(saddle.mesh.vertices.len() > 100 && saddle.positions().all(|at| (at.y - at.x * at.z / 25.0).abs() < 0.1));
    let gable = filled(0.2).build(&closed(&[[0., 0., 0.], [4., 0., 0.], [4., 2., 0.], [2., 3., 0.], [0., 2., 0.]]));
    assert_near(gable.watertight().volume, 2.0, 1e-4);
}

#[test]
fn its_edge_is_the_inner_edge_of_a_road_round_it() {
    for curve_type in [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear] {
        let mut style = Style { curve_type, corner_radius: 3.0, width: 2.0, ..filled(0.0) };
        style.layers[0].placing.across = 1.0;
        style.layers.push(Layer::new(RoadLayer::default()));
        let both = style.build(&closed(&YARD));
        let road = Style { layers: style.layers[1..].to_vec(), ..style.clone() }.build(&closed(&YARD));
        assert!(both.area > road.area + 150.0);
        let rim = both.mesh.triangles.len() - road.mesh.triangles.len() + 2;
        assert_eq!(both.open_edges(), road.open_edges() - rim, "{curve_type:?}");
    }
}

#[test]
fn it_lies_on_the_ground_inside_its_outline_too() {
    let height = |at: Vec3| 3.0 * (-at.with_y(0.0).length_squared() / 20.0).exp();
    let style = Style { terrain: Some(Terrain::default()), ..filled(0.0) };
    let heights = |probes: &[Vec3]| Some(probes.iter().copied().map(height).collect());
    let path =
        style.drape(&style.path(&circle(10.0)).into(), |grid, _| grid.rises(Affine3A::IDENTITY, heights)).unwrap().path;
    let built = check(filled(0.0).plan_along(&path, &Options::default()));
    assert!(built.positions().all(|at| (at.y - height(at)).abs() < 0.01) && built.positions().any(|at| at.y > 2.9));
}

#[test]
fn an_outline_that_is_open_or_crosses_itself_is_refused_with_the_place() {
    filled(0.0).build(&course(&YARD)).assert_refused("closed");
    let bow = filled(0.0).build(&closed(&[[0., 0., 0.], [10., 0., 10.], [10., 0., 0.], [0., 0., 10.]]));
    bow.assert_refused("crosses or touches itself at (5.00, 0.00, 5.00)");
    let pinched = [
        [0., 0., 0.],
        [4., 0., 0.],
        [4., 0., 4.],
        [8., 0., 4.],
        [8., 0., 8.],
        [4., 0., 8.],
        [4., 0., 4.],
        [0., 0., 4.],
    ];
    filled(0.0).build(&closed(&pinched)).assert_refused("at (4.00, 0.00, 4.00)");
}
