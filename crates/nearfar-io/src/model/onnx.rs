//! A projection as an ONNX graph, from `samples` to `embedding`, both float32.
//!
//! The messages declare only the fields of onnx.proto that such a graph needs.

use nearfar::Linear;
use prost::Message;

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
const FLOAT: i32 = 1;

/// Protocol buffers hold less than 2 GiB.
const MOST_WEIGHTS: usize = 500_000_000;

pub(super) fn encode(
    linear: &Linear,
    normalize: bool,
    recipe: &str,
) -> Result<Vec<u8>, &'static str> {
    let (mean, components) = (linear.mean(), linear.components());
    let (inputs, outputs) = (mean.len(), components.rows());
    if inputs * outputs > MOST_WEIGHTS {
        return Err("the projection is too large for ONNX. Export it as .npz");
    }
    let weights = components.to_f64();
    // The mean is rounded to float32, and the offset makes up for that.
    let rounding = |row: &[f64]| {
        row.iter().zip(mean).map(|(w, &m)| w * (f64::from(m as f32) - m)).sum::<f64>()
    };
    let offset = weights
        .chunks_exact(inputs)
        .zip(linear.offset())
        .map(|(row, offset)| offset + rounding(row));
    let transposed = (0..inputs * outputs).map(|i| weights[i % outputs * inputs + i / outputs]);
    let initializer = vec![
        tensor("mean", &[inputs], mean.iter().copied()),
        tensor("directions", &[inputs, outputs], transposed),
        tensor("offset", &[outputs], offset),
    ];
    if initializer.iter().any(|tensor| tensor.float_data.iter().any(|value| !value.is_finite())) {
        return Err("the projection's values are too large for float32. Export it as .npz");
    }

    let projected = if normalize { "projected" } else { "embedding" };
    let mut nodes = vec![
        node("Sub", &["samples", "mean"], "centred"),
        node("MatMul", &["centred", "directions"], "product"),
        node("Add", &["product", "offset"], projected),
    ];
    nodes.extend(normalize.then(|| node("LpNormalization", &[projected], "embedding")));
    let (input, output) = (vec![rows_of("samples", inputs)], vec![rows_of("embedding", outputs)]);
    let model = ModelProto {
        ir_version: IR_VERSION,
        producer_name: "nearfar".into(),
        doc_string: recipe.into(),
        graph: Some(GraphProto {
            node: nodes,
            name: "projection".into(),
            initializer,
            input,
            output,
        }),
        opset_import: vec![OperatorSetIdProto { version: OPSET }],
    };
    Ok(model.encode_to_vec())
}

fn tensor(name: &str, shape: &[usize], values: impl Iterator<Item = f64>) -> TensorProto {
    let (dims, float_data) =
        (shape.iter().map(|&side| side as i64).collect(), values.map(|v| v as f32).collect());
    TensorProto { dims, data_type: FLOAT, float_data, name: name.into() }
}

fn node(operator: &str, inputs: &[&str], output: &str) -> NodeProto {
    NodeProto {
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        op_type: operator.into(),
    }
}

fn rows_of(name: &str, width: usize) -> ValueInfoProto {
    let rows = Dimension { dim_value: None, dim_param: Some("rows".into()) };
    let shape = TensorShapeProto {
        dim: vec![rows, Dimension { dim_value: Some(width as i64), dim_param: None }],
    };
    let tensor_type = Some(TensorType { elem_type: FLOAT, shape: Some(shape) });
    ValueInfoProto { name: name.into(), r#type: Some(TypeProto { tensor_type }) }
}

/// Declares messages as `field: type = (prost's attributes)`.
macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty = ($($attribute:tt)+)),+ $(,)? })+) => {$(
        #[derive(Message)]
        struct $name {
            $(#[prost($($attribute)+)] $field: $type),+
        }
    )+};
}

messages! {
    ModelProto {
        ir_version: i64 = (int64, tag = 1),
        producer_name: String = (string, tag = 2),
        doc_string: String = (string, tag = 6),
        graph: Option<GraphProto> = (message, tag = 7),
        opset_import: Vec<OperatorSetIdProto> = (message, repeated, tag = 8),
    }
    OperatorSetIdProto { version: i64 = (int64, tag = 2) }
    GraphProto {
        node: Vec<NodeProto> = (message, repeated, tag = 1),
        name: String = (string, tag = 2),
        initializer: Vec<TensorProto> = (message, repeated, tag = 5),
        input: Vec<ValueInfoProto> = (message, repeated, tag = 11),
        output: Vec<ValueInfoProto> = (message, repeated, tag = 12),
    }
    NodeProto {
        input: Vec<String> = (string, repeated, tag = 1),
        output: Vec<String> = (string, repeated, tag = 2),
        op_type: String = (string, tag = 4),
    }
    TensorProto {
        dims: Vec<i64> = (int64, repeated, tag = 1),
        data_type: i32 = (int32, tag = 2),
        float_data: Vec<f32> = (float, repeated, tag = 4),
        name: String = (string, tag = 8),
    }
    ValueInfoProto { name: String = (string, tag = 1), r#type: Option<TypeProto> = (message, tag = 2) }
    TypeProto { tensor_type: Option<TensorType> = (message, tag = 1) }
    TensorType { elem_type: i32 = (int32, tag = 1), shape: Option<TensorShapeProto> = (message, tag = 2) }
    TensorShapeProto { dim: Vec<Dimension> = (message, repeated, tag = 1) }
    Dimension {
        dim_value: Option<i64> = (int64, optional, tag = 1),
        dim_param: Option<String> = (string, optional, tag = 2),
    }
}
