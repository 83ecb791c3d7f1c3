//! AES in counter mode, as Hadoop's `CryptoOutputStream` applies it.

use aes::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use aes::{Aes128, Aes192, Aes256};
use ctr::Ctr128BE;

use crate::base::{Error, Result};

pub type Iv = [u8; 16];

pub fn fresh_iv() -> Result<Iv> {
    let mut iv = Iv::default();
    getrandom::fill(&mut iv).map_err(|cause| Error::Cipher(cause.to_string()))?;
    Ok(iv)
}

pub struct Cipher(Box<dyn StreamCipher + Send>);

impl Cipher {
    /// The key stream goes by the position in the file, not in what is encrypted.
    pub fn new(key: &[u8], iv: &Iv, position: u64) -> Result<Self> {
        match key.len() {
            16 => Self::start::<Ctr128BE<Aes128>>(key, iv, position),
            24 => Self::start::<Ctr128BE<Aes192>>(key, iv, position),
            _ => Self::start::<Ctr128BE<Aes256>>(key, iv, position),
        }
    }

    fn start<C>(key: &[u8], iv: &Iv, position: u64) -> Result<Self>
    where
        C: KeyIvInit + StreamCipher + StreamCipherSeek + Send + 'static,
    {
        let wrong_length = |_| Error::Cipher(format!("AES has no key of {} bits", 8 * key.len()));
        let mut cipher = C::new_from_slices(key, iv).map_err(wrong_length)?;
        cipher.seek(position);
        Ok(Self(Box::new(cipher)))
    }

    pub fn apply(&mut self, bytes: &mut [u8]) {
        self.0.apply_keystream(bytes);
    }
}
