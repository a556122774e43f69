//! The vector kernels on processors of every width.

use std::sync::Arc;

use fearless_simd::Level;
use glam::Vec3;
use splineworks_layers::{Layer, RoadLayer, Style};
use splineworks_mesh::{Attachments, Buffers, Options, Recipe, Surface, Workers, fill_at};
use splineworks_path::wide::best_level;
use splineworks_path::{Attribute, ControlPoints, CornerStyle, Limits, ProbeGrid, Terrain, Warnings};
use splineworks_pipes::Pipe;

/// The other tests hold the widest vectors against the plain reference.
#[test]
fn narrower_processors_write_the_same_bytes() {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best_level().as_sse4_2().map(Level::Sse4_2), best_level().as_avx2().map(Level::Avx2)].into_iter().flatten(),
    );

    let positions = vec![Vec3::ZERO, Vec3::X * 3.0, Vec3::splat(3.0), Vec3::Y * 5.0];
    let tapering = vec![1.0, 0.5, 1.0, 2.0];
    for (sides, corner_style, sizes) in
        [(3, CornerStyle::Mitre, Vec::new()), (16, CornerStyle::Bezier, Vec::new()), (7, CornerStyle::Arc, tapering)]
    {
        let (pipe, options) = (Pipe { sides, corner_style, ..Pipe::default() }, Options::default());
        let points = ControlPoints::through(positions.clone()).with(Attribute::Size, sizes);
        let path = pipe.measure(&points, &options.limits, &mut Warnings::default()).unwrap();
        let surface = &pipe.plan(&path, &Attachments::default(), &options).chunks[0].surfaces[0];
        assert_same_bytes(surface, &levels);
    }

    let style =
        Style { terrain: Some(Terrain::default()), layers: vec![Layer::new(RoadLayer::default())], ..Style::default() };
    let points = ControlPoints::through(vec![Vec3::ZERO, Vec3::X * 20.0, Vec3::new(30.0, 0.0, 15.0)]);
    let path = Arc::new(style.measure(&points, &Limits::default(), &mut Warnings::default()).unwrap());
    let hills = |grid: &ProbeGrid, _| {
        Some((
            Vec3::Y,
            grid.probes(glam::Affine3A::IDENTITY).iter().map(|at| (0.1 * at.x + 0.2 * at.z).sin()).collect(),
        ))
    };
    let draped = style.drape(&path, hills).unwrap().path;
    assert_same_bytes(
        &style.plan(&draped, &Attachments::default(), &Options::default()).chunks[0].surfaces[0],
        &levels,
    );
}

fn assert_same_bytes(surface: &Surface, levels: &[Level]) {
    // A buffer may be lent with any contents.
    let output = |level, stale: u8| {
        let sizes = surface.layout.byte_sizes();
        let mut bytes = [sizes.vertices, sizes.attributes, sizes.indices].map(|size| vec![stale; size]);
        let [vertices, attributes, indices] = bytes.each_mut().map(Vec::as_mut_slice);
        let bounds = fill_at(level, vec![(surface, Buffers { vertices, attributes, indices })], &Workers::new(1));
        (bytes, bounds)
    };
    for &level in levels {
        assert!(output(level, 0) == output(best_level(), 0xff), "{level:?} with {:?}", surface.layout);
    }
}
