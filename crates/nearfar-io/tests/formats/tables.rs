use nearfar::Values;
use nearfar_io::{ReadOptions, read};

use crate::files;
use crate::support::*;

const FRUIT: &str = "width,height,kind\n1.5,2,fig\n-3,4000.25,plum\n5,6,fig\n7,8,plum\n";
const FRUIT_ROWS: [[f64; 2]; 4] = [[1.5, 2.0], [-3.0, 4000.25], [5.0, 6.0], [7.0, 8.0]];
const FRUIT_LABELS: [&str; 4] = ["fig", "plum", "fig", "plum"];

fn drop_missing() -> ReadOptions {
    ReadOptions { drop_missing: true, ..ReadOptions::default() }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{FRUIT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        FRUIT.to_owned(),
        FRUIT.trim_end().into(),
        format!("\u{feff}{FRUIT}"),
        FRUIT.replace('\n', "\r\n"),
        FRUIT.replace('\n', "\r"),
        FRUIT.replace('\n', "\n\n  \n,,\n"),
        FRUIT.replace('\n', ",,\n"),
        FRUIT.replace(',', "\t"),
        FRUIT.replace(',', "|"),
        FRUIT.replace(',', " , "),
        FRUIT.replace(',', "  \t ").replace('\n', " \n  "),
        FRUIT.replace(',', ";").replace('.', ","),
        FRUIT.replace(',', ";").replace('.', ",").replace("4000", "4.000"),
        FRUIT.replace("4000.25", "\"4,000.25\"").replace('-', "−"),
        FRUIT.replace("1.5", "15e-1").replace("fig", " \"fig\""),
        FRUIT.replace("kind\n", "kind\n-,-,\n"),
        FRUIT.replace("5,6", "# checked\n5,6"),
        format!("Harvest\nRows:,4\n\n{FRUIT}"),
        format!("size,,\n{}", FRUIT.replace("kind\n", "kind\ncm,cm,\n")),
        format!("sep=,\n# {FRUIT}"),
        format!("{FRUIT}10.5,4016.25,Total\n"),
    ];
    for file in texts.map(Vec::from).into_iter().chain([utf16, files::gzip(FRUIT.as_bytes())]) {
        let shown = String::from_utf8_lossy(&file);
        let fruit =
            read_with(&file, &Default::default()).unwrap_or_else(|e| panic!("{shown}: {e}"));
        assert_eq!(rows(&fruit), FRUIT_ROWS, "{shown}");
        assert_eq!(labels(&fruit), FRUIT_LABELS, "{shown}");
        assert_eq!(fruit.layout.columns.unwrap(), ["width", "height"], "{shown}");
    }
}

#[test]
fn numbers_are_read_exactly() {
    let mut texts: Vec<String> =
        ["-0", "0.1", "9999999.9999999", "1.", ".5", "+2", "1e5", "007"].map(Into::into).into();
    for step in 1..4000 {
        let number = f64::from(step).tan() * 10_f64.powi(step % 11 - 2);
        texts.push(format!("{number:.*}", step as usize % 13));
    }
    let table = load(texts.iter().map(|text| format!("{text},0.5\n")).collect::<String>());
    for (row, text) in texts.iter().enumerate() {
        assert_eq!(
            table.samples.row(row)[0].to_bits(),
            text.parse::<f64>().unwrap().to_bits(),
            "{text}"
        );
    }
}

#[test]
fn a_long_file_keeps_its_order_its_quoted_lines_and_its_row_numbers() {
    let row = |row: usize| format!("{row}.5,\"say \"\"a,\r\nb\"\"\"\r\n");
    let text = format!("x,label\r\n{}", (0..100_000).map(row).collect::<String>());
    let table = load(&text);
    assert!(rows(&table).concat().into_iter().eq((0..100_000).map(|row| f64::from(row) + 0.5)));
    assert_eq!(labels(&table), vec!["say \"a,\nb\""; 100_000]);
    assert_file_refused(text + "1,a,b\r\n", "row 200002: this row has 3 cells");
}

#[test]
fn an_obvious_label_is_found() {
    for text in [
        "a,CLASS,b\n0.5,1.0,2\n1.5,2.0,3\n2.5,1,2\n3.5,2,3\n",
        "1,0.5,2.5\n2,1.5,3.5\n1,2.5,4.5\n2,3.5,5.5\n",
        "0.5 2.5 1\n1.5 3.5 2\n2.5 4.5 1\n3.5 5.5 2\n",
        "a,b,y\n0,0.5,1\n0,1.5,2\n1,2.5,1\n1,3.5,2\n",
    ] {
        let table = load(text);
        assert_eq!(
            (labels(&table), table.layout.features),
            (vec!["1", "2", "1", "2"], 2),
            "{text}"
        );
    }
}

