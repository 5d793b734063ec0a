//! Reading a file whole, within the limit on size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use optsim_grammar::MAX_SOURCE_BYTES;

/// The content of a file that is within the size limit.
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_within(file, size.try_into().unwrap_or(usize::MAX), MAX_SOURCE_BYTES)
}

/// The text of a source file that debug information names. That text goes into pages that get shared, and IR from
/// someone else can name any file, so only what is named like source code is opened.
pub(crate) fn read_source(path: &Path) -> Option<String> {
    const EXTENSIONS: &str = "c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc def m mm cu cuh cl rs swift zig";
    let path = path.canonicalize().ok()?;
    let is_source = match path.extension() {
        Some(extension) => EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)),
        // The headers of the C++ library.
        None => path.iter().any(|folder| folder == "c++"),
    };
    let bytes = (is_source && path.is_file()).then(|| read_file(&path))?.ok()?;
    Some(bstr::ByteVec::into_string_lossy(bytes))
}

/// Reads at most `limit` bytes. The size of a pipe or a device is not known ahead, and it may never end.
pub(super) fn read_within(reader: impl Read, known_size: usize, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_size <= limit {
        bytes.try_reserve_exact(known_size)?;
        if reader.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over the limit of {} MiB", limit.div_ceil(1 << 20))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_source_code_is_read_for_a_report() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| {
            std::fs::write(folder.path().join(name), "text").unwrap();
            read_source(&folder.path().join(name))
        };
        assert_eq!([read("a.cpp"), read("id_rsa"), read("keys.json")], [Some("text".into()), None, None]);
    }

    #[test]
    fn an_endless_input_is_refused_at_the_limit() {
        let limit = 1 << 20;
        assert_eq!(read_within(io::repeat(b' '), 0, limit).unwrap_err().to_string(), "it is over the limit of 1 MiB");
        assert_eq!(read_within(io::repeat(b' ').take(limit as u64), 0, limit).unwrap().len(), limit);
    }
}
