//! Inlining one call.
//!
//! The callee is copied to the end of the caller, where nothing reaches it yet, and is made to fit there before it
//! takes the call's place:
//!
//! 1. `obstacles` looks for a reason to leave the call alone.
//! 2. `copy` copies the blocks that the arguments leave reachable, with `locations` that name the call.
//! 3. `tidy` simplifies the copy, and drops the branches and blocks that this settles.
//! 4. `carry` gives the copy what was known of the call: how often it ran, what its pointers don't alias, its
//!    attributes, and its place in a heap profile.
//! 5. `frame` moves the callee's frame into the caller's.
//! 6. `exceptions` leads those of the copy to the caller's handlers.
//! 7. `splice` puts the copy in the call's place.
//! 8. `attributes` makes the caller's own attributes true of both bodies.

mod attributes;
mod carry;
mod copy;
mod edit;
mod exceptions;
mod frame;
mod locations;
mod obstacles;
mod splice;
mod tidy;

use std::iter::successors;

use optsim_analysis::{Facts, FunctionUses};
use optsim_ir::{Attr, AttrKind, BlockId, Body, Call, CallSite, GlobalId, InstId, Module, Value};
use optsim_options::options;
use optsim_remarks::Remarks;
use smallvec::SmallVec;

use crate::memprof::{HintKeeper, HintOptions};
pub use carry::counts::add_entries;
use copy::Copies;
use locations::Relocator;
pub use obstacles::Obstacle;

options! {
    /// Inlining one call
    pub struct InliningOptions {
        /// Keeps what `noalias` parameters promise, as alias scopes on the inlined accesses.
        #[flag = "enable-noalias-to-md-conversion"]
        pub alias_scopes: bool = true,
        /// Marks where each such scope begins, with a call to `llvm.experimental.noalias.scope.decl`.
        #[flag = "use-noalias-intrinsic-during-inlining"]
        pub declare_scopes: bool = true,
        /// Keeps what `align` on a parameter promises, as a call to `llvm.assume`.
        #[flag = "preserve-alignment-assumptions-during-inlining"]
        pub assume_alignments: bool = false,
        /// How many instructions may stand between an inlined call and the `ret` whose attributes it takes over.
        #[flag = "max-inst-checked-for-throw-during-inlining"]
        pub return_distance: u32 = 4,
        /// How many instructions and pieces of debug information inlining may add. The default is 8 million, and 20
        /// more for each instruction of the input.
        #[flag = "inline-growth-limit"]
        pub growth_limit: Option<u64> = None,
    }
}

/// A call to inline.
#[derive(Clone, Copy, Debug)]
pub struct InlineRequest<'a> {
    /// The function that the call stands in.
    pub caller: GlobalId,
    /// The `call` or `invoke`.
    pub call: InstId,
    /// The settings.
    pub options: &'a InliningOptions,
    /// How often the call ran. That share of the callee's counts moves to the copy. With none, counts are not touched.
    pub count: Option<u64>,
}

impl<'a> InlineRequest<'a> {
    /// A request that leaves profile counts alone.
    pub fn new(caller: GlobalId, call: InstId, options: &'a InliningOptions) -> Self {
        Self { caller, call, options, count: None }
    }
}

/// What inlining a call has added to the caller.
#[derive(Clone, Debug)]
pub struct Inlined {
    /// The new calls and invokes, in order, less those of intrinsics.
    pub calls: Vec<InstId>,
    /// Each call of the callee that was kept, with its copy, less those of intrinsics. They stand in the order in which
    /// LLVM makes the copies.
    pub copied_calls: Vec<(InstId, InstId)>,
    /// Each block of the callee that was kept, with the block that it became part of.
    pub blocks: Vec<(BlockId, BlockId)>,
    /// The two blocks that the call's block was split into, unless the copy needed none of its own.
    pub halves: Option<[BlockId; 2]>,
    /// How much memory the copy takes, in instructions. A debug record counts as one, and so do a few operands.
    pub size: u64,
}

/// Replaces a call with the body of its callee, and keeps `uses` true.
///
/// # Errors
/// With what is in the way. The module is then unchanged.
pub fn inline_call(module: &mut Module, request: InlineRequest, uses: &mut FunctionUses) -> Result<Inlined, Obstacle> {
    let (hints, mut unheard) = (HintOptions::default(), Remarks::new(Default::default()));
    inline_call_reporting(module, request, uses, &mut HintKeeper::new(&hints), &mut unheard)
}

