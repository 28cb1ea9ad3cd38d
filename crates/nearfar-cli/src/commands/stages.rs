use clap::Args;
use nearfar::{Declaration, Parameter, Value};
use serde_json::json;

use crate::Result;
use crate::console::Console;
use crate::table::Table;

/// List the stages that a recipe can use, or explain one
#[derive(Args)]
#[command(after_help = "Example:\n  nearfar stages\n  nearfar stages lmmde")]
pub(crate) struct Stages {
    /// The stage to explain
    name: Option<String>,

    /// Print the whole reference as Markdown
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

const WIDTH: usize = 100;

impl Stages {
    pub fn run(&self, console: &Console) -> Result<()> {
        let chosen = match &self.name {
            Some(name) => std::slice::from_ref(nearfar::stage(name)?),
            None => nearfar::stages(),
        };
        console.answer(&json!({ "stages": chosen }), || match chosen {
            [stage] => explain(stage),
            all if self.markdown => reference(all),
            all => list(all),
        })
    }
}

fn list(stages: &[Declaration]) -> String {
    let mut table = Table::new(["stage", "labels", "what it does"], 3);
    for stage in stages {
        table.push([stage.name, if stage.supervised { "needed" } else { "" }, &stage.help[0]]);
    }
    table.wrapped(WIDTH)
        + "\n\nChain stages with +, as in 'pca(energy=0.98)+lsda+lmnn'. `nearfar stages NAME` explains one."
}

fn signature(stage: &Declaration) -> String {
    let inner = stage.inner.iter().map(|name| name.to_uppercase());
    let parts: Vec<String> =
        inner.chain(stage.parameters.iter().map(|p| format!("{}={}", p.name, p.default))).collect();
    if parts.is_empty() {
        stage.name.into()
    } else {
        format!("{}({})", stage.name, parts.join(","))
    }
}

fn parameters(stage: &Declaration) -> Option<Table> {
    let mut table = Table::new(["parameter", "default", "takes", "tune tries", "meaning"], 5);
    for parameter @ Parameter { name, default, help, search, .. } in &stage.parameters {
        let search = search.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        table.push([name, &*default.to_string(), &parameter.domain(), &search, help]);
    }
    (!stage.parameters.is_empty()).then(|| table.without_empty_columns())
}

fn explain(stage: &Declaration) -> String {
    let mut help = Table::new([""], 1);
    stage.help.iter().for_each(|paragraph| help.push([paragraph]));
    let parameters = parameters(stage).map_or(String::new(), |table| table.wrapped(WIDTH));
    format!("{}\n\n{}\n\n{parameters}", signature(stage), help.wrapped(WIDTH))
}

fn reference(stages: &[Declaration]) -> String {
    let section = |stage: &Declaration| {
        let parameters =
            parameters(stage).map_or(String::new(), |table| format!("\n{}", table.markdown()));
        format!("\n## {}\n\n{}\n{parameters}", stage.name, stage.help.join("\n\n"))
    };
    let heading =
        "# Stages\n\n`nearfar stages --markdown` writes this page from the stages' declarations.\n";
    heading.to_owned() + &stages.iter().map(section).collect::<String>()
}
