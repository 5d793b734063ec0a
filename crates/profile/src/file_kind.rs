//! Telling from its content what a file is, so that a reader given the wrong kind can say what to do with it.

use crate::ProfileError;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A sample profile as text.
    TextSampleProfile,
    /// A sample profile in the `binary` or `extbinary` format.
    BinarySampleProfile,
    /// A sample profile in GCC's gcov format.
    GccSampleProfile,
    /// What `perf record` writes.
    PerfData,
    /// A heap profile as YAML.
    YamlHeapProfile,
    /// An indexed profile with a heap section.
    IndexedHeapProfile,
    /// What a program built with `-fmemory-profile` writes.
    RawHeapProfile,
    /// An instrumentation profile: raw, text, or indexed with no heap section.
    InstrumentationProfile,
    /// LLVM bitcode.
    Bitcode,
    /// LLVM IR as text.
    Ir,
    /// Text in UTF-16.
    Utf16Text,
    /// Nothing but blank lines and comments.
    Empty,
    /// Text of no known kind, which may be a damaged profile.
    OtherText,
    /// Binary data of no known kind.
    OtherBinary,
}

/// The text after its UTF-8 byte-order mark, if it has one.
pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

impl FileKind {
    /// Looks at the magic number or the first meaningful line.
    pub fn of(bytes: &[u8]) -> Self {
        const HAS_HEAP_SECTION: u8 = 0x40;
        match bytes {
            // "SPROF42" and a format byte, as one LEB128 number.
            [_, 0xE4 | 0xE5, 0xD0, 0xB1, 0xF4, 0xC9, 0x94, 0xA8, 0x53, ..] => Self::BinarySampleProfile,
            [0xFF, b'l', b'p', b'r', b'o', b'f', b'i', 0x81, rest @ ..] => match rest.get(7) {
                Some(variant) if variant & HAS_HEAP_SECTION == 0 => Self::InstrumentationProfile,
                _ => Self::IndexedHeapProfile,
            },
            [0x81, b'r', b'f', b'o', b'r', b'p', b'm', 0xFF, ..] => Self::RawHeapProfile,
            [0x81, b'r' | b'R', b'f', b'o', b'r', b'p', b'l', 0xFF, ..] => Self::InstrumentationProfile,
            [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => Self::Bitcode,
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Self::Utf16Text,
            _ if bytes.starts_with(b"adcg*") => Self::GccSampleProfile,
            _ if bytes.starts_with(b"PERFILE2") => Self::PerfData,
            _ if bytes.iter().take(256).any(|&byte| byte == 0) => Self::OtherBinary,
            _ => Self::of_text(without_byte_order_mark(bytes)),
        }
    }

    fn of_text(text: &[u8]) -> Self {
        const IR_STARTS: [&str; 8] =
            [";", "source_filename", "target ", "define ", "declare ", "attributes ", "@", "%"];
        let mut lines = text
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty() && line[0] != b'#');
        let Some(first) = lines.next() else { return Self::Empty };
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start.as_bytes()));
        let is_number = |field: &[u8]| !field.is_empty() && field.iter().all(u8::is_ascii_digit);

        if first.rsplitn(3, |&byte| byte == b':').take(2).filter(|field| is_number(field)).count() == 2 {
            Self::TextSampleProfile
        } else if starts_with_any(&["---", "%YAML", "HeapProfileRecords"]) {
            Self::YamlHeapProfile
        } else if starts_with_any(&IR_STARTS) {
            Self::Ir
        } else if starts_with_any(&[":ir", ":fe", ":csir"]) || lines.next().is_some_and(is_number) {
            Self::InstrumentationProfile
        } else {
            Self::OtherText
        }
    }

    /// The error for a file of this kind where `wanted` (such as "a sample profile") is needed.
    pub fn mistaken_for(self, wanted: &str) -> ProfileError {
        ProfileError::of_file(match self.advice() {
            Some(advice) => format!("expected {wanted}, but this is {}; {advice}", self.description()),
            None => format!("expected {wanted}, but this is {}", self.description()),
        })
    }

    fn description(self) -> &'static str {
        match self {
            Self::TextSampleProfile | Self::BinarySampleProfile => "a sample profile",
            Self::GccSampleProfile => "a profile in GCC's format",
            Self::PerfData => "a raw recording from perf",
            Self::YamlHeapProfile | Self::IndexedHeapProfile => "a heap profile",
            Self::RawHeapProfile => "a raw heap profile",
            Self::InstrumentationProfile => "an instrumentation profile",
            Self::Bitcode => "LLVM bitcode",
            Self::Ir => "LLVM IR",
            Self::Utf16Text => "UTF-16 text",
            Self::Empty => "an empty file",
            Self::OtherText => "some other text",
            Self::OtherBinary => "binary data of an unknown format",
        }
    }

    fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::TextSampleProfile | Self::BinarySampleProfile => {
                "use it with `-passes=sample-profile -sample-profile-file=FILE`"
            }
            Self::GccSampleProfile => "convert it with `llvm-profdata merge --sample --text FILE -o FILE.prof`",
            Self::PerfData => "convert it with `llvm-profgen --perfdata=FILE --binary=PROGRAM --output=FILE.prof`",
            Self::YamlHeapProfile | Self::IndexedHeapProfile => {
                "use it with `-passes='memprof-use<profile-filename=FILE>'`"
            }
            Self::RawHeapProfile => {
                "convert it with `llvm-profdata merge FILE --profiled-binary=PROGRAM -o FILE.memprof`, \
                 and use that with `-passes='memprof-use<profile-filename=FILE.memprof>'`"
            }
            Self::InstrumentationProfile => {
                "index it with `llvm-profdata merge FILE -o FILE.profdata`, and apply it to the IR with \
                 `opt -S -passes=pgo-instr-use -pgo-test-profile-file=FILE.profdata`"
            }
            Self::Bitcode => "convert it with `llvm-dis FILE`, and give the result as the input file",
            Self::Ir => "give it as the input file",
            Self::Utf16Text => "convert it with `iconv -f UTF-16 -t UTF-8 FILE`",
            Self::Empty | Self::OtherText | Self::OtherBinary => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_are_told_apart_by_content() {
        let cases: [(&[u8], FileKind); 12] = [
            (b"\xEF\xBB\xBF# note\r\n\r\nmain:10:1 \r\n 1: 10\r\n", FileKind::TextSampleProfile),
            (b"\x84\xE4\xD0\xB1\xF4\xC9\x94\xA8\x53\x67", FileKind::BinarySampleProfile),
            (b"\xFF\xE5\xD0\xB1\xF4\xC9\x94\xA8\x53\x67", FileKind::BinarySampleProfile),
            (b"# note\n---\nHeapProfileRecords:\n", FileKind::YamlHeapProfile),
            (b"\xFFlprofi\x81\x0D\0\0\0\0\0\0\x40", FileKind::IndexedHeapProfile),
            (b"\xFFlprofi\x81\x0D\0\0\0\0\0\0\x01", FileKind::InstrumentationProfile),
            (b"main\n# Func Hash:\n1234\n", FileKind::InstrumentationProfile),
            (b"\x81rforpm\xFF", FileKind::RawHeapProfile),
            (b"BC\xC0\xDE", FileKind::Bitcode),
            (b"define void @f() {\n", FileKind::Ir),
            (b"\n# nothing\n", FileKind::Empty),
            (b"main:10\n 1: 10\n", FileKind::OtherText),
        ];
        for (bytes, kind) in cases {
            assert_eq!(FileKind::of(bytes), kind, "{}", bytes.escape_ascii());
        }
    }
}
