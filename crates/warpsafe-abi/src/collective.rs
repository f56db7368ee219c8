//! The constant operands of markers: the teams, and what their threads do.

/// An enum that crosses from Rust to the compiler as a constant operand.
macro_rules! coded {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u32)]
        pub enum $name {
            $(#[doc = $text] $(#[$about])* $variant,)*
        }

        impl $name {
            /// The variant whose discriminant is `code`.
            pub fn from_code(code: u64) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&variant| variant as u64 == code)
            }

            /// What messages call it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

coded! {
    /// A team, from the widest to the narrowest. Of a value: the widest team that agrees on it.
    Level {
        Grid = "grid",
        Cluster = "cluster",
        Block = "block",
        Group = "warpgroup",
        Warp = "warp",
        Thread = "thread",
    }
}

coded! {
    /// Something that every thread of a team must do, with the same operands.
    Operation {
        Barrier = "barrier",
        OpenToRead = "`sync`",
        OpenToWrite = "`sync`",
        Allocate = "shared allocation",
        Shuffle = "shuffle",
        Vote = "vote",
        Each = "`each`",
        Fill = "`fill`",
        Mine = "`mine`",
        Read = "`read`",
        Boxed = "`boxed`",
        Chunk = "`chunk`",
        Set = "`set`",
        Runs = "`set_runs`",
        Groups = "`groups`",
        Split = "`split_at`",
        Atomic = "`atomic`",
        Row = "`row`",
        Tile = "`tile`",
        Cast = "`cast`",
        HandOff = "hand-off",
        Copy = "asynchronous copy",
        Stage = "`next`",
        Fragment = "`load`",
        Multiply = "matrix product",
        Share = "`share`",
        Deal = "`deal`",
        Store = "`store`",
        Send = "`send`",
    }
}

coded! {
    /// How a shuffle finds the lane to read. The names are PTX's.
    Shuffle {
        Lane = "idx",
        Up = "up",
        Down = "down",
        Xor = "bfly",
    }
}

coded! {
    /// A function that the hardware approximates in one instruction.
    Approximation {
        Exp2 = "exp2",
        Log2 = "log2",
        Sin = "sin",
        Cos = "cos",
        Tanh = "tanh",
        Recip = "recip",
        Sqrt = "sqrt",
        Rsqrt = "rsqrt",
    }
}

coded! {
    /// Something that only some GPUs can do.
    Feature {
        /// It needs `sm_80`.
        AsyncCopy = "`cp.async`",
        /// It needs `sm_80`.
        WarpProduct = "`mma.sync`",
        /// It needs `sm_90`.
        TensorCopy = "TMA",
        /// It needs `sm_90`.
        Cluster = "clusters",
        /// Only `sm_90a` has it.
        GroupProduct = "`wgmma`",
    }
}

coded! {
    /// What tensor cores multiply. The names are PTX's.
    Factor {
        F16 = "f16",
        Bf16 = "bf16",
        Tf32 = "tf32",
    }
}

/// Calls `$each` with the instruction of each [`Approximation`], in their order.
#[macro_export]
macro_rules! approximations {
    ($each:ident) => {
        $each! {
            Exp2 "ex2.approx.ftz.f32"
            Log2 "lg2.approx.ftz.f32"
            Sin "sin.approx.ftz.f32"
            Cos "cos.approx.ftz.f32"
            Tanh "tanh.approx.f32"
            Recip "rcp.approx.ftz.f32"
            Sqrt "sqrt.approx.ftz.f32"
            Rsqrt "rsqrt.approx.ftz.f32"
        }
    };
}
