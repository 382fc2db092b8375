//! Units and currencies, each under all its spellings.

/// The first spelling of a unit.
pub type Unit = &'static str;

const UNITS: &str = "%,percent,pct ms,millisecond second,sec,s minute,min hour,hr,h day night week,wk
    month,mo year,yr byte kb,kib,kilobyte mb,mib,megabyte gb,gib,gigabyte tb,tib,terabyte mg g,gram
    kg,kilo,kilogram lb oz,ounce ton,tonne ml litre,liter,l mm cm metre,meter,m km,kilometre,kilometer
    inch,inches foot,feet,ft mile degree,°c,°f,° px,pixel mph kw kwh watt volt";

const CURRENCIES: &str = "$,usd,dollar,cad,aud,nzd €,eur,euro £,gbp,pound ¥,jpy,yen,cny,yuan
    ₹,inr,rupee chf,franc";

fn look_up(table: &'static str, word: &str) -> Option<Unit> {
    let word = word.to_lowercase();
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(&word);
    let is_spelled = |entry: &&str| entry.split(',').any(|it| it == word || it == singular);
    table.split_whitespace().find(is_spelled)?.split(',').next()
}

pub fn unit(word: &str) -> Option<Unit> {
    look_up(UNITS, word)
}

pub fn currency(word: &str) -> Option<Unit> {
    look_up(CURRENCIES, word)
}
