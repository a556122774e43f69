use glam::DVec3;
use splineworks_maps::Map;

use crate::support::*;

/// A road from west to east, whose middle 100 m have some tags, and one that crosses that.
fn crossing(tags: &str, other: &str) -> Map {
    let nodes = [[-300., 0.], [-50., 0.], [50., 0.], [300., 0.], [0., -200.], [0., 200.]];
    read("a.osm", osm(&nodes, &[(&[1, 2], ""), (&[2, 3], tags), (&[3, 4], ""), (&[5, 6], other)])).unwrap()
}

/// That of one street, where it passes X = 0 or Z = 0.
fn middle_height(map: &Map, street: usize) -> f64 {
    let (points, along) = (points(&map.street(street)), |point: DVec3| point.x - point.z);
    let &[from, to] = points.array_windows().find(|[from, to]| along(*from) * along(*to) <= 0.0).unwrap();
    from.y + (to.y - from.y) * along(from) / (along(from) - along(to))
}

#[test]
fn bridges_and_tunnels_clear_what_they_cross_on_gentle_ramps() {
    let cases = [
        ("bridge=yes", "", [6., 0.]),
        ("tunnel=yes", "", [-6., 0.]),
        ("bridge=yes&layer=1", "railway=rail", [7., 0.]),
        ("bridge=yes&layer=2", "bridge=yes&layer=1", [6., 0.]),
    ];
    for (tags, other, heights) in cases {
        let map = crossing(tags, other);
        let found = [1, 3].map(|street| middle_height(&map, street));
        assert!((0..2).all(|it| (found[it] - heights[it]).abs() < 0.1), "{tags}: {found:?}");
        for points in streets(&map).iter().map(points) {
            assert!(points.array_windows().all(|[from, to]| (to.y - from.y).abs() < 0.065 * from.distance(*to)));
        }
        assert_eq!(points(&map.street(0))[0].y, 0.0);
    }
}

#[test]
fn roads_lie_on_a_terrain_and_a_bridge_runs_straight_over_its_valley() {
    let mut map = crossing("bridge=yes", "");
    let valley = |at: DVec3| 0.05 * at.x - (40.0 - at.x.abs()).max(0.0);
    let ground: Vec<f64> = map.probes().map(|at| if at.x > 250.0 { f64::NAN } else { valley(at) }).collect();
    map.raise(Some(&ground), &Default::default()).unwrap();
    assert!(middle_height(&map, 1).abs() < 0.1 && (middle_height(&map, 3) + 40.0).abs() < 0.1);
    assert!(points(&map.street(0)).iter().all(|&point| (point.y - valley(point)).abs() < 0.3));
    assert!((points(&map.street(2)).pop().unwrap().y - 12.0).abs() < 0.6, "level where there is no ground");
}

#[test]
fn heights_in_the_file_are_kept() {
    let map = read("a.json", geojson(&[vec![[0., 0., 5.], [100., 0., 15.], [200., 0., 10.]]])).unwrap();
    assert_eq!(shapes(&map), [[[0, 50, 0], [1000, 150, 0], [2000, 100, 0]]]);
}
