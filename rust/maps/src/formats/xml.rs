//! Walks through XML, and puts the line into any problem.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use splineworks_path::{Problem, Result};

use super::on_line;
use crate::limits::MAX_DEPTH;
use crate::watch::Watch;

/// Names have no prefix.
pub(super) enum Step<'a> {
    Open(&'a str, Element<'a>),
    /// With the text that it ends with.
    Close(&'a str, &'a str),
}

pub(super) struct Element<'a>(&'a BytesStart<'a>);

fn broken(error: impl ToString) -> Problem {
    Problem::new(format!("the XML is broken: {}.", error.to_string().chars().take(200).collect::<String>()))
}

impl<'a> Element<'a> {
    pub fn text(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        let attribute = self.0.try_get_attribute(key).map_err(broken)?;
        attribute.map(|it| it.normalized_value(XmlVersion::Implicit1_0).map_err(broken)).transpose()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<T> {
        let number = self.text(key)?.and_then(|text| text.trim().parse().ok());
        number.ok_or_else(|| Problem::new(format!("a <{}> has no number for {key}.", self.0.local_name().as_ref())))
    }
}

pub(super) fn walk(text: &str, root: &str, watch: &Watch, mut visit: impl FnMut(Step) -> Result<()>) -> Result<()> {
    let (mut reader, mut depth, mut content, mut has_root) = (Reader::from_str(text), 0, String::new(), false);
    reader.config_mut().expand_empty_elements = true;
    let mut take = |event: Event| {
        match event {
            Event::Start(start) => {
                let name = start.local_name().into_inner();
                if depth == 0 && name != root {
                    return Err(Problem::new(format!("it starts with <{name:.40}>, and not <{root}>.")));
                }
                (depth, has_root) = (depth + 1, true);
                if depth > MAX_DEPTH {
                    return Err(Problem::new(format!("it is nested over {MAX_DEPTH} deep.")));
                }
                content.clear();
                visit(Step::Open(name, Element(&start)))?;
            }
            Event::End(end) => {
                depth -= 1;
                visit(Step::Close(end.local_name().into_inner(), content.trim()))?;
            }
            Event::Text(part) => content += &part.into_inner(),
            Event::CData(part) => content += &part.into_inner(),
            Event::GeneralRef(name) => {
                content += &quick_xml::escape::unescape(&format!("&{};", name.into_inner())).map_err(broken)?;
            }
            Event::Eof if !has_root => return Err(Problem::new(format!("it has no <{root}>."))),
            Event::Eof if depth > 0 => return Err(Problem::new("the file is cut short.")),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    };
    loop {
        let (step, offset) = (reader.read_event().map_err(broken).and_then(&mut take), reader.buffer_position());
        if !step.map_err(|problem| on_line(text, offset as usize, problem))? {
            return Ok(());
        }
        watch.report(offset as usize, text.len())?;
    }
}
