//! The addon's project settings.

use std::time::Duration;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use splineworks_path::Limits;

const MAX_POINTS: &str = "splineworks/limits/max_points";
const MAX_TRIANGLES: &str = "splineworks/limits/max_triangles";
const MAX_COLLISION_TRIANGLES: &str = "splineworks/limits/max_collision_triangles";
const USE_SURFACE_ARRAYS: &str = "splineworks/compatibility/use_surface_arrays";
const FRAME_BUDGET: &str = "splineworks/updates/frame_budget_ms";
/// A surface with more would overflow the engine's 32-bit buffer sizes.
const TRIANGLE_CEILING: usize = 50_000_000;

pub fn register() {
    let (mut settings, limits) = (ProjectSettings::singleton(), Limits::default());
    let defaults = [
        (MAX_POINTS, (limits.points as i64).to_variant()),
        (MAX_TRIANGLES, (limits.triangles as i64).to_variant()),
        (MAX_COLLISION_TRIANGLES, (limits.collision_triangles as i64).to_variant()),
        (FRAME_BUDGET, 0.0.to_variant()),
        (USE_SURFACE_ARRAYS, false.to_variant()),
    ];
    for (name, default) in defaults {
        if !settings.has_setting(name) {
            settings.set_setting(name, &default);
        }
        settings.set_initial_value(name, &default);
        settings.set_as_basic(name, name != USE_SURFACE_ARRAYS);
    }
}

pub fn limits() -> Limits {
    let (settings, default) = (ProjectSettings::singleton(), Limits::default());
    let read = |name: &str, default| {
        settings.get_setting(name).try_to_relaxed::<i64>().map_or(default, |limit| limit.max(0) as usize)
    };
    Limits {
        points: read(MAX_POINTS, default.points),
        triangles: read(MAX_TRIANGLES, default.triangles).min(TRIANGLE_CEILING),
        collision_triangles: read(MAX_COLLISION_TRIANGLES, default.collision_triangles),
    }
}

/// None if there is no limit.
pub fn frame_budget() -> Option<Duration> {
    let milliseconds: f64 =
        ProjectSettings::singleton().get_setting_with_override(FRAME_BUDGET).try_to_relaxed().ok()?;
    Duration::try_from_secs_f64(milliseconds / 1000.0).ok().filter(|budget| !budget.is_zero())
}

pub fn use_surface_arrays() -> bool {
    ProjectSettings::singleton().get_setting(USE_SURFACE_ARRAYS).booleanize()
}

pub fn gravity() -> Vector3 {
    let gravity = ProjectSettings::singleton().get_setting_with_override("physics/3d/default_gravity_vector");
    gravity.try_to().unwrap_or(Vector3::DOWN)
}
