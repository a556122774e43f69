//! A file's bytes, which can be streamed more than once.

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_BYTES};
use crate::watch::Watch;

const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Input<'a> {
    bytes: &'a [u8],
    is_gzipped: bool,
    /// When unpacked.
    pub length: usize,
    pub watch: &'a Watch,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8], is_gzipped: bool, watch: &'a Watch) -> Result<Self> {
        limits::check(bytes.len(), MAX_BYTES, "bytes")?;
        let mut input = Self { bytes, is_gzipped, length: bytes.len(), watch };
        if is_gzipped {
            input.length = input.measure()?;
        }
        if input.length == 0 { Err(Problem::new("it is empty.")) } else { Ok(input) }
    }

    /// Unpacking is far quicker than parsing, so a file that is too large is refused before any of that.
    fn measure(&self) -> Result<usize> {
        let (mut stream, mut length) = (self.stream(), 0);
        loop {
            let copied = io::copy(&mut stream.by_ref().take(1 << 22), &mut io::sink());
            match copied.map_err(|error| Problem::new(format!("it cannot be unpacked as gzip: {error}.")))? {
                0 => return Ok(length),
                count => length += count as usize,
            }
            limits::check(length, MAX_BYTES, "bytes when unpacked")?;
            self.watch.report(0, 1)?;
        }
    }

    pub fn stream(&self) -> Box<dyn Read + 'a> {
        if self.is_gzipped { Box::new(MultiGzDecoder::new(self.bytes)) } else { Box::new(self.bytes) }
    }

    /// As UTF-8, which its reader must check.
    pub fn text(&self) -> BufReader<impl Read + use<'a>> {
        let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.stream());
        BufReader::with_capacity(BUFFER_BYTES, decoder)
    }

    /// Adds the line number of an offset in the text to a problem. Lines may end with LF, CR or both.
    pub fn on_line(&self, offset: u64, problem: Problem) -> Problem {
        let mut ends = [0; 2];
        for byte in self.text().bytes().take(offset as usize).map_while(io::Result::ok) {
            ends[0] += usize::from(byte == b'\n');
            ends[1] += usize::from(byte == b'\r');
        }
        problem.within(&format!("line {}", 1 + ends[0].max(ends[1])))
    }
}
