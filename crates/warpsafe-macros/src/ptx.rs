//! `ptx!`: a call to a function whose name carries the PTX, for the compiler to define.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Block, Error, Expr, Ident, LitStr, Result, Token, parenthesized};

pub struct Ptx {
    template: LitStr,
    operands: Vec<Operand>,
    pure: bool,
    cpu: Option<Block>,
}

struct Operand {
    reads: bool,
    writes: bool,
    ty: Ident,
    /// LLVM's letter for the kind of register.
    class: char,
    value: Expr,
}

impl Parse for Ptx {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut ptx = Self { template: input.parse()?, operands: Vec::new(), pure: false, cpu: None };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let word = Ident::parse_any(input)?;
            match word.to_string().as_str() {
                "pure" => ptx.pure = true,
                "cpu" => ptx.cpu = Some(input.parse()?),
                "in" => ptx.operands.push(Operand::parse(input, true, false)?),
                "out" => ptx.operands.push(Operand::parse(input, false, true)?),
                "inout" => ptx.operands.push(Operand::parse(input, true, true)?),
                _ => return Err(Error::new_spanned(word, "expected `in`, `out`, `inout`, `pure` or `cpu`")),
            }
        }
        Ok(ptx)
    }
}

impl Operand {
    fn parse(input: ParseStream, reads: bool, writes: bool) -> Result<Self> {
        let inner;
        parenthesized!(inner in input);
        let ty: Ident = inner.parse()?;
        let class = match ty.to_string().as_str() {
            "u16" | "i16" => 'h',
            "u32" | "i32" => 'r',
            "u64" | "i64" | "usize" | "isize" => 'l',
            "f32" => 'f',
            "f64" => 'd',
            _ => {
                return Err(Error::new_spanned(
                    ty,
                    "a PTX register holds an integer of 16, 32 or 64 bits, `f32` or `f64`",
                ));
            }
        };
        Ok(Self { reads, writes, ty, class, value: input.parse()? })
    }
}

pub fn expand(ptx: &Ptx) -> Result<TokenStream> {
    let numbered = || ptx.operands.iter().enumerate();
    let outputs: Vec<_> = numbered().filter(|(_, operand)| operand.writes).collect();
    let inputs: Vec<_> = numbered().filter(|(_, operand)| operand.reads).collect();
    // LLVM numbers the outputs first.
    let slot = |index: usize| outputs.iter().chain(&inputs).position(|&(i, _)| i == index);
    let constraints = outputs.iter().map(|(_, operand)| format!("={}", operand.class)).chain(
        inputs.iter().map(|&(index, operand)| match slot(index) {
            Some(tied) if operand.writes => tied.to_string(),
            _ => operand.class.to_string(),
        }),
    );
    let symbol = format!(
        "{};{};{}",
        if ptx.pure { "pure" } else { "volatile" },
        constraints.collect::<Vec<_>>().join(","),
        llvm_template(&ptx.template, slot)?
    );

    let parts =
        |operands: &[(usize, &'_ Operand)], prefix: &str| -> (Vec<Ident>, Vec<TokenStream>, Vec<Expr>) {
            let part = |(index, Operand { ty, value, .. }): &(usize, &Operand)| {
                (format_ident!("__{prefix}{index}"), quote!(::core::primitive::#ty), value.clone())
            };
            operands.iter().map(part).collect()
        };
    let (results, result_types, places) = parts(&outputs, "out");
    let (arguments, argument_types, values) = parts(&inputs, "in");
    let cpu = match &ptx.cpu {
        Some(Block { stmts, .. }) => quote!(#(#stmts)*),
        None => quote!(::warpsafe::__private::needs_gpu()),
    };
    let registers = numbered().map(|(index, Operand { reads, writes, class, .. })| {
        let class = format_ident!(
            "reg{}",
            match class {
                'h' => 16_u32,
                'r' | 'f' => 32,
                _ => 64,
            }
        );
        let (input, output) = (format_ident!("__in{index}"), format_ident!("__out{index}"));
        match (reads, writes) {
            (true, true) => quote!(inout(#class) #input => *#output),
            (true, false) => quote!(in(#class) #input),
            (false, _) => quote!(out(#class) *#output),
        }
    });
    // `asm!` wants every operand named.
    let all = String::from_iter(numbered().map(|(index, _)| format!(" {{{index}}}")));
    let template = format!("{}\n//{all}", ptx.template.value());
    // Every build holds both halves, so that they type-check and borrow-check alike.
    Ok(quote!({
        ::warpsafe::__private::by_machine! {
            gpu {
                unsafe extern "C" {
                    #[link_name = ::warpsafe::__private::symbol!(ptx #symbol)]
                    fn inline_ptx(#(_: *mut #result_types,)* #(_: #argument_types),*);
                }
            }
            nvptx {
                #[inline(always)]
                unsafe fn inline_ptx(#(#results: *mut #result_types,)* #(#arguments: #argument_types),*) {
                    unsafe { ::core::arch::asm!(#template, #(#registers),*) }
                }
            }
            cpu { unsafe fn inline_ptx(#(_: *mut #result_types,)* #(_: #argument_types),*) {} }
        }
        if ::warpsafe::__private::ON_GPU {
            #(let mut #results = 0 as #result_types;)*
            #(let #arguments: #argument_types = #values;)*
            inline_ptx(#(&raw mut #results,)* #(#arguments),*);
            #(#places = #results;)*
        } else {
            #cpu
        }
    }))
}

/// Rewrites `{}` as LLVM's `${0}`, and escapes what LLVM would otherwise interpret.
fn llvm_template(template: &LitStr, slot: impl Fn(usize) -> Option<usize>) -> Result<String> {
    let refuse = |message: &str| Error::new_spanned(template, message);
    let (text, mut llvm, mut implicit) = (template.value(), String::new(), 0..);
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '{' | '}' if rest.starts_with(first) => {
                llvm.push(first);
                rest = &rest[1..];
            }
            '{' | '}' => {
                let braces = || refuse("expected `{}` or `{0}`; write `{{` and `}}` for braces");
                let (number, after) = rest.split_once('}').filter(|_| first == '{').ok_or_else(braces)?;
                let index = if number.is_empty() { implicit.next() } else { number.parse().ok() };
                let slot = slot(index.ok_or_else(braces)?);
                let slot = slot.ok_or_else(|| refuse("the template names more operands than there are"))?;
                llvm += &format!("${{{slot}}}");
                rest = after;
            }
            '$' => llvm += "$$",
            '\0' | '\u{80}'.. => return Err(refuse("PTX is ASCII text")),
            _ => llvm.push(first),
        }
    }
    Ok(llvm)
}
