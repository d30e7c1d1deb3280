//! What a text claims, what was measured, and the verdict.

use super::sample::Sample;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Verdict {
    Holds,
    Fails,
    Untestable,
}

impl Verdict {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "does not hold",
            Self::Untestable => "cannot be tested",
        }
    }
}

pub(super) struct Claim {
    pub(super) text: String,
    pub(super) measured: String,
    pub(super) verdict: Verdict,
}

impl Claim {
    pub(super) fn judged(
        text: impl Into<String>,
        measured: impl Into<String>,
        holds: bool,
    ) -> Self {
        let verdict = if holds { Verdict::Holds } else { Verdict::Fails };
        Self { text: text.into(), measured: measured.into(), verdict }
    }

    pub(super) fn untested(text: impl Into<String>, why: impl Into<String>) -> Self {
        Self { text: text.into(), measured: why.into(), verdict: Verdict::Untestable }
    }

    /// A claim that holds if every named lead [is positive](Sample::is_positive), and large enough to
    /// show in so many decimals. `measure` says what the leads are.
    pub(super) fn leads<N: AsRef<str>>(
        text: impl Into<String>,
        (measure, decimals): (&str, usize),
        leads: impl IntoIterator<Item = (N, Sample)>,
    ) -> Self {
        let leads: Vec<(N, Sample)> = leads.into_iter().collect();
        let shows = |lead: &Sample| lead.mean() >= 0.5 * 0.1_f64.powi(decimals as i32);
        let clear = leads.iter().filter(|(_, lead)| lead.is_positive() && shows(lead)).count();
        let each =
            list(&leads, |(name, lead)| format!("{} {}", name.as_ref(), lead.signed(decimals)));
        let measured = format!("{measure}: {each}. Clearly above 0 in {clear} of {}.", leads.len());
        Self::judged(text, measured, clear > 0 && clear == leads.len())
    }

    /// Withdraws the verdict: what was measured is a stand-in for the text's rival or data.
    pub(super) fn on_stand_in(self, stand_in: &str) -> Self {
        let outcome = if self.verdict == Verdict::Holds { "would" } else { "would not" };
        Self::untested(self.text, format!("On {stand_in} it {outcome} hold. {}", self.measured))
    }
}

/// Each item in words, with commas between.
pub(super) fn list<T>(
    items: impl IntoIterator<Item = T>,
    words: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(words).collect::<Vec<_>>().join(", ")
}

/// How many claims got each verdict.
pub(super) fn tally(claims: &[Claim]) -> String {
    list([Verdict::Holds, Verdict::Fails, Verdict::Untestable], |verdict| {
        let count = claims.iter().filter(|claim| claim.verdict == verdict).count();
        format!("{} ({count})", verdict.words())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_unclear_lead_sinks_a_claim() {
        let (clear, unclear) = (("a", Sample(vec![4.0, 6.0])), ("b", Sample(vec![-1.0, 3.0])));
        let judge = |leads: &[(&str, Sample)]| Claim::leads("", ("Lead", 0), leads.to_vec());
        assert_eq!(judge(std::slice::from_ref(&clear)).verdict, Verdict::Holds);
        assert_eq!(judge(&[("tiny", Sample(vec![0.1, 0.1]))]).verdict, Verdict::Fails);
        assert_eq!(judge(&[]).verdict, Verdict::Fails);
        let claim = judge(&[clear, unclear]);
        assert_eq!(claim.verdict, Verdict::Fails);
        assert_eq!(claim.measured, "Lead: a +5 ± 1, b +1 ± 2. Clearly above 0 in 1 of 2.");
        assert_eq!(claim.on_stand_in("a copy").verdict, Verdict::Untestable);
    }
}
