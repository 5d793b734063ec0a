//! The numbers that are packed into a location's discriminator.

use super::CallProbe;

/// What one encoded discriminator holds. Profiles and remarks speak of the `base` alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Discriminator {
    /// Which of the blocks or calls on its line the instruction belongs to.
    pub base: u32,
    /// How many copies of the instruction unrolling or vectorising made, or 0.
    pub duplication: u32,
    /// Which copy it is.
    pub copy: u32,
}

/// Each part takes 1 bit if it is 0, 7 bits if it fits in `SHORT`, and otherwise 14 bits, of which 12 are its value.
const ZERO: u32 = 1;
const SHORT: u32 = 0x1F;
const HIGH: u32 = 0xFE0;
const IS_LONG: u32 = 0x40;

impl Discriminator {
    /// Unpacks the parts.
    pub fn decode(mut bits: u32) -> Self {
        let [base, duplication, copy] = [(); 3].map(|()| {
            let (value, width) = match (bits & ZERO, bits & IS_LONG) {
                (ZERO, _) => (0, 1),
                (_, 0) => (bits >> 1 & SHORT, 7),
                _ => (bits >> 1 & SHORT | bits >> 2 & HIGH, 14),
            };
            bits >>= width;
            value
        });
        Self { base, duplication, copy }
    }

    /// Packs the parts, if they fit.
    pub fn encode(self) -> Option<u32> {
        let bits = [self.copy, self.duplication, self.base].into_iter().fold(0, |later, part| match part {
            0 if later == 0 => 0,
            0 => later << 1 | ZERO,
            1..=SHORT => later << 7 | part << 1,
            _ => later << 14 | (part & HIGH) << 2 | IS_LONG | (part & SHORT) << 1,
        });
        (Self::decode(bits) == self).then_some(bits)
    }

    /// The base of an encoded discriminator. That of a call with a pseudo-probe has a layout of its own, which keeps a
    /// small base and otherwise offers the probe's index in its place.
    pub fn base_of(bits: u32) -> u32 {
        CallProbe::decode(bits).map_or_else(|| Self::decode(bits).base, |probe| probe.base.unwrap_or(probe.index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_packed_as_llvm_packs_them() {
        let encode = |base, duplication, copy| Discriminator { base, duplication, copy }.encode();
        assert_eq!(encode(0, 0, 0), Some(0));
        assert_eq!(encode(1, 0, 0), Some(2));
        assert_eq!(encode(32, 0, 0), Some(192));
        assert_eq!(encode(0, 2, 0), Some(9));
        assert_eq!(encode(1, 1, 1), Some(0x8102));
        assert_eq!(encode(4096, 0, 0), None);
        assert_eq!(encode(4095, 4095, 8), None);
    }
}
