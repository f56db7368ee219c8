//! Runs one kernel that has a fault or a pattern of access, to try the checker and NVIDIA's tools on.
//!
//! `WARPSAFE_DEVICE=check cargo run --bin check -- NAME [PAGE.html]`

mod faults;
mod patterns;
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::{env, fs};
use warpsafe::{Device, Error};

type Case = (&'static str, fn(&Device) -> Result<(), Error>);

fn main() -> ExitCode {
    let cases = || faults::ALL.iter().chain(patterns::ALL);
    let Some((_, case)) = cases().find(|(name, _)| env::args_os().nth(1).is_some_and(|asked| asked == *name))
    else {
        eprintln!("name one of: {}", Vec::from_iter(cases().map(|(name, _)| *name)).join(" "));
        return ExitCode::from(2);
    };
    run(*case)
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(case: fn(&Device) -> Result<(), Error>) -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::best()?;
    case(&device).and(device.synchronize())?;
    match (device.take_profile(), env::args_os().nth(2)) {
        (profile, Some(page)) => {
            fs::write(&page, profile?.html()).map_err(|error| format!("{}: {error}", page.display()))?
        }
        (Ok(profile), None) => print!("{profile}"),
        (Err(_), None) => println!("it ran on {device}, unchecked"),
    }
    Ok(())
}
