//! Compares texts without what varies by nature: case, punctuation, numbers, ids, dates and times.

use super::Values;

const TIME_WORDS: &str = "ago am pm now just today yesterday tomorrow morning afternoon evening second sec minute min hour day week month year \
    january february march april may june july august september october november december \
    jan feb mar apr jun jul aug sep sept oct nov dec \
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun a an one";
/// Before these words, a message says the opposite. The `t` is that of `wasn't`.
const NEGATIONS: [&str; 5] = ["not", "no", "never", "t", "cannot"];

const FAILURE_WORDS: [&str; 13] = [
    "cannot",
    "couldn",
    "declined",
    "denied",
    "error",
    "failed",
    "failure",
    "forbidden",
    "incorrect",
    "invalid",
    "refused",
    "unable",
    "wrong",
];

/// A text's words, in lower case and without a plural's ending.
fn words_of(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()).collect()
}

/// The words of a text that another run would have too.
pub fn stable_words(text: &str) -> Vec<String> {
    words_keeping(text, &[])
}

fn words_keeping(text: &str, kept: &[String]) -> Vec<String> {
    words_of(text).into_iter().filter(|word| kept.contains(word) || !varies(word)).collect()
}

/// The words of the values that an expected text holds. These were asked for, so they may not vary.
fn given_words(expected: &str, values: &Values) -> Vec<String> {
    let expected = words_of(expected);
    let is_expected = |words: &Vec<String>| !words.is_empty() && expected.windows(words.len()).any(|run| run == words);
    values.0.values().map(|value| words_of(value)).filter(is_expected).flatten().collect()
}

pub fn tells_of_failure(text: &str) -> bool {
    words_of(text).iter().any(|word| FAILURE_WORDS.contains(&word.as_str()))
}

/// A segment with capitals inside it may be a random id, so any other such segment will do.
pub fn is_same_path(path: &str, expected: &str, values: &Values) -> bool {
    let kept = given_words(expected, values);
    let may_be_id = |segment: &&str| {
        segment.len() >= 6
            && segment.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && segment[1..].contains(char::is_uppercase)
            && !kept.contains(&segment.to_lowercase())
    };
    let lasting_words = |path: &str| {
        let segments = path.split('/').filter(|segment| !may_be_id(segment));
        segments.flat_map(|segment| words_keeping(segment, &kept)).collect::<Vec<_>>()
    };
    lasting_words(path) == lasting_words(expected)
}

fn varies(word: &str) -> bool {
    let may_be_hash = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    may_be_hash || word.contains(char::is_numeric) || TIME_WORDS.split(' ').any(|known| known == word)
}

/// Whether a text has the expected words in a row, and does not deny them.
pub fn says(text: &str, expected: &str, values: &Values) -> bool {
    let kept = given_words(expected, values);
    let words = words_keeping(text, &kept);
    let mut wanted = words_keeping(expected, &kept);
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
            ("Order 13 deleted", "Order 99 deleted", false),
            ("Order 99 deleted at 10:15", "Order 99 deleted at 08:00", true),
            ("A long story", "A long sto…", true),
        ] {
            assert_eq!(
                says(text, expected, &Values([("id".into(), "99".into())].into())),
                holds,
                "{text} / {expected}"
            );
        }
    }
}
