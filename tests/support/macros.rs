//! Assertions on text, and tests that run on each engine.

/// Makes a module for each behaviour, with a test for each engine.
macro_rules! on_each_engine {
    ($($(#[only($($engine:ident),*)])? fn $name:ident($page:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn story($page: &Page) $body

            engine_tests!($($($engine),*)?);
        }
    )*};
}

macro_rules! engine_tests {
    () => { engine_tests!(chromium, firefox, webkit); };
    ($($engine:ident),+) => {$(
        #[test]
        fn $engine() {
            story(&Page::on(stringify!($engine)));
        }
    )+};
}

macro_rules! assert_has {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = &$text;
        $(assert!(text.contains(&*$part), "{:?} is not in:\n{text}", $part);)+
    }};
}

macro_rules! assert_lacks {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = &$text;
        $(assert!(!text.contains(&*$part), "{:?} is in:\n{text}", $part);)+
    }};
}
