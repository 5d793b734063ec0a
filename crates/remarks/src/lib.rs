//! Optimisation remarks as data, text and YAML.
