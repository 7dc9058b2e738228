//! The choice of vector instructions, made at run time.

use fearless_simd::{Level, Simd as _};

/// Work that is written with vector types. It, and what it calls, must be `#[inline(always)]`.
pub(crate) trait Vectorised {
    fn run<S: fearless_simd::Simd>(self, token: S);
}

/// An instruction set that the host has. Results are the same on all.
#[derive(Clone, Copy, Debug)]
pub enum Simd {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every host of this architecture has: SSE2 or NEON.
    Baseline,
}

impl Simd {
    /// Widest first.
    pub fn available() -> impl Iterator<Item = Simd> {
        #[cfg(target_arch = "x86_64")]
        let wider = [Level::new().as_avx512().map(Simd::Avx512), Level::new().as_avx2().map(Simd::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let wider: [Option<Simd>; 0] = [];
        wider.into_iter().flatten().chain([Simd::Baseline])
    }

    pub fn widest() -> Simd {
        Simd::available().next().unwrap_or(Simd::Baseline)
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2(_) => "AVX2",
            Simd::Baseline => "baseline",
        }
    }

    /// Runs `work` compiled for this instruction set. It, and what it calls, must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512(token) => token.vectorize(work),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2(token) => token.vectorize(work),
            Simd::Baseline => out_of_line(work),
        }
    }

    #[inline(never)]
    pub(crate) fn run_vectorised(self, work: impl Vectorised) {
        fn with<S: fearless_simd::Simd>(token: S, work: impl Vectorised) {
            token.vectorize(
                #[inline(always)]
                || work.run(token),
            );
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512(token) => with(token, work),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2(token) => with(token, work),
            #[cfg(target_arch = "x86_64")]
            Simd::Baseline => with(Level::baseline().as_sse2().expect("x86-64 has SSE2"), work),
            #[cfg(not(target_arch = "x86_64"))]
            Simd::Baseline => fearless_simd::dispatch!(Level::baseline(), token => with(token, work)),
        }
    }
}

/// Keeps the baseline loop's stack frame and spills out of the dispatch.
#[inline(never)]
fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}
