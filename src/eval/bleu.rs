//! Corpus BLEU (Papineni and others, 2002) of text that is already tokenised. It equals
//! sacreBLEU's with `--tokenize none --smooth-method none`.

use std::collections::HashMap;

const ORDER: usize = 4;

/// From 0 to 100. Each output comes with its references.
pub fn bleu<'a>(pairs: impl IntoIterator<Item = (&'a str, Vec<&'a str>)>) -> f64 {
    let (mut matched, mut total) = ([0; ORDER], [0; ORDER]);
    let (mut length, mut wanted) = (0, 0);
    for (output, references) in pairs {
        let words = |text: &'a str| Vec::from_iter(text.split_whitespace());
        let (output, references) =
            (words(output), Vec::from_iter(references.into_iter().map(words)));
        length += output.len();
        let lengths = references.iter().map(Vec::len);
        wanted += lengths.min_by_key(|&it| (it.abs_diff(output.len()), it)).unwrap_or(0);
        for n in 1..=ORDER {
            let allowed: Vec<_> = references.iter().map(|words| counts(words, n)).collect();
            for (gram, count) in counts(&output, n) {
                let most = allowed.iter().filter_map(|counts| counts.get(gram)).max();
                matched[n - 1] += count.min(most.copied().unwrap_or(0));
                total[n - 1] += count;
            }
        }
    }
    if matched.contains(&0) {
        return 0.0;
    }
    let precision: f64 = (0..ORDER).map(|n| (matched[n] as f64 / total[n] as f64).ln()).sum();
    let brevity = (1.0 - wanted as f64 / length as f64).min(0.0);
    100.0 * (precision / ORDER as f64 + brevity).exp()
}

fn counts<'a>(words: &'a [&'a str], n: usize) -> HashMap<&'a [&'a str], usize> {
    let mut counts = HashMap::new();
    words.windows(n).for_each(|gram| *counts.entry(gram).or_default() += 1);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are sacreBLEU's.
    #[test]
    fn it_agrees_with_sacrebleu() {
        let outputs = ["the the cat sat on the mat .", "it is cold", "we saw a very big dog today"];
        let first = [
            "the cat sat on a mat .",
            "it is very cold out here",
            "we saw a very big dog there today",
        ];
        let second = ["a cat sat on the mat , purring .", "it is cold", "a big dog was seen today"];
        let one = bleu((0..3).map(|at| (outputs[at], vec![first[at]])));
        let two = bleu((0..3).map(|at| (outputs[at], vec![first[at], second[at]])));
        assert!((one - 50.9922).abs() < 1e-3 && (two - 78.7803).abs() < 1e-3, "{one} {two}");
        assert_eq!(bleu([("", vec!["a b"])]), 0.0);
    }
}
