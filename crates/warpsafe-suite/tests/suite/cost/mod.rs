//! Safety costs no barrier and no shared memory, and saving them costs no safety.

mod barriers;
mod gallery;
mod launch;
mod loads;
mod loops;
mod memory;
mod registers;
