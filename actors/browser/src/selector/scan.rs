//! Finds its way through quotes and brackets.

/// The characters outside all quotes and brackets, with their offsets. The outermost brackets are among them.
fn top_level(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quote, mut escaped, mut previous) = (0_usize, None, false, ' ');
    text.char_indices().filter(move |&(at, character)| {
        let before = previous;
        if !character.is_whitespace() {
            previous = character;
        }
        if std::mem::take(&mut escaped) {
            return false;
        }
        match (character, quote) {
            ('\\', _) => escaped = true,
            (_, Some(open)) => quote = (character != open).then_some(open),
            ('"' | '\'' | '`', None) => quote = Some(character),
            // A regular expression where a value belongs, and not an XPath's `(//`.
            ('/', None)
                if "(,:=".contains(before) && !text[at + 1..].starts_with('/') && text[at + 1..].contains('/') =>
            {
                quote = Some('/')
            }
            ('(' | '[' | '{', None) => {
                depth += 1;
                return depth == 1;
            }
            (')' | ']' | '}', None) => {
                depth = depth.saturating_sub(1);
                return depth == 0;
            }
            _ => return depth == 0,
        }
        false
    })
}

pub fn find_top_level(text: &str, wanted: &str) -> Option<usize> {
    top_level(text).map(|(at, _)| at).find(|&at| text[at..].starts_with(wanted))
}

pub fn position_top_level(text: &str, wanted: impl Fn(char) -> bool) -> Option<usize> {
    top_level(text).find(|&(_, character)| wanted(character)).map(|(at, _)| at)
}

pub fn split_top_level(text: &str, separator: char) -> Vec<&str> {
    let mut start = 0;
    let ends = top_level(text).filter(|&(_, character)| character == separator).map(|(at, _)| at).chain([text.len()]);
    ends.map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

/// For text that begins with a bracket: what is inside it, and what follows it.
pub fn bracketed(text: &str) -> Option<(&str, &str)> {
    let end = text
        .starts_with(['(', '[', '{'])
        .then(|| position_top_level(text, |character| ")]}".contains(character)))??;
    Some((&text[1..end], &text[end + 1..]))
}

pub fn is_balanced(text: &str) -> bool {
    top_level(&format!("{text} ")).last().is_some_and(|(at, _)| at == text.len())
}

/// The content of text that is one quoted string.
pub fn unquote(text: &str) -> Option<String> {
    let mut characters = text.chars();
    let quote = characters.next().filter(|first| "\"'`".contains(*first))?;
    let mut content = String::new();
    loop {
        content.push(match characters.next()? {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                other => other,
            },
            character if character == quote => return characters.next().is_none().then_some(content),
            character => character,
        });
    }
}
