//! What each line's memory accesses would cost a GPU.

mod page;
mod request;

pub(crate) use request::Request;

use std::fmt::{self, Display};

/// From [`Device::take_profile`](crate::Device::take_profile). It prints as a table.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    lines: Vec<Line>,
}

/// The accesses of one kind that one kernel makes on one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Line {
    pub kernel: &'static str,
    pub file: &'static str,
    pub line: u32,
    /// Otherwise the memory is global.
    pub is_shared: bool,
    pub operation: Operation,
    pub cost: Cost,
}

/// What an access does. An atomic's `get` and `set` are a load and a store, and the rest are updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Operation {
    Load,
    Store,
    Update,
}

/// Sums over the requests of a [`Line`]. A request is one access by one warp.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cost {
    /// How many there were.
    pub requests: u64,
    /// In shared memory: the extra passes that they took, because lanes used different words of one bank.
    pub bank_conflicts: u64,
    /// In global memory: the pieces of 32 bytes that they touched.
    pub sectors: u64,
    /// The fewest sectors that could have held the same bytes.
    pub least_sectors: u64,
    /// The request with the most conflicts, and their number.
    worst: Option<Box<(u64, Request)>>,
}

impl Cost {
    pub(crate) fn count(&mut self, request: Request, is_shared: bool) {
        self.requests += u64::from(request.lanes.iter().any(Option::is_some));
        if is_shared {
            let conflicts = request.conflicts();
            self.bank_conflicts += conflicts;
            self.consider(conflicts, &request);
        } else {
            let (sectors, least) = request.sectors();
            (self.sectors, self.least_sectors) = (self.sectors + sectors, self.least_sectors + least);
        }
    }

    /// Ties go to the lowest addresses, so that the choice does not depend on the schedule.
    fn consider(&mut self, conflicts: u64, request: &Request) {
        if conflicts > 0 && self.worst.as_ref().is_none_or(|old| (conflicts, &old.1) > (old.0, request)) {
            self.worst = Some(Box::new((conflicts, *request)));
        }
    }

    fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.bank_conflicts += other.bank_conflicts;
        self.sectors += other.sectors;
        self.least_sectors += other.least_sectors;
        other.worst.into_iter().for_each(|worst| self.consider(worst.0, &worst.1));
    }
}

impl Line {
    /// How to pad the memory so that this line's worst request has fewer bank conflicts.
    pub fn advice(&self) -> Option<String> {
        let (_, worst) = self.cost.worst.as_deref()?;
        let request::Padding { elements, row, conflicts } = worst.padding()?;
        let result =
            if conflicts == 0 { "no conflicts".into() } else { format!("{conflicts} in the worst request") };
        Some(match worst.pitch {
            0 => format!("leave {elements} unused after every {row} elements, for {result}"),
            _ => format!("add {elements} to the tile's `PAD`, for {result}"),
        })
    }

    /// The place, the access, the requests, their cost each, and what to do.
    fn cells(&self) -> [String; 5] {
        let Cost { requests, bank_conflicts, sectors, least_sectors, .. } = self.cost;
        let each = |total: u64| total as f64 / requests as f64;
        let (space, cost) = match self.is_shared {
            true => ("shared", format!("{:.1} conflicts", each(bank_conflicts))),
            false => ("global", format!("{:.1} sectors, at least {:.1}", each(sectors), each(least_sectors))),
        };
        let access = format!("{space} {:?}", self.operation).to_lowercase();
        [
            format!("{}:{}", self.file, self.line),
            access,
            requests.to_string(),
            cost,
            self.advice().unwrap_or_default(),
        ]
    }
}

const HEADINGS: [&str; 5] = ["line", "access", "requests", "for each", "advice"];

impl Profile {
    /// In order of kernel, file and line.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// Those of all the lines. A test can assert that there are none.
    pub fn bank_conflicts(&self) -> u64 {
        self.lines.iter().map(|line| line.cost.bank_conflicts).sum()
    }

    /// Those of all the lines.
    pub fn sectors(&self) -> u64 {
        self.lines.iter().map(|line| line.cost.sectors).sum()
    }

    /// A page that needs no other file. It quotes each line whose source it finds, in or above the current directory,
    /// and draws its worst request.
    pub fn html(&self) -> String {
        page::of(self)
    }

    pub(crate) fn add(&mut self, lines: impl IntoIterator<Item = Line>) {
        let key = |line: &Line| (line.kernel, line.file, line.line, line.is_shared, line.operation);
        for line in lines {
            match self.lines.binary_search_by_key(&key(&line), key) {
                Ok(index) => self.lines[index].cost.add(line.cost),
                Err(index) => self.lines.insert(index, line),
            }
        }
    }

    fn kernels(&self) -> impl Iterator<Item = &[Line]> {
        self.lines.chunk_by(|a, b| a.kernel == b.kernel)
    }
}

impl Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for lines in self.kernels() {
            let rows =
                Vec::from_iter([HEADINGS.map(String::from)].into_iter().chain(lines.iter().map(Line::cells)));
            let [a, b, c, d] = [0, 1, 2, 3]
                .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
            writeln!(out, "{}", lines[0].kernel)?;
            for [place, access, requests, cost, advice] in rows {
                writeln!(
                    out,
                    "{}",
                    format!("  {place:a$}  {access:b$}  {requests:>c$}  {cost:d$}  {advice}").trim_end()
                )?;
            }
        }
        Ok(())
    }
}
