//! A progress bar on standard error, for work that takes over a second.

use std::{
    io::{IsTerminal, stderr},
    ops::ControlFlow,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use cluster_pipeline::{Progress, Watcher};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);

/// Shows nothing unless standard error is a terminal, and leaves nothing behind once dropped.
pub(crate) struct Bar(Option<ProgressBar>);

impl Bar {
    pub(crate) fn start(wanted: bool) -> Self {
        let bar = (wanted && stderr().is_terminal()).then(ProgressBar::hidden);
        if let Some(bar) = bar.clone() {
            std::thread::spawn(move || {
                std::thread::sleep(DELAY);
                if !bar.is_finished() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(120));
                }
            });
        }
        let bar = Self(bar);
        bar.stage("reading");
        bar
    }

    /// Names a stage that has no steps to count.
    pub(crate) fn stage(&self, name: &'static str) {
        self.0.iter().for_each(|bar| restyle(bar, name, "{spinner} {msg} {elapsed}"));
    }

    pub(crate) fn watcher(&self) -> Watcher {
        let Some(bar) = self.0.clone() else { return Watcher::default() };
        let shown = Arc::new(Mutex::new(""));
        Watcher::new(move |Progress { stage, done, total, .. }| {
            if std::mem::replace(&mut *shown.lock().unwrap_or_else(PoisonError::into_inner), stage)
                != stage
            {
                let template = match total {
                    Some(_) => "{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}",
                    None => "{spinner} {msg} ({human_pos}) {elapsed}",
                };
                restyle(&bar, stage, template);
                bar.set_length(total.unwrap_or(0) as u64);
            }
            bar.set_position(done as u64);
            ControlFlow::Continue(())
        })
    }
}

fn restyle(bar: &ProgressBar, stage: &'static str, template: &str) {
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    bar.set_style(style.progress_chars("=> "));
    bar.set_message(stage);
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
