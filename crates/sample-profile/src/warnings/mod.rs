//! Telling the user that a profile fits badly: one function by its [`coverage`], or all, when it has [`no_effect`].

pub(crate) mod coverage;
pub(crate) mod no_effect;
