//! Random control flow around random collectives.

use crate::expression::{Type, WORD};
use crate::{Variable, Writer};
use warpsafe_abi::Level::{self, Block, Grid, Thread, Warp};

/// Where a statement goes.
#[derive(Clone, Copy)]
struct Place {
    /// The widest team that gets here together.
    control: Level,
    /// The widest team that must leave the innermost loop together.
    in_loop: Option<Level>,
    depth: u8,
}

impl Writer {
    pub(crate) fn body(&mut self) -> String {
        let start = "let (warp, (_, mut out)) = (block.warp(), out.mine());\n\
            let mut a = block.shared::<[u32; THREADS]>(|i| input[i]);\n\
            let mut b = block.shared::<[u32; THREADS]>(|i| seed ^ i as u32);\n";
        let statements = self.scope(Place { control: Grid, in_loop: None, depth: 3 }, 7);
        let end = "let (a, b) = block.sync((&a, &b));\n*out = mix(*out, (a[63 - block.thread()] ^ b[block.thread() ^ 33]).into());\n";
        format!("{start}{statements}{end}")
    }

    /// Each variable goes into the output as its scope ends.
    fn scope(&mut self, place: Place, most: usize) -> String {
        let outer = self.variables.len();
        let text: String =
            (0..self.random.usize(most / 2..=most)).map(|_| self.statement(place) + "\n").collect();
        self.variables
            .drain(outer..)
            .fold(text, |text, v| format!("{text}*out = mix(*out, {});\n", v.ty.digest(&v.name)))
    }

    fn declare(&mut self, ty: Type, level: Level, value: &str) -> String {
        let name = self.name();
        self.variables.push(Variable { name: name.clone(), ty, level, is_mutable: true });
        format!("let mut {name} = {value};")
    }

    fn statement(&mut self, place: Place) -> String {
        loop {
            let statement = match self.random.u8(..16) {
                0..3 => Some(self.declaration(place)),
                3..5 => self.assignment(place),
                5..9 if place.depth > 0 => Some(self.branch_or_loop(place)),
                9 => self.exit(place),
                10..14 if self.permits(Block, place.control) => Some(self.block_collective(place)),
                14.. if self.permits(Warp, place.control) => Some(self.warp_collective(place)),
                _ => None,
            };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    fn declaration(&mut self, place: Place) -> String {
        if self.random.u8(..12) == 0 {
            let value = format!("paths({} % 6)", self.value(WORD, Thread));
            return self.declare(WORD, Thread, &value);
        }
        let (ty, level) = (self.any_type(), self.level_from(place.control));
        let value = self.value(ty, level);
        self.declare(ty, level, &value)
    }

    fn assignment(&mut self, place: Place) -> Option<String> {
        let index = self.random.choice(0..self.variables.len())?;
        let Variable { ty, level, is_mutable, .. } = self.variables[index];
        let value = (is_mutable && self.permits(level, place.control)).then(|| self.value(ty, level))?;
        Some(format!("{} = {value};", self.variables[index].name))
    }

    fn exit(&mut self, place: Place) -> Option<String> {
        let (word, team) = match place.in_loop {
            Some(team) => (self.pick(&["break", "continue"]), team),
            None => ("return", Block),
        };
        let condition = self.permits(team, place.control).then(|| self.value(Type::Bool, team))?;
        Some(format!("if {condition} {{ {word}; }}"))
    }

    fn branch_or_loop(&mut self, place: Place) -> String {
        let control = self.level_from(place.control);
        let inner = Place { control, depth: place.depth - 1, ..place };
        let body = Place { in_loop: Some(control), ..inner };
        let (word, counter) = (self.value(WORD, control), self.name());
        let loop_around = |this: &mut Self, head: String| {
            this.variables.push(Variable {
                name: counter.clone(),
                ty: WORD,
                level: control,
                is_mutable: false,
            });
            let text = format!("{head}\n{}}}", this.scope(body, 3));
            this.variables.pop();
            text
        };
        match self.random.u8(..7) {
            0 => format!("if {} {{\n{}}}", self.value(Type::Bool, control), self.scope(inner, 3)),
            1 => format!(
                "if {word} % 2 == 0 {{\n{}}} else {{\n{}}}",
                self.scope(inner, 3),
                self.scope(inner, 2)
            ),
            2 => format!(
                "match {word} % 4 {{\n0 => {{\n{}}}\n1 | 2 => {{\n{}}}\n_ => {{}}\n}}",
                self.scope(inner, 2),
                self.scope(inner, 2)
            ),
            3 => format!(
                "if let Some(_) = {} {{\n{}}}",
                self.value(Type::Maybe, control),
                self.scope(inner, 3)
            ),
            4 => loop_around(self, format!("for {counter} in 0..{word} % 4 {{")),
            5 => loop_around(
                self,
                format!("for {counter} in [{word}, 1, 2].into_iter().filter(|n| n % 3 != 0) {{"),
            ),
            _ => loop_around(
                self,
                format!("let mut {counter} = {word} % 8;\nwhile {counter} > 0 {{ {counter} /= 2;"),
            ),
        }
    }

    fn block_collective(&mut self, place: Place) -> String {
        let ((one, other), mine) = (self.pick(&[("a", "b"), ("b", "a")]), self.value(WORD, Thread));
        let level = self.level_from(place.control.max(Block));
        let index = format!("{} as usize % THREADS", self.value(WORD, level));
        match self.random.u8(..8) {
            0 | 1 => self.declare(WORD, level, &format!("block.sync(&{one})[{index}]")),
            2 => format!("block.sync(&mut {one}).fill(|_| {mine});"),
            3 => format!(
                "{{ let (from, to) = block.sync((&{one}, &mut {other})); to.fill(|i| from[(i * 7 + 40) % THREADS] ^ {mine}); }}"
            ),
            4 => "swap(&mut a, &mut b);".into(),
            5 => format!("block.sync(&mut {one}).atomic()[{index}].add({mine});"),
            6 => format!(
                "block.sync(&mut {one}).chunk(Thread, 1 + {} as usize % 3).1.fill(|_| {mine});",
                self.value(WORD, Block)
            ),
            _ => {
                let ty = self.any_type();
                let (element, len) = (self.value(ty, Thread), self.pick(&[64, 64, 100, 1500]));
                let value = format!(
                    "{{ let fresh = block.shared::<[_; {len}]>(|_| {element}); block.sync(&fresh)[{index}] }}"
                );
                self.declare(ty, level, &value)
            }
        }
    }

    fn warp_collective(&mut self, place: Place) -> String {
        let (ty, level) = (self.any_type(), self.level_from(place.control.max(Warp)));
        let (mine, lane) = (self.value(ty, Thread), format!("{} as usize % 32", self.value(WORD, level)));
        match self.random.u8(..4) {
            0 => self.declare(ty, level, &format!("warp.shuffle({mine}, {lane})")),
            1 => {
                let way = self.pick(&["up", "down", "xor"]);
                self.declare(ty, Thread, &format!("warp.shuffle_{way}({mine}, {lane})"))
            }
            2 => {
                let vote = self.value(Type::Bool, Thread);
                self.declare(WORD, level, &format!("warp.ballot({vote})"))
            }
            _ => self.declare(
                ty,
                level,
                &format!("{{ let own = warp.shared::<[_; 32]>(|_| {mine}); warp.sync(&own)[{lane}] }}"),
            ),
        }
    }
}
