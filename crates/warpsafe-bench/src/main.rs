//! Times warpsafe beside its peers, in one run. It needs a GPU, and `nvcc` on the path.

mod host;
mod peer;
mod table;
mod timing;
mod twins;

use clap::{Arg, ArgAction, Command};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    let options = Command::new("warpsafe-bench")
        .about("Times warpsafe beside its peers. It needs a GPU, and nvcc on the path.")
        .arg(
            Arg::new("suite").value_parser(["twins", "host"]).default_value("twins").help("The suite to run"),
        )
        .arg(Arg::new("only").long("only").value_name("TEXT").help("Run only the twins whose name has TEXT"))
        .arg(Arg::new("tsv").long("tsv").action(ArgAction::SetTrue).help("Print tab-separated values"))
        .get_matches();
    let only = options.get_one::<String>("only").map_or("", String::as_str);
    let is_host = options.get_one::<String>("suite").is_some_and(|suite| suite == "host");
    match if is_host { host::run() } else { twins::run(only) } {
        Ok(rows) if options.get_flag("tsv") => table::print_tsv(&rows),
        Ok(rows) => table::print(&rows),
        Err(error) => {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }
}
