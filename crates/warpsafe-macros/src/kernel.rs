//! `#[kernel]`. It decides nothing by a type's spelling: it only names traits that types must have.

use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, FnArg, GenericParam, ItemFn, LitStr, ReturnType, Safety, Signature, Type, parse_quote};

const MAX_PARAMETERS: usize = 12;

pub fn expand(arguments: TokenStream, mut function: ItemFn) -> TokenStream {
    let (mut errors, mut export) = (Errors::default(), None);
    let options = syn::meta::parser(|option| {
        let request = if option.path.is_ident("fast_math") {
            parse_quote!(::warpsafe::__private::by_machine! {
                gpu { ::warpsafe::__private::fast_math(); }
                nvptx { ::core::compile_error!("rust-cuda sets fast math for a whole crate, in `CudaBuilder`"); }
                cpu {}
            })
        } else if option.path.is_ident("in_order") {
            parse_quote!(::warpsafe::__private::by_machine! {
                gpu { ::warpsafe::__private::in_order(); }
                nvptx { ::core::compile_error!("rust-cuda cannot number blocks `in_order`"); }
                cpu { ::warpsafe::__private::in_order(); }
            })
        } else if option.path.is_ident("export") {
            let (call, item) = crate::export::expand(&function.sig).map_err(|why| option.error(why))?;
            export = Some(item);
            function.attrs.push(parse_quote!(#[allow(dead_code)]));
            call
        } else if option.path.is_ident("allow_local_memory") {
            parse_quote!(::warpsafe::__private::allow_local_memory();)
        } else if option.path.is_ident("blocks_per_processor") {
            let blocks: Expr = option.value()?.parse()?;
            parse_quote!(::warpsafe::__private::occupancy::<{ #blocks }>();)
        } else if option.path.is_ident("architecture") {
            let list: LitStr = option.value()?.parse()?;
            if !list.value().chars().all(|c| c.is_ascii_alphanumeric() || "_, ".contains(c)) {
                return Err(syn::Error::new_spanned(
                    list,
                    "expected names such as \"sm_90a\" or \"sm_80,sm_90\"",
                ));
            }
            parse_quote!(::warpsafe::__private::by_machine! {
                gpu {{
                    unsafe extern "C" {
                        #[link_name = ::warpsafe::__private::symbol!(architectures #list)]
                        safe fn architectures();
                    }
                    architectures();
                }}
                nvptx { ::core::compile_error!("rust-cuda sets the architecture for a whole crate, in `CudaBuilder`"); }
                cpu {}
            })
        } else {
            let message = "expected `fast_math`, `in_order`, `export`, `allow_local_memory`, `architecture = \"sm_90\"` or \
                `blocks_per_processor = N`; the block size is the `N` of `Block<N>`";
            return Err(option.error(message));
        };
        function.block.stmts.insert(0, request);
        Ok(())
    });
    errors.keep(options.parse2(arguments));
    // The CPU executor's loop over a block's threads is in the crate that launches.
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    let signature = &function.sig;
    let types = check(signature, &mut errors);
    if !errors.is_empty() {
        return quote!(#errors #function #export);
    }

    let is_generic = signature.generics.params.iter().any(|p| !matches!(p, GenericParam::Lifetime(_)));
    let expectations = types.iter().enumerate().filter_map(|(position, ty)| match position {
        0 if is_generic => None,
        0 => Some(quote_spanned!(ty.span()=> ::warpsafe::__private::expect_block::<#ty>();)),
        // As a constant, it also shows here a shape that the hardware refuses.
        _ => Some(quote_spanned!(ty.span()=> const { ::warpsafe::__private::expect_parameter::<#ty>() };)),
    });
    let (name, (generics, _, bounds)) = (&signature.ident, signature.generics.split_for_impl());
    let request = (!is_generic).then(|| {
        // The same kernel may be written in two modules or crates.
        let place = (std::env::var_os("CARGO_CRATE_NAME"), format!("{:?}", name.span()));
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(place);
        let symbol =
            format!("{}_{hash:016x}", name.unraw().to_string().replace(|c: char| !c.is_ascii(), "x"));
        let (private, path) = (quote!(::warpsafe::__private), format!("::{}", name.unraw()));
        quote!(#private::by_machine! {
            gpu { #[used] static __REQUEST: fn() = || #private::request(&#name); }
            nvptx {
                #private::entry!(#symbol fn __entry #generics (
                    raw: #private::Packed<<(#(#types,)*) as #private::Signature>::Raw>,
                ) #bounds {
                    const KEY: u64 = #private::key(::core::concat!(::core::module_path!(), #path));
                    unsafe { #private::start::<KEY, _, _>(#name, &raw) }
                });
            }
            cpu {}
        })
    });
    // `cargo check` evaluates no constant in a function.
    let check = match signature.generics.params.is_empty() {
        true => quote!(#(#expectations)*),
        false => quote!(fn __check #generics () #bounds { #(#expectations)* }),
    };
    let records = crate::records::of_this_crate();
    quote! {
        #function
        #export
        #records
        #[allow(dead_code, clippy::extra_unused_type_parameters, clippy::extra_unused_lifetimes)]
        const _: () = {
            #check
            #request
        };
    }
}

fn check<'a>(signature: &'a Signature, errors: &mut Errors) -> Vec<&'a Type> {
    if let Some(keyword) = &signature.asyncness {
        errors.add(keyword, "a kernel cannot be `async`: launches are already asynchronous");
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.add(keyword, "a kernel cannot be an `unsafe fn`, since `launch` is safe: use `unsafe` blocks");
    }
    if let ReturnType::Type(_, ty) = &signature.output {
        errors.add(ty, "a kernel returns nothing: write the result to an `Output<[T]>` parameter");
    }
    if signature.inputs.is_empty() {
        errors.add(&signature.ident, "a kernel's first parameter is its block, such as `block: Block<256>`");
    }
    if let Some(extra) = signature.inputs.iter().nth(MAX_PARAMETERS + 1) {
        errors
            .add(extra, "a kernel has at most twelve parameters after its block: gather values in a struct");
    }
    let mut types = Vec::new();
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => errors.add(receiver, "a kernel cannot take `self`: pass its fields"),
            FnArg::Typed(typed) if matches!(*typed.ty, Type::ImplTrait(_)) => {
                errors.add(&typed.ty, "a kernel cannot take `impl Trait`: name a type parameter");
            }
            FnArg::Typed(typed) => types.push(&*typed.ty),
        }
    }
    types
}
