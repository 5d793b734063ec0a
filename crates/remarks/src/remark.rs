//! The remark as data.

/// What a remark reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A change that was made.
    Passed,
    /// A change that was considered and not made.
    Missed,
    /// A finding on the way to a decision.
    Analysis,
}

/// A place in the program's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name as debug info gives it, without its directory.
    pub file: &'a [u8],
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1, or 0 where there is none.
    pub column: u32,
}

impl Location<'_> {
    /// What stands for the file where debug info names none.
    pub const UNKNOWN_FILE: &'static [u8] = b"<unknown>";
}

/// One piece of a remark's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg<'a> {
    /// What the piece is, such as `Callee`. Plain wording has the key `String`.
    pub key: &'static str,
    /// Its text.
    pub value: &'a [u8],
    /// Where the thing that it names is defined.
    pub location: Option<Location<'a>>,
}

/// One thing that a pass says about one place. The message is built piece by piece, from left to right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// What it reports.
    pub kind: Kind,
    /// The name that `-pass-remarks` matches, such as `inline`.
    pub pass: &'static str,
    /// The pass's name for this sort of remark, such as `TooCostly`.
    pub name: &'static str,
    /// The profile count of the block that it is about.
    pub hotness: Option<u64>,
    /// Whether it is too common to print unless it has a hotness. The YAML has it either way.
    pub verbose: bool,
    function: Span,
    location: Option<StoredLocation>,
    args: Vec<StoredArg>,
    /// Every string of the remark. A run makes remarks by the 100,000, so each allocates twice and no more.
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct StoredLocation {
    file: Span,
    line: u32,
    column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct StoredArg {
    key: &'static str,
    value: Span,
    location: Option<StoredLocation>,
}

impl Remark {
    /// A remark about the function with the symbol name `function`, with no location and no message yet.
    pub fn new(kind: Kind, pass: &'static str, name: &'static str, function: impl AsRef<[u8]>) -> Self {
        let function = function.as_ref();
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend_from_slice(function);
        Self {
            kind,
            pass,
            name,
            hotness: None,
            verbose: false,
            function: Span { start: 0, end: function.len() },
            location: None,
            args: Vec::with_capacity(24),
            bytes,
        }
    }

    /// Sets the place that the remark is about.
    #[must_use]
    pub fn at(mut self, location: Option<Location<'_>>) -> Self {
        self.location = self.store_location(location);
        self
    }

    /// Sets the profile count. It is worth computing only if [`Remarks::wants_hotness`](crate::Remarks::wants_hotness).
    #[must_use]
    pub fn with_hotness(self, hotness: Option<u64>) -> Self {
        Self { hotness, ..self }
    }

    /// Marks the remark as [`verbose`](Self#structfield.verbose).
    #[must_use]
    pub fn verbose(self) -> Self {
        Self { verbose: true, ..self }
    }

    /// Appends plain wording.
    #[must_use]
    pub fn text(self, text: impl AsRef<[u8]>) -> Self {
        self.arg("String", text)
    }

    /// Appends a value that the YAML lists under `key`.
    #[must_use]
    pub fn arg(self, key: &'static str, value: impl AsRef<[u8]>) -> Self {
        self.arg_at(key, value, None)
    }

    /// Appends an integer that the YAML lists under `key`.
    #[must_use]
    pub fn number(self, key: &'static str, value: impl itoa::Integer) -> Self {
        self.arg(key, itoa::Buffer::new().format(value))
    }

    /// Appends the name of something that has a place of its own, such as a function.
    #[must_use]
    pub fn arg_at(mut self, key: &'static str, value: impl AsRef<[u8]>, location: Option<Location<'_>>) -> Self {
        let arg = StoredArg { key, value: self.store(value.as_ref()), location: self.store_location(location) };
        self.args.push(arg);
        self
    }

    /// The symbol name of the function that the remark is about.
    pub fn function(&self) -> &[u8] {
        self.load(self.function)
    }

    /// The place that the remark is about.
    pub fn location(&self) -> Option<Location<'_>> {
        self.load_location(self.location)
    }

    /// The pieces of the message.
    pub fn args(&self) -> impl ExactSizeIterator<Item = Arg<'_>> {
        self.args.iter().map(|arg| Arg {
            key: arg.key,
            value: self.load(arg.value),
            location: self.load_location(arg.location),
        })
    }

    pub(crate) fn is_worth_printing(&self) -> bool {
        !self.verbose || self.hotness.is_some()
    }

    /// Gives back the room that was reserved for building.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.args.shrink_to_fit();
        self.bytes.shrink_to_fit();
    }

    fn store(&mut self, text: &[u8]) -> Span {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        Span { start, end: self.bytes.len() }
    }

    fn store_location(&mut self, location: Option<Location<'_>>) -> Option<StoredLocation> {
        location.map(|Location { file, line, column }| StoredLocation { file: self.store(file), line, column })
    }

    fn load(&self, span: Span) -> &[u8] {
        &self.bytes[span.start..span.end]
    }

    fn load_location(&self, location: Option<StoredLocation>) -> Option<Location<'_>> {
        location.map(|StoredLocation { file, line, column }| Location { file: self.load(file), line, column })
    }
}
