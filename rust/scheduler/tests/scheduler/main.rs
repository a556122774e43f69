//! The scheduler's tests, which need no engine.

mod levels;
mod random;
mod world;

use splineworks_scheduler::*;
use world::*;

fn chain(depth: Key) -> World {
    let mut world = World::default();
    (0..depth).for_each(|key| world.create(key, key.checked_sub(1).map(under).unwrap_or_default()));
    // Children enter before their parents.
    (0..depth).rev().for_each(|key| world.enter(key));
    world.frames(2);
    world.nodes.values_mut().for_each(|spline| spline.signals.clear());
    world
}

#[test]
fn many_edits_make_one_build_in_the_same_frame_and_then_nothing_runs() {
    let mut world = chain(1);
    (0..5).for_each(|_| world.edit(0));
    assert_eq!(world.nodes[&0].mesh, Some((0, false)));
    world.frame();
    assert_eq!((world.nodes[&0].mesh, &world.nodes[&0].signals[..]), (Some((5, false)), &[2][..]));
    assert!(world.is_at_rest());
}

#[test]
fn an_edit_reaches_branches_and_hosts_once_each() {
    let mut world = chain(4);
    world.edit(2);
    world.frame();
    assert_eq!(world.nodes.values().map(|spline| spline.signals.len()).collect::<Vec<_>>(), [0, 1, 1, 1]);
}

#[test]
fn a_query_sees_a_silent_move_far_upstream_without_building() {
    let mut world = chain(5);
    world.node(0).input = 9;
    world.send(4, Event::Asked);
    assert_eq!((world.nodes[&4].path, world.nodes[&4].signals.len()), (world.true_path(4), 0));
    world.frame();
    assert_eq!(world.nodes[&2].mesh, Some(world.true_mesh(2)));
}

#[test]
fn work_grows_no_faster_than_a_chain_and_takes_no_stack() {
    let effects = [1000, 20_000].map(|depth| {
        let mut world = chain(depth);
        world.edit(0);
        world.frame();
        assert_eq!(world.node(depth - 1).signals.len(), 1);
        world.effects
    });
    assert!(effects[1] < 21 * effects[0], "{effects:?}");
}

#[test]
fn every_optional_link_of_a_circle_is_refused_until_it_is_broken() {
    let (mut world, link) = (chain(2), Host { spline: 1, point: 0, is_optional: true });
    world.node(0).hosts = vec![link];
    world.edit(0);
    world.frames(2);
    assert_eq!((&world.nodes[&0].refused[..], &world.nodes[&1].refused[..]), (&[link][..], &[][..]));
    assert!(world.is_at_rest());
    world.node(1).hosts.clear();
    world.edit(1);
    world.frame();
    assert_eq!((world.nodes[&0].refused.len(), world.nodes[&0].path), (0, world.true_path(0)));
}

#[test]
fn handlers_that_edit_each_other_get_one_build_a_frame() {
    let mut world = chain(1);
    world.create(1, Vec::new());
    world.enter(1);
    world.node(1).signals.clear();
    world.on_signal = Some(Box::new(|world, key| world.edit(1 - key)));
    world.edit(0);
    world.frames(3);
    assert_eq!(world.node(0).signals, [2, 3, 4, 5]);
    assert_eq!(world.node(1).signals, [2, 3, 4]);
}

#[test]
fn a_handler_may_rebuild_or_free() {
    let mut world = chain(2);
    world.on_signal = Some(Box::new(|world, key| world.send(key, Event::Rebuild)));
    world.send(0, Event::Rebuild);
    assert_eq!(world.node(0).signals.len(), 1);
    world.on_signal = Some(Box::new(|world, _| [1, 0].into_iter().for_each(|key| world.free(key))));
    world.edit(0);
    world.frames(2);
    assert!(world.scheduler.is_empty() && world.is_at_rest());
}

#[test]
fn a_manual_spline_builds_on_entering_and_when_switched_but_not_for_edits() {
    let (mut world, manual) = (World::default(), Switches::default());
    world.create(0, Vec::new());
    world.switch(0, manual);
    world.enter(0);
    world.edit(0);
    world.frames(2);
    assert_eq!(world.nodes[&0].mesh, Some((0, false)));
    world.switch(0, Switches { is_off: true, ..manual });
    world.frame();
    assert_eq!(world.nodes[&0].mesh, Some((1, true)));
}

#[test]
fn a_background_build_finishes_and_the_next_takes_all_edits_made_meanwhile() {
    let mut world = chain(1);
    world.switch(0, Switches { threaded: true, ..AUTOMATIC });
    world.is_background_slow = true;
    for _ in 0..4 {
        world.edit(0);
        world.frame();
    }
    world.is_background_slow = false;
    world.frame();
    assert_eq!(world.nodes[&0].mesh, Some((1, false)));
    world.frame();
    assert_eq!((world.nodes[&0].mesh, world.node(0).signals.len()), (Some((4, false)), 2));
}

#[test]
fn a_moving_spline_streams_and_settles_after_a_pause() {
    let mut world = chain(1);
    world.switch(0, Switches { can_stream: true, ..AUTOMATIC });
    world.node(0).orders.clear();
    for _ in 0..6 {
        world.edit(0);
        world.frame();
    }
    assert_eq!(
        world.node(0).orders.iter().map(|order| u8::from(order.streams)).collect::<Vec<_>>(),
        [0, 0, 0, 0, 1, 1]
    );
    world.frame();
    assert!(!world.node(0).is_settled);
    world.frame();
    assert!(world.node(0).is_settled && world.is_at_rest());
}

#[test]
fn a_new_world_is_asked_for_a_few_physics_frames() {
    let mut world = chain(1);
    world.send(0, Event::WorldIsNew);
    world.frames(9);
    assert_eq!((world.node(0).probes, world.is_at_rest()), (3, true));
}
