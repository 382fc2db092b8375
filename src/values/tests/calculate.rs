//! Arithmetic, against plain models of it.

use proptest::{prelude::*, test_runner::RngSeed};

use crate::values::{Form, Operation, Setting};

fn sure(operation: Operation, operands: &[&str]) -> Option<String> {
    operation
        .apply(operands, Setting::default())
        .filter(|it| it.is_sure)
        .map(|it| it.texts[0].clone())
}

fn days_in(year: i64, month: i64) -> i64 {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1]
}

fn iso(year: i64, month: i64, day: i64) -> String {
    format!("{year}-{month:02}-{day:02}")
}

fn cents(text: &str) -> i64 {
    (text.replace(['$', ','], "").parse::<f64>().unwrap() * 100.0).round() as i64
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn months_end_with_the_month_at_the_latest(year in 2095..2105_i64, month in 1..=12_i64, day in 27..=31_i64, term in 1..60_i64) {
        let day = day.min(days_in(year, month));
        let (end_year, end_month) = (year + (month - 1 + term) / 12, (month - 1 + term) % 12 + 1);
        let end = iso(end_year, end_month, day.min(days_in(end_year, end_month)));
        prop_assert_eq!(sure(Operation::Sum, &[&iso(year, month, day), &format!("{term} months")]), Some(end));
    }

    #[test]
    fn days_are_counted_through_leap_years(start in 1995..2105_i64, term in 1..1500_i64) {
        let (mut year, mut month, mut day) = (start, 2, 20 + term);
        while day > days_in(year, month) {
            (day, year, month) = (day - days_in(year, month), year + month / 12, month % 12 + 1);
        }
        prop_assert_eq!(sure(Operation::Sum, &[&iso(start, 2, 20), &format!("{term} days")]), Some(iso(year, month, day)));
    }

    #[test]
    fn money_is_exact_and_halves_round_up(price in 1..10_000_000_i64, tenths in 1..1000_i64) {
        let (typed, share) = (format!("${}.{:02}", price / 100, price % 100), format!("{}.{}%", tenths / 10, tenths % 10));
        prop_assert_eq!(cents(&sure(Operation::Product, &[&share, &typed]).unwrap()), (price * tenths + 500) / 1000);
        prop_assert_eq!(cents(&sure(Operation::Product, &[&tenths.to_string(), &typed]).unwrap()), price * tenths);
        prop_assert_eq!(cents(&sure(Operation::Sum, &[&typed, "$0.10", "$0.20"]).unwrap()), price + 30);
    }

    #[test]
    fn any_text_gives_a_result_or_none(text in "[0-9a-zMé$€%,.:/() -]{0,24}|[0-9]{1,40}( (days|h|years|million))?") {
        for operation in [Operation::Sum, Operation::Difference, Operation::Product, Operation::Quotient] {
            for other in [&text, "3 May 2027", "10:00", "$5"] {
                prop_assert!(operation.apply(&[other, &text], Setting::default()).is_none_or(|it| !it.texts.is_empty()));
            }
        }
    }
}

#[test]
fn a_result_is_written_as_its_operands_are() {
    for (operation, operands, result) in [
        (Operation::Product, ["3", "1.200,50 €"], "3.601,50 €"),
        (Operation::Product, ["1 h 30 min", "£40/hour"], "£60"),
        (Operation::Quotient, ["£100", "3 people"], "£33.33"),
        (Operation::Difference, ["91 hours", "72 hours"], "19 hours"),
        (Operation::Sum, ["March 3, 2027", "twelve (12) months"], "March 3, 2028"),
        (Operation::Sum, ["11:30 am", "45 minutes"], "12:15 pm"),
    ] {
        assert_eq!(sure(operation, &operands).as_deref(), Some(result));
    }
}

#[test]
fn what_is_not_plainly_right_has_no_sure_result() {
    for (operation, operands) in [
        (Operation::Sum, ["$5", "€5"]),
        (Operation::Sum, ["€1.200", "€5"]),
        (Operation::Product, ["6 weeks", "$900 a month"]),
        (Operation::Product, ["3-4", "$5"]),
        (Operation::Sum, ["2027-03-01", "at least 6 months"]),
        (Operation::Sum, ["2027-03-01", "30 days after delivery"]),
        (Operation::Sum, ["2027-03-01", "12 months, with 30 days notice"]),
        (Operation::Sum, ["2027-03-01", "5 business days"]),
        (Operation::Sum, ["3-5 March 2027", "1 week"]),
        (Operation::Difference, ["17:00 PST", "09:00 EST"]),
    ] {
        assert_eq!(sure(operation, &operands), None, "{operands:?}");
    }
    for name in ["Mr and Mrs Smith", "Acme Holdings Ltd", "Ms. van der Berg", "Dr Vane"] {
        assert_eq!(Form::FirstName.apply(name, Setting::default()), None, "{name}");
    }
}
