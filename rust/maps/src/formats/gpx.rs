//! The tracks and routes of a GPX file. Each is a road.

use splineworks_path::Result;

use super::xml::{self, Step};
use crate::limits::{self, MAX_POINTS};
use crate::source::{Node, Source};
use crate::tags::Tags;
use crate::tracks;
use crate::watch::Watch;

pub(super) fn read(text: &str, source: &mut Source, watch: &Watch) -> Result<()> {
    let (mut tags, mut points, mut is_in_point) = (None::<Tags>, Vec::<Node>::new(), false);
    xml::walk(text, "gpx", watch, |step| {
        match (step, &mut tags) {
            (Step::Open("copyright", element), _) => source.credit = element.text("author")?.unwrap_or_default().into(),
            (Step::Close("license", licence), _) => {
                source.credit = format!("{} {licence}", source.credit).trim().into()
            }
            (Step::Open("trk" | "rte", _), _) => tags = Some([("highway".into(), "road".into())].into()),
            (Step::Open("trkpt" | "rtept", element), Some(_)) => {
                points.push(Node::new(element.number("lat")?, element.number("lon")?, None)?);
                limits::check(points.len(), MAX_POINTS, "points on one track")?;
                is_in_point = true;
            }
            (Step::Close("trkpt" | "rtept", _), _) => is_in_point = false,
            (Step::Close("ele", height), _) if is_in_point => {
                points.last_mut().into_iter().for_each(|it| it.tag("ele", height))
            }
            (Step::Close(key @ ("name" | "desc" | "type"), value), Some(tags)) if !is_in_point => {
                tags.entry(key.into()).or_insert_with(|| value.into());
            }
            (Step::Close("trkseg" | "rte", _), Some(tags)) => {
                source.add_line(&tracks::steadied(&std::mem::take(&mut points)), tags.clone())?;
            }
            _ => {}
        }
        Ok(())
    })
}
