//! Seeded events in any order, from handlers too.

use fastrand::Rng;
use splineworks_scheduler::*;

use crate::world::*;

const SPLINES: Key = 6;

fn act(rng: &mut Rng, world: &mut World, next_key: &mut Key) {
    let keys: Vec<Key> = world.splines.keys().copied().collect();
    let Some(key) = rng.choice(keys.iter().copied()).filter(|_| keys.len() as Key >= rng.u64(..=SPLINES)) else {
        *next_key += 1;
        return world.create(*next_key, Vec::new());
    };
    match rng.u8(..14) {
        0..3 => world.edit(key),
        3 | 4 => {
            // A parent is older than its child, so those links make no circle.
            let parent = rng.choice(keys.iter().copied()).filter(|&parent| parent < key).map(under);
            let end = rng.choice(keys).filter(|_| rng.bool()).map(|spline| Host { spline, is_optional: true });
            let hosts: Vec<Host> = parent.into_iter().flatten().chain(end).collect();
            world.spline(key).hosts = hosts.clone();
            world.send(key, Event::Linked(hosts));
        }
        5 | 6 if !world.spline(key).is_live => world.enter(key),
        5 => {
            world.spline(key).is_live = false;
            world.send(key, Event::Left);
        }
        7 => {
            let [auto_update, threaded, is_off, puts_off, can_stream] = [4, 2, 1, 2, 2].map(|odds| rng.u8(..5) < odds);
            world.switch(key, Switches { auto_update, threaded, is_off, puts_off, can_stream });
        }
        8 => world.send(key, Event::Rebuild),
        9 => world.send(key, [Event::Restyled, Event::WorldIsNew, Event::Clear][rng.usize(..3)].clone()),
        10 if rng.bool() => world.free(key),
        11 => {
            world.spline(key).input += 1;
            world.send(key, Event::Asked);
            assert_eq!(world.splines[&key].path, world.true_path(key));
        }
        _ => world.is_background_slow = rng.bool(),
    }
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
        world.frames(10);
        assert!(world.is_at_rest(), "seed {seed}");
        for (&key, spline) in world.splines.iter().filter(|(_, spline)| spline.is_live) {
            assert!(spline.background.is_none() && spline.is_settled, "seed {seed}, spline {key}");
            if spline.switches.auto_update {
                assert_eq!(spline.mesh, Some(world.true_mesh(key)), "seed {seed}, spline {key}");
            }
        }
        world.splines.keys().copied().collect::<Vec<_>>().into_iter().for_each(|key| world.free(key));
        assert!(world.scheduler.is_empty(), "seed {seed}");
    }
}
