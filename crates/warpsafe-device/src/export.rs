//! Describes an exported kernel's parameters at compile time, in the words that `warpsafe_abi::export` defines.

use crate::kernel::{Kernel, Signature};
use crate::layout::Message;

/// A type, as far as C needs to know it.
pub struct Type {
    name: &'static str,
    /// Those of a generic type. They become part of its name.
    arguments: &'static [Type],
    size: usize,
    align: usize,
    kind: Kind,
}

pub enum Kind {
    Number,
    Array(usize),
    /// To the one argument, and whether that is written.
    Pointer(bool),
    Struct(&'static [Member]),
    /// Dynamic shared memory for the one argument.
    Room(&'static [Member]),
    Opaque,
}

/// A name, an offset and a type.
pub type Member = (&'static str, usize, Type);

impl Type {
    pub const fn of<T>(name: &'static str, arguments: &'static [Type], kind: Kind) -> Self {
        Self { name, arguments, size: size_of::<T>(), align: align_of::<T>(), kind }
    }
}

/// The first `N` bytes of a description, and its whole length.
pub struct Description<const N: usize> {
    pub bytes: [u8; N],
    pub len: usize,
    pub refusal: Option<Message>,
}

impl<const N: usize> Description<N> {
    /// `names` are those of the parameters after the block.
    pub const fn of<K: Kernel<P>, P: Signature>(_: &K, names: &[&str]) -> Self {
        let mut this = Self { bytes: [0; N], len: 0, refusal: None };
        this.number(P::BLOCK_THREADS).word("struct").word("params");
        this.number(size_of::<P::Raw>()).number(align_of::<P::Raw>()).number(names.len());
        let mut i = 0;
        while i < names.len() {
            this.word(names[i]).number(P::PARAMETERS[i].0).whole(&P::PARAMETERS[i].1, names[i]);
            i += 1;
        }
        this
    }

    const fn whole(&mut self, ty: &Type, parameter: &str) -> &mut Self {
        match ty.kind {
            _ if ty.size == 0 => self.word("nothing"),
            Kind::Number => self.word("number").word(ty.name).number(ty.size).number(ty.align),
            Kind::Array(len) => self.word("array").number(len).whole(&ty.arguments[0], parameter),
            Kind::Pointer(is_mut) => {
                self.word("pointer").number(is_mut as usize).whole(&ty.arguments[0], parameter)
            }
            Kind::Room(members) => {
                self.word("room").number(ty.arguments[0].size).number(ty.arguments[0].align);
                self.structure(ty, members, parameter)
            }
            Kind::Struct(members) => self.structure(ty, members, parameter),
            Kind::Opaque => {
                let message = Message::EMPTY
                    .text("`")
                    .text(parameter)
                    .text("` cannot be exported: C has no type like `");
                self.refusal =
                    Some(message.text(ty.name).text("`. Use numbers, arrays, vectors, tuples and structs"));
                self
            }
        }
    }

    const fn structure(&mut self, ty: &Type, members: &[Member], parameter: &str) -> &mut Self {
        self.word("struct").name(ty).text(" ").number(ty.size).number(ty.align).number(members.len());
        let mut i = 0;
        while i < members.len() {
            self.word(members[i].0).number(members[i].1).whole(&members[i].2, parameter);
            i += 1;
        }
        self
    }

    const fn name(&mut self, ty: &Type) -> &mut Self {
        self.text(ty.name);
        if let Kind::Array(len) = ty.kind {
            self.digits(len);
        }
        let mut i = 0;
        while i < ty.arguments.len() {
            self.text("_").name(&ty.arguments[i]);
            i += 1;
        }
        self
    }

    const fn word(&mut self, word: &str) -> &mut Self {
        self.text(word).text(" ")
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        self.digits(number).text(" ")
    }

    const fn digits(&mut self, number: usize) -> &mut Self {
        self.text(Message::EMPTY.number(number).as_str())
    }

    const fn text(&mut self, text: &str) -> &mut Self {
        if N > 0 {
            self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        }
        self.len += text.len();
        self
    }
}

/// What `#[kernel(export)]` calls.
#[inline]
#[allow(unused_variables, reason = "only the device build uses them")]
pub fn export<K>(_: &K, description: &'static [u8]) {
    #[cfg(warpsafe_gpu)]
    warpsafe_abi::marker::export(core::any::type_name::<K>().as_ptr(), description.as_ptr());
}
