//! The README, the pages in `docs` and the programs of earlier manuals, as the tests read them.

use crate::files;
use anyhow::Result;
use std::fs;

/// The path and the text of each page.
fn pages() -> Result<Vec<(String, String)>> {
    let docs = files::list(&files::root().join("docs"))?;
    let paths = docs.iter().filter(|file| file.ends_with(".md")).map(|file| format!("docs/{file}"));
    let read = |path: String| Ok((path.clone(), fs::read_to_string(files::root().join(path))?));
    paths.chain(["README.md", "tests/promises/programs.md"].map(String::from)).map(read).collect()
}

/// A file name and a script for each GDScript sample.
pub fn samples() -> Result<Vec<(String, String)>> {
    let mut samples = Vec::new();
    for (path, text) in pages()? {
        let page = path.rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
        samples.extend(scripts_in(&text).into_iter().map(|(line, script)| (format!("{page}_{line}.gd"), script)));
    }
    Ok(samples)
}

/// Each comes with the line of its fence, and is padded so that an error gives its line on the page.
fn scripts_in(page: &str) -> Vec<(usize, String)> {
    let mut scripts = Vec::new();
    let mut lines = (1..).zip(page.lines());
    while let Some((number, fence)) = lines.find(|(_, line)| line.trim() == "```gdscript") {
        let indent = &fence[..fence.len() - fence.trim_start().len()];
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let script: String = body.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
        scripts.push((number, "\n".repeat(number) + &script));
    }
    scripts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_keep_their_line_numbers() {
        let page = "```gdscript\na\n```\n```sh\nb\n```\n  ```gdscript\n  c\n  \td\n  ```\n";
        assert_eq!(scripts_in(page), [(1, "\na\n".to_owned()), (7, "\n".repeat(7) + "c\n\td\n")]);
    }

    fn has_heading(page: &str, anchor: &str) -> bool {
        let mut headings = page.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
        let is_dropped = |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter);
        headings.any(|(_, title)| title.to_lowercase().replace(' ', "-").replace(is_dropped, "") == anchor)
    }

    #[test]
    fn every_link_resolves() {
        let mut broken = Vec::new();
        for (path, text) in pages().unwrap() {
            let page = files::root().join(&path);
            let prose: String = text.split("```").step_by(2).collect();
            let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
            for link in links.filter(|link| !link.contains("://")) {
                let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
                let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
                if !target.exists() || !(anchor.is_empty() || has_heading(&fs::read_to_string(target).unwrap(), anchor))
                {
                    broken.push(format!("{path}: {link}"));
                }
            }
        }
        assert!(broken.is_empty(), "{broken:#?}");
    }
}
