//! The ways to run a plan, and which of them this CPU has.

use std::fmt;

/// A way to run shaders on the CPU. All give the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Machine code for AVX-512 F, BW, DQ and VL.
    Avx512,
    /// Machine code for AVX2 with FMA.
    Avx2,
    /// Machine code for 64-bit Arm.
    Neon,
    /// An interpreter that runs anywhere.
    Portable,
}

impl Backend {
    /// Every back end, fastest first.
    pub const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// The fastest one that can run here.
    pub fn fastest() -> Self {
        Self::ALL.into_iter().find(|backend| backend.is_available()).unwrap_or(Self::Portable)
    }

    /// How many pixels of a row share a [window](crate::kernel::Leaf::Window): those in 16 bytes of a vector.
    pub(crate) fn window_lanes(self) -> u32 {
        if self == Self::Neon { 2 } else { 4 }
    }

    /// Whether this CPU can run it, and the system lets this process make the code that it needs.
    pub fn is_available(self) -> bool {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if self != Self::Portable {
            return self.suits_cpu() && crate::jit::is_allowed();
        }
        self.suits_cpu()
    }

    pub(crate) fn suits_cpu(self) -> bool {
        match self {
            Self::Portable => true,
            // These are the systems on which new code can be made safe to run.
            Self::Neon => cfg!(all(
                target_arch = "aarch64",
                any(target_os = "linux", target_os = "macos", target_os = "windows")
            )),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx512 | Self::Avx2 => false,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        })
    }
}
