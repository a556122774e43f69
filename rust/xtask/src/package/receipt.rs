//! The list of shipped files, by which an upgrade tells them from the user's.

use super::Contents;
use crate::files;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// Not hidden, so that it survives however the folder is copied.
pub const FILE: &str = "shipped.sha512";

/// In the format of `sha512sum`.
pub fn text(contents: &Contents) -> String {
    contents.iter().map(|(path, bytes)| format!("{}  {path}\n", files::checksum(bytes))).collect()
}

/// The checksum of each file that was shipped into `folder`; none if it has no receipt.
pub fn read(folder: &Path) -> HashMap<String, String> {
    let text = fs::read_to_string(folder.join(FILE)).unwrap_or_default();
    text.lines().filter_map(|line| line.split_once("  ")).map(|(sum, path)| (path.into(), sum.into())).collect()
}