#[test]
fn an_ambiguous_label_is_left_to_the_user() {
    let text = "0,0.5,1\n0,1.5,2\n1,2.5,1\n1,3.5,2\n";
    assert_eq!(load(text).labels, None);
    assert_says(&load(text), "any of columns 1, 3 could be the label");
    assert_eq!(labels(&read_with(text, &label_column("1")).unwrap()), ["0", "0", "1", "1"]);
    assert_refused(read_with(text, &label_column("4")), "there is no column \"4\"");
    assert_file_refused("class,target,x\n1,2,3\n", "could be the label");

    let unlabelled = read_with("x,label\n0.5,1\n", &label_column("none")).unwrap();
    assert_eq!((rows(&unlabelled), unlabelled.labels), (vec![vec![0.5, 1.0]], None));
}

#[test]
fn labels_stay_text() {
    let table = load(
        "x,label\n1,007\n2,7\n3,\n4,NA\n5,True\n6,e\u{301}\n7,9007199254740993\n8,fig\n9,Fig\n10,b\n11,c\n",
    );
    let expected = ["007", "7", "-", "NA", "True", "é", "9007199254740993", "fig", "Fig", "b", "c"];
    assert_eq!(labels(&table), expected);
    assert_says(&table, "\"Fig\" and \"fig\" look alike");
    assert_eq!(labels(&load("1.5,target\n2.5,other\n3.5,target\n")), ["target", "other", "target"]);
    assert_eq!(labels(&load("1.5, <=50K.\n2.5, >50K.\n3.5, >50K.\n")), ["<=50K", ">50K", ">50K"]);
}

#[test]
fn an_index_or_an_id_is_not_a_feature() {
    for (text, names) in [
        (",x,label\n7,0.5,a\n3,1.5,b\n", ["7", "3"]),
        (",0,label\n7,0.5,a\n3,1.5,b\n", ["7", "3"]),
        ("x,sample_id,label\n0.5,7,a\n1.5,7,b\n", ["7", "7"]),
        ("\"x\" \"label\"\n\"p q\" 0.5 \"a\"\n\"r\" 1.5 \"b\"\n", ["p q", "r"]),
        ("photo,x,label\np.png,0.5,a\nq.png,1.5,b\n", ["p.png", "q.png"]),
    ] {
        let table = load(text);
        assert_eq!(
            (rows(&table), table.names),
            (vec![vec![0.5], vec![1.5]], names.map(Into::into).into()),
            "{text}"
        );
    }
    let counted = load((1..=20).map(|row| format!("{row},0.5,1.5\n")).collect::<String>());
    assert_eq!(rows(&counted), [[0.5, 1.5]; 20]);
    assert_eq!(load("acid,label\n1,a\n2,b\n").layout.features, 1);
}

#[test]
fn a_header_may_be_numbers() {
    let data = "5,1,5,1,5,1,5,1,oak\n".repeat(3);
    for header in ["", "0,1,2,3,4,5,6,7,8\n", "400,410,420,430,440,450,460,470,tree\n"] {
        let table = load(format!("{header}{data}"));
        assert_eq!(labels(&table), ["oak"; 3]);
        assert_eq!(table.layout.columns.is_none(), header.is_empty());
    }
}

#[test]
fn text_is_not_a_feature() {
    let text = "x,colour,label\n1,red,a\n2,red,b\n";
    assert_file_refused(text, "column \"colour\": text, such as \"red\" in row 2");
    let options = ReadOptions { ignore_columns: vec!["Colour".into()], ..Default::default() };
    assert_eq!(rows(&read_with(text, &options).unwrap()), [[1.0], [2.0]]);
    assert_file_refused("x,size\n0.5,5 cm\n1.5,5 cm\n", "without units");
}

#[test]
fn missing_values_are_refused_by_place_or_dropped() {
    for gap in ["", "n/a", "NaN", "inf", "1e999", "#DIV/0!", "about 4", "\"4,000\""] {
        let text = FRUIT.replace("4000.25", gap);
        assert_file_refused(&text, "row 3, column \"height\"");
        let fruit = read_with(&text, &drop_missing()).unwrap();
        assert_eq!(rows(&fruit), [[1.5, 2.0], [5.0, 6.0], [7.0, 8.0]]);
        assert_eq!(labels(&fruit), ["fig", "fig", "plum"]);
        assert_eq!(fruit.names, ["1", "3", "4"]);
    }
}

