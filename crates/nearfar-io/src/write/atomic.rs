use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Writes a file so that, whatever fails, the path holds either the earlier file or the whole new
/// one. The new file keeps the earlier one's permissions, and a symbolic link stays a link.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_seekable(path, |out| write(out))
}

/// The temporary file that takes the path's place once it is whole.
pub(super) type Output<'a> = BufWriter<&'a mut File>;

pub(super) fn write_seekable(
    path: &Path,
    write: impl FnOnce(&mut Output) -> io::Result<()>,
) -> Result<()> {
    replace(path, write).map_err(|error| Error::new(path, format!("cannot write it: {error}")))
}

fn replace(path: &Path, write: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let earlier = fs::metadata(&path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return Err(io::Error::other("it exists, and is not an ordinary file."));
    }
    let Some(folder) = path.parent().filter(|folder| folder.is_dir()) else {
        return Err(io::Error::other("its folder does not exist."));
    };
    // Left to itself, tempfile would make a file that only its owner can read.
    let mut temporary = tempfile::Builder::new()
        .prefix(".nearfar-")
        .make_in(folder, |name| File::create_new(name))?;
    let file = temporary.as_file_mut();
    if let Some(earlier) = earlier {
        file.set_permissions(earlier.permissions())?;
    }
    let mut buffered = BufWriter::with_capacity(1 << 16, file);
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}
