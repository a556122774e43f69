//! Streams a JSON file that is GeoJSON or the Overpass API's answer, one feature or element at a time.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use splineworks_path::{Problem, Result};

use super::geojson::{Feature, Features};
use super::input::Input;
use super::overpass;
use crate::limits::MAX_ITEM_BYTES;
use crate::source::{OSM_CREDIT, Source};

/// What the parser and its stream share.
#[derive(Default)]
struct Progress {
    read: Cell<usize>,
    /// How much had been read when the present item began.
    item_start: Cell<usize>,
    /// Why the parser was stopped.
    problem: Cell<Option<Problem>>,
}

/// Fails if the import is cancelled, or one item is too large to hold.
struct Metered<'a, R> {
    inner: R,
    input: &'a Input<'a>,
    progress: &'a Progress,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { read, item_start, problem } = self.progress;
        let mut checked = self.input.watch.report(read.get(), self.input.length);
        if read.get() - item_start.get() > MAX_ITEM_BYTES {
            checked = Err(Problem::new(format!("one of its features has over {MAX_ITEM_BYTES} bytes.")));
        }
        checked.map_err(|cause| problem.set(Some(cause))).map_err(|()| io::Error::other("stopped"))?;
        let count = self.inner.read(buffer)?;
        read.set(read.get() + count);
        Ok(count)
    }
}

impl Progress {
    fn pass<E: de::Error>(&self, outcome: Result<()>) -> std::result::Result<(), E> {
        self.item_start.set(self.read.get());
        outcome.map_err(|problem| {
            self.problem.set(Some(problem));
            E::custom("stopped")
        })
    }
}

/// Visits the items of an array as they are read.
struct Each<'a, T> {
    progress: &'a Progress,
    noun: &'static str,
    visit: &'a mut dyn FnMut(T) -> Result<()>,
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Each<'_, T> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> std::result::Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for Each<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "a list of {}s", self.noun)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        let mut number = 0;
        while let Some(item) = items.next_element()? {
            self.progress
                .pass((self.visit)(item).map_err(|problem| problem.within(&format!("{} {number}", self.noun))))?;
            number += 1;
        }
        Ok(())
    }
}

struct Root<'a, 'b> {
    source: &'a mut Source<'b>,
    progress: &'a Progress,
}

impl<'de> Visitor<'de> for Root<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a GeoJSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> std::result::Result<(), A::Error> {
        let Self { source, progress } = self;
        // The root may be a feature or a geometry itself.
        let (mut features, mut own, mut has_items) = (Features::default(), Feature::default(), false);
        let text = |raw: Box<RawValue>| serde_json::from_str::<String>(raw.get()).unwrap_or_default();
        while let Some(key) = members.next_key::<String>()? {
            has_items |= key == "features" || key == "elements";
            match &*key {
                "features" => members.next_value_seed(Each {
                    progress,
                    noun: "feature",
                    visit: &mut |feature| features.add(feature, source),
                })?,
                "elements" => {
                    source.credit = OSM_CREDIT.into();
                    members.next_value_seed(Each {
                        progress,
                        noun: "element",
                        visit: &mut |element| overpass::add(element, source),
                    })?;
                }
                "remark" => progress.pass(overpass::check_remark(&text(members.next_value()?)))?,
                "copyright" | "attribution" | "license" => source.credit = text(members.next_value()?),
                "crs" => features.set_system(&members.next_value::<Box<RawValue>>()?),
                "type" => own.kind = Some(text(members.next_value()?)),
                "properties" => own.properties = members.next_value()?,
                "geometry" => own.geometry = members.next_value()?,
                "geometries" => own.geometries = members.next_value()?,
                "coordinates" => own.coordinates = members.next_value()?,
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        match own.kind {
            _ if has_items => Ok(()),
            Some(_) => progress.pass(features.add(own, source).map_err(|problem| problem.within("feature 0"))),
            None => progress.pass(Err(Problem::new("it is JSON, but has no type, and so is not GeoJSON."))),
        }
    }
}

pub(super) fn read(input: &Input, source: &mut Source) -> Result<()> {
    let progress = &Progress::default();
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::new(Metered { inner: input.text(), input, progress }));
    let outcome = de::Deserializer::deserialize_map(&mut parser, Root { source, progress }).and_then(|()| parser.end());
    outcome.map_err(|error| {
        progress
            .problem
            .take()
            .unwrap_or_else(|| Problem::new(format!("the JSON is broken: {:.200}.", error.to_string())))
    })
}
