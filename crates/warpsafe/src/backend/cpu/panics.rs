//! Learns where a kernel panicked, which only a panic hook is told.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, Location};
use std::sync::Once;
use warpsafe_device::executor;

/// A place in the source, or nothing.
#[derive(Default)]
pub struct Source {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl From<&Location<'_>> for Source {
    fn from(location: &Location) -> Self {
        Self { file: location.file().into(), line: location.line(), column: location.column() }
    }
}

thread_local! {
    static LAST: Cell<Source> = Cell::default();
}

/// Panics outside kernels go on to the hook that was there. So do all that cannot be caught.
pub fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match executor::is_running() {
            true if cfg!(panic = "unwind") => {
                LAST.set(panic.location().map(Source::from).unwrap_or_default())
            }
            _ => previous(panic),
        }));
    });
}

/// The message and the place of the panic that this thread has just caught.
pub fn describe(payload: &(dyn Any + Send)) -> (String, Source) {
    let message =
        payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    (message.unwrap_or("panicked").into(), LAST.take())
}
