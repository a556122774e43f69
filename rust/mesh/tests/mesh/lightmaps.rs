//! UV2s for lightmaps.

use glam::{Affine3A, Vec2, Vec3};
use splineworks_layers::{Layer, RoadLayer, Style, TilesLayer};
use splineworks_mesh::{Attachments, Axis, Chunk, Finish, Options};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{check, decode_surface};
use splineworks_testkit::models::{block, line, raw_box, template_of, tiled, tiles};
use splineworks_testkit::random::{for_seeds, random_course};
use splineworks_testkit::support::*;

fn lit(texel_size: f64) -> Options {
    Options { finish: Finish { texel_size: Some(texel_size), ..Finish::default() }, ..Options::default() }
}

/// Rasterises the UV2s, checks that no sample is covered twice, and returns the texels covered.
fn coverage(chunk: &Chunk) -> f64 {
    const SAMPLES: f32 = 3.0;
    let size = chunk.lightmap_size.as_vec2() * SAMPLES;
    let mut covered = vec![false; size.element_product() as usize];
    for mesh in chunk.surfaces.iter().map(decode_surface) {
        for &triangle in &mesh.triangles {
            let [a, b, c] = mesh.corners(triangle).map(|corner| corner.uv2 * size);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            assert!(
                low.min_element() >= 0.0 && (size - high).min_element() > -1e-3,
                "{low} to {high} is outside {size}"
            );
            for (x, y) in (low.x as usize..high.x.ceil() as usize)
                .flat_map(|x| (low.y as usize..high.y.ceil() as usize).map(move |y| (x, y)))
            {
                let sample = Vec2::new(x as f32 + 0.43, y as f32 + 0.57);
                let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).normalize().perp_dot(sample - from));
                if sides.iter().all(|&side| side > 0.01) || sides.iter().all(|&side| side < -0.01) {
                    assert!(!std::mem::replace(&mut covered[y * size.x as usize + x], true), "overlap at {sample}");
                }
            }
        }
    }
    covered.iter().filter(|&&sample| sample).count() as f64 / f64::from(SAMPLES * SAMPLES)
}

#[test]
fn a_pipe_and_its_flanges_get_about_the_texels_asked_for() {
    let elbow = course(&[[0.0; 3], [3.0, 0.0, 0.0], [3.0, 0.0, 3.0]]);
    let (plain, built) = (Pipe::default().build(&elbow), Pipe::default().build_with(&elbow, &lit(0.01)).watertight());
    assert_near(built.area, plain.area, 1e-6);
    assert_near(coverage(&built.plan.chunks[0]) * 1e-4 / plain.area, 1.0, 0.25);
}

#[test]
fn a_double_sided_model_has_no_seam_across_a_face() {
    let mut both_sides = raw_box([1.0; 3]);
    both_sides.positions =
        both_sides.positions.chunks(3).flat_map(|at| [0, 1, 2, 0, 2, 1].map(|corner| at[corner])).collect();
    let style = tiled(tiles(vec![template_of(&[both_sides], Axis::MinusZ)]));
    let built = style.build_with(&line(1.0), &lit(0.1));
    let mesh = decode_surface(&built.plan.chunks[0].surfaces[0]);
    for &triangle in &mesh.triangles {
        let own = mesh.corners(triangle).map(|corner| corner.uv2);
        let shared = |other: &[u32; 3]| mesh.corners(*other).iter().filter(|corner| own.contains(&corner.uv2)).count();
        assert!(mesh.triangles.iter().any(|other| shared(other) == 2), "{own:?} is cut off from its face");
    }
}

#[test]
fn the_faces_of_tiles_are_too_far_apart_to_bleed_into_each_other() {
    let built = tiled(tiles(vec![block([0.4, 2.5, 2.0])])).build_with(&line(8.0), &lit(0.2));
    let chunk = &built.plan.chunks[0];
    let mesh = decode_surface(&chunk.surfaces[0]);
    let extents = Vec::from_iter(mesh.triangles.iter().map(|&triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| corner.uv2 * chunk.lightmap_size.as_vec2());
        [a.min(b).min(c), a.max(b).max(c)]
    }));
    let gap = |own: &[Vec2; 2], other: &[Vec2; 2]| (own[0] - other[1]).max(other[0] - own[1]).max_element();
    let gaps = extents.iter().flat_map(|own| extents.iter().map(|other| gap(own, other)));
    // The triangles of one face touch.
    let least = gaps.filter(|&gap| gap > 0.01).fold(f32::INFINITY, f32::min);
    assert_near(least, 3.0, 0.01);
}

