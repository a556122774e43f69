//! The ground under and beside roads, and that the user's own is never lost.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use splineworks_layers::{GroundLayer, GroundMode, RoadLayer, Style};
use splineworks_mesh::{MaterialId, Options, Plan};
use splineworks_path::Attribute;
use splineworks_terrain::{
    Agreement, Cells, Grid, GroundLook, HEIGHTS, Heights, Lifted, Map, Plant, Stamper, StoredBase, TILE,
    TerrainAdapter, TerrainMesher, TileBox, differing_tiles,
};
use splineworks_testkit::checker::{WORKERS, check, decode_surface};
use splineworks_testkit::land::*;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;

fn street() -> Style {
    grounded(flat(8.0), GroundLayer::default())
}

/// From -50 to 50 along X.
fn straight(height: f32, ground: GroundLayer) -> Streets {
    Streets::of(vec![road(grounded(flat(8.0), ground), &[[-50., height, 0.], [50., height, 0.]])])
}

fn on_the_flat(streets: &Streets) -> Land {
    Site::on(Land::new(1.0, |_| 0.0)).stamp(streets).clone()
}

/// The least and the most that the ground is below the roads and junctions.
fn depths(streets: &Streets, land: &Land) -> [f32; 2] {
    let (built, mut ground, mut range) = (streets.decks(), Heights::new(land), [f32::MAX, f32::MIN]);
    for [a, b, c] in built.mesh.triangles.iter().map(|&triangle| built.mesh.positions(triangle)) {
        for (u, v) in (0..=12).flat_map(|u| (0..=12 - u).map(move |v| (u as f32 / 12.0, v as f32 / 12.0))) {
            let point = a + (b - a) * u + (c - a) * v;
            let depth = point.y - ground.at(point);
            assert!(depth.is_finite());
            range = [range[0].min(depth), range[1].max(depth)];
        }
    }
    range
}

#[test]
fn a_banked_road_lies_just_above_the_hills() {
    let mut points = course(&[[-70., 2., -40.], [-30., 0., 10.], [10., 3., -20.], [40., -1., 30.], [75., 1., 20.]]);
    for (bank, crown) in [(0.25, 0.0), (-0.25, 0.15), (0.0, 0.3)] {
        points.values[Attribute::Bank as usize] = vec![bank; 5];
        let style = grounded(decked(8.0, RoadLayer { crown, ..RoadLayer::default() }), GroundLayer::default());
        let streets = Streets::of(vec![source(style, &points, Options::default())]);
        let [least, most] = depths(&streets, Site::on(Land::new(1.0, hills)).stamp(&streets));
        println!("bank {bank}: {least} to {most}");
        assert!(least > 0.0 && most < 0.2);
    }
}

#[test]
fn a_tiny_segment_length_still_gets_its_bed() {
    let style = Style { max_segment_length: 2e-5, ..street() };
    let streets = Streets::of(vec![source(style, &course(&[[-20., 3., 0.], [20., 3., 0.]]), Options::default())]);
    assert_near(Site::on(Land::new(1.0, |_| 0.0)).stamp(&streets).at(0.0, 0.0), 2.95, 1e-4);
}

#[test]
fn slopes_have_their_angles_and_round_edges() {
    let ground = GroundLayer { shoulder: 2.0, cut_slope: 1f64.atan(), fill_slope: 0.5f64.atan(), ..Default::default() };
    for (height, slope) in [(6.0, -0.5), (-8.0, 1.0)] {
        let land = on_the_flat(&straight(height, ground.clone()));
        assert_near(land.at(0.0, 6.0), f64::from(height) - 0.05, 1e-4);
        // The rounding of the shoulder takes half its 1.5 m.
        assert_near(land.at(0.0, -10.0), f64::from(height) - 0.05 + 3.25 * slope, 1e-3);
        assert_eq!(land.at(0.0, 25.0), 0.0);
        let across: Vec<f32> = (0..30).map(|z| land.at(0.0, z as f32)).collect();
        assert!(across.array_windows().all(|[a, b, c]| f64::from(a - 2.0 * b + c).abs() < 0.7 * slope.abs()));
    }
}

