//! Checks what a finished library exports and imports, which is all that can be known of one that cannot be run.

use super::manifest;
use super::platform::Platform;
use anyhow::{Result, ensure};
use object::read::elf::ElfFile64;
use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Endianness, File, Object, ObjectSection, ObjectSymbol, elf};
use std::collections::BTreeSet;

/// How the names start of the libraries that every such system has.
fn system_libraries(platform: Platform) -> &'static [&'static str] {
    match platform.system() {
        "windows" => &["api-ms-win-", "bcryptprimitives.", "kernel32.", "msvcrt.", "ntdll.", "userenv.", "ws2_32."],
        "macos" | "ios" => &["/usr/lib/"],
        _ => &["ld-linux", "libc.so", "libdl.so", "libgcc_s.so", "liblog.so", "libm.so", "libpthread.so"],
    }
}

/// Fails if Godot could not load it on a bare system. Otherwise returns the libraries that it needs.
pub fn check(platform: Platform, bytes: &[u8]) -> Result<BTreeSet<String>> {
    let (file, entry) = (File::parse(bytes)?, manifest::entry_symbol()?);
    let is_entry = |name: &[u8]| name.strip_prefix(b"_").unwrap_or(name) == entry.as_bytes();
    let has_entry = match &file {
        File::Wasm(_) => file.symbols().any(|symbol| !symbol.is_undefined() && symbol.name_bytes().is_ok_and(is_entry)),
        _ => file.exports()?.iter().any(|export| is_entry(export.name())),
    };
    ensure!(has_entry, "the library for {} does not export {entry}", platform.name);
    let needed = needed_libraries(&file)?;
    let is_foreign =
        |name: &&String| !system_libraries(platform).iter().any(|start| name.to_lowercase().starts_with(start));
    let foreign = Vec::from_iter(needed.iter().filter(is_foreign));
    ensure!(foreign.is_empty(), "the library for {} needs {foreign:?}, which users do not have", platform.name);
    ensure!(
        !file
            .sections()
            .any(|section| section.name().is_ok_and(|name| name.contains("debug_info") || name == ".symtab")),
        "the library for {} is not stripped",
        platform.name
    );
    Ok(needed)
}

fn needed_libraries(file: &File) -> Result<BTreeSet<String>> {
    let names = match file {
        File::Elf64(file) => of_elf(file)?,
        File::MachO64(file) => of_mach_o(file)?,
        File::Wasm(_) => Vec::new(),
        _ => file.imports()?.iter().map(|import| import.library()).collect(),
    };
    Ok(names.into_iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}

fn of_elf<'a>(file: &ElfFile64<'a>) -> Result<Vec<&'a [u8]>> {
    use object::read::elf::Dyn;
    let (sections, endian) = (file.elf_section_table(), file.endian());
    let Some((entries, link)) = sections.dynamic(endian, file.data())? else { return Ok(Vec::new()) };
    let strings = sections.strings(endian, file.data(), link)?;
    let needed = entries.iter().filter(|entry| entry.tag32(endian) == Some(elf::DT_NEEDED));
    Ok(needed.map(|entry| entry.string(endian, strings)).collect::<Result<_, _>>()?)
}

fn of_mach_o<'a>(file: &MachOFile64<'a, Endianness>) -> Result<Vec<&'a [u8]>> {
    let mut names = Vec::new();
    for command in file.macho_load_commands()? {
        let command = command?;
        if let LoadCommandVariant::Dylib(library) = command.variant()? {
            names.push(command.string(file.endian(), library.dylib.name)?);
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_read_but_is_no_addon() -> Result<()> {
        let (bytes, host) = (std::fs::read(std::env::current_exe()?)?, Platform::host()?);
        assert!(!needed_libraries(&File::parse(&*bytes)?)?.is_empty());
        assert!(check(host, &bytes).unwrap_err().to_string().contains("does not export splineworks_init"));
        Ok(())
    }

    #[test]
    fn the_runtimes_of_compilers_are_not_part_of_windows() {
        for name in ["libgcc_s_seh-1.dll", "libwinpthread-1.dll", "vcruntime140.dll"] {
            assert!(!system_libraries(Platform::named("windows.x86_64")).iter().any(|start| name.starts_with(start)));
        }
    }
}
