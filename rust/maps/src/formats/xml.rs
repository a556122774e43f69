//! A streaming walk through XML, which adds the line number to any problem.

use std::borrow::Cow;
use std::io::Read;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use splineworks_path::{Problem, Result};

use super::input::Input;
use crate::limits::{MAX_DEPTH, MAX_ITEM_BYTES};

/// An opening or closing tag. Names have no namespace prefix.
pub(super) enum Markup<'a> {
    Open(&'a str, Element<'a>),
    /// The name, and the text since the last tag.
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

pub(super) fn walk(input: &Input, root: &str, mut visit: impl FnMut(Markup) -> Result<()>) -> Result<()> {
    let (mut reader, mut buffer) = (Reader::from_reader(input.text().take(0)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let mut walker = Walker { root, depth: 0, content: String::new(), has_root: false };
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM_BYTES as u64);
        let event = reader.read_event_into(&mut buffer);
        let handled = match event {
            _ if reader.get_ref().limit() == 0 || walker.content.len() > MAX_ITEM_BYTES => {
                Err(Problem::new(format!("one of its elements has over {MAX_ITEM_BYTES} bytes.")))
            }
            Ok(event) => walker.handle(event, &mut visit),
            Err(quick_xml::Error::Encoding(_)) => Err(Problem::new("this is not UTF-8 text. Save the file as UTF-8.")),
            Err(error) => Err(broken(error)),
        };
        if !handled.map_err(|problem| input.on_line(reader.buffer_position(), problem))? {
            return Ok(());
        }
        input.watch.report(reader.buffer_position() as usize, input.length)?;
    }
}

struct Walker<'a> {
    /// The name that the outermost element must have.
    root: &'a str,
    depth: usize,
    /// The text since the last tag.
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
                self.content.clear();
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
