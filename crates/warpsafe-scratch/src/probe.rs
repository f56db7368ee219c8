// The start of a scratch project's source. It shows, with no GPU, which PTX a program holds.

/// Defines a kernel whose PTX holds this number, which is under 1000.
#[allow(unused_macros)]
macro_rules! marked {
    ($name:ident, $mark:expr) => {
        #[warpsafe::kernel]
        pub fn $name(_: warpsafe::Block<32>, out: warpsafe::Output<[u32]>) {
            out.fill(|_| 777_000 + $mark);
        }
    };
}

/// Prints the number in a kernel's PTX, or why there is no PTX.
#[allow(unused_macros)]
macro_rules! show {
    ($kernel:expr) => {
        match warpsafe::compiled($kernel) {
            Ok(compiled) => {
                let mut words = compiled.ptx.split(|c: char| !c.is_ascii_digit());
                let word = words.find(|word| word.len() == 6 && word.starts_with("777"));
                println!("mark: {}", word.map_or("none", |word| word[3..].trim_start_matches('0')));
            }
            Err(error) => println!("mark: {error}"),
        }
    };
}
