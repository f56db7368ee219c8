//! `#[derive(DeviceCopy)]`.

use crate::errors::Errors;
use crate::layout;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Expr, Field, Result, parse_quote};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    if let Some(packed) = layout::repr(input, "packed") {
        let message = "a packed type cannot be `DeviceCopy`: a GPU faults on a misaligned access. \
            Remove `packed`; to save space, order the fields from the most aligned to the least";
        errors.add(packed, message);
    }
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "a type that borrows cannot be `DeviceCopy`: a pointer means nothing outside the \
            thread that holds it. Store an index, and pass buffers as separate parameters";
        errors.add(lifetime, message);
        return errors.into_token_stream();
    }
    let (fields, variants): (Vec<&Field>, Vec<String>) = match &input.data {
        Data::Struct(data) => (data.fields.iter().collect(), Vec::new()),
        Data::Enum(data) => (
            data.variants.iter().flat_map(|variant| &variant.fields).collect(),
            data.variants.iter().map(|variant| variant.ident.to_string()).collect(),
        ),
        Data::Union(data) => (data.fields.named.iter().collect(), Vec::new()),
    };
    let declared = errors.keep(declared_layout(input, &fields));

    let mut generics = input.generics.clone();
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(parse_quote!(::warpsafe::DeviceCopy)));
    let (name, (generics, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let names = fields.iter().filter_map(|field| field.ident.as_ref().map(Ident::to_string));
    let definition = names.chain(variants).collect::<Vec<_>>().join(" ");
    // Naming each field's hash also proves that the field is `DeviceCopy`.
    let parts = fields
        .iter()
        .map(|Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as ::warpsafe::DeviceCopy>::FINGERPRINT));
    let in_c = in_c(input);
    let records = crate::records::of_this_crate();
    quote! {
        #errors
        #records
        #declared
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #generics ::warpsafe::DeviceCopy for #name #arguments #bounds {
            const FINGERPRINT: u64 = ::warpsafe::__private::fingerprint::<Self>(#definition, &[#(#parts),*]);
            const LAYOUT_IN_C: ::warpsafe::__private::Type = #in_c;
        }
    }
}

/// An expression of type `export::Type`.
fn in_c(input: &DeriveInput) -> TokenStream {
    let kind = match &input.data {
        Data::Struct(data) => {
            let members = data.fields.iter().zip(data.fields.members()).map(|(Field { ty, .. }, member)| {
                let ty = quote_spanned!(ty.span()=> <#ty as ::warpsafe::DeviceCopy>::LAYOUT_IN_C);
                quote!((::core::stringify!(#member), ::core::mem::offset_of!(Self, #member), #ty))
            });
            quote!(Struct(&[#(#members),*]))
        }
        _ => quote!(Opaque),
    };
    let (name, arguments) = (input.ident.to_string(), input.generics.type_params().map(|it| &it.ident));
    quote!(::warpsafe::__private::Type::of::<Self>(
        #name,
        &[#(<#arguments as ::warpsafe::DeviceCopy>::LAYOUT_IN_C),*],
        ::warpsafe::__private::Kind::#kind,
    ))
}

/// One constant for each declared number, so that each error points at its own.
fn declared_layout(input: &DeriveInput, fields: &[&Field]) -> Result<TokenStream> {
    let mut declared: Vec<(Option<usize>, (Ident, Expr))> = Vec::new();
    declared.extend(layout::declared(&input.attrs, &["size", "align"])?.into_iter().map(|pair| (None, pair)));
    for (index, field) in fields.iter().enumerate() {
        declared
            .extend(layout::declared(&field.attrs, &["offset"])?.into_iter().map(|pair| (Some(index), pair)));
    }
    if declared.is_empty() {
        return Ok(TokenStream::new());
    }
    let actual = layout::describe(&input.ident, layout::fixed_fields(input, "declare a layout")?);
    let checks = declared.iter().map(|(index, (key, value))| {
        let (expect, index) = (format_ident!("wrong_{key}", span = value.span()), index.iter());
        layout::refuse_if(value.span(), quote!(__LAYOUT.#expect(#(#index,)* #value)))
    });
    Ok(quote!(const _: () = { const __LAYOUT: ::warpsafe::__private::Struct = #actual; #(#checks)* };))
}
