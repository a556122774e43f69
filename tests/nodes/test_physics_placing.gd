@tool
extends "res://tests/support/suite.gd"
## Splines whose own node is mirrored, unevenly scaled or far from the world's origin.

const Splines := preload("res://tests/support/splines.gd")
const PLACES: Array[Transform3D] = [
	Transform3D(Vector3(-1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1), Vector3(1, 0, 0)),
	Transform3D(Vector3(1, 0, 0), Vector3(0, -1, 0), Vector3(0, 0, 1), Vector3.ZERO),
	Transform3D(Vector3(0, 0, 2), Vector3(0, 0.5, 0), Vector3(-3, 0, 0), Vector3.ZERO),
	Transform3D(Vector3(2, 0, 0), Vector3(0, 1.5, 0), Vector3(0, 0, -0.5), Vector3(0, 0.2, 0)),
]


func _add_floor() -> void:
	add(Splines.block(Vector3(200, 2, 200), Vector3(0, -2, 0)))


func _world_box(spline: MeshInstance3D) -> AABB:
	return spline.global_transform * spline.mesh.get_aabb()


func test_the_mesh_is_the_same_wherever_the_node_is() -> void:
	var usual: PipeSpline = add(Splines.with_children(PipeSpline.new(), Splines.ELBOW))
	for place in PLACES + [Transform3D(Basis.IDENTITY, Vector3(1e5, 0, -1e5))]:
		var pipe := Splines.with_children(PipeSpline.new(), Splines.ELBOW)
		pipe.transform = place
		check_eq(mesh_bytes(add(pipe).mesh), mesh_bytes(usual.mesh))


func test_a_road_lies_on_the_ground_and_is_hit_from_above() -> void:
	_add_floor()
	for place in PLACES:
		var road := Splines.road([Vector3(0, 0, 5), Vector3(0, 1, 0), Vector3(0, 0, -5)])
		road.style.layers[0].thickness = 0.1
		road.terrain_mode = MeshSpline.TERRAIN_PHYSICS
		road.terrain_offset = 0.3
		road.collision_enabled = true
		road.collision_layer = 2
		road.transform = place
		add(road)
		await physics_frames(6)
		await edits_pause()
		await physics_frames(2)
		check_mesh(road.mesh)
		var middle := road.to_global(road.sample(road.get_length() / 2).origin)
		check_near(middle.y, -1 + 0.3 * absf(place.basis.y.y), 1e-3, str(place))
		var ray := PhysicsRayQueryParameters3D.create(middle + Vector3(0.1, 5, 0.2), middle, 2)
		ray.to = ray.from + Vector3.DOWN * 10
		var hit := road.get_world_3d().direct_space_state.intersect_ray(ray)
		check_near(hit.get("position", Vector3.INF).y, _world_box(road).end.y, 1e-3, str(place))
		road.free()


func test_a_cable_hangs_down_and_brackets_reach_the_floor() -> void:
	_add_floor()
	for place in PLACES:
		var pipes := [0, 1].map(func(_index): return Splines.bare_pipe(Splines.ELBOW.slice(0, 2)))
		pipes[0].sag = 0.2
		pipes[1].support_spacing = 1
		pipes[1].support_reach = 3
		for pipe in pipes:
			pipe.transform = place
			add(pipe)
		await physics_frames(6)
		await frames(2)
		var lowest: Vector3 = pipes[0].to_global(pipes[0].sample(pipes[0].get_length() / 2).origin)
		check_near(lowest.y, place.origin.y - 0.4 * absf(place.basis.y.y), 1e-3, str(place))
		check_mesh(pipes[1].mesh)
		check_near(_world_box(pipes[1]).position.y, -1, 1e-3, str(place))


func test_a_branch_meets_its_host_under_any_point() -> void:
	for place in PLACES:
		var run := [Vector3.ZERO, Vector3(3, 0, 0), Vector3(6, 0, 0)]
		var host := Splines.with_children(PipeSpline.new(), run)
		var branch := Splines.bare_pipe([Vector3(0, 4, 0)])
		branch.transform = place
		host.get_child(1).add_child(branch)
		add(host)
		await frames(2)
		check_near(branch.to_global(branch.sample(0).origin), Vector3(3, 0, 0))
		check_mesh(host.mesh)
		check_mesh(branch.mesh, false)


func test_a_route_keeps_clear_of_a_wall() -> void:
	var wall := AABB(Vector3(4.5, -30, -2), Vector3(1, 60, 4))
	add(Splines.block(wall.size, wall.get_center()))
	for place in PLACES:
		var pipe: PipeSpline = add(Splines.bare_pipe())
		pipe.transform = place
		await physics_frames(3)
		var ends := [Vector3.ZERO, Vector3(10, 0, 0)].map(pipe.to_local)
		var route := place * pipe.find_route(ends[0], ends[1])
		check(route.size() > 2, str(place))
		for leg in route.size() - 1:
			check(not wall.grow(0.05).intersects_segment(route[leg], route[leg + 1]), str(place))
