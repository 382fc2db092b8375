//! Word's pictures for numbers and dates, such as `#,##0.00` and `d MMMM yyyy`. They look like a
//! spreadsheet's, but letters are plain text in the first, and `%` does not multiply.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rust_decimal::{Decimal, RoundingStrategy};

/// `None` unless the value is a plain number, and the picture has a place for one.
pub fn number(value: &str, picture: &str) -> Option<String> {
    static FIGURE: LazyLock<Regex> =
        pattern!(r"'[^']*'|[,.]?[0#](?:(?:[0#,. \u{A0}()-]|'[^']*')*[0#])?");
    let value: Decimal = value.parse().ok()?;
    let sections = Vec::from_iter(picture.split(';'));
    let own = sections.get(if value.is_zero() { 2 } else { usize::from(value.is_sign_negative()) });
    let sign = if value < Decimal::ZERO && own.is_none() { "-" } else { "" };
    let picture = own.unwrap_or(&sections[0]);
    let figure = FIGURE.find_iter(picture).find(|it| !it.as_str().starts_with('\''))?;
    let (before, after) = (&picture[..figure.start()], &picture[figure.end()..]);
    let figure = digits(value.abs(), &figure.as_str().replace('\'', ""));
    Some(format!("{sign}{before}{figure}{after}").replace('\'', ""))
}

fn digits(value: Decimal, figure: &str) -> String {
    // The last mark is the decimal one, unless it stands alone before three places, as in `#,##0`.
    let is_grouping = |at: &usize| {
        let (mark, rest) = figure[*at..].split_at(1);
        let is_alone = figure.matches([',', '.']).all(|it| it == mark);
        is_alone && rest.len() == 3 && (mark == "," || rest == "##0")
    };
    let point = figure.rfind([',', '.']).filter(|at| !is_grouping(at));
    let (whole, fraction) = figure.split_at(point.unwrap_or(figure.len()));
    let places = fraction.matches(['0', '#']).count();
    let rounded =
        value.round_dp_with_strategy(places as u32, RoundingStrategy::MidpointAwayFromZero);
    let text = format!("{rounded:.places$}");
    let (units, decimals) = text.split_once('.').unwrap_or((&text, ""));
    let units = format!(
        "{:0>1$}",
        units.trim_start_matches('0'),
        whole.matches('0').count().max(usize::from(places == 0))
    );
    let mark =
        whole.chars().rev().nth(3).filter(|it| ",. \u{A0}".contains(*it) && whole.contains('#'));
    let mark = mark.or(whole.chars().find(|it| ",.".contains(*it)));
    let mut result = Vec::new();
    let mut layout = whole.chars().rev().filter(|_| mark.is_none()).peekable();
    for (index, digit) in units.chars().rev().enumerate() {
        result.extend(mark.filter(|_| index > 0 && index % 3 == 0));
        result.extend(std::iter::from_fn(|| layout.next_if(|it| !"0#".contains(*it))));
        layout.next();
        result.push(digit);
    }
    let kept = decimals.trim_end_matches('0').len().max(fraction.matches('0').count());
    result.iter().rev().collect::<String>() + &fraction[..usize::from(kept > 0)] + &decimals[..kept]
}

/// A date's picture as a form for `strftime`. `None` if it has other letters.
pub fn date_form(picture: &str) -> Option<String> {
    static PART: LazyLock<Regex> = pattern!(r"'[^']*'|(?i:am/pm)|[dD]+|M+|[yY]+|H+|h+|m+|s+|\pL|%");
    let mut is_known = true;
    let form = PART.replace_all(picture, |part: &Captures| {
        match &*part[0].replace('D', "d").replace('Y', "y") {
            _ if part[0].starts_with('\'') => part[0].trim_matches('\'').replace('%', "%%"),
            code => {
                let all = "d %-d dd %d ddd %a dddd %A M %-m MM %m MMM %b MMMM %B yy %y yyyy %Y \
                       H %-H HH %H h %-I hh %I m %-M mm %M s %-S ss %S am/pm %p AM/PM %p";
                let all = Vec::from_iter(all.split(' '));
                let own = all.chunks(2).find(|pair| pair[0] == code);
                is_known &= own.is_some();
                own.map_or("", |pair| pair[1]).to_owned()
            }
        }
    });
    is_known.then(|| form.into_owned())
}

/// The day that a text shows in a picture, as Word stores it.
pub fn stored_date(text: &str, picture: &str) -> Option<String> {
    let day = jiff::civil::Date::strptime(date_form(picture)?, text).ok()?;
    Some(format!("{day}T00:00:00Z"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_laid_out_as_word_does() {
        for (value, picture, expected) in [
            ("1234.5", "USD #,##0.00", "USD 1,234.50"),
            ("1234.5", "#,##0.00 'EUR'", "1,234.50 EUR"),
            ("1234567.5", "#.##0,00 €", "1.234.567,50 €"),
            ("1234.5", "$#,##0", "$1,235"),
            ("1234.5", ",0.00", "1,234.50"),
            ("2.675", "0.00", "2.68"),
            ("0.5", "0.##", "0.5"),
            ("15", "0%", "15%"),
            ("501", "00000", "00501"),
            ("5551234567", "000'-'000'-'0000", "555-123-4567"),
            ("-50", "$0.00", "-$50.00"),
            ("-50", "$0.00;($0.00)", "($50.00)"),
        ] {
            assert_eq!(number(value, picture).unwrap(), expected, "{picture}");
        }
        assert_eq!(number("$12", "0.00"), None);
    }

    #[test]
    fn a_shown_date_is_stored_as_a_day() {
        assert_eq!(
            stored_date("4 de March 2027", "d 'de' MMMM yyyy").unwrap(),
            "2027-03-04T00:00:00Z"
        );
        assert_eq!(date_form("first draft"), None);
    }
}
