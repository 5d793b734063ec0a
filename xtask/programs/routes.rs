//! Shortest routes over a parsed map: ordered collections, trait objects, shared cells, wide integers and errors.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::error::Error;
use std::fmt::Write;
use std::rc::Rc;

type Roads = BTreeMap<String, Vec<(String, f64)>>;

fn parse(text: &str) -> Result<Roads, Box<dyn Error>> {
    let mut roads = Roads::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (ends, length) = line.rsplit_once(':').ok_or("no length")?;
        let (from, to) = ends.split_once("->").ok_or_else(|| format!("no arrow in {line:?}"))?;
        roads.entry(from.to_uppercase()).or_default().push((to.to_uppercase(), length.trim().parse()?));
    }
    Ok(roads)
}

fn distances<'a>(roads: &'a Roads, start: &'a str, toll: &dyn Fn(f64) -> u64) -> BTreeMap<&'a str, u64> {
    let (mut best, mut queue) = (BTreeMap::new(), BinaryHeap::from([Reverse((0u64, start))]));
    while let Some(Reverse((so_far, town))) = queue.pop() {
        if !best.contains_key(town) {
            best.insert(town, so_far);
            let onward = roads.get(town).into_iter().flatten();
            queue.extend(onward.map(|(to, length)| Reverse((so_far.saturating_add(toll(*length)), to.as_str()))));
        }
    }
    best
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut state, mut text) = (1u128, String::new());
    for _ in 0..600 {
        state = state.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(1);
        let [from, to, length, ..] = ((state >> 64) as u64).rotate_right(7).to_le_bytes();
        writeln!(text, "t{}->t{}: {:.2}", from % 90, to % 90, f64::from(length) / 7.0)?;
    }
    let (roads, recent) = (parse(&text)?, Rc::new(RefCell::new(VecDeque::new())));
    let seen = Rc::clone(&recent);
    let toll = move |length: f64| {
        let mut seen = seen.borrow_mut();
        seen.push_front(length);
        seen.truncate(8);
        length.abs().max(1.0).round() as u64
    };
    let mut far: Vec<_> = roads.keys().take(20).flat_map(|start| distances(&roads, start, &toll)).collect();
    far.sort_unstable_by_key(|&(town, distance)| (Reverse(distance), town));
    far.dedup_by_key(|entry| entry.1);
    let towns: BTreeSet<_> = far.chunks(3).map(|chunk| chunk[0].0).collect();
    println!("{:?} {} {:.1}", &far[..3], towns.len(), recent.borrow().iter().sum::<f64>());
    println!("{}", parse("a b: 1").unwrap_err());
    Ok(())
}
