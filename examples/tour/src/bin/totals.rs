//! Sums some squares, and then keeps a running total of them.

use warpsafe::Device;
use warpsafe_algo::{Algorithms, mapped};

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let algo = Algorithms::new(&device);
    let (input, mut totals) = (device.upload(&Vec::from_iter(0..100))?, device.zeros(100)?);
    let square = |x: i32| x * x;
    let sum = algo.sum(mapped(&input, square))?.get()?;
    algo.inclusive_scan(mapped(&input, square), 0, |a, b| a + b, &mut totals)?;
    println!("{sum} {:?}", &device.download(&totals)?[..4]);
    Ok(())
}
