//! The terrain addons' encodings, against numbers worked out from their own layouts.

use glam::{Affine3A, IVec2, Vec2, Vec3, Vec4};
use splineworks_terrain::hterrain::{self, PixelRect, Splatting};
use splineworks_terrain::terrain3d::{self, CONTROL, HOLE, Instance, RegionLayout, TileAddress, Version};
use splineworks_terrain::{HEIGHTS, TILE, TileBox, Tiles, Treatment, pixels};
use splineworks_testkit::land::Land;

const A_HOLE: Treatment = Treatment { texture: 0, paint: 0, is_cleared: false, is_hole: true };

fn paint(texture: u8, paint: u8) -> Treatment {
    Treatment { texture, paint, ..Treatment::default() }
}

#[test]
fn tiles_are_clipped_to_a_map_of_any_size() {
    let size = IVec2::new(19, 17);
    let heights: Vec<f32> = (0..19 * 17).map(|index| index as f32).collect();
    let corner = pixels::read_heights(&heights, size, IVec2::ONE).unwrap().map(f32::from_bits);
    assert_eq!(corner[..3], [320.0, 321.0, 322.0]);
    assert!(corner[3..].iter().all(|height| height.is_nan()));
    for outside in [IVec2::NEG_X, IVec2::NEG_Y, IVec2::new(2, 0), IVec2::new(0, 2)] {
        assert_eq!(pixels::read_heights(&heights, size, outside), None);
    }

    let mut copy = vec![-1.0; heights.len()];
    for tile in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        pixels::write_heights(&mut copy, size, tile, &pixels::read_heights(&heights, size, tile).unwrap());
    }
    assert_eq!(copy, heights);
}

#[test]
fn a_pixel_is_the_low_bytes_of_its_cell() {
    assert_eq!(pixels::pack(&[0x04030201, 0x08070605], 3), [1, 2, 3, 5, 6, 7]);
    for (pixel_bytes, second) in [(1, 0x05), (2, 0x0605), (3, 0x070605), (4, 0x08070605)] {
        let image = pixels::pack(&[0x04030201, 0x08070605], pixel_bytes);
        let cells = pixels::unpack(&image, pixel_bytes, IVec2::new(1, 2), IVec2::ZERO).unwrap();
        assert_eq!([cells[1], cells[TILE]], [f32::NAN.to_bits(), second]);
    }
    assert_eq!(pixels::unpack(&[], 4, IVec2::new(1, 2), IVec2::ZERO), None);
}

fn control(base: u32, overlay: u32, blend: u32) -> u32 {
    base << 27 | overlay << 22 | blend << 14
}

#[test]
fn terrain3d_blends_paint_with_the_strongest_texture_and_keeps_other_bits() {
    let (navigation, automatic) = (2, 1);
    for (cell, strength, expected) in [
        (control(3, 4, 127), 0, control(3, 4, 127)),
        (control(3, 4, 127), 60, control(3, 9, 60)),
        (control(3, 4, 128), 254, control(4, 9, 254)),
        (control(3, 4, 128), 255, control(9, 9, 0)),
        (control(3, 4, 0) | automatic, 127, control(3, 4, 0) | automatic),
        (control(3, 4, 0) | automatic, 128, control(9, 9, 0)),
    ] {
        assert_eq!(terrain3d::treat(CONTROL, cell | navigation, paint(9, strength)), expected | navigation);
    }
    assert_eq!(terrain3d::treat(CONTROL, control(3, 4, 5), A_HOLE), control(3, 4, 5) | HOLE);
    assert_eq!(terrain3d::treat(HEIGHTS, 8, A_HOLE), 8);
}

#[test]
fn each_bit_is_in_one_field() {
    for fields in [terrain3d::bit_fields(CONTROL), hterrain::bit_fields(hterrain::map(3, 0))] {
        assert!(fields.len() > 1);
        assert!((0..32).all(|bit| fields.iter().filter(|&field| field >> bit & 1 == 1).count() == 1));
    }
}

fn layout() -> RegionLayout {
    RegionLayout { locations: [IVec2::new(-1, 0), IVec2::new(0, 2)].into_iter().collect(), size: 64, spacing: 2.0 }
}

#[test]
fn terrain3d_finds_tiles_on_both_sides_of_the_origin() {
    assert_eq!(layout().grid().unwrap().ends, [IVec2::new(-64, 0), IVec2::new(63, 191)]);
    let address = TileAddress { region: IVec2::new(-1, 2), first: IVec2::new(48, 16), batch: IVec2::X };
    assert_eq!(layout().locate(IVec2::new(-1, 9)), address);
    assert_eq!(layout().tiles_of(address.region), TileBox { first: IVec2::new(-4, 8), last: IVec2::new(-1, 11) });
    let empty = RegionLayout { locations: Default::default(), ..layout() };
    assert_eq!(empty.grid().unwrap_err().to_string(), "has no regions");
}

