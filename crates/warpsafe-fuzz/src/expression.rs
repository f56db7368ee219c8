//! Random expressions that cannot panic, and that a given team agrees on.

use crate::Writer;
use warpsafe_abi::Level;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    Maybe,
    Choice,
    Record,
}

pub const WORD: Type = Type::Integer("u32");
const INTEGERS: [&str; 12] =
    ["u8", "i8", "u16", "i16", "u32", "u32", "i32", "u64", "i64", "usize", "u128", "i128"];
const FLOATS: [&str; 2] = ["f32", "f64"];

impl Type {
    /// A `u64` that depends on all of `value`.
    pub fn digest(self, value: &str) -> String {
        match self {
            Self::Integer(_) | Self::Bool => format!("mix({value} as u64, ({value} as u128 >> 64) as u64)"),
            Self::Float(_) => format!("bits({value} as f64)"),
            Self::Maybe => format!("{value}.map_or(7, u64::from)"),
            Self::Choice => format!(
                "match {value} {{ Choice::Nothing => 3, Choice::Word(word) => word.into(), \
                 Choice::Both {{ real, small }} => mix(bits(real.into()), small as u64) }}"
            ),
            Self::Record => format!(
                "{value}.words.iter().fold(bits({value}.real) ^ {value}.byte as u64, |h, &w| mix(h, w as u64))"
            ),
        }
    }
}

impl Writer {
    pub(crate) fn any_type(&mut self) -> Type {
        match self.random.u8(..12) {
            0..3 => WORD,
            3..6 => Type::Integer(self.pick(&INTEGERS)),
            6..8 => Type::Float(self.pick(&FLOATS)),
            _ => self.pick(&[Type::Bool, Type::Maybe, Type::Choice, Type::Record]),
        }
    }

    pub(crate) fn value(&mut self, ty: Type, level: Level) -> String {
        let level = if level < Level::Thread && self.slips() { self.level_from(level) } else { level };
        self.nested(ty, level, 2)
    }

    fn nested(&mut self, ty: Type, level: Level, depth: u8) -> String {
        let known: Vec<usize> = (0..self.variables.len())
            .filter(|&i| self.variables[i].ty == ty && self.variables[i].level <= level)
            .collect();
        if !known.is_empty() && self.random.u8(..=depth + 1) <= u8::from(depth == 0) {
            let index = self.pick(&known);
            return self.variables[index].name.clone();
        }
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, level) };
        let template = self.template(ty);
        self.fill(&template, level, depth)
    }

    /// Replaces each `«type»` with an expression.
    fn fill(&mut self, template: &str, level: Level, depth: u8) -> String {
        let mut parts = template.split(['«', '»']);
        let mut text = String::from(parts.next().unwrap_or_default());
        while let (Some(hole), Some(rest)) = (parts.next(), parts.next()) {
            text += &self.nested(type_named(hole), level, depth);
            text += rest;
        }
        format!("({text})")
    }

    fn leaf(&mut self, ty: Type, level: Level) -> String {
        let position =
            match self.pick(&[level, level, level.min(Level::Warp), level.min(Level::Block), Level::Grid]) {
                Level::Grid | Level::Cluster => "seed as usize % 199",
                Level::Block | Level::Group => "block.index()",
                Level::Warp => self.pick(&[
                    "warp.index()",
                    "block.grid().thread().0 / 32",
                    "usize::from(block.thread() < 32)",
                ]),
                Level::Thread => self.pick(&[
                    "block.grid().thread().0",
                    "block.thread()",
                    "(block.thread() + 16) / 32",
                    "usize::from(block.thread() <= 32)",
                ]),
            };
        let word = match self.random.u8(..5) {
            0 => format!("{}_u32", self.pick(&[0, 1, 2, 31, 255, 1 << 31, u32::MAX])),
            1 => format!("(({position}) as u32)"),
            _ => format!("input.get_or({position} + {}, seed)", self.random.u8(..32)),
        };
        match ty {
            Type::Integer(name) => {
                format!("(({word} as i32 as {name}).wrapping_mul({}))", self.pick(&[1, 1, 3, 127]))
            }
            Type::Float(name) if self.random.bool() => format!("(f32::from_bits({word}) as {name})"),
            Type::Float(name) => format!("({word} as i32 as {name} / 7.0)"),
            Type::Bool => format!("({word} % 3 == {})", self.random.u8(..3)),
            Type::Maybe => format!("{word}.checked_sub({})", self.pick(&[1, 1000])),
            Type::Choice => format!("Choice::Word({word})"),
            Type::Record => {
                format!("(Record {{ byte: {word} as u8, real: 0.5, words: [{word} as i32, 2, -3] }})")
            }
        }
    }

    /// In it, `T` is `ty`, `I` is some integer, `F` is some float and `N` is either.
    fn template(&mut self, ty: Type) -> String {
        let (name, templates): (&str, &[&str]) = match ty {
            Type::Integer(name) => (name, INTEGER),
            Type::Float(name) => (name, FLOAT),
            Type::Bool => ("bool", BOOL),
            Type::Maybe => ("Maybe", MAYBE),
            Type::Choice => ("Choice", CHOICE),
            Type::Record => ("Record", RECORD),
        };
        let choices = if self.random.u8(..6) == 0 { ANY } else { templates };
        let (template, integer, float) = (self.pick(choices), self.pick(&INTEGERS), self.pick(&FLOATS));
        let number = self.pick(&[integer, float]);
        let template = template.replace("«T»", &format!("«{name}»")).replace("as T", &format!("as {name}"));
        [("«I»", integer), ("«F»", float), ("«N»", number)]
            .iter()
            .fold(template, |template, (hole, name)| template.replace(hole, &format!("«{name}»")))
    }
}

