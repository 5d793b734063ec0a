//! How a `switch` is expected to be lowered. The whole switch gets one form, though a real back end may mix them.

use optsim_ir::{Arch, Body, InstId, Module};
use smallvec::SmallVec;

use super::Target;

/// When a switch may become a jump table.
#[derive(Clone, Copy, Debug)]
pub struct TableLimits {
    /// The fewest cases.
    pub fewest_cases: u32,
    /// The fewest cases on AArch64, where its own default is not to apply.
    pub fewest_cases_on_aarch64: Option<u32>,
    /// The most entries, unless the code is optimised for size.
    pub most_entries: u32,
    /// The least percentage of the entries that are cases.
    pub density: u32,
    /// The same, in code that is optimised for size.
    pub density_for_size: u32,
}

/// The machine code for a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchLowering {
    /// A search among this many groups of cases. Cases that one bit mask tells apart are one group.
    Search(u64),
    /// A jump through a table of this many entries.
    Table(u32),
}

impl Target {
    /// How a switch is lowered. `favors_size` is asked only where the answer matters.
    pub fn lower_switch(
        &self,
        module: &Module,
        body: &Body,
        switch: InstId,
        limits: TableLimits,
        favors_size: impl FnOnce() -> bool,
    ) -> SwitchLowering {
        let cases = body.cases(switch).count() as u64;
        let values = body.cases(switch).filter_map(|(value, _)| Some(module.as_int(value)?.signed()));
        let Some((least, most)) = values.clone().min().zip(values.max()).filter(|_| !self.is_generic()) else {
            return SwitchLowering::Search(cases);
        };
        let entries = u64::try_from(most.abs_diff(least)).map_or(u64::MAX, |span| span.saturating_add(1));

        if entries <= module.data_layout().index_bits(0).into() {
            let mut targets: SmallVec<_, 16> = body.cases(switch).map(|(_, target)| target).collect();
            targets.sort_unstable();
            targets.dedup();
            // Each target costs a mask test, so masks pay off only with enough cases for each.
            if matches!((targets.len(), cases), (1, 3..) | (2, 5..) | (3, 6..)) {
                return SwitchLowering::Search(1);
            }
        }

        let fewest = match self.arch {
            Arch::AArch64 => limits.fewest_cases_on_aarch64.unwrap_or(if self.is_min_size { 4 } else { 10 }),
            _ => limits.fewest_cases,
        };
        let is_dense = |percent: u32| cases * 100 >= entries.wrapping_mul(percent.into());
        let for_speed = is_dense(limits.density) && entries <= limits.most_entries.into();
        let for_size = is_dense(limits.density_for_size);
        let suits_table = || if for_size != for_speed && favors_size() { for_size } else { for_speed };
        if self.has_jump_tables && cases >= fewest.max(2).into() && suits_table() {
            SwitchLowering::Table(entries as u32)
        } else {
            SwitchLowering::Search(cases)
        }
    }
}
