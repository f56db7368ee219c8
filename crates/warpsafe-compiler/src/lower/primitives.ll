; The markers, as NVPTX instructions. `primitives.rs` fills in the words between dollar signs.

@warpsafe_shared = external addrspace(3) global [0 x i8], align $ALIGN$
@warpsafe_control = addrspace(1) externally_initialized global [3 x i64] $CONTROL$, align 8
; Another host sets no control, so an exported kernel brings a state of its own.
@warpsafe_state = internal addrspace(1) global [3 x i32] zeroinitializer, align 4

define i32 @warpsafe.thread() {
  %thread = call range(i32 0, $THREADS$) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %thread
}

define i32 @warpsafe.warp() {
  %thread = call i32 @warpsafe.thread()
  %warp = lshr i32 %thread, 5
  ret i32 %warp
}

define i32 @warpsafe.group() {
  %thread = call i32 @warpsafe.thread()
  %group = lshr i32 %thread, 7
  ret i32 %group
}

define i32 @warpsafe.uniform_group() {
  %own = call i32 @warpsafe.group()
  %group = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %own, i32 0, i32 31)
  %first = shl nuw i32 %group, 7
  %exists = icmp ult i32 %first, $THREADS$
  call void @llvm.assume(i1 %exists)
  ret i32 %group
}

define i32 @warpsafe.cluster() {
  %block = call i32 @warpsafe.block()
  %cluster = udiv i32 %block, $CLUSTER_BLOCKS$
  ret i32 %cluster
}

define i32 @warpsafe.block() {
  br i1 $IN_ORDER$, label %in_order, label %as_launched
in_order:
  %ticket = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @warpsafe_shared, i32 $TICKET$)
  %in_range = and i32 %ticket, 2147483647
  ret i32 %in_range
as_launched:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %block
}

; The last block makes it zero again. Each device has its own copy, and runs one launch at a time.
@warpsafe_tickets = internal addrspace(1) global i32 0

define i32 @warpsafe.ticket() {
  %thread = call i32 @warpsafe.thread()
  %is_first = icmp eq i32 %thread, 0
  br i1 %is_first, label %take, label %wait
take:
  %blocks = call i32 @warpsafe.blocks()
  %last = sub i32 %blocks, 1
  %ticket = call i32 asm sideeffect "atom.relaxed.gpu.global.inc.u32 $0, [$1], $2;", "=r,l,r"(ptr addrspace(1) @warpsafe_tickets, i32 %last) #1
  store i32 %ticket, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @warpsafe_shared, i32 $TICKET$)
  br label %wait
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %block = call i32 @warpsafe.block()
  ret i32 %block
}

define i32 @warpsafe.blocks() {
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  ret i32 %blocks
}

; The move shows LLVM the alignment, and ptxas drops it.
define i64 @warpsafe.buffer(i64 %address, i1 zeroext %is_writable) {
  %start = call align 16 ptr addrspace(1) asm "mov.b64 $0, $1;", "=l,l"(i64 %address) #0
  %aligned = ptrtoint ptr addrspace(1) %start to i64
  ret i64 %aligned
}

define i32 @warpsafe.settle(i32 %word) {
  %settled = call i32 asm sideeffect "mov.b32 $0, $1;", "=r,r"(i32 %word) #2
  ret i32 %settled
}

define void @warpsafe.prefetch(i64 %address) {
  call void asm sideeffect "prefetch.global.L2 [$0];", "l"(i64 %address) #2
  ret void
}

define ptr @warpsafe.shared_pointer(i32 %address) {
  %shared = inttoptr i32 %address to ptr addrspace(3)
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  ret ptr %generic
}

define ptr @warpsafe.global_pointer(i64 %address) {
  %global = inttoptr i64 %address to ptr addrspace(1)
  %generic = addrspacecast ptr addrspace(1) %global to ptr
  ret ptr %generic
}

define ptr @warpsafe.block_scope(ptr %pointer) {
  ret ptr %pointer
}

define ptr @warpsafe.captures(ptr %closure) {
  ret ptr %closure
}

; By now the operands are the plan's: whose barrier comes first, and where the box lies.
define i32 @warpsafe.allocate(i32 %site, i32 %barrier, i64 %offset, i64 %warp_stride) {
  call void @warpsafe.barrier(i32 %barrier)
  %warp = call i32 @warpsafe.warp()
  %group = call i32 @warpsafe.group()
  %is_groups = icmp eq i32 %barrier, 3
  %owner = select i1 %is_groups, i32 %group, i32 %warp
  %wide = zext i32 %owner to i64
  %copies = mul nuw nsw i64 %wide, %warp_stride
  %bytes = add nuw nsw i64 %offset, %copies
  %box = getelementptr i8, ptr addrspace(3) @warpsafe_shared, i64 %bytes
  %address = ptrtoint ptr addrspace(3) %box to i32
  ret i32 %address
}

define i32 @warpsafe.dynamic(i32 %site, i32 %offset, i64 %align) {
  %start = getelementptr i8, ptr addrspace(3) @warpsafe_shared, i32 $STATIC_BYTES$
  %box = getelementptr i8, ptr addrspace(3) %start, i32 %offset
  %address = ptrtoint ptr addrspace(3) %box to i32
  ret i32 %address
}

