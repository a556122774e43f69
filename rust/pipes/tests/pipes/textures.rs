//! How textures lie on pipes and their fittings.

use glam::{Vec2, Vec3};
use splineworks_layers::{UvMode, UvRules};
use splineworks_mesh::{Mesh, Rect};
use splineworks_pipes::Pipe;
use splineworks_testkit::support::*;

use crate::level::*;

/// The area of its texture that a mesh shows, for each square metre.
fn density(mesh: &Mesh) -> f64 {
    let (mut texture, mut area) = (0.0, 0.0);
    for [a, b, c] in mesh.triangles.iter().map(|&triangle| mesh.corners(triangle)) {
        texture += f64::from((b.uv - a.uv).perp_dot(c.uv - a.uv).abs());
        area += f64::from((b.position - a.position).cross(c.position - a.position).length());
    }
    texture / area
}

fn tube(uv: UvRules) -> Mesh {
    Pipe { uv, radius: 0.4, caps: [false; 2], ..bare_pipe() }.build(&course(&[[0.0; 3], [9.0, 0.0, 0.0]])).mesh
}

fn extent(mesh: &Mesh) -> [Vec2; 2] {
    let uvs = || mesh.vertices.iter().map(|vertex| vertex.uv);
    [uvs().fold(Vec2::MAX, Vec2::min), uvs().fold(Vec2::MIN, Vec2::max)]
}

/// A short pipe, so that its flanges and its junction are most of it.
fn fittings(uv: UvRules) -> Mesh {
    let pipe = Pipe { uv, ..Pipe::default() };
    merged(&joined(&pipe, &course(&[0.0, 0.5, 1.0].map(|x| [x, 0.0, 0.0])), &[(&pipe, 1, Vec3::Y * 0.5)]))
}

#[test]
fn a_fitted_texture_has_whole_repeats_round_and_square_texels() {
    let perimeter = 32.0 * 0.4 * (std::f32::consts::PI / 16.0).sin();
    let [low, high] = extent(&tube(UvRules { mode: UvMode::FitAround, ..UvRules::default() }));
    assert!((high - low).abs_diff_eq(Vec2::new(2.0, 9.0 * 2.0 / perimeter), 1e-4), "{low} {high}");
}

#[test]
fn a_swapped_texture_has_u_along_the_path() {
    let [plain, swapped] = [false, true].map(|is_swapped| extent(&tube(UvRules { is_swapped, ..UvRules::default() })));
    assert_eq!(swapped, plain.map(|corner| Vec2::new(corner.y, corner.x)));
}

#[test]
fn a_pipe_and_its_fittings_stay_in_their_strip_of_a_trim_sheet() {
    let regions =
        [([0.0, 0.25], [1.0, 0.125], true), ([0.5, 0.0], [0.25, 1.0], false), ([0.1, 0.2], [0.3, 0.4], false)];
    for (corner, size, is_swapped) in regions.map(|(corner, size, swap)| (Vec2::from(corner), Vec2::from(size), swap)) {
        let uv = UvRules { region: Some(Rect { corner, size }), is_swapped, ..UvRules::default() };
        for [low, high] in [tube(uv), fittings(uv)].iter().map(extent) {
            for axis in (0..2).filter(|&axis| size[axis] < 1.0) {
                assert!(
                    low[axis] > corner[axis] - 1e-4 && high[axis] < corner[axis] + size[axis] + 1e-4,
                    "{low} {high}"
                );
            }
        }
    }
}

#[test]
fn fittings_have_their_pipes_density() {
    for scale in [0.25, 1.0, 4.0] {
        let mesh = fittings(UvRules { scale: Vec2::splat(scale), ..UvRules::default() });
        assert_near(density(&mesh) / f64::from(scale * scale), 1.0, 0.1);
    }
}
