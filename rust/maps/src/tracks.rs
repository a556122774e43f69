//! Takes the jitter out of a GPS track.

use crate::projection::in_space;
use crate::source::Node;

/// Fixes within this many metres of each other are one point.
const JITTER: f64 = 8.0;
/// A turn back after less than this is a stray fix, or the drift of a receiver that stands still.
const STRAY: f64 = 40.0;

pub(crate) fn steadied(fixes: &[Node]) -> Vec<Node> {
    let (mut kept, mut rest) = (Vec::<Node>::new(), fixes);
    while let Some(first) = rest.first() {
        let start = in_space(first.degrees);
        let near = rest.iter().take_while(|fix| in_space(fix.degrees).distance(start) < JITTER).count();
        let point = mean(rest.split_off(..near).unwrap_or_default());
        while let [.., before, tip] = kept[..] {
            let [arriving, leaving] =
                [[before, tip], [tip, point]].map(|[a, b]| in_space(b.degrees) - in_space(a.degrees));
            let shorter = arriving.length().min(leaving.length());
            if shorter > STRAY || arriving.dot(leaving) > -0.1 * shorter * shorter && shorter > 0.5 * JITTER {
                break;
            }
            kept.pop();
        }
        kept.push(point);
    }
    let smoothed = |(index, &own): (usize, &Node)| match kept.get(index.wrapping_sub(1)).zip(kept.get(index + 1)) {
        Some((&before, &after)) if in_space(before.degrees).distance(in_space(after.degrees)) < STRAY => {
            mean(&[own, own, before, after])
        }
        _ => own,
    };
    kept.iter().enumerate().map(smoothed).collect()
}

fn mean(nodes: &[Node]) -> Node {
    let offsets = nodes.iter().map(|node| node.degrees - nodes[0].degrees).filter(|offset| offset.y.abs() < 180.0);
    let heights = || nodes.iter().map(|node| node.height).filter(|height| height.is_finite());
    Node {
        degrees: nodes[0].degrees + offsets.sum::<glam::DVec2>() / nodes.len() as f64,
        height: heights().sum::<f32>() / heights().count() as f32,
        is_circle: false,
    }
}
