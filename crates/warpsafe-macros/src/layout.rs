//! Reads `#[repr]` and `#[layout]`, and describes a struct to the checks in `warpsafe-device`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Result};

/// The word `hint` in one of the type's `#[repr]` attributes.
pub fn repr(input: &DeriveInput, hint: &str) -> Option<Ident> {
    let reprs = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    reprs.filter_map(|repr| repr.meta.require_list().ok()).flat_map(|list| list.tokens.clone()).find_map(
        |token| match token {
            TokenTree::Ident(word) if word == hint => Some(word),
            _ => None,
        },
    )
}

/// Each `key = value` in `#[layout]`.
pub fn declared(attributes: &[Attribute], keys: &[&str]) -> Result<Vec<(Ident, Expr)>> {
    let mut pairs = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("layout")) {
        attribute.parse_nested_meta(|meta| {
            let key = meta.path.get_ident().filter(|&key| keys.iter().any(|known| key == known));
            let key = key.ok_or_else(|| meta.error(format!("expected `{}`", keys.join("` or `"))))?;
            pairs.push((key.clone(), meta.value()?.parse()?));
            Ok(())
        })?;
    }
    Ok(pairs)
}

/// The fields of a struct whose layout is fixed. `purpose` completes "only ... can".
pub fn fixed_fields<'a>(input: &'a DeriveInput, purpose: &str) -> Result<&'a Fields> {
    let refuse = |only: &str| Err(Error::new_spanned(&input.ident, format!("only {only} can {purpose}")));
    match &input.data {
        Data::Struct(_) if !input.generics.params.is_empty() => refuse("a struct that is not generic"),
        Data::Struct(data) if repr(input, "C").or(repr(input, "transparent")).is_some() => Ok(&data.fields),
        Data::Struct(_) => refuse("a `#[repr(C)]` struct, whose fields Rust does not reorder,"),
        _ => refuse("a struct"),
    }
}

/// An expression of type `layout::Struct`.
pub fn describe(name: &Ident, fields: &Fields) -> TokenStream {
    let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
        let ty = &field.ty;
        quote!(::warpsafe::__private::Field {
            name: ::core::stringify!(#member),
            offset: ::core::mem::offset_of!(#name, #member),
            size: ::core::mem::size_of::<#ty>(),
            align: ::core::mem::align_of::<#ty>(),
        })
    });
    quote!(::warpsafe::__private::Struct {
        name: ::core::stringify!(#name),
        size: ::core::mem::size_of::<#name>(),
        align: ::core::mem::align_of::<#name>(),
        fields: &[#(#fields),*],
    })
}

/// A compile error at `span`, if the constant expression `fault` gives a message.
pub fn refuse_if(span: Span, fault: TokenStream) -> TokenStream {
    quote_spanned! {span=>
        const _: () = if let ::core::option::Option::Some(message) = #fault {
            ::core::panic!("{}", message.as_str())
        };
    }
}
