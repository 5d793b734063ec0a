//! The memprof-use and memprof-context-disambiguation passes.
