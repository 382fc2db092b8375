//! Currencies, scales and units, each under all its spellings.

use std::{collections::HashMap, sync::LazyLock};

/// A line is a kind, and an entry is one unit's spellings. A spelling with a capital is matched as
/// it is, since `Mb` is not `MB`. The others are matched in any case, and in the plural.
const TABLE: &str = "
    money $,dollar,buck USD,usd,US$ CAD,cad,C$,CA$ AUD,aud,A$,AU$ NZD,nzd,NZ$ SGD,sgd,S$ HKD,HK$ MXN BRL,R$
    money €,eur,euro £,gbp,quid ¥ JPY,yen CNY,RMB,yuan ₹,inr,Rs,Rs.,rupee CHF,franc ₦,NGN,naira ₩,KRW ₽,RUB
    money ₺,TRY ₪,ILS ₱,PHP ฿,THB ₫,VND ₴,UAH zł,PLN Kč,CZK kr,kr. SEK NOK DKK HUF ZAR,rand KES,KSh AED SAR
    money pound cent,¢ pence
    scale thousand,k million,mn,Mio,Mio.,Millionen,millones billion,bn,Mrd,Mrd. trillion,tn lakh crore hundred
    share %,percent,pct,Prozent ‰ bp ppm
    time ms,millisecond µs,μs second,sec,s minute,min hour,hr,h day,d night week,wk month,mo,mth year,yr,annum
    data byte,B kB,KB,kb,kilobyte KiB MB,mb,megabyte MiB GB,gb,gigabyte GiB TB,tb,terabyte TiB Kb,kbit Mb,mbit Gb,gbit
    speed kbps mbps gbps mph kph knot,kt rpm Hz kHz MHz GHz
    mass µg,μg,mcg,microgram mg,milligram g,gram kg,kilo,kilogram lb oz,ounce ton tonne,t IU mmol mol
    volume ml,millilitre,milliliter cl dl litre,liter,l gallon,gal tsp,teaspoon tbsp,tablespoon m³,m3
    length nm µm,μm mm,millimetre,millimeter cm,centimetre,centimeter metre,meter,m km,kilometre,kilometer
    length inch,inches foot,feet,ft yard,yd mile,mi px,pixel
    area m²,m2,sqm ft²,sqft km² acre hectare,ha
    heat °,degree,deg °C,°c,℃,ºC,C,celsius °F,°f,℉,ºF,F,fahrenheit
    power W,watt mW kW,kw MW Wh kWh,kwh MWh V,volt kV mA mAh amp hp kcal kJ psi bar kPa MPa Nm dB";

/// A vague unit, and those that it may stand for.
const VAGUE: [(&str, &[&str]); 5] = [
    ("$", &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"]),
    ("¥", &["JPY", "CNY"]),
    ("kr", &["SEK", "NOK", "DKK"]),
    ("pound", &["£", "lb"]),
    ("°", &["°C", "°F"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub kind: &'static str,
    /// Its first spelling.
    pub name: &'static str,
}

static UNITS: LazyLock<HashMap<&str, Unit>> = LazyLock::new(|| {
    let mut units = HashMap::new();
    for (kind, entries) in TABLE.lines().filter_map(|line| line.trim().split_once(' ')) {
        for entry in entries.split(' ') {
            let name = entry.split(',').next().unwrap_or(entry);
            units.extend(entry.split(',').map(|spelling| (spelling, Unit { kind, name })));
        }
    }
    units
});

impl Unit {
    pub fn of(word: &str) -> Option<Self> {
        let lower = word.to_lowercase();
        let singular = lower.strip_suffix('s').filter(|rest| rest.len() > 1);
        // A lone capital is more often an initial or a label.
        let folded = (word.len() > 1 || word == "L" || word == "K").then_some(lower.as_str());
        [Some(word), folded, singular].into_iter().flatten().find_map(|it| UNITS.get(it).copied())
    }

    pub fn is_money(self) -> bool {
        self.kind == "money"
    }

    /// Whether nothing is lost or changed when a value in this unit is written beside `other`.
    pub fn goes_with(self, other: Self) -> bool {
        let stands_for =
            |(vague, all): &(&str, &[&str])| *vague == self.name && all.contains(&other.name);
        self == other || VAGUE.iter().any(stands_for) || (self.name, other.name) == ("USD", "$")
    }
}
