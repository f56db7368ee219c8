//! `#[kernel(export)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote_spanned};
use syn::{FnArg, Pat, Signature, Stmt, parse_quote};

/// A statement for the kernel, and the function that it calls, where no parameter can hide the kernel's name.
pub fn expand(signature: &Signature) -> Result<(Stmt, TokenStream), &'static str> {
    if signature.generics.params.len() > signature.generics.lifetimes().count() {
        return Err(
            "a generic kernel cannot be exported: export a kernel that calls it with the types that you need",
        );
    }
    let (kernel, helper) = (&signature.ident, format_ident!("__export_{}", signature.ident));
    let names = signature.inputs.iter().enumerate().skip(1).map(|(position, input)| {
        let pattern = if let FnArg::Typed(typed) = input { Some(&*typed.pat) } else { None };
        if let Some(Pat::Ident(name)) = pattern {
            name.ident.to_string()
        } else {
            format!("parameter{position}")
        }
    });
    let item = quote_spanned! {kernel.span()=>
        #[inline]
        #[allow(non_snake_case)]
        fn #helper() {
            use ::warpsafe::__private::Description;
            const __NAMES: &[&str] = &[#(#names),*];
            const __LEN: usize = match Description::<0>::of(&#kernel, __NAMES) {
                Description { refusal: ::core::option::Option::Some(why), .. } => ::core::panic!("{}", why.as_str()),
                description => description.len,
            };
            const __BYTES: [u8; __LEN] = Description::of(&#kernel, __NAMES).bytes;
            ::warpsafe::__private::export(&#kernel, &__BYTES);
        }
    };
    let call = parse_quote!(::warpsafe::__private::by_machine! {
        gpu { #helper(); }
        nvptx { ::core::compile_error!("rust-cuda's kernels cannot be exported"); }
        cpu { #helper(); }
    });
    Ok((call, item))
}
