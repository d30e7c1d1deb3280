//! Every kernel against a plain scalar version, on every instruction set that this CPU has.

use ndarray::Array2;
use pulp::Arch;
use rand::RngExt;

use super::*;
use crate::{random::generator, totals::Totals};

fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets.dedup_by_key(|arch| std::mem::discriminant(arch));
    sets
}

/// Small integers, so that every sum is exact and ties are common.
fn matrix<T: Float>(rows: usize, columns: usize, missing: f64) -> Array2<T> {
    let mut random = generator((rows * 1000 + columns) as u64);
    Array2::from_shape_simple_fn((rows, columns), || match random.random_bool(missing) {
        true => T::nan(),
        false => T::narrow(random.random_range(-4..=4).into()),
    })
}

/// Calls `check` with rows, their panels and centres, in shapes that leave every kind of remainder.
fn for_each_case<T: Float>(check: impl Fn(&Array2<T>, &Panels<T>, &[T])) {
    for arch in instruction_sets() {
        for (rows, columns) in [(1, 1), (63, 2), (64, 3), (41, 4), (131, 17)] {
            for (k, missing) in (1..=9).flat_map(|k| [(k, 0.0), (k, 0.3)]) {
                let x = matrix::<T>(rows, columns, missing);
                let panels = Panels::pack_for(arch, x.view(), &vec![0.0; columns]).0;
                check(&x, &panels, matrix(k, columns, 0.0).as_slice().unwrap());
            }
        }
    }
}

fn plain_distances<T: Float>(x: &Array2<T>, row: usize, centers: &[T]) -> Vec<f64> {
    let row = x.row(row).to_vec();
    centers.chunks(row.len()).map(|center| squared_distance(&row, center)).collect()
}

fn distances_match<T: Float>() {
    for_each_case::<T>(|x, panels, centers| {
        let mut tile = vec![[T::zero(); STRIP]; centers.len() / x.ncols()];
        for strip in panels.strips() {
            strip.distances(centers, &mut tile);
            let (labels, nearest) =
                (panels.arch.dispatch(nearest::Least(&tile)).0, panels.nearest(centers));
            assert!(
                (0..strip.len)
                    .all(|lane| labels[lane] == nearest.labels[strip.first + lane] as usize)
            );
            for lane in 0..strip.len {
                let found: Vec<f64> = tile.iter().map(|line| line[lane].widen()).collect();
                assert_eq!(found, plain_distances(x, strip.first + lane, centers));
            }
        }
    });
}

fn nearest_matches<T: Float>() {
    for_each_case::<T>(|x, panels, centers| {
        let all: Vec<u32> = (0..x.nrows() as u32).collect();
        let some: Vec<u32> = all.iter().rev().step_by(3).copied().collect();
        let backwards = Vec::from_iter((0..x.ncols()).rev());
        let mirrored = Vec::from_iter(
            centers.chunks(x.ncols()).flat_map(|center| center.iter().rev().copied()),
        );
        for (rows, found) in [
            (&all, panels.nearest(centers)),
            (&all, panels.nearest_in(&backwards, &mirrored)),
            (&some, panels.nearest_of(Some(&some), centers)),
        ] {
            assert_eq!(found.labels.len(), rows.len());
            for (index, &row) in rows.iter().enumerate() {
                let distances = plain_distances(x, row as usize, centers);
                let mut ranked: Vec<(f64, u32)> = distances.into_iter().zip(0..).collect();
                ranked.push((f64::INFINITY, u32::MAX));
                ranked.sort_by(|a, b| a.partial_cmp(b).unwrap());
                assert_eq!((found.best[index].widen(), found.labels[index]), ranked[0]);
                assert_eq!(found.second[index].widen(), ranked[1].0);
            }
        }
    });
}

