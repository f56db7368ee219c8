#include <cstdint>
#include <cuda_runtime.h>

using u8 = uint8_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;

// Every peer has these parameters. With a null `scratch` it only sets `bytes`.
#define PARAMETERS const u64* arguments, void* scratch, size_t& bytes, cudaStream_t stream
#define EXPORT(name, T) \
    extern "C" int name##_##T(PARAMETERS) { return name<T>(arguments, scratch, bytes, stream); }
#define POINTER(T, index) reinterpret_cast<T*>(arguments[index])
#define NUMBER(index) static_cast<int>(arguments[index])
