//! What the WFKP paper claims about the UCI sets.

use super::runs::{Method, Results, Starts, overall};
use crate::reproduce::{
    claim::{Claim, list},
    sample::Sample,
};

const RIVALS: &str = "the reconstructed rivals";

/// `results` holds every set, in the order of [`SETS`](super::SETS).
pub(super) fn judge(results: &[Results]) -> Vec<Claim> {
    let mut claims: Vec<Claim> =
        Starts::BOTH.into_iter().flat_map(|starts| against_kp_and_fkp(results, starts)).collect();
    claims.extend(against_reconstructions(results));
    claims.extend(between_sets(results));
    let deviations = |set: &Results| {
        [Method::Wfkp, Method::Fkp].map(|method| set.accuracy(Starts::One, method).deviation())
    };
    let compared = list(results, |set| {
        format!("{} {:.3} and {:.3}", set.name(), deviations(set)[0], deviations(set)[1])
    });
    claims.extend([
        Claim::judged(
            "WFKP is more stable than FKP.",
            format!("Standard deviations of their accuracies from random rows: {compared}."),
            results.iter().map(deviations).all(|[wfkp, fkp]| wfkp <= fkp + 1e-12),
        ),
        Claim::leads(
            "Learning weights while iterating takes fewer iterations.",
            ("Iterations saved against FKP, from random rows", 1),
            results
                .iter()
                .map(|set| (set.name(), set.sample(Starts::One, |run| run.iterations_saved))),
        ),
    ]);
    claims
}

/// The leads of WFKP over `others`.
fn leads(others: [Method; 2], accuracy: impl Fn(Method) -> Sample) -> [(&'static str, Sample); 2] {
    others.map(|other| (other.name(), accuracy(Method::Wfkp).minus(&accuracy(other))))
}

fn against_kp_and_fkp(results: &[Results], starts: Starts) -> [Claim; 3] {
    let (credit, from) = (|method| results[1].accuracy(starts, method), starts.words());
    let over_kp = |method: Method| [(method.name(), credit(method).minus(&credit(Method::Kp)))];
    [
        Claim::leads(
            format!("On Credit, FKP is well above KP (from {from})."),
            ("Lead of", 3),
            over_kp(Method::Fkp),
        ),
        Claim::leads(
            format!("On Credit, WFKP is well above KP (from {from})."),
            ("Lead of", 3),
            over_kp(Method::Wfkp),
        ),
        Claim::leads(
            format!("Over the four sets, WFKP is more accurate than KP and FKP (from {from})."),
            ("Lead over", 3),
            leads([Method::Kp, Method::Fkp], |method| overall(results, starts, method)),
        ),
    ]
}

/// GK-KP searches many starts, so the others get the best of ten.
fn against_reconstructions(results: &[Results]) -> [Claim; 4] {
    let rivals = [Method::GkKp, Method::IgFKp];
    let on = |set: usize| leads(rivals, |method| results[set].accuracy(Starts::Ten, method));
    let by_points = |text: &str, leads: [(&str, Sample); 2], points: [f64; 2]| {
        let near = leads
            .iter()
            .zip(points)
            .all(|(lead, points)| (100.0 * lead.1.mean() - points).abs() <= 1.0);
        let each = list(&leads, |(name, lead)| format!("{name} {}", lead.signed(3)));
        Claim::judged(
            format!("{text} (taken as within one point)."),
            format!("Lead in Table 2b over: {each}."),
            near,
        )
    };
    let measure = ("Lead in Table 2b over", 3);
    let overall = leads(rivals, |method| overall(results, Starts::Ten, method));
    [
        Claim::leads(
            "Over the four sets, WFKP is more accurate than GK-KP and IG-F-KP.",
            measure,
            overall,
        ),
        Claim::leads("On Credit, WFKP compares well with them (taken as leading).", measure, on(1)),
        by_points(
            "On Iris, WFKP is 1.4 points above GK-KP and 3.2 above IG-F-KP",
            on(0),
            [1.4, 3.2],
        ),
        by_points(
            "On Heart, WFKP is 0.7 points below GK-KP and 0.4 above IG-F-KP",
            on(2),
            [-0.7, 0.4],
        ),
    ]
    .map(|claim| claim.on_stand_in(RIVALS))
}

fn between_sets(results: &[Results]) -> [Claim; 5] {
    let (iris, heart) = (&results[0], &results[2]);
    let accuracy = |set: &Results| set.accuracy(Starts::Ten, Method::Wfkp);
    let silhouette = |set: &Results| set.sample(Starts::Ten, |run| run.silhouette);
    let but = |left_out: &str| Vec::from_iter(results.iter().filter(|set| set.name() != left_out));
    let (numeric, categorical) = (heart.bench.set.numbers.ncols(), heart.bench.set.levels.ncols());
    [
        Claim::leads(
            "WFKP is most accurate on Iris.",
            ("Iris less each other set, in Table 2b", 3),
            but("Iris").into_iter().map(|set| (set.name(), accuracy(iris).minus(&accuracy(set)))),
        ),
        Claim::leads(
            "WFKP is least accurate on Heart.",
            ("Each other set less Heart, in Table 2b", 3),
            but("Heart").into_iter().map(|set| (set.name(), accuracy(set).minus(&accuracy(heart)))),
        ),
        Claim::judged(
            "WFKP's clusters are well separated on all four sets (taken as a silhouette above 0.25).",
            format!(
                "Silhouette before weights: {}.",
                list(results, |set| format!("{} {}", set.name(), silhouette(set).signed(3)))
            ),
            results.iter().all(|set| silhouette(set).mean() > 0.25),
        ),
        Claim::leads(
            "The clusters overlap least on Iris.",
            ("Silhouette of Iris less that of", 3),
            but("Iris")
                .into_iter()
                .map(|set| (set.name(), silhouette(iris).minus(&silhouette(set)))),
        ),
        Claim::judged(
            "Heart has 7 numeric and 8 categorical attributes.",
            format!("The Cleveland file has {numeric} and {categorical}."),
            (numeric, categorical) == (7, 8),
        ),
    ]
}
