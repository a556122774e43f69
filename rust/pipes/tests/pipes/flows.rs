//! Liquid that spreads along a trace.

use splineworks_pipes::{Conduit, Flow, Place, trace};

/// A main of 10 m, with a branch of 4 m at 7 m. The source is at 2 m.
fn reroute(flow: &mut Flow, shut_valves: &[f64], has_branch: bool) {
    let [tee, foot] = [Place { pipe: 0, distance: 7.0 }, Place { pipe: 1, distance: 0.0 }];
    let joints = Vec::from_iter(has_branch.then_some((7.0, foot)));
    let pipes = [
        Conduit { length: 10.0, shut_valves: shut_valves.into(), joints, ..Conduit::default() },
        Conduit { length: 4.0, joints: vec![(0.0, tee)], ..Conduit::default() },
    ];
    flow.reroute(&trace(Place { pipe: 0, distance: 2.0 }, |key| pipes.get(key as usize).cloned()));
}

fn after(flow: &mut Flow, metres: f64) -> Vec<[f64; 3]> {
    flow.advance(metres);
    let flow = &*flow;
    let wet = (0..2).flat_map(|pipe| flow.wet(pipe).map(move |wet| [pipe as f64, wet.from, wet.to]));
    wet.map(|numbers| numbers.map(|number| (number * 100.0).round() / 100.0)).collect()
}

#[test]
fn liquid_waits_at_a_shut_valve_goes_on_from_there_and_drains_when_cut_off() {
    let flow = &mut Flow::default();
    reroute(flow, &[5.0], true);
    assert_eq!(after(flow, 1.0), [[0., 2., 1.], [0., 2., 3.]]);
    assert_eq!(after(flow, 50.0), [[0., 2., 0.], [0., 2., 5.]]);
    assert!(flow.advance(1.0).is_empty());
    reroute(flow, &[], true);
    assert_eq!(after(flow, 1.0), [[0., 2., 0.], [0., 2., 6.]]);
    assert_eq!(after(flow, 2.0), [[0., 2., 0.], [0., 2., 8.], [1., 0., 1.]]);
    after(flow, 50.0);
    reroute(flow, &[5.0], true);
    assert_eq!(after(flow, 1.0), [[0., 2., 0.], [0., 2., 5.], [0., 6., 10.], [1., 1., 4.]]);
    assert_eq!(after(flow, 5.0), [[0., 2., 0.], [0., 2., 5.]]);
}

#[test]
fn a_new_branch_of_a_full_pipe_fills_from_its_tee() {
    let flow = &mut Flow::default();
    reroute(flow, &[], false);
    after(flow, 50.0);
    for length in [1.0, 2.0] {
        reroute(flow, &[], true);
        assert_eq!(after(flow, 1.0), [[0., 2., 0.], [0., 2., 10.], [1., 0., length]]);
    }
}