#[test]
fn a_slope_meets_the_ground_within_its_reach() {
    let land = on_the_flat(&straight(40.0, GroundLayer { slope_reach: 10.0, ..GroundLayer::default() }));
    assert!(land.at(0.0, 12.0) > 20.0);
    assert_eq!(land.at(0.0, 16.0), 0.0);
}

#[test]
fn a_bridge_cuts_but_never_fills() {
    let (bridge, slope) = (GroundLayer { mode: GroundMode::Bridge, ..GroundLayer::default() }, |at: Vec2| 0.2 * at.x);
    let land = Site::on(Land::new(1.0, slope)).stamp(&straight(0.0, bridge)).clone();
    assert_near(land.at(30.0, 0.0), -0.05, 1e-4);
    assert_eq!([0.0, 9.0].map(|z| land.at(-30.0, z)), [slope(Vec2::splat(-30.0)); 2]);
}

#[test]
fn a_tunnel_is_covered_and_open_at_both_ends() {
    let tunnel = straight(0.0, GroundLayer { mode: GroundMode::Tunnel, ..GroundLayer::default() });
    let land = Site::on(Land::new(1.0, |at| 20.0 - 0.35 * at.x.abs())).stamp(&tunnel).clone();
    assert_eq!(land.at(0.0, 0.0), 20.0);
    for side in [-1.0, 1.0] {
        assert_near(land.at(side * 45.0, 0.0), 5.95, 1e-3);
        assert!(land.at(side * 49.0, 0.0).is_nan());
        assert_near(land.at(side * 54.0, 0.0), -0.05, 1e-3);
    }
}

#[test]
fn a_junction_of_tunnels_keeps_its_cover() {
    let ground = GroundLayer { mode: GroundMode::Tunnel, ..GroundLayer::default() };
    let tunnel = |ends: [[f32; 3]; 2]| road(grounded(with_roof(flat(8.0)), ground.clone()), &ends);
    // The hill is cut down to each portal from 25 m away, so those lie well beyond what is checked.
    let tunnels = Streets::of(vec![tunnel([[-70., 0., 0.], [70., 0., 0.]]), tunnel([[0., 0., -70.], [0., 0., 70.]])]);
    for (hill, cover) in [(20.0, 20.0), (2.0, 5.95)] {
        let land = Site::on(Land::new(1.0, |_| hill)).stamp(&tunnels).clone();
        for metres in (-30..30).map(|metre| metre as f32) {
            assert_near(land.at(metres, 0.0), cover, 1e-3);
            assert_near(land.at(2.0, metres), cover, 1e-3);
        }
    }
}

#[test]
fn a_cross_section_digs_a_ditch() {
    let cross_section = [[1.125, 0.0], [1.375, -1.5], [1.625, 0.0]].map(Vec2::from).to_vec();
    let land = on_the_flat(&straight(0.0, GroundLayer { cross_section, ..GroundLayer::default() }));
    for (z, height) in [(4.0, -0.05), (6.0, -0.8), (7.0, -1.55), (9.0, -0.05), (-4.0, -0.05)] {
        assert_near(land.at(0.0, z), height, 1e-3);
    }
}

#[test]
fn junctions_and_hairpins_are_clear_of_the_ground() {
    let crossing = [[[-50., -2., 0.], [50., 2., 0.]], [[0., 1.5, -50.], [0., -1.5, 50.]]];
    let hairpin = [[-40., -3., -9.], [10., -0.5, -9.], [19., 0., 0.], [10., 0.5, 9.], [-40., 4., 9.]];
    let crossing = crossing.iter().map(|ends| road(street(), ends)).collect();
    // The hairpin's inner edge turns on the spot, and climbs more within one cell than the ground can follow.
    for (roads, limit) in [(crossing, 0.2), (vec![road(street(), &hairpin)], 0.25)] {
        let streets = Streets::of(roads);
        let [least, most] = depths(&streets, Site::on(Land::new(1.0, hills)).stamp(&streets));
        assert!(least > 0.0 && most < limit, "{least} to {most}");
    }
}

