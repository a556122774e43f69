//! What an import has left out, and why.

use std::collections::{BTreeMap, BTreeSet};

/// Causes are made from a file's own words, so there could be any number.
const MAX_CAUSES: usize = 40;

#[derive(Default)]
pub(crate) struct Omissions {
    counts: BTreeMap<String, usize>,
    notes: BTreeSet<&'static str>,
}

impl Omissions {
    /// `cause` is worded for several, as in "ways are areas".
    pub fn add(&mut self, cause: &str) {
        self.add_many(1, cause);
    }

    pub fn add_many(&mut self, count: usize, cause: &str) {
        match self.counts.get_mut(cause) {
            Some(so_far) => *so_far += count,
            None if count > 0 => {
                let cause = if self.counts.len() < MAX_CAUSES { cause } else { "things are of other kinds" };
                *self.counts.entry(cause.into()).or_default() += count;
            }
            None => {}
        }
    }

    pub fn note(&mut self, sentence: &'static str) {
        self.notes.insert(sentence);
    }

    /// Each cause, the commonest first.
    pub fn sentences(&self) -> Vec<String> {
        let mut counts: Vec<_> = self.counts.iter().collect();
        counts.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let counted = counts.into_iter().map(|(cause, count)| format!("Left out: {count} of its {cause}."));
        self.notes.iter().map(ToString::to_string).chain(counted).collect()
    }
}
