//! Times warpsafe beside its peers, in one run. It needs `nvcc` on the path.

mod algo;
mod builds;
mod chart;
mod checker;
mod host;
mod peer;
mod table;
mod timing;
mod twins;

use clap::{Arg, ArgAction, ArgMatches, Command};
use std::io;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    if let Ok(side) = std::env::var(checker::SIDE) {
        return checker::multiply(&side).expect("the product is right");
    }
    let suite = Arg::new("suite")
        .value_parser(["twins", "algo", "algo-untuned", "tensor", "host", "checker", "builds", "chart"])
        .default_value("twins");
    let options = Command::new("warpsafe-bench")
        .about("Times warpsafe beside its peers. It needs nvcc on the path, and a GPU for all but `builds`.")
        .arg(suite.help("The suite to run. `chart` turns a suite's --tsv, on standard input, into an SVG"))
        .arg(Arg::new("only").long("only").value_name("TEXT").help("Run only the cases whose name has TEXT"))
        .arg(
            Arg::new("no-torch")
                .long("no-torch")
                .action(ArgAction::SetTrue)
                .help("Leave out all that needs Python"),
        )
        .arg(
            Arg::new("peers")
                .long("peers")
                .value_name("DIRECTORY")
                .default_value("target/peers")
                .help("Where CUB and cuBLAS are kept once they are compiled"),
        )
        .arg(Arg::new("tsv").long("tsv").action(ArgAction::SetTrue).help("Print tab-separated values"))
        .get_matches();
    if let Err(error) = run(&options) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn run(options: &ArgMatches) -> Result<()> {
    let text = |name| options.get_one::<String>(name).map_or("", String::as_str);
    let rows = match text("suite") {
        "chart" => return chart::draw(&io::read_to_string(io::stdin())?).map(|svg| print!("{svg}")),
        "builds" => builds::run()?,
        "checker" => checker::run()?,
        "host" => host::run(!options.get_flag("no-torch"))?,
        suite @ ("algo" | "algo-untuned" | "tensor") => {
            algo::run(suite, text("only"), text("peers").as_ref(), !options.get_flag("no-torch"))?
        }
        _ => twins::run(text("only"))?,
    };
    (if options.get_flag("tsv") { table::print_tsv } else { table::print })(&rows);
    Ok(())
}
