//! Walks over the cells of delimited text. Unlike the csv crate, it parses a number in the same
//! pass that finds its end, which is most of the speed of reading a table.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use super::number;
use crate::error::{Error, Result};
use crate::text::Block;

pub struct Scanner<'a> {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    all: &'a [u8],
    rest: &'a [u8],
    /// A space stands for any run of spaces and tabs.
    separator: u8,
    /// The number of the line that `rest` begins in.
    line: usize,
    in_row: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(block: &'a Block, separator: u8) -> Self {
        Self {
            all: &block.bytes,
            rest: &block.bytes,
            separator,
            line: block.first_line,
            in_row: false,
        }
    }

    /// Begins the next row, once the last has no more cells. Returns its line number.
    pub fn next_row(&mut self) -> Option<usize> {
        self.in_row = true;
        self.skip_padding();
        (!self.rest.is_empty()).then_some(self.line)
    }

    pub fn has_cell(&self) -> bool {
        self.in_row
    }

    /// Takes up to `most` cells, for as long as they are plain numbers and nothing else. Returns
    /// how many it took.
    pub fn take_numbers(&mut self, most: usize, numbers: &mut Vec<f64>) -> usize {
        let first = numbers.len();
        while self.in_row && numbers.len() < first + most {
            let length = self.take_quickly(first + most - numbers.len(), numbers).or_else(|| {
                let (number, length) = number::plain_cell(self.rest, self.separator)?;
                numbers.push(number);
                Some(length)
            });
            let Some(length) = length else { break };
            self.end_cell(length);
        }
        numbers.len() - first
    }

    /// Pushes the numbers of some cells, and returns their length together.
    #[cfg(target_arch = "x86_64")]
    fn take_quickly(&self, most: usize, numbers: &mut Vec<f64>) -> Option<usize> {
        let simd = pulp::x86::V3::try_new().filter(|_| nearfar::instruction_set() != "portable")?;
        let start = self.all.len() - self.rest.len();
        super::vector::take(simd, self.all, start, self.separator, most, numbers)
            .map(|end| end - start)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn take_quickly(&self, _: usize, _: &mut Vec<f64>) -> Option<usize> {
        None
    }

    /// Takes the next cell, without its quotes.
    pub fn cell(&mut self) -> Result<Cow<'a, [u8]>> {
        self.skip_padding();
        let mut cell = Cow::from(self.quoted_part()?);
        let length = match self.separator {
            b' ' => self.rest.iter().position(u8::is_ascii_whitespace),
            separator => memchr2(separator, b'\n', self.rest),
        };
        let bare = &self.rest[..length.unwrap_or(self.rest.len())];
        if cell.is_empty() {
            cell = bare.into();
        } else {
            cell.to_mut().extend(bare);
        }
        self.end_cell(bare.len());
        Ok(cell)
    }

    /// Takes the text within quotes, if the cell begins with one. Two quotes in it stand for one.
    fn quoted_part(&mut self) -> Result<Vec<u8>> {
        let (mut text, mut is_doubled) = (Vec::new(), false);
        while let Some(inside) = self.rest.strip_prefix(b"\"") {
            let unclosed = || Error::because("a quote is never closed. Close or remove it.");
            let length = memchr(b'"', inside).ok_or_else(unclosed)?;
            text.extend(is_doubled.then_some(b'"'));
            text.extend(&inside[..length]);
            (self.rest, is_doubled) = (&inside[length + 1..], true);
        }
        self.line += memchr_iter(b'\n', &text).count();
        Ok(text)
    }

    /// Moves past `length` bytes, and the separator or line end after them.
    #[inline(always)]
    fn end_cell(&mut self, length: usize) {
        self.rest = &self.rest[length..];
        if self.separator == b' ' {
            self.skip_padding();
        }
        match self.rest {
            [b'\n', rest @ ..] => {
                (self.rest, self.line, self.in_row) = (rest, self.line + 1, false)
            }
            [] => self.in_row = false,
            _ if self.separator == b' ' => {}
            [_, rest @ ..] => self.rest = rest,
        }
    }

    #[inline(always)]
    fn skip_padding(&mut self) {
        while let [first, rest @ ..] = self.rest
            && first.is_ascii_whitespace()
            && *first != b'\n'
            && (*first != self.separator || self.separator == b' ')
        {
            self.rest = rest;
        }
    }
}