#[test]
fn paint_and_foliage_come_back() {
    let mut own = Land::new(1.0, |_| 0.0);
    let plant = |z: u32| Plant { place: Vec2::new(3.0, z as f32), height: 0.25, rest: [z; 16] };
    own.plants.insert(IVec2::ZERO, vec![plant(15), plant(8), plant(2)]);
    let mut site = Site::on(own.clone());
    let land = site.stamp(&straight(4.0, GroundLayer { texture: 3, ..GroundLayer::default() }));
    assert_eq!([2, 9].map(|z| *land.cell(SURFACE, 0, z)), [CLEARED | 0xff03, 0]);
    assert_eq!(land.plants[&IVec2::ZERO], [plant(15), Plant { height: 0.25 + land.at(3.0, 8.0), ..plant(8) }]);
    assert!(*site.restore() == own);
}

#[test]
fn what_is_written_over_a_stamp_is_the_users_own_ground() {
    let (mut site, mut own) = (Site::on(Land::new(1.0, |_| 1.0)), Land::new(1.0, |_| 1.0));
    site.stamp(&straight(4.0, GroundLayer { depth: 0.25, ..Default::default() }));
    for dig in 1..=30 {
        for land in [&mut site.land, &mut own] {
            [0, 80].into_iter().for_each(|z| *land.cell(HEIGHTS, 5, z) = (1.0 - 0.01 * dig as f32).to_bits());
        }
        site.stamp_again();
        assert_eq!(site.land.at(5.0, 0.0), 3.75);
    }
    assert_eq!(Heights::new(&site.covered.beneath(&site.land)).at(Vec3::X * 5.0), own.at(5.0, 0.0));
    assert!(*site.restore() == own);
}

#[test]
fn stamps_come_out_for_a_save_and_go_back() {
    let own = Land::new(1.0, hills);
    let mut site = Site::on(own.clone());
    let stamped = site.stamp(&straight(4.0, GroundLayer { texture: 3, ..GroundLayer::default() })).clone();
    site.covered.uncover(&mut site.land, TileBox::EVERYWHERE);
    assert!(site.land == own);
    site.stamp_again();
    assert!(site.land == stamped);
}

#[test]
fn lifted_stamps_go_back_with_what_was_sculpted_on_them() {
    let mut own = Land::new(1.0, hills);
    own.plants.insert(IVec2::ZERO, vec![Plant { place: Vec2::new(3.0, 2.0), height: 0.25, rest: [1; 16] }]);
    let mut site = Site::on(own.clone());
    site.stamp(&straight(4.0, GroundLayer::default())).raise(5, 0, 0.5);
    let sculpted = site.land.clone();
    *own.cell(HEIGHTS, 5, 0) = *site.land.cell(HEIGHTS, 5, 0);
    let lifted = Lifted::new(&mut site.land, &site.covered);
    assert!(site.land == own);
    lifted.put_back(&mut site.land);
    assert!(site.land == sculpted);
}

#[test]
fn no_order_of_edits_shows_in_the_ground() {
    for_seeds(|rng| {
        let own = Land::new(between(rng, 0.5, 3.0), hills);
        let mut any_road = || {
            let mode =
                [GroundMode::CutAndFill, GroundMode::Bridge, GroundMode::Tunnel][rng.usize(..5).saturating_sub(2)];
            let points = [(); 3].map(|()| [60.0, 3.0, 60.0].map(|most| between(rng, -most, most)));
            road(grounded(flat(6.0), GroundLayer { mode, texture: 1, slope_reach: 9.0, ..Default::default() }), &points)
        };
        let (fixed, mut site) = (any_road(), Site::on(own.clone()));
        let [here, away] = [(); 2].map(|()| Streets::of(vec![fixed.clone(), any_road()]));
        let first = site.stamp(&here).clone();
        assert!(site.stamp(&away) == Site::on(own.clone()).stamp(&away));
        assert!(*site.stamp(&here) == first);
        assert!(site.stamp_again().is_empty());

        let (mut copy, mut stamper) = (own.clone(), Stamper::default());
        for streets in [&away, &here] {
            let stale = lay(&mut stamper, own.grid(), streets).unwrap();
            stamper.stamp_copy(&own, &mut copy, &stale, &WORKERS);
        }
        assert!(differing_tiles(&copy, &first).is_empty());
        assert!(*site.restore() == own && site.covered.tiles().is_empty());
    });
}

