//! The two shapes that recur throughout the IR: typed ids, and enums that are spelled as keywords.

/// Declares a typed `u32` index. It is stored plus one, so that an `Option` of it takes no more room.
#[macro_export]
macro_rules! id {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        $(#[$attribute])*
        $visibility struct $name(::std::num::NonZeroU32);

        impl $name {
            /// The id with this index.
            #[inline]
            $visibility const fn at(index: usize) -> Self {
                assert!(index < u32::MAX as usize);
                Self(::std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// Its place in a dense table.
            #[inline]
            $visibility const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl $crate::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                self.index()
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    };
}

/// Declares an enum with the spelling of each variant, which the lexer and the printer both read.
macro_rules! keywords {
    ($(#[$attribute:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $(#[$inner])* $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// How IR text spells it.
            #[inline]
            pub const fn keyword(self) -> &'static str {
                const SPELLINGS: &[&str] = &[$($text,)*];
                SPELLINGS[self as usize]
            }

            /// The variant that is spelled `text`.
            pub fn from_keyword(text: &[u8]) -> Option<Self> {
                #[allow(non_upper_case_globals)]
                mod spelled {
                    $(pub(super) const $variant: &[u8] = $text.as_bytes();)*
                }
                match text {
                    $(spelled::$variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
