//! Loops, post-dominators and frequencies against their definitions, on random graphs.

use fastrand::Rng;
use optsim_analysis::{BlockFrequencies, BranchProbabilities, ControlFlow, Loops, PostDominators};
use optsim_ir::{BlockId, Body, Dominators, Module};

/// One function whose block N goes to the blocks `successors[N]`, or returns.
fn module_of(successors: &[Vec<usize>]) -> Module {
    let block = |(index, targets): (usize, &Vec<usize>)| match targets[..] {
        [next] => format!("b{index}: br label %b{next}\n"),
        [one, other] => format!("b{index}: br i1 %c, label %b{one}, label %b{other}\n"),
        _ => format!("b{index}: ret void\n"),
    };
    let blocks: String = successors.iter().enumerate().map(block).collect();
    optsim_grammar::parse(format!("define void @f(i1 %c) {{\n{blocks}}}")).expect("the function is valid").module
}

fn body_of(module: &Module) -> &Body {
    module.definitions().next().expect("there is one function").1
}

/// Checks graphs in which every block is reached and leads to the last, with extra edges in any direction.
fn check(property: impl Fn(&Module, &Body)) {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(2..12);
        let targets = |next| [Some(next), rng.bool().then(|| rng.usize(1..size))].into_iter().flatten().collect();
        let module = module_of(&(1..size).map(targets).chain([Vec::new()]).collect::<Vec<_>>());
        property(&module, body_of(&module));
    }
}

/// The blocks that `start` leads to without passing `barrier`.
fn reached(body: &Body, start: BlockId, barrier: BlockId) -> Vec<BlockId> {
    let (mut found, mut pending) = (Vec::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if block != barrier && !found.contains(&block) {
            found.push(block);
            pending.extend(body.successors(block));
        }
    }
    found
}

#[test]
fn a_post_dominator_cuts_a_block_off_from_the_exit() {
    check(|_, body| {
        let tree = PostDominators::of(body);
        for (later, earlier) in body.blocks().flat_map(|later| body.blocks().map(move |earlier| (later, earlier))) {
            let escapes = reached(body, earlier, later).into_iter().any(|block| Some(block) == body.last_block());
            assert_eq!(tree.post_dominates(later, earlier), !escapes);
        }
    });
}

#[test]
fn a_loop_holds_the_blocks_that_lead_to_its_latches() {
    check(|_, body| {
        let dominators = Dominators::of(body);
        let loops = Loops::of(body, &dominators);
        for (id, block) in loops.ids().flat_map(|id| body.blocks().map(move |block| (id, block))) {
            let header = loops.header(id);
            let is_latch = |from| dominators.dominates(header, from) && body.successors(from).any(|to| to == header);
            let is_inside = block == header || reached(body, block, header).into_iter().any(is_latch);
            assert_eq!((loops.contains(id, block), loops.blocks(id).contains(&block)), (is_inside, is_inside));
        }
    });
}

#[test]
fn what_flows_into_a_block_is_its_frequency_unless_a_cycle_is_irreducible() {
    check(|module, body| {
        let dominators = Dominators::of(body);
        let is_natural = |from| {
            body.successors(from).all(|to| {
                !reached(body, to, body.entry()).contains(&from) || to > from || dominators.dominates(to, from)
            })
        };
        if !body.blocks().all(is_natural) {
            return;
        }
        let (odds, frequencies) =
            (BranchProbabilities::of(module, body, &ControlFlow::of(body)), BlockFrequencies::of(module, body));
        for block in body.blocks().skip(1) {
            let inflow: u64 = body.blocks().map(|from| odds.between(body, from, block).of(frequencies.get(from))).sum();
            assert!(inflow.abs_diff(frequencies.get(block)) <= inflow / 100_000);
        }
    });
}

#[test]
fn deeply_nested_loops_need_no_deep_stack() {
    const DEPTH: usize = 20_000;
    let headers = (0..=DEPTH).map(|block| vec![block + 1]);
    let latches = (0..DEPTH).map(|inner| vec![DEPTH - inner, DEPTH + inner + 2]);
    let module = module_of(&headers.chain(latches).chain([Vec::new()]).collect::<Vec<_>>());
    let frequencies = BlockFrequencies::of(&module, body_of(&module));
    let busiest = body_of(&module).blocks().map(|block| frequencies.get(block)).max();
    assert!(frequencies.entry() == 1 && busiest > Some(1 << 53));
}