; ptxas 13.0 takes a warp to be together again after a recursive call, and drops a plain `bar.warp.sync`.
; On an H100 it is not, so shuffles read lanes that have not arrived. This mask is full too, but ptxas
; cannot know that: the top half of the kernel's number is zero.
define internal void @regroup() alwaysinline convergent {
  br i1 $OPEN_STACK$, label %wait, label %done
wait:
  %zero = load volatile i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @warpsafe_control, i64 20)
  %thread = call i32 @warpsafe.thread()
  %none = and i32 %zero, %thread
  %all = xor i32 %none, -1
  call void @llvm.nvvm.bar.warp.sync(i32 %all)
  br label %done
done:
  ret void
}

; Only those that the plan keeps are left.
define void @warpsafe.open(i32 %site, i32 %operation, i1 zeroext %shared, i64 %address) {
  call void @regroup()
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

define void @warpsafe.barrier(i32 %team) {
  switch i32 %team, label %done [ i32 1, label %cluster
                                  i32 2, label %block
                                  i32 3, label %group
                                  i32 4, label %warp ]
cluster:
  %is_alone = icmp eq i32 $CLUSTER_BLOCKS$, 1
  br i1 %is_alone, label %block, label %blocks
blocks:
  call void @regroup()
  call void asm sideeffect "barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;", "~{memory}"() #3
  br label %done
group:
  call void @regroup()
  %index = call i32 @warpsafe.group()
  %name = add i32 %index, 1
  call void asm sideeffect "bar.sync $0, 128;", "r,~{memory}"(i32 %name) #3
  br label %done
block:
  call void @regroup()
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %done
warp:
  call void @regroup()
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  br label %done
done:
  ret void
}

define i32 @warpsafe.shuffle(i32 %mode, i32 %word, i32 %by) {
  call void @regroup()
  %frozen = freeze i32 %word
  switch i32 %mode, label %lane [ i32 1, label %up
                                  i32 2, label %down
                                  i32 3, label %xor ]
lane:
  %from_lane = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %frozen, i32 %by, i32 31)
  ret i32 %from_lane
up:
  %from_below = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %frozen, i32 %by, i32 0)
  ret i32 %from_below
down:
  %from_above = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %frozen, i32 %by, i32 31)
  ret i32 %from_above
xor:
  %from_partner = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %frozen, i32 %by, i32 31)
  ret i32 %from_partner
}

define i32 @warpsafe.ballot(i1 zeroext %vote) {
  call void @regroup()
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  ret i32 %votes
}

define float @warpsafe.add_f32(ptr %pointer, float %value) {
  %old = atomicrmw fadd ptr %pointer, float %value syncscope("device") monotonic
  ret float %old
}

define double @warpsafe.add_f64(ptr %pointer, double %value) {
  %old = atomicrmw fadd ptr %pointer, double %value syncscope("device") monotonic
  ret double %old
}

define ptr @warpsafe.control() {
  ret ptr addrspacecast (ptr addrspace(1) @warpsafe_control to ptr)
}

define void @warpsafe.end(i1 zeroext %trap) {
  br i1 %trap, label %launch, label %thread
launch:
  call void @llvm.trap()
  unreachable
thread:
  call void @llvm.nvvm.exit()
  unreachable
}

define float @warpsafe.approximate(i32 %function, float %x) {
  br label %case0
$APPROXIMATIONS$
  unreachable
}

define i32 @warpsafe.fused_f16(i32 %a, i32 %b, i32 %c) {
  %x = bitcast i32 %a to <2 x half>
  %y = bitcast i32 %b to <2 x half>
  %z = bitcast i32 %c to <2 x half>
  %sum = call <2 x half> @llvm.fma.v2f16(<2 x half> %x, <2 x half> %y, <2 x half> %z)
  %bits = bitcast <2 x half> %sum to i32
  ret i32 %bits
}

define i32 @warpsafe.fused_bf16(i32 %a, i32 %b, i32 %c) {
  %x = bitcast i32 %a to <2 x bfloat>
  %y = bitcast i32 %b to <2 x bfloat>
  %z = bitcast i32 %c to <2 x bfloat>
  %sum = call <2 x bfloat> @llvm.fma.v2bf16(<2 x bfloat> %x, <2 x bfloat> %y, <2 x bfloat> %z)
  %bits = bitcast <2 x bfloat> %sum to i32
  ret i32 %bits
}

@format = private constant [3 x i8] c"%s\00"

declare i32 @vprintf(ptr, ptr)

define void @warpsafe.print(ptr %text) {
  %arguments = alloca ptr
  store ptr %text, ptr %arguments
  call i32 @vprintf(ptr @format, ptr %arguments)
  ret void
}

attributes #0 = { nounwind willreturn memory(none) "warpsafe.ptx" }
attributes #1 = { nounwind willreturn "warpsafe.ptx" }
attributes #2 = { nounwind willreturn memory(inaccessiblemem: readwrite) "warpsafe.ptx" }
attributes #3 = { nounwind convergent "warpsafe.ptx" }
