//! Damaged files must give streets or a message. `MINUTES` keeps it going.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::pbf;
use crate::support::*;

const TOKENS: [&str; 12] = ["NaN", "1e999", "-", "0", "<", "'", "&#0;", "[", "9999999999999999999", "é", "null", "1"];
const TAGS: [&str; 8] =
    ["", "bridge=yes", "tunnel=yes&layer=-3", "oneway=-1", "railway=rail", "width=60", "layer=1", "lanes=99"];

fn tangle(rng: &mut Rng) -> String {
    let size = [0.001, 30.0, 3000.0][rng.usize(..3)];
    let nodes: Vec<[f64; 2]> = (0..8).map(|_| [(); 2].map(|()| size * f64::from(rng.i8(-3..=3)))).collect();
    let lists: Vec<Vec<i64>> = (0..5).map(|_| (0..rng.usize(..7)).map(|_| rng.i64(0..10)).collect()).collect();
    let ways: Vec<_> = lists.iter().map(|nodes| (&nodes[..], TAGS[rng.usize(..TAGS.len())])).collect();
    let turn = "<member type='way' ref='1' role='from'/><member type='way' ref='2' role='via'/><member type='way' ref='3' role='to'/>";
    osm(&nodes, &ways)
        .replace("</osm>", &format!("<relation>{turn}<tag k='restriction' v='no_u_turn'/></relation></osm>"))
}

#[test]
fn maps() {
    let minutes: u64 = std::env::var("MINUTES").map_or(0, |it| it.parse().unwrap());
    let (end, mut imported) = (Instant::now() + Duration::from_secs(60 * minutes), 0);
    for seed in (0..).take_while(|&seed| seed < 2000 || Instant::now() < end) {
        let mut rng = Rng::with_seed(seed);
        let (name, mut bytes): (_, Vec<u8>) = match seed % 4 {
            0 => ("a.osm", tangle(&mut rng).into()),
            1 => ("a.pbf", pbf::tee()),
            2 if rng.bool() => {
                ("a.json", sample(["overpass.json", "town_gdal.geojson", "town_osmnx.geojson"][rng.usize(..3)]))
            }
            2 => (
                "a.json",
                geojson(&[(); 3].map(|()| {
                    Vec::from([(); 3].map(|()| [9, 9, 1].map(|reach| f64::from(rng.i8(-reach..=reach)) * 4.0)))
                }))
                .into(),
            ),
            _ => ("a.gpx", gpx((0..19).map(|_| [190.0 * rng.f64(), 20.0 * rng.f64()])).into()),
        };
        for _ in 0..rng.usize(..3) {
            let (at, byte) = (rng.usize(..bytes.len()), [rng.u8(..)]);
            let new = if rng.bool() { TOKENS[rng.usize(..TOKENS.len())].as_bytes() } else { &byte };
            bytes.splice(at..at + rng.usize(..2), new.iter().copied());
        }
        let Ok(mut map) = read(name, &bytes) else { continue };
        for street in streets(&map) {
            let is_finite = points(&street).iter().all(|it| it.is_finite()) && street.radii.iter().all(|it| *it >= 0.0);
            assert!(street.lanes(seed % 8 < 4).iter().all(|lane| lane.width > 0.0));
            assert!(is_finite && street.points.len() > 1 && !street.name.is_empty(), "seed {seed}");
        }
        assert!(map.controls(&vec![0; map.street_count()], Vec::new).is_empty());
        imported += 1;
    }
    assert!(imported > 500);
}
