//! The pseudo-probe of a call, which is packed into its location's discriminator.

/// What such a discriminator holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallProbe {
    /// The call's number in its function.
    pub index: u32,
    /// [`Self::DIRECT`] or [`Self::INDIRECT`].
    pub kind: u32,
    /// The share of the probe's count that this copy of the call stands for.
    pub percentage: u32,
    /// The base discriminator that the call had. It is kept only if both it and the index are small.
    pub base: Option<u32>,
}

/// No ordinary discriminator but 7 itself ends in these bits.
const MARK: u32 = 0b111;
const KEEPS_BASE: u32 = 1 << 28;
const SHORT_INDEX: u32 = 0x1FFF;
const SHORT_BASE: u32 = 0b111;

impl CallProbe {
    /// The kind of a call through a pointer.
    pub const INDIRECT: u32 = 1;
    /// The kind of a call by name.
    pub const DIRECT: u32 = 2;
    /// The percentage of a call that has not been copied.
    pub const WHOLE: u32 = 100;

    /// The probe in a discriminator, if it holds one.
    pub fn decode(bits: u32) -> Option<Self> {
        (bits & MARK == MARK && bits != MARK).then(|| Self::unpack(bits))
    }

    /// Reads any discriminator as a probe.
    pub fn unpack(bits: u32) -> Self {
        let base = (bits & KEEPS_BASE != 0).then_some(bits >> 16 & SHORT_BASE);
        let index = bits >> 3 & if base.is_some() { SHORT_INDEX } else { 0xFFFF };
        Self { index, kind: bits >> 26 & 0b11, percentage: bits >> 19 & 0x7F, base }
    }

    /// The discriminator.
    pub fn encode(self) -> u32 {
        let base = self.base.filter(|&base| base <= SHORT_BASE && self.index <= SHORT_INDEX);
        MARK | self.index << 3
            | self.percentage << 19
            | self.kind << 26
            | base.map_or(0, |base| KEEPS_BASE | base << 16)
    }
}
