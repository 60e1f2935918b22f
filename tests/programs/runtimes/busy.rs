//! Computes, sorts and allocates for the given number of milliseconds.
use std::time::{Duration, Instant};

#[inline(never)]
fn hot_loop(x: u64) -> u64 {
    (0..400_000).fold(x, |x, _| (x ^ x >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

#[inline(never)]
fn sort_words(x: u64) -> u64 {
    let mut words: Vec<_> = (0..2000).map(|i| format!("{:x}", x.wrapping_mul(i))).collect();
    words.sort();
    words[1].len() as u64
}

fn main() {
    let milliseconds = std::env::args().nth(1).unwrap().parse().unwrap();
    let end = Instant::now() + Duration::from_millis(milliseconds);
    let mut x = 1;
    while Instant::now() < end {
        x = hot_loop(x) ^ sort_words(x);
    }
    std::process::exit((x == 0) as i32);
}
