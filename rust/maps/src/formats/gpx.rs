//! The tracks and routes of a GPX file. Each is a road.

use splineworks_path::Result;

use super::input::Input;
use super::xml::{self, Markup};
use crate::limits::{self, MAX_POINTS, MAX_PROPERTY_BYTES};
use crate::source::{Node, Source};
use crate::tags::Tags;
use crate::tracks::Walked;

pub(super) fn read(input: &Input, source: &mut Source) -> Result<()> {
    // None until a track or a route opens.
    let mut tags: Option<Tags> = None;
    let mut points: Vec<Node> = Vec::new();
    let mut is_in_point = false;
    let mut walked = Walked::default();
    xml::walk(input, "gpx", |markup| {
        match (markup, &mut tags) {
            (Markup::Open("copyright", element), _) => {
                source.credit = element.text("author")?.unwrap_or_default().into()
            }
            (Markup::Close("license", licence), _) if source.credit.len() < MAX_PROPERTY_BYTES => {
                source.credit = format!("{} {licence}", source.credit).trim().into()
            }
            (Markup::Open("trk" | "rte", _), _) => tags = Some([("highway".into(), "road".into())].into()),
            (Markup::Open("trkpt" | "rtept", element), Some(_)) => {
                points.push(Node::new(element.number("lat")?, element.number("lon")?, None)?);
                limits::check(points.len(), MAX_POINTS, "points on one track")?;
                is_in_point = true;
            }
            (Markup::Close("trkpt" | "rtept", _), _) => is_in_point = false,
            (Markup::Close("ele", height), _) if is_in_point => {
                if let Some(point) = points.last_mut() {
                    point.tag("ele", height);
                }
            }
            (Markup::Close(key @ ("name" | "desc" | "type"), value), Some(tags)) if !is_in_point => {
                tags.entry(key.into()).or_insert_with(|| value.into());
            }
            (Markup::Close("trkseg" | "rte", _), Some(tags)) => {
                for line in walked.add(&std::mem::take(&mut points), &mut source.omissions) {
                    source.add_line(&line, tags.clone())?;
                }
            }
            (Markup::Open("wpt", _), _) => source.omissions.add("points are waypoints, and on no track"),
            _ => {}
        }
        Ok(())
    })
}
