//! Assertions on text, and tests that run on each engine.

/// Runs each named `fn(&Page)` on every engine, or on those in `.only(..)`. A test is named `function::engine`.
///
/// The functions stand outside the macro, where rustfmt formats them. One that is not named here is unused code.
///
/// A story has a browser of its own. One that needs no more than a tab of its own is listed after `in_a_new_tab:`.
/// `scripts/test --quick` runs all of them on Chromium alone.
macro_rules! on_each_engine {
    (in_a_new_tab: $($stories:tt)+) => { on_each_engine!(@ in_a_new_tab, $($stories)+); };
    (@ $run:ident, $($story:ident $(.only($($engine:ident),+))?),+ $(,)?) => {$(
        mod $story {
            engine_tests!($run, $story $($(, $engine)+)?);
        }
    )+};
    ($($stories:tt)+) => { on_each_engine!(@ in_a_new_browser, $($stories)+); };
}

macro_rules! engine_tests {
    ($run:ident, $story:ident) => { engine_tests!($run, $story, chromium, firefox, webkit); };
    ($run:ident, $story:ident, $($engine:ident),+) => { $(engine_test!($run, $story, $engine);)+ };
}

macro_rules! engine_test {
    ($run:ident, $story:ident, firefox) => { engine_test!(@ slow, $run, $story, firefox); };
    ($run:ident, $story:ident, webkit) => { engine_test!(@ slow, $run, $story, webkit); };
    (@ slow, $run:ident, $story:ident, $engine:ident) => {
        engine_test!($run, $story, $engine, ignore = "scripts/test runs this, unless it is given --quick");
    };
    ($run:ident, $story:ident, $engine:ident $(, $attribute:meta)?) => {
        #[test]
        $(#[$attribute])?
        fn $engine() {
            $crate::support::$run(stringify!($engine), super::$story);
        }
    };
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
