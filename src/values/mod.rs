//! What a value is: where it starts and ends, when two are the same, what follows from some,
//! and how one fits between the words around a blank. Nothing here knows of documents or models.

mod amount;
mod basis;
mod calculate;
mod form;
mod frame;
mod name;
mod quantity;
mod same;
#[cfg(test)]
mod tests;
mod time;
mod units;
mod widen;

pub use amount::Amount;
pub use basis::check_basis;
pub use calculate::{Operation, Setting, Worked};
pub use form::Form;
pub use frame::{Frame, Mismatch};
pub use quantity::{is_numeral, quantities};
pub use same::is_same;
pub use time::{Clock, Day, Term};
pub use units::Unit;
pub use widen::widen;

/// Whether a text only says that a value is not known yet, or stands where one should.
pub fn is_placeholder(text: &str) -> bool {
    static PLACEHOLDER: std::sync::LazyLock<regex::Regex> = pattern!(
        r"(?xi) ^(?:
            [\s?\-–—_….]*
          | (?: tb[acd] | todo | fixme ) (?: [\s,:].* | \. )?
          | (?: unknown | not\ (?:yet\ )?known | not\ sure | to\ be\ \w+ed | placeholder ) \.?
          | (?: replace|change|fill ) [\ _-]? (?: me|this|in ) \.?
          | (?: insert|enter|your ) [\ _-] .* [\ _-] here | (?-i: (?: INSERT|YOUR ) _ [A-Z_]+ )
          | [$€£]? (?: x{1,2} [,.] )? xxx [x,./\ -]*
          | lorem\ ipsum .*
          | .* (?: ___ | \x{FFFC} ) .*
        )$"
    );
    PLACEHOLDER.is_match(text)
}

/// Whether a full stop after this text would belong to its last word.
pub fn ends_in_abbreviation(text: &str) -> bool {
    static ABBREVIATION: std::sync::LazyLock<regex::Regex> = pattern!(
        r"(?i)(?:^|[^\w.])(?:\pL|\pL+(?:\.\pL)+|ave|blvd|bros|co|corp|dept|dr|esq|etc|inc|jr|ltd|mrs?|ms|prof|rd|sr|st)$"
    );
    ABBREVIATION.is_match(text)
}
