//! The running cost and threshold. All changes pass through here, so that the sink hears of each.

mod causes;
mod events;

pub use causes::{CostCause, ThresholdCause};
pub use events::{Event, Saving, Sink};

pub(crate) struct Ledger<'a, S> {
    cost: i32,
    threshold: i32,
    sink: &'a mut S,
}

impl<'a, S: Sink> Ledger<'a, S> {
    pub(crate) fn new(sink: &'a mut S) -> Self {
        Self { cost: 0, threshold: 0, sink }
    }

    pub(crate) fn cost(&self) -> i32 {
        self.cost
    }

    pub(crate) fn threshold(&self) -> i32 {
        self.threshold
    }

    /// Adds to the cost, which stops at the ends of its range.
    #[inline]
    pub(crate) fn charge(&mut self, cause: CostCause, amount: impl Into<i64>) {
        let amount = amount.into().clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        self.set_cost(cause, self.cost.saturating_add(amount));
    }

    #[inline]
    pub(crate) fn set_cost(&mut self, cause: CostCause, cost: i32) {
        let change = i64::from(cost) - i64::from(std::mem::replace(&mut self.cost, cost));
        if change != 0 {
            self.note(Event::Cost(cause, change));
        }
    }

    /// Adds to the threshold, which wraps around as LLVM's does.
    pub(crate) fn allow(&mut self, cause: ThresholdCause, amount: i32) {
        self.set_threshold(cause, self.threshold.wrapping_add(amount));
    }

    pub(crate) fn set_threshold(&mut self, cause: ThresholdCause, threshold: i32) {
        let change = i64::from(threshold) - i64::from(std::mem::replace(&mut self.threshold, threshold));
        self.note(Event::Threshold(cause, change));
    }

    /// Passes on an event that changes neither number.
    #[inline(always)]
    pub(crate) fn note(&mut self, event: Event) {
        self.sink.record(event);
    }
}
