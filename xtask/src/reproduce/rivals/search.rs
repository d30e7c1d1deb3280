//! Two searches for the least of a function on the unit cube. Neither ends worse than it starts.

use cluster_core::random::Generator;
use rand::RngExt;
use rand_distr::StandardNormal;

const POPULATION: usize = 10;
const GENERATIONS: usize = 12;

pub(super) type Cost<'a> = &'a mut dyn FnMut(&[f64]) -> f64;
/// Makes a new point from a population that is sorted by rising cost.
pub(super) type Breed = fn(&[(f64, Vec<f64>)], &mut Generator) -> Vec<f64>;

/// Each generation breeds as many points as there are, and the best half of all survives.
pub(super) fn minimize(
    start: &[f64],
    cost: Cost,
    breed: Breed,
    random: &mut Generator,
) -> Vec<f64> {
    let mut scored = |point: Vec<f64>| (cost(&point), point);
    let mut population = vec![scored(start.to_vec())];
    for generation in 0..=GENERATIONS {
        let mut point = || match generation {
            0 => start.iter().map(|_| random.random()).collect(),
            _ => breed(&population, random).into_iter().map(|gene| gene.clamp(0.0, 1.0)).collect(),
        };
        let offspring: Vec<_> = (0..POPULATION).map(|_| scored(point())).collect();
        population.extend(offspring);
        population.sort_by(|a, b| a.0.total_cmp(&b.0));
        population.truncate(POPULATION);
    }
    population.swap_remove(0).1
}

/// An ant of the continuous colony: it follows a point of the archive, chosen with a Gaussian weight on
/// its rank, and strays from it by 0.85 of the archive's mean distance to it.
///
/// Source: Socha and Dorigo (2008), "Ant colony optimization for continuous domains".
pub(super) fn ant(archive: &[(f64, Vec<f64>)], random: &mut Generator) -> Vec<f64> {
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let rank = (0.3 * archive.len() as f64 * normal().abs()) as usize;
    let guide = &archive[rank.min(archive.len() - 1)].1;
    let stray = |(axis, &place): (usize, &f64)| {
        let distance: f64 = archive.iter().map(|other| (other.1[axis] - place).abs()).sum();
        place + 0.85 * distance / (archive.len() - 1) as f64 * normal()
    };
    guide.iter().enumerate().map(stray).collect()
}

/// A child of two tournament winners, by uniform crossover; one gene in five mutates.
pub(super) fn child(population: &[(f64, Vec<f64>)], random: &mut Generator) -> Vec<f64> {
    let mut entrant = || random.random_range(0..population.len());
    let parents = [(); 2].map(|()| &population[entrant().min(entrant())].1);
    let gene = |index: usize| {
        let mutation = if random.random_bool(0.2) { random.random_range(-0.5..0.5) } else { 0.0 };
        parents[random.random_range(0..2)][index] + mutation
    };
    (0..parents[0].len()).map(gene).collect()
}

#[cfg(test)]
mod tests {
    use cluster_core::random::generator;

    use super::*;

    #[test]
    fn both_searches_beat_as_many_blind_draws() {
        let blind: Breed =
            |population, random| population[0].1.iter().map(|_| random.random()).collect();
        let mut bowl = |point: &[f64]| point.iter().map(|place| (place - 0.8).powi(2)).sum::<f64>();
        let [ants, genes, blind] = [ant, child, blind].map(|breed| {
            let ends = Vec::from_iter(
                (0..30).map(|seed| minimize(&[0.0; 4], &mut bowl, breed, &mut generator(seed))),
            );
            ends.iter().map(|end| bowl(end)).sum::<f64>()
        });
        assert!(ants < blind / 2.0 && genes < blind / 2.0, "{ants} {genes} {blind}");
    }
}