#[test]
fn a_stored_base_gives_back_the_ground_with_what_was_sculpted_on_its_stamps() {
    let mut own = Land::new(1.0, |_| 1.0);
    let stamped =
        Site::on(own.clone()).stamp(&straight(4.0, GroundLayer { depth: 0.25, ..Default::default() })).clone();
    let bytes = stored_base(&own, &stamped);
    let recovered = |land: &Land| {
        let (base, mut land) = (StoredBase::from_bytes(&bytes).unwrap(), land.clone());
        let agreement = base.compare(&land, 0.0);
        base.recover(&mut land, 0.0);
        (agreement, land)
    };
    for (land, expected) in [(&stamped, Agreement::Stamped), (&own, Agreement::Unstamped)] {
        let (agreement, land) = recovered(land);
        assert!(agreement == expected && differing_tiles(&land, &own).is_empty());
    }
    let mut sculpted = stamped.clone();
    [&mut sculpted, &mut own].into_iter().for_each(|land| land.raise(5, 0, 0.5));
    let (agreement, land) = recovered(&sculpted);
    assert!(agreement == Agreement::Changed && differing_tiles(&land, &own).is_empty());
}

#[test]
fn a_damaged_base_is_refused() {
    let own = Land::new(1.0, hills);
    let bytes = stored_base(&own, Site::on(own.clone()).stamp(&straight(0.0, GroundLayer::default())));
    let cause = |bytes: &[u8]| StoredBase::from_bytes(bytes).err().unwrap().to_string();
    [0, 9, 100, bytes.len() - 1].iter().for_each(|&length| assert_eq!(cause(&bytes[..length]), "is damaged"));
    assert_eq!(cause(&[&[2], &bytes[1..]].concat()), "is damaged");
}

#[test]
fn a_line_finds_the_ground() {
    let land = Land::new(0.7, |at| 0.5 * at.x);
    let mut heights = Heights::new(&land);
    let [position, normal] = heights.cast(Vec3::new(-300.0, 10.0, 3.0), Vec3::new(300.0, 10.0, 3.0)).unwrap();
    assert!(position.abs_diff_eq(Vec3::new(20.0, 10.0, 3.0), 1e-3));
    assert!(normal.abs_diff_eq(Vec3::new(-1.0, 2.0, 0.0).normalize(), 1e-3));
    assert_near(heights.cast(Vec3::new(8.0, 99.0, 0.0), Vec3::new(8.0, -99.0, 0.0)).unwrap()[0].y, 4.0, 1e-3);
    assert_eq!(heights.cast(Vec3::new(0.0, 99.0, 0.0), Vec3::new(900.0, 99.0, 0.0)), None);
}

#[test]
fn heights_that_are_read_together_are_those_read_one_by_one() {
    let mut land = Land::new(0.7, hills);
    *land.cell(HEIGHTS, 15, 16) = f32::NAN.to_bits();
    let line = |step: i32| Vec3::new(0.11 * step as f32, 0.0, 0.117 * step as f32);
    let positions: Vec<Vec3> = (-700..700).map(line).chain([Vec3::NAN, Vec3::MAX, Vec3::MIN].repeat(5)).collect();
    let mut heights = Heights::new(&land);
    let together = heights.at_each(&positions);
    assert!((1000..1300).contains(&together.iter().filter(|height| !height.is_nan()).count()));
    for (&position, height) in positions.iter().zip(together) {
        let alone = heights.at(position);
        assert!(height == alone || height.is_nan() && alone.is_nan(), "{height} and {alone} at {position}");
    }
}

const UNLIT: GroundLook = GroundLook { material: MaterialId(1), texel_size: None };

#[test]
fn a_drawn_map_has_lightmap_uvs_as_seen_from_above() {
    let look = GroundLook { texel_size: Some(0.5), ..UNLIT };
    let update = TerrainMesher::default().update(&Land::new(2.0, hills), None, look, Vec3::ZERO, &WORKERS);
    assert_eq!(update.new_chunks.len(), 9);
    for (_, chunk) in update.new_chunks {
        let vertices = decode_surface(&chunk.surfaces[0]).vertices;
        for vertex in &vertices {
            let texels = (vertex.uv2 - vertices[0].uv2) * chunk.lightmap_size.as_vec2();
            assert!(texels.abs_diff_eq((vertex.position - vertices[0].position).xz() / 0.5, 1e-2));
            assert!(vertex.uv2.min_element() > 0.0 && vertex.uv2.max_element() < 1.0);
        }
    }
}

