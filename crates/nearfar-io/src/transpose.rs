//! Turns columns into rows, a few columns and some hundred rows at a time, which spares the cache.

/// The columns that [`deal`] takes.
pub const COLUMNS: usize = 8;

/// The rows that are worth dealing at once.
pub const ROWS: usize = 512;

/// Writes the columns' first values side by side into each row of `into`, from `place` on.
pub fn deal<T: Copy>(columns: [&[T]; COLUMNS], into: &mut [T], width: usize, place: usize) {
    let rows = into.len() / width;
    let columns = columns.map(|column| &column[..rows]);
    for (row, into) in (0..rows).zip(into.chunks_exact_mut(width)) {
        into[place..place + COLUMNS].copy_from_slice(&columns.map(|column| column[row]));
    }
}