#[test]
fn a_plant_keeps_the_layout_that_old_scenes_hold() {
    let transform = Affine3A::from_cols_array(&[1., 4., 7., 2., 5., 8., 3., 6., 9., 20., 30., 40.]);
    let instance = Instance { mesh: 5, transform, color: Vec4::new(0.1, 0.2, 0.3, 0.4) };
    let plant = layout().plant(IVec2::NEG_X, instance);
    assert_eq!((plant.place, plant.height, plant.tile()), (Vec2::new(-54.0, 20.0), 30.0, IVec2::new(-4, 1)));
    let numbers = [20., 40., 1., 2., 3., 4., 5., 6., 7., 8., 9., 0.1, 0.2, 0.3, 0.4].map(f32::to_bits);
    assert_eq!((&plant.rest[..15], plant.rest[15]), (&numbers[..], 5));
    assert_eq!(Instance::of(&plant), instance);
}

#[test]
fn only_known_versions_of_terrain3d_are_taken() {
    assert_eq!(["1.0.2", "1.1.0-dev"].map(Version::parse), [Ok(Version::V1_0), Ok(Version::V1_1)]);
    assert!(["1.10.0", "0.9.3", ""].iter().all(|version| Version::parse(version).is_err()));
}

#[test]
fn hterrain_moves_weight_to_a_texture_from_every_splat_map() {
    let [first, second] = [0, 1].map(|index| hterrain::map(2, index));
    let splatting = Splatting::new(false, [HEIGHTS, first, second].into_iter());
    assert_eq!(splatting.treat(first, 0xff, paint(5, 51)), 204);
    assert_eq!(splatting.treat(second, 0, paint(5, 51)), 51 << 8);
    assert_eq!(splatting.treat(second, 0xff, paint(1, 255)), 0);
    assert_eq!(splatting.treat(first, 0xff, paint(8, 255)), 0xff, "it has no ninth texture");
}

#[test]
fn hterrain_gives_an_indexed_texture_its_own_slot() {
    let [indices, weights] = [6, 7].map(|channel| hterrain::map(channel, 0));
    assert_eq!(Splatting::Indexed.treat(indices, 0x020100, paint(7, 1)), 0x020700);
    assert_eq!(Splatting::Indexed.treat(indices, 0x020100, paint(7, 0)), 0x020100);
    assert_eq!(Splatting::Indexed.treat(weights, 0x00ff, paint(7, 255)), 0xff00);
    assert_eq!(Splatting::Indexed.treat(weights, 0x807f, paint(8, 255)), 0, "the third slot has what is left");
}

#[test]
fn a_hole_in_hterrain_is_clear_and_has_no_grass() {
    let [tint, grass] = [3, 4].map(|channel| hterrain::map(channel, 0));
    assert_eq!([tint, grass, HEIGHTS].map(hterrain::is_paint), [true, true, false]);
    assert_eq!(Splatting::Indexed.treat(tint, 0xff123456, A_HOLE), 0x123456);
    assert_eq!(Splatting::Indexed.treat(grass, 0x80, A_HOLE), 0);
    assert_eq!(Splatting::Indexed.treat(HEIGHTS, 0x80, A_HOLE), 0x80);
}

#[test]
fn hterrains_normals_reach_one_pixel_past_a_tile() {
    let tiles = Tiles::from_iter([IVec2::X]);
    // The normals are (-0.6, 0.8, 0) and (0, 0.8, -0.6). A pixel holds X, minus Z and Y.
    for (gradient, pixel) in [(Vec2::X, [51, 128, 230, 255]), (Vec2::Y, [128, 204, 230, 255])] {
        let land = Land::new(1.0, |at| 0.75 * at.dot(gradient));
        let patch = hterrain::normals(&land, &tiles).next().unwrap();
        assert_eq!(patch.first, IVec2::new(15, -1));
        assert_eq!(patch.cells, [u32::from_le_bytes(pixel); 18 * 18]);
    }
    let around = PixelRect::around(&tiles, IVec2::splat(32));
    assert_eq!(around, PixelRect { position: IVec2::new(15, 0), size: IVec2::splat(17) });
}

#[test]
fn only_whole_chunks_count_as_hterrains_undo() {
    let chunk = PixelRect { position: IVec2::new(64, 0), size: IVec2::splat(64) };
    assert_eq!(chunk.as_undo_chunk(), Some(TileBox { first: IVec2::new(4, 0), last: IVec2::new(7, 3) }));
    assert_eq!(PixelRect { position: IVec2::new(48, 0), ..chunk }.as_undo_chunk(), None);
    assert_eq!(PixelRect { size: IVec2::splat(65), ..chunk }.as_undo_chunk(), None);
}

#[test]
fn a_centred_hterrain_has_its_middle_vertex_at_its_node() {
    let to_node = hterrain::cells_to_node(IVec2::splat(65), Vec3::new(2.0, 3.0, 2.0), true);
    assert_eq!(to_node.transform_point3(Vec3::new(32.0, 1.0, 33.0)), Vec3::new(0.0, 3.0, 2.0));
}
