//! Asks Linux to back large blocks with huge pages. They come fresh from the system, and a fault for each 4 kB takes
//! longer than measuring a path into them does.

use std::alloc::{GlobalAlloc, Layout, System};

/// From this size on, the C library always maps a block by itself.
const LARGE: usize = 32 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// Asks for huge pages under a large block, and hands the same block back.
#[inline]
pub fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= LARGE && !block.is_null() {
        // SAFETY: the advice changes no contents, and the kernel refuses it for pages that are not mapped.
        unsafe {
            let lead = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: each call goes to the system's allocator with the caller's own arguments, and returns its answer.
#[expect(clippy::undocumented_unsafe_blocks, reason = "one reason holds for all")]
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
