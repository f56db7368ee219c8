; Stand-ins that stable Rust cannot write. Each is named after the function that it replaces.

; A GPU has none of the host's CPU features.
define linkonce_odr zeroext i1 @"warpsafe.replaces.std_detect::detect::cache::test"(i32 %bit) {
  ret i1 false
}

; SSE, as `glam` uses it. `min` and `max` return the second operand if either is NaN.

define linkonce_odr <4 x float> @"warpsafe.replaces.llvm.x86.sse.min.ps"(<4 x float> %a, <4 x float> %b) {
  %less = fcmp olt <4 x float> %a, %b
  %min = select <4 x i1> %less, <4 x float> %a, <4 x float> %b
  ret <4 x float> %min
}

define linkonce_odr <4 x float> @"warpsafe.replaces.llvm.x86.sse.max.ps"(<4 x float> %a, <4 x float> %b) {
  %greater = fcmp ogt <4 x float> %a, %b
  %max = select <4 x i1> %greater, <4 x float> %a, <4 x float> %b
  ret <4 x float> %max
}

; The low two bits choose equal, less, less or equal, or unordered. The third negates the test.
define linkonce_odr <4 x float> @"warpsafe.replaces.llvm.x86.sse.cmp.ps"(<4 x float> %a, <4 x float> %b, i8 %test) {
  %equal = fcmp oeq <4 x float> %a, %b
  %less = fcmp olt <4 x float> %a, %b
  %at_most = fcmp ole <4 x float> %a, %b
  %unordered = fcmp uno <4 x float> %a, %b
  %bit0 = trunc i8 %test to i1
  %rest = lshr i8 %test, 1
  %bit1 = trunc i8 %rest to i1
  %top = lshr i8 %test, 2
  %bit2 = trunc i8 %top to i1
  %low = select i1 %bit0, <4 x i1> %less, <4 x i1> %equal
  %high = select i1 %bit0, <4 x i1> %unordered, <4 x i1> %at_most
  %holds = select i1 %bit1, <4 x i1> %high, <4 x i1> %low
  %fails = xor <4 x i1> %holds, splat (i1 true)
  %chosen = select i1 %bit2, <4 x i1> %fails, <4 x i1> %holds
  %mask = sext <4 x i1> %chosen to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

; What does not fit becomes the least integer.
define linkonce_odr <4 x i32> @"warpsafe.replaces.llvm.x86.sse2.cvttps2dq"(<4 x float> %x) {
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %x)
  %fits = fcmp olt <4 x float> %size, splat (float 2147483648.0)
  %cut = fptosi <4 x float> %x to <4 x i32>
  %result = select <4 x i1> %fits, <4 x i32> %cut, <4 x i32> splat (i32 -2147483648)
  ret <4 x i32> %result
}

; `half`, which holds its numbers as integers.

define linkonce_odr i16 @"warpsafe.replaces.half::binary16::arch::f32_to_f16"(float %x) {
  %narrow = fptrunc float %x to half
  %bits = bitcast half %narrow to i16
  ret i16 %bits
}

define linkonce_odr float @"warpsafe.replaces.half::binary16::arch::f16_to_f32"(i16 %bits) {
  %narrow = bitcast i16 %bits to half
  %x = fpext half %narrow to float
  ret float %x
}

define linkonce_odr i16 @"warpsafe.replaces.half::bfloat::bf16::from_f32"(float %x) {
  %narrow = fptrunc float %x to bfloat
  %bits = bitcast bfloat %narrow to i16
  ret i16 %bits
}

define linkonce_odr float @"warpsafe.replaces.half::bfloat::bf16::to_f32"(i16 %bits) {
  %narrow = bitcast i16 %bits to bfloat
  %x = fpext bfloat %narrow to float
  ret float %x
}
