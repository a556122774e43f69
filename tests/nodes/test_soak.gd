@tool
extends "res://tests/support/suite.gd"
## `cargo xtask soak` runs this for longer, through the environment.

const Edits := preload("res://tests/support/soak/edits.gd")
const Level := preload("res://tests/support/soak/level.gd")
const Memory := preload("res://tests/support/memory.gd")
const MAX_TRIANGLES := "splineworks/limits/max_triangles"
const EDITS_BETWEEN_CHECKS := 20
const SLOW_MSEC := 1000


func test_random_edits_always_give_the_level_of_a_fresh_build() -> void:
	var count := maxi(OS.get_environment("SPLINEWORKS_SOAK_EDITS").to_int(), 400)
	time_limit_msec = count * 400
	var limit: int = ProjectSettings.get_setting(MAX_TRIANGLES)
	ProjectSettings.set_setting(MAX_TRIANGLES, 40000)
	Edits.REFUSALS.map(allow_error)
	var level: Level = add(Level.new())
	var edits := Edits.new(level, OS.get_environment("SPLINEWORKS_SOAK_SEED").to_int())
	var memory := []
	var triangles := 0
	for edit in range(1, count + 1):
		var start := Time.get_ticks_msec()
		edits.edit()
		await frames(edit % 3)
		if Time.get_ticks_msec() - start > SLOW_MSEC:
			print("soak: edit %d took %d ms" % [edit, Time.get_ticks_msec() - start])
			for spline in level.scene.get_splines():
				print("soak: ", level.describe(level.scene.get_path_to(spline)))
		if edit % EDITS_BETWEEN_CHECKS != 0:
			continue
		edits.pause()
		var when := "after edit %d" % edit
		if not await _check_against_a_copy(level, edits, when):
			break
		check(level.map.shape.map_data == level.own_ground, "ground was lost " + when)
		triangles += level.scene.get_triangle_count()
		memory.append(Memory.resident())
	edits.finish()
	ProjectSettings.set_setting(MAX_TRIANGLES, limit)
	check(triangles > count * 10, "the edits must leave something to compare")
	if memory.size() >= 100:
		# One large build raises it for a while, but only a leak keeps it up.
		var early: float = memory.slice(0, memory.size() >> 1).max()
		var growth: float = (memory.slice(-(memory.size() >> 2)).min() - early) / 1e6
		print("soak: %d edits; memory ended %.1f MB over its first half's peak" % [count, growth])
		check(not growth > 40, "memory must be flat")


func _check_against_a_copy(level: Level, edits: Edits, when: String) -> bool:
	await frames()
	# A node that was queued to be freed has gone only now.
	edits.pause()
	check(level.followers().all(func(follower): return follower.transform.is_finite()), when)
	var fresh: Level = add(level.fresh_copy())
	if level.terrain.get_warnings():
		await _check_refusal(level, fresh, when)
		edits.is_ground_held = true
	# Threads, and the ground's first answers, take some frames.
	var differing := []
	for frame in 400:
		await physics_frames()
		await frames()
		if frame == 1:
			[level, fresh].map(func(each): each.fill.generate())
		var states := [level.state(), fresh.state()]
		differing = states[0].keys().filter(func(key): return states[0][key] != states[1].get(key))
		if differing.is_empty() and frame > 0:
			break
		OS.delay_msec(frame >> 5)
	for key in differing:
		print("%s: %s\nbut a fresh copy: %s" % [key, level.describe(key), fresh.describe(key)])
	fresh.free()
	return check_eq(differing, [], when)


## Ground that is refused keeps its last stamps, which a copy never had. So both lose theirs.
func _check_refusal(level: Level, fresh: Level, when: String) -> void:
	await physics_frames(5)
	await frames(2)
	check_eq(level.terrain.get_warnings(), fresh.terrain.get_warnings(), when)
	if level.terrain.get_warnings():
		check_warning(level.terrain, "reach too many cells")
		[level, fresh].map(func(each): each.terrain.restore())
