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

/// A problem reads on from the file's name.
pub fn read(name: &str, bytes: &[u8], rules: &Rules, watch: &Watch) -> Result<Map> {
    let (name, mut source) = (name.to_lowercase(), Source::new(rules));
    let unpacked = name.ends_with(".gz").then(|| unpack(bytes, watch)).transpose()?;
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    limits::check(bytes.len(), MAX_BYTES, "bytes")?;
    let parse = match name.trim_end_matches(".gz").rsplit('.').next() {
        _ if bytes.is_empty() => return Err(Problem::new("it is empty.")),
        Some("pbf") => return pbf::read(bytes, &mut source, watch).and_then(|()| Map::new(source)),
        Some("osm" | "xml") => osm::read,
        Some("geojson" | "json") => geojson::read,
        Some("gpx") => gpx::read,
        _ => return Err(Problem::new("it is not named .osm, .osm.gz, .osm.pbf, .geojson or .gpx.")),
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if let Some(fault) = text.find('\u{fffd}').filter(|_| has_errors) {
        return Err(on_line(&text, fault, Problem::new("this is not UTF-8 text. Save the file as UTF-8.")));
    }
    parse(&text, &mut source, watch)?;
    Map::new(source)
}

fn unpack(bytes: &[u8], watch: &Watch) -> Result<Vec<u8>> {
    const STEP: u64 = 1 << 22;
    let (mut decoder, mut unpacked) = (MultiGzDecoder::new(bytes), Vec::new());
    let broken = |error| Problem::new(format!("it cannot be unpacked as gzip: {error}."));
    while decoder.by_ref().take(STEP).read_to_end(&mut unpacked).map_err(broken)? > 0 {
        limits::check(unpacked.len() + STEP as usize, MAX_BYTES, "bytes when unpacked")?;
        watch.report(0, 1)?;
    }
    Ok(unpacked)
}

fn on_line(text: &str, offset: usize, problem: Problem) -> Problem {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let ends = [b'\n', b'\r'].map(|end| before.iter().filter(|&&byte| byte == end).count());
    problem.within(&format!("line {}", 1 + ends[0].max(ends[1])))
}
