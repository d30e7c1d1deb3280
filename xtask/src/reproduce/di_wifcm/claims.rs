//! What the DI-WIFCM paper claims.

use anyhow::Result;
use cluster_fuzzy::NeighborIntervals;
use ndarray::array;

use super::{
    opening::Opening,
    runs::{CLASSIC, Method, RATES, RECENT, Results, Trial},
};
use crate::reproduce::{
    claim::{Claim, list},
    sample::Sample,
};

/// Run by run, how many fewer rows DI-WIFCM gets wrong than `rival`.
fn lead(trial: &Trial, rival: Method) -> Sample {
    trial.errors(rival).minus(&trial.errors(Method::DiWifcm))
}

/// On each set, the lead over the one of `rivals` that comes closest.
fn fewest_errors(text: &str, sets: &[Results], rivals: &[Method]) -> Claim {
    let closest = |set: &Results| {
        let leads = rivals.iter().map(|&rival| (rival, set.pooled(|trial| lead(trial, rival))));
        let (rival, lead) = leads.min_by(|a, b| a.1.mean().total_cmp(&b.1.mean()))?;
        Some((format!("{} ({})", set.name, rival.name()), lead))
    };
    Claim::leads(
        text,
        ("Fewer errors than the best other, over all rates", 1),
        sets.iter().filter_map(closest),
    )
}

/// In how many sets and rates no rival has a lower `measure` than DI-WIFCM, and of how many.
fn wins(sets: &[Results], rivals: &[Method], measure: fn(&Trial, Method) -> f64) -> (usize, usize) {
    let is_won = |trial: &&Trial| {
        rivals.iter().all(|&rival| measure(trial, Method::DiWifcm) <= measure(trial, rival))
    };
    (sets.iter().flat_map(|set| &set.trials).filter(is_won).count(), sets.len() * RATES.len())
}

fn deviation(trial: &Trial, method: Method) -> f64 {
    trial.errors(method).deviation()
}

fn steadiest(text: &str, sets: &[Results], rivals: &[Method]) -> Claim {
    let trials = || sets.iter().flat_map(|set| &set.trials);
    let gap = |rival| {
        trials().map(|trial| deviation(trial, rival) - deviation(trial, Method::DiWifcm)).collect()
    };
    let measure = ("Each rival's standard deviation less that of DI-WIFCM, over sets and rates", 2);
    Claim::leads(text, measure, rivals.iter().map(|&rival| (rival.name(), gap(rival))))
}

fn converges(text: &str, sets: &[Results]) -> Claim {
    let outcomes =
        sets.iter().flat_map(|set| &set.trials).flat_map(|trial| trial.outcomes(Method::DiWifcm));
    let reports: Vec<_> = outcomes.map(|outcome| &outcome.report).collect();
    let falls =
        |history: &[f64]| history.is_sorted_by(|before, after| *after <= before * (1.0 + 1e-9));
    let steady = reports.iter().filter(|report| report.converged && falls(&report.history)).count();
    let iterations = Sample::of(&reports, |report| report.iterations as f64);
    let measured = format!(
        "{steady} of {} runs stop within 100 iterations with an objective that never rises; they take {:.1} ± {:.1}.",
        reports.len(),
        iterations.mean(),
        iterations.error()
    );
    Claim::judged(text, measured, steady == reports.len())
}

pub(super) fn beats_the_classics(sets: &[Results], opening: Opening) -> Claim {
    let text = "DI-WIFCM misclassifies fewer rows than WDS, PDS, OCS and NPS on every set";
    fewest_errors(&format!("{text} (from {}).", opening.words()), sets, &CLASSIC)
}

