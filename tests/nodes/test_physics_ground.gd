@tool
extends "res://tests/support/suite.gd"
## Shaped ground, as the physics engine has it.

const Lands := preload("res://tests/support/lands.gd")
const Towns := preload("res://tests/support/towns.gd")
const STYLES := "res://addons/splineworks/presets/styles/%s.tres"


func _settle() -> void:
	await physics_frames(4)
	await edits_pause()
	await physics_frames(4)


func _ground(at: Vector3) -> float:
	var from := at + Vector3(0.0013, 99, 0.0007)
	var query := PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 200)
	var hit := get_viewport().find_world_3d().direct_space_state.intersect_ray(query)
	return hit.position.y if hit else -INF


## A straight spline along X in a preset's style, and its ground.
func _preset(preset: String, height: Callable) -> MeshSpline:
	var road: MeshSpline = add(Lands.level(height)).get_node("Road")
	road.points = [Vector3(-40, 0, 0), Vector3(40, 0, 0)]
	road.style = load(STYLES % preset)
	await _settle()
	check_eq(road.get_warnings(), [])
	return road


func test_the_ground_is_just_below_a_banked_road() -> void:
	var road: MeshSpline = add(Lands.level()).get_node("Road")
	road.point_banks = [0.25, 0.25, -0.25, -0.25]
	await _settle()
	var depths := Lands.depths(road, _ground)
	check(depths.x > 0 and depths.y < 0.2, str(depths))


func test_a_road_draped_by_rays_does_not_creep() -> void:
	var road: MeshSpline = add(Lands.level()).get_node("Road")
	road.terrain_mode = MeshSpline.TERRAIN_PHYSICS
	road.terrain_smoothing = 30
	await _settle()
	var first := mesh_bytes(road.mesh)
	for turn in 3:
		road.rebuild()
		await _settle()
	check_eq(mesh_bytes(road.mesh), first)
	var depths := Lands.depths(road, _ground)
	check(depths.x > 0 and depths.y < 0.2, str(depths))


func test_a_junction_is_stamped() -> void:
	var level := add(Lands.level(func(_x, _z): return 3.0))
	level.get_node("Road").free()
	var ends := [Vector3(50, 0, 0), Vector3(0, 0, 50)]
	level.add_child(Towns.network(ends.map(func(end): return Lands.road([-end, end]))))
	await _settle()
	for place in [Vector3.ZERO, Vector3(5, 0, 5), Vector3(-8, 0, 0), Vector3(0, 0, 30)]:
		check_near(_ground(place), -0.05, 0.01)
	check_near(_ground(Vector3(25, 0, 25)), 3.0, 0.01)


func test_a_bridges_piers_reach_the_ground() -> void:
	var bridge := await _preset("bridge", func(x, _z): return 0.5 * absf(x) - 20)
	check_near(_ground(Vector3.ZERO), -20, 0.01)
	var lowest := Vector3.ZERO
	for corner in bridge.mesh.get_faces():
		lowest = corner if corner.y < lowest.y else lowest
	check(lowest.y < -12, str(lowest))
	check_near(lowest.y, _ground(lowest) - 1.0, 1.0)


func test_a_tunnel_is_open_at_its_portals() -> void:
	await _preset("tunnel", func(x, _z): return 20 - 0.4 * absf(x))
	check_near(_ground(Vector3.ZERO), 20, 0.01)
	var through := PhysicsRayQueryParameters3D.create(Vector3(-46, 2, 0.3), Vector3(46, 2, 0.3))
	check_eq(get_viewport().find_world_3d().direct_space_state.intersect_ray(through), {})


func test_a_stream_lies_between_its_banks() -> void:
	var stream := await _preset("stream", func(_x, _z): return 0.0)
	var water := stream.mesh.get_aabb()
	check(_ground(Vector3.ZERO) < water.end.y - 0.3)
	for side in [water.position.z, water.end.z]:
		check(_ground(Vector3(0, 0, side)) > water.end.y)


func test_a_stream_has_a_culvert_while_a_road_crosses_it_on_fill() -> void:
	var stream := Towns.road([Vector3(0, 0, -40), Vector3(0, 0, 40)], 4.0, "stream")
	var road := Towns.road([Vector3(-40, 3, 0), Vector3(40, 3, 0)])
	road.style.layers += [SplineGround.new()]
	add(Towns.network([stream, road]))
	check_eq(stream.get_placements().size(), 1)
	road.position.z = 100
	await frames(2)
	check_eq(stream.get_placements().size(), 0)


func test_a_tunnels_lamps_are_inside_it() -> void:
	var tunnel: MeshSpline = add(Towns.road([Vector3.ZERO, Vector3(0, 0, -40)], 8.0, "tunnel"))
	var lamp := load("res://addons/splineworks/presets/materials/lamp.tres")
	for surface in tunnel.mesh.get_surface_count():
		if tunnel.mesh.surface_get_material(surface) == lamp:
			var corners := Array(tunnel.mesh.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX])
			check_near(corners.map(func(corner): return absf(corner.x)).max(), 4.85, 0.01)