#[test]
fn a_drawn_map_is_sound_and_keeps_the_chunks_that_are_unchanged() {
    let (mut land, mut relief) = (Land::new(2.0, |at| 0.75 * at.x), TerrainMesher::default());
    let mut draw = |land: &Land, changed: &[IVec2]| {
        relief.update(land, Some(&changed.iter().copied().collect()), UNLIT, Vec3::ZERO, &WORKERS).new_chunks
    };
    let mut plan = Plan::default();
    plan.chunks.extend(draw(&land, &[]).into_iter().map(|(_, chunk)| chunk));
    assert_near(check(plan).area, 382.0 * 382.0 * 1.25, 1.0);
    land.raise(0, 0, 1.0);
    assert_eq!(draw(&land, &[IVec2::ZERO]).len(), 1);
    // Turning a terrain changes its measured scale by rounding.
    land.grid.scale.x = land.grid.scale.x.next_up();
    assert_eq!(draw(&land, &[]).len(), 0);
}

/// Hills of 1,000 by 700 cells, with a pit at one vertex.
struct WideLand(Option<IVec2>);

impl WideLand {
    fn height(&self, vertex: IVec2) -> f32 {
        hills(vertex.as_vec2()) - if self.0 == Some(vertex) { 3.0 } else { 0.0 }
    }
}

impl TerrainAdapter for WideLand {
    fn grid(&self) -> Grid {
        Grid::new(glam::Affine3A::IDENTITY, [IVec2::ZERO, IVec2::new(1000, 700)]).unwrap()
    }

    fn read(&self, _map: Map, tile: IVec2) -> Option<Cells> {
        let vertex = |index: usize| tile * TILE as i32 + IVec2::new((index % TILE) as i32, (index / TILE) as i32);
        Some(std::array::from_fn(|index| self.height(vertex(index)).to_bits()))
    }
}

#[test]
fn a_large_map_is_coarser_far_away_and_never_above_the_ground() {
    let (mut mesher, mut shown, pit) =
        (TerrainMesher::default(), std::collections::HashMap::new(), IVec2::new(801, 503));
    for land in [WideLand(None), WideLand(Some(pit))] {
        let update =
            mesher.update(&land, Some(&[pit / TILE as i32].into_iter().collect()), UNLIT, Vec3::splat(9.0), &WORKERS);
        assert!(land.0.is_none() || update.new_chunks.len() <= 4);
        shown.extend(update.new_chunks);
        let mut plan = Plan::default();
        plan.chunks.extend(update.chunk_ids.iter().map(|id| shown[id].clone()));
        let built = splineworks_testkit::checker::decode(plan);
        assert!(built.mesh.triangles.len() < 2 * 1000 * 700 / 5, "{}", built.mesh.triangles.len());
        let tops = Tops::of(&built);
        for vertex in (0..97).flat_map(|z| (0..123).map(move |x| IVec2::new(8 * x + z % 8, 7 * z))).chain([pit]) {
            let depths = tops
                .heights(vertex.as_dvec2().extend(0.0).xzy())
                .into_iter()
                .map(|drawn| land.height(vertex) - drawn as f32);
            let most = if vertex.max_element() < 64 { 1e-3 } else { 6.0 };
            assert!((-1e-3..most).contains(&depths.reduce(f32::min).unwrap()), "{vertex}");
        }
    }
}

#[test]
fn a_road_crosses_a_stream_on_fill_and_a_bridge_leaves_it_open() {
    let channel =
        GroundLayer { cross_section: vec![Vec2::new(0.2, -2.0), Vec2::new(0.8, -2.0)], ..GroundLayer::default() };
    for (mode, under_road) in [(GroundMode::CutAndFill, 0.95), (GroundMode::Bridge, -2.05)] {
        let mut streets = straight(1.0, GroundLayer { mode, ..GroundLayer::default() });
        let stream = road(grounded(flat(6.0), channel.clone()), &[[0., 0., -50.], [0., 0., 50.]]);
        streets.roads.push(splineworks_roads::RoadSource { is_road: false, ..stream });
        let land = on_the_flat(&streets);
        for (z, height) in [(0.0, under_road), (3.0, under_road), (20.0, -2.05)] {
            assert_near(Heights::new(&land).at(Vec3::Z * z), height, 0.01);
        }
    }
}
