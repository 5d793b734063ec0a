//! A struct of options, seen as a list of flags.

use crate::{InvalidValue, ValueKind};

/// The declaration of one flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    /// The name on the command line, without dashes.
    pub name: &'static str,
    /// What values it takes.
    pub kind: ValueKind,
    /// The field's doc comment, each line with its leading space.
    pub doc: &'static str,
}

impl Flag {
    /// What the flag does, on one line.
    pub fn help(&self) -> &'static str {
        self.doc.trim()
    }
}

/// A struct whose fields are set by flags. [`options!`](crate::options) implements it.
pub trait OptionGroup {
    /// The heading of these flags in the help: the first line of the struct's doc comment.
    fn title(&self) -> &'static str;

    /// The flags, in the order of their declaration.
    fn flags(&self) -> &'static [Flag];

    /// The flag called `name`.
    fn flag(&self, name: &str) -> Option<&'static Flag> {
        self.flags().iter().find(|flag| flag.name == name)
    }

    /// Sets the flag `name` from its text. A name that is not among [`flags`](Self::flags) changes nothing.
    fn set(&mut self, name: &str, text: &str) -> Result<(), InvalidValue>;

    /// The value of the flag `name` as it would be written on a command line, if it has one.
    fn get(&self, name: &str) -> Option<String>;
}

/// Declares a struct of options. Each field has its help as a doc comment, its flag, a [`FlagValue`](crate::FlagValue)
/// type and a default. The [crate's front page](crate) has an example.
#[macro_export]
macro_rules! options {
    (
        #[doc = $title:literal]
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                #[flag = $flag:literal]
                $field_visibility:vis $field:ident: $type:ty = $default:expr
            ),+ $(,)?
        }
    ) => {
        #[doc = $title]
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[doc = $help])+ $field_visibility $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::OptionGroup for $name {
            fn title(&self) -> &'static str {
                $title.trim().trim_end_matches('.')
            }

            fn flags(&self) -> &'static [$crate::Flag] {
                &[$($crate::Flag { name: $flag, kind: <$type as $crate::FlagValue>::KIND, doc: concat!($($help),+) },)+]
            }

            fn set(&mut self, name: &str, text: &str) -> ::std::result::Result<(), $crate::InvalidValue> {
                match name {
                    $($flag => $crate::FlagValue::update(&mut self.$field, text)?,)+
                    _ => {}
                }
                Ok(())
            }

            fn get(&self, name: &str) -> Option<String> {
                match name {
                    $($flag => $crate::FlagValue::to_flag(&self.$field),)+
                    _ => None,
                }
            }
        }
    };
}

/// Declares an enum that a flag picks from by name. The [crate's front page](crate) has an example.
#[macro_export]
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_attribute:meta])* $variant:ident = $spelling:literal),+ $(,)?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($(#[$variant_attribute])* $variant,)+
        }

        impl $crate::FlagValue for $name {
            const KIND: $crate::ValueKind = $crate::ValueKind::Choice(&[$($spelling),+]);

            fn parse(text: &str) -> Option<Self> {
                match text {
                    $($spelling => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn to_flag(&self) -> Option<String> {
                Some(match self { $(Self::$variant => $spelling,)+ }.to_owned())
            }
        }
    };
}