fn shared_distances_match<T: Float>() {
    for_each_case::<T>(|x, panels, centers| {
        let others = matrix::<T>(centers.len() / x.ncols(), x.ncols(), 0.3);
        let mut tile = vec![[T::zero(); STRIP]; others.nrows()];
        let (mut counts, mut mixed) = (tile.clone(), tile.clone());
        for strip in panels.strips() {
            strip.shared_distances(others.as_slice().unwrap(), None, &mut tile);
            strip.shared_distances(
                others.as_slice().unwrap(),
                Some(Categories { first: 1, gamma: 0.5 }),
                &mut mixed,
            );
            strip.shared_columns(others.as_slice().unwrap(), &mut counts);
            for (index, other) in others.rows().into_iter().enumerate() {
                for (lane, row) in (0..strip.len).map(|lane| (lane, x.row(strip.first + lane))) {
                    let shared =
                        (&row - &other).iter().filter(|difference| !difference.is_nan()).count();
                    assert_eq!(
                        tile[index][lane].widen(),
                        squared_distance(&row.to_vec(), &other.to_vec())
                    );
                    assert_eq!(counts[index][lane].widen(), shared as f64);
                    let mismatches = (&row - &other)
                        .iter()
                        .skip(1)
                        .filter(|difference| difference.abs() > T::zero())
                        .count();
                    assert_eq!(
                        mixed[index][lane].widen(),
                        squared_distance(&[row[0]], &[other[0]]) + 0.5 * mismatches as f64
                    );
                }
            }
        }
    });
}

fn weighted_sums_match<T: Float>() {
    for_each_case::<T>(|x, panels, centers| {
        let k = centers.len() / x.ncols();
        let weight = |cluster: usize, row: usize| {
            if row < x.nrows() { ((cluster + row) % 5) as f64 } else { 0.0 }
        };
        let (mut sums, mut expected) = (WeightedSums::new(k, panels), Totals::new(k, x.ncols()));
        for strip in panels.strips() {
            let line = |cluster| {
                std::array::from_fn(|lane| T::narrow(weight(cluster, strip.first + lane)))
            };
            sums.add(strip, &(0..k).map(line).collect::<Vec<_>>());
        }
        for (row, cells) in x.rows().into_iter().enumerate() {
            (0..k).for_each(|cluster| {
                expected.add(cluster, &cells.to_vec(), weight(cluster, row), panels.has_gaps())
            });
        }
        let mut found = sums.totals();
        found.precision = expected.precision;
        assert_eq!(found, expected);
    });
}

#[test]
fn weighted_sums_match_row_by_row_totals() {
    weighted_sums_match::<f32>();
    weighted_sums_match::<f64>();
}

/// Checks labels and bounds on integers, where ties abound, and on rows far from the origin.
fn screen_matches<T: Float>() {
    for arch in instruction_sets() {
        for (columns, missing, scale) in
            [(16, 0.0, 1.0), (17, 0.3, 1.0), (40, 0.1, 1e6), (33, 0.0, 1e-17)]
        {
            for offset in [0.0, 300.0] {
                let place = |cell: T| T::narrow((cell.widen() + offset) * scale);
                let x = matrix::<T>(500, columns, missing).mapv(place);
                let centers: Vec<T> =
                    matrix::<T>(35, columns, 0.0).mapv(place).into_iter().collect();
                let panels = Panels::pack_for(arch, x.view(), &vec![0.0; columns]).0;
                let probe = Probe::new(&centers, columns, missing > 0.0);
                let Some(screen) = Screen::new(&panels, &probe) else {
                    assert!(!Screen::runs_on(arch));
                    continue;
                };
                let some = probe.subset(&[30, 2, 17, 9, 4]);
                let (found, exact) = (screen.bracket(&some), panels.nearest(some.centers()));
                for row in 0..500 {
                    let distances = plain_distances(&x, row, some.centers());
                    let Nearest { labels, best, second } = &found.nearest;
                    assert!(f64::from(found.floors[row]) <= exact.best[row].widen());
                    assert!(
                        offset > 0.0
                            || f64::from(found.floors[row]) >= 0.99 * exact.best[row].widen()
                            || exact.best[row].widen() < 1e-30
                    );
                    for (center, distance) in (0..).zip(distances) {
                        match center == labels[row] {
                            true => assert!(f64::from(best[row]) >= distance),
                            false => assert!(f64::from(second[row]) <= distance),
                        }
                    }
                }
                for rows in [None, Some(&[499, 3, 64, 65][..])] {
                    let (found, exact) = (
                        screen.nearest_of(&panels, rows, &probe),
                        panels.nearest_of(rows, &centers),
                    );
                    assert_eq!(found.labels, exact.labels);
                    for (row, (&best, &second)) in exact.best.iter().zip(&exact.second).enumerate()
                    {
                        assert!(found.best[row] >= best && found.second[row] <= second);
                        assert!(offset > 0.0 || found.best[row] <= best * T::narrow(1.01));
                    }
                }
            }
        }
    }
}

