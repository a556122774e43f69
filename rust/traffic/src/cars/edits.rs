//! Carries drivers over an edit of the roads. Those whose lanes it has not touched do not notice it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::courses::{Course, CourseId};
use super::driver::{Driver, Pose};
use super::layout::CLASH_REACH;
use super::{CarId, Cars};
use crate::lanes::{LaneId, Lanes};
use crate::routes::RouteLeg;

/// Metres. A driver and its goal follow a road that has moved by less. Otherwise the one stays where it is, and the other is lost.
const FOLLOWS_ROAD: f64 = 10.0;

impl Cars {
    pub fn use_lanes(&mut self, lanes: &Arc<Lanes>) {
        if self.ids.is_empty() {
            *self = Self { obstacles: std::mem::take(&mut self.obstacles), ..Self::default() };
            self.courses.lanes = lanes.clone();
            return self.place_obstacles();
        }
        let old = self.courses.lanes.clone();
        let [gone, new] = [old.missing_from(lanes), lanes.missing_from(&old)];
        let lines = gone.iter().map(|&lane| &old[lane].line).chain(new.iter().map(|&lane| &lanes[lane].line));
        let near = lines.flat_map(|line| lanes.roads_near(line, CLASH_REACH));
        let stale: FxHashSet<CourseId> =
            near.chain(gone.iter().copied()).filter_map(|lane| self.courses.known(lane)).collect();
        let gone: FxHashSet<LaneId> = gone.into_iter().collect();

        let (mut unseated, mut lost) = (Vec::new(), Vec::new());
        for id in 0..self.drivers.len() as CarId {
            self.with_driver(id, |cars, driver| {
                let legs = driver.legs.iter().chain(&driver.occupied).chain(&driver.behind).map(|leg| leg.course);
                let is_disturbed =
                    legs.chain(driver.claims.iter().map(|claim| claim.course)).any(|course| stale.contains(&course));
                let is_cut = |leg: &RouteLeg| gone.contains(&leg.lane);
                if is_disturbed || driver.stranded_at.is_some() {
                    unseated.push((id, driver.pose(&cars.courses)));
                    cars.unseat(driver);
                } else if driver.route.iter().any(is_cut) {
                    lost.push(id);
                }
            });
        }
        for course in stale {
            self.courses[course] = Course::new(self.courses[course].lane);
        }
        self.courses.lanes = lanes.clone();
        self.courses.ways.clear();
        self.courses.reaches.clear();
        self.place_obstacles();
        for (id, pose) in unseated {
            self.with_driver(id, |cars, driver| cars.seat_near(driver, pose));
            lost.push(id);
        }
        for id in lost {
            self.with_driver(id, |cars, driver| {
                let goal = driver.goal;
                let is_lost = |goal: super::Goal| {
                    cars.gap_to_road(goal.position) > goal.gap + FOLLOWS_ROAD || !cars.head_for(driver, goal)
                };
                if goal.is_some_and(is_lost) {
                    cars.wander(driver);
                    (driver.has_lost_route, driver.is_at_end) = (true, false);
                }
            });
        }
    }

    fn seat_near(&mut self, driver: &mut Driver, pose: Pose) {
        let spot = self.lanes().snap(pose.position, pose.heading, false);
        match spot.filter(|spot| self.lanes()[spot.lane].line.at(spot.distance).distance(pose.position) < FOLLOWS_ROAD)
        {
            Some(spot) => self.seat(driver, spot),
            None => (driver.stranded_at, driver.speed) = (Some(pose), 0.0),
        }
    }
}
