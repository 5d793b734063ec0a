//! Output that is whole or absent: a file is written under another name, and then renamed into place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::NamedTempFile;

use crate::Error;
use crate::command::STANDARD_STREAM;

/// A file being written. Unless it is committed, what was at its path stays.
pub(super) struct Output {
    path: PathBuf,
    destination: Destination,
}

enum Destination {
    Stdout,
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    InPlace(File),
    /// A regular file, which need not exist yet.
    Replacing {
        target: PathBuf,
        draft: NamedTempFile,
    },
}

impl Output {
    pub(super) fn create(path: &Path) -> Result<Self, Error> {
        Ok(Self { path: path.to_owned(), destination: Destination::open(path).map_err(Error::writing(path))? })
    }

    /// Whether committing both would lose one.
    pub(super) fn collides_with(&self, other: &Self) -> bool {
        match (&self.destination, &other.destination) {
            (Destination::Replacing { target, .. }, Destination::Replacing { target: other, .. }) => target == other,
            _ => false,
        }
    }

    /// An unbuffered handle. What comes of writing to it must be passed to [`check`](Self::check).
    pub(super) fn writer(&self) -> Result<Box<dyn Write + Send>, Error> {
        let file = match &self.destination {
            Destination::Stdout => return Ok(Box::new(io::stdout())),
            Destination::InPlace(file) => file,
            Destination::Replacing { draft, .. } => draft.as_file(),
        };
        Ok(Box::new(file.try_clone().map_err(Error::writing(&self.path))?))
    }

    /// Fails if `written` did. A reader that has seen enough and closed its pipe is no failure.
    pub(super) fn check(self, written: io::Result<()>) -> Result<Self, Error> {
        match written {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::Write { path: self.path, cause }),
            _ => Ok(self),
        }
    }

    pub(super) fn write(self, write: impl FnOnce(&mut Box<dyn Write + Send>) -> io::Result<()>) -> Result<Self, Error> {
        let mut writer = self.writer()?;
        self.check(write(&mut writer).and_then(|()| writer.flush()))
    }

    pub(super) fn commit(self) -> Result<(), Error> {
        if let Destination::Replacing { target, draft } = self.destination {
            draft.persist(target).map_err(|failure| Error::Write { path: self.path, cause: failure.error })?;
        }
        Ok(())
    }
}

impl Destination {
    fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new(STANDARD_STREAM) {
            return Ok(Self::Stdout);
        }
        // Opening changes nothing, and refuses a folder, a loop of links or a file that is protected.
        let existing = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some((file.metadata()?, file)),
            Err(error) if error.kind() == ErrorKind::NotFound && !path.to_string_lossy().ends_with(is_separator) => {
                None
            }
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let permissions = match existing {
            Some((metadata, file)) if !metadata.is_file() || is_descriptor(&target) => return Ok(Self::InPlace(file)),
            existing => existing.map(|(metadata, _)| metadata.permissions()),
        };
        let folder = target.parent().unwrap_or(&target);
        let draft = tempfile::Builder::new().prefix(".optsim").make_in(folder, |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        Ok(Self::Replacing { target, draft })
    }
}

/// Where writing to `path` would land. Unlike `canonicalize`, it needs no file there, and it stops at a descriptor.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    loop {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        let folder = folder.canonicalize()?;
        let resolved = folder.join(name);
        match fs::read_link(&resolved) {
            Ok(link) if !is_descriptor(&resolved) => path = folder.join(link),
            _ => return Ok(resolved),
        }
    }
}

/// Whether `path` is where a name such as `/dev/stdout` leads. The shell holds that file open, so it has to stay.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/proc") || path.starts_with("/dev/fd")
}
