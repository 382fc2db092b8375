//! Tells English from other languages, by script and by the commonest words.

use super::words::Words;

static ENGLISH: Words = Words::new(
    "about after all and any are at be been before but by can could each for from had has have he
     her his how if into is it its may more must not of on or our please shall she should than
     thank that the their them then there these they this to us was we were what when which who
     will with would you your",
);

/// Common in a language that is written in Latin letters, and rare in English.
static FOREIGN: Words = Words::new(
    "aan adalah akan al alla anche anda att au auch auf aus aux av avec bei bir bitte bu ce ces
     cette che como con da dalam dan dans dari das de dei del della dem den dengan der des det deze
     di die dit dla du een ein eine einen einer el elle em en er es est esta este et ett favor fra
     geehrte gli gracias grazie har het ich ihr ihre ihren ik ikke il ile ini inte ist itu ja jag
     je jeg jest jsem kami ke kun la las le les lo los mais merci mit na nach naar nad nicht nie
     niet non nos notre nous och oder og oli op ovat para pas pero por pour que questo qui se sehr
     sich sie sind som sono sont su sua sur sus til tidak um uma un una und une uns untuk uw va van
     ve voor vor vos votre vous werden wij wir wird wordt yang za ze zijn zu zum zur",
);

/// Whether prose is English. True when unsure, as on short text.
pub fn looks_english(prose: &str) -> bool {
    let (mut latin, mut other_scripts) = (0, 0);
    let (mut english, mut foreign) = (0, 0);
    // Code in backticks is in no language.
    let outside_code = prose.split('`').step_by(2);
    let tokens =
        outside_code.flat_map(str::split_whitespace).filter(|token| !token.contains(['/', '@']));
    for (index, word) in
        tokens.flat_map(|token| token.split(|c: char| !c.is_alphabetic())).enumerate()
    {
        for c in word.chars() {
            match c {
                ..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' => latin += 1,
                // One of these says as much as a few letters.
                '\u{2E80}'.. => other_scripts += 3,
                _ => other_scripts += 1,
            }
        }
        let lower = word.to_lowercase();
        // A capital inside a sentence is a name, and names come from everywhere.
        let may_be_name = index > 0 && lower != word && !["Sie", "Ihr", "Ihre"].contains(&word);
        english += usize::from(ENGLISH.has(&lower));
        foreign +=
            usize::from(!may_be_name && (FOREIGN.has(&lower) || lower == word && !word.is_ascii()));
    }
    let in_other_script = other_scripts >= 4 && other_scripts > latin && english < 2;
    let mostly_other_script = other_scripts >= 4 && other_scripts > 2 * latin;
    !(in_other_script || mostly_other_script || foreign >= 2 && foreign > 2 * english)
}