fn estimates_match<T: Float>() {
    for (arch, offset) in
        instruction_sets().into_iter().flat_map(|arch| [(arch, 0.0), (arch, 40.0), (arch, 3000.0)])
    {
        let x = matrix::<T>(200, 37, 0.0).mapv(|cell| cell + T::narrow(offset));
        let points: Vec<T> = x.iter().copied().take(7 * 37).collect();
        let (panels, probe) =
            (Panels::pack_for(arch, x.view(), &[0.0; 37]).0, Probe::for_estimates(&points, 37));
        let Some(screen) = Screen::new(&panels, &probe) else {
            assert!(!Screen::runs_on(arch));
            continue;
        };
        let mut tile = [[T::zero(); STRIP]; 7];
        for strip in panels.strips() {
            screen.estimate(strip, &probe, &mut tile, &mut [[0.0; STRIP]; 7]);
            for lane in 0..strip.len {
                for (line, exact) in
                    tile.iter().zip(plain_distances(&x, strip.first + lane, &points))
                {
                    assert!((line[lane].widen() - exact).abs() <= exact / 9.0);
                }
            }
        }
    }
}

#[test]
fn estimates_are_within_a_ninth_and_a_repeated_row_is_at_zero() {
    estimates_match::<f32>();
    estimates_match::<f64>();
}

#[test]
fn the_screen_gives_exact_labels_and_true_bounds() {
    screen_matches::<f32>();
    screen_matches::<f64>();
}

#[test]
fn distances_match_the_scalar_sum() {
    distances_match::<f32>();
    distances_match::<f64>();
}

#[test]
fn nearest_matches_a_sort_and_ties_go_to_the_first_centre() {
    nearest_matches::<f32>();
    nearest_matches::<f64>();
}

#[test]
fn shared_distances_match_the_scalar_sum() {
    shared_distances_match::<f32>();
    shared_distances_match::<f64>();
}

#[test]
fn selected_and_filled_panels_hold_the_right_cells() {
    for_each_case::<f64>(|x, panels, _| {
        let last = x.ncols() - 1;
        let mark = |row: usize, column: usize| (100 * row + column) as f64;
        let changed = panels
            .select(&[last, 0])
            .map(|row, column, cell| if cell.is_nan() { mark(row, column) } else { cell });
        assert!(!changed.has_gaps());
        for row in 0..x.nrows() {
            let expected = [(0, x[[row, last]]), (1, x[[row, 0]])]
                .map(|(column, cell)| if cell.is_nan() { mark(row, column) } else { cell });
            assert!(changed.row(row).eq(expected));
        }
    });
}

fn packing_matches<T: Float>() {
    for_each_case::<T>(|x, panels, _| {
        let origin = Vec::from_iter((0..x.ncols()).map(|column| column as f64));
        let expected = x - &ndarray::Array1::from_iter(origin.iter().map(|&own| T::narrow(own)));
        let by_columns = x.t().as_standard_layout().into_owned().reversed_axes();
        for x in [x, &by_columns] {
            let (packed, largest) = Panels::pack_for(panels.arch, x.view(), &origin);
            assert_eq!(largest, expected.fold(T::zero(), |most, cell| most.max(cell.abs())));
            assert_eq!(packed.has_gaps(), x.iter().any(|cell| cell.is_nan()));
            let (all, mut seen) = (Vec::from_iter(0..x.nrows() as u32), Vec::new());
            packed.for_each_row(&all, |_, cells| seen.extend(cells.iter().map(|x| format!("{x}"))));
            assert_eq!(seen, Vec::from_iter(expected.iter().map(|x| format!("{x}"))));
        }
    });
}

#[test]
fn packed_rows_come_back_centred_from_either_layout() {
    packing_matches::<f32>();
    packing_matches::<f64>();
}

#[test]
fn a_mask_has_one_bit_for_each_flag() {
    let mut random = generator(0);
    for mask in (0..100).map(|_| random.random::<u64>()) {
        let flags = std::array::from_fn(|lane| (mask >> lane & 1) as u8);
        assert_eq!([mask_of(&flags), portable_mask_of(&flags)], [mask; 2]);
    }
}
