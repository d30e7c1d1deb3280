//! Silhouette plots.

use super::{
    Figure, Series,
    axis::{Axis, drawable},
    canvas::{Canvas, Key, PLOT_HEIGHT},
    style::{color, filled, path},
};

/// About how many steps outline all the clusters. Finer ones would not show.
const STEPS: usize = 600;

impl Figure<'_> {
    /// Each cluster's silhouettes, sorted into a wedge as thick as the cluster is large, and a
    /// dashed line at the mean of them all.
    ///
    /// Source: Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation
    /// of cluster analysis".
    pub fn silhouettes(&self, clusters: &[Series]) -> String {
        let sorted = |cluster: &Series| {
            let mut values = cluster.values.clone();
            values.retain(|&value| drawable(value));
            values.sort_by(|a, b| b.total_cmp(a));
            values
        };
        let wedges: Vec<Vec<f64>> = clusters.iter().map(sorted).collect();
        let rows: usize = wedges.iter().map(Vec::len).sum();
        let gap = rows as f64 * (0.2 / clusters.len() as f64).min(0.02);
        let (mut starts, mut ticks, mut end) = (Vec::new(), Vec::new(), 0.0);
        for (wedge, cluster) in wedges.iter().zip(clusters) {
            starts.push(end);
            ticks.push((end + wedge.len() as f64 / 2.0, cluster.name.clone()));
            end += wedge.len() as f64 + gap;
        }
        let x = Axis::covering(wedges.iter().flatten().copied().chain([0.0, 1.0]));
        let mut canvas = Canvas::new(self, x, Axis::named(end, ticks).reversed(), PLOT_HEIGHT);
        let stride = rows.div_ceil(STEPS).max(1);
        for (index, (wedge, start)) in wedges.iter().zip(starts).enumerate() {
            let steps = wedge.chunks(stride).enumerate().flat_map(|(step, values)| {
                let top = start + (step * stride) as f64;
                [[values[0], top], [values[values.len() - 1], top + values.len() as f64]]
            });
            let base = [[0.0, start + wedge.len() as f64], [0.0, start]];
            canvas.add(&path(&filled(color(index)), &canvas.trace(steps.chain(base))));
        }
        let mean = wedges.iter().flatten().sum::<f64>() / rows as f64;
        canvas.mark(mean);
        let name = format!("mean {mean:.2}");
        let names = clusters.iter().map(|cluster| &cluster.name);
        canvas.finish(Key::Block, names, (rows > 0).then_some((Key::Dashes, &name)))
    }
}
