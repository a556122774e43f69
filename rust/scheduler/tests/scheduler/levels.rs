//! Networks, terrains and fills among the splines.

use splineworks_scheduler::*;

use crate::world::*;

const NETWORK: Key = 0;
const TERRAIN: Key = 1;
const FILL: Key = 2;
const ROADS: [Key; 3] = [3, 4, 5];

/// Roads in a network that shape a terrain, and a fill, all at rest.
fn level() -> World {
    let mut world = World::default();
    for (key, role) in [(NETWORK, Role::Network), (TERRAIN, Role::Terrain), (FILL, Role::Fill)] {
        world.create_as(key, role);
    }
    for road in ROADS {
        world.create(road, Vec::new());
        world.node(road).shapes_ground = true;
        world.join(road, Some(NETWORK));
    }
    for key in [TERRAIN, FILL].into_iter().chain(ROADS).chain([NETWORK]) {
        world.enter(key);
    }
    world.frames(8);
    for node in world.nodes.values_mut() {
        node.signals.clear();
        node.orders.clear();
    }
    world
}

fn signal_counts(world: &World) -> Vec<usize> {
    world.nodes.values().map(|node| node.signals.len()).collect()
}

#[test]
fn an_edit_that_moves_no_junction_leaves_the_other_roads_alone() {
    let mut world = level();
    world.edit(ROADS[0]);
    world.frame();
    assert_eq!(signal_counts(&world), [1, 1, 0, 1, 0, 0]);
    assert!(world.nodes[&ROADS[1]].orders.is_empty());
}

#[test]
fn an_edit_that_moves_a_junction_builds_each_road_once_and_then_the_network_and_the_terrain() {
    let mut world = level();
    (0..4).for_each(|_| world.edit(ROADS[2]));
    world.on_signal = Some(Box::new(|world, key| {
        if key == NETWORK || key == TERRAIN {
            assert!(ROADS.iter().all(|road| world.nodes[road].mesh == Some(world.true_mesh(*road))));
        }
    }));
    world.frame();
    assert_eq!(signal_counts(&world), [1, 1, 0, 1, 1, 1]);
    assert_eq!(world.nodes[&TERRAIN].mesh, Some(world.true_mesh(TERRAIN)));
}

#[test]
fn a_terrain_that_waits_for_a_pause_is_stamped_once_after_a_drag() {
    let mut world = level();
    world.switch(TERRAIN, Switches { waits_for_pause: true, ..AUTOMATIC });
    for _ in 0..10 {
        world.edit(ROADS[0]);
        world.frame();
    }
    for _ in 0..10 {
        world.send(TERRAIN, Event::Dragging);
        world.frame();
    }
    assert!(world.node(TERRAIN).orders.is_empty());
    world.frames(5);
    assert_eq!((world.node(TERRAIN).orders.len(), world.nodes[&TERRAIN].mesh), (1, Some(world.true_mesh(TERRAIN))));
}

#[test]
fn a_terrain_whose_handler_edits_a_road_is_stamped_once_a_frame() {
    let mut world = level();
    world.on_signal = Some(Box::new(|world, key| {
        if key == TERRAIN {
            world.edit(ROADS[0]);
        }
    }));
    world.edit(ROADS[0]);
    world.frames(4);
    assert_eq!(world.node(TERRAIN).signals, [8, 9, 10, 11]);
}

#[test]
fn a_fill_starts_in_the_third_physics_frame_after_its_last_edit() {
    let mut world = level();
    world.edit(FILL);
    world.frames(2);
    world.edit(FILL);
    world.frames(2);
    assert!(world.node(FILL).orders.is_empty() && world.scheduler.is_due(FILL));
    world.frame();
    assert_eq!(world.node(FILL).orders[0].work, Work::ChangesInBackground);
    world.frames(5);
    assert_eq!((world.node(FILL).mesh, world.node(FILL).orders.len()), (Some((2, false)), 2));
}

#[test]
fn the_nearest_backlog_comes_first_until_it_is_done() {
    let mut world = level();
    for (road, distance) in ROADS.into_iter().zip([30.0, 10.0, 20.0]) {
        world.send(road, Event::Backlog(Some(distance)));
    }
    assert_eq!(world.scheduler.nearest_backlog(), Some(ROADS[1]));
    world.send(ROADS[1], Event::Backlog(None));
    world.free(ROADS[2]);
    assert_eq!(world.scheduler.backlogs(), [ROADS[0]]);
}

#[test]
fn a_terrain_that_is_applied_in_its_own_handler_signals_again_in_the_next_frame() {
    let mut world = level();
    world.on_signal = Some(Box::new(|world, key| {
        if world.node(key).signals.len() == 1 {
            world.send(key, Event::Rebuild);
        }
    }));
    world.send(TERRAIN, Event::Rebuild);
    world.frames(3);
    assert_eq!(world.node(TERRAIN).signals, [8, 9]);
}
