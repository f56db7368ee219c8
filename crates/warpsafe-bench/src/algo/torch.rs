//! PyTorch, in a process of its own that times one operation for each line it is sent.

use crate::Result;
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

pub struct Torch(RefCell<(ChildStdin, BufReader<ChildStdout>)>);

impl Torch {
    pub fn start() -> Result<Self> {
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("peers.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let child = python.spawn().map_err(|error| format!("cannot run python3: {error}"))?;
        let (to, from) = child.stdin.zip(child.stdout).ok_or("python3 has no pipes")?;
        Ok(Self((to, BufReader::new(from)).into()))
    }

    /// The microseconds of the eager form, and of the compiled one if there is one.
    pub fn time(&self, request: &str) -> Result<Vec<(&'static str, f64)>> {
        let ((to, from), mut answer) = (&mut *self.0.borrow_mut(), String::new());
        if writeln!(to, "{request}").is_err() || from.read_line(&mut answer)? == 0 {
            return Err("PyTorch stopped. `--no-torch` runs without it".into());
        }
        let times = answer.split_whitespace().map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(["PyTorch", "torch.compile"].into_iter().zip(times).collect())
    }
}
