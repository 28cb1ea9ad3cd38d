//! The first versions of MATLAB to write v7.3 said where a variable's data lies in version 2 of
//! HDF5's layout message, which hdf5-pure does not read. Version 3 says the same in fewer bytes,
//! so each message can be rewritten where it stands.

/// The type, size and flags in front of a message.
const PREFIX_BYTES: usize = 8;
const LAYOUT_TYPE: u8 = 8;
const ADDRESS_BYTES: usize = 8;

const COMPACT: u8 = 0;
const CONTIGUOUS: u8 = 1;
const CHUNKED: u8 = 2;

/// Rewrites the old layout messages of a file. They are found by their sixteen leading bytes, so
/// call this only on a file that is known to have some.
pub fn upgrade_layouts(file: &mut [u8]) {
    for start in 0..file.len() {
        if let Some(message) = upgraded(&file[start..]) {
            file[start + PREFIX_BYTES..][..message.len()].copy_from_slice(&message);
        }
    }
}

/// The new form of the old layout message that `bytes` begins with, if it does.
fn upgraded(bytes: &[u8]) -> Option<Vec<u8>> {
    let &[LAYOUT_TYPE, 0, low, high, 0 | 1, 0, 0, 0, ref rest @ ..] = bytes else { return None };
    let message = rest.get(..u16::from_le_bytes([low, high]).into())?;
    let &[2, axes @ 2..=33, class, 0, 0, 0, 0, 0, ref rest @ ..] = message else { return None };
    let (address, rest) =
        rest.split_at_checked(if class == COMPACT { 0 } else { ADDRESS_BYTES })?;
    // The last length is the size of one value.
    let (lengths, rest) = rest.split_at_checked(4 * usize::from(axes))?;
    Some(match class {
        COMPACT => {
            let (&[low, high, 0, 0], data) = rest.split_first_chunk()? else { return None };
            [&[3, class, low, high], data].concat()
        }
        CONTIGUOUS => {
            let mut lengths = lengths.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
            let size = lengths.try_fold(1_u64, |size, length| size.checked_mul(length.into()))?;
            [&[3, class], address, &size.to_le_bytes()].concat()
        }
        CHUNKED => [&[3, class, axes], address, lengths].concat(),
        _ => return None,
    })
}