/// `sets` holds every set, in the order of [`SETS`](super::SETS).
pub(super) fn on_public_sets(sets: &[Results]) -> Vec<Claim> {
    let on_each_set = |text: &str, measure: &str, lead: &dyn Fn(&Results) -> Sample| {
        Claim::leads(text, (measure, 1), sets.iter().map(|set| (&set.name, lead(set))))
    };
    let growth = |set: &Results, measure: &dyn Fn(&Trial) -> Sample| {
        measure(&set.trials[RATES.len() - 1]).minus(&measure(&set.trials[0]))
    };
    let (quickest, cases) = wins(sets, &CLASSIC, |trial, method| trial.iterations(method).mean());
    let mut claims = vec![
        on_each_set(
            "Its lead grows as more cells go missing.",
            "Mean lead over the four at 20% less that at 5%",
            &|set| growth(set, &|trial| Sample::average(CLASSIC.map(|rival| lead(trial, rival)))),
        ),
        steadiest("Its errors vary less than theirs.", sets, &CLASSIC),
        Claim::judged(
            "In most cases it does not take the fewest iterations.",
            format!("It takes the fewest in {quickest} of {cases} sets and rates."),
            2 * quickest < cases,
        ),
        converges("It converges steadily.", sets),
        on_each_set(
            "Density weights make it more accurate.",
            "Errors added by leaving them out",
            &|set| set.pooled(|trial| lead(trial, Method::Unweighted)),
        ),
        on_each_set(
            "Neighbours chosen by relevance, and intervals shrunk by the factor, make it more accurate.",
            "Errors added by plain neighbour spans",
            &|set| set.pooled(|trial| lead(trial, Method::PlainSpans)),
        ),
        on_each_set(
            "WDS suffers as more cells go missing.",
            "Errors at 20% less those at 5%",
            &|set| growth(set, &|trial| trial.errors(Method::Wds)),
        ),
        on_each_set(
            "Refilling the gaps costs OCS more iterations.",
            "Iterations beyond those of PDS",
            &|set| {
                set.pooled(|trial| {
                    trial.iterations(Method::Ocs).minus(&trial.iterations(Method::Pds))
                })
            },
        ),
    ];
    claims.extend(against_reconstructions(sets));
    claims
}

fn against_reconstructions(sets: &[Results]) -> [Claim; 4] {
    let (best, cases) = wins(sets, &RECENT, |trial, method| trial.errors(method).mean());
    let (steadiest_on_breast, rates) = wins(&sets[1..2], &RECENT, deviation);
    let overall = |rival: Method| {
        (
            rival.name(),
            sets.iter().flat_map(|set| set.pooled(|trial| lead(trial, rival)).0).collect(),
        )
    };
    [
        Claim::leads(
            "Overall it misclassifies fewer rows than IS-HAC, MIS-FCM, GLW-FCM and IFRBF-IFCM.",
            ("Fewer errors, over sets and rates", 1),
            RECENT.map(overall),
        ),
        Claim::judged(
            "It is the best of those five in most cases.",
            format!("It has the fewest errors in {best} of {cases} sets and rates."),
            2 * best > cases,
        ),
        steadiest("Overall it is more stable than those four.", sets, &RECENT),
        Claim::judged(
            "On Breast it has the least standard deviation at three of the rates.",
            format!("It has the least at {steadiest_on_breast} of {rates}."),
            steadiest_on_breast >= 3,
        ),
    ]
    .map(|claim| claim.on_stand_in("the reconstructed rivals"))
}

pub(super) fn on_artificial_sets(sets: &[Results]) -> [Claim; 2] {
    [
        fewest_errors(
            "It carries over to the artificial sets (taken as having the fewest errors).",
            sets,
            &CLASSIC,
        ),
        converges("It converges quickly on the artificial sets.", sets),
    ]
    .map(|claim| claim.on_stand_in("our own two sets"))
}

/// The paper's example of shrinking, put through the library.
pub(super) fn worked_example() -> Result<Claim> {
    let mut found = Vec::new();
    for (factor, expected) in [(0.9_f64, [1.1, 2.9]), (0.3, [1.7, 2.3])] {
        // The neighbours 1 and 3 have deviation 1. Two far rows give the column a deviation of 1 / factor.
        let far = (2.0 / factor.powi(2) - 1.0).sqrt();
        let x = array![[0.0, f64::NAN], [0.0, 1.0], [0.0, 3.0], [9.0, 2.0 - far], [9.0, 2.0 + far]];
        let ends = NeighborIntervals::paper().neighbors(2).fit(&x)?.intervals(x.view())?;
        found.push(([ends.lower()[[0, 1]], ends.upper()[[0, 1]]], expected));
    }
    Ok(Claim::judged(
        "The interval 1 to 3 shrinks to 1.1 to 2.9 at factor 0.9, and to 1.7 to 2.3 at factor 0.3.",
        format!(
            "It becomes {}.",
            list(&found, |([lower, upper], _)| format!("{lower:.3} to {upper:.3}"))
        ),
        found
            .iter()
            .all(|(ends, expected)| (0..2).all(|end| (ends[end] - expected[end]).abs() < 1e-9)),
    ))
}
