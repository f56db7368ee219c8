//! What a crate tells the runtime about how it was compiled, so that a launch refuses PTX that differs.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;
use std::env;
use warpsafe_abi::image::{Package, Record};

pub fn of_this_crate() -> TokenStream {
    // Only rustc's own command line lists the features.
    let arguments = Vec::from_iter(env::args_os().filter_map(|argument| argument.into_string().ok()));
    let features =
        arguments.iter().filter_map(|argument| argument.strip_prefix("feature=\"")?.strip_suffix('"'));
    let features = Vec::from_iter(BTreeSet::from_iter(features)).join(",");
    let [name, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap_or_default());
    let mut bytes = Vec::new();
    Record::Host(Package { name: &name, version: &version, features: &features }).write(&mut bytes);
    let (section, len, bytes) = (warpsafe_abi::image_section!(), bytes.len(), Literal::byte_string(&bytes));
    quote! {
        #[cfg(not(target_arch = "nvptx64"))]
        const _: () = {
            #[used]
            #[unsafe(link_section = #section)]
            static RECORD: [u8; #len] = *#bytes;
        };
    }
}