func test_a_ray_meets_the_stamps_and_reports_the_users_body() -> void:
	var level := add(Lands.level())
	await _settle()
	var from := Lands.WINDING[1] + Vector3(0.0013, 99, 0.0007)
	var query := PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 200)
	var hit := get_viewport().find_world_3d().direct_space_state.intersect_ray(query)
	var body: StaticBody3D = level.get_node("Body")
	check_near(hit.position.y, -0.05, 0.02)
	check_eq(hit.collider, body)
	check_eq(body.shape_owner_get_owner(body.shape_find_owner(hit.shape)), body.get_node("Map"))


func test_a_large_map_collides_in_patches_that_follow_their_collider() -> void:
	var level := Lands.level()
	var map: CollisionShape3D = level.get_node("Body/Map")
	var slope := func(x: float) -> float: return 3 + x / 200
	var row := range(1100).map(func(x): return slope.call(x - 549.5))
	map.shape.map_width = 1100
	map.shape.map_data = range(129).reduce(func(all, _z): return all + row, [])
	var own: PackedFloat32Array = map.shape.map_data
	add(level)
	await _settle()
	for x in [-549.0, -293.5, -292.5, 218.5, 549.0]:
		check_near(_ground(Vector3(x, 0, 63)), slope.call(x), 0.01)
	check_eq([_ground(Vector3(551, 0, 0)), _ground(Vector3(0, 0, 65))], [-INF, -INF])
	check_near(_ground(Lands.WINDING[1]), -0.05, 0.02)
	level.get_node("Road").position.x = 218
	await _settle()
	check_near(_ground(Lands.WINDING[1]), slope.call(Lands.WINDING[1].x), 0.01)
	check_near(_ground(Lands.WINDING[1] + Vector3.RIGHT * 218), -0.05, 0.02)
	map.disabled = true
	await _settle()
	check_eq(_ground(Vector3.ZERO), -INF)
	map.disabled = false
	map.position.y = 1
	var body := map.get_parent()
	body.remove_child(map)
	body.add_child(map)
	await _settle()
	check_near(_ground(Vector3.ZERO), 4.0, 0.01)
	level.get_node("Keeper").free()
	await _settle()
	check_eq([body.get_shape_owners().size(), map.shape.map_data == own], [1, true])
	check_near(_ground(Lands.WINDING[1] + Vector3.RIGHT * 218), 5.1, 0.2)


func test_rays_meet_the_bed_as_soon_as_it_is_applied() -> void:
	await physics_frames()
	var level: Node3D = add(Lands.level())
	level.get_node("Keeper").apply()
	# On its own thread, the physics takes in changes only between its frames.
	if ProjectSettings.get_setting("physics/3d/run_on_separate_thread"):
		await physics_frames()
	for at in [Lands.WINDING[1], Vector3(60, 0, -60)]:
		check_near(_ground(at), level.get_node("Keeper").get_ground_height(at), 0.01)


func test_a_road_shapes_only_the_nearest_of_grounds_that_lie_above_each_other() -> void:
	var lower: Node3D = add(Lands.level())
	await _settle()
	var alone: PackedFloat32Array = lower.get_node("Keeper").get_shaped_heights()
	var upper := Lands.level()
	upper.position.y = 128
	upper.get_node("Road").position.z = 20
	add(upper)
	await _settle()
	check(lower.get_node("Keeper").get_shaped_heights() == alone)
	check(Array(upper.get_node("Keeper").get_shaped_heights()).min() > -6)
	upper.get_node("Keeper").free()
	await _settle()
	check(lower.get_node("Keeper").get_shaped_heights() != alone)


func test_nothing_is_built_again_when_a_level_moves_as_a_whole() -> void:
	for mode in [MeshSpline.TERRAIN_PHYSICS, MeshSpline.TERRAIN_NODE]:
		var level := Lands.level()
		var network := Towns.crossroads("", {terrain_mode = mode})
		level.add_child(network)
		var roads := network.get_children() + [level.get_node("Road")]
		for road: MeshSpline in roads:
			road.terrain_mode = mode
			road.terrain_node = level.get_node("Keeper")
			road.style = level.get_node("Road").style
		add(level)
		await _settle()
		await _settle()
		var builds := []
		for node in roads + [network]:
			node.rebuilt.connect(func(): builds.append(node))
		level.get_node("Keeper").applied.connect(func(): builds.append("the ground"))
		level.position = Vector3(1234.567, 8.9, -321.01)
		await _settle()
		await _settle()
		check_eq(builds, [])
		for angle in [0.3, 1.1, -2.6]:
			level.rotation.y = angle
			await _settle()
			await _settle()
			check_eq(builds, [])
		level.get_node("Body").position.y += 0.1
		await _settle()
		await _settle()
		check(roads.all(func(road): return road in builds))
		level.free()
