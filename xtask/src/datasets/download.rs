//! One file over HTTP, with time-outs, retries and a progress bar.

use std::{io::Read, time::Duration};

use anyhow::{Context, Result};
use backon::{BlockingRetryable, ExponentialBuilder};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::{Agent, Error, Proxy};

/// The most bytes of a download or of an unpacked file. The largest set has under a megabyte.
pub(super) const MAX_BYTES: u64 = 64 << 20;
const RETRIES: usize = 3;

pub(super) struct Downloader {
    agent: Agent,
    style: ProgressStyle,
    first_pause: Duration,
}

impl Downloader {
    /// `patience` is how long a server may stay silent. Each pause between tries doubles.
    pub(super) fn new(
        proxy: Option<Proxy>,
        patience: Duration,
        first_pause: Duration,
    ) -> Result<Self> {
        let config = Agent::config_builder()
            .proxy(proxy)
            .timeout_resolve(Some(patience))
            .timeout_connect(Some(patience))
            .timeout_per_read(Some(patience))
            .timeout_global(Some(30 * patience));
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
        Ok(Self { agent: config.build().new_agent(), style, first_pause })
    }

    pub(super) fn get(&self, url: &str) -> Result<Vec<u8>> {
        let pauses =
            ExponentialBuilder::new().with_min_delay(self.first_pause).with_max_times(RETRIES);
        (|| self.try_once(url))
            .retry(pauses)
            .when(may_pass)
            .call()
            .with_context(|| format!("could not download {url}"))
    }

    fn try_once(&self, url: &str) -> Result<Vec<u8>, Error> {
        let body = self.agent.get(url).call()?.into_body();
        let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
        let name = url.rsplit('/').next().unwrap_or(url).to_owned();
        let bar = bar
            .with_style(self.style.clone())
            .with_message(name)
            .with_finish(ProgressFinish::AndClear);
        let mut bytes = Vec::new();
        bar.wrap_read(body.into_with_config().limit(MAX_BYTES).reader()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Whether another try could end differently.
fn may_pass(error: &Error) -> bool {
    match error {
        Error::StatusCode(status) => matches!(status, 408 | 429 | 500..),
        _ => matches!(error, Error::Io(_) | Error::Timeout(_) | Error::ConnectionFailed),
    }
}