#[test]
fn broken_text_is_refused_with_its_cause() {
    assert_file_refused("", "the file is empty");
    assert_file_refused("width,height,label\n", "no rows");
    assert_file_refused("1,2\n3,4,5\n6,7,8\n", "row 1: this row has 2 cells");
    assert_file_refused("x,2,3\n4,5,6\n7,8,9\n", "row 1, column 1: \"x\" is not a number");
    assert_file_refused("x,label\n1,a\n2,\"b\n3,c\n", "row 3: a quote is never closed");
    assert_file_refused(b"x,label\n1,caf\xe9\n", "row 2: the text is not UTF-8");
}

#[test]
fn probes_match_the_model_by_name_or_by_elimination() {
    let options = probes_for(&load(FRUIT));
    let probe = |text| read_with(text, &options);
    for text in ["HEIGHT,weight,Width\n2,9.5,1.5\n", "1.5,2\n"] {
        let probe = probe(text).unwrap();
        assert_eq!((rows(&probe), probe.labels), (vec![vec![1.5, 2.0]], None));
    }
    for text in ["height,kind,width\n2,3,1.5\n", "1.5,2.5,3\n"] {
        assert_eq!(labels(&probe(text).unwrap()), ["3"]);
    }
    assert_refused(probe("width,depth\n1,2\n"), "not here: \"height\"");
    assert_refused(probe("1.5,2.5,3.5\n"), "3 features, but the model takes 2");
}

#[test]
fn labels_come_from_a_file_of_their_own() {
    let scratch = Scratch::new();
    let data = scratch.file("data.csv", "0.5,1\n1.5,2\n2.5,1\n3.5,2\n");
    let with = |text: &str| {
        read(&data, &ReadOptions { labels: Some(scratch.file("y", text)), ..Default::default() })
    };
    for text in
        ["A b\n2\nA b\n2\n", "label\nA b\n2\nA b\n2", ",0\n0,A b\n1,2\n2,A b\n3,2\n", "A b,2,A b,2"]
    {
        let table = with(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((labels(&table), table.layout.features), (vec!["A b", "2", "A b", "2"], 2));
    }
    assert_eq!(labels(&with("species\na\nb\na\nb\n").unwrap()), ["a", "b", "a", "b"]);
    assert_refused(with("0\n1\n2\n1\n2\n"), "has 5 labels");
}

pub const ARFF: &str = "% fruit\n@RELATION r\n@attribute 'the width' NUMERIC\n\
    @attribute h integer [1,9]\n@attribute kind{fig,'it\\'s, ripe'}\n@data\n\
    1.5, 2, 'it\\'s, ripe' % late\n{1 3}\n{0 4, 2 \"it's, ripe\"}\n5,6,?\n";

#[test]
fn arff_has_quotes_and_sparse_rows() {
    let table = load(ARFF);
    assert_eq!(rows(&table), [[1.5, 2.0], [0.0, 3.0], [4.0, 0.0], [5.0, 6.0]]);
    assert_eq!(labels(&table), ["it's, ripe", "fig", "it's, ripe", "-"]);
    assert_eq!(table.layout.columns.unwrap(), ["the width", "h"]);
    assert_file_refused(format!("{ARFF}1,2,Fig"), "row 11: \"Fig\" is not among the values");
    assert_file_refused(format!("{ARFF}{{3 1}}"), "not the index of an attribute");
    assert_file_refused(format!("{ARFF}1,2"), "this row has 2 values");
}

#[test]
fn a_workbook_is_read_from_its_first_table() {
    let book = files::xlsx(&[
        ("Cover", "A1=Harvest A2=Rows B2=2"),
        ("Fruit", "B1=Title B3=w C3=h D3=Label B4=1.5 C4=2 D4=fig B6=3 C6=4 D6=1"),
        ("More", "A1=5 B1=6 A2=7 B2=#N/A A3=9 B3=1"),
    ]);
    let table = load(&book);
    assert_eq!(rows(&table), [[1.5, 2.0], [3.0, 4.0]]);
    assert_eq!(labels(&table), ["fig", "1"]);
    assert_refused(read_with(&book, &variable("more")), "row 2, column 2: \"#N/A\"");
    assert_refused(read_with(&book, &variable("Less")), "there is no sheet \"Less\"");
}

#[test]
fn a_parquet_list_is_a_row_of_features() {
    assert_file_refused(files::parquet_with_lists(), "row 2, column \"embedding[0]\"");
    let table = read_with(files::parquet_with_lists(), &drop_missing()).unwrap();
    assert_eq!(table.samples.values(), &Values::from(vec![1.0_f32, 2.0, 3.0, 4.0]));
    assert_eq!(labels(&table), ["7", "1152921504606846977"]);
}
