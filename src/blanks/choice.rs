//! The options that a label lists.

/// An option has at most this many words. Without a sign between them, it takes fewer to be sure.
const LONGEST: usize = 10;
const LONGEST_IN_WORDS: usize = 3;

/// A label such as `is/is not`, `granted | refused`, `tea or coffee` or `Size: S | M | L`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice<'a> {
    /// What stands before the colon.
    pub title: Option<&'a str>,
    /// Two or more.
    pub options: Vec<&'a str>,
}

impl<'a> Choice<'a> {
    /// It goes by the shape alone, so `City/Town` is one too.
    pub fn of(label: &'a str) -> Option<Self> {
        let sign = [" | ", " / ", "|", "/", " or "].into_iter().find(|it| label.contains(it))?;
        let title = label[..label.find(sign)?].rsplit_once(": ").map(|(title, _)| title);
        let list = &label[title.map_or(0, |title| title.len() + 2)..];
        let in_words = sign == " or ";
        let parts = list.split(sign).flat_map(|part| part.split(move |c| in_words && c == ','));
        let options = parts.map(str::trim).filter(|it| !in_words || !it.is_empty());
        let options: Vec<_> = options.collect();
        let longest = if in_words { LONGEST_IN_WORDS } else { LONGEST };
        let is_mask = |option: &str| ["dd", "mm", "yyyy"].contains(&&*option.to_lowercase());
        let is_option = |option: &&str| {
            option.contains(char::is_alphanumeric)
                && (sign == " | " || option.split(' ').count() <= longest && !is_mask(option))
        };
        let is_example = label.contains("e.g.")
            || label.contains("://")
            || label.contains(":mm")
            || label.ends_with("yy)");
        (options.len() > 1 && !is_example && options.iter().all(is_option))
            .then_some(Self { title, options })
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.options.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_split_at_the_widest_sign() {
        let options = |label| Choice::of(label).map(|it| Vec::from_iter(it.texts()).join("+"));
        assert_eq!(options("is/is not").unwrap(), "is+is not");
        assert_eq!(options("Cover: Yes | No | N/A").unwrap(), "Yes+No+N/A");
        assert_eq!(options("low, medium, or high").unwrap(), "low+medium+high");
        for label in ["DD/MM/YYYY", "Name", "and/", "the name of the buyer or seller"] {
            assert_eq!(options(label), None, "{label}");
        }
    }
}
