//! What the three-way paper claims.

use super::runs::{MEASURES, Results, Run, Scores};
use crate::reproduce::claim::{Claim, list};

/// How much better `ours` is than `theirs` on one measure.
fn gain(measure: usize, ours: Scores, theirs: Scores) -> f64 {
    let (_, lower_is_better) = MEASURES[measure];
    (ours[measure] - theirs[measure]) * if lower_is_better { -1.0 } else { 1.0 }
}

pub(super) fn judge(results: &[Results]) -> Vec<Claim> {
    let on_every_set = |text: String, measure: &str, lead: &dyn Fn(&Run) -> f64| {
        Claim::leads(text, (measure, 3), results.iter().map(|set| (set.name(), set.sample(lead))))
    };
    let mut claims = Vec::new();
    for (index, (name, _)) in MEASURES.into_iter().enumerate() {
        let text = format!("Three-way clustering has a better {name} than k-means on every set");
        claims.extend([
            on_every_set(
                format!("{text}, if its core is scored against all rows."),
                "Gain",
                &|run| gain(index, run.paper.core, run.kmeans),
            ),
            on_every_set(format!("{text}, if both are scored on all rows."), "Gain", &|run| {
                gain(index, run.paper.all, run.kmeans)
            }),
        ]);
    }
    let named = results.iter().filter(|set| ["R15", "LSVT"].contains(&set.name()));
    let leads = named.flat_map(|set| {
        (0..MEASURES.len()).map(|index| {
            let lead = set.sample(|run| gain(index, run.paper.core, run.kmeans));
            (format!("{} {}", set.name(), MEASURES[index].0), lead)
        })
    });
    let empty: usize = results.iter().flat_map(|set| &set.runs).map(|run| run.empty_cores).sum();
    let repairs = |set: &Results| set.runs.iter().filter(|run| run.needed_repair).count();
    claims.extend([
        Claim::leads(
            "On R15 and LSVT it is better on all three scores.",
            ("Gain of the core", 3),
            leads,
        ),
        on_every_set(
            "It is more accurate than k-means from the same start.".into(),
            "Gain on all rows",
            &|run| run.paper_from_one_start - run.kmeans[0],
        ),
        on_every_set(
            "Putting off uncertain rows lowers the risk of a wrong decision.".into(),
            "Accuracy of the core less that of all rows",
            &|run| run.paper.core[0] - run.paper.all[0],
        ),
        on_every_set(
            "It is more accurate than k-means on every set, if k-means may put off as many rows.".into(),
            "Gain in accuracy",
            &|run| run.paper.core[0] - run.surest[0],
        ),
        on_every_set(
            "Greedy label matching clusters better than optimal matching.".into(),
            "Gain in the core's accuracy",
            &|run| run.paper.core[0] - run.optimal_core,
        ),
        on_every_set(
            "The clustering is soft.".into(),
            "Share of rows in several boundaries",
            &|run| run.shared_rows,
        ),
        Claim::judged(
            "No core is empty.",
            format!(
                "Empty cores: {empty}. Runs in which a unanimous vote left one empty, so that its best-voted rows were taken: {}.",
                list(results, |set| format!("{} {}", set.name(), repairs(set)))
            ),
            empty == 0,
        ),
    ]);
    claims
}
