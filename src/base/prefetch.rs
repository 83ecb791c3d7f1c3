//! Hints that fetch memory ahead of its use. An offset need not be inside its slice.

pub use arch::{detect_cpu, prefetch, prefetch_to_write};

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::asm;
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;

    /// Asking std for each record would cost 3% of a merge.
    static HAS_PREFETCHW: AtomicBool = AtomicBool::new(false);

    pub fn detect_cpu() {
        // std has no flag for it, but every CPU with SSSE3 runs it or passes over it.
        HAS_PREFETCHW.store(is_x86_feature_detected!("ssse3"), Relaxed);
    }

    #[inline(always)]
    pub fn prefetch(bytes: &[u8], offset: usize) {
        // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 CPU has this one.
        // Gathering and grouping would otherwise wait for memory at each record.
        unsafe { _mm_prefetch(bytes.as_ptr().wrapping_add(offset).cast(), _MM_HINT_T0) }
    }

    #[inline(always)]
    pub fn prefetch_to_write(bytes: &[u8], offset: usize) {
        if HAS_PREFETCHW.load(Relaxed) {
            let address = bytes.as_ptr().wrapping_add(offset);
            // SAFETY: as above, on the CPUs that have it. The intrinsic would emit a plain prefetch.
            unsafe {
                asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::asm;

    pub fn detect_cpu() {}

    #[inline(always)]
    pub fn prefetch(bytes: &[u8], offset: usize) {
        let address = bytes.as_ptr().wrapping_add(offset);
        // SAFETY: a prefetch reads nothing and cannot fault. The intrinsic is not stable here.
        unsafe {
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        }
    }

    #[inline(always)]
    pub fn prefetch_to_write(bytes: &[u8], offset: usize) {
        let address = bytes.as_ptr().wrapping_add(offset);
        // SAFETY: as above.
        unsafe {
            asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        }
    }
}
