//! Fills a town with cars, and watches them.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, DVec3, Vec3A};
use splineworks_traffic::{DriverParameters, Lanes, Traffic};

pub const CAR: DriverParameters = DriverParameters { speed: 12.0, wheelbase: 0.0, spacing: 6.5, loops: false };
const SECONDS: f64 = 0.1;

#[derive(Debug, Default)]
pub struct Report {
    /// At least one for each 30 m of lane between junctions.
    pub cars: usize,
    pub overlaps: usize,
    pub first_overlap: Option<(f64, Vec3A)>,
    /// In seconds, and where.
    pub longest_stand: (f64, Vec3A),
    /// Of a stand that is not in a bay.
    pub longest_stand_in_junction: f64,
    pub arrivals: usize,
    /// Those that missed a change of lane, and left by the end of a one-way road.
    pub departures: usize,
    pub mean_speed: f64,
    /// In one tick, in metres.
    pub longest_move: f32,
}

/// The greatest set of lanes that can all be driven to from each other. No car can drive the rest for long.
pub fn circuit(lanes: &Lanes) -> Vec<usize> {
    let roads: Vec<usize> = (0..lanes.count()).filter(|&lane| !lanes.is_track(lane)).collect();
    let parts = pathfinding::prelude::strongly_connected_components(&roads, |&lane| lanes.next(lane));
    let length = |part: &Vec<usize>| part.iter().map(|&lane| lanes.line(lane).length()).sum::<f64>();
    let mut longest = parts
        .into_iter()
        .filter(|part| part.len() > 1)
        .max_by(|a, b| length(a).total_cmp(&length(b)))
        .unwrap_or_default();
    longest.sort_unstable();
    longest
}

/// Of 4 by 1.7 m, by the separating axis theorem.
fn do_overlap(cars: [&Affine3A; 2]) -> bool {
    let apart = cars[1].translation - cars[0].translation;
    let reach = |car: &Affine3A, axis: Vec3A| 2.0 * car.z_axis.dot(axis).abs() + 0.85 * car.x_axis.dot(axis).abs();
    let mut axes = cars.iter().flat_map(|car| [car.x_axis, car.z_axis.with_y(0.0).normalize_or_zero()]);
    apart.y.abs() < 2.0 && axes.all(|axis| apart.dot(axis).abs() < reach(cars[0], axis) + reach(cars[1], axis))
}

/// With `has_goals`, each car is sent somewhere else as soon as it arrives.
pub fn drive(lanes: &Arc<Lanes>, minutes: f64, has_goals: bool, rng: &mut Rng) -> Report {
    let (circuit, mut traffic, mut report) = (circuit(lanes), Traffic::default(), Report::default());
    traffic.use_lanes(lanes);
    let mut places: Vec<[DVec3; 2]> = Vec::new();
    for line in circuit.iter().map(|&lane| lanes.line(lane)) {
        let distances = (0..).map(|step| 3.5 + 7.0 * f64::from(step)).take_while(|&distance| distance < line.length());
        places.extend(distances.map(|distance| [line.at(distance), line.direction(distance)]));
    }
    let cars_for = |is_counted: &dyn Fn(usize) -> bool| {
        let lengths = circuit.iter().filter(|&&lane| is_counted(lane)).map(|&lane| lanes.line(lane).length());
        (lengths.sum::<f64>() / 30.0) as usize
    };
    rng.shuffle(&mut places);
    let at_rest = DriverParameters { speed: 0.0, ..CAR };
    let is_standing_room = |&place: &[DVec3; 2]| {
        traffic.add(0, place, at_rest, Some(false))
            && traffic.is_in_bay(0)
            && traffic.lane(0).is_some_and(|lane| circuit.binary_search(&lane).is_ok())
    };
    let bays: Vec<[DVec3; 2]> = places.iter().copied().filter(is_standing_room).collect();
    traffic.remove(0);
    // The lanes of a junction lie over each other, so they count only while half the places to wait stay free.
    let [for_roads, for_all] = [cars_for(&|lane| !lanes.is_turn(lane)), cars_for(&|_| true)];
    report.cars = for_all.min(bays.len() / 2).max(for_roads).min(bays.len());
    for (key, &place) in (0..).zip(&bays[..report.cars]) {
        traffic.add(key, place, at_rest, Some(false));
    }

    let keys = 0..report.cars as u64;
    let mut stands = vec![[0.0; 2]; report.cars];
    let mut frames: Vec<Affine3A> = keys.clone().map(|key| traffic.frame(key, 0.0).unwrap()).collect();
    let (ticks, mut cells) = ((60.0 * minutes / SECONDS) as u32, HashMap::<[i32; 2], Vec<usize>>::new());
    for tick in 0..ticks {
        traffic.clock += SECONDS;
        for key in keys.clone() {
            let has_arrived = traffic.step(key, CAR, SECONDS).has_arrived;
            if has_arrived && traffic.goal(key).is_none() {
                traffic.remove(key);
                frames[key as usize].translation.y = 1e3 + 10.0 * key as f32;
                report.departures += 1;
            }
            if traffic.speed(key).is_none() {
                continue;
            }
            report.arrivals += usize::from(has_arrived);
            let wants_goal = has_goals && (has_arrived || (tick % 50 == 0 && traffic.goal(key).is_none()));
            if wants_goal && !traffic.set_goal(key, Some(bays[rng.usize(..bays.len())][0])) {
                traffic.set_goal(key, None);
            }
            let (speed, frame, car) = (traffic.speed(key).unwrap(), traffic.frame(key, 0.0).unwrap(), key as usize);
            report.mean_speed += speed / (f64::from(ticks) * report.cars as f64);
            report.longest_move = report.longest_move.max(frame.translation.distance(frames[car].translation));
            frames[car] = frame;
            let is_in_junction = speed < 0.1 && traffic.lane(key).is_some_and(|lane| lanes.is_turn(lane));
            stands[car] = [(speed < 0.1, stands[car][0]), (is_in_junction, stands[car][1])]
                .map(|(stands, so_far)| if stands { so_far + SECONDS } else { 0.0 });
            if stands[car][0] > report.longest_stand.0 {
                report.longest_stand = (stands[car][0], frame.translation);
            }
            report.longest_stand_in_junction = report.longest_stand_in_junction.max(stands[car][1]);
        }
        cells.values_mut().for_each(Vec::clear);
        for (car, frame) in frames.iter().enumerate() {
            let [low, high] = [-2.2, 2.2].map(|reach| ((frame.translation + reach) / 20.0).floor().as_ivec3());
            for cell in (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| [x, z])) {
                let others = cells.entry(cell).or_default();
                if others.iter().any(|&other| do_overlap([frame, &frames[other]])) {
                    report.overlaps += 1;
                    report.first_overlap.get_or_insert((f64::from(tick) * SECONDS, frame.translation));
                }
                others.push(car);
            }
        }
    }
    report
}

impl Report {
    pub fn is_sound(&self) -> bool {
        self.overlaps == 0
            && self.longest_stand.0 < 180.0
            && self.longest_stand_in_junction < 5.0
            && self.longest_move < 2.0
    }
}
