//! Takes the jitter out of a GPS track.

use glam::DVec2;

use crate::projection::earth_centred;
use crate::source::Node;

/// Fixes within this many metres of each other are one point.
const JITTER: f64 = 8.0;
/// In metres. A turn back after less than this is a stray fix, or the drift of a receiver that stands still.
const STRAY: f64 = 40.0;

/// Averages each cluster of fixes into a point, drops spikes, and smooths what is left with a 1-2-1 filter.
pub(crate) fn smoothed(fixes: &[Node]) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::new();
    let mut rest = fixes;
    while let Some(first) = rest.first() {
        let start = earth_centred(first.degrees);
        let near = rest.iter().take_while(|fix| earth_centred(fix.degrees).distance(start) < JITTER).count();
        let (cluster, later) = rest.split_at(near);
        rest = later;
        let point = mean(cluster);
        while let [.., before, tip] = kept[..]
            && is_spike(before, tip, point)
        {
            kept.pop();
        }
        kept.push(point);
    }
    let filtered = |(index, &own): (usize, &Node)| match kept.get(index.wrapping_sub(1)).zip(kept.get(index + 1)) {
        Some((&before, &after)) if earth_centred(before.degrees).distance(earth_centred(after.degrees)) < STRAY => {
            mean(&[own, own, before, after])
        }
        _ => own,
    };
    kept.iter().enumerate().map(filtered).collect()
}

/// Whether `tip` has a short leg, and either turns back or nearly coincides with a neighbour.
fn is_spike(before: Node, tip: Node, after: Node) -> bool {
    let arriving = earth_centred(tip.degrees) - earth_centred(before.degrees);
    let leaving = earth_centred(after.degrees) - earth_centred(tip.degrees);
    let shorter = arriving.length().min(leaving.length());
    let turns_back = arriving.dot(leaving) <= -0.1 * shorter * shorter;
    shorter <= STRAY && (turns_back || shorter <= 0.5 * JITTER)
}

fn mean(nodes: &[Node]) -> Node {
    // A fix across the date line would drag the mean round the world.
    let offsets = nodes.iter().map(|node| node.degrees - nodes[0].degrees).filter(|offset| offset.y.abs() < 180.0);
    let heights = || nodes.iter().map(|node| node.height).filter(|height| height.is_finite());
    Node {
        degrees: nodes[0].degrees + offsets.sum::<DVec2>() / nodes.len() as f64,
        height: heights().sum::<f32>() / heights().count() as f32,
        is_circle: false,
    }
}