#[test]
fn a_spiral_ramp_does_not_overlap_itself() {
    let points: Vec<_> =
        (0..40).map(|step| step as f32).map(|turn| [4.0 * turn.cos(), 0.1 * turn, 4.0 * turn.sin()]).collect();
    let ramp = Style {
        layers: vec![Layer::new(RoadLayer { width_subdivisions: 0, ..RoadLayer::default() })],
        tolerance: 0.2,
        simplify_degrees: 30.0,
        ..Style::default()
    };
    let built = ramp.build_with(&course(&points), &lit(0.2));
    assert_near(coverage(&built.plan.chunks[0]) * 0.04 / built.area, 1.0, 0.15);
}

#[test]
fn random_pipes_never_overlap() {
    for_seeds(|rng| {
        let built =
            Pipe { sides: rng.i64(3..9), corner_steps: 3, ..bare_pipe() }.build_with(&random_course(rng), &lit(0.1));
        assert!(coverage(&built.watertight().plan.chunks[0]) > 0.0);
    });
}

#[test]
fn an_absurd_texel_size_still_fits_an_image() {
    let built = bare_pipe().build_with(&course(&[[0.0; 3], [900.0, 0.0, 0.0]]), &lit(0.0));
    built.assert_warns("lightmap_texel_size");
    assert!(built.plan.chunks[0].lightmap_size.max_element() <= 8192);
}

#[test]
fn strips_cover_the_same_texels_with_few_new_vertices() {
    let options = lit(0.02);
    let flat = Layer::new(RoadLayer { thickness: 0.2, flat_shading: true, ..RoadLayer::default() });
    let posts = Layer::new(TilesLayer { tile_length: 1.0, ..tiles(vec![block([0.5; 3])]) });
    let (style, way) = (
        Style { layers: vec![flat, posts], ..Style::default() },
        course(&[[0.0; 3], [9.0, 1.0, 0.0], [12.0, 0.0, 9.0]]),
    );
    for (plain, built) in [
        (Pipe::default().build(&way), Pipe::default().build_with(&way, &options)),
        (style.build(&way), style.build_with(&way, &options)),
    ] {
        assert_near(built.area / plain.area, 1.0, 1e-4);
        assert_near(coverage(&built.plan.chunks[0]) * 4e-4 / plain.area, 1.0, 0.25);
        assert!(built.watertight().mesh.vertices.len() < 2 * plain.mesh.vertices.len());
    }
}

#[test]
fn a_tube_uses_over_half_of_its_texels() {
    for length in [2.0, 10.0, 40.0] {
        let built = bare_pipe().build_with(&course(&[[0.0; 3], [length, 0.0, 0.0], [length, 0.0, length]]), &lit(0.2));
        let chunk = &built.plan.chunks[0];
        let used = coverage(chunk) / f64::from(chunk.lightmap_size.element_product());
        assert!(used > 0.5, "{used} of {} at {length} m", chunk.lightmap_size);
    }
}

#[test]
fn changing_one_bracket_leaves_the_rest_with_their_uv2() {
    let pipe = Pipe { support_spacing: 2.0, ..Pipe::default() };
    let path = pipe.path(&course(&[[0.0; 3], [12.0, 0.0, 0.0]]));
    let vertices = |height_at_five: Option<f32>| {
        let hit = |[from, to]: [Vec3; 2]| {
            let height = if (from.x - 5.0).abs() < 0.5 { height_at_five? } else { -1.5 };
            (to.y < height).then(|| [from.with_y(height), Vec3::Y])
        };
        let sites = pipe.support_sites(&path, Affine3A::IDENTITY).unwrap();
        let footings = sites.iter().filter_map(|site| site.footing(site.rays.map(hit))).collect();
        let built = check(pipe.plan(&path, &Attachments { footings, ..Attachments::default() }, &lit(0.2)));
        let far = built.mesh.vertices.iter().filter(|vertex| (vertex.position.x - 5.0).abs() > 0.5);
        far.map(|vertex| (vertex.position, vertex.uv2)).collect::<Vec<_>>()
    };
    assert!(vertices(Some(-1.5)) == vertices(Some(-0.4)));
    assert!(vertices(Some(-1.5)) == vertices(None));
}
