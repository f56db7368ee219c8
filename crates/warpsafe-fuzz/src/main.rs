//! Prints a program of random kernels that keep the rules, to build here and run on a GPU elsewhere:
//! `warpsafe-fuzz 0 500 > src/main.rs`.

use warpsafe_fuzz::{Discipline, kernels, program};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seeds = std::env::args().skip(1).map(|seed| seed.parse()).collect::<Result<Vec<u64>, _>>()?;
    let [first, end] = seeds[..] else {
        return Err("expected the first seed and the one after the last".into());
    };
    print!("{}", program(&kernels(first..end, Discipline::Strict)));
    Ok(())
}
