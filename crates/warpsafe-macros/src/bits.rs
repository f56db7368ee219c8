//! `#[derive(Bits)]`.

use crate::layout;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Field, Result};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (name, fields) = (&input.ident, layout::fixed_fields(input, "be `Bits`")?);
    let actual = layout::describe(name, fields);
    let field_checks = fields
        .iter()
        .map(|Field { ty, .. }| quote_spanned!(ty.span()=> ::warpsafe::__private::expect_bits::<#ty>();));
    let padding_check = layout::refuse_if(name.span(), quote!(__LAYOUT.padding()));
    Ok(quote! {
        const _: () = {
            const __LAYOUT: ::warpsafe::__private::Struct = #actual;
            #(#field_checks)*
            #padding_check
        };
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl ::warpsafe::Bits for #name {
            type Align = ::warpsafe::Align<{ ::core::mem::align_of::<#name>() }>;
        }
    })
}
