//! Seeded events in any order, from handlers too.

use fastrand::Rng;
use splineworks_scheduler::*;

use crate::world::*;

const NODES: Key = 9;

fn act(rng: &mut Rng, world: &mut World, next_key: &mut Key) {
    let keys: Vec<Key> = world.nodes.keys().copied().collect();
    let Some(key) = rng.choice(keys.iter().copied()).filter(|_| keys.len() as Key >= rng.u64(..=NODES)) else {
        *next_key += 1;
        let role = rng.choice([Role::Network, Role::Terrain, Role::Fill]).filter(|_| rng.u8(..3) == 0);
        world.create_as(*next_key, role.unwrap_or(Role::Spline));
        world.node(*next_key).shapes_ground = role.is_none() && rng.bool();
        return;
    };
    let role = world.node(key).role;
    let of_role = |role: Role| keys.iter().copied().filter(|key| world.nodes[key].role == role).collect::<Vec<_>>();
    let (networks, keys) = (of_role(Role::Network), of_role(Role::Spline));
    let is_spline = role == Role::Spline;
    match rng.u8(..16) {
        0..3 => world.edit(key),
        14 | 15 if is_spline => world.join(key, rng.choice(networks).filter(|_| rng.u8(..4) > 0)),
        3 | 4 if is_spline => {
            // A parent is older than its child, so those links make no circle.
            let parent = rng.choice(keys.iter().copied()).filter(|&parent| parent < key).map(under);
            let end =
                rng.choice(keys).filter(|_| rng.bool()).map(|spline| Host { spline, point: 0, is_optional: true });
            let hosts: Vec<Host> = parent.into_iter().flatten().chain(end).collect();
            world.node(key).hosts = hosts.clone();
            world.send(key, Event::Linked(hosts));
        }
        5 | 6 if !world.node(key).is_live => world.enter(key),
        5 => world.leave(key),
        7 if role == Role::Terrain => world.switch(key, Switches { waits_for_pause: rng.bool(), ..AUTOMATIC }),
        7 if role != Role::Fill => {
            let [auto_update, threaded, is_off, defers_collision, can_stream] =
                [4, 2, 1, 2, 2].map(|odds| rng.u8(..5) < odds);
            world.switch(
                key,
                Switches { auto_update, threaded, is_off, defers_collision, can_stream, waits_for_pause: false },
            );
        }
        8 => world.send(key, Event::Rebuild),
        9 => world.send(key, [Event::Restyled, Event::WorldIsNew, Event::Clear][rng.usize(..3)].clone()),
        10 if rng.bool() => world.free(key),
        11 if is_spline => {
            world.node(key).input += 1;
            world.send(key, Event::Asked);
            assert_eq!(world.nodes[&key].path, world.true_path(key));
        }
        _ => world.is_background_slow = rng.bool(),
    }
}

/// A road does not hear of another's edit from a manual network, nor a terrain of a manual spline's.
fn follows_every_edit(world: &World, node: &Node) -> bool {
    let is_automatic = |node: &Node| node.switches.auto_update && node.is_live;
    let inputs_are = match node.role {
        Role::Terrain => world.nodes.values().all(is_automatic),
        _ => node.network.is_none_or(|network| is_automatic(&world.nodes[&network])),
    };
    is_automatic(node) && inputs_are
}

#[test]
fn any_order_of_events_comes_to_rest_with_every_mesh_up_to_date() {
    for seed in 0..3000 {
        let (mut rng, mut world, mut next_key) = (Rng::with_seed(seed), World::default(), 0);
        let handler = |mut rng: Rng, mut next_key: Key| {
            move |world: &mut World, _| {
                if rng.u8(..4) == 0 {
                    act(&mut rng, world, &mut next_key);
                }
            }
        };
        world.on_signal = Some(Box::new(handler(rng.fork(), 1000)));
        world.on_attach = Some(Box::new(handler(rng.fork(), 2000)));
        for _ in 0..80 {
            if rng.u8(..5) == 0 { world.frame() } else { act(&mut rng, &mut world, &mut next_key) }
        }
        (world.on_signal, world.on_attach, world.is_background_slow) = (None, None, false);
        if seed % 2 == 0 {
            for key in world.nodes.keys().copied().collect::<Vec<_>>() {
                if !world.node(key).is_live {
                    world.enter(key);
                }
            }
        }
        world.frames(20);
        assert!(world.is_at_rest(), "seed {seed}");
        for (&key, spline) in world.nodes.iter().filter(|(_, spline)| spline.is_live) {
            assert!(spline.background.is_none() && spline.is_settled, "seed {seed}, spline {key}");
            if follows_every_edit(&world, spline) {
                assert_eq!(spline.mesh, Some(world.true_mesh(key)), "seed {seed}, spline {key}");
            }
        }
        world.nodes.keys().copied().collect::<Vec<_>>().into_iter().for_each(|key| world.free(key));
        assert!(world.scheduler.is_empty(), "seed {seed}");
    }
}
