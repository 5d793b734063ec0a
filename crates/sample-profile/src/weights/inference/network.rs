//! Minimum-cost maximum flow, by successive cheapest paths.

use std::collections::VecDeque;
use std::ops::Range;

use super::even_split::EvenSplit;

/// A capacity or a distance that stands for infinity, and leaves room for sums.
pub(super) const UNBOUNDED: i64 = 1 << 50;

/// A connection that can carry up to `capacity` units at `cost` each.
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) capacity: i64,
    pub(super) cost: i64,
}

/// One direction of a link. Flow along an arc makes room on its twin, where it can be taken back for a refund.
#[derive(Clone, Copy, Default)]
pub(super) struct Arc {
    pub(super) to: u32,
    twin: u32,
    pub(super) cost: i64,
    /// How much more it can carry.
    pub(super) room: i64,
    pub(super) capacity: i64,
}

pub(super) struct Network {
    /// Grouped by the vertex that they leave, so that a search reads memory in order.
    pub(super) arcs: Vec<Arc>,
    first_arcs: Vec<u32>,
    pub(super) source: usize,
    pub(super) sink: usize,
    /// The cost of reaching each vertex from the source, as of the last search.
    pub(super) distances: Vec<i64>,
}

impl Network {
    pub(super) fn new(links: &[Link], source: usize, sink: usize) -> Self {
        let ends = || links.iter().flat_map(|link| [link.from, link.to]);
        let vertex_count = 1 + ends().fold(source.max(sink), usize::max);
        let mut first_arcs = vec![0; vertex_count + 1];
        ends().for_each(|vertex| first_arcs[vertex + 1] += 1);
        (0..vertex_count).for_each(|vertex| first_arcs[vertex + 1] += first_arcs[vertex]);

        let mut arcs = vec![Arc::default(); 2 * links.len()];
        let mut free = first_arcs.clone();
        for &Link { from, to, capacity, cost } in links {
            let (forward, backward) = (free[from], free[to]);
            arcs[forward as usize] = Arc { to: to as u32, twin: backward, cost, room: capacity, capacity };
            arcs[backward as usize] = Arc { to: from as u32, twin: forward, cost: -cost, room: 0, capacity: 0 };
            free[from] += 1;
            free[to] += 1;
        }
        Self { arcs, first_arcs, source, sink, distances: vec![UNBOUNDED; vertex_count] }
    }

    pub(super) fn arcs_from(&self, vertex: usize) -> Range<usize> {
        self.first_arcs[vertex] as usize..self.first_arcs[vertex + 1] as usize
    }

    /// What flows from one vertex straight to another, less what flows back.
    pub(super) fn net_flow(&self, from: usize, to: usize) -> i64 {
        let arcs = self.arcs[self.arcs_from(from)].iter().filter(|arc| arc.to as usize == to);
        arcs.map(|arc| arc.capacity - arc.room).sum()
    }

    pub(super) fn send(&mut self, arc: usize, amount: i64) {
        let twin = self.arcs[arc].twin as usize;
        self.arcs[arc].room -= amount;
        self.arcs[twin].room += amount;
    }

    /// Sends all that can be sent. With `evenly`, flow is shared among equally cheap paths where that is possible.
    pub(super) fn maximise_flow(&mut self, evenly: bool) {
        let mut search = Search::default();
        let mut even_split = EvenSplit::default();
        while let Some(path) = search.cheapest_path(self, !evenly) {
            let bottleneck = |network: &Self| path.iter().map(|&arc| network.arcs[arc].room).min().unwrap_or(0);
            while evenly && bottleneck(self) > 0 && even_split.saturate_some_arc(self, bottleneck(self)) {}
            let amount = bottleneck(self);
            path.iter().for_each(|&arc| self.send(arc, amount));
        }
    }
}

/// Bellman-Ford with a queue, since refunds make some costs negative. Its buffers are kept between searches.
#[derive(Default)]
struct Search {
    /// The arc by which each vertex was last reached.
    arrivals: Vec<u32>,
    queue: VecDeque<u32>,
    queued: Vec<bool>,
    path: Vec<usize>,
}

impl Search {
    /// The arcs of a cheapest path that has room. No path costs less than 0, so the search can `stop_at_free` one.
    fn cheapest_path(&mut self, network: &mut Network, stop_at_free: bool) -> Option<&[usize]> {
        let mut distances = std::mem::take(&mut network.distances);
        distances.fill(UNBOUNDED);
        distances[network.source] = 0;
        self.arrivals.resize(distances.len(), 0);
        self.queued.resize(distances.len(), false);
        self.queue.push_back(network.source as u32);

        while let Some(vertex) = self.queue.pop_front() {
            let vertex = vertex as usize;
            self.queued[vertex] = false;
            let (distance, best) = (distances[vertex], distances[network.sink]);
            // The rest of a path never costs less than 0 either, so a vertex beyond the sink is of no use.
            if distance > best || (stop_at_free && best == 0) {
                continue;
            }
            let arcs = network.arcs_from(vertex);
            for (index, arc) in arcs.clone().zip(&network.arcs[arcs]) {
                let to = arc.to as usize;
                if arc.room > 0 && distance + arc.cost < distances[to] {
                    distances[to] = distance + arc.cost;
                    self.arrivals[to] = index as u32;
                    if !std::mem::replace(&mut self.queued[to], true) {
                        self.queue.push_back(arc.to);
                    }
                }
            }
        }
        network.distances = distances;
        (network.distances[network.sink] < UNBOUNDED).then(|| self.trace_back(network))
    }

    fn trace_back(&mut self, network: &Network) -> &[usize] {
        self.path.clear();
        let mut vertex = network.sink;
        while vertex != network.source {
            let arc = self.arrivals[vertex] as usize;
            self.path.push(arc);
            vertex = network.arcs[network.arcs[arc].twin as usize].to as usize;
        }
        &self.path
    }
}
