//! Strongly connected components, in the order that LLVM finds them.

/// A node that the search has entered and not yet left.
struct Step<Successors> {
    node: usize,
    untried: Successors,
    /// The earliest place on the stack that the node is known to reach.
    lowest: usize,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    OnStackAt(usize),
    Done,
}

/// The components that `starts` reach in a graph over the numbers below `bound`, by Tarjan's algorithm.
///
/// Each comes after all that it leads to, and lists its members from the last found to the first. petgraph's versions
/// recurse or give another order, and the order decides results.
pub fn strongly_connected_components<Successors: Iterator<Item = usize>>(
    bound: usize,
    starts: impl IntoIterator<Item = usize>,
    mut successors: impl FnMut(usize) -> Successors,
) -> Vec<Vec<usize>> {
    let mut states = vec![State::Unseen; bound];
    let (mut path, mut stack, mut components) = (Vec::<Step<Successors>>::new(), Vec::new(), Vec::new());
    let mut starts = starts.into_iter();
    loop {
        let next = path.last_mut().map_or_else(|| starts.next(), |step| step.untried.next());
        let reached = match next.map(|node| (node, states[node])) {
            Some((node, State::Unseen)) => {
                states[node] = State::OnStackAt(stack.len());
                path.push(Step { node, untried: successors(node), lowest: stack.len() });
                stack.push(node);
                continue;
            }
            Some((_, State::Done)) => continue,
            Some((_, State::OnStackAt(place))) => place,
            None => {
                let Some(Step { node, lowest, .. }) = path.pop() else { return components };
                if stack[lowest] == node {
                    let members: Vec<usize> = stack.drain(lowest..).rev().collect();
                    members.iter().for_each(|&member| states[member] = State::Done);
                    components.push(members);
                }
                lowest
            }
        };
        if let Some(step) = path.last_mut() {
            step.lowest = step.lowest.min(reached);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_follows_those_that_it_leads_to() {
        let graph: [&[usize]; 6] = [&[1, 4], &[2], &[3, 1], &[], &[0], &[3]];
        let components = strongly_connected_components(6, 0..6, |node| graph[node].iter().copied());
        assert_eq!(components, [vec![3], vec![2, 1], vec![4, 0], vec![5]]);
    }
}
