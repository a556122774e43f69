use glam::DVec3;
use splineworks_maps::{Class, Group, LatLon, Map, Rules, Street, Watch};
use splineworks_path::Result;

/// Metres in a degree north and east, on the equator.
pub const DEGREE: [f64; 2] = [110_574.3, 111_319.5];

pub fn rules() -> Rules {
    let class = |key: &str, values: &str, group| Class {
        key: key.into(),
        values: values.split(' ').map(String::from).collect(),
        group,
        width: 5.5,
        one_way_width: 4.0,
        lane_width: 3.25,
        has_pavements: false,
    };
    let classes = vec![
        class("highway", "residential motorway motorway_link road primary unclassified", Group::Roads),
        class("railway", "rail", Group::Railways),
        class("highway", "footway steps", Group::Paths),
    ];
    Rules { classes, groups: vec![Group::Roads, Group::Railways], origin: Some(LatLon::default()) }
}

/// Nodes are numbered from 1, and are metres east and north. A way's tags are like `lanes=2&oneway=yes`.
pub fn osm(nodes: &[[f64; 2]], ways: &[(&[i64], &str)]) -> String {
    let mut text = String::from("<?xml version='1.0' encoding='UTF-8'?>\n<osm version='0.6'>\n");
    for (id, [east, north]) in (1..).zip(nodes) {
        text += &format!("<node id='{id}' lat='{:.7}' lon='{:.7}'/>\n", north / DEGREE[0], east / DEGREE[1]);
    }
    for (id, (nodes, tags)) in (1..).zip(ways) {
        let class = (!tags.contains("railway") && !tags.contains("highway")).then_some(("highway", "residential"));
        let tags = tags.split('&').filter_map(|tag| tag.split_once('=')).chain(class);
        let tags: String = tags.map(|(k, v)| format!("<tag k='{k}' v='{}'/>", v.replace('\'', "&apos;"))).collect();
        let nodes: String = nodes.iter().map(|node| format!("<nd ref='{node}'/>")).collect();
        text += &format!("<way id='{id}'>{nodes}{tags}</way>\n");
    }
    text + "</osm>\n"
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Map> {
    let mut map = splineworks_maps::read(name, bytes.as_ref(), &rules(), &Watch::default())?;
    map.raise(None, &Watch::default())?;
    Ok(map)
}

pub fn streets(map: &Map) -> Vec<Street<'_>> {
    (0..map.street_count()).map(|index| map.street(index)).collect()
}

pub fn points(street: &Street) -> Vec<DVec3> {
    street.points.iter().map(|point| street.origin + point.as_dvec3()).collect()
}

/// To a decimetre.
pub fn shapes(map: &Map) -> Vec<Vec<[i32; 3]>> {
    let rounded = |point: DVec3| (point * 10.0).round().as_ivec3().to_array();
    let mut all: Vec<Vec<_>> = streets(map).iter().map(|it| points(it).into_iter().map(rounded).collect()).collect();
    all.sort();
    all
}

pub const TEE_NODES: [[f64; 2]; 4] = [[-100., 0.], [0., 0.], [100., 0.], [0., 50.]];

pub fn tee() -> String {
    osm(&TEE_NODES, &[(&[1, 2], "name=Rue Émile"), (&[2, 3], "name=Rue Émile"), (&[2, 4], "")])
}

pub fn geojson(lines: &[Vec<[f64; 3]>]) -> String {
    let feature = |line: &Vec<[f64; 3]>| {
        let points: Vec<_> = line.iter().map(|[east, north, up]| [east / DEGREE[1], north / DEGREE[0], *up]).collect();
        format!(r#"{{"type":"Feature","properties":null,"geometry":{{"type":"LineString","coordinates":{points:?}}}}}"#)
    };
    format!(
        r#"{{"type":"FeatureCollection","features":[{}]}}"#,
        lines.iter().map(feature).collect::<Vec<_>>().join(",")
    )
}

pub fn gpx(fixes: impl Iterator<Item = [f64; 2]>) -> String {
    let fix = |[east, north]: [f64; 2]| {
        format!("<trkpt lat='{}' lon='{}'><ele>12</ele><name>Fix</name></trkpt>\n", north / DEGREE[0], east / DEGREE[1])
    };
    let credit = "<metadata><name>File</name><copyright author='A club'/></metadata>";
    format!(
        "<gpx>{credit}<trk><name>Up &amp; down</name><trkseg>{}</trkseg></trk></gpx>",
        fixes.map(fix).collect::<String>()
    )
}

/// One of the files in `samples`.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
