//! `print!` and `eprint!`: `core` formats the text, and the driver's `printf` carries it to the host.

use core::fmt::{self, Arguments, Write};
use warpsafe_abi::{marker, symbol};

/// Longer text is printed in pieces, between which other threads may print.
const PIECE_BYTES: usize = 256;

struct Piece {
    bytes: [u8; PIECE_BYTES + 1],
    len: usize,
}

impl Piece {
    #[inline(never)]
    fn flush(&mut self) {
        self.bytes[core::mem::take(&mut self.len)] = 0;
        // SAFETY: it ends with a zero.
        unsafe { marker::print(self.bytes.as_ptr()) };
    }
}

impl Write for Piece {
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // C cannot print a zero byte.
        for &byte in text.as_bytes().iter().filter(|&&byte| byte != 0) {
            if self.len == PIECE_BYTES {
                self.flush();
            }
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        Ok(())
    }
}

#[inline(never)]
#[unsafe(export_name = symbol!(print))]
fn print(text: Arguments) {
    let mut piece = Piece { bytes: [0; PIECE_BYTES + 1], len: 0 };
    _ = piece.write_fmt(text);
    piece.flush();
}

#[unsafe(export_name = symbol!(replaces "std::io::stdio::_eprint"))]
fn print_error(text: Arguments) {
    print(text);
}