fn type_named(name: &str) -> Type {
    let find = |names: &[&'static str]| names.iter().copied().find(|&known| known == name);
    match name {
        "bool" => Type::Bool,
        "Maybe" => Type::Maybe,
        "Choice" => Type::Choice,
        "Record" => Type::Record,
        _ => find(&FLOATS).map(Type::Float).or(find(&INTEGERS).map(Type::Integer)).expect("a type"),
    }
}

const ANY: &[&str] = &["if «bool» { «T» } else { «T» }", "apart(«T»)", "[«T», «T», «T»][«u32» as usize % 3]"];

const INTEGER: &[&str] = &[
    "«T».wrapping_add(«T»)",
    "«T».wrapping_sub(«T»)",
    "«T».wrapping_mul(«T»)",
    "«T».wrapping_neg()",
    "(«T» & 3).reverse_bits()",
    "«i16».wrapping_abs() as T",
    "«i32».wrapping_abs() as T",
    "«T».checked_div(«T»).unwrap_or(5)",
    "«T».checked_rem(«T»).unwrap_or(6)",
    "«T».saturating_add(«T»)",
    "«T».saturating_sub(«T»)",
    "«T».saturating_mul(«T»)",
    "«T».wrapping_shl(«u32»)",
    "«T».wrapping_shr(«u32»)",
    "«T».rotate_left(«u32»)",
    "«T» ^ «T»",
    "«T» & !«T»",
    "«T».min(«T»)",
    "«T».max(«T»)",
    "«T».abs_diff(«T») as T",
    "«T».count_ones() as T",
    "«T».leading_zeros() as T",
    "«T».trailing_zeros() as T",
    "«T».swap_bytes()",
    "«T».reverse_bits()",
    "«N» as T",
    "«N» as T",
    "«bool» as T",
    "(«u32» % 40..=«u32» % 64).fold(«T», |all, k| all.rotate_left(1) ^ input[k as usize] as T)",
    "(«u8» | 240..=«u8» | 192).fold(«T», |all, k| all.wrapping_mul(5) ^ k as T)",
    "(0..«u32» as usize % 30).fold(«T», |all, k| all.wrapping_mul(3) ^ (input[k] & input[2 * k + 1]) as T)",
    "(0..«u32» as usize % 9).filter_map(|k| (input[k] % 3 != 0).then(|| (input[k + 1] as f32).sqrt() as T)\
        .filter(|it| it % 2 == 0)).fold(«T», |most, it| most.max(it))",
    "«Maybe».unwrap_or(9) as T",
    "«Record».words[«u32» as usize % 3] as T",
    "match «Choice» { Choice::Nothing => «T», Choice::Word(w) => w as T, Choice::Both { small, .. } => small as T }",
];

const FLOAT: &[&str] = &[
    "«T» + «T»",
    "«T» - «T»",
    "«T» * «T»",
    "«T» * «T» + «T»",
    "«T» / «T»",
    "«T» % «T»",
    "«T».mul_add(«T», «T»)",
    "«T».sqrt()",
    "-«T».abs()",
    "«T».floor()",
    "«T».ceil()",
    "«T».trunc()",
    "«T».round()",
    "«T».round_ties_even()",
    "«N» as T",
    "«N» as T",
    "«Record».real as T",
];

const BOOL: &[&str] = &[
    "«N».lt(&«N»)",
    "«N».ge(&«N»)",
    "«N» == «N»",
    "«bool» && «bool»",
    "«bool» || !«bool»",
    "«I».checked_mul(«I»).is_some()",
    "«F».is_finite()",
    "«Maybe».is_some_and(|word| word % 2 == 0)",
    "matches!(«Choice», Choice::Word(_))",
];

const MAYBE: &[&str] =
    &["«u32».checked_add(«u32»)", "«bool».then_some(«u32»)", "«T».or(«T»)", "u32::try_from(«I»).ok()"];

const CHOICE: &[&str] =
    &["«Maybe».map_or(Choice::Nothing, Choice::Word)", "Choice::Both { real: «f32», small: «i16» }"];

const RECORD: &[&str] =
    &["Record { byte: «u8», real: «f64», words: [«i32», 1, «i32»] }", "Record { real: «f64», ..«T» }"];
