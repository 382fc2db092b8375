//! Regular expressions that are part of the program.

/// A `LazyLock<Regex>`, from the arguments of `format!`, or from one literal as it is.
macro_rules! pattern {
    ($literal:literal) => {
        std::sync::LazyLock::new(|| regex::Regex::new($literal).expect("the pattern is valid"))
    };
    ($($format:tt)+) => {
        std::sync::LazyLock::new(|| {
            regex::Regex::new(&format!($($format)+)).expect("the pattern is valid")
        })
    };
}
