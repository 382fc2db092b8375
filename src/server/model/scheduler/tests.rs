use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::*;

/// A scheduler whose work says when it starts and stops, and runs until it is let go.
struct Rig {
    scheduler: Arc<Scheduler<u64>>,
    let_go: Arc<AtomicBool>,
    log: UnboundedSender<String>,
    events: UnboundedReceiver<String>,
}

impl Rig {
    fn new() -> Self {
        let (log, events) = unbounded_channel();
        Self { scheduler: Arc::new(Scheduler::new()), let_go: Arc::default(), log, events }
    }

    async fn start(&self, key: u64, urgency: Urgency) -> JoinHandle<u64> {
        let (scheduler, let_go, log) =
            (self.scheduler.clone(), self.let_go.clone(), self.log.clone());
        let work = move |cancel: &Cancel| {
            log.send(format!("start {key}"))?;
            while !cancel.is_cancelled() {
                if let_go.load(Ordering::SeqCst) {
                    return Ok(key);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            log.send(format!("cancel {key}"))?;
            Err(Cancelled.into())
        };
        let task = tokio::spawn(async move { scheduler.answer(key, urgency, work).await.unwrap() });
        tokio::task::yield_now().await;
        task
    }

    async fn expect(&mut self, events: &[&str]) {
        for event in events {
            assert_eq!(self.events.recv().await.unwrap(), *event);
        }
    }

    fn let_go(&self) {
        self.let_go.store(true, Ordering::SeqCst);
    }
}

#[tokio::test]
async fn a_request_overtakes_the_work_ahead_which_then_resumes() {
    let mut rig = Rig::new();
    let ahead = rig.start(1, Urgency::Ahead).await;
    rig.expect(&["start 1"]).await;
    let asked = rig.start(2, Urgency::Asked).await;
    rig.expect(&["cancel 1", "start 2"]).await;
    rig.let_go();
    assert_eq!((asked.await.unwrap(), ahead.await.unwrap()), (2, 1));
    rig.expect(&["start 1"]).await;
}

#[tokio::test]
async fn a_request_goes_before_work_ahead_that_was_queued_first() {
    let mut rig = Rig::new();
    rig.start(1, Urgency::Ahead).await;
    rig.expect(&["start 1"]).await;
    rig.start(2, Urgency::Ahead).await;
    rig.start(3, Urgency::Asked).await;
    rig.expect(&["cancel 1", "start 3"]).await;
}

#[tokio::test]
async fn the_same_question_is_computed_once() {
    let mut rig = Rig::new();
    rig.start(1, Urgency::Ahead).await;
    rig.expect(&["start 1"]).await;
    let asked = rig.start(1, Urgency::Asked).await;
    rig.let_go();
    assert_eq!(asked.await.unwrap(), 1);
    assert_eq!(rig.start(1, Urgency::Asked).await.await.unwrap(), 1);
    assert!(rig.events.is_empty());
}

#[tokio::test]
async fn dropping_a_request_cancels_its_work() {
    let mut rig = Rig::new();
    let asked = rig.start(1, Urgency::Asked).await;
    rig.expect(&["start 1"]).await;
    asked.abort();
    rig.start(2, Urgency::Ahead).await;
    rig.expect(&["cancel 1", "start 2"]).await;
    assert_eq!(rig.scheduler.cached(1), None);
}

#[tokio::test]
async fn a_panic_in_the_model_costs_one_answer() {
    let scheduler = Scheduler::new();
    let error = scheduler.answer(1, Urgency::Asked, |_| panic!("a bug")).await.unwrap_err();
    assert!(error.to_string().contains("bug"));
    assert_eq!(scheduler.answer(1, Urgency::Ahead, |_| Ok(7)).await.unwrap(), 7);
}
