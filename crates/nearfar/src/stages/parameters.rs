//! A stage's parameters, defaults, ranges and help, declared once.

use std::fmt;
use std::ops::{Bound, RangeBounds};

/// The value of a parameter.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// Left to the stage.
    Auto,
    /// `true` or `false`.
    Flag(bool),
    /// A count or a real number.
    Number(f64),
    /// One of a few words.
    Word(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) if *number == 0.0 || (1e-4..1e15).contains(&number.abs()) => {
                number.fmt(f)
            }
            Self::Number(number) => write!(f, "{number:e}"),
            Self::Word(word) => word.fmt(f),
        }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

/// The kind of value that a parameter takes.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A whole number.
    Count,
    /// A real number.
    Number,
    /// `true` or `false`.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
}

/// One parameter of a stage.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Parameter {
    /// Its name in a recipe.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What it takes. If its default is [`Value::Auto`], it takes that too.
    pub kind: Kind,
    /// Its value unless one is given.
    pub default: Value,
    /// The values that `tune` tries unless some are given.
    pub search: Vec<Value>,
    #[serde(skip)]
    pub(crate) range: (Bound<f64>, Bound<f64>),
}

/// No count or number may be larger, so that arithmetic on it cannot overflow.
const LARGEST_COUNT: f64 = 1e9;
const LARGEST_NUMBER: f64 = 1e60;

pub(crate) const POSITIVE: (Bound<f64>, Bound<f64>) = (Bound::Excluded(0.0), Bound::Unbounded);

impl Parameter {
    pub(crate) fn accepts(&self, value: &Value) -> bool {
        match (value, self.kind) {
            (Value::Auto, _) => self.default == Value::Auto,
            (Value::Flag(_), Kind::Flag) => true,
            (Value::Word(word), Kind::Choice(words)) => words.contains(&word.as_str()),
            (Value::Number(n), Kind::Count) => {
                self.range.contains(n) && n.fract() == 0.0 && *n <= LARGEST_COUNT
            }
            (Value::Number(n), Kind::Number) => self.range.contains(n) && n.abs() <= LARGEST_NUMBER,
            _ => false,
        }
    }

    /// The values that it takes, in words.
    pub fn domain(&self) -> String {
        let range = match self.range {
            (Bound::Included(low), Bound::Included(high)) => format!("from {low} to {high}"),
            (Bound::Excluded(low), Bound::Included(high)) => format!("above {low}, up to {high}"),
            (Bound::Excluded(low), _) => format!("above {low}"),
            (Bound::Included(low), _) => format!("from {low} up"),
            (Bound::Unbounded, _) => String::new(),
        };
        let values = match self.kind {
            Kind::Count => format!("a whole number {range}"),
            Kind::Number => format!("a number {range}"),
            Kind::Flag => "true or false".into(),
            Kind::Choice(words) => words.join(" or "),
        };
        if self.default == Value::Auto { values + ", or auto" } else { values }
    }
}

/// The values that a recipe gives to one stage, each accepted by its parameter.
pub(crate) type Settings = [(&'static str, Value)];

/// A struct of parameters. [`parameters!`] implements it.
pub(crate) trait Declared: Sized {
    const HELP: &'static str;
    fn parameters() -> Vec<Parameter>;
    fn from_settings(settings: &Settings) -> Self;
}

/// A Rust type that a parameter can have.
pub(crate) trait Setting: Sized {
    const KIND: Kind;
    fn read(value: &Value) -> Option<Self>;
    fn value(self) -> Value;
}

impl Setting for f64 {
    const KIND: Kind = Kind::Number;
    fn read(value: &Value) -> Option<Self> {
        if let Value::Number(number) = value { Some(*number) } else { None }
    }
    fn value(self) -> Value {
        Value::Number(self)
    }
}

impl Setting for usize {
    const KIND: Kind = Kind::Count;
    fn read(value: &Value) -> Option<Self> {
        f64::read(value).map(|number| number as usize)
    }
    fn value(self) -> Value {
        self.into()
    }
}

impl Setting for bool {
    const KIND: Kind = Kind::Flag;
    fn read(value: &Value) -> Option<Self> {
        if let Value::Flag(flag) = value { Some(*flag) } else { None }
    }
    fn value(self) -> Value {
        Value::Flag(self)
    }
}

impl<T: Setting> Setting for Option<T> {
    const KIND: Kind = T::KIND;
    fn read(value: &Value) -> Option<Self> {
        Some(T::read(value))
    }
    fn value(self) -> Value {
        self.map_or(Value::Auto, T::value)
    }
}

pub(crate) fn bounds<T: Copy + Into<f64>>(range: impl RangeBounds<T>) -> (Bound<f64>, Bound<f64>) {
    let widen = |bound: Bound<&T>| bound.map(|&limit| limit.into());
    (widen(range.start_bound()), widen(range.end_bound()))
}

/// Declares a struct whose fields are parameters: `name: type = default, in range, search [values];`.
/// An `Option` is a parameter that can be `auto`.
macro_rules! parameters {
    (
        $(#[doc = $help:literal])*
        pub struct $name:ident {$(
            $(#[doc = $field_help:literal])*
            $field:ident: $type:ty = $default:expr $(, in $range:expr)? $(, search [$($trial:expr),+])?;
        )*}
    ) => {
        $(#[doc = $help])*
        #[derive(Clone)]
        pub(crate) struct $name {
            $($(#[doc = $field_help])* pub $field: $type,)*
        }

        impl $crate::stages::Declared for $name {
            const HELP: &'static str = concat!($($help, "\n"),*);

            fn parameters() -> Vec<$crate::Parameter> {
                vec![$($crate::Parameter {
                    name: stringify!($field),
                    help: concat!($($field_help),*).trim_start(),
                    kind: <$type as $crate::stages::Setting>::KIND,
                    default: <$type as $crate::stages::Setting>::value($default),
                    search: vec![$($(<$type as $crate::stages::Setting>::value($trial)),+)?],
                    range: [$($crate::stages::bounds($range),)? $crate::stages::bounds::<f64>(..)][0],
                }),*]
            }

            fn from_settings(_settings: &$crate::stages::Settings) -> Self {
                Self {$(
                    $field: _settings
                        .iter()
                        .find(|(name, _)| *name == stringify!($field))
                        .and_then(|(_, value)| $crate::stages::Setting::read(value))
                        .unwrap_or($default),
                )*}
            }
        }
    };
}
pub(crate) use parameters;

/// Declares an enum that a parameter picks from by a word.
macro_rules! choice {
    (pub enum $name:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum $name {
            $($variant),+
        }

        impl $crate::stages::Setting for $name {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$($word),+]);

            fn read(value: &$crate::Value) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|variant| variant.value() == *value)
            }

            fn value(self) -> $crate::Value {
                $crate::Value::Word(match self { $(Self::$variant => $word),+ }.into())
            }
        }
    };
}
pub(crate) use choice;
