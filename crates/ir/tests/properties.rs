//! The IR's own data structures, held against the plain definitions of what they keep.

use fastrand::Rng;
use optsim_ir::{BlockId, Body, Context, Dominators, Inst, InstId, Name, Op, TypeId, Use, Value};

/// The nodes that node 0 reaches without passing `avoided`.
fn reachable(edges: &[(usize, usize)], avoided: Option<usize>) -> Vec<usize> {
    let (mut found, mut stack) = (Vec::new(), vec![0]);
    while let Some(node) = stack.pop() {
        if Some(node) != avoided && !found.contains(&node) {
            found.push(node);
            stack.extend(edges.iter().filter(|(from, _)| *from == node).map(|(_, to)| to));
        }
    }
    found
}

#[test]
fn a_node_dominates_what_cannot_be_reached_without_it() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let size = rng.usize(1..16);
        let edges: Vec<_> = (0..rng.usize(..3 * size)).map(|_| (rng.usize(..size), rng.usize(..size))).collect();
        let successors =
            |node: BlockId| edges.iter().filter(move |edge| edge.0 == node.index()).map(|edge| BlockId::at(edge.1));
        let predecessors =
            |node: BlockId| edges.iter().filter(move |edge| edge.1 == node.index()).map(|edge| BlockId::at(edge.0));
        let tree = Dominators::new(size, BlockId::at(0), successors, predecessors);
        for above in 0..size {
            let without = reachable(&edges, Some(above));
            for below in 0..size {
                assert_eq!(
                    tree.dominates(BlockId::at(above), BlockId::at(below)),
                    !without.contains(&below),
                    "{edges:?}"
                );
            }
        }
    }
}

#[test]
fn use_lists_follow_every_edit() {
    let mut rng = Rng::with_seed(2);
    let constant = Value::Const(Context::default().i32(0));
    for _ in 0..200 {
        let mut body = Body::default();
        let block = body.create_block(Name::default());
        body.place_block(block, None);
        let mut values = vec![constant, body.add_param(TypeId::I32, Name::default())];
        // What each live instruction's operands should be.
        let mut model: Vec<(InstId, Vec<Value>)> = Vec::new();
        for _ in 0..60 {
            let [a, b] = [(); 2].map(|()| values[rng.usize(..values.len())]);
            let chosen = rng.usize(..model.len().max(1));
            match (rng.u8(..6), model.get_mut(chosen)) {
                (0, Some((inst, operands))) => {
                    body.push_operands(*inst, &[a, b]);
                    operands.extend([a, b]);
                }
                (1, Some((inst, operands))) => {
                    body.set_operands(*inst, &[a]);
                    *operands = vec![a];
                }
                (2, Some(_)) if a != constant => {
                    body.replace_all_uses(a, b);
                    model
                        .iter_mut()
                        .flat_map(|(_, operands)| operands)
                        .filter(|operand| **operand == a)
                        .for_each(|operand| *operand = b);
                }
                (3, Some(_)) => body.erase_inst(model.remove(chosen).0),
                _ => {
                    let inst = body.append_inst(block, Inst::new(Op::LandingPad, TypeId::I32), &[a, b]);
                    model.push((inst, vec![a, b]));
                    values.push(inst.into());
                }
            }
        }
        assert!(body.all_insts().map(|inst| (inst, body.operands(inst).to_vec())).eq(model.iter().cloned()));
        for value in &values[1..] {
            let mut uses: Vec<_> = body.uses(*value).collect();
            uses.sort_by_key(|found| (found.user, found.operand));
            let expected = model.iter().flat_map(|(user, operands)| {
                (0..operands.len())
                    .filter(|index| operands[*index] == *value)
                    .map(|operand| Use { user: *user, operand })
            });
            assert_eq!(uses, expected.collect::<Vec<_>>());
        }
    }
}
