//! Fills in a table whose cells are separated by commas.

use super::spot::Spot;

/// `None` if the fill is a part of a cell that has no quotes, and would end it.
pub fn quote(spot: &Spot, fill: &str) -> Option<String> {
    let (before, after) = (spot.before.trim(), spot.after.trim());
    let is_whole = (before.is_empty() || before.ends_with([',', ';']) || before == ":header:")
        && (after.is_empty() || after.starts_with([',', ';']));
    match fill.replace('"', "\"\"") {
        doubled if before.matches('"').count() % 2 == 1 => Some(doubled),
        plain if !fill.contains([',', ';', '"']) => Some(plain),
        doubled => is_whole.then(|| format!("\"{doubled}\"")),
    }
}
