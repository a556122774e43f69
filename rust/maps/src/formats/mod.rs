//! Picks a file's reader by its name.

mod geojson;
mod gpx;
mod osm;
mod pbf;
mod xml;

use std::io::Read;

use flate2::read::MultiGzDecoder;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_BYTES};
use crate::map::Map;
use crate::rules::Rules;
use crate::source::Source;
use crate::watch::Watch;

/// Reads a file into a flat map. The text of any problem is worded to follow the file's name.
pub fn read(name: &str, bytes: &[u8], rules: &Rules, watch: &Watch) -> Result<Map> {
    let name = name.to_lowercase();
    let mut source = Source::new(rules);
    let unpacked = if name.ends_with(".gz") { Some(unpack(bytes, watch)?) } else { None };
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    limits::check(bytes.len(), MAX_BYTES, "bytes")?;
    if bytes.is_empty() {
        return Err(Problem::new("it is empty."));
    }
    let parse = match name.trim_end_matches(".gz").rsplit('.').next() {
        Some("pbf") => {
            pbf::read(bytes, &mut source, watch)?;
            return Map::new(source);
        }
        Some("osm" | "xml") => osm::read,
        Some("geojson" | "json") => geojson::read,
        Some("gpx") => gpx::read,
        _ => return Err(Problem::new("it is not named .osm, .osm.gz, .osm.pbf, .geojson or .gpx.")),
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if has_errors && let Some(fault) = text.find(char::REPLACEMENT_CHARACTER) {
        return Err(on_line(&text, fault, Problem::new("this is not UTF-8 text. Save the file as UTF-8.")));
    }
    parse(&text, &mut source, watch)?;
    Map::new(source)
}

fn unpack(bytes: &[u8], watch: &Watch) -> Result<Vec<u8>> {
    const CHUNK_BYTES: u64 = 1 << 22;
    let mut decoder = MultiGzDecoder::new(bytes);
    let mut unpacked = Vec::new();
    let broken = |error| Problem::new(format!("it cannot be unpacked as gzip: {error}."));
    while decoder.by_ref().take(CHUNK_BYTES).read_to_end(&mut unpacked).map_err(broken)? > 0 {
        limits::check(unpacked.len() + CHUNK_BYTES as usize, MAX_BYTES, "bytes when unpacked")?;
        watch.report(0, 1)?;
    }
    Ok(unpacked)
}

/// Adds the line number of a byte offset to a problem. Lines may end with LF, CR or both.
fn on_line(text: &str, offset: usize, problem: Problem) -> Problem {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let ends = [b'\n', b'\r'].map(|end| before.iter().filter(|&&byte| byte == end).count());
    problem.within(&format!("line {}", 1 + ends[0].max(ends[1])))
}
