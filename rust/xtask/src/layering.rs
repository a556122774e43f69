//! Checks that a crate's top-level modules depend one way.

use crate::files;
use anyhow::{Result, bail};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{TokenStream, TokenTree};
use std::fs;

pub fn check() -> Result<()> {
    for name in ["path", "mesh", "layers", "pipes", "roads", "traffic", "terrain", "maps", "scheduler", "extension"] {
        let folder = files::root().join("rust").join(name).join("src");
        let read = |file: String| Ok((fs::read_to_string(folder.join(&file))?, file));
        let sources: Vec<(String, String)> = files::list(&folder)?.into_iter().map(read).collect::<Result<_>>()?;
        if let Some(cycle) = find_cycle(&sources)? {
            bail!("in rust/{name}, these modules depend on each other: {cycle}");
        }
    }
    Ok(())
}

/// `sources` holds the text and the path of each file.
fn find_cycle(sources: &[(String, String)]) -> Result<Option<String>> {
    let mut uses = Vec::new();
    for (text, file) in sources.iter().filter(|(_, file)| file != "lib.rs") {
        let path = file.trim_end_matches(".rs").trim_end_matches("/mod");
        let Ok(tokens) = text.split("#[cfg(test)]").next().unwrap_or_default().parse() else {
            bail!("{file} is not Rust")
        };
        let module = path.split('/').next().unwrap_or(path);
        uses.extend(named_from_root(tokens, path.split('/').count()).into_iter().map(|used| (module, used)));
    }
    let graph: DiGraphMap<&str, ()> = uses.iter().map(|(module, used)| (*module, used.as_str())).collect();
    Ok(tarjan_scc(&graph).into_iter().find(|members| members.len() > 1).map(|members| members.join(", ")))
}

/// The names that follow `crate::`, or enough `super::` to reach the root from `depth` modules down.
fn named_from_root(tokens: TokenStream, depth: usize) -> Vec<String> {
    let (mut names, mut climbed) = (Vec::new(), 0);
    for token in tokens {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => continue,
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                climbed += if word == "crate" { depth } else { 1 };
                continue;
            }
            TokenTree::Ident(name) if climbed >= depth => names.push(name.to_string()),
            TokenTree::Group(list) if climbed >= depth => {
                let items = list.stream().to_string();
                names.extend(
                    items
                        .split(',')
                        .filter_map(|item| item.split([':', ' ']).find(|word| !word.is_empty()))
                        .map(String::from),
                );
            }
            TokenTree::Group(group) => names.extend(named_from_root(group.stream(), depth)),
            _ => {}
        }
        climbed = 0;
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_cycle(last: &str) -> bool {
        let sources =
            [("use crate::b::Thing;", "a.rs"), ("fn f() { crate::c::g() }", "b/inner.rs"), (last, "c/mod.rs")];
        find_cycle(&sources.map(|(text, file)| (text.into(), file.into()))).unwrap().is_some()
    }

    #[test]
    fn a_cycle_is_found_however_it_is_written() {
        for last in [
            "use crate::a;",
            "use crate::{d, a::Thing};",
            "use super::a::Thing;",
            "macro_rules! m { () => { $crate::b::f() } }",
        ] {
            assert!(has_cycle(last), "{last}");
        }
        for last in
            ["use crate::c::own;", "// crate::a", "pub(crate) fn a() {}", "#[cfg(test)] mod tests { use crate::a; }"]
        {
            assert!(!has_cycle(last), "{last}");
        }
    }
}
