//! Opens a file, gzipped or not, and tells its format from its first bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::array::{idx, mat4};
use crate::error::{Error, Result, bail, ensure};
use crate::table::parquet;
use crate::{limits, photos};

/// Enough bytes to tell any format.
pub const HEAD_BYTES: u64 = 512;

/// The bytes of a file, from its start.
pub type Stream = Box<dyn BufRead + Send>;

/// A zip file in memory.
pub type Archive = zip::ZipArchive<Cursor<Vec<u8>>>;

/// An open file, sorted by format.
pub enum Input {
    Photo(Vec<u8>),
    Text(Stream),
    Workbook(Archive),
    Parquet(parquet::Parts),
    Arrays(ArrayInput),
}

/// An open file that holds arrays.
pub enum ArrayInput {
    Mat4(Stream),
    Mat5(Stream),
    Mat73(Vec<u8>),
    Npy(Stream),
    Npz(Archive),
    Idx(Stream),
}

pub fn open(path: &Path) -> Result<Input> {
    let file = File::open(path)?;
    let size = file.metadata()?.len() as usize;
    let whole = |stream| whole(stream, size);
    let (head, stream) = peek(file)?;
    if is_parquet(&head) && path.is_file() {
        return Ok(Input::Parquet(parquet::Parts::new(parquet::OnDisk::open(path)?)?));
    }
    let (head, stream) = unpacked(head, stream)?;
    ensure!(!head.is_empty(), "the file is empty.");
    let matlab_version = head.get(124..128).unwrap_or_default();

    Ok(if head.starts_with(b"\x93NUMPY") {
        Input::Arrays(ArrayInput::Npy(stream))
    } else if is_parquet(&head) {
        Input::Parquet(parquet::Parts::new(bytes::Bytes::from(whole(stream)?))?)
    } else if head.starts_with(b"PK\x03\x04") {
        open_archive(whole(stream)?)?
    } else if matches!(matlab_version, b"\0\x01IM" | b"\x01\0MI") {
        Input::Arrays(ArrayInput::Mat5(stream))
    } else if matches!(matlab_version, b"\0\x02IM" | b"\x02\0MI") {
        Input::Arrays(ArrayInput::Mat73(whole(stream)?))
    } else if photos::is_photo(path, &head) {
        Input::Photo(whole(stream)?)
    } else if idx::is_idx(&head) {
        Input::Arrays(ArrayInput::Idx(stream))
    } else if mat4::is_mat4(&head) {
        Input::Arrays(ArrayInput::Mat4(stream))
    } else {
        check_is_text(path, &head)?;
        Input::Text(stream)
    })
}

/// The bytes of a file that may be text, without reading any other kind of file whole.
pub fn open_text(path: &Path) -> Result<Option<Stream>> {
    let (head, stream) =
        peek(File::open(path)?).and_then(|(head, stream)| unpacked(head, stream))?;
    Ok((!is_parquet(&head) && check_is_text(path, &head).is_ok()).then_some(stream))
}

fn unpacked(head: Vec<u8>, stream: Stream) -> Result<(Vec<u8>, Stream)> {
    match head.starts_with(b"\x1f\x8b") {
        true => peek(Unpacked { reader: MultiGzDecoder::new(stream), bytes: 0 }),
        false => Ok((head, stream)),
    }
}

fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1\x15")
}

/// The extension of a path, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn open_archive(bytes: Vec<u8>) -> Result<Input> {
    let archive = Archive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    if archive.index_for_name("xl/workbook.xml").is_some() {
        Ok(Input::Workbook(archive))
    } else if archive.file_names().flatten().all(|name| name.ends_with(".npy")) {
        Ok(Input::Arrays(ArrayInput::Npz(archive)))
    } else {
        bail!("this zip file is neither .npz nor .xlsx. Unpack it, or save it as .xlsx or CSV.")
    }
}

fn check_is_text(path: &Path, head: &[u8]) -> Result<()> {
    let extension = extension(path);
    ensure!(
        !["mat", "npy", "npz", "parquet", "xlsx"].contains(&extension.as_str()),
        "the file does not begin as a .{extension} file does. It is damaged, or in another format."
    );
    let utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    ensure!(
        utf16 || head.iter().filter(|&&byte| byte < b'\t').count() * 50 <= head.len(),
        "the format is not one that can be read. Save the data as CSV in UTF-8, .xlsx, Parquet, \
         .mat or .npy, and photos as PNG or JPEG."
    );
    Ok(())
}

/// Returns the first bytes, and a stream that still begins with them.
fn peek(mut reader: impl Read + Send + 'static) -> Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(BufReader::new(Cursor::new(head).chain(reader)))))
}

fn whole(mut stream: Stream, likely_size: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    limits::reserve(&mut bytes, likely_size)?;
    stream.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A decompressor that stops at the limit.
struct Unpacked<R> {
    reader: R,
    bytes: usize,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.bytes = self.bytes.saturating_add(count);
        limits::UNPACKED_BYTES.check(self.bytes).map_err(io::Error::other)?;
        Ok(count)
    }
}
