//! Shares the model between the user's requests and the work done ahead, and caches the answers.
//! Dropping a future from here cancels its work inside the decoder.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::cache::Cache;
use crate::cancel::{Cancel, Cancelled};
use crate::server::lock;

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// The user waits for it.
    Asked,
    /// It gives way to anything asked, and starts again afterwards.
    Ahead,
}

pub struct Scheduler<T> {
    cache: Arc<Mutex<Cache<u64, T>>>,
    /// Held by the one piece of work that runs.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// How many of the user's requests are waiting or running.
    asked: watch::Sender<usize>,
    /// The key of the work that runs ahead, and the way to stop it.
    ahead: Mutex<Option<(u64, Cancel)>>,
}

/// Holds back the work ahead while it lives.
pub struct Priority(watch::Sender<usize>);

impl Drop for Priority {
    fn drop(&mut self) {
        self.0.send_modify(|asked| *asked -= 1);
    }
}

impl<T: Clone + Send + 'static> Scheduler<T> {
    pub fn new() -> Self {
        Self {
            cache: Arc::default(),
            turn: Arc::default(),
            asked: watch::Sender::new(0),
            ahead: Mutex::default(),
        }
    }

    pub fn cached(&self, key: u64) -> Option<T> {
        lock(&self.cache).get(&key)
    }

    /// Stops the work ahead, unless it is computing the very answer that is wanted.
    pub fn overtake(&self, wanted: Option<u64>) -> Priority {
        self.asked.send_modify(|asked| *asked += 1);
        if let Some((_, cancel)) = lock(&self.ahead).take_if(|(key, _)| Some(*key) != wanted) {
            cancel.cancel();
        }
        Priority(self.asked.clone())
    }

    /// The answer for `key`, from the cache or else from `work`, which runs on another thread.
    pub async fn answer<F>(&self, key: u64, urgency: Urgency, work: F) -> Result<T>
    where
        F: Fn(&Cancel) -> Result<T> + Clone + Send + 'static,
    {
        if let Some(answer) = self.cached(key) {
            return Ok(answer);
        }
        let ahead = urgency == Urgency::Ahead;
        let _priority = (!ahead).then(|| self.overtake(Some(key)));
        loop {
            if ahead {
                self.asked.subscribe().wait_for(|&asked| asked == 0).await?;
            }
            let turn = self.turn.clone().lock_owned().await;
            if let Some(answer) = self.cached(key) {
                return Ok(answer);
            } else if ahead && *self.asked.borrow() > 0 {
                continue;
            }
            let cancel = Cancel::default();
            *lock(&self.ahead) = ahead.then(|| (key, cancel.clone()));
            let (work, cache) = (work.clone(), self.cache.clone());
            let result = blocking(cancel, move |cancel| {
                let _turn = turn;
                work(cancel).inspect(|answer| lock(&cache).insert(key, answer.clone()))
            });
            match result.await {
                Err(error) if ahead && error.is::<Cancelled>() => {}
                result => return result,
            }
        }
    }
}

/// Runs `work` on another thread, and cancels it if this future is dropped.
pub async fn blocking<T: Send + 'static>(
    cancel: Cancel,
    work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(Cancel);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }
    let _guard = CancelOnDrop(cancel.clone());
    let result = tokio::task::spawn_blocking(move || work(&cancel)).await;
    result.context("the model hit a bug in Lacuna")?
}

#[cfg(test)]
mod tests;
