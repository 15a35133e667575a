//! Who may use the studio: whoever has its token, which only the user's own account can work out.
//!
//! The token comes from a secret that is kept between runs, so that an open page carries on across a restart.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, PersistError};

use crate::folder::digest;
use crate::store;

const VERSION: u32 = 1;

/// The secret as it is stored. Released versions of this format must stay readable.
#[derive(Deserialize, Serialize)]
pub struct Secret {
    version: u32,
    secret: [u8; 32],
}

/// What lets a browser into the studio of one folder.
#[derive(Clone)]
pub struct Access {
    pub token: String,
    /// The path that the page and its routes are under, with no slash at its end.
    ///
    /// A browser sends a cookie to every port of its host, but only under the cookie's path. No other server can
    /// guess this one, so none is sent the token, and the cookies of two studios do not displace each other.
    pub home: String,
}

impl Secret {
    pub fn random() -> io::Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        Ok(Self { version: VERSION, secret })
    }

    /// Reads the user's own secret, and makes it if this is the first run.
    pub fn kept() -> io::Result<Self> {
        let path = secret_path()?;
        let named = |error: io::Error| io::Error::other(format!("`{}`: {error}", path.display()));
        Self::kept_at(&path).map_err(named)
    }

    fn kept_at(path: &Path) -> io::Result<Self> {
        match File::open(path) {
            Ok(file) if is_private(&file)? => return Self::read(file),
            // Someone else may have read it, so it is a secret no longer.
            Ok(_) => fs::remove_file(path)?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        let folder = path.parent().unwrap_or(path);
        store::create_private_folder(folder)?;
        // A temporary file is private from its first moment.
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(&Self::random()?)?)?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(PersistError { error, .. }) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            // Of two studios that start together, both take the secret of the first.
            _ => Self::read(File::open(path)?),
        }
    }

    fn read(file: File) -> io::Result<Self> {
        let secret: Self = serde_json::from_reader(io::BufReader::new(file))?;
        if secret.version != VERSION {
            let version = secret.version;
            return Err(io::Error::other(format!(
                "it is of version {version}, and this release reads {VERSION}"
            )));
        }
        Ok(secret)
    }

    /// Each folder gets a token of its own, so that giving away one studio's address gives away no other folder.
    pub fn access_to(&self, folder: &Path) -> Access {
        // The digest is half of a SHA-256, so one cannot be extended to that of a longer path.
        let derive =
            |purpose: &[u8]| digest([&self.secret, purpose, folder.as_os_str().as_encoded_bytes()].concat());
        Access { token: derive(b"token "), home: format!("/{:.16}", derive(b"home ")) }
    }
}

impl Access {
    pub fn accepts(&self, token: &str) -> bool {
        constant_time_eq::constant_time_eq(token.as_bytes(), self.token.as_bytes())
    }
}

fn secret_path() -> io::Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
    // Windows has no folder for state. Its cache is the one that stays on the machine.
    let state = folders.state_dir().unwrap_or_else(|| folders.cache_dir());
    Ok(state.join("screentone").join("studio-secret.json"))
}

#[cfg(unix)]
fn is_private(file: &File) -> io::Result<bool> {
    use std::os::unix::fs::PermissionsExt;
    Ok(file.metadata()?.permissions().mode() & 0o077 == 0)
}

/// Elsewhere a file takes the rights of its folder, which is the user's own.
#[cfg(not(unix))]
fn is_private(_: &File) -> io::Result<bool> {
    Ok(true)
}
