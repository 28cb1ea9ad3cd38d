//! Shows how a file is read, and may save it in another format.
//!
//!     dump DATA [--rows] [--save OUT] [--like DATA] [--label-column C] [--labels FILE]
//!               [--variable V] [--ignore-columns A,B] [--missing drop] [--image-shape WxH]
//!
//! `--rows` prints each sample. `--like` reads DATA as probes for a model of the other file.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use nearfar_io::{ReadOptions, read, write_samples};

fn main() -> ExitCode {
    match dump() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn dump() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = PathBuf::from(arguments.next().ok_or("give a file or a folder")?);
    let (mut options, mut save, mut print_rows) = (ReadOptions::default(), None, false);
    while let Some(flag) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{flag} needs a value"));
        match flag.as_str() {
            "--rows" => print_rows = true,
            "--save" => save = Some(PathBuf::from(value()?)),
            "--like" => {
                options.expected = Some(read(value()?.as_ref(), &Default::default())?.layout)
            }
            "--label-column" => options.label_column = Some(value()?),
            "--labels" => options.labels = Some(value()?.into()),
            "--variable" => options.variable = Some(value()?),
            "--ignore-columns" => {
                options.ignore_columns.extend(value()?.split(',').map(Into::into))
            }
            "--missing" => options.drop_missing = value()? == "drop",
            "--image-shape" => {
                let shape = value()?;
                let (width, height) = shape.split_once('x').ok_or("--image-shape takes WxH")?;
                options.image_shape = Some((width.parse()?, height.parse()?));
            }
            _ => return Err(format!("there is no option {flag}").into()),
        }
    }

    let start = Instant::now();
    let loaded = read(&path, &options)?;
    eprintln!("{} ({:.3} s)", loaded.description, start.elapsed().as_secs_f64());
    if print_rows {
        for (row, name) in loaded.names.iter().enumerate() {
            let label = loaded.labels.as_ref().and_then(|labels| labels[row].as_deref());
            println!("{name}\t{}\t{:?}", label.unwrap_or_default(), loaded.samples.row(row));
        }
    }
    if let Some(path) = save {
        write_samples(&path, &loaded.samples, loaded.labels.as_deref())?;
    }
    Ok(())
}
