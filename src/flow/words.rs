//! Compares texts without what varies by nature: case, punctuation, numbers, ids, dates and times.

const TIME_WORDS: &str = "ago am pm now just today yesterday tomorrow second sec minute min hour day week month year \
    january february march april may june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec \
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun a an one";
/// Before these words, a message says the opposite. The `t` is that of `wasn't`.
const NEGATIONS: [&str; 5] = ["not", "no", "never", "t", "cannot"];

/// The words of a text that another run would have too, in lower case and without a plural's ending.
pub fn stable_words(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    let singular = |word: &'_ str| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned();
    words.map(singular).filter(|word| !varies(word)).collect()
}

fn varies(word: &str) -> bool {
    let may_be_hash = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    may_be_hash || word.contains(char::is_numeric) || TIME_WORDS.split(' ').any(|known| known == word)
}

/// Whether a text has the expected words in a row, and does not deny them.
pub fn says(text: &str, expected: &str) -> bool {
    let words = stable_words(text);
    let mut wanted = stable_words(expected);
    // A text that was clipped may end in half a word.
    if expected.ends_with('…') {
        wanted.pop();
    }
    let is_denied =
        |start: usize| words[start.saturating_sub(2)..start].iter().any(|word| NEGATIONS.contains(&word.as_str()));
    wanted.is_empty() || words.windows(wanted.len()).enumerate().any(|(start, run)| run == wanted && !is_denied(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_counts_and_ids_may_differ_and_the_meaning_may_not() {
        for (text, expected, holds) in [
            ("Order #88 placed on Tue 3 Mar, 09:15", "Order #7 placed on Friday 1 January, 23:00", true),
            ("1 item, id 9f3a-cafe-11", "12 items, id dead-beef-02", true),
            ("Welcome back, ANN!", "welcome back ann", true),
            ("Welcome bob", "Welcome ann", false),
            ("Card declined", "Payment accepted", false),
            ("Payment not accepted", "Payment accepted", false),
            ("Your changes weren't saved", "Saved", false),
            ("Could not be saved", "Saved", false),
            ("A long story", "A long sto…", true),
        ] {
            assert_eq!(says(text, expected), holds, "{text} / {expected}");
        }
    }
}
