//! Files to be fitted: held in memory if the budget allows, and streamed if not.

use cluster_table::{Batches, Destination, Format, ReadOptions, Source, Table};

use crate::{
    Clustering, Cohorts, Error, FitOptions, Notice, Result,
    stream::{Large, Reread},
};

/// The rows of files, ready for a fit.
///
/// Past [`ReadOptions::memory`] they are parsed once into temporary files, and every pass of the fit
/// reads those. The scores and profiles of such a fit come from a sample.
pub struct Dataset {
    /// The whole table, or the sample of a large one's last fit.
    table: Table,
    large: Option<Large>,
}

/// The text that is read at a time, under a budget.
pub(crate) fn batch_bytes(reading: &ReadOptions) -> usize {
    (reading.budget() / 128).clamp(1 << 20, 16 << 20) as usize
}

/// What a fit in memory needs for these rows: their text, their numbers as read, scaled, packed and
/// selected, and the results.
fn footprint(table: &Table) -> u64 {
    (table.bytes() + table.rows() * (36 * table.names().len() + 64)) as u64
}

/// Whether regular files of this total `size` are well within the budget. Reading them whole is quicker
/// than joining their batches.
fn surely_fits(size: u64, sources: &[Source], reading: &ReadOptions) -> bool {
    /// A cell takes at least two bytes of text, and packing seldom shrinks those more than this.
    const MOST_GROWTH: u64 = 512;
    let growth = |source: &Source| {
        let first =
            Batches::open(std::slice::from_ref(source), reading, 1 << 16).ok()?.next()?.ok()?;
        let is_plain = first.dialect().format == Format::Delimited && !first.dialect().gzip;
        is_plain.then(|| 1.25 * footprint(&first) as f64 / first.bytes().max(1) as f64)
    };
    // Opening a workbook to look at its first rows would read it all.
    let is_text = |source: &Source| match source {
        Source::Path(path) => !path.extension().is_some_and(|own| {
            ["xlsx", "xlsm", "xlsb", "xls", "ods"].iter().any(|book| own.eq_ignore_ascii_case(book))
        }),
        Source::Stdin => false,
    };
    let fits = |source| {
        is_text(source)
            && growth(source).is_some_and(|growth| growth * size as f64 <= reading.budget() as f64)
    };
    size <= reading.budget() / MOST_GROWTH || sources.iter().all(fits)
}

impl Dataset {
    /// Reads files for a fit with `options`. `will_write` says whether [`write`](Self::write) will follow,
    /// for which a large input that can be read only once is copied.
    pub fn read(
        sources: &[Source],
        reading: &ReadOptions,
        options: &FitOptions,
        will_write: bool,
    ) -> Result<Self> {
        let size = |source: &Source| match source {
            Source::Path(path) => {
                path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
            }
            Source::Stdin => None,
        };
        let size: Option<u64> = sources.iter().map(size).sum();
        if size.is_some_and(|size| surely_fits(size, sources, reading)) {
            match Table::read(sources, reading) {
                Err(cluster_table::Error::OverBudget { .. }) => {}
                table => return Ok(Self { table: table?, large: None }),
            }
        }
        let stage = options.watcher.stage("reading", None)?;
        let mut batches = Batches::open(sources, reading, batch_bytes(reading))?.map(|batch| {
            let batch = batch?;
            stage.advance(batch.rows()).map(|()| batch)
        });
        let (mut held, mut needed) = (Vec::new(), 0);
        while needed <= reading.budget() {
            let Some(batch) = batches.next().transpose()? else {
                return Ok(Self { table: Table::concat(held), large: None });
            };
            needed += footprint(&batch);
            held.push(batch);
        }
        let table = held[0].select_rows(&[0]);

        let batches = held.into_iter().map(Ok).chain(batches);
        let reread = will_write.then(|| {
            size.map_or_else(|| Reread::copy(reading), |_| Ok(Reread::files(sources, reading)))
        });
        let large = Large::read(&table, batches, reread.transpose()?, reading.budget(), options)?;
        Ok(Self { table, large: Some(large) })
    }

    /// The table that the last clustering is of: all the rows, or a sample if they were streamed.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// As [`fit`](crate::fit). `options` must give the columns the roles that they were read for.
    pub fn fit(&mut self, options: &FitOptions) -> Result<Clustering> {
        let Some(large) = &self.large else { return crate::fit(&self.table, options) };
        let (sample, clustering) = large.fit(options)?;
        self.table = sample;
        Ok(clustering)
    }

    /// As [`fit_by`](crate::fit_by), which needs the rows in memory.
    pub fn fit_by(&self, by: &str, options: &FitOptions) -> Result<Clustering<Cohorts>> {
        match self.large {
            None => crate::fit_by(&self.table, by, options),
            Some(_) => Err(Error::data(
                &self.table,
                "--by needs every row in memory; raise --memory, or fit a file for each cohort",
            )),
        }
    }

    /// Writes every row with its results, and adds any warnings to the summary.
    pub fn write<S: AsMut<Vec<Notice>>>(
        &self,
        clustering: &mut Clustering<S>,
        to: &Destination,
        options: &FitOptions,
    ) -> Result<()> {
        let Some(large) = &self.large else { return clustering.write(&self.table, to) };
        large.write(&clustering.model, to, options)?;
        clustering.summary.as_mut().extend(clustering.rows.renamed(&self.table));
        Ok(())
    }
}