/// As [`inline_call`], and reports each allocation whose hint the inlining settles.
///
/// # Errors
/// With what is in the way. The module is then unchanged.
pub fn inline_call_reporting(
    module: &mut Module,
    request: InlineRequest,
    uses: &mut FunctionUses,
    hints: &mut HintKeeper,
    remarks: &mut Remarks,
) -> Result<Inlined, Obstacle> {
    let callee = obstacles::check(module, request.caller, request.call)?;
    attributes::adopt_runtime(module, request.caller, callee, uses);
    // A handle of its own keeps the callee readable, even where it is also the caller.
    let source = module.function(callee).body.clone().ok_or(Obstacle::NoDefinition)?;
    let inlined = module.edit_body(request.caller, |module, body| {
        let site = body.call_site(request.call).expect("the check has seen a call");
        let (details, args) = (*site.call, site.args.into());
        let relocator = Relocator::new(module, request.caller, callee, body[request.call].location);
        let copies = Copies::new(&source, body);
        Inlining { module, body, uses, request, callee, source: &source, details, args, copies, relocator }
            .run(hints, remarks)
    });

    drop(source);
    if let Some(count) = request.count {
        carry::counts::deduct(module, callee, count, inlined.blocks.iter().map(|(original, _)| *original));
    }
    attributes::merge(module, request.caller, callee);

    Ok(inlined)
}

/// One inlining under way. Each stage adds its methods.
struct Inlining<'a> {
    module: &'a mut Module,
    /// The caller's body, which is out of the module meanwhile.
    body: &'a mut Body,
    uses: &'a mut FunctionUses,
    request: InlineRequest<'a>,
    callee: GlobalId,
    /// The callee's body.
    source: &'a Body,
    /// The call's signature and attributes.
    details: Call,
    /// What stands for each parameter in the copy, then any variadic arguments.
    args: SmallVec<Value, 8>,
    copies: Copies,
    relocator: Relocator,
}

impl Inlining<'_> {
    fn run(mut self, hints: &mut HintKeeper, remarks: &mut Remarks) -> Inlined {
        let by_value = self.make_by_value_slots();
        self.assume_alignments();
        self.copy_reachable_blocks();
        self.tidy();
        self.constrain_floats();
        self.retain_results();
        let blocks = self.copies.blocks(self.source, self.body);

        self.scale_copied_counts();
        self.fill_by_value_slots(&by_value);
        self.renew_alias_scopes();
        self.scope_noalias_parameters();
        self.pass_on_result_attributes();
        self.pass_on_argument_attributes();
        self.extend_heap_stacks(hints, remarks);
        self.pass_on_access_metadata();
        self.pass_on_bundles();

        let slots = self.hoist_stack_slots(&by_value);
        self.weaken_calls();
        self.bound_stack_use(&slots);
        self.route_exceptions();
        self.nest_in_funclet();

        let calls = self.new_calls();
        let halves = self.splice();
        self.count_new_uses();
        Inlined { calls, copied_calls: self.copied_calls(), blocks, halves, size: self.copies.size as u64 }
    }

    fn facts(&self) -> Facts<'_> {
        Facts::new(self.module, self.request.caller, self.body)
    }

    fn source_facts(&self) -> Facts<'_> {
        Facts::new(self.module, self.callee, self.source)
    }

    fn site(&self) -> CallSite<'_> {
        self.body.call_site(self.request.call).expect("the call stands until the copy replaces it")
    }

    /// An attribute of an argument, from the call or else from the callee.
    fn argument_attr(&self, index: usize, kind: AttrKind) -> Option<Attr> {
        let lists = [self.details.attrs, self.module.function(self.callee).attrs];
        lists.into_iter().find_map(|attrs| attrs.param(self.module, index).get(self.module, kind))
    }

    /// The operands of the call's bundle with this tag.
    fn bundle(&self, tag: &str) -> Option<&[Value]> {
        let mut bundles = self.site().bundles(self.module);
        bundles.find(|(found, _)| self.module.symbol_text(*found) == tag).map(|(_, operands)| operands)
    }

    /// The blocks of the copy, in order. They run to the end of the caller until the copy is spliced in.
    fn new_blocks(&self) -> SmallVec<BlockId, 16> {
        successors(Some(self.copies.entry), |block| self.body.next_block(*block)).collect()
    }

    /// The instructions of the copy that `wanted` picks, in order.
    fn new_insts(&self, wanted: impl Fn(InstId) -> bool) -> Vec<InstId> {
        let blocks = successors(Some(self.copies.entry), |block| self.body.next_block(*block));
        blocks.flat_map(|block| self.body.insts(block)).filter(|inst| wanted(*inst)).collect()
    }

    fn copied_calls(&mut self) -> Vec<(InstId, InstId)> {
        let (mut calls, body) = (std::mem::take(&mut self.copies.calls), &*self.body);
        calls.retain(|&(_, copy)| body.block_of(copy).is_some() && self.module.called_intrinsic(body, copy).is_none());
        calls
            .sort_by_key(|&(original, copy)| body[copy].op.is_terminator() != self.source[original].op.is_terminator());
        calls
    }

    fn new_calls(&self) -> Vec<InstId> {
        // LLVM looks for new call sites only where it has copied a `call`, and so overlooks a callee's lone invokes.
        if !self.copies.has_calls {
            return Vec::new();
        }
        self.new_insts(|inst| {
            self.body[inst].op.call().is_some() && self.module.called_intrinsic(self.body, inst).is_none()
        })
    }
}
