//! Names this build after its sources, so that the jar can tell its own library from any other.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

fn hash(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
    let mut paths = entries.collect::<Result<Vec<_>, _>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash(path, hasher))
}

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in ["src", "Cargo.lock"] {
        hash(Path::new(source), &mut hasher)?;
        println!("cargo::rerun-if-changed={source}");
    }
    let version = env!("CARGO_PKG_VERSION");
    println!("cargo::rustc-env=SPILLWAY_BUILD={version}+build.{:016x}", hasher.finish());
    Ok(())
}
