//! What the derives evaluate at compile time.

/// Folds `word` into `hash`, as FNV-1a does a byte.
pub const fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(23)
}

/// A hash of `T`'s layout, the text of its definition and the hashes of its parts.
pub const fn fingerprint<T>(definition: &str, parts: &[u64]) -> u64 {
    let mut hash = mix(mix(1, size_of::<T>() as u64), align_of::<T>() as u64);
    let mut i = 0;
    while i < definition.len() + parts.len() {
        let word = if i < parts.len() { parts[i] } else { definition.as_bytes()[i - parts.len()] as u64 };
        hash = mix(hash, word);
        i += 1;
    }
    hash
}

pub const fn expect_bits<T: crate::Bits>() {}

/// Where a field lies in its struct.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
    pub align: usize,
}

/// A struct, as Rust lays it out.
pub struct Struct {
    pub name: &'static str,
    pub size: usize,
    pub align: usize,
    pub fields: &'static [Field],
}

/// Joins text and numbers, which `panic!` cannot format in a constant.
macro_rules! message {
    ($start:expr; $($method:ident($part:expr))*) => {
        Some($start$(.$method($part))*)
    };
}

/// Each check returns what is wrong, if anything.
impl Struct {
    pub const fn wrong_size(&self, declared: usize) -> Option<Message> {
        if self.size == declared {
            return None;
        }
        message!(self.differs("size", self.size, declared);
            text(", and a size is always a multiple of the alignment. Make the other side match: align ")
            text("that field alike and let `sizeof` round up. Or change the fields here"))
    }

    pub const fn wrong_align(&self, declared: usize) -> Option<Message> {
        let start = self.differs("alignment", self.align, declared);
        match self.align {
            align if align < declared => message!(start;
                text(". Where the other side has a vector such as `float4`, use `Vec4`, not an array. ")
                text("If it aligns the struct as a whole, add `#[repr(C, align(") number(declared) text("))]`")),
            align if align > declared => message!(start;
                text(". Raise the alignment on the other side, or use a less aligned type, such as an array")),
            _ => None,
        }
    }

    pub const fn wrong_offset(&self, index: usize, declared: usize) -> Option<Message> {
        let field = self.fields[index];
        if field.offset == declared {
            return None;
        }
        message!(Message::EMPTY;
            text("field `") text(field.name) text("` of `") text(self.name) text("` is at offset ")
            number(field.offset) text(", but is declared to be at ") number(declared)
            text(". Its type has alignment ") number(field.align)
            text(". Align the field alike on the other side, or change its type or the fields before it"))
    }

    pub const fn padding(&self) -> Option<Message> {
        let (mut i, mut end) = (0, 0);
        while i < self.fields.len() && self.fields[i].offset == end {
            end += self.fields[i].size;
            i += 1;
        }
        let next = if i < self.fields.len() { self.fields[i].offset } else { self.size };
        if next == end {
            return None;
        }
        message!(Message::EMPTY;
            text("`") text(self.name) text("` has ") number(next - end) text(" bytes of padding at offset ")
            number(end) text(", so it cannot be `Bits`. Fill them with a field such as `_pad: [u8; ")
            number(next - end) text("]`, or reorder the fields"))
    }

    /// Names the field with the largest alignment, which is the usual cause.
    const fn differs(&self, what: &str, actual: usize, declared: usize) -> Message {
        let message = Message::EMPTY.text("`").text(self.name).text("` has ").text(what);
        let message = message.text(" ").number(actual).text(", but is declared to have ").number(declared);
        let Some(&(mut widest)) = self.fields.first() else { return message };
        let mut i = 0;
        while i < self.fields.len() {
            if self.fields[i].align > widest.align {
                widest = self.fields[i];
            }
            i += 1;
        }
        let message = message
            .text(". Its most aligned field, `")
            .text(widest.name)
            .text("`, is at offset ")
            .number(widest.offset);
        message.text(" and has alignment ").number(widest.align)
    }
}

pub struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    pub(crate) const EMPTY: Self = Self { bytes: [0; 1024], len: 0 };

    pub(crate) const fn text(mut self, text: &str) -> Self {
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    pub(crate) const fn number(self, number: usize) -> Self {
        let mut message = if number >= 10 { self.number(number / 10) } else { self };
        message.bytes[message.len] = b'0' + (number % 10) as u8;
        message.len += 1;
        message
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
