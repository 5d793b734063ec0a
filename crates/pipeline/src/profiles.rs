//! Profiles, each loaded once for all the runs that name it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use optsim_decisions::Replay;
use optsim_profile::ProfileError;

use crate::Error;

type ReadFile = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;
type AnyProfile = Arc<dyn Any + Send + Sync>;

/// The profiles that pipelines have asked for so far.
pub struct Profiles {
    read_file: Box<ReadFile>,
    loaded: Mutex<HashMap<Key, AnyProfile>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    path: PathBuf,
    kind: TypeId,
    settings: String,
}

impl Profiles {
    /// None yet. `read_file` gives the content of a file that a pass names.
    pub fn new(read_file: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { read_file: Box::new(read_file), loaded: Mutex::default() }
    }

    /// What `parse` makes of the file at `path`, unless a `T` was made of it before with the same `settings`,
    /// which are whatever else the result depends on.
    pub fn load<T: Any + Send + Sync>(
        &self,
        path: &Path,
        settings: impl Debug,
        parse: impl FnOnce(&[u8]) -> Result<T, ProfileError>,
    ) -> Result<Arc<T>, Error> {
        let key = Key { path: path.to_owned(), kind: TypeId::of::<T>(), settings: format!("{settings:?}") };
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(profile) = loaded().get(&key).and_then(|profile| Arc::clone(profile).downcast().ok()) {
            return Ok(profile);
        }
        // The lock is not held meanwhile: a reader that works in parallel may be lent a job that comes here too.
        let profile = Arc::new(self.parse(path, parse)?);
        loaded().insert(key, profile.clone());
        Ok(profile)
    }

    /// What `parse` makes of the file at `path`, which is not kept.
    pub fn parse<T>(&self, path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, ProfileError>) -> Result<T, Error> {
        let bytes = (self.read_file)(path).map_err(|source| Error::Unreadable { path: path.to_owned(), source })?;
        parse(&bytes).map_err(|source| Error::Profile { path: path.to_owned(), bytes, source })
    }

    /// The decisions in the replay file at `path`.
    pub(crate) fn load_replay(&self, path: &Path) -> Result<Arc<Replay>, Error> {
        self.load(path, (), |text| {
            Replay::parse(text).map_err(|error| ProfileError::at_text(error.line, error.column, error.to_string()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_parsed_once_and_shared() {
        let profiles = Profiles::new(|_| Ok(b"abc".to_vec()));
        let load = |path, setting| profiles.load(Path::new(path), setting, |bytes| Ok(bytes.len())).unwrap();
        assert!(Arc::ptr_eq(&load("a.prof", 1), &load("a.prof", 1)));
        assert!(!Arc::ptr_eq(&load("a.prof", 1), &load("b.prof", 1)));
        assert!(!Arc::ptr_eq(&load("a.prof", 1), &load("a.prof", 2)));
    }
}
