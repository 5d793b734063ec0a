//! The number by which profiles know a function.

use std::fmt;

use md5::{Digest, Md5};

/// A function's identity in a profile: the first eight bytes of the MD5 of its name, little-endian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid(pub u64);

impl Guid {
    /// The GUID of exactly this name. Callers first strip whatever suffixes their kind of profile ignores.
    pub fn of(name: impl AsRef<[u8]>) -> Self {
        Self(u128::from_le_bytes(Md5::digest(name).into()) as u64)
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_guid_that_llvm_gives_main() {
        assert_eq!(Guid::of("main"), Guid(15822663052811949562));
    }
}
