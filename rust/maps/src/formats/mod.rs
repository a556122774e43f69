//! Picks a file's reader by its name. Each streams its text, and keeps only what the rules want.

mod geojson;
mod gpx;
mod input;
mod json;
mod osm;
mod overpass;
mod pbf;
mod properties;
mod protobuf;
mod xml;

use input::Input;
use splineworks_path::{Problem, Result};

use crate::map::Map;
use crate::rules::Rules;
use crate::source::Source;
use crate::watch::Watch;

/// Reads a file into a flat map. The text of any problem is worded to follow the file's name.
pub fn read(name: &str, bytes: &[u8], rules: &Rules, watch: &Watch) -> Result<Map> {
    let name = name.to_lowercase();
    let parse = match name.trim_end_matches(".gz").rsplit('.').next() {
        Some("pbf") => pbf::read,
        Some("osm" | "xml") => osm::read,
        Some("geojson" | "json") => json::read,
        Some("gpx") => gpx::read,
        _ => return Err(Problem::new("it is not named .osm, .osm.gz, .osm.pbf, .geojson, .json or .gpx.")),
    };
    let input = Input::new(bytes, name.ends_with(".gz"), watch)?;
    let mut source = Source::new(rules);
    parse(&input, &mut source)?;
    // Nodes come before the ways that use them, and most are not on roads. So they are read only once those are known.
    if source.look_for_nodes() {
        watch.start_second_pass();
        parse(&input, &mut source)?;
    }
    Map::new(source, watch)
}
