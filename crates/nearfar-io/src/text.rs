//! Cuts a text file into blocks of whole lines, so that it is never in memory all at once.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memchr2};

use crate::error::{Error, Result};
use crate::input::Stream;
use crate::limits;

const BLOCK_BYTES: usize = 1 << 18;
/// The first block is longer, because the kind of file is judged from it.
const FIRST_BLOCK_BYTES: usize = 1 << 20;

/// Whole lines, each ended by `\n` alone.
#[derive(Default)]
pub struct Block {
    pub bytes: Vec<u8>,
    /// The number of its first line in the file, from 1.
    pub first_line: usize,
    pub line_count: usize,
}

impl Block {
    pub fn is_short(&self) -> bool {
        self.bytes.len() < BLOCK_BYTES / 2
    }

    /// The trimmed lines with their numbers, except blank ones and comments.
    pub fn lines(&self, comment: u8) -> impl Iterator<Item = Result<(usize, &str)>> {
        (self.first_line..)
            .zip(self.bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii))
            .filter(move |(_, line)| line.first().is_some_and(|&first| first != comment))
            .map(|(number, line)| match str::from_utf8(line) {
                Ok(line) => Ok((number, line)),
                Err(_) => Err(not_utf8().at(format!("line {number}"))),
            })
    }
}

pub fn not_utf8() -> Error {
    Error::because("the text is not UTF-8. Save the file again as UTF-8 (in Excel, \"CSV UTF-8\").")
}

/// The blocks of a text file, in order.
pub struct Blocks {
    stream: Stream,
    next_line: usize,
    first: Block,
}

impl Blocks {
    pub fn new(stream: Stream) -> Result<Self> {
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
        let stream = Box::new(BufReader::new(text));
        let mut blocks = Self { stream, next_line: 1, first: Block::default() };
        blocks.first = blocks.read_block(FIRST_BLOCK_BYTES)?;
        Ok(blocks)
    }

    /// The first block, until iteration begins.
    pub fn first(&self) -> &Block {
        &self.first
    }

    fn read_block(&mut self, size: usize) -> Result<Block> {
        let mut bytes = Vec::with_capacity(size + size / 8);
        self.stream.by_ref().take(size as u64).read_to_end(&mut bytes)?;
        self.finish_line(&mut bytes)?;
        // A quoted cell may span lines. A quote that stays open for long is an inch mark.
        let mut quotes = memchr_iter(b'"', &bytes).count();
        let give_up = bytes.len() + limits::TEXT_BYTES.most;
        while quotes % 2 == 1 && bytes.len() < give_up && !self.stream.fill_buf()?.is_empty() {
            let start = bytes.len();
            self.finish_line(&mut bytes)?;
            quotes += memchr_iter(b'"', &bytes[start..]).count();
        }
        let (bytes, first_line) = (with_unix_line_ends(bytes), self.next_line);
        self.next_line += memchr_iter(b'\n', &bytes).count();
        Ok(Block { bytes, first_line, line_count: self.next_line - first_line })
    }

    /// Reads on through the next line end.
    fn finish_line(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        loop {
            let buffer = self.stream.fill_buf()?;
            let end = memchr2(b'\n', b'\r', buffer);
            let count = end.map_or(buffer.len(), |end| end + 1);
            bytes.extend_from_slice(&buffer[..count]);
            self.stream.consume(count);
            limits::LINE_BYTES.check(bytes.len() - start)?;
            if end.is_some() || count == 0 {
                break;
            }
        }
        if bytes.ends_with(b"\r") && self.stream.fill_buf()?.starts_with(b"\n") {
            self.stream.consume(1);
        }
        Ok(())
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        if !self.first.bytes.is_empty() {
            return Some(Ok(std::mem::take(&mut self.first)));
        }
        let block = self.read_block(BLOCK_BYTES);
        (!block.as_ref().is_ok_and(|block| block.bytes.is_empty())).then_some(block)
    }
}

fn with_unix_line_ends(bytes: Vec<u8>) -> Vec<u8> {
    if memchr(b'\r', &bytes).is_none() {
        return bytes;
    }
    let mut unix = Vec::with_capacity(bytes.len());
    let mut start = 0;
    for end in memchr_iter(b'\r', &bytes) {
        unix.extend_from_slice(&bytes[start..end]);
        if bytes.get(end + 1) != Some(&b'\n') {
            unix.push(b'\n');
        }
        start = end + 1;
    }
    unix.extend_from_slice(&bytes[start..]);
    unix
}
