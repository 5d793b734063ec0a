//! Iterator chains, collections, trait objects and drop glue. Needs only the standard library.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::fmt::Debug;

const SYLLABLES: [&str; 7] = ["an", "na", "te", "et", "or", "ro", "is"];

fn word(number: usize) -> String {
    let digits = std::iter::successors(Some(number), |rest| Some(rest / 7).filter(|rest| *rest > 0));
    digits.map(|rest| SYLLABLES[rest % 7]).collect()
}

fn main() {
    let text = (0..6000).map(|i| word(i * 31 % 2203)).collect::<Vec<_>>().join(" ");
    let mut anagrams: BTreeMap<Vec<char>, BTreeSet<&str>> = BTreeMap::new();
    let mut recent = VecDeque::new();
    let mut rhymes = 0;
    for word in text.split_whitespace() {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        anagrams.entry(letters).or_default().insert(word);
        rhymes += recent.iter().filter(|earlier: &&String| earlier.ends_with(&word[word.len() - 2..])).count();
        recent.push_front(word.to_lowercase());
        recent.truncate(4);
    }
    let mut families: BinaryHeap<_> = anagrams.values().map(|words| (words.len(), Reverse(words.first()))).collect();
    let results: [Box<dyn Debug>; 3] = [Box::new(anagrams.len()), Box::new(families.pop()), Box::new(rhymes)];
    results.iter().for_each(|result| println!("{result:?}"));
}
