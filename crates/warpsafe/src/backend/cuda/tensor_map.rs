//! Has the driver make a tensor map.

use super::driver::Doing;
use crate::Error;
use crate::backend::MapShape;
use crate::tensor::Descriptor;
use cudarc::driver::sys::{self, CUtensorMapDataType::*, CUtensorMapSwizzle::*};

pub fn encode(shape: &MapShape) -> Result<Descriptor, Error> {
    let element = match shape.element_bytes {
        1 => CU_TENSOR_MAP_DATA_TYPE_UINT8,
        2 => CU_TENSOR_MAP_DATA_TYPE_UINT16,
        4 => CU_TENSOR_MAP_DATA_TYPE_UINT32,
        _ => CU_TENSOR_MAP_DATA_TYPE_UINT64,
    };
    let swizzle = match shape.box_sides[0] * shape.element_bytes {
        _ if !shape.is_swizzled => CU_TENSOR_MAP_SWIZZLE_NONE,
        32 => CU_TENSOR_MAP_SWIZZLE_32B,
        64 => CU_TENSOR_MAP_SWIZZLE_64B,
        _ => CU_TENSOR_MAP_SWIZZLE_128B,
    };
    let mut descriptor = Descriptor([0; _]);
    // SAFETY: the descriptor has the size and alignment of a map, and each array has an entry for each dimension that it
    // describes.
    let status = unsafe {
        sys::cuTensorMapEncodeTiled(
            (&raw mut descriptor).cast(),
            element,
            2,
            shape.address as *mut _,
            shape.sides.map(|side| side as u64).as_ptr(),
            [shape.pitch as u64].as_ptr(),
            shape.box_sides.map(|side| side as u32).as_ptr(),
            [1, 1].as_ptr(),
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            swizzle,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    };
    status.result().doing("make a tensor map").map(|()| descriptor)
}
