//! Builds the corpus and scores optsim against opt.
