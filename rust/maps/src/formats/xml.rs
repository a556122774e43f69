//! A streaming walk through XML, which adds the line number to any problem.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use splineworks_path::{Problem, Result};

use super::on_line;
use crate::limits::MAX_DEPTH;
use crate::watch::Watch;

/// An opening or closing tag. Names have no namespace prefix.
pub(super) enum Markup<'a> {
    Open(&'a str, Element<'a>),
    /// The name, and the text since the last opening tag.
    Close(&'a str, &'a str),
}

pub(super) struct Element<'a>(&'a BytesStart<'a>);

fn broken(error: impl ToString) -> Problem {
    Problem::new(format!("the XML is broken: {}.", error.to_string().chars().take(200).collect::<String>()))
}

impl<'a> Element<'a> {
    pub fn text(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        let attribute = self.0.try_get_attribute(key).map_err(broken)?;
        attribute.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0).map_err(broken)).transpose()
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<T> {
        let number = self.text(key)?.and_then(|text| text.trim().parse().ok());
        number.ok_or_else(|| Problem::new(format!("a <{}> has no number for {key}.", self.0.local_name().as_ref())))
    }
}

pub(super) fn walk(text: &str, root: &str, watch: &Watch, mut visit: impl FnMut(Markup) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut walker = Walker { root, depth: 0, content: String::new(), has_root: false };
    loop {
        let event = reader.read_event();
        let offset = reader.buffer_position() as usize;
        let handled = match event {
            Ok(event) => walker.handle(event, &mut visit),
            Err(error) => Err(broken(error)),
        };
        let has_more = handled.map_err(|problem| on_line(text, offset, problem))?;
        if !has_more {
            return Ok(());
        }
        watch.report(offset, text.len())?;
    }
}

struct Walker<'a> {
    /// The name that the outermost element must have.
    root: &'a str,
    depth: usize,
    /// The text since the last opening tag.
    content: String,
    has_root: bool,
}

impl Walker<'_> {
    /// Returns false at the end of the file.
    fn handle(&mut self, event: Event, visit: &mut impl FnMut(Markup) -> Result<()>) -> Result<bool> {
        let root = self.root;
        match event {
            Event::Start(start) => {
                let name = start.local_name().into_inner();
                if self.depth == 0 && name != root {
                    return Err(Problem::new(format!("it starts with <{name:.40}>, and not <{root}>.")));
                }
                self.depth += 1;
                self.has_root = true;
                if self.depth > MAX_DEPTH {
                    return Err(Problem::new(format!("it is nested over {MAX_DEPTH} deep.")));
                }
                self.content.clear();
                visit(Markup::Open(name, Element(&start)))?;
            }
            Event::End(end) => {
                self.depth -= 1;
                visit(Markup::Close(end.local_name().into_inner(), self.content.trim()))?;
            }
            Event::Text(part) => self.content += &part.into_inner(),
            Event::CData(part) => self.content += &part.into_inner(),
            Event::GeneralRef(name) => {
                self.content += &quick_xml::escape::unescape(&format!("&{};", name.into_inner())).map_err(broken)?;
            }
            Event::Eof if !self.has_root => return Err(Problem::new(format!("it has no <{root}>."))),
            Event::Eof if self.depth > 0 => return Err(Problem::new("the file is cut short.")),
            Event::Eof => return Ok(false),
            _ => {}
        }
        Ok(true)
    }
}
