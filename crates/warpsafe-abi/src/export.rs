//! What an exported kernel tells the build, and the names that C and PTX get.
//!
//! A description is words, each followed by a space: the threads in a block, then a [`Type`] for all the parameters.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::str::SplitWhitespace;

/// A type. Its words are the variant's name in lower case, then its fields in order. A list starts with its length.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Type<'a> {
    /// It takes no bytes.
    Nothing,
    Number {
        name: &'a str,
        size: u64,
        align: u64,
    },
    Array {
        len: u64,
        element: Box<Self>,
    },
    Pointer {
        is_mut: bool,
        target: Box<Self>,
    },
    /// Dynamic shared memory, for elements of this size and alignment.
    Room {
        size: u64,
        align: u64,
        place: Box<Self>,
    },
    /// Each member has a name and an offset. One that is named `-` is a struct whose members stand in its place.
    Struct {
        name: &'a str,
        size: u64,
        align: u64,
        members: Vec<(&'a str, u64, Self)>,
    },
}

/// The threads in a block, and the parameters.
pub fn parse(description: &str) -> Option<(u64, Type<'_>)> {
    let words = &mut description.split_whitespace();
    Some((number(words)?, read(words)?))
}

fn number(words: &mut SplitWhitespace) -> Option<u64> {
    words.next()?.parse().ok()
}

fn read<'a>(words: &mut SplitWhitespace<'a>) -> Option<Type<'a>> {
    Some(match words.next()? {
        "nothing" => Type::Nothing,
        "number" => Type::Number { name: words.next()?, size: number(words)?, align: number(words)? },
        "array" => Type::Array { len: number(words)?, element: read(words)?.into() },
        "pointer" => Type::Pointer { is_mut: number(words)? != 0, target: read(words)?.into() },
        "room" => Type::Room { size: number(words)?, align: number(words)?, place: read(words)?.into() },
        "struct" => {
            let (name, size, align, mut members) =
                (words.next()?, number(words)?, number(words)?, Vec::new());
            for _ in 0..number(words)? {
                match (words.next()?, number(words)?, read(words)?) {
                    (.., Type::Nothing) => {}
                    ("-", start, Type::Struct { members: inner, .. }) => {
                        members
                            .extend(inner.into_iter().map(|(name, offset, ty)| (name, start + offset, ty)));
                    }
                    member => members.push(member),
                }
            }
            members.sort_by_key(|&(_, offset, _)| offset);
            Type::Struct { name, size, align, members }
        }
        _ => return None,
    })
}

/// The name in PTX of the kernel at this path: that of its crate, and its own.
pub fn entry(path: &str) -> String {
    let mut parts = path.split("::").map(|part| part.trim_start_matches("r#"));
    identifier(&format!("{}_{}", parts.next().unwrap_or_default(), parts.last().unwrap_or_default()))
}

/// The keywords of C and C++, and the macros in lower case of compilers and the C library.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class \
    co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue \
    contract_assert decltype default delete do double dynamic_cast else enum errno explicit export extern false float \
    for friend goto i386 if imaginary inline int linux long math_errhandling mutable namespace new noexcept noreturn \
    not not_eq nullptr offsetof operator or or_eq private protected public register reinterpret_cast requires \
    restrict return short signed sizeof static static_assert static_cast stderr stdin stdout struct switch template \
    this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual \
    void volatile while xor xor_eq";

/// `name` as C, C++ and PTX accept it. `é` becomes `u00e9`, and `int` becomes `int_`.
pub fn identifier(name: &str) -> String {
    let letter = |c: char| match c {
        '-' | '_' => "_".into(),
        _ if c.is_ascii_alphanumeric() => c.into(),
        _ => format!("u{:04x}", c as u32),
    };
    let name = String::from_iter(name.trim_start_matches("r#").chars().map::<String, _>(letter));
    // Macros are in capitals, the library's types end in `_t`, and compilers own `__x` and `_X`.
    let is_taken = RESERVED.split_whitespace().any(|word| word == name)
        || name.ends_with("_t")
        || !name.contains(|c: char| c.is_ascii_lowercase());
    match name.as_bytes() {
        [b'0'..=b'9', ..] => format!("_{name}"),
        [b'_', b'_' | b'A'..=b'Z', ..] => format!("x{name}"),
        _ if is_taken => name + "_",
        _ => name,
    }
}
