//! Builds small binary files from their specifications, apart from the crate's own writers.

use std::io::{Cursor, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use hdf5_pure::mat::MatBuilder;
use parquet::data_type::{FloatType, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn idx(shape: &[u32], bytes: &[u8]) -> Vec<u8> {
    let lengths: Vec<u8> = shape.iter().flat_map(|length| length.to_be_bytes()).collect();
    [&[0, 0, 8, shape.len() as u8], &lengths[..], bytes].concat()
}

/// `order` is `C` or `F`, and `shape` is the inside of a Python tuple.
pub fn npy(dtype: &str, order: char, shape: &str, bytes: &[u8]) -> Vec<u8> {
    let fortran = if order == 'F' { "True" } else { "False" };
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [&b"\x93NUMPY\x01\0"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), bytes]
        .concat()
}

/// A big-endian v4 matrix of doubles. Form 0 is full, 1 text and 2 sparse.
pub fn mat4(name: &str, form: u32, [rows, columns]: [u32; 2], values: &[f64]) -> Vec<u8> {
    let header = [1000 + form, rows, columns, 0, name.len() as u32 + 1].map(u32::to_be_bytes);
    let values: Vec<u8> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
    [header.as_flattened(), name.as_bytes(), b"\0", &values].concat()
}

/// The parts of a v5 file, in one byte order.
#[derive(Clone, Copy)]
pub struct Mat5 {
    pub big_endian: bool,
}

pub const MAT5: Mat5 = Mat5 { big_endian: false };

impl Mat5 {
    pub fn file(self, variables: &[Vec<u8>]) -> Vec<u8> {
        let version: &[u8] = if self.big_endian { b"\x01\0MI" } else { b"\0\x01IM" };
        [format!("{:124}", "MATLAB 5.0 MAT-file").as_bytes(), version, &variables.concat()].concat()
    }

    fn words(self, words: &[u32]) -> Vec<u8> {
        let bytes = if self.big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        words.iter().copied().flat_map(bytes).collect()
    }

    fn element(self, kind: u32, bytes: &[u8]) -> Vec<u8> {
        let length = bytes.len() as u32;
        let is_small = (1..=4).contains(&length);
        let mut element =
            if is_small { self.words(&[length << 16 | kind]) } else { self.words(&[kind, length]) };
        element.extend(bytes);
        element.resize(element.len().next_multiple_of(8), 0);
        element
    }

    pub fn matrix(self, name: &str, class: u32, shape: &[u32], content: &[u8]) -> Vec<u8> {
        let (flags, shape) =
            (self.element(6, &self.words(&[class, 0])), self.element(5, &self.words(shape)));
        self.element(14, &[&flags, &shape, &self.element(1, name.as_bytes()), content].concat())
    }

    fn values(self, values: &[f64]) -> Vec<u8> {
        let bytes = if self.big_endian { f64::to_be_bytes } else { f64::to_le_bytes };
        self.element(9, &values.iter().copied().flat_map(bytes).collect::<Vec<_>>())
    }

    pub fn doubles(self, name: &str, shape: &[u32], values: &[f64]) -> Vec<u8> {
        self.matrix(name, 6, shape, &self.values(values))
    }

    /// Doubles that MATLAB has stored as bytes, as it does when they fit.
    pub fn bytes(self, name: &str, shape: &[u32], values: &[u8]) -> Vec<u8> {
        self.matrix(name, 6, shape, &self.element(2, values))
    }

    pub fn sparse(
        self,
        name: &str,
        shape: [u32; 2],
        rows: &[u32],
        starts: &[u32],
        values: &[f64],
    ) -> Vec<u8> {
        let parts = [
            self.element(5, &self.words(rows)),
            self.element(5, &self.words(starts)),
            self.values(values),
        ];
        self.matrix(name, 5, &shape, &parts.concat())
    }

    /// `text` runs down the columns.
    pub fn characters(self, name: &str, rows: u32, text: &str) -> Vec<u8> {
        let shape = [rows, text.chars().count() as u32 / rows];
        self.matrix(name, 4, &shape, &self.element(16, text.as_bytes()))
    }

    pub fn cells(self, name: &str, texts: &[&str]) -> Vec<u8> {
        let cells: Vec<u8> = texts.iter().flat_map(|text| self.characters("", 1, text)).collect();
        self.matrix(name, 1, &[texts.len() as u32, 1], &cells)
    }

    pub fn compressed(self, variable: &[u8]) -> Vec<u8> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(variable).unwrap();
        let packed = encoder.finish().unwrap();
        [self.words(&[15, packed.len() as u32]), packed].concat()
    }
}

/// v7.3, with `X` = [1 2 3; 4 5 6] and `Y` = {'a'; 'bé'}.
pub fn mat73() -> Vec<u8> {
    let mut file = MatBuilder::new(Default::default());
    file.write_f64("X", &[2, 3], &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]).unwrap();
    file.cell("Y", &[2, 1], |cells| cells.push_char("a")?.push_char("bé").map(drop)).unwrap();
    file.finish().unwrap()
}

/// A workbook. Each sheet is a name, and cells such as `B2=text` with spaces between them.
pub fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let cell = |cell: &str| match cell.split_once('=').unwrap() {
        (at, number) if number.parse::<f64>().is_ok() => {
            format!(r#"<c r="{at}"><v>{number}</v></c>"#)
        }
        (at, text) => format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let (mut members, mut list, mut links) = (Vec::new(), String::new(), String::new());
    for (name, cells) in sheets {
        let cells: String = cells.split_whitespace().map(cell).collect();
        let sheet = format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>");
        members.push((format!("xl/worksheets/{name}.xml"), sheet));
        list += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    let root = link("root", "officeDocument", "xl/workbook.xml");
    members.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{list}</sheets></workbook>"#),
        ),
    ]);
    zip(&members.iter().map(|(name, xml)| (name.as_str(), xml.as_bytes())).collect::<Vec<_>>())
}

/// Parquet, with `embedding` = [1, 2], null, [3, 4] and `label` = 7, 8, 2^60 + 1.
pub fn parquet_with_lists() -> Vec<u8> {
    let schema = "message table {
        optional group embedding (LIST) { repeated group list { optional float element; } }
        required int64 label;
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let (defined, repeated) = ([3, 3, 0, 3, 3], [0, 1, 0, 0, 1]);
    column
        .typed::<FloatType>()
        .write_batch(&[1.0, 2.0, 3.0, 4.0], Some(&defined), Some(&repeated))
        .unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[7, 8, (1 << 60) + 1], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

pub fn pgm(width: usize, height: usize, pixels: &[u8]) -> Vec<u8> {
    [format!("P5\n{width} {height}\n255\n").as_bytes(), pixels].concat()
}

pub fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
