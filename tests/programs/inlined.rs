//! Plenty of inlined calls, in generic code and closures. It is only compiled.
use std::collections::BTreeMap;

#[inline(never)]
fn count_words(words: &[String]) -> Vec<(usize, &str)> {
    let mut counts = BTreeMap::new();
    for word in words.iter().flat_map(|line| line.split_whitespace()) {
        *counts.entry(word).or_insert(0) += 1;
    }
    let mut sorted: Vec<_> = counts.into_iter().map(|(word, count)| (count, word)).collect();
    sorted.sort();
    sorted
}

fn main() {
    println!("{:?}", count_words(&std::env::args().collect::<Vec<_>>()));
}
